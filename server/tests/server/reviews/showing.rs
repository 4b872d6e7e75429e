//! Reviews, holds and pins heed what content draws on by name.

use axum::Router;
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
