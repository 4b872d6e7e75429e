//! Playing videos. Each test moves its reel on by hand, and waits for the decoder.

use std::{
    fs,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use placard_media::video::{Clip, Reel, Timebase};
use placard_scene::Size;
use tempfile::TempDir;

use crate::videos::{COUNTING, H264, ffmpeg, number};

fn clip(path: PathBuf, repeats: bool) -> Clip {
    Clip { path, duration_ms: 4000.0, repeats, size: None }
}

/// A clock that stands at this time for an hour, however slow the machine is.
fn standing(elapsed_ms: f64) -> Timebase {
    Timebase { at: Instant::now() + Duration::from_secs(3600), elapsed_ms }
}

/// The time and the number of the next frame, unless the reel has ended.
fn step(reel: &mut Reel) -> Option<(f64, u8)> {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !reel.has_ended() && reel.next_ms().is_none() {
        assert!(Instant::now() < deadline, "the reel stands still");
        thread::sleep(Duration::from_millis(1));
    }
    let at_ms = reel.next_ms()?;
    reel.advance(at_ms);
    Some((at_ms, number(&*reel.picture()?)))
}

fn steps(reel: &mut Reel, count: usize) -> Vec<(f64, u8)> {
    std::iter::from_fn(|| step(reel)).take(count).collect()
}

/// Frames as they should come, counted on from lap to lap.
fn counted(frames: std::ops::Range<u32>) -> Vec<(f64, u8)> {
    frames.map(|frame| (f64::from(frame) * 100.0, (frame % 40) as u8)).collect()
}

#[test]
fn a_loop_point_is_one_frame_like_any_other() {
    let folder = TempDir::new().unwrap();
    for name in ["clip.mp4", "clip.mkv", "clip.ts"] {
        let path = ffmpeg(&folder, &format!("{COUNTING} {H264} {name}"));
        let mut reel = Reel::start(clip(path, true), standing(-500.0), || {});
        assert_eq!(steps(&mut reel, 100), counted(0..100), "{name}");
        assert_eq!((reel.dropped(), reel.fault(), reel.decoder().is_some()), (0, None, true));
    }
}

#[test]
fn a_reel_joins_in_the_middle_and_one_that_does_not_repeat_keeps_its_last_frame() {
    let folder = TempDir::new().unwrap();
    let path = ffmpeg(&folder, &format!("{COUNTING} {H264} clip.mp4"));
    let from =
        |elapsed_ms, repeats| steps(&mut Reel::start(clip(path.clone(), repeats), standing(elapsed_ms), || {}), 9);
    assert_eq!(from(400_003_650.0, true), counted(4_000_036..4_000_045));
    assert_eq!(from(3650.0, false), counted(36..40));
    assert_eq!(from(9e9, false), counted(39..40));
}

#[test]
fn frames_come_at_their_own_times_and_at_the_size_that_is_asked_for() {
    let folder = TempDir::new().unwrap();
    let path = ffmpeg(&folder, &format!("{COUNTING} -vf select=lt(n\\,3)+gt(n\\,36) -vsync vfr {H264} clip.mp4"));
    let size = Some(Size::new(101, 75));
    let mut reel = Reel::start(Clip { size, ..clip(path, true) }, standing(0.0), || {});
    assert_eq!(steps(&mut reel, 9), [counted(0..3), counted(37..43)].concat());
    assert_eq!(reel.picture().map(|planes| planes.size()), size);
}

#[test]
fn a_reel_that_has_fallen_behind_catches_up_and_counts_what_it_left_out() {
    let folder = TempDir::new().unwrap();
    let path = ffmpeg(&folder, &format!("{COUNTING} {H264} clip.mp4"));
    let mut reel = Reel::start(clip(path, true), standing(0.0), || {});
    step(&mut reel);
    reel.retime(standing(62_000.0));
    let shown: Vec<_> = std::iter::from_fn(|| step(&mut reel)).take_while(|(at_ms, _)| *at_ms < 62_500.0).collect();
    assert!(shown.len() < 25 && shown.ends_with(&counted(620..625)), "{shown:?}");
    assert_eq!(reel.dropped() + shown.len() as u64, 624);
}

#[test]
fn damage_is_reported_and_the_rest_plays() {
    let folder = TempDir::new().unwrap();
    let path =
        ffmpeg(&folder, &format!("-f lavfi -i testsrc2=s=160x120:r=10:d=4 -vf lutyuv=y=val/2+20 {H264} clip.mp4"));
    let mut file = fs::read(&path).unwrap();
    let middle = file.len() / 2;
    file[middle..middle + 9000].fill(0xff);
    fs::write(&path, file).unwrap();
    let mut reel = Reel::start(clip(path, false), standing(0.0), || {});
    assert_eq!(steps(&mut reel, 99).last().map(|(at_ms, _)| *at_ms), Some(3900.0));
    assert!(reel.fault().unwrap().contains("damaged"));

    let mut reel = Reel::start(clip(folder.path().join("absent"), true), standing(0.0), || {});
    assert_eq!(step(&mut reel), None);
    assert!(reel.fault().unwrap().contains("cannot be read"));
}
