//! Playlists that play in zones of scenes.

use placard_program::Source;
use placard_scene::{Size, widgets::Config};
use serde_json::{Value, json};

use crate::{
    api::{Api, each},
    app::TestApp,
    media_files::{pdf, preview},
    samples::{self, BLUE, RED, showing},
    screen::Screen,
};

const GREEN: [u8; 3] = [0, 128, 0];
const WHITE: [u8; 3] = [255; 3];

/// A white scene whose left half plays a playlist.
fn halved(playlist: &str) -> Value {
    let mut document = showing("playlist", json!({ "playlistId": playlist }));
    document["widgets"][0]["frame"]["w"] = 320.into();
    document
}

/// A playlist of a red picture, a blue scene and a green scene that is fullscreen, 10 s each, and that picture.
async fn rotation(api: &Api) -> (String, String) {
    let red = api.media("Red", samples::png(8, 8, RED)).await;
    let (blue, green) =
        (api.scene("Blue", samples::plain("blue")).await, api.scene("Green", samples::plain("green")).await);
    let items = json!([{ "contentId": red, "fit": "cover" }, { "contentId": blue }, { "contentId": green, "fullscreen": true }]);
    (api.post("/v1/playlists", json!({ "name": "Main", "items": items })).await.id(), red)
}

async fn halves(api: &Api, input: Value) -> [[u8; 3]; 2] {
    let picture = preview(api, input).await;
    [picture.get_pixel(3, 3).0, picture.get_pixel(240, 90).0]
}

#[tokio::test]
async fn a_preview_shows_the_item_of_its_moment_in_the_zone() {
    let app = TestApp::start().await;
    let playlist = rotation(&app).await.0;
    let made: jiff::Timestamp =
        serde_json::from_value(app.get(&format!("/v1/playlists/{playlist}")).await.ok()["updatedAt"].take()).unwrap();
    let (document, in_15_s) = (halved(&playlist), (made + std::time::Duration::from_secs(3000 + 15)).to_string());
    let moments =
        [(None, [RED, WHITE]), (Some("12s"), [BLUE, WHITE]), (Some("25s"), [GREEN; 2]), (Some("31s"), [RED, WHITE])];
    for (at, expected) in moments.into_iter().chain([(Some(&*in_15_s), [BLUE, WHITE])]) {
        assert_eq!(halves(&app, json!({ "document": document, "at": at })).await, expected, "{at:?}");
    }
}

#[tokio::test]
async fn both_kinds_of_screen_get_the_zones_items_in_its_shape_and_follow_their_changes() {
    let app = TestApp::start().await;
    let (playlist, red) = rotation(&app).await;
    let scene = app.scene("Layout", halved(&playlist)).await;
    let (mut player, native) = Screen::paired(&app, json!({ "name": "A", "contentId": scene })).await;
    let (mut browser, web) = Screen::connected(&app, Some(&scene)).await;

    let program = player.program().await;
    let Source::Scene { document, .. } = &program.contents[&scene].source else { panic!("it is composed") };
    let Config::Playlist(zone) = &document.widgets[0].config else { panic!("it is no zone") };
    let items = program.stack.unwrap().in_zone(&zone.playlist_id, 0).order.items;
    let Source::Scene { document, .. } = &program.contents[&items[0].content_id].source else {
        panic!("it is composed")
    };
    assert_eq!((items.len(), document.canvas.size(), items[2].fullscreen), (3, Size::new(320, 360), true));

    let program = browser.program().await;
    let composed = |name: &str| match &program.contents[name].source {
        Source::Composed(composition) => composition,
        Source::Scene { .. } => panic!("it is not composed"),
    };
    let timeline = program.timeline.as_ref().unwrap();
    let (_, order) = timeline.at(&timeline.zones[composed(&scene).zones()[0].0], 0).unwrap();
    let widths: Vec<_> = order.items.iter().map(|item| composed(&item.content_id).size.width).collect();
    assert_eq!(widths, [320, 320, 640]);

    let effect = app.delete(&format!("/v1/media/{red}?dryRun=true")).await.ok()["effect"].take();
    assert_eq!(json!(each(&effect["displays"]["items"], "id")), json!([native, web]));
}

#[tokio::test]
async fn a_zone_inside_a_zone_stays_empty_so_a_scene_can_be_in_its_own_playlist() {
    let app = TestApp::start().await;
    let scene = app.scene("Layout", samples::plain("red")).await;
    let playlist = app.post("/v1/playlists", json!({ "name": "Main", "items": [{ "contentId": scene }] })).await.id();
    let mut document = halved(&playlist);
    let stripe = json!({ "widgetType": "shape", "frame": { "x": 320, "y": 0, "w": 320, "h": 360 }, "config": { "shape": "rect", "fill": "blue" } });
    document["widgets"].as_array_mut().unwrap().push(stripe);
    app.put(&format!("/v1/scenes/{scene}"), json!({ "document": document, "expectedVersion": 1 })).await.ok();
    app.publish(&scene).await.ok();
    let picture = preview(&app, json!({ "sceneId": scene })).await;
    assert_eq!([60, 120, 240].map(|x| picture.get_pixel(x, 90).0), [WHITE, BLUE, BLUE]);
    assert_eq!(Screen::connected(&app, Some(&scene)).await.0.program().await.timeline.unwrap().zones.len(), 1);
}

#[tokio::test]
async fn a_playlist_or_page_that_does_not_exist_and_too_many_zones_are_findings() {
    let app = TestApp::start().await;
    let (theirs, pages) = (rotation(&app.neighbour).await.0, app.media("Pages", pdf(&[RED, BLUE])).await);
    let mut crowded = halved(&rotation(&app).await.0);
    crowded["widgets"] = vec![crowded["widgets"][0].clone(); 9].into();
    let cases = [
        (halved(&theirs), "PlaylistMissing"),
        (crowded, "DocumentInvalid"),
        (showing("document", json!({ "mediaId": pages, "pages": "3-" })), "ConfigSchemaIncompatible"),
    ];
    for (document, finding) in cases {
        let validation = app.post("/v1/validations", json!({ "document": document })).await.ok();
        assert_eq!(json!([validation["valid"], each(&validation["findings"], "type")]), json!([false, [finding]]));
    }
}
