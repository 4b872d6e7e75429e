//! Clients whose id is the address of their metadata.

use std::time::Duration;

use super::*;

async fn stage() -> (TestApp, Person, Site) {
    let app = TestApp::with(&["--allow-fetch", "127.0.0.1/32"]).await;
    let person = Person::join(&app, "editor").await;
    (app, person, Site::start().await)
}

fn published(app: &TestApp, site: &Site, changes: Value) -> Client {
    let id = format!("{}/client.json", site.url);
    let usual = json!({ "client_id": id, "client_name": "Published", "redirect_uris": [CALLBACK] });
    Client::new(app, &site.publish("/client.json", with(usual, changes)))
}

#[tokio::test]
async fn a_document_is_fetched_once_an_hour_and_its_host_is_named() {
    let (app, person, site) = stage().await;
    let client = published(&app, &site, json!({}));
    let page = person.page(&client.request(&[])).await.text();
    assert!(page.contains("<bdi>Published</bdi>") && page.contains(&format!("comes from <b><bdi>{}", &site.url[7..])));
    let tokens = client.refresh(&client.connect(&person).await).await.ok();
    assert!(works(&app, &tokens).await && site.fetched.lock().len() == 1);

    // A site that is down for a while costs nobody their grant.
    site.documents.lock().clear();
    app.clock.advance(Duration::from_hours(1));
    refused(&client.refresh(&tokens).await, 503, "temporarily_unavailable");
    published(&app, &site, json!({ "redirect_uris": ["http://127.0.0.1/moved"] }));
    client.refresh(&tokens).await.ok();
    assert_eq!(person.page(&client.request(&[])).await.status, 400);
}

#[tokio::test]
async fn a_document_that_is_wrong_large_or_elsewhere_is_refused_with_the_reason() {
    let (app, person, site) = stage().await;
    let reason = async |client: Client| {
        let reply = person.page(&client.request(&[])).await;
        assert_eq!(reply.status, 400);
        reply.text()
    };
    for (changes, words) in [
        (json!({ "client_id": "https://app.example/client.json" }), "not the document"),
        (json!({ "token_endpoint_auth_method": "client_secret_post" }), "none, private_key_jwt"),
        (json!({ "redirect_uris": ["javascript:void(0)"] }), "must use https"),
        (json!({ "logo_uri": "a".repeat(70_000) }), "65536 bytes"),
    ] {
        assert!(reason(published(&app, &site, changes)).await.contains(words), "{words}");
    }
    assert!(reason(Client::new(&app, &site.url)).await.contains("needs a path"));
    let moved = site.publish("/moved.json", json!(published(&app, &site, json!({})).id));
    site.fetched.lock().clear();
    assert!(reason(Client::new(&app, &moved)).await.contains("303"));
    assert_eq!(*site.fetched.lock(), ["/moved.json"]);
}

#[tokio::test]
async fn nothing_is_fetched_for_a_stranger_or_from_a_range_that_is_not_allowed() {
    let (app, _, site) = stage().await;
    let client = published(&app, &site, json!({}));
    assert!(
        Person::stranger(&app, "").page(&client.request(&[])).await.header("location").starts_with("/sign-in?next=")
    );
    refused(&client.redeem("a guess", &[]).await, 400, "invalid_grant");
    assert_eq!(client.revoke(&json!("a guess")).await.status, 200);

    let (_guarded, person, _) = super::stage().await;
    assert!(person.page(&client.request(&[])).await.text().contains("--allow-fetch"));
    assert!(site.fetched.lock().is_empty());
}

#[tokio::test]
async fn a_client_that_publishes_keys_must_sign_unless_it_also_offers_none() {
    let (app, person, site) = stage().await;
    let signer = Signer::new();
    let keys = site.publish("/keys.json", signer.public_keys());
    let signing = json!({ "token_endpoint_auth_method": "private_key_jwt", "jwks_uri": keys });
    let client = published(&app, &site, signing.clone());
    let code = client.code(&person, &[]).await;
    refused(&client.redeem(&code, &[]).await, 401, "invalid_client");
    let tokens = client.redeem(&code, &signed(&signer.assertion(&client, json!({})))).await.ok();

    published(
        &app,
        &site,
        with(signing, json!({ "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"] })),
    );
    app.clock.advance(Duration::from_hours(1));
    client.refresh(&tokens).await.ok();
}
