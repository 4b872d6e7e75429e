//! Pictures as files.

mod deflate;
mod huffman;
mod png;

use jpeg_encoder::{ColorType, Encoder};

use crate::{Bitmap, Frame, cpu};

/// A bitmap as a PNG, with an alpha channel only where it needs one.
pub fn png(bitmap: &Bitmap) -> Vec<u8> {
    png::encode(bitmap.size(), !bitmap.is_opaque(), |rows, take| rows.for_each(|y| take(bitmap.row(y as usize))))
}

/// An opaque frame as a PNG. Each core draws and compresses its own rows, and the whole picture is never in memory.
pub fn frame_png(frame: &Frame) -> Vec<u8> {
    png::encode(frame.size, false, |rows, take| {
        let area = placard_scene::Rect { y: rows.start as f32, h: rows.len() as f32, ..frame.size.rect() };
        cpu::draw_bands(frame, area, |_, band| take(band));
    })
}

/// A bitmap as a JPEG of a quality from 1 to 100. What is transparent comes out black.
pub fn jpeg(bitmap: &Bitmap, quality: u8) -> Vec<u8> {
    let mut file = Vec::new();
    let side = |length: u32| u16::try_from(length).expect("no output is as large as JPEG's limit");
    let (width, height) = (side(bitmap.size().width), side(bitmap.size().height));
    Encoder::new(&mut file, quality)
        .encode(bitmap.pixels().as_flattened(), width, height, ColorType::Rgba)
        .expect("the pixels fill the size, and memory takes every write");
    file
}
