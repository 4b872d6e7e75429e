//! What every operation gets from the pipeline: previews, the audit log and checked input.

use rusqlite::{Connection, OpenFlags, types::Value as Cell};
use serde_json::json;

use crate::{
    api::{each, text},
    app::TestApp,
    samples::plain,
    screen::Screen,
    table::{World, operations},
};

/// Every row of the database, as text.
fn rows(app: &TestApp) -> Vec<String> {
    let db = Connection::open_with_flags(app.data().join("placard.db"), OpenFlags::SQLITE_OPEN_READ_ONLY).unwrap();
    let select = |sql: &str| -> Vec<Vec<Cell>> {
        let mut statement = db.prepare(sql).unwrap();
        let columns = 0..statement.column_count();
        let rows = statement.query_map([], |row| columns.clone().map(|index| row.get(index)).collect());
        rows.unwrap().map(Result::unwrap).collect()
    };
    // The server notes by itself that it still runs.
    let tables = select("SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'server_runs'");
    let tables = tables.into_iter().flatten();
    let dump = |table: Cell| {
        let Cell::Text(table) = table else { panic!("a table has a name") };
        select(&format!("SELECT * FROM {table}")).into_iter().map(move |row| format!("{table} {row:?}"))
    };
    tables.flat_map(dump).collect()
}

#[tokio::test]
async fn no_preview_changes_anything_or_tells_a_new_id_or_secret() {
    let app = World::server().await;
    let world = World::new(&app, "Ours").await;
    let (rows_before, files_before) = (rows(&app), app.files());
    for operation in operations(&app).await.iter().filter(|operation| operation.is_change()) {
        let (name, reply) = (&operation.name, operation.try_out(&app, operation.input(&world)).await);
        let (preview, said) = (reply.ok(), reply.text());
        assert_eq!((&preview["status"], &preview["executed"]), (&json!("preview"), &json!(false)), "{name}");
        assert!(!text(&preview["effect"]["summary"]).is_empty(), "{name} does not describe itself");

        let words = said.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        for id in words.filter(|word| word.len() >= 30) {
            assert!(rows_before.iter().any(|row| row.contains(id)), "{name} tells {id}");
        }
        // A receiver's origin is told, and in a world that is this server's. A link has a path.
        assert!(!said.contains(&format!("{}/", app.url)), "{name} tells an address: {said}");
        assert_eq!((rows(&app), app.files()), (rows_before.clone(), files_before.clone()), "{name}");
    }
}

#[tokio::test]
async fn every_change_is_audited_once() {
    let app = World::server().await;
    let account = app.get("/v1/me").await.ok()["account"]["id"].take();
    for operation in operations(&app).await.iter().filter(|operation| operation.is_change()) {
        let input = operation.input(&World::new(&app, &operation.name).await);
        let before = app.get("/v1/audit").await.ok()["total"].as_u64().unwrap();
        let reply = operation.call(&app, input).await;
        assert_eq!(reply.status, 200, "{}: {}", operation.name, reply.text());

        let log = app.get("/v1/audit?limit=1").await.ok();
        let entry = &log["items"][0];
        assert_eq!(
            json!([log["total"], entry["operation"], entry["door"], entry["accountId"], entry["correlationId"]]),
            json!([before + 1, operation.name, "rest", account, reply.header("x-correlation-id")])
        );
    }
}

#[tokio::test]
async fn the_audit_log_has_no_reads_failures_or_replays_and_is_searched_by_id() {
    let app = TestApp::start().await;
    let create = json!({ "name": "Menu", "document": plain("red") });
    let id = app.confirm("create_scene", create.clone()).await.result()["id"].take();
    app.confirm("create_scene", create).await.result();
    app.tool("get_scene", json!({ "sceneId": id })).await.ok();
    app.repaint(text(&id), "blue", 7).await.problem(409, "version_conflict");
    app.draft("Other", plain("blue")).await;

    assert_eq!(each(&app.get("/v1/audit").await.ok()["items"], "door"), ["rest", "mcp"]);
    let found = app.get(&format!("/v1/audit?query={}", text(&id))).await.ok();
    assert_eq!(each(&found["items"], "objectIds"), [&json!([id])]);
}

#[tokio::test]
async fn a_preview_names_the_first_twenty_displays_and_whether_each_is_online() {
    let app = TestApp::start().await;
    let scene = app.scene("Menu", plain("red")).await;
    let (mut player, display) = Screen::paired(&app, json!({ "name": "A player", "contentId": scene })).await;
    for number in 0..21 {
        app.post("/v1/web-displays", json!({ "name": format!("TV {number}"), "contentId": scene })).await.ok();
    }
    app.post("/v1/web-displays", json!({ "name": "A bystander" })).await.ok();
    app.repaint(&scene, "blue", 1).await.ok();
    let _held = player.hold(&app, &display).await;

    let preview = app.tool("publish_scene", json!({ "sceneId": scene })).await.ok();
    let reach = &preview["effect"]["displays"];
    assert_eq!(json!([reach["count"], reach["online"], each(&reach["items"], "id").len()]), json!([22, 1, 20]));
    assert_eq!(reach["items"][0], json!({ "id": display, "name": "A player", "online": true }));
    assert_eq!(reach["items"][1]["online"], false);
    assert_eq!(each(&preview["effect"]["replaces"], "id"), [&*scene]);
    assert_eq!(player.playing().await, (scene, 1));
}

#[tokio::test]
async fn wrong_input_is_named_with_its_remedy() {
    let app = TestApp::start().await;
    let problem = app.post("/v1/web-displays", json!({ "nmae": "Lobby", "rotation": 45 })).await;
    let faults = problem.problem(400, "invalid_input")["faults"].take();
    let mut paths: Vec<_> = each(&faults, "path").into_iter().map(text).collect();
    paths.sort_unstable();
    assert_eq!(paths, ["/name", "/nmae", "/rotation"]);
    assert!(each(&faults, "hint").contains(&&json!("Did you mean `name`?")), "{faults}");

    let blank = app.confirm("create_web_display", json!({ "name": " \n" })).await.failure("invalid_input");
    assert_eq!(blank["details"]["field"], "/name");
    app.tool("create_web_display", json!({ "name": "Lobby", "confirm": "true" })).await.failure("invalid_input");
    app.post("/v1/web-displays?dryRun=yes", json!({ "name": "Lobby" })).await.problem(400, "invalid_input");
    assert_eq!(app.get("/v1/displays").await.ok()["total"], 0);
}

#[tokio::test]
async fn a_number_serves_as_text_and_null_as_left_out() {
    let app = TestApp::start().await;
    let display = app.confirm("create_web_display", json!({ "name": 101, "locationId": null })).await.result();
    assert_eq!(app.display(text(&display["id"])).await["name"], "101");
    let target = json!({ "displayId": display["id"], "tag": null, "all": null });
    let sent = app.confirm("send_player_command", json!({ "target": target, "command": "refresh" })).await.result();
    assert_eq!(sent["displayCount"], 1);
}

#[tokio::test]
async fn a_target_is_exactly_one_thing_and_never_all_by_default() {
    let app = TestApp::start().await;
    let site = app.post("/v1/locations", json!({ "name": "Site" })).await.id();
    let floor = app.post("/v1/locations", json!({ "name": "Floor", "parentId": site })).await.id();
    let a = app.post("/v1/web-displays", json!({ "name": "A", "locationId": site })).await.id();
    app.post("/v1/web-displays", json!({ "name": "B", "locationId": floor, "tags": ["Menu"] })).await.id();
    let c = app.post("/v1/web-displays", json!({ "name": "C", "tags": ["menu"] })).await.id();
    let preview =
        async |target| app.tool("send_player_command", json!({ "target": target, "command": "refresh" })).await;

    for (target, names) in [
        (json!({ "displayIds": [a, c] }), &["A", "C"][..]),
        (json!({ "locationId": site }), &["A", "B"]),
        (json!({ "tag": "MENU" }), &["B", "C"]),
        (json!({ "all": true }), &["A", "B", "C"]),
    ] {
        assert_eq!(each(&preview(target).await.ok()["effect"]["displays"]["items"], "name"), names);
    }
    for target in [json!(null), json!({}), json!({ "all": false }), json!({ "displayId": a, "all": true })] {
        preview(target).await.failure("invalid_input");
    }
    for target in [json!({ "tag": "nobody" }), json!({ "displayIds": [a, "dsp_gone"] })] {
        preview(target).await.failure("not_found");
    }
}
