//! Connected apps: who sees them, their last use, and disconnecting.

use std::time::Duration;

use super::*;
use crate::{api::each, app::eventually};

#[tokio::test]
async fn the_list_tells_who_connected_an_app_and_when_it_was_last_used() {
    let (app, person, client) = stage().await;
    let (tokens, _unredeemed) = (client.connect(&person).await, client.code(&person, &[]).await);
    let listed = app.get("/v1/connected-apps").await.ok();
    assert_eq!(
        (each(&listed["items"], "name"), &listed["items"][0]["connectedBy"]),
        (vec![&json!("Helper")], &json!("admin"))
    );
    assert!(listed["items"][0]["lastUsedAt"].is_null());
    assert_eq!(app.neighbour.get("/v1/connected-apps").await.ok()["total"], 0);

    let mut before = jiff::Timestamp::MIN;
    for _ in 0..2 {
        assert!(works(&app, &tokens).await);
        let last_use =
            async || app.get("/v1/connected-apps").await.ok()["items"][0]["lastUsedAt"].as_str()?.parse().ok();
        before = eventually("a later use", async || last_use().await.filter(|time| *time > before)).await;
        app.clock.advance(Duration::from_mins(1));
    }
}

#[tokio::test]
async fn a_viewer_disconnects_their_own_apps_and_an_admin_anyones() {
    let (app, admin, client) = stage().await;
    let (viewer, other) =
        (Person::join(&app, "viewer").await, Client::register(&app, json!({ "client_name": "Watcher" })).await);
    let tokens = [client.connect(&admin).await, other.connect(&viewer).await, other.connect(&viewer).await];
    let listed = app.get("/v1/connected-apps").await.ok();
    let ids: Vec<_> = each(&listed["items"], "id").into_iter().rev().map(text).collect();
    let (own, all) = (viewer.page("/apps").await.text(), admin.page("/apps").await.text());
    assert!(own.contains("Watcher") && !own.contains("Helper") && all.contains("Watcher") && all.contains("Helper"));

    for (person, index, status) in [(&viewer, 0, 404), (&viewer, 1, 303), (&admin, 2, 303)] {
        assert!(works(&app, &tokens[index]).await);
        assert_eq!(person.submit("/apps/disconnect", &[("id", ids[index])]).await.status, status);
        assert_eq!(works(&app, &tokens[index]).await, status == 404);
    }
    refused(&other.refresh(&tokens[1]).await, 400, "invalid_grant");

    let key = app.get("/v1/keys").await.ok()["items"][0]["id"].take();
    app.post(&format!("/v1/connected-apps/{}/disconnect", text(&key)), json!({})).await.problem(404, "not_found");
    app.delete(&format!("/v1/accounts/{}", admin.account)).await.ok();
    assert!(!works(&app, &tokens[0]).await);
}

#[tokio::test]
async fn only_an_admin_creates_a_service_client_on_the_page() {
    let (app, admin, _) = stage().await;
    let (editor, fields) =
        (Person::join(&app, "editor").await, [("name", "Nightly"), ("level", "read"), ("area", "media")]);
    assert!(!editor.page("/apps").await.text().contains("service client"));
    assert_eq!(editor.submit("/apps", &fields).await.status, 403);

    let page = admin.submit("/apps", &fields).await.text();
    let shown = |prefix: &str| &page[page.find(prefix).unwrap()..][..68];
    let request = Client::new(&app, shown("plc_")).form(
        "token",
        &[("grant_type", "client_credentials")],
        &[("client_secret", shown("pls_"))],
    );
    assert!(works(&app, &Reply::to(request).await.ok()).await);
    assert!(!admin.page("/apps").await.text().contains("pls_"));
}

#[tokio::test]
async fn a_key_whose_account_has_become_a_viewer_disconnects_nothing() {
    let (app, admin, client) = stage().await;
    let tokens = client.connect(&admin).await;
    let page = admin.submit("/keys", &[("name", "Wide"), ("level", "manage"), ("area", "administration")]).await.text();
    let key = app.with_key(&page[page.find("plk_").unwrap()..][..68]);
    app.patch(&format!("/v1/accounts/{}", admin.account), json!({ "role": "viewer" })).await.ok();
    let id = key.get("/v1/connected-apps").await.ok()["items"][0]["id"].take();
    let path = format!("/v1/connected-apps/{}/disconnect", text(&id));
    key.post(&path, json!({})).await.problem(403, "insufficient_scope");
    assert!(works(&app, &tokens).await);
}
