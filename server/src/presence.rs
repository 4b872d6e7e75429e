//! Which screens are connected. It lives in memory and is written in batches; readers look at the database.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use placard_program::checkin::{Capabilities, HOLD_MS, Health, Power, Run, Showing};
use serde::{Deserialize, Serialize};

use crate::{
    clock::{Clock, Time},
    db::{Db, Json, Tx},
    error::Result,
    id::DisplayId,
};

/// A display is offline this long after a check-in was due.
pub const PATIENCE: Duration = Duration::from_secs(15);
/// How often presence is written. It is well within [`PATIENCE`], so a healthy display never reads as offline.
pub const SAVE_EVERY: Duration = Duration::from_secs(3);
/// The most sightings of one display in a batch.
const MAX_SIGHTINGS: usize = 8;

/// What is kept of a display's last check-in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub capabilities: Capabilities,
    pub showing: Option<Showing>,
    pub faults: Vec<String>,
    pub power: Power,
    /// Without its ages, which would make every report a new one.
    pub run: Option<Run>,
}

/// A check-in that belongs in a display's history: it ends a silence, or tells of a new run or a change of power.
#[derive(Clone)]
pub struct Sighting {
    pub at: Time,
    pub run: Option<Run>,
    pub power: Power,
    /// The contact before it. With none, the display's row has it.
    pub before: Option<Contact>,
}

/// The last that was heard of a display.
#[derive(Clone, Deserialize)]
pub struct Contact {
    pub last_seen_at: Time,
    pub online_until: Time,
    /// Whether its side closed the connection before the answer.
    pub hung_up: bool,
    pub report: Option<Report>,
}

/// Writes a sighting down, before the display's row is brought up to date.
pub type Chronicler = fn(Tx, &DisplayId, &Sighting) -> Result<()>;

pub struct Presence {
    db: Db,
    clock: Clock,
    chronicler: Chronicler,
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
    hung_up: bool,
    report: Arc<Report>,
    health: Option<Arc<Health>>,
    sightings: Vec<Sighting>,
    is_saved: bool,
    is_report_saved: bool,
}

/// A check-in that is under way. It ends when this is dropped, whether it was answered or cut off.
pub struct Visit<'a> {
    presence: &'a Presence,
    display: DisplayId,
    is_answered: bool,
}

impl Seen {
    fn online_until(&self) -> Time {
        self.last_seen_at + PATIENCE + Duration::from_millis(if self.open_check_ins > 0 { HOLD_MS } else { 0 })
    }

    fn contact(&self) -> Option<Contact> {
        let Self { last_seen_at, hung_up, .. } = *self;
        let report = Some(Report::clone(&self.report));
        (last_seen_at.0 > 0).then(|| Contact { last_seen_at, online_until: self.online_until(), hung_up, report })
    }
}

impl Presence {
    pub fn new(db: Db, clock: Clock, chronicler: Chronicler) -> Self {
        Self { db, clock, chronicler, state: Mutex::default(), saving: tokio::sync::Mutex::default() }
    }

    pub fn visit(&self, display: &DisplayId, mut report: Report, health: Option<Health>) -> Visit<'_> {
        let run = report.run.take();
        report.run = run.clone().map(|run| Run { age_ms: 0, device_age_ms: None, ..run });
        let (now, State { displays, has_news }) = (self.clock.now(), &mut *self.state.lock());
        let seen = displays.entry(display.clone()).or_default();
        let (is_changed, was_silent) = (*seen.report != report, seen.online_until() <= now);
        if was_silent || seen.report.run != report.run || seen.report.power != report.power {
            let sighting = Sighting { at: now, run, power: report.power, before: seen.contact() };
            seen.sightings.truncate(MAX_SIGHTINGS - 1);
            seen.sightings.push(sighting);
        }
        *has_news |= is_changed || was_silent;
        (seen.report, seen.health) = (Arc::new(report), health.map(Arc::new));
        seen.is_report_saved &= !is_changed;
        (seen.open_check_ins, seen.last_seen_at, seen.is_saved) = (seen.open_check_ins + 1, now, false);
        seen.hung_up = false;
        Visit { presence: self, display: display.clone(), is_answered: false }
    }

    /// How long it is since the display's last check-in ended; zero while one is open.
    pub fn absence(&self, display: &DisplayId) -> Option<Duration> {
        let state = self.state.lock();
        let seen = state.displays.get(display)?;
        Some(if seen.open_check_ins > 0 { Duration::ZERO } else { self.clock.now().since(seen.last_seen_at) })
    }

    /// A connected display's measurements, which are no news and so may be fresher than the database's.
    pub fn health(&self, display: &DisplayId) -> Option<Health> {
        self.state.lock().displays.get(display)?.health.as_deref().cloned()
    }

    /// Makes sure that the database tells each display's status and report as they are now.
    pub async fn save_news(self: &Arc<Self>) -> Result<()> {
        self.save_if(|state| state.has_news).await
    }

    pub async fn save(self: &Arc<Self>) -> Result<()> {
        self.save_if(|_| true).await
    }

    /// It is a task of its own, as a caller who hangs up must not take a batch away unwritten.
    async fn save_if(self: &Arc<Self>, is_due: fn(&State) -> bool) -> Result<()> {
        let presence = self.clone();
        let save = async move {
            let _turn = presence.saving.lock().await;
            let is_due = is_due(&presence.state.lock());
            if is_due { presence.write().await } else { Ok(()) }
        };
        tokio::spawn(crate::turns::urgent_if(crate::turns::is_urgent(), save)).await?
    }

    async fn write(&self) -> Result<()> {
        let mut batch = Vec::new();
        {
            let (now, mut state) = (self.clock.now(), self.state.lock());
            state.has_news = false;
            state.displays.retain(|_, seen| !seen.is_saved || seen.open_check_ins > 0 || seen.online_until() > now);
            for (id, seen) in state.displays.iter_mut().filter(|(_, seen)| !seen.is_saved) {
                let sightings = std::mem::take(&mut seen.sightings);
                batch.push((id.clone(), Seen { sightings, ..seen.clone() }));
                (seen.is_saved, seen.is_report_saved) = (true, true);
            }
        }
        if batch.is_empty() {
            return Ok(());
        }
        let sql =
            "UPDATE displays SET last_seen_at = $2, online_until = $3, report = coalesce($4, report), health = $5,
                     hung_up = $6, first_seen_at = coalesce(first_seen_at, $7) WHERE id = $1";
        let (batch, chronicler) = (Arc::new(batch), self.chronicler);
        let rows = batch.clone();
        let written = self.db.write(move |tx| {
            rows.iter().try_for_each(|(id, seen)| {
                seen.sightings.iter().try_for_each(|sighting| chronicler(tx, id, sighting))?;
                let (report, health) = (Json((!seen.is_report_saved).then_some(&seen.report)), Json(&seen.health));
                let (last, until) = (seen.last_seen_at, seen.online_until());
                let first = seen.sightings.first().map_or(last, |sighting| sighting.at);
                tx.run(sql, &[id, &last, &until, &report, &health, &seen.hung_up, &first]).map(drop)
            })
        });
        written.await.inspect_err(|_| {
            let mut state = self.state.lock();
            for (id, unwritten) in batch.iter() {
                let Some(seen) = state.displays.get_mut(id) else { continue };
                (seen.is_saved, seen.is_report_saved) = (false, false);
                seen.sightings.splice(..0, unwritten.sightings.iter().cloned());
            }
        })
    }
}

impl Visit<'_> {
    /// Ends it from the server's side.
    pub fn answer(mut self) {
        self.is_answered = true;
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        if let Some(seen) = self.presence.state.lock().displays.get_mut(&self.display) {
            seen.open_check_ins -= 1;
            (seen.last_seen_at, seen.is_saved) = (self.presence.clock.now(), false);
            seen.hung_up = !self.is_answered;
        }
    }
}
