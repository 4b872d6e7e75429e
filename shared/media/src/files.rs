//! Reading local files: scenes with the media that they name, and files that are mapped rather than copied.

use std::{
    collections::BTreeMap,
    fmt::Display,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use bytes::Bytes;
use placard_program::BlobHash;
use placard_scene::MediaKind;
use serde_json::Value;

use crate::{
    Media, MediaSet, captions,
    pdf::{self, Pdf},
    picture::{self, PictureError},
    video,
};

/// A file's bytes, of which only the parts that are read take memory. The file must never be changed in place.
pub fn map(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    #[expect(unsafe_code, reason = "a font of 20 MB must not cost 20 MB for a line of text")]
    // SAFETY: callers map installed fonts and cached blobs, which are replaced by renaming and never rewritten. A local
    // file is read through its map only while it is being opened.
    let map = unsafe { memmap2::Mmap::map(&file)? };
    Ok(Bytes::from_owner(map))
}

/// A scene file and the media that it names by relative path.
#[derive(Clone, Debug)]
pub struct LocalScene {
    /// The document as written, not yet validated.
    pub written: Value,
    /// The media that could be read.
    pub media: MediaSet,
    /// For each of the others, why not, as the rest of the sentence "Media X …".
    pub faults: BTreeMap<String, String>,
}

/// Why a scene file cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// The file cannot be read.
    #[error("cannot read {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    /// The file is not JSON.
    #[error("{} is not JSON: {}", .0.display(), .1)]
    NotJson(PathBuf, serde_json::Error),
}

impl LocalScene {
    /// Reads a scene file and its media.
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let bytes = fs::read(path).map_err(|error| OpenError::Unreadable(path.into(), error))?;
        // Editors on Windows save a byte-order mark, or UTF-16.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let written = serde_json::from_str(&text).map_err(|error| OpenError::NotJson(path.into(), error))?;
        let (mut media, mut faults) = (MediaSet::new(), BTreeMap::new());
        for id in placard_scene::media_ids(&written) {
            match read_media(&path.parent().unwrap_or(path).join(id)) {
                Ok(item) => drop(media.insert(id.to_owned(), item)),
                Err(fault) => drop(faults.insert(id.to_owned(), fault)),
            }
        }
        Ok(Self { written, media, faults })
    }
}

/// Reads a local picture, PDF or video; the bytes decide which. A video's captions are the `.vtt` file of the same name.
/// The error is the rest of the sentence "Media X …".
pub fn read_media(path: &Path) -> Result<Media, String> {
    let unreadable = |error| format!("cannot be read at {}: {error}", path.display());
    let unusable = |error: &dyn Display| format!("cannot be shown: {error}");
    let mapped = map(path).map_err(unreadable)?;
    // Someone may save over a local file while it shows, so what is read later must be a copy.
    let copy = || Media { path: Some(path.into()), ..Media::picture(Bytes::copy_from_slice(&mapped)) };
    match picture::probe(&mapped, picture::MAX_PIXELS) {
        Ok(_) => Ok(copy()),
        Err(PictureError::UnknownFormat) if pdf::is_pdf(&mapped) => {
            Pdf::open(mapped.clone()).map_err(|error| unusable(&error))?;
            Ok(Media { kind: MediaKind::Document, ..copy() })
        }
        Err(PictureError::UnknownFormat) => {
            video::probe(path).map_err(|error| unusable(&format_args!("it is no picture or PDF, and {error}")))?;
            let captions = fs::read(path.with_extension("vtt")).ok().map(Bytes::from);
            captions.as_deref().map(captions::parse).transpose().map_err(|error| unusable(&error))?;
            // Hashing gigabytes would keep the screen waiting.
            let changed = fs::metadata(path).and_then(|metadata| metadata.modified()).map_err(unreadable)?;
            let hash = BlobHash::of(format!("{path:?} {} {changed:?}", mapped.len()).as_bytes());
            let (path, kind) = (Some(path.into()), MediaKind::Video);
            Ok(Media { hash, bytes: mapped, fit: None, path, kind, captions, link: None })
        }
        Err(error) => Err(unusable(&error)),
    }
}
