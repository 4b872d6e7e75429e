//! A file's sound as stereo samples at one rate, each in the place that its timestamp gives it.

use std::{collections::VecDeque, path::Path};

use ffmpeg_next::{
    ChannelLayout, Dictionary, Error, decoder,
    format::{Sample, sample},
    frame,
    media::Type,
    software::resampling::{self, context::Definition},
};

use super::Stereo;
use crate::video::{VideoError, container::Container};

const FORMAT: Sample = Sample::F32(sample::Type::Packed);
/// Decoders need the packets before a place to get it right.
const RUN_UP_MS: f64 = 150.0;
/// A timestamp that is off by less than this is the container's rounding, and not a gap in the sound.
const JITTER_MS: f64 = 20.0;
/// A place that lies less far ahead than this is reached by decoding, and any other by a seek.
const NEAR_MS: f64 = 1000.0;

/// An open sound track. Places in it are counted in samples.
pub struct Track {
    container: Container,
    decoder: decoder::Audio,
    resampler: Option<resampling::Context>,
    rate: u32,
    /// Decoded samples that have not been read.
    samples: VecDeque<Stereo>,
    /// The place of the first of them, once a timestamp has told it.
    start: Option<i64>,
    /// Where the last read ended.
    position: i64,
    is_draining: bool,
}

impl Track {
    pub fn open(path: &Path, rate: u32) -> Result<Self, VideoError> {
        let container = Container::open(path, Type::Audio)?;
        let decoder = container.decoder()?.open_as(container.codec()?)?.audio()?;
        let samples = VecDeque::new();
        Ok(Self { container, decoder, resampler: None, rate, samples, start: None, position: 0, is_draining: false })
    }

    /// Writes the samples from the place `first` on. Where the track has none, they are silent.
    pub fn read(&mut self, first: i64, out: &mut [Stereo]) -> Result<(), VideoError> {
        if !(self.position..self.position + self.count(NEAR_MS)).contains(&first) {
            self.container.seek(first as f64 / f64::from(self.rate) * 1e3 - RUN_UP_MS)?;
            self.decoder.flush();
            self.samples.clear();
            (self.start, self.resampler, self.is_draining) = (None, None, false);
        }
        self.position = first + out.len() as i64;
        out.fill([0.0; 2]);
        loop {
            if let Some(start) = &mut self.start {
                let passed = (self.position - *start).clamp(0, self.samples.len() as i64);
                for (sample, at) in self.samples.drain(..passed as usize).zip(*start - first..) {
                    if at >= 0 {
                        out[at as usize] = sample;
                    }
                }
                *start += passed;
            }
            if !self.samples.is_empty() {
                return Ok(());
            }
            let Some(frame) = self.next_frame() else { return Ok(()) };
            self.take(frame)?;
        }
    }

    fn count(&self, ms: f64) -> i64 {
        (ms * f64::from(self.rate) / 1e3).round() as i64
    }

    /// A packet that cannot be decoded leaves a gap, which is silent.
    fn next_frame(&mut self) -> Option<frame::Audio> {
        let mut frame = frame::Audio::empty();
        loop {
            match self.decoder.receive_frame(&mut frame) {
                Ok(()) => return Some(frame),
                Err(_) if self.is_draining => return None,
                Err(_) => {}
            }
            let packet = self.container.packet();
            self.is_draining = packet.is_none();
            match packet {
                Some(packet) => self.decoder.send_packet(&packet).unwrap_or_default(),
                None => self.decoder.send_eof().ok()?,
            }
        }
    }

    /// Converts a frame into `samples`, which are empty.
    fn take(&mut self, mut frame: frame::Audio) -> Result<(), VideoError> {
        if frame.channel_layout().is_empty() {
            frame.set_channel_layout(ChannelLayout::default(frame.channels().into()));
        }
        let stated = frame.timestamp().map(|timestamp| self.count(self.container.time_ms(timestamp)));
        let is_off = |stated: &i64| self.start.is_none_or(|start| (stated - start).abs() > self.count(JITTER_MS));
        self.start = stated.filter(is_off).or(self.start).or(Some(self.position));

        let from = Definition { format: frame.format(), channel_layout: frame.channel_layout(), rate: frame.rate() };
        let resampler = match self.resampler.take().filter(|resampler| *resampler.input() == from) {
            Some(resampler) => resampler,
            None => resampler(from, self.rate)?,
        };
        let room = frame.samples() * self.rate as usize / from.rate as usize + 256;
        let mut stereo = frame::Audio::new(FORMAT, room, ChannelLayout::STEREO);
        self.resampler.insert(resampler).run(&frame, &mut stereo)?;
        self.samples.extend(stereo.plane::<(f32, f32)>(0).iter().map(|&sample| Stereo::from(sample)));
        Ok(())
    }
}

fn resampler(from: Definition, rate: u32) -> Result<resampling::Context, Error> {
    // Left alone, FFmpeg plays mono 3 dB down, and lets six channels add up to more than full scale.
    let level =
        if from.channel_layout.channels() == 1 { ("rematrix_volume", "1.41421") } else { ("rematrix_maxval", "1") };
    let Definition { format, channel_layout, rate: from_rate } = from;
    let options = Dictionary::from_iter([level]);
    resampling::Context::get_with(format, channel_layout, from_rate, FORMAT, ChannelLayout::STEREO, rate, options)
}
