//! A video that plays: a thread decodes a few frames ahead of a clock, and whoever draws takes the one that is due.

mod runner;

use std::{
    collections::VecDeque,
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    sync::Arc,
    thread,
    time::Instant,
};

use parking_lot::{Condvar, Mutex};
use placard_scene::Size;

use super::Planes;

/// What to play.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// The file.
    pub path: PathBuf,
    /// The length of one lap.
    pub duration_ms: f64,
    /// Whether the first frame follows the last. Otherwise the last one stays.
    pub repeats: bool,
    /// The size to stretch frames to, for a compositor that is slow at it.
    pub size: Option<Size>,
}

/// A scene's clock: it read `elapsed_ms`, which is negative before the scene begins, at the instant `at`.
#[derive(Clone, Copy, Debug)]
pub struct Timebase {
    /// When it was read.
    pub at: Instant,
    /// What it read.
    pub elapsed_ms: f64,
}

/// A playing video. Its times count on from lap to lap. Dropping it ends its thread.
pub struct Reel {
    shared: Arc<Shared>,
    shown: Option<Arc<Planes>>,
}

struct Shared {
    clock: Mutex<Timebase>,
    state: Mutex<State>,
    /// Signalled when a frame is taken, and when the reel is dropped.
    room: Condvar,
}

#[derive(Default)]
struct State {
    /// Frames with their times, in order.
    queue: VecDeque<(f64, Arc<Planes>)>,
    dropped: u64,
    decoder: Option<&'static str>,
    fault: Option<String>,
    has_ended: bool,
    is_abandoned: bool,
}

impl Reel {
    /// Starts where the clock stands, or at the first frame if that is still to come. `wake` is called when a frame
    /// arrives in an empty queue, and when the reel ends.
    pub fn start(clip: Clip, clock: Timebase, wake: impl Fn() + Send + 'static) -> Self {
        let shared = Arc::new(Shared { clock: clock.into(), state: Mutex::default(), room: Condvar::new() });
        let own = shared.clone();
        let started = thread::Builder::new().name("video".into()).spawn(move || {
            let result = panic::catch_unwind(AssertUnwindSafe(|| runner::run(&clip, &own, &wake)));
            own.end(result.map_or(Some("the decoder failed on it".into()), |run| run.err().map(|e| e.to_string())));
            wake();
        });
        if let Err(cause) = started {
            shared.end(Some(format!("its decoder cannot be started: {cause}")));
        }
        Self { shared, shown: None }
    }

    /// Follows a clock that has been set a little forward or back.
    pub fn retime(&self, clock: Timebase) {
        *self.shared.clock.lock() = clock;
    }

    /// Moves on to the latest frame that is due at this time. It never goes back.
    pub fn advance(&mut self, elapsed_ms: f64) {
        let mut state = self.shared.state.lock();
        let due = state.queue.partition_point(|(at_ms, _)| *at_ms <= elapsed_ms);
        if due > 0 {
            // Frames before the first one shown were never part of this showing.
            state.dropped += if self.shown.is_some() { due as u64 - 1 } else { 0 };
            self.shown = state.queue.drain(..due).next_back().map(|(_, planes)| planes);
            self.shared.room.notify_one();
        }
    }

    /// The frame that it has moved on to, once there is one.
    pub fn picture(&self) -> Option<Arc<Planes>> {
        self.shown.clone()
    }

    /// When the next frame is due, if it has been decoded.
    pub fn next_ms(&self) -> Option<f64> {
        self.shared.state.lock().queue.front().map(|(at_ms, _)| *at_ms)
    }

    /// Whether the thread has no more frames to add.
    pub fn has_ended(&self) -> bool {
        self.shared.state.lock().has_ended
    }

    /// How many frames have been passed over since the first was shown, because decoding or drawing was late.
    pub fn dropped(&self) -> u64 {
        self.shared.state.lock().dropped
    }

    /// What decodes it, such as `vaapi` or `software`, once a frame has come out.
    pub fn decoder(&self) -> Option<&'static str> {
        self.shared.state.lock().decoder
    }

    /// What is wrong with the file. It plays as far as it can.
    pub fn fault(&self) -> Option<String> {
        self.shared.state.lock().fault.clone()
    }
}

impl Shared {
    fn now_ms(&self) -> f64 {
        let Timebase { at, elapsed_ms } = *self.clock.lock();
        elapsed_ms + at.elapsed().as_secs_f64() * 1e3
    }

    fn end(&self, fault: Option<String>) {
        let mut state = self.state.lock();
        state.has_ended = true;
        state.fault = fault.or(state.fault.take());
    }
}

impl Drop for Reel {
    fn drop(&mut self) {
        self.shared.state.lock().is_abandoned = true;
        self.shared.room.notify_one();
    }
}
