//! The kinds of TIFF that `image` misreads or does not read.

use std::io::Cursor;

use image::RgbaImage;
use placard_scene::Size;
use tiff::{
    ColorType,
    decoder::{Decoder, DecodingResult, Limits},
    tags::Tag,
};

use super::PictureError;

/// The size of a TIFF that has a palette, few grey levels, grey with alpha, or luma and chroma. None of these is read.
pub fn unusual_size(bytes: &[u8]) -> Option<Size> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).ok()?;
    let is_read = matches!(
        decoder.colortype(),
        Ok(ColorType::Gray(1 | 8 | 16) | ColorType::RGB(_) | ColorType::RGBA(_) | ColorType::CMYK(_))
    );
    decoder.dimensions().ok().filter(|_| !is_read).map(|(width, height)| Size::new(width, height))
}

/// The embedded profile. Asked through `image`, a TIFF under a memory limit may seem to have none.
pub fn profile(bytes: &[u8]) -> Option<Vec<u8>> {
    Decoder::new(Cursor::new(bytes)).ok()?.get_tag_u8_vec(Tag::IccProfile).ok()
}

/// The four inks of a print file, which `image` would turn into garish RGB. The caller has checked its size.
pub fn inks(bytes: &[u8], size: Size) -> Result<RgbaImage, PictureError> {
    let decoder = Decoder::new(Cursor::new(bytes)).map_err(PictureError::corrupt)?;
    let samples = match decoder.with_limits(Limits::unlimited()).read_image().map_err(PictureError::corrupt)? {
        DecodingResult::U8(samples) => samples,
        DecodingResult::U16(samples) => samples.iter().map(|sample| (sample >> 8) as u8).collect(),
        _ => Vec::new(),
    };
    RgbaImage::from_raw(size.width, size.height, samples)
        .ok_or_else(|| PictureError::corrupt("its inks are stored in a way that is not read"))
}

/// Where the first picture's data ends, or `None` if its directory is cut off.
pub fn end(bytes: &[u8]) -> Option<usize> {
    let mut decoder = match Decoder::new(Cursor::new(bytes)) {
        Err(tiff::TiffError::IoError(_)) => return None,
        Err(_) => return Some(0),
        Ok(decoder) => decoder,
    };
    let mut list = |strips, tiles| decoder.get_tag_u64_vec(strips).or_else(|_| decoder.get_tag_u64_vec(tiles)).ok();
    let (starts, lengths) =
        (list(Tag::StripOffsets, Tag::TileOffsets)?, list(Tag::StripByteCounts, Tag::TileByteCounts)?);
    starts.iter().zip(lengths).map(|(start, length)| start.saturating_add(length) as usize).max()
}
