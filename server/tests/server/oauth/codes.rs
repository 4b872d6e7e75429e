//! From a request to tokens: the code, PKCE, and the resource that a token is bound to.

use std::time::Duration;

use super::*;

#[tokio::test]
async fn a_code_gives_a_token_that_works_at_mcp_for_fifteen_minutes() {
    let (app, person, client) = stage().await;
    let answer = returned(&person.submit(&client.request(&[]), &[("decision", "allow"), ("area", "scenes")]).await);
    assert_eq!((&*answer["state"], &answer["iss"]), ("a b&c", &app.url));
    let tokens = client.redeem(&answer["code"], &[("redirect_uri", CALLBACK)]).await.ok();
    assert_eq!((&tokens["token_type"], &tokens["expires_in"]), (&json!("Bearer"), &json!(900)));
    let scope = text(&tokens["scope"]);
    assert!(
        scope.contains("scene.view") && !scope.contains("scene.create") && !scope.contains("media.view"),
        "{scope}"
    );

    assert_eq!(holder(&app, &tokens).tool("whoami", json!({})).await.ok()["level"], "read");
    holder(&app, &tokens).get("/v1/me").await.problem(401, "unauthenticated");
    for other in [&json!(answer["code"]), &tokens["refresh_token"]] {
        assert!(!works(&app, &json!({ "access_token": other })).await);
    }
    let app = app.restart().await;
    app.clock.advance(Duration::from_mins(10));
    assert!(works(&app, &tokens).await);
    app.clock.advance(Duration::from_mins(5));
    assert!(!works(&app, &tokens).await);
}

#[tokio::test]
async fn a_code_needs_its_verifier_client_and_address_and_lasts_a_minute() {
    let (app, person, client) = stage().await;
    let (other, code) = (Client::register(&app, json!({})).await, client.code(&person, &[]).await);
    refused(&client.redeem(&code, &[("code_verifier", "")]).await, 400, "invalid_request");
    refused(&client.redeem(&code, &[("code_verifier", &VERIFIER.to_uppercase())]).await, 400, "invalid_grant");
    refused(&client.redeem(&code, &[("redirect_uri", "http://127.0.0.1:7778/callback")]).await, 400, "invalid_grant");
    refused(&client.redeem(&code, &[("grant_type", "password")]).await, 400, "unsupported_grant_type");
    refused(&client.redeem(&code, &[("code", &code), ("code", "another")]).await, 400, "invalid_request");
    refused(&other.redeem(&code, &[]).await, 400, "invalid_grant");
    client.redeem(&code, &[]).await.ok();

    let late = client.code(&person, &[]).await;
    app.clock.advance(Duration::from_secs(60));
    refused(&client.redeem(&late, &[]).await, 400, "invalid_grant");
}

#[tokio::test]
async fn a_code_that_is_used_again_ends_what_it_gave_unless_the_verifier_is_missing() {
    let (app, person, client) = stage().await;
    let code = client.code(&person, &[]).await;
    let tokens = client.redeem(&code, &[]).await.ok();
    refused(&client.redeem(&code, &[("code_verifier", "a guess")]).await, 400, "invalid_grant");
    assert!(works(&app, &tokens).await);
    refused(&client.redeem(&code, &[]).await, 400, "invalid_grant");
    assert!(!works(&app, &tokens).await);
    refused(&client.refresh(&tokens).await, 400, "invalid_grant");
}

#[tokio::test]
async fn a_token_for_rest_works_only_there_and_reaches_no_administration() {
    let (app, person, client) = stage().await;
    let (rest, mcp) = (format!("{}/v1", app.url), format!("{}/mcp/", app.url.to_uppercase()));
    let code = client.code(&person, &[("resource", &rest)]).await;
    refused(&client.redeem(&code, &[("resource", &mcp)]).await, 400, "invalid_target");
    let tokens = client.refresh(&client.redeem(&code, &[("resource", &rest)]).await.ok()).await.ok();
    holder(&app, &tokens).get("/v1/scenes").await.ok();
    holder(&app, &tokens).get("/v1/connected-apps").await.problem(403, "permission_denied");
    assert!(!works(&app, &tokens).await);

    for spelling in [&mcp, &app.url] {
        let code = client.code(&person, &[("resource", spelling)]).await;
        assert!(works(&app, &client.redeem(&code, &[]).await.ok()).await);
    }
}

#[tokio::test]
async fn a_faulty_request_goes_back_to_the_app_with_its_state() {
    let (app, person, client) = stage().await;
    for (change, error) in [
        (("response_type", "token"), "unsupported_response_type"),
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge", VERIFIER), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge_method", ""), "invalid_request"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
    ] {
        let request = client.request(&[change]);
        for reply in
            [person.page(&request).await, person.submit(&request, &[("decision", "allow"), ("area", "media")]).await]
        {
            let answer = returned(&reply);
            assert_eq!((&*answer["error"], &*answer["state"], &answer["iss"]), (error, "a b&c", &app.url));
        }
    }
}

#[tokio::test]
async fn no_error_sends_the_browser_to_an_address_that_nobody_has_vouched_for() {
    let (app, person, _) = stage().await;
    let site = "https://app.example/callback";
    let client = Client::register(&app, json!({ "redirect_uris": [site] })).await;
    let faulty = [("redirect_uri", site), ("response_type", "token")];
    for changes in [&[("redirect_uri", site), ("client_id", "plc_unknown")][..], &[("client_id", "")], &[], &faulty] {
        let request = client.request(changes);
        for reply in [person.page(&request).await, person.submit(&request, &[("decision", "deny")]).await] {
            assert_eq!((reply.status, reply.header("location")), (400, ""));
            assert!(reply.text().contains("This app cannot be connected"));
        }
    }
    client.code(&person, &[("redirect_uri", site)]).await;
    assert_eq!(returned(&person.page(&client.request(&faulty)).await)["error"], "unsupported_response_type");
}

#[tokio::test]
async fn no_code_token_or_secret_is_stored_in_the_clear() {
    let (app, person, client) = stage().await;
    let code = client.code(&person, &[]).await;
    let tokens = client.redeem(&code, &[]).await.ok();
    let service = app.post("/v1/service-clients", json!({ "name": "Plainly stored", "level": "read" })).await.ok();
    let read = |file| String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
    let stored: String = app.files().into_iter().map(read).collect();
    assert!(stored.contains("Plainly stored"));
    let secrets = [
        &json!(code),
        &tokens["access_token"],
        &tokens["refresh_token"],
        &service["clientId"],
        &service["clientSecret"],
    ];
    for part in secrets.into_iter().flat_map(|secret| text(secret).split('.')) {
        assert!(!stored.contains(part), "{part} is stored");
    }
}

#[tokio::test]
async fn a_hold_covers_a_grant_at_the_rest_door_too() {
    let (app, person, client) = stage().await;
    let code = client.code(&person, &[("resource", &format!("{}/v1", app.url))]).await;
    let assistant = holder(&app, &client.redeem(&code, &[]).await.ok());
    let scene = assistant.draft("Menu", crate::samples::plain("red")).await;
    app.post("/v1/holds", serde_json::json!({})).await.ok();
    let review = assistant.publish(&scene).await.pending();
    assistant.delete(&format!("/v1/scenes/{scene}")).await.problem(403, "permission_denied");
    assert_eq!(assistant.approve(&review).await.status, 403);
    app.approve(&review).await.ok();
    assert_eq!(app.get(&format!("/v1/scenes/{scene}")).await.ok()["publishedVersion"], 1);
}
