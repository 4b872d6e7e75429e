//! Video walls: one picture spread over several screens.

use placard_scene::Size;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The part of a picture that one screen shows, in fractions of the whole. What lies behind bezels is on no screen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Crop {
    /// Its left edge.
    pub x: f64,
    /// Its top edge.
    pub y: f64,
    /// Its width.
    pub w: f64,
    /// Its height.
    pub h: f64,
}

impl Crop {
    /// The size of the whole picture, in the pixels of a screen that shows this part of it.
    pub fn whole(self, screen: Size) -> Size {
        let side = |pixels: u32, share: f64| (f64::from(pixels) / share).round() as u32;
        Size::new(side(screen.width, self.w), side(screen.height, self.h))
    }
}
