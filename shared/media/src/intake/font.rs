//! Fonts: web fonts are unpacked, since the text shaper reads only TrueType and OpenType.

use std::{borrow::Cow, fs};

use placard_scene::MediaKind;

use super::{Converted, Failure, FailureKind, Job, Result};
use crate::picture::field;

/// More than the largest collections for Chinese, Japanese and Korean. A player is sent the whole file.
const MAX_BYTES: usize = 200 << 20;

pub fn mime_type(bytes: &[u8]) -> Option<&'static str> {
    // The byte after the signature is the upper half of a small number, which tells a font from text.
    match &field(bytes, 0)? {
        b"\0\x01\0\0\0" | b"true\0" => Some("font/ttf"),
        b"OTTO\0" => Some("font/otf"),
        b"ttcf\0" => Some("font/collection"),
        [b'w', b'O', b'F', b'F', _] => Some("font/woff"),
        [b'w', b'O', b'F', b'2', _] => Some("font/woff2"),
        _ => None,
    }
}

pub fn convert(job: Job, mime_type: &str) -> Result<Converted> {
    let font = unpacked(job.bytes)?;
    if end(&font).is_none_or(|end| end > font.len()) {
        return Err(Failure::cut_off());
    }
    let mut faces = fontdb::Database::new();
    faces.load_font_data(font.to_vec());
    let (family, _) = faces.faces().find_map(|face| face.families.first()).ok_or_else(|| Failure::corrupt("font"))?;
    let playable = match font {
        Cow::Borrowed(_) => job.original.into(),
        Cow::Owned(font) => {
            let path = job.folder.join(if font.starts_with(b"OTTO") { "playable.otf" } else { "playable.ttf" });
            fs::write(&path, font)?;
            path
        }
    };
    Ok(Converted { font_family: Some(family.clone()), ..Converted::new(MediaKind::Font, mime_type, playable) })
}

fn unpacked(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let is_packed = bytes.starts_with(b"wOF");
    if is_packed && number(bytes, 8).is_none_or(|length| length > bytes.len()) {
        return Err(Failure::cut_off());
    }
    if number(bytes, 16).filter(|_| is_packed).unwrap_or(0).max(bytes.len()) > MAX_BYTES {
        let message = format!("the font is past the limit of {} MiB; upload one family at a time", MAX_BYTES >> 20);
        return Err(Failure::new(FailureKind::TooLarge, message));
    }
    let font = match &bytes[..4] {
        b"wOFF" => wuff::decompress_woff1(bytes),
        b"wOF2" => wuff::decompress_woff2(bytes),
        _ => return Ok(bytes.into()),
    };
    font.map(Cow::Owned).map_err(|_| Failure::corrupt("font"))
}

/// Where the first face's last table ends. A font that lacks tables loads, and then draws nothing.
fn end(font: &[u8]) -> Option<usize> {
    let face = if font.starts_with(b"ttcf") { number(font, 12)? } else { 0 };
    let mut records = (0..usize::from(u16::from_be_bytes(field(font, face + 4)?))).map(|n| face + 12 + 16 * n);
    records.try_fold(0, |end, at| Some(number(font, at + 8)?.saturating_add(number(font, at + 12)?).max(end)))
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    field(bytes, at).map(|number| u32::from_be_bytes(number) as usize)
}
