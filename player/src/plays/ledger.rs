//! The arithmetic of tallies. Seconds are measured on the steady clock, and the wall clock only names their hour.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    mem,
};

use placard_program::checkin::{HOUR_MS, MAX_TALLIES, Tally};

use super::{Miss, Sighting};
use crate::clock::Now;

/// Six weeks of 50 contents an hour, round the clock. Past it the oldest are lost.
pub const MOST_TALLIES: usize = 50_000;
/// A smaller change of the wall clock is no reason to move what has been counted.
const JUMP_MS: i64 = 2000;
const REMEMBERED_MISSES: usize = 64;

/// The hour, run and content of a tally.
type Key = (i64, String, String);

#[derive(Clone, Copy, Default)]
struct Counts {
    plays: u32,
    shown_ms: u64,
    skips: u32,
    failures: u32,
}

/// The tallies that the server has not settled, and what is adding to them.
#[derive(Default)]
pub struct Ledger {
    tallies: BTreeMap<Key, Counts>,
    changed: BTreeSet<Key>,
    /// Whether there is something to save besides seconds.
    pub has_news: bool,
    /// Whether tallies have been forgotten or moved, so that the log has to be written afresh.
    pub needs_rewrite: bool,
    /// Whether the log has tallies under hours that they have left. Sent meanwhile, a kill would count them twice.
    pub has_moved: bool,
    run: String,
    /// How often the clock has gone back to an hour that was closed.
    setbacks: u32,
    hour_ms: i64,
    /// The steady time up to which seconds are counted, and the wall time of steady 0.
    counted_ms: i64,
    origin_ms: i64,
    is_time_confirmed: bool,
    /// Each with whether its play has been counted.
    on_air: Vec<(Sighting, bool)>,
    is_presented: bool,
    is_standby: bool,
    missed: VecDeque<Miss>,
}

impl Ledger {
    pub fn new(run: &str, now: Now) -> Self {
        let counted_ms = now.steady_ms as i64;
        let (hour_ms, origin_ms) = (hour_of(now.wall_ms), now.wall_ms - counted_ms);
        Self { run: run.into(), hour_ms, counted_ms, origin_ms, ..Self::default() }
    }

    /// Counts the seconds up to now. All other calls take effect at the time of the last of these.
    pub fn accrue(&mut self, now: Now) {
        let steady_ms = now.steady_ms as i64;
        while self.counted_ms < steady_ms {
            let hour_ends_ms = self.hour_ms + HOUR_MS - self.origin_ms;
            let span_ms = (steady_ms.min(hour_ends_ms) - self.counted_ms).max(0);
            let seen: Vec<_> = self.on_air.iter().filter(|(it, _)| self.is_seen(it)).map(id_of).collect();
            seen.into_iter().for_each(|id| self.counts(id).shown_ms += span_ms.unsigned_abs());
            self.counted_ms += span_ms;
            if self.counted_ms >= hour_ends_ms {
                self.hour_ms += HOUR_MS;
            }
        }
        let (jump_ms, hour_ms) = (now.wall_ms - steady_ms - self.origin_ms, hour_of(now.wall_ms));
        self.origin_ms += jump_ms;
        if jump_ms.abs() > JUMP_MS {
            let has_gone_back = hour_ms < mem::replace(&mut self.hour_ms, hour_ms);
            if !self.is_time_confirmed {
                let (name, by_ms) = (self.name(), hour_of(jump_ms + HOUR_MS / 2));
                self.shift(by_ms, |(own_ms, run, _)| *run == name && (by_ms != 0 || *own_ms > hour_ms));
            } else if has_gone_back {
                // The server keeps the highest total, so an hour that it has settled needs a tally of another name.
                self.setbacks += 1;
            }
        }
    }

    pub fn observe(&mut self, sightings: Vec<Sighting>, misses: Vec<Miss>, is_presented: bool) {
        let before = mem::take(&mut self.on_air);
        let is_counted = |new: &Sighting| before.iter().any(|(old, is_counted)| *is_counted && goes_on(old, new));
        self.on_air = sightings.into_iter().map(|new| (is_counted(&new), new)).map(|(is, new)| (new, is)).collect();
        self.is_presented = is_presented;
        self.count_plays();
        for miss in misses {
            if !self.missed.contains(&miss) {
                let counts = self.counts(miss.content_id.clone());
                *if miss.is_failure { &mut counts.failures } else { &mut counts.skips } += 1;
                self.missed.push_front(miss);
                self.missed.truncate(REMEMBERED_MISSES);
                self.has_news = true;
            }
        }
    }

    pub fn set_standby(&mut self, is_standby: bool) {
        self.is_standby = is_standby;
        self.count_plays();
    }

    pub fn confirm_time(&mut self) {
        if !mem::replace(&mut self.is_time_confirmed, true) {
            // An earlier run may never have learnt that its clock was ahead, and the server refuses hours to come.
            let next_ms = self.hour_ms + HOUR_MS;
            self.shift(0, |(hour_ms, ..)| *hour_ms > next_ms);
        }
    }

    /// The oldest tallies. There are none until their hours can no longer move.
    pub fn unsettled(&self) -> Vec<Tally> {
        let most = if self.is_time_confirmed && !self.has_moved { MAX_TALLIES } else { 0 };
        self.all().take(most).collect()
    }

    pub fn settle(&mut self, tallies: &[Tally]) {
        let settled = tallies.iter().filter(|tally| tally.is_final);
        let forgotten = settled.filter_map(|tally| self.tallies.remove(&key_of(tally))).count();
        // A long backlog is written once, at its end. What a kill brings back before then is merely sent again.
        if forgotten > 0 && self.tallies.len() < MAX_TALLIES {
            (self.needs_rewrite, self.has_news) = (true, true);
        }
    }

    pub fn discard(&mut self) {
        if !mem::take(&mut self.tallies).is_empty() {
            (self.needs_rewrite, self.has_news) = (true, true);
            self.setbacks += 1;
        }
    }

    /// Takes in a tally of an earlier run, in place of any that it had for the same hour and content.
    pub fn restore(&mut self, tally: Tally) {
        let Tally { plays, shown_ms, skips, failures, .. } = tally;
        self.tallies.insert((tally.hour_ms, tally.run, tally.content_id), Counts { plays, shown_ms, skips, failures });
        self.trim();
    }

    pub fn len(&self) -> usize {
        self.tallies.len()
    }

    pub fn all(&self) -> impl Iterator<Item = Tally> {
        self.tallies.iter().map(|(key, counts)| self.tally(key, *counts))
    }

    /// Those that have changed since this was last called.
    pub fn take_changed(&mut self) -> Vec<Tally> {
        let changed = mem::take(&mut self.changed);
        changed.iter().filter_map(|key| Some(self.tally(key, *self.tallies.get(key)?))).collect()
    }

    fn tally(&self, (hour_ms, run, content_id): &Key, Counts { plays, shown_ms, skips, failures }: Counts) -> Tally {
        let is_final = *hour_ms != self.hour_ms || *run != self.name();
        let (hour_ms, run, content_id) = (*hour_ms, run.clone(), content_id.clone());
        Tally { run, hour_ms, content_id, plays, shown_ms, skips, failures, is_final }
    }

    /// The run that new counts are filed under.
    fn name(&self) -> String {
        if self.setbacks == 0 { self.run.clone() } else { format!("{}-{}", self.run, self.setbacks) }
    }

    fn is_seen(&self, sighting: &Sighting) -> bool {
        self.is_presented && !self.is_standby && !sighting.is_covered
    }

    fn count_plays(&mut self) {
        let mut on_air = mem::take(&mut self.on_air);
        for (sighting, is_counted) in &mut on_air {
            if self.is_seen(sighting) && !mem::replace(is_counted, true) {
                self.counts(sighting.content_id.clone()).plays += 1;
                self.has_news = true;
            }
        }
        self.on_air = on_air;
    }

    /// The counts of some content in this hour, to be added to.
    fn counts(&mut self, content_id: String) -> &mut Counts {
        let key = (self.hour_ms, self.name(), content_id);
        self.trim();
        self.changed.insert(key.clone());
        self.tallies.entry(key).or_default()
    }

    fn trim(&mut self) {
        if self.tallies.len() > MOST_TALLIES {
            self.tallies.pop_first();
        }
    }

    /// Moves tallies that were counted by a wrong clock, and that no server has stored, to no later than this hour.
    fn shift(&mut self, by_ms: i64, is_chosen: impl Fn(&Key) -> bool) {
        let chosen: Vec<_> = self.tallies.extract_if(.., |key, _| is_chosen(key)).collect();
        for ((hour_ms, run, content_id), counts) in chosen {
            let sum = self.tallies.entry(((hour_ms + by_ms).min(self.hour_ms), run, content_id)).or_default();
            (sum.plays, sum.shown_ms) = (sum.plays + counts.plays, sum.shown_ms + counts.shown_ms);
            (sum.skips, sum.failures) = (sum.skips + counts.skips, sum.failures + counts.failures);
            (self.has_moved, self.needs_rewrite, self.has_news) = (true, true, true);
        }
    }
}

/// Whether it is still the same play. Its slot may have shifted a little, with the clock or with an edit.
fn goes_on(old: &Sighting, new: &Sighting) -> bool {
    let is_next_turn = old.slot.zip(new.slot).is_some_and(|(old, new)| new.0 > old.0.midpoint(old.1));
    old.zone == new.zone && old.content_id == new.content_id && !is_next_turn
}

fn id_of((sighting, _): &(Sighting, bool)) -> String {
    sighting.content_id.clone()
}

fn key_of(tally: &Tally) -> Key {
    (tally.hour_ms, tally.run.clone(), tally.content_id.clone())
}

fn hour_of(wall_ms: i64) -> i64 {
    wall_ms - wall_ms.rem_euclid(HOUR_MS)
}
