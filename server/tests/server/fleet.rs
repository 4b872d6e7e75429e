//! Commands and screenshots.

use std::time::Duration;

use placard_program::checkin::{Capture, CommandKind, CommandResult, HOLD_MS};
use serde_json::{Value, json};

use crate::{
    api::{ToolResult, each, text},
    app::TestApp,
    samples::{BLUE, RED, middle, plain, png},
    screen::Screen,
};

/// A player that shows a scene, with its display's id and what it would say of a routine capture.
async fn playing(app: &TestApp) -> (Screen, String, Capture) {
    let scene = app.scene("Menu", plain("red")).await;
    let (player, display) = Screen::paired(app, json!({ "name": "Lobby", "contentId": scene })).await;
    let revision = player.revision.clone().unwrap();
    (player, display, Capture { revision, content_id: scene, version: 1, ..Capture::default() })
}

async fn ask(app: &TestApp, tool: &str, display: &str) -> ToolResult {
    app.tool(tool, json!({ "displayId": display })).await
}

async fn command(app: &TestApp, display: &str, command: &str) -> String {
    let sent = app.post("/v1/commands", json!({ "target": { "displayId": display }, "command": command })).await;
    text(&sent.ok()["commandIds"][0]).into()
}

#[tokio::test]
async fn a_command_wakes_its_screen_and_is_repeated_until_it_has_a_result() {
    let app = TestApp::start().await;
    let (mut player, display, _) = playing(&app).await;
    let held = player.hold(&app, &display).await;
    let id = command(&app, &display, "refresh").await;
    let answer = held.await.unwrap();
    assert!(answer.held_ms < HOLD_MS && answer.program.is_none());
    assert_eq!((&answer.commands[0].id, answer.commands[0].kind), (&id, CommandKind::Refresh));

    let (mut stranger, _, _) = playing(&app).await;
    stranger.report.results = vec![CommandResult { id: id.clone(), error: Some("not mine".into()) }];
    stranger.check_in().await;
    assert_eq!(player.check_in().await.commands, answer.commands);

    player.report.results = vec![CommandResult { id, error: None }];
    assert_eq!(player.check_in().await.commands, []);
    assert_eq!(each(&app.display(&display).await["commands"], "state"), ["done"]);
}

#[tokio::test]
async fn a_command_that_is_not_fetched_in_ten_minutes_expires() {
    let app = TestApp::start().await;
    let (mut player, display, _) = playing(&app).await;
    command(&app, &display, "screenshot").await;
    app.clock.advance(Duration::from_mins(10));
    assert_eq!(player.check_in().await.commands, []);
    assert_eq!(each(&app.display(&display).await["commands"], "state"), ["expired"]);
}

#[tokio::test]
async fn capture_screenshot_waits_for_a_new_picture() {
    let app = TestApp::start().await;
    let (mut player, display, routine) = playing(&app).await;
    assert_eq!(player.send_capture(&routine, png(64, 36, BLUE)).await.status, 204);
    let held = player.hold(&app, &display).await;
    let obey = async {
        let order = held.await.unwrap().commands.remove(0);
        assert_eq!(order.kind, CommandKind::Screenshot);
        player.send_capture(&Capture { command_id: Some(order.id), ..routine.clone() }, png(1920, 1080, RED)).await;
    };
    let (result, ()) = tokio::join!(ask(&app, "capture_screenshot", &display), obey);
    assert_eq!((result.image().dimensions(), middle(&result.image())), ((1280, 720), RED));
    let said = result.ok();
    assert_eq!(
        json!([said["status"], said["contentId"], said["version"], said["upToDate"], said["stale"]]),
        json!(["ok", routine.content_id, 1, true, false])
    );

    let over_rest = app.get(&format!("/v1/displays/{display}/screenshot")).await;
    assert_eq!((over_rest.image().width(), over_rest.header("placard-content-id")), (1920, &*routine.content_id));
}

#[tokio::test]
async fn capture_screenshot_asks_again_when_the_program_was_not_yet_on_screen() {
    let app = TestApp::start().await;
    let (mut player, display, routine) = playing(&app).await;
    let mut held = player.hold(&app, &display).await;
    let obey = async {
        for (capture, color) in [(Capture::default(), BLUE), (routine, RED)] {
            let command_id = Some((&mut held).await.unwrap().commands.remove(0).id);
            player.send_capture(&Capture { command_id, ..capture }, png(64, 36, color)).await;
            held = player.wait_for_news();
        }
    };
    let (result, ()) = tokio::join!(ask(&app, "capture_screenshot", &display), obey);
    assert_eq!((middle(&result.image()), &result.ok()["upToDate"]), (RED, &json!(true)));
}

#[tokio::test]
async fn capture_screenshot_tells_why_a_screen_could_not() {
    let app = TestApp::start().await;
    let (mut player, display, routine) = playing(&app).await;
    player.send_capture(&routine, png(64, 36, BLUE)).await;
    for (error, told) in [(Some("the GPU is gone"), "the GPU is gone"), (None, "no picture")] {
        let held = player.hold(&app, &display).await;
        let fail = async {
            let id = held.await.unwrap().commands.remove(0).id;
            player.report.results = vec![CommandResult { id, error: error.map(str::to_owned) }];
            player.check_in().await;
            player.report.results.clear();
        };
        let (result, ()) = tokio::join!(ask(&app, "capture_screenshot", &display), fail);
        assert!(text(&result.failure("unavailable")["message"]).contains(told));
    }
}

#[tokio::test]
async fn with_no_screenshot_the_answer_says_how_to_get_one() {
    let app = TestApp::start().await;
    let display = app.post("/v1/web-displays", json!({ "name": "TV" })).await.id();
    for tool in ["get_player_screenshot", "capture_screenshot"] {
        let said = ask(&app, tool, &display).await.ok();
        assert!(said["status"] == "no_screenshot" && text(&said["hint"]).contains("connection URL"), "{said}");
    }
    let problem = app.get(&format!("/v1/displays/{display}/screenshot")).await.problem(404, "not_found");
    assert!(text(&problem["hint"]).contains("connection URL"));
}

#[tokio::test]
async fn an_offline_display_answers_with_its_last_picture_marked_stale() {
    let app = TestApp::start().await;
    let (player, display, routine) = playing(&app).await;
    for color in [BLUE, RED] {
        player.send_capture(&routine, png(64, 36, color)).await;
    }
    app.clock.advance(Duration::from_mins(1));
    let result = ask(&app, "capture_screenshot", &display).await;
    assert!(result.ok()["stale"] == true && result.ok()["lastSeenAt"].is_string());
    assert_eq!(middle(&result.image()), RED);
    assert_eq!(app.display(&display).await["commands"], json!([]));
}

#[tokio::test]
async fn a_picture_of_an_earlier_program_or_of_the_players_own_card_is_not_up_to_date() {
    let app = TestApp::start().await;
    let (player, display, routine) = playing(&app).await;
    let last = async || {
        let said = ask(&app, "get_player_screenshot", &display).await.ok();
        json!([said["contentId"], said["version"], said["upToDate"]])
    };
    player.send_capture(&routine, png(64, 36, RED)).await;
    assert_eq!(last().await, json!([routine.content_id, 1, true]));
    app.repaint(&routine.content_id, "blue", 1).await.ok();
    app.publish(&routine.content_id).await.ok();
    assert_eq!(last().await, json!([routine.content_id, 1, false]));

    player.send_capture(&Capture::default(), png(64, 36, BLUE)).await;
    assert_eq!(last().await, json!([Value::Null, Value::Null, false]));
}

#[tokio::test]
async fn a_capture_that_is_no_picture_or_comes_from_no_display_is_refused() {
    let app = TestApp::start().await;
    let (player, display, routine) = playing(&app).await;
    player.send_capture(&routine, png(64, 36, RED)).await;
    let cut_short = png(640, 360, BLUE)[..200].to_vec();
    for file in [Vec::new(), b"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>".into(), cut_short] {
        player.send_capture(&routine, file).await.problem(400, "invalid_input");
    }
    Screen::native(&app).send_capture(&routine, png(64, 36, BLUE)).await.problem(401, "unauthenticated");
    assert_eq!(middle(&ask(&app, "get_player_screenshot", &display).await.image()), RED);
}
