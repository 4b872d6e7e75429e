//! Video: what every player decodes is remuxed, and the rest becomes H.264 with AAC. The index is at the front.

mod color;
mod encode;

use std::path::Path;

use placard_program::Rotation;
use placard_scene::{MediaKind, Size};

use super::{
    Converted, Failure, FailureKind, Job, Limits, Result, Role,
    container::Container,
    ffmpeg,
    probe::{Probe, Stream},
    still,
};
use color::Colors;
use encode::Output;

/// The largest playable copy, either way up. It holds both kinds of 4K.
const PLAYABLE: Size = Size::new(4096, 2160);
/// The largest that a TV's browser can be relied on to decode. It is not turned for an upright video.
const WEB: Size = Size::new(1920, 1080);
/// 8K, which is the most that can be converted within the memory limit.
const MAX_FRAME_PIXELS: u64 = 8192 * 4320;
/// A little over 60, which clips that are nominally 60 often average.
const MAX_FRAME_RATE: f64 = 61.0;
const MAX_PLAYABLE_BIT_RATE: f64 = 120e6;
const MAX_WEB_BIT_RATE: f64 = 40e6;

/// Refuses a picture that is too large or that has no size.
pub fn screen(picture: &Stream, limits: Limits) -> Result<()> {
    let (Stream { width, height, .. }, limit) = (picture, limits.max_pixels.min(MAX_FRAME_PIXELS));
    if picture.codec_name.is_empty() {
        return Err(Failure::unknown("a video in a codec that cannot be read; export it as H.264"));
    }
    match u64::from(*width) * u64::from(*height) {
        0 => Err(Failure::corrupt("video")),
        pixels if pixels > limit => {
            let megapixels = (limit as f64 / 1e4).floor() / 100.0;
            let message = format!(
                "the video is {width} by {height} pixels, past the limit of {megapixels} megapixels; export it smaller"
            );
            Err(Failure::new(FailureKind::TooLarge, message))
        }
        _ => Ok(()),
    }
}

pub fn convert(job: Job, probe: &Probe, picture: &Stream, progress: &mut dyn FnMut(f32)) -> Result<Converted> {
    screen(picture, job.limits)?;
    let size = picture.true_size();
    let (playable, mut web) = (job.folder.join("playable.mp4"), job.folder.join("web.mp4"));
    let mut outputs = vec![Output { path: &playable, size: playable_size(size) }];
    let web_output = Output { path: &web, size: even_inside(size, WEB) };
    // Rewriting the colour tags parses the stream more strictly than a decoder does, so a refusal is not final.
    let is_remuxed = plays_everywhere(probe, picture)
        && encode::remux(probe, picture, &playable).is_ok()
        && plays_to_its_end(&playable).unwrap_or(false);
    let has_web_copy = outputs[0].size != web_output.size || is_remuxed && !suits_browsers(probe, picture);
    if is_remuxed {
        outputs.clear();
    }
    if has_web_copy {
        outputs.push(web_output);
    }
    if !outputs.is_empty() {
        encode::transcode(probe, picture, Rotation::None, &outputs, progress)?;
    }
    if !has_web_copy {
        web.clone_from(&playable);
    }

    probe.check_length(&playable, Container::Mp4)?;
    let duration_ms = duration_ms(&playable)?;
    let frame = |options: &[&str], file| {
        ffmpeg::frame(ffmpeg::converting(options, Container::Mp4.demuxer(), file)?, "v:0", "video", job.folder)
    };
    let first = frame(&[], &playable)?;
    // Many clips fade in from black, which would make their thumbnails all alike.
    let later = frame(&["-ss", &format!("{}ms", (duration_ms / 4).min(2000))], &web);
    let converted = Converted::new(MediaKind::Video, probe.container.mime_type(true), playable)
        .with(Role::Web, web)
        .with(Role::Poster, still::poster(&first, job.folder)?)
        .with(Role::Thumbnail, still::thumbnail(later.as_ref().unwrap_or(&first), job.folder)?);
    Ok(Converted { size: Some(size), duration_ms: Some(duration_ms), ..converted })
}

/// Writes a converted video turned clockwise and inside 1920x1080, for a web display that is mounted on its side.
/// Give it the playable file: an upright video then keeps its full 1080x1920, which its web copy has lost.
pub fn turn(video: &Path, rotation: Rotation, out: &Path) -> Result<()> {
    let probe = Probe::of(video, Container::Mp4)?;
    let picture = probe.picture().ok_or_else(|| Failure::corrupt("video"))?;
    let output = Output { path: out, size: even_inside(rotation.apply(picture.true_size()), WEB) };
    encode::transcode(&probe, picture, rotation, &[output], &mut |_| {})
}

fn plays_everywhere(probe: &Probe, picture: &Stream) -> bool {
    probe.container.times_frames()
        && picture.codec_name == "h264"
        && matches!(&*picture.profile, "Constrained Baseline" | "Baseline" | "Main" | "High")
        && matches!(&*picture.pix_fmt, "yuv420p" | "yuvj420p")
        && !picture.is_interlaced()
        && picture.is_stored_true()
        && playable_size(picture.true_size()) == picture.true_size()
        && picture.frame_rate().is_some_and(|rate| rate <= MAX_FRAME_RATE)
        && probe.bit_rate.is_none_or(|rate| rate <= MAX_PLAYABLE_BIT_RATE)
        && Colors::of(picture).is_ordinary()
}

/// As a player measures it, so that a slot of this length holds exactly one round of the loop.
fn duration_ms(playable: &Path) -> Result<u64> {
    Ok(crate::video::probe(playable).map_err(|_| Failure::corrupt("video"))?.duration_ms)
}

/// With B-frames at a variable frame rate, an MP4 can state a length that ends well before its last frame.
/// A TV may believe it.
fn plays_to_its_end(playable: &Path) -> Result<bool> {
    let seconds = Probe::of(playable, Container::Mp4)?.picture().map_or(0.0, Stream::seconds);
    Ok(super::probe::last_frame(playable, seconds)? < seconds + 0.05)
}

/// The decoders of TVs stop at level 4.2, and many take every video for limited range.
fn suits_browsers(probe: &Probe, picture: &Stream) -> bool {
    picture.level <= 42
        && !Colors::of(picture).is_full_range
        && probe.bit_rate.is_none_or(|rate| rate <= MAX_WEB_BIT_RATE)
}

fn playable_size(size: Size) -> Size {
    even_inside(size, if size.height > size.width { PLAYABLE.turned() } else { PLAYABLE })
}

/// The same shape, shrunk if needed to fit `bounds`, with the even sides that 4:2:0 needs.
fn even_inside(size: Size, bounds: Size) -> Size {
    let room = |bound: u32, side: u32| f64::from(bound) / f64::from(side);
    let size = size.scaled(room(bounds.width, size.width).min(room(bounds.height, size.height)).min(1.0));
    Size::new(size.width.next_multiple_of(2), size.height.next_multiple_of(2))
}
