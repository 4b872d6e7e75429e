//! From packets to timed frames, in hardware for as long as that works and in software from then on.

use std::{num::NonZero, thread};

use ffmpeg_next::{Dictionary, Discard, Error, decoder, error::EAGAIN, frame, threading};

use super::{
    SOFTWARE, VideoError,
    container::Container,
    hardware::{self, Accelerator},
};

/// The largest picture that is decoded: 8192 by 8192.
const MAX_PIXELS: &str = "67108864";
/// The pixels in a millisecond of 1080p at 30 frames a second, and a little more.
const LIGHT_WORK: f64 = 65_000.0;

/// A frame in memory.
pub struct Timed {
    pub frame: frame::Video,
    /// When it appears.
    pub at_ms: f64,
}

/// Decodes a video track.
pub struct Decoder {
    container: Container,
    codec: decoder::Opened,
    /// The way in use, unless that is software, and those to try after it.
    accelerators: Vec<Accelerator>,
    /// The time of the last frame given out, or before there is one, of the key frame that comes first.
    position_ms: f64,
    has_given: bool,
    is_draining: bool,
    has_met_damage: bool,
}

impl Decoder {
    /// Opens the first of these accelerators that will, or else the software decoder.
    pub fn open(container: Container, mut accelerators: Vec<Accelerator>) -> Result<Self, VideoError> {
        let codec = open_first(&container, &mut accelerators)?;
        Ok(Self {
            container,
            codec,
            accelerators,
            position_ms: 0.0,
            has_given: false,
            is_draining: false,
            has_met_damage: false,
        })
    }

    /// The way in use.
    pub fn name(&self) -> &'static str {
        self.accelerators.first().map_or(SOFTWARE, |way| way.name)
    }

    /// Whether any packet has been left out or patched up.
    pub fn has_met_damage(&self) -> bool {
        self.has_met_damage
    }

    /// Whether to leave out the frames that no other is made from.
    pub fn hurry(&mut self, is_late: bool) {
        self.codec.skip_frame(if is_late { Discard::NonReference } else { Discard::Default });
    }

    /// Goes on from the last key frame that is not after `at_ms`.
    pub fn seek(&mut self, at_ms: f64) -> Result<(), VideoError> {
        (self.position_ms, self.has_given, self.is_draining) = (self.container.seek(at_ms)?, false, false);
        match self.accelerators.first() {
            // FFmpeg's V4L2 decoders cannot be flushed.
            Some(Accelerator { device: None, .. }) => self.codec = open_first(&self.container, &mut self.accelerators)?,
            _ => self.codec.flush(),
        }
        Ok(())
    }

    /// The next frame, until the track ends. Each is later than the one before.
    pub fn next(&mut self) -> Result<Option<Timed>, VideoError> {
        // A decoder that fails without taking a packet must not be asked for ever.
        let mut patience = 1000;
        loop {
            match self.receive() {
                Ok(Some(frame)) => {
                    let guess_ms = self.position_ms + if self.has_given { self.container.frame_ms() } else { 0.0 };
                    let at_ms = frame.timestamp().map_or(guess_ms, |timestamp| self.container.time_ms(timestamp));
                    if at_ms > self.position_ms || !self.has_given {
                        (self.position_ms, self.has_given) = (at_ms, true);
                        return Ok(Some(Timed { frame, at_ms }));
                    }
                }
                Ok(None) if self.has_given || self.accelerators.is_empty() => return Ok(None),
                Ok(None) => self.fall_back(Error::Eof)?,
                Err(cause) if !self.accelerators.is_empty() => self.fall_back(cause)?,
                Err(cause) if patience == 0 => return Err(cause.into()),
                Err(_) => (self.has_met_damage, patience) = (true, patience - 1),
            }
        }
    }

    fn receive(&mut self) -> Result<Option<frame::Video>, Error> {
        let mut frame = frame::Video::empty();
        loop {
            match self.codec.receive_frame(&mut frame) {
                Ok(()) => break,
                Err(Error::Other { errno: EAGAIN }) if !self.is_draining => match self.container.packet() {
                    Some(packet) => self.codec.send_packet(&packet)?,
                    None => {
                        self.is_draining = true;
                        self.codec.send_eof()?;
                    }
                },
                Err(Error::Eof | Error::Other { errno: EAGAIN }) => return Ok(None),
                Err(cause) => return Err(cause),
            }
        }
        self.has_met_damage |= frame.has_decode_errors();
        let fetched = hardware::fetch(&frame)?;
        // Given a profile that its device lacks, FFmpeg decodes in software by itself, but on one thread.
        if fetched.is_none() && self.accelerators.first().is_some_and(|way| way.device.is_some()) {
            return Err(Error::DecoderNotFound);
        }
        Ok(Some(fetched.unwrap_or(frame)))
    }

    /// Gives up on the accelerator in use. The next way starts at a key frame, and what has been given out is skipped.
    fn fall_back(&mut self, cause: Error) -> Result<(), VideoError> {
        let failed = self.accelerators.remove(0);
        tracing::debug!("{} failed at {} ms: {cause}", failed.name, self.position_ms);
        self.codec = open_first(&self.container, &mut self.accelerators)?;
        self.is_draining = false;
        self.container.seek(self.position_ms).map(drop)
    }
}

/// Opens a decoder, and takes the accelerators that would not open off the list.
fn open_first(container: &Container, accelerators: &mut Vec<Accelerator>) -> Result<decoder::Opened, VideoError> {
    let options = || Dictionary::from_iter([("max_pixels", MAX_PIXELS)]);
    while let Some(way) = accelerators.first() {
        let mut decoder = container.decoder()?;
        if let Some(device) = way.device {
            device.attach(&mut decoder);
        }
        match decoder.open_as_with(way.codec, options()) {
            Ok(opened) => return Ok(opened),
            Err(cause) => tracing::debug!("{} does not open: {cause}", way.name),
        }
        accelerators.remove(0);
    }
    let mut decoder = container.decoder()?;
    decoder.set_threading(threading::Config {
        kind: threading::Type::Frame,
        ..threading::Config::count(threads(container))
    });
    Ok(decoder.open_as_with(container.codec()?, options())?)
}

/// Each thread costs a frame of memory and some time, so light work gets few, and leaves a core to the compositor.
fn threads(container: &Container) -> usize {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let (width, height, _) = hardware::geometry(&container.track());
    let is_light = f64::from(width) * f64::from(height) / container.frame_ms() <= LIGHT_WORK;
    if is_light { (cores - 1).clamp(1, 3) } else { cores.min(8) }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use ffmpeg_next::{codec::Id, media::Type};

    use super::*;

    /// Software decoders stand in for hardware: one that does not open for this track, and the right one.
    #[test]
    fn a_decoder_that_fails_in_mid_stream_is_replaced_and_no_frame_is_lost_or_repeated() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let arguments = "-v error -y -f lavfi -i testsrc2=s=64x48:r=10:d=3 -c:v libx264 -g 10 -f mp4".split(' ');
        assert!(Command::new("ffmpeg").args(arguments).arg(file.path()).status().unwrap().success());
        let way = |name, id| Accelerator { name, codec: decoder::find(id).unwrap(), device: None };
        let open = |ways| Decoder::open(Container::open(file.path(), Type::Video).unwrap(), ways).unwrap();
        let (mut plain, mut failing) = (open(Vec::new()), open(vec![way("absent", Id::VP8), way("fickle", Id::H264)]));
        for number in 0..30 {
            if number == 14 {
                // From here on it refuses every packet.
                failing.codec = decoder::new().open_as(decoder::find(Id::PNG)).unwrap();
            }
            let (expected, found) = (plain.next().unwrap().unwrap(), failing.next().unwrap().unwrap());
            assert!(found.at_ms == expected.at_ms && found.frame.data(0)[..64] == expected.frame.data(0)[..64]);
            assert_eq!(failing.name(), if number < 14 { "fickle" } else { SOFTWARE });
        }
        assert!(failing.next().unwrap().is_none() && !failing.has_met_damage());
    }
}
