//! Moving and suspending a display, and replacing its device.

use placard_program::LevelKind;
use serde_json::json;

use super::{campaign, display, has_news, level};
use crate::{
    api::{each, text},
    app::TestApp,
    samples::plain,
    screen::Screen,
};

#[tokio::test]
async fn a_display_s_own_zone_wins_and_it_can_leave_its_location() {
    let app = TestApp::start().await;
    let store = app.post("/v1/locations", json!({ "name": "Store", "timeZone": "Pacific/Chatham" })).await.id();
    let (mut player, id) = Screen::paired(&app, json!({ "name": "Till", "locationId": store })).await;
    let (path, change) = (format!("/v1/displays/{id}"), json!({ "timeZone": "Asia/Kolkata", "expectedVersion": 1 }));
    let preview = app.patch(&format!("{path}?dryRun=true"), change.clone()).await.ok();
    assert!(text(&preview["effect"]["summary"]).ends_with("+05:30."), "{preview}");
    app.patch(&path, change.clone()).await.ok();
    app.patch(&path, change).await.problem(409, "version_conflict");
    assert!(text(&app.display(&id).await["localTime"]).ends_with("+05:30"));
    assert_eq!(player.program().await.stack.unwrap().time_zone.to_string(), "Asia/Kolkata");

    let changed = app.patch(&path, json!({ "clear": ["timeZone"] })).await.ok();
    assert_eq!(json!([changed["timeZone"], changed["ownTimeZone"]]), json!(["Pacific/Chatham", null]));
    let changed = app.patch(&path, json!({ "clear": ["locationId"] })).await.ok();
    let at_home = app.get("/v1/me").await.ok()["organization"]["timeZone"].take();
    assert_eq!(json!([changed["timeZone"], changed["locationId"], changed["version"]]), json!([at_home, null, 4]));
}

#[tokio::test]
async fn a_display_follows_audiences_as_it_is_tagged_and_moved_and_its_deletion_widens_none() {
    let app = TestApp::start().await;
    let (mut player, id) = Screen::paired(&app, json!({ "name": "Till" })).await;
    let (store, gone) = (super::location(&app, "Store", None).await, display(&app, "Gone", None).await);
    campaign(&app, "Sale", json!({ "locationIds": [store], "tags": ["Till"] })).await;
    campaign(&app, "For one", json!({ "displayIds": [gone] })).await;
    app.delete(&format!("/v1/displays/{gone}")).await.ok();
    for (change, expected) in [
        (json!({ "tags": ["TILL"] }), LevelKind::None),
        (json!({ "locationId": store }), LevelKind::Campaign),
        (json!({ "tags": [] }), LevelKind::None),
    ] {
        app.patch(&format!("/v1/displays/{id}"), change).await.ok();
        assert!(has_news(&mut player).await);
        assert_eq!(level(&mut player).await, expected);
    }
}

#[tokio::test]
async fn a_suspended_display_is_black_and_comes_back_to_its_program() {
    let app = TestApp::start().await;
    let scene = app.scene("Menu", plain("red")).await;
    let (mut player, id) = Screen::paired(&app, json!({ "name": "Till", "contentId": scene })).await;
    display(&app, "Other", None).await;
    app.post("/v1/displays/suspend", json!({})).await.problem(400, "invalid_input");

    let news = player.hold(&app, &id).await;
    app.post("/v1/displays/suspend", json!({ "displayId": id })).await.ok();
    assert!(news.await.unwrap().program.is_some());
    assert_eq!(level(&mut player).await, LevelKind::Suspended);
    assert_eq!(each(&app.get("/v1/displays?suspended=true").await.ok()["items"], "id"), [&*id]);

    let resumed = app.post("/v1/displays/resume", json!({ "target": { "all": true } })).await.ok();
    assert_eq!(resumed, json!({ "displayCount": 2, "changed": 1 }));
    assert_eq!(level(&mut player).await, LevelKind::Default);
}

#[tokio::test]
async fn a_new_device_takes_over_a_display_without_a_seat_and_the_old_one_is_cut_off() {
    let app = TestApp::with(&["--seats", "1"]).await;
    let scene = app.scene("Menu", plain("red")).await;
    let created = app.post("/v1/web-displays", json!({ "name": "Lobby", "contentId": scene, "reusable": true })).await;
    let (id, url) = (created.id(), created.ok()["connectionUrl"].take());
    let (mut old, mut new) = (Screen::browser(&app, Some(text(&url))), Screen::native(&app));
    old.program().await;
    let (path, code) = (format!("/v1/displays/{id}/device"), json!({ "code": new.code().await.to_lowercase() }));
    app.post(&path, json!({ "code": "000000" })).await.problem(404, "not_found");
    let preview = app.post(&format!("{path}?dryRun=true"), code.clone()).await.ok();
    assert!(text(&preview["effect"]["warnings"][0]).contains("online"));

    let (parting, joining) = (old.hold(&app, &id).await, new.wait_for_news());
    let replaced = app.post(&path, code.clone()).await.ok();
    assert_eq!(json!([replaced["id"], replaced["name"], replaced["kind"]]), json!([id, "Lobby", "native"]));
    assert!(parting.await.unwrap().pairing.is_some() && joining.await.unwrap().program.is_some());
    assert_eq!(level(&mut new).await, LevelKind::Default);
    assert!(old.check_in().await.program.is_none());
    assert!(Screen::browser(&app, Some(text(&url))).check_in().await.program.is_none());
    app.post(&path, code).await.problem(404, "not_found");
}
