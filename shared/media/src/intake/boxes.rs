//! The boxes of which MP4, QuickTime, HEIC and AVIF files are made.

use std::iter;

use crate::picture::field;

/// One box.
pub struct FileBox<'a> {
    pub kind: [u8; 4],
    /// `None` if the box reaches past the end of the bytes.
    pub content: Option<&'a [u8]>,
}

/// The boxes that follow each other in `bytes`.
pub fn of(mut bytes: &[u8]) -> impl Iterator<Item = FileBox<'_>> {
    iter::from_fn(move || {
        let kind = field(bytes, 4)?;
        let (header, length) = match u32::from_be_bytes(field(bytes, 0)?) {
            0 => (8, bytes.len()),
            1 => (16, usize::try_from(u64::from_be_bytes(field(bytes, 8)?)).ok()?),
            length => (8, length as usize),
        };
        let content = bytes.get(header..length);
        bytes = if content.is_some() { &bytes[length..] } else { &[] };
        Some(FileBox { kind, content })
    })
}

/// The content of the first box of a kind.
pub fn find<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<&'a [u8]> {
    of(bytes).find(|found| found.kind == *kind)?.content
}

/// Whether the box `index` is missing, or the data stops short. Some phones add bytes after the last box.
pub fn is_cut_off(bytes: &[u8], index: &[u8; 4]) -> bool {
    find(bytes, index).is_none()
        || of(bytes).any(|found| found.content.is_none() && matches!(&found.kind, b"mdat" | b"moof"))
}
