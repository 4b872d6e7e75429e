//! Tables, menus, news, key figures and QR codes.

use std::process::Command;

use placard_render::{Bitmap, Frame, cpu, encode};
use placard_scene::{Size, widgets};
use serde_json::{Value, json};

use crate::scenes::*;

fn sign(widget_type: &str, config: Value) -> Value {
    let widgets = [widget(widget_type, [60, 60, 1800, 960], config)];
    json!({ "canvas": { "width": 1920, "height": 1080, "backgroundColor": "white" }, "widgets": widgets })
}

fn at(sign: &Value, seconds: f64) -> Bitmap {
    cpu::draw(&Frame::at(&compose_with(sign, &FONTS, Size::new(960, 540)), seconds * 1000.0))
}

fn same(a: &Value, b: &Value) -> bool {
    at(a, 0.0).pixels() == at(b, 0.0).pixels()
}

fn scanned(bitmap: &Bitmap) -> String {
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    std::fs::write(&file, encode::png(bitmap)).unwrap();
    let scan = Command::new("zbarimg").args(["--quiet", "--raw", "--nodbus"]).arg(file.path()).output().unwrap();
    String::from_utf8(scan.stdout).unwrap().trim().into()
}

/// One reference picture of each.
pub fn references() -> Vec<(String, Frame)> {
    let frame = |widget_type: &str| {
        let sign = sign(widget_type, widgets::find(widget_type).unwrap().initial_config.clone());
        (format!("app-{widget_type}"), Frame::settled(&compose_with(&sign, &FONTS, Size::new(400, 225))))
    };
    ["table", "menu", "news", "metric", "qr"].map(frame).into()
}

#[test]
fn a_code_scans_and_has_whole_pixels_and_its_margin() {
    let content = "https://example.com/menu?table=12&lang=de";
    let code = widget("qr", [13, 7, 187, 187], json!({ "content": content }));
    assert_eq!(scanned(&draw(&scene("black", std::slice::from_ref(&code)))), content);
    let on_white = draw(&scene("white", &[code]));
    assert!(on_white.pixels().iter().all(|pixel| [[0, 0, 0, 255], [255; 4]].contains(pixel)));
    // Version 3 has 29 modules, and 37 with its margins.
    assert_eq!(ink(&on_white).size(), Size::new(29 * 5, 29 * 5));
}

#[test]
fn stories_take_turns_each_with_the_code_of_its_link() {
    let stories = ["a", "b"].map(|it| json!({ "title": it, "link": format!("https://example.com/{it}") }));
    let news = sign("news", json!({ "stories": stories, "showQr": true, "secondsPerPage": 5 }));
    for (seconds, story) in [(4.9, "a"), (5.0, "b"), (10.0, "a")] {
        assert_eq!(scanned(&at(&news, seconds)), format!("https://example.com/{story}"));
    }
}

#[test]
fn a_long_table_takes_pages_of_even_length() {
    let table = sign("table", json!({ "rows": vec!["Row"; 20], "lines": "none", "fontSize": 32 }));
    let [first, second, third] = [0.0, 10.0, 20.0].map(|seconds| at(&table, seconds));
    let above_indicator = 960 * 495;
    assert!(first.pixels()[..above_indicator] == second.pixels()[..above_indicator]);
    assert!(first.pixels() != second.pixels() && first.pixels() == third.pixels());
}

#[test]
fn cells_and_prices_are_written_as_the_locale_does() {
    let german = |widget_type, config| with(sign(widget_type, config), json!({ "locale": "de" }));
    let columns = json!([{ "name": "A", "align": "right" }, { "name": "B" }]);
    let table = |rows| german("table", json!({ "columns": columns, "rows": rows, "fontSize": 40 }));
    let written = table(json!([["1.234,50", "06.05.2030"], ["0,25", "soon"]]));
    assert!(same(&table(json!([[1234.5, "2030-05-06"], [0.25, "soon"]])), &written));
    let menu = |price: Value| {
        german(
            "menu",
            json!({ "currency": "€", "decimals": 2, "sections": [{ "items": [{ "name": "Tee", "price": price }] }] }),
        )
    };
    assert!(same(&menu(json!(2.5)), &menu(json!("2,50\u{a0}€"))) && !same(&menu(json!(2.5)), &menu(json!("2.5"))));
}

#[test]
fn a_new_price_changes_nothing_but_itself() {
    let mut config = widgets::find("menu").unwrap().initial_config.clone();
    let before = at(&sign("menu", config.clone()), 0.0);
    config["sections"][0]["items"][1]["price"] = json!(10.25);
    let after = at(&sign("menu", config), 0.0);
    let changes = before.pixels().iter().zip(after.pixels()).map(|(a, b)| [u8::from(a != b); 4]).collect();
    let changed = ink(&Bitmap::new(before.size(), changes));
    assert!(!changed.is_empty() && changed.w < 130.0 && changed.h < 40.0, "{changed:?}");
}

#[test]
fn a_change_is_green_where_it_is_good_and_any_series_stays_in_its_frame() {
    let is_green = |config| at(&sign("metric", config), 0.0).pixels().contains(&[21, 128, 61, 255]);
    assert!(
        is_green(json!({ "series": [1, "", 2] })) && is_green(json!({ "value": -2, "previous": -1, "good": "down" }))
    );
    assert!(!is_green(json!({ "series": [2, 1] })) && !is_green(json!({ "series": [1, 2], "good": "neither" })));
    for series in [json!([]), json!([5]), json!([0, 0]), json!([-3, 2, "", -1]), json!([1e308, -1e308, 1])] {
        for chart in ["line", "bars"] {
            let drawn = ink(&at(&sign("metric", json!({ "series": series, "chart": chart })), 0.0));
            assert!(
                !drawn.is_empty() && placard_scene::Rect::new(30.0, 30.0, 900.0, 480.0).contains(drawn),
                "{series}"
            );
        }
    }
}
