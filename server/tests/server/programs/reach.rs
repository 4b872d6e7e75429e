//! A preview names every display whose program would change, by whichever way.

use serde_json::json;

use super::{playlist, reached, scenes, web_display};
use crate::{app::TestApp, samples, screen::Screen};

#[tokio::test]
async fn a_change_reaches_displays_through_playlists_schedules_entries_and_campaigns() {
    let app = TestApp::start().await;
    let ([scene, other], photo) =
        (scenes(&app, ["A", "Other"]).await, app.media("Photo", samples::png(8, 8, samples::RED)).await);
    let inner = playlist(&app, "Inner", &[&scene, &photo]).await;
    let outer = playlist(&app, "Outer", &[&inner]).await;
    let entries = json!([{ "contentId": outer, "rule": { "days": ["sun"] } }]);
    let week = app.post("/v1/schedules", json!({ "name": "Week", "entries": entries })).await.id();
    for (name, content) in [("Direct", &inner), ("Nested", &outer), ("Scheduled", &week), ("Bystander", &other)] {
        web_display(&app, json!({ "name": name, "contentId": content })).await;
    }
    let own = web_display(&app, json!({ "name": "Entry", "contentId": other })).await;
    app.post("/v1/programs", json!({ "displayId": own, "contentId": outer, "rule": { "days": ["sat"] } })).await.ok();
    for (tag, paused) in [("running", false), ("paused", true)] {
        let campaign = json!({ "name": tag, "contentId": outer, "audience": { "tags": [tag] }, "paused": paused });
        app.post("/v1/campaigns", campaign).await.ok();
    }
    web_display(&app, json!({ "name": "Paused", "tags": ["paused"] })).await;
    let (mut screen, tv) = Screen::paired(&app, json!({ "name": "Campaign", "tags": ["running"] })).await;
    app.repaint(&scene, "blue", 1).await.ok();

    let (all, shuffle) = (["Campaign", "Direct", "Entry", "Nested", "Scheduled"], json!({ "shuffle": true }));
    assert_eq!(reached(app.post(&format!("/v1/scenes/{scene}/publish?dryRun=true"), json!({})).await), all);
    assert_eq!(reached(app.delete(&format!("/v1/media/{photo}?dryRun=true")).await), all);
    assert_eq!(reached(app.patch(&format!("/v1/playlists/{inner}?dryRun=true"), shuffle.clone()).await), all);
    assert_eq!(reached(app.delete(&format!("/v1/playlists/{inner}?dryRun=true")).await), all);
    let of_outer = reached(app.patch(&format!("/v1/playlists/{outer}?dryRun=true"), shuffle).await);
    assert_eq!(of_outer, ["Campaign", "Entry", "Nested", "Scheduled"]);
    let path = format!("/v1/schedules/{week}?dryRun=true");
    assert_eq!(reached(app.patch(&path, json!({ "entries": [] })).await), ["Scheduled"]);
    assert_eq!(reached(app.delete(&path).await), ["Scheduled"]);

    let held = screen.hold(&app, &tv).await;
    app.patch(&format!("/v1/playlists/{inner}"), json!({ "append": [{ "contentId": other }] })).await.ok();
    assert!(held.await.unwrap().program.unwrap().contents.contains_key(&other));
}

#[tokio::test]
async fn a_pinned_key_cannot_change_what_plays_beyond_its_location() {
    let (app, chicago) = super::monday_noon().await;
    let ([scene], local) = (scenes(&app, ["A"]).await, app.new_key("manage", Some(&chicago)).await);
    let list = playlist(&app, "Shared", &[&scene]).await;
    let week = app.post("/v1/schedules", json!({ "name": "Week", "entries": [], "defaultContentId": list })).await.id();
    let outside = web_display(&app, json!({ "name": "Outside", "contentId": week })).await;
    for (path, edit) in [
        (format!("/v1/playlists/{list}"), json!({ "shuffle": true })),
        (format!("/v1/schedules/{week}"), json!({ "clear": ["defaultContentId"] })),
    ] {
        local.patch(&path, edit).await.problem(403, "permission_denied");
        local.delete(&path).await.problem(403, "permission_denied");
    }
    assert_eq!(app.display(&outside).await["scheduleId"], week);
}
