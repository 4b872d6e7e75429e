//! Paints the text widget: its background, its shadow and its letters.

use placard_program::LayerContent;
use placard_scene::{
    Color, Rect,
    widgets::{Overflow, ShadowStyle, Text},
};

use super::{Painted, Surface, bitmap_layer, blur::blur, noting};
use crate::{Bitmap, Layer};

/// Text that sizes itself grows to at most this share of the canvas's shorter side.
const LARGEST_AUTOMATIC: f32 = 0.2;
/// How far out of view letters are painted for their shadow's sake, in output pixels.
const MAX_SHADOW_REACH: f32 = 750.0;

pub(super) fn paint(text: &Text, surface: &Surface<'_>) -> Painted {
    let background = text.background_color.map(|color| Layer::new(surface.frame, LayerContent::Solid(color)));
    let mut layers = Vec::from_iter(background);
    let room = Rect { x: 0.0, y: 0.0, ..surface.canvas_frame }.grown(-text.padding);
    if surface.is_sketch || room.is_empty() || text.content.trim().is_empty() {
        return Ok(layers);
    }
    let behind = text.background_color.map_or(surface.behind, |color| color.over(surface.behind));
    let color = text.color.unwrap_or_else(|| behind.readable_ink());
    let largest = surface.canvas.width.min(surface.canvas.height) as f32 * LARGEST_AUTOMATIC;

    let (letters, style) = surface.fonts.with_shaper(|shaper| {
        let block = shaper.lay_out(text, room, largest)?;
        noting::text(shaper, text, &block, color, surface);
        let style = text.shadow.and_then(|shadow| shadow.style(block.font_size));
        // Letters that are just out of view, as on the next screen of a wall, still cast their shadow into it.
        let reach = style.map_or(0.0, |style| 1.5 * style.blur + style.offset_x.abs().max(style.offset_y.abs()));
        let view = surface.view.grown((reach * surface.scale).min(MAX_SHADOW_REACH).ceil());
        // Text that shrinks fits by its lines, and its accents and tails may reach past the frame as they do in CSS.
        let clip = if text.overflow == Overflow::Shrink { view } else { surface.frame.intersection(view) };
        Ok::<_, String>((shaper.draw(&block, (surface.frame.x, surface.frame.y), surface.scale, clip, color), style))
    })?;
    if let Some((rect, bitmap)) = letters {
        layers.extend(style.and_then(|style| shadow(&bitmap, rect, style, surface)));
        layers.push(bitmap_layer(rect, bitmap));
    }
    Ok(layers)
}

pub(super) fn shadow(letters: &Bitmap, rect: Rect, style: ShadowStyle, surface: &Surface<'_>) -> Option<Layer> {
    // CSS's blur radius is twice the standard deviation.
    let sigma = (style.blur * surface.scale / 2.0).min(250.0);
    let margin = (sigma * 3.0).ceil();
    let offset = |distance: f32| (distance * surface.scale).round();
    let area = rect.translated(offset(style.offset_x), offset(style.offset_y)).grown(margin);
    surface.in_view(area)?;

    let (size, margin) = (area.size(), margin as usize);
    let mut mask = vec![[0_u8]; size.area()];
    for (y, row) in mask.chunks_exact_mut(size.width as usize).skip(margin).take(rect.h as usize).enumerate() {
        row[margin..].iter_mut().zip(letters.row(y)).for_each(|(alpha, pixel)| *alpha = [pixel[3]]);
    }
    blur(&mut mask, size, sigma);
    let Color([red, green, blue, alpha]) = style.color;
    let shades: [_; 256] = std::array::from_fn(|cover| {
        Color([red, green, blue, (cover * usize::from(alpha) / 255) as u8]).premultiplied()
    });
    Some(bitmap_layer(area, Bitmap::new(size, mask.iter().map(|[cover]| shades[usize::from(*cover)]).collect())))
}
