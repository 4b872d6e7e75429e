//! Flipbooks: a finite set of frames, and a table of when each shows.
//!
//! The web display's script repeats this arithmetic; `tests/vectors.json` holds the two together.

use serde::{Deserialize, Serialize};

/// Frames that take turns, timed from when the composition appeared: a document's pages, a GIF, captions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flipbook<B> {
    /// The bitmaps, each stretched over the layer.
    pub frames: Vec<B>,
    /// What shows, in turn.
    pub steps: Vec<Step>,
    /// Whether the steps start again after the last. Otherwise the last stays.
    pub r#loop: bool,
}

/// One turn in a flipbook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    /// Which frame shows, or `None` for nothing.
    pub frame: Option<usize>,
    /// For how long.
    pub duration_ms: u64,
}

impl<B> Flipbook<B> {
    /// The index of the step that is on `elapsed_ms` after the composition appeared, and the elapsed time at which it
    /// ends, unless it stays. `None` when there are no steps.
    pub fn step_at(&self, elapsed_ms: f64) -> Option<(usize, Option<f64>)> {
        let (last, elapsed_ms) = (self.steps.len().checked_sub(1)?, elapsed_ms.max(0.0));
        let length: f64 = self.steps.iter().map(|step| step.duration_ms as f64).sum();
        let repeats = self.r#loop && last > 0 && length > 0.0;
        let mut ends_ms = if repeats { elapsed_ms - elapsed_ms % length } else { 0.0 };
        for (index, step) in self.steps.iter().enumerate() {
            ends_ms += step.duration_ms as f64;
            if elapsed_ms < ends_ms {
                return Some((index, (repeats || index < last).then_some(ends_ms)));
            }
        }
        Some((last, None))
    }

    /// The frame that a step shows, if it shows one.
    pub fn frame_of(&self, step: usize) -> Option<&B> {
        self.frames.get(self.steps.get(step)?.frame?)
    }

    /// The first frame to show after a step.
    pub fn frame_after(&self, step: usize) -> Option<&B> {
        (step + 1..self.steps.len()).chain(0..if self.r#loop { step } else { 0 }).find_map(|step| self.frame_of(step))
    }
}
