//! What opens and closes an alert, and what does not.

use std::time::Duration;

use image::{ImageFormat, Rgb, RgbImage};
use placard_program::checkin::{Capture, Health, OffBy, Power, RecentError, Showing, Trouble};
use serde_json::{Value, json};

use super::{OPEN, list, location, open_alerts, pass_until, screen, server, settle};
use crate::{
    api::text,
    app::TestApp,
    samples::{BLUE, RED, encoded, plain},
    screen::Screen,
};

fn kinds(alerts: &[Value]) -> Vec<(&str, &str)> {
    let mut kinds: Vec<_> = alerts.iter().map(|alert| (text(&alert["name"]), text(&alert["kind"]))).collect();
    kinds.sort_unstable();
    kinds
}

fn troubled(kind: Trouble, message: &str) -> Health {
    let error = RecentError { at_ms: 1, kind, message: message.into(), lasts: true };
    Health { recent_errors: vec![error], ..Health::default() }
}

#[tokio::test]
async fn only_a_display_that_should_be_there_is_offline_and_its_alert_closes_by_itself() {
    let app = server(&[]).await;
    let hours = json!({ "name": "Shut", "openingHours": [{ "dates": ["2099-01-01"] }] });
    let shut = app.post("/v1/locations", hours).await.id();
    let (mut healthy, _) = screen(&app, "Healthy", None).await;
    screen(&app, "Closed", Some(&shut)).await;
    let (_, suspended) = screen(&app, "Suspended", None).await;
    app.post("/v1/displays/suspend", json!({ "displayId": suspended })).await.ok();
    let (mut off, _) = screen(&app, "Switched off", None).await;
    off.report.power = Power { off_by: Some(OffBy::Command), panel: None };
    off.check_in().await;
    app.post("/v1/web-displays", json!({ "name": "Never opened" })).await.ok();
    app.post("/v1/groups", json!({ "name": "Just made" })).await.ok();
    let (mut lobby, id) = screen(&app, "Lobby", None).await;

    open_alerts(&app, &mut [&mut healthy], 1).await;
    settle(&app, &mut [&mut healthy]).await;
    let listed = app.tool("list_alerts", json!({ "status": "open" })).await.ok();
    let alert = &listed["items"][0];
    assert_eq!(
        (&listed["total"], &alert["displayId"], &alert["severity"]),
        (&json!(1), &json!(id), &json!("critical"))
    );
    assert_eq!(alert["summary"], "The display \"Lobby\" is offline.");
    assert!(list(&app.neighbour, "/v1/alerts").await.is_empty());

    open_alerts(&app, &mut [&mut healthy, &mut lobby], 0).await;
    let history = list(&app, "/v1/alerts?kind=offline").await;
    assert_eq!((history.len(), &history[0]["status"]), (1, &json!("closed")));
}

#[tokio::test]
async fn by_default_a_condition_must_last_two_minutes_and_a_restart_begins_them_anew() {
    let app = TestApp::start().await;
    let (mut back, _) = screen(&app, "Back", None).await;
    screen(&app, "Gone", None).await;
    let app = app.restart_after(Duration::from_hours(3)).await;
    let restarted = app.get("/v1/me").await.ok()["localTime"].take();
    app.clock.advance(Duration::from_secs(60));
    back.api.url.clone_from(&app.url);
    let alerts = open_alerts(&app, &mut [&mut back], 1).await;
    assert_eq!(kinds(&list(&app, "/v1/alerts").await), [("Gone", "offline")]);
    let [restarted, opened] =
        [&restarted, &alerts[0]["openedAt"]].map(|it| text(it).parse::<jiff::Timestamp>().unwrap());
    assert!(opened.duration_since(restarted).as_secs() >= 100, "{restarted} {opened}");
}

#[tokio::test]
async fn what_a_screen_reports_opens_the_alert_of_its_kind() {
    let app = server(&[]).await;
    let mut screens = Vec::new();
    let unseen = |kind, message| {
        let mut health = troubled(kind, message);
        health.recent_errors[0].lasts = false;
        health
    };
    for (name, health) in [
        ("Broken", troubled(Trouble::Playback, "The video\ncannot be decoded.")),
        ("Full", troubled(Trouble::DiskFull, "A file does not fit.")),
        ("Tight", Health { free_disk_bytes: Some(42_000_000), ..Health::default() }),
        ("Roomy", Health { free_disk_bytes: Some(42_000_000_000), ..Health::default() }),
        ("Slow", troubled(Trouble::Device, "The graphics card was lost.")),
        ("Without sound", unseen(Trouble::Device, "There is no sound device.")),
        ("Old page", unseen(Trouble::Playback, "The web page stays as it last was.")),
    ] {
        let (mut screen, _) = screen(&app, name, None).await;
        screen.report.faults = health.recent_errors.iter().map(|error| error.message.clone()).collect();
        screen.report.health = health.into();
        screens.push(screen);
    }
    let (mut hidden, _) = screen(&app, "Hidden", None).await;
    hidden.report.faults = vec!["Sound is muted.".into(), "The page is hidden.".into()];
    hidden.report.health = unseen(Trouble::Device, "Sound is muted.").into();
    screens.push(hidden);
    let (idle, id) = screen(&app, "Idle", None).await;
    app.assign(&id, &app.scene("Menu", plain("red")).await).await.ok();
    screens.push(idle);
    let mut screens: Vec<_> = screens.iter_mut().collect();

    open_alerts(&app, &mut screens, 6).await;
    settle(&app, &mut screens).await;
    let alerts = list(&app, OPEN).await;
    let (playing, storage) = ("not_playing", "low_storage");
    let expected = [
        ("Broken", playing),
        ("Full", storage),
        ("Full", playing),
        ("Hidden", playing),
        ("Idle", playing),
        ("Tight", storage),
    ];
    assert_eq!(kinds(&alerts), expected);
    for summary in [
        "The display \"Broken\" is not playing its program: The video cannot be decoded.",
        "The display \"Hidden\" is not playing its program: The page is hidden.",
        "The display \"Tight\" is low on storage: 42 MB free.",
    ] {
        assert!(alerts.iter().any(|alert| alert["summary"] == summary), "{alerts:?}");
    }
    assert_eq!(list(&app, &format!("{OPEN}&severity=warning")).await.len(), 2);

    for screen in &mut screens {
        (screen.report.health, screen.report.faults) = (Health::default().into(), Vec::new());
    }
    assert_eq!(kinds(&open_alerts(&app, &mut screens, 1).await), [("Idle", playing)]);
}

#[tokio::test]
async fn a_wrong_picture_that_lasts_is_an_alert_until_the_right_one_is_seen() {
    let app = server(&[]).await;
    let scene = app.scene("Menu", plain("red")).await;
    let (mut lobby, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    let revision = lobby.revision.clone().unwrap();
    lobby.report.showing =
        Some(Showing { revision: revision.clone(), content_id: scene, version: 1, ..Showing::default() });
    let capture = Capture { revision, ..Capture::default() };
    for (color, expected) in [(BLUE, &[("Lobby", "wrong_picture")][..]), (RED, &[])] {
        lobby.check_in().await;
        let file = encoded(&RgbImage::from_pixel(640, 360, Rgb(color)), ImageFormat::Jpeg);
        assert_eq!(lobby.send_capture(&capture, file).await.status, 204);
        assert_eq!(kinds(&open_alerts(&app, &mut [&mut lobby], expected.len()).await), expected);
    }
}

#[tokio::test]
async fn a_group_that_empties_and_a_campaign_that_loses_half_its_displays_have_alerts() {
    let app = server(&[]).await;
    let mut displays = Vec::new();
    for name in ["A", "B", "C", "D"] {
        displays.push(app.post("/v1/web-displays", json!({ "name": name })).await.id());
    }
    let group = app.post("/v1/groups", json!({ "name": "Tills", "displayIds": displays })).await.id();
    app.post("/v1/groups", json!({ "name": "Unused" })).await.ok();
    let (scene, audience) = (app.scene("Sale", plain("red")).await, json!({ "groupIds": [group] }));
    let campaign =
        app.post("/v1/campaigns", json!({ "name": "Sale", "contentId": scene, "audience": audience })).await.id();
    let keep = async |count: usize| {
        app.patch(&format!("/v1/groups/{group}"), json!({ "displayIds": displays[..count] })).await.ok()
    };

    keep(3).await;
    settle(&app, &mut []).await;
    assert_eq!(kinds(&list(&app, OPEN).await), []);
    keep(2).await;
    let alerts = open_alerts(&app, &mut [], 1).await;
    assert_eq!(alerts[0]["summary"], "The campaign \"Sale\" reaches far fewer displays: 2 displays, down from 4.");
    keep(0).await;
    assert_eq!(kinds(&open_alerts(&app, &mut [], 2).await), [("Sale", "reach_dropped"), ("Tills", "empty_group")]);

    keep(1).await;
    app.patch(&format!("/v1/campaigns/{campaign}"), json!({ "audience": audience })).await.ok();
    open_alerts(&app, &mut [], 0).await;
    app.clock.advance(Duration::from_hours(24));
    assert_eq!(kinds(&open_alerts(&app, &mut [], 1).await), [("Unused", "empty_group")]);
}

#[tokio::test]
async fn a_pinned_key_sees_acknowledges_and_mutes_only_its_own() {
    let app = server(&[]).await;
    let (ours, theirs) = (location(&app, "Ours").await, location(&app, "Theirs").await);
    let (_, here) = screen(&app, "Here", Some(&ours)).await;
    let (_, there) = screen(&app, "There", Some(&theirs)).await;
    open_alerts(&app, &mut [], 2).await;
    let pinned = app.new_key("manage", Some(&ours)).await;
    assert_eq!(kinds(&list(&pinned, "/v1/alerts").await), [("Here", "offline")]);
    assert_eq!(kinds(&list(&app, &format!("/v1/alerts?locationId={theirs}")).await), [("There", "offline")]);

    let foreign = json!({ "alertId": list(&app, &format!("/v1/alerts?displayId={there}")).await[0]["id"] });
    for path in ["/v1/alerts/acknowledge", "/v1/alert-mutes"] {
        pinned.post(path, foreign.clone()).await.problem(404, "not_found");
        app.neighbour.post(path, foreign.clone()).await.problem(404, "not_found");
        app.post(path, json!({})).await.problem(400, "invalid_input");
        pinned.post(path, json!({ "kind": "offline" })).await.ok();
    }
    for filter in ["acknowledged", "muted"] {
        assert_eq!(kinds(&list(&app, &format!("{OPEN}&{filter}=true")).await), [("Here", "offline")]);
    }
    assert_eq!(app.post("/v1/alerts/acknowledge", foreign.clone()).await.ok()["count"], 1);
    let mute = app.post("/v1/alert-mutes", foreign).await.id();
    assert_eq!(list(&pinned, "/v1/alert-mutes").await.len(), 1);
    pinned.post(&format!("/v1/alert-mutes/{mute}/end"), json!({})).await.problem(404, "not_found");
    let past = json!({ "displayId": here, "expiresAt": "2020-01-01T00:00:00Z" });
    assert_eq!(app.post("/v1/alert-mutes", past).await.problem(400, "invalid_input")["field"], "/expiresAt");

    app.delete(&format!("/v1/displays/{there}")).await.ok();
    assert_eq!(kinds(&pass_until(&app, &mut [], "/v1/alerts?status=closed", 1).await), [("There", "offline")]);
}
