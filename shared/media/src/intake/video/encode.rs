//! The `ffmpeg` commands that write a video's MP4 files.

use std::{fs, path::Path, process::Command};

use placard_program::Rotation;
use placard_scene::Size;

use super::{
    MAX_FRAME_RATE, WEB,
    color::{Colors, TABLE},
};
use crate::intake::{
    Result, ffmpeg,
    probe::{Probe, Stream},
    sound,
};

/// How far apart picture and sound may start, in seconds, for the sound to be copied. An MP4 notes a later start in an
/// edit list, which not every browser follows.
const MAX_OFFSET: f64 = 0.04;
/// Drops the frames that come sooner than a 60 Hz screen can show them, and leaves the others at their own times.
const AT_MOST_60: &str = "select='isnan(prev_selected_t)+gte(t-prev_selected_t,0.0155)'";

/// One file to write.
pub struct Output<'a> {
    pub path: &'a Path,
    pub size: Size,
}

/// Copies the picture as it is coded, and states its colours so that no player has to guess.
pub fn remux(probe: &Probe, picture: &Stream, path: &Path) -> Result<()> {
    let colors = Colors::of(picture);
    let mut command = begin(probe, picture)?;
    command.args(["-map", &format!("0:{}", picture.index), "-c:v", "copy", "-tag:v", "avc1"]);
    command.args(["-bsf:v", &format!("{}:sample_aspect_ratio=1/1", colors.h264_tags())]).args(colors.tags());
    finish(&mut command, probe, picture, path);
    ffmpeg::run(&mut command, "video", None, &mut |_| {})
}

/// Decodes the picture once, and encodes it for each output. The largest comes first.
pub fn transcode(
    probe: &Probe,
    picture: &Stream,
    rotation: Rotation,
    outputs: &[Output],
    progress: &mut dyn FnMut(f32),
) -> Result<()> {
    let mut command = begin(probe, picture)?;
    // A path inside a filter graph would need two layers of escaping.
    let scratch = tempfile::tempdir_in(outputs[0].path.with_file_name(""))?;
    if let Some(table) = Colors::of(picture).table() {
        fs::write(scratch.path().join(TABLE), table)?;
    }
    command.current_dir(&scratch).args(["-filter_complex", &graph(picture, rotation, outputs)]);
    let rate = picture.frame_rate().map(|rate| if picture.is_interlaced() { rate * 2.0 } else { rate });
    for (n, output) in outputs.iter().enumerate() {
        let (level, max_rate) = match (output.size.area() <= WEB.area(), rate.is_some_and(|rate| rate < 30.1)) {
            (true, true) => ("4.1", "16M"),
            (true, false) => ("4.2", "20M"),
            (false, true) => ("5.1", "45M"),
            (false, false) => ("5.2", "60M"),
        };
        command.args(["-map", &format!("[out{n}]"), "-c:v", "libx264", "-preset", "veryfast", "-crf", "20"]);
        command.args(["-level:v", level, "-maxrate", max_rate, "-bufsize", max_rate]);
        // A display that joins in the middle decodes from the key frame before, so those are frequent.
        command.args(["-g", "60"]).args(Colors::STANDARD.tags());
        // B-frames save little at this preset, and at a variable frame rate make FFmpeg state too short a length.
        command.args(["-bf", "0"]);
        // By default frames would be moved onto the grid of one frame rate.
        command.args(["-fps_mode", "vfr", "-enc_time_base:v", "1/90000"]);
        finish(&mut command, probe, picture, output.path);
    }
    ffmpeg::run(&mut command, "video", probe.seconds, progress)
}

/// FFmpeg has applied the file's own rotation before these filters.
fn graph(picture: &Stream, rotation: Rotation, outputs: &[Output]) -> String {
    let fields = match &*picture.field_order {
        "progressive" => None,
        _ if picture.is_interlaced() => Some("bwdif=mode=send_field:deint=all"),
        // Some formats, such as DV, say so only frame by frame.
        _ => Some("bwdif=mode=send_frame:deint=interlaced"),
    };
    let max_rate = if picture.is_interlaced() { MAX_FRAME_RATE / 2.0 } else { MAX_FRAME_RATE };
    let thinning = picture.frame_rate().is_none_or(|rate| rate > max_rate).then_some(AT_MOST_60);
    let colors = Colors::of(picture).filters(rotation.apply(outputs[0].size));
    let turn = match rotation {
        Rotation::None => None,
        Rotation::Quarter => Some("transpose=clock"),
        Rotation::Half => Some("hflip,vflip"),
        Rotation::ThreeQuarters => Some("transpose=cclock"),
    };
    let shared: Vec<_> = [fields, thinning, Some(&colors), turn].into_iter().flatten().collect();
    let mut graph = format!("[0:{}]{},split={}", picture.index, shared.join(","), outputs.len());
    graph.extend((0..outputs.len()).map(|n| format!("[in{n}]")));
    graph.extend(outputs.iter().enumerate().map(|(n, Output { size, .. })| {
        format!(";[in{n}]scale={}:{},setsar=1,setfield=prog[out{n}]", size.width, size.height)
    }));
    graph
}

/// A recording can start with sound alone. That part is dropped, since a video's time counts from its first frame.
fn begin(probe: &Probe, picture: &Stream) -> Result<Command> {
    match picture.start() - probe.start {
        late if late > MAX_OFFSET => probe.converting(&["-itsoffset", &format!("-{late:.6}")]),
        _ => probe.converting(&[]),
    }
}

fn finish(command: &mut Command, probe: &Probe, picture: &Stream, path: &Path) {
    if let Some(sound) = probe.sound() {
        let starts_in_step = (sound.start() - picture.start()).abs() <= MAX_OFFSET;
        sound::add(command, sound, sound::plays_everywhere(sound) && starts_in_step);
    }
    ffmpeg::output(command, "mp4", path);
}
