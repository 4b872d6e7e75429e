//! Listing locations, and one in full.

use placard_program::{Rule, Zone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Location;
use crate::{
    error::Result,
    id::LocationId,
    operation::{Call, Class, Name, Page, Paging, Permission::LocationView, Query, Spec},
};

/// Lists the locations, such as sites, buildings and floors. Give one's id as `locationId` to list_displays, or as a
/// target.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListLocations {
    #[serde(flatten)]
    paging: Paging,
    /// Only those directly below this location.
    parent_id: Option<LocationId>,
    /// Only the one with this id in another system, such as a store number.
    external_id: Option<Name>,
}

impl Query for ListLocations {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_locations", "List locations", "GET /v1/locations", Some(LocationView)).tool();
    type Output = Page<Location>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        let from = "locations t WHERE t.organization_id = $org AND $within(t.id)
                    AND ($1 IS NULL OR t.parent_id = $1) AND ($2 IS NULL OR t.external_id = $2)";
        call.read(move |tx| self.paging.page(tx, "t.*", from, &[&self.parent_id, &self.external_id])).await
    }
}

/// Gets a location, with the time zone and opening hours that hold there, its own or not.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetLocation {
    /// The location.
    location_id: LocationId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(flatten)]
    location: Location,
    in_force: InForce,
    /// At it or below it.
    display_count: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct InForce {
    time_zone: Zone,
    local_time: String,
    /// With none, it is always open.
    opening_hours: Option<Vec<Rule>>,
    /// The location whose hours they are.
    hours_location_id: Option<LocationId>,
    open: bool,
}

impl Query for GetLocation {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_location", "Get a location", "GET /v1/locations/{locationId}", Some(LocationView));
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        let (id, now) = (self.location_id, call.services.clock.now());
        call.read(move |tx| {
            let (location, setting) = (super::get(tx, &id)?, super::setting(tx, Some(&id))?);
            let (open, local_time) = (setting.closure(now).is_none(), setting.zone.local(now.0));
            let (hours_location_id, opening_hours) = setting.hours.map(|hours| (hours.id, hours.opening_hours)).unzip();
            let sql = format!(
                "SELECT count(*) FROM displays WHERE organization_id = $org AND $within(location_id) AND {}",
                super::is_below("location_id", "$1")
            );
            let in_force = InForce { time_zone: setting.zone, local_time, opening_hours, hours_location_id, open };
            Ok(Details { location, in_force, display_count: tx.one(&sql, &[&id])? })
        })
        .await
    }
}
