//! Creating, changing, pausing and deleting campaigns.

use placard_program::{LevelKind, Rule, When};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Campaign, audience::Wanted};
use crate::{
    audiences,
    content::{self, Stage},
    db::Json,
    error::{Error, Kind, Result},
    id::{CampaignId, ContentId},
    operation::{Change, Class, Context, Name, Permission::CampaignManage, Spec},
    programs::{
        claims::{self, Claim},
        ownership, rules,
    },
};

const USUAL_PRIORITY: u32 = 50;

impl Campaign {
    /// The campaign that is about to change, provided that it is the caller's and as the caller read it.
    fn begin(cx: &mut Context, id: &CampaignId, expected_version: Option<u32>) -> Result<Self> {
        let campaign = super::get(cx.tx, id)?;
        if !ownership::is_callers(cx.tx, id)? {
            let message = format!("\"{}\" can reach displays outside this credential's location.", campaign.name);
            return Err(Kind::PermissionDenied.because(message, "Ask someone whose access covers all of them."));
        }
        Error::unless_version(&campaign.name, campaign.version, expected_version, "get_campaign")?;
        cx.replaced("campaign", id, &campaign.name);
        Ok(campaign)
    }

    /// What it asks of screens, whatever it is called.
    fn asks(&self) -> Option<(&ContentId, u32, &Option<Rule>)> {
        (!self.paused).then_some((&self.content_id, self.priority, &self.rule))
    }

    /// Stores it as the next version, which goes live if it asks something else of screens than it did `before`.
    fn save(mut self, cx: &mut Context, before: Option<&Self>) -> Result<Self> {
        (self.version, self.updated_at) = (self.version + 1, cx.now);
        let Self { id, name, version, content_id, priority, rule, paused, updated_at } = &self;
        cx.tx.run(
            "INSERT INTO campaigns VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (id) DO UPDATE SET
               name = $2, name_key = $3, version = $4, content_id = $5, priority = $6, rule = $7, paused = $8, updated_at = $9",
            &[id, name, &name.to_lowercase(), version, content_id, priority, &Json(rule), paused, updated_at],
        )?;
        let claim = self.asks().map(|(content, rank, rule)| Claim {
            rank,
            applies: When { rule: rule.clone(), ..When::default() },
            ..Claim::new(LevelKind::Campaign, id, name, Some(content.clone()))
        });
        claims::set(cx.tx, id, claim.as_slice())?;
        // A paused campaign still uses its content, as a draft does.
        content::set_uses(cx.tx, &[id], Stage::Draft, paused.then_some(&**content_id).as_slice())?;
        if self.asks() != before.and_then(Self::asks) {
            cx.went_live([&**id]);
        }
        Ok(self)
    }

    fn preview_rule(&self, cx: &mut Context) -> Result<()> {
        rules::preview(cx, &[&self.id], self.rule.clone().map(|rule| (self.name.clone(), rule)).as_slice())
    }

    fn set_paused(cx: &mut Context, id: &CampaignId, expected_version: Option<u32>, paused: bool) -> Result<Self> {
        let old = Self::begin(cx, id, expected_version)?;
        cx.describe(format!("{} the campaign \"{}\".", if paused { "Pause" } else { "Resume" }, old.name));
        if !paused {
            old.preview_rule(cx)?;
        }
        Self { paused, ..old.clone() }.save(cx, Some(&old))
    }
}

/// Creates a campaign: content that plays above the schedules and defaults of an audience of displays. The audience
/// follows later changes, so a display that is added, moved or tagged joins by itself. Next, see when it plays with
/// get_calendar.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateCampaign {
    /// What people call it.
    name: Name,
    /// A published scene, a picture, video or document, or a playlist.
    content_id: ContentId,
    /// Which displays: those that match each list that is given.
    audience: Wanted,
    /// Where campaigns overlap the higher wins, and of equal ones the newer; 50 if left out.
    #[schemars(range(max = 100))]
    priority: Option<u32>,
    /// When it plays, in each display's own time zone. Left out, always.
    rule: Option<Rule>,
    /// `true` to prepare it now, and start it with resume_campaign.
    #[serde(default)]
    paused: bool,
}

impl Change for CreateCampaign {
    const SPEC: Spec =
        Spec::new(Class::Act, "create_campaign", "Create a campaign", "POST /v1/campaigns", Some(CampaignManage));
    type Output = Campaign;

    fn run(self, cx: &mut Context) -> Result<Campaign> {
        let Self { name, content_id, audience, priority, rule, paused } = self;
        let content = content::playable(cx.tx, &content_id).map_err(Error::at("contentId"))?;
        let (id, name, priority) = (CampaignId::generate(), name.to_string(), priority.unwrap_or(USUAL_PRIORITY));
        audience.set(cx, &id)?;
        cx.created("campaign", &id, &name);
        cx.describe(format!(
            "Create the campaign \"{name}\", which shows \"{}\" at priority {priority}.",
            content.name
        ));
        let campaign = Campaign { id, name, version: 0, content_id, priority, rule, paused, updated_at: cx.now };
        campaign.preview_rule(cx)?;
        campaign.save(cx, None)
    }
}

/// Changes a campaign's name, content, audience, priority or rule. What is left out stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateCampaign {
    /// The campaign.
    campaign_id: CampaignId,
    /// Its version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// What people call it.
    name: Option<Name>,
    /// A published scene, a picture, video or document, or a playlist.
    content_id: Option<ContentId>,
    /// Its whole new audience: the displays that match each list that is given.
    audience: Option<Wanted>,
    /// Where campaigns overlap the higher wins, and of equal ones the newer.
    #[schemars(range(max = 100))]
    priority: Option<u32>,
    /// When it plays, in each display's own time zone.
    rule: Option<Rule>,
    /// The fields to empty.
    #[serde(default)]
    clear: Vec<Clearable>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Clearable {
    Rule,
}

impl Change for UpdateCampaign {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "update_campaign",
        "Change a campaign",
        "PATCH /v1/campaigns/{campaignId}",
        Some(CampaignManage),
    )
    .destructive();
    type Output = Campaign;

    fn run(self, cx: &mut Context) -> Result<Campaign> {
        let old = Campaign::begin(cx, &self.campaign_id, self.expected_version)?;
        if let Some(id) = self.content_id.as_ref().filter(|id| **id != old.content_id) {
            content::playable(cx.tx, id).map_err(Error::at("contentId"))?;
        }
        if let Some(audience) = self.audience {
            let moved = audience.set(cx, &old.id)?;
            cx.went_live(moved.iter().filter(|_| !old.paused).map(|id| &**id));
        }
        let campaign = Campaign {
            name: self.name.as_deref().unwrap_or(&old.name).into(),
            content_id: self.content_id.unwrap_or_else(|| old.content_id.clone()),
            priority: self.priority.unwrap_or(old.priority),
            rule: self.rule.or_else(|| old.rule.clone().filter(|_| !self.clear.contains(&Clearable::Rule))),
            ..old.clone()
        };
        campaign.preview_rule(cx)?;
        cx.describe(format!("Change the campaign \"{}\".", old.name));
        campaign.save(cx, Some(&old))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Which {
    /// The campaign.
    campaign_id: CampaignId,
    /// Its version as you saw it. If it has changed since, nothing is done.
    expected_version: Option<u32>,
}

/// Takes a campaign off every screen until resume_campaign.
#[derive(Deserialize, JsonSchema)]
pub struct PauseCampaign {
    #[serde(flatten)]
    which: Which,
}

impl Change for PauseCampaign {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "pause_campaign",
        "Pause a campaign",
        "POST /v1/campaigns/{campaignId}/pause",
        Some(CampaignManage),
    );
    type Output = Campaign;

    fn run(self, cx: &mut Context) -> Result<Campaign> {
        Campaign::set_paused(cx, &self.which.campaign_id, self.which.expected_version, true)
    }
}

/// Puts a paused campaign back on the screens of its audience.
#[derive(Deserialize, JsonSchema)]
pub struct ResumeCampaign {
    #[serde(flatten)]
    which: Which,
}

impl Change for ResumeCampaign {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "resume_campaign",
        "Resume a campaign",
        "POST /v1/campaigns/{campaignId}/resume",
        Some(CampaignManage),
    );
    type Output = Campaign;

    fn run(self, cx: &mut Context) -> Result<Campaign> {
        Campaign::set_paused(cx, &self.which.campaign_id, self.which.expected_version, false)
    }
}

/// Deletes a campaign, which leaves every screen at once. To keep it for later, pause it instead.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteCampaign {
    #[serde(flatten)]
    which: Which,
}

impl Change for DeleteCampaign {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "delete_campaign",
        "Delete a campaign",
        "DELETE /v1/campaigns/{campaignId}",
        Some(CampaignManage),
    )
    .destructive();
    type Output = Campaign;

    fn run(self, cx: &mut Context) -> Result<Campaign> {
        let Which { campaign_id: id, expected_version } = self.which;
        let campaign = Campaign::begin(cx, &id, expected_version)?;
        let members = audiences::remove(cx.tx, &id)?;
        cx.went_live(members.iter().filter(|_| !campaign.paused).map(|id| &**id));
        claims::set(cx.tx, &id, &[])?;
        content::set_uses(cx.tx, &[&id], Stage::Draft, &[])?;
        cx.tx.run("DELETE FROM campaigns WHERE organization_id = $org AND id = $1", &[&id])?;
        cx.describe(format!("Delete the campaign \"{}\".", campaign.name));
        Ok(campaign)
    }
}
