//! WebVTT captions: reading them, and drawing them in step with their video.

use placard_media::captions::{self, Cue};
use placard_render::{Composer, Composition, Fonts, Frame, cpu};
use placard_scene::{Rect, Size};
use serde_json::{Value, json};

use crate::{inputs::*, scenes::*};

const SCREEN: Size = Size::new(900, 600);

/// A grey clip of three seconds, with these cues.
fn captioned(cues: &str) -> Folder {
    let folder = Folder::new();
    folder.run("ffmpeg -v error -f lavfi -i color=gray:s=150x100:r=10:d=3 -pix_fmt yuv420p clip.mp4");
    folder.write("clip.vtt", format!("WEBVTT\n\n{cues}"));
    folder
}

fn video(config: Value) -> Value {
    scene("black", &[widget("video", [0, 0, 300, 200], with(json!({ "mediaId": "clip.mp4" }), config))])
}

fn caption(composition: &Composition, elapsed_ms: f64) -> Rect {
    ink(&cpu::draw(&Frame::at(composition, elapsed_ms)))
}

#[test]
fn cues_are_read_as_plain_text() {
    let file = "WEBVTT - Lobby\r\n\r\nNOTE a remark\r\n\r\nSTYLE\r\n::cue { color: red }\r\n\r\nlate\r\n\
        1:00:00.000 --> 1:00:01.500 line:0 align:start\r\n<v Zoë><i>Fish</i> &amp;lt; chips\r\n1 < 2\r\n\r\n\
        00:09.000 --> 00:08.000\r\nbackwards\r\n\r\n00:01,250 --> 00:02,000\r\n<c.loud>Café</c>";
    let cue = |start_ms, end_ms, text: &str| Cue { start_ms, end_ms, text: text.into() };
    let expected = [cue(1250, 2000, "Café"), cue(3_600_000, 3_601_500, "Fish &lt; chips\n1 < 2")];
    let utf16 = format!("\u{feff}{file}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [file.as_bytes().to_vec(), format!("\u{feff}{file}").into(), utf16] {
        assert_eq!(captions::parse(&bytes).unwrap(), expected);
    }
    assert!(captions::parse(b"WEBVTT\n\nHello").unwrap_err().to_string().contains("-->"));
}

#[test]
fn captions_keep_step_with_a_looping_video() {
    let folder = captioned(
        "00:00.500 --> 00:01.500\nHello\n\n00:01.000 --> 00:01.500\nAnd you\n\n00:02.500 --> 00:09.000\nGoodbye for now",
    );
    let [looping, once] =
        [true, false].map(|r#loop| folder.compose_at(&video(json!({ "loop": r#loop })), SCREEN).composition);
    let (hello, both, goodbye) = (caption(&looping, 500.0), caption(&looping, 1000.0), caption(&looping, 2999.0));
    assert!((hello.center().0 - 450.0).abs() <= 1.0 && (560.0..580.0).contains(&hello.bottom()), "{hello:?}");
    assert!((both.h - 2.0 * hello.h).abs() <= 1.0 && goodbye.w > 2.0 * hello.w, "{both:?} {goodbye:?}");
    for round in [0.0, 3000.0, 3_000_000.0] {
        let seen = [0.0, 499.0, 500.0, 1499.0, 1500.0, 2500.0].map(|at| caption(&looping, round + at));
        assert_eq!(seen, [Rect::default(), Rect::default(), hello, both, Rect::default(), goodbye]);
    }
    assert_eq!((caption(&once, 2999.0), caption(&once, 3500.0)), (goodbye, Rect::default()));

    let drawn = cpu::draw(&Frame::at(&looping, 500.0));
    assert!(drawn.pixels().contains(&WHITE) && pixel(&drawn, hello.x as usize + 2, hello.y as usize + 2)[0] < 40);
}

#[test]
fn a_long_caption_stays_inside_its_video() {
    let folder = captioned(&format!("00:00.000 --> 00:03.000\n{}", "Many words that go on. ".repeat(40)));
    let shown = caption(&folder.compose_at(&video(json!({})), SCREEN).composition, 0.0);
    assert!(Rect::new(15.0, 445.0, 870.0, 130.0).contains(shown) && shown.w > 700.0, "{shown:?}");
}

#[test]
fn a_player_is_sent_the_fonts_that_captions_need() {
    let folder =
        captioned("00:00.000 --> 00:01.000\nשלום\n\n00:01.000 --> 00:02.000\n直\n\n00:02.000 --> 00:03.000\nです");
    let local = folder.open(&video(json!({})));
    let scene = local.checked.document.unwrap();
    let needed = local.fonts.needed_by(&scene, &local.media);
    assert_eq!(needed.len(), 3);
    let drawn = |fonts: &Fonts, at| {
        cpu::draw(&Frame::at(&Composer::new(0).compose(&scene, fonts, &local.media, SCREEN, 0).composition, at))
    };
    let (sent, latin) = (Fonts::new(needed.clone()), Fonts::new(needed[..1].to_vec()));
    for at in [0.0, 1000.0] {
        assert!(drawn(&sent, at).pixels() == drawn(local.fonts, at).pixels(), "{at}");
        assert!(drawn(&sent, at).pixels() != drawn(&latin, at).pixels(), "{at}");
    }
}
