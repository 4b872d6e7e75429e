//! Findings: their types, places and hints.

use placard_scene::{
    Catalog, Finding, FindingType::*, Limits, MediaKind, Moment, Pages, Size, assign_widget_ids, layouts, validate,
    widgets,
};
use serde_json::{Value, json};

const CLIP: &str = "med_01KDX3C";
const PDF: &str = "med_01KDX3D";

struct Library;

impl Catalog for Library {
    fn media_fault(&self, media_id: &str) -> Option<String> {
        (!media_id.starts_with("med_01")).then(|| "does not exist".into())
    }

    fn media_kind(&self, media_id: &str) -> Option<MediaKind> {
        let kinds =
            [("3B", MediaKind::Image), ("3C", MediaKind::Video), ("3D", MediaKind::Document), ("3E", MediaKind::Sound)];
        kinds.into_iter().find(|(start, _)| media_id.starts_with(&format!("med_01KDX{start}"))).map(|(_, kind)| kind)
    }

    fn has_playlist(&self, playlist_id: &str) -> bool {
        playlist_id.starts_with("pls_01")
    }

    fn has_font(&self, font_family: &str) -> bool {
        self.font_families().iter().any(|family| family == font_family)
    }

    fn font_families(&self) -> Vec<String> {
        ["Inter", "Oswald", "Playfair Display"].map(String::from).into()
    }
}

fn widget(widget_type: &str, config: Value) -> Value {
    json!({ "id": "a", "widgetType": widget_type, "frame": { "x": 0, "y": 0, "w": 100, "h": 100 }, "config": config })
}

fn scene(widgets: Vec<Value>) -> Value {
    json!({ "canvas": { "width": 1920, "height": 1080 }, "widgets": widgets })
}

fn findings(document: &Value) -> Vec<Finding> {
    validate(document, &Library, Limits::default()).validation.findings
}

#[track_caller]
fn only_finding(document: &Value) -> Finding {
    let mut findings = findings(document);
    assert_eq!(findings.len(), 1, "{findings:#?}");
    findings.remove(0)
}

#[test]
fn a_complete_document_is_valid_and_null_means_omitted() {
    let document = json!({
        "canvas": { "width": 1920.0, "height": 1080, "backgroundColor": "#ffffff" },
        "layoutTemplateId": null,
        "widgets": [{ "id": "wgi_01KDX3B7N2R8V5Q6H4J9W0T1CE", "appId": "core", "widgetType": "text", "appVersionPin": "0.0.0",
            "frame": { "x": 0, "y": 0, "w": 1920, "h": 1080 }, "zIndex": 0, "config": { "content": "Good morning", "align": null } }],
        "transitions": { "in": { "kind": "fade", "durationMs": 600 }, "out": { "kind": "fade", "durationMs": 600 } }
    });
    let checked = validate(&document, &Library, Limits::default());
    assert_eq!(checked.validation.findings, []);
    let parsed = checked.document.unwrap();
    assert_eq!(
        serde_json::from_value::<placard_scene::Document>(serde_json::to_value(&parsed).unwrap()).unwrap(),
        parsed
    );
}

#[test]
fn each_fault_in_a_config_names_its_field_and_its_remedy() {
    let cases = [
        ("qr", json!({}), ConfigSchemaIncompatible, "/content", "Add `content`"),
        ("qr", json!({ "content": "é".repeat(501) }), ConfigSchemaIncompatible, "/content", "web page"),
        ("qr", json!({ "content": "x".repeat(1001) }), ConfigSchemaIncompatible, "/content", "Shorten"),
        ("qr", json!({ "content": "x", "codeColor": "yellow" }), ConfigSchemaIncompatible, "/codeColor", "dark"),
        ("table", json!({ "rows": vec!["a"; 201] }), ConfigSchemaIncompatible, "/rows", "fewer"),
        (
            "table",
            json!({ "columns": [{ "name": "Room" }], "sort": { "column": "rom" } }),
            ConfigSchemaIncompatible,
            "/sort/column",
            "\"Room\"",
        ),
        ("text", json!({}), ConfigSchemaIncompatible, "/content", "Add `content`"),
        ("text", json!({ "content": 5 }), ConfigSchemaIncompatible, "/content", "a string"),
        ("text", json!({ "content": "", "fontsize": 4 }), ConfigSchemaIncompatible, "/fontsize", "`fontSize`"),
        ("text", json!({ "content": "", "colour": "red" }), ConfigSchemaIncompatible, "/colour", "`color`"),
        ("text", json!({ "content": "", "textAlign": "left" }), ConfigSchemaIncompatible, "/textAlign", "`align`"),
        ("text", json!({ "content": "", "a/b": 1 }), ConfigSchemaIncompatible, "/a~1b", "content, fontFamily"),
        ("text", json!({ "content": "", "align": "centre" }), ConfigSchemaIncompatible, "/align", "\"center\""),
        ("text", json!({ "content": "", "align": 3 }), ConfigSchemaIncompatible, "/align", "one of left"),
        ("text", json!({ "content": "", "color": "reed" }), ConfigSchemaIncompatible, "/color", "CSS colour"),
        ("text", json!({ "content": "", "fontSize": "40px" }), ConfigSchemaIncompatible, "/fontSize", "from 1 to 8192"),
        ("text", json!({ "content": "", "fontWeight": "bold" }), ConfigSchemaIncompatible, "/fontWeight", "700, bold"),
        (
            "text",
            json!({ "content": "", "shadow": { "blurr": 1 } }),
            ConfigSchemaIncompatible,
            "/shadow/blurr",
            "`blur`",
        ),
        ("text", json!({ "content": "x".repeat(20_001) }), ConfigSchemaIncompatible, "/content", "Shorten"),
        ("text", json!({ "content": "", "fontFamily": "Oswold" }), FontUnknown, "/fontFamily", "\"Oswald\""),
        ("shape", json!({ "shape": "rectangle" }), ConfigSchemaIncompatible, "/shape", "\"rect\""),
        ("shape", json!({ "shape": "rect", "color": "red" }), ConfigSchemaIncompatible, "/color", "`fill`"),
        (
            "shape",
            json!({ "shape": "rect", "fill": { "from": "red" } }),
            ConfigSchemaIncompatible,
            "/fill/to",
            "Add `to`",
        ),
        (
            "shape",
            json!({ "shape": "rect", "fill": 4 }),
            ConfigSchemaIncompatible,
            "/fill",
            "or an object with from, to",
        ),
        ("image", json!({ "mediaId": "photo.jpg" }), MediaMissing, "/mediaId", "list_media"),
        ("image", json!({ "mediaId": CLIP }), ConfigSchemaIncompatible, "/mediaId", "to \"video\""),
        ("video", json!({ "mediaId": PDF }), ConfigSchemaIncompatible, "/mediaId", "to \"document\""),
        ("video", json!({ "mediaId": "med_01KDX3E" }), ConfigSchemaIncompatible, "/mediaId", "`soundId`"),
        ("video", json!({ "mediaId": CLIP, "repeat": true }), ConfigSchemaIncompatible, "/repeat", "`loop`"),
        ("document", json!({ "mediaId": PDF, "pages": "5-3" }), ConfigSchemaIncompatible, "/pages", "1-3, 7, 10-"),
        ("document", json!({ "mediaId": PDF, "pages": [1, 0] }), ConfigSchemaIncompatible, "/pages/1", "at least 1"),
        (
            "document",
            json!({ "mediaId": PDF, "secondsPerPage": 9_999_999_999_999_u64 }),
            ConfigSchemaIncompatible,
            "/secondsPerPage",
            "from 0.5 to 86400",
        ),
        ("graphic", json!({ "graphicId": "cofee" }), GraphicUnknown, "/graphicId", "\"coffee\""),
        ("graphic", json!({ "graphicId": "kaffee" }), GraphicUnknown, "/graphicId", "\"coffee\""),
        ("graphic", json!({ "graphicId": "ArrowRight" }), GraphicUnknown, "/graphicId", "\"arrow-right\""),
    ];
    for (widget_type, config, kind, field, hint) in cases {
        let finding = only_finding(&scene(vec![widget(widget_type, config)]));
        assert_eq!(
            (finding.r#type, finding.field.as_deref(), finding.widget_id.as_deref()),
            (kind, Some(field), Some("a"))
        );
        assert!(finding.hint.contains(hint), "{finding:?}");
    }
}

#[test]
fn each_fault_outside_a_config_names_its_path() {
    let template = &layouts::all()[0];
    let cases = [
        ("/canvas/width", json!(0), DocumentInvalid, "at least 1"),
        ("/canvas/width", json!(8193), DocumentInvalid, "smaller size"),
        ("/layoutTemplateId", json!(format!("{}x", template.id)), DocumentInvalid, template.id.as_str()),
        ("/widgets/0/widgetType", json!("txt"), UnknownWidget, "\"text\""),
        ("/widgets/0/appId", json!("weather"), UnknownWidget, "\"core\""),
        ("/widgets/0/id", json!("x".repeat(65)), DocumentInvalid, "Shorten"),
        ("/widgets/0/zindex", json!(1), DocumentInvalid, "`zIndex`"),
        ("/widgets/0/opacity", json!(50), DocumentInvalid, "from 0 to 1"),
        ("/widgets/0/frame", Value::Null, DocumentInvalid, "Add `frame`"),
        ("/widgets/0/frame", json!({ "x": 1900, "y": 0, "w": 100, "h": 100 }), OutsideCanvas, "1920 by 1080"),
        ("/widgets/0/slotName", json!("main"), SlotUnknown, "layoutTemplateId"),
    ];
    for (path, value, kind, hint) in cases {
        let mut document = scene(vec![widget("text", json!({ "content": "Hi" }))]);
        let (parent, key) = path.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[key] = value;
        let finding = only_finding(&document);
        assert_eq!((finding.r#type, finding.path.as_str(), finding.field.as_deref()), (kind, path, None));
        assert!(finding.hint.contains(hint), "{finding:?}");
    }
}

#[test]
fn every_fault_is_reported_at_once_and_only_blocking_ones_invalidate() {
    let template = &layouts::all()[0];
    let slotted =
        |id: &str, slot: &str| json!({ "id": id, "widgetType": "text", "slotName": slot, "config": { "content": "" } });
    let slot = &template.slots[0].name;
    let mut document =
        scene(vec![slotted("a", slot), slotted("a", slot), slotted("b", "nowhere"), widget("clok", json!({}))]);
    document["layoutTemplateId"] = template.id.clone().into();
    document["transitions"] = json!({ "in": { "kind": "fade", "durationMs": 9_999_999_999_999_u64 } });
    let kinds: Vec<_> = findings(&document).iter().map(|finding| finding.r#type).collect();
    assert_eq!(kinds, [DocumentInvalid, DuplicateWidgetId, SlotTaken, SlotUnknown, DuplicateWidgetId, UnknownWidget]);

    let warned = scene(vec![widget("text", json!({ "content": "", "fontFamily": "Comic Sans" }))]);
    let answer = serde_json::to_value(validate(&warned, &Library, Limits::default()).validation).unwrap();
    assert_eq!((&answer["valid"], &answer["findings"][0]["severity"]), (&json!(true), &json!("WARNING")));
}

#[test]
fn anything_that_is_no_document_is_refused() {
    for value in [json!(null), json!("{}"), json!([]), json!({}), json!({ "canvas": [], "widgets": [null, 3, []] })] {
        let checked = validate(&value, &Library, Limits::default());
        assert!(checked.document.is_none() && checked.validation.findings.iter().all(|f| f.r#type == DocumentInvalid));
    }
    assert!(only_finding(&scene(vec![json!({}); 501])).message.contains("limit of 500"));
}

#[test]
fn missing_ids_are_assigned_and_given_ones_kept() {
    let mut document = scene(vec![json!({ "id": "mine" }), json!({}), json!({ "id": null })]);
    let mut count = 0..;
    assign_widget_ids(&mut document, || format!("wgi_{}", count.next().unwrap()));
    assert_eq!(document["widgets"], json!([{ "id": "mine" }, { "id": "wgi_0" }, { "id": "wgi_1" }]));
}

#[test]
fn every_field_is_documented_and_every_example_is_clean() {
    fn assert_documented(schema: &Value) {
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            assert!(field["title"].is_string() && field["description"].is_string(), "{name}: {field}");
            assert_documented(field);
        }
        schema["anyOf"].as_array().into_iter().flatten().chain(schema.get("items")).for_each(assert_documented);
    }
    assert_documented(&placard_scene::schema::document());
    for info in widgets::all() {
        assert_documented(&info.schema);
        assert_eq!(info.schema["$schema"], "https://json-schema.org/draft/2020-12/schema");
        for variant in &info.preview_variants {
            assert_eq!(findings(&scene(vec![widget(info.widget_type, variant.config.clone())])), []);
        }
    }
}

#[test]
fn every_slot_lies_on_the_canvas_in_both_shapes() {
    assert!(layouts::all().len() >= 8);
    for slot in layouts::all().iter().flat_map(|template| &template.slots) {
        for canvas in [Size::new(1920, 1080), Size::new(1080, 1920)] {
            assert!(canvas.rect().contains(slot.frame(canvas)) && !slot.frame(canvas).is_empty(), "{slot:?}");
        }
    }
}

#[test]
fn pages_are_read_as_people_write_them() {
    let cases = [
        (json!("1-3, 7, 9-"), vec![1, 2, 3, 7, 9, 10]),
        (json!(" 2 – 4;8 "), vec![2, 3, 4, 8]),
        (json!("3 1 3"), vec![3, 1, 3]),
        (json!("-2, 9 to end"), vec![1, 2, 9, 10]),
        (json!("9-99999999, 40"), vec![9, 10]),
        (json!("All"), (1..=10).collect()),
        (json!(""), (1..=10).collect()),
        (json!(4), vec![4]),
        (json!([5, 2]), vec![5, 2]),
    ];
    for (written, expected) in cases {
        let document = scene(vec![widget("document", json!({ "mediaId": PDF, "pages": written }))]);
        let document = validate(&document, &Library, Limits::default()).document.unwrap();
        // A player reads what the server writes out.
        let sent: placard_scene::Document = serde_json::from_value(json!(document)).unwrap();
        let widgets::Config::Document(config) = &sent.widgets[0].config else { panic!("{sent:?}") };
        let numbers: Vec<_> = config.pages.as_ref().unwrap().indices(10).iter().map(|index| index + 1).collect();
        assert_eq!(numbers, expected, "{written}");
    }
    assert!(["0", "1-2-3", "first", "-", "1.5"].iter().all(|text| text.parse::<Pages>().is_err()));
}

#[test]
fn a_media_item_by_itself_fills_the_screen_with_the_right_widget() {
    let alone = |kind| placard_scene::Document::of_media("m", kind, Size::new(1080, 1920), None, Some(5.0));
    let widget = |kind| json!(alone(kind).unwrap().widgets[0]);
    assert_eq!(widget(MediaKind::Image)["frame"], json!({ "x": 0.0, "y": 0.0, "w": 1080.0, "h": 1920.0 }));
    assert_eq!(widget(MediaKind::Video)["config"], json!({ "mediaId": "m", "muted": false, "loop": true }));
    assert_eq!(widget(MediaKind::Document)["config"], json!({ "mediaId": "m", "secondsPerPage": 5.0 }));
    assert_eq!(alone(MediaKind::Sound), None);
}

#[test]
fn a_moment_is_a_span_or_a_time() {
    for (written, elapsed) in
        [(json!(1.5), Some(1500)), (json!("300ms"), Some(300)), (json!("2030-05-01T09:00:00+02:00"), None)]
    {
        assert_eq!(serde_json::from_value::<Moment>(written).unwrap().elapsed_ms(), elapsed);
    }
    assert!(["-1", "noon", "NaN"].iter().all(|text| text.parse::<Moment>().is_err()));
}
