//! Captions: WebVTT and SubRip, both written out as plain WebVTT in UTF-8.

use std::fs;

use encoding_rs::UTF_8;
use placard_scene::MediaKind;

use super::{Converted, Failure, FailureKind, Job, Result};
use crate::captions::{self, CaptionsError, MAX_BYTES};

/// The MIME type, if a file that begins so holds captions.
pub fn mime_type(head: &[u8]) -> Option<&'static str> {
    if captions::is_webvtt(head) {
        return Some("text/vtt");
    }
    // SubRip has no signature, but begins with a cue's number and its times.
    let (text, ..) = UTF_8.decode(head);
    let first = text.split(['\r', '\n']).find(|line| !is_number(line))?;
    captions::times(first).map(|_| "application/x-subrip")
}

pub fn convert(job: Job, mime_type: &str) -> Result<Converted> {
    if job.bytes.len() > MAX_BYTES {
        return Err(Failure::new(FailureKind::TooLarge, CaptionsError::TooLarge));
    }
    let (text, _, is_malformed) = UTF_8.decode(job.bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let refuse = |is_faulty: &dyn Fn(&str) -> bool, fault: &str| match text.lines().position(is_faulty) {
        Some(index) => Err(Failure::new(FailureKind::Damaged, format!("line {} of the captions {fault}", index + 1))),
        None => Ok(()),
    };
    // The file does not say which of the older encodings it is in, and a wrong guess would go on screen.
    refuse(
        &|line| is_malformed && line.contains(char::REPLACEMENT_CHARACTER),
        "is not UTF-8; save the file with the encoding UTF-8",
    )?;
    refuse(
        &|line| line.contains("-->") && captions::times(line).is_none_or(|(start, end)| end < start),
        "is not a start and a later end, such as 00:01:02.500 --> 00:01:04.000",
    )?;

    // Without the numbers before its cues, and its marks for positions, SubRip reads as WebVTT does.
    let (mut lines, mut bare) = (text.lines().peekable(), String::from("WEBVTT\n\n"));
    while let Some(line) = lines.next() {
        if !(is_number(line) && lines.peek().is_some_and(|next| next.contains("-->"))) {
            let words = line.strip_prefix("{\\").and_then(|marked| marked.split_once('}'));
            bare.extend([words.map_or(line, |(_, words)| words), "\n"]);
        }
    }
    let cues = captions::parse(bare.as_bytes()).map_err(|error| Failure::new(FailureKind::Damaged, error))?;
    let mut file = String::from("WEBVTT\n");
    for cue in &cues {
        let words = cue.text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        file += &format!("\n{} --> {}\n", time(cue.start_ms), time(cue.end_ms));
        file.extend(words.lines().filter(|line| !line.trim().is_empty()).flat_map(|line| [line, "\n"]));
    }
    let playable = job.folder.join("playable.vtt");
    fs::write(&playable, file)?;
    let duration_ms = cues.iter().map(|cue| cue.end_ms).max();
    Ok(Converted { duration_ms, ..Converted::new(MediaKind::Captions, mime_type, playable) })
}

/// An empty line counts too.
fn is_number(line: &str) -> bool {
    line.trim().bytes().all(|byte| byte.is_ascii_digit())
}

fn time(millis: u64) -> String {
    format!("{:02}:{:02}:{:02}.{:03}", millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60, millis % 1000)
}
