//! Compositions as files, for a screen that does not compose for itself, and the way back.

use std::{convert::Infallible, sync::Arc};

use bytes::Bytes;
use placard_media::picture::{self, MAX_PIXELS, Picture};
use placard_program::LayerContent;
use placard_scene::Size;

use crate::{Art, Bitmap, Composition, encode, merge_stills};

/// All frames are painted and sent before a scene shows, so a scene's flipbooks share these two limits.
const MAX_FRAMES: usize = 2000;
const MAX_FULL_HD_FRAMES: usize = 200;
/// A PNG is kept up to a byte a pixel, which text and drawings stay below and photos do not, and up to this size.
const SMALL_PNG_BYTES: usize = 100_000;
const JPEG_QUALITY: u8 = 92;

/// A composition with its stills merged and each bitmap encoded: as JPEG for posters and for a flipbook's photos, else
/// as PNG. One frame at a time is in memory. [`export_faults`] says what is left out.
pub fn export(composition: Composition) -> placard_program::Composition<Bytes> {
    let mut composition = merge_stills(composition);
    shorten(&mut composition).iter().for_each(|fault| tracing::warn!("{fault}"));
    let posters: Vec<_> = composition.videos().into_iter().map(|video| &video.poster).collect();
    let flipbooks = composition.flipbooks();
    let Ok(files) = composition.try_map(|art| {
        art.keep_with(None);
        let bitmap = art.bitmap().unwrap_or_else(|| Arc::new(Bitmap::new(Size::new(1, 1), vec![[0; 4]])));
        if posters.contains(&art) {
            return Ok::<_, Infallible>(encode::jpeg(&bitmap, JPEG_QUALITY).into());
        }
        let png = encode::png(&bitmap);
        let is_photo = bitmap.is_opaque() && png.len() > bitmap.size().area().max(SMALL_PNG_BYTES);
        let is_frame = || flipbooks.iter().any(|flipbook| flipbook.frames.contains(art));
        Ok(if is_photo && is_frame() { encode::jpeg(&bitmap, JPEG_QUALITY) } else { png }.into())
    });
    files
}

/// What [`export`] leaves out of a composition, and why. It paints nothing.
pub fn export_faults(composition: &Composition) -> Vec<String> {
    shorten(&mut composition.clone())
}

/// Decodes an exported composition; a flipbook's frames, when they are due. Its videos have no path yet.
pub fn import(files: &placard_program::Composition<Bytes>) -> Result<Composition, String> {
    let mut frames = Vec::new();
    for flipbook in files.flipbooks() {
        let Some(first) = flipbook.frames.first() else { continue };
        let size = picture::probe(first, MAX_PIXELS).map_err(|error| error.to_string())?.size;
        let own = flipbook.frames.clone();
        let art = Art::frames(own.len(), size, move |index| decode(&own[index]).ok().map(Arc::new));
        frames.extend(flipbook.frames.iter().zip(art));
    }
    // The frames come up in the order in which they were listed.
    let mut frames = frames.into_iter().peekable();
    files.try_map(|file| match frames.next_if(|(frame, _)| std::ptr::eq(*frame, file)) {
        Some((_, art)) => Ok(art),
        None => decode(file).map(Art::from),
    })
}

fn decode(file: &[u8]) -> Result<Bitmap, String> {
    match picture::decode(file, MAX_PIXELS).map_err(|error| error.to_string())? {
        Picture::Raster(raster) => Ok(raster.into()),
        Picture::Vector(_) => Err("one of its layers is not a bitmap".into()),
    }
}

/// Cuts flipbooks down to the limits, and says which were cut.
fn shorten(composition: &mut Composition) -> Vec<String> {
    let (mut frames_left, mut pixels_left, mut faults) = (MAX_FRAMES, MAX_FULL_HD_FRAMES * 1920 * 1080, Vec::new());
    for content in composition.contents_mut() {
        let LayerContent::Flipbook(flipbook) = content else { continue };
        let (count, area) = (flipbook.frames.len(), flipbook.frames.first().map_or(1, |frame| frame.size().area()));
        let kept = frames_left.min(pixels_left / area.max(1)).max(1).min(count);
        (frames_left, pixels_left) = (frames_left.saturating_sub(kept), pixels_left.saturating_sub(kept * area));
        if kept == count {
            continue;
        }
        flipbook.frames.truncate(kept);
        // Only captions have gaps, and they must keep the length of their video.
        let has_gaps = flipbook.steps.iter().any(|step| step.frame.is_none());
        flipbook.steps.iter_mut().for_each(|step| step.frame = step.frame.filter(|frame| *frame < kept));
        flipbook.steps.retain(|step| has_gaps || step.frame.is_some());
        faults.push(format!(
            "A web display shows only the first {kept} of {count} pages, GIF frames or captions: the limit for one \
             scene is {MAX_FRAMES} of them, and as many pixels as {MAX_FULL_HD_FRAMES} at 1920 by 1080. Choose fewer \
             `pages`, split the file, or make the GIF a video"
        ));
    }
    faults
}
