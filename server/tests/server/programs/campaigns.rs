//! Campaigns and their audiences.

use serde_json::{Value, json};

use super::{assert_refused, effect, monday_noon, reached, scenes, shown, web_display};
use crate::{
    api::{Api, each, text},
    screen::Screen,
};

/// Creates a campaign, and gives its path.
async fn campaign(api: &Api, content: &str, mut fields: Value) -> String {
    (fields["name"], fields["contentId"]) = ("Sale".into(), content.into());
    format!("/v1/campaigns/{}", api.post("/v1/campaigns", fields).await.id())
}

async fn reach(api: &Api, path: &str) -> Value {
    json!(each(&api.get(path).await.ok()["reach"]["items"], "name"))
}

#[tokio::test]
async fn the_higher_priority_wins_then_the_newer_and_all_outrank_a_displays_own_entries() {
    let (app, chicago) = monday_noon().await;
    let [own, high, older, newer] = scenes(&app, ["Own", "High", "Older", "Newer"]).await;
    let (mut screen, tv) = Screen::paired(&app, json!({ "name": "TV", "locationId": chicago })).await;
    app.post("/v1/programs", json!({ "displayId": tv, "contentId": own, "rule": {} })).await.ok();
    let from = |priority, time| json!({ "audience": { "all": true }, "priority": priority, "rule": { "from": time } });
    let top = campaign(&app, &high, from(100, "18:00")).await;
    let first = campaign(&app, &older, from(0, "14:00")).await;
    campaign(&app, &newer, from(0, "16:00")).await;
    let times = ["04T13:00", "04T15:00", "04T17:00", "04T19:00"];
    assert_eq!(shown(&mut screen, times).await, [&*own, &older, &newer, &high]);

    app.patch(&first, json!({ "priority": 1, "clear": ["rule"], "expectedVersion": 1 })).await.ok();
    assert_eq!(shown(&mut screen, times).await, [&*older, &older, &older, &high]);
    app.patch(&first, json!({ "priority": 2, "expectedVersion": 1 })).await.problem(409, "version_conflict");
    assert_refused(app.patch(&first, json!({ "priority": 101 })).await, 400, "/priority", "");

    let held = screen.hold(&app, &tv).await;
    app.post(&format!("{top}/pause"), json!({})).await.ok();
    assert!(!held.await.unwrap().program.unwrap().contents.contains_key(&high));
    assert_eq!(each(&app.get("/v1/campaigns?paused=true").await.ok()["items"], "contentId"), [&*high]);
    assert_eq!(each(&app.get(&format!("/v1/scenes/{high}")).await.ok()["uses"]["items"], "kind"), ["campaign"]);
    assert!(reached(app.patch(&format!("{top}?dryRun=true"), json!({ "priority": 9 })).await).is_empty());
    app.post(&format!("{top}/resume"), json!({})).await.ok();

    assert_eq!(reached(app.delete(&format!("{first}?dryRun=true")).await), ["TV"]);
    app.delete(&first).await.ok();
    assert_eq!(shown(&mut screen, times).await, [&*own, &own, &newer, &high]);
    assert_eq!(each(&app.get("/v1/scenes?unused=true").await.ok()["items"], "name"), ["Older"]);
}

#[tokio::test]
async fn a_screen_is_not_sent_a_campaign_that_is_over() {
    let (app, chicago) = monday_noon().await;
    let [sale] = scenes(&app, ["Sale"]).await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "TV", "locationId": chicago })).await;
    let rule = json!({ "from": "16:00", "to": "01:00", "endDate": "2040-06-04", "days": null });
    campaign(&app, &sale, json!({ "audience": { "all": true, "tags": null }, "rule": rule })).await;
    for (hours, is_sent) in [(12, true), (2, false)] {
        app.clock.advance(hours * super::HOUR);
        assert_eq!(screen.program().await.contents.contains_key(&sale), is_sent);
    }
}

#[tokio::test]
async fn an_audience_follows_later_changes() {
    let (app, chicago) = monday_noon().await;
    let [sale] = scenes(&app, ["Sale"]).await;
    let floor = app.post("/v1/locations", json!({ "name": "Floor", "parentId": chicago })).await.id();
    let path =
        campaign(&app, &sale, json!({ "audience": { "locationIds": [chicago], "tags": ["Menu", "bar"] } })).await;
    web_display(&app, json!({ "name": "Below", "locationId": floor, "tags": ["menu"] })).await;
    let away = web_display(&app, json!({ "name": "Away", "tags": ["menu"] })).await;
    let (mut screen, tv) = Screen::paired(&app, json!({ "name": "TV", "locationId": chicago })).await;
    assert_eq!(reach(&app, &path).await, json!(["Below"]));

    let held = screen.hold(&app, &tv).await;
    app.patch(&format!("/v1/displays/{tv}"), json!({ "tags": ["BAR"] })).await.ok();
    assert!(held.await.unwrap().program.unwrap().contents.contains_key(&sale));
    assert_eq!(reach(&app, &path).await, json!(["Below", "TV"]));

    let group = app.post("/v1/groups", json!({ "name": "Pair", "displayIds": [away, tv] })).await.id();
    let regrouped = json!({ "audience": { "groupIds": [group] } });
    assert_eq!(reached(app.patch(&format!("{path}?dryRun=true"), regrouped.clone()).await), ["Away", "Below"]);
    app.patch(&path, regrouped.clone()).await.ok();
    assert_eq!(app.get(&path).await.ok()["audience"], regrouped["audience"]);
    assert_eq!(reach(&app, &path).await, json!(["Away", "TV"]));
}

#[tokio::test]
async fn an_audience_is_never_all_by_default() {
    let (app, chicago) = monday_noon().await;
    let [sale] = scenes(&app, ["Sale"]).await;
    web_display(&app, json!({ "name": "TV" })).await;
    let create = async |audience| {
        app.post("/v1/campaigns?dryRun=true", json!({ "name": "Sale", "contentId": sale, "audience": audience })).await
    };
    for audience in [
        json!(null),
        json!({}),
        json!({ "all": false }),
        json!({ "tags": [] }),
        json!({ "locationIds": [], "tags": ["menu"] }),
        json!({ "all": true, "tags": ["menu"] }),
    ] {
        create(audience).await.problem(400, "invalid_input");
    }
    create(json!({ "groupIds": ["grp_gone"] })).await.problem(404, "not_found");
    assert!(text(&effect(create(json!({ "locationIds": [chicago] })).await)["warnings"][0]).contains("No display"));
    assert_eq!(reached(create(json!({ "all": true })).await), ["TV"]);
}

#[tokio::test]
async fn a_pinned_keys_campaign_keeps_to_its_location_and_it_changes_no_other() {
    let (app, chicago) = monday_noon().await;
    let ([sale], local) = (scenes(&app, ["Sale"]).await, app.new_key("manage", Some(&chicago)).await);
    web_display(&app, json!({ "name": "Inside", "locationId": chicago, "tags": ["menu"] })).await;
    let own = campaign(&local, &sale, json!({ "audience": { "all": true } })).await;
    let wider = campaign(&app, &sale, json!({ "audience": { "tags": ["menu"] } })).await;
    // It reaches no other display yet, but it can come to.
    local.post(&format!("{wider}/pause"), json!({})).await.problem(403, "permission_denied");
    let outside = web_display(&app, json!({ "name": "Outside", "tags": ["menu"] })).await;
    let foreign = campaign(&app, &sale, json!({ "audience": { "displayIds": [outside] } })).await;

    assert_eq!((reach(&app, &own).await, reach(&local, &wider).await), (json!(["Inside"]), json!(["Inside"])));
    local.get(&foreign).await.problem(404, "not_found");
    assert_eq!(local.get("/v1/campaigns").await.ok()["total"], 2);
    for (api, count) in [(&app.owner, 3), (&local, 2)] {
        assert_eq!(api.get(&format!("/v1/scenes/{sale}")).await.ok()["uses"]["count"], count);
    }
    local.delete(&own).await.ok();
}
