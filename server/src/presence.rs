//! Which screens are connected. It lives in memory and is written in batches; readers look at the database.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use placard_program::checkin::{Capabilities, HOLD_MS, Showing};
use serde::{Deserialize, Serialize};

use crate::{
    clock::{Clock, Time},
    db::{Db, Json},
    error::Result,
    id::DisplayId,
};

/// A display is offline this long after a check-in was due.
pub const PATIENCE: Duration = Duration::from_secs(15);
/// How often presence is written. It is well within [`PATIENCE`], so a healthy display never reads as offline.
pub const SAVE_EVERY: Duration = Duration::from_secs(3);

/// What is kept of a display's last check-in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub capabilities: Capabilities,
    pub showing: Option<Showing>,
    pub faults: Vec<String>,
}

pub struct Presence {
    db: Db,
    clock: Clock,
    state: Mutex<State>,
    saving: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    displays: HashMap<DisplayId, Seen>,
    /// Whether an unsaved check-in tells more than that a display is still there.
    has_news: bool,
}

#[derive(Clone, Default)]
struct Seen {
    open_check_ins: u32,
    last_seen_at: Time,
    report: Arc<Report>,
    is_saved: bool,
    is_report_saved: bool,
}

/// A check-in that is under way. It ends when this is dropped, whether it was answered or cut off.
pub struct Visit<'a> {
    presence: &'a Presence,
    display: DisplayId,
}

impl Seen {
    fn online_until(&self) -> Time {
        self.last_seen_at + PATIENCE + Duration::from_millis(if self.open_check_ins > 0 { HOLD_MS } else { 0 })
    }
}

impl Presence {
    pub fn new(db: Db, clock: Clock) -> Self {
        Self { db, clock, state: Mutex::default(), saving: tokio::sync::Mutex::default() }
    }

    pub fn visit(&self, display: &DisplayId, report: Report) -> Visit<'_> {
        let (now, State { displays, has_news }) = (self.clock.now(), &mut *self.state.lock());
        let seen = displays.entry(display.clone()).or_default();
        let is_changed = *seen.report != report;
        *has_news |= is_changed || seen.online_until() < now;
        seen.report = Arc::new(report);
        seen.is_report_saved &= !is_changed;
        (seen.open_check_ins, seen.last_seen_at, seen.is_saved) = (seen.open_check_ins + 1, now, false);
        Visit { presence: self, display: display.clone() }
    }

    /// How long it is since the display's last check-in ended; zero while one is open.
    pub fn absence(&self, display: &DisplayId) -> Option<Duration> {
        let state = self.state.lock();
        let seen = state.displays.get(display)?;
        Some(if seen.open_check_ins > 0 { Duration::ZERO } else { self.clock.now().since(seen.last_seen_at) })
    }

    /// Makes sure that the database tells each display's status and report as they are now.
    pub async fn save_news(&self) -> Result<()> {
        let _turn = self.saving.lock().await;
        if self.state.lock().has_news { self.write().await } else { Ok(()) }
    }

    pub async fn save(&self) -> Result<()> {
        let _turn = self.saving.lock().await;
        self.write().await
    }

    async fn write(&self) -> Result<()> {
        let mut batch = Vec::new();
        {
            let (now, mut state) = (self.clock.now(), self.state.lock());
            state.has_news = false;
            state.displays.retain(|_, seen| !seen.is_saved || seen.open_check_ins > 0 || seen.online_until() > now);
            for (id, seen) in state.displays.iter_mut().filter(|(_, seen)| !seen.is_saved) {
                batch.push((id.clone(), seen.clone()));
                (seen.is_saved, seen.is_report_saved) = (true, true);
            }
        }
        if batch.is_empty() {
            return Ok(());
        }
        let sql =
            "UPDATE displays SET last_seen_at = $2, online_until = $3, report = coalesce($4, report) WHERE id = $1";
        let written = self.db.write(move |tx| {
            batch.iter().try_for_each(|(id, seen)| {
                let report = Json((!seen.is_report_saved).then_some(&seen.report));
                tx.run(sql, &[id, &seen.last_seen_at, &seen.online_until(), &report]).map(drop)
            })
        });
        written.await.inspect_err(|_| {
            let mut state = self.state.lock();
            state.displays.values_mut().for_each(|seen| (seen.is_saved, seen.is_report_saved) = (false, false));
        })
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        if let Some(seen) = self.presence.state.lock().displays.get_mut(&self.display) {
            seen.open_check_ins -= 1;
            (seen.last_seen_at, seen.is_saved) = (self.presence.clock.now(), false);
        }
    }
}
