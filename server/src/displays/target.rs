//! Targets: which displays a call means.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    access::locations,
    audiences::Audience,
    db::{Json, Param, Tx},
    error::{Error, Kind, Result},
    id::{DisplayId, GroupId, LocationId},
    operation::{Caller, Name},
};

/// Which displays: give exactly one of these fields.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    /// One display.
    display_id: Option<DisplayId>,
    /// Several displays.
    #[schemars(length(min = 1))]
    display_ids: Option<BTreeSet<DisplayId>>,
    /// Every display of this group or video wall.
    group_id: Option<GroupId>,
    /// Every display at this location or below it.
    location_id: Option<LocationId>,
    /// Every display with this tag.
    tag: Option<Name>,
    /// `true` for every display.
    all: Option<bool>,
}

impl Target {
    /// Whether it is `all: true`, and nothing else.
    pub fn is_all(&self) -> bool {
        matches!(
            self,
            Self { display_id: None, display_ids: None, group_id: None, location_id: None, tag: None, all: Some(true) }
        )
    }

    /// The displays that it means now. There is at least one.
    pub fn displays(self, tx: Tx) -> Result<Vec<DisplayId>> {
        let select = |condition: &str, params: &[&dyn Param]| {
            let sql = format!(
                "SELECT id FROM displays WHERE organization_id = $org AND $within(location_id) AND {condition}"
            );
            tx.all::<DisplayId>(&sql, params)
        };
        let Audience { display_ids, location_ids, group_ids, tags, .. } = self.terms(tx)?;
        let found = if let Some(id) = location_ids.first() {
            select(&locations::is_below("location_id", "$1"), &[id])?
        } else if let Some(id) = group_ids.first() {
            select("id IN (SELECT display_id FROM group_members WHERE group_id = $1)", &[id])?
        } else if let Some(tag) = tags.first() {
            select("id IN (SELECT display_id FROM display_tags WHERE organization_id = $org AND tag = $1)", &[tag])?
        } else if display_ids.is_empty() {
            select("TRUE", &[])?
        } else {
            display_ids.into_iter().collect()
        };
        if found.is_empty() {
            return Err(
                Kind::NotFound.because("No display matches the target.", "See what there is with list_displays.")
            );
        }
        Ok(found)
    }

    /// The same as an audience, which follows later changes. At least one display is in it now.
    pub fn audience(self, tx: Tx, caller: &Caller) -> Result<Audience> {
        self.clone().displays(tx)?;
        checked_audience(tx, caller, self.terms(tx)?)
    }

    fn terms(self, tx: Tx) -> Result<Audience> {
        let Self { display_id, display_ids, group_id, location_id, tag, all } = self;
        let given = [display_id.is_some(), display_ids.is_some(), group_id.is_some(), location_id.is_some()];
        if given.into_iter().chain([tag.is_some(), all == Some(true)]).filter(|is_given| *is_given).count() != 1 {
            let message = "A target is exactly one of displayId, displayIds, groupId, locationId, tag and `all: true`.";
            return Err(Error::invalid("target", message, "Give one of them, and leave the others out."));
        }
        let audience = Audience {
            display_ids: display_ids.into_iter().flatten().chain(display_id).collect(),
            location_ids: location_id.into_iter().collect(),
            group_ids: group_id.into_iter().collect(),
            tags: tag.iter().map(Name::key).collect(),
            within_location_id: None,
        };
        check_ids(tx, &audience).map(|()| audience)
    }
}

/// An audience as it is stored: its ids exist and are in scope, its tags are in lower case, and that of a pinned
/// caller never leaves the caller's location.
pub fn checked_audience(tx: Tx, caller: &Caller, audience: Audience) -> Result<Audience> {
    check_ids(tx, &audience)?;
    let blank = |_| Error::invalid("audience/tags", "A tag is blank.", "Give it a text, or leave it out.");
    let tags = audience.tags.into_iter().map(|tag| Name::try_from(tag).map(|tag| tag.key()).map_err(blank));
    let within_location_id = audience.within_location_id.or_else(|| caller.scope.pin.clone());
    Ok(Audience { tags: tags.collect::<Result<_>>()?, within_location_id, ..audience })
}

fn check_ids(tx: Tx, audience: &Audience) -> Result<()> {
    let locations: Vec<_> = audience.location_ids.iter().chain(&audience.within_location_id).collect();
    check_displays(tx, &audience.display_ids)?;
    check(tx, "location", "locations WHERE $within(id) AND", &locations)?;
    check(tx, "group", &format!("display_groups t WHERE {} AND", super::groups::VISIBLE), &audience.group_ids)
}

/// Fails unless each of these is a display in scope.
pub(super) fn check_displays(tx: Tx, ids: &impl Serialize) -> Result<()> {
    check(tx, "display", "displays WHERE $within(location_id) AND", ids)
}

fn check(tx: Tx, noun: &str, from: &str, ids: &impl Serialize) -> Result<()> {
    let sql = format!(
        "SELECT given.value FROM $each($1) given
         WHERE NOT EXISTS (SELECT 1 FROM {from} organization_id = $org AND id = given.value) LIMIT 1"
    );
    let missing = tx.find::<String>(&sql, &[&Json(ids)])?;
    missing.map_or(Ok(()), |id| Err(Error::not_found(noun, id, &format!("list_{noun}s"))))
}
