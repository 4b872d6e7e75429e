//! Notification rules: few messages, to the right people, at the right hours.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{list, location, open_alerts, pass_until, receiver::Receiver, screen, server, settle};
use crate::{api::text, app::TestApp};

/// Creates a rule that posts to a path, and gives the path of its log.
async fn rule(app: &TestApp, receiver: &Receiver, path: &str, mut fields: Value) -> String {
    fields["url"] = receiver.url(path).into();
    format!("/v1/deliveries?receiverId={}", app.post("/v1/notification-rules", fields).await.id())
}

async fn subject(receiver: &Receiver, path: &str, number: usize) -> String {
    text(&receiver.post(path, number).await.body["data"]["subject"]).into()
}

async fn now(app: &TestApp) -> Timestamp {
    text(&app.get("/v1/me").await.ok()["localTime"]).parse().unwrap()
}

#[tokio::test]
async fn a_site_that_goes_down_bit_by_bit_is_one_message_and_so_is_its_return() {
    let (app, receiver) = (server(&["--alert-gather-seconds", "600"]).await, Receiver::http());
    let (log, depot) = (rule(&app, &receiver, "/", json!({})).await, location(&app, "Depot").await);
    let mut screens = Vec::new();
    for number in 0..55 {
        screens.push(screen(&app, &format!("Bay {number}"), Some(&depot)).await.0);
    }
    let mut screens: Vec<_> = screens.iter_mut().collect();
    open_alerts(&app, &mut screens[..3], 52).await;
    open_alerts(&app, &mut [], 55).await;
    pass_until(&app, &mut [], &log, 1).await;
    assert_eq!(subject(&receiver, "/", 1).await, "[Placard] 55 displays are offline at \"Depot\"");
    let data = receiver.post("/", 1).await.body["data"].take();
    assert_eq!((&data["opened"]["count"], data["opened"]["items"].as_array().unwrap().len()), (&json!(55), 50));
    assert!(text(&data["text"]).contains("- and 5 more\n"), "{}", data["text"]);

    open_alerts(&app, &mut screens[..3], 52).await;
    // A suspended display needs no check-ins to stay without an alert.
    app.post("/v1/displays/suspend", json!({ "all": true })).await.ok();
    pass_until(&app, &mut [], &log, 2).await;
    assert_eq!(subject(&receiver, "/", 2).await, "[Placard] Cleared: 55 displays (offline) at \"Depot\"");
}

#[tokio::test]
async fn a_flapping_display_is_one_message_and_one_recovery() {
    let (app, receiver) = (server(&["--alert-calm-seconds", "3600"]).await, Receiver::http());
    let log = rule(&app, &receiver, "/", json!({})).await;
    let (mut lobby, id) = screen(&app, "Lobby", None).await;
    pass_until(&app, &mut [], &log, 1).await;
    for _ in 0..3 {
        open_alerts(&app, &mut [&mut lobby], 0).await;
        open_alerts(&app, &mut [], 1).await;
    }
    let app = app.restart().await;
    app.post("/v1/displays/suspend", json!({ "displayId": id })).await.ok();
    open_alerts(&app, &mut [], 0).await;
    // After four alerts, it must stay well four times as long.
    app.clock.advance(Duration::from_hours(2));
    settle(&app, &mut []).await;
    assert_eq!(list(&app, &log).await.len(), 1);
    app.clock.advance(Duration::from_hours(2));
    pass_until(&app, &mut [], &log, 2).await;
    assert_eq!(subject(&receiver, "/", 1).await, "[Placard] The display \"Lobby\" is offline");
    assert_eq!(subject(&receiver, "/", 2).await, "[Placard] Cleared: the display \"Lobby\" (offline)");
}

#[tokio::test]
async fn rules_choose_by_severity_audience_and_hours() {
    let (app, receiver) = (server(&[]).await, Receiver::http());
    let (north, south) = (location(&app, "North").await, location(&app, "South").await);
    let start = now(&app).await;
    let hour = |ahead| (start + SignedDuration::from_hours(ahead)).to_string()[11..16].to_owned();
    let later = |outside| json!({ "activeHours": { "from": hour(6), "to": hour(12) }, "timeZone": "UTC", "outsideHours": outside });
    let held = rule(&app, &receiver, "/held", later("hold")).await;
    let dropped = rule(&app, &receiver, "/dropped", later("drop")).await;
    let northern = rule(&app, &receiver, "/north", json!({ "audience": { "locationIds": [north] } })).await;
    let southern = rule(&app, &receiver, "/south", json!({ "audience": { "locationIds": [south] } })).await;
    let paused = rule(&app, &receiver, "/paused", json!({ "paused": true })).await;
    screen(&app, "Gate", Some(&north)).await;
    pass_until(&app, &mut [], &northern, 1).await;
    settle(&app, &mut []).await;
    assert!(list(&app, &held).await.is_empty());

    app.clock.advance(Duration::from_hours(7));
    pass_until(&app, &mut [], &held, 1).await;
    assert_eq!(subject(&receiver, "/held", 1).await, "[Placard] The display \"Gate\" is offline at \"North\"");
    let all = rule(&app, &receiver, "/all", json!({ "minSeverity": "info" })).await;
    pass_until(&app, &mut [], &all, 1).await;
    settle(&app, &mut []).await;
    pass_until(&app, &mut [], &format!("{all}&limit=2"), 2).await;
    assert!(subject(&receiver, "/all", 2).await.contains("group \"Passing\""));
    for (log, count) in [(dropped, 0), (southern, 0), (paused, 0), (northern, 1), (held, 1)] {
        assert_eq!(list(&app, &log).await.len(), count, "{log}");
    }
}

#[tokio::test]
async fn a_mute_made_ahead_keeps_an_alert_untold_until_it_ends() {
    let (app, receiver) = (server(&[]).await, Receiver::http());
    let (log, start) = (rule(&app, &receiver, "/", json!({})).await, now(&app).await);
    let [from, to] = [2, 6].map(|ahead| start + SignedDuration::from_hours(ahead));
    app.post("/v1/alert-mutes", json!({ "kind": "offline", "startsAt": from, "expiresAt": to })).await.ok();
    screen(&app, "Before", None).await;
    pass_until(&app, &mut [], &log, 1).await;

    app.clock.advance(Duration::from_hours(2));
    screen(&app, "During", None).await;
    let (_, seen_to) = screen(&app, "Seen to", None).await;
    assert_eq!(open_alerts(&app, &mut [], 3).await[0]["mutedUntil"], json!(to));
    app.post("/v1/alerts/acknowledge", json!({ "displayId": seen_to })).await.ok();
    settle(&app, &mut []).await;
    assert_eq!(list(&app, &log).await.len(), 1);
    app.clock.advance(Duration::from_hours(4));
    pass_until(&app, &mut [], &log, 2).await;
    assert_eq!(subject(&receiver, "/", 2).await, "[Placard] The display \"During\" is offline");
}

#[tokio::test]
async fn a_rule_is_checked_tested_changed_and_deleted() {
    let (app, receiver) = (server(&[]).await, Receiver::http());
    for (fields, field, cause) in [
        (json!({}), "/emails", "whom to tell"),
        (json!({ "emails": ["ops@example.org"] }), "/emails", "no SMTP relay"),
        (json!({ "emails": ["ops@example.org\r\nBcc: x@example.org"] }), "/emails/0", "not an email address"),
        (json!({ "emails": ["ops@example.org"], "url": receiver.url("/") }), "/url", "not both"),
    ] {
        let problem = app.post("/v1/notification-rules", fields).await.problem(400, "invalid_input");
        assert!(problem["field"] == field && text(&problem["detail"]).contains(cause), "{problem}");
    }
    let fields =
        json!({ "url": receiver.url("/"), "activeHours": { "days": ["mon"] }, "audience": { "tags": ["Till"] } });
    let created = app.post("/v1/notification-rules", fields).await;
    let path = format!("/v1/notification-rules/{}", created.id());
    assert_eq!(app.post(&format!("{path}/test"), json!({})).await.ok()["status"], "delivered");
    assert!(receiver.post("/", 1).await.is_signed_by(text(&created.ok()["secret"])));

    let kept = app.patch(&path, json!({ "name": "Ops" })).await.ok();
    assert_eq!((&kept["activeHours"], &kept["audience"]), (&json!({ "days": ["mon"] }), &json!({ "tags": ["till"] })));
    let lifted = app.patch(&path, json!({ "activeHours": {}, "audience": {}, "url": receiver.url("/new") })).await.ok();
    assert!(["activeHours", "audience", "secret"].iter().all(|field| lifted[field].is_null()), "{lifted}");
    app.patch(&path, json!({ "expectedVersion": 1 })).await.problem(409, "version_conflict");
    app.delete(&path).await.ok();
    assert!(list(&app, "/v1/notification-rules").await.is_empty());
}

#[tokio::test]
async fn what_came_and_went_outside_a_rules_hours_is_told_when_they_begin() {
    let (app, receiver) = (server(&[]).await, Receiver::http());
    let start = now(&app).await;
    let hour = |ahead| (start + SignedDuration::from_hours(ahead)).to_string()[11..16].to_owned();
    let hours = json!({ "activeHours": { "from": hour(6), "to": hour(12) }, "timeZone": "UTC" });
    let log = rule(&app, &receiver, "/", hours).await;
    let (mut gate, display) = screen(&app, "Gate", None).await;
    open_alerts(&app, &mut [], 1).await;
    open_alerts(&app, &mut [&mut gate], 0).await;
    // Time is about to jump, which a display that is not suspended would spend offline.
    app.post("/v1/displays/suspend", json!({ "displayId": display })).await.ok();
    assert!(list(&app, &log).await.is_empty());

    app.clock.advance(Duration::from_hours(7));
    pass_until(&app, &mut [], &log, 1).await;
    let told = receiver.post("/", 1).await.body["data"].take();
    assert_eq!((&told["opened"]["count"], &told["cleared"]["count"]), (&json!(0), &json!(1)), "{told}");
    assert!(text(&told["text"]).contains("\"Gate\""), "{told}");
}
