//! From a composition and a time to the quads of one frame, which are all that a compositor knows.

use std::sync::Arc;

use placard_program::{Changeover, LayerContent, Pose};
use placard_scene::{Color, Rect, Size};

use crate::{Bitmap, Composition, Layer};

/// One picture to draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// The output size.
    pub size: Size,
    /// What to draw on transparent black, from bottom to top. A composition's frame comes out opaque.
    pub quads: Vec<Quad>,
    /// Milliseconds until the picture next changes: 0 while something moves, and `None` once all is still.
    pub next_change_ms: Option<f64>,
}

/// A rectangle to fill, in output pixels.
///
/// To draw a pixel, turn its centre back by `rotation` about the middle of `rect`, which gives a point `p`. Its coverage
/// is `clamp(0.5 - d, 0, 1)`, where `d` is the greater of the signed distances from `p` to `rect`, rounded by `radius`,
/// and to `visible`. The fill at `p`, times coverage and `opacity`, goes over what is there.
#[derive(Clone, Debug, PartialEq)]
pub struct Quad {
    /// What the fill is stretched over.
    pub rect: Rect,
    /// Rounds the corners of `rect`, by at most half of its shorter side.
    pub radius: f32,
    /// The part of `rect` that shows.
    pub visible: Rect,
    /// Degrees clockwise, about the middle of `rect`.
    pub rotation: f32,
    /// From 0 to 1.
    pub opacity: f32,
    /// What it shows.
    pub fill: Fill,
}

/// What a quad shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    /// One colour.
    Solid(Color),
    /// A bitmap, sampled bilinearly and clamped at its edges.
    Bitmap(Arc<Bitmap>),
    /// Quads, already in output pixels, drawn on transparent black. The result is neither moved nor turned: the quad
    /// only masks and fades it.
    Group(Vec<Quad>),
}

impl Frame {
    /// The frame this many milliseconds after a composition appeared.
    pub fn at(composition: &Composition, elapsed_ms: f64) -> Self {
        let mut frame = Self::empty(composition.size);
        frame.add_composition(composition, Pose::REST, elapsed_ms);
        frame
    }

    /// The frame once every widget has entered.
    pub fn settled(composition: &Composition) -> Self {
        Self::at(composition, f64::INFINITY)
    }

    /// What a preview shows: a composition at a moment, or with none, settled.
    pub fn at_moment(composition: &Composition, moment: Option<placard_scene::Moment>) -> Self {
        let elapsed_ms = moment.and_then(placard_scene::Moment::elapsed_ms);
        elapsed_ms.map_or_else(|| Self::settled(composition), |elapsed_ms| Self::at(composition, elapsed_ms as f64))
    }

    /// The frame `elapsed_ms` after `new` began to replace `old`, which had then been showing for `old_elapsed_ms`.
    /// `None` once the change is over, when `old` is no longer needed.
    pub fn between(old: &Composition, old_elapsed_ms: f64, new: &Composition, elapsed_ms: f64) -> Option<Self> {
        let change = Changeover::at(old.exit.as_ref(), new.entrance.as_ref(), elapsed_ms)?;
        let mut frame = Self::empty(new.size);
        frame.quads.push(Quad::plain(new.size.rect(), Fill::Solid(new.background)));
        let mut sides = [(old, change.old, old_elapsed_ms + elapsed_ms), (new, change.new, elapsed_ms)];
        if change.old_on_top {
            sides.reverse();
        }
        for (composition, pose, elapsed_ms) in sides {
            frame.add_composition(composition, pose, elapsed_ms);
        }
        frame.next_change_ms = Some(0.0);
        Some(frame)
    }

    /// The frame that shows the part `area` of some still layers, on transparent black.
    pub(crate) fn of_layers(layers: &[Layer], area: Rect) -> Self {
        let mut walk = Walk { elapsed_ms: f64::INFINITY, next_change_ms: None };
        let quads = walk.layers(layers, Space { origin: (-area.x, -area.y), scale: 1.0, rotation: 0.0 });
        Self { quads, ..Self::empty(area.size()) }
    }

    fn empty(size: Size) -> Self {
        Self { size, quads: Vec::new(), next_change_ms: None }
    }

    fn add_composition(&mut self, composition: &Composition, pose: Pose, elapsed_ms: f64) {
        let whole = Layer::new(composition.size.rect(), LayerContent::Solid(composition.background));
        let (background, space) = Space::OUTPUT.place(&whole, pose);
        let mut walk = Walk { elapsed_ms, next_change_ms: self.next_change_ms };
        let mut inner = vec![Quad::plain(background.rect, Fill::Solid(composition.background))];
        inner.extend(walk.layers(&composition.layers, space));
        self.next_change_ms = walk.next_change_ms;
        push_group(&mut self.quads, background, inner);
    }
}

impl Quad {
    fn plain(rect: Rect, fill: Fill) -> Self {
        Self { rect, radius: 0.0, visible: rect, rotation: 0.0, opacity: 1.0, fill }
    }

    /// The whole pixels that the quad can touch.
    pub fn bounds(&self) -> Rect {
        if self.rotation == 0.0 { self.visible } else { self.rect.turned_bounds(self.rotation).grown(1.0) }
            .rounded_out()
    }

    /// Whether nothing beneath the quad shows anywhere in `area`, a rectangle of whole pixels.
    pub fn hides(&self, area: Rect) -> bool {
        let is_opaque = match &self.fill {
            Fill::Solid(color) => color.is_opaque(),
            Fill::Bitmap(bitmap) => bitmap.is_opaque(),
            Fill::Group(_) => false,
        };
        is_opaque && self.opacity == 1.0 && self.is_square() && self.visible.contains(area)
    }

    fn is_square(&self) -> bool {
        self.rotation == 0.0 && self.radius == 0.0
    }
}

/// Adds `inner`, shown through `mask`. A real group costs a second surface, so it is made only where it is needed.
fn push_group(quads: &mut Vec<Quad>, mask: Quad, mut inner: Vec<Quad>) {
    if let Some(base) = inner.iter().rposition(|quad| quad.hides(mask.visible)) {
        inner.drain(..base);
    }
    let can_clip = |quad: &Quad| quad.rotation == 0.0 || mask.visible.contains(quad.bounds());
    if !mask.is_square() || (mask.opacity < 1.0 && inner.len() > 1) || !inner.iter().all(can_clip) {
        return quads.push(Quad { fill: Fill::Group(inner), ..mask });
    }
    for mut quad in inner {
        if quad.rotation == 0.0 {
            quad.visible = quad.visible.intersection(mask.visible);
        }
        quad.opacity *= mask.opacity;
        if quad.opacity > 0.0 && !quad.visible.is_empty() {
            quads.push(quad);
        }
    }
}

/// How a parent's coordinates lie in the output.
#[derive(Clone, Copy)]
struct Space {
    origin: (f32, f32),
    scale: f32,
    rotation: f32,
}

impl Space {
    const OUTPUT: Self = Self { origin: (0.0, 0.0), scale: 1.0, rotation: 0.0 };

    fn point(self, x: f32, y: f32) -> (f32, f32) {
        let (sin, cos) = self.rotation.to_radians().sin_cos();
        (self.origin.0 + (x * cos - y * sin) * self.scale, self.origin.1 + (x * sin + y * cos) * self.scale)
    }

    /// A layer's quad, still without its fill, and the space of its children.
    fn place(self, layer: &Layer, pose: Pose) -> (Quad, Self) {
        let (scale, rotation) = (self.scale * pose.scale, (self.rotation + layer.rotation).rem_euclid(360.0));
        // Whole-pixel steps keep moving text sharp, and let the CPU compositor copy rows.
        let (x, y) = layer.rect.translated(pose.dx.round(), pose.dy.round()).center();
        let rect = Rect::around(self.point(x, y), layer.rect.w * scale, layer.rect.h * scale);
        let [left, top, right, bottom] = pose.inset;
        let hidden = |fraction: f32, length: f32| (fraction * length).round();
        let visible = Rect::from_edges(
            rect.x + hidden(left, rect.w),
            rect.y + hidden(top, rect.h),
            rect.right() - hidden(right, rect.w),
            rect.bottom() - hidden(bottom, rect.h),
        );
        let radius = (layer.radius * scale).min(rect.w.min(rect.h) / 2.0);
        let opacity = (layer.opacity * pose.opacity).clamp(0.0, 1.0);
        let origin = Self { origin: rect.center(), scale, rotation }.point(-layer.rect.w / 2.0, -layer.rect.h / 2.0);
        (
            Quad { rect, radius, visible, rotation, opacity, fill: Fill::Group(Vec::new()) },
            Self { origin, scale, rotation },
        )
    }
}

struct Walk {
    elapsed_ms: f64,
    next_change_ms: Option<f64>,
}

impl Walk {
    fn layers(&mut self, layers: &[Layer], space: Space) -> Vec<Quad> {
        let mut quads = Vec::with_capacity(layers.len());
        for layer in layers {
            let motion = layer.motion.as_ref();
            if let Some(at) = motion.and_then(|motion| motion.next_change(self.elapsed_ms)) {
                self.next_change_ms = Some(self.next_change_ms.unwrap_or(f64::INFINITY).min(at - self.elapsed_ms));
            }
            let (quad, inner) = space.place(layer, motion.map_or(Pose::REST, |motion| motion.pose(self.elapsed_ms)));
            if quad.opacity == 0.0 || quad.visible.is_empty() {
                continue;
            }
            match &layer.content {
                LayerContent::Solid(color) => quads.push(Quad { fill: Fill::Solid(*color), ..quad }),
                LayerContent::Bitmap(bitmap) => quads.push(Quad { fill: Fill::Bitmap(bitmap.clone()), ..quad }),
                LayerContent::Group(children) => push_group(&mut quads, quad, self.layers(children, inner)),
            }
        }
        quads
    }
}
