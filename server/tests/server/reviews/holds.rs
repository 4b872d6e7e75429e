//! Holds, which keep assistants to the propose level whatever they were granted.

use serde_json::{Value, json};

use super::Lobby;
use crate::api::{Api, ToolResult, each, text};

pub async fn write(api: &Api, operation: &str, input: Value) -> ToolResult {
    api.confirm("api_write", json!({ "operation": operation, "input": input })).await
}

#[tokio::test]
async fn an_organizations_hold_makes_every_assistant_a_proposer_and_says_so() {
    let Lobby { app, display, scene, .. } = Lobby::new().await;
    let (key, cast) = (app.new_key("manage", None).await, json!({ "displayId": display, "contentId": scene }));
    let has_emergencies = async || {
        let tools = key.rpc("tools/list", json!({})).await;
        each(&tools["result"]["tools"], "name").contains(&&json!("trigger_emergency"))
    };
    app.post("/v1/holds", json!({})).await.ok();
    assert_eq!(each(&app.get("/v1/holds").await.ok()["items"], "locationId"), [&Value::Null]);
    let me = key.tool("whoami", json!({})).await.ok();
    assert!(me["level"] == "propose" && me["held"] == true && text(&me["hint"]).contains("hold"), "{me}");
    assert!(!has_emergencies().await);
    let id = key.confirm("cast_content", cast.clone()).await.pending();
    let refusal = key.confirm("delete_web_display", json!({ "displayId": display })).await.failure("permission_denied");
    assert!(text(&refusal["message"]).contains("held"));
    write(&app, "lift_hold", json!({})).await.failure("not_found");
    assert_eq!(key.get("/v1/me").await.ok()["level"], "manage");
    assert_eq!(app.neighbour.tool("whoami", json!({})).await.ok()["level"], "manage");

    app.post("/v1/holds/lift", json!({})).await.ok();
    assert!(has_emergencies().await);
    app.approve(&id).await.ok();
    key.confirm("cast_content", cast).await.result();
}

#[tokio::test]
async fn a_locations_hold_covers_all_that_reaches_or_changes_anything_below_it() {
    let Lobby { app, display: outside, scene, .. } = Lobby::new().await;
    let place = async |name: &str, parent: Option<&str>| {
        app.post("/v1/locations", json!({ "name": name, "parentId": parent })).await.id()
    };
    let region = place("Region", None).await;
    let clinic = place("Clinic", Some(&region)).await;
    let (ward, store) = (place("Ward", Some(&clinic)).await, place("Store", Some(&clinic)).await);
    let inside =
        app.post("/v1/web-displays", json!({ "name": "Inside", "locationId": ward, "contentId": scene })).await.id();
    let template = app.post("/v1/emergency-templates", json!({ "name": "Flood" })).await.id();
    app.post("/v1/holds", json!({ "locationId": clinic })).await.ok();
    let key = app.new_key("manage", None).await;
    assert_eq!(app.new_key("manage", Some(&ward)).await.tool("whoami", json!({})).await.ok()["level"], "propose");

    key.confirm("quick_post", json!({ "displayId": outside, "headline": "Free" })).await.result();
    let draft = json!({ "sceneId": scene, "document": crate::samples::plain("blue"), "expectedVersion": 1 });
    key.confirm("update_scene", draft).await.result();
    for (operation, input) in [
        ("publish_scene", json!({ "sceneId": scene })),
        ("send_player_command", json!({ "all": true, "command": "refresh" })),
        ("create_web_display", json!({ "name": "New", "locationId": ward })),
        ("create_location", json!({ "name": "New", "parentId": ward })),
        ("update_display", json!({ "displayId": inside, "clear": ["locationId"] })),
        ("update_display", json!({ "displayId": outside, "locationId": ward })),
        ("update_location", json!({ "locationId": store, "parentId": region })),
        ("update_location", json!({ "locationId": region, "timeZone": "Asia/Tokyo" })),
    ] {
        write(&key, operation, input).await.pending();
    }

    let emergency = app.post("/v1/emergencies", json!({ "templateId": template, "all": true })).await.id();
    for (operation, input) in [
        ("trigger_emergency", json!({ "templateId": template, "all": true })),
        ("end_takeover", json!({ "takeoverId": emergency })),
        ("delete_web_display", json!({ "displayId": inside })),
        ("create_campaign", json!({ "name": "Later", "contentId": scene, "audience": { "locationIds": [store] } })),
    ] {
        let refusal = write(&key, operation, input).await.failure("permission_denied");
        assert!(text(&refusal["message"]).contains("holds assistants"), "{refusal}");
    }
    assert_eq!(app.get("/v1/reviews").await.ok()["total"], 8);
    key.confirm("trigger_emergency", json!({ "templateId": template, "displayId": outside })).await.result();
}
