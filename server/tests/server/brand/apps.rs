//! Apps are installed per organization, which also has a locale.

use serde_json::json;

use super::{drawn, scene_on};
use crate::{
    api::{each, text},
    app::TestApp,
    samples::{middle, plain, showing},
    screen::Screen,
};

#[tokio::test]
async fn a_widget_of_an_uninstalled_app_is_saved_and_reported_and_does_not_play() {
    let app = TestApp::start().await;
    let document = showing("date", json!({ "backgroundColor": "black", "color": "#000001" }));
    let scene = app.scene("Today", document.clone()).await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    Screen::paired(&app, json!({ "name": "Hall", "contentId": app.scene("Other", plain("red")).await })).await;
    let (mut browser, _) = Screen::connected(&app, Some(&scene)).await;
    let pictures = async |browser: &mut Screen| json!(browser.program().await.contents);
    let with_date = pictures(&mut browser).await;
    let is_white = async || middle(&app.tool("render_scene", json!({ "sceneId": scene })).await.image()) == [255; 3];
    assert!(each(&app.get("/v1/apps").await.ok()["items"], "installed").iter().all(|installed| *installed == true));

    let preview = app.post("/v1/apps/date/uninstall?dryRun=true", json!({})).await.ok();
    assert_eq!(preview["effect"]["displays"]["count"], 2, "{preview}");
    assert!(!is_white().await);
    assert_eq!(app.post("/v1/apps/date/uninstall", json!({})).await.ok()["installed"], false);
    assert!(drawn(&scene_on(&mut screen).await).is_empty() && is_white().await);
    assert_ne!(pictures(&mut browser).await, with_date);

    let missing = |widgets: serde_json::Value| {
        let missing = widgets["items"].as_array().unwrap().iter().filter(|widget| widget["installed"] == false);
        missing.map(|widget| text(&widget["widgetType"]).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(missing(app.get("/v1/widgets").await.ok()), ["date"]);
    assert!(missing(app.neighbour.get("/v1/widgets").await.ok()).is_empty());
    let saved = app.post("/v1/scenes", json!({ "name": "Another", "document": document })).await.ok();
    assert_eq!(saved["findings"][0]["type"], "AppNotInstalled");
    assert_eq!(app.get(&format!("/v1/scenes/{scene}")).await.ok()["openIssues"][0]["type"], "AppNotInstalled");

    app.post("/v1/apps/date/install", json!({})).await.ok();
    assert_eq!(drawn(&scene_on(&mut screen).await), ["date"]);
}

#[tokio::test]
async fn core_stays_and_a_wrong_app_gets_the_nearest() {
    let app = TestApp::start().await;
    app.post("/v1/apps/core/uninstall", json!({})).await.problem(400, "invalid_input");
    let refusal = app.post("/v1/apps/dates/uninstall", json!({})).await.problem(404, "not_found");
    assert!(text(&refusal["hint"]).contains("\"date\""), "{refusal}");
    let site = app.post("/v1/locations", json!({ "name": "Site" })).await.id();
    let pinned = app.new_key("manage", Some(&site)).await;
    pinned.post("/v1/apps/date/uninstall", json!({})).await.problem(403, "permission_denied");
}

#[tokio::test]
async fn a_new_locale_renews_the_displays() {
    let app = TestApp::start().await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let before = screen.check_in().await.revision;
    app.patch("/v1/organization", json!({ "locale": "not a locale" })).await.problem(400, "invalid_input");
    app.patch("/v1/organization", json!({ "locale": "gsw_CH" })).await.ok();
    assert_eq!(app.get("/v1/me").await.ok()["organization"]["locale"], "gsw-CH");
    assert_ne!(screen.check_in().await.revision, before);
}
