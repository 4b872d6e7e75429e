//! Webhooks: signed, retried, logged, and never lost.

use std::time::Duration;

use serde_json::{Value, json};

use super::{
    list, open_alerts, pass_until,
    receiver::{Receiver, SILENT},
    screen, server,
};
use crate::{
    api::text,
    app::{TestApp, eventually},
};

async fn webhook(app: &TestApp, receiver: &Receiver, path: &str) -> Value {
    app.post("/v1/webhooks", json!({ "url": receiver.url(path), "events": ["alert.opened"] })).await.ok()
}

/// The latest delivery to a receiver, once it has had this many attempts or has ended.
pub async fn attempted(app: &TestApp, receiver: &Value, attempts: u64) -> Value {
    let path = format!("/v1/deliveries?receiverId={}", text(&receiver["id"]));
    let is_ready =
        |delivery: &Value| delivery["attempts"].as_u64() >= Some(attempts) || delivery["status"] != "pending";
    eventually("an attempt", async || list(app, &path).await.into_iter().next().filter(is_ready)).await
}

#[tokio::test]
async fn an_event_is_retried_across_a_restart_and_a_silent_receiver_delays_no_other() {
    let (app, receiver) = (server(&[]).await, Receiver::http());
    receiver.answer("/silent", SILENT);
    receiver.answer("/busy", 503);
    let (silent, busy) = (webhook(&app, &receiver, "/silent").await, webhook(&app, &receiver, "/busy").await);
    app.neighbour.post("/v1/webhooks", json!({ "url": receiver.url("/neighbour") })).await.ok();
    let (_, display) = screen(&app, "Lobby", None).await;
    let alert = open_alerts(&app, &mut [], 1).await.remove(0);

    let first = receiver.post("/busy", 1).await;
    let data = json!({ "alertId": alert["id"], "kind": "offline", "severity": "critical", "status": "open",
                       "subjectId": display, "muted": false, "displayId": display });
    assert_eq!(first.body, json!({ "type": "alert.opened", "timestamp": alert["openedAt"], "data": data }));
    assert!(first.is_signed_by(text(&busy["secret"])) && !first.is_signed_by(text(&silent["secret"])));
    let waiting = attempted(&app, &busy, 1).await;
    assert_eq!((&waiting["status"], &waiting["responseStatus"]), (&json!("pending"), &json!(503)));
    assert_eq!(attempted(&app, &silent, 0).await["attempts"], 0);

    receiver.post("/silent", 1).await;
    receiver.answer("/silent", 200);
    receiver.answer("/busy", 200);
    let app = app.restart().await;
    pass_until(&app, &mut [], "/v1/deliveries?status=delivered", 2).await;
    let last = receiver.posts("/busy").pop().unwrap();
    assert_eq!((&last.headers["webhook-id"], &last.text), (&first.headers["webhook-id"], &first.text));
    assert_ne!(last.headers["webhook-timestamp"], first.headers["webhook-timestamp"]);
    assert!(receiver.posts("/neighbour").is_empty());
}

#[tokio::test]
async fn retries_back_off_and_end_and_the_log_is_kept_for_a_week() {
    let (app, receiver) = (server(&[]).await, Receiver::http());
    receiver.answer("/broken", 500);
    receiver.answer("/gone", 410);
    let (broken, gone) = (webhook(&app, &receiver, "/broken").await, webhook(&app, &receiver, "/gone").await);
    screen(&app, "Lobby", None).await;
    open_alerts(&app, &mut [], 1).await;
    assert_eq!(attempted(&app, &gone, 1).await["status"], "failed");
    assert_eq!(list(&app, "/v1/webhooks").await[0]["paused"], true);

    let (mut delivery, mut pauses) = (attempted(&app, &broken, 1).await, Vec::new());
    while delivery["status"] == "pending" {
        let [last, next] =
            ["lastAttemptAt", "nextAttemptAt"].map(|at| text(&delivery[at]).parse::<jiff::Timestamp>().unwrap());
        pauses.push(next.duration_since(last).unsigned_abs());
        app.clock.advance(pauses[pauses.len() - 1]);
        delivery = attempted(&app, &broken, delivery["attempts"].as_u64().unwrap() + 1).await;
    }
    assert!(pauses.is_sorted() && pauses.iter().sum::<Duration>() > Duration::from_hours(23), "{pauses:?}");
    assert_eq!((receiver.posts("/broken").len(), receiver.posts("/gone").len()), (11, 1));
    assert_eq!(delivery["error"], "The receiver answered 500 Internal Server Error.");
    assert!(app.get("/v1/deliveries?limit=1").await.ok()["nextCursor"].is_string());

    let app = app.restart_after(Duration::from_hours(7 * 24)).await;
    pass_until(&app, &mut [], "/v1/deliveries", 0).await;
}

#[tokio::test]
async fn a_secret_is_shown_once_a_url_never_and_a_preview_sends_nothing() {
    let (app, receiver) = (server(&[]).await, Receiver::http());
    let fields = json!({ "url": receiver.url("/private-path") });
    let mut shown = app.post("/v1/webhooks?dryRun=true", fields.clone()).await.text();
    let created = app.post("/v1/webhooks", fields).await.ok();
    let path = format!("/v1/webhooks/{}", text(&created["id"]));
    assert_eq!(created["origin"], receiver.origin);
    app.post(&format!("{path}/test?dryRun=true"), json!({})).await.ok();
    assert!(list(&app, "/v1/deliveries").await.is_empty());

    let rotated = app.post(&format!("{path}/secret"), json!({})).await.ok();
    let signers = async |number| {
        app.post(&format!("{path}/test"), json!({})).await.ok();
        let post = receiver.post("/private-path", number).await;
        [&created, &rotated].map(|with| post.is_signed_by(text(&with["secret"])))
    };
    assert_eq!(signers(1).await, [true, true]);
    app.clock.advance(Duration::from_hours(24));
    assert_eq!(signers(2).await, [false, true]);

    receiver.answer("/private-path", 307);
    let redirected = app.post(&format!("{path}/test"), json!({})).await.ok();
    assert!(redirected["status"] == "failed" && text(&redirected["error"]).contains("redirects are not followed"));
    assert!(receiver.posts("/moved").is_empty());
    for url in ["private-path", "ftp://127.0.0.1/private-path", &receiver.url(&"/private-path".repeat(200))] {
        shown += &app.patch(&path, json!({ "url": url })).await.problem(400, "invalid_input").to_string();
    }
    for list in ["/v1/webhooks", "/v1/deliveries", "/v1/audit"] {
        shown += &app.get(list).await.ok().to_string();
    }
    shown += &app.delete(&path).await.ok().to_string();
    assert!(!shown.contains("whsec_") && !shown.contains("private-path"), "{shown}");
}

#[tokio::test]
async fn a_private_address_gets_nothing_unless_the_operator_allows_it() {
    let (app, receiver) = (TestApp::start().await, Receiver::http());
    app.post("/v1/webhooks", json!({ "url": receiver.url("/") })).await.problem(403, "permission_denied");
    let by_name = json!({ "url": receiver.url("/").replace("127.0.0.1", "localhost") });
    let id = app.post("/v1/webhooks", by_name).await.id();
    let test = app.post(&format!("/v1/webhooks/{id}/test"), json!({})).await.ok();
    assert!(text(&test["error"]).contains("--allow-fetch") && receiver.posts("/").is_empty(), "{test}");
}

#[tokio::test]
async fn a_display_that_goes_and_returns_is_two_events_of_one_outage() {
    let (app, receiver) = (server(&[]).await, Receiver::http());
    let wish = json!({ "url": receiver.url("/"), "events": ["display.offline", "display.online"] });
    app.post("/v1/webhooks", wish).await.ok();
    let (mut lobby, display) = screen(&app, "Lobby", None).await;
    pass_until(&app, &mut [], "/v1/deliveries?status=delivered", 1).await;
    pass_until(&app, &mut [&mut lobby], "/v1/deliveries?status=delivered", 2).await;
    let outage = list(&app, "/v1/outages").await.remove(0);
    for (number, status) in [(1, "offline"), (2, "online")] {
        let event = receiver.post("/", number).await.body;
        let told =
            json!([event["type"], event["data"]["displayId"], event["data"]["status"], event["data"]["outageId"]]);
        assert_eq!(told, json!([format!("display.{status}"), display, status, outage["id"]]));
    }
}
