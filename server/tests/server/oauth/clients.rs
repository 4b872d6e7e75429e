//! Dynamic registration, and the addresses that a client may return to.

use super::*;

#[tokio::test]
async fn a_loopback_address_matches_on_any_port_and_every_other_exactly() {
    let (app, person, _) = stage().await;
    let cursor = "cursor://anysphere.cursor-mcp/oauth/callback";
    let registered = [CALLBACK, "http://localhost/cb", "http://[::1]/cb", "https://app.example/cb?team=1", cursor];
    let client = Client::register(&app, json!({ "redirect_uris": registered })).await;
    for (address, shown, source) in [
        ("http://127.0.0.1:50123/callback", "127.0.0.1:50123", "http:"),
        ("http://localhost:3118/cb", "localhost:3118", "http:"),
        ("http://[::1]:9/cb", "[::1]:9", "http:"),
        ("https://app.example/cb?team=1", "app.example", "https:"),
        (cursor, "cursor://anysphere.cursor-mcp", "cursor:"),
    ] {
        let request = client.request(&[("redirect_uri", address)]);
        let page = person.page(&request).await;
        assert!(page.text().contains(&format!("return to <b><bdi>{shown}</bdi>")), "{}", page.text());
        assert!(page.header("content-security-policy").contains(&format!(" {source}; base-uri")));
        let allowed = person.submit(&request, &[("decision", "allow"), ("area", "media")]).await;
        assert!(allowed.header("location").starts_with(address));
        client.redeem(&returned(&allowed)["code"], &[("redirect_uri", address)]).await.ok();
    }
    for address in [
        "",
        "http://127.0.0.1:7777/callback/more",
        "http://localhost.example/cb",
        "http://localhost:80@app.example/cb",
        "https://app.example:8443/cb?team=1",
        "https://app.example/cb",
        "https://app.example/cb?team=1#part",
        "cursor://elsewhere/oauth/callback",
    ] {
        assert_eq!(person.page(&client.request(&[("redirect_uri", address)])).await.status, 400, "{address}");
    }
}

#[tokio::test]
async fn registration_refuses_what_is_unsafe_or_past_a_limit() {
    let app = TestApp::start().await;
    let long = format!("https://app.example/{}", "a".repeat(2000));
    let scripts = ["javascript:alert(1)", " JaVa\tScript://x/%0Aalert(1)", "data:text/html,hi", "file:///tmp/x"];
    for address in scripts.into_iter().chain(["http://app.example/cb", "https://app.example/#cb", "/cb", &long]) {
        refused(&registration(&app, json!({ "redirect_uris": [address] })).await, 400, "invalid_redirect_uri");
    }
    for addresses in [json!([]), json!(null), json!(vec![CALLBACK; 21])] {
        refused(&registration(&app, json!({ "redirect_uris": addresses })).await, 400, "invalid_redirect_uri");
    }
    for (field, value) in [
        ("grant_types", json!(["client_credentials"])),
        ("token_endpoint_auth_method", json!("tls_client_auth")),
        ("client_name", json!(7)),
    ] {
        assert!(
            refused(&registration(&app, json!({ field: value })).await, 400, "invalid_client_metadata").contains(field)
        );
    }
    assert!(
        refused(&registration(&app, json!({ "logo_uri": "a".repeat(33_000) })).await, 413, "invalid_request")
            .contains("32768")
    );
}

#[tokio::test]
async fn a_flood_of_registrations_is_slowed_and_pushes_out_only_unused_ones() {
    let (app, person, used) = stage().await;
    let (tokens, unused) = (used.connect(&person).await, Client::register(&app, json!({})).await);
    let db = rusqlite::Connection::open(app.data().join("placard.db")).unwrap();
    let flood = "WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 1999)
                 INSERT INTO oauth_clients SELECT i, 'Flood', '[]', 'none', NULL, 0, 9000000000000 FROM n";
    db.execute(flood, []).unwrap();
    assert_eq!(person.page(&unused.request(&[])).await.status, 200);

    let replies = futures::future::join_all([(); 100].map(|()| registration(&app, json!({})))).await;
    let slowed = replies.iter().find(|reply| reply.status != 201).unwrap();
    assert!(refused(slowed, 429, "temporarily_unavailable").contains("30") && !slowed.header("retry-after").is_empty());
    assert_eq!(db.query_row("SELECT count(*) FROM oauth_clients", [], |row| row.get::<_, u32>(0)).unwrap(), 2001);
    assert_eq!(person.page(&unused.request(&[])).await.status, 400);
    used.refresh(&tokens).await.ok();
}

#[tokio::test]
async fn a_client_that_names_no_method_gets_a_secret_and_must_show_it() {
    let (app, person, _) = stage().await;
    let registered = registration(&app, json!({ "token_endpoint_auth_method": null })).await.json();
    let (client, secret) = (Client::new(&app, text(&registered["client_id"])), text(&registered["client_secret"]));
    // With one address registered, a request need not name it.
    let code = client.code(&person, &[("redirect_uri", "")]).await;
    refused(&client.redeem(&code, &[]).await, 401, "invalid_client");
    refused(&client.redeem(&code, &[("client_secret", "wrong")]).await, 401, "invalid_client");
    client.redeem(&code, &[("client_secret", secret)]).await.ok();
    let alone = client.form("token", &[("grant_type", "client_credentials"), ("client_secret", secret)], &[]);
    refused(&Reply::to(alone).await, 400, "unauthorized_client");
}

#[tokio::test]
async fn an_apps_name_stays_one_line_of_text() {
    let (app, person, _) = stage().await;
    let name = format!("<i>Signs</i>\n\u{202e}now {}", "x".repeat(500));
    let client = Client::register(&app, json!({ "client_name": name })).await;
    let page = person.page(&client.request(&[])).await.text();
    assert!(page.contains(&format!("<bdi>&lt;i&gt;Signs&lt;/i&gt; now {}</bdi>", "x".repeat(63))), "{page}");
    let nameless = Client::register(&app, json!({ "client_name": "\u{200b}" })).await;
    assert!(person.page(&nameless.request(&[])).await.text().contains("Connect <b><bdi>127.0.0.1</bdi>"));
}
