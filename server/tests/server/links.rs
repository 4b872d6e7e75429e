//! Connection links and seats.

use std::time::Duration;

use placard_program::checkin::HOLD_MS;
use serde_json::json;

use crate::{
    api::{Reply, text},
    app::TestApp,
    screen::{Screen, own_contents},
};

/// The id and link of a new web display.
async fn create(app: &TestApp, is_reusable: bool) -> (String, String) {
    let created = app.post("/v1/web-displays", json!({ "name": "Lobby", "reusable": is_reusable })).await;
    assert_eq!(created.ok()["status"], "not_connected");
    (created.id(), text(&created.ok()["connectionUrl"]).into())
}

async fn new_link(app: &TestApp, display: &str) -> String {
    text(&app.post(&format!("/v1/web-displays/{display}/links"), json!({})).await.ok()["connectionUrl"]).into()
}

/// A browser that has opened a link and stayed, as a TV does.
async fn settled(app: &TestApp, link: &str) -> Screen {
    let mut browser = Screen::browser(app, Some(link));
    browser.program().await;
    app.clock.advance(Duration::from_secs(25));
    browser.program().await;
    browser
}

#[tokio::test]
async fn a_link_is_short_and_works_in_any_letter_case() {
    let app = TestApp::start().await;
    let (display, link) = create(&app, false).await;
    let code = link.strip_prefix(&format!("{}/d/", app.url)).unwrap();
    assert_eq!(code.len(), 10);
    for path in [format!("/d/{}", code.to_lowercase()), format!("/D/{code}/")] {
        assert!(app.get(&path).await.text().contains(&format!("data-link=\"{code}\"")), "{path}");
    }
    assert_eq!(app.display(&display).await["status"], "not_connected");
    let mut browser = Screen::browser(&app, Some(&link.to_lowercase()));
    browser.program().await;
    let _held = browser.hold(&app, &display).await;
    assert_eq!(app.display(&display).await["status"], "online");
}

#[tokio::test]
async fn the_page_tells_nothing_of_its_link_and_a_preview_of_it_uses_nothing_up() {
    let app = TestApp::start().await;
    let (display, link) = create(&app, false).await;
    let page = async |url: &str| Reply::to(app.http.get(url)).await.text().replace(&url[url.len() - 10..], "");
    assert_eq!(page(&link).await, page(&format!("{}/d/2222222222", app.url)).await);
    assert_eq!(Reply::to(app.http.head(&link)).await.status, 200);
    assert!(!app.get("/d/%22%3E%3Cscript%3Ealert(1)").await.text().contains("alert("));

    assert_eq!(app.display(&display).await["status"], "not_connected");
    Screen::browser(&app, Some(&link)).program().await;
}

#[tokio::test]
async fn a_lost_reply_can_be_retried_and_a_reload_keeps_the_display() {
    let app = TestApp::start().await;
    let (_, link) = create(&app, false).await;
    let mut browser = Screen::browser(&app, Some(&link));
    for pause in [0, 5, 60, 86_400] {
        app.clock.advance(Duration::from_secs(pause));
        browser.report.opening = true;
        browser.program().await;
    }
}

#[tokio::test]
async fn of_browsers_that_open_a_link_together_one_gets_the_display() {
    let app = TestApp::start().await;
    let (_, link) = create(&app, false).await;
    let open = async || Screen::browser(&app, Some(&link)).check_in().await.program;
    let programs = futures::future::join_all((0..6).map(|_| open())).await;
    assert_eq!(programs.into_iter().flatten().count(), 1);
}

#[tokio::test]
async fn a_scanner_that_runs_the_page_for_some_seconds_leaves_the_link_good() {
    let app = TestApp::start().await;
    let (display, link) = create(&app, false).await;
    let mut scanner = Screen::browser(&app, Some(&link));
    scanner.program().await;
    app.clock.advance(Duration::from_secs(5));
    scanner.program().await;
    app.clock.advance(Duration::from_mins(5));
    assert_eq!(app.display(&display).await["status"], "not_connected");

    settled(&app, &link).await;
    scanner.code().await;
}

#[tokio::test]
async fn a_tv_that_comes_while_a_scanner_is_there_gets_the_display_when_it_leaves() {
    let app = TestApp::start().await;
    let (display, link) = create(&app, false).await;
    let (mut scanner, mut tv) = (Screen::browser(&app, Some(&link)), Screen::browser(&app, Some(&link)));
    scanner.program().await;
    let scanning = scanner.hold(&app, &display).await;
    tv.code().await;
    let waiting = tv.wait_for_news();
    scanning.abort();
    assert!(waiting.await.unwrap().program.is_some());
}

#[tokio::test]
async fn a_link_that_is_taken_shows_a_pairing_code_even_while_its_browser_is_off() {
    let app = TestApp::start().await;
    let (display, link) = create(&app, false).await;
    let mut tv = settled(&app, &link).await;
    app.clock.advance(Duration::from_hours(12));
    let code = Screen::browser(&app, Some(&link)).code().await;
    assert_eq!(app.display(&display).await["status"], "offline");
    assert_ne!(app.post("/v1/displays/pair", json!({ "code": code, "name": "Second" })).await.id(), display);
    tv.program().await;
}

#[tokio::test]
async fn a_new_link_hands_the_display_over_when_it_is_opened() {
    let app = TestApp::start().await;
    let (display, first_link) = create(&app, false).await;
    let mut old = settled(&app, &first_link).await;
    let (lost_link, link) = (new_link(&app, &display).await, new_link(&app, &display).await);
    Screen::browser(&app, Some(&lost_link)).code().await;
    let file = own_contents(&old.program().await).next().unwrap().source.blobs()[0].hash;

    let held = old.hold(&app, &display).await;
    let mut new = Screen::browser(&app, Some(&link));
    new.program().await;
    let _staying = new.hold(&app, &display).await;
    let answer = held.await.unwrap();
    assert!(answer.pairing.is_some() && answer.held_ms < HOLD_MS);
    old.blob(file).await.problem(401, "unauthenticated");

    app.clock.advance(Duration::from_secs(25));
    new.program().await;
    app.clock.advance(Duration::from_hours(1));
    old.code().await;
}

#[tokio::test]
async fn a_scanner_that_opens_a_new_link_costs_neither_the_old_browser_nor_the_link() {
    let app = TestApp::start().await;
    let (display, first_link) = create(&app, false).await;
    let mut old = settled(&app, &first_link).await;
    let link = new_link(&app, &display).await;
    Screen::browser(&app, Some(&link)).program().await;
    app.clock.advance(Duration::from_secs(5));
    old.program().await;
    settled(&app, &link).await;
    old.code().await;
}

#[tokio::test]
async fn a_reusable_link_serves_a_kiosk_that_forgets_its_storage() {
    let app = TestApp::start().await;
    let (_, link) = create(&app, true).await;
    for _ in 0..3 {
        settled(&app, &link).await;
    }
    assert_eq!(app.get("/v1/displays").await.ok()["total"], 1);
}

#[tokio::test]
async fn of_two_browsers_on_a_reusable_link_the_last_to_open_it_keeps_the_display() {
    let app = TestApp::start().await;
    let (display, link) = create(&app, true).await;
    let (mut first, mut last) = (settled(&app, &link).await, settled(&app, &link).await);
    let _held = last.hold(&app, &display).await;
    first.code().await;
    last.program().await;
}

/// Guesses until the server refuses, and tells how many guesses it took.
async fn guess(app: &TestApp, forwarded_for: impl Fn(u32) -> String) -> u32 {
    for tries in 0..200 {
        let guesser = Screen::browser(app, Some(&format!("{tries:010}")));
        let reply = Reply::to(guesser.request().header("x-forwarded-for", forwarded_for(tries))).await;
        if reply.status != 200 {
            reply.problem(429, "rate_limited");
            return tries;
        }
    }
    panic!("guessing is not limited");
}

#[tokio::test]
async fn guessing_is_limited_whatever_address_the_guesser_claims() {
    let app = TestApp::start().await;
    let ((_, link), (mut playing, _)) = (create(&app, false).await, Screen::connected(&app, None).await);
    let mut mistyped = Screen::browser(&app, Some("2222222222"));
    for _ in 0..30 {
        mistyped.code().await;
    }
    assert!(guess(&app, |tries| format!("192.0.2.{tries}")).await >= 19);

    let mut tv = Screen::browser(&app, Some(&link));
    Reply::to(tv.request()).await.problem(429, "rate_limited");
    playing.program().await;
    app.clock.advance(Duration::from_mins(1));
    tv.program().await;
}

#[tokio::test]
async fn behind_a_trusted_proxy_one_guesser_locks_out_nobody_else() {
    let app = TestApp::with(&["--trusted-proxy", "127.0.0.1", "--trusted-proxy", "198.51.100.0/24"]).await;
    let (_, link) = create(&app, false).await;
    // The guesser writes the first address itself, and the two proxies add the others.
    guess(&app, |tries| format!("203.0.113.{tries}, 192.0.2.1, 198.51.100.7")).await;
    let from = async |address| {
        Reply::to(Screen::browser(&app, Some(&link)).request().header("x-forwarded-for", address)).await
    };
    from("192.0.2.1:50123").await.problem(429, "rate_limited");
    assert!(from("192.0.2.2").await.ok()["program"].is_object());
}

#[tokio::test]
async fn a_display_takes_a_seat_from_its_creation_until_its_deletion() {
    let app = TestApp::with(&["--seats", "2"]).await;
    create(&app, false).await;
    app.tool("create_web_display", json!({ "name": "Only a preview" })).await.ok();
    let (mut browser, display) = Screen::connected(&app, None).await;
    let pair = json!({ "code": Screen::native(&app).code().await, "name": "Player" });
    app.tool("create_web_display", json!({ "name": "Third" })).await.failure("no_seat_available");
    assert_eq!(app.post("/v1/displays/pair", pair.clone()).await.problem(409, "no_seat_available")["seats"], 2);
    app.neighbour.post("/v1/web-displays", json!({ "name": "Theirs" })).await.ok();

    let held = browser.hold(&app, &display).await;
    app.confirm("delete_web_display", json!({ "displayId": display })).await.result();
    let answer = held.await.unwrap();
    assert!(answer.pairing.is_some() && answer.held_ms < HOLD_MS);
    Screen::browser(&app, browser.report.link.as_deref()).code().await;
    app.post("/v1/displays/pair", pair).await.ok();
}
