//! The audit log: whom it names, how it is searched, and what it never holds.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    api::{each, text},
    app::TestApp,
    samples::plain,
    screen::Screen,
};

#[tokio::test]
async fn an_approval_names_both_sides_also_after_a_revocation_and_each_filter_finds_it() {
    let app = TestApp::start().await;
    let scene = app.scene("Menu", plain("red")).await;
    let display = app.post("/v1/web-displays", json!({ "name": "Lobby" })).await.id();
    let key = app.post("/v1/keys", json!({ "name": "Helpful app", "level": "propose" })).await.ok();
    let assign = json!({ "displayId": display, "contentId": scene });
    let review = app.with_key(text(&key["key"])).confirm("set_program", assign).await.pending();
    app.clock.advance(Duration::from_hours(2));
    let approval = app.approve(&review).await;
    app.delete(&format!("/v1/keys/{}", text(&key["id"]))).await.ok();

    let found = async |filter: String| app.get(&format!("/v1/audit?{filter}")).await.ok();
    let entry = found("operation=set_program".into()).await["items"][0].take();
    let by = &entry["proposal"]["by"];
    assert_eq!(
        json!([entry["operation"], entry["accountName"], entry["app"], entry["door"], entry["correlationId"]]),
        json!(["approve_review", "Owner", "Owner key", "rest", approval.header("x-correlation-id")])
    );
    assert_eq!(json!([by["app"], by["door"], entry["proposal"]["reviewId"]]), json!(["Helpful app", "mcp", review]));

    let between = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(1);
    for (filter, operations) in [
        (format!("credentialId={}", text(&key["id"])), &["approve_review", "propose"][..]),
        (format!("objectId={display}"), &["approve_review", "create_web_display"]),
        (format!("objectId={review}"), &["approve_review", "propose"]),
        (format!("objectId={scene}&until={between}"), &["publish_scene", "create_scene"]),
        (format!("since={between}&accountId={}", text(&entry["accountId"])), &["revoke_api_key", "approve_review"]),
        ("accountId=acc_other".into(), &[]),
        (format!("query={}", approval.header("x-correlation-id")), &["approve_review"]),
    ] {
        assert_eq!(each(&found(filter.clone()).await["items"], "operation"), operations, "{filter}");
    }
    let first = found("query=helpful%20APP&limit=3".into()).await;
    let rest = found(format!("query=helpful%20APP&cursor={}", text(&first["nextCursor"]))).await;
    assert_eq!((each(&rest["items"], "operation"), &rest["total"]), (vec![&json!("create_api_key")], &json!(4)));
}

#[tokio::test]
async fn no_secret_of_an_input_or_a_result_is_in_the_log() {
    let app = TestApp::with(&["--allow-fetch", "127.0.0.1/32"]).await;
    let last_step = |link: &Value| text(link).rsplit('/').next().unwrap().to_owned();
    let (code, address) = (Screen::native(&app).code().await, format!("{}/healthz?token=hunter2", app.url));
    app.post("/v1/displays/pair", json!({ "name": "Bar", "code": code })).await.ok();
    app.post("/v1/media/imports", json!({ "name": "Photo", "url": address })).await.ok();
    let hook = app.post("/v1/webhooks", json!({ "name": "Hook", "url": address, "paused": true })).await.ok();
    let proposer = app.new_key("propose", None).await;
    let review = proposer.post("/v1/web-displays", json!({ "name": "Lobby" })).await.pending();
    let secrets = [
        last_step(&app.approve(&review).await.ok()["result"]["connectionUrl"]),
        last_step(&app.post("/v1/media/upload-urls", json!({ "name": "Film" })).await.ok()["uploadUrl"]),
        last_step(
            &app.post("/v1/invitations", json!({ "email": "a@example.org", "role": "editor" })).await.ok()["url"],
        ),
        text(&hook["secret"]).into(),
        proposer.key,
        "hunter2".into(),
        code,
    ];
    let log = app.get("/v1/audit").await;
    assert_eq!(log.ok()["total"], 8);
    for secret in secrets {
        assert!(!log.text().contains(&secret), "{secret} is in the log");
    }
}
