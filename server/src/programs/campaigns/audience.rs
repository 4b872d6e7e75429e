//! A campaign's audience, as people give it.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    audiences::{self, Audience},
    displays,
    error::{Error, Result},
    id::{CampaignId, DisplayId, GroupId, LocationId},
    operation::{Context, Name},
};

/// An audience as it is written. It is never all displays unless it says so.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Wanted {
    /// At one of these locations or below it.
    #[schemars(length(min = 1, max = 1000))]
    location_ids: Option<Vec<LocationId>>,
    /// In one of these groups.
    #[schemars(length(min = 1, max = 1000))]
    group_ids: Option<Vec<GroupId>>,
    /// With one of these tags.
    #[schemars(length(min = 1, max = 1000))]
    tags: Option<Vec<Name>>,
    /// One of these displays.
    #[schemars(length(min = 1))]
    display_ids: Option<Vec<DisplayId>>,
    /// `true`, by itself, for every display.
    all: Option<bool>,
}

impl Wanted {
    /// Makes it a campaign's audience, and gives the displays that join or leave that.
    pub fn set(self, cx: &mut Context, id: &CampaignId) -> Result<Vec<DisplayId>> {
        let audience = Audience {
            display_ids: self.display_ids.into_iter().flatten().collect(),
            location_ids: self.location_ids.into_iter().flatten().collect(),
            group_ids: self.group_ids.into_iter().flatten().collect(),
            tags: self.tags.iter().flatten().map(Name::key).collect(),
            within_location_id: None,
        };
        if (audience == Audience::default()) != (self.all == Some(true)) {
            let message = "An audience has any of locationIds, groupIds, tags and displayIds, or else `all: true`.";
            return Err(Error::invalid("audience", message, "Say which displays the campaign is for."));
        }
        let audience = displays::checked_audience(cx.tx, cx.caller, audience)?;
        let before = BTreeSet::from_iter(audiences::set(cx.tx, id, &audience)?);
        let after = BTreeSet::from_iter(audiences::members(cx.tx, id)?);
        audiences::note_peak(cx.tx, id, after.len(), cx.now)?;
        if after.is_empty() {
            cx.warn("No display is in the audience now. A display must match each list that is given.".into());
        }
        Ok(before.symmetric_difference(&after).cloned().collect())
    }
}
