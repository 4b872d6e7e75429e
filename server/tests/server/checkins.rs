//! Check-ins: holding and waking, status, and the files that a screen may fetch.

use std::time::Duration;

use placard_program::{
    BlobHash, BlobRef, Program, Rotation, Source,
    checkin::{CHECK_IN_PATH, HOLD_MS, Showing},
};
use serde_json::json;

use crate::{
    api::text,
    app::TestApp,
    samples::{self, BLUE, RED, middle, plain, showing},
    screen::{Screen, first_content, own_contents},
};

fn files(program: &Program) -> Vec<BlobRef> {
    own_contents(program).flat_map(|content| content.source.blobs()).collect()
}

#[tokio::test]
async fn a_check_in_is_held_to_the_end_while_nothing_concerns_it() {
    let app = TestApp::start().await;
    let scene = app.scene("Menu", plain("red")).await;
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    let held = player.hold(&app, &display).await;
    app.repaint(&scene, "blue", 1).await.ok();
    app.tool("publish_scene", json!({ "sceneId": scene })).await.ok();
    app.scene("Another", plain("green")).await;

    let answer = held.await.unwrap();
    assert!(answer.held_ms >= HOLD_MS);
    assert_eq!((Some(answer.revision), answer.program), (player.revision, None));
}

#[tokio::test]
async fn assigning_publishing_and_turning_each_wake_both_kinds_of_screen() {
    let app = TestApp::start().await;
    for (mut screen, display) in
        [Screen::paired(&app, json!({ "name": "Lobby" })).await, Screen::connected(&app, None).await]
    {
        let scene = app.scene("Menu", plain("red")).await;
        app.repaint(&scene, "blue", 1).await.ok();
        for step in ["assign", "publish", "turn"] {
            let held = screen.hold(&app, &display).await;
            match step {
                "assign" => app.assign(&display, &scene).await.ok(),
                "publish" => app.publish(&scene).await.ok(),
                _ => app.patch(&format!("/v1/displays/{display}"), json!({ "rotation": 180 })).await.ok(),
            };
            let answer = held.await.unwrap();
            assert!(answer.held_ms < HOLD_MS, "{step}");
            let program = answer.program.as_ref().unwrap();
            assert_eq!(first_content(&answer), (scene.clone(), if step == "assign" { 1 } else { 2 }));
            assert_eq!(program.rotation, (step == "turn").then_some(Rotation::Half));
            screen.revision = Some(answer.revision);
        }
    }
}

#[tokio::test]
async fn a_stopping_server_answers_held_check_ins_and_the_next_one_knows_the_screen() {
    let app = TestApp::start().await;
    let scene = app.scene("Hello", showing("text", json!({ "content": "Hello" }))).await;
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    let (before, held) = (player.check_in().await, player.hold(&app, &display).await);
    let app = app.restart().await;
    assert!(held.await.unwrap().held_ms < HOLD_MS);

    player.api = app.with_key(&player.api.key);
    assert_eq!(player.blob(files(before.program.as_ref().unwrap())[0].hash).await.status, 200);
    assert_eq!(player.check_in().await.revision, before.revision);
}

#[tokio::test]
async fn the_diagnosis_follows_what_the_screen_reports() {
    let app = TestApp::start().await;
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let cause = async || app.display(&display).await["diagnosis"]["cause"].take();
    assert_eq!(cause().await, "nothing_assigned");
    let scene = app.scene("Menu", plain("red")).await;
    app.assign(&display, &scene).await.ok();
    let revision = player.check_in().await.revision;
    assert_eq!(cause().await, "updating");

    player.report.showing = Some(Showing { revision, content_id: scene.clone(), version: 1, ..Showing::default() });
    player.check_in().await;
    let details = app.display(&display).await;
    assert_eq!(details["playing"], json!({ "contentId": scene, "version": 1, "upToDate": true }));
    assert_eq!(details["capabilities"]["size"], json!({ "width": 640, "height": 360 }));
    assert_eq!(cause().await, "none");

    player.report.faults = vec!["ü".repeat(2000); 50];
    player.check_in().await;
    assert_eq!(cause().await, "fault");
    assert!(app.display(&display).await.to_string().len() < 10_000);

    app.clock.advance(Duration::from_secs(41));
    assert_eq!(cause().await, "offline");
    player.check_in().await;
    assert_eq!(app.display(&display).await["status"], "online");
}

#[tokio::test]
async fn a_player_gets_the_scene_with_its_fonts_and_a_browser_gets_pictures() {
    let app = TestApp::start().await;
    let scene = app.scene("Hello", showing("text", json!({ "content": ".", "backgroundColor": "blue" }))).await;
    let (mut player, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    let program = player.program().await;
    assert!(matches!(&program.contents[&scene].source, Source::Scene { fonts, .. } if !fonts.is_empty()));
    for file in files(&program) {
        assert_eq!(BlobRef::of(&player.blob(file.hash).await.body), file);
    }

    // A player that is older than a widget is served as a browser is.
    player.report.capabilities.widgets.retain(|widget| widget != "text");
    for mut screen in [player, Screen::connected(&app, Some(&scene)).await.0] {
        let program = screen.program().await;
        assert!(matches!(program.contents[&scene].source, Source::Composed(_)));
        let picture = screen.blob(files(&program).last().unwrap().hash).await.image();
        assert_eq!((picture.dimensions(), picture.get_pixel(5, 5).0), ((640, 360), BLUE));
    }
}

#[tokio::test]
async fn a_screen_reaches_only_the_files_of_its_own_program() {
    let app = TestApp::start().await;
    let mut screens = Vec::new();
    for (owner, color) in [(&app.owner, RED), (&app.owner, BLUE), (&app.neighbour, [0, 255, 0])] {
        let picture = owner.media("picture.png", samples::png(16, 9, color)).await;
        let scene = owner.scene("Picture", showing("image", json!({ "mediaId": picture }))).await;
        let (mut player, _) = Screen::paired(owner, json!({ "name": "Lobby", "contentId": scene })).await;
        let hash = files(&player.program().await)[0].hash;
        assert_eq!(middle(&player.blob(hash).await.image()), color);
        screens.push((player, hash));
    }
    let (player, own) = &screens[0];
    for hash in [screens[1].1, screens[2].1, BlobHash::of(b"nothing")] {
        player.blob(hash).await.problem(404, "not_found");
    }
    Screen::native(&app).blob(*own).await.problem(401, "unauthenticated");
}

#[tokio::test]
async fn a_report_may_come_from_a_later_or_a_simpler_player() {
    let app = TestApp::start().await;
    let (player, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let path = format!("/{CHECK_IN_PATH}");
    for report in [json!({}), json!({ "protocol": 99, "mood": "fine", "capabilities": { "holograms": true } })] {
        assert!(player.api.post(&path, report).await.ok()["program"].is_object());
    }
    player.api.post(&path, json!({ "faults": 3 })).await.problem(400, "invalid_input");
    assert!(text(&app.post(&path, json!({})).await.problem(401, "unauthenticated")["hint"]).contains("64"));
}
