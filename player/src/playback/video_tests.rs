//! Playback of videos, with the time set by hand and real reels.

use std::{
    path::Path,
    process::Command,
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use placard_program::{BlobRef, Item, LayerContent, Loop};
use placard_render::{Bitmap, Composition, Fill, Layer, Video};
use placard_scene::Color;
use tempfile::NamedTempFile;

use super::{stack_tests::ALWAYS, track::CUE_MS, *};

const SIZE: Size = Size::new(16, 16);
const LAP_MS: u32 = 60_000;

/// A loop of a still picture and of a minute's video, which has two frames: black, and from half way, white.
struct Cinema {
    playback: Playback,
    woken: Receiver<()>,
    file: NamedTempFile,
}

impl Cinema {
    fn new(video_turn_ms: u32) -> Self {
        let file = NamedTempFile::new().unwrap();
        let arguments = "-v error -y -f lavfi -i color=s=16x16:r=1/30:d=60,negate=enable=n -f mp4".split(' ');
        assert!(Command::new("ffmpeg").args(arguments).arg(file.path()).status().unwrap().success());
        let turns = [("still", 10_000), ("video", video_turn_ms)];
        let items =
            turns.map(|(id, duration_ms)| Item { content_id: id.into(), duration_ms, fullscreen: false }).into();
        let pieces = turns.map(|(id, _)| Piece { id: id.into(), version: 1, material: Material::Unreadable });
        let (wake, woken) = mpsc::channel();
        let projector = Projector::new(move || wake.send(()).unwrap_or_default());
        Self {
            playback: Playback::new(Show::of_own(Loop { anchor_ms: 0, items, sound: None }, pieces), projector),
            woken,
            file,
        }
    }

    /// Steps until nothing more is ordered.
    fn at(&mut self, ms: u32) -> Step {
        loop {
            let step = self.playback.advance(Now { steady_ms: ms.into(), wall_ms: ms.into(), is_wrong: false }, SIZE);
            let Some(Order { piece, .. }) = &step.order else { return step };
            let zone =
                piece.id.strip_prefix("zone:").map(|name| Layer::new(SIZE.rect(), LayerContent::Zone(name.into())));
            let layers = Vec::from_iter(zone.or_else(|| (piece.id == "video").then(|| video(self.file.path()))));
            let composition = Composition::plain(SIZE, Color::BLACK, layers);
            self.playback.deliver(Ok(Composed { composition, faults: Vec::new() }), ms.into());
        }
    }

    /// Stays at one time until a step passes a test.
    fn once(&mut self, ms: u32, test: impl Fn(&Step) -> bool) -> Step {
        loop {
            let step = self.at(ms);
            if test(&step) {
                return step;
            }
            self.wait();
        }
    }

    fn wait(&self) {
        self.woken.recv_timeout(Duration::from_secs(60)).expect("a reel delivers");
    }
}

fn video(path: &Path) -> Layer {
    let (file, poster) = (BlobRef::of(b"video"), Bitmap::new(Size::new(1, 1), vec![[255, 0, 0, 255]]).into());
    let (duration_ms, turned, path) = (LAP_MS.into(), Rotation::None, Some(path.into()));
    Layer::new(
        SIZE.rect(),
        LayerContent::Video(Video { file, poster, duration_ms, muted: false, r#loop: true, turned, path }),
    )
}

/// Whether the frame of video on screen is the white one, if there is such a frame.
fn is_white(step: &Step) -> Option<bool> {
    let Fill::Video(planes) = &step.frame.as_ref()?.quads.last()?.fill else { return None };
    Some(planes.planes()[0].bytes[0] > 128)
}

#[test]
fn the_next_video_is_decoded_and_its_sound_announced_before_it_is_due() {
    let mut cinema = Cinema::new(20_000);
    let early = cinema.at(0);
    assert_eq!((early.wake_ms, early.score.voices), (Some(10_000.0 - CUE_MS), Vec::new()));
    let [voice] = &cinema.at(8000).score.voices[..] else { panic!("the video has one voice") };
    assert_eq!((voice.origin_ms, voice.until_ms), (10_000.0, Some(30_000.0)));
    cinema.wait();
    let first = cinema.at(10_000);
    assert_eq!((is_white(&first), first.is_at_rest), (Some(false), true));
}

#[test]
fn a_video_across_a_boundary_is_decoded_and_announced_as_early_and_ends_the_sound_before_it() {
    let mut cinema = Cinema::new(LAP_MS);
    let mut show =
        stack_tests::show("a", &[(LevelKind::Cast, 5000..i64::MAX, "video"), (LevelKind::Default, ALWAYS, "still")]);
    let music = BlobRef::of(b"music");
    show.stack.playlists.0.get_mut("still").unwrap().sound = Some(music);
    show.sounds.insert(music.hash, "music".into());
    cinema.playback.play(show, 0.0);
    let times = |step: Step| Vec::from_iter(step.score.voices.iter().map(|voice| (voice.origin_ms, voice.until_ms)));
    assert_eq!(times(cinema.at(0)), [(0.0, None)]);
    assert_eq!(times(cinema.at(3000)), [(0.0, Some(5000.0)), (5000.0, None)]);
    cinema.wait();
    assert_eq!(is_white(&cinema.at(5000)), Some(false));
}

#[test]
fn a_video_in_a_zone_plays_with_its_sound_and_its_scene_waits_for_its_first_frame() {
    let mut cinema = Cinema::new(LAP_MS);
    let show = stack_tests::show("a", &[(LevelKind::Default, ALWAYS, "zone:video"), (LevelKind::None, 0..0, "video")]);
    cinema.playback.play(show, 0.0);
    let first = cinema.once(40_000, |step| step.frame.is_some());
    assert_eq!((is_white(&first), first.score.voices.len()), (Some(true), 1));
}

#[test]
fn a_video_that_is_joined_late_never_shows_its_poster_over_other_content() {
    let mut cinema = Cinema::new(LAP_MS);
    cinema.at(0);
    let has_left_still = |step: &Step| {
        !matches!(step.frame.as_ref().unwrap().quads[..], [placard_render::Quad { fill: Fill::Solid(_), .. }])
    };
    assert_eq!(is_white(&cinema.once(50_000, has_left_still)), Some(true));
}

#[test]
fn a_video_does_not_begin_again_as_its_turn_ends_but_does_in_a_longer_turn() {
    for (turn_ms, holds) in [(LAP_MS + 40, true), (LAP_MS + 5000, false)] {
        let mut cinema = Cinema::new(turn_ms);
        cinema.at(8000);
        cinema.wait();
        cinema.once(10_000 + LAP_MS + 20, |step| is_white(step) == Some(holds));
    }
}

#[test]
fn a_lone_document_keeps_to_its_anchor_and_what_plays_once_starts_when_it_appears() {
    for (repeats, origin_ms) in [(true, 0.0), (false, 5000.0)] {
        let frames = [[0; 4], [255; 4]].map(|pixel| Bitmap::new(Size::new(1, 1), vec![pixel]).into()).into();
        let steps = [0, 1].map(|frame| placard_program::Step { frame: Some(frame), duration_ms: 2000 }).into();
        let pages = LayerContent::Flipbook(placard_program::Flipbook { frames, steps, r#loop: repeats });
        let layers = vec![Layer::new(SIZE.rect(), pages)];
        let composition = Composition::plain(SIZE, Color::BLACK, layers);
        let piece = Piece { id: "pages".into(), version: 1, material: Material::Unreadable };
        let mut playback = Playback::new(Show::of_own(Loop::of_one("pages", 0), [piece]), Projector::new(|| {}));
        let now = Now { steady_ms: 5000.0, wall_ms: 5000, is_wrong: false };
        assert!(playback.advance(now, SIZE).order.is_some());
        playback.deliver(Ok(Composed { composition, faults: Vec::new() }), 5000.0);
        let next_page_in_ms = playback.advance(now, SIZE).frame.unwrap().next_change_ms;
        assert_eq!(next_page_in_ms, Some(2000.0 - (5000.0 - origin_ms) % 2000.0));
    }
}
