//! The player's two times: one for movement, and one that it shares with its server and its neighbours.

use std::time::{Duration, Instant, SystemTime};

/// A smaller difference is the network's jitter, and following it would make a loop's turns uneven.
const TOLERANCE_MS: u64 = 15;

/// One instant, on both clocks.
#[derive(Clone, Copy, Debug)]
pub struct Now {
    /// Milliseconds since the player started. It never jumps.
    pub steady_ms: f64,
    /// Milliseconds since 1970, by the server's clock once that is known.
    pub wall_ms: i64,
}

/// Tells the time.
pub struct Clock {
    started: Instant,
    skew_ms: i64,
}

impl Clock {
    /// A clock that trusts this machine's until it is corrected.
    pub fn start() -> Self {
        Self { started: Instant::now(), skew_ms: 0 }
    }

    /// The present.
    pub fn now(&self) -> Now {
        Now {
            steady_ms: self.started.elapsed().as_secs_f64() * 1e3,
            wall_ms: machine_ms().saturating_add(self.skew_ms),
        }
    }

    /// The instant of a [`Now::steady_ms`].
    pub fn instant(&self, steady_ms: f64) -> Instant {
        self.started + Duration::from_secs_f64(steady_ms.max(0.0) / 1e3)
    }

    /// Follows a server whose clock is this far ahead of the machine's.
    pub fn correct(&mut self, skew_ms: i64) {
        if skew_ms.abs_diff(self.skew_ms) > TOLERANCE_MS {
            self.skew_ms = skew_ms;
        }
    }
}

/// Milliseconds since 1970 by this machine's clock.
pub fn machine_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}
