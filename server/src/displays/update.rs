//! Changing and deleting a display of either kind.

use placard_program::{Rotation, Zone};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Display;
use crate::{
    access::locations,
    db::Json,
    error::{Error, Result},
    id::{DisplayId, LocationId},
    operation::{Change, Class, Context, Name, Permission, Spec, replay},
    recycle_bin::Deleted,
};

/// Renames, moves, turns or tags a display, or sets its time zone or volume. What is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateDisplay {
    /// The display.
    display_id: DisplayId,
    /// The display's version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// What people call it.
    name: Option<Name>,
    /// Where it hangs.
    location_id: Option<LocationId>,
    /// An IANA zone, if it differs from its location's.
    time_zone: Option<Zone>,
    /// Degrees clockwise to turn the picture.
    rotation: Option<Rotation>,
    /// How loud its sound is, in per cent.
    #[schemars(range(max = 100))]
    volume: Option<u32>,
    /// All of its tags.
    #[schemars(length(max = 50))]
    tags: Option<Vec<Name>>,
    /// The fields to empty. It then is at no location, has its location's time zone, or turns as its screen says.
    #[serde(default)]
    clear: Vec<Clearable>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Clearable {
    LocationId,
    TimeZone,
    Rotation,
}

impl Change for UpdateDisplay {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "update_display",
        "Change a display",
        "PATCH /v1/displays/{displayId}",
        Some(Permission::DisplayUpdate),
    )
    .destructive();
    type Output = Display;

    fn run(self, cx: &mut Context) -> Result<Display> {
        let old = super::get(cx.tx, &self.display_id, cx.now)?;
        let (Display { id, name, .. }, keeps) = (&old, |field| !self.clear.contains(&field));
        Error::unless_version(name, old.version, self.expected_version, "get_display")?;
        let location =
            locations::after_move(cx, old.location_id.clone(), self.location_id, !keeps(Clearable::LocationId))?;
        let zone = self.time_zone.or(old.own_time_zone.clone().filter(|_| keeps(Clearable::TimeZone)));
        let rotation = self.rotation.or(old.rotation.filter(|_| keeps(Clearable::Rotation)));
        cx.tx.run(
            "UPDATE displays SET name = coalesce($2, name), name_key = coalesce($3, name_key), location_id = $4,
               time_zone = $5, rotation = $6, volume = coalesce($7, volume), version = version + 1
             WHERE organization_id = $org AND $within(location_id) AND id = $1",
            &[
                id,
                &self.name,
                &self.name.as_ref().map(Name::key),
                &location,
                &Json(zone),
                &Json(rotation),
                &self.volume,
            ],
        )?;
        if let Some(tags) = &self.tags {
            super::set_tags(cx, id, tags)?;
        }
        if self.tags.is_some() || location != old.location_id {
            replay::outdate_open_targets(cx.tx)?;
        }
        cx.replaced("display", id, name);
        cx.went_live([&**id]);
        let new = super::get(cx.tx, id, cx.now)?;
        let zone = &new.time_zone;
        cx.describe(if *zone == old.time_zone {
            format!("Change the display \"{name}\".")
        } else {
            format!(
                "Change the display \"{name}\". Its time zone becomes {zone}, where it is {}.",
                zone.local(cx.now.0)
            )
        });
        Ok(new)
    }
}

/// Moves a display of either kind to the recycle bin. Its seat is freed, and its screen shows a pairing code.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteDisplay {
    /// The display.
    display_id: DisplayId,
}

impl Change for DeleteDisplay {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "delete_display",
        "Delete a display",
        "DELETE /v1/displays/{displayId}",
        Some(Permission::DisplayDelete),
    )
    .destructive();
    type Output = Deleted<Display>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        super::deleting::delete(cx, super::get(cx.tx, &self.display_id, cx.now)?)
    }
}
