//! Drafts, published versions and previews.

use serde_json::{Value, json};

use crate::{
    api::{each, text},
    app::TestApp,
    samples::{self, BLUE, RED, middle, plain, showing},
    screen::Screen,
};

#[tokio::test]
async fn a_draft_reads_back_as_written_with_ids_for_its_widgets() {
    let app = TestApp::start().await;
    let mut written = showing("text", json!({ "content": "<b>Grüße</b> ☕ \"; --" }));
    let id = app.draft("Greeting", written.clone()).await;
    assert!(id.starts_with("scn_") && id.len() == 30, "{id}");

    let read = app.tool("get_scene_document", json!({ "sceneId": id })).await.ok();
    let widget_id = &read["document"]["widgets"][0]["id"];
    assert!(text(widget_id).starts_with("wgi_"));
    written["widgets"][0]["id"] = widget_id.clone();
    assert_eq!((&read["document"], &read["version"]), (&written, &json!(1)));
}

#[tokio::test]
async fn a_stale_version_is_a_conflict_and_writes_nothing() {
    let app = TestApp::start().await;
    let id = app.draft("Menu", plain("white")).await;
    assert_eq!(app.repaint(&id, "red", 1).await.ok()["version"], 2);

    assert_eq!(app.repaint(&id, "blue", 1).await.problem(409, "version_conflict")["currentVersion"], 2);
    app.confirm("publish_scene", json!({ "sceneId": id, "expectedVersion": 1 })).await.failure("version_conflict");
    let read = app.get(&format!("/v1/scenes/{id}/document")).await.ok();
    assert_eq!((&read["document"], &read["publishedVersion"]), (&plain("red"), &Value::Null));
}

#[tokio::test]
async fn of_edits_made_at_once_only_one_wins() {
    let app = TestApp::start().await;
    let id = app.draft("Menu", plain("white")).await;
    let edits = ["red", "green", "blue", "gold", "pink"].map(|color| app.repaint(&id, color, 1));
    let mut statuses: Vec<_> = futures::future::join_all(edits).await.iter().map(|reply| reply.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409, 409, 409]);
}

#[tokio::test]
async fn a_blocking_finding_writes_nothing_and_all_findings_are_told() {
    let app = TestApp::start().await;
    let mut broken = showing("graphic", json!({ "graphicId": "cofee" }));
    let image = showing("image", json!({ "mediaId": "../owner.key" }))["widgets"][0].take();
    broken["widgets"].as_array_mut().unwrap().push(image);

    let failure = app.confirm("create_scene", json!({ "name": "Broken", "document": broken })).await;
    let findings = &failure.failure("validation_failed")["findings"];
    assert_eq!(each(findings, "type"), ["GraphicUnknown", "MediaMissing"]);
    assert!(text(&findings[0]["hint"]).contains("coffee"), "{findings}");
    let validation = app.tool("validate_scene", json!({ "document": broken })).await.ok();
    assert_eq!(validation, json!({ "valid": false, "findings": findings }));
    assert_eq!(app.get("/v1/scenes").await.ok()["total"], 0);

    let id = app.draft("Sound", plain("red")).await;
    let update = app.put(&format!("/v1/scenes/{id}"), json!({ "document": broken, "expectedVersion": 1 })).await;
    assert_eq!(&update.problem(422, "validation_failed")["findings"], findings);
    let read = app.get(&format!("/v1/scenes/{id}/document")).await.ok();
    assert_eq!((&read["document"], &read["version"]), (&plain("red"), &json!(1)));
    assert_eq!(app.get("/v1/audit").await.ok()["total"], 1);
}

#[tokio::test]
async fn a_warning_is_saved_and_stays_an_open_issue() {
    let app = TestApp::start().await;
    let document = showing("text", json!({ "content": "Hello", "fontFamily": "No Such Family" }));
    let saved = app.confirm("create_scene", json!({ "name": "Odd", "document": document })).await.result();
    assert_eq!(each(&saved["findings"], "type"), ["FontUnknown"]);
    let scene = app.tool("get_scene", json!({ "sceneId": saved["id"] })).await.ok();
    assert_eq!(each(&scene["openIssues"], "type"), ["FontUnknown"]);
}

#[tokio::test]
async fn a_draft_never_reaches_a_display() {
    let app = TestApp::start().await;
    let scene = app.draft("Menu", plain("red")).await;
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let refusal = app.assign(&display, &scene).await.problem(422, "validation_failed");
    assert!(text(&refusal["hint"]).contains("publish_scene"));
    app.post("/v1/web-displays", json!({ "name": "Bar", "contentId": scene })).await.problem(422, "validation_failed");
    assert_eq!(app.get("/v1/displays").await.ok()["total"], 1);

    app.publish(&scene).await.ok();
    app.assign(&display, &scene).await.ok();
    let before = player.check_in().await;
    app.repaint(&scene, "blue", 1).await.ok();
    let after = player.check_in().await;
    assert_eq!((after.revision, after.program), (before.revision, before.program));

    app.publish(&scene).await.ok();
    assert_eq!(player.playing().await, (scene, 2));
}

#[tokio::test]
async fn published_versions_never_change_and_can_be_restored() {
    let app = TestApp::start().await;
    let id = app.scene("Menu", plain("red")).await;
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": id })).await;
    app.repaint(&id, "green", 1).await.ok();
    app.repaint(&id, "blue", 2).await.ok();
    app.publish(&id).await.ok();
    let restore =
        async |version: u32| app.post(&format!("/v1/scenes/{id}/versions/{version}/restore"), json!({})).await;
    restore(2).await.problem(404, "not_found");

    let restored = restore(1).await.ok();
    assert_eq!((&restored["version"], &restored["publishedVersion"]), (&json!(4), &json!(3)));
    assert_eq!(player.playing().await.1, 3);
    app.publish(&id).await.ok();
    assert_eq!(player.playing().await.1, 4);

    let scene = app.get(&format!("/v1/scenes/{id}")).await.ok();
    assert_eq!(each(&scene["versions"], "version"), [4, 3, 1]);
    assert_eq!(each(&scene["uses"]["items"], "id"), [&*display]);
    for (version, color) in [(1, "red"), (3, "blue"), (4, "red")] {
        assert_eq!(
            app.get(&format!("/v1/scenes/{id}/document?version={version}")).await.ok()["document"],
            plain(color)
        );
    }
}

#[tokio::test]
async fn a_render_says_which_version_it_shows() {
    let app = TestApp::start().await;
    let id = app.draft("Menu", plain("red")).await;
    let render = async |draft: bool| {
        let result = app.tool("render_scene", json!({ "sceneId": id, "draft": draft })).await;
        let said = result.ok();
        (middle(&result.image()), json!([said["source"], said["version"], said["newerDraftVersion"]]))
    };
    assert_eq!(render(false).await, (RED, json!(["draft", 1, null])));
    app.publish(&id).await.ok();
    app.repaint(&id, "blue", 1).await.ok();
    assert_eq!(render(false).await, (RED, json!(["published", 1, 2])));
    assert_eq!(render(true).await, (BLUE, json!(["draft", 2, null])));
}

#[tokio::test]
async fn a_render_over_rest_is_the_picture_at_canvas_size_or_the_width_given() {
    let app = TestApp::start().await;
    let picture = app.media("blue.png", samples::png(64, 36, BLUE)).await;
    let document = showing("image", json!({ "mediaId": picture }));
    let full = app.post("/v1/renders", json!({ "document": document })).await;
    assert_eq!(full.header("content-type"), "image/png");
    assert_eq!((full.image().dimensions(), middle(&full.image())), ((640, 360), BLUE));
    let small = app.post("/v1/renders", json!({ "document": document, "width": 160, "format": "jpeg" })).await;
    assert_eq!((small.header("content-type"), small.image().dimensions()), ("image/jpeg", (160, 90)));
    app.post("/v1/renders", json!({})).await.problem(400, "invalid_input");
}

#[tokio::test]
async fn at_shows_a_widget_as_it_enters() {
    let app = TestApp::start().await;
    let mut document = showing("shape", json!({ "shape": "rect", "fill": "black" }));
    document["widgets"][0]["enter"] = json!({ "kind": "fade", "durationMs": 1000 });
    let shade =
        async |at: Value| middle(&app.post("/v1/renders", json!({ "document": document, "at": at })).await.image())[0];
    let half_way = shade(json!("500ms")).await;
    assert!((1..255).contains(&half_way), "{half_way}");
    assert_eq!(shade(json!(0.5)).await, half_way);
    assert_eq!((shade(json!(0)).await, shade(Value::Null).await), (255, 0));
    let wrong = app.post("/v1/renders", json!({ "document": document, "at": "noonish" })).await;
    assert_eq!(wrong.problem(400, "invalid_input")["field"], "/at");
}

#[tokio::test]
async fn the_catalog_is_enough_to_write_a_widget() {
    let app = TestApp::start().await;
    let catalog = app.tool("list_widgets", json!({})).await.ok();
    assert!(catalog.get("leftOut").is_none() && catalog["layoutTemplates"].as_array().unwrap().len() >= 8);
    assert!(catalog["fonts"].as_array().unwrap().contains(&json!("Inter")));
    for widget in catalog["items"].as_array().unwrap() {
        let described = app.tool("get_widget_schema", json!({ "widgetType": widget["widgetType"] })).await.ok();
        assert_eq!(described["schema"].get("required").unwrap_or(&json!([])), &widget["requiredFields"]);
        jsonschema::validate(&described["schema"], &described["initialConfig"]).unwrap();
    }
    let misspelt = app.tool("get_widget_schema", json!({ "widgetType": "txet" })).await.failure("not_found");
    assert!(text(&misspelt["hint"]).contains("text"));
    for query in ["coffee", "Kaffee"] {
        assert_eq!(app.tool("list_graphics", json!({ "query": query })).await.ok()["items"][0]["id"], "coffee");
    }
}
