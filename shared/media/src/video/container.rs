//! One track of a video or sound file, as packets. Times are milliseconds from the file's first frame.

use std::{fs::File, ops::Range, path::Path, sync::Once};

use ffmpeg_next::{
    Codec, Dictionary, Error, Packet, Stream, codec, decoder, ffi,
    format::{self, context::StreamIo, stream::Disposition},
    log,
    media::Type,
    packet,
};

use super::VideoError;

/// Formats that hold their own data. FFmpeg would follow a playlist to other files and to URLs.
const FORMATS: &str = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,mp3,aac,wav,flac,aiff";
/// Farther than any file is long, and well within FFmpeg's microseconds.
const FAR_MS: f64 = 1e12;

/// An open file.
pub struct Container {
    input: format::context::Input,
    track: usize,
    tick_ms: f64,
    /// The file's own time of what counts as 0.
    origin_ms: f64,
    /// The packet that a seek has landed on.
    pending: Option<Packet>,
    /// Whether the last packet read, of any track, was incomplete.
    is_torn: bool,
}

impl Container {
    /// Opens the file's video or sound track.
    pub fn open(path: &Path, kind: Type) -> Result<Self, VideoError> {
        static START: Once = Once::new();
        START.call_once(|| {
            ffmpeg_next::init().expect("it only fills a table of messages");
            // A damaged clip on repeat would fill the log.
            log::set_level(log::Level::Quiet);
        });
        // FFmpeg is given no name and no protocol, so the bytes decide, and it can open nothing itself.
        let options = Dictionary::from_iter([("format_whitelist", FORMATS), ("protocol_whitelist", "none")]);
        let input = format::input_from_stream(StreamIo::from_read_seek(File::open(path)?)?, None, Some(options))
            .map_err(|_| VideoError::UnknownFormat)?;
        let name = if kind == Type::Video { "video" } else { "sound" };
        let track = best(&input, kind).ok_or(VideoError::NoTrack(name))?;
        let origin_ms = best(&input, Type::Video).map_or_else(|| start_ms(&track), |video| start_ms(&video));
        let (track, tick_ms) = (track.index(), tick_ms(&track));
        Ok(Self { input, track, tick_ms, origin_ms, pending: None, is_torn: false })
    }

    /// The open track.
    pub fn track(&self) -> Stream<'_> {
        self.input.stream(self.track).expect("tracks are never removed")
    }

    /// Whether the file has a sound track.
    pub fn has_sound(&self) -> bool {
        best(&self.input, Type::Audio).is_some()
    }

    /// FFmpeg's usual decoder for the track.
    pub fn codec(&self) -> Result<Codec, VideoError> {
        let id = self.track().parameters().id();
        decoder::find(id).ok_or(VideoError::NoDecoder(id.name()))
    }

    /// The settings of a decoder for the track.
    pub fn decoder(&self) -> Result<decoder::Decoder, VideoError> {
        let mut decoder = codec::Context::from_parameters(self.track().parameters())?.decoder();
        decoder.set_packet_time_base(self.track().time_base());
        Ok(decoder)
    }

    /// The usual time from one video frame to the next.
    pub fn frame_ms(&self) -> f64 {
        let rates = [self.track().avg_frame_rate(), self.track().rate()].map(f64::from);
        1e3 / rates.into_iter().find(|rate| (0.01..=1000.0).contains(rate)).unwrap_or(25.0)
    }

    /// The time of one of the track's timestamps.
    pub fn time_ms(&self, timestamp: i64) -> f64 {
        // Rounding to microseconds keeps a frame that is due at 100 ms from coming out a hair later.
        ((timestamp as f64 * self.tick_ms - self.origin_ms) * 1e3).round() / 1e3
    }

    /// The track's next packet.
    pub fn packet(&mut self) -> Option<Packet> {
        // A demuxer can get past some damage, but may also stay stuck on it.
        let mut patience = 100;
        while self.pending.is_none() {
            let mut packet = Packet::empty();
            match packet.read(&mut self.input) {
                Ok(()) => {
                    self.is_torn = packet.is_corrupt();
                    self.pending = Some(packet).filter(|packet| packet.stream() == self.track && packet.size() > 0);
                }
                Err(Error::InvalidData) if patience > 0 => patience -= 1,
                Err(_) => break,
            }
        }
        self.pending.take()
    }

    /// Goes to the last key frame that is not after `at_ms`, or else to the first, and gives its time.
    pub fn seek(&mut self, at_ms: f64) -> Result<f64, VideoError> {
        // Formats with no index land near the time, which may be past the key frame.
        let (at_ms, mut back_ms) = (at_ms.min(self.announced_end_ms().unwrap_or(FAR_MS)), 0.0);
        loop {
            let is_first = at_ms - back_ms <= 0.0;
            let key = self.jump(if is_first { -1e4 } else { at_ms - back_ms }).then(|| self.key_packet()).flatten();
            if let Some(key) = key {
                let key_ms = key.pts().or(key.dts()).map_or(0.0, |timestamp| self.time_ms(timestamp));
                if is_first || key_ms <= at_ms {
                    self.pending = Some(key);
                    return Ok(key_ms);
                }
            } else if is_first {
                return Err(VideoError::NoFrame);
            }
            back_ms = (back_ms * 4.0).max(500.0);
        }
    }

    /// The track's length. It leaves the position anywhere.
    pub fn measure_ms(&mut self) -> Result<u64, VideoError> {
        let stated_ms = self.track().duration() as f64 * self.tick_ms;
        let format = self.input.format().name().to_owned();
        let end_ms = if format.starts_with("mov") && stated_ms > 0.0 {
            let (is_found, mut end_ms) = (self.jump(stated_ms), None);
            while is_found && let Some(packet) = self.packet() {
                // With B-frames at a variable frame rate, FFmpeg writes a length that ends before the last frames.
                let shows = self.span_ms(&packet);
                let is_late = shows.start >= stated_ms && !is_trimmed_off(&packet);
                end_ms = Some(f64::max(end_ms.unwrap_or(stated_ms), if is_late { shows.end } else { 0.0 }));
            }
            // An index at the front outlasts the data that it names.
            end_ms.filter(|_| !self.is_torn).ok_or(VideoError::CutOff)?
        } else {
            // Other formats state the longest track's length, or a guess, or nothing.
            self.seek(FAR_MS)?;
            let mut end_ms = 0.0_f64;
            while let Some(packet) = self.packet() {
                let ends_ms = self.span_ms(&packet).end;
                // An MP3 is filled up with silence, which would be a gap each time that it repeats.
                if let Some(padding) = padding(&packet).filter(|_| format == "mp3") {
                    end_ms = ends_ms - f64::from(padding) * 1e3 / f64::from(self.decoder()?.audio()?.rate());
                    break;
                }
                end_ms = end_ms.max(ends_ms);
            }
            end_ms
        };
        Ok((end_ms.round() as u64).max(1))
    }

    fn span_ms(&self, packet: &Packet) -> Range<f64> {
        let length_ms = if packet.duration() > 0 { packet.duration() as f64 * self.tick_ms } else { self.frame_ms() };
        let start_ms = packet.pts().or(packet.dts()).map_or(0.0, |at| self.time_ms(at));
        start_ms..start_ms + length_ms
    }

    fn announced_end_ms(&self) -> Option<f64> {
        (self.input.duration() > 0).then(|| self.input.duration() as f64 / 1e3)
    }

    fn jump(&mut self, at_ms: f64) -> bool {
        let micros = ((at_ms + self.origin_ms) * 1e3) as i64;
        self.pending = None;
        if at_ms < 0.0 { self.input.seek(micros, ..) } else { self.input.seek(micros, ..micros) }.is_ok()
    }

    fn key_packet(&mut self) -> Option<Packet> {
        std::iter::from_fn(|| self.packet()).find(Packet::is_key)
    }
}

/// A song's cover art is not a video.
fn best(input: &format::context::Input, kind: Type) -> Option<Stream<'_>> {
    input.streams().best(kind).filter(|track| !track.disposition().contains(Disposition::ATTACHED_PIC))
}

/// Whether an edit list leaves the packet out, as in a clip that a phone has trimmed.
#[expect(unsafe_code, reason = "the wrapper's `Flags` lacks this one")]
fn is_trimmed_off(packet: &Packet) -> bool {
    // SAFETY: the pointer is to the packet that is borrowed.
    unsafe { (*packet::Ref::as_ptr(packet)).flags & ffi::AV_PKT_FLAG_DISCARD != 0 }
}

/// How many samples at a packet's end are not part of the sound, if any.
fn padding(packet: &Packet) -> Option<u32> {
    let skip = packet.side_data().find(|data| data.kind() == packet::side_data::Type::SkipSamples)?;
    Some(u32::from_le_bytes(skip.data().get(4..8)?.try_into().ok()?)).filter(|samples| *samples > 0)
}

fn tick_ms(track: &Stream<'_>) -> f64 {
    f64::from(track.time_base()) * 1e3
}

fn start_ms(track: &Stream<'_>) -> f64 {
    if track.start_time() == ffi::AV_NOPTS_VALUE { 0.0 } else { track.start_time() as f64 * tick_ms(track) }
}
