//! Which displays show a takeover, and why the others do not.

use placard_program::checkin::Showing;
use serde_json::{Value, json};

use super::{MINUTE, cast, template, trigger, winner};
use crate::{
    api::{each, text},
    app::TestApp,
    samples::{RED, png},
    screen::Screen,
};

/// Fetches the program, and reports its winner as on screen.
async fn catch_up(screen: &mut Screen) {
    let (level_id, content_id) = winner(screen).await;
    screen.report.showing =
        Some(Showing { revision: screen.revision.clone().unwrap(), content_id, version: 1, level_id, visit: None });
    screen.check_in().await;
}

fn states(list: &Value) -> Vec<(&str, &str)> {
    each(&list["items"], "name")
        .into_iter()
        .zip(each(&list["items"], "state"))
        .map(|(a, b)| (text(a), text(b)))
        .collect()
}

#[tokio::test]
async fn the_list_tells_who_shows_a_takeover_and_why_the_others_do_not() {
    let app = TestApp::start().await;
    let paired = async |name: &str| Screen::paired(&app, json!({ "name": name })).await;
    let ((mut quick, _), (mut slow, _), (mut lost, _)) =
        (paired("Quick").await, paired("Slow").await, paired("Lost").await);
    let ((mut burning, kitchen), _gone) = (paired("Kitchen").await, paired("Gone").await);
    app.post("/v1/web-displays", json!({ "name": "Unopened" })).await.ok();
    let fire = trigger(&app, &template(&app, "Fire").await, json!({ "displayId": kitchen })).await.id();
    let post = app.post("/v1/quick-posts", json!({ "all": true, "headline": "Hello" })).await.id();
    catch_up(&mut lost).await;
    app.clock.advance(5 * MINUTE);
    catch_up(&mut quick).await;
    catch_up(&mut burning).await;
    slow.check_in().await;

    let items = app.tool("list_takeovers", json!({})).await.ok()["items"].take();
    assert_eq!(each(&items, "id"), [&fire, &post]);
    assert_eq!(
        (states(&items[0]["showing"]), &items[0]["notReached"]["count"]),
        (vec![("Kitchen", "showing")], &json!(0))
    );
    let (showing, missing) = (&items[1]["showing"], &items[1]["notReached"]);
    assert_eq!(states(showing), [("Lost", "showing"), ("Quick", "showing")]);
    assert!(showing["items"][0]["lastSeenAt"].is_string() && showing["items"][1]["lastSeenAt"].is_null());
    let expected = [("Gone", "offline"), ("Slow", "fetching"), ("Kitchen", "outranked"), ("Unopened", "not_connected")];
    assert_eq!((states(missing), &missing["items"][2]["outrankedBy"]), (expected.into(), &json!("Fire")));
}

#[tokio::test]
async fn a_cast_whose_content_is_gone_has_nothing_to_play() {
    let app = TestApp::start().await;
    let poster = app.media("Poster", png(16, 9, RED)).await;
    let (mut screen, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let id = cast(&app, &display, &poster).await.id();
    app.patch(&format!("/v1/media/{poster}"), json!({ "expiresAt": "2001-01-01T00:00:00Z" })).await.ok();
    catch_up(&mut screen).await;
    assert_eq!(
        states(&app.get(&format!("/v1/takeovers/{id}")).await.ok()["notReached"]),
        [("Lobby", "nothing_to_play")]
    );
}

#[tokio::test]
async fn the_list_is_bounded_however_many_displays_there_are_and_all_can_be_paged() {
    let app = TestApp::start().await;
    for number in 0..45 {
        app.post("/v1/web-displays", json!({ "name": format!("{number:0200}") })).await.ok();
    }
    let fire = trigger(&app, &template(&app, "Fire").await, json!({})).await.id();
    for _ in 0..12 {
        app.post("/v1/quick-posts", json!({ "all": true, "headline": "Hello" })).await.ok();
    }
    let list = app.tool("list_takeovers", json!({})).await.ok();
    let (first, missing) = (&list["items"][0], &list["items"][0]["notReached"]);
    assert!(list.to_string().len() <= 40_000 && list["total"] == 13 && first["id"] == fire);
    assert_eq!((states(missing).len(), &missing["byState"]), (20, &json!({ "not_connected": 45 })));
    let rest = app.tool("list_takeovers", json!({ "cursor": list["nextCursor"] })).await.ok();
    assert!(text(&rest["items"][0]["id"]) < text(&list["nextCursor"]));

    let path = format!("/v1/takeovers/{fire}/displays?limit=40&state=not_connected");
    let page = app.get(&path).await.ok();
    let last = app.get(&format!("{path}&cursor={}", text(&page["nextCursor"]))).await.ok();
    assert_eq!((states(&page).len(), states(&last).len()), (40, 5));
}
