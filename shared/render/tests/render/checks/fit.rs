//! Text that does not fit, or is too small.

use placard_scene::FindingType::{TextOverflow, TextTooSmall};
use serde_json::{Value, json};

use super::{Folder, assert_says, full_hd, remedies, text, with};

const LONG: &str = "Slow-roasted shoulder of lamb with rosemary potatoes, glazed carrots and mint sauce";

fn alone(w: i32, h: i32, content: &str, config: Value) -> Value {
    full_hd("white", &[text([100, 100, w, h], content, config)])
}

#[test]
fn text_that_shrinks_says_to_what_size() {
    let folder = Folder::new();
    let mut scene = alone(600, 150, LONG, json!({ "fontSize": 80, "padding": 10, "letterSpacing": 3 }));
    scene["widgets"][0]["id"] = json!("dish");
    let finding = folder.mended(&scene, TextOverflow);
    assert_eq!((finding.widget_id.as_deref(), finding.field.as_deref()), (Some("dish"), Some("/content")));
    assert_says(&finding.message, "does not fit at 80 px, and shrank to 3");
    assert_eq!(remedies(&scene, &finding).len(), 2);

    let word = folder.mended(&alone(300, 400, "Donaudampfschiff", json!({ "fontSize": 90 })), TextOverflow);
    assert_says(&word.hint, "`frame.w`");
}

#[test]
fn a_trifling_shrink_and_a_size_of_its_own_choice_are_no_overflow() {
    let folder = Folder::new();
    folder.assert_clean(&alone(900, 112, "Open today", json!({ "fontSize": 100 })));
    folder.mended(&alone(900, 104, "Open today", json!({ "fontSize": 100 })), TextOverflow);
    folder.assert_clean(&alone(600, 150, LONG, json!({})));
}

#[test]
fn text_that_is_cut_says_by_how_much() {
    let folder = Folder::new();
    for overflow in ["clip", "ellipsis"] {
        let config = json!({ "fontSize": 50, "overflow": overflow });
        let finding = folder.mended(&alone(1200, 70, LONG, config.clone()), TextOverflow);
        assert_says(&finding.message, "50 px taller");
        folder.assert_clean(&alone(1200, 120, LONG, config.clone()));
        // The line is taller than the frame, but its letters are not.
        folder.assert_clean(&alone(600, 50, "€12.50\n", config.clone()));
        folder.mended(&alone(600, 24, "€12.50", json!({ "fontSize": 90, "overflow": overflow })), TextOverflow);
    }
}

#[test]
fn text_with_no_room_at_all_is_an_overflow() {
    let folder = Folder::new();
    folder.mended(&alone(400, 60, "Sale", json!({ "fontSize": 40, "padding": 30 })), TextOverflow);
    folder.mended(&alone(0, 0, "Sale", json!({})), TextOverflow);
    folder.assert_clean(&alone(0, 0, " ", json!({})));
}

#[test]
fn the_smallest_size_follows_the_canvas() {
    let folder = Folder::new();
    for (width, height, enough) in [(1920, 1080, 24), (1080, 1920, 24), (3840, 2160, 48), (1280, 720, 16)] {
        let sized = |size: i32| {
            let canvas = json!({ "canvas": { "width": width, "height": height } });
            with(alone(800, 100, "Terms apply", json!({ "fontSize": size })), canvas)
        };
        let finding = folder.mended(&sized(enough - 1), TextTooSmall);
        assert_eq!(finding.hint, format!("Set `fontSize` to {enough}."));
        assert_eq!(finding.field.as_deref(), Some("/fontSize"));
        folder.assert_clean(&sized(enough));
    }
}

#[test]
fn text_that_comes_out_too_small_is_given_the_frame_that_it_needs() {
    let folder = Folder::new();
    assert_says(&folder.mended(&alone(300, 70, LONG, json!({})), TextTooSmall).hint, "`frame.h`");
    let footer = full_hd("white", &[text([0, 1060, 1920, 20], "Terms apply", json!({ "fontSize": 16 }))]);
    assert_eq!(
        folder.mended(&footer, TextTooSmall).hint,
        "Set `fontSize` to 24, `frame.h` to 29 and `frame.y` to 1051."
    );
    let shrunk = alone(300, 70, LONG, json!({ "fontSize": 40 }));
    let findings = folder.findings(&shrunk);
    assert_eq!(findings.iter().map(|finding| finding.r#type).collect::<Vec<_>>(), [TextOverflow, TextTooSmall]);
    findings.iter().flat_map(|finding| remedies(&shrunk, finding)).for_each(|mended| folder.assert_clean(&mended));
}

#[test]
fn ornaments_and_invisible_text_are_not_there_to_be_read() {
    let folder = Folder::new();
    folder.assert_clean(&alone(800, 40, "· · · · ·", json!({ "fontSize": 12, "color": "#eee" })));
    let hidden = with(text([0, 0, 100, 20], LONG, json!({ "fontSize": 30 })), json!({ "opacity": 0 }));
    folder.assert_clean(&full_hd("white", &[hidden]));
}
