//! Why a display shows what it shows.

pub mod emptiness;
mod reasons;
mod situation;
pub mod words;

use placard_program::{LevelKind, Standing, Zone, earlier};
use reasons::Reasons;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use situation::{Situation, asked};
use words::{DAY_MS, Source, Watch};

use super::{
    calendar::Survey,
    claims::Claim,
    repertoire::{self, Repertoire},
};
use crate::{
    clock::Time,
    content,
    db::Tx,
    displays::{self, Display, Status},
    error::Result,
    id::DisplayId,
    operation::{Call, Class, Permission, Query, Spec},
};

/// How far it looks for the next change.
const AHEAD_MS: i64 = 366 * DAY_MS;

/// Says what a display shows now or at any other time, until when, and why. Its `chain` has each level from the top
/// down (emergency, suspended, cast, closed, campaign, schedule, default) with the reason that it won or lost.
/// Next, see the picture with render_display, or whole weeks with get_calendar.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExplainDisplay {
    /// The display.
    display_id: DisplayId,
    /// An RFC 3339 time, such as "2030-05-01T09:00:00+02:00". Left out, it is now.
    at: Option<Time>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    summary: String,
    #[serde(flatten)]
    on_screen: OnScreen,
    /// When another level takes over. Null if none does within a year.
    until: Option<Time>,
    /// That level.
    next: Option<Source>,
    chain: Vec<Link>,
}

/// What a display shows at a time.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OnScreen {
    at: Time,
    time_zone: Zone,
    local_time: String,
    #[serde(flatten)]
    winner: Source,
    /// What is on screen of the winner's content. Null for a black screen and for the standby card.
    item: Option<Item>,
    /// Why the real screen may differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Item {
    content_id: String,
    name: String,
    version: Option<u32>,
    /// When its turn began and when it ends. They are null for the only item of a loop.
    started_at: Option<Time>,
    ends_at: Option<Time>,
}

#[derive(Serialize, JsonSchema)]
struct Link {
    #[serde(flatten)]
    level: Source,
    standing: Standing,
    reason: String,
}

impl Query for ExplainDisplay {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "explain_display",
        "Explain what a display shows",
        "GET /v1/displays/{displayId}/explanation",
        Some(Permission::DisplayView),
    )
    .tool();
    type Output = Explanation;

    async fn answer(self, call: &Call) -> Result<Explanation> {
        call.services.presence.save_news().await?;
        let now = call.services.clock.now();
        let at = asked("at", self.at, now)?;
        call.read(move |tx| explain(tx, &displays::get(tx, &self.display_id, now)?, at, now)).await
    }
}

impl OnScreen {
    pub fn of(tx: Tx, display: &Display, situation: &Situation, at: Time, now: Time) -> Result<Self> {
        let Situation { plan, item, position, steady_until_ms, .. } = situation;
        let mut content_id = item.content_id.clone();
        repertoire::to_content_id(&mut content_id);
        let item = content::find(tx, &content_id)?.map(|content::Summary { name, version, .. }| Item {
            content_id,
            name,
            version,
            started_at: position.ends_ms.map(|_| Time(position.started_ms)),
            ends_at: position.ends_ms.and(earlier(position.ends_ms, *steady_until_ms)).map(Time),
        });
        let hint = match display.status {
            _ if at + std::time::Duration::from_mins(1) < now => {
                Some("This applies the present program to a past time. What has been changed since is not known.")
            }
            Status::Offline => Some("The display is offline, and follows the program that it last got."),
            Status::NotConnected => Some("No screen is connected to this display yet."),
            Status::Online => None,
        };
        let winner = words::Names::of(tx, [situation.claim()])?.source(situation.claim());
        Ok(Self { at, time_zone: plan.zone.clone(), local_time: plan.zone.local(at.0), winner, item, hint })
    }
}

fn explain(tx: Tx, display: &Display, at: Time, now: Time) -> Result<Explanation> {
    let situation = Situation::of(tx, &display.id, &mut Repertoire::for_any_screen(at))?;
    let (zone, claims) = (&situation.plan.zone, &situation.plan.claims);
    let mut survey = Survey::of(tx, claims.iter(), at.0..at.0 + AHEAD_MS)?;
    let (courses, watch) = (survey.courses(zone, claims), Watch { zone, at_ms: at.0 });
    let names = &survey.names;

    let turns =
        claims.iter().zip(&courses).filter_map(|(claim, course)| Some((course.plays.spans().first()?.start, claim)));
    let next = turns.filter(|(start, _)| *start > at.0).min_by_key(|(start, _)| *start);
    let (winner, name) = (names.title(situation.claim()), &display.name);
    let is_black = |claim: &Claim| matches!(claim.kind, LevelKind::Suspended | LevelKind::Closed);
    let state =
        format!("\"{name}\" {} {winner}", if is_black(situation.claim()) { "is black because of" } else { "shows" });
    let summary = match next {
        Some((start, claim)) => {
            let turn = if is_black(claim) { "is black because of" } else { "changes to" };
            format!("{state} until {}. Then it {turn} {}.", watch.time(start), names.title(claim))
        }
        None => format!("{state}, and no change is planned."),
    };

    let (reasons, mut chain) = (Reasons { situation: &situation, courses: &courses, names, watch }, Vec::new());
    for (place, standing) in situation.stack.standings(at.0).0.into_iter().enumerate() {
        // A stack leaves the standby card empty where it can never show.
        let is_spare = claims[place].kind == LevelKind::None && place != situation.winner;
        let standing = if is_spare { Standing::Outranked } else { standing };
        chain.push(Link { level: names.source(&claims[place]), standing, reason: reasons.of(tx, place, standing)? });
    }
    let (until, next) = next.map(|(start, claim)| (Time(start), names.source(claim))).unzip();
    Ok(Explanation { summary, on_screen: OnScreen::of(tx, display, &situation, at, now)?, until, next, chain })
}
