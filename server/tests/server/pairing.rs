//! Pairing by the code on a screen.

use std::time::Duration;

use placard_program::{Program, Rotation, checkin::HOLD_MS};
use serde_json::json;

use crate::{
    api::{Api, Reply, text},
    app::TestApp,
    samples::plain,
    screen::{Screen, first_content},
};

async fn pair(api: &Api, code: &str) -> Reply {
    api.post("/v1/displays/pair", json!({ "code": code, "name": "Lobby" })).await
}

#[tokio::test]
async fn a_waiting_screen_gets_its_program_as_soon_as_its_code_is_given() {
    let app = TestApp::start().await;
    let (scene, mut player) = (app.scene("Menu", plain("red")).await, Screen::native(&app));
    let code = player.code().await;
    assert!(code.len() == 6 && !code.contains(['0', 'O', '1', 'I', 'L']), "{code}");
    assert_eq!(player.code().await, code);
    let held = player.wait_for_news();

    let typed = format!("{}-{}", &code[..3], &code[3..]).to_lowercase();
    let input = json!({ "code": typed, "name": "Lobby", "contentId": scene, "rotation": 90, "tags": ["Front"] });
    assert_eq!(app.tool("pair_display", input.clone()).await.ok()["status"], "preview");
    let display = app.confirm("pair_display", input.clone()).await.result();
    assert_eq!(json!([display["kind"], display["status"], display["tags"]]), json!(["native", "online", ["front"]]));
    assert_eq!(app.confirm("pair_display", input).await.result(), display);

    let answer = held.await.unwrap();
    assert!(answer.pairing.is_none() && answer.held_ms < HOLD_MS);
    assert_eq!((first_content(&answer).0, answer.program.unwrap().rotation), (scene, Some(Rotation::Quarter)));
    pair(&app.neighbour, &code).await.problem(404, "not_found");
}

#[tokio::test]
async fn a_code_is_renewed_before_it_expires() {
    let app = TestApp::start().await;
    let (mut early, mut late) = (Screen::native(&app), Screen::native(&app));
    let (early_code, late_code) = (early.code().await, late.code().await);
    app.clock.advance(Duration::from_mins(10));
    let renewed = early.code().await;
    assert_ne!(renewed, early_code);
    pair(&app, &early_code).await.ok();
    assert_eq!(early.playing().await.0, Program::STANDBY);
    pair(&app, &renewed).await.problem(404, "not_found");

    app.clock.advance(Duration::from_mins(5));
    pair(&app, &late_code).await.problem(404, "not_found");
    pair(&app, &late.code().await).await.ok();
}

#[tokio::test]
async fn an_account_gets_twenty_wrong_tries_an_hour_by_any_key_or_preview() {
    let app = TestApp::start().await;
    let (second_key, mut player) = (app.new_key("manage", None).await, Screen::native(&app));
    for _ in 0..10 {
        pair(&app, "000000").await.problem(404, "not_found");
        second_key.tool("pair_display", json!({ "code": "000000", "name": "Lobby" })).await.failure("not_found");
    }
    let app = app.restart().await;
    player.api = app.with_key(&player.api.key);
    let refusal = pair(&app, &player.code().await).await;
    assert!(text(&refusal.problem(429, "rate_limited")["detail"]).contains("20"));
    assert!((3000..=3601).contains(&refusal.header("retry-after").parse::<u32>().unwrap()));
    pair(&app.neighbour, &Screen::native(&app).code().await).await.ok();

    app.clock.advance(Duration::from_hours(1));
    pair(&app, &player.code().await).await.ok();
}

#[tokio::test]
async fn a_browser_at_d_pairs_as_a_web_display() {
    let app = TestApp::start().await;
    let mut browser = Screen::browser(&app, None);
    let display = pair(&app, &browser.code().await).await.ok();
    assert_eq!(display["kind"], "web");
    browser.program().await;
    app.confirm("delete_web_display", json!({ "displayId": display["id"] })).await.result();
    browser.code().await;
}

#[tokio::test]
async fn a_native_player_is_no_web_display_and_is_deleted_over_rest() {
    let app = TestApp::start().await;
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    for tool in ["delete_web_display", "issue_web_display_link"] {
        app.confirm(tool, json!({ "displayId": display })).await.failure("not_a_web_display");
    }
    let held = player.hold(&app, &display).await;
    app.delete(&format!("/v1/displays/{display}")).await.ok();
    pair(&app, &held.await.unwrap().pairing.unwrap().code).await.ok();
}
