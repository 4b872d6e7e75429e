//! MCP events: subscribing, and what a subscriber gets.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    list, location, open_alerts, pass_until,
    receiver::{NO_ECHO, Receiver, SILENT},
    screen, server,
    webhooks::attempted,
};
use crate::{
    api::{Api, each, text},
    app::TestApp,
    samples::plain,
};

async fn rig() -> (TestApp, Receiver) {
    let receiver = Receiver::https();
    (server(&["--trust-authority", &receiver.authority()]).await, receiver)
}

fn secret(byte: u8, length: usize) -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(vec![byte; length]))
}

fn wish(name: &str, url: &str) -> Value {
    json!({ "name": name, "arguments": {}, "delivery": { "mode": "webhook", "url": url, "secret": secret(1, 24) }, "ttlMs": null })
}

fn with(mut wish: Value, pointer: &str, value: impl Into<Value>) -> Value {
    *wish.pointer_mut(pointer).unwrap() = value.into();
    wish
}

async fn subscribe(api: &Api, wish: &Value) -> Value {
    let mut response = api.rpc("events/subscribe", wish.clone()).await;
    assert!(response["result"]["id"].is_string(), "{response}");
    response["result"].take()
}

async fn refusal(api: &Api, wish: Value) -> Value {
    api.rpc("events/subscribe", wish).await["error"].take()
}

#[tokio::test]
async fn events_are_advertised_twice_and_a_bad_wish_is_refused_with_its_reason() {
    let (app, receiver) = rig().await;
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
    let capabilities = app.rpc("initialize", hello).await["result"]["capabilities"].take();
    assert!(
        capabilities["events"].is_object() && capabilities["extensions"]["io.modelcontextprotocol/events"].is_object()
    );
    let events = app.rpc("events/list", json!({})).await["result"]["events"].take();
    let names =
        ["display.offline", "display.online", "screenshot.captured", "alert.opened", "alert.closed", "review.decided"];
    assert_eq!(each(&events, "name"), names);

    let good = || wish("alert.opened", &receiver.url("/"));
    for (pointer, value, code) in [
        ("/name", json!("display.exploded"), -32011),
        ("/arguments", json!({ "displayId": "dsp_none" }), -32011),
        ("/arguments", json!({ "display": "Lobby" }), -32602),
        ("/delivery/mode", json!("push"), -32014),
        ("/delivery/url", json!(receiver.url("/").replace("https", "http")), -32602),
        ("/delivery/secret", json!(secret(1, 23)), -32602),
        ("/delivery/secret", json!(secret(1, 65)), -32602),
        ("/delivery/secret", json!(secret(1, 32)[6..]), -32602),
    ] {
        let error = refusal(&app, with(good(), pointer, value)).await;
        assert!(error["code"] == code && !error.to_string().contains("AQEB"), "{pointer}: {error}");
    }
    assert!(receiver.posts("/").is_empty());
    for (status, reason) in [
        (NO_ECHO, "challenge_failed"),
        (307, "challenge_failed"),
        (404, "http_4xx"),
        (500, "http_5xx"),
        (SILENT, "timeout"),
    ] {
        receiver.answer("/", status);
        let error = refusal(&app, good()).await;
        assert_eq!((&error["code"], &error["data"]["reason"]), (&json!(-32015), &json!(reason)));
    }
    let stranger = Receiver::https();
    assert_eq!(refusal(&app, wish("alert.opened", &stranger.url("/"))).await["data"]["reason"], "tls_error");
    assert!(receiver.posts("/moved").is_empty());
}

#[tokio::test]
async fn renewing_keeps_the_id_and_the_old_secret_signs_for_ten_minutes() {
    let (app, receiver) = rig().await;
    let first = wish("alert.opened", &receiver.url("/"));
    let id = subscribe(&app, &first).await["id"].take();
    let mut unsaid = first.clone();
    unsaid.as_object_mut().unwrap().remove("ttlMs");
    let asking = |ms: u64| with(first.clone(), "/ttlMs", ms);
    for (wish, minutes) in [(unsaid, 60), (asking(1), 5), (asking(600_000), 10), (asking(1 << 60), 1440)] {
        let (before, renewed, after) = (Timestamp::now(), subscribe(&app, &wish).await, Timestamp::now());
        let granted_at = text(&renewed["refreshBefore"]).parse::<Timestamp>().unwrap().as_second() - minutes * 60;
        assert!(renewed["id"] == id && (before.as_second()..=after.as_second()).contains(&granted_at), "{renewed}");
    }
    let challenge = receiver.post("/", 1).await;
    assert!(challenge.body["type"] == "verification" && challenge.is_signed_by(&secret(1, 24)));

    let second = with(first, "/delivery/secret", secret(2, 64));
    assert_eq!(subscribe(&app, &second).await["id"], id);
    screen(&app, "Secret name", None).await;
    app.clock.advance(Duration::from_mins(5));
    let event = receiver.post("/", 2).await;
    assert!(event.is_signed_by(&secret(1, 24)) && event.is_signed_by(&secret(2, 64)));
    assert_eq!(
        (&event.body["name"], text(&event.body["eventId"])),
        (&json!("alert.opened"), &*event.headers["webhook-id"])
    );
    assert!(event.headers["x-mcp-subscription-id"] == id && !event.text.contains("Secret name"));

    screen(&app, "Later", None).await;
    app.clock.advance(Duration::from_mins(5));
    let event = receiver.post("/", 3).await;
    assert!(!event.is_signed_by(&secret(1, 24)) && event.is_signed_by(&secret(2, 64)));
}

#[tokio::test]
async fn deliveries_are_retried_for_fifteen_minutes_and_not_after_410_or_413() {
    let (app, receiver) = rig().await;
    let mut subscriptions = Vec::new();
    for status in [500, 410, 413] {
        subscriptions.push(subscribe(&app, &wish("alert.opened", &receiver.url(&format!("/{status}")))).await);
        receiver.answer(&format!("/{status}"), status);
    }
    screen(&app, "Lobby", None).await;
    open_alerts(&app, &mut [], 1).await;
    for stopped in &subscriptions[1..] {
        assert_eq!(attempted(&app, stopped, 1).await["status"], "failed");
    }
    let attempts = attempted(&app, &subscriptions[0], 1).await["attempts"].as_u64().unwrap();
    app.clock.advance(Duration::from_mins(12));
    assert_eq!(attempted(&app, &subscriptions[0], attempts + 1).await["status"], "pending");
    app.clock.advance(Duration::from_mins(3));
    let ended = attempted(&app, &subscriptions[0], 99).await;
    assert!(ended["status"] == "failed" && text(&ended["error"]).ends_with("The time for retries is over."), "{ended}");
}

#[tokio::test]
async fn a_subscriber_gets_only_what_its_credential_may_know_at_the_time() {
    let (app, receiver) = rig().await;
    let (ours, theirs) = (location(&app, "Ours").await, location(&app, "Theirs").await);
    let (_, here) = screen(&app, "Here", Some(&ours)).await;
    let (_, there) = screen(&app, "There", Some(&theirs)).await;
    let at = |path| wish("alert.opened", &receiver.url(path));
    let of_there = |path| with(at(path), "/arguments", json!({ "displayId": there }));
    let key = async |fields| app.post("/v1/keys", fields).await.ok();
    let scenes_only =
        app.with_key(text(&key(json!({ "name": "S", "level": "read", "areas": ["scenes"] })).await["key"]));
    assert_eq!(refusal(&scenes_only, at("/")).await["code"], -32012);
    let pinned = app.new_key("read", Some(&ours)).await;
    assert_eq!(refusal(&pinned, of_there("/")).await["code"], -32011);

    subscribe(&pinned, &at("/pinned")).await;
    subscribe(&app, &of_there("/one")).await;
    let retried = subscribe(&pinned, &at("/retried")).await;
    receiver.answer("/retried", 500);
    subscribe(&app, &with(at("/expired"), "/ttlMs", 1)).await;
    subscribe(&app, &at("/left")).await;
    assert_eq!(app.rpc("events/unsubscribe", at("/left")).await["result"], json!({}));
    app.rpc("events/unsubscribe", at("/pinned")).await;
    let revoked = key(json!({ "name": "R", "level": "read" })).await;
    subscribe(&app.with_key(text(&revoked["key"])), &at("/revoked")).await;
    app.delete(&format!("/v1/keys/{}", text(&revoked["id"]))).await.ok();

    app.clock.advance(Duration::from_mins(6));
    assert_eq!(receiver.post("/pinned", 2).await.body["data"]["displayId"], here);
    assert_eq!(receiver.post("/one", 2).await.body["data"]["displayId"], there);
    attempted(&app, &retried, 1).await;
    app.patch(&format!("/v1/displays/{here}"), json!({ "locationId": theirs })).await.ok();
    let withheld = pass_until(&app, &mut [], "/v1/deliveries?status=failed", 1).await;
    assert!(text(&withheld[0]["error"]).ends_with("may no longer know of this."), "{withheld:?}");
    assert_eq!(list(&app, "/v1/deliveries").await.len(), 3);
}

#[tokio::test]
async fn a_decision_goes_only_to_the_credential_that_asked_for_the_review() {
    let (app, receiver) = rig().await;
    let (asker, other) = (app.new_key("propose", None).await, app.new_key("propose", None).await);
    subscribe(&asker, &wish("review.decided", &receiver.url("/asker"))).await;
    subscribe(&other, &wish("review.decided", &receiver.url("/other"))).await;
    let display = app.post("/v1/web-displays", json!({ "name": "Lobby" })).await.id();
    let change = json!({ "displayId": display, "contentId": app.scene("Menu", plain("red")).await });
    let review = asker.confirm("set_program", change).await.ok()["review"]["id"].take();
    app.post(&format!("/v1/reviews/{}/reject", text(&review)), json!({ "reason": "Not today" })).await.ok();
    assert_eq!(receiver.post("/asker", 2).await.body["data"]["reviewId"], review);
    assert_eq!(list(&app, "/v1/deliveries").await.len(), 1);
}

#[tokio::test]
async fn an_organization_has_a_hundred_live_subscriptions() {
    let (app, receiver) = rig().await;
    let numbered = |number: u32| wish("display.offline", &receiver.url(&format!("/{number}")));
    for number in 0..100 {
        subscribe(&app, &numbered(number)).await;
    }
    let error = refusal(&app, numbered(100)).await;
    assert_eq!((&error["code"], &error["data"]), (&json!(-32013), &json!({ "max": 100, "limit": "subscriptions" })));
    subscribe(&app.neighbour, &numbered(100)).await;
    subscribe(&app, &with(numbered(0), "/ttlMs", 1)).await;
    app.clock.advance(Duration::from_mins(5));
    subscribe(&app, &numbered(100)).await;
}
