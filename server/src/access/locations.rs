//! Locations: the tree of places that displays hang in, and the time zone and opening hours that hold at each.

mod editing;
mod import;
mod reading;
mod saving;

use placard_program::{Level, LevelKind, Rule, Stretch, Zone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::{Param, Tx},
    error::{Error, Kind, Result},
    id::LocationId,
    operation::{Context, Entry},
};

/// What `uses` records for a scene that shows something of its display's location.
pub const BOUND: &str = "binding:location";

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<reading::ListLocations>(),
        Entry::query::<reading::GetLocation>(),
        Entry::change::<editing::CreateLocation>(),
        Entry::change::<editing::UpdateLocation>(),
        Entry::change::<editing::DeleteLocation>(),
        Entry::change::<import::ImportLocations>(),
    ]
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    id: LocationId,
    pub name: String,
    version: u32,
    parent_id: Option<LocationId>,
    /// Its own. With none, it has that of the location above it.
    time_zone: Option<Zone>,
    /// Its own. With none, it has those of the location above it.
    opening_hours: Option<Vec<Rule>>,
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

/// Where an object goes that is at `current`: the location given, else none if it is to leave, else where it is.
pub fn after_move(
    cx: &Context,
    current: Option<LocationId>,
    given: Option<LocationId>,
    is_leaving: bool,
) -> Result<Option<LocationId>> {
    match given {
        Some(id) if Some(&id) != current.as_ref() => Ok(Some(get(cx.tx, &id)?.id)),
        None if is_leaving && current.is_some() && cx.caller.scope.pin.is_some() => {
            let hint = "Move it to a location that list_locations gives, or ask someone whose access covers all.";
            Err(Kind::PermissionDenied.because("This would take it out of this credential's location.", hint))
        }
        None if is_leaving => Ok(None),
        _ => Ok(current),
    }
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

impl Setting {
    /// Whether it is closed at a time. If so, the stretch ends when it opens.
    pub fn closure(&self, now: Time) -> Option<Stretch> {
        let unless = self.hours.as_ref()?.opening_hours.clone();
        let closed = Level { unless, ..Level::constant(LevelKind::Closed, "", "") };
        Some(closed.stretch(&self.zone, now.0)).filter(|stretch| stretch.holds)
    }
}

pub fn setting(tx: Tx, id: Option<&LocationId>) -> Result<Setting> {
    let (tx, zone) = (tx.whole_organization(), format!("SELECT {}", zone_at("$1")));
    Ok(Setting { zone: tx.one(&zone, &[&id])?, hours: tx.find(&nearest("l.*", "opening_hours", "$1"), &[&id])? })
}

/// The time zones of the displays in scope that meet a condition, the most common first.
pub fn zones_of_displays(tx: Tx, condition: &str, params: &[&dyn Param]) -> Result<Vec<Zone>> {
    let sql = format!(
        "SELECT coalesce(place.time_zone, {}) AS zone FROM (
           SELECT time_zone, location_id, count(*) AS size FROM displays
           WHERE organization_id = $org AND $within(location_id) AND {condition} GROUP BY location_id, time_zone
         ) place GROUP BY zone ORDER BY sum(size) DESC, zone",
        zone_at("place.location_id")
    );
    tx.all(&sql, params)
}

/// SQL for the time zone that holds at a location.
pub fn zone_at(location: &str) -> String {
    let nearest = nearest("l.time_zone", "time_zone", location);
    format!("coalesce(({nearest}), (SELECT time_zone FROM organizations WHERE id = $org))")
}

/// SQL for the first location from this one upwards whose column `with` is set.
fn nearest(columns: &str, with: &str, location: &str) -> String {
    format!(
        "SELECT {columns} FROM location_tree up JOIN locations l ON l.id = up.ancestor_id
         WHERE up.organization_id = $org AND up.location_id = {location} AND l.{with} IS NOT NULL
         ORDER BY up.distance LIMIT 1"
    )
}

/// SQL for whether the location in `column` is the one in `param` or lies below it.
pub fn is_below(column: &str, param: &str) -> String {
    format!("{column} IN (SELECT location_id FROM location_tree WHERE ancestor_id = {param})")
}
