//! Design findings at every door, and the policy that makes some of them blocking.

use serde_json::{Value, json};

use crate::{
    api::{each, text},
    app::TestApp,
    samples::{self, showing},
    screen::Screen,
};

fn words(color: &str) -> Value {
    showing("text", json!({ "content": "Open today", "fontSize": 60, "color": color }))
}

async fn block(app: &TestApp, checks: Value) {
    let organization = app.patch("/v1/organization", json!({ "blockingChecks": checks })).await.ok();
    assert_eq!(organization["blockingChecks"], checks);
}

#[tokio::test]
async fn checking_drawing_saving_and_publishing_all_report_the_same() {
    let app = TestApp::start().await;
    let snow = app.media("snow.png", samples::png(64, 36, [240; 3])).await;
    let (mut document, mut picture) = (words("white"), showing("image", json!({ "mediaId": snow })));
    document["widgets"] = json!([picture["widgets"][0].take(), document["widgets"][0].take()]);
    (document["widgets"][0]["id"], document["widgets"][1]["id"]) = (json!("snow"), json!("hours"));

    let validation = app.tool("validate_scene", json!({ "document": document })).await.ok();
    let findings = &validation["findings"];
    assert_eq!(validation["valid"], true);
    assert_eq!(each(findings, "type"), ["ImageUpscaled", "LowContrast"]);
    assert_eq!(each(findings, "widgetId"), ["snow", "hours"]);
    assert_eq!(each(findings, "field"), ["/mediaId", "/color"]);
    for width in [Value::Null, json!(50), json!(1500)] {
        let rendered = app.tool("render_scene", json!({ "document": document, "width": width })).await.ok();
        assert_eq!(&rendered["findings"], findings);
    }
    assert_eq!(app.post("/v1/renders", json!({ "document": document })).await.header("placard-findings"), "2");

    let created = app.post("/v1/scenes", json!({ "name": "Hours", "document": document })).await.ok();
    let (id, update) = (text(&created["id"]), json!({ "document": document, "expectedVersion": 1 }));
    let updated = app.put(&format!("/v1/scenes/{id}"), update).await.ok();
    for saved in [&created, &updated, &app.publish(id).await.ok()] {
        assert_eq!(&saved["findings"], findings);
    }
    let scene = app.get(&format!("/v1/scenes/{id}")).await.ok();
    assert_eq!(&json!(each(&scene["openIssues"], "payload")), findings);
}

#[tokio::test]
async fn a_blocking_check_stops_publishing_and_restoring_but_no_draft_or_preview() {
    let app = TestApp::start().await;
    let (pale, earlier) = (json!({ "document": words("#eee") }), app.scene("Earlier", words("#eee")).await);
    block(&app, json!(["TextTooSmall", "LowContrast"])).await;

    let validation = app.tool("validate_scene", pale.clone()).await.ok();
    assert_eq!(json!([validation["valid"], each(&validation["findings"], "severity")]), json!([false, ["BLOCKING"]]));
    assert_eq!(app.neighbour.tool("validate_scene", pale.clone()).await.ok()["valid"], true);
    let preview = app.tool("render_scene", pale.clone()).await;
    assert_eq!((&preview.ok()["findings"], preview.image().width()), (&validation["findings"], 640));

    let draft = app.post("/v1/scenes", json!({ "name": "Pale", "document": words("#eee") })).await.ok();
    assert_eq!(draft["findings"], validation["findings"]);
    let id = text(&draft["id"]);
    assert_eq!(each(&app.publish(id).await.problem(422, "validation_failed")["findings"], "type"), ["LowContrast"]);
    app.tool("publish_scene", json!({ "sceneId": id })).await.failure("validation_failed");
    assert_eq!(app.get(&format!("/v1/scenes/{id}")).await.ok()["publishedVersion"], Value::Null);
    let restore = format!("/v1/scenes/{earlier}/versions/1/restore");
    app.post(&restore, json!({})).await.problem(422, "validation_failed");

    app.put(&format!("/v1/scenes/{id}"), json!({ "document": words("black"), "expectedVersion": 1 })).await.ok();
    assert_eq!(app.publish(id).await.ok()["findings"], json!([]));
    block(&app, json!(["WidgetCovered"])).await;
    assert_eq!(each(&app.post(&restore, json!({})).await.ok()["findings"], "severity"), ["WARNING"]);
    app.patch("/v1/organization", json!({ "blockingChecks": ["TextOverflow"] })).await.problem(400, "invalid_input");
}

#[tokio::test]
async fn what_is_published_plays_on_and_a_post_is_never_blocked() {
    let app = TestApp::start().await;
    let scene = app.scene("Pale", words("#eee")).await;
    block(&app, json!(["TextTooSmall", "LowContrast", "WidgetCovered"])).await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Bar", "contentId": scene })).await;
    assert_eq!(screen.playing().await.0, scene);

    screen.report.capabilities.size = placard_scene::Size::new(3840, 360);
    let post = json!({ "all": true, "headline": "Closed", "body": "word ".repeat(200) });
    app.post("/v1/quick-posts", post).await.ok();
    assert_ne!(screen.playing().await.0, scene);
}

#[tokio::test]
async fn a_value_from_a_source_is_what_is_measured() {
    let app = TestApp::start().await;
    let source = app.post("/v1/data-sources", json!({ "name": "till", "values": { "price": "9" } })).await.id();
    let mut document = showing("text", json!({ "content": "{{till.price}}", "fontSize": 60, "overflow": "clip" }));
    document["widgets"][0]["frame"] = json!({ "x": 0, "y": 0, "w": 120, "h": 72 });
    let reported = async || {
        let validation = app.tool("validate_scene", json!({ "document": document })).await.ok();
        let rendered = app.tool("render_scene", json!({ "document": document })).await.ok();
        assert_eq!(validation["findings"], rendered["findings"]);
        validation["findings"].clone()
    };
    assert_eq!(reported().await, json!([]));
    app.patch(&format!("/v1/data-sources/{source}/values"), json!({ "values": { "price": "€129.50" } })).await.ok();
    let findings = reported().await;
    assert!(text(&findings[0]["message"]).starts_with("\"€129.50\" is cut off"), "{findings}");
}
