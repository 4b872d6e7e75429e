//! Takeovers: casts and emergencies, which interrupt what displays play. This is their record and their beginning.

mod casts;
mod ending;
mod listing;
mod reach;
mod rivals;

use std::time::Duration;

pub use ending::{sweep, work};
use placard_program::{LevelKind, When};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    claims::{self, Claim},
    emergencies::Severity,
    ownership::{self, VISIBLE},
};
use crate::{
    audiences::{self, Audience},
    clock::Time,
    db::{Json, Tx},
    error::{Error, Result},
    id::{ContentId, TakeoverId, TemplateId},
    operation::{Context, Entry, count_of},
};

/// The claims of a real emergency rank this much higher than a drill's, which is more than any severity adds.
const REAL: u32 = 10;

/// A takeover's status at the time `$1`.
const STATUS: &str =
    "CASE WHEN t.ended_at IS NOT NULL THEN 'ended' WHEN t.expires_at <= $1 THEN 'expired' ELSE 'active' END";

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<listing::ListTakeovers>(),
        Entry::query::<listing::GetTakeover>(),
        Entry::query::<listing::ListTakeoverDisplays>(),
        Entry::change::<casts::CastContent>(),
        Entry::change::<casts::QuickPost>(),
        Entry::change::<ending::EndTakeover>(),
    ]
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Takeover {
    id: TakeoverId,
    kind: TakeoverKind,
    name: String,
    status: Status,
    /// What it shows. A card of its own has an id that begins with `crd_`.
    content_id: ContentId,
    /// For an emergency, the template that it was made from, which may have changed since.
    #[serde(skip_serializing_if = "Option::is_none")]
    template_id: Option<TemplateId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    severity: Option<Severity>,
    drill: bool,
    started_at: Time,
    /// Null for an emergency, which stays until it is ended.
    expires_at: Option<Time>,
    /// When someone ended it.
    ended_at: Option<Time>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum TakeoverKind {
    Cast,
    Emergency,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Active,
    Expired,
    Ended,
}

/// A takeover that has just begun or ended.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Changed {
    #[serde(flatten)]
    takeover: Takeover,
    /// How many displays it is for. list_takeovers tells which of them show it.
    pub display_count: usize,
}

/// A takeover that is about to begin.
pub(super) struct Beginning {
    pub id: TakeoverId,
    pub name: String,
    pub audience: Audience,
    /// What it shows, then what it falls back to.
    pub contents: Vec<ContentId>,
    pub expires_at: Option<Time>,
    /// With none, it is a cast.
    pub emergency: Option<(TemplateId, Severity)>,
    pub is_drill: bool,
}

impl Takeover {
    fn get(tx: Tx, id: &TakeoverId, now: Time) -> Result<Self> {
        let sql = format!("SELECT t.*, {STATUS} AS status FROM takeovers t WHERE t.id = $2 AND {VISIBLE}");
        tx.find(&sql, &[&now, id])?.ok_or_else(|| Error::not_found("takeover", id, "list_takeovers"))
    }

    fn noun(&self) -> &'static str {
        match self.kind {
            TakeoverKind::Cast => "cast",
            TakeoverKind::Emergency if self.drill => "drill",
            TakeoverKind::Emergency => "emergency",
        }
    }

    fn changed(tx: Tx, id: &TakeoverId, now: Time) -> Result<Changed> {
        Ok(Changed { takeover: Self::get(tx, id, now)?, display_count: ownership::display_count(tx, id)? })
    }
}

impl Beginning {
    pub fn begin(self, cx: &mut Context) -> Result<Changed> {
        let Self { id, name, audience, contents, expires_at, emergency, is_drill } = self;
        let (template_id, severity) = emergency.unzip();
        let (kind, rank) = match severity {
            Some(severity) => (LevelKind::Emergency, severity as u32 + if is_drill { 0 } else { REAL }),
            None => (LevelKind::Cast, 0),
        };
        cx.tx.run(
            "INSERT INTO takeovers VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9, NULL)",
            &[
                &id,
                &Json(kind),
                &name,
                &contents.first(),
                &template_id,
                &Json(severity),
                &is_drill,
                &cx.now,
                &expires_at,
            ],
        )?;
        let applies = When { starts_ms: Some(cx.now.0), ends_ms: expires_at.map(|time| time.0), rule: None };
        let claim = Claim { rank, applies, is_drill, ..Claim::new(kind, &id, &name, None) };
        let all: Vec<_> = contents.into_iter().map(|id| Claim { content_id: Some(id), ..claim.clone() }).collect();
        audiences::set(cx.tx, &id, &audience)?;
        claims::set(cx.tx, &id, &all)?;
        expires_at.map_or(Ok(()), |time| ending::plan(cx, &id, time))?;

        let begun = Takeover::changed(cx.tx, &id, cx.now)?;
        cx.created(begun.takeover.noun(), &id, &name);
        cx.went_live([&*id]);
        rivals::note(cx, &claim)?;
        Ok(begun)
    }
}

/// The end of a timed takeover: as given, or after the `usual` time.
pub(super) fn expiry(given: Option<Time>, usual: Duration, most_hours: u64, now: Time) -> Result<Time> {
    let expires_at = given.unwrap_or(now + usual);
    if expires_at <= now {
        let message = format!("`expiresAt` has passed: it is {} now.", serde_json::to_value(now)?);
        return Err(Error::invalid("expiresAt", message, "Give a later time, or leave it out."));
    }
    if expires_at.since(now) > Duration::from_hours(most_hours) {
        let message = format!("`expiresAt` is past the limit of {} from now.", in_words(most_hours * 60));
        return Err(Error::invalid(
            "expiresAt",
            message,
            "Give an earlier time. For lasting content, use set_program.",
        ));
    }
    Ok(expires_at)
}

/// Such as "for 1 hour 30 minutes".
pub(super) fn lasting(expires_at: Time, now: Time) -> String {
    format!("for {}", in_words(expires_at.since(now).as_secs().div_ceil(60).max(1)))
}

fn in_words(minutes: u64) -> String {
    let parts = [(minutes / 1440, "day"), (minutes / 60 % 24, "hour"), (minutes % 60, "minute")];
    let parts = parts.into_iter().filter(|(count, _)| *count > 0);
    parts.map(|(count, unit)| count_of(count, unit)).collect::<Vec<_>>().join(" ")
}
