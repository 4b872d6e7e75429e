//! Files that would change a screen: replacements, and fonts that take over a family.

use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use super::{Lobby, decide, review};
use crate::{
    api::{Api, Reply, each, text},
    app::{TestApp, eventually},
    samples::{self, BLUE, RED, showing},
    screen::Screen,
};

/// A font of a family with a six-letter name. Each `mark` makes another file.
fn font(family: &str, mark: usize) -> Vec<u8> {
    let oswald = include_bytes!("../../../../assets/fonts/oswald/Oswald.ttf");
    let utf16 = |name: &str| name.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let (mut font, name) = (oswald.to_vec(), utf16("Oswald"));
    for start in (0..font.len() - 12).filter(|start| oswald[*start..].starts_with(&name)) {
        font[start..start + 12].copy_from_slice(&utf16(family));
    }
    font.resize(font.len() + 4 * mark, 0);
    font
}

/// A player that shows words in the family "Brandy", which no font has yet.
async fn sign(app: &TestApp) -> Screen {
    let scene = app.scene("Welcome", showing("text", json!({ "content": "Welcome", "fontFamily": "Brandy" }))).await;
    Screen::paired(app, json!({ "name": "Sign", "contentId": scene })).await.0
}

async fn told(screen: &mut Screen) -> Value {
    json!([screen.program().await, screen.revision])
}

/// The newest item, once its files have been converted.
async fn newest(api: &Api) -> Value {
    let is_converted = |item: &Value| item["state"] != "processing" && item["replacement"]["state"] != "processing";
    eventually("a conversion", async || Some(api.get("/v1/media").await.ok()["items"][0].take()).filter(is_converted))
        .await
}

async fn put_file(api: &Api, media: &str, file: Vec<u8>) -> Reply {
    Reply::to(api.request(Method::PUT, &format!("/v1/media/{media}/file")).body(file)).await
}

#[tokio::test]
async fn a_replaced_file_is_kept_with_its_review_past_a_collection() {
    let Lobby { app, proposer, display, .. } = Lobby::new().await;
    let (media, blue) = (app.media("Logo", samples::png(8, 8, RED)).await, samples::png(8, 8, BLUE));
    app.assign(&display, &media).await.ok();
    let id = put_file(&proposer, &media, blue.clone()).await.pending();
    let withdrawn = put_file(&proposer, &media, samples::png(9, 9, BLUE)).await.pending();
    decide(&proposer, &withdrawn, "withdraw").await.ok();
    assert_eq!(newest(&app).await["fileVersion"], 1);

    let count = app.files().iter().filter(|file| file.to_string_lossy().contains("sha256")).count();
    app.clock.advance(Duration::from_hours(48));
    let app = app.restart().await;
    let left = || app.files().iter().filter(|file| file.to_string_lossy().contains("sha256")).count();
    eventually("the withdrawn file to be collected", async || (left() < count).then_some(())).await;
    assert_eq!(app.get(&format!("/v1/reviews/{id}/file")).await.body, blue);
    app.approve(&id).await.ok();
    assert_eq!(newest(&app).await["fileVersion"], 2);
    assert_eq!(app.get("/v1/reviews?status=pending").await.ok()["total"], 0);
}

#[tokio::test]
async fn a_font_that_takes_over_a_family_in_use_waits_whichever_way_it_comes() {
    let app = TestApp::with(&["--allow-fetch", "127.0.0.1/32"]).await;
    let (proposer, mut screen) = (app.new_key("propose", None).await, sign(&app).await);
    let before = told(&mut screen).await;
    proposer.media("Unused", font("Cognac", 0)).await;

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let site = axum::Router::new().fallback(async || font("Brandy", 1));
    tokio::spawn(axum::serve(listener, site).into_future());
    let mut items = Vec::new();
    for way in ["upload", "import", "link"] {
        let reply = match way {
            "upload" => proposer.upload(way, font("Brandy", 0)).await,
            "import" => proposer.post("/v1/media/imports", json!({ "name": way, "url": url })).await,
            _ => {
                let link = proposer.post("/v1/media/upload-urls", json!({ "name": way })).await.ok();
                Reply::to(app.http.put(text(&link["uploadUrl"])).body(font("Brandy", 2))).await
            }
        };
        let item = newest(&app).await;
        assert_eq!(json!([item["name"], item["state"]]), json!([way, "awaiting_review"]), "{}", reply.text());
        // A call answers with the review, unless the conversion outlasted its patience.
        assert!(way == "link" || reply.json()["state"] == "processing" || reply.pending() == item["reviewId"]);
        assert_eq!(told(&mut screen).await, before, "{way}");
        items.push(item);
    }
    let id = |index: usize| text(&items[index]["reviewId"]);
    assert_eq!(review(&proposer, id(0)).await["effect"]["displays"]["items"][0]["name"], "Sign");

    decide(&app, id(2), "reject").await.ok();
    assert_eq!(newest(&app).await["state"], "failed");
    assert_eq!(told(&mut screen).await, before);
    assert_eq!(app.approve(id(0)).await.ok()["result"]["state"], "ready");
    let after = told(&mut screen).await;
    assert_ne!(after[0]["contents"], before[0]["contents"]);

    // An equal file needs no conversion, and is known within the call.
    let again = proposer.upload("Again", font("Brandy", 0)).await.pending();
    assert_eq!(told(&mut screen).await, after);
    app.approve(&again).await.ok();
}

#[tokio::test]
async fn an_approved_replacement_waits_again_if_it_turns_out_to_be_of_a_family_in_use() {
    let app = TestApp::start().await;
    let (proposer, mut screen) = (app.new_key("propose", None).await, sign(&app).await);
    let (before, media) = (told(&mut screen).await, proposer.media("Harmless", font("Cognac", 0)).await);
    app.approve(&put_file(&proposer, &media, font("Brandy", 0)).await.pending()).await.ok();
    let item = newest(&app).await;
    assert_eq!(json!([item["fontFamily"], item["replacement"]["state"]]), json!(["Cognac", "awaiting_review"]));
    assert_eq!(told(&mut screen).await, before);
    assert_eq!(app.approve(text(&item["reviewId"])).await.ok()["result"]["fontFamily"], "Brandy");
}

#[tokio::test]
async fn a_file_that_comes_after_its_item_was_put_on_screen_does_not_take_its_place() {
    let mut lobby = Lobby::new().await;
    let link = lobby.proposer.post("/v1/media/upload-urls", json!({ "name": "Photo" })).await.ok();
    let (app, media) = (&lobby.app, text(&link["mediaId"]));
    // An item that has only a link cannot play, so a person gives it a file of their own first.
    crate::media_files::replace(app, media, samples::png(8, 8, RED)).await;
    app.assign(&lobby.display, media).await.ok();
    let before = lobby.screen.program().await;
    Reply::to(app.http.put(text(&link["uploadUrl"])).body(samples::png(8, 8, BLUE))).await.ok();
    let is_converted = |item: &Value| each(&item["files"], "state") == ["ready", "ready"];
    let converted = async || Some(app.get(&format!("/v1/media/{media}")).await.ok()).filter(is_converted);
    assert_eq!(eventually("the late file to be converted", converted).await["fileVersion"], 2);
    assert_eq!(lobby.screen.program().await.contents, before.contents);
}

#[tokio::test]
async fn a_font_heeds_a_pin_and_a_locations_hold() {
    let app = TestApp::start().await;
    let site = app.post("/v1/locations", json!({ "name": "Site" })).await.id();
    let mut screen = sign(&app).await;
    let before = told(&mut screen).await;
    app.new_key("manage", Some(&site)).await.upload("Pinned", font("Brandy", 0)).await.ok();
    assert!(text(&newest(&app).await["failure"]).contains("outside the location"));
    assert_eq!(told(&mut screen).await, before);

    let link = app.confirm("create_upload_url", json!({ "name": "Held" })).await.result();
    let display = app.get("/v1/displays").await.ok()["items"][0]["id"].take();
    app.patch(&format!("/v1/displays/{}", text(&display)), json!({ "locationId": site })).await.ok();
    app.post("/v1/holds", json!({ "locationId": site })).await.ok();
    Reply::to(app.http.put(text(&link["uploadUrl"])).body(font("Brandy", 0))).await.ok();
    assert_eq!(newest(&app).await["state"], "awaiting_review");
}
