//! Targets: which displays a call means.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    access::locations,
    db::{Json, Param, Tx},
    error::{Error, Kind, Result},
    id::{DisplayId, LocationId},
    operation::Name,
};

/// Which displays: give exactly one of these fields.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    /// One display.
    display_id: Option<DisplayId>,
    /// Several displays.
    #[schemars(length(min = 1))]
    display_ids: Option<BTreeSet<DisplayId>>,
    /// Every display at this location or below it.
    location_id: Option<LocationId>,
    /// Every display with this tag.
    tag: Option<Name>,
    /// `true` for every display.
    all: Option<bool>,
}

impl Target {
    /// The displays that it means now. There is at least one.
    pub fn displays(self, tx: Tx) -> Result<Vec<DisplayId>> {
        let select = |condition: &str, params: &[&dyn Param]| {
            let sql = format!(
                "SELECT id FROM displays WHERE organization_id = $org AND $within(location_id) AND {condition}"
            );
            tx.all::<DisplayId>(&sql, params)
        };
        let named = |mut ids: BTreeSet<DisplayId>| {
            let found = select("id IN (SELECT value FROM $each($1))", &[&Json(&ids)])?;
            found.iter().for_each(|id| drop(ids.take(id)));
            ids.first().map_or(Ok(found), |missing| Err(Error::not_found("display", missing, "list_displays")))
        };
        let found = match (self.display_id, self.display_ids, self.location_id, self.tag, self.all.unwrap_or(false)) {
            (Some(id), None, None, None, false) => named([id].into())?,
            (None, Some(ids), None, None, false) => named(ids)?,
            (None, None, Some(id), None, false) => {
                locations::get(tx, &id)?;
                select(&locations::is_below("location_id", "$1"), &[&id])?
            }
            (None, None, None, Some(tag), false) => {
                let tagged = "id IN (SELECT display_id FROM display_tags WHERE organization_id = $org AND tag = $1)";
                select(tagged, &[&tag.key()])?
            }
            (None, None, None, None, true) => select("TRUE", &[])?,
            _ => {
                let message = "A target is exactly one of displayId, displayIds, locationId, tag and `all: true`.";
                return Err(Error::invalid("target", message, "Give one of them, and leave the others out."));
            }
        };
        if found.is_empty() {
            return Err(
                Kind::NotFound.because("No display matches the target.", "See what there is with list_displays.")
            );
        }
        Ok(found)
    }
}
