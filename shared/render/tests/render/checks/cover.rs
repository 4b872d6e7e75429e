//! Widgets that others hide.

use placard_scene::FindingType::WidgetCovered;
use serde_json::{Value, json};

use super::{Folder, assert_says, full_hd, panel, photo, text, widget, with};
use crate::inputs::{BLUE, RED};

const ALL: [i32; 4] = [0, 0, 1920, 1080];

/// Its letters lie from about 100 to 800 across, and from 460 to 540 down.
fn price() -> Value {
    text([100, 400, 1200, 200], "Lunch for €12.50", json!({ "fontSize": 90, "align": "left", "color": "black" }))
}

#[test]
fn text_that_loses_a_letter_or_its_lower_part_is_covered() {
    let folder = Folder::new();
    let badge = with(panel([745, 400, 300, 200], "gold"), json!({ "id": "badge", "zIndex": 4 }));
    let finding = folder.mended(&full_hd("white", &[badge, price()]), WidgetCovered);
    assert_says(&finding.message, "of \"Lunch for €12.50\" is hidden behind the shape widget \"badge\"");
    assert_says(&finding.hint, "`zIndex` to 5");
    assert_eq!(finding.path, "/widgets/1/zIndex");
    folder.mended(&full_hd("white", &[price(), panel([0, 512, 1920, 200], "gold")]), WidgetCovered);
}

#[test]
fn what_lies_only_on_a_frames_empty_part_or_tints_or_strikes_through_hides_nothing() {
    let folder = Folder::new();
    let ring = widget("shape", [60, 380, 1300, 240], json!({ "shape": "rect", "stroke": "red", "strokeWidth": 8 }));
    let strike = widget("shape", [100, 505, 720, 0], json!({ "shape": "line", "stroke": "red", "strokeWidth": 8 }));
    for above in [panel([900, 400, 300, 200], "gold"), panel(ALL, "#ffd70040"), ring, strike] {
        folder.assert_clean(&full_hd("white", &[price(), above]));
    }
}

#[test]
fn a_picture_hides_only_where_it_is_opaque() {
    let folder = Folder::new();
    folder.picture("corner.png", (1920, 1080), |x, y| if x > 1500 && y < 300 { RED } else { [0; 4] });
    folder.assert_clean(&full_hd("white", &[price(), photo(ALL, "corner.png")]));
    folder.picture("stripe.png", (1920, 1080), |x, _| if x < 300 { [255, 215, 0, 255] } else { [0; 4] });
    folder.mended(&full_hd("white", &[price(), photo(ALL, "stripe.png")]), WidgetCovered);
}

#[test]
fn texts_that_run_into_each_other_are_parted() {
    let folder = Folder::new();
    let other = |y, content| text([100, y, 1200, 200], content, json!({ "fontSize": 90, "align": "left" }));
    let finding = folder.mended(&full_hd("white", &[price(), other(430, "Monday to Friday")]), WidgetCovered);
    assert_says(&finding.message, "runs into \"Monday to Friday\" of the text widget at /widgets/1");
    // Only their frames overlap.
    folder.assert_clean(&full_hd("white", &[price(), other(490, "Monday to Friday")]));
    // A copy makes a hard shadow.
    folder.assert_clean(&full_hd("white", &[price(), other(396, "Lunch for €12.50")]));
}

#[test]
fn another_widget_is_covered_only_when_nearly_all_of_it_is() {
    let folder = Folder::new();
    folder.picture("logo.png", (300, 300), |_, _| BLUE);
    let logo = photo([200, 200, 300, 300], "logo.png");
    let halves = [logo.clone(), panel([0, 0, 350, 1080], "red"), panel([350, 0, 350, 1080], "green")];
    assert_says(&folder.mended(&full_hd("white", &halves), WidgetCovered).message, "100% of this image widget");
    folder.assert_clean(&full_hd("white", &[logo.clone(), panel([0, 0, 450, 1080], "red")]));
    folder.assert_clean(&full_hd("white", &[logo.clone(), panel(ALL, "#000000d0")]));
    // A shape behind a picture makes its border.
    folder.assert_clean(&full_hd("white", &[panel([197, 197, 306, 306], "black"), logo]));
}

#[test]
fn panels_and_text_on_a_background_photo_are_no_fault() {
    let folder = Folder::new();
    folder.picture("back.png", (1920, 1080), |_, _| BLUE);
    folder.assert_clean(&full_hd("white", &[photo(ALL, "back.png"), panel([20, 20, 1880, 1040], "white"), price()]));
    folder.only(&full_hd("white", &[photo(ALL, "back.png"), panel(ALL, "white"), price()]), WidgetCovered);
}
