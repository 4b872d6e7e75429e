//! Creating, changing and deleting one location.

use placard_program::{Rule, Zone};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Location,
    saving::{Edit, save},
};
use crate::{
    error::{Error, Result},
    id::LocationId,
    obstacles,
    operation::{
        Change, Class, Context, Name,
        Permission::{LocationCreate, LocationDelete, LocationUpdate},
        Spec,
    },
};

fn save_one(cx: &mut Context, edit: Edit) -> Result<Location> {
    save(cx, std::slice::from_ref(&edit), |_| "parentId".into())?;
    super::get(cx.tx, &edit.after.id)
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
    /// An IANA zone. Left out, it has that of the location above it.
    time_zone: Option<Zone>,
    /// It is open while any of these rules holds. At other times its displays are black, but for casts and emergencies.
    #[schemars(length(min = 1, max = 50))]
    opening_hours: Option<Vec<Rule>>,
    /// Its id in another system, such as a store number. It is unique in the organization.
    external_id: Option<Name>,
}

impl Change for CreateLocation {
    const SPEC: Spec =
        Spec::new(Class::Act, "create_location", "Create a location", "POST /v1/locations", Some(LocationCreate))
            .tool();
    type Output = Location;

    fn run(self, cx: &mut Context) -> Result<Location> {
        let mut edit = Edit::creating(&self.name, super::chosen(cx, self.parent_id)?);
        (edit.after.time_zone, edit.after.opening_hours) = (self.time_zone, self.opening_hours);
        edit.after.external_id = self.external_id.map(|id| id.to_string());
        cx.describe(format!("Create the location \"{}\".", self.name));
        save_one(cx, edit)
    }
}

/// Renames a location, moves it with all below it, or sets its time zone, opening hours or external id. What is left
/// out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateLocation {
    /// The location.
    location_id: LocationId,
    /// The location's version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// What people call it.
    name: Option<Name>,
    /// The location that it lies in.
    parent_id: Option<LocationId>,
    /// An IANA zone.
    time_zone: Option<Zone>,
    /// It is open while any of these rules holds. At other times its displays are black, but for casts and emergencies.
    #[schemars(length(min = 1, max = 50))]
    opening_hours: Option<Vec<Rule>>,
    /// Its id in another system, such as a store number. It is unique in the organization.
    external_id: Option<Name>,
    /// The fields to empty. It then has the time zone or the hours of the location above it.
    #[serde(default)]
    clear: Vec<Clearable>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Clearable {
    ParentId,
    TimeZone,
    OpeningHours,
    ExternalId,
}

impl Change for UpdateLocation {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "update_location",
        "Change a location",
        "PATCH /v1/locations/{locationId}",
        Some(LocationUpdate),
    )
    .destructive();
    type Output = Location;

    fn run(self, cx: &mut Context) -> Result<Location> {
        let old = super::get(cx.tx, &self.location_id)?;
        Error::unless_version(&old.name, old.version, self.expected_version, "get_location")?;
        let (before, keeps) = (Some(old.clone()), |field| !self.clear.contains(&field));
        let parent_id = super::after_move(cx, old.parent_id.clone(), self.parent_id, !keeps(Clearable::ParentId))?;
        cx.describe(match parent_id.as_ref().filter(|_| parent_id != old.parent_id) {
            Some(parent) => {
                format!("Move the location \"{}\" into \"{}\".", old.name, super::get(cx.tx, parent)?.name)
            }
            None if parent_id != old.parent_id => format!("Move the location \"{}\" to the top.", old.name),
            None => format!("Change the location \"{}\".", old.name),
        });
        let external_id = self.external_id.map(|id| id.to_string());
        let after = Location {
            name: self.name.map_or(old.name, |name| name.to_string()),
            parent_id,
            time_zone: self.time_zone.or(old.time_zone.filter(|_| keeps(Clearable::TimeZone))),
            opening_hours: self.opening_hours.or(old.opening_hours.filter(|_| keeps(Clearable::OpeningHours))),
            external_id: external_id.or(old.external_id.filter(|_| keeps(Clearable::ExternalId))),
            ..old
        };
        save_one(cx, Edit { before, after })
    }
}

/// Deletes an empty location. If locations or displays lie in it, or a key, campaign or takeover names it, the refusal
/// lists them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteLocation {
    /// The location.
    location_id: LocationId,
}

impl Change for DeleteLocation {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "delete_location",
        "Delete a location",
        "DELETE /v1/locations/{locationId}",
        Some(LocationDelete),
    )
    .destructive();
    type Output = Location;

    fn run(self, cx: &mut Context) -> Result<Location> {
        let location = super::get(cx.tx, &self.location_id)?;
        let Location { id, name, .. } = &location;
        obstacles::refuse_deletion(cx, id, name)?;
        cx.tx.run("DELETE FROM locations WHERE organization_id = $org AND $within(id) AND id = $1", &[id])?;
        cx.replaced("location", id, name);
        cx.describe(format!("Delete the location \"{name}\"."));
        Ok(location)
    }
}
