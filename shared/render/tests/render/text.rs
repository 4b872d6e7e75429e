//! Fitting text, choosing its colour, and choosing its fonts.

use placard_render::{Fonts, Frame, cpu};
use placard_scene::{Rect, Size};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::scenes::*;

fn line(content: &str, style: Value) -> Value {
    scene("white", &[widget("text", [10, 10, 280, 180], with(json!({ "content": content, "fontSize": 30 }), style))])
}

#[test]
fn text_with_no_size_is_large_and_clear_of_the_edges() {
    let widgets = [widget("text", [0, 0, 1920, 1080], json!({ "content": "Good morning" }))];
    let ink = ink(&draw(&json!({ "canvas": { "width": 1920, "height": 1080 }, "widgets": widgets })));
    assert!(ink.w > 1100.0 && ink.x > 90.0 && ink.h < 300.0, "{ink:?}");
    assert!((ink.center().0 - 960.0).abs() < 10.0, "{ink:?}");
}

#[test]
fn pairs_are_kerned() {
    let width = |content| ink(&draw(&line(content, json!({})))).w;
    assert!(width("AVAVAVAV") < width("AAAAVVVV") - 6.0);
}

#[test]
fn letter_spacing_is_in_pixels() {
    let width = |spacing| ink(&draw(&line("HHHHH", json!({ "letterSpacing": spacing })))).w;
    assert_eq!(width(10) - width(0), 40.0);
}

#[test]
fn a_long_word_shrinks_and_is_not_split() {
    let ink = ink(&draw(&line("Donaudampfschifffahrt", json!({ "fontSize": 80 }))));
    assert!(ink.w > 260.0 && ink.w <= 280.0 && ink.h < 30.0, "{ink:?}");
}

#[test]
fn every_kind_of_line_break_makes_the_same_lines() {
    let expected = draw(&line("One\n\nTwo", json!({})));
    for content in ["One\r\n\r\nTwo", "One\r\rTwo", "One\u{2028}\u{2029}Two\n", "O\u{0}ne\n\nTwo"] {
        assert!(draw(&line(content, json!({}))).pixels() == expected.pixels(), "{content:?}");
    }
}

#[test]
fn punctuation_from_another_font_keeps_its_place_in_a_right_to_left_word() {
    // The longer text adds to the shorter at the end that is free to grow.
    for (shorter, longer, align) in [("קפה", "קפה.", "right"), ("قهوة", "قهوة!", "right"), ("A ל", "A צה\"ל", "left")]
    {
        let [shorter, longer] = [shorter, longer].map(|content| draw(&line(content, json!({ "align": align }))));
        let shared = ink(&shorter);
        let columns = shared.x as usize + 2..shared.right() as usize - 2;
        let is_same = |(x, y)| pixel(&shorter, x, y)[0].abs_diff(pixel(&longer, x, y)[0]) < 100;
        assert!(ink(&longer).w > shared.w && columns.flat_map(|x| (0..200).map(move |y| (x, y))).all(is_same));
    }
}

#[test]
fn the_default_colour_reads_on_what_lies_behind() {
    let block = |style| widget("text", [0, 0, 300, 200], with(json!({ "content": "■", "fontSize": 120 }), style));
    let panel = |fill| widget("shape", [0, 0, 300, 200], json!({ "shape": "rect", "fill": fill }));
    let color = |paper, widgets: &[Value]| pixel(&draw(&scene(paper, widgets)), 150, 100);
    let (black, white) = ([0, 0, 0, 255], [255; 4]);
    assert_eq!(color("white", &[block(json!({}))]), black);
    assert_eq!(color("navy", &[block(json!({}))]), white);
    assert_eq!(color("white", &[panel("#111"), block(json!({}))]), white);
    assert_eq!(color("white", &[panel("rgba(0,0,0,0.1)"), block(json!({}))]), black);
    assert_eq!(color("black", &[block(json!({ "backgroundColor": "gold" }))]), black);
}

#[test]
fn text_wraps_alike_at_every_output_size() {
    let scene = line("The quick brown fox jumps over the lazy dog", json!({ "align": "left" }));
    let at = |factor: f64| {
        ink(&cpu::draw(&Frame::settled(&compose_with(&scene, &FONTS, Size::new(300, 200).scaled(factor)))))
    };
    let (small, large) = (at(1.0), at(6.0).scaled(1.0 / 6.0));
    assert!(small.grown(1.5).contains(large) && large.grown(1.5).contains(small), "{small:?} {large:?}");
}

#[test]
fn a_scene_needs_few_fonts_and_looks_the_same_with_only_those() {
    let installed = Fonts::installed();
    assert_eq!(installed.needed_by(&document(&line("Plain", json!({}))), &MEDIA).len(), 1);
    for (content, family, files) in
        [("Café ☕ 欢迎", "Inter", 3), ("שלום ようこそ Ω", "Oswald", 4), ("x", "No such", 1)]
    {
        let scene = line(content, json!({ "fontFamily": family, "fontWeight": 700 }));
        let needed = installed.needed_by(&document(&scene), &MEDIA);
        assert_eq!(needed.len(), files, "{content}");
        let drawn = |fonts| cpu::draw(&Frame::settled(&compose_with(&scene, fonts, Size::new(300, 200))));
        assert!(drawn(&Fonts::new(needed)).pixels() == drawn(&installed).pixels(), "{content}");
    }
}

/// The pixels of a text's ink, wherever its line puts it.
fn letters(fonts: &Fonts, content: &str, style: Value) -> Vec<Vec<[u8; 4]>> {
    let drawn = cpu::draw(&Frame::settled(&compose_with(&line(content, style), fonts, Size::new(900, 600))));
    let Rect { x, y, w, h } = ink(&drawn);
    (y as usize..(y + h) as usize).map(|y| drawn.row(y)[x as usize..][..w as usize].to_vec()).collect()
}

#[test]
fn han_characters_take_the_forms_of_their_region() {
    let installed = Fonts::installed();
    for (content, language, right, wrong) in [
        ("欢迎", None, "SC", "JP"),
        ("直接入骨", None, "SC", "JP"),
        ("歡迎光臨", None, "TC", "SC"),
        ("歓迎します", None, "JP", "SC"),
        ("営業中 直売", None, "JP", "SC"),
        ("直接入骨", Some("ja-JP"), "JP", "SC"),
        ("直接入骨", Some("zh-TW"), "TC", "SC"),
    ] {
        let content = content.replace(' ', "");
        let named = |region| letters(&installed, &content, json!({ "fontFamily": format!("Noto Sans CJK {region}") }));
        let chosen = letters(&installed, &content, json!({ "language": language }));
        assert!(chosen == named(right) && chosen != named(wrong), "{content} {language:?}");
    }
}

#[test]
fn an_uploaded_font_is_offered_first_and_drawn_by_name() {
    let (oswald, others): (Vec<_>, Vec<_>) = placard_media::fonts::bundled()
        .into_iter()
        .partition(|file| Fonts::new(vec![file.clone()]).has_family("Oswald"));
    let own = Fonts::new(others);
    let fonts = own.with_uploaded(oswald.clone());
    assert_eq!(fonts.families(), [vec!["Oswald".to_owned()], own.families()].concat());
    for style in [json!({ "fontFamily": "Oswald" }), json!({})] {
        assert!(letters(&fonts, "Sale שלום", style.clone()) == letters(&FONTS, "Sale שלום", style));
    }
    assert_eq!(fonts.needed_by(&document(&line("Sale", json!({ "fontFamily": "Oswald" }))), &MEDIA), oswald);
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn shrinking_text_stays_in_its_frame(
        content in "[a-z ,.\nWéש1ب]{1,200}", size in 8..300, w in 30..260, h in 20..160,
        align in prop::sample::select(vec!["left", "center", "right", "justify"]),
    ) {
        let config = json!({ "content": content, "fontSize": size, "align": align });
        let ink = ink(&draw(&scene("white", &[widget("text", [20, 20, w, h], config)])));
        // As in CSS, a tail such as that of "j" may reach a little past the line.
        let frame = Rect::new(20.0, 20.0, w as f32, h as f32).grown(1.0 + h as f32 * 0.1);
        prop_assert!(ink.is_empty() || frame.contains(ink), "{ink:?}");
    }

    #[test]
    fn any_text_can_be_drawn(
        content in "(\\PC|\\p{Arabic}|\\p{Thai}|\\p{Cf}|\\p{M}|\\s|\\p{Cc}){0,40}", spacing in -20..20,
        overflow in prop::sample::select(vec!["shrink", "clip", "ellipsis"]),
    ) {
        let drawn = draw(&line(&content, json!({ "overflow": overflow, "letterSpacing": spacing, "fontSize": 70 })));
        prop_assert!(drawn.is_opaque());
    }
}
