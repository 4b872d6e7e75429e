//! Fits a composition onto a screen of another size, without painting it again.

use std::borrow::Cow;

use placard_program::{Keyframes, LayerContent, Motion};
use placard_render::{Composition, Layer};
use placard_scene::{Rect, Size};

/// The composition as large as fits inside `size`, on its own background.
pub fn fitted(composition: &Composition, size: Size) -> Cow<'_, Composition> {
    if composition.size == size {
        return Cow::Borrowed(composition);
    }
    let (from, to) = (composition.size.rect(), size.rect());
    let (across, down) = (to.w / from.w.max(1.0), to.h / from.h.max(1.0));
    let scale = across.min(down);
    let mut fitted = Composition { size, ..composition.clone() };
    scale_layers(&mut fitted.layers, scale);
    let area = Rect::around(to.center(), from.w * scale, from.h * scale).snapped();
    fitted.touch.place(scale, area.x, area.y);
    fitted.layers = vec![Layer::new(area, LayerContent::Group(fitted.layers))];
    // These move the whole screen, bars included, so a slide must still clear it.
    fitted.entrance.iter_mut().chain(&mut fitted.exit).for_each(|keyframes| scale_moves(keyframes, across, down));
    Cow::Owned(fitted)
}

fn scale_layers(layers: &mut [Layer], scale: f32) {
    for layer in layers {
        layer.rect = layer.rect.scaled(scale);
        if matches!(layer.content, LayerContent::Video(_)) || scrolls(layer) {
            // Between pixels, the CPU compositor would have to sample each frame.
            layer.rect = layer.rect.snapped();
        }
        layer.radius *= scale;
        match &mut layer.motion {
            Some(Motion::Keyframes(keyframes)) => scale_moves(keyframes, scale, scale),
            Some(Motion::Scroll { dx, dy, .. }) => (*dx, *dy) = (*dx * scale, *dy * scale),
            Some(Motion::Spin { .. }) | None => {}
        }
        if let LayerContent::Group(children) = &mut layer.content {
            scale_layers(children, scale);
            if matches!(layer.motion, Some(Motion::Scroll { .. })) {
                // Tiles that met between pixels would show a seam.
                children.iter_mut().for_each(|tile| tile.rect = tile.rect.snapped());
            }
        }
    }
}

/// Whether it is a belt of tiles, or the lane that one runs through.
fn scrolls(layer: &Layer) -> bool {
    matches!(layer.motion, Some(Motion::Scroll { .. }))
        || matches!(&layer.content, LayerContent::Group(children) if children.iter().any(scrolls))
}

fn scale_moves(keyframes: &mut Keyframes, across: f32, down: f32) {
    for frame in &mut keyframes.frames {
        frame.pose.dx *= across;
        frame.pose.dy *= down;
    }
}
