//! A program that a browser holds stays usable.

use std::time::Duration;

use placard_program::{BlobHash, Program};
use serde_json::json;

use crate::{
    app::{TestApp, eventually},
    samples::{self, RED, showing},
    screen::Screen,
};

const DAY: Duration = Duration::from_hours(24);

async fn is_renewed(screen: &mut Screen) -> bool {
    screen.revision.clone() != Some(screen.check_in().await.revision)
}

#[tokio::test]
async fn a_timeline_is_renewed_daily_and_a_stack_is_not() {
    let app = TestApp::start().await;
    let (mut browser, display) = Screen::connected(&app, None).await;
    let (mut player, _) = Screen::paired(&app, json!({ "name": "Player" })).await;
    app.clock.advance(Duration::from_hours(1));
    let mut ends_ms = browser.program().await.timeline.unwrap().ends_ms;
    for _ in 0..2 {
        let mut held = browser.hold(&app, &display).await;
        app.clock.advance(DAY + Duration::from_mins(2));
        let answer = eventually("a new timeline", async || {
            let answer = (&mut held).await.unwrap();
            held = browser.wait_for_news();
            answer.program.is_some().then_some(answer)
        })
        .await;
        assert!(ends_ms - answer.server_time_ms > 14 * DAY.as_millis() as i64, "14 days were left of the old one");
        let renewed_ms = answer.program.unwrap().timeline.unwrap().ends_ms;
        assert!(renewed_ms - ends_ms >= DAY.as_millis() as i64);
        held.abort();
        (ends_ms, browser.revision) = (renewed_ms, Some(answer.revision));
    }
    assert!(!is_renewed(&mut player).await);
}

#[tokio::test]
async fn what_was_composed_for_a_time_is_composed_and_sent_again_when_due() {
    let app = TestApp::start().await;
    let scene = app.scene("Time", showing("text", json!({ "content": "{{now.time}}", "fontSize": 20 }))).await;
    let (mut old_player, _) = Screen::paired(&app, json!({ "name": "Player", "contentId": scene })).await;
    old_player.report.capabilities.widgets.retain(|widget| widget != "text");
    let mut screens = [old_player, Screen::connected(&app, Some(&scene)).await.0];
    app.clock.advance(Duration::from_mins(2));
    let validity = |program: Program| program.contents[&scene].source.validity().unwrap();
    let mut due_ms = 0;
    for screen in &mut screens {
        due_ms = validity(screen.program().await).renew_ms.unwrap();
    }
    app.clock.advance(Duration::from_hours(2) + Duration::from_mins(2));
    for screen in &mut screens {
        let renewed = eventually("a new program", async || screen.wait_for_news().await.unwrap().program).await;
        assert!(validity(renewed).made_ms >= due_ms);
    }
}

#[tokio::test]
async fn many_timelines_are_renewed_a_few_at_a_time() {
    let (app, mut browsers) = (TestApp::start().await, Vec::new());
    let scene = app.scene("Red", samples::plain("red")).await;
    for _ in 0..12 {
        browsers.push(Screen::connected(&app, Some(&scene)).await.0);
    }
    app.clock.advance(Duration::from_hours(1));
    for browser in &mut browsers {
        browser.check_in().await;
    }
    app.clock.advance(DAY + Duration::from_mins(2));
    eventually("the oldest to be renewed", async || browsers[0].wait_for_news().await.unwrap().program).await;
    let mut renewed = 0;
    for browser in browsers.iter_mut().rev() {
        renewed += usize::from(is_renewed(browser).await);
    }
    assert_eq!(renewed, 10);
}

#[tokio::test]
async fn composed_files_stay_while_their_program_is_current_and_go_after_it() {
    let app = TestApp::start().await;
    let scene = app.scene("Words", showing("text", json!({ "content": "Only here" }))).await;
    let (mut browser, display) = Screen::connected(&app, Some(&scene)).await;
    app.clock.advance(Duration::from_hours(1));
    let files = |program: Program| program.contents[&scene].source.blobs().into_iter().map(|blob| blob.hash);
    let bitmaps: Vec<_> = files(browser.program().await).collect();
    let is_stored = |app: &TestApp, hash: &BlobHash| app.files().iter().any(|path| path.ends_with(hash.to_string()));

    let file = samples::png(8, 8, RED);
    let unused = app.media("Unused", file.clone()).await;
    app.delete(&format!("/v1/media/{unused}")).await.ok();
    app.delete(&format!("/v1/recycle-bin/{unused}")).await.ok();
    app.clock.advance(3 * DAY);
    let app = app.restart().await;
    eventually("a collection", async || (!is_stored(&app, &BlobHash::of(&file))).then_some(())).await;
    // It has ended once another file can be stored.
    app.media("Later", samples::png(9, 9, RED)).await;
    assert!(!bitmaps.is_empty() && bitmaps.iter().all(|hash| is_stored(&app, hash)));

    app.delete(&format!("/v1/web-displays/{display}")).await.ok();
    let app = app.restart().await;
    app.clock.advance(2 * DAY);
    let app = app.restart().await;
    eventually("the bitmaps to go", async || bitmaps.iter().all(|hash| !is_stored(&app, hash)).then_some(())).await;
}
