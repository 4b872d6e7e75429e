//! REST's conventions, its description, and serving below a sub-path.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

use crate::{
    api::{Api, Reply, each, text},
    app::TestApp,
    samples::plain,
    screen::Screen,
    table::{World, has_worked, operations},
};

#[tokio::test]
async fn health_and_the_description_need_no_key() {
    let app = TestApp::start().await;
    let get = async |path: &str| Reply::to(app.http.get(format!("{}{path}", app.url))).await.ok();
    assert_eq!(get("/healthz").await["status"], "ok");
    let description = get("/v1/openapi.json").await;
    assert_eq!((&description["openapi"], &description["servers"][0]["url"]), (&json!("3.1.0"), &json!(app.url)));
}

#[tokio::test]
async fn every_answer_fits_its_schema_in_the_description() {
    let app = World::server().await;
    let components = app.get("/v1/openapi.json").await.ok()["components"].take();
    let mut names = BTreeSet::new();
    for operation in operations(&app).await {
        let name = &operation.name;
        assert!(names.insert(name.clone()), "{name} is there twice");
        assert!(!text(&operation.described["description"]).is_empty(), "{name} has no description");
        let assert_fits = |reply: Reply| {
            let status = if reply.status == 200 { "200" } else { "default" };
            let (types, given) = (&operation.described["responses"][status]["content"], reply.header("content-type"));
            let content = types.get(given).or(types.get("application/octet-stream"));
            let content = content.unwrap_or_else(|| panic!("{name} answers {} {given}", reply.status));
            if let Some(mut schema) = content.get("schema").cloned() {
                schema["components"] = components.clone();
                jsonschema::validate(&schema, &reply.json()).unwrap_or_else(|fault| panic!("{name}: {fault}"));
            }
        };
        let input = operation.input(&World::new(&app, name).await);
        assert_fits(operation.call(&app.with_key("wrong"), input.clone()).await);
        assert_fits(operation.try_out(&app, input.clone()).await);
        let reply = operation.call(&app, input).await;
        assert!(has_worked(&reply), "{name}: {}", reply.text());
        assert_fits(reply);
    }
}

#[tokio::test]
async fn every_failure_is_a_problem_document() {
    let app = TestApp::start().await;
    app.get("/v1/nothing").await.problem(404, "not_found");
    assert!(text(&app.get("/v1/scenes/scn_gone").await.problem(404, "not_found")["hint"]).contains("list_scenes"));
    app.get("/v1/scenes/%FF").await.problem(400, "invalid_input");
    assert_eq!(app.get("/v1/scenes?limit=many").await.problem(400, "invalid_input")["field"], "/limit");
    for body in ["{\"name\": ", "[]", &"[".repeat(100_000)] {
        Reply::to(app.request(Method::POST, "/v1/scenes").body(body.to_owned())).await.problem(400, "invalid_input");
    }
    let wrong_method = app.delete("/v1/me").await;
    wrong_method.problem(405, "invalid_input");
    assert!(wrong_method.header("allow").contains("GET"));
}

#[tokio::test]
async fn a_body_from_a_windows_shell_is_read_at_both_doors() {
    let app = TestApp::start().await;
    let utf_16 = |body: Value| format!("\u{feff}{body}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let post = async |path: &str, body| Reply::to(app.request(Method::POST, path).body(utf_16(body))).await.ok();
    assert_eq!(post("/v1/locations", json!({ "name": "Café" })).await["name"], "Café");
    assert_eq!(post("/mcp", json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" })).await["result"], json!({}));
}

#[tokio::test]
async fn a_list_is_paged_newest_first_and_searched_as_plain_text() {
    let app = TestApp::start().await;
    for name in ["ÜBER uns", "50% off", "500 off", "a_b", "Lunch"] {
        app.draft(name, plain("red")).await;
    }
    let (mut pages, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = app.get(&format!("/v1/scenes?limit=2&cursor={cursor}")).await.ok();
        assert_eq!(page["total"], 5);
        pages.push(json!(each(&page["items"], "name")));
        let Some(next) = page["nextCursor"].as_str() else { break };
        cursor = next.into();
    }
    assert_eq!(json!(pages), json!([["Lunch", "a_b"], ["500 off", "50% off"], ["ÜBER uns"]]));

    for (query, name) in [("über", "ÜBER uns"), ("50%", "50% off"), ("_", "a_b")] {
        assert_eq!(each(&app.tool("list_scenes", json!({ "query": query })).await.ok()["items"], "name"), [name]);
    }
}

#[tokio::test]
async fn lists_take_the_filters_that_their_rows_suggest() {
    let app = TestApp::start().await;
    let (used, site) =
        (app.scene("Used", plain("red")).await, app.post("/v1/locations", json!({ "name": "Site" })).await.id());
    app.draft("Idle", plain("red")).await;
    let (mut player, display) =
        Screen::paired(&app, json!({ "name": "Player", "contentId": used, "tags": ["menu"] })).await;
    let _held = player.hold(&app, &display).await;
    app.post("/v1/web-displays", json!({ "name": "TV", "locationId": site })).await.ok();
    for (path, name) in [
        ("scenes?unused=true", "Idle"),
        ("scenes?published=true", "Used"),
        ("displays?status=online", "Player"),
        ("displays?status=not_connected", "TV"),
        ("displays?tag=Menu", "Player"),
        (&format!("displays?locationId={site}"), "TV"),
        (&format!("displays?contentId={used}"), "Player"),
    ] {
        assert_eq!(each(&app.get(&format!("/v1/{path}")).await.ok()["items"], "name"), [name], "{path}");
    }
}

/// The addresses of the script and styles that a page at `address` loads.
fn files_of(page: &str, address: &str) -> Vec<Url> {
    let is_file = |value: &&str| value.ends_with(".js") || value.ends_with(".css");
    page.split('"').filter(is_file).map(|value| Url::parse(address).unwrap().join(value).unwrap()).collect()
}

#[tokio::test]
async fn every_address_comes_from_the_public_url() {
    let public = "https://signs.example/lobby/tv";
    let app = TestApp::with(&["--public-url", &format!("{public}/")]).await;
    let request = app.request(Method::POST, "/v1/web-displays").header("x-forwarded-host", "other.example");
    let link = Reply::to(request.json(&json!({ "name": "TV" }))).await.ok()["connectionUrl"].take();
    let path = text(&link).strip_prefix(public).unwrap();
    assert!(path.starts_with("/d/"));
    assert_eq!(app.get("/v1/openapi.json").await.ok()["servers"][0]["url"], public);
    let pairing = Screen::native(&app).check_in().await.pairing.unwrap();
    assert_eq!(pairing.url, format!("{public}/pair/{}", pairing.code));

    // One proxy takes the sub-path off, and another passes it on.
    for door in [app.owner.clone(), Api::new(&format!("{}/lobby/tv", app.url), &app.key)] {
        door.tool("whoami", json!({})).await.ok();
        assert_eq!(door.get("/v1/displays?query=nobody").await.ok()["total"], 0);
        door.get("/v1/nothing").await.problem(404, "not_found");
        Screen::browser(&door, None).code().await;
        for page in [path, &format!("{path}/"), "/d", &format!("/pair/{}", pairing.code)] {
            let files = files_of(&door.get(page).await.text(), &format!("{public}{page}"));
            assert!(!files.is_empty(), "{page}");
            for file in files {
                assert_eq!(door.get(file.as_str().strip_prefix(public).unwrap()).await.status, 200, "{file}");
            }
        }
    }
}

#[tokio::test]
async fn only_files_that_are_named_by_their_hash_may_be_cached() {
    let app = TestApp::start().await;
    for path in ["/d", "/display-worker.js", "/v1/me"] {
        assert_eq!(app.get(path).await.header("cache-control"), "no-store", "{path}");
    }
    let files = files_of(&app.get("/d").await.text(), &format!("{}/d", app.url));
    assert_eq!(files.len(), 2);
    for address in files {
        let file = app.get(address.path()).await;
        assert!(address.path().contains(&placard_program::BlobHash::of(&file.body).to_string()[..16]));
        assert!(file.header("cache-control").contains("immutable"));
    }
}
