//! Tickers: even and seamless however long, in either direction, within bounded memory, and across a wall.

use placard_program::Crop;
use placard_render::{Bitmap, Composer, Composition, Pixel, cpu, merge_stills};
use placard_scene::{
    Rect, Size,
    data::{Data, Table},
};
use serde_json::{Value, json};

use crate::{
    clocks::{at, made},
    scenes::*,
};

const NOW_MS: i64 = 1_900_000_000_000;

fn ticker(items: &[String]) -> Value {
    scene("white", &[widget("ticker", [0, 150, 300, 40], json!({ "items": items, "fontSize": 20, "speed": 100 }))])
}

fn headlines(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("Headline number {number}, which goes on for a while")).collect()
}

fn columns(picture: &Bitmap, from: usize, count: usize) -> Vec<Pixel> {
    (150..190).flat_map(|y| picture.row(y)[from..from + count].to_vec()).collect()
}

/// How far right one picture's band lies of another's, if it is the same band.
fn moved(before: &Bitmap, after: &Bitmap, about: i64) -> Option<i64> {
    let start = |by: i64| by.max(0) as usize;
    (about - 2..=about + 2).find(|by| columns(before, start(-by), 190) == columns(after, start(*by), 190))
}

fn assert_runs(composition: &Composition, seconds: i64, by: i64) {
    let mut before = cpu::draw(&at(composition, NOW_MS));
    for second in 1..=seconds {
        let after = cpu::draw(&at(composition, NOW_MS + second * 1000));
        assert!(!ink(&after).is_empty() && moved(&before, &after, by).is_some(), "at second {second}");
        before = after;
    }
}

#[test]
fn a_ticker_runs_evenly_through_whole_rounds() {
    assert_runs(&made(&ticker(&["Hi".into()]), NOW_MS), 45, -100);
    assert_runs(&made(&ticker(&headlines(20)), NOW_MS), 120, -100);
}

#[test]
fn a_right_to_left_ticker_runs_the_other_way() {
    let items: Vec<_> = (0..30).map(|number| format!("ברוכים הבאים לקומה {number} של הבניין")).collect();
    assert_runs(&made(&ticker(&items), NOW_MS), 120, 100);
}

#[test]
fn a_long_ticker_holds_few_tiles_and_repaints_only_its_band() {
    let long = merge_stills(made(&ticker(&headlines(100)), NOW_MS));
    let frames: Vec<_> = (0..200).map(|second| at(&long, NOW_MS + second * 2000)).collect();
    let tiles: Vec<_> = long.flipbooks()[..4].iter().flat_map(|flipbook| &flipbook.frames).collect();
    assert!(tiles.len() >= 64 && tiles.iter().all(|tile| tile.size().width <= 1000));
    assert!(tiles.iter().filter(|tile| tile.is_held()).count() <= 12);
    assert_eq!(cpu::damage(&frames[0], &frames[1]), Rect::new(0.0, 155.0, 300.0, 30.0));
    assert_eq!((frames[0].next_change_ms, long.settled_ms()), (Some(0.0), 0.0));
}

#[test]
fn the_screens_of_a_wall_show_one_ticker() {
    let scene = ticker(&headlines(20));
    let right = Crop { x: 1.0 / 3.0, y: 0.0, w: 2.0 / 3.0, h: 1.0 };
    let part = Composer::new(0).compose_part(&document(&scene), &FONTS, &MEDIA, Size::new(200, 200), Some(right), 0);
    let whole = made(&scene, NOW_MS);
    for time_ms in [NOW_MS, NOW_MS + 77_777] {
        assert!(moved(&cpu::draw(&at(&whole, time_ms)), &cpu::draw(&at(&part.composition, time_ms)), -100).is_some());
    }
}

#[test]
fn a_ticker_takes_a_column_or_a_list_and_names_what_it_lacks() {
    let filled = |column: Value, data: Data| {
        let widgets = document(&scene("white", &[widget("ticker", [0; 4], json!({ "column": column }))])).widgets;
        let mut config = widgets[0].config.clone();
        config.fill(&data).map(|()| json!(config)["config"]["items"].clone())
    };
    let rows = serde_json::from_value(json!([{ "id": 7, "Offer": "Soup" }, { "id": 8 }])).unwrap();
    let table = Data::Table(Table { columns: vec!["id".into(), "Offer".into()], rows });
    assert_eq!(filled(json!("offer"), table.clone()), Ok(json!(["Soup"])));
    assert_eq!(filled(Value::Null, table.clone()), Ok(json!(["7", "8"])));
    assert!(filled(json!("price"), table).unwrap_err().contains("id, Offer"));
    assert_eq!(filled(Value::Null, Data::Json(json!(["a", null, 2]))), Ok(json!(["a", "2"])));
    assert!(filled(Value::Null, Data::Events(Vec::new())).unwrap_err().contains("a calendar"));
}
