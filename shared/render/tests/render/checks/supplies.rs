//! Characters that no font has, and pictures with too few pixels.

use placard_scene::FindingType::{ImageUpscaled, MissingGlyph};
use serde_json::json;

use super::{Folder, assert_says, full_hd, photo, text, widget};
use crate::inputs::BLUE;

#[test]
fn characters_that_no_font_has_are_named() {
    let folder = Folder::new();
    let saying = |content: &str| full_hd("white", &[text([100, 100, 1600, 200], content, json!({ "fontSize": 60 }))]);
    let content = "Tea \u{10fffd} and cake\u{200b} \u{378}\u{10fffd}";
    let finding = folder.only(&saying(content), MissingGlyph);
    assert_says(&finding.hint, "Remove U+0378 and U+10FFFD from");
    assert_says(&finding.message, "\"\u{378}\" (U+0378)");
    assert_eq!(finding.field.as_deref(), Some("/content"));
    let codes = finding.hint.split(' ').filter_map(|word| u32::from_str_radix(word.strip_prefix("U+")?, 16).ok());
    let named: Vec<_> = codes.filter_map(char::from_u32).collect();
    folder.assert_clean(&saying(&content.replace(&named[..], "")));

    folder.assert_clean(&saying("a\u{2060}b\u{ad}c\u{fe0f}\u{e0041}\u{200f}\t9\u{202f}€\r\n👩‍👩‍👧 Ελλάδα שלום"));
}

#[test]
fn a_picture_is_upscaled_past_one_and_a_half_times() {
    let folder = Folder::new();
    folder.picture("small.png", (400, 300), |_, _| BLUE);
    let framed =
        |w, h, fit| full_hd("white", &[widget("image", [0, 0, w, h], json!({ "mediaId": "small.png", "fit": fit }))]);
    folder.assert_clean(&framed(600, 450, "cover"));
    folder.mended(&framed(640, 450, "cover"), ImageUpscaled);
    folder.mended(&framed(1200, 300, "fill"), ImageUpscaled);
    folder.mended(&framed(1900, 1000, "contain"), ImageUpscaled);
    // Only the blurred backdrop is enlarged.
    folder.assert_clean(&framed(1920, 400, "blur-fill"));

    let finding = folder.only(&framed(1200, 600, "cover"), ImageUpscaled);
    assert_says(&finding.message, "400 by 300 pixels and is enlarged 3.0 times");
    assert_says(&finding.hint, "a picture of 1200 by 900 pixels");
    folder.picture("small.png", (1200, 900), |_, _| BLUE);
    folder.assert_clean(&framed(1200, 600, "cover"));
}

#[test]
fn a_drawing_is_sharp_at_any_size() {
    let folder = Folder::new();
    folder.write("dot.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><circle r="4"/></svg>"#);
    folder.assert_clean(&full_hd("white", &[photo([0, 0, 1000, 1000], "dot.svg")]));
}
