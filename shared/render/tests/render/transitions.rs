//! Entrances, and the change from one scene to the next.

use placard_render::{Composition, Frame, cpu, merge_stills};
use placard_scene::Rect;
use serde_json::{Value, json};

use crate::scenes::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// A scene that is all one colour, over a green background that must never show.
fn filled(color: &str, transitions: Value) -> Composition {
    let panel = widget("shape", [0, 0, 300, 200], json!({ "shape": "rect", "fill": color }));
    merge_stills(compose(&with(scene("lime", &[panel]), json!({ "transitions": transitions }))))
}

fn change(out: Value, r#in: Value, at: f64) -> Option<Frame> {
    Frame::between(&filled("red", json!({ "out": out })), 0.0, &filled("blue", json!({ "in": r#in })), at)
}

#[test]
fn two_fades_cross_without_dipping_whatever_their_lengths() {
    for (out, r#in) in [(600, 600), (100, 600), (600, 100), (0, 600), (600, 0)] {
        for at in [0.0, 150.0, 300.0, 450.0, 599.0] {
            let frame =
                change(json!({ "kind": "fade", "durationMs": out }), json!({ "kind": "fade", "durationMs": r#in }), at);
            let [red, green, blue, _] = pixel(&cpu::draw(&frame.unwrap()), 150, 100);
            assert_eq!((u16::from(red) + u16::from(blue), green), (255, 0), "{out} {in} {at}", in = r#in);
            assert!((f64::from(blue) - at / 600.0 * 255.0).abs() <= 1.0);
        }
    }
}

#[test]
fn slides_and_wipes_move_the_way_that_they_say() {
    let corners = [
        ("left", (299, 100), (0, 100)),
        ("right", (0, 100), (299, 100)),
        ("up", (150, 199), (150, 0)),
        ("down", (150, 0), (150, 199)),
    ];
    for kind in ["slide", "wipe"] {
        for (direction, new, old) in corners {
            let moving = json!({ "kind": kind, "direction": direction });
            for (out, r#in) in
                [(moving.clone(), moving.clone()), (json!({}), moving.clone()), (moving.clone(), json!({}))]
            {
                let drawn = cpu::draw(&change(out, r#in, 217.0).unwrap());
                assert_eq!((pixel(&drawn, new.0, new.1), pixel(&drawn, old.0, old.1)), (BLUE, RED), "{moving}");
                assert!(drawn.pixels().iter().all(|pixel| [RED, BLUE].contains(pixel)), "{moving}");
            }
        }
    }
}

#[test]
fn no_pair_of_transitions_shows_a_frame_of_neither_scene() {
    let kinds = ["none", "fade", "slide", "wipe", "zoom"];
    for (out, r#in) in kinds.iter().flat_map(|out| kinds.map(|r#in| (out, r#in))) {
        for at in (0..1000).step_by(100) {
            let (out, r#in) = (json!({ "kind": out, "durationMs": 200 }), json!({ "kind": r#in, "durationMs": 1000 }));
            let Some(frame) = change(out.clone(), r#in.clone(), at.into()) else { continue };
            let green: usize = cpu::draw(&frame).pixels().iter().map(|pixel| usize::from(pixel[1])).sum();
            assert!(green / 60_000 < 135, "{out} {in} {at}", in = r#in);
        }
    }
}

#[test]
fn a_cut_has_no_frames_between() {
    assert_eq!(change(json!({}), json!({ "kind": "none" }), 0.0), None);
    assert_eq!(change(json!({ "kind": "fade" }), json!({ "kind": "fade" }), 600.0), None);
}

#[test]
fn a_scene_sleeps_until_an_entrance_and_for_good_after_it() {
    let square = widget("shape", [100, 50, 40, 40], json!({ "shape": "rect", "fill": "red" }));
    assert_eq!(Frame::at(&compose(&scene("white", std::slice::from_ref(&square))), 0.0).next_change_ms, None);
    let late = with(square, json!({ "enter": { "kind": "fade", "delayMs": 1000, "durationMs": 500 } }));
    let composition = merge_stills(compose(&scene("white", &[late])));
    let [waiting, moving, done] = [200.0, 1200.0, 1500.0].map(|at| Frame::at(&composition, at));
    assert_eq!([waiting.next_change_ms, moving.next_change_ms, done.next_change_ms], [Some(800.0), Some(0.0), None]);
    assert!(ink(&cpu::draw(&waiting)).is_empty());
    assert_eq!(cpu::damage(&waiting, &moving), Rect::new(100.0, 50.0, 40.0, 40.0));
    assert!(cpu::damage(&done, &Frame::settled(&composition)).is_empty());
}
