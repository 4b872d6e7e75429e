//! Video walls: groups whose displays each show their part of one picture.

mod grid;

use std::collections::BTreeSet;

use grid::{Bezel, Grid, Place};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    counted,
    groups::{self, MEMBERS, VISIBLE},
    target::check_displays,
};
use crate::{
    db::{Json, Tx},
    error::{Error, Result},
    id::{DisplayId, GroupId},
    operation::{
        Call, Change, Class, Context, Name, Page, Paging,
        Permission::{DisplayUpdate, DisplayView},
        Query, Spec,
    },
};

const FROM: &str = "display_groups t WHERE t.organization_id = $org AND t.wall IS NOT NULL";

#[derive(Serialize, JsonSchema)]
pub struct Wall {
    /// It is also the `groupId` by which to target the wall.
    id: GroupId,
    name: String,
    version: u32,
    columns: u32,
    rows: u32,
    bezel: Option<Bezel>,
    /// Row by row.
    places: Vec<Place>,
}

#[derive(Deserialize)]
struct Row {
    id: GroupId,
    name: String,
    version: u32,
    wall: Grid,
    places: Vec<Place>,
}

impl From<Row> for Wall {
    fn from(Row { id, name, version, wall: Grid { columns, rows, bezel }, mut places }: Row) -> Self {
        places.sort_by_key(|place| (place.row, place.column));
        Self { id, name, version, columns, rows, bezel, places }
    }
}

fn columns() -> String {
    format!("t.id, t.name, t.version, t.wall, (SELECT json_group_array(json(m.place)) FROM {MEMBERS}) AS places")
}

fn get(tx: Tx, id: &GroupId) -> Result<Wall> {
    get_if(tx, id, VISIBLE)
}

fn get_if(tx: Tx, id: &GroupId, condition: &str) -> Result<Wall> {
    let row = tx.find::<Row>(&format!("SELECT {} FROM {FROM} AND t.id = $1 AND {condition}", columns()), &[id])?;
    row.map(Wall::from).ok_or_else(|| Error::not_found("video wall", id, "list_walls"))
}

/// Makes a group this wall, and gives each of its displays its crop.
fn arrange(cx: &mut Context, id: &GroupId, grid: Grid, places: &[Place]) -> Result<()> {
    grid.check(places)?;
    let displays: BTreeSet<_> = places.iter().map(|place| place.display_id.clone()).collect();
    check_displays(cx.tx, &displays)?;
    let sql = format!(
        "SELECT d.id, d.name, t.name FROM display_groups t, {MEMBERS} AND t.organization_id = $org AND t.id <> $1
         AND m.place IS NOT NULL AND d.id IN (SELECT value FROM $each($2))"
    );
    let taken = cx.tx.find::<(DisplayId, String, String)>(&sql, &[id, &Json(&displays)])?;
    if let Some((display, name, wall)) = taken {
        let message = format!("\"{name}\" is already part of the wall \"{wall}\".");
        return Err(Error::invalid("places", message, "Take it out of that wall first.").with("id", display));
    }
    groups::set_members(cx, id, &displays)?;
    cx.tx.run("UPDATE display_groups SET wall = $2 WHERE organization_id = $org AND id = $1", &[id, &Json(grid)])?;
    for place in places {
        let sql =
            "UPDATE group_members SET place = $3 WHERE organization_id = $org AND group_id = $1 AND display_id = $2";
        cx.tx.run(sql, &[id, &place.display_id, &Json(place)])?;
        let sql = "UPDATE displays SET crop = $2
                   WHERE organization_id = $org AND $within(location_id) AND id = $1 AND coalesce(crop, '') <> $2";
        if cx.tx.run(sql, &[&place.display_id, &Json(grid.crop(place))])? > 0 {
            cx.went_live([&*place.display_id]);
        }
    }
    let all = (grid.columns * grid.rows) as usize;
    if places.len() < all {
        cx.warn(format!("Only {} of its {all} places have a display.", places.len()));
    }
    let sql = "SELECT DISTINCT default_content_id, schedule_id FROM displays
               WHERE organization_id = $org AND $within(location_id) AND id IN (SELECT value FROM $each($1))";
    if cx.tx.all::<(Option<String>, Option<String>)>(sql, &[&Json(&displays)])?.len() > 1 {
        cx.warn(
            "Its displays have different programs. Give them one with set_program and the wall's id as `groupId`."
                .into(),
        );
    }
    Ok(())
}

/// Gives a restored display its part of its wall as that is now, or takes it out if its place has gone.
pub(super) fn rejoin(cx: &mut Context, display: &DisplayId) -> Result<()> {
    let sql = "SELECT g.id, g.name, g.wall, m.place, (SELECT json_group_array(json(place)) FROM group_members WHERE group_id = g.id)
               FROM group_members m JOIN display_groups g ON g.id = m.group_id
               WHERE m.organization_id = $org AND m.display_id = $1 AND m.place IS NOT NULL";
    let crop = match cx.tx.find::<(GroupId, String, Grid, Place, Vec<Place>)>(sql, &[display])? {
        Some((_, _, grid, place, all)) if grid.check(&all).is_ok() => Some(grid.crop(&place)),
        Some((wall, name, ..)) => {
            let sql = "DELETE FROM group_members WHERE organization_id = $org AND group_id = $1 AND display_id = $2";
            cx.tx.run(sql, &[&wall, display])?;
            cx.warn(format!("Its place in the wall \"{name}\" has gone, so it comes back by itself."));
            None
        }
        None => None,
    };
    let sql = "UPDATE displays SET crop = $2 WHERE organization_id = $org AND $within(location_id) AND id = $1";
    cx.tx.run(sql, &[display, &Json(crop)]).map(drop)
}

/// Lists the video walls.
#[derive(Deserialize, JsonSchema)]
pub struct ListWalls {
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListWalls {
    const SPEC: Spec = Spec::new(Class::Read, "list_walls", "List video walls", "GET /v1/walls", Some(DisplayView));
    type Output = Page<Wall>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        let Page { items, next_cursor, total } =
            call.read(move |tx| self.paging.page::<Row>(tx, &columns(), &format!("{FROM} AND {VISIBLE}"), &[])).await?;
        Ok(Page { items: items.into_iter().map(Wall::from).collect(), next_cursor, total })
    }
}

/// Gets a video wall, with its displays in their places.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetWall {
    /// The wall.
    wall_id: GroupId,
}

impl Query for GetWall {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_wall", "Get a video wall", "GET /v1/walls/{wallId}", Some(DisplayView));
    type Output = Wall;

    async fn answer(self, call: &Call) -> Result<Wall> {
        call.read(move |tx| get(tx, &self.wall_id)).await
    }
}

/// Joins displays of one size into a video wall, on which each shows its part of one picture. Next, give it content
/// with set_program, with the wall's id as `groupId`.
#[derive(Deserialize, JsonSchema)]
pub struct CreateWall {
    /// What people call it.
    name: Name,
    /// How many screens wide it is.
    #[schemars(range(min = 1, max = 16))]
    columns: u32,
    /// How many screens high it is.
    #[schemars(range(min = 1, max = 16))]
    rows: u32,
    /// Its displays. One can be in only one wall, and a place can stay empty.
    #[schemars(length(max = 256))]
    places: Vec<Place>,
    /// With it, what would lie behind the frames is left out, so that lines run straight across them.
    bezel: Option<Bezel>,
}

impl Change for CreateWall {
    const SPEC: Spec =
        Spec::new(Class::Act, "create_wall", "Create a video wall", "POST /v1/walls", Some(DisplayUpdate));
    type Output = Wall;

    fn run(self, cx: &mut Context) -> Result<Wall> {
        let Self { name, columns, rows, places, bezel } = self;
        let id = groups::create(cx, "wall", &name)?;
        arrange(cx, &id, Grid { columns, rows, bezel }, &places)?;
        cx.describe(format!("Create the video wall \"{name}\", {columns} by {rows}, of {}.", counted(places.len())));
        get(cx.tx, &id)
    }
}

/// Changes a video wall's name, size, displays or bezel allowance. What is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateWall {
    /// The wall.
    wall_id: GroupId,
    /// The wall's version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// What people call it.
    name: Option<Name>,
    /// How many screens wide it is.
    #[schemars(range(min = 1, max = 16))]
    columns: Option<u32>,
    /// How many screens high it is.
    #[schemars(range(min = 1, max = 16))]
    rows: Option<u32>,
    /// All of its displays. One that is no longer among them shows the whole picture again.
    #[schemars(length(max = 256))]
    places: Option<Vec<Place>>,
    /// With it, what would lie behind the frames is left out, so that lines run straight across them.
    bezel: Option<Bezel>,
    /// The fields to empty.
    #[serde(default)]
    clear: Vec<Clearable>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Clearable {
    Bezel,
}

impl Change for UpdateWall {
    const SPEC: Spec =
        Spec::new(Class::Act, "update_wall", "Change a video wall", "PATCH /v1/walls/{wallId}", Some(DisplayUpdate))
            .destructive();
    type Output = Wall;

    fn run(self, cx: &mut Context) -> Result<Wall> {
        let Wall { id, name, version, columns, rows, bezel, places } = get(cx.tx, &self.wall_id)?;
        Error::unless_version(&name, version, self.expected_version, "get_wall")?;
        groups::revise(cx, &groups::get(cx.tx, &id)?, self.name.as_ref())?;
        let bezel = self.bezel.or(bezel.filter(|_| !self.clear.contains(&Clearable::Bezel)));
        let grid = Grid { columns: self.columns.unwrap_or(columns), rows: self.rows.unwrap_or(rows), bezel };
        arrange(cx, &id, grid, &self.places.unwrap_or(places))?;
        cx.describe(format!("Change the video wall \"{name}\"."));
        // With its last display here, a pinned caller has lost sight of it.
        get_if(cx.tx, &id, "TRUE")
    }
}

/// Deletes a video wall, whose displays each show the whole picture again. If a campaign or takeover is aimed at it,
/// the refusal lists them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteWall {
    /// The wall.
    wall_id: GroupId,
}

impl Change for DeleteWall {
    const SPEC: Spec =
        Spec::new(Class::Act, "delete_wall", "Delete a video wall", "DELETE /v1/walls/{wallId}", Some(DisplayUpdate))
            .destructive();
    type Output = Wall;

    fn run(self, cx: &mut Context) -> Result<Wall> {
        let wall = get(cx.tx, &self.wall_id)?;
        groups::delete(cx, &groups::get(cx.tx, &wall.id)?).map(|()| wall)
    }
}
