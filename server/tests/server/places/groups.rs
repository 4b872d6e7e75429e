//! Groups, as targets and in audiences.

use placard_program::LevelKind;
use serde_json::json;

use super::{campaign, display, has_news, level, location};
use crate::{api::each, app::TestApp, samples::plain, screen::Screen};

#[tokio::test]
async fn a_group_is_a_target_and_a_filter_and_its_displays_list_it() {
    let app = TestApp::start().await;
    let [a, b, c] = [display(&app, "A", None).await, display(&app, "B", None).await, display(&app, "C", None).await];
    let group = app.post("/v1/groups", json!({ "name": "Tills", "displayIds": [a, b, a] })).await.id();
    let (path, scene) = (format!("/v1/groups/{group}"), app.scene("Menu", plain("red")).await);
    let assign = json!({ "groupId": group, "contentId": scene });
    assert_eq!(app.confirm("set_program", assign.clone()).await.result()["displayCount"], 2);
    assert_eq!(app.confirm("set_program", assign.clone()).await.ok()["replayed"], true);

    app.patch(&path, json!({ "name": "Counters", "add": [c], "expectedVersion": 1 })).await.ok();
    assert_eq!(app.confirm("set_program", assign).await.result()["displayCount"], 3);
    app.patch(&path, json!({ "remove": [a], "expectedVersion": 1 })).await.problem(409, "version_conflict");
    app.patch(&path, json!({ "remove": [a], "add": [a] })).await.problem(400, "invalid_input");
    app.patch(&path, json!({ "remove": [a, "dsp_typo"] })).await.problem(404, "not_found");
    assert_eq!(app.patch(&path, json!({ "remove": [a] })).await.ok()["displayCount"], 2);

    assert_eq!(app.get(&path).await.ok()["displayIds"], json!([b, c]));
    assert_eq!(each(&app.get(&format!("/v1/displays?groupId={group}")).await.ok()["items"], "name"), ["C", "B"]);
    assert_eq!(app.display(&b).await["groups"], json!([{ "id": group, "name": "Counters" }]));
    assert_eq!(each(&app.get("/v1/groups?query=COUNT").await.ok()["items"], "id"), [&*group]);
    app.delete(&path).await.ok();
    assert_eq!(app.display(&b).await["groups"], json!([]));
}

#[tokio::test]
async fn only_displays_that_join_or_leave_get_a_new_program_and_a_campaign_keeps_its_group() {
    let app = TestApp::start().await;
    let (mut stayer, stays) = Screen::paired(&app, json!({ "name": "Stays" })).await;
    let (mut joiner, joins) = Screen::paired(&app, json!({ "name": "Joins" })).await;
    let group = app.post("/v1/groups", json!({ "name": "Tills", "displayIds": [stays] })).await.id();
    let (path, sale) = (format!("/v1/groups/{group}"), campaign(&app, "Sale", json!({ "groupIds": [group] })).await);
    assert_eq!((level(&mut stayer).await, level(&mut joiner).await), (LevelKind::Campaign, LevelKind::None));

    app.patch(&path, json!({ "displayIds": [stays, joins] })).await.ok();
    assert_eq!((has_news(&mut stayer).await, has_news(&mut joiner).await), (false, true));
    assert_eq!(level(&mut joiner).await, LevelKind::Campaign);
    app.patch(&path, json!({ "displayIds": [] })).await.ok();
    assert!(has_news(&mut stayer).await);
    assert_eq!((level(&mut stayer).await, level(&mut joiner).await), (LevelKind::None, LevelKind::None));
    assert_eq!(each(&app.delete(&path).await.problem(422, "validation_failed")["inTheWay"], "id"), [&*sale]);
}

#[tokio::test]
async fn a_pinned_key_sees_and_changes_only_its_own_members() {
    let app = TestApp::start().await;
    let store = location(&app, "Store", None).await;
    let (ours, theirs) = (display(&app, "Ours", Some(&store)).await, display(&app, "Theirs", None).await);
    let group = app.post("/v1/groups", json!({ "name": "Tills", "displayIds": [theirs] })).await.id();
    let (path, pinned) = (format!("/v1/groups/{group}"), app.new_key("manage", Some(&store)).await);

    app.patch(&path, json!({ "add": [ours] })).await.ok();
    assert_eq!(pinned.get(&path).await.ok()["displayIds"], json!([ours]));
    assert_eq!(pinned.post("/v1/displays/suspend", json!({ "groupId": group })).await.ok()["displayCount"], 1);
    pinned.patch(&path, json!({ "remove": [theirs] })).await.problem(404, "not_found");
    pinned.patch(&path, json!({ "displayIds": [ours] })).await.problem(403, "permission_denied");
    pinned.patch(&path, json!({ "name": "Mine" })).await.problem(403, "permission_denied");
    pinned.delete(&path).await.problem(403, "permission_denied");
    assert_eq!(app.get(&path).await.ok()["displayIds"], json!([ours, theirs]));
}
