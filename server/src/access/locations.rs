//! Locations: the tree of places that displays hang in.

use jiff::tz::TimeZone;
use placard_program::{Rule, Zone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    db::Tx,
    error::{Error, Result},
    id::LocationId,
    operation::{Call, Change, Class, Context, Name, Page, Paging, Permission, Query, Spec},
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    id: LocationId,
    name: String,
    parent_id: Option<LocationId>,
    time_zone: Option<String>,
    external_id: Option<String>,
}

pub fn get(tx: Tx, id: &LocationId) -> Result<Location> {
    tx.find("SELECT * FROM locations WHERE organization_id = $org AND id = $1 AND $within(id)", &[id])?
        .ok_or_else(|| Error::not_found("location", id, "list_locations"))
}

/// Where a new object goes: the location given, else the one that the caller is pinned to.
pub fn chosen(cx: &Context, given: Option<LocationId>) -> Result<Option<LocationId>> {
    given.map_or(Ok(cx.caller.scope.pin.clone()), |id| get(cx.tx, &id).map(|location| Some(location.id)))
}

/// What holds at a location: its own, else that of the nearest above it, else the organization's.
pub struct Setting {
    pub zone: Zone,
    pub hours: Option<Hours>,
}

/// Opening hours, and the location that has them.
#[derive(Deserialize)]
pub struct Hours {
    pub id: LocationId,
    pub name: String,
    pub opening_hours: Vec<Rule>,
}

pub fn setting(tx: Tx, id: Option<&LocationId>) -> Result<Setting> {
    let nearest = |columns: &str, with: &str| {
        format!(
            "SELECT {columns} FROM location_tree t JOIN locations l ON l.id = t.ancestor_id
             WHERE t.organization_id = $org AND t.location_id = $1 AND l.{with} IS NOT NULL
             ORDER BY (SELECT count(*) FROM location_tree WHERE location_id = l.id) DESC LIMIT 1"
        )
    };
    let zone = format!(
        "SELECT coalesce(({}), time_zone) FROM organizations WHERE id = $org",
        nearest("l.time_zone", "time_zone")
    );
    let tx = tx.whole_organization();
    Ok(Setting { zone: tx.one(&zone, &[&id])?, hours: tx.find(&nearest("l.*", "opening_hours"), &[&id])? })
}

/// The name of the time zone at a location.
pub fn time_zone(tx: Tx, id: Option<&LocationId>) -> Result<String> {
    Ok(setting(tx, id)?.zone.to_string())
}

/// SQL for whether the location in `column` is the one in `param` or lies below it.
pub fn is_below(column: &str, param: &str) -> String {
    format!("{column} IN (SELECT location_id FROM location_tree WHERE ancestor_id = {param})")
}

/// Lists the locations, such as sites, buildings and floors. Give one's id as `locationId` to list_displays, or as a
/// target.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListLocations {
    #[serde(flatten)]
    paging: Paging,
    /// Only those directly below this location.
    parent_id: Option<LocationId>,
}

impl Query for ListLocations {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_locations", "List locations", "GET /v1/locations", Some(Permission::LocationView))
            .tool();
    type Output = Page<Location>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        let from = "locations t WHERE t.organization_id = $org AND $within(t.id) AND ($1 IS NULL OR t.parent_id = $1)";
        call.read(move |tx| self.paging.page(tx, "t.*", from, &[&self.parent_id])).await
    }
}

/// Creates a location, such as a site or a floor. Next, give its id as `locationId` to create_web_display or
/// pair_display.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateLocation {
    /// What people call it.
    name: Name,
    /// The location that it lies in.
    parent_id: Option<LocationId>,
    /// An IANA zone, such as `Europe/Berlin`.
    time_zone: Option<String>,
    /// Its id in another system, such as a store number. It is unique in the organization.
    external_id: Option<Name>,
}

impl Change for CreateLocation {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "create_location",
        "Create a location",
        "POST /v1/locations",
        Some(Permission::LocationCreate),
    )
    .tool();
    type Output = Location;

    fn run(self, cx: &mut Context) -> Result<Location> {
        let (id, parent) = (LocationId::generate(), chosen(cx, self.parent_id)?);
        let zone = self.time_zone.as_deref().map(zone_name).transpose()?;
        let sql = "INSERT INTO locations VALUES ($1, $org, $2, $3, $4, $5, $6, NULL) ON CONFLICT DO NOTHING";
        if cx.tx.run(sql, &[&id, &parent, &self.name, &self.name.key(), &zone, &self.external_id])? == 0 {
            let hint = "Give it another, or use the location that has it.";
            return Err(Error::invalid("externalId", "Another location has this externalId.", hint));
        }
        let sql = "INSERT INTO location_tree SELECT $org, $1, $1
                   UNION ALL SELECT $org, ancestor_id, $1 FROM location_tree WHERE location_id = $2";
        cx.tx.run(sql, &[&id, &parent])?;
        cx.created("location", &id, &self.name);
        cx.describe(format!("Create the location \"{}\".", self.name));
        get(cx.tx, &id)
    }
}

/// A zone's name as the time zone database spells it.
fn zone_name(given: &str) -> Result<String> {
    let name = TimeZone::get(given.trim()).ok().and_then(|zone| zone.iana_name().map(str::to_owned));
    let hint = "Use an IANA name, such as Europe/Berlin or America/Chicago.";
    name.ok_or_else(|| Error::invalid("timeZone", "There is no time zone of that name.", hint))
}
