//! Alerts, and the ways of being told: notification rules, webhooks and MCP events.

mod conditions;
mod notifications;
mod receiver;
mod screenshots;
mod subscriptions;
mod webhooks;

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    api::Api,
    app::{TestApp, eventually},
    screen::Screen,
};

/// Less than a display may be silent for, so one that checks in at each step stays online.
const STEP: Duration = Duration::from_secs(10);

/// A server on which a condition must last for 20 s, and which may post to this machine.
async fn server(options: &[&str]) -> TestApp {
    let usual = ["--alert-after-seconds", "20", "--allow-fetch", "127.0.0.1/32", "--credential-rate", "100000"];
    TestApp::with(&[&usual, options].concat()).await
}

async fn screen(app: &Api, name: &str, location: Option<&str>) -> (Screen, String) {
    Screen::paired(app, json!({ "name": name, "locationId": location })).await
}

async fn location(app: &Api, name: &str) -> String {
    app.post("/v1/locations", json!({ "name": name })).await.id()
}

async fn list(api: &Api, path: &str) -> Vec<Value> {
    serde_json::from_value(api.get(path).await.ok()["items"].take()).unwrap()
}

/// Lets time pass, with these screens checking in, until a list has this many items.
async fn pass_until(app: &TestApp, screens: &mut [&mut Screen], path: &str, count: usize) -> Vec<Value> {
    check_in(screens).await;
    eventually(&format!("{count} of {path}"), async || {
        let items = list(app, path).await;
        if items.len() == count {
            return Some(items);
        }
        app.clock.advance(STEP);
        check_in(screens).await;
        None
    })
    .await
}

async fn check_in(screens: &mut [&mut Screen]) {
    for screen in screens {
        screen.check_in().await;
    }
}

const OPEN: &str = "/v1/alerts?status=open&limit=1000";

async fn open_alerts(app: &TestApp, screens: &mut [&mut Screen], count: usize) -> Vec<Value> {
    pass_until(app, screens, OPEN, count).await
}

/// Lets time pass until the watcher has opened and closed an alert that is too slight for a rule. Whatever was as due
/// as that has happened by then.
async fn settle(app: &TestApp, screens: &mut [&mut Screen]) {
    let display = app.post("/v1/web-displays", json!({ "name": "Passing" })).await.id();
    let group = app.post("/v1/groups", json!({ "name": "Passing", "displayIds": [display] })).await.id();
    app.delete(&format!("/v1/displays/{display}")).await.ok();
    pass_until(app, screens, &format!("{OPEN}&kind=empty_group&query=Passing"), 1).await;
    app.delete(&format!("/v1/groups/{group}")).await.ok();
    pass_until(app, screens, &format!("{OPEN}&kind=empty_group&query=Passing"), 0).await;
}
