//! Playlists inside playlists.

use serde_json::json;

use super::{assert_refused, playlist, scenes};
use crate::{
    api::{Api, Reply},
    app::TestApp,
    screen::Screen,
};

async fn append(api: &Api, to: &str, content: &str) -> Reply {
    api.patch(&format!("/v1/playlists/{to}"), json!({ "append": [{ "contentId": content }] })).await
}

#[tokio::test]
async fn an_inner_playlist_plays_whole_in_its_place_and_a_cycle_is_named() {
    let app = TestApp::start().await;
    let [a, b, c] = scenes(&app, ["A", "B", "C"]).await;
    let inner = playlist(&app, "Inner", &[&b, &c]).await;
    let middle = playlist(&app, "Middle", &[&inner]).await;
    let outer = playlist(&app, "Outer", &[&inner, &a, &middle]).await;
    assert_refused(append(&app, &inner, &inner).await, 422, "", r#""Inner" > "Inner""#);
    assert_refused(append(&app, &middle, &outer).await, 422, "", r#""Middle" > "Outer" > "Middle""#);

    let (mut screen, _) = Screen::paired(&app, json!({ "name": "TV", "contentId": outer })).await;
    let (_, order) = screen.program().await.stack.unwrap().at(0).winner.unwrap();
    assert_eq!(order.items.iter().map(|item| &item.content_id).collect::<Vec<_>>(), [&b, &c, &a, &b, &c]);
}

#[tokio::test]
async fn the_depth_is_limited_from_above_and_from_below() {
    let app = TestApp::start().await;
    let [scene] = scenes(&app, ["A"]).await;
    let (innermost, spare) = (playlist(&app, "1", &[&scene]).await, playlist(&app, "Spare", &[]).await);
    let mut outermost = innermost.clone();
    for name in ["2", "3", "4", "5"] {
        outermost = playlist(&app, name, &[&outermost]).await;
    }
    let above = app.post("/v1/playlists", json!({ "name": "6", "items": [{ "contentId": outermost }] })).await;
    assert_refused(above, 422, "", "at most 5 deep");
    assert_refused(append(&app, &innermost, &spare).await, 422, "", r#""5" > "4" > "3" > "2" > "1" > "Spare""#);

    let (mut screen, _) = Screen::paired(&app, json!({ "name": "TV", "contentId": outermost })).await;
    assert_eq!(screen.program().await.stack.unwrap().at(0).winner.unwrap().1.items[0].content_id, scene);
}

#[tokio::test]
async fn the_number_of_items_is_limited_also_in_a_playlist_that_holds_the_edited_one() {
    let app = TestApp::start().await;
    let [scene] = scenes(&app, ["A"]).await;
    let (inner, empty) = (playlist(&app, "Inner", &[&scene; 50]).await, playlist(&app, "Empty", &[]).await);
    let outer = playlist(&app, "Outer", &[&inner; 100]).await;
    assert_refused(append(&app, &inner, &scene).await, 422, "", "\"Outer\" would play 5100 items");
    assert_refused(append(&app, &outer, &empty).await, 422, "", "limit of 5000");
}
