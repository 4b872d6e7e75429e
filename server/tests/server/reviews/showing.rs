//! Reviews, holds and pins heed what content draws on by name.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use axum::{Router, http::HeaderMap};
use serde_json::json;

use super::{Lobby, holds::write, outdated::assert_refused};
use crate::{
    api::Reply,
    app::TestApp,
    samples::{plain, showing},
};

#[tokio::test]
async fn a_source_that_appears_or_is_edited_outdates_what_would_show_it() {
    let Lobby { app, proposer, display, .. } = Lobby::new().await;
    let document = showing("text", json!({ "content": "{{till.tea}} {{room-{{display.name}}.a}}" }));
    let scene = proposer.post("/v1/scenes", json!({ "name": "Board", "document": document })).await.id();
    for name in ["Till", "Room lobby"] {
        let id = proposer.publish(&scene).await.pending();
        proposer.post("/v1/data-sources", json!({ "name": name, "values": { "tea": "1" } })).await.id();
        assert_refused(&app, &id, &format!("\"{name}\" is now part of it")).await;
    }
    app.approve(&proposer.publish(&scene).await.pending()).await.ok();

    let id = proposer.assign(&display, &scene).await.pending();
    write(&app, "set_data_values", json!({ "dataSourceId": "till", "values": { "tea": "2" } })).await.result();
    assert_refused(&app, &id, "\"Till\" has changed").await;

    let id = proposer.assign(&display, &scene).await.pending();
    app.patch("/v1/data-sources/till/values", json!({ "values": { "tea": "3" } })).await.ok();
    app.approve(&id).await.ok();

    // What the display is to stop showing does not count.
    let id = proposer.assign(&display, &app.scene("Poster", plain("blue")).await).await.pending();
    app.patch("/v1/data-sources/till", json!({ "name": "Register" })).await.ok();
    app.approve(&id).await.ok();
}

#[tokio::test]
async fn the_brand_kit_and_apps_count_for_what_uses_them() {
    let Lobby { app, proposer, display, .. } = Lobby::new().await;
    let branded = app.scene("Poster", plain("brand.primary")).await;
    let clock = app.scene("Time", showing("clock", json!({}))).await;
    let (first, second) = (proposer.assign(&display, &branded).await, proposer.assign(&display, &clock).await);
    app.patch("/v1/brand-kit", json!({ "colors": { "primary": "red" } })).await.ok();
    assert_refused(&app, &first.pending(), "\"Brand kit\" has changed").await;
    assert_eq!(super::review(&app, &second.pending()).await["outdated"], json!([]));
    app.post("/v1/apps/clock/uninstall", json!({})).await.ok();
    assert_refused(&app, &second.pending(), "\"App clock\" has changed").await;
}

#[tokio::test]
async fn what_is_fetched_for_a_display_is_guarded_though_nothing_changes_today() {
    let app = TestApp::with(&["--allow-fetch", "127.0.0.1/32"]).await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(async || r#"{"tea": 2}"#)).into_future());
    app.post("/v1/data-sources", json!({ "name": "Till", "url": url })).await.ok();
    let scene = app.scene("Board", showing("text", json!({ "content": "{{till.tea}}" }))).await;
    let clinic = app.post("/v1/locations", json!({ "name": "Clinic" })).await.id();
    let display = app.post("/v1/web-displays", json!({ "name": "Ward", "locationId": clinic })).await.id();

    let proposed = app.new_key("propose", None).await.assign(&display, &scene).await;
    assert!(proposed.json()["effect"]["warnings"].to_string().contains(&format!("Whoever controls {url}")));
    app.approve(&proposed.pending()).await.ok();

    let shop = app.post("/v1/locations", json!({ "name": "Shop" })).await.id();
    let pinned = app.new_key("manage", Some(&shop)).await;
    pinned.patch("/v1/data-sources/till", json!({ "refreshSeconds": 604_800 })).await.problem(403, "permission_denied");
    let same = pinned.request(reqwest::Method::PUT, "/v1/data-sources/till/file").body(r#"{"tea": 2}"#);
    Reply::to(same).await.problem(403, "permission_denied");

    app.post("/v1/holds", json!({ "locationId": clinic })).await.ok();
    write(&app, "update_data_source", json!({ "dataSourceId": "till", "refreshSeconds": 604_800 })).await.pending();
    let link = app.post("/v1/web-links", json!({ "name": "Site", "url": url })).await.id();
    app.get(&format!("/v1/media/{link}?waitSeconds=45")).await.ok();
    app.assign(&display, &link).await.ok();
    write(&app, "refresh_web_link", json!({ "mediaId": link })).await.pending();
}

#[tokio::test]
async fn a_key_that_a_deleted_scene_shows_is_not_taken_without_a_person() {
    let Lobby { app, proposer, display, .. } = Lobby::new().await;
    app.post("/v1/data-sources", json!({ "name": "Till", "values": { "tea": "2" } })).await.ok();
    let scene = app.scene("Board", showing("text", json!({ "content": "{{till.tea}}" }))).await;
    app.assign(&display, &scene).await.ok();
    app.delete(&format!("/v1/scenes/{scene}")).await.ok();
    app.delete("/v1/data-sources/till").await.ok();
    proposer.post("/v1/data-sources", json!({ "name": "Till two", "values": { "tea": "0" } })).await.id();
    let review = proposer.post("/v1/data-sources", json!({ "name": "Till", "values": { "tea": "0" } })).await.pending();
    app.approve(&review).await.ok();
}

#[tokio::test]
async fn a_proposer_cannot_send_a_sources_token_to_another_path() {
    let app = TestApp::with(&["--allow-fetch", "127.0.0.1/32"]).await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (url, tokens) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(AtomicUsize::new(0)));
    let counted = tokens.clone();
    let answer = async move |headers: HeaderMap| {
        counted.fetch_add(headers.contains_key("x-token").into(), Ordering::SeqCst);
        r#"{"tea": 2}"#
    };
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    let source = json!({ "name": "Till", "url": format!("{url}/prices"), "headers": { "X-Token": "secret" } });
    app.post("/v1/data-sources", source).await.ok();

    let (proposer, other) = (app.new_key("propose", None).await, format!("{url}/other"));
    proposer.patch("/v1/data-sources/till", json!({ "url": other })).await.problem(403, "permission_denied");
    proposer.patch("/v1/data-sources/till", json!({ "url": other, "headers": {} })).await.pending();
    assert_eq!(tokens.load(Ordering::SeqCst), 1);
    app.patch("/v1/data-sources/till", json!({ "url": other })).await.ok();
    assert_eq!(tokens.load(Ordering::SeqCst), 2);
}
