//! What `ffprobe` says of a video or a sound.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use placard_scene::Size;
use serde::Deserialize;

use super::{Failure, Result, container::Container, ffmpeg, program};

/// A file that has a moving picture, a sound, or both.
pub struct Probe {
    path: PathBuf,
    pub container: Container,
    streams: Vec<Stream>,
    /// When the earliest stream starts, in seconds.
    pub start: f64,
    /// The length.
    pub seconds: Option<f64>,
    /// Whether the length is only worked out from the file's size.
    pub is_estimated: bool,
    /// Bits a second, over all streams.
    pub bit_rate: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    streams: Vec<Stream>,
    format: Whole,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Whole {
    start_time: String,
    duration: String,
    bit_rate: String,
}

/// One stream, in `ffprobe`'s words. What it does not know is empty or 0.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Stream {
    pub index: u32,
    codec_type: String,
    pub codec_name: String,
    pub profile: String,
    pub level: i32,
    pub width: u32,
    pub height: u32,
    pub pix_fmt: String,
    pub field_order: String,
    pub color_range: String,
    pub color_space: String,
    pub color_transfer: String,
    pub color_primaries: String,
    sample_aspect_ratio: String,
    avg_frame_rate: String,
    start_time: String,
    duration: String,
    sample_rate: String,
    pub channels: u32,
    disposition: Disposition,
    side_data_list: Vec<SideData>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Disposition {
    default: u8,
    attached_pic: u8,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideData {
    displaymatrix: String,
}

impl Probe {
    pub fn of(path: &Path, container: Container) -> Result<Self> {
        let options = ["-show_streams", "-show_format", "-of", "json"];
        let mut json = Vec::new();
        let mut command = ffmpeg::reading("ffprobe", &options, container.demuxer(), path)?;
        let complaints = program::run(&mut command, "file", &mut |line| json.extend(line))?;
        let report: Report =
            serde_json::from_str(&String::from_utf8_lossy(&json)).map_err(|_| Failure::corrupt("file"))?;
        let probe = Self {
            path: path.into(),
            container,
            streams: report.streams,
            start: report.format.start_time.parse().unwrap_or(0.0),
            seconds: report.format.duration.parse().ok().filter(|seconds| *seconds > 0.0),
            is_estimated: complaints.contains("Estimating duration from bitrate"),
            bit_rate: report.format.bit_rate.parse().ok(),
        };
        if probe.picture().is_none() && probe.sound().is_none() {
            return Err(Failure::unknown("without any video or sound that can be read; export it as MP4 or MP3"));
        }
        Ok(probe)
    }

    /// The moving picture. Cover art is none.
    pub fn picture(&self) -> Option<&Stream> {
        self.main(|stream| stream.codec_type == "video" && stream.disposition.attached_pic == 0)
    }

    pub fn cover(&self) -> Option<&Stream> {
        self.main(|stream| stream.disposition.attached_pic == 1)
    }

    /// Newer iPhones add a second, spatial sound in a codec that FFmpeg does not know.
    pub fn sound(&self) -> Option<&Stream> {
        self.main(|stream| stream.codec_type == "audio" && !stream.codec_name.is_empty() && stream.channels > 0)
    }

    fn main(&self, wanted: impl Fn(&Stream) -> bool) -> Option<&Stream> {
        self.streams.iter().filter(|stream| wanted(stream)).min_by_key(|stream| stream.disposition.default == 0)
    }

    /// An `ffmpeg` command that reads this file.
    pub fn converting(&self, options: &[&str]) -> Result<Command> {
        ffmpeg::converting(options, self.container.demuxer(), &self.path)
    }

    /// Refuses this file if a copy of it turns out much shorter than its header promised.
    pub fn check_length(&self, copy: &Path, container: Container) -> Result<()> {
        if let Some(promised) = self.seconds.filter(|_| self.container.is_checked_by_length() && !self.is_estimated)
            && Self::of(copy, container)?.seconds.unwrap_or(0.0) < promised * 0.98 - 0.25
        {
            return Err(Failure::cut_off());
        }
        Ok(())
    }
}

/// When an MP4's last frame shows, in seconds after its first. Only the part from about `seconds` on is read.
pub fn last_frame(path: &Path, seconds: f64) -> Result<f64> {
    let tail = format!("+{seconds}%");
    let entries = "packet=pts_time:stream=start_time";
    let options = ["-select_streams", "v", "-read_intervals", &tail, "-show_entries", entries, "-of", "csv"];
    let (mut start, mut last) = (0.0, 0.0_f64);
    let mut command = ffmpeg::reading("ffprobe", &options, Container::Mp4.demuxer(), path)?;
    program::run(&mut command, "video", &mut |line| {
        let time = String::from_utf8_lossy(line).split(',').nth(1).and_then(|time| time.trim().parse().ok());
        match time {
            Some(time) if line.starts_with(b"stream") => start = time,
            Some(time) => last = last.max(time),
            None => {}
        }
    })?;
    Ok(last - start)
}

impl Stream {
    /// The size as it is meant to be seen: upright, in square pixels.
    pub fn true_size(&self) -> Size {
        let width = f64::from(self.width) * ratio(&self.sample_aspect_ratio).unwrap_or(1.0);
        let size = Size::new((width.round() as u32).max(1), self.height);
        match self.matrix() {
            Some([a, b, ..]) if b.abs() > a.abs() => size.turned(),
            _ => size,
        }
    }

    /// Whether the picture is right as it is stored: not to be turned, mirrored or stretched.
    pub fn is_stored_true(&self) -> bool {
        self.true_size() == Size::new(self.width, self.height)
            && self.matrix().is_none_or(|[a, b, c, d]| a > 0 && b == 0 && c == 0 && d > 0)
    }

    /// The part of the display matrix that turns and mirrors. It is printed as three numbered rows.
    fn matrix(&self) -> Option<[i64; 4]> {
        self.side_data_list.iter().find_map(|data| {
            let cells: Vec<i64> = data.displaymatrix.split_whitespace().filter_map(|cell| cell.parse().ok()).collect();
            (cells.len() == 9).then(|| [cells[0], cells[1], cells[3], cells[4]])
        })
    }

    /// The mean number of frames a second.
    pub fn frame_rate(&self) -> Option<f64> {
        ratio(&self.avg_frame_rate)
    }

    pub fn is_interlaced(&self) -> bool {
        matches!(&*self.field_order, "tt" | "bb" | "tb" | "bt")
    }

    /// When it starts, in seconds.
    pub fn start(&self) -> f64 {
        self.start_time.parse().unwrap_or(0.0)
    }

    /// The length that it states.
    pub fn seconds(&self) -> f64 {
        self.duration.parse().unwrap_or(0.0)
    }

    pub fn sample_rate(&self) -> u32 {
        self.sample_rate.parse().unwrap_or(0)
    }
}

fn ratio(text: &str) -> Option<f64> {
    let (above, below) = text.split_once([':', '/'])?;
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?).filter(|ratio| ratio.is_normal())
}
