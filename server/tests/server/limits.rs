//! Past a limit, the refusal names it.

use reqwest::{Body, Method};
use serde_json::json;

use crate::{
    api::{Api, Reply, each, text},
    app::TestApp,
    samples::{plain, showing},
    screen::Screen,
};

/// Asks until the server refuses, and gives the refusal's words.
async fn exhaust(api: &Api) -> String {
    for _ in 0..200 {
        let reply = api.get("/v1/me").await;
        if reply.status != 200 {
            assert!((1..=61).contains(&reply.header("retry-after").parse::<u32>().unwrap()));
            return text(&reply.problem(429, "rate_limited")["detail"]).into();
        }
    }
    panic!("requests are not limited");
}

#[tokio::test]
async fn a_credential_that_asks_too_often_holds_up_no_other_and_no_screen() {
    let app = TestApp::with(&["--credential-rate", "2"]).await;
    let (other, (mut browser, _)) = (app.new_key("read", None).await, Screen::connected(&app, None).await);
    assert!(exhaust(&app).await.contains("2 requests a minute for one credential"));
    app.post("/mcp", json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" })).await.problem(429, "rate_limited");
    other.get("/v1/me").await.ok();
    browser.program().await;
}

#[tokio::test]
async fn an_organization_that_asks_too_often_holds_up_no_other() {
    let app = TestApp::with(&["--organization-rate", "2"]).await;
    let other = app.new_key("read", None).await;
    assert!(exhaust(&app).await.contains("for one organization"));
    other.get("/v1/me").await.problem(429, "rate_limited");
    app.neighbour.get("/v1/me").await.ok();
}

#[tokio::test]
async fn a_request_that_is_too_large_is_refused_whether_or_not_it_tells_its_length() {
    let app = TestApp::with(&["--max-request-bytes", "1000"]).await;
    let body = json!({ "name": "x".repeat(1000) }).to_string();
    for path in ["/v1/scenes", "/mcp"] {
        let chunks = futures::stream::iter([std::io::Result::Ok(body.clone())]);
        for body in [Body::from(body.clone()), Body::wrap_stream(chunks)] {
            let reply = Reply::to(app.request(Method::POST, path).body(body)).await;
            assert_eq!(reply.problem(413, "too_large")["limit"], 1000);
        }
    }
}

#[tokio::test]
async fn a_scene_has_at_most_500_widgets_and_8192_pixels_a_side() {
    let app = TestApp::start().await;
    let widget = showing("shape", json!({ "shape": "rect" }))["widgets"][0].take();
    let create = async |widgets: usize, width: u32| {
        let document = json!({ "canvas": { "width": width, "height": 360 }, "widgets": vec![&widget; widgets] });
        app.post("/v1/scenes", json!({ "name": "Large", "document": document })).await
    };
    create(500, 8192).await.ok();
    for (reply, limit) in [(create(501, 640).await, "500"), (create(1, 8193).await, "8192")] {
        let findings = reply.problem(422, "validation_failed")["findings"].take();
        assert!(text(each(&findings, "message")[0]).replace(',', "").contains(limit), "{findings}");
    }
    for width in [8193, u32::MAX] {
        let render = app.post("/v1/renders", json!({ "document": plain("red"), "width": width })).await;
        assert!(text(&render.problem(413, "too_large")["detail"]).contains("8192"));
    }
}

#[tokio::test]
async fn a_tool_that_runs_too_long_is_a_timeout() {
    let app = TestApp::with(&["--max-tool-seconds", "1"]).await;
    let (_silent, display) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let failure = app.tool("capture_screenshot", json!({ "displayId": display })).await.failure("timeout");
    assert!(text(&failure["message"]).contains("1 s"));
}
