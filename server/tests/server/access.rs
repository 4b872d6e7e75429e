//! Keys, their levels, and the walls between organizations and between locations.

use std::fs;

use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, each, text},
    app::TestApp,
    samples::{plain, showing},
    screen::Screen,
    table::{REFERENCES, World, has_worked, operations},
};

/// Gives every operation each of `fields` from the other world in turn. None may work, or tell of that world.
async fn assert_walled_off(api: &Api, ours: &World, theirs: &World, fields: &[&str]) {
    let mut refusals = 0;
    for operation in operations(api).await {
        let own = operation.try_out(api, operation.input(ours)).await;
        if own.status == 403 {
            continue;
        }
        assert!(has_worked(&own) && !own.text().contains("Theirs"), "{}: {}", operation.name, own.text());
        // A calendar's `from` is a time, not a folder.
        let names_an_object = |field: &str| (&*operation.name, field) != ("get_calendar", "from");
        for field in fields.iter().filter(|field| operation.takes(field) && names_an_object(field)) {
            let mut input = operation.input(ours);
            if *field == "campaignId" {
                // A calendar is for the one or the other.
                input.shift_remove("target");
            }
            input.insert(field.to_string(), theirs.0[*field].clone());
            let reply = operation.try_out(api, input).await;
            let answer = reply.json();
            let is_refused = (answer["code"] == "not_found" && !has_worked(&reply)) || answer["total"] == 0;
            assert!(is_refused && !reply.text().contains("Theirs"), "{} with {field}: {answer}", operation.name);
            refusals += 1;
        }
    }
    assert!(refusals >= 15, "only {refusals} fields were tried");
}

#[tokio::test]
async fn no_operation_reaches_another_organization() {
    let app = World::server().await;
    let (ours, theirs) = (World::new(&app, "Ours").await, World::new(&app.neighbour, "Theirs").await);
    assert_walled_off(&app, &ours, &theirs, REFERENCES).await;

    let borrowed = showing("image", json!({ "mediaId": theirs.0["mediaId"] }));
    let refusal = app.post("/v1/renders", json!({ "document": borrowed })).await.problem(422, "validation_failed");
    assert_eq!(each(&refusal["findings"], "type"), ["MediaMissing"]);
    let everywhere = json!({ "target": { "all": true }, "contentId": ours.0["sceneId"] });
    assert_eq!(app.post("/v1/programs", everywhere).await.ok()["displayCount"], 1);
}

#[tokio::test]
async fn no_operation_of_a_pinned_key_reaches_another_location() {
    let app = World::server().await;
    let ours = World::new(&app, "Ours").await;
    let location = app.post("/v1/locations", json!({ "name": "Theirs" })).await.id();
    let display = app.post("/v1/web-displays", json!({ "name": "Theirs", "locationId": location })).await.id();
    app.post("/v1/web-displays", json!({ "name": "Theirs, at no location" })).await.ok();
    let theirs = json!({ "displayId": display, "target": { "displayId": display }, "locationId": location, "parentId": location });

    let pinned = app.new_key("manage", Some(text(&ours.0["locationId"]))).await;
    let fields = ["displayId", "target", "locationId", "parentId"];
    assert_walled_off(&pinned, &ours, &World(serde_json::from_value(theirs).unwrap()), &fields).await;
    pinned.post("/v1/keys", json!({ "name": "Wider", "level": "manage" })).await.problem(403, "permission_denied");
    pinned.get("/v1/audit").await.problem(403, "permission_denied");
}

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
async fn every_operation_needs_a_key_and_no_read_key_writes() {
    let app = World::server().await;
    let (world, reader) = (World::new(&app, "Ours").await, app.new_key("read", None).await);
    let (player, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    for operation in operations(&app).await {
        for stranger in [&app.with_key(""), &app.with_key("plk_wrong"), &player.api] {
            operation.call(stranger, operation.input(&world)).await.problem(401, "unauthenticated");
        }
        let reply = operation.call(&reader, operation.input(&world)).await;
        if operation.is_change() || ["list_api_keys", "list_audit"].contains(&&*operation.name) {
            assert!(reply.problem(403, "permission_denied")["permission"].is_string());
        } else {
            assert!(has_worked(&reply), "{}: {}", operation.name, reply.text());
        }
    }
    let anonymous = Reply::to(app.http.post(format!("{}/mcp", app.url))).await;
    assert_eq!((anonymous.status, anonymous.header("www-authenticate")), (401, "Bearer"));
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
    let created = app.post("/v1/keys", json!({ "name": "Script", "level": "manage" })).await;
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
