//! Changing and deleting a display of either kind.

use placard_program::Rotation;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Display;
use crate::{
    access::locations,
    db::Json,
    error::Result,
    id::{DisplayId, LocationId},
    operation::{Change, Class, Context, Name, Permission, Spec, replay},
};

/// Renames, moves, turns or tags a display, or sets its volume. What is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateDisplay {
    /// The display.
    display_id: DisplayId,
    /// What people call it.
    name: Option<Name>,
    /// Where it hangs.
    location_id: Option<LocationId>,
    /// Degrees clockwise to turn the picture.
    rotation: Option<Rotation>,
    /// How loud its sound is, in per cent.
    #[schemars(range(max = 100))]
    volume: Option<u32>,
    /// All of its tags.
    #[schemars(length(max = 50))]
    tags: Option<Vec<Name>>,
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
        let Display { id, name, .. } = super::get(cx.tx, &self.display_id, cx.now)?;
        self.location_id.as_ref().map(|location| locations::get(cx.tx, location)).transpose()?;
        cx.tx.run(
            "UPDATE displays SET name = coalesce($2, name), name_key = coalesce($3, name_key),
               location_id = coalesce($4, location_id), rotation = coalesce($5, rotation),
               volume = coalesce($6, volume)
             WHERE organization_id = $org AND $within(location_id) AND id = $1",
            &[
                &id,
                &self.name,
                &self.name.as_ref().map(Name::key),
                &self.location_id,
                &Json(self.rotation),
                &self.volume,
            ],
        )?;
        if let Some(tags) = &self.tags {
            super::set_tags(cx, &id, tags)?;
        }
        if self.tags.is_some() || self.location_id.is_some() {
            replay::outdate_open_targets(cx.tx)?;
        }
        cx.replaced("display", &id, &name);
        cx.went_live([&*id]);
        cx.describe(format!("Change the display \"{name}\"."));
        super::get(cx.tx, &id, cx.now)
    }
}

/// Deletes a display of either kind. Its seat is freed, and its screen shows a pairing code.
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
    type Output = Display;

    fn run(self, cx: &mut Context) -> Result<Display> {
        let display = super::get(cx.tx, &self.display_id, cx.now)?;
        super::delete(cx, &display).map(|()| display)
    }
}
