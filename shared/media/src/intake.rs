//! Turning an uploaded file, once, into files that every screen can play. The bytes decide the format, never the name.
//!
//! All of it blocks, and runs decoders and other programs on files from outside. Call it in a process of its own, with
//! limits on time and memory.

mod boxes;
mod captions;
mod container;
mod document;
mod failure;
mod ffmpeg;
mod font;
mod format;
mod heif;
mod office;
mod picture;
mod probe;
mod program;
mod sandbox;
mod sound;
mod still;
mod video;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use bytes::Bytes;
use placard_scene::{MediaKind, Size};
use serde::{Deserialize, Serialize};

pub use failure::{Failure, FailureKind};
use format::Format;
use probe::Probe;
pub use video::turn;

type Result<T> = std::result::Result<T, Failure>;

/// What a file may hold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// The most pixels in a picture or in one frame of a video.
    pub max_pixels: u64,
    /// The most pages in a document.
    pub max_pages: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_pixels: crate::picture::MAX_PIXELS, max_pages: 1000 }
    }
}

/// What a converted file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// What native players and the renderer get. Every item has one.
    Playable,
    /// A video inside 1920x1080, for web displays. It is the playable file where that suits them.
    Web,
    /// A video's first frame, as a JPEG.
    Poster,
    /// A JPEG or PNG of at most 480 pixels a side. Fonts, captions and sound without cover art have none.
    Thumbnail,
}

/// What a file turned out to be, and the files made from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Converted {
    /// What it is.
    pub kind: MediaKind,
    /// The original's type, such as `image/heic`.
    pub mime_type: String,
    /// The original's upright size in square pixels. For a document it is the first page's, in points.
    pub size: Option<Size>,
    /// The length of a video or a sound, or the end of the last caption.
    pub duration_ms: Option<u64>,
    /// A document's number of pages.
    pub pages: Option<u32>,
    /// The name by which a scene asks for a font.
    pub font_family: Option<String>,
    /// Each is in the folder that was given, or is the original itself where that serves as it is.
    pub files: BTreeMap<Role, PathBuf>,
}

impl Converted {
    fn new(kind: MediaKind, mime_type: &str, playable: impl Into<PathBuf>) -> Self {
        Self {
            kind,
            mime_type: mime_type.into(),
            size: None,
            duration_ms: None,
            pages: None,
            font_family: None,
            files: BTreeMap::from([(Role::Playable, playable.into())]),
        }
    }

    fn with(mut self, role: Role, file: PathBuf) -> Self {
        self.files.insert(role, file);
        self
    }
}

/// One file to convert.
#[derive(Clone, Copy)]
struct Job<'a> {
    original: &'a Path,
    bytes: &'a Bytes,
    folder: &'a Path,
    limits: Limits,
}

/// Says from a file's headers what it is, or why it is refused. A file that passes can still fail in [`convert`].
pub fn screen(original: &Path, limits: Limits) -> Result<MediaKind> {
    let bytes = crate::files::map(original)?;
    match Format::of(&bytes)? {
        Format::Picture => picture::screen(&bytes, limits).map(|()| MediaKind::Image),
        Format::Heif(_) => heif::Header::read(&bytes, limits).map(|_| MediaKind::Image),
        Format::Streams(container) => Ok(match Probe::of(original, container)?.picture() {
            Some(picture) => video::screen(picture, limits).map(|()| MediaKind::Video)?,
            None => MediaKind::Sound,
        }),
        Format::Pdf => document::open(bytes, limits).map(|_| MediaKind::Document),
        Format::Office(_) => office::program().map(|_| MediaKind::Document),
        Format::Font(_) => Ok(MediaKind::Font),
        Format::Captions(_) => Ok(MediaKind::Captions),
    }
}

/// Converts `original` into `folder`, which must exist and be the caller's to clear away. `progress` rises to 1.
pub fn convert(original: &Path, folder: &Path, limits: Limits, progress: &mut dyn FnMut(f32)) -> Result<Converted> {
    let bytes = crate::files::map(original)?;
    let job = Job { original, bytes: &bytes, folder, limits };
    let converted = match Format::of(&bytes)? {
        Format::Picture => picture::convert(job),
        Format::Heif(mime_type) => heif::convert(job, mime_type),
        Format::Streams(container) => {
            let probe = Probe::of(original, container)?;
            match probe.picture() {
                Some(picture) => video::convert(job, &probe, picture, progress),
                None => sound::convert(job, &probe, progress),
            }
        }
        Format::Pdf => document::convert(job, original, "application/pdf", progress),
        Format::Office(office) => document::convert(job, &office::to_pdf(job, office)?, office.mime_type, progress),
        Format::Font(mime_type) => font::convert(job, mime_type),
        Format::Captions(mime_type) => captions::convert(job, mime_type),
    }?;
    progress(1.0);
    Ok(converted)
}
