//! From a composition and a time to the quads of one frame, which are all that a compositor knows.

use std::{collections::BTreeMap, sync::Arc};

use placard_media::video::Planes;
use placard_program::{Changeover, Flipbook, LayerContent, Motion, Pose};
use placard_scene::{Color, Rect, Size};

use crate::{Art, Bitmap, Composition, Layer, Video};

/// Gives a video's picture, this many milliseconds after its composition appeared. With none, its poster shows.
type Videos<'a> = &'a mut dyn FnMut(&Video, f64) -> Option<Arc<Planes>>;

/// What each zone shows, by the name of its playlist. A zone that is not among them shows nothing.
pub type Zones = BTreeMap<String, Frame>;

static NO_ZONES: Zones = Zones::new();

/// One picture to draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// The output size.
    pub size: Size,
    /// What to draw on transparent black, from bottom to top. A composition's frame comes out opaque.
    pub quads: Vec<Quad>,
    /// Milliseconds until the picture next changes: 0 while something moves, and `None` once all is still. A video
    /// does not count, as whoever decodes it knows when its next frame is due.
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
    /// A frame of video, which is opaque, and is sampled as a bitmap is.
    Video(Arc<Planes>),
    /// Quads, already in output pixels, drawn on transparent black. The result is neither moved nor turned: the quad
    /// only masks and fades it.
    Group(Vec<Quad>),
}

impl Frame {
    /// The frame this many milliseconds after a composition appeared, with posters for its videos.
    pub fn at(composition: &Composition, elapsed_ms: f64) -> Self {
        Self::at_with(composition, (elapsed_ms, time_of_day(composition, elapsed_ms)), |_, _| None, &NO_ZONES)
    }

    /// The same, with the picture that `videos` gives for each video, seen or not, and the time since its composition
    /// appeared. `now_ms` is the time of day. Each flipbook's next frame is painted in the background meanwhile.
    pub fn at_with(
        composition: &Composition,
        (elapsed_ms, now_ms): (f64, f64),
        mut videos: impl FnMut(&Video, f64) -> Option<Arc<Planes>>,
        zones: &Zones,
    ) -> Self {
        Self::of(composition, Walk::new(elapsed_ms, now_ms, true, &mut videos, zones))
    }

    /// The frame once every widget has entered, with all that plays at its start.
    pub fn settled(composition: &Composition) -> Self {
        Self::alone(composition, f64::INFINITY, &mut |_, _| None, &NO_ZONES)
    }

    /// A frame that no other will follow, so nothing is painted ahead. Its clocks show the time it was composed for.
    pub(crate) fn alone(composition: &Composition, elapsed_ms: f64, videos: Videos<'_>, zones: &Zones) -> Self {
        Self::of(composition, Walk::new(elapsed_ms, time_of_day(composition, 0.0), false, videos, zones))
    }

    /// The frame `elapsed_ms` after `new` began to replace `old`, which had then been showing for `old_elapsed_ms`.
    /// `None` once the change is over, when `old` is no longer needed.
    pub fn between(old: &Composition, old_elapsed_ms: f64, new: &Composition, elapsed_ms: f64) -> Option<Self> {
        Self::between_with(old, old_elapsed_ms, new, (elapsed_ms, time_of_day(new, elapsed_ms)), |_, _| None, &NO_ZONES)
    }

    /// The same, with `videos` as in [`Frame::at_with`].
    pub fn between_with(
        old: &Composition,
        old_elapsed_ms: f64,
        new: &Composition,
        (elapsed_ms, now_ms): (f64, f64),
        mut videos: impl FnMut(&Video, f64) -> Option<Arc<Planes>>,
        zones: &Zones,
    ) -> Option<Self> {
        let change = Changeover::at(old.exit.as_ref(), new.entrance.as_ref(), elapsed_ms)?;
        let mut frame = Self::empty(new.size);
        frame.quads.push(Quad::plain(new.size.rect(), Fill::Solid(new.background)));
        let mut sides = [(old, change.old, old_elapsed_ms + elapsed_ms), (new, change.new, elapsed_ms)];
        if change.old_on_top {
            sides.reverse();
        }
        for (composition, pose, elapsed_ms) in sides {
            frame.add_composition(composition, pose, Walk::new(elapsed_ms, now_ms, true, &mut videos, zones));
        }
        frame.next_change_ms = Some(0.0);
        Some(frame)
    }

    /// The frame that shows the part `area` of some settled layers, on transparent black.
    pub(crate) fn of_layers(layers: &[Layer], area: Rect) -> Self {
        let space = Space { origin: (-area.x, -area.y), scale: 1.0, rotation: 0.0 };
        let quads = Walk::new(f64::INFINITY, 0.0, false, &mut |_, _| None, &NO_ZONES).layers(layers, space);
        Self { quads, ..Self::empty(area.size()) }
    }

    fn of(composition: &Composition, walk: Walk<'_>) -> Self {
        let mut frame = Self::empty(composition.size);
        frame.add_composition(composition, Pose::REST, walk);
        frame
    }

    fn empty(size: Size) -> Self {
        Self { size, quads: Vec::new(), next_change_ms: None }
    }

    fn add_composition(&mut self, composition: &Composition, pose: Pose, mut walk: Walk<'_>) {
        let whole = Layer::new(composition.size.rect(), LayerContent::Solid(composition.background));
        let (background, space) = Space::OUTPUT.place(&whole, pose, 0.0);
        let mut inner = vec![Quad::plain(background.rect, Fill::Solid(composition.background))];
        inner.extend(walk.layers(&composition.layers, space));
        self.next_change_ms = walk.next_change_ms;
        push_group(&mut self.quads, background, inner);
    }
}

/// The time of day when a composition has been showing for this long since the time for which it was made.
fn time_of_day(composition: &Composition, elapsed_ms: f64) -> f64 {
    let made_ms = composition.validity.map_or(0, |validity| validity.made_ms);
    made_ms as f64 + elapsed_ms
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
            Fill::Video(_) => true,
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

    /// A quad that was placed in this space's own coordinates, in the output's.
    fn carry(self, quad: &Quad) -> Quad {
        let (x, y) = quad.rect.center();
        let rect = Rect::around(self.point(x, y), quad.rect.w * self.scale, quad.rect.h * self.scale);
        let visible = quad.visible.translated(-quad.rect.x, -quad.rect.y).scaled(self.scale).translated(rect.x, rect.y);
        let fill = match &quad.fill {
            Fill::Group(inner) => Fill::Group(inner.iter().map(|quad| self.carry(quad)).collect()),
            other => other.clone(),
        };
        let (radius, rotation) = (quad.radius * self.scale, (quad.rotation + self.rotation).rem_euclid(360.0));
        Quad { rect, radius, visible, rotation, opacity: quad.opacity, fill }
    }

    /// A layer's quad, still without its fill, and the space of its children.
    fn place(self, layer: &Layer, pose: Pose, turn: f32) -> (Quad, Self) {
        let (scale, rotation) = (self.scale * pose.scale, (self.rotation + layer.rotation + turn).rem_euclid(360.0));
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

struct Walk<'a> {
    /// Infinite for a settled picture.
    elapsed_ms: f64,
    /// The time of day.
    now_ms: f64,
    paints_ahead: bool,
    videos: Videos<'a>,
    zones: &'a Zones,
    next_change_ms: Option<f64>,
}

impl<'a> Walk<'a> {
    fn new(elapsed_ms: f64, now_ms: f64, paints_ahead: bool, videos: Videos<'a>, zones: &'a Zones) -> Self {
        Self { elapsed_ms, now_ms, paints_ahead, videos, zones, next_change_ms: None }
    }

    fn layers(&mut self, layers: &[Layer], space: Space) -> Vec<Quad> {
        let (mut quads, parents_ms) = (Vec::with_capacity(layers.len()), self.elapsed_ms);
        for layer in layers {
            let (own_ms, shifts_in) =
                layer.clock.as_ref().map_or((Some(parents_ms), None), |clock| clock.at(self.now_ms));
            self.changes_in(shifts_in);
            let Some(own_ms) = own_ms else { continue };
            self.elapsed_ms = own_ms;
            let (motion, played_ms) = (layer.motion.as_ref(), self.played_ms());
            // In a settled picture an entrance is over, and what never ends is at its start.
            let moved_ms = if motion.and_then(Motion::keyframes).is_some() { own_ms } else { played_ms };
            self.changes_at(motion.and_then(|motion| motion.next_change(moved_ms)).filter(|_| own_ms.is_finite()));
            let (pose, turn) =
                motion.map_or((Pose::REST, 0.0), |motion| (motion.pose(moved_ms), motion.turn(moved_ms)));
            let (quad, inner) = space.place(layer, pose, turn);
            // What has yet to enter is walked too, so that it is ready and its sound plays.
            let fill = match &layer.content {
                LayerContent::Solid(color) => Some(Fill::Solid(*color)),
                LayerContent::Bitmap(art) => art.bitmap().map(Fill::Bitmap),
                LayerContent::Flipbook(flipbook) => self.turn(flipbook).map(Fill::Bitmap),
                LayerContent::Video(video) => {
                    (self.videos)(video, played_ms).map(Fill::Video).or_else(|| video.poster.bitmap().map(Fill::Bitmap))
                }
                LayerContent::Zone(playlist) => self.zones.get(playlist).map(|zone| {
                    self.changes_in(zone.next_change_ms);
                    let scale = inner.scale * layer.rect.w / zone.size.rect().w;
                    Fill::Group(zone.quads.iter().map(|quad| Space { scale, ..inner }.carry(quad)).collect())
                }),
                LayerContent::Page(_) => None,
                LayerContent::Group(children) => Some(Fill::Group(self.layers(children, inner))),
            };
            match fill.filter(|_| quad.opacity > 0.0 && !quad.visible.is_empty()) {
                Some(Fill::Group(inner)) => push_group(&mut quads, quad, inner),
                Some(fill) => quads.push(Quad { fill, ..quad }),
                None => {}
            }
        }
        self.elapsed_ms = parents_ms;
        quads
    }

    /// The frame that is due. The flipbook lets go of those that are not, and gets the next one ready.
    fn turn(&mut self, flipbook: &Flipbook<Art>) -> Option<Arc<Bitmap>> {
        let (step, ends_ms) = flipbook.step_at(self.played_ms())?;
        self.changes_at(ends_ms.filter(|_| self.elapsed_ms.is_finite()));
        let (due, next) = (flipbook.frame_of(step), flipbook.frame_after(step));
        due.or(next)?.keep_with(next);
        let bitmap = due.and_then(Art::bitmap);
        if let Some(next) = next.filter(|_| self.paints_ahead) {
            next.paint_ahead();
        }
        bitmap
    }

    fn played_ms(&self) -> f64 {
        if self.elapsed_ms.is_finite() { self.elapsed_ms } else { 0.0 }
    }

    fn changes_at(&mut self, elapsed_ms: Option<f64>) {
        self.changes_in(elapsed_ms.map(|at| at - self.elapsed_ms));
    }

    fn changes_in(&mut self, wait_ms: Option<f64>) {
        self.next_change_ms = self.next_change_ms.into_iter().chain(wait_ms).reduce(f64::min);
    }
}
