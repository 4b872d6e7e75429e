//! Emergency templates, and the pictures that screens hold for them.

use placard_scene::Size;
use serde_json::json;

use super::{blobs, end, template, trigger, winner_at, words_on};
use crate::{
    api::each,
    app::TestApp,
    samples::{BLUE, plain, png},
    screen::Screen,
};

#[tokio::test]
async fn every_organization_has_three_templates_of_its_own() {
    let app = TestApp::start().await.restart().await;
    for owner in [&app.owner, &app.neighbour] {
        let list = owner.tool("list_takeovers", json!({})).await.ok();
        assert_eq!(each(&list["templates"], "name"), ["Lockdown", "Fire", "Severe weather"]);
    }
    trigger(&app, &template(&app.neighbour, "Fire").await, json!({})).await.problem(404, "not_found");
}

#[tokio::test]
async fn an_emergency_without_a_message_needs_no_file_that_a_screen_lacks() {
    let app = TestApp::start().await;
    let usual = app.scene("Usual", plain("red")).await;
    let (mut player, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": usual })).await;
    let (mut browser, _) = Screen::connected(&app, Some(&usual)).await;
    let map = app.media("Map", png(16, 9, BLUE)).await;
    let custom = json!({ "name": "Leak", "headline": "تسرب غاز", "body": "Go outside 🚪", "contentId": map });
    app.post("/v1/emergency-templates", custom).await.ok();

    for screen in [&mut player, &mut browser] {
        let before = screen.program().await;
        let reserves = before.reserves.iter().flat_map(|name| before.contents[name].source.blobs());
        let held: Vec<_> = reserves.map(|blob| blob.hash).collect();
        for name in ["Lockdown", "Fire", "weather", "Leak"] {
            let emergency = trigger(&app, &template(&app, name).await, json!({})).await.id();
            let answer = screen.check_in().await;
            let during = answer.program.unwrap();
            let (level, content) = winner_at(&during, answer.server_time_ms);
            let needed = during.contents[&content].source.blobs();
            assert!(level == emergency && !needed.is_empty() && needed.iter().all(|blob| held.contains(&blob.hash)));
            assert_eq!(blobs(&during), blobs(&before), "{name}");
            end(&app, &emergency).await.ok();
        }
    }
}

#[tokio::test]
async fn browsers_of_nearly_one_shape_share_the_ready_made_pictures_which_are_small() {
    let app = TestApp::start().await;
    let mut all = Vec::new();
    for (owner, size) in [(&app.owner, Size::new(1280, 720)), (&app.neighbour, Size::new(1270, 700))] {
        let (mut browser, _) = Screen::connected(owner, None).await;
        browser.report.capabilities.size = size;
        let program = browser.program().await;
        all.push(program.reserves.iter().flat_map(|name| program.contents[name].source.blobs()).collect::<Vec<_>>());
    }
    assert!(all[0].len() == 3 && all[0] == all[1]);
    assert!(all[0].iter().all(|blob| blob.bytes < 100_000), "{all:?}");
}

#[tokio::test]
async fn a_template_is_created_changed_and_deleted_and_its_screens_follow() {
    let app = TestApp::start().await;
    let (mut lab, _) = Screen::paired(&app, json!({ "name": "Lab", "tags": ["lab"] })).await;
    let (mut shop, _) = Screen::paired(&app, json!({ "name": "Shop", "tags": ["shop"] })).await;
    let fields = json!({ "name": "Spill", "body": "Keep out", "color": "teal", "scope": { "tags": ["Lab"] } });
    let id = app.post("/v1/emergency-templates", fields).await.id();
    let path = format!("/v1/emergency-templates/{id}");
    assert_eq!((lab.program().await.reserves.len(), shop.program().await.reserves.len()), (4, 3));

    let change = json!({ "name": "Leak", "scope": { "tags": ["shop"] }, "clear": ["body"], "expectedVersion": 1 });
    let preview = app.patch(&format!("{path}?dryRun=true"), change.clone()).await.ok();
    assert_eq!(preview["effect"]["displays"]["count"], 2);
    app.patch(&path, change.clone()).await.ok();
    app.patch(&path, change).await.problem(409, "version_conflict");
    let read = app.get(&path).await.ok();
    assert_eq!((&read["scope"], &read["color"]), (&json!({ "tags": ["shop"] }), &json!("#008080")));
    assert_eq!((lab.program().await.reserves.len(), shop.program().await.reserves.len()), (3, 4));
    assert_eq!(each(&app.get("/v1/emergency-templates?query=lea").await.ok()["items"], "version"), [2]);
    trigger(&app, &id, json!({})).await.ok();
    assert_eq!(words_on(&mut shop).await, ["Leak"]);

    for wrong in [json!({ "graphicId": "none-such" }), json!({ "color": "reddish" }), json!({ "severity": "bad" })] {
        app.patch(&path, wrong).await.problem(400, "invalid_input");
    }
    app.patch(&path, json!({ "contentId": app.draft("Draft", plain("red")).await }))
        .await
        .problem(422, "validation_failed");
    assert_eq!(app.delete(&format!("{path}?dryRun=true")).await.ok()["effect"]["displays"]["count"], 1);
    app.delete(&path).await.ok();
    app.get(&path).await.problem(404, "not_found");
    assert_eq!(shop.program().await.reserves.len(), 3);
}
