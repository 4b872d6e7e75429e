//! The spans of time that plays are added up in: hours, local days, and blocks of such days. Each has a number, its slot.

use std::ops::Range;

use jiff::{ToSpan, civil::Date};
use placard_program::{Zone, checkin::HOUR_MS};

use crate::{clock::Time, fleet::extent::horizon, settings::Limits};

/// The days in each kind of block. With these, 90 days are about 11 slots.
const BLOCKS: [i64; 3] = [1, 4, 16];
/// An hour's slot is its count since 1970. Those of each kind of block follow at this distance.
const KIND: i64 = 10_000_000;
const FIRST_DAY: Date = Date::constant(1970, 1, 1);

/// The hours that the server knows of, since 1970.
#[derive(Clone, Copy)]
pub struct Kept {
    /// The first that is kept as part of its day.
    pub in_days: i64,
    /// The first that is kept by itself.
    pub singly: i64,
    pub now: i64,
}

impl Kept {
    pub fn at(now: Time, limits: &Limits) -> Self {
        let [in_days, singly] = [limits.keep_report_days, limits.keep_hourly_days].map(|days| horizon(now, days).0);
        Self { in_days: in_days / HOUR_MS, singly: singly.max(in_days) / HOUR_MS, now: now.0 / HOUR_MS }
    }

    /// The slots that are kept no longer. A day begins at different times around the world, hence the margin.
    pub fn expired(self) -> impl Iterator<Item = Range<i64>> {
        let blocks =
            (1..).zip(BLOCKS).map(move |(kind, days)| kind * KIND..kind * KIND + (self.in_days / 24 - 2) / days);
        blocks.chain(std::iter::once(0..self.singly))
    }

    /// An hour before which nothing is left in any slot.
    pub fn forgotten(self) -> i64 {
        self.in_days - 24 * 2 * BLOCKS[BLOCKS.len() - 1]
    }
}

/// The day, since 1970, on which an hour begins.
pub fn day_of(zone: &Zone, hour: i64) -> i64 {
    zone.wall(hour * HOUR_MS).date().duration_since(FIRST_DAY).as_hours() / 24
}

pub fn date(day: i64) -> Date {
    FIRST_DAY.saturating_add(day.days())
}

/// The first hour that begins at a time or after it.
pub fn hour_from(time_ms: i64) -> i64 {
    (time_ms + HOUR_MS - 1).div_euclid(HOUR_MS)
}

/// The hours that begin on a day.
pub fn hours_of(zone: &Zone, day: i64) -> Range<i64> {
    hour_from(zone.start_of(date(day)))..hour_from(zone.start_of(date(day + 1)))
}

/// The slots of the blocks that a day lies in.
pub fn holding(day: i64) -> impl Iterator<Item = i64> {
    (1..).zip(BLOCKS).map(move |(kind, days)| kind * KIND + day / days)
}

/// The fewest slots that make up these hours.
pub fn covering(zone: &Zone, hours: &Range<i64>) -> Vec<i64> {
    let days = day_of(zone, hours.start - 1) + 1..day_of(zone, hours.end);
    if days.is_empty() {
        return hours.clone().collect();
    }
    let edges = (hours.start..hours_of(zone, days.start).start).chain(hours_of(zone, days.end).start..hours.end);
    let (mut slots, mut day) = (Vec::from_iter(edges), days.start);
    while day < days.end {
        let largest = BLOCKS.iter().rposition(|size| day % size == 0 && day + size <= days.end).unwrap_or_default();
        slots.extend(holding(day).nth(largest));
        day += BLOCKS[largest];
    }
    slots
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hour_of_a_period_is_in_exactly_one_of_its_slots_and_no_other_hour_is_in_any() {
        // 1 March 2030. Clocks change within the next 40 days in three of these zones.
        let march = 527_376;
        for name in ["UTC", "Europe/Berlin", "Asia/Kolkata", "Australia/Lord_Howe", "America/Santiago"] {
            let zone: Zone = name.parse().unwrap();
            for (offset, length) in [(0, 0), (5, 1), (0, 24), (23, 25), (7, 47), (0, 960), (19, 903), (101, 777)] {
                let hours = march + offset..march + offset + length;
                let slots = covering(&zone, &hours);
                assert!(slots.len() < 64, "{name} {hours:?}");
                for hour in hours.start - 400..hours.end + 400 {
                    let count = holding(day_of(&zone, hour)).chain([hour]).filter(|slot| slots.contains(slot)).count();
                    assert_eq!(count, usize::from(hours.contains(&hour)), "{name} {hours:?} {hour}");
                }
            }
        }
    }
}
