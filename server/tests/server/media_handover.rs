//! Files that an assistant cannot send itself: upload links, and imports from a URL.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::{Router, body::Body, extract::RawQuery, response::Redirect, routing::get};
use futures::stream;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{
    api::{Api, Reply, text},
    app::{TestApp, eventually},
    media_files::{assert_near, ended, made_by},
    samples::{self, RED, middle},
};

async fn link(api: &Api, name: &str) -> (String, String) {
    let issued = api.confirm("create_upload_url", json!({ "name": name })).await.result();
    (text(&issued["mediaId"]).into(), text(&issued["uploadUrl"]).into())
}

#[tokio::test]
async fn a_link_takes_one_file_from_curl_and_get_media_follows_it() {
    let app = TestApp::start().await;
    let (id, url) = link(&app, "<b>Chef</b> {script}").await;
    assert_eq!(app.tool("get_media", json!({ "mediaId": id })).await.ok()["state"], "awaiting_upload");
    let page = Reply::to(app.http.get(&url)).await.text();
    assert!(page.contains("&lt;b>Chef&lt;/b> {script}"), "{page}");
    Reply::to(app.http.put(&url).body("No picture")).await.problem(400, "invalid_input");

    let file = app.data().with_file_name("chef photo.png");
    std::fs::write(&file, samples::png(64, 48, RED)).unwrap();
    let mut curl = tokio::process::Command::new("curl");
    curl.args(["--noproxy", "*", "--fail", "-T"]).arg(&file).arg(&url);
    let (waited, sent) =
        tokio::join!(app.tool("get_media", json!({ "mediaId": id, "waitSeconds": 45 })), curl.output());
    assert_eq!(serde_json::from_slice::<Value>(&sent.unwrap().stdout).unwrap()["mediaId"], id);
    assert_eq!(waited.ok()["width"], 64);
    assert_near(middle(&waited.image()), RED);

    Reply::to(app.http.put(&url).body(samples::png(8, 8, RED))).await.problem(404, "not_found");
    assert_eq!(Reply::to(app.http.get(&url)).await.status, 404);
    assert_ne!(link(&app, "<b>Chef</b> {script}").await.0, id, "a used link is no answer to a retry");
}

#[tokio::test]
async fn of_two_files_sent_at_once_a_link_takes_one() {
    let app = TestApp::start().await;
    let (id, url) = link(&app, "Photo").await;
    let send = |width| Reply::to(app.http.put(&url).body(samples::png(width, 8, RED)));
    let (narrow, wide) = tokio::join!(send(8), send(16));
    let width = match (narrow.status, wide.status) {
        (200, 404) => 8,
        (404, 200) => 16,
        other => panic!("{other:?}"),
    };
    assert_eq!(ended(&app, &id).await["width"], width);
}

#[tokio::test]
async fn a_link_ends_after_a_day_or_with_its_key() {
    let app = TestApp::start().await;
    let key = app.post("/v1/keys", json!({ "name": "Assistant", "level": "manage" })).await;
    let (_, revoked) = link(&app.with_key(text(&key.ok()["key"])), "Photo").await;
    let (id, lapsed) = link(&app, "Photo").await;
    app.delete(&format!("/v1/keys/{}", key.id())).await.ok();
    Reply::to(app.http.put(revoked).body(samples::png(8, 8, RED))).await.problem(404, "not_found");
    app.clock.advance(Duration::from_hours(25));
    Reply::to(app.http.put(lapsed).body(samples::png(8, 8, RED))).await.problem(404, "not_found");
    assert!(text(&ended(&app, &id).await["failure"]).contains("expired"));
}

/// A web server on a loopback address, and the count of requests that it has had.
async fn website(address: &str) -> (String, Arc<AtomicUsize>) {
    let (listener, hits) = (TcpListener::bind((address, 0)).await.unwrap(), Arc::new(AtomicUsize::new(0)));
    let (url, counter) = (format!("http://{}", listener.local_addr().unwrap()), hits.clone());
    let endless = || Body::from_stream(stream::repeat(Ok::<_, String>([0; 4096].as_slice())));
    let first_stalls = {
        let hits = hits.clone();
        async move || {
            if hits.load(Ordering::SeqCst) == 1 {
                std::future::pending::<()>().await;
            }
            samples::png(8, 8, RED)
        }
    };
    let router = Router::new()
        .route("/photo", get(async || samples::png(64, 48, RED)))
        .route("/clip", get(async || made_by("ffmpeg -f lavfi -i color=s=64x48:d=1", "clip.mp4")))
        .route("/page", get(async || "<!doctype html><title>Sign in</title>"))
        .route("/large", get(async || vec![0; 50_001]))
        .route("/endless", get(async move || endless()))
        .route("/stalls", get(first_stalls))
        .route("/go", get(async |RawQuery(to): RawQuery| Redirect::temporary(&to.unwrap())))
        .layer(axum::middleware::map_request(move |request: axum::extract::Request| {
            counter.fetch_add(1, Ordering::SeqCst);
            async { request }
        }));
    tokio::spawn(async { axum::serve(listener, router).await });
    (url, hits)
}

async fn import(api: &Api, url: &str) -> Value {
    ended(api, text(&api.confirm("import_media", json!({ "url": url, "name": "Import" })).await.result()["id"])).await
}

#[tokio::test]
async fn an_import_follows_redirects_once_and_says_why_it_fails() {
    let app = TestApp::with(&["--allow-fetch", "127.0.0.1/32", "--max-import-bytes", "50000"]).await;
    let (site, hits) = website("127.0.0.1").await;
    let url = format!("{site}/go?/photo");
    assert_eq!(app.tool("import_media", json!({ "url": url, "name": "Import" })).await.ok()["status"], "preview");
    let (first, retry) = (import(&app, &url).await, import(&app, &url).await);
    assert_eq!((&first["width"], &retry["id"], hits.load(Ordering::SeqCst)), (&json!(64), &first["id"], 2));
    assert_eq!(import(&app, &format!("{site}/clip")).await["kind"], "video");

    let cases = [("gone", "404"), ("page", "Not stored"), ("large", "50000 bytes"), ("endless", "50000 bytes")];
    for (path, cause) in cases {
        let item = import(&app, &format!("{site}/{path}")).await;
        assert!(item["state"] == "failed" && text(&item["failure"]).contains(cause), "{item}");
    }
}

#[tokio::test]
async fn an_import_that_has_failed_is_fetched_again_when_the_call_is_repeated() {
    let app = TestApp::with(&["--allow-fetch", "127.0.0.1/32"]).await;
    let (site, hits) = website("127.0.0.1").await;
    for tries in [1, 2] {
        assert_eq!(import(&app, &format!("{site}/gone")).await["state"], "failed");
        assert_eq!(hits.load(Ordering::SeqCst), tries);
    }
}

#[tokio::test]
async fn an_import_reaches_no_private_address_that_is_not_allowed() {
    let (site, hits) = website("127.0.0.1").await;
    let app = TestApp::with(&["--allow-fetch", "127.0.0.2/32"]).await;
    let direct = json!({ "url": format!("{site}/photo"), "name": "A" });
    assert!(
        text(&app.confirm("import_media", direct).await.failure("permission_denied")["hint"]).contains("--allow-fetch")
    );
    let local_file = json!({ "url": format!("file://{}", app.data().join("owner.key").display()), "name": "A" });
    app.confirm("import_media", local_file).await.failure("invalid_input");

    let (allowed, _) = website("127.0.0.2").await;
    let by_name = format!("{}/photo", site.replace("127.0.0.1", "localhost"));
    for url in [format!("{allowed}/go?{site}/photo"), format!("{allowed}/go?{by_name}"), by_name] {
        let item = import(&app, &url).await;
        assert!(text(&item["failure"]).contains("private network"), "{url}: {item}");
    }
    assert_eq!(hits.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn an_import_that_a_restart_breaks_off_is_made_again() {
    let app = TestApp::with(&["--allow-fetch", "127.0.0.1/32"]).await;
    let (site, hits) = website("127.0.0.1").await;
    let call = app.request(reqwest::Method::POST, "/v1/media/imports");
    tokio::spawn(call.json(&json!({ "url": format!("{site}/stalls"), "name": "Slow" })).send());
    eventually("the fetch to begin", async || (hits.load(Ordering::SeqCst) == 1).then_some(())).await;
    let app = app.restart().await;
    let id = app.get("/v1/media").await.ok()["items"][0]["id"].take();
    assert_eq!(ended(&app, text(&id)).await["state"], "ready");
}
