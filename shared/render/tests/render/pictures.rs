//! Reference pictures, one feature each, that both compositors must match.
//!
//! `UPDATE_REFERENCES=1` rewrites them from the CPU compositor. Look at them before committing.

use std::path::Path;

use placard_media::picture::{self, Picture};
use placard_render::{Bitmap, Fonts, Frame, cpu, encode, merge_stills};
use placard_scene::Size;
use serde_json::{Value, json};

use crate::{scenes::*, tolerance::Difference};

fn text(frame: [i32; 4], content: &str, style: Value) -> Value {
    widget("text", frame, with(json!({ "content": content, "fontSize": 20 }), style))
}

fn rows(lines: &[(&str, Value)]) -> Vec<Value> {
    let pitch = 200 / lines.len() as i32;
    (0..).zip(lines).map(|(i, (content, style))| text([8, i * pitch, 284, pitch], content, style.clone())).collect()
}

/// Six cells, three across.
fn grid(widget_type: &str, configs: [Value; 6]) -> Vec<Value> {
    (0..)
        .zip(configs)
        .map(|(i, config)| widget(widget_type, [10 + i % 3 * 96, 10 + i / 3 * 94, 86, 84], config))
        .collect()
}

fn still_scenes() -> Vec<(&'static str, Value)> {
    let long = "The quick brown fox jumps over the lazy dog, and then it does so again and again.";
    let boxed = |style: Value| with(json!({ "backgroundColor": "#e2e8f0", "padding": 4 }), style);
    let cells = |style: [Value; 3]| -> Vec<_> {
        (0..).zip(style).map(|(i, style)| text([10, 6 + i * 64, 280, 58], long, boxed(style))).collect()
    };
    let sunset = json!({ "from": "#f97316", "to": "#7c3aed", "angle": 135 });
    vec![
        (
            "text-families",
            scene(
                "white",
                &rows(&[
                    ("Inter AVATAR office", json!({})),
                    ("Inter bold italic", json!({ "fontWeight": 700, "italic": true })),
                    ("Source Serif fi ffl", json!({ "fontFamily": "serif" })),
                    ("Playfair Display", json!({ "fontFamily": "Playfair Display", "fontWeight": 800 })),
                    ("OSWALD SPACED", json!({ "fontFamily": "oswald", "letterSpacing": 6, "fontWeight": 900 })),
                    ("JetBrains Mono 0O", json!({ "fontFamily": "monospace", "color": "rgba(200, 0, 0, 0.5)" })),
                ]),
            ),
        ),
        (
            "text-scripts",
            scene(
                "white",
                &rows(&[
                    ("قهوة Latte بسعر 4.50 € فقط", json!({})),
                    ("קפה Latte רק 12 ₪!", json!({ "align": "start", "fontWeight": 700 })),
                    ("आपका स्वागत है, क्षत्रिय", json!({})),
                    ("ยินดีต้อนรับสู่โรงแรม", json!({})),
                    ("Ελληνικά Кириллица Tiếng Việt", json!({ "fontFamily": "Oswald" })),
                ]),
            ),
        ),
        (
            "text-emoji",
            scene(
                "#0f172a",
                &rows(&[
                    ("❤️ ⚠️ ☕ 1️⃣ ❤ ⚠", json!({ "fontSize": 36 })),
                    ("👨‍👩‍👧 🇩🇪 👍🏽 ok", json!({ "fontSize": 48, "italic": true })),
                ]),
            ),
        ),
        (
            "text-overflow",
            scene(
                "white",
                &cells([json!({}), json!({ "overflow": "clip", "fontSize": 26 }), json!({ "overflow": "ellipsis" })]),
            ),
        ),
        (
            "text-align",
            scene(
                "white",
                &cells([
                    json!({ "align": "left", "verticalAlign": "top", "fontSize": 12 }),
                    json!({ "align": "justify", "fontSize": 12, "lineHeight": 1.8 }),
                    json!({ "align": "right", "verticalAlign": "bottom", "fontSize": 12 }),
                ]),
            ),
        ),
        (
            "text-ellipsis",
            scene(
                "white",
                &[
                    text([10, 10, 280, 58], "First\nSecond\nThird", boxed(json!({ "overflow": "ellipsis" }))),
                    text(
                        [10, 74, 280, 34],
                        "مرحبا بكم في فندقنا الجميل على شاطئ البحر",
                        boxed(json!({ "overflow": "ellipsis" })),
                    ),
                    text([10, 114, 120, 80], "ยินดีต้อนรับสู่โรงแรมของเรา", boxed(json!({}))),
                ],
            ),
        ),
        (
            "text-shadow",
            scene(
                "#93c5fd",
                &rows(&[
                    ("Soft", json!({ "fontSize": 72, "fontWeight": 700, "color": "white", "shadow": true })),
                    (
                        "Hard",
                        json!({ "fontSize": 72, "color": "white", "shadow": { "color": "navy", "blur": 0, "offsetX": 4 } }),
                    ),
                ]),
            ),
        ),
        (
            "text-huge",
            scene(
                "white",
                &[
                    text([-300, -400, 700, 900], "g", json!({ "fontSize": 600 })),
                    text([130, -330, 800, 900], "🙂", json!({ "fontSize": 600 })),
                ],
            ),
        ),
        (
            "shapes",
            scene(
                "white",
                &grid(
                    "shape",
                    [
                        json!({ "shape": "rect", "fill": "#2563eb", "cornerRadius": 20 }),
                        json!({ "shape": "rect", "fill": sunset, "stroke": "rgba(0,0,0,0.5)", "strokeWidth": 8, "cornerRadius": 24 }),
                        json!({ "shape": "ellipse", "fill": sunset }),
                        json!({ "shape": "triangle", "fill": "gold", "stroke": "black", "strokeWidth": 6, "cornerRadius": 8 }),
                        json!({ "shape": "line", "strokeWidth": 10, "cornerRadius": 5 }),
                        json!({ "shape": "rect", "fill": { "from": "transparent", "to": "red" }, "cornerRadius": 99 }),
                    ],
                ),
            ),
        ),
        (
            "graphics",
            scene(
                "#14532d",
                &grid(
                    "graphic",
                    [
                        json!({ "graphicId": "arrow-right" }),
                        json!({ "graphicId": "coffee", "color": "gold", "strokeWidth": 1 }),
                        json!({ "graphicId": "wifi", "strokeWidth": 3 }),
                        json!({ "graphicId": "x", "color": "rgba(255,255,255,0.4)", "strokeWidth": 5 }),
                        json!({ "graphicId": "person-wheelchair" }),
                        json!({ "graphicId": "palette", "color": "pink" }),
                    ],
                ),
            ),
        ),
        (
            "images",
            scene(
                "#e2e8f0",
                &grid(
                    "image",
                    [
                        json!({ "mediaId": "photo", "cornerRadius": 12 }),
                        json!({ "mediaId": "photo", "fit": "cover", "cornerRadius": 43 }),
                        json!({ "mediaId": "photo", "fit": "fill" }),
                        json!({ "mediaId": "photo", "fit": "blur-fill", "cornerRadius": 12 }),
                        json!({ "mediaId": "logo" }),
                        json!({ "mediaId": "logo", "fit": "cover" }),
                    ],
                ),
            ),
        ),
        (
            "rotation-and-opacity",
            scene(
                "white",
                &[
                    with(
                        widget("image", [20, 30, 120, 80], json!({ "mediaId": "photo", "cornerRadius": 16 })),
                        json!({ "rotation": 20 }),
                    ),
                    with(
                        widget("shape", [90, 60, 120, 80], json!({ "shape": "rect", "fill": "teal" })),
                        json!({ "rotation": -35, "opacity": 0.6 }),
                    ),
                    with(text([180, 80, 160, 40], "Upright", json!({ "align": "left" })), json!({ "rotation": 90 })),
                    with(
                        text([20, 140, 200, 40], "Half seen", json!({ "backgroundColor": "black" })),
                        json!({ "opacity": 0.5, "rotation": 5 }),
                    ),
                    with(
                        widget("image", [220, -90, 240, 160], json!({ "mediaId": "photo", "cornerRadius": 60 })),
                        json!({ "rotation": 10 }),
                    ),
                ],
            ),
        ),
    ]
}

fn frames() -> Vec<(String, Frame)> {
    let mut frames: Vec<_> =
        still_scenes().iter().map(|(name, scene)| ((*name).to_owned(), Frame::settled(&compose(scene)))).collect();
    let mut add = |name: &str, frame| frames.push((name.to_owned(), frame));

    let card = |paper: &str, word: &str, kind: &str| {
        let word = with(
            text([0, 0, 300, 200], word, json!({ "fontSize": 90 })),
            json!({ "enter": { "kind": "slide", "direction": "up" } }),
        );
        let scene = scene(paper, &[widget("image", [10, 10, 60, 40], json!({ "mediaId": "photo" })), word]);
        merge_stills(compose(&with(
            scene,
            json!({ "transitions": { "in": { "kind": kind }, "out": { "kind": kind } } }),
        )))
    };
    for kind in ["fade", "slide", "wipe", "zoom"] {
        let (old, new) = (card("#fde68a", "Old", kind), card("#1e3a8a", "New", kind));
        add(&format!("transition-{kind}"), Frame::between(&old, 5000.0, &new, 330.0).unwrap());
    }
    let entering: Vec<_> = (0..)
        .zip(["fade", "slide", "wipe", "zoom"])
        .map(|(i, kind)| {
            let label = text([20, 10 + i * 46, 200, 40], kind, json!({ "backgroundColor": "#be123c" }));
            with(label, json!({ "enter": { "kind": kind, "durationMs": 1000 } }))
        })
        .collect();
    add("enter", Frame::at(&compose(&scene("white", &entering)), 300.0));
    let bleeding =
        scene("#334155", &[widget("shape", [-50, 50, 200, 200], json!({ "shape": "ellipse", "fill": "gold" }))]);
    add("fitted-canvas", Frame::settled(&compose_with(&bleeding, &FONTS, Size::new(300, 120))));
    let dark = json!({ "backgroundColor": "#0f172a", "cornerRadius": 12 });
    let timed = [
        widget("clock", [6, 6, 170, 70], with(json!({ "label": "London" }), dark.clone())),
        widget("clock", [184, 4, 112, 112], json!({ "style": "analogue", "showSeconds": true })),
        widget("date", [6, 80, 170, 30], json!({})),
        widget("countdown", [6, 118, 288, 50], json!({ "to": "2030-06-01" })),
        widget("ticker", [6, 172, 288, 24], with(json!({ "label": "News", "items": ["Open late", "Tours"] }), dark)),
    ];
    let now_ms = crate::clocks::ms("2030-05-06T13:47:25Z");
    add("times", Frame::settled(&crate::clocks::made(&scene("white", &timed), now_ms)));
    // Han characters come from the machine; the tests' packages include Noto Sans CJK.
    let han = scene(
        "white",
        &rows(&[
            ("欢迎光临，直骨。", json!({})),
            ("ようこそ、直骨。", json!({ "fontWeight": 700 })),
            ("환영합니다 Hotel", json!({})),
        ]),
    );
    add("text-cjk", Frame::settled(&compose_with(&han, &Fonts::installed(), Size::new(300, 200))));
    frames.extend(crate::days::references());
    frames.extend(crate::lists::references());
    frames
}

pub fn assert_matches_references(compositor: &str, mut draw: impl FnMut(&Frame) -> Bitmap) {
    let mut failures = Vec::new();
    for (name, frame) in frames() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/render/references/{name}.png"));
        let drawn = draw(&frame);
        if compositor == "cpu" && std::env::var_os("UPDATE_REFERENCES").is_some() {
            std::fs::write(&path, encode::png(&drawn)).unwrap();
        }
        let Ok(Picture::Raster(reference)) = picture::decode(&std::fs::read(&path).unwrap(), u64::MAX) else {
            panic!("{name}")
        };
        let difference = Difference::between(&reference.into(), &drawn).expect("the sizes are equal");
        if !difference.is_tolerable() {
            let stem = format!("{}/{name}-{compositor}", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(format!("{stem}.png"), encode::png(&drawn)).unwrap();
            std::fs::write(format!("{stem}-diff.png"), encode::png(&difference.map)).unwrap();
            failures.push(format!("{} pixels differ: {stem}-diff.png", difference.outliers));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_cpu_compositor_matches_the_references() {
    assert_matches_references("cpu", cpu::draw);
}

#[test]
fn merging_still_layers_changes_no_picture() {
    for (name, scene) in still_scenes() {
        let merged = merge_stills(compose(&scene));
        assert_eq!(merged.layers.len(), 1, "{name}");
        assert_eq!(cpu::draw(&Frame::settled(&merged)).pixels(), draw(&scene).pixels(), "{name}");
    }
}

#[test]
fn the_tolerance_notices_one_changed_digit() {
    let price = |content| draw(&scene("white", &[text([0, 0, 300, 200], content, json!({}))]));
    assert!(!Difference::between(&price("4.50"), &price("4.60")).unwrap().is_tolerable());
}
