//! Where a picture can be tapped, and the visit to other content that a tap begins.
//!
//! The web display's script repeats the arithmetic of a hit.

use placard_scene::{Rect, Size, Tap};
use serde::{Deserialize, Serialize};

use crate::{Airing, LevelKind, Loop, Rotation, Stack, earlier};

const SUFFIX: &str = "#tap";

/// The parts of a composition that answer a touch, in its pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    /// The canvas. What reaches past it is not seen, and takes no touch.
    pub area: Rect,
    /// From bottom to top.
    pub spots: Vec<Spot>,
}

/// The frame of a widget that has a tap, or of a zone, whose items may have some.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    /// Where it lies before rotation.
    pub rect: Rect,
    /// Degrees clockwise, about the middle of `rect`.
    pub rotation: f32,
    /// What a touch there means.
    pub lead: Lead,
}

/// What a touch on a spot means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Lead {
    /// This tap.
    Tap(Tap),
    /// Whatever it means to the item that is on in the zone of this playlist.
    Zone(String),
}

/// A time in which a screen shows what a tap led to, in place of its program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Visit {
    /// The scene, media item or playlist that the tap names.
    pub content_id: String,
    /// When that began, by the server's clock as the screen knows it.
    pub started_ms: i64,
}

impl Touch {
    /// Whether no touch can mean anything.
    pub fn is_empty(&self) -> bool {
        self.spots.is_empty()
    }

    /// The topmost tap at a point. `in_zone` gives that at a point of a zone, in shares of its width and height.
    pub fn tap_at(&self, point: (f32, f32), in_zone: impl Fn(&str, (f32, f32)) -> Option<Tap>) -> Option<Tap> {
        shares(self.area, 0.0, point)?;
        self.spots.iter().rev().find_map(|spot| {
            let within = shares(spot.rect, spot.rotation, point)?;
            match &spot.lead {
                Lead::Tap(tap) => Some(tap.clone()),
                Lead::Zone(playlist) => in_zone(playlist, within),
            }
        })
    }

    /// Its own taps, from the top down.
    pub fn taps(&self) -> impl Iterator<Item = &Tap> {
        self.spots.iter().rev().filter_map(|spot| match &spot.lead {
            Lead::Tap(tap) => Some(tap),
            Lead::Zone(_) => None,
        })
    }

    /// Follows a picture that is scaled and then moved.
    pub fn place(&mut self, scale: f32, dx: f32, dy: f32) {
        for rect in self.spots.iter_mut().map(|spot| &mut spot.rect).chain([&mut self.area]) {
            *rect = rect.scaled(scale).translated(dx, dy);
        }
    }
}

/// Where a point lies in a turned rectangle, from 0 to 1 along each side, unless it lies outside.
fn shares(rect: Rect, degrees: f32, (x, y): (f32, f32)) -> Option<(f32, f32)> {
    let ((sin, cos), (x, y)) = (degrees.to_radians().sin_cos(), (x - rect.center().0, y - rect.center().1));
    let (across, down) = ((x * cos + y * sin) / rect.w + 0.5, (y * cos - x * sin) / rect.h + 0.5);
    [across, down].iter().all(|share| (0.0..1.0).contains(share)).then_some((across, down))
}

impl Rotation {
    /// Where a point of a panel of this size lies in the upright picture.
    pub fn upright(self, (x, y): (f32, f32), panel: Size) -> (f32, f32) {
        let (to_right, to_bottom) = (panel.width as f32 - x, panel.height as f32 - y);
        match self {
            Self::None => (x, y),
            Self::Quarter => (y, to_right),
            Self::Half => (to_right, to_bottom),
            Self::ThreeQuarters => (to_bottom, x),
        }
    }
}

impl LevelKind {
    /// Whether a screen takes taps, and a visit goes on, while a level of this kind is on top.
    pub fn takes_taps(self) -> bool {
        !matches!(self, Self::Emergency | Self::Suspended | Self::Closed)
    }
}

impl Visit {
    /// The name under which a program has the playlist of a tap's content.
    pub fn playlist(content_id: &str) -> String {
        format!("{content_id}{SUFFIX}")
    }

    /// Whether a playlist's name is such a one.
    pub fn is_playlist(name: &str) -> bool {
        name.ends_with(SUFFIX)
    }

    /// What a screen that is on this visit shows at a time. Where the visit cannot be, that is its program.
    pub fn airing(&self, stack: &Stack, time_ms: i64) -> Airing {
        let (airing, run) = (stack.at(time_ms), stack.in_zone(&Self::playlist(&self.content_id), time_ms));
        let yields = |index: &usize| {
            let level = &stack.levels[*index];
            level.kind.takes_taps() && !(level.kind == LevelKind::Cast && level.when.starts_ms > Some(self.started_ms))
        };
        match airing.winner.as_ref().map(|(index, _)| *index).filter(yields) {
            Some(index) if !run.order.items.is_empty() => Airing {
                winner: Some((index, Loop { anchor_ms: self.started_ms, ..run.order })),
                until_ms: earlier(airing.until_ms, run.until_ms),
            },
            _ => airing,
        }
    }
}
