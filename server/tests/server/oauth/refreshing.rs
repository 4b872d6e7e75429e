//! Rotation, its grace, revocation, and the end of a grant that nobody uses.

use std::time::Duration;

use super::*;
use crate::{app::eventually, samples::plain};

#[tokio::test]
async fn parallel_refreshes_all_get_the_same_next_token() {
    let (app, person, client) = stage().await;
    let first = client.connect(&person).await;
    let replies = futures::future::join_all([(); 4].map(|()| client.refresh(&first))).await;
    let second = replies[0].ok();
    assert_ne!(second["refresh_token"], first["refresh_token"]);
    for reply in &replies {
        assert!(reply.ok()["refresh_token"] == second["refresh_token"] && works(&app, &reply.ok()).await);
    }
    // A straggler must not be left with a token that is spent already.
    let third = client.refresh(&second).await.ok();
    assert_eq!(client.refresh(&first).await.ok()["refresh_token"], third["refresh_token"]);
    app.clock.advance(Duration::from_hours(1));
    assert!(works(&app, &client.refresh(&third).await.ok()).await);
}

#[tokio::test]
async fn reuse_after_the_grace_ends_that_grant_and_is_audited() {
    let (app, person, client) = stage().await;
    let (first, bystander) = (client.connect(&person).await, client.connect(&person).await);
    let second = client.refresh(&first).await.ok();
    app.clock.advance(Duration::from_secs(30));
    refused(&Client::register(&app, json!({})).await.refresh(&first).await, 400, "invalid_grant");
    assert!(works(&app, &second).await);

    assert!(refused(&client.refresh(&first).await, 400, "invalid_grant").contains("used before"));
    assert!(!works(&app, &second).await && works(&app, &bystander).await);
    refused(&client.refresh(&second).await, 400, "invalid_grant");
    assert_eq!(app.get("/v1/audit?query=spent refresh token").await.ok()["total"], 1);
}

#[tokio::test]
async fn a_retry_with_the_next_access_token_still_takes_effect_once() {
    let (app, person, client) = stage().await;
    let (first, scene) = (client.connect(&person).await, json!({ "name": "Once", "document": plain("red") }));
    let created = holder(&app, &first).confirm("create_scene", scene.clone()).await.result();
    let again = holder(&app, &client.refresh(&first).await.ok()).confirm("create_scene", scene).await;
    assert_eq!((again.result(), &again.ok()["replayed"]), (created, &json!(true)));
}

#[tokio::test]
async fn an_app_revokes_an_access_token_alone_or_its_whole_grant_and_nobody_elses() {
    let (app, person, client) = stage().await;
    let (first, other) = (client.connect(&person).await, Client::register(&app, json!({})).await);
    for token in [&first["access_token"], &first["refresh_token"], &json!("never issued")] {
        assert_eq!(other.revoke(token).await.status, 200);
    }
    assert!(works(&app, &first).await);

    assert_eq!(client.revoke(&first["access_token"]).await.status, 200);
    let second = client.refresh(&first).await.ok();
    assert!(!works(&app, &first).await && works(&app, &second).await);
    assert_eq!(client.revoke(&second["refresh_token"]).await.status, 200);
    assert!(!works(&app, &second).await);
    assert_eq!(app.get("/v1/connected-apps").await.ok()["total"], 0);
}

#[tokio::test]
async fn a_grant_lasts_while_it_is_used_and_what_has_expired_is_swept() {
    let (app, person, client) = stage().await;
    let (busy, idle) = (client.connect(&person).await, client.connect(&person).await);
    let (unused, _unredeemed) = (Client::register(&app, json!({})).await, client.code(&person, &[]).await);
    app.clock.advance(Duration::from_hours(24 * 89));
    let busy = client.refresh(&busy).await.ok();
    app.clock.advance(Duration::from_hours(24 * 2));
    refused(&client.refresh(&idle).await, 400, "invalid_grant");
    refused(&unused.refresh(&idle).await, 401, "invalid_client");

    let app = app.restart().await;
    let db = rusqlite::Connection::open(app.data().join("placard.db")).unwrap();
    let count =
        |rows: &str| db.query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get::<_, u32>(0)).unwrap();
    let tables = ["credentials WHERE kind = 'grant'", "oauth_clients", "oauth_refresh_tokens", "oauth_access_tokens"];
    eventually("the sweep", async || (tables.map(count) == [1, 1, 1, 0]).then_some(())).await;
    Client::new(&app, &client.id).refresh(&busy).await.ok();
}
