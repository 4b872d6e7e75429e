//! Emergencies: takeovers that outrank everything, made from templates that screens hold in advance.

mod editing;
mod templates;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use templates::Template;
pub use templates::{Brief, add_ready_made, briefs};

use super::{
    cards::{self, Paragraphs},
    ownership,
    takeovers::{self, Beginning, Changed},
};
use crate::{
    audiences::Audience,
    clock::Time,
    content,
    displays::{self, Target},
    error::{Error, Result},
    id::{OrganizationId, TakeoverId, TemplateId},
    operation::{Change, Class, Context, Entry, Permission::EmergencyTrigger, Spec},
};

const USUAL_DRILL: Duration = Duration::from_mins(10);
const MOST_DRILL_HOURS: u64 = 24;

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<templates::ListEmergencyTemplates>(),
        Entry::query::<templates::GetEmergencyTemplate>(),
        Entry::change::<TriggerEmergency>(),
        Entry::change::<editing::CreateEmergencyTemplate>(),
        Entry::change::<editing::UpdateEmergencyTemplate>(),
        Entry::change::<editing::DeleteEmergencyTemplate>(),
    ]
}

/// What is woken when an emergency begins in an organization.
pub fn topic(organization: &OrganizationId) -> String {
    format!("emergency {organization}")
}

/// Of two emergencies on one display, the more severe wins.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Moderate = 1,
    #[default]
    Severe = 2,
    Extreme = 3,
}

/// Starts an emergency from a template that list_takeovers gives. It outranks everything, also on displays that are
/// suspended or closed, and stays until end_takeover ends it. Next, call list_takeovers for the displays that it has
/// not reached.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TriggerEmergency {
    /// The template, from list_takeovers.
    template_id: TemplateId,
    /// Which displays: give exactly one of its fields. Left out, those of the template's scope.
    target: Option<Target>,
    /// Plain text in place of the template's instructions, below its headline.
    message: Option<Paragraphs>,
    /// `true` for an exercise: it is labelled on screen, ends by itself, and yields to any real emergency.
    #[serde(default)]
    drill: bool,
    /// When a drill ends, in RFC 3339. Left out, in 10 minutes. A real emergency takes none.
    expires_at: Option<Time>,
}

impl Change for TriggerEmergency {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "trigger_emergency",
        "Start an emergency",
        "POST /v1/emergencies",
        Some(EmergencyTrigger),
    )
    .tool()
    .destructive()
    .urgent();
    type Output = Changed;

    fn run(self, cx: &mut Context) -> Result<Changed> {
        let (id, template) = (TakeoverId::generate(), Template::get(cx.tx, &self.template_id)?);
        let expires_at = match self.expires_at {
            given if self.drill => Some(takeovers::expiry(given, USUAL_DRILL, MOST_DRILL_HOURS, cx.now)?),
            None => None,
            Some(_) => {
                let message = "A real emergency stays until it is ended, so it takes no `expiresAt`.";
                return Err(Error::invalid(
                    "expiresAt",
                    message,
                    "Leave it out, and call end_takeover when it is over.",
                ));
            }
        };
        let audience = match self.target {
            Some(target) => target.audience(cx.tx, cx.caller)?,
            None if ownership::is_callers(cx.tx, &template.id)? => template.scope(cx.tx)?,
            None => Audience { within_location_id: cx.caller.scope.pin.clone(), ..template.scope(cx.tx)? },
        };

        // It gets a card of its own, which nothing that happens to the template can touch.
        let mut card = template.card();
        if let Some(message) = self.message.and_then(|message| message.tidy()) {
            (card.body, card.is_news) = (Some(message), true);
        }
        cards::too_wordy(&card).into_iter().for_each(|warning| cx.warn(warning));
        let Template { id: template_id, name, severity, content_id, .. } = template;
        if content_id.as_ref().is_some_and(|id| content::playable(cx.tx, id).is_err()) {
            cx.warn("The template's content cannot play, so its text shows instead.".into());
        }
        let contents = content_id.into_iter().chain([cards::store(cx.tx, &id, card, 1, cx.now)?]).collect();
        let (emergency, is_drill) = (Some((template_id, severity)), self.drill);
        let begun =
            Beginning { id, name: name.clone(), audience, contents, expires_at, emergency, is_drill }.begin(cx)?;

        cx.wake(topic(&cx.caller.scope.organization));
        if begun.display_count == 0 {
            cx.warn("No display is in the template's scope now. Give a `target`.".into());
        }
        let displays = displays::counted(begun.display_count);
        cx.describe(match expires_at {
            Some(end) => format!("Start a drill of \"{name}\" on {displays}, {}.", takeovers::lasting(end, cx.now)),
            None => format!("Start the emergency \"{name}\" on {displays}, until it is ended."),
        });
        Ok(begun)
    }
}
