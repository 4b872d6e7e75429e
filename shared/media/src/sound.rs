//! Sound: files placed on a timeline and mixed. A sample depends only on its time, so it cannot drift from a picture.

mod track;

use std::path::{Path, PathBuf};

use ffmpeg_next::media::Type;
use track::Track;

use crate::video::{VideoError, container::Container};

/// A sample for the left and one for the right, from -1 to 1.
pub type Stereo = [f32; 2];

/// How long a voice takes to come in and to go, which keeps it from clicking.
const RAMP_MS: f64 = 5.0;

/// One file's part in the mix. Its times are milliseconds on the mixer's timeline.
#[derive(Clone, Debug, PartialEq)]
pub struct Voice {
    /// A sound file, or a video.
    pub path: PathBuf,
    /// When the file's beginning is, or was, due.
    pub origin_ms: f64,
    /// When it falls silent, unless it plays on.
    pub until_ms: Option<f64>,
    /// What follows its end.
    pub repeat: Repeat,
}

/// When a voice begins again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repeat {
    /// It does not.
    Never,
    /// When the file ends.
    AtItsEnd,
    /// After so many milliseconds, with its video.
    Every(f64),
}

/// Mixes voices.
pub struct Mixer {
    rate: u32,
    parts: Vec<Part>,
    scratch: Vec<Stereo>,
}

struct Part {
    voice: Voice,
    lap_ms: Option<f64>,
    track: Result<Track, VideoError>,
}

/// The length of a file's sound.
pub fn duration_ms(path: &Path) -> Result<u64, VideoError> {
    Container::open(path, Type::Audio)?.measure_ms()
}

impl Mixer {
    /// A silent mixer that makes so many samples a second.
    pub fn new(rate: u32) -> Self {
        Self { rate, parts: Vec::new(), scratch: Vec::new() }
    }

    /// Changes the voices. One that differs only in its end carries on undisturbed, and one that failed is tried again.
    pub fn set(&mut self, voices: &[Voice]) {
        let mut old = std::mem::take(&mut self.parts);
        old.retain(|part| part.track.is_ok());
        for voice in voices {
            // Opening a long file again, because the clock has been set, would leave a gap.
            let is_like = |part: &Part| (&part.voice.path, part.voice.repeat) == (&voice.path, voice.repeat);
            let same = old.iter().position(|part| is_like(part) && part.voice.origin_ms == voice.origin_ms);
            self.parts.push(match same.or_else(|| old.iter().position(is_like)) {
                Some(index) => Part { voice: voice.clone(), ..old.swap_remove(index) },
                None => Part::open(voice.clone(), self.rate),
            });
        }
    }

    /// Why some voices cannot be played. A video that has no sound is no fault.
    pub fn faults(&self) -> impl Iterator<Item = &VideoError> {
        let faults = self.parts.iter().filter_map(|part| part.track.as_ref().err());
        faults.filter(|cause| !matches!(cause, VideoError::NoTrack(_)))
    }

    /// Writes the mix from the timeline's sample `first` on, at a volume from 0 to 1.
    pub fn fill(&mut self, first: i64, volume: f32, mix: &mut [Stereo]) {
        let samples = |ms: f64| (ms * f64::from(self.rate) / 1e3).round() as i64;
        mix.fill([0.0; 2]);
        for Part { voice, lap_ms, track } in &mut self.parts {
            let Ok(playing) = track else { continue };
            let (origin, until) = (samples(voice.origin_ms), voice.until_ms.map_or(i64::MAX, samples));
            let (mut at, end) = (first.max(origin), until.min(first + mix.len() as i64));
            while at < end {
                // Each lap is placed by itself, so that rounding its length to samples never adds up.
                let (lap_start, lap_end) = lap_ms.map_or((origin, end), |lap_ms| {
                    let lap = (((at - origin) as f64 + 0.5) / f64::from(self.rate) * 1e3 / lap_ms).floor();
                    (origin + samples(lap * lap_ms), origin + samples((lap + 1.0) * lap_ms))
                });
                self.scratch.resize((lap_end.clamp(at + 1, end) - at) as usize, [0.0; 2]);
                if let Err(cause) = playing.read((at - lap_start).max(0), &mut self.scratch) {
                    *track = Err(cause);
                    break;
                }
                for (sum, sample) in mix[(at - first) as usize..].iter_mut().zip(&self.scratch) {
                    let from_edge = (at - origin).min(until.saturating_sub(at));
                    let gain = (from_edge as f32 / samples(RAMP_MS) as f32).min(1.0);
                    *sum = [0, 1].map(|side| sum[side] + sample[side] * gain);
                    at += 1;
                }
            }
        }
        mix.as_flattened_mut().iter_mut().for_each(|sample| *sample = (*sample * volume).clamp(-1.0, 1.0));
    }
}

impl Part {
    fn open(voice: Voice, rate: u32) -> Self {
        let lap_ms = match voice.repeat {
            Repeat::Never => Ok(None),
            Repeat::AtItsEnd => duration_ms(&voice.path).map(|ms| Some(ms as f64)),
            Repeat::Every(ms) => Ok(Some(ms.max(1.0))),
        };
        match lap_ms {
            Ok(lap_ms) => Self { track: Track::open(&voice.path, rate), lap_ms, voice },
            Err(cause) => Self { track: Err(cause), lap_ms: None, voice },
        }
    }
}
