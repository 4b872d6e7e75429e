//! Decoders for the files that scenes show, and the one place where such files are read from disk.

pub mod captions;
pub mod files;
pub mod fonts;
pub mod gif;
pub mod intake;
pub mod pdf;
pub mod picture;
pub mod sound;
pub mod svg;
mod tones;
pub mod video;

use std::{collections::BTreeMap, io, path::PathBuf};

use bytes::Bytes;
use placard_program::{BlobHash, MediaRef, WebLink};
use placard_scene::{MediaKind, widgets::Fit};

/// A media item's file, ready for the renderer.
#[derive(Clone, Debug)]
pub struct Media {
    /// Names the file. Under it, decoded and scaled copies are cached.
    pub hash: BlobHash,
    /// The file. It is empty for a web link with no snapshot.
    pub bytes: Bytes,
    /// The fit to use where a widget gives none.
    pub fit: Option<Fit>,
    /// Where the file lies. A video is read from there, and anything else from `bytes`.
    pub path: Option<PathBuf>,
    /// What it is.
    pub kind: MediaKind,
    /// A video's captions, as WebVTT.
    pub captions: Option<Bytes>,
    /// How a web link is shown.
    pub link: Option<WebLink>,
}

impl Media {
    /// Maps the files of a media item, each of which lies where `path_of` says.
    pub fn of(item: &MediaRef, path_of: impl Fn(BlobHash) -> PathBuf) -> io::Result<Self> {
        let MediaRef { blob, fit, kind, captions, link } = item.clone();
        let Some(blob) = blob else { return Ok(Self { fit, kind, link, ..Self::picture(Bytes::new()) }) };
        let captions = captions.map(|captions| files::map(&path_of(captions.hash))).transpose()?;
        let path = path_of(blob.hash);
        Ok(Self { hash: blob.hash, bytes: files::map(&path)?, fit, path: Some(path), kind, captions, link })
    }

    /// A picture that is in memory.
    pub fn picture(bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        let (hash, kind) = (BlobHash::of(&bytes), MediaKind::Image);
        Self { hash, bytes, fit: None, path: None, kind, captions: None, link: None }
    }
}

/// Media by `mediaId`.
pub type MediaSet = BTreeMap<String, Media>;
