//! The player's two times: one for movement, and one that it shares with its server and its neighbours.

use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// A smaller correction is the network's jitter, and following it would make a loop's turns uneven.
const TOLERANCE_MS: u64 = 5;
/// How far an ordinary crystal wanders, as a share of the time that passes.
const DRIFT: f64 = 1e-4;
/// Two readings that differ by more than this are not merely imprecise: a clock has been set.
const JUMP_MS: i64 = 2000;
/// The start of 2026. No player ran before it.
const EARLIEST_MS: i64 = 1_767_225_600_000;
/// A machine's clock that is off by more than any time zone was never set, rather than set wrongly.
const ZONES_MS: i64 = 26 * 3_600_000;

/// One instant, on both clocks.
#[derive(Clone, Copy, Debug)]
pub struct Now {
    /// Milliseconds since the player started. It never jumps.
    pub steady_ms: f64,
    /// Milliseconds since 1970, by the server's clock once that is known.
    pub wall_ms: i64,
    /// Whether `wall_ms` is known to be wrong: it is later than that, by nobody knows how much.
    pub is_wrong: bool,
}

/// What is known of the time across a restart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Timestamps {
    /// A time that has passed.
    pub time_ms: i64,
    /// How far the server's clock was ahead of the machine's.
    pub skew_ms: i64,
    /// When the server last answered.
    pub confirmed_ms: Option<i64>,
}

/// Tells the time, to any thread.
#[derive(Clone, Debug)]
pub struct Clock {
    started: Instant,
    reckoning: Arc<Mutex<Reckoning>>,
}

/// Ties the wall clock to the steady one.
#[derive(Debug)]
struct Reckoning {
    /// The wall time of steady 0.
    origin_ms: i64,
    /// The same by the machine's clock, when that was last read.
    machine_origin_ms: i64,
    basis: Basis,
    known: Timestamps,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Basis {
    /// The last saved time, since the machine's clock lies before that.
    Saved,
    Machine,
    /// An answer that was right to within `error_ms` at a steady time.
    Server {
        error_ms: f64,
        steady_ms: f64,
    },
}

impl Clock {
    /// A clock that goes by this machine's and by what was saved, until the server answers.
    pub fn start(saved: Timestamps) -> Self {
        Self { started: Instant::now(), reckoning: Arc::new(Reckoning::new(saved, machine_ms()).into()) }
    }

    /// The present.
    pub fn now(&self) -> Now {
        let (mut reckoning, steady_ms) = (self.reckoning.lock(), self.steady_ms(Instant::now()));
        reckoning.read(steady_ms, machine_ms())
    }

    /// The instant of a [`Now::steady_ms`].
    pub fn instant(&self, steady_ms: f64) -> Instant {
        self.started + Duration::from_secs_f64(steady_ms.max(0.0) / 1e3)
    }

    /// Takes the time in an answer that `arrived`, and whose round trip had this much travel. Says whether the clock
    /// has been set by it.
    pub fn hear(&self, server_ms: i64, arrived: Instant, travel: Duration) -> bool {
        self.reckoning.lock().hear(server_ms, self.steady_ms(arrived), travel.as_secs_f64() * 1e3)
    }

    /// Whether no further answer could make it noticeably better.
    pub fn is_exact(&self) -> bool {
        matches!(self.reckoning.lock().basis, Basis::Server { error_ms, .. } if error_ms <= TOLERANCE_MS as f64)
    }

    /// What to save for the next start.
    pub fn timestamps(&self) -> Timestamps {
        let time_ms = self.now().wall_ms;
        Timestamps { time_ms, ..self.reckoning.lock().known }
    }

    fn steady_ms(&self, instant: Instant) -> f64 {
        instant.duration_since(self.started).as_secs_f64() * 1e3
    }
}

impl Reckoning {
    fn new(known: Timestamps, machine_ms: i64) -> Self {
        let known = Timestamps { time_ms: known.time_ms.max(EARLIEST_MS), ..known };
        let mut reckoning =
            Self { origin_ms: known.time_ms, machine_origin_ms: machine_ms, basis: Basis::Saved, known };
        reckoning.consult_machine(0);
        reckoning
    }

    fn read(&mut self, steady_ms: f64, machine_ms: i64) -> Now {
        let elapsed_ms = steady_ms as i64;
        let leap_ms = machine_ms - elapsed_ms - self.machine_origin_ms;
        if leap_ms.abs() > JUMP_MS {
            self.machine_origin_ms += leap_ms;
            match self.basis {
                Basis::Saved | Basis::Machine => self.consult_machine(elapsed_ms),
                // A clock that was right has counted a sleep, which the steady one leaves out.
                Basis::Server { .. } if leap_ms > 0 && self.known.skew_ms.abs() <= JUMP_MS => self.origin_ms += leap_ms,
                Basis::Server { .. } => {}
            }
        }
        let wall_ms = self.origin_ms.saturating_add(elapsed_ms);
        if matches!(self.basis, Basis::Server { .. }) {
            self.known.skew_ms = wall_ms.saturating_sub(machine_ms);
        }
        Now { steady_ms, wall_ms, is_wrong: self.basis == Basis::Saved }
    }

    /// Goes by the machine's clock and its known skew, unless that leads to before the saved time.
    fn consult_machine(&mut self, elapsed_ms: i64) {
        let Timestamps { time_ms, skew_ms, .. } = self.known;
        // A clock that was never set may have been since.
        let skews = [Some(skew_ms), (skew_ms.unsigned_abs() > ZONES_MS as u64).then_some(0)].into_iter().flatten();
        let origin_ms = |skew_ms: i64| self.machine_origin_ms.saturating_add(skew_ms);
        let floor_ms = time_ms - elapsed_ms;
        match skews.filter(|skew_ms| origin_ms(*skew_ms) >= floor_ms - JUMP_MS).min() {
            Some(skew_ms) => {
                (self.origin_ms, self.known.skew_ms) = (origin_ms(skew_ms).max(floor_ms), skew_ms);
                self.basis = Basis::Machine;
            }
            None => self.basis = Basis::Saved,
        }
    }

    /// The way back took some part of the travel, so the middle is wrong by at most half of it.
    fn hear(&mut self, server_ms: i64, steady_ms: f64, travel_ms: f64) -> bool {
        let error_ms = travel_ms / 2.0;
        let origin_ms = server_ms.saturating_add((error_ms - steady_ms).round() as i64);
        let change_ms = origin_ms.abs_diff(self.origin_ms);
        self.known.confirmed_ms = Some(server_ms);
        let had_heard = match self.basis {
            Basis::Server { error_ms: own_error_ms, steady_ms: since_ms } => {
                let own_error_ms = own_error_ms + (steady_ms - since_ms) * DRIFT;
                // A slower answer counts only if it proves the clock wrong.
                if error_ms > own_error_ms && change_ms as f64 <= error_ms + own_error_ms + TOLERANCE_MS as f64 {
                    return false;
                }
                true
            }
            Basis::Saved | Basis::Machine => false,
        };
        self.basis = Basis::Server { error_ms, steady_ms };
        let is_set = change_ms > TOLERANCE_MS || !had_heard;
        if is_set {
            (self.origin_ms, self.known.skew_ms) = (origin_ms, origin_ms.saturating_sub(self.machine_origin_ms));
        }
        is_set
    }
}

/// Milliseconds since 1970 by this machine's clock.
fn machine_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: i64 = 3_600_000;
    const MONTHS: i64 = 2000 * HOUR;
    const SAVED: i64 = EARLIEST_MS + 5 * MONTHS;

    fn started(skew_ms: i64, machine_ms: i64) -> Reckoning {
        Reckoning::new(Timestamps { time_ms: SAVED, skew_ms, confirmed_ms: None }, machine_ms)
    }

    fn read(reckoning: &mut Reckoning, steady_ms: i64, machine_ms: i64) -> (i64, bool) {
        let now = reckoning.read(steady_ms as f64, machine_ms);
        (now.wall_ms, now.is_wrong)
    }

    #[test]
    fn a_start_keeps_the_servers_time_and_is_never_before_the_saved_one() {
        let cases = [
            (0, SAVED + HOUR, (SAVED + HOUR, false)),
            (0, SAVED - 500, (SAVED, false)),
            (0, SAVED - MONTHS, (SAVED, true)),
            (HOUR, SAVED + HOUR, (SAVED + 2 * HOUR, false)),
            (-HOUR, SAVED + 3 * HOUR, (SAVED + 2 * HOUR, false)),
            (MONTHS, SAVED - MONTHS + HOUR, (SAVED + HOUR, false)),
            (MONTHS, SAVED - MONTHS - HOUR, (SAVED, true)),
            (MONTHS, SAVED + HOUR, (SAVED + HOUR, false)),
        ];
        for (skew_ms, machine_ms, expected) in cases {
            assert_eq!(read(&mut started(skew_ms, machine_ms), 0, machine_ms), expected, "{skew_ms} {machine_ms}");
        }
        assert_eq!(read(&mut Reckoning::new(Timestamps::default(), 0), 0, 0), (EARLIEST_MS, true));
    }

    #[test]
    fn a_wrong_clock_runs_on_from_the_saved_time_until_the_machine_or_the_server_knows_better() {
        let mut reckoning = started(0, 0);
        assert_eq!(read(&mut reckoning, 5000, 5000), (SAVED + 5000, true));
        assert_eq!(read(&mut reckoning, 6000, SAVED + HOUR), (SAVED + HOUR, false));
        assert_eq!(read(&mut reckoning, 7000, 0), (SAVED + HOUR + 1000, true));
        assert!(reckoning.hear(SAVED + MONTHS, 7000.0, 0.0));
        assert_eq!(read(&mut reckoning, 8000, 1000), (SAVED + MONTHS + 1000, false));
    }

    #[test]
    fn once_the_server_has_answered_only_a_sleep_moves_the_clock() {
        for (skew_ms, leap_ms, moved_ms) in [(0, HOUR, HOUR), (0, -HOUR, 0), (HOUR, HOUR, 0)] {
            let mut reckoning = started(0, SAVED);
            reckoning.hear(SAVED + skew_ms, 0.0, 0.0);
            assert_eq!(read(&mut reckoning, 0, SAVED + leap_ms), (SAVED + skew_ms + moved_ms, false));
            assert_eq!(reckoning.known.skew_ms, skew_ms + moved_ms - leap_ms);
        }
    }

    #[test]
    fn the_quickest_answer_sets_the_clock_unless_a_slower_one_proves_it_wrong() {
        let mut reckoning = started(0, SAVED);
        let mut error_after = |steady_ms: i64, ahead_ms: i64, (out_ms, back_ms): (i64, i64)| {
            reckoning.hear(SAVED + ahead_ms + steady_ms - back_ms, steady_ms as f64, (out_ms + back_ms) as f64);
            reckoning.origin_ms - SAVED - ahead_ms
        };
        assert_eq!(error_after(1000, HOUR, (300, 2)), 149);
        assert_eq!(error_after(2000, HOUR, (4, 2)), 1);
        assert_eq!(error_after(3000, HOUR, (2, 900)), 1);
        assert_eq!(error_after(4000, 0, (30, 10)), 10);
        assert_eq!(error_after(600_000, 40, (30, 30)), 0);
    }
}
