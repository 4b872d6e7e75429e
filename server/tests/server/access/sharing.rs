//! What a pinned credential sees and can change of the things that a whole organization shares.

use serde_json::json;

use crate::{
    api::{Api, each},
    app::TestApp,
    samples::{self, RED, plain},
};

/// A key that is pinned to a site, the site, and a display elsewhere.
async fn site(app: &TestApp) -> (Api, String, String) {
    let site = app.post("/v1/locations", json!({ "name": "Site" })).await.id();
    let outside = app.post("/v1/web-displays", json!({ "name": "Outside" })).await.id();
    (app.new_key("manage", Some(&site)).await, site, outside)
}

#[tokio::test]
async fn a_pinned_key_has_the_groups_that_it_made_or_has_a_display_in() {
    let app = TestApp::start().await;
    let (pinned, _, outside) = site(&app).await;
    let inside = pinned.post("/v1/web-displays", json!({ "name": "Inside" })).await.id();
    let group = async |api: &Api, name: &str, displays: &[&String]| {
        format!("/v1/groups/{}", api.post("/v1/groups", json!({ "name": name, "displayIds": displays })).await.id())
    };
    let (empty, foreign) = (group(&app, "Empty", &[]).await, group(&app, "Foreign", &[&outside]).await);
    let (mixed, own) = (group(&app, "Mixed", &[&inside, &outside]).await, group(&pinned, "Own", &[]).await);

    assert_eq!(each(&pinned.get("/v1/groups").await.ok()["items"], "name"), ["Own", "Mixed"]);
    for unseen in [&empty, &foreign] {
        pinned.patch(unseen, json!({ "add": [inside] })).await.problem(404, "not_found");
        pinned.delete(unseen).await.problem(404, "not_found");
    }
    pinned.patch(&own, json!({ "name": "Renamed" })).await.ok();
    pinned.patch(&mixed, json!({ "name": "Renamed" })).await.problem(403, "permission_denied");
    assert_eq!(pinned.patch(&mixed, json!({ "remove": [inside] })).await.ok()["displayCount"], 0);
    pinned.get(&mixed).await.problem(404, "not_found");
}

#[tokio::test]
async fn a_refused_deletion_counts_what_the_caller_cannot_list_and_does_not_name_it() {
    let app = TestApp::start().await;
    let (pinned, site, _) = site(&app).await;
    let floor = pinned.post("/v1/locations", json!({ "name": "Floor", "parentId": site })).await.id();
    let scene = app.scene("Menu", plain("red")).await;
    app.post("/v1/keys", json!({ "name": "Secret key", "level": "read", "locationId": floor })).await.ok();
    let campaign = json!({ "name": "Secret launch", "contentId": scene, "audience": { "locationIds": [floor] } });
    app.post("/v1/campaigns", campaign).await.ok();

    let path = format!("/v1/locations/{floor}");
    let refusal = pinned.delete(&path).await.problem(422, "validation_failed");
    assert!(refusal["count"] == 2 && !refusal.to_string().contains("Secret"), "{refusal}");
    assert_eq!(each(&app.delete(&path).await.json()["inTheWay"], "name"), ["Secret launch", "Secret key"]);
}

#[tokio::test]
async fn a_pinned_key_alters_nothing_that_is_needed_elsewhere_though_no_program_would_change() {
    let app = TestApp::start().await;
    let (pinned, site, outside) = site(&app).await;
    let media = app.media("Logo", samples::png(8, 8, RED)).await;
    app.patch(&format!("/v1/media/{media}"), json!({ "folder": "Brand" })).await.ok();
    let playlist = app.post("/v1/playlists", json!({ "name": "Loop", "items": [{ "contentId": media }] })).await.id();
    app.assign(&outside, &playlist).await.ok();
    pinned
        .patch(&format!("/v1/playlists/{playlist}"), json!({ "name": "Mine" }))
        .await
        .problem(403, "permission_denied");
    pinned
        .post("/v1/media-folders/move", json!({ "from": "Brand", "to": "Old" }))
        .await
        .problem(403, "permission_denied");

    for (audience, status) in [(json!({ "locationIds": [site] }), 200), (json!({ "tags": ["later"] }), 403)] {
        let scene = app.scene("Launch", plain("red")).await;
        let campaign = json!({ "name": "Launch", "contentId": scene, "audience": audience, "paused": true });
        app.post("/v1/campaigns", campaign).await.ok();
        pinned.repaint(&scene, "blue", 1).await.ok();
        assert_eq!(pinned.publish(&scene).await.status, status);
    }
}
