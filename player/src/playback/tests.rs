//! Playback, with the time set by hand and a studio that paints each piece one shade of red.

use anyhow::anyhow;
use placard_program::{Easing, Item, Keyframe, Keyframes, Loop, Pose, Validity};
use placard_render::{Composition, cpu};
use placard_scene::Color;

use super::{track::GRACE_MS, *};

pub const SIZE: Size = Size::new(4, 2);
pub const STANDBY: u8 = 1;

/// A loop of one second for each of these shades.
fn show(revision: &str, shades: &[u8]) -> Show {
    let items = shades.iter().map(|shade| Item::new(shade.to_string(), 1000)).collect();
    let piece = |shade: &u8| Piece { id: shade.to_string(), version: 1, material: Material::Unreadable };
    Show {
        revision: Some(revision.into()),
        ..Show::of_own(Loop { anchor_ms: 0, items, sound: None }, shades.iter().map(piece))
    }
}

pub fn playing(show: Show) -> Playback {
    Playback::new(show, Projector::new(|| {}))
}

/// Each piece fades in over 100 ms.
pub fn painted(Order { piece, size }: &Order) -> Result<Composed, Failure> {
    let frames =
        [(0, 0.0), (100, 1.0)].map(|(at_ms, opacity)| Keyframe { at_ms, pose: Pose { opacity, ..Pose::REST } });
    let entrance = Some(Keyframes { easing: Easing::Linear, frames: frames.into() });
    let background = Color([piece.id.parse().unwrap_or(STANDBY), 0, 0, 255]);
    let composition = Composition { entrance, ..Composition::plain(*size, background, Vec::new()) };
    Ok(Composed { composition, faults: Vec::new() })
}

pub fn at(ms: i64) -> Now {
    Now { steady_ms: ms as f64, wall_ms: ms, is_wrong: false }
}

/// Steps until nothing more is ordered, and gives the last step with the ids that were.
pub fn run(playback: &mut Playback, ms: i64, broken: &[&str]) -> (Step, Vec<String>) {
    let mut ordered = Vec::new();
    loop {
        let step = playback.advance(at(ms), SIZE);
        let Some(order) = &step.order else { return (step, ordered) };
        let is_broken = broken.contains(&order.piece.id.as_str());
        playback.deliver(if is_broken { Err(anyhow!("bad").into()) } else { painted(order) }, ms as f64);
        ordered.push(order.piece.id.clone());
    }
}

pub fn shade(step: &Step) -> u8 {
    cpu::draw(step.frame.as_ref().unwrap()).pixels()[0][0]
}

#[test]
fn a_still_picture_never_wakes() {
    let (step, _) = run(&mut playing(show("a", &[100])), 0, &[]);
    assert_eq!((shade(&step), step.wake_ms, step.is_at_rest), (100, None, true));
}

#[test]
fn the_old_picture_stays_until_the_new_one_is_composed_which_then_gets_its_whole_transition() {
    let mut playback = playing(show("a", &[100]));
    run(&mut playback, 0, &[]);
    playback.play(show("b", &[200]), 5000.0);
    let order = playback.advance(at(5000), SIZE).order.unwrap();
    let waiting = playback.advance(at(5500), SIZE);
    assert_eq!((shade(&waiting), waiting.is_at_rest), (100, false));
    playback.deliver(painted(&order), 6000.0);
    assert_eq!(shade(&playback.advance(at(6050), SIZE)), 150);
    assert_eq!(playback.showing().unwrap().revision, "a");
    assert_eq!(shade(&playback.advance(at(6100), SIZE)), 200);
    assert_eq!(playback.showing().unwrap().revision, "b");
}

#[test]
fn a_long_loop_composes_one_item_ahead_and_changes_on_the_beat() {
    let mut playback = playing(show("a", &[100, 200, 30, 40]));
    let (step, ordered) = run(&mut playback, 300, &[]);
    assert_eq!((step.wake_ms, ordered), (Some(1000.0), vec!["100".into(), "200".into()]));
    let (step, ordered) = run(&mut playback, 1050, &[]);
    assert_eq!((shade(&step), ordered.len()), (150, 0));
    assert_eq!(run(&mut playback, 1100, &[]).1, ["30"]);
    assert!(playback.shelf.get(&Order { piece: playback.show.pieces["100"].clone(), size: SIZE }).is_none());
}

#[test]
fn what_tells_the_time_is_composed_again_when_due_or_set_back_with_no_transition() {
    let mut playback = playing(show("a", &[100]));
    let mut renew = |steady_ms: f64, wall_ms: i64| {
        let now = Now { steady_ms, wall_ms, is_wrong: false };
        let meanwhile = playback.advance(now, SIZE);
        let mut composed = painted(meanwhile.order.as_ref()?).unwrap();
        composed.composition.validity = Some(Validity { made_ms: wall_ms, renew_ms: Some(wall_ms + 9000) });
        playback.deliver(Ok(composed), steady_ms);
        Some((meanwhile, playback.advance(now, SIZE)))
    };
    renew(0.0, 50_000).unwrap();
    assert!(renew(8999.0, 58_999).is_none());
    for (steady_ms, wall_ms) in [(9000.0, 59_000), (10_000.0, 20_000)] {
        let (meanwhile, renewed) = renew(steady_ms, wall_ms).unwrap();
        assert_eq!((shade(&meanwhile), shade(&renewed), renewed.is_at_rest), (100, 100, true));
        assert_eq!((renewed.wake_ms, renewed.order.is_none()), (Some(steady_ms + 9000.0), true));
    }
}

#[test]
fn a_short_loop_is_composed_once() {
    let mut playback = playing(show("a", &[10, 20, 30]));
    assert_eq!((0..90).map(|tenth| run(&mut playback, tenth * 100, &[]).1.len()).sum::<usize>(), 3);
}

#[test]
fn the_same_content_in_a_new_program_carries_on() {
    let mut playback = playing(show("a", &[100]));
    run(&mut playback, 0, &[]);
    playback.play(show("b", &[100]), 500.0);
    let (step, ordered) = run(&mut playback, 500, &[]);
    assert_eq!((step.is_at_rest, ordered.len()), (true, 0));
    assert_eq!(playback.showing().unwrap().revision, "b");
}

#[test]
fn a_broken_item_keeps_its_turn_which_the_item_before_it_fills() {
    let mut playback = playing(show("a", &[10, 20, 30, 40]));
    assert_eq!(shade(&run(&mut playback, 1500, &["20"]).0), 10);
    assert_eq!(shade(&run(&mut playback, 1999, &["20"]).0), 10);
    assert_eq!(shade(&run(&mut playback, 2100, &["20"]).0), 30);
    assert_eq!(playback.faults(), ["20: It cannot be shown: bad"]);
    playback.play(show("b", &[10]), 3000.0);
    assert!(playback.faults().is_empty());
}

#[test]
fn with_nothing_to_show_the_standby_card_stands_in() {
    let mut playback = playing(show("a", &[10]));
    assert_eq!(run(&mut playback, 0, &["10"]).0.wake_ms, Some(GRACE_MS));
    assert_eq!(shade(&run(&mut playback, 1000, &["10"]).0), STANDBY);
    assert_eq!(playback.showing(), None);
    assert_eq!(shade(&run(&mut playing(show("a", &[])), 0, &[]).0), STANDBY);
}

#[test]
fn a_file_that_arrives_while_its_scene_is_being_tried_is_not_missed() {
    let mut playback = playing(show("a", &[10]));
    playback.advance(at(0), SIZE);
    let file = BlobHash::of(b"file");
    playback.file_arrived(file);
    playback.deliver(Err(Failure::Lacking(file)), 0.0);
    assert_eq!(playback.advance(at(0), SIZE).order.unwrap().piece.id, "10");
    playback.deliver(Err(Failure::Lacking(file)), 0.0);
    assert_ne!(playback.advance(at(0), SIZE).order.unwrap().piece.id, "10");
}

#[test]
fn a_resized_screen_keeps_its_picture_and_gets_a_sharp_one_with_no_transition() {
    let (mut playback, larger) = (playing(show("a", &[100])), Size::new(8, 8));
    run(&mut playback, 0, &[]);
    let stretched = playback.advance(at(500), larger);
    assert_eq!((shade(&stretched), stretched.frame.unwrap().size, stretched.is_at_rest), (100, larger, false));
    playback.deliver(painted(&stretched.order.unwrap()), 600.0);
    assert!(playback.advance(at(600), larger).is_at_rest);
}
