//! Writing decoded pixels as picture files: playable copies, posters and thumbnails.

use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
};

use fast_image_resize::{
    ResizeOptions, Resizer,
    images::{TypedImage, TypedImageRef},
    pixels::U8x4,
};
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use jpeg_encoder::{ColorType, Encoder};
use placard_scene::Size;
use resvg::tiny_skia::PremultipliedColorU8;

use super::Result;
use crate::picture::Raster;

/// The long side of a thumbnail.
pub const THUMBNAIL: u32 = 480;
const POSTER: u32 = 1920;

/// How an opaque picture is stored. One with transparency is always a PNG.
#[derive(Clone, Copy)]
pub enum Coding {
    Png,
    /// With its quality. From 90 on, colour is kept at full resolution.
    Jpeg(u8),
}

pub fn thumbnail(raster: &Raster, folder: &Path) -> Result<PathBuf> {
    write(&resized(raster, raster.size.within(THUMBNAIL)), Coding::Jpeg(85), &folder.join("thumbnail"))
}

pub fn poster(raster: &Raster, folder: &Path) -> Result<PathBuf> {
    write(&resized(raster, raster.size.within(POSTER)), Coding::Jpeg(90), &folder.join("poster"))
}

pub fn resized(raster: &Raster, size: Size) -> Cow<'_, Raster> {
    if size == raster.size {
        return Cow::Borrowed(raster);
    }
    let mut pixels = vec![[0; 4]; size.area()];
    let source =
        TypedImageRef::<U8x4>::from_buffer(raster.size.width, raster.size.height, raster.pixels.as_flattened());
    let target = TypedImage::<U8x4>::from_buffer(size.width, size.height, pixels.as_flattened_mut());
    let (source, mut target) = source.ok().zip(target.ok()).expect("the sizes are the pixels'");
    // The pixels are premultiplied already.
    let options = ResizeOptions::new().use_alpha(false);
    Resizer::new().resize_typed(&source, &mut target, &options).expect("nothing is cropped");
    Cow::Owned(Raster { size, pixels })
}

/// Writes to `stem` with the extension of the format that is chosen.
pub fn write(raster: &Raster, coding: Coding, stem: &Path) -> Result<PathBuf> {
    let (Size { width, height }, mut file) = (raster.size, Vec::new());
    let extension = match coding {
        Coding::Jpeg(quality) if raster.pixels.iter().all(|pixel| pixel[3] == 255) => {
            let side = |length: u32| u16::try_from(length).expect("pictures are shrunk to well below JPEG's limit");
            Encoder::new(&mut file, quality)
                .encode(raster.pixels.as_flattened(), side(width), side(height), ColorType::Rgba)
                .map_err(io::Error::other)?;
            "jpg"
        }
        _ => {
            let pixels: Vec<_> = raster.pixels.iter().map(|pixel| straight(*pixel)).collect();
            PngEncoder::new(&mut file)
                .write_image(pixels.as_flattened(), width, height, ExtendedColorType::Rgba8)
                .map_err(io::Error::other)?;
            "png"
        }
    };
    let path = stem.with_extension(extension);
    fs::write(&path, file)?;
    Ok(path)
}

fn straight([r, g, b, a]: [u8; 4]) -> [u8; 4] {
    // Resizing overshoots at hard edges, which can leave a channel above its alpha.
    let color = PremultipliedColorU8::from_rgba(r.min(a), g.min(a), b.min(a), a).expect("no channel exceeds alpha");
    let color = color.demultiply();
    [color.red(), color.green(), color.blue(), a]
}
