//! Takeovers as lists show them, each with how far it has got.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    STATUS, Status, Takeover, VISIBLE,
    reach::{Reached, State, Survey},
};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::TakeoverId,
    operation::{Call, Class, Page, Paging, Permission::TakeoverView, Query, Spec},
    programs::emergencies::{self, Brief},
};

/// How many displays are named in each of a takeover's two lists.
const NAMED: usize = 20;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    #[serde(flatten)]
    takeover: Takeover,
    /// The displays that report it on screen. Empty once it is over.
    showing: Sample,
    /// Its other displays, the offline ones first. Empty once it is over.
    not_reached: Sample,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Sample {
    count: usize,
    /// How many are in each state.
    by_state: BTreeMap<State, usize>,
    /// The first 20. list_takeover_displays has them all.
    items: Vec<Reached>,
}

impl Sample {
    fn of(mut items: Vec<Reached>) -> Self {
        let (count, mut by_state) = (items.len(), BTreeMap::new());
        items.iter().for_each(|display| *by_state.entry(display.state).or_default() += 1);
        items.truncate(NAMED);
        Self { count, by_state, items }
    }
}

fn with_progress(tx: Tx, takeovers: Vec<Takeover>, now: Time) -> Result<Vec<Progress>> {
    let active = takeovers.iter().filter(|takeover| takeover.status == Status::Active);
    let survey = Survey::of(tx, &active.map(|takeover| &takeover.id).collect::<Vec<_>>(), now)?;
    let progress = |takeover: Takeover| {
        let all = survey.displays_of(&takeover.id);
        let (showing, others) = all.into_iter().partition(|display| display.state == State::Showing);
        Progress { takeover, showing: Sample::of(showing), not_reached: Sample::of(others) }
    };
    Ok(takeovers.into_iter().map(progress).collect())
}

/// Lists the emergency templates, and in `items` the active emergencies and casts: which displays show each, and
/// which it has not reached and why. Next, start an emergency with trigger_emergency, or end one with end_takeover.
#[derive(Deserialize, JsonSchema)]
pub struct ListTakeovers {
    #[serde(flatten)]
    paging: Paging,
    /// Left out, `active`. Those that have expired or were ended are kept for 7 days.
    status: Option<Status>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Takeovers {
    /// The first 30 that match the `query`. list_emergency_templates has them all.
    templates: Vec<Brief>,
    template_count: usize,
    /// Emergencies first, then the newest.
    #[serde(flatten)]
    page: Page<Progress>,
}

impl Query for ListTakeovers {
    // It is where the ids for starting and ending an emergency come from.
    const SPEC: Spec =
        Spec::new(Class::Read, "list_takeovers", "List casts and emergencies", "GET /v1/takeovers", Some(TakeoverView))
            .tool()
            .urgent();
    type Output = Takeovers;

    async fn answer(self, call: &Call) -> Result<Takeovers> {
        call.services.presence.save_news().await?;
        let now = call.services.clock.now();
        call.read(move |tx| {
            let sql = format!(
                "SELECT t.*, {STATUS} AS status FROM takeovers t WHERE {STATUS} = $2 AND {VISIBLE}
                 ORDER BY t.kind = 'emergency' DESC, t.id DESC"
            );
            let mut all = tx.all::<Takeover>(&sql, &[&now, &Json(self.status.unwrap_or(Status::Active))])?;
            all.retain(|takeover| matches(&self.paging, &takeover.id, &takeover.name));
            let Page { items, next_cursor, total } = self.paging.page_of(all, |takeover| &takeover.id)?;
            let (templates, template_count) = emergencies::briefs(tx, |id, name| matches(&self.paging, id, name))?;
            let page = Page { items: with_progress(tx, items, now)?, next_cursor, total };
            Ok(Takeovers { templates, template_count, page })
        })
        .await
    }
}

fn matches(paging: &Paging, id: &str, name: &str) -> bool {
    let query = paging.query.as_deref().unwrap_or_default().trim();
    id == query || name.to_lowercase().contains(&query.to_lowercase())
}

/// Gets a cast or an emergency, with the displays that show it and those that it has not reached. It can be read for
/// 7 days after it is over.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetTakeover {
    /// The cast or emergency.
    takeover_id: TakeoverId,
}

impl Query for GetTakeover {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_takeover", "Get a takeover", "GET /v1/takeovers/{takeoverId}", Some(TakeoverView));
    type Output = Progress;

    async fn answer(self, call: &Call) -> Result<Progress> {
        call.services.presence.save_news().await?;
        let now = call.services.clock.now();
        call.read(move |tx| Ok(with_progress(tx, vec![Takeover::get(tx, &self.takeover_id, now)?], now)?.remove(0)))
            .await
    }
}

/// Lists every display of an active cast or emergency, and whether it shows it. The offline ones come first.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListTakeoverDisplays {
    /// The cast or emergency.
    takeover_id: TakeoverId,
    #[serde(flatten)]
    paging: Paging,
    /// Only those in this state.
    state: Option<State>,
}

impl Query for ListTakeoverDisplays {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "list_takeover_displays",
        "List a takeover's displays",
        "GET /v1/takeovers/{takeoverId}/displays",
        Some(TakeoverView),
    );
    type Output = Page<Reached>;

    async fn answer(self, call: &Call) -> Result<Page<Reached>> {
        call.services.presence.save_news().await?;
        let now = call.services.clock.now();
        call.read(move |tx| {
            let id = Takeover::get(tx, &self.takeover_id, now)?.id;
            let mut all = Survey::of(tx, &[&id], now)?.displays_of(&id);
            all.retain(|display| self.state.is_none_or(|state| state == display.state));
            all.retain(|display| matches(&self.paging, &display.id, &display.name));
            self.paging.page_of(all, |display| &display.id)
        })
        .await
    }
}
