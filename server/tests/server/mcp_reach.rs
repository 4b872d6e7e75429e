//! What MCP reaches: by level and area, and through `api_read` and `api_write`.

use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, each, text},
    app::TestApp,
    samples::{self, RED},
    table::{World, operations},
};

pub async fn tool_names(api: &Api) -> Vec<String> {
    let list = api.rpc("tools/list", json!({})).await;
    each(&list["result"]["tools"], "name").into_iter().map(|name| text(name).into()).collect()
}

/// Every row of `list_api_operations`.
pub async fn further_operations(api: &Api) -> Vec<Value> {
    let (mut rows, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let result = api.tool("list_api_operations", json!({ "cursor": cursor })).await;
        assert!(text(&result.0["content"][0]["text"]).len() <= 40_000);
        let mut page = result.ok();
        rows.append(page["items"].as_array_mut().unwrap());
        cursor = page["nextCursor"].take();
        if cursor.is_null() {
            assert_eq!(json!(each(&json!(rows), "name")), page["names"]);
            return rows;
        }
    }
}

/// A manage key with only these areas.
pub async fn key_for(owner: &Api, areas: &[&str]) -> Api {
    let created = owner.post("/v1/keys", json!({ "name": "Part", "level": "manage", "areas": areas })).await;
    owner.with_key(text(&created.ok()["key"]))
}

async fn call(api: &Api, tool: &str, arguments: Value) -> Reply {
    let params = json!({ "name": tool, "arguments": arguments });
    api.post("/mcp", json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })).await
}

#[track_caller]
fn assert_above_level(reply: &Reply, permission: &str) {
    assert_eq!(reply.problem(403, "insufficient_scope")["error"], "insufficient_scope");
    let challenge = reply.header("www-authenticate");
    for part in ["error=\"insufficient_scope\"", "resource_metadata=", "scene.view", permission] {
        assert!(challenge.contains(part), "{challenge} lacks {part}");
    }
}

#[tokio::test]
async fn the_owner_reaches_every_signage_operation_one_deletion_and_no_administration() {
    let app = World::server().await;
    let (world, tools) = (World::new(&app, "Ours").await, tool_names(&app).await);
    let further = json!(further_operations(&app).await);
    let signage = key_for(&app, &["scenes", "programs", "media", "displays", "reports"]).await;
    let (mut deletions, mut kept) = (Vec::new(), Vec::new());
    for operation in operations(&app).await {
        let name = &*operation.name;
        let mut is_reached = app.rpc("tools/call", json!({ "name": name })).await.get("result").is_some();
        for tool in ["api_read", "api_write"] {
            let answer = app.tool(tool, json!({ "operation": name })).await.json();
            is_reached |= answer["details"]["field"] != "/operation";
        }
        let is_listed = tools.iter().any(|tool| tool == name) || each(&further, "name").contains(&&json!(name));
        assert_eq!(is_reached, is_listed, "{name}");

        let is_deletion = operation.method == Method::DELETE
            || ["delete_", "purge_", "empty_"].iter().any(|verb| name.starts_with(verb));
        let has_file = [&operation.described["requestBody"], &operation.described["responses"]["200"]]
            .iter()
            .any(|body| body["content"].get("application/octet-stream").is_some());
        // REST tells which need more than the five areas, before it reads their input.
        let mut path_only = operation.input(&world);
        path_only.insert("noSuchField".into(), true.into());
        let is_administration = operation.try_out(&signage, path_only).await.status == 403;
        if is_deletion {
            deletions.extend(is_reached.then(|| operation.name.clone()));
        } else {
            assert_eq!(is_reached, !is_administration && !has_file, "{name}");
        }
        kept.extend((!is_reached).then_some(operation.name));
    }
    assert_eq!(deletions, ["delete_web_display"]);
    for name in ["create_api_key", "list_api_keys", "list_audit", "delete_scene", "delete_display"] {
        assert!(kept.iter().any(|kept| kept == name), "{name} is in reach");
    }
    let words =
        ["account", "role", "invit", "api_key", "seat", "approve", "reject", "setting", "webhook", "organization"];
    for name in tools.iter().map(String::as_str).chain(each(&further, "name").into_iter().map(text)) {
        assert!(!words.iter().any(|word| name.contains(word)), "{name} is in reach");
    }
}

#[tokio::test]
async fn the_tool_list_follows_the_level_and_a_call_above_it_is_http_403() {
    let app = TestApp::start().await;
    let (reader, proposer) = (app.new_key("read", None).await, app.new_key("propose", None).await);
    let (all, proposed) = (tool_names(&app).await, tool_names(&proposer).await);
    let only_managed: Vec<_> = all.iter().filter(|tool| !proposed.contains(tool)).collect();
    assert_eq!(only_managed, ["delete_web_display", "trigger_emergency"]);
    assert!(tool_names(&reader).await.ends_with(&["list_api_operations".into(), "api_read".into()]));
    for (api, level) in [(&reader, "propose"), (&proposer, "manage")] {
        assert!(further_operations(api).await.iter().all(|row| row["level"] != level));
    }

    assert_above_level(&call(&reader, "create_scene", json!({ "confirm": "yes" })).await, "scene.create");
    let group = json!({ "operation": "create_group", "input": { "name": "Tills" }, "confirm": true });
    assert_above_level(&call(&reader, "api_write", group).await, "display.update");
    assert_above_level(
        &call(&proposer, "api_write", json!({ "operation": "create_campaign" })).await,
        "campaign.manage",
    );

    // Only the operation itself finds out that this takeover is an emergency.
    app.post("/v1/web-displays", json!({ "name": "Lobby" })).await.ok();
    let template = app.post("/v1/emergency-templates", json!({ "name": "Flood" })).await.id();
    let emergency = app.post("/v1/emergencies", json!({ "templateId": template, "all": true })).await.id();
    let end = call(&proposer, "end_takeover", json!({ "takeoverId": emergency, "confirm": true })).await;
    assert_above_level(&end, "emergency.trigger");
}

#[tokio::test]
async fn a_tool_whose_area_is_missing_stays_listed_and_names_the_area() {
    let app = TestApp::start().await;
    let designer = key_for(&app, &["scenes"]).await;
    assert_eq!(tool_names(&designer).await, tool_names(&app).await);
    designer.tool("list_scenes", json!({})).await.ok();
    for (tool, input) in [("list_displays", json!({})), ("api_read", json!({ "operation": "list_groups" }))] {
        let failure = designer.tool(tool, input).await.failure("permission_denied");
        assert!(text(&failure["message"]).contains("Displays & locations"));
    }
}

#[tokio::test]
async fn a_further_operation_is_found_previewed_confirmed_and_replayed() {
    let app = TestApp::start().await;
    let first = async |query| app.tool("list_api_operations", json!({ "query": query })).await.ok()["items"][0].clone();
    assert_eq!(first("update display").await["name"], "update_display");
    assert_eq!(first("list_groups").await["tool"], "api_read");
    assert_eq!(first("xylophone").await, Value::Null);
    let broad = app.tool("list_api_operations", json!({ "query": "display" })).await.ok();
    assert!(each(&broad["items"], "name").len() == 5 && broad["names"].as_array().unwrap().len() > 5);
    let found = first("Create a group").await;
    assert_eq!((&found["tool"], &found["inputSchema"]["required"]), (&json!("api_write"), &json!(["name"])));

    let create = json!({ "operation": found["name"], "input": { "name": "Tills" } });
    let count = async || app.tool("api_read", json!({ "operation": "list_groups" })).await.ok()["total"].take();
    assert_eq!(app.tool("api_write", create.clone()).await.ok()["status"], "preview");
    assert_eq!(count().await, 0);
    let created = app.confirm("api_write", create.clone()).await.result();
    let retry = app.confirm("api_write", json!({ "operation": "create_group", "input": r#"{"name": "Tills"}"# })).await;
    assert_eq!((retry.result(), &retry.ok()["replayed"]), (created, &json!(true)));
    assert_eq!(count().await, 1);
    let keyed = |name| json!({ "operation": "create_group", "input": { "name": name }, "idempotencyKey": "one" });
    app.confirm("api_write", keyed("Doors")).await.result();
    app.confirm("api_write", keyed("Windows")).await.failure("invalid_input");
    let change = app.get("/v1/audit").await.ok()["items"][0].take();
    assert_eq!((&change["operation"], &change["door"]), (&json!("create_group"), &json!("mcp")));

    assert!(text(&app.tool("api_read", create).await.failure("invalid_input")["hint"]).contains("api_write"));
    app.tool("api_read", json!({ "operation": "list_gruops" })).await.failure("not_found");
    for unfit in [json!({}), json!({ "operation": "list_groups", "input": [] }), json!({ "operation": "get_group" })] {
        app.tool("api_read", unfit).await.failure("invalid_input");
    }
    let direct = app.rpc("tools/call", json!({ "name": "list_groups" })).await;
    assert!(text(&direct["error"]["message"]).contains("api_read"));
}

#[tokio::test]
async fn a_further_operation_answers_with_images_and_within_the_limit() {
    let app = TestApp::with(&["--max-tool-result-bytes", "600"]).await;
    let input = json!({ "mediaId": app.media("red.png", samples::png(8, 8, RED)).await });
    let thumbnail = app.tool("api_read", json!({ "operation": "get_media_thumbnail", "input": input })).await;
    assert!(samples::middle(&thumbnail.image())[0] > 240);
    for number in 0..10 {
        app.post("/v1/groups", json!({ "name": format!("Group {number}") })).await.ok();
    }
    let page = app.tool("api_read", json!({ "operation": "list_groups" })).await.ok();
    assert!(page.to_string().len() <= 600 && page["nextCursor"].is_string() && page["total"] == 10, "{page}");
}

#[tokio::test]
async fn an_urgent_operation_keeps_its_own_budget_when_it_is_called_indirectly() {
    let app = TestApp::with(&["--credential-rate", "1"]).await;
    let read = async |operation| call(&app, "api_read", json!({ "operation": operation })).await;
    read("list_groups").await.ok();
    read("list_groups").await.problem(429, "rate_limited");
    assert_eq!(read("list_takeovers").await.ok()["result"]["isError"], false);
}
