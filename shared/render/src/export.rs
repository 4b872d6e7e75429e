//! Compositions as files, for a screen that does not compose for itself, and the way back.

use std::{convert::Infallible, sync::Arc};

use bytes::Bytes;
use placard_media::picture::{self, MAX_PIXELS, Picture};
use placard_program::{Flipbook, LayerContent, earlier};
use placard_scene::Size;

use crate::{Art, Bitmap, Composition, Layer, encode, merge_stills};

/// All frames are painted and sent before a scene shows, so a scene's flipbooks share these two limits. Those that go
/// round with the clock have as much again, and so have those that change as time passes.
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
    let (mut faults, mut for_clocks, mut for_others) = (Vec::new(), Allowance::FULL, Allowance::FULL);
    // A clock that lacked a digit would tell a wrong time, so what goes round with the clock is sent whole or not at all.
    composition.layers.retain_mut(|layer| {
        let (mut left, mut books) = (for_clocks, flipbooks(layer, false));
        books.retain(|(flipbook, is_timed)| *is_timed && flipbook.r#loop);
        let fits = books.iter().all(|(flipbook, _)| left.take(flipbook) == Some(flipbook.frames.len()));
        if fits {
            for_clocks = left;
        } else {
            faults.push(format!(
                "A web display leaves out a clock, countdown or ticker: the limit for one scene is {MAX_FRAMES} of \
                 their digits and tiles. Use fewer of them, or fewer `items`"
            ));
        }
        fits
    });
    let mut books: Vec<_> = composition.layers.iter_mut().flat_map(|layer| flipbooks(layer, false)).collect();
    books.retain(|(flipbook, is_timed)| !(*is_timed && flipbook.r#loop));
    let mut sharing = books.iter().filter(|(_, is_timed)| *is_timed).count();
    let mut for_changes = Allowance::FULL;
    for (flipbook, is_timed) in books {
        let count = flipbook.frames.len();
        let kept = if is_timed { for_changes.take_share(flipbook, &mut sharing) } else { for_others.take(flipbook) };
        let kept = kept.unwrap_or(1).min(count);
        if kept == count {
            continue;
        }
        flipbook.frames.truncate(kept);
        if let Some(validity) = composition.validity.as_mut().filter(|_| is_timed) {
            // It shows nothing where a frame is lacking, and is composed again well before that.
            let whole = flipbook.steps.iter().take_while(|step| step.frame.is_none_or(|frame| frame < kept));
            let lasts_ms = whole.map(|step| step.duration_ms).sum::<u64>().cast_signed();
            validity.renew_ms = earlier(validity.renew_ms, Some(validity.made_ms + lasts_ms / 2 + 1));
        }
        // Only captions have gaps, and they must keep the length of their video.
        let keeps_time = is_timed || flipbook.steps.iter().any(|step| step.frame.is_none());
        flipbook.steps.iter_mut().for_each(|step| step.frame = step.frame.filter(|frame| *frame < kept));
        flipbook.steps.retain(|step| keeps_time || step.frame.is_some());
        faults.extend((!is_timed).then(|| {
            format!(
                "A web display shows only the first {kept} of {count} pages, GIF frames or captions: the limit for \
                 one scene is {MAX_FRAMES} of them, and as many pixels as {MAX_FULL_HD_FRAMES} at 1920 by 1080. \
                 Choose fewer `pages`, split the file, or make the GIF a video"
            )
        }));
    }
    faults
}

/// The flipbooks in a layer, and whether each goes by the time of day.
fn flipbooks(layer: &mut Layer, is_timed: bool) -> Vec<(&mut Flipbook<Art>, bool)> {
    let is_timed = is_timed || layer.clock.is_some();
    match &mut layer.content {
        LayerContent::Flipbook(flipbook) => vec![(flipbook, is_timed)],
        LayerContent::Group(children) => children.iter_mut().flat_map(|child| flipbooks(child, is_timed)).collect(),
        _ => Vec::new(),
    }
}

/// What is left of the limits.
#[derive(Clone, Copy)]
struct Allowance {
    frames: usize,
    pixels: usize,
}

impl Allowance {
    const FULL: Self = Self { frames: MAX_FRAMES, pixels: MAX_FULL_HD_FRAMES * 1920 * 1080 };

    /// Pays for as many of a flipbook's frames as it can, if for any.
    fn take(&mut self, flipbook: &Flipbook<Art>) -> Option<usize> {
        self.take_share(flipbook, &mut 1)
    }

    /// The same, leaving as much for each of the others that share it. They are then one fewer.
    fn take_share(&mut self, flipbook: &Flipbook<Art>, sharing: &mut usize) -> Option<usize> {
        let area = flipbook.frames.first().map_or(1, |frame| frame.size().area()).max(1);
        let kept = (self.frames.min(self.pixels / area) / *sharing).min(flipbook.frames.len());
        (self.frames, self.pixels, *sharing) = (self.frames - kept, self.pixels - kept * area, *sharing - 1);
        (kept > 0).then_some(kept)
    }
}
