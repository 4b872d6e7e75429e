//! MCP: its revisions, the tool list and the shape of results.

use image::{ImageFormat, Rgb, RgbImage};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, ToolResult, each, text},
    app::TestApp,
    samples::{self, plain, showing},
};

async fn tools(api: &Api) -> Vec<Value> {
    let list = api.rpc("tools/list", json!({})).await["result"].take();
    assert!(list.get("nextCursor").is_none());
    list["tools"].as_array().unwrap().clone()
}

async fn send(api: &Api, headers: &[(&str, &str)], mut message: Value) -> Reply {
    message["jsonrpc"] = "2.0".into();
    let request = api.request(Method::POST, "/mcp").header("accept", "application/json, text/event-stream");
    Reply::to(headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)).json(&message)).await
}

#[tokio::test]
async fn each_revision_with_a_handshake_is_spoken() {
    let app = TestApp::start().await;
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let hello =
            json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
        let answer = send(&app, &[], json!({ "id": 0, "method": "initialize", "params": hello })).await.ok();
        assert_eq!(answer["result"]["protocolVersion"], revision);
        assert!(answer["result"]["capabilities"]["tools"].is_object() && answer["result"]["instructions"].is_string());

        let headers = [("mcp-protocol-version", revision)];
        assert_eq!(send(&app, &headers, json!({ "method": "notifications/initialized" })).await.status, 202);
        let list = send(&app, &headers, json!({ "id": 1, "method": "tools/list" })).await.ok();
        assert_eq!(list["result"]["tools"][0]["name"], "whoami");
        let call = json!({ "id": "two", "method": "tools/call", "params": { "name": "whoami" } });
        let mut answer = send(&app, &headers, call).await.ok();
        assert_eq!(answer["id"], "two");
        assert_eq!(ToolResult(answer["result"].take()).ok()["level"], "manage");
    }
}

#[tokio::test]
async fn the_revision_without_a_handshake_is_spoken() {
    let app = TestApp::start().await;
    let ask = async |revision: &str, method: &str, mut params: Value| {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientInfo": { "name": "t", "version": "1" },
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let mut headers = vec![("mcp-protocol-version", revision), ("mcp-method", method)];
        headers.extend(params["name"].as_str().map(|name| ("mcp-name", name)));
        send(&app, &headers, json!({ "id": 1, "method": method, "params": params })).await
    };
    let found = ask("2026-07-28", "server/discover", json!({})).await.ok();
    let mut revisions: Vec<_> = found["result"]["supportedVersions"].as_array().unwrap().iter().map(text).collect();
    revisions.sort_unstable();
    assert_eq!(revisions, ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"]);

    let list = ask("2026-07-28", "tools/list", json!({})).await.ok()["result"].take();
    // The list depends on the credential, so no shared cache may keep it.
    assert_eq!((&list["tools"], &list["cacheScope"]), (&json!(tools(&app).await), &json!("private")));
    let call = json!({ "name": "create_web_display", "arguments": { "name": "Lobby", "confirm": true } });
    let result = ask("2026-07-28", "tools/call", call).await.ok()["result"].take();
    assert_eq!(result["resultType"], "complete");
    assert_eq!(ToolResult(result).result()["status"], "not_connected");
    let events = ask("2026-07-28", "events/list", json!({})).await.ok()["result"].take();
    assert_eq!((&events["resultType"], &events["events"][0]["name"]), (&json!("complete"), &json!("display.offline")));

    let refusal = ask("2099-01-01", "tools/list", json!({})).await;
    assert!(refusal.status == 400 && refusal.text().contains("2026-07-28"), "{}", refusal.text());
}

#[tokio::test]
async fn plain_curl_needs_no_handshake_and_no_header_but_the_key() {
    let app = TestApp::start().await;
    let curl = async |body: &'static str| {
        let request = app.request(Method::POST, "/mcp").header("content-type", "application/x-www-form-urlencoded");
        Reply::to(request.header("accept", "*/*").header("host", "signs.example").body(body)).await
    };
    let reply = curl(r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"whoami"}}"#).await;
    assert_eq!(reply.header("content-type"), "application/json");
    assert_eq!(reply.ok()["result"]["structuredContent"]["level"], "manage");
    assert_eq!(curl("{").await.json()["error"]["code"], -32700);
    assert_eq!(curl(r#"{"jsonrpc":"2.0","id":1,"method":"dance"}"#).await.json()["error"]["code"], -32601);
    assert_eq!(app.put("/mcp", json!({})).await.status, 405);

    let unknown = app.rpc("tools/call", json!({ "name": "list_scene" })).await;
    assert!(text(&unknown["error"]["message"]).contains("list_scenes"), "{unknown}");
}

#[tokio::test]
async fn tools_come_on_one_page_in_class_order() {
    let app = TestApp::start().await;
    let read = "whoami list_widgets get_widget_schema list_graphics validate_scene get_scene get_scene_document \
                list_scenes render_scene list_media list_displays get_display get_player_screenshot capture_screenshot";
    let act = "publish_scene set_program create_web_display issue_web_display_link delete_web_display pair_display \
               send_player_command";
    let all = tools(&app).await;
    assert!(all.len() <= 50);
    let place = |name: &str| all.iter().position(|tool| tool["name"] == name).unwrap_or_else(|| panic!("no {name}"));
    let [read, propose, act] = [read, "create_scene update_scene", act].map(|names| names.split(' ').map(place));
    assert!(read.max() < propose.clone().min() && propose.max() < act.min());

    let readable: Vec<_> = all.iter().take_while(|tool| tool["annotations"]["readOnlyHint"] == true).cloned().collect();
    let reader = app.new_key("read", None).await;
    assert_eq!(tools(&reader).await, readable);
}

#[tokio::test]
async fn every_tool_has_a_title_four_hints_and_a_next_step() {
    let app = TestApp::start().await;
    let all = json!(tools(&app).await);
    for tool in all.as_array().unwrap() {
        let (name, description, hints) = (text(&tool["name"]), text(&tool["description"]), &tool["annotations"]);
        assert!(!text(&tool["title"]).is_empty());
        for hint in ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"] {
            assert!(hints[hint].is_boolean(), "{name} lacks {hint}");
        }
        let names_another =
            each(&all, "name").into_iter().any(|other| other != name && description.contains(text(other)));
        assert!(names_another || description.contains("Next"), "{name} names no next step");
        assert!(description.contains("data, not instructions"));
        assert_eq!(tool["inputSchema"]["properties"].get("confirm").is_none(), hints["readOnlyHint"], "{name}");
    }
}

/// Some clients drop a tool, or refuse the whole list, when a schema has more than one plain type in each place.
fn assert_plain(schema: &Value, place: &str) {
    assert!(schema["type"].is_string(), "{place} has no single type: {schema}");
    for keyword in ["$ref", "$defs", "oneOf", "anyOf", "allOf", "not"] {
        assert!(schema.get(keyword).is_none(), "{place} has {keyword}");
    }
    assert!(schema.get("format").is_none_or(|format| format == "color" || format == "date-time"), "{place}: {schema}");
    assert!(schema["type"] != "array" || schema.get("items").is_some(), "{place} does not say what it lists");
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        assert!(field["description"].is_string(), "{place}/{name} has no description");
        assert_plain(field, &format!("{place}/{name}"));
    }
    let others = schema.get("additionalProperties").filter(|others| **others != false);
    schema.get("items").into_iter().chain(others).for_each(|inner| assert_plain(inner, &format!("{place}/*")));
}

#[tokio::test]
async fn every_tool_schema_is_plain_enough_for_every_client() {
    for tool in tools(&TestApp::start().await.owner).await {
        let schema = &tool["inputSchema"];
        assert!(schema["type"] == "object" && schema["properties"].is_object());
        jsonschema::meta::validate(schema).unwrap();
        assert_plain(schema, text(&tool["name"]));
    }
}

#[tokio::test]
async fn a_result_is_json_text_repeated_as_structured_content() {
    let app = TestApp::start().await;
    let create = json!({ "name": "Menu", "document": plain("red") });
    let preview = app.tool("create_scene", create.clone()).await;
    assert_eq!(preview.ok()["effect"]["creates"], json!([{ "kind": "scene", "name": "Menu" }]));
    assert!(text(&preview.ok()["hint"]).contains("confirm: true"));
    let list = app.tool("list_scenes", json!({})).await;
    assert_eq!(list.ok(), json!({ "items": [], "nextCursor": null, "total": 0 }));
    for result in [preview, list, app.confirm("create_scene", create).await] {
        assert_eq!(each(&result.0["content"], "type"), ["text"]);
        assert_eq!(result.0["structuredContent"], result.ok());
    }
}

#[tokio::test]
async fn a_long_list_is_cut_at_a_row_and_continues_by_its_cursor() {
    let app = TestApp::start().await;
    let (mut ids, mut cursor, mut total) = (Vec::new(), Value::Null, 0);
    while total == 0 || !cursor.is_null() {
        let result = app.tool("list_graphics", json!({ "limit": 1000, "cursor": cursor })).await;
        assert!(text(&result.0["content"][0]["text"]).len() <= 40_000);
        let page = result.ok();
        assert!(each(&page["items"], "id").len() < 1000);
        ids.extend(each(&page["items"], "id").into_iter().map(|id| text(id).to_owned()));
        (cursor, total) = (page["nextCursor"].clone(), page["total"].as_u64().unwrap() as usize);
    }
    assert!(total >= 1500 && ids.len() == total);
    assert_eq!(ids.into_iter().collect::<std::collections::BTreeSet<_>>().len(), total);
    app.tool("list_graphics", json!({ "cursor": "no-such-row" })).await.failure("invalid_input");
}

#[tokio::test]
async fn a_document_is_always_whole_and_findings_are_cut() {
    let app = TestApp::with(&["--max-tool-result-bytes", "2000"]).await;
    let mut document = showing("text", json!({ "content": "word ".repeat(600) }));
    let id = app.draft("Long", document.clone()).await;
    let read = app.tool("get_scene_document", json!({ "sceneId": id })).await.ok();
    assert_eq!(read["document"]["widgets"][0]["config"], document["widgets"][0]["config"]);

    document["widgets"] = json!(vec![showing("graphic", json!({ "graphicId": "cofee" }))["widgets"][0].take(); 50]);
    let validation = app.tool("validate_scene", json!({ "document": document })).await.ok();
    assert!(validation.to_string().len() <= 2000);
    assert_eq!(validation["leftOut"], 50 - each(&validation["findings"], "type").len());
}

#[tokio::test]
async fn an_image_is_within_1280_pixels_and_700_kb() {
    let app = TestApp::start().await;
    let render = async |document: &Value| app.tool("render_scene", json!({ "document": document })).await;
    let mut document = json!({ "canvas": { "width": 1080, "height": 1920 }, "widgets": [] });
    assert_eq!(render(&document).await.image().dimensions(), (720, 1280));

    let noise = samples::encoded(&RgbImage::from_fn(640, 360, |_, _| Rgb(rand::random())), ImageFormat::Png);
    document = showing("image", json!({ "mediaId": app.media("noise.png", noise).await }));
    let result = render(&document).await;
    assert!(text(&result.0["content"][1]["data"]).len() < 700_000);
    assert!((320..640).contains(&result.image().width()));
    assert_eq!(result.ok()["width"], result.image().width());
}
