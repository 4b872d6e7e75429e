//! Paints the graphic widget.

use placard_scene::{Color, Rect, graphics, widgets::Graphic};
use tiny_skia::Transform;

use super::{Painted, Surface, bitmap_layer};
use crate::{Layer, pictures::draw_svg};

/// The side of the grid that graphics are drawn on.
const GRID: f32 = 24.0;

pub(super) fn paint(graphic: &Graphic, surface: &Surface<'_>) -> Painted {
    let Graphic { graphic_id, stroke_width, .. } = graphic;
    let outline = graphics::outline(graphic_id).ok_or_else(|| format!("there is no graphic {graphic_id}"))?;
    let side = surface.frame.w.min(surface.frame.h);
    let square = Rect::around(surface.frame.center(), side, side).snapped();
    // Outlines keep one unit clear of the grid's edge, which a bold stroke exceeds.
    let reach = square.grown((stroke_width / 2.0 - 1.0).max(0.0) * side / GRID).rounded_out();
    let Some(part) = surface.in_view(reach).filter(|_| !surface.is_sketch) else { return Ok(Vec::new()) };

    // The colour's alpha goes to the layer, so that strokes do not darken where they cross.
    let Color([red, green, blue, alpha]) = graphic.color.unwrap_or_else(|| surface.behind.readable_ink());
    let ink = Color([red, green, blue, 255]);
    let svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{GRID}" height="{GRID}" color="{ink}" fill="none"
        stroke="{ink}" stroke-width="{stroke_width}" stroke-linecap="round" stroke-linejoin="round">{outline}</svg>"#
    );
    let tree = placard_media::svg::parse(svg.as_bytes()).map_err(|error| error.to_string())?;
    let transform = Transform::from_translate(square.x - part.x, square.y - part.y).pre_scale(side / GRID, side / GRID);
    Ok(vec![Layer { opacity: f32::from(alpha) / 255.0, ..bitmap_layer(part, draw_svg(&tree, transform, part.size())) }])
}
