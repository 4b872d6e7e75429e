//! A reel's thread: it joins the clock, stays a few frames ahead of it, and leaves frames out when it cannot.

use std::sync::Arc;

use ffmpeg_next::media::Type;

use super::{Clip, Shared};
use crate::video::{
    VideoError,
    container::Container,
    decoder::{Decoder, Timed},
    hardware,
    shaper::Shaper,
};

/// The memory for decoded frames that wait their turn: five at 1080p.
const QUEUE_BYTES: usize = 16 << 20;
/// From this far behind the clock, frames that no other is made from are not decoded.
const HURRY_MS: f64 = 200.0;
/// From this far behind, decoding leaps to a later key frame as soon as one is due.
const LEAP_MS: f64 = 1000.0;
/// How long the way from a key frame to the clock's position may stay unseen.
const JOIN_MS: f64 = 3000.0;
/// After this much of that way, one of its frames stands in, so that the screen need not keep what it showed before.
const PEEK_MS: f64 = 200.0;

/// Fills the queue until the clip ends or nobody takes from it.
pub(super) fn run(clip: &Clip, shared: &Shared, wake: &dyn Fn()) -> Result<(), VideoError> {
    let container = Container::open(&clip.path, Type::Video)?;
    let (shaper, frame_ms) = (Shaper::new(&container, clip.size)?, container.frame_ms());
    let accelerators = hardware::accelerators(container.track().parameters().id());
    let decoder = Decoder::open(container, accelerators)?;
    let mut runner = Runner { clip, shared, wake, decoder, shaper, lap_ms: 0.0, scout: None };
    let mut next = runner.join()?;
    let mut scouted_ms = f64::NEG_INFINITY;
    while let Some(timed) = next {
        let at_ms = timed.at_ms;
        if !runner.queue(timed)? {
            break;
        }
        let now_ms = shared.now_ms();
        let is_late = now_ms - at_ms > HURRY_MS;
        if now_ms - at_ms > LEAP_MS && now_ms - scouted_ms > LEAP_MS {
            scouted_ms = now_ms;
            runner.leap(at_ms, now_ms)?;
        }
        runner.decoder.hurry(is_late);
        next = runner.next()?;
        if let Some(next) = next.as_ref().filter(|_| is_late) {
            // Frames that are not decoded can only be counted by the gap that they leave.
            shared.state.lock().dropped += ((next.at_ms - at_ms) / frame_ms - 1.0).round() as u64;
        }
    }
    Ok(())
}

struct Runner<'a> {
    clip: &'a Clip,
    shared: &'a Shared,
    wake: &'a dyn Fn(),
    decoder: Decoder,
    shaper: Shaper,
    /// When the lap that is being decoded begins.
    lap_ms: f64,
    /// The file once more, for finding key frames without losing the place.
    scout: Option<Container>,
}

impl Runner<'_> {
    /// Queues the frame that is due, and gives the one after it.
    fn join(&mut self) -> Result<Option<Timed>, VideoError> {
        let began_ms = self.shared.now_ms();
        if began_ms > 0.0 {
            self.seek(began_ms)?;
        }
        let (mut due, mut has_peeked) = (self.next()?.ok_or(VideoError::NoFrame)?, false);
        loop {
            let now_ms = self.shared.now_ms();
            match self.next()? {
                Some(next) if next.at_ms <= now_ms && now_ms - began_ms < JOIN_MS => {
                    let passed = std::mem::replace(&mut due, next);
                    let peeks = !has_peeked && now_ms - began_ms > PEEK_MS;
                    has_peeked |= peeks;
                    if self.shared.state.lock().is_abandoned || (peeks && !self.queue(passed)?) {
                        return Ok(None);
                    }
                }
                next => {
                    due.at_ms = due.at_ms.min(now_ms.max(0.0));
                    return Ok(if self.queue(due)? { next } else { None });
                }
            }
        }
    }

    /// The start of the lap that a time lies in.
    fn lap_of(&self, at_ms: f64) -> f64 {
        if self.clip.repeats { (at_ms / self.clip.duration_ms).floor() * self.clip.duration_ms } else { 0.0 }
    }

    fn seek(&mut self, at_ms: f64) -> Result<(), VideoError> {
        self.lap_ms = self.lap_of(at_ms);
        self.decoder.seek(at_ms - self.lap_ms)
    }

    /// Goes on from the key frame before `to_ms`, if that lies ahead.
    fn leap(&mut self, from_ms: f64, to_ms: f64) -> Result<(), VideoError> {
        if self.scout.is_none() {
            self.scout = Container::open(&self.clip.path, Type::Video).ok();
        }
        let lap_ms = self.lap_of(to_ms);
        let key_ms = self.scout.as_mut().and_then(|scout| scout.seek(to_ms - lap_ms).ok());
        if lap_ms + key_ms.unwrap_or(0.0) > from_ms { self.seek(to_ms) } else { Ok(()) }
    }

    /// The next frame, of this lap or the one after, with its time on the clock.
    fn next(&mut self) -> Result<Option<Timed>, VideoError> {
        let within = |timed: &Timed| timed.at_ms < self.clip.duration_ms;
        let mut next = self.decoder.next()?.filter(within);
        if next.is_none() && self.clip.repeats {
            self.lap_ms += self.clip.duration_ms;
            self.decoder.hurry(false);
            self.decoder.seek(0.0)?;
            next = Some(self.decoder.next()?.ok_or(VideoError::NoFrame)?);
        }
        Ok(next.map(|timed| Timed { at_ms: self.lap_ms + timed.at_ms.max(0.0), ..timed }))
    }

    /// Adds a frame, and waits until there is room for another. `false` means that the reel has been dropped.
    fn queue(&mut self, Timed { frame, at_ms }: Timed) -> Result<bool, VideoError> {
        let planes = self.shaper.shape(frame)?;
        let room = (QUEUE_BYTES / (planes.size().area() * 3 / 2)).clamp(3, 12);
        let mut state = self.shared.state.lock();
        state.queue.push_back((at_ms, Arc::new(planes)));
        state.decoder = Some(self.decoder.name());
        if self.decoder.has_met_damage() && state.fault.is_none() {
            state.fault = Some("the file is damaged: some of its frames cannot be decoded".into());
        }
        if state.queue.len() == 1 {
            parking_lot::MutexGuard::unlocked(&mut state, self.wake);
        }
        self.shared.room.wait_while(&mut state, |state| state.queue.len() >= room && !state.is_abandoned);
        Ok(!state.is_abandoned)
    }
}
