//! Emergencies and drills: above everything, and there until they are ended.

use placard_program::LevelKind;
use serde_json::json;

use super::{MINUTE, cast, end, milliseconds, template, trigger, winner, winner_at, words_on};
use crate::{
    api::{each, text},
    app::TestApp,
    samples::{RED, plain, png, showing},
    screen::Screen,
};

#[tokio::test]
async fn an_emergency_outranks_everything_and_stays_across_a_restart_until_it_is_ended() {
    let app = TestApp::start().await;
    let scene = app.scene("News", plain("red")).await;
    let (mut screen, display) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    let fire = app.confirm("trigger_emergency", json!({ "templateId": template(&app, "Fire").await })).await.result();
    let fire = text(&fire["id"]);
    cast(&app, &display, &scene).await.ok();
    app.post("/v1/displays/suspend", json!({ "displayId": display })).await.ok();
    assert_eq!(winner(&mut screen).await.0, fire);

    app.clock.advance(400 * 24 * 60 * MINUTE);
    let app = app.restart().await;
    screen.api = app.with_key(&screen.api.key);
    let (mut newcomer, _) = Screen::connected(&app, None).await;
    assert_eq!((winner(&mut screen).await.0, winner(&mut newcomer).await.0), (fire.into(), fire.into()));
    assert_eq!(end(&app, fire).await.ok()["displayCount"], 2);
    assert_eq!((winner(&mut screen).await.1, winner(&mut newcomer).await.1), ("black".into(), "standby".into()));
}

#[tokio::test]
async fn an_emergency_follows_its_scope_or_its_target() {
    let app = TestApp::start().await;
    let lab = app.post("/v1/locations", json!({ "name": "Lab" })).await.id();
    let spill = json!({ "name": "Spill", "scope": { "locationIds": [lab] } });
    let spill = app.post("/v1/emergency-templates", spill).await.id();
    let (mut office, display) = Screen::paired(&app, json!({ "name": "Office" })).await;
    let preview = app.tool("trigger_emergency", json!({ "templateId": spill })).await.ok();
    assert!(text(&preview["effect"]["warnings"][0]).contains("No display"));

    let emergency = trigger(&app, &spill, json!({})).await.id();
    let (mut bench, _) = Screen::paired(&app, json!({ "name": "Bench", "locationId": lab })).await;
    assert_eq!(winner(&mut bench).await.0, emergency);
    assert_eq!(winner(&mut office).await.1, "standby");
    let held = office.hold(&app, &display).await;
    app.patch(&format!("/v1/displays/{display}"), json!({ "locationId": lab })).await.ok();
    let answer = held.await.unwrap();
    assert_eq!(winner_at(&answer.program.unwrap(), answer.server_time_ms).0, emergency);

    let targeted = trigger(&app, &spill, json!({ "displayId": display })).await.id();
    assert_eq!((winner(&mut office).await.0, winner(&mut bench).await.0), (targeted, emergency));
}

#[tokio::test]
async fn the_more_severe_wins_and_a_drill_never_outranks_a_real_one() {
    let app = TestApp::start().await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let (fire, weather) = (template(&app, "Fire").await, template(&app, "weather").await);
    let extreme = trigger(&app, &fire, json!({})).await.id();
    let severe = trigger(&app, &weather, json!({})).await.id();
    let drill = trigger(&app, &fire, json!({ "drill": true })).await.id();
    for takeover in [extreme, severe, drill] {
        assert_eq!(winner(&mut screen).await.0, takeover);
        end(&app, &takeover).await.ok();
    }
}

#[tokio::test]
async fn a_drill_is_labelled_and_ends_by_itself() {
    let app = TestApp::start().await;
    let mut plan = showing("text", json!({ "content": "Escape plan" }));
    plan["widgets"][0]["zIndex"] = 1_000_000.into();
    let plan = app.scene("Plan", plan).await;
    let custom = app.post("/v1/emergency-templates", json!({ "name": "Leak", "contentId": plan })).await.id();
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": plan })).await;

    trigger(&app, &template(&app, "Fire").await, json!({ "drill": true, "message": "Go" })).await.ok();
    assert_eq!(words_on(&mut screen).await, ["Fire", "Go", "THIS IS A DRILL"]);
    app.clock.advance(10 * MINUTE);
    assert_eq!(words_on(&mut screen).await, ["Escape plan"]);

    let drill = trigger(&app, &custom, json!({ "drill": true })).await.ok();
    assert_eq!(words_on(&mut screen).await, ["Escape plan", "THIS IS A DRILL"]);
    assert_eq!(winner_at(&screen.program().await, milliseconds(&drill["expiresAt"])).1, plan);
    trigger(&app, &custom, json!({})).await.ok();
    assert_eq!(words_on(&mut screen).await, ["Escape plan"]);
    trigger(&app, &custom, json!({ "message": "Use the east stairs" })).await.ok();
    assert_eq!(words_on(&mut screen).await, ["Escape plan", "Use the east stairs"]);

    let timed = trigger(&app, &custom, json!({ "expiresAt": drill["expiresAt"] })).await;
    assert!(text(&timed.problem(400, "invalid_input")["detail"]).contains("until it is ended"));
}

#[tokio::test]
async fn an_emergency_falls_back_to_its_text_and_outlives_its_template() {
    let app = TestApp::start().await;
    let map = app.media("Map", png(16, 9, RED)).await;
    let fields = json!({ "name": "Leak", "headline": "Gas leak", "body": "Go outside", "contentId": map });
    let leak = app.post("/v1/emergency-templates", fields).await.id();
    let (mut player, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let (mut browser, _) = Screen::connected(&app, None).await;
    let emergency = trigger(&app, &leak, json!({})).await.id();

    let path = format!("/v1/emergency-templates/{leak}");
    app.patch(&path, json!({ "body": "Changed", "scope": { "tags": ["none"] }, "clear": ["contentId"] })).await.ok();
    app.delete(&path).await.ok();
    assert_eq!(winner(&mut player).await, (emergency.clone(), map.clone()));
    let timeline = browser.program().await.timeline.unwrap();
    let span = &timeline.spans[0];
    assert_eq!(span.level, Some((LevelKind::Emergency, emergency.clone())));
    assert!(timeline.loops[span.fallback.unwrap()].items[0].content_id.starts_with("crd_"));

    app.patch(&format!("/v1/media/{map}"), json!({ "expiresAt": "2001-01-01T00:00:00Z" })).await.ok();
    assert_eq!(words_on(&mut player).await, ["Gas leak", "Go outside"]);
    assert_eq!(winner(&mut browser).await.0, emergency);
}

#[tokio::test]
async fn a_pinned_key_starts_and_ends_emergencies_only_at_its_location() {
    let app = TestApp::start().await;
    let site = app.post("/v1/locations", json!({ "name": "Site" })).await.id();
    let (mut inside, _) = Screen::paired(&app, json!({ "name": "Inside", "locationId": site })).await;
    let (mut outside, elsewhere) = Screen::paired(&app, json!({ "name": "Outside" })).await;
    let (pinned, fire) = (app.new_key("manage", Some(&site)).await, template(&app, "Fire").await);

    let own = trigger(&pinned, &fire, json!({})).await.id();
    assert_eq!((winner(&mut inside).await.0, winner(&mut outside).await.1), (own.clone(), "standby".into()));
    end(&pinned, &own).await.ok();
    end(&pinned, &trigger(&app, &fire, json!({ "displayId": elsewhere })).await.id()).await.problem(404, "not_found");
    end(&pinned, &trigger(&app, &fire, json!({})).await.id()).await.problem(403, "permission_denied");
    let list = pinned.get("/v1/takeovers").await;
    assert!(list.ok()["total"] == 1 && list.text().contains("Inside") && !list.text().contains("Outside"));

    pinned.delete(&format!("/v1/emergency-templates/{fire}")).await.problem(403, "permission_denied");
    let local = pinned.post("/v1/emergency-templates", json!({ "name": "Local" })).await.id();
    assert_eq!(trigger(&app, &local, json!({})).await.ok()["displayCount"], 1);
    pinned.delete(&format!("/v1/emergency-templates/{local}")).await.ok();
}

#[tokio::test]
async fn ending_one_of_two_says_that_the_other_stays_and_an_ended_one_starts_again() {
    let app = TestApp::start().await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let fire = template(&app, "Fire").await;
    let start = async || app.confirm("trigger_emergency", json!({ "templateId": fire })).await.result()["id"].take();
    let (first, second) = (trigger(&app, &fire, json!({})).await.id(), start().await);

    let preview = app.tool("end_takeover", json!({ "takeoverId": second })).await.ok();
    assert!(
        text(&preview["effect"]["warnings"][0]).contains("stays on 1 display: the emergency \"Fire\""),
        "{preview}"
    );
    assert_eq!(each(&end(&app, text(&second)).await.ok()["stillActive"], "id"), [&first]);
    assert_eq!(end(&app, &first).await.ok()["stillActive"], json!([]));

    let third = start().await;
    assert_ne!(third, second);
    assert_eq!(winner(&mut screen).await.0, text(&third));
}

#[tokio::test]
async fn a_pinned_key_learns_nothing_of_other_locations_by_ending_what_is_over() {
    let app = TestApp::start().await;
    let site = app.post("/v1/locations", json!({ "name": "Site" })).await.id();
    Screen::paired(&app, json!({ "name": "Inside", "locationId": site })).await;
    let (_, outside) = Screen::paired(&app, json!({ "name": "Outside" })).await;
    let fire = template(&app, "Fire").await;
    let everywhere = trigger(&app, &fire, json!({})).await.id();
    trigger(&app, &fire, json!({ "displayId": outside })).await.ok();
    end(&app, &everywhere).await.ok();

    let answer = end(&app.new_key("manage", Some(&site)).await, &everywhere).await.ok();
    assert_eq!((&answer["displayCount"], &answer["stillActive"]), (&json!(1), &json!([])));
}
