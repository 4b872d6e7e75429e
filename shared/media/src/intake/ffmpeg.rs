//! The `ffmpeg` and `ffprobe` programs, held to one file in one format.

use std::{
    ffi::OsString,
    fs,
    num::NonZero,
    path::{self, Path},
    process::Command,
    thread,
};

use super::{Failure, Result, program};
use crate::picture::{self, MAX_PIXELS, Raster};

/// Each thread holds frames of its own, so on a large machine FFmpeg's default would pass the memory limit.
const MAX_THREADS: usize = 8;

/// `ffmpeg` or `ffprobe`, with `options` for reading `input` as the format `demuxer`.
pub fn reading(name: &str, options: &[&str], demuxer: &str, input: &Path) -> Result<Command> {
    let remedy = "this file needs FFmpeg, which is not installed on the server; install the package ffmpeg there";
    let mut command = Command::new(program::find(&[name], remedy)?);
    command.args(["-hide_banner", "-loglevel", "warning", "-threads", &threads()]).args(options);
    command.args(["-protocol_whitelist", "file", "-format_whitelist", demuxer, "-f", demuxer, "-i"]).arg(url(input));
    Ok(command)
}

/// An `ffmpeg` command that waits for its outputs.
pub fn converting(options: &[&str], demuxer: &str, input: &Path) -> Result<Command> {
    let mut command = reading("ffmpeg", options, demuxer, input)?;
    command.args(["-nostdin", "-nostats", "-y", "-progress", "pipe:1", "-filter_complex_threads", &threads()]);
    Ok(command)
}

/// Ends the options of one output. Metadata is left behind, since a phone notes where a clip was taken.
pub fn output(command: &mut Command, muxer: &str, path: &Path) {
    command.args(["-threads", &threads(), "-map_metadata", "-1", "-map_chapters", "-1", "-f", muxer]);
    if muxer == "mp4" {
        command.args(["-movflags", "+faststart"]);
    }
    command.arg(url(path));
}

/// Runs a conversion of a file that lasts `seconds`, where that is known.
pub fn run(command: &mut Command, what: &str, seconds: Option<f64>, progress: &mut dyn FnMut(f32)) -> Result<()> {
    let mut report = |line: &[u8]| {
        let micros = str::from_utf8(line).ok()?.strip_prefix("out_time_us=")?.trim().parse::<f64>().ok()?;
        // The rest is for moving the index, and for posters.
        progress(0.95 * (micros / 1e6 / seconds?).clamp(0.0, 1.0) as f32);
        Some(())
    };
    program::run(command, what, &mut |line| _ = report(line)).map(drop)
}

/// The first frame of a stream, such as `v:0`, that `command` reads.
pub fn frame(mut command: Command, stream: &str, what: &str, folder: &Path) -> Result<Raster> {
    let file = tempfile::NamedTempFile::new_in(folder)?;
    command.args(["-map", &format!("0:{stream}"), "-frames:v", "1", "-c:v", "png", "-compression_level", "0"]);
    command.args(["-vf", "scale=flags=bicubic+accurate_rnd+full_chroma_int,format=rgba"]);
    output(&mut command, "image2pipe", file.path());
    run(&mut command, what, None, &mut |_| {})?;
    let decoded = picture::read(&fs::read(file.path())?, image::ImageFormat::Png, MAX_PIXELS, picture::Source::decode);
    decoded.map_err(|_| Failure::corrupt(what))
}

/// Without the scheme, a name with a colon in it would be taken for another protocol.
fn url(path: &Path) -> OsString {
    let path = path::absolute(path).unwrap_or_else(|_| path.into());
    ["file:".as_ref(), path.as_os_str()].into_iter().collect()
}

fn threads() -> String {
    thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS).to_string()
}
