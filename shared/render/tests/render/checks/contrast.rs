//! Contrast against what really lies behind the letters.

use placard_scene::FindingType::LowContrast;
use serde_json::{Value, json};

use super::{Folder, assert_says, full_hd, panel, photo, text, widget, with};
use crate::inputs::{BLACK, WHITE};

const ALL: [i32; 4] = [0, 0, 1920, 1080];
const LEFT: [i32; 4] = [60, 400, 800, 200];
const RIGHT: [i32; 4] = [1060, 400, 800, 200];

fn words(frame: [i32; 4], color: &str) -> Value {
    text(frame, "Autumn market", json!({ "fontSize": 90, "fontWeight": 600, "color": color }))
}

fn styled(mut widget: Value, config: Value) -> Value {
    widget["config"] = with(widget["config"].take(), config);
    widget
}

#[test]
fn the_line_lies_at_three_to_one() {
    let folder = Folder::new();
    let finding = folder.mended(&full_hd("white", &[words(LEFT, "#959595")]), LowContrast);
    assert_says(&finding.message, "in #959595 has a contrast of 2.9:1 on the #ffffff behind it");
    assert_eq!(finding.field.as_deref(), Some("/color"));
    folder.assert_clean(&full_hd("white", &[words(LEFT, "#949494")]));
}

#[test]
fn a_photo_counts_only_where_the_letters_lie() {
    let folder = Folder::new();
    folder.picture("halves.png", (1920, 1080), |x, _| if x < 960 { BLACK } else { WHITE });
    let on_photo = |widget| full_hd("black", &[photo(ALL, "halves.png"), widget]);
    folder.assert_clean(&on_photo(words(LEFT, "white")));
    folder.mended(&on_photo(words(RIGHT, "white")), LowContrast);
    // Its frame reaches over the white half, and its letters do not.
    folder.assert_clean(&on_photo(styled(words([60, 400, 1800, 200], "white"), json!({ "align": "left" }))));
    // On black and on white at once, the mean colour would pass.
    folder.mended(&on_photo(words([560, 400, 800, 200], "white")), LowContrast);
}

#[test]
fn a_few_bright_specks_are_no_fault_and_a_busy_picture_asks_for_a_plate() {
    let folder = Folder::new();
    folder.picture("stars.png", (1920, 1080), |x, y| if x % 64 < 10 && y % 48 < 10 { WHITE } else { BLACK });
    folder.assert_clean(&full_hd("black", &[photo(ALL, "stars.png"), words(LEFT, "white")]));
    folder.picture("bars.png", (1920, 1080), |x, _| [BLACK, [119, 119, 119, 255], WHITE][x / 40 % 3]);
    let finding = folder.mended(&full_hd("black", &[photo(ALL, "bars.png"), words(LEFT, "white")]), LowContrast);
    assert_says(&finding.hint, "`backgroundColor`");
}

#[test]
fn gradients_panels_and_a_texts_own_background_count() {
    let folder = Folder::new();
    let fill = json!({ "from": "black", "to": "white", "angle": 90 });
    let gradient = widget("shape", ALL, json!({ "shape": "rect", "fill": fill }));
    folder.assert_clean(&full_hd("white", &[gradient.clone(), words(LEFT, "white")]));
    folder.mended(&full_hd("black", &[gradient, words(RIGHT, "white")]), LowContrast);

    folder.assert_clean(&full_hd("white", &[panel(LEFT, "#00000080"), words(LEFT, "white")]));
    folder.mended(&full_hd("white", &[panel(LEFT, "#00000050"), words(LEFT, "white")]), LowContrast);
    let on = |color| styled(words(LEFT, "white"), json!({ "backgroundColor": color }));
    folder.assert_clean(&full_hd("white", &[on("navy")]));
    folder.mended(&full_hd("black", &[on("gold")]), LowContrast);
}

#[test]
fn opacity_and_a_veil_above_count() {
    let folder = Folder::new();
    let faded = |opacity| full_hd("white", &[with(words(LEFT, "black"), json!({ "opacity": opacity }))]);
    folder.assert_clean(&faded(0.5));
    assert_eq!(folder.mended(&faded(0.3), LowContrast).hint, "Set `opacity` to 1.");
    folder.mended(&full_hd("white", &[words(LEFT, "#00000040")]), LowContrast);

    folder.assert_clean(&full_hd("black", &[words(LEFT, "white"), panel(ALL, "#00000060")]));
    let veiled = full_hd("black", &[words(LEFT, "white"), panel(ALL, "#000000b8")]);
    assert_eq!(folder.mended(&veiled, LowContrast).hint, "Set `zIndex` to 1.");
}

#[test]
fn turned_text_is_judged_where_it_comes_to_lie() {
    let folder = Folder::new();
    let turned = |widget, degrees| with(widget, json!({ "rotation": degrees }));
    let (band, white) = (panel(LEFT, "black"), words(LEFT, "white"));
    folder.mended(&full_hd("white", &[band.clone(), turned(white.clone(), 90)]), LowContrast);
    folder.assert_clean(&full_hd("white", &[turned(band.clone(), 30), turned(white.clone(), 30)]));
    folder.mended(&full_hd("white", &[turned(band, 30), turned(white, -30)]), LowContrast);
}

#[test]
fn a_shadow_counts_as_far_as_it_helps() {
    let folder = Folder::new();
    let shadowed = |paper, shadow| full_hd(paper, &[styled(words(LEFT, "white"), json!({ "shadow": shadow }))]);
    folder.mended(&shadowed("#a0a0a0", json!(false)), LowContrast);
    folder.assert_clean(&shadowed("#a0a0a0", json!(true)));
    folder.mended(&shadowed("white", json!(true)), LowContrast);
    folder.mended(&shadowed("#a0a0a0", json!({ "color": "black", "offsetY": 300 })), LowContrast);
    folder.mended(&shadowed("#a0a0a0", json!({ "color": "white" })), LowContrast);
}

#[test]
fn a_video_is_judged_by_its_poster_unless_it_opens_on_black() {
    let folder = Folder::new();
    folder.clip("clip.mp4", placard_scene::Size::new(320, 180));
    let over = |name, words| full_hd("gray", &[widget("video", ALL, json!({ "mediaId": name })), words]);
    folder.assert_clean(&over("clip.mp4", words(RIGHT, "white")));
    folder.mended(&over("clip.mp4", words(RIGHT, "#c03030")), LowContrast);
    folder.run("ffmpeg -v error -f lavfi -i color=white:s=320x180:r=10:d=3 -vf fade=d=0.5 -pix_fmt yuv420p fade.mp4");
    folder.assert_clean(&over("fade.mp4", words(RIGHT, "black")));
    folder.mended(&over("fade.mp4", words(RIGHT, "white")), LowContrast);
}

#[test]
fn text_over_a_zone_is_judged_only_on_its_own_plate() {
    let findings = |words| {
        let scene = full_hd("black", &[widget("playlist", ALL, json!({ "playlistId": "loop" })), words]);
        let (document, media) = (crate::scenes::document(&scene), Default::default());
        placard_render::Composer::new(0).check(&document, &crate::scenes::FONTS, &media, 0).len()
    };
    assert_eq!(findings(words(LEFT, "black")), 0);
    assert_eq!(findings(styled(words(LEFT, "black"), json!({ "backgroundColor": "navy" }))), 1);
}
