//! Pauses that grow while something keeps failing.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(250);

/// Counts failures in a row.
pub struct Backoff {
    failures: u32,
    longest: Duration,
}

impl Backoff {
    /// Pauses that double up to `longest`.
    pub fn up_to(longest: Duration) -> Self {
        Self { failures: 0, longest }
    }

    /// The pause after one more failure. Half of it is chance, so that a fleet does not come back all at once.
    pub fn next(&mut self) -> Duration {
        let pause = FIRST.saturating_mul(2_u32.saturating_pow(self.failures)).min(self.longest);
        self.failures = self.failures.saturating_add(1);
        pause.mul_f64(rand::random_range(0.5..=1.0))
    }

    /// Whether the last attempt failed.
    pub fn is_failing(&self) -> bool {
        self.failures > 0
    }

    /// Notes a success.
    pub fn reset(&mut self) {
        self.failures = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_to_their_limit_and_start_over_after_a_success() {
        let longest = Duration::from_secs(10);
        let mut backoff = Backoff::up_to(longest);
        let pauses: Vec<_> = (0..100).map(|_| backoff.next()).collect();
        assert!(pauses[0] <= FIRST && pauses[3] >= FIRST * 4);
        assert!(pauses[6..].iter().all(|pause| (longest / 2..=longest).contains(pause)));
        backoff.reset();
        assert!(backoff.next() <= FIRST);
    }
}
