//! Paints the shape widget.

use placard_program::LayerContent;
use placard_scene::{
    Color, Rect,
    widgets::{Fill, Shape, ShapeKind},
};
use tiny_skia::{FillRule, Mask, Paint, Path, PathBuilder, Pixmap, Point, Transform};

use super::{Surface, bitmap_layer, gradient, rounded};
use crate::{Bitmap, Layer};

pub(super) fn paint(shape: &Shape, surface: &Surface<'_>) -> Option<Layer> {
    let (frame, radius) = (surface.frame, shape.corner_radius * surface.scale);
    let width = if shape.stroke_width > 0.0 { (shape.stroke_width * surface.scale).round().max(1.0) } else { 0.0 };
    let ink = || Fill::Solid(surface.behind.readable_ink());
    let fill = shape.fill.or_else(|| shape.stroke.is_none().then(ink));
    match (shape.shape, shape.stroke.filter(|_| width > 0.0)) {
        (ShapeKind::Line, stroke) => {
            let is_level = surface.canvas_frame.w >= surface.canvas_frame.h;
            let (w, h) = if is_level { (frame.w, width) } else { (width, frame.h) };
            panel(Rect::around(frame.center(), w, h).snapped(), stroke.map(Fill::Solid).or(fill)?, radius, surface)
        }
        (ShapeKind::Rect, None) => panel(frame, fill?, radius, surface),
        (kind, stroke) => {
            let part = surface.in_view(frame)?;
            let (size, local) = (part.size(), frame.translated(-part.x, -part.y));
            let mut pixmap = Pixmap::new(size.width, size.height)?;
            let outer = outline(kind, local, radius, 0.0)?;
            match fill {
                Some(Fill::Solid(color)) => fill_path(&mut pixmap, &outer, color),
                Some(Fill::Gradient(colors)) => {
                    pixmap.data_mut().copy_from_slice(gradient::pixels(colors, frame, part).as_flattened());
                    let mut mask = Mask::new(size.width, size.height)?;
                    mask.fill_path(&outer, FillRule::EvenOdd, true, Transform::identity());
                    pixmap.apply_mask(&mask);
                }
                None => {}
            }
            if let Some(color) = stroke {
                let mut ring = PathBuilder::new();
                ring.push_path(&outer);
                outline(kind, local, radius, width).inspect(|inner| ring.push_path(inner));
                fill_path(&mut pixmap, &ring.finish()?, color);
            }
            Some(bitmap_layer(part, Bitmap::from(pixmap)))
        }
    }
}

/// A filled rectangle. One of a single colour needs no bitmap at all.
fn panel(rect: Rect, fill: Fill, radius: f32, surface: &Surface<'_>) -> Option<Layer> {
    let part = surface.in_view(rect)?;
    let layer = match fill {
        Fill::Solid(color) => Layer::new(rect, LayerContent::Solid(color)),
        Fill::Gradient(colors) => bitmap_layer(part, Bitmap::new(part.size(), gradient::pixels(colors, rect, part))),
    };
    Some(rounded(layer, rect, radius))
}

fn fill_path(pixmap: &mut Pixmap, path: &Path, Color([red, green, blue, alpha]): Color) {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    pixmap.fill_path(path, &paint, FillRule::EvenOdd, Transform::identity(), None);
}

/// The shape's edge, moved inwards by `inset`; `None` where that leaves nothing.
fn outline(kind: ShapeKind, frame: Rect, radius: f32, inset: f32) -> Option<Path> {
    let (rect, radius) = (Some(frame.grown(-inset)).filter(|rect| !rect.is_empty())?, (radius - inset).max(0.0));
    let point = Point::from_xy;
    match kind {
        ShapeKind::Ellipse => PathBuilder::from_oval(tiny_skia::Rect::from_xywh(rect.x, rect.y, rect.w, rect.h)?),
        ShapeKind::Triangle => {
            // Moving every side of a triangle inwards is shrinking it about the centre of its inscribed circle.
            let incircle = frame.w * frame.h / (frame.w + 2.0 * frame.h.hypot(frame.w / 2.0));
            let (x, y) = (frame.center().0, frame.bottom() - incircle);
            let scale = Some(1.0 - inset / incircle).filter(|scale| *scale > 0.0)?;
            let corners = [(x, frame.y), (frame.right(), frame.bottom()), (frame.x, frame.bottom())];
            let corners = corners.map(|corner| point(x + (corner.0 - x) * scale, y + (corner.1 - y) * scale));
            polygon(&corners, radius.min(incircle * scale))
        }
        ShapeKind::Rect | ShapeKind::Line => {
            let (left, top, right, bottom) = (rect.x, rect.y, rect.right(), rect.bottom());
            let corners = [point(left, top), point(right, top), point(right, bottom), point(left, bottom)];
            polygon(&corners, radius.min(rect.w.min(rect.h) / 2.0))
        }
    }
}

/// A convex polygon whose corners are arcs of `radius`.
fn polygon(corners: &[Point], radius: f32) -> Option<Path> {
    let mut path = PathBuilder::new();
    for (index, &corner) in corners.iter().enumerate() {
        let towards = |step: usize| {
            let mut direction = corners[(index + step) % corners.len()] - corner;
            direction.normalize();
            direction
        };
        let (back, ahead) = (towards(corners.len() - 1), towards(1));
        let angle = back.dot(ahead).clamp(-1.0, 1.0).acos();
        let tangent = radius / (angle / 2.0).tan();
        // The handle length with which a cubic curve comes closest to a circular arc.
        let handle = tangent - radius * 4.0 / 3.0 * ((std::f32::consts::PI - angle) / 4.0).tan();
        let along =
            |direction: Point, distance: f32| (corner.x + direction.x * distance, corner.y + direction.y * distance);
        let [start, first, second, end] =
            [along(back, tangent), along(back, handle), along(ahead, handle), along(ahead, tangent)];
        if index == 0 {
            path.move_to(start.0, start.1)
        } else {
            path.line_to(start.0, start.1)
        }
        path.cubic_to(first.0, first.1, second.0, second.1, end.0, end.1);
    }
    path.close();
    path.finish()
}
