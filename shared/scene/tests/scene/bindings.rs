//! Bindings in texts, and sources in widgets.

use std::{collections::BTreeMap, sync::Arc};

use jiff::civil::date;
use placard_scene::{
    Document, Finding, Zone,
    bindings::{self, Miss, Screen, Serverless, Tick, World},
    data::Data,
};
use serde_json::{Value, json};

/// With no facts, it is a preview for no display.
struct Shop(Option<BTreeMap<String, String>>);

impl World for Shop {
    fn source(&mut self, key: &str) -> Result<Option<Arc<Data>>, Miss> {
        let data = match key {
            "menu" => json!({ "table": { "columns": ["Item", "Unit price", "Shop"], "rows": [
                { "Item": "Flat white", "Unit price": "3.50", "Shop": "007" },
                { "Item": "Flat white", "Unit price": "1204.5", "Shop": "12" },
                { "Item": "12\" St. Louis", "Unit price": "sold out", "Shop": "12" },
                { "Item": "Tea" },
            ] } }),
            "room-a-1" => json!({ "json": {
                "note": "{{now.time}} {", "open": "2030-05-06T22:30:00Z", "tags": ["a", "b"], "n": 2.0,
                "staff": [{ "name": "Ann", "pay": { "eur": 1 } }],
            } }),
            _ => return Ok(None),
        };
        Ok(Some(Arc::new(serde_json::from_value(data).unwrap())))
    }

    fn keys(&mut self) -> Vec<String> {
        vec!["menu".into(), "room-a-1".into()]
    }

    fn screen(&mut self) -> Screen<'_> {
        self.0.as_ref().map_or(Screen::Any, Screen::Known)
    }
}

fn shop() -> Shop {
    Shop(Some(
        [("display.name", "A 1"), ("location.externalId", "12")].map(|(name, it)| (name.into(), it.into())).into(),
    ))
}

fn document(widget_type: &str, config: Value) -> Document {
    let widget = json!({ "widgetType": widget_type, "frame": { "x": 0, "y": 0, "w": 9, "h": 9 }, "config": config });
    serde_json::from_value(json!({ "canvas": { "width": 9, "height": 9 }, "widgets": [widget] })).unwrap()
}

fn bound(world: &mut dyn World, mut document: Document) -> (Value, Vec<Finding>) {
    let zone: Zone = "Europe/Berlin".parse().unwrap();
    let findings = bindings::bind(&mut document, world, &zone, &"de".parse().unwrap());
    (json!(document)["widgets"][0]["config"].take(), findings)
}

fn text(world: &mut dyn World, content: &str) -> (String, Vec<Finding>) {
    let (config, findings) = bound(world, document("text", json!({ "content": content })));
    (config["content"].as_str().unwrap().into(), findings)
}

#[test]
fn a_path_finds_its_value_and_formats_it_for_the_locale() {
    for (content, expected) in [
        ("{{menu.1.Unit price}} {{ MENU . flat_white . unitPrice }} {{menu[2].shop}}", "3.50 3.50 12"),
        ("{{menu[shop=location.externalId][item=Flat white].unit price | number:2}}", "1.204,50"),
        ("{{menu[Shop={{location.externalId}}].count}} of {{menu.count}}", "2 of 4"),
        ("{{menu[12\" St. Louis].unit price | number:2 | upper}} {{menu.1.unit price|number}}", "SOLD OUT 3,50"),
        ("{{menu.tea.shop | default:\"a | b\"}}{{gone.x | default:}}{{location.name | default:!}}", "a | b!"),
        ("{{room-{{display.name}}.open | date:long}}, {{room-a-1.open | time}}", "7. Mai 2030, 00:30"),
        ("{{room-a-1.tags}} {{room-a-1.tags.2}} {{room-a-1.n}} {{room-a-1.staff.ann.pay.eur}}", "a, b b 2 1"),
        ("{ a } {{{display.name}}} }}", "{ a } {A 1} }}"),
    ] {
        assert_eq!(text(&mut shop(), content), (expected.into(), vec![]), "{content}");
    }
    let sample =
        text(&mut Shop(None), "{{display.name}} {{menu[shop=location.externalId].shop}} {{room-{{display.name}}.n}}");
    assert_eq!(sample, ("Display name 007 2".into(), vec![]));
}

#[test]
fn what_comes_to_nothing_is_a_finding_and_shows_no_braces() {
    for (content, hint) in [
        ("{{meni.1.item}}", "\"menu\""),
        ("{{menu.Flat wite.item}}", "\"Flat white\""),
        ("{{menu.1.price}}", "\"Unit price\""),
        ("{{menu.0.item}}", "from 1"),
        ("{{menu.tea.shop}}", "default"),
        ("{{menu}}", ".1.price"),
        ("{{display.nam}}", "\"name\""),
        ("{{now.tiem}}", "\"time\""),
        ("{{now.date | date:lang}}", "\"long\""),
        ("{{menu.1.shop | nummer}}", "\"number\""),
        ("{{menu[1.item}}", "menu[item=Latte]"),
        ("{{}}", "path"),
    ] {
        let (shown, findings) = text(&mut shop(), content);
        assert!(
            shown.is_empty() && findings.len() == 1 && findings[0].hint.contains(hint),
            "{content}: {shown} {findings:?}"
        );
        assert_eq!(findings[0].field.as_deref(), Some("/content"));
    }
    let (shown, findings) = text(&mut Serverless, "{{menu.1.item}}{{display.name}}{{menu.x | default:ok}}");
    assert_eq!((&*shown, findings.len()), ("ok", 2));
}

#[test]
fn only_the_authors_own_clock_is_left_for_the_painter() {
    let (shown, _) = text(&mut shop(), "{{room-a-1.note}}{{now.weekday | upper}} {{now.date | date:long}}");
    let time = date(2030, 5, 6).at(9, 5, 30, 0);
    let painted = bindings::expand_now(&shown, time, &"de".parse().unwrap());
    assert_eq!(painted.replace('\u{2060}', ""), "{{now.time}} {MONTAG 6. Mai 2030");
    assert_eq!(Tick::of(&shown).unwrap().after(time), date(2030, 5, 7).at(0, 0, 0, 0));
    assert_eq!(Tick::of("{{now.day}} {{now.time}}").unwrap().after(time), date(2030, 5, 6).at(9, 6, 0, 0));
    assert_eq!(Tick::of("{{menu.1.item}}"), None);
}

#[test]
fn a_widget_gets_its_displays_rows_and_no_others() {
    let filter = json!({ "column": "shop", "equals": "{{location.externalId}}" });
    for mut config in
        [json!({ "source": "menu[shop=location.externalId]" }), json!({ "source": "menu", "filter": filter })]
    {
        config["columns"] = json!([{ "name": "Unit price" }]);
        let (filled, findings) = bound(&mut shop(), document("table", config));
        assert_eq!((&filled["rows"], findings), (&json!([[1204.5], ["sold out"]]), vec![]));
    }
    let (whole, _) = bound(&mut shop(), document("table", json!({ "source": "menu" })));
    assert_eq!(
        (&whole["rows"][1], &whole["columns"][1]["decimals"]),
        (&json!(["Flat white", 1204.5, "12"]), &json!(2))
    );
    let staff = document("table", json!({ "source": "room-{{display.name}}.staff", "title": "{{menu.count}}" }));
    assert_eq!(Vec::from_iter(bindings::needs(&staff).keys), ["menu", "room-*"]);
    assert_eq!(bound(&mut shop(), staff).0["rows"], json!([["Ann", 1.0]]));

    let example = || document("table", json!({ "source": "gone", "rows": [["Example", 1]] }));
    let (blank, findings) = bound(&mut shop(), example());
    assert_eq!((&blank["content"], findings[0].field.as_deref()), (&json!(""), Some("/source")));
    assert_eq!(bound(&mut Serverless, example()).0["rows"][0][0], "Example");
}
