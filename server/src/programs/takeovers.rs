//! Takeovers: casts and emergencies, which interrupt what displays play. This is their record and their beginning.

mod casts;
mod ending;
mod listing;
mod reach;

use std::time::Duration;

pub use ending::{sweep, work};
use placard_program::{LevelKind, When};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    claims::{self, Claim},
    emergencies::Severity,
};
use crate::{
    audiences::{self, Audience},
    clock::Time,
    db::{Json, Tx},
    displays,
    error::{Error, Result},
    id::{ContentId, TakeoverId, TemplateId},
    operation::{Context, Entry},
};

/// The claims of a real emergency rank this much higher than a drill's, which is more than any severity adds.
const REAL: u32 = 10;

/// A takeover's status at the time `$1`.
const STATUS: &str =
    "CASE WHEN t.ended_at IS NOT NULL THEN 'ended' WHEN t.expires_at <= $1 THEN 'expired' ELSE 'active' END";

/// Whether the caller may see the takeover or template `t`: it is for the caller's location, or for a display there.
pub(super) const VISIBLE: &str = "t.organization_id = $org AND (
      EXISTS (SELECT 1 FROM audiences a WHERE a.owner_id = t.id AND $within(a.within_location_id))
      OR EXISTS (SELECT 1 FROM audience_members m JOIN displays d ON d.id = m.display_id
                 WHERE m.owner_id = t.id AND $within(d.location_id)))";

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
        Ok(Changed { takeover: Self::get(tx, id, now)?, display_count: audiences::members(tx, id)?.len() })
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
        note_rivals(cx, &claim)?;
        Ok(begun)
    }
}

/// Lists the takeovers that a new one covers, and warns of what still outranks it.
fn note_rivals(cx: &mut Context, claim: &Claim) -> Result<()> {
    let audience = "SELECT display_id FROM audience_members WHERE organization_id = $org AND owner_id = $2";
    let sql = format!(
        "SELECT t.id, c.rank, count(*) FROM takeovers t JOIN claims c ON c.owner_id = t.id AND c.place = 0
         CROSS JOIN audience_members m
         WHERE t.organization_id = $org AND t.id <> $2 AND {STATUS} = 'active'
         AND m.owner_id = t.id AND m.display_id IN ({audience})
         GROUP BY t.id, c.rank ORDER BY c.rank DESC, t.id DESC LIMIT 20"
    );
    for (id, rank, count) in cx.tx.all::<(TakeoverId, u32, usize)>(&sql, &[&cx.now, &claim.owner_id])? {
        let rival = Takeover::get(cx.tx, &id, cx.now)?;
        // Every severity is above a cast's rank.
        if rank > claim.rank {
            let (noun, name, displays) = (rival.noun(), &rival.name, displays::counted(count));
            cx.warn(format!("The {noun} \"{name}\" outranks it on {displays}, until that ends."));
        } else {
            cx.displaced(rival.noun(), &id, &rival.name);
        }
    }
    if claim.kind == LevelKind::Cast {
        let sql =
            format!("SELECT count(*) FROM displays WHERE suspended AND $within(location_id) AND id IN ({audience})");
        let count = cx.tx.one::<usize>(&sql, &[&cx.now, &claim.owner_id])?;
        if count > 0 {
            cx.warn(format!("It does not show on suspended displays, and it is for {count} of them."));
        }
    }
    Ok(())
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
    parts
        .map(|(count, unit)| format!("{count} {unit}{}", if count == 1 { "" } else { "s" }))
        .collect::<Vec<_>>()
        .join(" ")
}
