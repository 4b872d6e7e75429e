//! Which captures are events.

use placard_program::checkin::Capture;
use serde_json::json;

use super::{receiver::Receiver, server};
use crate::{
    samples::{RED, png},
    screen::Screen,
};

#[tokio::test]
async fn only_a_capture_that_someone_asked_for_is_an_event() {
    let (app, receiver) = (server(&[]).await, Receiver::http());
    app.post("/v1/webhooks", json!({ "url": receiver.url("/hook"), "events": ["screenshot.captured"] })).await.ok();
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    app.post("/v1/commands", json!({ "displayId": display, "command": "screenshot" })).await.ok();
    let asked = player.check_in().await.commands.remove(0).id;
    for command_id in [None, Some("cmd_0".to_owned()), Some(asked.clone()), Some(asked.clone())] {
        player.send_capture(&Capture { command_id, ..Capture::default() }, png(64, 36, RED)).await;
    }
    let data = &receiver.post("/hook", 1).await.body["data"];
    assert_eq!([&data["displayId"], &data["commandId"]], [&json!(display), &json!(asked)]);
    assert_eq!(app.get("/v1/deliveries").await.ok()["total"], 1);
}
