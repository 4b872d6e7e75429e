//! Decoders for the files that scenes show, and the one place where such files are read from disk.

pub mod files;
pub mod fonts;
pub mod picture;
pub mod svg;

use std::collections::BTreeMap;

use bytes::Bytes;
use placard_program::BlobHash;
use placard_scene::widgets::Fit;

/// A media item's file, ready for the renderer.
#[derive(Clone, Debug)]
pub struct Media {
    /// The hash of `bytes`, under which decoded and scaled copies are cached.
    pub hash: BlobHash,
    /// The file.
    pub bytes: Bytes,
    /// The fit to use where a widget gives none.
    pub fit: Option<Fit>,
}

/// Media by `mediaId`.
pub type MediaSet = BTreeMap<String, Media>;
