//! Commands: who gets them, their states, and taking them back.

use std::time::Duration;

use placard_program::checkin::{CommandKind, CommandResult};
use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, each, text},
    app::TestApp,
    screen::Screen,
};

async fn send(api: &Api, target: Value, mut fields: Value) -> Reply {
    fields["target"] = target;
    api.post("/v1/commands", fields).await
}

async fn command(api: &Api, display: &str, command: &str) -> String {
    text(&send(api, json!({ "displayId": display }), json!({ "command": command })).await.ok()["commandIds"][0]).into()
}

async fn state(api: &Api, id: &str) -> Value {
    api.get(&format!("/v1/commands/{id}")).await.ok()["state"].take()
}

async fn cancel(api: &Api, id: &str) -> Reply {
    api.post(&format!("/v1/commands/{id}/cancel"), json!({})).await
}

#[tokio::test]
async fn each_command_is_queued_then_delivered_and_then_done_or_failed() {
    let app = TestApp::start().await;
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby <b>" })).await;
    for name in player.report.capabilities.commands.clone() {
        let words = (name == "toast").then_some(" Back in <5> minutes ");
        let sent = send(&app, json!({ "all": true }), json!({ "command": name, "text": words })).await.ok();
        let id = text(&sent["commandIds"][0]);
        assert_eq!(state(&app, id).await, "queued");

        let [order] = &player.check_in().await.commands[..] else { panic!("one command waits") };
        let expected = match &*name {
            "toast" => (Some("Back in <5> minutes"), Some(10)),
            "identify" => (Some("Lobby <b>"), Some(10)),
            _ => (None, None),
        };
        assert_eq!((order.kind.name(), (order.text.as_deref(), order.seconds)), (&*name, expected));
        assert_eq!(state(&app, id).await, "delivered");

        let error = (name == "reboot").then(|| "not permitted".to_owned());
        player.report.results = vec![CommandResult { id: id.into(), error: error.clone() }];
        player.check_in().await;
        let ended = app.get(&format!("/v1/commands/{id}")).await.ok();
        assert_eq!(ended["state"], if error.is_some() { "failed" } else { "done" });
        assert_eq!(ended["error"], json!(error));
    }
    let listed = async |query: &str| app.get(&format!("/v1/commands?{query}")).await.ok();
    assert_eq!(listed(&format!("displayId={display}&query=lobby")).await["total"], 9);
    assert_eq!(each(&listed("state=failed").await["items"], "kind"), ["reboot"]);
    assert_eq!(each(&listed("command=toast").await["items"], "text"), ["Back in <5> minutes"]);
    assert_eq!(app.neighbour.get("/v1/commands").await.ok()["total"], 0);
}

#[tokio::test]
async fn a_text_or_a_length_that_does_not_belong_is_refused() {
    let app = TestApp::start().await;
    Screen::paired(&app, json!({ "name": "Lobby" })).await;
    for (fields, culprit) in [
        (json!({ "command": "toast" }), "text"),
        (json!({ "command": "toast", "text": " \n" }), "text"),
        (json!({ "command": "toast", "text": "x".repeat(201) }), "text"),
        (json!({ "command": "toast", "text": "Hello", "seconds": 0 }), "seconds"),
        (json!({ "command": "identify", "text": "Hello" }), "text"),
        (json!({ "command": "screen_off", "seconds": 60 }), "seconds"),
        (json!({ "command": "unknown" }), "command"),
    ] {
        let problem = send(&app, json!({ "all": true }), fields).await.problem(400, "invalid_input");
        assert!(problem.to_string().contains(culprit), "{problem}");
    }
    assert_eq!(app.get("/v1/commands").await.ok()["total"], 0);
}

#[tokio::test]
async fn displays_that_cannot_obey_are_named_and_left_out() {
    let app = TestApp::start().await;
    let (_, able) = Screen::paired(&app, json!({ "name": "Able" })).await;
    let (mut old, _) = Screen::paired(&app, json!({ "name": "Old" })).await;
    old.report.capabilities.commands = vec!["screenshot".into()];
    old.check_in().await;
    app.post("/v1/web-displays", json!({ "name": "Browser" })).await.ok();

    let input = json!({ "target": { "all": true }, "command": "reboot" });
    let effect = app.tool("send_player_command", input.clone()).await.ok()["effect"].take();
    assert_eq!(each(&effect["displays"]["items"], "name"), ["Able"]);
    assert!(text(&effect["warnings"][0]).ends_with("\"Browser\", \"Old\"."), "{effect}");
    assert_eq!(app.get("/v1/commands").await.ok()["total"], 0);

    let sent = app.confirm("send_player_command", input).await.result();
    assert_eq!(json!([sent["displayCount"], sent["unableCount"]]), json!([1, 2]));
    assert_eq!(each(&sent["unable"], "name"), ["Browser", "Old"]);
    assert_eq!(each(&app.get("/v1/commands").await.ok()["items"], "displayId"), [&json!(able)]);
    assert_eq!(old.check_in().await.commands, []);
}

#[tokio::test]
async fn only_a_command_that_still_waits_can_be_cancelled() {
    let app = TestApp::start().await;
    let (mut quick, _) = Screen::paired(&app, json!({ "name": "Quick" })).await;
    let (mut slow, display) = Screen::paired(&app, json!({ "name": "Slow" })).await;
    let single = command(&app, &display, "restart").await;
    assert_eq!(cancel(&app, &single).await.ok()["cancelledCount"], 1);
    assert_eq!(state(&app, &single).await, "cancelled");

    let sent = send(&app, json!({ "all": true }), json!({ "command": "reboot" })).await.ok();
    let (sending, delivered) = (text(&sent["sendingId"]), quick.check_in().await.commands.remove(0).id);
    assert!(text(&cancel(&app, &delivered).await.problem(422, "validation_failed")["detail"]).contains("delivered"));
    cancel(&app.neighbour, sending).await.problem(404, "not_found");
    assert_eq!(cancel(&app, sending).await.ok(), json!({ "cancelledCount": 1, "notWaitingCount": 1 }));
    assert_eq!(slow.check_in().await.commands, []);
    let listed = app.get(&format!("/v1/commands?sendingId={sending}")).await.ok();
    assert_eq!(each(&listed["items"], "state"), ["cancelled", "delivered"]);
}

#[tokio::test]
async fn a_delivered_reboot_has_longer_to_report_back_than_other_commands() {
    let app = TestApp::start().await;
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let (reboot, restart) = (command(&app, &display, "reboot").await, command(&app, &display, "restart").await);
    app.clock.advance(Duration::from_mins(7));
    assert_eq!(player.check_in().await.commands.len(), 2);
    app.clock.advance(Duration::from_mins(7));
    assert_eq!(player.check_in().await.commands.len(), 2);
    app.clock.advance(Duration::from_mins(7));
    assert_eq!([state(&app, &reboot).await, state(&app, &restart).await], ["delivered", "expired"]);
    assert_eq!(
        player.check_in().await.commands.iter().map(|order| order.kind).collect::<Vec<_>>(),
        [CommandKind::Reboot]
    );
    player.report.results = vec![CommandResult { id: reboot.clone(), error: None }];
    player.check_in().await;
    assert_eq!(state(&app, &reboot).await, "done");
}
