//! Casts: timed, anchored at their start, and the newer on top.

use serde_json::json;

use super::{MINUTE, cast, end, milliseconds, template, trigger, winner, winner_at};
use crate::{
    api::{each, text},
    app::{TestApp, eventually},
    samples::plain,
    screen::Screen,
};

#[tokio::test]
async fn a_cast_starts_from_its_top_and_its_screens_know_that_it_ends_in_an_hour() {
    let app = TestApp::start().await;
    let (usual, news) = (app.scene("Usual", plain("red")).await, app.scene("News", plain("blue")).await);
    let items = json!([{ "contentId": news }, { "contentId": usual }]);
    let playlist = app.post("/v1/playlists", json!({ "name": "Both", "items": items })).await.id();
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": usual })).await;
    let (mut browser, _) = Screen::connected(&app, Some(&usual)).await;
    let held = player.hold(&app, &display).await;

    let cast = app.confirm("cast_content", json!({ "target": { "all": true }, "contentId": playlist })).await.result();
    let (start, end) = (milliseconds(&cast["startedAt"]), milliseconds(&cast["expiresAt"]));
    assert_eq!((end - start, &cast["displayCount"]), (3_600_000, &json!(2)));
    let native = held.await.unwrap().program.unwrap();
    assert_eq!(native.stack.as_ref().unwrap().at(end - 1).winner.unwrap().1.anchor_ms, start);
    for program in [native, browser.program().await] {
        assert_eq!(winner_at(&program, end - 1), (text(&cast["id"]).into(), news.clone()));
        assert_eq!(winner_at(&program, end).1, usual);
    }
}

#[tokio::test]
async fn the_newer_cast_wins_and_the_older_comes_back() {
    let app = TestApp::start().await;
    let (a, b) = (app.scene("A", plain("red")).await, app.scene("B", plain("blue")).await);
    let (mut screen, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let mut ids = Vec::new();
    for content in [&a, &b, &a] {
        let cast = app.confirm("cast_content", json!({ "displayId": display, "contentId": content })).await.result();
        ids.push(text(&cast["id"]).to_owned());
        assert_eq!(&winner(&mut screen).await.1, content);
    }
    assert_eq!(app.confirm("end_takeover", json!({ "takeoverId": ids[2] })).await.result()["status"], "ended");
    assert_eq!(winner(&mut screen).await, (ids[1].clone(), b));

    let ended_at = end(&app, &ids[0]).await.ok()["endedAt"].take();
    app.clock.advance(MINUTE);
    assert_eq!(end(&app, &ids[0]).await.ok()["endedAt"], ended_at);
    end(&app, &ids[1]).await.ok();
    assert_eq!(winner(&mut screen).await.1, "standby");
}

#[tokio::test]
async fn a_preview_tells_what_a_cast_covers_and_what_outranks_it() {
    let app = TestApp::start().await;
    let scene = app.scene("News", plain("red")).await;
    let (_, lobby) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let (_, bar) = Screen::paired(&app, json!({ "name": "Bar" })).await;
    let older = cast(&app, &lobby, &scene).await.id();
    trigger(&app, &template(&app, "Fire").await, json!({ "displayId": bar })).await.ok();
    app.post("/v1/displays/suspend", json!({ "displayId": lobby })).await.ok();

    let effect = app.tool("quick_post", json!({ "all": true, "headline": "Hello" })).await.ok()["effect"].take();
    assert_eq!(effect["summary"], "Show \"Hello\" on 2 displays for 1 hour.");
    assert_eq!(each(&effect["replaces"], "id"), [&older]);
    assert_eq!(each(&effect["displays"]["items"], "name"), ["Bar", "Lobby"]);
    assert!(text(&effect["warnings"][0]).contains("\"Fire\" outranks it on 1 display"), "{effect}");
    assert!(text(&effect["warnings"][1]).contains("suspended"), "{effect}");
    assert_eq!(app.get("/v1/takeovers").await.ok()["total"], 2);
}

#[tokio::test]
async fn a_cast_that_cannot_show_is_refused() {
    let app = TestApp::start().await;
    let (scene, draft) = (app.scene("News", plain("red")).await, app.draft("Draft", plain("red")).await);
    let (_, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    assert!(
        text(&cast(&app, &display, &draft).await.problem(422, "validation_failed")["hint"]).contains("publish_scene")
    );
    app.post("/v1/casts", json!({ "tag": "none", "contentId": scene })).await.problem(404, "not_found");
    for (time, cause) in [("2001-01-01T00:00:00Z", "has passed"), ("2999-01-01T00:00:00Z", "366 days"), ("5", "used")] {
        let reply = app.post("/v1/casts", json!({ "all": true, "contentId": scene, "expiresAt": time })).await;
        assert!(text(&reply.problem(400, "invalid_input")["detail"]).contains(cause), "{}", reply.text());
    }
    // A card goes when its post is swept away.
    let card = app.post("/v1/quick-posts", json!({ "all": true, "headline": "Hello" })).await.ok()["contentId"].take();
    app.assign(&display, text(&card)).await.problem(404, "not_found");
}

#[tokio::test]
async fn a_takeover_that_is_over_is_no_use_and_can_be_read_for_a_week() {
    let app = TestApp::start().await;
    let scene = app.scene("News", plain("red")).await;
    let (mut screen, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let (expiring, ended) = (cast(&app, &display, &scene).await.id(), cast(&app, &display, &scene).await.id());
    let uses = async || app.get(&format!("/v1/scenes/{scene}")).await.ok()["uses"]["items"].take();
    assert_eq!(each(&uses().await, "kind"), ["cast", "cast"]);
    end(&app, &ended).await.ok();
    assert_eq!(each(&uses().await, "id"), [&expiring]);
    app.clock.advance(61 * MINUTE);
    eventually("the cast to let go of its scene", async || (uses().await == json!([])).then_some(())).await;
    assert!(!screen.program().await.contents.contains_key(&scene));

    assert_eq!(app.get("/v1/takeovers").await.ok()["total"], 0);
    for (status, id) in [("expired", &expiring), ("ended", &ended)] {
        assert_eq!(each(&app.get(&format!("/v1/takeovers?status={status}")).await.ok()["items"], "id"), [id]);
    }
    // The first was ended over a week ago by now, and the second expired less than a week ago.
    app.clock.advance((7 * 24 * 60 - 30) * MINUTE);
    let app = app.restart().await;
    let status = async |id: &str| app.get(&format!("/v1/takeovers/{id}")).await.status;
    eventually("the sweep", async || (status(&ended).await == 404).then_some(())).await;
    assert_eq!(status(&expiring).await, 200);
}

#[tokio::test]
async fn the_same_call_after_a_cast_has_expired_is_no_retry() {
    let app = TestApp::start().await;
    let scene = app.scene("News", plain("red")).await;
    Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let soon = jiff::Timestamp::now() + 5 * MINUTE;
    let call =
        async || app.confirm("cast_content", json!({ "all": true, "contentId": scene, "expiresAt": soon })).await;
    call().await.result();
    assert_eq!(call().await.ok()["replayed"], true);
    app.clock.advance(6 * MINUTE);
    let is_unused = async || (app.get(&format!("/v1/scenes/{scene}")).await.ok()["uses"]["count"] == 0).then_some(());
    eventually("the cast to expire", is_unused).await;
    call().await.failure("invalid_input");
}
