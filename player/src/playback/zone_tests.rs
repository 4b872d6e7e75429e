//! Playback of a scene whose right half is a zone.

use LevelKind::{Cast, Default};
use placard_program::LayerContent;
use placard_render::{Layer, cpu};
use placard_scene::Rect;

use super::{
    stack_tests::{ALWAYS, show},
    tests::{SIZE, at, painted, playing},
    *,
};

/// The shade of the scene that has the zone.
const SCENE: &str = "50";

struct Stage {
    playback: Playback,
    playlist: &'static str,
    lacking: Option<&'static str>,
}

impl Stage {
    /// The scene is cast from a time on, over a shade of 10.
    fn new(from_ms: i64, playlist: &'static str) -> Self {
        let levels = [(Cast, from_ms..i64::MAX, SCENE), (Default, ALWAYS, "10"), (Default, 0..0, playlist)];
        Self { playback: playing(show("a", &levels)), playlist, lacking: None }
    }

    /// Steps until nothing more is ordered. The scene must never be seen with its zone empty.
    fn step(&mut self, ms: i64) -> Step {
        loop {
            let step = self.playback.advance(at(ms), SIZE);
            assert!(step.frame.is_none() || halves(&step) != [50, 50], "the zone is blank at {ms}");
            let Some(order) = &step.order else { return step };
            let mut composed = painted(order).unwrap();
            if order.piece.id == SCENE {
                let zone = LayerContent::Zone(self.playlist.into());
                composed.composition.layers.push(Layer::new(Rect::new(2.0, 0.0, 2.0, 2.0), zone));
            }
            let lacks = self.lacking == Some(&order.piece.id);
            self.playback
                .deliver(if lacks { Err(Failure::Lacking(BlobHash::of(b""))) } else { Ok(composed) }, ms as f64);
        }
    }

    fn sees<const N: usize>(&mut self, times: [i64; N]) -> [[u8; 2]; N] {
        times.map(|ms| halves(&self.step(ms)))
    }
}

fn halves(step: &Step) -> [u8; 2] {
    let picture = cpu::draw(step.frame.as_ref().unwrap());
    [0, 3].map(|x| picture.row(0)[x][0])
}

#[test]
fn a_still_scene_with_a_still_item_never_wakes() {
    let step = Stage::new(0, "100").step(0);
    assert_eq!((halves(&step), step.wake_ms, step.is_at_rest), ([50, 100], None, true));
}

#[test]
fn items_change_with_their_transitions_inside_the_zone() {
    let mut stage = Stage::new(0, "100 200");
    assert_eq!(stage.step(0).wake_ms, Some(1000.0));
    assert_eq!(stage.sees([999, 1050, 1100, 2100]), [[50, 100], [50, 150], [50, 200], [50, 100]]);
    assert_eq!(stage.playback.showing().unwrap().content_id, SCENE);
}

#[test]
fn a_fullscreen_item_arrives_over_the_whole_scene_and_leaves_it_again() {
    let mut stage = Stage::new(0, "100 200!");
    assert_eq!(stage.sees([0, 1050, 1100, 2000]), [[50, 100], [125, 150], [200, 200], [50, 100]]);
    assert_eq!(Stage::new(0, "100 200!").sees([1500]), [[200, 200]]);
}

#[test]
fn a_scene_arrives_with_the_item_that_its_zone_has_reached() {
    let mut stage = Stage::new(5500, "100 200 30 40");
    assert_eq!(stage.sees([0, 3500, 5000, 5550, 5600]), [[10, 10], [10, 10], [10, 10], [30, 105], [50, 200]]);
}

#[test]
fn a_scene_waits_for_its_zones_first_item() {
    let mut stage = Stage { lacking: Some("100"), ..Stage::new(0, "100") };
    assert_eq!(stage.sees([2000]), [[10, 10]]);
    stage.lacking = None;
    stage.playback.file_arrived(BlobHash::of(b""));
    assert_eq!(stage.sees([3000, 3100])[1], [50, 100]);
}

#[test]
fn a_zones_item_is_seen_beside_its_scene_unless_it_covers_that() {
    let mut stage = Stage::new(0, "100 200!");
    let seen = [500, 1500].map(|ms| {
        stage.step(ms);
        let sightings = stage.playback.sightings(ms as f64).into_iter();
        Vec::from_iter(sightings.filter(|it| !it.is_covered).map(|it| it.content_id)).join(" ")
    });
    assert_eq!(seen, ["50 100", "200"]);
}
