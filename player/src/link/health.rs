//! The measurements that ride on a check-in, and the watch on what the screen and the panel report.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use placard_program::checkin::{Health, Panel, Run, Trouble};

use super::{Link, downloads, faults::Origin};
use crate::{
    device::{self, PanelReport, Vitals},
    fault::Fault,
};

/// Slow measurements are taken at most this often, and only when a check-in is sent anyway.
const FRESH: Duration = Duration::from_secs(20);

/// The last slow measurements. A check-in never waits for newer ones.
#[derive(Default)]
pub struct Gauges {
    vitals: Arc<Mutex<Vitals>>,
    asked: Option<Instant>,
}

impl Gauges {
    /// Has them taken again if they are old, unless a sensor is still being waited for.
    pub fn refresh(&mut self) {
        if self.asked.is_none_or(|asked| asked.elapsed() >= FRESH) && Arc::strong_count(&self.vitals) == 1 {
            self.asked = Some(Instant::now());
            let known = self.vitals.clone();
            tokio::task::spawn_blocking(move || {
                let vitals = Vitals::measure();
                *known.lock() = vitals;
            });
        }
    }

    /// The screen's health now.
    pub(super) fn health(&mut self, link: &Link) -> Health {
        self.refresh();
        let (Vitals { memory_bytes, free_memory_bytes, temperature }, time) =
            (*self.vitals.lock(), link.clock.timestamps());
        Health {
            frames_presented: link.frames.presented.load(Relaxed),
            frames_dropped: link.frames.dropped.load(Relaxed),
            free_disk_bytes: device::free_disk_bytes(link.store.blobs.folder()),
            memory_bytes,
            free_memory_bytes,
            temperature,
            clock_skew_ms: time.confirmed_ms.map(|_| -time.skew_ms),
            download: downloads::progress(link),
            recent_errors: link.faults.borrow().recent(),
        }
    }
}

/// This run, as of now.
pub(super) fn this_run(link: &Link) -> Run {
    Run {
        id: link.store.run_id().into(),
        age_ms: link.clock.now().steady_ms as u64,
        boot_id: link.boot_id.clone(),
        device_age_ms: device::device_age_ms(),
        previous: link.store.previous_ending(),
    }
}

/// Takes over the screen's faults.
pub(super) fn note_screen(link: &Link) {
    let faults = link.screen.borrow().faults.clone();
    link.report(Origin::Screen, faults);
}

/// Notes errors as they happen, also while no check-in gets through.
pub(super) async fn run(link: &Link) {
    let (mut screen, mut panel, mut known) = (link.screen.clone(), link.panel.clone(), None);
    loop {
        tokio::select! {
            Ok(()) = screen.changed() => note_screen(link),
            Ok(()) = panel.changed() => {
                let PanelReport { state, error } = panel.borrow().clone();
                link.plays.set_standby(state == Some(Panel::Standby));
                if let Some(error) = error.clone().filter(|_| error != known) {
                    tracing::warn!("{error}");
                    link.note(Fault::new(Trouble::Device, error));
                }
                known = error;
            }
            else => return,
        }
    }
}
