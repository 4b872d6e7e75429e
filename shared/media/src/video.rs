//! Video, through the system's FFmpeg: what a file holds, one frame of it, or all of them as they fall due.

pub(crate) mod container;
mod decoder;
mod grader;
mod hardware;
mod planes;
mod reel;
mod shaper;

use std::{io, path::Path};

use container::Container;
use decoder::Decoder;
use ffmpeg_next::media::Type;
use placard_scene::Size;
pub use planes::{Colors, Matrix, Plane, Planes};
pub use reel::{Clip, Reel, Timebase};
use shaper::Shaper;

/// The name under which decoding with no hardware is reported.
pub const SOFTWARE: &str = "software";

/// What a video file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VideoInfo {
    /// The picture's size, upright and in square pixels.
    pub size: Size,
    /// From the start of the first frame to the end of the last. It is never 0.
    pub duration_ms: u64,
    /// Whether there is a sound track.
    pub has_sound: bool,
}

/// Why a video or a sound cannot be played.
#[derive(Debug, thiserror::Error)]
pub enum VideoError {
    /// The file cannot be opened.
    #[error("the file cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    /// It is of no known format, or too little of it is there to tell.
    #[error("the file is cut off, or is not a video or sound file")]
    UnknownFormat,
    /// It lacks the track that is asked for.
    #[error("the file has no {0} track")]
    NoTrack(&'static str),
    /// FFmpeg lacks its codec.
    #[error("this machine's FFmpeg cannot decode {0}")]
    NoDecoder(&'static str),
    /// Its index names more than is there.
    #[error("the file is cut off")]
    CutOff,
    /// Not one frame comes out of it.
    #[error("the file is damaged: none of its frames can be decoded")]
    NoFrame,
    /// FFmpeg refuses some of it.
    #[error("the file is damaged: {0}")]
    Damaged(#[from] ffmpeg_next::Error),
}

/// Reads a video's headers, and sees that its end is there.
pub fn probe(path: &Path) -> Result<VideoInfo, VideoError> {
    let mut container = Container::open(path, Type::Video)?;
    let size = Shaper::new(&container, None)?.true_size();
    Ok(VideoInfo { size, duration_ms: container.measure_ms()?, has_sound: container.has_sound() })
}

/// The frame that shows at `at_ms`, or the last one. It is decoded in software, so that every machine gives the same.
pub fn still(path: &Path, at_ms: u64) -> Result<Planes, VideoError> {
    let container = Container::open(path, Type::Video)?;
    let mut shaper = Shaper::new(&container, None)?;
    let (mut decoder, at_ms) = (Decoder::open(container, Vec::new())?, at_ms as f64);
    if at_ms > 0.0 {
        decoder.seek(at_ms)?;
    }
    let mut shown = decoder.next()?.ok_or(VideoError::NoFrame)?;
    while shown.at_ms < at_ms
        && let Some(next) = decoder.next()?.filter(|next| next.at_ms <= at_ms)
    {
        shown = next;
    }
    shaper.shape(shown.frame)
}
