//! MCP's resources, prompts and completions.

use serde_json::{Value, json};

use crate::{
    api::{Api, each, text},
    app::TestApp,
    mcp_reach::{further_operations, key_for, tool_names},
    samples::showing,
    table::World,
};

async fn uris(api: &Api) -> Vec<String> {
    let resources = api.rpc("resources/list", json!({})).await;
    let templates = api.rpc("resources/templates/list", json!({})).await;
    let all = [
        each(&resources["result"]["resources"], "uri"),
        each(&templates["result"]["resourceTemplates"], "uriTemplate"),
    ];
    all.concat().into_iter().map(|uri| text(uri).to_owned()).filter(|uri| uri.starts_with("placard://")).collect()
}

async fn read(api: &Api, uri: &str) -> Value {
    let response = api.rpc("resources/read", json!({ "uri": uri })).await;
    let contents = &response["result"]["contents"][0];
    assert_eq!((&contents["uri"], &contents["mimeType"]), (&json!(uri), &json!("application/json")), "{response}");
    serde_json::from_str(text(&contents["text"])).unwrap()
}

async fn refusal(api: &Api, uri: &str) -> Value {
    api.rpc("resources/read", json!({ "uri": uri })).await["error"]["data"]["error"].take()
}

#[tokio::test]
async fn every_resource_is_read_and_keeps_to_the_organization() {
    let app = World::server().await;
    let (world, all) = (World::new(&app, "Ours").await, uris(&app).await);
    assert!(all.len() >= 13, "{all:?}");
    for listed in all {
        let fill = |uri: String, field| uri.replace(&format!("{{{field}}}"), text(&world.0[field]));
        let uri = ["displayId", "playlistId", "mediaId"].into_iter().fold(listed.clone(), fill);
        let ours = read(&app, &uri).await;
        if uri == listed {
            assert!(ours["items"].is_array(), "{uri}");
            assert!(!read(&app.neighbour, &uri).await.to_string().contains("Ours"), "{uri}");
        } else {
            assert_eq!(refusal(&app.neighbour, &uri).await, "not_found");
        }
    }
    assert_eq!(read(&app, "placard://displays").await["items"], app.get("/v1/displays").await.ok()["items"]);

    let media = text(&world.0["mediaId"]);
    app.draft("Poster", showing("image", json!({ "mediaId": media }))).await;
    let usage = read(&app, &format!("placard://media/{media}/usage")).await;
    assert_eq!(each(&usage["uses"]["items"], "name"), ["Poster"]);
    assert!(usage.get("files").is_none());
    for unknown in ["placard://keys", "placard://displays/x", "placard://", "file:///displays", "displays"] {
        assert_eq!(refusal(&app, unknown).await, "not_found", "{unknown}");
    }
    assert_eq!(refusal(&app, "placard://displays?tag=x").await, "invalid_input");
}

#[tokio::test]
async fn resources_and_completions_keep_to_the_areas_and_the_pin() {
    let app = TestApp::start().await;
    let north = app.post("/v1/locations", json!({ "name": "North" })).await.id();
    let lobby = app.post("/v1/web-displays", json!({ "name": "North lobby", "locationId": north })).await.id();
    app.post("/v1/web-displays", json!({ "name": "South lobby" })).await.ok();
    let (designer, pinned) = (key_for(&app, &["scenes"]).await, app.new_key("read", Some(&north)).await);
    let offered = uris(&designer).await;
    assert!(offered.contains(&"placard://scenes".into()) && !offered.iter().any(|uri| uri.contains("displays")));
    assert_eq!(refusal(&designer, "placard://displays").await, "permission_denied");
    assert_eq!(each(&read(&pinned, "placard://displays").await["items"], "name"), ["North lobby"]);

    let complete = async |api: &Api, name: &str, value: &str| {
        let params = json!({ "ref": { "type": "ref/prompt", "name": "diagnose_display" }, "argument": { "name": name, "value": value } });
        api.rpc("completion/complete", params).await["result"]["completion"]["values"].take()
    };
    assert_eq!(complete(&app, "display", "LOB").await, json!(["South lobby", "North lobby"]));
    assert_eq!(complete(&app, "displayId", "north").await, json!([lobby]));
    assert_eq!(complete(&pinned, "display", "").await, json!(["North lobby"]));
    assert_eq!(complete(&designer, "display", "").await, json!([]));
    assert_eq!(complete(&app, "timeZone", "berl").await, json!(["Europe/Berlin"]));
}

#[tokio::test]
async fn a_proposal_through_api_write_is_a_pending_review_until_it_is_withdrawn() {
    let app = TestApp::start().await;
    let proposer = app.new_key("propose", None).await;
    let input =
        json!({ "displayId": app.post("/v1/web-displays", json!({ "name": "Lobby" })).await.id(), "volume": 5 });
    let change = json!({ "operation": "update_display", "input": input, "reviewNote": "It is too loud." });
    let answer = proposer.confirm("api_write", change).await.ok();
    assert_eq!(answer["status"], "pending_review");
    let pending = read(&proposer, "placard://reviews/pending").await;
    assert_eq!(each(&pending["items"], "id"), [&answer["review"]["id"]]);
    assert!(pending.to_string().contains("It is too loud."));
    let withdrawal = json!({ "operation": "withdraw_review", "input": { "reviewId": answer["review"]["id"] } });
    proposer.confirm("api_write", withdrawal).await.result();
    assert_eq!(read(&proposer, "placard://reviews/pending").await["total"], 0);
}

#[tokio::test]
async fn a_long_resource_continues_at_its_next_uri() {
    let app = TestApp::with(&["--max-tool-result-bytes", "1500"]).await;
    for number in 0..12 {
        app.post("/v1/web-displays", json!({ "name": format!("Till {number}") })).await.ok();
    }
    let (mut uri, mut ids) = (json!("placard://displays"), Vec::new());
    while let Some(next) = uri.as_str() {
        let mut page = read(&app, next).await;
        assert!(page.to_string().len() <= 1500);
        ids.extend(each(&page["items"], "id").into_iter().cloned());
        uri = page["nextUri"].take();
    }
    assert_eq!(json!(ids), json!(each(&app.get("/v1/displays").await.ok()["items"], "id")));
}

#[tokio::test]
async fn prompts_carry_their_arguments_and_name_only_operations_in_reach() {
    let app = TestApp::start().await;
    let mut known = tool_names(&app).await;
    known.extend(further_operations(&app).await.iter().map(|row| text(&row["name"]).to_owned()));
    let prompts = app.rpc("prompts/list", json!({})).await["result"]["prompts"].take();
    assert_eq!(each(&prompts, "name").len(), 4);
    for prompt in prompts.as_array().unwrap() {
        let first = text(&prompt["arguments"][0]["name"]);
        let params = json!({ "name": prompt["name"], "arguments": { first: "Hall \"A\"\nrear" } });
        let got = app.rpc("prompts/get", params).await;
        let brief = text(&got["result"]["messages"][0]["content"]["text"]);
        assert!(brief.contains(&format!(r#"- {first}: "Hall \"A\"\nrear""#)), "{brief}");
        // Values stand in backticks, and operations bare.
        let words = brief.split(|letter: char| !letter.is_alphanumeric() && !"_`".contains(letter));
        for name in words.filter(|word| word.contains('_') && !word.contains('`')) {
            assert!(known.iter().any(|known| known == name), "{} names {name}", prompt["name"]);
        }
    }
    for (params, says) in [
        (json!({ "name": "diagnose_display", "arguments": { "display": " " } }), "`display` is required"),
        (json!({ "name": "diagnose_display", "arguments": { "dispaly": "A" } }), "\"display\""),
        (json!({ "name": "diagnose_display", "arguments": { "display": "A".repeat(2001) } }), "2000"),
        (json!({ "name": "diagnose_displays" }), "\"diagnose_display\""),
    ] {
        let error = app.rpc("prompts/get", params).await["error"].take();
        assert!(error["code"] == -32602 && text(&error["message"]).contains(says), "{error}");
    }
}
