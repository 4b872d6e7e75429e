//! Levels, times and lengths of time as an operator would say them.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use placard_program::{LevelKind, When, Zone};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    db::{Json, Tx},
    error::Result,
    id::ContentId,
    operation::count_of,
    programs::claims::{self, Claim},
};

pub const HOUR_MS: i64 = 3_600_000;
pub const DAY_MS: i64 = 24 * HOUR_MS;

/// The names of what some claims play.
pub struct Names(HashMap<ContentId, String>);

/// A level, as answers name it.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    source: LevelKind,
    /// The takeover, campaign, schedule or location that it comes from. Null for what the display has by itself.
    id: Option<String>,
    title: String,
    /// Null for a black screen and for the standby card.
    content_id: Option<ContentId>,
}

/// Tells the time in one zone. It leaves out what goes without saying at the time from which it looks.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    pub zone: &'a Zone,
    pub at_ms: i64,
}

impl Names {
    pub fn of<'a>(tx: Tx, claims: impl IntoIterator<Item = &'a Claim>) -> Result<Self> {
        let ids: HashSet<_> = claims.into_iter().filter_map(|claim| claim.content_id.as_ref()).collect();
        let sql = "SELECT id, name FROM content WHERE organization_id = $org AND id IN (SELECT value FROM $each($1))";
        Ok(Self(tx.all(sql, &[&Json(ids)])?.into_iter().collect()))
    }

    pub fn ids(&self) -> impl Iterator<Item = &ContentId> {
        self.0.keys()
    }

    fn content(&self, claim: &Claim) -> Option<&str> {
        self.0.get(claim.content_id.as_ref()?).map(String::as_str)
    }

    pub fn source(&self, claim: &Claim) -> Source {
        let is_shared = !["", claims::OWN].contains(&&*claim.owner_id);
        Source {
            source: claim.kind,
            id: is_shared.then(|| claim.owner_id.clone()),
            title: capital(&self.title(claim)),
            content_id: claim.content_id.clone(),
        }
    }

    /// What to call a level in the middle of a sentence.
    pub fn title(&self, claim: &Claim) -> String {
        let Claim { name, rank, .. } = claim;
        let content = self.content(claim).map_or("deleted content".into(), |name| format!("\"{name}\""));
        match claim.kind {
            LevelKind::Emergency if claim.is_drill => format!("the drill \"{name}\""),
            LevelKind::Emergency => format!("the emergency \"{name}\""),
            LevelKind::Suspended => "the suspension".into(),
            LevelKind::Cast => format!("the cast \"{name}\""),
            LevelKind::Closed if name.is_empty() => "the closed hours".into(),
            LevelKind::Closed => format!("the closed hours of \"{name}\""),
            LevelKind::Campaign => format!("the campaign \"{name}\" (priority {rank})"),
            LevelKind::Schedule if claim.owner_id == claims::OWN => format!("the display's own entry {content}"),
            LevelKind::Schedule if claim.applies.is_always() => {
                format!("the default {content} of the schedule \"{name}\"")
            }
            LevelKind::Schedule => format!("the entry {content} of the schedule \"{name}\""),
            LevelKind::Default => format!("the default {content}"),
            LevelKind::None => "the standby card".into(),
        }
    }
}

impl Watch<'_> {
    /// One that always tells the day.
    pub fn dated(self) -> Self {
        Self { at_ms: self.zone.start_of(self.zone.wall(self.at_ms).date()) - 1, ..self }
    }

    /// Such as "16:00" on the same day, or else "16:00 on Tue 5 Mar".
    pub fn time(self, time_ms: i64) -> String {
        let (time, here) = (self.zone.wall(time_ms), self.zone.wall(self.at_ms));
        let clock = time.strftime(if time.second() == 0 { "%H:%M" } else { "%H:%M:%S" });
        match () {
            () if time.date() == here.date() => clock.to_string(),
            () if time.year() == here.year() => format!("{} on {}", clock, time.strftime("%a %-d %b")),
            () => format!("{} on {}", clock, time.strftime("%a %-d %b %Y")),
        }
    }

    /// Such as "from 16:00 to 18:00 on Tue 5 Mar".
    pub fn span(self, span: &Range<i64>) -> String {
        let is_one_day = self.zone.wall(span.start).date() == self.zone.wall(span.end).date();
        let start = if is_one_day { Self { at_ms: span.end, ..self } } else { self }.time(span.start);
        format!("from {} to {}", if span.start == self.at_ms { "now" } else { &start }, self.time(span.end))
    }

    /// Completes "It applies …".
    pub fn when(self, When { starts_ms, ends_ms, rule }: &When) -> String {
        let window = match (starts_ms.map(|start| self.time(start)), ends_ms.map(|end| self.time(end))) {
            (Some(start), Some(end)) => Some(format!("from {start} until {end}")),
            (Some(start), None) => Some(format!("from {start} on")),
            (None, end) => end.map(|end| format!("until {end}")),
        };
        let parts: Vec<_> = rule.iter().map(ToString::to_string).chain(window).collect();
        if parts.is_empty() { "at all times".into() } else { parts.join(", ") }
    }
}

/// Such as "40 minutes" or "12.5 hours".
pub fn length(ms: i64) -> String {
    let (count, unit) = if ms < HOUR_MS { ((ms as f64 / 60_000.0).ceil(), "minute") } else { (hours(ms), "hour") };
    count_of(count, unit)
}

/// To two decimal places.
pub fn hours(ms: i64) -> f64 {
    (ms as f64 / HOUR_MS as f64 * 100.0).round() / 100.0
}

/// Begins a sentence with a title.
pub fn capital(title: &str) -> String {
    let mut letters = title.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
