//! From the address alone to the endpoints.

use reqwest::Method;

use super::*;

async fn fetch(app: &TestApp, path: &str) -> Value {
    let reply = Reply::to(app.http.get(format!("{}{path}", app.url))).await;
    assert_eq!((reply.status, reply.header("access-control-allow-origin")), (200, "*"), "{path}");
    reply.json()
}

#[tokio::test]
async fn the_challenge_leads_to_the_metadata_and_names_the_scopes_that_assistants_need() {
    let app = TestApp::start().await;
    let anonymous = Reply::to(app.http.post(format!("{}/mcp", app.url))).await;
    let (challenge, path) = (anonymous.header("www-authenticate"), "/.well-known/oauth-protected-resource/mcp");
    assert!(anonymous.status == 401 && challenge.contains(&format!("resource_metadata=\"{}{path}\"", app.url)));
    assert!(!challenge.contains("invalid_token") && !works(&app, &json!({ "access_token": "pla_wrong" })).await);

    let resource = fetch(&app, path).await;
    assert_eq!(
        (&resource["resource"], &resource["authorization_servers"]),
        (&json!(app.url.clone() + "/mcp"), &json!([app.url]))
    );
    let scopes: Vec<_> = resource["scopes_supported"].as_array().unwrap().iter().map(text).collect();
    assert!(challenge.contains(&format!("scope=\"{}\"", scopes.join(" "))));
    assert!(["scene.view", "location.create", "display.delete"].iter().all(|scope| scopes.contains(scope)));
    assert!(["key.manage", "audit.read", "app.connect", "media.delete"].iter().all(|scope| !scopes.contains(scope)));

    let server = fetch(&app, "/.well-known/oauth-authorization-server").await;
    assert_eq!((&server["issuer"], &server["scopes_supported"]), (&json!(app.url), &resource["scopes_supported"]));
    assert_eq!(server["code_challenge_methods_supported"], json!(["S256"]));
}

#[tokio::test]
async fn below_a_sub_path_every_form_of_the_well_known_addresses_answers() {
    let public = "https://signs.example/team/a";
    let app = TestApp::with(&["--public-url", &format!("{public}/")]).await;
    for (before, after) in
        [("", ""), ("", "/mcp"), ("", "/team/a"), ("", "/team/a/mcp"), ("/team/a", ""), ("/team/a", "/mcp/")]
    {
        let resource = fetch(&app, &format!("{before}/.well-known/oauth-protected-resource{after}")).await;
        assert_eq!(resource["resource"], format!("{public}/mcp"));
        for name in ["oauth-authorization-server", "openid-configuration"] {
            let server = fetch(&app, &format!("{before}/.well-known/{name}{after}")).await;
            assert_eq!(
                (text(&server["issuer"]), text(&server["token_endpoint"])),
                (public, &*format!("{public}/oauth/token"))
            );
        }
    }
    assert_eq!(
        fetch(&app, "/.well-known/oauth-protected-resource/team/a/v1").await["resource"],
        format!("{public}/v1")
    );
    app.get("/.well-known/oauth-protected-resource/elsewhere").await.problem(404, "not_found");
}

#[tokio::test]
async fn a_page_of_another_origin_can_call_every_endpoint_but_the_consent_page() {
    let app = TestApp::start().await;
    let call = async |method, path: &str| {
        Reply::to(app.http.request(method, format!("{}{path}", app.url)).header("origin", "https://app.example")).await
    };
    for path in ["/oauth/token", "/oauth/revoke", "/oauth/register", "/.well-known/oauth-authorization-server"] {
        let preflight = call(Method::OPTIONS, path).await;
        assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (204, "*"));
        assert!(preflight.header("access-control-allow-headers").contains("authorization"));
    }
    let failure = call(Method::POST, "/oauth/token").await;
    refused(&failure, 400, "invalid_request");
    assert_eq!((failure.header("access-control-allow-origin"), failure.header("cache-control")), ("*", "no-store"));
    assert_eq!(call(Method::OPTIONS, "/oauth/authorize").await.header("access-control-allow-origin"), "");
}
