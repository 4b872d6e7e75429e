//! Reads the rollups.

use std::{collections::HashMap, ops::Range};

use placard_program::{Zone, checkin::HOUR_MS};

use super::slots::{self, Kept};
use crate::{
    db::{Json, Tx},
    error::Result,
    fleet::extent::Extent,
    tallies::Counts,
};

const SUMS: &str = "CAST(coalesce(sum(plays), 0) AS BIGINT), CAST(coalesce(sum(shown_ms), 0) AS BIGINT),
                    CAST(coalesce(sum(skips), 0) AS BIGINT), CAST(coalesce(sum(failures), 0) AS BIGINT)";
const ROWS: &str = "plays WHERE slot IN (SELECT CAST(value AS BIGINT) FROM $each($1))
                    AND source IN (SELECT CAST(value AS BIGINT) FROM $each($2))";

/// A report's displays in one time zone.
pub struct Part {
    pub zone: Zone,
    /// The report's period there.
    pub hours: Range<i64>,
    /// The slots that make it up.
    pub slots: String,
    /// The sources to add up, and those to take away again. Most of a fleet is read as the fleet less the rest.
    sources: [String; 2],
}

impl Part {
    pub fn new(zone: Zone, extent: &Extent, kept: Kept, sources: [&[i64]; 2]) -> Self {
        let (hours, list) = (hours(extent, &zone, kept), |numbers: &[i64]| format!("{numbers:?}"));
        Self { slots: list(&slots::covering(&zone, &hours)), zone, hours, sources: sources.map(list) }
    }

    /// The sum over those of some hours that lie in the period.
    pub fn sum(&self, server_tx: Tx, hours: &Range<i64>, content: Option<i64>) -> Result<Counts> {
        let hours = hours.start.max(self.hours.start)..hours.end.min(self.hours.end);
        let slots = format!("{:?}", slots::covering(&self.zone, &hours));
        let [added, taken] = &self.sources;
        let (added, taken) = (sum(server_tx, &slots, added, content)?, sum(server_tx, &slots, taken, content)?);
        Ok(added.zip(taken, u64::saturating_sub))
    }

    /// Adds the period's sum for each content.
    pub fn add_by_content(&self, server_tx: Tx, sums: &mut HashMap<i64, Counts>) -> Result<()> {
        let sql = format!("SELECT content, {SUMS} FROM {ROWS} GROUP BY content");
        for (sources, apply) in self.sources.iter().zip([u64::saturating_add, u64::saturating_sub]) {
            for (content, plays, shown_ms, skips, failures) in server_tx.all(&sql, &[&self.slots, sources])? {
                let sum = sums.entry(content).or_default();
                *sum = sum.zip(Counts { plays, shown_ms, skips, failures }, apply);
            }
        }
        Ok(())
    }
}

/// `slots` and `sources` are JSON lists.
pub fn sum(server_tx: Tx, slots: &str, sources: &str, content: Option<i64>) -> Result<Counts> {
    let sql = format!("SELECT {SUMS} FROM {ROWS} {}", if content.is_some() { "AND content = $3" } else { "" });
    let (plays, shown_ms, skips, failures) = server_tx.one(&sql, &[&slots, &sources, &Json(content)])?;
    Ok(Counts { plays, shown_ms, skips, failures })
}

/// The period in whole hours, and in whole days where single hours are kept no longer.
pub fn hours(extent: &Extent, zone: &Zone, kept: Kept) -> Range<i64> {
    let span = extent.span(zone);
    let (start, end) = (span.start.div_euclid(HOUR_MS), slots::hour_from(span.end));
    if span.is_empty() {
        return end..end;
    }
    // Where clocks are half an hour off, an hour belongs to the day on which it begins.
    let start = if extent.begins_with_day() { slots::hour_from(span.start) } else { start };
    let day_around = |hour| slots::hours_of(zone, slots::day_of(zone, hour));
    let is_gone = |hour| hour < kept.singly;
    let start = if is_gone(start) { day_around(start).start } else { start };
    start..if is_gone(day_around(end - 1).start) { day_around(end - 1).end } else { end }
}
