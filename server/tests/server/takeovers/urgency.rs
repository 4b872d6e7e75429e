//! An emergency gets through when ordinary requests do not.

use serde_json::json;

use super::{end, template, trigger, winner};
use crate::{
    api::{Api, text},
    app::TestApp,
    screen::Screen,
};

async fn spend_budget(api: &Api) {
    for _ in 0..200 {
        if api.get("/v1/me").await.status == 429 {
            return;
        }
    }
    panic!("requests are not limited");
}

#[tokio::test]
async fn an_emergency_is_found_started_and_ended_when_the_ordinary_budgets_are_spent() {
    for budget in ["--credential-rate", "--organization-rate"] {
        let app = TestApp::with(&[budget, "1"]).await;
        let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
        spend_budget(&app).await;
        let fire = template(&app, "Fire").await;
        let id = trigger(&app, &fire, json!({})).await.id();
        assert_eq!(winner(&mut screen).await.0, id);
        end(&app, &id).await.ok();

        app.tool("list_takeovers", json!({})).await.ok();
        assert_eq!(app.tool("trigger_emergency", json!({ "templateId": fire })).await.ok()["status"], "preview");
        let id = app.confirm("trigger_emergency", json!({ "templateId": fire })).await.result()["id"].take();
        assert_eq!(winner(&mut screen).await.0, id);
        app.confirm("end_takeover", json!({ "takeoverId": id })).await.result();
        assert_eq!(winner(&mut screen).await.1, "standby");

        spend_budget(&app).await;
        let post = json!({ "name": "quick_post", "arguments": { "all": true, "headline": "trigger_emergency" } });
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": post });
        app.post("/mcp", call).await.problem(429, "rate_limited");
    }
}

#[tokio::test]
async fn watching_an_emergency_too_closely_does_not_use_up_the_means_to_end_it() {
    let app = TestApp::with(&["--credential-rate", "1", "--emergency-rate", "2"]).await;
    let id = trigger(&app, &template(&app, "Fire").await, json!({})).await.id();
    let mut replies = Vec::new();
    for _ in 0..10 {
        replies.push(app.get("/v1/takeovers").await);
    }
    let refusal = replies.iter().find(|reply| reply.status != 200).unwrap().problem(429, "rate_limited");
    assert!(text(&refusal["detail"]).contains("2 emergency requests"));
    end(&app, &id).await.ok();
}
