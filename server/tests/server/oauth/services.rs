//! Service clients, with a secret or with keys.

use std::time::Duration;

use super::*;
use crate::samples::plain;

async fn create(app: &Api, changes: Value) -> Reply {
    app.post("/v1/service-clients", with(json!({ "name": "Nightly", "level": "manage" }), changes)).await
}

async fn service(app: &Api, changes: Value) -> (Client, Value) {
    let created = create(app, changes).await.ok();
    (Client::new(app, text(&created["clientId"])), created)
}

fn token_request(client: &Client, fields: Fields) -> RequestBuilder {
    client.form("token", &[("grant_type", "client_credentials")], fields)
}

async fn with_assertion(client: &Client, assertion: &str) -> Reply {
    Reply::to(token_request(client, &[&signed(assertion)[..], &[("client_id", "")]].concat())).await
}

#[tokio::test]
async fn a_secret_gives_tokens_with_the_clients_rights_until_it_is_revoked() {
    let app = TestApp::start().await;
    let (client, created) = service(&app, json!({ "areas": ["media"] })).await;
    let secret = text(&created["clientSecret"]);
    let basic = async |secret| {
        Reply::to(token_request(&client, &[("client_id", "")]).basic_auth(&client.id, Some(secret))).await
    };
    let wrong = basic("wrong").await;
    refused(&wrong, 401, "invalid_client");
    assert!(wrong.header("www-authenticate").starts_with("Basic"));
    refused(&Reply::to(token_request(&client, &[])).await, 401, "invalid_client");

    let tokens = basic(secret).await.ok();
    assert!(tokens.get("refresh_token").is_none());
    holder(&app, &tokens).tool("list_media", json!({})).await.ok();
    holder(&app, &tokens).tool("list_scenes", json!({})).await.failure("permission_denied");
    let for_rest = token_request(&client, &[("client_secret", secret), ("resource", &format!("{}/v1", app.url))]);
    holder(&app, &Reply::to(for_rest).await.ok()).get("/v1/media").await.ok();

    let listed = app.get("/v1/connected-apps?kind=service").await;
    assert!(listed.ok()["items"][0]["id"] == created["id"] && !listed.text().contains(secret));
    app.post(&format!("/v1/connected-apps/{}/disconnect", text(&created["id"])), json!({})).await.ok();
    assert!(!works(&app, &tokens).await);
    refused(&basic(secret).await, 401, "invalid_client");
}

#[tokio::test]
async fn an_assertion_works_once_and_only_from_this_client_to_this_server_in_its_time() {
    let (app, signer) = (TestApp::start().await, Signer::new());
    let (client, created) = service(&app, json!({ "jwks": signer.public_keys() })).await;
    assert!(created["clientSecret"].is_null());
    let now = jiff::Timestamp::now().as_second();
    for (changes, words) in [
        (json!({ "aud": "https://other.example" }), "`aud`"),
        (json!({ "aud": null }), "`aud`"),
        (json!({ "iss": "another" }), "`iss`"),
        (json!({ "exp": now - 61 }), "expired"),
        (json!({ "exp": 1e300 }), "within an hour"),
        (json!({ "exp": null }), "`exp`"),
        (json!({ "jti": null }), "`jti`"),
        (json!({ "nbf": now + 800 }), "not valid yet"),
    ] {
        let said = refused(&with_assertion(&client, &signer.assertion(&client, changes)).await, 401, "invalid_client");
        assert!(said.contains(words), "{said}");
    }
    let keyed_hash = jsonwebtoken::encode(
        &Header::default(),
        &json!({ "sub": client.id }),
        &EncodingKey::from_secret(b"x").unwrap(),
    );
    for assertion in [Signer::new().assertion(&client, json!({})), keyed_hash.unwrap(), "no JWT".into()] {
        refused(&with_assertion(&client, &assertion).await, 401, "invalid_client");
    }

    let assertion = signer.assertion(&client, json!({ "aud": [created["tokenEndpoint"]] }));
    let first = with_assertion(&client, &assertion).await.ok();
    assert!(refused(&with_assertion(&client, &assertion).await, 401, "invalid_client").contains("used before"));
    let second = with_assertion(&client, &signer.assertion(&client, json!({}))).await.ok();
    let scene = json!({ "name": "Once", "document": plain("red") });
    holder(&app, &first).confirm("create_scene", scene.clone()).await.result();
    assert_eq!(holder(&app, &second).confirm("create_scene", scene).await.ok()["replayed"], true);
}

#[tokio::test]
async fn published_keys_are_fetched_again_when_the_client_changes_them() {
    let (app, site) = (TestApp::with(&["--allow-fetch", "127.0.0.1/32"]).await, Site::start().await);
    let (old, new) = (Signer::new(), Signer::new());
    let (client, _) = service(&app, json!({ "jwksUri": site.publish("/keys", old.public_keys()) })).await;
    with_assertion(&client, &old.assertion(&client, json!({}))).await.ok();
    site.publish("/keys", new.public_keys());
    app.clock.advance(Duration::from_mins(1));
    with_assertion(&client, &new.assertion(&client, json!({}))).await.ok();
    refused(&with_assertion(&client, &old.assertion(&client, json!({}))).await, 401, "invalid_client");
    assert_eq!(site.fetched.lock().len(), 2);
}

#[tokio::test]
async fn a_service_client_gets_no_administration_and_no_unsound_key() {
    let app = TestApp::start().await;
    let mut private = Signer::new().public_keys();
    private["keys"][0]["d"] = "AAAA".into();
    for (field, value) in [
        ("areas", json!(["scenes", "administration"])),
        ("areas", json!([])),
        ("jwks", private),
        ("jwks", json!({ "keys": [{ "kty": "oct", "k": "AAAA" }] })),
        ("jwks", json!({ "keys": [{ "kty": "RSA", "n": "A".repeat(172), "e": "AQAB" }] })),
        ("jwksUri", json!("http://keys.example/keys")),
    ] {
        assert_eq!(
            create(&app, json!({ field: value })).await.problem(400, "invalid_input")["field"],
            format!("/{field}")
        );
    }
}
