//! Files on their way into the library: conversion, refusals and limits.

use placard_program::BlobHash;
use reqwest::{Method, multipart};
use serde_json::json;

use crate::{
    api::{Reply, text},
    app::{TestApp, eventually},
    media_files::{assert_near, ended, endless_pdf, made_by, pdf, preview, red_then_blue, sound},
    samples::{self, BLUE, RED, middle, showing},
};

fn stored(app: &TestApp) -> Vec<std::path::PathBuf> {
    app.files().into_iter().filter(|file| file.starts_with(app.data().join("blobs"))).collect()
}

#[tokio::test]
async fn the_bytes_decide_what_a_file_is_and_the_original_is_kept() {
    let app = TestApp::start().await;
    let files = [
        (samples::png(64, 48, RED), json!({ "kind": "image", "mimeType": "image/png", "width": 64, "height": 48 })),
        (red_then_blue("320x180", "-c:v mpeg4"), json!({ "kind": "video", "width": 320, "durationMs": 2000 })),
        (pdf(&[RED, BLUE, RED]), json!({ "kind": "document", "mimeType": "application/pdf", "pages": 3 })),
        (sound(), json!({ "kind": "sound", "mimeType": "audio/mpeg" })),
        (b"WEBVTT\n\n00:00.000 --> 00:01.000\nHello\n".into(), json!({ "kind": "captions" })),
    ];
    let name = "Карта \"2\" <b>&x;.jpg";
    for (file, expected) in files {
        let id = app.media(name, file.clone()).await;
        let item = ended(&app, &id).await;
        assert_eq!((&item["name"], &item["bytes"]), (&json!(name), &json!(file.len())));
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&item[field], value, "{field} of {item}");
        }
        let original = app.get(&format!("/v1/media/{id}/file")).await;
        assert_eq!(original.body, file);
        assert!(original.header("content-disposition").ends_with("%20%222%22%20%3Cb%3E%26x%3B.jpg"));
    }
}

#[tokio::test]
async fn a_preview_shows_the_frame_or_page_of_its_moment() {
    let app = TestApp::start().await;
    let clip = app.media("Clip", red_then_blue("320x180", "")).await;
    let pages = app.media("Pages", pdf(&[RED, BLUE])).await;
    let video = showing("video", json!({ "mediaId": clip }));
    let document = showing("document", json!({ "mediaId": pages, "secondsPerPage": 1 }));
    for scene in [video, document] {
        for (at, color) in [(None, RED), (Some("500ms"), RED), (Some("1500ms"), BLUE), (Some("2500ms"), RED)] {
            assert_near(middle(&preview(&app, json!({ "document": scene, "at": at })).await), color);
        }
    }
    for id in [clip, pages] {
        assert_near(middle(&app.get(&format!("/v1/media/{id}/thumbnail")).await.image()), RED);
        assert_near(middle(&app.tool("get_media", json!({ "mediaId": id })).await.image()), RED);
    }
}

#[tokio::test]
async fn a_form_names_its_file_and_the_query_labels_it() {
    let app = TestApp::start().await;
    let form =
        multipart::Form::new().part("file", multipart::Part::bytes(samples::png(8, 8, RED)).file_name("a b.png"));
    let path = "/v1/media?folder=Menus/Summer&tags=Food,drinks&fit=cover&altText=Red";
    let item = ended(&app, &Reply::to(app.request(Method::POST, path).multipart(form)).await.id()).await;
    let labels = ["name", "folder", "tags", "fit", "altText"].map(|field| item[field].clone());
    assert_eq!(json!(labels), json!(["a b.png", "Menus/Summer", ["drinks", "food"], "cover", "Red"]));
}

#[tokio::test]
async fn a_cut_off_file_is_listed_as_failed_and_cannot_be_shown() {
    let app = TestApp::start().await;
    let photo = made_by("ffmpeg -f lavfi -i testsrc2=s=640x360 -frames:v 1", "photo.jpg");
    for mut file in [photo, red_then_blue("320x180", ""), pdf(&[RED, BLUE])] {
        file.truncate(file.len() / 2);
        let id = app.upload("Half", file).await.id();
        let item = ended(&app, &id).await;
        assert_eq!(item["state"], "failed", "{item}");
        assert!(text(&item["failure"]).contains("cut off"), "{item}");
        let refusal = app.post("/v1/web-displays", json!({ "name": "A", "contentId": id })).await;
        assert!(text(&refusal.problem(422, "validation_failed")["detail"]).contains("cut off"));
    }
}

#[tokio::test]
async fn a_file_past_a_limit_or_of_no_known_format_is_refused_and_leaves_nothing() {
    let app = TestApp::with(&["--max-megapixels", "1", "--max-pages", "2", "--max-upload-bytes", "100000"]).await;
    let secret = app.data().join("owner.key").display().to_string();
    let cases = [
        (samples::png(2000, 1000, RED), 413, "1 megapixel"),
        (red_then_blue("1920x1080", ""), 413, "1 megapixel"),
        (pdf(&[RED; 3]), 413, "limit of 2"),
        (vec![1; 100_001], 413, "100000 bytes"),
        (b"Dear all".into(), 400, "not a picture"),
        (format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nfile://{secret}\n#EXT-X-ENDLIST\n").into(), 400, ""),
        (format!("ffconcat version 1.0\nfile '{secret}'\n").into(), 400, ""),
    ];
    for (file, status, cause) in cases {
        let code = if status == 413 { "too_large" } else { "invalid_input" };
        let problem = app.upload("clip.mp4", file).await.problem(status, code);
        assert!(text(&problem["detail"]).contains(cause), "{problem}");
    }
    assert_eq!(app.get("/v1/media").await.ok()["total"], 0);
    assert_eq!(stored(&app), [] as [std::path::PathBuf; 0]);
}

#[tokio::test]
async fn a_conversion_past_its_memory_or_time_costs_one_upload() {
    let app = TestApp::with(&["--max-conversion-bytes", "100000000", "--max-video-conversion-seconds", "0"]).await;
    let huge = made_by("ffmpeg -f lavfi -i color=red:s=8000x8000 -frames:v 1 -pix_fmt rgb24", "huge.png");
    for (file, cause) in [(huge, "memory"), (red_then_blue("320x180", "-c:v mpeg4"), "limit of 0 s")] {
        let item = ended(&app, &app.upload("Too much", file).await.id()).await;
        assert!(item["state"] == "failed" && text(&item["failure"]).contains(cause), "{item}");
    }
    app.media("Modest", samples::png(8, 8, RED)).await;
}

#[tokio::test]
async fn a_document_whose_later_page_never_ends_fails_at_the_time_limit() {
    let app = TestApp::with(&["--max-conversion-seconds", "2"]).await;
    let item = ended(&app, &app.upload("Endless", endless_pdf()).await.id()).await;
    assert!(item["state"] == "failed" && text(&item["failure"]).contains("limit of 2 s"), "{item}");
    assert_eq!(app.get("/v1/media?state=failed").await.ok()["total"], 1);
}

#[tokio::test]
async fn equal_files_are_stored_once_and_go_after_their_last_item_has_left_the_bin() {
    let (app, file) = (TestApp::start().await, red_then_blue("320x180", "-c:v mpeg4"));
    let first = app.media("One", file.clone()).await;
    let before = stored(&app);
    let second = app.upload("Two", file.clone()).await.ok();
    assert_eq!((&second["state"], stored(&app)), (&json!("ready"), before.clone()));

    let days = std::time::Duration::from_hours(32 * 24);
    let is_stored = |app: &TestApp| stored(app).iter().any(|path| path.ends_with(BlobHash::of(&file).to_string()));
    let other = app.media("Other", samples::png(8, 8, RED)).await;
    for id in [&first, &other] {
        app.delete(&format!("/v1/media/{id}")).await.ok();
    }
    app.clock.advance(days);
    let app = app.restart().await;
    eventually("the other file to go", async || (stored(&app) == before).then_some(())).await;

    app.delete(&format!("/v1/media/{}", text(&second["id"]))).await.ok();
    assert!(is_stored(&app));
    app.clock.advance(days);
    let app = app.restart().await;
    eventually("the files to go", async || stored(&app).is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_preview_of_an_upload_stores_nothing() {
    let app = TestApp::start().await;
    let request = app.request(Method::POST, "/v1/media?name=A&dryRun=true").body(samples::png(8, 8, RED));
    assert_eq!(Reply::to(request).await.ok()["effect"]["creates"], json!([{ "kind": "media", "name": "A" }]));
    assert!(stored(&app).is_empty() && app.get("/v1/media").await.ok()["total"] == 0);
}
