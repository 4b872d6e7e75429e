//! Web links, with the real Chromium and sites on loopback.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    extract::Request,
    http::StatusCode,
    response::{Html, IntoResponse, Redirect},
};
use parking_lot::Mutex;
use placard_program::{Program, Source};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, text},
    app::{TestApp, eventually},
    samples::{self, BLUE, RED, middle},
    screen::{Screen, own_contents},
};

const TOKEN: &str = "Bearer sesame";

/// One page of one colour. `/to/ADDRESS` redirects.
#[derive(Clone)]
struct Site {
    url: String,
    /// With none, it answers an error.
    color: Arc<Mutex<Option<&'static str>>>,
    /// Each request's path, and whether it had the token.
    asked: Arc<Mutex<Vec<(String, bool)>>>,
}

impl Site {
    async fn start(host: &str) -> Self {
        let listener = tokio::net::TcpListener::bind((host, 0)).await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let site = Self { url, color: Arc::new(Mutex::new(Some("red"))), asked: Arc::default() };
        let Self { color, asked, .. } = site.clone();
        let router = Router::new().fallback(async move |request: Request| {
            let path = request.uri().path();
            asked.lock().push((path.into(), request.headers().get("authorization").is_some_and(|it| it == TOKEN)));
            match (path.strip_prefix("/to/"), *color.lock()) {
                (Some(address), _) => Redirect::to(address).into_response(),
                (_, Some(color)) => Html(format!("<body style='background:{color}'>")).into_response(),
                (_, None) => (StatusCode::BAD_GATEWAY, Html("Sorry")).into_response(),
            }
        });
        tokio::spawn(async { axum::serve(listener, router).await });
        site
    }

    fn link(&self, mut fields: Value) -> Value {
        (fields["name"], fields["viewport"]) = (json!("Board"), json!({ "width": 640, "height": 360 }));
        fields.as_object_mut().unwrap().entry("url").or_insert(json!(self.url));
        fields
    }
}

async fn server(options: &[&str]) -> TestApp {
    let chromium = std::env::var("CHROMIUM").ok().filter(|_| options.is_empty());
    let named = Vec::from_iter(chromium.iter().flat_map(|path| ["--chromium", path]));
    TestApp::with(&[&["--allow-fetch", "127.0.0.1/32", "--max-snapshot-seconds", "240"], options, &named].concat())
        .await
}

/// The item that a call has answered with, once its snapshot has been tried.
async fn settled(api: &Api, reply: Reply) -> Value {
    let path = format!("/v1/media/{}?waitSeconds=45", reply.id());
    eventually("the snapshot", async || Some(api.get(&path).await.ok()).filter(|it| it["refresh"]["pending"] == false))
        .await
}

async fn create(api: &Api, link: Value) -> Value {
    settled(api, api.post("/v1/web-links", link).await).await
}

async fn refresh(api: &Api, id: &str) -> Value {
    settled(api, api.post(&format!("/v1/web-links/{id}/refresh"), json!({})).await).await
}

async fn color_of(api: &Api, id: &str) -> [u8; 3] {
    let scene = json!({ "document": samples::showing("web", json!({ "mediaId": id })) });
    middle(&api.post("/v1/renders", scene).await.image())
}

fn snapshot(program: &Program) -> String {
    let Source::Scene { media, .. } = &own_contents(program).next().unwrap().source else { panic!("it is composed") };
    media.values().next().unwrap().blob.unwrap().hash.to_string()
}

#[tokio::test]
async fn only_a_changed_page_reaches_screens_its_loop_runs_on_and_the_last_good_snapshot_outlasts_an_error() {
    let (app, site) = (server(&[]).await, Site::start("127.0.0.1").await);
    let item = create(&app, site.link(json!({ "refreshSeconds": 3600 }))).await;
    assert_eq!(json!([item["kind"], item["state"], item["width"]]), json!(["web", "ready", 640]), "{item}");
    let id = text(&item["id"]);
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": id })).await;
    let first = screen.check_in().await;
    assert_eq!(color_of(&app, id).await, RED);

    let same = refresh(&app, id).await;
    assert_ne!(same["refresh"]["takenAt"], item["refresh"]["takenAt"]);
    *site.color.lock() = None;
    let failed = refresh(&app, id).await;
    assert_eq!(json!([failed["state"], failed["refresh"]["failure"]]), json!(["ready", "The page answers HTTP 502."]));
    assert_eq!((screen.check_in().await.revision, color_of(&app, id).await), (first.revision, RED));

    *site.color.lock() = Some("blue");
    app.clock.advance(Duration::from_secs(3601));
    eventually("the next snapshot", async || (color_of(&app, id).await == BLUE).then_some(())).await;
    let (before, after) = (first.program.unwrap(), screen.program().await);
    assert!(before.stack == after.stack && snapshot(&before) != snapshot(&after));
    let now = app.get(&format!("/v1/media/{id}")).await.ok();
    assert_eq!((&now["version"], &now["refresh"]["failure"]), (&item["version"], &Value::Null));
    assert_eq!(now["files"].as_array().unwrap().len(), 1);

    // Tidying runs at a start.
    let app = app.restart_after(Duration::from_mins(20)).await;
    let is_stored = |program| app.files().iter().any(|file| file.ends_with(snapshot(program)));
    eventually("the old snapshot to go", async || (!is_stored(&before)).then_some(())).await;
    assert!(is_stored(&after));
}

#[tokio::test]
async fn a_token_reaches_its_site_and_nobody_else_and_a_change_of_a_link_in_use_waits_for_a_person() {
    let (app, site, other) = (server(&[]).await, Site::start("127.0.0.1").await, Site::start("127.0.0.1").await);
    let proposer = app.new_key("propose", None).await;
    let item = create(&proposer, site.link(json!({ "headers": { "Authorization": TOKEN } }))).await;
    assert!(item["link"]["headerNames"] == json!(["Authorization"]) && site.asked.lock()[0] == ("/".into(), true));
    let (id, path) = (text(&item["id"]), format!("/v1/web-links/{}", text(&item["id"])));
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": id })).await;

    let review =
        proposer.patch(&path, json!({ "headers": { "Authorization": TOKEN, "X-Team": "sesame" } })).await.pending();
    let mut told = vec![item.to_string(), serde_json::to_string(&screen.program().await).unwrap()];
    for path in [format!("/v1/reviews/{review}"), "/v1/reviews".into(), "/v1/audit".into(), "/v1/media".into()] {
        told.push(app.get(&path).await.ok().to_string());
    }
    for headers in
        [json!({ "Authorization: sesame": "" }), json!({ "A": "sesame\r\nB: c" }), json!({ "Host": "sesame" })]
    {
        told.push(app.patch(&path, json!({ "headers": headers })).await.problem(400, "invalid_input").to_string());
    }
    told.push(app.patch(&path, json!({ "onScreenNetwork": true })).await.problem(400, "invalid_input").to_string());
    // A snapshot meanwhile does not outdate the review.
    *site.color.lock() = Some("blue");
    refresh(&app, id).await;
    told.push(app.approve(&review).await.ok().to_string());
    told.iter().for_each(|words| assert!(!words.contains("sesame"), "{words}"));

    let moved = settled(&app, app.patch(&path, json!({ "url": other.url })).await).await;
    assert_eq!((&moved["link"]["headerNames"], &other.asked.lock()[0]), (&json!([]), &("/".into(), false)));
}

#[tokio::test]
async fn the_server_loads_no_private_address_and_never_a_page_on_the_screens_network() {
    let (app, site, closed) = (server(&[]).await, Site::start("127.0.0.1").await, Site::start("127.0.0.2").await);
    let refusal = app.post("/v1/web-links", closed.link(json!({}))).await.problem(403, "permission_denied");
    assert!(text(&refusal["hint"]).contains("onScreenNetwork"));
    for url in ["file:///tmp/page.html", "javascript:1", "http://ada:secret@127.0.0.1/"] {
        let link = site.link(json!({ "url": url, "onScreenNetwork": true }));
        app.post("/v1/web-links", link).await.problem(400, "invalid_input");
    }

    let live = create(&app, site.link(json!({ "url": format!("{}/live", site.url), "onScreenNetwork": true }))).await;
    let id = text(&live["id"]);
    let (mut screen, _) = Screen::connected(&app, Some(id)).await;
    let before = screen.program().await;
    refresh(&app, id).await;
    assert_ne!(before.contents[id], screen.program().await.contents[id]);
    assert!(serde_json::to_string(&before).unwrap().contains("/live"));
    let card = app.post("/v1/renders", json!({ "document": samples::showing("web", json!({ "mediaId": id })) })).await;
    assert_eq!(card.image()[(5, 5)].0, [30, 41, 59]);
    let upload = app.request(Method::PUT, &format!("/v1/media/{id}/file")).body(samples::png(8, 8, RED));
    Reply::to(upload).await.problem(400, "invalid_input");

    // Snapshots are taken in order, so any of the live page would have come before this one.
    let led = create(&app, site.link(json!({ "url": format!("{}/to/{}", site.url, closed.url) }))).await;
    assert!(led["state"] == "failed" && text(&led["failure"]).contains("private network"), "{led}");
    assert!(closed.asked.lock().is_empty() && site.asked.lock().iter().all(|(path, _)| path.starts_with("/to/")));
}

#[tokio::test]
async fn without_chromium_a_link_says_what_to_install_also_after_the_recycle_bin() {
    let (app, site) = (server(&["--chromium", "/no/chromium"]).await, Site::start("127.0.0.1").await);
    let preview = app.post("/v1/web-links?dryRun=true", site.link(json!({}))).await.ok();
    assert!(text(&preview["effect"]["warnings"][0]).contains("apt install chromium"));
    let id = text(&create(&app, site.link(json!({}))).await["id"]).to_owned();
    app.delete(&format!("/v1/media/{id}")).await.ok();
    app.confirm("api_write", json!({ "operation": "restore_deleted", "input": { "deletedId": id } })).await.result();
    let item = settled(&app, app.get(&format!("/v1/media/{id}")).await).await;
    assert!(item["state"] == "failed" && text(&item["failure"]).contains("apt install chromium"), "{item}");
}
