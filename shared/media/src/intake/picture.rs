//! Pictures: one that is upright sRGB of a modest size serves as it is, and any other gets a copy that is.

use std::{fs, path::PathBuf};

use image::ImageFormat;
use placard_scene::{MediaKind, Size};
use resvg::tiny_skia::{Pixmap, Transform};

use super::{
    Converted, Failure, Job, Limits, Result, Role, ffmpeg,
    still::{self, Coding},
};
use crate::{
    gif::Animation,
    picture::{self, PictureError, Raster, Source, ending, tiff},
    svg,
};

/// The most pixels in a playable picture: twice a 4K screen's, and 64 MiB when decoded.
const MODEST_PIXELS: usize = 4096 * 4096;
const MODEST_SIDE: u32 = 16_384;
/// Above this, a lossless copy of what is most likely a photo would be tens of megabytes.
const MAX_LOSSLESS_PIXELS: usize = 3840 * 2160;
const PHOTO: Coding = Coding::Jpeg(92);

pub fn screen(bytes: &[u8], limits: Limits) -> Result<()> {
    match tiff::unusual_size(bytes) {
        Some(_) if ending::is_missing(bytes, ImageFormat::Tiff) => return Err(PictureError::cut_off().into()),
        Some(size) => picture::hold_to_limit(size, limits.max_pixels)?,
        None => drop(picture::probe(bytes, limits.max_pixels)?),
    }
    Ok(())
}

pub fn convert(job: Job) -> Result<Converted> {
    let Some(format) = picture::raster_format(job.bytes) else { return drawing(job) };
    let (raster, is_as_stored) = if tiff::unusual_size(job.bytes).is_some() {
        screen(job.bytes, job.limits)?;
        let command = ffmpeg::converting(&["-xerror"], "tiff_pipe", job.original)?;
        (ffmpeg::frame(command, "v:0", "picture", job.folder)?, false)
    } else {
        picture::read(job.bytes, format, job.limits.max_pixels, Source::decode_noting_changes)?
    };
    let mime_type = format.to_mime_type();
    if format == ImageFormat::Gif {
        check_frames(job)?;
    }
    let is_compact = !matches!(format, ImageFormat::Bmp | ImageFormat::Tiff);
    if is_as_stored && is_compact && modest(raster.size) == raster.size {
        return described(job, mime_type, job.original.into(), raster.size, &raster);
    }
    copy(job, mime_type, &raster, format == ImageFormat::Jpeg)
}

/// Writes the playable copy of a decoded picture.
pub fn copy(job: Job, mime_type: &str, raster: &Raster, is_photo: bool) -> Result<Converted> {
    let shrunk = still::resized(raster, modest(raster.size));
    let coding = if is_photo || shrunk.size.area() > MAX_LOSSLESS_PIXELS { PHOTO } else { Coding::Png };
    described(job, mime_type, still::write(&shrunk, coding, &job.folder.join("playable"))?, raster.size, &shrunk)
}

fn described(job: Job, mime_type: &str, playable: PathBuf, size: Size, look: &Raster) -> Result<Converted> {
    let converted = Converted { size: Some(size), ..Converted::new(MediaKind::Image, mime_type, playable) };
    Ok(converted.with(Role::Thumbnail, still::thumbnail(look, job.folder)?))
}

fn modest(size: Size) -> Size {
    size.scaled((MODEST_PIXELS as f64 / size.area() as f64).sqrt().min(1.0)).within(MODEST_SIDE)
}

/// Decoding a GIF as a picture reads only its first frame, and all of them are played.
fn check_frames(job: Job) -> Result<()> {
    if ending::is_missing(job.bytes, ImageFormat::Gif) {
        return Err(PictureError::cut_off().into());
    }
    match Animation::open(job.bytes.clone()) {
        Some(mut gif) => gif.frame(gif.delays_ms.len() - 1).map(drop).ok_or_else(|| Failure::corrupt("animation")),
        None => Ok(()),
    }
}

fn drawing(job: Job) -> Result<Converted> {
    let (tree, outlined) = svg::parse_and_outline(job.bytes, job.limits.max_pixels)?;
    let mut playable = job.original.to_owned();
    if let Some(outlined) = outlined {
        playable = job.folder.join("playable.svg");
        fs::write(&playable, outlined)?;
    }
    let declared = tree.size().to_int_size();
    let declared = Size::new(declared.width(), declared.height());
    let size = declared.scaled(f64::from(still::THUMBNAIL) / f64::from(declared.width.max(declared.height)));
    let mut pixmap = Pixmap::new(size.width, size.height).expect("a thumbnail is small and not empty");
    let scale =
        Transform::from_scale(size.width as f32 / tree.size().width(), size.height as f32 / tree.size().height());
    resvg::render(&tree, scale, &mut pixmap.as_mut());
    let look = Raster { size, pixels: pixmap.data().as_chunks().0.to_vec() };
    described(job, "image/svg+xml", playable, declared, &look)
}
