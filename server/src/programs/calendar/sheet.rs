//! One group's part of a calendar.

use std::ops::Range;

use placard_program::{LevelKind, Zone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::survey::{Course, Group};
use crate::{
    db::{Json, Tx},
    error::Result,
    id::DisplayId,
    programs::explain::words::{self, Names, Source},
};

const NAMED_DISPLAYS: usize = 10;

/// Displays with the same stack.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sheet {
    /// The first of its displays.
    pub id: DisplayId,
    display_count: usize,
    /// The first ten.
    displays: Vec<Named>,
    time_zone: Zone,
    /// From the top down, those that apply at some time in the period.
    levels: Vec<Level>,
    /// Set where the spans stop before the period does, for want of room. The hours count all of the period.
    #[serde(skip_serializing_if = "Option::is_none")]
    spans_until: Option<String>,
    /// Set where not all levels fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    levels_left_out: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Named {
    id: DisplayId,
    name: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Level {
    #[serde(flatten)]
    source: Source,
    hours_due: f64,
    hours_playing: f64,
    /// When it applies.
    #[serde(skip_serializing_if = "Option::is_none")]
    spans: Option<Vec<Span>>,
}

#[derive(Serialize, JsonSchema)]
struct Span {
    #[serde(flatten)]
    times: Local,
    status: Status,
    /// For a span that is partly playing, the parts that are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    playing: Vec<Local>,
}

/// In RFC 3339, on the displays' own clocks.
#[derive(Serialize, JsonSchema)]
struct Local {
    from: String,
    to: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Playing,
    PartlyPlaying,
    Outranked,
    NothingToPlay,
}

impl Sheet {
    /// With the spans that lie in `shown`, if that is given.
    pub fn of(tx: Tx, group: &Group, courses: &[Course], names: &Names, shown: Option<&Range<i64>>) -> Result<Self> {
        let mut levels = Vec::new();
        for (place, (claim, course)) in group.claims.iter().zip(courses).enumerate() {
            // The standby card and an emergency's text are always due, and of interest only where they show.
            let is_spare = claim.kind == LevelKind::None || claim.is_text_of(&group.claims[..place]);
            let due = if is_spare { &course.plays } else { &course.applies };
            let spans = |shown| due.within(shown).map(|span| Span::of(&group.zone, span, course)).collect();
            levels.extend((!due.is_empty()).then(|| Level {
                source: names.source(claim),
                hours_due: words::hours(due.length_ms()),
                hours_playing: words::hours(course.plays.length_ms()),
                spans: shown.map(spans),
            }));
        }
        let sql = "SELECT id, name FROM displays WHERE organization_id = $org AND $within(location_id)
                   AND id IN (SELECT value FROM $each($1)) ORDER BY name_key, id";
        Ok(Self {
            id: group.displays[0].clone(),
            display_count: group.displays.len(),
            displays: tx.all(sql, &[&Json(&group.displays[..group.displays.len().min(NAMED_DISPLAYS)])])?,
            time_zone: group.zone.clone(),
            levels,
            spans_until: None,
            levels_left_out: None,
        })
    }

    pub fn cut_at(self, time_ms: i64) -> Self {
        Self { spans_until: Some(exact(&self.time_zone, time_ms)), ..self }
    }

    /// Leaves out levels from the bottom until it is this many bytes shorter.
    pub fn shorten(&mut self, mut excess: usize) {
        while excess > 0
            && let Some(level) = self.levels.pop()
        {
            excess = excess.saturating_sub(super::bytes(&level));
            *self.levels_left_out.get_or_insert_default() += 1;
        }
    }
}

/// A local time with its milliseconds, if it has any, as the start and end of a cast do.
fn exact(zone: &Zone, time_ms: i64) -> String {
    let local = zone.local(time_ms);
    format!("{}{}", zone.wall(time_ms), local.rfind(['+', '-']).map_or("Z", |sign| &local[sign..]))
}

impl Span {
    fn of(zone: &Zone, span: Range<i64>, course: &Course) -> Self {
        let local = |span: &Range<i64>| Local { from: exact(zone, span.start), to: exact(zone, span.end) };
        let parts: Vec<_> = course.plays.within(&span).collect();
        let status = match parts.first() {
            Some(part) if *part == span => Status::Playing,
            Some(_) => Status::PartlyPlaying,
            None if course.offers.within(&span).next().is_some() => Status::Outranked,
            None => Status::NothingToPlay,
        };
        let playing = parts.iter().filter(|_| status == Status::PartlyPlaying).map(local).collect();
        Self { times: local(&span), status, playing }
    }
}
