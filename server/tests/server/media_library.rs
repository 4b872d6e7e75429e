//! Finding, changing and losing media, and what that does to scenes and screens.

use std::{collections::BTreeSet, time::Duration};

use placard_program::{BlobHash, Program, Source};
use serde_json::{Value, json};

use crate::{
    api::{Api, each, text},
    app::{TestApp, eventually},
    media_files::{ended, preview, red_then_blue, replace},
    samples::{self, BLUE, RED, middle, showing},
    screen::{Screen, first_content, own_contents},
};

async fn names(api: &Api, query: &str) -> String {
    let page = api.get(&format!("/v1/media?{query}")).await.ok();
    let names: BTreeSet<_> = each(&page["items"], "name").into_iter().map(text).collect();
    assert_eq!(page["total"], names.len());
    Vec::from_iter(names).join(" ")
}

async fn update(api: &Api, id: &str, fields: Value) -> Value {
    api.patch(&format!("/v1/media/{id}"), fields).await.ok()
}

fn hashes(program: &Program) -> Vec<BlobHash> {
    own_contents(program).flat_map(|content| content.source.blobs()).map(|blob| blob.hash).collect()
}

#[tokio::test]
async fn items_are_found_by_name_kind_folder_tag_and_use() {
    let app = TestApp::start().await;
    let soup = app.media("Soup", samples::png(8, 8, RED)).await;
    let salad = app.media("Salad", samples::png(8, 8, BLUE)).await;
    let tour = app.media("Tour", red_then_blue("320x180", "")).await;
    update(&app, &soup, json!({ "folder": " Menüs \\ Winter/", "tags": ["Hot", "food"] })).await;
    update(&app, &salad, json!({ "folder": "MENÜS", "tags": ["Food"] })).await;
    update(&app, &tour, json!({ "folder": "Menüs 2" })).await;
    let scene = app.draft("Lunch", showing("image", json!({ "mediaId": soup }))).await;

    let cases = [
        ("query=sA", "Salad"),
        ("kind=video", "Tour"),
        ("folder=menüs", "Salad Soup"),
        ("folder=Menüs/winter", "Soup"),
        ("tag=FOOD", "Salad Soup"),
        ("tag=food&unused=true", "Salad"),
        ("unused=false", "Soup"),
        ("state=failed", ""),
        ("state=ready&kind=image", "Salad Soup"),
    ];
    for (query, expected) in cases {
        assert_eq!(names(&app, query).await, expected, "{query}");
    }
    assert_eq!(
        ended(&app, &soup).await["uses"]["items"],
        json!([{ "id": scene, "kind": "scene", "name": "Lunch", "stage": "draft" }])
    );
    assert_eq!(names(&app.neighbour, "").await, "");

    assert_eq!(
        app.post("/v1/media-folders/move", json!({ "from": "menüs", "to": "Old/Food" })).await.ok()["itemCount"],
        2
    );
    let folders = app.get("/v1/media-folders").await.ok();
    assert_eq!(json!(each(&folders["items"], "path")), json!(["Menüs 2", "Old/Food", "Old/Food/Winter"]));
}

#[tokio::test]
async fn an_items_fit_serves_where_a_widget_gives_none_and_a_stale_edit_is_refused() {
    let app = TestApp::start().await;
    let id = app.media("Square", samples::png(64, 64, RED)).await;
    let scene = json!({ "document": showing("image", json!({ "mediaId": id })) });
    let corner = async || preview(&app, scene.clone()).await.get_pixel(2, 2).0;
    assert_eq!(corner().await, [255; 3]);
    let version = ended(&app, &id).await["version"].clone();
    update(&app, &id, json!({ "fit": "cover", "expectedVersion": version })).await;
    assert_eq!(corner().await, RED);
    let stale = json!({ "clear": ["fit"], "expectedVersion": version });
    app.patch(&format!("/v1/media/{id}"), stale).await.problem(409, "version_conflict");
    update(&app, &id, json!({ "clear": ["fit"] })).await;
    assert_eq!(corner().await, [255; 3]);
}

#[tokio::test]
async fn replacing_a_file_updates_every_use_and_the_earlier_one_can_be_restored() {
    let (app, red, blue) = (TestApp::start().await, samples::png(64, 36, RED), samples::png(64, 36, BLUE));
    let id = app.media("Offer", red.clone()).await;
    let scene = app.scene("Offer", showing("image", json!({ "mediaId": id }))).await;
    let (mut screen, display) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    let shown = async || middle(&preview(&app, json!({ "sceneId": scene })).await);

    let item = replace(&app, &id, blue.clone()).await;
    assert_eq!((&item["fileVersion"], shown().await), (&json!(2), BLUE));
    assert_eq!(hashes(&screen.program().await), [BlobHash::of(&blue)]);
    assert_eq!(app.get(&format!("/v1/media/{id}/file?fileVersion=1")).await.body, red);

    for (file, cause) in [(blue[..60].to_vec(), "cut off"), (red_then_blue("320x180", ""), "cannot replace a picture")]
    {
        let item = replace(&app, &id, file).await;
        assert!(text(&item["replacement"]["failure"]).contains(cause), "{item}");
        assert_eq!((&item["state"], &item["fileVersion"], shown().await), (&json!("ready"), &json!(2), BLUE));
    }
    app.post(&format!("/v1/media/{id}/files/3/restore"), json!({})).await.problem(400, "invalid_input");

    screen.check_in().await;
    let held = screen.hold(&app, &display).await;
    let item = app.post(&format!("/v1/media/{id}/files/1/restore"), json!({})).await.ok();
    assert_eq!((&item["fileVersion"], &item["replacement"], shown().await), (&json!(5), &Value::Null, RED));
    assert_eq!(hashes(&held.await.unwrap().program.unwrap()), [BlobHash::of(&red)]);
}

#[tokio::test]
async fn a_scene_plays_on_without_media_that_has_gone_and_says_so() {
    let app = TestApp::start().await;
    for (way, cause) in [("archive", "archived"), ("expire", "expired"), ("delete", "not in the media library")] {
        let id = app.media("Offer", samples::png(64, 36, RED)).await;
        let mut document = showing("image", json!({ "mediaId": id }));
        document["widgets"][0]["id"] = "photo".into();
        let dot = json!({ "widgetType": "shape", "frame": { "x": 0, "y": 0, "w": 40, "h": 40 }, "config": { "shape": "rect", "fill": "blue" } });
        document["widgets"].as_array_mut().unwrap().push(dot);
        let scene = app.scene("Offer", document).await;
        let (mut screen, display) = Screen::paired(&app, json!({ "name": way, "contentId": scene })).await;
        let held = screen.hold(&app, &display).await;
        match way {
            "archive" => update(&app, &id, json!({ "archived": true })).await,
            "expire" => update(&app, &id, json!({ "expiresAt": "2001-01-01T00:00:00Z" })).await,
            _ => app.delete(&format!("/v1/media/{id}")).await.ok(),
        };

        let answer = held.await.unwrap();
        assert_eq!((first_content(&answer).0, hashes(&answer.program.unwrap())), (scene.clone(), vec![]));
        let issues = app.get(&format!("/v1/scenes/{scene}")).await.ok()["openIssues"].take();
        assert_eq!((&issues[0]["type"], &issues[0]["payload"]["widgetId"]), (&json!("MediaMissing"), &json!("photo")));
        assert!(text(&issues[0]["payload"]["message"]).contains(cause) && !text(&issues[0]["hint"]).is_empty());
        let picture = preview(&app, json!({ "sceneId": scene })).await;
        assert_eq!((middle(&picture), picture.get_pixel(5, 5).0), ([255; 3], BLUE));
    }
}

#[tokio::test]
async fn an_item_leaves_the_screen_when_it_expires_also_after_a_restart() {
    let app = TestApp::start().await;
    let (kept, filed) =
        (app.media("Kept", samples::png(8, 8, RED)).await, app.media("Filed", samples::png(8, 8, BLUE)).await);
    let tomorrow = (jiff::Timestamp::now() + Duration::from_hours(24)).to_string();
    update(&app, &kept, json!({ "expiresAt": tomorrow })).await;
    update(&app, &filed, json!({ "expiresAt": tomorrow, "archiveOnExpiry": true })).await;
    let app = app.restart().await;
    let (mut screen, display) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": filed })).await;
    assert_eq!(screen.playing().await.0, filed);

    let held = screen.hold(&app, &display).await;
    app.clock.advance(Duration::from_hours(25));
    assert_eq!(first_content(&held.await.unwrap()).0, Program::STANDBY);
    assert_eq!((names(&app, "").await, names(&app, "archived=true").await), ("Kept".into(), "Filed".into()));
    eventually("the other to expire", async || (app.assign(&display, &kept).await.status == 422).then_some(())).await;

    app.assign(&display, &filed).await.problem(422, "validation_failed");
    assert_eq!(update(&app, &filed, json!({ "archived": false })).await["expiresAt"], Value::Null);
    app.assign(&display, &filed).await.ok();
    assert_eq!(screen.playing().await.0, filed);
}

#[tokio::test]
async fn an_expiry_that_has_passed_takes_effect_in_the_answer() {
    let app = TestApp::start().await;
    let id = app.media("Offer", samples::png(8, 8, RED)).await;
    let item = update(&app, &id, json!({ "expiresAt": "2001-01-01T00:00:00Z", "archiveOnExpiry": true })).await;
    assert_eq!(item["archived"], true);
    update(&app, &id, json!({ "name": "Old offer", "expectedVersion": item["version"] })).await;
}

#[tokio::test]
async fn an_uploaded_font_is_used_by_its_family_name_in_its_own_organization() {
    let app = TestApp::start().await;
    let oswald = include_bytes!("../../../assets/fonts/oswald/Oswald.ttf");
    let utf16 = |name: &str| name.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
    let mut font = oswald.to_vec();
    for start in (0..font.len() - 12).filter(|start| oswald[*start..].starts_with(&utf16("Oswald"))) {
        font[start..start + 12].copy_from_slice(&utf16("Brandy"));
    }
    let words = |family| showing("text", json!({ "content": "Welcome", "fontFamily": family }));
    let picture = async |api: &Api, family| preview(api, json!({ "document": words(family) })).await;
    let scene = app.scene("Welcome", words("brandy, sans-serif")).await;
    let (mut screen, display) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    let before = screen.revision.clone();

    let id = app.media("Our font", font.clone()).await;
    assert!(picture(&app, "Brandy").await == picture(&app, "Oswald").await);
    assert!(picture(&app.neighbour, "Brandy").await == picture(&app, "Inter").await);
    assert!(app.tool("list_widgets", json!({})).await.ok()["fonts"].as_array().unwrap().contains(&json!("Brandy")));
    assert_eq!(app.post("/v1/validations", json!({ "document": words("Brandy") })).await.ok()["findings"], json!([]));
    let Source::Scene { fonts, .. } = &screen.program().await.contents[&scene].source else { panic!("it is composed") };
    assert_eq!(screen.blob(fonts[0].hash).await.body, font);
    assert_ne!(screen.revision, before);
    assert_eq!(
        (names(&app, "unused=false").await, &ended(&app, &id).await["uses"]["items"][0]["id"]),
        ("Our font".into(), &json!(scene))
    );

    let held = screen.hold(&app, &display).await;
    app.delete(&format!("/v1/media/{id}")).await.ok();
    assert!(!hashes(&held.await.unwrap().program.unwrap()).contains(&BlobHash::of(&font)));
}
