//! Telling from a file's structure, without decoding it, that its end is missing.

use image::ImageFormat;

/// Whether the file stops before the end that its format demands. Bytes after that end, such as the video in a phone's
/// motion photo, do no harm.
pub fn is_missing(bytes: &[u8], format: ImageFormat) -> bool {
    let end = match format {
        ImageFormat::Jpeg => jpeg_end(bytes),
        ImageFormat::Png => png_end(bytes),
        ImageFormat::WebP => field(bytes, 4).map(|length| (u32::from_le_bytes(length) as usize).saturating_add(8)),
        ImageFormat::Gif => gif_end(bytes),
        ImageFormat::Tiff => super::tiff::end(bytes),
        _ => return false,
    };
    end.is_none_or(|end| end > bytes.len())
}

/// Segments are stepped over by their length, because the thumbnail inside one has an end marker of its own.
fn jpeg_end(bytes: &[u8]) -> Option<usize> {
    let mut at = 2;
    loop {
        at += bytes.get(at..)?.iter().position(|byte| *byte == 0xff)? + 1;
        match bytes.get(at)? {
            0xd9 => return Some(at + 1),
            // An escaped data byte, a restart marker and padding have no length.
            0x00 | 0xd0..=0xd7 | 0xff => {}
            _ => at += 1 + usize::from(u16::from_be_bytes(field(bytes, at + 1)?)),
        }
    }
}

fn png_end(bytes: &[u8]) -> Option<usize> {
    let mut at = 8;
    loop {
        let length = u32::from_be_bytes(field(bytes, at)?) as usize;
        let kind = field(bytes, at + 4)?;
        at = (at + 12).checked_add(length)?;
        if kind == *b"IEND" {
            return Some(at);
        }
    }
}

/// Some programs leave out the end marker, so the file may stop after any frame.
fn gif_end(bytes: &[u8]) -> Option<usize> {
    let palette = |flags: &u8| if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) };
    let mut at = 13 + palette(bytes.get(10)?);
    loop {
        at += match bytes.get(at) {
            Some(b'!') => 2,
            Some(b',') => 11 + palette(bytes.get(at + 9)?),
            _ => return Some(at),
        };
        while *bytes.get(at)? > 0 {
            at += 1 + usize::from(bytes[at]);
        }
        at += 1;
    }
}

/// The `N` bytes at a position.
pub fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}
