//! Mixed sound on its way to a device, whose own clock is kept to the picture's. Places are samples on the timeline.

use std::{collections::VecDeque, ops::Range, time::Duration};

use placard_media::sound::Stereo;

/// How far ahead of the device sound is mixed.
const LEAD_MS: i64 = 300;
/// A device that is off by more than this plays one sample twice, or leaves one out, each time that it asks.
const DRIFT_MS: i64 = 10;
/// One that is off by more than this has stalled, or takes all that it is given at once, as ALSA's `null` does.
const LOST_MS: i64 = 100;

/// The samples that are soon to be played.
pub struct Tape {
    rate: i64,
    /// The place of the first sample.
    first: i64,
    samples: VecDeque<Stereo>,
    /// The place that the device goes on from, once it has begun.
    head: Option<i64>,
}

impl Tape {
    /// An empty tape of so many samples a second.
    pub fn new(rate: u32) -> Self {
        Self { rate: rate.into(), first: 0, samples: VecDeque::new(), head: None }
    }

    /// The places to mix next, when the place `now` is due.
    pub fn wanted(&self, now: i64) -> Range<i64> {
        let head = self.head.unwrap_or(now).max(now - self.count(LOST_MS));
        self.end().max(head)..head + self.count(LEAD_MS)
    }

    /// Adds samples. Those before them are lost unless they follow on.
    pub fn record(&mut self, first: i64, samples: &[Stereo]) {
        if first != self.end() {
            self.samples.clear();
            self.first = first;
        }
        self.samples.extend(samples);
    }

    /// Forgets every sample.
    pub fn erase(&mut self) {
        self.samples.clear();
    }

    /// Fills a device's buffer, which will begin to sound when the place `due` should. The device must then pause
    /// for as long as this says.
    pub fn play(&mut self, due: i64, out: &mut [Stereo]) -> Duration {
        let behind = self.head.map_or(i64::MAX, |head| due - head);
        let slip = if behind.abs() > self.count(DRIFT_MS) { behind.signum() } else { 0 };
        let start = if behind > self.count(LOST_MS) { due } else { due - behind + slip };
        for (sample, place) in out.iter_mut().zip(start - self.first..) {
            *sample =
                usize::try_from(place).ok().and_then(|place| self.samples.get(place)).copied().unwrap_or_default();
        }
        let head = *self.head.insert(start + out.len() as i64);
        // The last one is kept, in case it has to be played twice.
        let played = (head - 1 - self.first).clamp(0, self.samples.len() as i64);
        self.samples.drain(..played as usize);
        self.first += played;
        Duration::from_secs_f64((start - due - self.count(LOST_MS)).max(0) as f64 / self.rate as f64)
    }

    fn end(&self) -> i64 {
        self.first + self.samples.len() as i64
    }

    fn count(&self, ms: i64) -> i64 {
        ms * self.rate / 1000
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: u32 = 10_000;

    /// Feeds the tape samples that hold their own place, and plays 200 of them.
    fn play(tape: &mut Tape, due: i64) -> (Vec<i64>, Duration) {
        let (wanted, mut out) = (tape.wanted(due), [[0.0; 2]; 200]);
        tape.record(wanted.start, &wanted.map(|place| [place as f32; 2]).collect::<Vec<_>>());
        let pause = tape.play(due, &mut out);
        (out.map(|[place, _]| place as i64).into(), pause)
    }

    #[test]
    fn a_device_whose_clock_is_off_stays_in_step_by_single_samples() {
        for speed in [0.999, 1.0, 1.001] {
            let (mut tape, mut last) = (Tape::new(RATE), 4999);
            for turn in 0..5000 {
                let due = 5000 + (f64::from(turn) * 200.0 * speed) as i64;
                let (heard, pause) = play(&mut tape, due);
                assert!((0..=2).contains(&(heard[0] - last)) && heard[199] - heard[0] == 199, "{speed} at {turn}");
                assert!((heard[0] - due).abs() <= 101 && pause.is_zero(), "{speed} at {turn}");
                last = heard[199];
            }
        }
    }

    #[test]
    fn a_device_that_stalled_goes_on_from_the_present() {
        let mut tape = Tape::new(RATE);
        play(&mut tape, 0);
        assert_eq!(play(&mut tape, 50_000).0, Vec::from_iter(50_000..50_200));
    }

    #[test]
    fn a_device_that_takes_everything_at_once_is_made_to_wait() {
        let (mut tape, mut now) = (Tape::new(RATE), Duration::ZERO);
        for _ in 0..500 {
            now += play(&mut tape, (now.as_secs_f64() * f64::from(RATE)) as i64).1;
        }
        assert!((9.7..10.0).contains(&now.as_secs_f64()), "ten seconds of sound took {now:?}");
    }
}
