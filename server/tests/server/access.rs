//! Keys, their levels, and the walls between organizations and between locations.

mod doors;
mod sharing;
mod walk;

use std::fs;

use serde_json::{Value, json};

use crate::{
    api::{Reply, text},
    app::TestApp,
    samples::plain,
    screen::Screen,
};

#[tokio::test]
async fn a_pinned_key_works_below_its_location_and_cannot_publish_beyond_it() {
    let app = TestApp::start().await;
    let site = app.post("/v1/locations", json!({ "name": "Site", "timeZone": "US/Central" })).await.id();
    let floor = app.post("/v1/locations", json!({ "name": "Floor", "parentId": site })).await.id();
    let (scene, pinned) = (app.scene("Shared", plain("red")).await, app.new_key("manage", Some(&site)).await);
    let below = app.post("/v1/web-displays", json!({ "name": "Below", "locationId": floor })).await.id();
    let own = pinned.post("/v1/web-displays", json!({ "name": "Own" })).await.id();
    let (mut outside, _) = Screen::paired(&app, json!({ "name": "Outside", "contentId": scene })).await;
    assert_eq!(pinned.display(&own).await["locationId"], site);
    assert_eq!(pinned.display(&below).await["timeZone"], "US/Central");

    let everywhere = json!({ "target": { "all": true }, "contentId": scene });
    assert_eq!(pinned.post("/v1/programs", everywhere).await.ok()["displayCount"], 2);
    pinned.repaint(&scene, "blue", 1).await.ok();
    assert!(!pinned.publish(&scene).await.problem(403, "permission_denied").to_string().contains("Outside"));
    assert_eq!(outside.playing().await, (scene.clone(), 1));
    assert_eq!(pinned.get(&format!("/v1/scenes/{scene}")).await.ok()["uses"]["count"], 2);
}

#[tokio::test]
async fn whoami_tells_the_level_and_what_is_missing() {
    let app = TestApp::start().await;
    let owner = app.tool("whoami", json!({})).await.ok();
    assert_eq!((&owner["level"], &owner["missingPermissions"]), (&json!("manage"), &json!([])));
    assert_eq!(owner["permissionCount"], owner["permissions"].as_array().unwrap().len());
    text(&owner["localTime"]).parse::<jiff::Timestamp>().unwrap();

    let reader = app.new_key("read", None).await.get("/v1/me").await.ok();
    assert_eq!((&reader["level"], &reader["organization"]), (&json!("read"), &owner["organization"]));
    assert!(reader["missingPermissions"].as_array().unwrap().contains(&json!("scene.publish")));
}

#[tokio::test]
async fn a_revoked_key_stops_at_once_and_none_revokes_itself() {
    let app = TestApp::start().await;
    let created =
        app.post("/v1/keys", json!({ "name": "Script", "level": "manage", "areas": ["administration"] })).await;
    let (script, path) = (app.with_key(text(&created.ok()["key"])), format!("/v1/keys/{}", created.id()));
    assert!(!app.get("/v1/keys").await.text().contains(&script.key));
    script.delete(&path).await.problem(400, "invalid_input");
    app.delete(&path).await.ok();
    script.get("/v1/me").await.problem(401, "unauthenticated");
}

#[tokio::test]
async fn no_key_link_or_screen_secret_is_stored_in_the_clear() {
    let app = TestApp::start().await;
    let request = app.request(reqwest::Method::POST, "/v1/keys").header("idempotency-key", "kept for a retry");
    let key: Value = Reply::to(request.json(&json!({ "name": "Plainly stored", "level": "read" }))).await.ok();
    let link = app.confirm("create_web_display", json!({ "name": "Lobby" })).await.result();
    let (player, _) = Screen::paired(&app, json!({ "name": "Bar" })).await;

    let files = app.files().into_iter().filter(|file| !file.ends_with("owner.key"));
    let stored: String = files.map(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()).collect();
    assert!(stored.contains("Plainly stored"));
    for secret in
        [&app.key, text(&key["key"]), &player.api.key, text(&link["connectionUrl"]).rsplit('/').next().unwrap()]
    {
        assert!(!stored.contains(secret), "{secret} is stored");
    }
}
