//! WebVTT captions: their words and times. Styles, regions and positions are passed over.

use std::borrow::Cow;

use encoding_rs::{UTF_8, WINDOWS_1252};

/// The largest file that is read. A feature film's captions take about 0.1 MB.
pub const MAX_BYTES: usize = 4 << 20;
/// A cue is cut after this many characters, which no screen could show at a size to read.
const MAX_CUE_CHARS: usize = 500;

/// `&amp;` comes last, so that what it yields is not read again.
const ENTITIES: [(&str, &str); 9] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&nbsp;", "\u{a0}"),
    ("&lrm;", "\u{200e}"),
    ("&rlm;", "\u{200f}"),
    ("&quot;", "\""),
    ("&apos;", "'"),
    ("&#39;", "'"),
    ("&amp;", "&"),
];

/// Words that show for a while.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cue {
    /// When they appear, from the start of the video.
    pub start_ms: u64,
    /// When they go.
    pub end_ms: u64,
    /// Plain text, with its line breaks.
    pub text: String,
}

/// Why a file holds no usable captions, in words for the person who brought it.
#[derive(Debug, thiserror::Error)]
pub enum CaptionsError {
    /// Some other kind of file.
    #[error("the file is not WebVTT captions, whose first line is WEBVTT")]
    UnknownFormat,
    /// Past [`MAX_BYTES`].
    #[error("the captions are past the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// Not one cue can be read.
    #[error("the captions hold no text under a line of times such as 00:01.000 --> 00:04.000")]
    Empty,
}

/// Whether a file begins as WebVTT does.
pub fn is_webvtt(bytes: &[u8]) -> bool {
    text(&bytes[..bytes.len().min(64)]).trim_start().starts_with("WEBVTT")
}

/// The cues in order of their start. As in browsers, one that cannot be read is passed over.
pub fn parse(bytes: &[u8]) -> Result<Vec<Cue>, CaptionsError> {
    if !is_webvtt(bytes) {
        return Err(CaptionsError::UnknownFormat);
    }
    if bytes.len() > MAX_BYTES {
        return Err(CaptionsError::TooLarge);
    }
    let text = text(bytes).replace("\r\n", "\n").replace('\r', "\n");
    let (mut lines, mut cues) = (text.lines().peekable(), Vec::new());
    while let Some(line) = lines.next() {
        let Some((start_ms, end_ms)) = times(line) else { continue };
        let words = std::iter::from_fn(|| lines.next_if(|line| !line.trim().is_empty() && !line.contains("-->")));
        cues.push(Cue { start_ms, end_ms, text: plain(&words.map(str::trim).collect::<Vec<_>>().join("\n")) });
    }
    cues.retain(|cue| cue.start_ms < cue.end_ms && !cue.text.is_empty());
    cues.sort_by_key(|cue| cue.start_ms);
    if cues.is_empty() { Err(CaptionsError::Empty) } else { Ok(cues) }
}

/// The format demands UTF-8, but editors on Windows also save UTF-16 and their own code page.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    match UTF_8.decode(bytes) {
        (_, encoding, true) if encoding == UTF_8 && !bytes.starts_with(b"\xef\xbb\xbf") => WINDOWS_1252.decode(bytes).0,
        (text, ..) => text,
    }
}

pub(crate) fn times(line: &str) -> Option<(u64, u64)> {
    let (start, rest) = line.split_once("-->")?;
    Some((time(start.trim())?, time(rest.split_whitespace().next()?)?))
}

/// `01:02.500` or `1:01:02.500`. A file that was renamed from SubRip has a comma.
fn time(written: &str) -> Option<u64> {
    let (minutes, seconds) = written.rsplit_once(':')?;
    let (hours, minutes) = minutes.split_once(':').unwrap_or(("0", minutes));
    let seconds = seconds.replace(',', ".").parse::<f64>().ok().filter(|seconds| (0.0..60.0).contains(seconds))?;
    let whole = |digits: &str| digits.parse::<u32>().ok().map(u64::from);
    Some((whole(hours)? * 60 + whole(minutes)?) * 60_000 + (seconds * 1000.0).round() as u64)
}

/// A cue's text without its tags, such as `<i>` and `<v Ann>`. A `<` that opens no tag stays.
fn plain(marked: &str) -> String {
    let mut parts = marked.split('<');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('>').filter(|_| !part.starts_with(' ')) {
            Some((_, after)) => text.push_str(after),
            None => text.extend(["<", part]),
        }
    }
    let text = ENTITIES.iter().fold(text, |text, (entity, character)| text.replace(entity, character));
    text.trim().chars().take(MAX_CUE_CHARS).collect()
}
