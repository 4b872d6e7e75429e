//! One likely cause for what a display shows.

use placard_program::checkin::{Download, Health, OffBy, Panel, Power, RecentError, Showing, Trouble};
use serde_json::{Value, json};

use super::{HOUR, MINUTE, at_noon, location, pairs, player};
use crate::{
    api::{Api, each, text},
    samples::plain,
    screen::Screen,
};

/// Has a screen report that it shows its current program, and gives the diagnosis.
async fn diagnosis(api: &Api, screen: &mut Screen, display: &str) -> Value {
    let revision = screen.check_in().await.revision;
    screen.report.showing = Some(Showing { revision, content_id: "any".into(), version: 1, ..Showing::default() });
    screen.check_in().await;
    api.display(display).await["diagnosis"].take()
}

fn failing(kind: Trouble, lasts: bool) -> Health {
    let error = RecentError { at_ms: 0, kind, message: "What went wrong.".into(), lasts };
    Health { recent_errors: vec![error], ..Health::default() }
}

#[tokio::test]
async fn each_signal_has_its_cause_and_only_a_healthy_display_gets_a_guess() {
    let (app, _) = at_noon(&[]).await;
    let (mut screen, display) = player(&app, "Lobby", &location(&app, "Site", "UTC").await).await;
    app.assign(&display, &app.scene("Menu", plain("red")).await).await.ok();
    let download = Some(Download { files_left: 2, done_bytes: 5_000_000, total_bytes: 2_000_000_000 });
    let well = Health { frames_presented: 9000, frames_dropped: 1000, temperature: Some(60), ..Health::default() };
    for (health, cause, words) in [
        (failing(Trouble::DiskFull, true), "disk_full", "What went wrong."),
        (failing(Trouble::DamagedFile, true), "damaged_file", "clear_cache"),
        (failing(Trouble::Download, true), "download_failing", "What went wrong."),
        (failing(Trouble::Playback, true), "playback_failure", "What went wrong."),
        (Health { download, ..well.clone() }, "downloading", "5 MB of 2.0 GB, with 2 files to go"),
        (Health { frames_dropped: 9000, ..well.clone() }, "dropped_frames", "50% of 18,000 frames"),
        (Health { temperature: Some(91), ..well.clone() }, "overheating", "91 °C"),
        (Health { free_memory_bytes: Some(9_000_000), ..well.clone() }, "low_memory", "9 MB left"),
        (Health { clock_skew_ms: Some(-7_200_000), ..well.clone() }, "clock_skew", "2 hours behind"),
        (failing(Trouble::DiskFull, false), "none", "That is a guess"),
        (well, "none", "the cable"),
    ] {
        screen.report.health = Some(health);
        let found = diagnosis(&app, &mut screen, &display).await;
        assert!(found["cause"] == cause && found.to_string().contains(words), "{cause}: {found}");
        assert_eq!(found["isGuess"], cause == "none");
    }

    let error = RecentError { at_ms: i64::MAX, kind: Trouble::Network, message: "ü".repeat(2000), lasts: true };
    let (most, recent_errors) = (u64::MAX, vec![error; 50]);
    let absurd =
        Health { frames_presented: most, frames_dropped: most, clock_skew_ms: Some(i64::MIN), ..Health::default() };
    screen.report.health = Some(Health { temperature: Some(i32::MAX), recent_errors, ..absurd });
    screen.check_in().await;
    let details = app.tool("get_display", json!({ "displayId": display })).await.ok();
    assert!(details["health"]["temperature"].is_null() && details.to_string().len() < 10_000, "{details}");
    assert_eq!(each(&details["diagnosis"]["also"], "cause"), ["clock_skew"]);
}

#[tokio::test]
async fn a_scene_that_is_blank_for_lack_of_data_is_not_put_down_to_the_tv() {
    let (app, _) = at_noon(&[]).await;
    let (mut screen, display) = player(&app, "Lobby", &location(&app, "Site", "UTC").await).await;
    let mut document = plain("black");
    let frame = json!({ "x": 0, "y": 0, "w": 100, "h": 100 });
    document["widgets"] = json!([{ "widgetType": "text", "frame": frame, "config": { "content": "{{till.tea}}" } }]);
    let scene = app.scene("Price", document).await;
    app.assign(&display, &scene).await.ok();
    let found = diagnosis(&app, &mut screen, &display).await;
    assert_eq!(found["cause"], "missing_data");
    assert_eq!(found["evidence"], json!([format!("On this display, {scene} has 1 binding with no value.")]));

    app.post("/v1/data-sources", json!({ "name": "Till", "values": { "tea": "2.00" } })).await.ok();
    assert_eq!(diagnosis(&app, &mut screen, &display).await["cause"], "none");
}

#[tokio::test]
async fn the_panels_state_explains_a_dark_screen_and_is_kept_at_each_change() {
    let (app, _) = at_noon(&[]).await;
    let (mut screen, display) = player(&app, "Lobby", &location(&app, "Site", "UTC").await).await;
    app.assign(&display, &app.scene("Menu", plain("red")).await).await.ok();
    for (off_by, panel, cause) in [
        (None, Panel::On, "none"),
        (None, Panel::Standby, "panel_standby"),
        (Some(OffBy::Command), Panel::Standby, "switched_off"),
        (None, Panel::Disconnected, "panel_disconnected"),
    ] {
        screen.report.power = Power { off_by, panel: Some(panel) };
        assert_eq!(diagnosis(&app, &mut screen, &display).await["cause"], cause);
    }
    let app = app.restart().await;
    screen.api = app.with_key(&screen.api.key);
    screen.check_in().await;
    let history = app.get(&format!("/v1/displays/{display}/panel-states")).await.ok();
    let expected = json!([["disconnected", null], ["standby", "command"], ["standby", null], ["on", null]]);
    assert_eq!(pairs(&history, "panel", "offBy"), expected);
    assert_eq!(app.display(&display).await["power"]["panel"], "disconnected");
}

#[tokio::test]
async fn the_program_comes_first_with_its_last_change_and_never_hides_that_a_display_is_offline() {
    let (app, day) = at_noon(&[]).await;
    let site = location(&app, "Site", "UTC").await;
    let (mut screen, display) = player(&app, "Lobby", &site).await;
    let items = json!([{ "contentId": app.scene("Menu", plain("red")).await }]);
    let sale = json!({ "name": "Sale", "items": items, "playWindow": { "endsAt": format!("{day}T13:00:00Z") } });
    app.assign(&display, &app.post("/v1/playlists", sale).await.id()).await.ok();
    assert_eq!(diagnosis(&app, &mut screen, &display).await["cause"], "none");

    app.clock.advance(2 * HOUR);
    screen.report.health = Some(failing(Trouble::DiskFull, true));
    let found = diagnosis(&app, &mut screen, &display).await;
    assert_eq!((text(&found["cause"]), each(&found["also"], "cause")), ("expired", vec![&json!("disk_full")]));
    assert!(text(&found["evidence"][0]).contains("the play window of \"Sale\" closed at 13:00"), "{found}");

    app.post("/v1/displays/suspend", json!({ "displayId": display })).await.ok();
    app.clock.advance(5 * MINUTE);
    let found = app.display(&display).await["diagnosis"].take();
    let author = app.get("/v1/me").await.ok()["account"]["name"].take();
    assert_eq!((text(&found["cause"]), &found["lastChange"]["author"]), ("suspended", &author));
    for words in ["It is also offline. It has not checked in since 14:", "The last change was by", "Suspend 1 display"]
    {
        assert!(text(&found["summary"]).contains(words), "{found}");
    }
    let pinned = app.new_key("read", Some(&site)).await.display(&display).await;
    assert!(!pinned.to_string().contains("Suspend 1 display"));
}
