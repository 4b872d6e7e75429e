//! Paints the image widget.

use placard_media::Media;
use placard_scene::{
    Rect,
    widgets::{Fit, Image},
};

use super::{Painted, Surface, bitmap_layer, blur::blur, rounded};
use crate::{Bitmap, Layer, merge::merged};

/// The long side of the small copy that a blurred backdrop is made from.
const BACKDROP_SIDE: f64 = 96.0;

pub(super) fn paint(image: &Image, surface: &Surface<'_>) -> Painted {
    let media = surface.pictures.media(&image.media_id)?;
    let (picture, frame) = (surface.pictures.size(media)?, surface.frame);
    let (across, down) = (frame.w / picture.w, frame.h / picture.h);
    let at_scale = |scale: f32| Rect::around(frame.center(), picture.w * scale, picture.h * scale);
    let (contained, covering) = (at_scale(across.min(down)).snapped(), at_scale(across.max(down)));
    let show = |placed: Rect| -> Result<Option<Layer>, String> {
        let Some(shown) = surface.in_view(placed.intersection(frame).snapped()) else { return Ok(None) };
        Ok(Some(bitmap_layer(shown, surface.pictures.scaled(media, part_of(picture, placed, shown), shown.size())?)))
    };
    let (layer, outline) = match image.fit.or(media.fit).unwrap_or_default() {
        Fit::Cover => (show(covering)?, frame),
        Fit::Fill => (show(frame)?, frame),
        Fit::Contain => (show(contained)?, contained),
        Fit::BlurFill if contained == frame => (show(frame)?, frame),
        Fit::BlurFill => {
            let backdrop = backdrop(media, part_of(picture, covering, frame), surface)?;
            (merged(&Vec::from_iter(backdrop.into_iter().chain(show(contained)?)), surface.view), frame)
        }
    };
    Ok(layer.map(|layer| rounded(layer, outline, image.corner_radius * surface.scale)).into_iter().collect())
}

/// The part of `picture` that shows in `window` when all of it is stretched over `placed`.
fn part_of(picture: Rect, placed: Rect, window: Rect) -> Rect {
    let (x, y) = (picture.w / placed.w, picture.h / placed.h);
    Rect::new((window.x - placed.x) * x, (window.y - placed.y) * y, window.w * x, window.h * y).intersection(picture)
}

/// A blurred and slightly darker copy of the picture, over the whole frame.
fn backdrop(media: &Media, part: Rect, surface: &Surface<'_>) -> Result<Option<Layer>, String> {
    let Some(shown) = surface.in_view(surface.frame) else { return Ok(None) };
    let size = surface.frame.size().scaled(BACKDROP_SIDE / f64::from(surface.frame.w.max(surface.frame.h)));
    let mut pixels = surface.pictures.scaled(media, part, size)?.pixels().to_vec();
    blur(&mut pixels, size, 3.0);
    for pixel in &mut pixels {
        pixel[..3].iter_mut().for_each(|channel| *channel -= *channel / 5);
    }
    let stretched = Bitmap::new(size, pixels).part_resized(part_of(size.rect(), surface.frame, shown), shown.size());
    Ok(Some(bitmap_layer(shown, stretched)))
}
