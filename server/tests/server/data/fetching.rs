//! Refreshing, and what happens when that fails.

use std::time::Duration;

use axum::body::Body;
use futures::{StreamExt, stream};
use serde_json::json;

use super::{Site, board, said, server, source};
use crate::{
    api::{each, text},
    app::eventually,
};

#[tokio::test]
async fn a_changed_file_wakes_the_screens_that_show_it_and_an_unchanged_one_nobody() {
    let (app, site) = (server(&[]).await, Site::start().await);
    let url = site.serve("/menu.csv", "Item,Price\nLatte,3.50\n");
    app.post("/v1/data-sources", json!({ "name": "Menu", "url": url, "refreshSeconds": 600 })).await.ok();
    let (mut screen, display) = board(&app, "{{menu.latte.price}}", json!({ "name": "Till" })).await;
    let (mut other, _) = board(&app, "Welcome", json!({ "name": "Door" })).await;
    let revisions = (screen.revision.clone(), other.revision.clone());
    assert_eq!(said(&mut screen).await, "3.50");

    let all = app.post("/v1/data-refreshes", json!({})).await.ok();
    assert_eq!((&all["count"], &all["stale"]), (&json!(1), &json!(0)));
    eventually("the second fetch", async || {
        (source(&app, "menu").await["refreshedAt"].as_str() != source(&app, "menu").await["changedAt"].as_str())
            .then_some(())
    })
    .await;
    assert_eq!(Some(screen.check_in().await.revision), revisions.0);

    site.serve("/menu.csv", "Item,Price\nLatte,3.80\n");
    let held = screen.hold(&app, &display).await;
    app.clock.advance(Duration::from_secs(601));
    assert!(held.await.unwrap().program.is_some());
    assert_eq!(said(&mut screen).await, "3.80");
    assert_eq!(Some(other.check_in().await.revision), revisions.1);

    // Over MCP the same call would else count as a retry.
    for price in ["4.00", "4.10"] {
        site.serve("/menu.csv", format!("Item,Price\nLatte,{price}\n"));
        app.confirm("api_write", json!({ "operation": "refresh_data_source", "input": { "dataSourceId": "menu" } }))
            .await
            .result();
        assert_eq!(said(&mut screen).await, price);
    }
}

#[tokio::test]
async fn a_source_that_fails_keeps_its_values_and_is_stale_until_it_recovers() {
    let options = ["--max-data-seconds", "3", "--max-data-bytes", "1000", "--alert-after-seconds", "20"];
    let (app, site) = (server(&options).await, Site::start().await);
    let url = site.serve("/menu", "Item,Price\nLatte,3.50\n");
    app.post("/v1/data-sources", json!({ "name": "Menu", "url": url, "refreshSeconds": 86_400 })).await.ok();
    let (mut screen, _) = board(&app, "{{menu.latte.price}}", json!({ "name": "Till" })).await;
    let fails_with = async |cause: &str| {
        let stale = app.post("/v1/data-sources/menu/refresh", json!({})).await.ok();
        assert!(stale["status"] == "stale" && text(&stale["failure"]).contains(cause), "{stale}");
    };
    let start = || stream::iter([Ok::<_, std::convert::Infallible>("Item,Price\nLatte,9")]);
    site.answer("/menu", move || Body::from_stream(start().chain(stream::pending())));
    fails_with("too long").await;
    site.answer("/menu", move || Body::from_stream(start().cycle()));
    fails_with("limit of 1000 bytes").await;
    for (file, cause) in
        [("", "empty"), ("{\"error\": \"quota\"}", "JSON, not a spreadsheet"), ("<html>Sign in", "web page")]
    {
        site.serve("/menu", file);
        fails_with(cause).await;
    }
    site.answers.lock().clear();
    fails_with("404").await;
    assert_eq!(said(&mut screen).await, "3.50");
    assert_eq!(each(&app.get("/v1/data-sources?status=stale").await.ok()["items"], "key"), ["menu"]);

    let alerts = async |count: usize| {
        eventually("the alert", async || {
            app.clock.advance(Duration::from_secs(30));
            let open = app.get("/v1/alerts?status=open&kind=stale_data").await.ok();
            (open["total"] == count).then_some(open)
        })
        .await
    };
    let summary = "The data source \"Menu\" has stale data: The address answers 404 Not Found.";
    assert_eq!(alerts(1).await["items"][0]["summary"], summary);
    site.serve("/menu", "Item,Price\nLatte,3.60\n");
    alerts(0).await;
    assert_eq!(said(&mut screen).await, "3.60");
}

#[tokio::test]
async fn a_deleted_source_says_what_used_it_and_comes_back_even_if_its_key_is_taken() {
    let app = server(&[]).await;
    let create = async |price: &str| {
        app.post("/v1/data-sources", json!({ "name": "Till", "values": { "tea": price } })).await.id()
    };
    let first = create("2.00").await;
    let (mut screen, _) = board(&app, "Tea {{till.tea}}", json!({ "name": "Till" })).await;
    assert_eq!(app.get("/v1/data-sources?unused=true").await.ok()["total"], 0);
    assert_eq!(app.delete("/v1/data-sources/till").await.ok()["uses"]["items"][0]["name"], "Board");
    assert_eq!(said(&mut screen).await, "Tea ");
    app.post(&format!("/v1/recycle-bin/{first}/restore"), json!({})).await.ok();
    assert_eq!(said(&mut screen).await, "Tea 2.00");

    app.delete(&format!("/v1/data-sources/{first}")).await.ok();
    create("2.50").await;
    app.post(&format!("/v1/recycle-bin/{first}/restore"), json!({})).await.ok();
    let restored = source(&app, &first).await;
    assert_eq!((&restored["key"], &restored["values"]), (&json!("till-2"), &json!({ "tea": "2.00" })));
    assert_eq!(said(&mut screen).await, "Tea 2.50");
    assert_eq!(each(&app.get("/v1/data-sources?unused=true").await.ok()["items"], "key"), ["till-2"]);
}
