//! A retried call takes effect once, and a call that is meant again takes effect again.

use std::time::Duration;

use placard_program::checkin::CommandResult;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    api::{Reply, text},
    app::TestApp,
    samples::plain,
    screen::Screen,
};

fn menu() -> Value {
    json!({ "name": "Menu", "document": plain("red") })
}

async fn count(app: &TestApp, list: &str) -> Value {
    app.get(&format!("/v1/{list}")).await.ok()["total"].take()
}

#[tokio::test]
async fn the_same_call_is_replayed_for_ten_minutes_and_across_a_restart() {
    let app = TestApp::start().await;
    let first = app.confirm("create_scene", menu()).await;
    assert!(first.ok().get("replayed").is_none());
    let app = app.restart().await;
    app.clock.advance(Duration::from_mins(5));
    let again = app.confirm("create_scene", json!({ "document": plain("red"), "name": "Menu" })).await;
    assert_eq!((again.result(), &again.ok()["replayed"]), (first.result(), &json!(true)));

    app.clock.advance(Duration::from_mins(5));
    assert_ne!(app.confirm("create_scene", menu()).await.result()["id"], first.result()["id"]);
}

#[tokio::test]
async fn retries_that_arrive_together_make_one_scene() {
    let app = TestApp::start().await;
    let calls = futures::future::join_all((0..8).map(|_| app.confirm("create_scene", menu()))).await;
    assert!(calls.iter().all(|call| call.result() == calls[0].result()));
    assert_eq!(count(&app, "scenes").await, 1);
}

#[tokio::test]
async fn another_credentials_call_is_no_retry() {
    let app = TestApp::start().await;
    app.confirm("create_scene", menu()).await.result();
    app.new_key("manage", None).await.confirm("create_scene", menu()).await.result();
    assert_eq!(count(&app, "scenes").await, 2);
}

#[tokio::test]
async fn assigning_a_then_b_then_a_ends_on_a() {
    let app = TestApp::start().await;
    let (a, b) = (app.scene("A", plain("red")).await, app.scene("B", plain("blue")).await);
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let other_key = app.new_key("manage", None).await;
    for (api, scene) in [(&app.owner, &a), (&app.owner, &b), (&app.owner, &a), (&other_key, &b), (&app.owner, &a)] {
        api.confirm("set_program", json!({ "displayId": display, "contentId": scene })).await.result();
        assert_eq!(&player.playing().await.0, scene);
    }
}

#[tokio::test]
async fn the_same_call_reaches_a_display_that_has_since_joined_its_target() {
    let app = TestApp::start().await;
    let scene = app.scene("Menu", plain("red")).await;
    let assign = async || app.confirm("set_program", json!({ "target": { "tag": "menu" }, "contentId": scene })).await;
    let first = json!({ "name": "A", "tags": ["menu"] });
    app.confirm("create_web_display", first).await.result();
    let later = app.post("/v1/web-displays", json!({ "name": "B" })).await.id();
    assert_eq!(assign().await.result()["displayCount"], 1);
    assert_eq!(assign().await.ok()["replayed"], true);

    app.patch(&format!("/v1/displays/{later}"), json!({ "tags": ["menu"] })).await.ok();
    assert_eq!(assign().await.result()["displayCount"], 2);
    app.post("/v1/web-displays", json!({ "name": "C", "tags": ["menu"] })).await.ok();
    assert_eq!(assign().await.result()["displayCount"], 3);
}

#[tokio::test]
async fn publishing_after_an_edit_is_no_retry_of_publishing_before_it() {
    let app = TestApp::start().await;
    let scene = app.scene("Menu", plain("red")).await;
    for version in 1..=3 {
        let published = app.confirm("publish_scene", json!({ "sceneId": scene })).await.result();
        assert_eq!(published["publishedVersion"], version);
        app.repaint(&scene, "blue", version).await.ok();
    }
}

#[tokio::test]
async fn a_retried_edit_is_no_version_conflict() {
    let app = TestApp::start().await;
    let edit =
        json!({ "sceneId": app.draft("Menu", plain("red")).await, "document": plain("blue"), "expectedVersion": 1 });
    for _ in 0..2 {
        assert_eq!(app.confirm("update_scene", edit.clone()).await.result()["version"], 2);
    }
}

#[tokio::test]
async fn a_command_is_replayed_until_it_has_run() {
    let app = TestApp::start().await;
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let send = async || app.confirm("send_player_command", json!({ "displayId": display, "command": "refresh" })).await;
    let first = send().await.result();
    assert_eq!(send().await.result(), first);

    let commands = player.check_in().await.commands;
    assert_eq!(commands.len(), 1);
    player.report.results = vec![CommandResult { id: commands[0].id.clone(), error: None }];
    player.check_in().await;
    assert_ne!(send().await.result(), first);
}

#[tokio::test]
async fn a_link_is_replayed_until_it_is_opened() {
    let app = TestApp::start().await;
    let create = async |name: &str| app.confirm("create_web_display", json!({ "name": name })).await.result();
    let first = create("Lobby").await;
    create("Bar").await;
    assert_eq!(create("Lobby").await, first);

    let issue = async || app.confirm("issue_web_display_link", json!({ "displayId": first["id"] })).await.result();
    let link = issue().await;
    assert_eq!(issue().await, link);
    Screen::browser(&app, Some(text(&link["connectionUrl"]))).program().await;
    assert_ne!(issue().await["connectionUrl"], link["connectionUrl"]);
}

#[tokio::test]
async fn an_idempotency_key_decides_what_is_a_retry() {
    let app = TestApp::start().await;
    let create = async |name: &str, key: &str| {
        app.confirm("create_scene", json!({ "name": name, "document": plain("red"), "idempotencyKey": key })).await
    };
    let first = create("Menu", "one").await.result();
    assert_ne!(create("Menu", "two").await.result()["id"], first["id"]);
    app.publish(text(&first["id"])).await.ok();
    app.clock.advance(Duration::from_hours(1));
    assert_eq!(create("Menu", "one").await.result(), first);
    assert_eq!(create("Drinks", "one").await.failure("invalid_input")["details"]["field"], "/idempotencyKey");
    assert_eq!(count(&app, "scenes").await, 2);
}

#[tokio::test]
async fn rest_replays_only_with_a_key_which_no_preview_uses_up() {
    let app = TestApp::start().await;
    let post = async |path: &str, key: &str| {
        Reply::to(app.request(Method::POST, path).header("idempotency-key", key).json(&menu())).await
    };
    assert_eq!(post("/v1/scenes?dryRun=true", "k").await.ok()["status"], "preview");
    let (first, again) = (post("/v1/scenes", "k").await, post("/v1/scenes", "k").await);
    assert_eq!((first.header("idempotent-replayed"), again.header("idempotent-replayed")), ("", "true"));
    assert_eq!(again.ok(), first.ok());

    assert_ne!(app.post("/v1/scenes", menu()).await.id(), app.post("/v1/scenes", menu()).await.id());
    assert_eq!(count(&app, "scenes").await, 3);
}
