//! Secrets, permissions and reviews.

use axum::response::Redirect;
use serde_json::json;

use super::{Site, board, said, saying, server, source, upload};
use crate::{api::text, app::TestApp};

#[tokio::test]
async fn secrets_reach_their_own_host_and_nothing_else() {
    let (app, site, elsewhere) = (server(&[]).await, Site::start().await, Site::start().await);
    let file = elsewhere.serve("/file", r#"{"tea": 2}"#);
    site.answer("/next", move || Redirect::temporary(&file));
    let url = site.answer("/hush-path", || Redirect::temporary("/next")).replace("://", "://user:hush-word@")
        + "?t=hush-query";
    let input = json!({ "name": "Till", "url": url, "headers": { "X-Token": "hush-header" } });
    let (mut screen, _) = board(&app, "{{till.tea}}", json!({ "name": "Till" })).await;

    let pending = app.new_key("propose", None).await.post("/v1/data-sources", input.clone()).await;
    let review = app.get(&format!("/v1/reviews/{}", pending.pending())).await;
    assert_eq!(review.ok()["input"]["url"], format!("{}/…", site.origin));
    let mut told = vec![pending.text(), review.text(), app.post("/v1/data-sources?dryRun=true", input).await.text()];
    told.push(app.approve(&pending.pending()).await.ok().to_string());
    assert_eq!(said(&mut screen).await, "2");
    assert!(site.requests.lock().iter().all(|(_, headers)| headers["x-token"] == "hush-header"));
    assert!(!format!("{:?}", elsewhere.requests.lock()).contains("hush"));
    assert!(elsewhere.requests.lock().iter().all(|(_, headers)| !headers.contains_key("authorization")));

    site.answers.lock().clear();
    told.push(app.post("/v1/data-sources/till/refresh", json!({})).await.text());
    for bad in
        [json!({ "url": url }), json!({ "url": "hush" }), json!({ "url": url, "headers": { "A": "hush\nB: c" } })]
    {
        let created =
            app.post("/v1/data-sources", json!({ "name": "Bad", "url": bad["url"], "headers": bad["headers"] })).await;
        told.push(created.problem(400, "invalid_input").to_string());
    }
    for path in ["/v1/data-sources", "/v1/data-sources/till", "/v1/audit", "/v1/reviews"] {
        told.push(app.get(path).await.ok().to_string());
    }
    told.push(json!(screen.program().await).to_string());
    assert_eq!(source(&app, "till").await["headerNames"], json!(["x-token"]));
    app.patch("/v1/data-sources/till", json!({ "url": format!("{}/file", elsewhere.origin) })).await.ok();
    told.push(format!("{:?}", elsewhere.requests.lock()));
    told.push(app.delete("/v1/data-sources/till").await.ok().to_string());
    told.push(app.get("/v1/recycle-bin").await.text());
    assert_eq!(told.iter().find(|text| text.contains("hush")), None);
}

#[tokio::test]
async fn a_private_address_is_not_fetched_unless_the_operator_allows_it() {
    let (app, site) = (TestApp::start().await, Site::start().await);
    let input = json!({ "name": "Menu", "url": site.serve("/menu", "A,B\n1,2") });
    assert!(
        text(&app.post("/v1/data-sources", input).await.problem(403, "permission_denied")["hint"])
            .contains("--allow-fetch")
    );
    assert!(site.requests.lock().is_empty());
}

#[tokio::test]
async fn at_the_propose_level_a_key_in_use_waits_for_a_person() {
    let app = server(&[]).await;
    let proposer = app.new_key("propose", None).await;
    let (mut screen, display) =
        board(&app, "{{till.tea}}{{room-{{display.name}}.1.a}}", json!({ "name": "One" })).await;
    proposer.post("/v1/data-sources", json!({ "name": "Unused", "values": { "tea": "0" } })).await.id();
    proposer.patch("/v1/data-sources/unused", json!({ "key": "till" })).await.pending();
    upload(&proposer, "name=Room one", "A,B\nx,y").await.pending();
    let proposed = proposer.post("/v1/data-sources", json!({ "name": "Till", "values": { "tea": "1" } })).await;
    assert_eq!(proposed.json()["effect"]["displays"]["items"][0]["id"], display);
    assert_eq!(said(&mut screen).await, "");
    app.approve(&proposed.pending()).await.ok();
    proposer.patch("/v1/data-sources/till/values", json!({ "values": { "tea": "2" } })).await.pending();
    assert_eq!(said(&mut screen).await, "1");

    let shop = app.post("/v1/locations", json!({ "name": "Shop" })).await.id();
    let pinned = app.new_key("manage", Some(&shop)).await;
    pinned
        .patch("/v1/data-sources/till/values", json!({ "values": { "tea": "3" } }))
        .await
        .problem(403, "permission_denied");
}

#[tokio::test]
async fn values_are_drawn_and_hinted_at_only_for_those_who_may_view_data() {
    let app = server(&[]).await;
    upload(&app, "name=Pay", "Name,Pay\nSamira,100\n").await.ok();
    let (_, display) = board(&app, "{{pay.1.pay}}", json!({ "name": "Office" })).await;
    let key = app
        .post("/v1/keys", json!({ "name": "Designer", "level": "read", "areas": ["scenes", "displays"] }))
        .await
        .ok();
    let (designer, slip) = (app.with_key(text(&key["key"])), json!({ "document": saying("{{pay.samir.pay}}") }));
    designer.post("/v1/renders", slip.clone()).await.problem(403, "permission_denied");
    designer.get(&format!("/v1/displays/{display}/render")).await.problem(403, "permission_denied");
    assert!(!designer.post("/v1/validations", slip.clone()).await.ok().to_string().contains("Samira"));
    assert_eq!(app.post("/v1/validations", slip.clone()).await.ok()["findings"][0]["hint"], "Did you mean \"Samira\"?");
    assert!(!app.neighbour.post("/v1/validations", slip).await.ok().to_string().contains("Samira"));
    designer.post("/v1/renders", json!({ "document": saying("{{now.year}}") })).await.image();
}
