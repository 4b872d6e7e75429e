//! A video as a layer shows it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{BlobRef, Rotation};

/// A clip stretched over its layer. It follows the composition's clock, and not the other way round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Video<B> {
    /// Its file.
    pub file: BlobRef,
    /// Its first frame, which shows until the file does.
    pub poster: B,
    /// Its length.
    pub duration_ms: u64,
    /// Whether it is silent, by choice or because it has no sound.
    pub muted: bool,
    /// Whether it starts again at its end. Otherwise its last frame stays.
    pub r#loop: bool,
    /// How far the file, but not the poster, is already turned, for a web display that is mounted on its side.
    #[serde(default)]
    pub turned: Rotation,
    /// Where the file lies on this machine. It is never sent.
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

impl<B> Video<B> {
    /// The time in the file that shows `elapsed_ms` after the composition appeared.
    pub fn position_ms(&self, elapsed_ms: f64) -> f64 {
        let (elapsed_ms, length) = (elapsed_ms.max(0.0), self.duration_ms.max(1) as f64);
        if self.r#loop { elapsed_ms % length } else { elapsed_ms.min(length - 1.0) }
    }
}
