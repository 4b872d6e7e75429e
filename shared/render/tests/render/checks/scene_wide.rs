//! Too many text sizes, font families or moving things.

use placard_scene::{
    FindingType::{CompetingAnimations, TooManyFonts, TooManyTextSizes},
    Size,
};
use serde_json::{Value, json};

use super::{Folder, assert_says, full_hd, panel, photo, text, widget};

fn lines(field: &str, values: Value) -> Value {
    let line = |(row, value): (i32, &Value)| text([0, row * 120, 1900, 120], "Coffee", json!({ field: value }));
    full_hd("white", &(0..).zip(values.as_array().unwrap()).map(line).collect::<Vec<_>>())
}

#[test]
fn a_sixth_text_size_is_one_too_many() {
    let folder = Folder::new();
    // Text that finds its own size adds none.
    folder.assert_clean(&lines("fontSize", json!([24, 32, 32, 48, 64, 96, null])));
    let finding = folder.only(&lines("fontSize", json!([24, 32, 32, 34, 48, 64, 90, 96, 96])), TooManyTextSizes);
    assert_says(&finding.message, "7 text sizes (24, 32, 34, 48, 64, 90 and 96 px)");
    assert_eq!(finding.hint, "Change every `fontSize` of 34 to 32 and 90 to 96.");
    assert_eq!(finding.path, "/widgets/3/config/fontSize");
    folder.assert_clean(&lines("fontSize", json!([24, 32, 32, 32, 48, 64, 96, 96, 96])));
}

#[test]
fn a_third_family_is_one_too_many() {
    let folder = Folder::new();
    folder.assert_clean(&lines("fontFamily", json!(["Inter", "sans-serif", "inter", "Oswald"])));
    let finding =
        folder.only(&lines("fontFamily", json!(["serif", "Inter", "Oswald", "Inter", "Oswald"])), TooManyFonts);
    assert_eq!(finding.hint, "Set `fontFamily` to \"Inter\" in place of \"Source Serif 4\".");
    assert_eq!(finding.path, "/widgets/0/config/fontFamily");
    folder.assert_clean(&lines("fontFamily", json!(["Inter", "Inter", "Oswald", "Inter", "Oswald"])));
}

#[test]
fn a_third_moving_widget_or_a_second_ticker_competes() {
    let folder = Folder::new();
    folder.clip("clip.mp4", Size::new(160, 90));
    folder.run("ffmpeg -v error -i clip.mp4 -r 1 loop.gif");
    folder.run("ffmpeg -v error -i clip.mp4 -r 1 -loop -1 once.gif");
    let video = |x| widget("video", [x, 0, 640, 360], json!({ "mediaId": "clip.mp4" }));
    let with_gif = |name| full_hd("black", &[photo([0, 500, 160, 90], name), video(0), video(700)]);
    let finding = folder.only(&with_gif("loop.gif"), CompetingAnimations);
    assert_says(&finding.hint, "remove or replace the image widget at /widgets/0.");
    folder.assert_clean(&with_gif("once.gif"));

    let ticker = |y| widget("ticker", [0, y, 1920, 90], json!({ "items": ["The lifts are being serviced today"] }));
    let (clock, logo) = (widget("clock", [900, 0, 600, 300], json!({})), panel([1700, 990, 220, 90], "teal"));
    folder.assert_clean(&full_hd("black", &[video(0), ticker(990), clock, logo]));
    let finding = folder.only(&full_hd("black", &[ticker(0), ticker(990)]), CompetingAnimations);
    assert_says(&finding.hint, "remove or replace the ticker widget at /widgets/1.");
}
