//! Taps: what validation says of them, what screens are sent for them, and what counts as using their targets.

use placard_program::{Program, Visit, checkin::Capture};
use placard_scene::Tap;
use serde_json::{Value, json};

use crate::{
    api::{each, text},
    app::TestApp,
    samples::{self, BLUE, RED},
    screen::Screen,
};

fn leading_to(targets: &[&str]) -> Value {
    let spot = |id: &&str| {
        let (frame, config) =
            (json!({ "x": 0, "y": 0, "w": 64, "h": 64 }), json!({ "shape": "rect", "fill": "transparent" }));
        json!({ "widgetType": "shape", "frame": frame, "config": config, "onTap": { "contentId": id } })
    };
    json!({ "canvas": { "width": 640, "height": 360 }, "widgets": Vec::from_iter(targets.iter().map(spot)) })
}

async fn findings(app: &TestApp, document: Value) -> Value {
    app.post("/v1/validations", json!({ "document": document })).await.ok()["findings"].take()
}

/// What a tap to some content would show first, on either kind of screen.
fn first_item(program: &Program, target: &str) -> Option<String> {
    let name = Visit::playlist(target);
    let order = match &program.timeline {
        Some(timeline) => timeline.at(timeline.zones.get(&name)?, 0)?.1,
        None => program.stack.as_ref()?.in_zone(&name, 0).order,
    };
    order.items.first().map(|item| item.content_id.clone()).filter(|id| program.contents.contains_key(id))
}

#[tokio::test]
async fn a_target_that_cannot_show_is_a_finding_with_a_remedy() {
    let app = TestApp::start().await;
    let (draft, scene) = (app.draft("Draft", leading_to(&[])).await, app.scene("Live", leading_to(&[])).await);
    let empty = app.post("/v1/playlists", json!({ "name": "Empty", "items": [] })).await.id();
    let (picture, old) =
        (app.media("New", samples::png(8, 8, RED)).await, app.media("Old", samples::png(9, 9, RED)).await);
    app.patch(&format!("/v1/media/{old}"), json!({ "archived": true })).await.ok();
    assert_eq!(findings(&app, leading_to(&[&scene, &picture, Tap::BACK])).await, json!([]));

    let found = findings(&app, leading_to(&["scn_none", &draft, &empty, &old])).await;
    assert_eq!(each(&found, "severity"), ["BLOCKING", "WARNING", "WARNING", "WARNING"]);
    assert_eq!(each(&found, "type")[..2], ["TapTargetMissing", "TapTargetNotReady"]);
    assert_eq!(found[1]["path"], "/widgets/1/onTap/contentId");
    assert!(text(&found[1]["hint"]).contains("publish_scene") && text(&found[3]["message"]).contains("archived"));

    let mut hasty = leading_to(&[&scene]);
    hasty["widgets"][0]["onTap"]["returnAfterSeconds"] = 0.into();
    assert_eq!(each(&findings(&app, hasty).await, "path"), ["/widgets/0/onTap/returnAfterSeconds"]);
}

#[tokio::test]
async fn screens_hold_all_that_a_cycle_of_taps_leads_to_and_follow_its_changes() {
    let app = TestApp::start().await;
    let (home, picture) = (app.scene("Home", leading_to(&[])).await, app.media("Map", samples::png(8, 8, RED)).await);
    let detail = app.draft("Detail", leading_to(&[&home, &picture])).await;
    let items = json!([{ "contentId": home }]);
    let playlist = app.post("/v1/playlists", json!({ "name": "Loop", "items": items })).await.id();
    let edit = json!({ "document": leading_to(&[&detail, &playlist]), "expectedVersion": 1 });
    app.put(&format!("/v1/scenes/{home}"), edit).await.ok();
    app.publish(&home).await.ok();
    // A playlist that a tap in it leads to does not hold itself.
    app.post("/v1/playlists", json!({ "name": "Outer", "items": [{ "contentId": playlist }] })).await.ok();
    let (mut player, _) = Screen::paired(&app, json!({ "name": "Kiosk", "contentId": playlist })).await;
    let (mut browser, _) = Screen::connected(&app, Some(&playlist)).await;
    let mut shown = async || {
        let programs = [player.program().await, browser.program().await];
        let [native, web] = programs.map(|it| [&playlist, &detail, &picture].map(|id| first_item(&it, id)));
        assert_eq!(native, web);
        native
    };
    assert_eq!(shown().await, [Some(home.clone()), None, None]);

    let preview = app.tool("publish_scene", json!({ "sceneId": detail })).await.ok().to_string();
    assert!(preview.contains("Kiosk") && preview.contains("Browser"), "{preview}");
    app.publish(&detail).await.ok();
    assert_eq!(shown().await, [&home, &detail, &picture].map(|id| Some(id.clone())));

    let deleted = app.delete(&format!("/v1/scenes/{detail}")).await.ok();
    assert!(each(&deleted["uses"]["items"], "name").contains(&&json!("Home")));
    assert_eq!(shown().await, [Some(home.clone()), None, None]);
}

#[tokio::test]
async fn a_chain_of_taps_is_followed_up_to_the_limit_and_past_it_is_a_warning() {
    let app = TestApp::start().await;
    let mut chain = vec![app.scene("End", leading_to(&[])).await];
    while chain.len() <= Tap::MAX_TARGETS {
        chain.insert(0, app.scene("Link", leading_to(&[&chain[0]])).await);
    }
    assert_eq!(findings(&app, leading_to(&[&chain[1]])).await, json!([]));
    assert_eq!(each(&findings(&app, leading_to(&[&chain[0]])).await, "type"), ["TapTargetsTooMany"]);

    let start = app.scene("Start", leading_to(&[&chain[0]])).await;
    let program = Screen::paired(&app, json!({ "name": "Kiosk", "contentId": start })).await.0.program().await;
    let held = chain.iter().take_while(|id| first_item(&program, id).is_some());
    assert_eq!(held.count(), Tap::MAX_TARGETS);
}

#[tokio::test]
async fn a_capture_of_a_visit_is_compared_with_what_the_tap_leads_to() {
    let app = TestApp::start().await;
    let (target, other) =
        (app.scene("Blue", samples::plain("blue")).await, app.scene("Red", samples::plain("red")).await);
    let home = app.scene("Home", leading_to(&[&target])).await;
    let (player, display) = Screen::paired(&app, json!({ "name": "Kiosk", "contentId": home })).await;
    let cases =
        [(Some(&target), BLUE, true), (Some(&target), RED, false), (Some(&other), RED, false), (None, BLUE, false)];
    for (visit_id, color, matches) in cases {
        app.clock.advance(std::time::Duration::from_secs(11));
        let (revision, visit_id) = (player.revision.clone().unwrap(), visit_id.cloned());
        let capture = Capture { revision, visit_id, visit_started_ms: Some(0), ..Capture::default() };
        player.send_capture(&capture, samples::png(640, 360, color)).await;
        let said = app.tool("get_player_screenshot", json!({ "displayId": display, "width": 64 })).await.ok();
        assert_eq!(said["matchesProgram"], matches, "{capture:?}: {}", said["matchReason"]);
    }
}
