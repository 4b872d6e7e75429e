//! Paints the video widget: a backdrop where the fit has one, the clip, and its captions.

use placard_program::{BlobRef, LayerContent, Rotation};
use placard_scene::{MediaKind, widgets::Video};

use super::{
    Painted, Surface, captions,
    fit::{Fitting, at_most},
    grouped,
};
use crate::Layer;

pub(super) fn paint(video: &Video, surface: &Surface<'_>) -> Painted {
    let pictures = surface.pictures;
    let media = pictures.media(&video.media_id, MediaKind::Video)?;
    let clip = pictures.clip(media)?;
    let fitting = Fitting::new(clip.size.rect(), video.fit.or(media.fit).unwrap_or_default(), surface);
    let typical = |part, size| pictures.scaled(media, part, size);
    if surface.is_sketch {
        return Ok(fitting.still(&typical)?.into_iter().collect());
    }
    let mut layers = Vec::from_iter(fitting.backdrop(&typical)?);
    let Some((shown, _)) = fitting.shown() else { return Ok(layers) };

    let placed = fitting.placed.snapped();
    let content = LayerContent::Video(crate::Video {
        file: BlobRef { hash: media.hash, bytes: media.bytes.len() as u64 },
        poster: pictures.poster(media, at_most(clip.size.rect(), placed))?.into(),
        duration_ms: clip.duration_ms,
        muted: video.muted || !clip.has_sound,
        r#loop: video.r#loop,
        turned: Rotation::None,
        path: media.path.clone(),
    });
    let layer = Layer::new(placed, content);
    layers.push(if shown == placed { layer } else { grouped(vec![layer], shown) });
    layers.extend(captions::paint(media, clip.duration_ms, video.r#loop, fitting.outline, surface));
    Ok(layers)
}
