//! Play counts that screens have reported and that are not stored yet. A screen repeats them until they are.

use std::{
    collections::{BTreeMap, HashMap},
    ops::AddAssign,
    time::Instant,
};

use parking_lot::Mutex;
use placard_program::checkin::{HOUR_MS, MAX_TALLIES, Tally};
use serde::Deserialize;
use tokio::sync::{Notify, oneshot};

use crate::id::{DisplayId, OrganizationId};

/// Zones can show one content several times at once.
const MAX_SHOWN_MS: i64 = 16 * HOUR_MS;
const MAX_TURNS: u32 = 36_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Counts {
    pub plays: u64,
    pub shown_ms: u64,
    pub skips: u64,
    pub failures: u64,
}

/// Names a tally. The oldest sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// Hours since 1970.
    pub hour: i64,
    /// As the screen calls it, which may name a variant of the content.
    pub picture: String,
    pub run: String,
}

/// What one display has reported.
pub struct Reported {
    pub display: DisplayId,
    pub organization: OrganizationId,
    pub tallies: BTreeMap<Key, Counts>,
    /// The check-ins that wait for it to be durable.
    pub waiting: Vec<oneshot::Sender<()>>,
    since: Instant,
}

#[derive(Default)]
pub struct Tallies {
    unsaved: Mutex<HashMap<DisplayId, Reported>>,
    /// Tells that a check-in has begun to wait.
    pub is_awaited: Notify,
    /// Held from taking tallies until they are stored, so that a display's are stored in the order of their arrival.
    pub saving: tokio::sync::Mutex<()>,
}

impl Counts {
    pub fn zip(self, other: Self, each: fn(u64, u64) -> u64) -> Self {
        Self {
            plays: each(self.plays, other.plays),
            shown_ms: each(self.shown_ms, other.shown_ms),
            skips: each(self.skips, other.skips),
            failures: each(self.failures, other.failures),
        }
    }

    /// Cut down to what an hour can hold.
    fn of(tally: &Tally) -> Self {
        let [plays, skips, failures] = [tally.plays, tally.skips, tally.failures].map(|n| n.min(MAX_TURNS).into());
        Self { plays, shown_ms: tally.shown_ms.min(MAX_SHOWN_MS as u64), skips, failures }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = self.zip(other, u64::saturating_add);
    }
}

impl Tallies {
    /// Takes a check-in's tallies. With a final one among them, it gives what tells that they are durable.
    pub fn add(
        &self,
        organization: &OrganizationId,
        display: &DisplayId,
        tallies: Vec<Tally>,
    ) -> Option<oneshot::Receiver<()>> {
        if tallies.is_empty() {
            return None;
        }
        let mut unsaved = self.unsaved.lock();
        let reported = unsaved.entry(display.clone()).or_insert_with(|| Reported {
            display: display.clone(),
            organization: organization.clone(),
            tallies: BTreeMap::new(),
            waiting: Vec::new(),
            since: Instant::now(),
        });
        if reported.tallies.len() > MAX_TALLIES {
            return None;
        }
        let has_final = tallies.iter().any(|tally| tally.is_final);
        for tally in tallies {
            let counts = Counts::of(&tally);
            let key = Key { hour: tally.hour_ms.div_euclid(HOUR_MS), picture: tally.content_id, run: tally.run };
            let highest = reported.tallies.entry(key).or_default();
            *highest = highest.zip(counts, u64::max);
        }
        has_final.then(|| {
            let (sender, receiver) = oneshot::channel();
            reported.waiting.retain(|earlier| !earlier.is_closed());
            reported.waiting.push(sender);
            self.is_awaited.notify_one();
            receiver
        })
    }

    /// How many tallies of the chosen displays are unsaved.
    pub fn count(&self, is_chosen: impl Fn(&Reported) -> bool) -> usize {
        self.unsaved.lock().values().filter(|reported| is_chosen(reported)).map(|it| it.tallies.len()).sum()
    }

    /// Takes out about `most` tallies of the chosen displays, beginning with those that have waited longest.
    pub fn take(&self, most: usize, is_chosen: impl Fn(&Reported) -> bool) -> Vec<Reported> {
        let mut unsaved = self.unsaved.lock();
        let mut chosen: Vec<_> = unsaved.values().filter(|reported| is_chosen(reported)).collect();
        chosen.sort_unstable_by_key(|reported| reported.since);
        let mut count = 0;
        let has_room = |reported: &&Reported| {
            count += reported.tallies.len();
            count - reported.tallies.len() < most
        };
        let ids: Vec<_> = chosen.into_iter().take_while(has_room).map(|reported| reported.display.clone()).collect();
        ids.iter().filter_map(|id| unsaved.remove(id)).collect()
    }
}
