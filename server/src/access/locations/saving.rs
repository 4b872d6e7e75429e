//! Writes locations, one or many, and keeps the tree and the programs of the displays in it true to them.

use super::Location;
use crate::{
    content,
    db::{Json, Tx},
    error::{Error, Result},
    id::{DisplayId, LocationId},
    operation::{Context, replay},
};

/// Each location has a row in `location_tree` for every level above it.
const MAX_LEVELS: u32 = 16;
/// How many locations' hours a preview spells out.
const MAX_HOURS_TOLD: usize = 5;

/// A location as it was, unless it is new, and as it is to be.
pub struct Edit {
    pub before: Option<Location>,
    pub after: Location,
}

impl Edit {
    pub fn creating(name: &str, parent_id: Option<LocationId>) -> Self {
        let (id, name) = (LocationId::generate(), name.into());
        let after =
            Location { id, name, version: 1, parent_id, time_zone: None, opening_hours: None, external_id: None };
        Self { before: None, after }
    }

    pub fn changing(location: Location) -> Self {
        Self { before: Some(location.clone()), after: location }
    }

    pub fn is_idle(&self) -> bool {
        self.before.as_ref() == Some(&self.after)
    }

    fn hangs_anew(&self) -> bool {
        self.before.as_ref().is_none_or(|before| before.parent_id != self.after.parent_id)
    }

    /// Whether scenes that name the location then read otherwise.
    fn renames(&self) -> bool {
        let Location { name, external_id, .. } = &self.after;
        self.before.as_ref().is_some_and(|before| (&before.name, &before.external_id) != (name, external_id))
    }

    /// Whether it bears on what plays at the location, as a new name does not.
    fn bears_on_programs(&self) -> bool {
        let Location { time_zone, opening_hours, .. } = &self.after;
        let keeps_time = |before: &Location| (&before.time_zone, &before.opening_hours) == (time_zone, opening_hours);
        self.hangs_anew() || !self.before.as_ref().is_some_and(keeps_time)
    }
}

/// Makes the edits as one, so that only the tree that they leave has to be sound. Their locations and new parents are
/// in the caller's scope. `parent_field` names the input that gave an edit its parent.
pub fn save(cx: &mut Context, edits: &[Edit], parent_field: impl Fn(Option<usize>) -> String) -> Result<()> {
    let tx = cx.tx.whole_organization();
    for edit in edits.iter().filter(|edit| !edit.is_idle()) {
        write(tx, &edit.after)?;
        match &edit.before {
            Some(before) => cx.replaced("location", &before.id, &before.name),
            None => cx.created("location", &edit.after.id, &edit.after.name),
        }
    }
    cx.touched(edits.iter().map(|edit| edit.after.id.to_string()));
    let ids =
        |test: fn(&Edit) -> bool| Vec::from_iter(edits.iter().filter(|edit| test(edit)).map(|edit| &edit.after.id));
    let row_of = |id: &LocationId| edits.iter().position(|edit| edit.after.id == *id);
    rehang(tx, &ids(Edit::hangs_anew), |id| parent_field(row_of(id)))?;
    if edits.iter().any(|edit| edit.before.is_some() && edit.hangs_anew()) {
        replay::outdate_open_targets(tx)?;
    }

    let bearing = ids(Edit::bears_on_programs);
    let sql = "SELECT id FROM displays WHERE organization_id = $org AND location_id IN
               (SELECT location_id FROM location_tree WHERE ancestor_id IN (SELECT value FROM $each($1)))";
    cx.went_live(tx.all::<DisplayId>(sql, &[&Json(&bearing)])?.iter().map(|id| &**id));
    let sql = format!("{} AND id IN ({})", sql.replace("$1", "$2"), content::REACHED);
    let naming = tx.all::<DisplayId>(&sql, &[&Json([super::BOUND]), &Json(ids(Edit::renames))])?;
    cx.went_live(naming.iter().map(|id| &**id));
    tell_hours(cx, edits.iter().filter(|edit| edit.bears_on_programs()).map(|edit| &edit.after))
}

fn write(tx: Tx, location: &Location) -> Result<()> {
    let Location { id, name, parent_id, time_zone, opening_hours, external_id, .. } = location;
    let sql = "SELECT 1 FROM locations WHERE organization_id = $org AND external_id = $1 AND id <> $2";
    if tx.find::<bool>(sql, &[external_id, id])?.is_some() {
        let hint = "Give it another, or use the location that has it.";
        return Err(Error::invalid("externalId", "Another location has this externalId.", hint));
    }
    let sql =
        "INSERT INTO locations (id, organization_id, parent_id, name, name_key, time_zone, external_id, opening_hours)
               VALUES ($1, $org, $2, $3, $4, $5, $6, $7)
               ON CONFLICT (id) DO UPDATE SET parent_id = $2, name = $3, name_key = $4, time_zone = $5,
                 external_id = $6, opening_hours = $7, version = locations.version + 1";
    tx.run(sql, &[id, parent_id, name, &name.to_lowercase(), &Json(time_zone), external_id, &Json(opening_hours)])
        .map(drop)
}

/// Works `location_tree` out again for these locations and all below them, from their parents.
fn rehang(tx: Tx, ids: &[&LocationId], field: impl Fn(&LocationId) -> String) -> Result<()> {
    let below = "WITH RECURSIVE below (id) AS (
                   SELECT value FROM $each($1)
                   UNION SELECT l.id FROM below JOIN locations l ON l.parent_id = below.id
                 )";
    // The bound on `distance` also ends the walk round a cycle.
    let upwards = format!(
        "{below}, up (location_id, ancestor_id, distance) AS (
           SELECT id, id, 0 FROM below
           UNION ALL SELECT up.location_id, l.parent_id, up.distance + 1 FROM up JOIN locations l ON l.id = up.ancestor_id
           WHERE l.parent_id IS NOT NULL AND up.distance < {MAX_LEVELS}
         )"
    );
    let (ids, is_cycle) = (Json(ids), "(up.distance > 0 AND up.ancestor_id = up.location_id)");
    let sql = format!(
        "{upwards} SELECT l.id, l.name, {is_cycle} AS is_cycle FROM up JOIN locations l ON l.id = up.location_id
         WHERE l.organization_id = $org AND ({is_cycle} OR up.distance = {MAX_LEVELS})
         ORDER BY is_cycle DESC, l.id IN (SELECT value FROM $each($1)) DESC, l.id LIMIT 1"
    );
    if let Some((id, name, is_cycle)) = tx.find::<(LocationId, String, bool)>(&sql, &[&ids])? {
        let (message, hint) = if is_cycle {
            (format!("\"{name}\" would lie inside itself."), "Give it a parent that is not it, nor below it.")
        } else {
            (format!("\"{name}\" would lie deeper than the limit of {MAX_LEVELS} levels."), "Make the tree flatter.")
        };
        return Err(Error::invalid(&field(&id), message, hint));
    }
    let forget = "DELETE FROM location_tree WHERE organization_id = $org AND location_id IN (SELECT id FROM below)";
    tx.run(&format!("{below} {forget}"), &[&ids])?;
    let insert = "INSERT INTO location_tree SELECT $org, ancestor_id, location_id, distance FROM up";
    tx.run(&format!("{upwards} {insert}"), &[&ids]).map(drop)
}

/// Puts the hours that now hold at the first few of these locations in the effect, and warns where they blank screens.
fn tell_hours<'a>(cx: &mut Context, locations: impl Iterator<Item = &'a Location>) -> Result<()> {
    let mut told = 0;
    for Location { id, name, .. } in locations {
        let mut setting = super::setting(cx.tx, Some(id))?;
        let Some(hours) = &setting.hours else { continue };
        // A region's hours are read by stores in other zones, but not by those with hours of their own.
        let keeper = super::nearest("l.id", "opening_hours", "displays.location_id");
        let follows = format!("{} AND ({keeper}) = $2", super::is_below("location_id", "$1"));
        let mut zones = super::zones_of_displays(cx.tx, &follows, &[id, &hours.id])?;
        zones.extend(zones.is_empty().then(|| setting.zone.clone()));
        hours.opening_hours.iter().for_each(|rule| cx.read_rule(name, rule, &zones));
        for zone in zones {
            setting.zone = zone;
            let (Some(closure), zone) = (setting.closure(cx.now), &setting.zone) else { continue };
            let end = closure.until_ms.map_or("for good".into(), |end| format!("until {}", zone.local(end)));
            cx.warn(format!("\"{name}\" is closed now in {zone}, so its displays there are black {end}."));
        }
        told += 1;
        if told == MAX_HOURS_TOLD {
            break;
        }
    }
    Ok(())
}
