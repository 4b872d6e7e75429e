//! Text that the widgets of apps lay out.

use placard_scene::{
    FindingType::{LowContrast, MissingGlyph, TextOverflow, TextTooSmall, WidgetCovered},
    widgets,
};
use serde_json::{Value, json};

use super::{Folder, assert_says, full_hd, panel, text, widget};

fn date(frame: [i32; 4], config: Value) -> Value {
    widget("date", frame, config)
}

#[test]
fn every_variant_of_every_app_is_clean_on_light_and_dark() {
    let (folder, mut flagged) = (Folder::new(), Vec::new());
    for info in widgets::all().iter().filter(|info| info.app_id != "core") {
        for variant in info.preview_variants.iter().filter(|variant| variant.config.get("source").is_none()) {
            let height = if info.widget_type == "ticker" { 120 } else { 1000 };
            let shown = widget(info.widget_type, [40, 40, 1840, height], variant.config.clone());
            // A variant that names its colours but no background is made for one of the two.
            let [light, dark] =
                ["white", "#101820"].map(|paper| folder.findings(&full_hd(paper, std::slice::from_ref(&shown))));
            let is_colored = ["color", "accentColor"].iter().any(|field| variant.config.get(field).is_some());
            if !(is_colored && (light.is_empty() || dark.is_empty())) {
                flagged
                    .extend([light, dark].concat().into_iter().map(|it| (info.widget_type, variant.name, it.message)));
            }
        }
    }
    assert_eq!(flagged, []);
}

#[test]
fn an_app_gets_one_finding_for_all_its_pages_with_a_hint_that_fits_it() {
    let folder = Folder::new();
    let low = folder.mended(&full_hd("white", &[date([0, 0, 900, 20], json!({}))]), TextTooSmall);
    assert_eq!(low.path, "/widgets/0/frame");
    let small = folder.mended(&full_hd("white", &[date([0, 0, 900, 100], json!({ "fontSize": 18 }))]), TextTooSmall);
    assert_eq!(small.field.as_deref(), Some("/fontSize"));
    let pale = json!({ "color": "white", "backgroundColor": "gold" });
    folder.mended(&full_hd("black", &[date([0, 0, 900, 100], pale)]), LowContrast);
    folder.mended(
        &full_hd("white", &[date([0, 0, 900, 100], json!({})), panel([0, 0, 450, 100], "gold")]),
        WidgetCovered,
    );
}

#[test]
fn a_fault_on_a_tables_last_page_is_found() {
    let folder = Folder::new();
    let table = |last: &str| {
        let rows = (1..60).map(|room| json!([format!("Room {room}"), "Free"])).chain([json!([last, "Free"])]);
        full_hd("white", &[widget("table", [0, 0, 700, 600], json!({ "rows": Vec::from_iter(rows), "fontSize": 40 }))])
    };
    folder.assert_clean(&table("Room 60"));
    assert_says(&folder.only(&table("Room \u{10fffd}"), MissingGlyph).message, "U+10FFFD");
    let long = "The assembly hall on the third floor of the east wing, behind the library and past the old chapel";
    assert_says(&folder.mended(&table(long), TextOverflow).message, "\"The assembly hall");
}

#[test]
fn an_apps_own_background_and_sizes_are_its_own() {
    let line = |row: i32| text([0, row * 120, 1900, 120], "Coffee", json!({ "fontSize": 30 + 10 * row }));
    let mut widgets: Vec<_> = (0..5).map(line).collect();
    widgets.push(date([0, 800, 600, 200], json!({ "fontSize": 150, "color": "white", "backgroundColor": "navy" })));
    Folder::new().assert_clean(&full_hd("white", &widgets));
}
