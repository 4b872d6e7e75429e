//! Video walls, and the crops that their screens are sent.

use placard_program::{Crop, Source};
use serde_json::{Value, json};

use super::{display, has_news};
use crate::{
    api::{Api, each, text},
    app::TestApp,
    samples::plain,
    screen::Screen,
};

fn place(display: &str, column: u32, row: u32) -> Value {
    json!({ "displayId": display, "column": column, "row": row })
}

/// The crop with which a player is sent a scene.
async fn crop_sent(player: &mut Screen, scene: &str) -> Option<Crop> {
    let contents = player.program().await.contents;
    let (_, content) = contents.iter().find(|(name, _)| name.starts_with(scene)).unwrap();
    let Source::Scene { crop, .. } = content.source else { panic!("a player composes a scene itself") };
    crop
}

/// A display's crop as `[x, y, w, h]`, in millimetres of a wall of this size.
async fn crop_mm(api: &Api, display: &str, (width, height): (f64, f64)) -> [f64; 4] {
    let Crop { x, y, w, h } = serde_json::from_value(api.display(display).await["crop"].take()).unwrap();
    [x * width, y * height, w * width, h * height].map(|length| (length * 1000.0).round() / 1000.0)
}

#[tokio::test]
async fn each_screen_gets_its_part_with_the_gaps_left_out() {
    let app = TestApp::start().await;
    let (first, last) = (display(&app, "First", None).await, display(&app, "Last", None).await);
    let bezel = json!({ "pictureWidthMm": 1210, "pictureHeightMm": 680, "gapMm": 3.5 });
    let places = [place(&last, 3, 2), place(&first, 1, 1)];
    let wall = json!({ "name": "Atrium", "columns": 3, "rows": 2, "places": places, "bezel": bezel });
    let effect = app.post("/v1/walls?dryRun=true", wall.clone()).await.ok()["effect"].take();
    assert_eq!(effect["displays"]["count"], 2);
    assert_eq!(effect["warnings"], json!(["Only 2 of its 6 places have a display."]));

    let path = format!("/v1/walls/{}", app.post("/v1/walls", wall).await.id());
    assert_eq!(app.get(&path).await.ok()["places"], json!([places[1], places[0]]));
    assert_eq!(crop_mm(&app, &first, (3637.0, 1363.5)).await, [0.0, 0.0, 1210.0, 680.0]);
    assert_eq!(crop_mm(&app, &last, (3637.0, 1363.5)).await, [2427.0, 683.5, 1210.0, 680.0]);

    let bezel = json!({ "pictureWidthMm": 1000, "pictureHeightMm": 500, "gapMm": 10, "rowGapMm": 40 });
    app.patch(&path, json!({ "bezel": bezel, "expectedVersion": 1 })).await.ok();
    assert_eq!(crop_mm(&app, &last, (3020.0, 1040.0)).await, [2020.0, 540.0, 1000.0, 500.0]);
    app.patch(&path, json!({ "rows": 3, "expectedVersion": 1 })).await.problem(409, "version_conflict");
    app.patch(&path, json!({ "columns": 4, "clear": ["bezel"] })).await.ok();
    assert_eq!(crop_mm(&app, &last, (4.0, 2.0)).await, [2.0, 1.0, 1.0, 1.0]);
}

#[tokio::test]
async fn a_wall_is_targeted_as_a_group_and_a_screen_that_leaves_it_shows_the_whole_picture() {
    let app = TestApp::start().await;
    let (mut left, a) = Screen::paired(&app, json!({ "name": "Left" })).await;
    let (mut right, b) = Screen::paired(&app, json!({ "name": "Right" })).await;
    let wall = json!({ "name": "Pair", "columns": 2, "rows": 1, "places": [place(&a, 1, 1), place(&b, 2, 1)] });
    let (wall, scene) = (app.post("/v1/walls", wall).await.id(), app.scene("Wide", plain("red")).await);
    app.post("/v1/programs", json!({ "groupId": wall, "contentId": scene })).await.ok();
    let half = |x| Some(Crop { x, y: 0.0, w: 0.5, h: 1.0 });
    assert_eq!((crop_sent(&mut left, &scene).await, crop_sent(&mut right, &scene).await), (half(0.0), half(0.5)));

    let (path, other) = (format!("/v1/walls/{wall}"), json!({ "name": "Other", "displayIds": [a] }));
    app.delete(&format!("/v1/groups/{}", app.post("/v1/groups", other).await.id())).await.ok();
    assert_eq!(crop_sent(&mut left, &scene).await, half(0.0));
    app.patch(&path, json!({ "name": "Twins" })).await.ok();
    assert!(!has_news(&mut left).await);
    assert_eq!(each(&app.get("/v1/groups").await.ok()["items"], "isWall"), [true]);
    assert_eq!(each(&app.get("/v1/walls").await.ok()["items"], "name"), ["Twins"]);

    app.patch(&path, json!({ "places": [place(&a, 2, 1)] })).await.ok();
    assert!(has_news(&mut left).await && has_news(&mut right).await);
    assert_eq!((crop_sent(&mut left, &scene).await, crop_sent(&mut right, &scene).await), (half(0.5), None));
    app.delete(&path).await.ok();
    assert_eq!(crop_sent(&mut left, &scene).await, None);
}

#[tokio::test]
async fn a_wall_that_cannot_hang_is_refused_with_the_cause() {
    let app = TestApp::start().await;
    let [a, b, c] = [display(&app, "A", None).await, display(&app, "B", None).await, display(&app, "C", None).await];
    let wall = |name, places| json!({ "name": name, "columns": 2, "rows": 1, "places": places });
    app.post("/v1/walls", wall("Other", json!([place(&c, 1, 1)]))).await.ok();
    let id = app.post("/v1/walls", wall("Pair", json!([place(&a, 2, 1)]))).await.id();
    for (change, cause) in [
        (json!({ "columns": 1 }), "outside a wall of 1 by 1"),
        (json!({ "places": [place(&a, 1, 1), place(&b, 1, 1)] }), "Two displays"),
        (json!({ "places": [place(&a, 1, 1), place(&a, 2, 1)] }), "two places"),
        (json!({ "places": [place(&a, 0, 1)] }), "column"),
        (json!({ "places": [place(&c, 1, 1)] }), "already part of the wall \"Other\""),
        (json!({ "bezel": { "pictureWidthMm": 47.6, "pictureHeightMm": 26.8, "gapMm": 30 } }), "gap is larger"),
    ] {
        let problem = app.patch(&format!("/v1/walls/{id}"), change).await.problem(400, "invalid_input");
        assert!(text(&problem["detail"]).contains(cause), "{problem}");
    }
    app.patch(&format!("/v1/groups/{id}"), json!({ "add": [b] })).await.problem(400, "invalid_input");
    let group = app.post("/v1/groups", json!({ "name": "No wall" })).await.id();
    app.delete(&format!("/v1/walls/{group}")).await.problem(404, "not_found");

    app.delete(&format!("/v1/displays/{a}")).await.ok();
    assert_eq!(app.get(&format!("/v1/walls/{id}")).await.ok()["places"], json!([]));
}

#[tokio::test]
async fn a_quick_post_shows_whole_on_a_screen_of_a_wall() {
    let app = TestApp::start().await;
    let (mut player, left) = Screen::paired(&app, json!({ "name": "Left" })).await;
    app.post("/v1/walls", json!({ "name": "Atrium", "columns": 2, "rows": 1, "places": [place(&left, 1, 1)] }))
        .await
        .ok();
    app.post("/v1/quick-posts", json!({ "displayId": left, "headline": "Cake at four" })).await.ok();
    let (card, _) = player.playing().await;
    assert!(card.starts_with("crd_"), "{card}");
    assert_eq!(crop_sent(&mut player, &card).await, None);
}
