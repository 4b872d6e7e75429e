//! Animated GIFs: their timing, and how their frames build on each other.

use placard_render::{Composition, Frame, cpu, merge_stills};
use placard_scene::Rect;
use serde_json::{Value, json};

use crate::{inputs::*, scenes::*};

fn gif(folder: &Folder, arguments: &str, config: Value) -> Composition {
    folder.run(&format!("convert {arguments} a.gif"));
    let config = with(json!({ "mediaId": "a.gif" }), config);
    merge_stills(folder.compose(&scene("black", &[widget("image", [0, 0, 300, 200], config)])))
}

/// Each colour that shows in the middle, and for how long, up to `most` of them.
fn played(composition: &Composition, most: usize) -> Vec<([u8; 4], Option<f64>)> {
    let mut at = Some(0.0);
    let next = || {
        let frame = Frame::at(composition, at?);
        at = at.zip(frame.next_change_ms).map(|(at, wait)| at + wait);
        Some((pixel(&cpu::draw(&frame), 150, 100), frame.next_change_ms))
    };
    std::iter::from_fn(next).take(most).collect()
}

#[test]
fn a_gif_moves_at_its_own_timing_and_tiny_delays_count_as_in_a_browser() {
    let frames = "-size 30x20 -delay 2 xc:red -delay 150 xc:lime -delay 0 xc:blue -delay 1 xc:white -loop 0";
    let expected = [(RED, 20.0), (LIME, 1500.0), (BLUE, 100.0), (WHITE, 100.0), (RED, 20.0), (LIME, 1500.0)];
    assert_eq!(played(&gif(&Folder::new(), frames, json!({})), 6), expected.map(|(color, wait)| (color, Some(wait))));
}

#[test]
fn a_gif_plays_as_often_as_it_asks_and_then_rests_on_its_last_frame() {
    let folder = Folder::new();
    let colors = |frames: &str| -> Vec<_> {
        played(&gif(&folder, &format!("-size 30x20 -delay 10 {frames}"), json!({})), 9)
            .iter()
            .map(|step| step.0)
            .collect()
    };
    assert_eq!(colors("-loop 1 xc:red xc:blue"), [RED, BLUE]);
    assert_eq!(colors("xc:red"), [RED]);
    // The file counts repeats, so a browser plays this one three times.
    folder.run("ffmpeg -v error -filter_complex color=white:s=30x20:r=1:d=1[a];color=black:s=30x20:r=1:d=1[b];[a][b]concat -loop 2 b.gif");
    let thrice = folder.compose(&scene("black", &[widget("image", [0, 0, 300, 200], json!({ "mediaId": "b.gif" }))]));
    let is_white: Vec<_> = played(&thrice, 9).iter().map(|(color, _)| color[0] > 200).collect();
    assert_eq!(is_white, [true, false].repeat(3));
}

#[test]
fn frames_are_disposed_of_as_a_second_decoder_does_it() {
    let folder = Folder::new();
    let frames = "-delay 10 -dispose none -page 300x200+0+0 -size 300x200 xc:red -size 60x60 \
        -dispose previous -page +20+20 xc:lime -dispose background -page +60+60 xc:blue \
        -dispose none -page +100+100 ( pattern:hexagons -transparent white ) \
        -page +270+170 xc:yellow -page +0+0 xc:white -loop 0";
    let composition = gif(&folder, frames, json!({}));
    folder.run("convert a.gif -coalesce -background black -alpha remove -depth 8 +adjoin rgba:whole-%d");
    // Out of order, as a screen that joins late and then starts again would ask for them.
    for frame in [3, 4, 1, 5, 0, 2] {
        let expected = std::fs::read(folder.path(&format!("whole-{frame}"))).unwrap();
        assert!(shown(&composition, frame * 100).pixels().as_flattened() == expected, "frame {frame}");
    }
    assert_eq!([(30, 30), (80, 80)].map(|(x, y)| pixel(&shown(&composition, 300), x, y)), [RED, BLACK]);
}

#[test]
fn a_gif_is_fitted_and_rounded_like_any_picture() {
    let (folder, frames) = (Folder::new(), "-size 20x20 -delay 10 xc:red xc:blue -loop 0");
    let second = |config| shown(&gif(&folder, frames, config), 100);
    assert_eq!(ink(&second(json!({}))), Rect::new(50.0, 0.0, 200.0, 200.0));
    assert!(second(json!({ "fit": "cover" })).pixels().iter().all(|pixel| *pixel == BLUE));
    let blurred = second(json!({ "fit": "blur-fill", "cornerRadius": 40 }));
    assert_eq!([(2, 2), (5, 100), (150, 100)].map(|(x, y)| pixel(&blurred, x, y)), [BLACK, [204, 0, 0, 255], BLUE]);
}

#[test]
fn a_long_gif_holds_three_frames() {
    let folder = Folder::new();
    folder.run("ffmpeg -v error -f lavfi -i testsrc=s=300x200:r=10:d=8 long.gif");
    let composition = gif(&folder, "long.gif", json!({}));
    for at in (0..9000).step_by(100) {
        Frame::at(&composition, at.into());
        assert!(composition.flipbooks()[0].frames.iter().filter(|frame| frame.is_held()).count() <= 3, "{at}");
    }
}
