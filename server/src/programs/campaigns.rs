//! Campaigns: content that an audience of displays plays above their schedules, by priority.

mod audience;
mod writing;

use placard_program::Rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use writing::{CreateCampaign, DeleteCampaign, PauseCampaign, ResumeCampaign, UpdateCampaign};

use super::ownership::VISIBLE;
use crate::{
    audiences::{self, Audience},
    clock::Time,
    content::{self, Summary},
    db::Tx,
    error::{Error, Result},
    id::{CampaignId, ContentId},
    operation::{Call, Class, Page, Paging, Permission::CampaignView, Query, Reach, Spec},
};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Campaign {
    pub id: CampaignId,
    pub name: String,
    version: u32,
    content_id: ContentId,
    priority: u32,
    /// With none, it always applies.
    rule: Option<Rule>,
    pub paused: bool,
    updated_at: Time,
}

pub fn get(tx: Tx, id: &CampaignId) -> Result<Campaign> {
    tx.find(&format!("SELECT t.* FROM campaigns t WHERE {VISIBLE} AND t.id = $1"), &[id])?
        .ok_or_else(|| Error::not_found("campaign", id, "list_campaigns"))
}

/// Lists the campaigns. Next, see whom one reaches with get_campaign, or when it plays with get_calendar.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListCampaigns {
    #[serde(flatten)]
    paging: Paging,
    /// `true` for only those that are paused, `false` for only the others.
    paused: Option<bool>,
    /// Only those that play this content.
    content_id: Option<ContentId>,
}

impl Query for ListCampaigns {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_campaigns", "List campaigns", "GET /v1/campaigns", Some(CampaignView));
    type Output = Page<Campaign>;

    async fn answer(self, call: &Call) -> Result<Page<Campaign>> {
        let from = format!(
            "campaigns t WHERE {VISIBLE} AND ($1 IS NULL OR t.paused = $1) AND ($2 IS NULL OR t.content_id = $2)"
        );
        call.read(move |tx| self.paging.page(tx, "t.*", &from, &[&self.paused, &self.content_id])).await
    }
}

/// Gets a campaign with its audience, and the displays that are in that now.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetCampaign {
    /// The campaign.
    campaign_id: CampaignId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(flatten)]
    campaign: Campaign,
    /// When it plays.
    in_words: String,
    /// Null if it has been deleted.
    content: Option<Summary>,
    audience: Audience,
    /// The displays that are in its audience now.
    reach: Reach,
}

impl Query for GetCampaign {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_campaign", "Get a campaign", "GET /v1/campaigns/{campaignId}", Some(CampaignView));
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        call.services.presence.save_news().await?;
        let now = call.services.clock.now();
        call.read(move |tx| {
            let campaign = get(tx, &self.campaign_id)?;
            Ok(Details {
                in_words: campaign.rule.clone().unwrap_or_default().to_string(),
                content: content::find(tx, &campaign.content_id)?,
                audience: audiences::get(tx, &campaign.id)?.unwrap_or_default(),
                reach: Reach::of(tx, &audiences::members(tx, &campaign.id)?, now)?,
                campaign,
            })
        })
        .await
    }
}
