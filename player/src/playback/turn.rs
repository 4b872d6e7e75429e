//! A composition's time on screen, and the two clocks that it has there.

use std::sync::Arc;

use placard_program::LevelKind;
use placard_render::{Composition, Video};

use super::agenda::Offer;
use crate::{show::Piece, studio::Order};

/// A turn that ends this near the end of a video's lap is taken to end with it.
const LAP_TOLERANCE_MS: f64 = 150.0;

/// Why a piece is on.
#[derive(Clone)]
pub struct Billing {
    pub offer: Arc<Offer>,
    /// Whether it is of the earlier show, and stands in.
    pub is_earlier: bool,
    /// Whether it is a zone's item that covers the whole scene.
    pub covers: bool,
}

/// A turn that is on, or is about to be. Its times are steady.
#[derive(Clone)]
pub struct Turn {
    pub piece: Arc<Piece>,
    pub composition: Arc<Composition>,
    pub billing: Billing,
    /// When its slot of the loop began.
    pub starts_ms: f64,
    /// When it appeared. Its transition and its widgets' entrances count from then.
    pub since_ms: f64,
    /// When it was due, if what plays in it keeps to the loop however late it appeared.
    pub due_ms: Option<f64>,
    /// When it is to end, or ended.
    pub ends_ms: Option<f64>,
}

impl Billing {
    /// Whether it is a standby card, the server's or the player's own.
    pub fn is_standby(&self) -> bool {
        self.offer.kind == Some(LevelKind::None)
    }

    /// Whether it interrupts the program, and so must go the moment that it ends.
    pub fn is_takeover(&self) -> bool {
        matches!(self.offer.kind, Some(LevelKind::Emergency | LevelKind::Cast))
    }
}

impl Turn {
    /// A turn in a slot of the loop. A slot with no end is that of the loop's only item.
    pub fn new(
        piece: Arc<Piece>,
        composition: Arc<Composition>,
        billing: Billing,
        (starts_ms, ends_ms): (f64, Option<f64>),
    ) -> Self {
        let (videos, flipbooks) = (composition.videos(), composition.played_flipbooks());
        let repeats: Vec<_> = videos.iter().map(|it| it.r#loop).chain(flipbooks.iter().map(|it| it.r#loop)).collect();
        // A lone item's anchor may lie weeks back, and what does not repeat would be over before anyone saw it.
        let keeps_to_loop = !repeats.is_empty() && (ends_ms.is_some() || !repeats.contains(&false));
        Self {
            piece,
            composition,
            billing,
            starts_ms,
            since_ms: starts_ms,
            due_ms: keeps_to_loop.then_some(starts_ms),
            ends_ms,
        }
    }

    /// What it was composed by.
    pub fn order(&self) -> Order {
        Order { piece: self.piece.clone(), size: self.composition.size }
    }

    /// Whether two turns show the same, however it was drawn.
    pub fn has_content_of(&self, other: &Self) -> bool {
        self.piece.id == other.piece.id && self.piece.version == other.piece.version
    }

    /// When its videos and flipbooks were at their start.
    pub fn origin_ms(&self) -> f64 {
        self.due_ms.unwrap_or(self.since_ms)
    }

    /// When it has arrived, and so has every widget.
    pub fn settles_ms(&self) -> f64 {
        self.since_ms + self.composition.settled_ms()
    }

    /// The time to draw it at. A late turn makes its entrance, and then catches up with the loop.
    pub fn elapsed_ms(&self, steady_ms: f64) -> f64 {
        steady_ms - if steady_ms < self.settles_ms() { self.since_ms } else { self.origin_ms() }
    }

    /// The time in a video at which it holds still, so that it does not begin again as its turn ends.
    pub fn hold_ms(&self, video: &Video) -> f64 {
        let lap_ms = video.duration_ms.max(1) as f64;
        let length_ms = self.ends_ms.map_or(0.0, |ends_ms| ends_ms - self.origin_ms());
        let laps_ms = (length_ms / lap_ms).round() * lap_ms;
        if laps_ms > 0.0 && (laps_ms - length_ms).abs() <= LAP_TOLERANCE_MS { laps_ms - 0.5 } else { f64::INFINITY }
    }
}
