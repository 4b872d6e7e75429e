//! Emergency templates: their record, the three that come ready, and the lists of them.

use placard_program::LevelKind;
use placard_scene::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Severity;
use crate::{
    audiences::{self, Audience},
    clock::Time,
    content::{Card, CardStyle},
    db::{Json, Tx},
    error::{Error, Result},
    id::{ContentId, TemplateId},
    operation::{Call, Class, Page, Paging, Permission::TakeoverView, Query, Spec},
    programs::{
        cards,
        claims::{self, Claim},
        ownership::{VISIBLE, display_count},
    },
};

const BRIEFS: usize = 30;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Template {
    pub(super) id: TemplateId,
    pub(super) name: String,
    pub(super) version: u32,
    pub(super) severity: Severity,
    /// With none, the card shows the name.
    pub(super) headline: Option<String>,
    pub(super) body: Option<String>,
    pub(super) graphic_id: Option<String>,
    /// With none, the card has its severity's.
    pub(super) color: Option<Color>,
    /// What shows in place of the card, wherever it can play.
    pub(super) content_id: Option<ContentId>,
}

/// A template with the displays that it is for.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scoped {
    #[serde(flatten)]
    template: Template,
    /// With no field, every display.
    scope: Audience,
    display_count: usize,
}

/// What it takes to choose a template.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Brief {
    id: TemplateId,
    name: String,
    severity: Severity,
    /// How many displays are in its scope.
    display_count: usize,
}

impl Template {
    /// One that has not been saved.
    pub(super) fn new(name: &str, severity: Severity) -> Self {
        let (id, name) = (TemplateId::generate(), name.into());
        Self {
            id,
            name,
            version: 0,
            severity,
            headline: None,
            body: None,
            graphic_id: None,
            color: None,
            content_id: None,
        }
    }

    pub(super) fn get(tx: Tx, id: &TemplateId) -> Result<Self> {
        tx.find(&format!("SELECT t.* FROM emergency_templates t WHERE t.id = $1 AND {VISIBLE}"), &[id])?
            .ok_or_else(|| Error::not_found("emergency template", id, "list_takeovers"))
    }

    pub(super) fn scope(&self, tx: Tx) -> Result<Audience> {
        audiences::get(tx, &self.id)?.ok_or_else(|| Error::internal("a template has no scope"))
    }

    pub(super) fn card(&self) -> Card {
        let color = self.color.unwrap_or(match self.severity {
            Severity::Extreme => Color([0xb5, 0x10, 0x1a, 255]),
            Severity::Severe => Color([0xff, 0xb8, 0x1c, 255]),
            Severity::Moderate => Color([0x12, 0x4c, 0xb0, 255]),
        });
        let graphic_id = self.graphic_id.clone().unwrap_or_else(|| "siren".into());
        let headline = self.headline.clone().unwrap_or_else(|| self.name.clone());
        Card { headline, body: self.body.clone(), style: CardStyle::Emergency { graphic_id, color }, is_news: false }
    }

    /// Stores it as its next version, with the claims by which screens keep its pictures at hand.
    pub(super) fn save(&mut self, tx: Tx, now: Time) -> Result<()> {
        self.version += 1;
        let Self { id, name, version, severity, headline, body, graphic_id, color, content_id } = &*self;
        tx.run("DELETE FROM emergency_templates WHERE organization_id = $org AND id = $1", &[id])?;
        tx.run(
            "INSERT INTO emergency_templates VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
            &[
                id,
                name,
                &name.to_lowercase(),
                version,
                &Json(severity),
                headline,
                body,
                graphic_id,
                &Json(color),
                content_id,
            ],
        )?;
        let contents = content_id.clone().into_iter().chain([cards::store(tx, id, self.card(), *version, now)?]);
        let reserve = |content| Claim { is_reserve: true, ..Claim::new(LevelKind::Emergency, id, name, Some(content)) };
        claims::set(tx, id, &contents.map(reserve).collect::<Vec<_>>())
    }

    pub(super) fn scoped(self, tx: Tx) -> Result<Scoped> {
        Ok(Scoped { scope: self.scope(tx)?, display_count: display_count(tx, &self.id)?, template: self })
    }
}

/// Gives a new organization its templates, each for every display.
pub fn add_ready_made(tx: Tx, now: Time) -> Result<()> {
    let lockdown = "Lock doors and turn off lights.\nStay quiet and out of sight.";
    let fire = "Leave now by the nearest exit.\nUse the stairs, not the elevator.";
    let weather = "Take shelter inside now.\nStay away from windows.";
    for (name, severity, graphic_id, color, body) in [
        ("Lockdown", Severity::Extreme, "lock-keyhole", None, lockdown),
        // It asks the opposite of a lockdown, so it must not look like one.
        ("Fire", Severity::Extreme, "flame", Some(Color([0xc8, 0x44, 0x00, 255])), fire),
        ("Severe weather", Severity::Severe, "cloud-lightning", None, weather),
    ] {
        let (body, graphic_id) = (Some(body.into()), Some(graphic_id.into()));
        let mut template = Template { body, graphic_id, color, ..Template::new(name, severity) };
        audiences::set(tx, &template.id, &Audience::default())?;
        template.save(tx, now)?;
    }
    Ok(())
}

/// The first of the templates whose id and name are wanted, oldest first, and how many there are.
pub fn briefs(tx: Tx, is_wanted: impl Fn(&str, &str) -> bool) -> Result<(Vec<Brief>, usize)> {
    let sql = format!("SELECT t.id, t.name, t.severity FROM emergency_templates t WHERE {VISIBLE} ORDER BY t.id");
    let mut all = tx.all::<(TemplateId, String, Severity)>(&sql, &[])?;
    all.retain(|(id, name, _)| is_wanted(id, name));
    let count = all.len();
    let brief = |(id, name, severity): (TemplateId, _, _)| {
        Ok(Brief { display_count: display_count(tx, &id)?, id, name, severity })
    };
    Ok((all.into_iter().take(BRIEFS).map(brief).collect::<Result<_>>()?, count))
}

/// Lists the emergency templates with their texts. Next, start one with trigger_emergency.
#[derive(Deserialize, JsonSchema)]
pub struct ListEmergencyTemplates {
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListEmergencyTemplates {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "list_emergency_templates",
        "List emergency templates",
        "GET /v1/emergency-templates",
        Some(TakeoverView),
    );
    type Output = Page<Template>;

    async fn answer(self, call: &Call) -> Result<Page<Template>> {
        call.read(move |tx| self.paging.page(tx, "t.*", &format!("emergency_templates t WHERE {VISIBLE}"), &[])).await
    }
}

/// Gets an emergency template with its scope.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetEmergencyTemplate {
    /// The template.
    template_id: TemplateId,
}

impl Query for GetEmergencyTemplate {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_emergency_template",
        "Get an emergency template",
        "GET /v1/emergency-templates/{templateId}",
        Some(TakeoverView),
    );
    type Output = Scoped;

    async fn answer(self, call: &Call) -> Result<Scoped> {
        call.read(move |tx| Template::get(tx, &self.template_id)?.scoped(tx)).await
    }
}
