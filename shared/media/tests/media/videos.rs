//! What a video file holds, and the frame at a given time.

use std::{fs, path::PathBuf, process::Command};

use placard_media::video::{self, Planes, VideoError, VideoInfo};
use placard_scene::Size;
use tempfile::TempDir;

/// Four seconds at 10 frames a second. Each frame's luma is 20 and five times its number.
pub const COUNTING: &str = "-f lavfi -i color=s=64x48:r=10:d=4,format=yuv420p,geq=lum=20+5*N:cb=128:cr=128";
/// With frames out of order, and a key frame each second.
pub const H264: &str = "-c:v libx264 -qp 4 -g 10 -bf 2 -b_strategy 0 -sc_threshold 0";

/// Runs FFmpeg in a folder, with arguments that hold no spaces, and gives the path of the last.
pub fn ffmpeg(folder: &TempDir, arguments: &str) -> PathBuf {
    let words = arguments.split_whitespace();
    let status = Command::new("ffmpeg").args(["-v", "error", "-y"]).args(words.clone()).current_dir(folder).status();
    assert!(status.expect("these tests need `ffmpeg`").success(), "ffmpeg {arguments}");
    folder.path().join(words.last().unwrap())
}

/// The number of a frame of [`COUNTING`].
pub fn number(planes: &Planes) -> u8 {
    (planes.planes()[0].bytes[0] - 18) / 5
}

#[test]
fn the_frame_at_a_time_is_the_same_in_every_container() {
    let folder = TempDir::new().unwrap();
    for ending in [
        format!("{H264} -c:a aac clip.mp4"),
        format!("{H264} -c:a aac clip.mkv"),
        format!("{H264} -c:a aac clip.ts"),
        "-c:v libvpx-vp9 -lossless 1 -g 10 -speed 8 -c:a libopus clip.webm".into(),
        "-c:v mpeg4 -q:v 1 -g 10 -c:a pcm_s16le clip.avi".into(),
    ] {
        // The sound is the longer track, and must not lengthen a lap.
        let path = ffmpeg(&folder, &format!("{COUNTING} -f lavfi -i sine=d=4.5 {ending}"));
        let info = VideoInfo { size: Size::new(64, 48), duration_ms: 4000, has_sound: true };
        assert_eq!(video::probe(&path).unwrap(), info, "{ending}");
        let numbers = [0, 99, 100, 999, 1000, 2950, 3999, u64::MAX].map(|ms| number(&video::still(&path, ms).unwrap()));
        assert_eq!(numbers, [0, 0, 1, 9, 10, 29, 39, 39], "{ending}");
    }
}

#[test]
fn a_variable_frame_rate_is_followed_by_timestamp() {
    let folder = TempDir::new().unwrap();
    let path = ffmpeg(&folder, &format!("{COUNTING} -vf select=lt(n\\,3)+gt(n\\,24) -vsync vfr {H264} clip.mp4"));
    assert_eq!([100, 200, 2499, 2500, 3000].map(|ms| number(&video::still(&path, ms).unwrap())), [1, 2, 2, 25, 30]);
}

#[test]
fn an_mp4_lasts_to_its_last_frame_though_its_track_states_less() {
    let folder = TempDir::new().unwrap();
    for (kept, late) in [("gt(n\\,37)", 38), ("not(mod(n\\,13))", 26)] {
        let path = ffmpeg(&folder, &format!("{COUNTING} -vf select=lt(n\\,10)+{kept} -vsync vfr {H264} clip.mp4"));
        assert_eq!(video::probe(&path).unwrap().duration_ms, 4000, "{kept}");
        assert_eq!([3850, 3950].map(|ms| number(&video::still(&path, ms).unwrap())), [late, 39], "{kept}");
    }
}

#[test]
fn the_frames_that_an_edit_list_trims_off_do_not_lengthen_a_clip() {
    let folder = TempDir::new().unwrap();
    let path = ffmpeg(&folder, &format!("{COUNTING} {H264} clip.mp4"));
    let mut file = fs::read(&path).unwrap();
    let length = file.windows(4).position(|name| name == b"elst").unwrap() + 12;
    file[length..length + 4].copy_from_slice(&2500_u32.to_be_bytes());
    fs::write(&path, file).unwrap();
    assert_eq!(video::probe(&path).unwrap().duration_ms, 2500);
}

#[test]
fn a_turned_clip_with_wide_pixels_is_upright_and_in_its_true_shape() {
    let folder = TempDir::new().unwrap();
    let marked = "-f lavfi -i color=s=96x32:d=0.2,drawbox=w=16:h=8:c=white:t=fill,drawbox=x=80:w=16:h=8:c=red:t=fill";
    ffmpeg(&folder, &format!("{marked} -vf setsar=2 -qp 0 flat.mp4"));
    for degrees in [0, 90, 180, 270] {
        let path = ffmpeg(&folder, &format!("-i flat.mp4 -c copy -metadata:s:v rotate={degrees} clip.mp4"));
        let size = if degrees % 180 == 0 { Size::new(192, 32) } else { Size::new(32, 192) };
        let planes = video::still(&path, 0).unwrap();
        assert_eq!([video::probe(&path).unwrap().size, planes.true_size()], [size; 2]);
        let rows = planes.planes().into_iter().flat_map(|plane| {
            plane.bytes.chunks(plane.stride).flat_map(move |row| &row[..plane.size.width as usize]).copied()
        });
        let by_ffmpeg = fs::read(ffmpeg(&folder, "-i clip.mp4 -frames:v 1 upright.yuv")).unwrap();
        assert!(rows.eq(by_ffmpeg), "{degrees} degrees");
    }
}

#[test]
fn a_playlist_that_is_dressed_as_a_video_reads_nothing() {
    let folder = TempDir::new().unwrap();
    let other = ffmpeg(&folder, &format!("{COUNTING} {H264} other.ts"));
    let hls = format!("#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n", other.display());
    for (name, list) in [("a.mp4", "ffconcat version 1.0\nfile other.ts\n"), ("b.m3u8", &hls), ("c.mp4", &hls)] {
        let path = folder.path().join(name);
        fs::write(&path, list).unwrap();
        assert!(matches!(video::probe(&path), Err(VideoError::UnknownFormat)), "{name}");
        assert!(matches!(video::still(&path, 0), Err(VideoError::UnknownFormat)), "{name}");
    }
}

#[test]
fn a_file_that_is_cut_off_or_is_no_video_is_refused_in_plain_words() {
    let folder = TempDir::new().unwrap();
    let refusal = |file: &[u8]| {
        let path = folder.path().join("http: ünusual name");
        fs::write(&path, file).unwrap();
        video::probe(&path).unwrap_err().to_string()
    };
    for flags in ["+faststart", "-faststart"] {
        let clip = format!("-f lavfi -i testsrc2=s=160x120:r=10:d=4 {H264} -movflags {flags} clip.mp4");
        let whole = fs::read(ffmpeg(&folder, &clip)).unwrap();
        assert!(refusal(&whole[..whole.len() / 2]).contains("cut off"), "{flags}");
        assert!(refusal(&whole[..whole.len() * 9 / 10]).contains("cut off"), "{flags}");
    }
    assert!(refusal(b"").contains("not a video"));
    let cover = "-f lavfi -i sine=d=1 -f lavfi -i color=d=0.04 -map 0 -map 1 -c:v mjpeg song.mp3";
    assert_eq!(refusal(&fs::read(ffmpeg(&folder, cover)).unwrap()), "the file has no video track");
}
