//! The containers of video and sound that are read. FFmpeg is told which one a file is and may open no other, so a
//! playlist, which would lead it to other files and URLs, never reaches it.

use super::boxes;
use crate::picture::field;

const ASF_HEADER: [u8; 8] = [0x30, 0x26, 0xb2, 0x75, 0x8e, 0x66, 0xcf, 0x11];
const ASF_PROPERTIES: [u8; 8] = [0xa1, 0xdc, 0xab, 0x8c, 0x47, 0xa9, 0xcf, 0x11];
const MATROSKA_SEGMENT: [u8; 4] = [0x18, 0x53, 0x80, 0x67];

/// A container of video or sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Mp4,
    QuickTime,
    Matroska,
    WebM,
    Avi,
    Asf,
    Flv,
    Mxf,
    TransportStream,
    ProgramStream,
    Ogg,
    Wav,
    Aiff,
    Flac,
    Mp3,
    Adts,
}

impl Container {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let has = |at: usize, mark: &[u8]| bytes.get(at..).is_some_and(|rest| rest.starts_with(mark));
        let has_packets = |first: usize, length: usize| (0..4).all(|n| has(first + n * length, &[0x47]));
        Some(match &field::<12>(bytes, 0)? {
            [_, _, _, _, b'f', b't', b'y', b'p', b'q', b't', ..] => Self::QuickTime,
            _ if has(4, b"ftyp") => Self::Mp4,
            [0, ..] if [b"moov", b"wide", b"free", b"skip"].iter().any(|kind| has(4, *kind)) => Self::QuickTime,
            _ if has(4, b"mdat") => Self::QuickTime,
            [0x1a, 0x45, 0xdf, 0xa3, ..] if position(bytes, b"webm").is_some_and(|at| at < 64) => Self::WebM,
            [0x1a, 0x45, 0xdf, 0xa3, ..] => Self::Matroska,
            _ if has(0, b"RIFF") && has(8, b"AVI ") => Self::Avi,
            _ if has(0, b"RF") || has(0, b"RIFF") => has(8, b"WAVE").then_some(Self::Wav)?,
            _ if has(0, b"FORM") && has(8, b"AIF") => Self::Aiff,
            _ if has(0, &ASF_HEADER) => Self::Asf,
            _ if has(0, b"FLV\x01") => Self::Flv,
            _ if has(0, b"OggS") => Self::Ogg,
            [0x06, 0x0e, 0x2b, 0x34, ..] => Self::Mxf,
            [0, 0, 1, 0xba, ..] => Self::ProgramStream,
            // Camcorders put a time before each packet.
            _ if has_packets(0, 188) || has_packets(4, 192) => Self::TransportStream,
            [b'I', b'D', b'3', _, _, _, length @ .., _, _] => {
                let length = length.iter().fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f));
                bytes.get(10 + length..).and_then(Self::of_bare_sound).unwrap_or(Self::Mp3)
            }
            _ => Self::of_bare_sound(bytes)?,
        })
    }

    fn of_bare_sound(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [b'f', b'L', b'a', b'C', ..] => Some(Self::Flac),
            [0xff, second, ..] if second & 0xf6 == 0xf0 => Some(Self::Adts),
            // Layers II and III only: the header of layer I is also how UTF-16 text begins.
            [0xff, second, ..] if matches!(second & 0xe6, 0xe2 | 0xe4) => Some(Self::Mp3),
            _ => None,
        }
    }

    /// FFmpeg's name for it, and its MIME types with a picture and without.
    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Mp4 => ["mov", "video/mp4", "audio/mp4"],
            Self::QuickTime => ["mov", "video/quicktime", "audio/mp4"],
            Self::Matroska => ["matroska", "video/x-matroska", "audio/x-matroska"],
            Self::WebM => ["matroska", "video/webm", "audio/webm"],
            Self::Avi => ["avi", "video/x-msvideo", "video/x-msvideo"],
            Self::Asf => ["asf", "video/x-ms-wmv", "audio/x-ms-wma"],
            Self::Flv => ["flv", "video/x-flv", "video/x-flv"],
            Self::Mxf => ["mxf", "application/mxf", "application/mxf"],
            Self::TransportStream => ["mpegts", "video/mp2t", "video/mp2t"],
            Self::ProgramStream => ["mpeg", "video/mpeg", "video/mpeg"],
            Self::Ogg => ["ogg", "video/ogg", "audio/ogg"],
            Self::Wav => ["wav", "audio/wav", "audio/wav"],
            Self::Aiff => ["aiff", "audio/aiff", "audio/aiff"],
            Self::Flac => ["flac", "audio/flac", "audio/flac"],
            Self::Mp3 => ["mp3", "audio/mpeg", "audio/mpeg"],
            Self::Adts => ["aac", "audio/aac", "audio/aac"],
        }
    }

    pub fn demuxer(self) -> &'static str {
        self.names()[0]
    }

    pub fn mime_type(self, has_picture: bool) -> &'static str {
        self.names()[if has_picture { 1 } else { 2 }]
    }

    /// Whether each frame carries the time at which it is shown, without which it cannot be copied into an MP4.
    pub fn times_frames(self) -> bool {
        matches!(self, Self::Mp4 | Self::QuickTime | Self::Matroska | Self::WebM | Self::Flv | Self::TransportStream)
    }

    /// Whether a cut shows only in that the file plays for less time than its header says.
    pub fn is_checked_by_length(self) -> bool {
        matches!(self, Self::Flv | Self::Mxf | Self::Flac | Self::Mp3)
    }

    /// Whether the file is shorter than its structure says. FFmpeg would convert what there is, and not complain.
    pub fn is_cut_off(self, bytes: &[u8]) -> bool {
        // A program that writes to a pipe cannot go back to fill in the length, and leaves a huge one.
        let chunk_end = |length: u32| (length < 0x7fff_0000).then_some(u64::from(length) + 8);
        let end = match self {
            Self::Mp4 | Self::QuickTime => return boxes::is_cut_off(bytes, b"moov"),
            Self::Matroska | Self::WebM => matroska_end(bytes),
            // Some writers count a chunk's own header, or a padding byte that they leave out.
            Self::Avi | Self::Wav => field(bytes, 4).map(u32::from_le_bytes).and_then(chunk_end).map(|end| end - 8),
            Self::Aiff => field(bytes, 4).map(u32::from_be_bytes).and_then(chunk_end).map(|end| end - 8),
            Self::Asf => position(bytes, &ASF_PROPERTIES).and_then(|at| field(bytes, at + 40)).map(u64::from_le_bytes),
            Self::Ogg => Some(ogg_end(bytes)),
            _ => None,
        };
        end.is_some_and(|end| end > bytes.len() as u64)
    }
}

/// Where a mark first comes in the file's header.
fn position(bytes: &[u8], mark: &[u8]) -> Option<usize> {
    memchr::memmem::find(&bytes[..bytes.len().min(4096)], mark)
}

/// A recording made in a browser states no length.
fn matroska_end(bytes: &[u8]) -> Option<u64> {
    let at = position(bytes, &MATROSKA_SEGMENT)? + 4;
    let raw = u64::from_be_bytes(field(bytes, at)?);
    let width = raw.leading_zeros() + 1;
    let unknown = (1 << (7 * width.min(8))) - 1;
    let length = raw >> 64_u32.checked_sub(8 * width)? & unknown;
    (length != unknown).then(|| at as u64 + u64::from(width) + length)
}

/// Where the last page ends.
fn ogg_end(bytes: &[u8]) -> u64 {
    let mut at = 0;
    while field(bytes, at) == Some(*b"OggS") {
        let count = bytes.get(at + 26).map_or(0, |count| usize::from(*count));
        let lengths = bytes.get(at + 27..at + 27 + count).unwrap_or_default();
        at += 27 + count + lengths.iter().map(|length| usize::from(*length)).sum::<usize>();
    }
    at as u64
}
