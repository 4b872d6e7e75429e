//! Starter scenes can be listed, seen and copied, and all are clean.

use std::collections::BTreeSet;

use serde_json::json;

use super::rebrand;
use crate::{
    api::{each, text},
    app::TestApp,
};

#[tokio::test]
async fn every_starter_is_clean_and_those_with_the_brand_are_so_with_another_kit_too() {
    let app = TestApp::start().await;
    let colors =
        json!({ "primary": "#ffd400", "secondary": "#7fd1ae", "accent": "#123524", "dark": "#222", "light": "#fff" });
    rebrand(&app.neighbour, json!({ "colors": colors })).await.ok();
    let all = app.tool("list_starter_scenes", json!({})).await.ok()["items"].take();
    let kinds = |field| each(&all, field).into_iter().map(text).collect::<BTreeSet<_>>().len();
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/starters")).unwrap().count();
    assert!(files >= 16);
    assert_eq!((kinds("id"), kinds("category"), kinds("orientation")), (files, 7, 2));

    for starter in all.as_array().unwrap() {
        let id = text(&starter["id"]);
        let document = app.get(&format!("/v1/starter-scenes/{id}")).await.ok()["document"].take();
        let is_portrait = document["canvas"]["height"].as_u64() > document["canvas"]["width"].as_u64();
        assert_eq!(is_portrait, starter["orientation"] == "portrait", "{id}");
        assert_eq!(placard_scene::Brand::is_named_in(&document), starter["branded"], "{id}");
        let preview = app.tool("render_scene", json!({ "starterId": id, "width": 480 })).await.ok();
        assert_eq!((&preview["findings"], &preview["faults"]), (&json!([]), &json!(null)), "{id}");
        if starter["branded"] == true {
            let checked = app.neighbour.tool("validate_scene", json!({ "document": document })).await.ok();
            assert_eq!(checked["findings"], json!([]), "{id} in yellow");
        }
    }
}

#[tokio::test]
async fn a_starter_is_found_and_copied_with_its_names() {
    let app = TestApp::start().await;
    let found = app.get("/v1/starter-scenes?category=welcome&orientation=landscape&query=LOBBY").await.ok();
    assert_eq!(each(&found["items"], "id"), ["welcome-lobby"]);
    let copy = app.confirm("create_scene", json!({ "name": "Ours", "starterId": "welcome-lobby" })).await.result();
    let stored = app.get(&format!("/v1/scenes/{}/document", text(&copy["id"]))).await.ok();
    assert_eq!(stored["document"], app.get("/v1/starter-scenes/welcome-lobby").await.ok()["document"]);

    let wrong = app.post("/v1/scenes", json!({ "name": "Ours", "starterId": "welcome-loby" })).await;
    assert!(text(&wrong.problem(404, "not_found")["hint"]).contains("welcome-lobby"));
    let both = json!({ "name": "Ours", "starterId": "welcome-lobby", "document": stored["document"] });
    for input in [both, json!({ "name": "Ours" })] {
        app.post("/v1/scenes", input).await.problem(400, "invalid_input");
    }
}
