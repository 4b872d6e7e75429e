//! Paints the image widget: a still picture, or an animated GIF as a flipbook.

use std::sync::Arc;

use parking_lot::Mutex;
use placard_media::gif::Animation;
use placard_program::{Flipbook, LayerContent, Step};
use placard_scene::{MediaKind, Rect, widgets::Image};

use super::{
    Painted, Surface,
    fit::{Fitting, at_most},
    grouped, rounded,
};
use crate::{Art, Bitmap, Layer};

/// A GIF whose repeats add up to more steps than this plays without end instead.
const MAX_STEPS: usize = 10_000;

pub(super) fn paint(image: &Image, surface: &Surface<'_>) -> Painted {
    let media = surface.pictures.media(&image.media_id, MediaKind::Image)?;
    let fitting = Fitting::new(surface.pictures.size(media)?, image.fit.or(media.fit).unwrap_or_default(), surface);
    let scaled = |part, size| surface.pictures.scaled(media, part, size);
    let layer = match Animation::open(media.bytes.clone()).zip(fitting.shown()) {
        None => fitting.still(&scaled)?,
        Some((animation, (shown, part))) => {
            let moving = animated(animation, shown, part);
            Some(match fitting.backdrop(&scaled)? {
                Some(backdrop) => grouped(vec![backdrop, moving], fitting.outline.intersection(surface.view)),
                None => moving,
            })
        }
    };
    Ok(layer.map(|layer| rounded(layer, fitting.outline, image.corner_radius * surface.scale)).into_iter().collect())
}

/// A flipbook that shows one part of a GIF over `shown`.
fn animated(animation: Animation, shown: Rect, part: Rect) -> Layer {
    let (count, size) = (animation.delays_ms.len(), at_most(part, shown));
    let plays = animation.plays.map(|plays| plays as usize).filter(|plays| *plays == 1 || plays * count <= MAX_STEPS);
    let once = animation.delays_ms.iter().enumerate();
    let once: Vec<_> = once.map(|(frame, &duration_ms)| Step { frame: Some(frame), duration_ms }).collect();
    let animation = Mutex::new(animation);
    let frames = Art::frames(count, size, move |index| {
        let whole = Bitmap::from(animation.lock().frame(index)?);
        let is_as_wanted = whole.size() == size && part.size() == size;
        Some(Arc::new(if is_as_wanted { whole } else { whole.part_resized(part, size) }))
    });
    let flipbook = Flipbook { frames, steps: once.repeat(plays.unwrap_or(1)), r#loop: plays.is_none() };
    Layer::new(shown, LayerContent::Flipbook(flipbook))
}
