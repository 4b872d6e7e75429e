//! The coding, shape and timing of converted videos.

use std::path::Path;

use placard_media::intake::{self, Limits, Role};
use placard_program::Rotation;
use placard_scene::{MediaKind, Size};

use super::{CLIP, Desk, QUARTERS};
use crate::inputs::*;

const TONE: &str = "-f lavfi -i sine=d=1";
const H264: &str = "-c:v libx264 -pix_fmt yuv420p";

/// The times at which frames are shown, in milliseconds.
fn frame_times(desk: &Desk, file: impl AsRef<Path>) -> Vec<i64> {
    let times = desk.probe(file, "v", "packet=pts_time");
    let mut times: Vec<_> = times.iter().map(|time| (time.parse::<f64>().unwrap() * 1000.0).round() as i64).collect();
    times.sort_unstable();
    times
}

#[track_caller]
fn assert_plays_everywhere(desk: &Desk, file: &Path, size: &str, case: &str) {
    let found =
        desk.probe(file, "v", "stream=codec_name,width,height,sample_aspect_ratio,pix_fmt:stream_side_data=rotation");
    assert_eq!(found, [format!("h264,{size},1:1,yuv420p")], "{case}");
    let bytes = desk.read(file);
    let position = |kind: &[u8]| bytes.windows(4).position(|found| found == kind).unwrap();
    assert!(position(b"moov") < position(b"mdat"), "{case}: the index is at the front");
}

#[test]
fn what_every_player_decodes_is_only_remuxed() {
    let desk = Desk::new();
    let frames = |file: &Path| desk.inspect(file, "ffmpeg -v error -i subject -an -fps_mode passthrough -f rawvideo -");
    for (muxer, sound, mime_type) in [
        ("mp4", "aac", "video/mp4"),
        ("mov", "pcm_s16le", "video/quicktime"),
        ("matroska", "libopus", "video/x-matroska"),
        ("mpegts", "ac3 -ac 6", "video/mp2t"),
    ] {
        desk.run(&format!("{CLIP} {TONE} -vf noise=alls=5:allf=t {H264} -c:a {sound} -f {muxer} clip.jpg"));
        let converted = desk.convert("clip.jpg");
        assert_eq!((converted.kind, &*converted.mime_type), (MediaKind::Video, mime_type));
        assert!(converted.duration_ms.unwrap().abs_diff(1000) < 60, "{muxer}: {converted:?}");
        let playable = &converted.files[&Role::Playable];
        assert_eq!(&converted.files[&Role::Web], playable);
        assert_plays_everywhere(&desk, playable, "64,32", muxer);
        assert!(frames(playable) == frames(&desk.path("clip.jpg")), "{muxer}: the very same pixels");
        assert!(matches!(&*desk.probe(playable, "a", "stream=codec_name,channels")[0], "aac,1" | "aac,2"), "{muxer}");
    }
}

#[test]
fn any_other_video_becomes_h264_with_aac() {
    let desk = Desk::new();
    for options in [
        "-c:v libx265 -pix_fmt yuv420p10le -f mp4",
        "-c:v libx264 -pix_fmt yuv444p -f mp4",
        "-c:v libvpx-vp9 -pix_fmt yuv420p -f webm",
        "-c:v prores -c:a pcm_s24le -f mov",
        "-c:v mjpeg -q:v 2 -f avi",
        "-c:v libx264 -pix_fmt yuv420p -f avi",
        "-c:v wmv2 -q:v 2 -f asf",
        "-c:v mpeg2video -r 25 -q:v 2 -f vob",
    ] {
        desk.run(&format!("{CLIP} {TONE} {options} clip"));
        let converted = desk.convert("clip");
        let playable = &converted.files[&Role::Playable];
        assert_plays_everywhere(&desk, playable, "64,32", options);
        assert_eq!(desk.probe(playable, "a", "stream=codec_name"), ["aac"], "{options}");
        assert_close(&desk.video_cells(playable, "2x2"), &QUARTERS, 8, options);
        assert!(converted.duration_ms.unwrap().abs_diff(1000) < 250, "{options}: {converted:?}");
    }
}

#[test]
fn a_phone_clip_is_turned_upright_and_leaves_its_location_behind() {
    let desk = Desk::new();
    for (stored, degrees) in [("transpose=cclock", 90), ("hflip,vflip", 180), ("transpose=clock", 270)] {
        desk.run(&format!("{CLIP} -vf {stored} {H264} -metadata location=+48.85+002.29/ clip.mp4"));
        desk.run(&format!("exiftool -overwrite_original -Rotation={degrees} clip.mp4"));
        let converted = desk.convert("clip.mp4");
        assert_eq!(converted.size, Some(Size::new(64, 32)));
        let playable = &converted.files[&Role::Playable];
        assert_plays_everywhere(&desk, playable, "64,32", stored);
        assert_close(&desk.video_cells(playable, "2x2"), &QUARTERS, 8, stored);
        assert_close(&desk.picture_cells(&converted.files[&Role::Poster], "2x2"), &QUARTERS, 8, stored);
        assert!(desk.probe(playable, "v", "format_tags=location").is_empty());
    }
}

#[test]
fn non_square_pixels_give_the_true_shape_also_when_turned() {
    let desk = Desk::new();
    for (degrees, size) in [(0, Size::new(128, 72)), (90, Size::new(72, 128))] {
        desk.run(&format!("{CLIP} -vf scale=96:72,setsar=4/3 {H264} clip.mp4"));
        desk.run(&format!("exiftool -overwrite_original -Rotation={degrees} clip.mp4"));
        let converted = desk.convert("clip.mp4");
        assert_eq!(converted.size, Some(size));
        let sides = format!("{},{}", size.width, size.height);
        assert_plays_everywhere(&desk, &converted.files[&Role::Playable], &sides, "anamorphic");
    }
}

#[test]
fn odd_sizes_have_no_skew_and_no_green_edge() {
    let desk = Desk::new();
    for (size, codec, stored) in
        [(Size::new(321, 241), "libvpx-vp9", "322,242"), (Size::new(854, 480), "libx264", "854,480")]
    {
        let scale = format!("scale={}:{}:flags=neighbor,setsar=1", size.width, size.height);
        desk.run(&format!("{CLIP} -vf {scale} -c:v {codec} -pix_fmt yuv420p clip.mkv"));
        let converted = desk.convert("clip.mkv");
        assert_eq!(converted.size, Some(size));
        assert_plays_everywhere(&desk, &converted.files[&Role::Playable], stored, codec);
        assert_close(&desk.video_cells(&converted.files[&Role::Playable], "2x2"), &QUARTERS, 8, codec);
        desk.run("convert frame.png -gravity SouthEast -crop 1x1+0+0 +repage corner.png");
        assert_close(&desk.picture_cells("corner.png", "1x1"), &[WHITE], 8, codec);
    }
}

#[test]
fn interlaced_video_gets_a_whole_frame_for_each_field() {
    let desk = Desk::new();
    // A bar that moves 4 pixels from one field to the next.
    let moving = "color=s=128x64:r=50:d=0.4,geq=lum='if(lt(X,8+4*N),235,16)':cb=128:cr=128,interlace=lowpass=0";
    for codec in ["libx264 -f mp4", "mpeg2video -q:v 2 -f mpegts"] {
        desk.run(&format!("ffmpeg -v error -y -f lavfi -i \"{moving}\" -flags +ilme+ildct -top 1 -c:v {codec} clip"));
        let playable = desk.playable("clip");
        assert_eq!(desk.probe(&playable, "v", "stream=field_order"), ["progressive"]);
        assert_eq!(frame_times(&desk, &playable), (0..20).map(|n| n * 20).collect::<Vec<_>>(), "{codec}");
        let frames = desk.inspect(&playable, "ffmpeg -v error -i subject -pix_fmt gray -f rawvideo -");
        for (n, frame) in frames.chunks(128 * 64).enumerate().take(18).skip(2) {
            let widths = [30, 31].map(|y| frame[y * 128..][..128].iter().filter(|level| **level > 128).count());
            assert_eq!(widths, [8 + 4 * n; 2], "{codec}, frame {n}");
        }
    }
}

#[test]
fn a_variable_frame_rate_keeps_its_times_and_the_sound_stays_in_step() {
    let desk = Desk::new();
    let times = [0, 33, 67, 500, 517, 1000, 1050, 1900];
    let choice = times.map(|time| format!("eq(n,{time})")).join("+");
    // The sound starts late, lacks a stretch, and beeps as the frame at one second appears.
    let beep = "aevalsrc='sin(2000*t)*between(t,1,1.1)':d=2:n=441,aselect='gte(t,0.3)*not(between(t,0.5,0.8))'";
    for codec in ["libx264", "libvpx-vp9"] {
        desk.run(&format!(
            "ffmpeg -v error -y -f lavfi -i \"testsrc=s=64x32:r=1000:d=2,select='{choice}'[out0];{beep}[out1]\" \
             -fps_mode vfr -c:v {codec} -pix_fmt yuv420p -c:a pcm_s16le clip.mkv"
        ));
        let mut converted = desk.convert("clip.mkv");
        assert!((1901..2100).contains(&converted.duration_ms.unwrap()), "{codec}: {converted:?}");
        let playable = converted.files.remove(&Role::Playable).unwrap();
        assert_eq!(frame_times(&desk, &playable), times, "{codec}");
        let onset = desk.loudness(&playable).iter().position(|level| *level > 0.3).unwrap();
        assert!(onset.abs_diff(100) <= 2, "{codec}: the beep comes after {onset} hundredths");
    }
}

#[test]
fn a_recording_that_starts_with_sound_alone_starts_at_its_first_frame() {
    let desk = Desk::new();
    let beep = "-f lavfi -i \"aevalsrc='sin(2000*t)*between(t,1.5,1.6)':d=2\"";
    for codec in ["libx264 -c:a aac -f mpegts", "libvpx -f webm"] {
        desk.run(&format!("{CLIP} {beep} -vf setpts=PTS+1/TB -fps_mode vfr -pix_fmt yuv420p -c:v {codec} clip"));
        let playable = desk.playable("clip");
        assert_eq!(frame_times(&desk, &playable), (0..10).map(|n| n * 100).collect::<Vec<_>>(), "{codec}");
        let onset = desk.loudness(&playable).iter().position(|level| *level > 0.3).unwrap();
        assert!(onset.abs_diff(50) <= 2, "{codec}: the beep comes after {onset} hundredths");
    }
}

#[test]
fn more_frames_than_a_screen_shows_are_thinned_out() {
    let desk = Desk::new();
    desk.run(&format!("{CLIP} -r 240 {H264} clip.mp4"));
    let times = frame_times(&desk, desk.playable("clip.mp4"));
    assert_eq!((times.len(), times[30]), (60, 500));
}

#[test]
fn a_large_video_gets_a_web_copy_inside_1920_by_1080() {
    let desk = Desk::new();
    for (size, codec, playable, web) in [
        ("2560:1280", "libx264", "2560,1280", "1920,960"),
        ("1080:1920", "mpeg4 -q:v 2", "1080,1920", "608,1080"),
        ("5120:640", "libx264", "4096,512", "1920,240"),
    ] {
        desk.run(&format!(
            "{CLIP} -frames:v 2 -vf scale={size}:flags=neighbor,setsar=1 -pix_fmt yuv420p -c:v {codec} clip.mp4"
        ));
        let files = desk.convert("clip.mp4").files;
        assert_plays_everywhere(&desk, &files[&Role::Playable], playable, size);
        assert_plays_everywhere(&desk, &files[&Role::Web], web, size);
        assert_close(
            &desk.video_cells(&files[&Role::Web], "2x2"),
            &desk.video_cells(&files[&Role::Playable], "2x2"),
            4,
            size,
        );
    }
}

#[test]
fn a_turned_copy_is_turned_clockwise_and_keeps_its_sound() {
    let desk = Desk::new();
    desk.run(&format!("{CLIP} {TONE} {H264} clip.mp4"));
    let (playable, turned) = (desk.playable("clip.mp4"), desk.path("turned"));
    for (rotation, size, cells) in [
        (Rotation::Quarter, "32,64", [BLUE, RED, WHITE, GREEN]),
        (Rotation::Half, "64,32", [WHITE, BLUE, GREEN, RED]),
        (Rotation::ThreeQuarters, "32,64", [GREEN, WHITE, RED, BLUE]),
    ] {
        intake::turn(&playable, rotation, &turned).unwrap();
        assert_plays_everywhere(&desk, &turned, size, size);
        assert_close(&desk.video_cells(&turned, "2x2"), &cells, 8, size);
        assert_eq!(frame_times(&desk, &turned), frame_times(&desk, &playable));
        assert_eq!(desk.loudness(&turned), desk.loudness(&playable));
    }
    for (upright, size) in [("1080:1920", "1920,1080"), ("1920:1080", "608,1080")] {
        desk.run(&format!("{CLIP} -frames:v 1 -vf scale={upright},setsar=1 {H264} clip.mp4"));
        intake::turn(&desk.playable("clip.mp4"), Rotation::Quarter, &turned).unwrap();
        assert_plays_everywhere(&desk, &turned, size, upright);
    }
}

#[test]
fn the_poster_is_the_first_frame_and_the_thumbnail_a_later_one() {
    let desk = Desk::new();
    desk.run(&format!("{CLIP} -vf fade=in:0:2:color=blue {H264} clip.mp4"));
    let files = desk.convert("clip.mp4").files;
    assert_close(&desk.picture_cells(&files[&Role::Poster], "2x2"), &[BLUE; 4], 8, "poster");
    assert_close(&desk.picture_cells(&files[&Role::Thumbnail], "2x2"), &QUARTERS, 8, "thumbnail");
}

#[test]
fn a_video_that_is_cut_off_or_past_the_limit_is_refused() {
    let desk = Desk::new();
    for (name, options) in [
        ("late.mp4", H264),
        ("early.mp4", "-movflags +faststart"),
        ("fragments.mp4", "-g 3 -movflags frag_keyframe+empty_moov"),
        ("a.mkv", H264),
        ("a.webm", "-c:v libvpx"),
        ("a.avi", ""),
        ("a.wmv", ""),
        ("a.ogv", ""),
    ] {
        desk.run(&format!("{CLIP} -vf noise=alls=90:allf=t {options} {name}"));
        desk.assert_cuts_fail(name);
        desk.assert_too_large(name, Limits { max_pixels: 2047, ..Limits::default() }, "64 by 32 pixels");
    }
}

#[test]
fn a_recording_that_states_no_length_is_whole() {
    let desk = Desk::new();
    desk.run(&format!("{CLIP} -c:v libvpx -live 1 -f webm - > recording"));
    assert_eq!(desk.convert("recording").duration_ms, Some(1000));
}
