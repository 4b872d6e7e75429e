//! The tree of locations, with its time zones and opening hours.

use placard_program::LevelKind;
use serde_json::json;

use super::{campaign, display, has_news, level, level_at, location};
use crate::{
    api::{each, text},
    app::TestApp,
    screen::Screen,
};

#[tokio::test]
async fn the_nearest_zone_and_hours_hold_and_each_display_reads_them_in_its_own_zone() {
    let app = TestApp::start().await;
    let hours = json!([{ "from": "09:00", "to": "17:00" }, { "days": ["sat"], "from": "22:00", "to": "01:00" }]);
    let region = json!({ "name": "Region", "timeZone": "Europe/Berlin", "openingHours": hours });
    let region = app.post("/v1/locations", region).await.id();
    let store = location(&app, "Store", Some(&region)).await;
    let floor = location(&app, "Floor", Some(&store)).await;
    let (mut player, _) = Screen::paired(&app, json!({ "name": "Till", "locationId": floor })).await;
    assert_eq!(level_at(&mut player, "2040-01-09T08:00Z").await, LevelKind::None);
    assert_eq!(level_at(&mut player, "2040-01-09T16:00Z").await, LevelKind::Closed);
    assert_eq!(level_at(&mut player, "2040-01-08T00:30+01").await, LevelKind::None);

    let path = format!("/v1/locations/{store}");
    app.patch(&path, json!({ "timeZone": " us/central " })).await.ok();
    assert!(has_news(&mut player).await);
    assert_eq!(level_at(&mut player, "2040-01-09T08:00Z").await, LevelKind::Closed);
    assert_eq!(level_at(&mut player, "2040-01-09T16:00Z").await, LevelKind::None);
    let details = app.get(&format!("/v1/locations/{floor}")).await.ok();
    let in_force = &details["inForce"];
    assert_eq!(
        json!([details["timeZone"], details["displayCount"], in_force["timeZone"], in_force["hoursLocationId"]]),
        json!([null, 1, "US/Central", region])
    );
    assert_eq!(in_force["openingHours"], hours);

    app.patch(&path, json!({ "openingHours": [{}] })).await.ok();
    assert_eq!(level_at(&mut player, "2040-01-09T08:00Z").await, LevelKind::None);
    app.patch(&path, json!({ "clear": ["openingHours", "timeZone"] })).await.ok();
    assert_eq!(level_at(&mut player, "2040-01-09T16:00Z").await, LevelKind::Closed);
    app.patch(&path, json!({ "name": "Shop", "externalId": 7 })).await.ok();
    assert!(!has_news(&mut player).await);
}

#[tokio::test]
async fn a_preview_of_hours_gives_the_zone_and_local_time_and_warns_of_black_screens() {
    let app = TestApp::start().await;
    let store = app.post("/v1/locations", json!({ "name": "Store", "timeZone": "Asia/Tokyo" })).await.id();
    let below = display(&app, "Below", Some(&location(&app, "Floor", Some(&store)).await)).await;
    display(&app, "Elsewhere", None).await;

    let (path, hours) = (format!("/v1/locations/{store}"), json!([{ "from": "09:00", "startDate": "2090-01-01" }]));
    let effect =
        app.patch(&format!("{path}?dryRun=true"), json!({ "openingHours": hours })).await.ok()["effect"].take();
    assert_eq!(each(&effect["displays"]["items"], "id"), [&*below]);
    let rules = effect["rules"].to_string();
    assert!(["from 09:00", "Asia/Tokyo", "+09:00"].iter().all(|part| rules.contains(part)), "{rules}");
    assert!(text(&effect["warnings"][0]).ends_with("black until 2090-01-01T09:00:00+09:00."), "{effect}");
    assert_eq!(app.get(&path).await.ok()["inForce"]["open"], true);
    app.patch(&path, json!({ "openingHours": hours })).await.ok();
    assert_eq!(app.get(&path).await.ok()["inForce"]["open"], false);
}

#[tokio::test]
async fn a_subtree_moves_whole_and_its_displays_follow_their_new_audiences() {
    let app = TestApp::start().await;
    let (north, south) = (location(&app, "North", None).await, location(&app, "South", None).await);
    let store = location(&app, "Store", Some(&north)).await;
    let floor = location(&app, "Floor", Some(&store)).await;
    let (mut player, till) = Screen::paired(&app, json!({ "name": "Till", "locationId": floor })).await;
    let southern = app.new_key("read", Some(&south)).await;
    display(&app, "Window", Some(&south)).await;
    campaign(&app, "Sale", json!({ "locationIds": [south] })).await;
    let refresh = json!({ "locationId": south, "command": "refresh" });
    app.confirm("send_player_command", refresh.clone()).await.result();
    assert_eq!(level(&mut player).await, LevelKind::None);

    let (path, news) = (format!("/v1/locations/{store}"), player.hold(&app, &till).await);
    assert_eq!(app.patch(&path, json!({ "parentId": south, "expectedVersion": 1 })).await.ok()["version"], 2);
    assert!(news.await.unwrap().program.is_some());
    assert_eq!(level(&mut player).await, LevelKind::Campaign);
    assert_eq!(app.get(&format!("/v1/displays?locationId={north}")).await.ok()["total"], 0);
    assert_eq!(southern.get("/v1/displays").await.ok()["total"], 2);
    assert!(app.confirm("send_player_command", refresh).await.ok().get("replayed").is_none());

    let stale = app.patch(&path, json!({ "clear": ["parentId"], "expectedVersion": 1 })).await;
    assert_eq!(stale.problem(409, "version_conflict")["currentVersion"], 2);
    assert!(app.patch(&path, json!({ "clear": ["parentId"] })).await.ok()["parentId"].is_null());
    assert_eq!(level(&mut player).await, LevelKind::None);
}

#[tokio::test]
async fn a_cycle_a_taken_external_id_and_an_unknown_zone_are_refused_by_name() {
    let app = TestApp::start().await;
    let site = location(&app, "Site", None).await;
    let room = location(&app, "Room", Some(&location(&app, "Floor", Some(&site)).await)).await;
    app.post("/v1/locations", json!({ "name": "Other", "externalId": "A1" })).await.ok();
    for (change, field, cause) in [
        (json!({ "parentId": room }), "/parentId", "\"Site\" would lie inside itself"),
        (json!({ "parentId": site }), "/parentId", "inside itself"),
        (json!({ "externalId": "A1" }), "/externalId", "Another location"),
        (json!({ "timeZone": "Mars/Olympus" }), "/timeZone", "Mars/Olympus"),
        (json!({ "openingHours": [] }), "/openingHours", "openingHours"),
        (json!({ "openingHours": [{}, { "from": "24:00" }] }), "/openingHours/1", "23:59"),
    ] {
        let problem = app.patch(&format!("/v1/locations/{site}"), change).await.problem(400, "invalid_input");
        assert!(problem["field"] == field && text(&problem["detail"]).contains(cause), "{problem}");
    }
    assert_eq!(app.get(&format!("/v1/locations/{site}")).await.ok()["version"], 1);
}

#[tokio::test]
async fn deleting_says_what_is_in_the_way_and_never_widens_an_audience() {
    let app = TestApp::start().await;
    let store = location(&app, "Store", None).await;
    let (floor, till) = (location(&app, "Floor", Some(&store)).await, display(&app, "Till", Some(&store)).await);
    let key = app.post("/v1/keys", json!({ "name": "Manager", "level": "read", "locationId": store })).await.id();
    let sale = campaign(&app, "Sale", json!({ "locationIds": [store] })).await;
    let (mut bystander, _) = Screen::paired(&app, json!({ "name": "Bystander" })).await;

    let path = format!("/v1/locations/{store}");
    let problem = app.delete(&path).await.problem(422, "validation_failed");
    assert_eq!(each(&problem["inTheWay"], "id"), [&*sale, &*till, &*key, &*floor]);
    assert!(text(&problem["detail"]).contains("the campaign \"Sale\", the display \"Till\""), "{problem}");

    for path in [format!("/v1/locations/{floor}"), format!("/v1/displays/{till}"), format!("/v1/keys/{key}")] {
        app.delete(&path).await.ok();
    }
    app.post(&format!("/v1/campaigns/{sale}/pause"), json!({})).await.ok();
    app.delete(&path).await.ok();
    app.get(&path).await.problem(404, "not_found");
    app.post(&format!("/v1/campaigns/{sale}/resume"), json!({})).await.ok();
    app.patch(&format!("/v1/campaigns/{sale}"), json!({ "priority": 90 })).await.ok();
    assert_eq!(level(&mut bystander).await, LevelKind::None);
}

#[tokio::test]
async fn a_pinned_key_moves_nothing_out_of_its_location() {
    let app = TestApp::start().await;
    let region = location(&app, "Region", None).await;
    let store = location(&app, "Store", Some(&region)).await;
    let (floor, till) = (location(&app, "Floor", Some(&store)).await, display(&app, "Till", Some(&store)).await);
    let pinned = app.new_key("manage", Some(&store)).await;
    for (path, field) in [
        (format!("/v1/locations/{store}"), "parentId"),
        (format!("/v1/locations/{floor}"), "parentId"),
        (format!("/v1/displays/{till}"), "locationId"),
    ] {
        pinned.patch(&path, json!({ "clear": [field] })).await.problem(403, "permission_denied");
    }
    pinned.patch(&format!("/v1/locations/{floor}"), json!({ "parentId": region })).await.problem(404, "not_found");
    let sent_back = json!({ "name": "Shop", "parentId": region, "timeZone": "Asia/Tokyo" });
    assert_eq!(pinned.patch(&format!("/v1/locations/{store}"), sent_back).await.ok()["name"], "Shop");
}
