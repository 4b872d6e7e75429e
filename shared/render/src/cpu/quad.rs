//! Draws one quad, by the rule that [`Quad`] states. Only the pixels on its edge are worked out one by one.

use std::ops::Range;

use placard_scene::Rect;

use super::{blend, sample, video};
use crate::{Fill, Pixel, Quad};

/// Draws the `part` of a quad that lies in `band`. For a group, `group` holds its pixels within `part`.
pub(super) fn draw(pixels: &mut [Pixel], band: Rect, quad: &Quad, part: Rect, group: &[Pixel]) {
    let shape = Shape::new(quad);
    let (band_width, part_width) = (band.w as usize, part.w as usize);
    let opacity = |coverage: f32| (quad.opacity * coverage * 255.0 + 0.5) as u8;
    let mut sampled = Vec::new();
    for row in 0..part.h as usize {
        let start = shape.unturned(part.x + 0.5, part.y + row as f32 + 0.5);
        let touched = shape.columns(start, quad.visible.grown(0.5), part_width);
        if touched.is_empty() {
            continue;
        }
        let start = shape.along(start, touched.start);
        let offset = ((part.y - band.y) as usize + row) * band_width + (part.x - band.x) as usize;
        let target = &mut pixels[offset..][touched.clone()];
        let source = match &quad.fill {
            Fill::Solid(color) => Source::Color(color.premultiplied()),
            Fill::Group(_) => Source::Pixels(&group[row * part_width..][touched], false),
            Fill::Bitmap(bitmap) => {
                let row = sample::row(bitmap, quad.rect, start, shape.step(), target.len(), &mut sampled);
                Source::Pixels(row, bitmap.is_opaque())
            }
            Fill::Video(planes) => {
                Source::Pixels(video::row(planes, quad.rect, start, target.len(), &mut sampled), true)
            }
        };
        let inside = shape.inside(start, target.len());
        for column in (0..inside.start).chain(inside.end..target.len()) {
            let pixel = match source {
                Source::Color(color) => color,
                Source::Pixels(pixels, _) => pixels[column],
            };
            blend::one(&mut target[column], pixel, opacity(shape.coverage(shape.along(start, column))));
        }
        let target = &mut target[inside.clone()];
        match source {
            Source::Color(color) => blend::color(target, color, opacity(1.0)),
            Source::Pixels(pixels, true) => blend::opaque_pixels(target, &pixels[inside], opacity(1.0)),
            Source::Pixels(pixels, false) => blend::pixels(target, &pixels[inside], opacity(1.0)),
        }
    }
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Color(Pixel),
    /// With whether they are all opaque.
    Pixels(&'a [Pixel], bool),
}

type Point = (f32, f32);

/// A quad's geometry, seen from the rows of the output. Points are in the quad's own, unturned space.
struct Shape<'a> {
    quad: &'a Quad,
    sin: f32,
    cos: f32,
}

impl<'a> Shape<'a> {
    fn new(quad: &'a Quad) -> Self {
        let (sin, cos) = quad.rotation.to_radians().sin_cos();
        Self { quad, sin, cos }
    }

    fn unturned(&self, x: f32, y: f32) -> Point {
        let center = self.quad.rect.center();
        let (dx, dy) = (x - center.0, y - center.1);
        (center.0 + dx * self.cos + dy * self.sin, center.1 - dx * self.sin + dy * self.cos)
    }

    /// From one pixel of a row to the next.
    fn step(&self) -> Point {
        (self.cos, -self.sin)
    }

    fn along(&self, start: Point, columns: usize) -> Point {
        (start.0 + columns as f32 * self.cos, start.1 - columns as f32 * self.sin)
    }

    /// The columns, of `count` from `start`, whose centres lie in `rect`.
    fn columns(&self, start: Point, rect: Rect, count: usize) -> Range<usize> {
        let (mut first, mut last) = (0.0_f32, count as f32 - 1.0);
        let axes = [(start.0, self.cos, rect.x, rect.right()), (start.1, -self.sin, rect.y, rect.bottom())];
        for (from, step, low, high) in axes {
            if step.abs() > 1e-6 {
                let (a, b) = ((low - from) / step, (high - from) / step);
                (first, last) = (first.max(a.min(b).ceil()), last.min(a.max(b).floor()));
            } else if from < low || from > high {
                return 0..0;
            }
        }
        if first > last || rect.is_empty() { 0..0 } else { first as usize..last as usize + 1 }
    }

    /// Columns that are wholly covered: those in the longer arm of the cross that avoids the rounded corners.
    fn inside(&self, start: Point, count: usize) -> Range<usize> {
        let Quad { rect, radius, visible, .. } = *self.quad;
        let wide = Rect::from_edges(rect.x, rect.y + radius, rect.right(), rect.bottom() - radius);
        let tall = Rect::from_edges(rect.x + radius, rect.y, rect.right() - radius, rect.bottom());
        let [wide, tall] = [wide, tall].map(|arm| self.columns(start, arm.intersection(visible).grown(-0.499), count));
        if wide.len() >= tall.len() { wide } else { tall }
    }

    fn coverage(&self, point: Point) -> f32 {
        let distance = distance(point, self.quad.rect, self.quad.radius).max(distance(point, self.quad.visible, 0.0));
        (0.5 - distance).clamp(0.0, 1.0)
    }
}

/// The signed distance to a rounded rectangle: negative inside.
fn distance((x, y): Point, rect: Rect, radius: f32) -> f32 {
    let center = rect.center();
    let (dx, dy) = ((x - center.0).abs() - rect.w / 2.0 + radius, (y - center.1).abs() - rect.h / 2.0 + radius);
    (if dx > 0.0 && dy > 0.0 { (dx * dx + dy * dy).sqrt() } else { dx.max(dy) }) - radius
}
