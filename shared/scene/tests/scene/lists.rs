//! What tables, menus, news, key figures and QR codes take from their sources.

use placard_scene::{data::Data, widgets::Config};
use serde_json::{Value, json};

fn fill(widget_type: &str, config: Value, data: &Value) -> Result<Value, String> {
    let mut config: Config = serde_json::from_value(json!({ "widgetType": widget_type, "config": config })).unwrap();
    config.fill(&serde_json::from_value::<Data>(data.clone()).unwrap())?;
    Ok(json!(config)["config"].take())
}

fn sheet() -> Value {
    json!({ "table": { "columns": ["Shop", "Category", "Item", "Price small", "Price large", "Sold out"], "rows": [
        { "Shop": "South", "Category": "Coffee", "Item": "Mocha", "Price small": 4.5 },
        { "Shop": "North", "Item": "Latte", "Price small": 3.5, "Price large": 4.5, "Sold out": "no" },
        { "Shop": "North", "Category": "Cake", "Item": "Pie", "Price small": "Ask", "Sold out": "x" },
        { "Shop": "north", "Category": "coffee", "Item": "Cortado", "Price small": 10.5 },
    ] } })
}

#[test]
fn a_table_keeps_the_chosen_columns_of_the_rows_that_pass_in_their_order() {
    let config = json!({ "columns": [{ "name": "item" }], "filter": { "column": "SHOP", "equals": "North" },
        "sort": { "column": "price small" } });
    assert_eq!(fill("table", config, &sheet()).unwrap()["rows"], json!([["Latte"], ["Cortado"], ["Pie"]]));
    let long = json!({ "json": (0..500).collect::<Vec<_>>() });
    let rows = &fill("table", json!({ "sort": { "column": "value", "descending": true } }), &long).unwrap()["rows"];
    assert_eq!((rows.as_array().unwrap().len(), &rows[0]), (200, &json!([499.0])));
}

#[test]
fn a_wrong_column_is_answered_with_the_nearest() {
    for (widget_type, config) in [
        ("table", json!({ "columns": [{ "name": "Itme" }] })),
        ("table", json!({ "sort": { "column": "Itme" } })),
        ("menu", json!({ "sourceColumns": { "name": "Itme" } })),
        ("news", json!({ "sourceColumns": { "title": "Itme" } })),
        ("metric", json!({ "column": "Itme" })),
        ("qr", json!({ "column": "Itme" })),
    ] {
        let cause = fill(widget_type, config, &sheet()).unwrap_err();
        assert_eq!(cause, "There is no column \"Itme\". Did you mean \"Item\"?", "{widget_type}");
    }
}

#[test]
fn a_menu_finds_its_columns_and_gathers_its_sections() {
    let menu = fill("menu", json!({ "filter": { "column": "shop", "equals": "north" } }), &sheet()).unwrap();
    let expected = json!([
        { "name": "Coffee", "priceLabels": ["small", "large"],
          "items": [{ "name": "Latte", "price": [3.5, 4.5] }, { "name": "Cortado", "price": [10.5, ""] }] },
        { "name": "Cake", "priceLabels": ["small", "large"], "items": [{ "name": "Pie", "price": ["Ask", ""], "soldOut": true }] },
    ]);
    assert_eq!(menu["sections"], expected);
    let till = fill("menu", json!({}), &json!({ "json": { "Tea": 2.5 } })).unwrap();
    assert_eq!(till["sections"][0]["items"], json!([{ "name": "Tea", "price": [2.5] }]));
}

#[test]
fn a_key_figure_comes_from_a_column_a_list_an_object_or_one_value() {
    let read = |config, data| fill("metric", config, &data).unwrap();
    assert_eq!(read(json!({ "column": "price small" }), sheet())["series"], json!([4.5, 3.5, "", 10.5]));
    assert_eq!(read(json!({}), json!({ "json": [1.5, null, "2.5", null] }))["series"], json!([1.5, "", 2.5]));
    assert_eq!(read(json!({ "series": [1, 2] }), json!({ "json": 7.5 }))["value"], 7.5);
    let object = read(json!({}), json!({ "json": { "Value": 5.5, "Previous": 4.5 } }));
    assert_eq!((&object["value"], &object["previous"]), (&json!(5.5), &json!(4.5)));
}

#[test]
fn news_and_codes_keep_only_what_they_show() {
    let feed = json!({ "stories": vec![json!({ "title": "T", "summary": "S", "link": "https://example.com/" }); 30] });
    assert_eq!(
        fill("news", json!({ "layout": "headlines" }), &feed).unwrap()["stories"],
        json!(vec![json!({ "title": "T" }); 10])
    );
    assert_eq!(fill("qr", json!({}), &feed).unwrap()["content"], "https://example.com/");
    assert!(fill("qr", json!({}), &json!({ "json": "é".repeat(501) })).unwrap_err().contains("1002 bytes"));
    assert!(fill("menu", json!({}), &feed).unwrap_err().contains("holds a feed"));
}
