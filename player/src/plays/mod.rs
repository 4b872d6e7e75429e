//! Proof of play: counts what is presented, and keeps the counts until the server has them for good.

mod ledger;
mod log;
#[cfg(test)]
mod tests;

use std::{io, sync::Arc};

use ledger::Ledger;
use log::Log;
use parking_lot::Mutex;
use placard_program::checkin::Tally;
use tokio::sync::Notify;

use crate::{clock::Clock, store::Store};

/// A turn that is on air.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    /// The playlist of its zone, unless it fills the screen.
    pub zone: Option<String>,
    /// What it shows.
    pub content_id: String,
    /// The steady times at which it was due to begin and to end, unless it stays.
    pub slot: Option<(f64, f64)>,
    /// Whether a fullscreen item hides it.
    pub is_covered: bool,
}

/// A turn that has come, and whose content cannot be shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Miss {
    /// What was due.
    pub content_id: String,
    /// The wall time at which the turn began.
    pub starts_ms: i64,
    /// Whether it is broken, and does not merely lack a file.
    pub is_failure: bool,
}

/// The counts, for any thread. Only [`Plays::save`] touches the disk.
pub struct Plays {
    /// Signalled when there is something to save besides seconds.
    pub news: Notify,
    clock: Clock,
    ledger: Mutex<Ledger>,
    log: Mutex<Log>,
}

impl Plays {
    /// Begins the counts of a run. Those of earlier runs join them at the first save.
    pub fn new(store: Arc<Store>, clock: Clock) -> Self {
        let ledger = Ledger::new(store.run_id(), clock.now()).into();
        Self { news: Notify::new(), clock, ledger, log: Log::new(store).into() }
    }

    /// Notes what is on air from now on, and whether the window shows it.
    pub fn observe(&self, sightings: Vec<Sighting>, misses: Vec<Miss>, is_presented: bool) {
        self.update(|ledger| ledger.observe(sightings, misses, is_presented));
    }

    /// Notes whether the TV says that it is in standby, where nobody sees what plays.
    pub fn set_standby(&self, is_standby: bool) {
        self.update(|ledger| ledger.set_standby(is_standby));
    }

    /// Notes that the server has told the time.
    pub fn confirm_time(&self) {
        self.update(Ledger::confirm_time);
    }

    /// The tallies for a check-in.
    pub fn unsettled(&self) -> Vec<Tally> {
        self.update(|ledger| ledger.unsettled())
    }

    /// Forgets the final ones among tallies that the server has stored.
    pub fn settle(&self, tallies: &[Tally]) {
        self.update(|ledger| ledger.settle(tallies));
    }

    /// Forgets all, since the display that they were counted for is gone.
    pub fn discard(&self) {
        self.update(Ledger::discard);
    }

    /// Writes what has changed.
    pub fn save(&self) -> io::Result<()> {
        self.update(|_| {});
        self.log.lock().save(&self.ledger)
    }

    fn update<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> T {
        let mut ledger = self.ledger.lock();
        ledger.accrue(self.clock.now());
        let result = change(&mut ledger);
        if std::mem::take(&mut ledger.has_news) {
            self.news.notify_one();
        }
        result
    }
}
