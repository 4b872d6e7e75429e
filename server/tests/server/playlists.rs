//! Media and playlists as the programs of screens.

use placard_program::{BlobHash, BlobRef, Composition, Loop, Program, Rotation, Source, checkin::BLOBS_PATH};
use reqwest::Method;
use serde_json::json;

use crate::{
    api::{Reply, text},
    app::{TestApp, eventually},
    media_files::{pdf, red_then_blue, sound},
    samples::{self, BLUE, RED},
    screen::{Screen, own_contents},
};

fn order(program: &Program) -> Loop {
    program.stack.as_ref().unwrap().at(0).winner.unwrap().1
}

fn lengths(program: &Program) -> Vec<u32> {
    order(program).items.iter().map(|item| item.duration_ms).collect()
}

fn composition(program: &Program) -> &Composition<BlobRef> {
    let Source::Composed(composition) = &own_contents(program).next().unwrap().source else { panic!("a scene") };
    composition
}

#[tokio::test]
async fn items_last_their_own_length_unless_told_and_one_that_goes_is_left_out() {
    let app = TestApp::start().await;
    let photo = app.media("Photo", samples::png(64, 36, RED)).await;
    let clip = app.media("Clip", red_then_blue("320x180", "")).await;
    let pages = app.media("Pages", pdf(&[RED, BLUE, RED])).await;
    let (scene, music) = (app.scene("Scene", samples::plain("red")).await, app.media("Music", sound()).await);
    let items = json!([
        { "contentId": photo },
        { "contentId": pages, "secondsPerPage": 5 },
        { "contentId": clip },
        { "contentId": clip, "durationSeconds": 7.5, "fit": "cover" },
        { "contentId": scene, "durationSeconds": 3 },
    ]);
    let playlist = app.post("/v1/playlists", json!({ "name": "Day", "items": items, "soundId": music })).await.id();
    assert_eq!(app.get(&format!("/v1/playlists/{playlist}")).await.ok()["items"][3]["fit"], "cover");
    let (mut screen, display) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": playlist })).await;
    app.patch(&format!("/v1/displays/{display}"), json!({ "volume": 40 })).await.ok();
    let program = screen.program().await;
    assert_eq!(
        (lengths(&program), own_contents(&program).count(), program.volume),
        (vec![10000, 15000, 2000, 7500, 3000], 5, 40)
    );
    assert_eq!(screen.blob(order(&program).sound.unwrap().hash).await.status, 200);

    let effect = app.delete(&format!("/v1/media/{clip}?dryRun=true")).await.ok()["effect"].take();
    assert!(effect["displays"]["items"][0]["id"] == display && text(&effect["warnings"][0]).contains("\"Day\""));
    let held = screen.hold(&app, &display).await;
    app.delete(&format!("/v1/media/{clip}")).await.ok();
    assert_eq!(lengths(&held.await.unwrap().program.unwrap()), [10000, 15000, 3000]);
}

#[tokio::test]
async fn a_playlist_that_cannot_play_is_refused_with_the_cause() {
    let app = TestApp::start().await;
    let (photo, music) = (app.media("Photo", samples::png(8, 8, RED)).await, app.media("Music", sound()).await);
    let (draft, theirs) = (app.draft("Draft", samples::plain("red")).await, app.neighbour.media("A", sound()).await);
    let cases = [
        (json!({ "items": [{ "contentId": photo, "durationSeconds": 9_999_999_999_999_u64 }] }), 400, "86400"),
        (json!({ "items": [{ "contentId": photo, "duration": 5 }] }), 400, "durationSeconds"),
        (json!({ "items": [{ "contentId": photo }, { "contentId": music }] }), 422, "is a sound"),
        (json!({ "items": [{ "contentId": draft }] }), 422, "publish_scene"),
        (json!({ "items": [{ "contentId": photo }], "soundId": photo }), 422, "is a picture"),
        (json!({ "items": [{ "contentId": photo }], "soundId": theirs }), 422, "not in the media library"),
    ];
    for (mut input, status, cause) in cases {
        input["name"] = "Day".into();
        let reply = app.post("/v1/playlists", input).await;
        assert!(reply.status == status && reply.text().contains(cause), "{}", reply.text());
    }
    assert_eq!(app.get("/v1/playlists").await.ok()["total"], 0);
}

#[tokio::test]
async fn a_browser_gets_a_video_inside_full_hd_and_turned_when_it_is() {
    let app = TestApp::start().await;
    let clip = app.media("Clip", red_then_blue("2560x1440", "")).await;
    let (mut browser, display) = Screen::connected(&app, Some(&clip)).await;
    let size = async |screen: &Screen, hash: BlobHash| {
        let file = app.data().with_file_name("copy.mp4");
        std::fs::write(&file, screen.blob(hash).await.body).unwrap();
        let size = placard_media::video::probe(&file).unwrap().size;
        (size.width, size.height)
    };
    let upright = composition(&browser.program().await).videos()[0].file;
    assert_eq!(size(&browser, upright.hash).await, (1920, 1080));

    app.patch(&format!("/v1/displays/{display}"), json!({ "rotation": 90 })).await.ok();
    let turned = eventually("the turned copy", async || {
        let video = composition(&browser.program().await).videos()[0].clone();
        assert_eq!(video.turned == Rotation::None, video.file == upright);
        (video.turned == Rotation::Quarter).then_some(video.file)
    });
    let turned = turned.await;
    let (width, height) = size(&browser, turned.hash).await;
    assert!(width < height && height <= 1080, "{width} by {height}");
}

#[tokio::test]
async fn a_videos_captions_go_with_it() {
    let app = TestApp::start().await;
    let clip = app.media("Clip", red_then_blue("320x180", "")).await;
    let words = app.media("Words", "1\r\n00:00:00,000 --> 00:00:01,000\r\nHello\r\n").await;
    let (mut browser, display) = Screen::connected(&app, Some(&clip)).await;
    assert!(composition(&browser.program().await).flipbooks().is_empty());
    app.patch(&format!("/v1/media/{words}"), json!({ "captionsId": clip })).await.problem(400, "invalid_input");
    app.patch(&format!("/v1/media/{clip}"), json!({ "captionsId": words })).await.ok();
    assert_eq!(composition(&browser.program().await).flipbooks().len(), 1);

    let held = browser.hold(&app, &display).await;
    app.delete(&format!("/v1/media/{words}")).await.ok();
    assert!(composition(&held.await.unwrap().program.unwrap()).flipbooks().is_empty());
}

#[tokio::test]
async fn blobs_are_served_in_ranges() {
    let (app, file) = (TestApp::start().await, samples::png(64, 36, RED));
    let photo = app.media("Photo", file.clone()).await;
    let (screen, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": photo })).await;
    let request = |range| {
        screen.api.request(Method::GET, &format!("/{BLOBS_PATH}/{}", BlobHash::of(&file))).header("range", range)
    };
    let length = file.len();
    for (range, from, to) in [
        ("bytes=10-19", 10, 20),
        ("bytes=50-", 50, length),
        ("bytes=-5", length - 5, length),
        ("bytes=9-99999", 9, length),
    ] {
        let reply = Reply::to(request(range)).await;
        assert_eq!((reply.status, &reply.body[..]), (206, &file[from..to]), "{range}");
        assert_eq!(reply.header("content-range"), format!("bytes {from}-{}/{length}", to - 1));
    }
    assert_eq!(Reply::to(request("bytes=99999-")).await.status, 416);
    for whole in [request("lines=1-2"), request("bytes=0-1,5-6"), request("bytes=0-1").header("if-range", "\"other\"")]
    {
        let reply = Reply::to(whole).await;
        assert_eq!((reply.status, &reply.body[..]), (200, &file[..]));
    }
}
