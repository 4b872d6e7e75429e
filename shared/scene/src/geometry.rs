//! Sizes and rectangles.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A size in whole pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Size {
    /// Width in pixels.
    pub width: u32,
    /// Height in pixels.
    pub height: u32,
}

impl Size {
    /// A size from its two sides.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The size after a quarter turn.
    pub fn turned(self) -> Self {
        Self::new(self.height, self.width)
    }

    /// The same shape, `factor` times as large and at least one pixel a side.
    pub fn scaled(self, factor: f64) -> Self {
        let side = |length: u32| ((f64::from(length) * factor).round() as u32).max(1);
        Self::new(side(self.width), side(self.height))
    }

    /// The same shape at the given width.
    pub fn with_width(self, width: u32) -> Self {
        self.scaled(f64::from(width) / f64::from(self.width))
    }

    /// The same shape, shrunk if needed so that neither side exceeds `long_side`.
    pub fn within(self, long_side: u32) -> Self {
        self.scaled((f64::from(long_side) / f64::from(self.width.max(self.height))).min(1.0))
    }

    /// The rectangle of this size at the origin.
    pub fn rect(self) -> Rect {
        Rect::new(0.0, 0.0, self.width as f32, self.height as f32)
    }
}

/// A rectangle in pixels, from the top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rect {
    /// Distance of the left edge from the canvas's left edge.
    #[schemars(title = "Left", range(min = -32768, max = 32768))]
    pub x: f32,
    /// Distance of the top edge from the canvas's top edge.
    #[schemars(title = "Top", range(min = -32768, max = 32768))]
    pub y: f32,
    /// Width in canvas pixels.
    #[schemars(title = "Width", range(min = 0, max = 32768))]
    pub w: f32,
    /// Height in canvas pixels.
    #[schemars(title = "Height", range(min = 0, max = 32768))]
    pub h: f32,
}

impl Rect {
    /// A rectangle from its corner and size.
    pub const fn new(x: f32, y: f32, w: f32, h: f32) -> Self {
        Self { x, y, w, h }
    }

    /// A rectangle from its edges; it is empty where they cross.
    pub fn from_edges(left: f32, top: f32, right: f32, bottom: f32) -> Self {
        Self::new(left, top, (right - left).max(0.0), (bottom - top).max(0.0))
    }

    /// A rectangle of the given size round a point.
    pub fn around((x, y): (f32, f32), w: f32, h: f32) -> Self {
        Self::new(x - w / 2.0, y - h / 2.0, w, h)
    }

    /// The right edge.
    pub fn right(self) -> f32 {
        self.x + self.w
    }

    /// The bottom edge.
    pub fn bottom(self) -> f32 {
        self.y + self.h
    }

    /// The middle.
    pub fn center(self) -> (f32, f32) {
        (self.x + self.w / 2.0, self.y + self.h / 2.0)
    }

    /// The size, rounded to whole pixels.
    pub fn size(self) -> Size {
        Size::new(self.w.round() as u32, self.h.round() as u32)
    }

    /// Whether it has no area.
    pub fn is_empty(self) -> bool {
        !(self.w > 0.0 && self.h > 0.0)
    }

    /// Whether all of `other` lies inside.
    pub fn contains(self, other: Self) -> bool {
        self.x <= other.x && self.y <= other.y && self.right() >= other.right() && self.bottom() >= other.bottom()
    }

    /// The part that both share.
    pub fn intersection(self, other: Self) -> Self {
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        Self::from_edges(self.x.max(other.x), self.y.max(other.y), right, bottom)
    }

    /// The smallest rectangle that holds both. An empty one adds nothing.
    pub fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::from_edges(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }

    /// Moved by the given distances.
    pub fn translated(self, dx: f32, dy: f32) -> Self {
        Self::new(self.x + dx, self.y + dy, self.w, self.h)
    }

    /// Every coordinate multiplied by `factor`.
    pub fn scaled(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor, self.w * factor, self.h * factor)
    }

    /// Grown by `margin` on every side, or shrunk by a negative one.
    pub fn grown(self, margin: f32) -> Self {
        Self::from_edges(self.x - margin, self.y - margin, self.right() + margin, self.bottom() + margin)
    }

    /// Each edge moved to the nearest whole pixel, so that neighbours still meet.
    pub fn snapped(self) -> Self {
        Self::from_edges(self.x.round(), self.y.round(), self.right().round(), self.bottom().round())
    }

    /// The smallest rectangle of whole pixels that holds this one.
    pub fn rounded_out(self) -> Self {
        Self::from_edges(self.x.floor(), self.y.floor(), self.right().ceil(), self.bottom().ceil())
    }

    /// The upright box round this rectangle once it is turned about its middle.
    pub fn turned_bounds(self, degrees: f32) -> Self {
        if degrees == 0.0 {
            return self;
        }
        let (sin, cos) = degrees.to_radians().sin_cos();
        let (sin, cos) = (sin.abs(), cos.abs());
        Self::around(self.center(), self.w * cos + self.h * sin, self.w * sin + self.h * cos)
    }
}
