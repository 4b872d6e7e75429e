//! Deleted objects wait for 30 days, and come back with their uses. Also what there is to tidy up.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, each, text},
    app::{TestApp, eventually},
    samples::{self, RED},
    screen::{Screen, first_content},
};

const DAY: Duration = Duration::from_hours(24);

async fn restore(api: &Api, id: &str) -> Reply {
    api.post(&format!("/v1/recycle-bin/{id}/restore"), json!({})).await
}

async fn binned(api: &Api) -> Value {
    api.get("/v1/recycle-bin").await.ok()["items"].take()
}

async fn playlist(api: &Api, name: &str, content: &str) -> String {
    api.post("/v1/playlists", json!({ "name": name, "items": [{ "contentId": content }] })).await.id()
}

#[tokio::test]
async fn each_kind_of_content_says_what_uses_it_and_comes_back_on_screen_as_it_was() {
    let app = TestApp::start().await;
    let fallback = app.scene("Fallback", samples::plain("black")).await;
    let scene = app.scene("Menu", samples::plain("red")).await;
    app.repaint(&scene, "blue", 1).await.ok();
    let photo = app.media("Photo", samples::png(8, 8, RED)).await;
    let items = json!([{ "contentId": scene, "durationSeconds": 7 }]);
    let list = app.post("/v1/playlists", json!({ "name": "Loop", "items": items })).await.id();
    let (mut screen, display) = Screen::paired(&app, json!({ "name": "TV", "contentId": fallback })).await;

    for (route, content, shown) in [("scenes", &scene, &scene), ("media", &photo, &photo), ("playlists", &list, &scene)]
    {
        let entries = json!([{ "contentId": content, "rule": {} }]);
        let schedule = app.post("/v1/schedules", json!({ "name": "Day", "entries": entries })).await.id();
        app.assign(&display, &schedule).await.ok();
        for (route, id, user) in [(route, content, "Day"), ("schedules", &schedule, "TV")] {
            let path = format!("/v1/{route}/{id}");
            let before = app.get(&path).await.ok();
            let effect = app.delete(&format!("{path}?dryRun=true")).await.ok()["effect"].take();
            assert!(text(&effect["warnings"][0]).contains(user), "{effect}");
            assert_eq!((&effect["displays"]["count"], binned(&app).await), (&json!(1), json!([])));

            assert!(each(&app.delete(&path).await.ok()["uses"]["items"], "name").contains(&&json!(user)));
            app.get(&path).await.problem(404, "not_found");
            assert_eq!(screen.playing().await.0, fallback);
            let bin = binned(&app).await;
            assert_eq!((each(&bin, "objectId"), &bin[0]["deletedBy"]), (vec![&json!(id)], &json!("Owner")));
            restore(&app.neighbour, id).await.problem(404, "not_found");

            let news = screen.hold(&app, &display).await;
            restore(&app, id).await.ok();
            assert_eq!(&first_content(&news.await.unwrap()).0, shown);
            let mut after = app.get(&path).await.ok();
            for moving in ["localTime"].into_iter().chain((route == "media").then_some("version")) {
                after.get_mut(moving).into_iter().for_each(|value| *value = before[moving].clone());
            }
            assert_eq!(after, before);
            restore(&app, id).await.problem(404, "not_found");
        }
    }
}

#[tokio::test]
async fn a_display_comes_back_with_its_screen_program_tags_and_groups() {
    let app = TestApp::with(&["--seats", "1"]).await;
    let scene = app.scene("Menu", samples::plain("red")).await;
    let (mut screen, id) = Screen::paired(&app, json!({ "name": "TV", "contentId": scene, "tags": ["menu"] })).await;
    app.post("/v1/groups", json!({ "name": "Counter", "displayIds": [id] })).await.ok();
    let path = format!("/v1/displays/{id}");
    let preview = app.delete(&format!("{path}?dryRun=true")).await.ok();
    assert!(text(&preview["effect"]["warnings"][0]).contains("Counter"), "{preview}");
    app.delete(&path).await.ok();

    let other = app.post("/v1/web-displays", json!({ "name": "Other" })).await.id();
    restore(&app, &id).await.problem(409, "no_seat_available");
    app.delete(&format!("/v1/displays/{other}")).await.ok();

    let code = screen.code().await;
    restore(&app, &id).await.ok();
    assert_eq!(screen.playing().await.0, scene);
    let display = app.display(&id).await;
    assert_eq!((&display["tags"], &display["groups"][0]["name"]), (&json!(["menu"]), &json!("Counter")));
    assert_ne!(app.post("/v1/displays/pair", json!({ "name": "Twin", "code": code })).await.status, 200);
}

#[tokio::test]
async fn a_display_comes_back_without_what_has_gone_or_been_taken_meanwhile() {
    let app = TestApp::start().await;
    let shop = app.post("/v1/locations", json!({ "name": "Shop" })).await.id();
    let (mut screen, id) = Screen::paired(&app, json!({ "name": "Left", "locationId": shop })).await;
    let at = |display: &str| json!([{ "displayId": display, "column": 1, "row": 1 }]);
    let wall = app.post("/v1/walls", json!({ "name": "Wall", "columns": 2, "rows": 1, "places": at(&id) })).await.id();
    let (path, wall) = (format!("/v1/displays/{id}"), format!("/v1/walls/{wall}"));

    app.delete(&path).await.ok();
    app.patch(&wall, json!({ "columns": 4 })).await.ok();
    restore(&app, &id).await.ok();
    assert_eq!(app.display(&id).await["crop"]["w"], 0.25);

    app.delete(&path).await.ok();
    app.delete(&format!("/v1/locations/{shop}")).await.ok();
    let heir = app.post("/v1/displays/pair", json!({ "name": "Heir", "code": screen.code().await })).await.id();
    app.patch(&wall, json!({ "places": at(&heir) })).await.ok();
    let preview = app.post(&format!("/v1/recycle-bin/{id}/restore?dryRun=true"), json!({})).await.ok();
    assert_eq!(preview["effect"]["warnings"].as_array().unwrap().len(), 3, "{preview}");
    restore(&app, &id).await.ok();
    let display = app.display(&id).await;
    assert_eq!(json!([display["locationId"], display["crop"], display["groups"]]), json!([null, null, []]));
    screen.check_in().await;
    assert_eq!(app.display(&heir).await["status"], "online");
}

#[tokio::test]
async fn a_playlist_that_would_now_hold_itself_stays_in_the_bin() {
    let app = TestApp::start().await;
    let inner = playlist(&app, "Inner", &app.scene("Menu", samples::plain("red")).await).await;
    let middle = playlist(&app, "Middle", &inner).await;
    let outer = playlist(&app, "Outer", &middle).await;
    app.delete(&format!("/v1/playlists/{middle}")).await.ok();
    app.patch(&format!("/v1/playlists/{inner}"), json!({ "append": [{ "contentId": outer }] })).await.ok();
    assert!(text(&restore(&app, &middle).await.problem(422, "validation_failed")["detail"]).contains("hold itself"));
    assert_eq!(each(&binned(&app).await, "name"), ["Middle"]);
}

#[tokio::test]
async fn files_outlast_29_days_in_the_bin_and_leave_the_disk_after_30() {
    let mut app = TestApp::start().await;
    let kept = samples::png(8, 8, RED);
    let lost = samples::png(9, 9, RED);
    let (first, second) = (app.media("Kept", kept.clone()).await, app.media("Lost", lost.clone()).await);
    for id in [&first, &second] {
        app.delete(&format!("/v1/media/{id}")).await.ok();
    }
    let is_stored = |app: &TestApp, file: &[u8]| {
        let name = placard_program::BlobHash::of(file).to_string();
        app.files().iter().any(|path| path.ends_with(&name))
    };
    app.clock.advance(29 * DAY);
    app = app.restart().await;
    restore(&app, &first).await.ok();
    app.clock.advance(DAY);
    restore(&app, &second).await.problem(404, "not_found");
    app.clock.advance(DAY);
    app = app.restart().await;
    eventually("the file to go", async || (!is_stored(&app, &lost)).then_some(())).await;
    assert_eq!(app.get(&format!("/v1/media/{first}/file")).await.body, kept);
}

#[tokio::test]
async fn the_bin_keeps_to_a_credentials_areas_and_location() {
    let app = TestApp::start().await;
    let shop = app.post("/v1/locations", json!({ "name": "Shop" })).await.id();
    let scene = app.scene("Menu", samples::plain("red")).await;
    let mut displays = Vec::new();
    for fields in [json!({ "name": "Here", "locationId": shop }), json!({ "name": "Elsewhere", "contentId": scene })] {
        displays.push(app.post("/v1/web-displays", fields).await.id());
    }
    app.delete(&format!("/v1/scenes/{scene}")).await.ok();
    let pinned = app.new_key("manage", Some(&shop)).await;
    restore(&pinned, &scene).await.problem(403, "permission_denied");
    for display in &displays {
        app.delete(&format!("/v1/displays/{display}")).await.ok();
    }
    assert_eq!(each(&binned(&pinned).await, "name"), ["Here", "Menu"]);
    restore(&pinned, &displays[1]).await.problem(404, "not_found");

    let key = app.post("/v1/keys", json!({ "name": "Designer", "level": "manage", "areas": ["scenes"] })).await.ok();
    let designer = app.with_key(text(&key["key"]));
    assert_eq!(each(&binned(&designer).await, "name"), ["Menu"]);
    restore(&designer, &displays[0]).await.problem(403, "permission_denied");
    app.delete(&format!("/v1/recycle-bin/{scene}")).await.ok();
    restore(&designer, &scene).await.problem(404, "not_found");
}

#[tokio::test]
async fn an_item_that_was_deleted_while_it_waited_for_its_file_comes_back_as_failed() {
    let app = TestApp::start().await;
    let link = app.post("/v1/media/upload-urls", json!({ "name": "Late" })).await.ok();
    let path = format!("/v1/media/{}", text(&link["mediaId"]));
    app.delete(&path).await.ok();
    restore(&app, text(&link["mediaId"])).await.ok();
    assert_eq!(app.get(&path).await.ok()["state"], "failed");
    assert_eq!(Reply::to(app.http.put(text(&link["uploadUrl"])).body(samples::png(8, 8, RED))).await.status, 404);
}

#[tokio::test]
async fn hygiene_counts_what_the_lists_that_it_names_hold() {
    let app = TestApp::start().await;
    assert_eq!(app.tool("get_hygiene", json!({})).await.ok()["summary"], "Nothing needs tidying.");
    let (used, sale) =
        (app.media("Used", samples::png(8, 8, RED)).await, app.scene("Sale", samples::plain("red")).await);
    app.media("Spare", samples::png(9, 9, RED)).await;
    app.scene("Forgotten", samples::plain("red")).await;
    app.draft("Draft", samples::plain("red")).await;
    Screen::paired(&app, json!({ "name": "Silent", "contentId": used })).await;
    app.post("/v1/web-displays", json!({ "name": "Empty" })).await.ok();
    app.post("/v1/web-displays", json!({ "name": "Window", "tags": ["window"] })).await.ok();
    app.post("/v1/campaigns", json!({ "name": "Sale", "contentId": sale, "audience": { "tags": ["window"] } }))
        .await
        .ok();
    assert_eq!(app.tool("get_hygiene", json!({})).await.ok()["silentDisplays"]["count"], 0);

    app.clock.advance(8 * DAY);
    let hygiene = app.tool("get_hygiene", json!({})).await.ok();
    for (field, name) in [
        ("unusedMedia", "Spare"),
        ("unassignedScenes", "Forgotten"),
        ("displaysWithoutProgram", "Empty"),
        ("silentDisplays", "Silent"),
    ] {
        let listed = app.tool(text(&hygiene[field]["tool"]), hygiene[field]["input"].clone()).await.ok();
        assert_eq!((each(&listed["items"], "name"), &hygiene[field]["count"]), (vec![&json!(name)], &json!(1)));
    }
}
