//! Passwords, cookies and forms.

use std::{fs, time::Duration};

use reqwest::Method;
use serde_json::json;

use crate::{
    api::{Reply, each},
    app::TestApp,
    people::{PASSWORD, Person, between, invite},
};

const COOKIE: &str = "placard_sign_in";

#[tokio::test]
async fn a_wrong_password_and_an_unknown_email_look_the_same() {
    let app = TestApp::start().await;
    let email = Person::join(&app, "viewer").await.email;
    let mut answers = Vec::new();
    for email in [&email, "nobody@example.org"] {
        let stranger = Person::stranger(&app, email);
        let reply = stranger.sign_in("not the password").await;
        answers.push((reply.status, reply.text().replace(email, "")));
        assert!(!stranger.is_signed_in().await);
    }
    assert!(answers[0] == answers[1] && answers[0].1.contains("The email or the password is wrong."));
    let shouting = Person::stranger(&app, &email.to_uppercase());
    assert!(shouting.sign_in(PASSWORD).await.status == 303 && shouting.is_signed_in().await);
}

#[tokio::test]
async fn guesses_are_limited_but_never_for_a_browser_that_has_signed_in_before() {
    let app = TestApp::with(&["--trusted-proxy", "127.0.0.1"]).await;
    let owner = Person::join(&app, "owner").await;
    let from = async |address: &str, email: &str, password: &str| {
        let form = Person::stranger(&app, email).form("/sign-in", &[("email", email), ("password", password)]);
        Reply::to(form.header("x-forwarded-for", address)).await.status
    };
    let addresses: Vec<_> = (1..=12).map(|number| format!("192.0.2.{number}")).collect();
    let at_once = futures::future::join_all(addresses.iter().map(|address| from(address, &owner.email, "wrong"))).await;
    assert_eq!(at_once.iter().filter(|status| **status == 400).count(), 10);
    assert_eq!(from("192.0.2.99", &owner.email, PASSWORD).await, 429);

    for number in 0..30 {
        assert_eq!(from("127.0.0.1", &format!("{number}@example.org"), "wrong").await, 400);
    }
    assert_eq!(from("127.0.0.1", "fresh@example.org", "wrong").await, 429);
    assert_eq!(from("192.0.2.99", "fresh@example.org", "wrong").await, 400);
    owner.submit("/sign-out", &[]).await;
    assert_eq!(owner.sign_in(PASSWORD).await.status, 303);

    app.clock.advance(Duration::from_mins(15));
    assert_eq!(from("127.0.0.1", &owner.email, PASSWORD).await, 303);
}

#[tokio::test]
async fn signing_in_leads_back_to_the_page_and_never_off_the_site() {
    let app = TestApp::start().await;
    let person = Person::stranger(&app, &Person::join(&app, "admin").await.email);
    assert_eq!(person.page("/keys?cursor=a%20b").await.header("location"), "/sign-in?next=%2Fkeys%3Fcursor%3Da%2520b");
    let onward = async |next: &str| {
        let fields = [("email", &*person.email), ("password", PASSWORD), ("next", next)];
        person.post("/sign-in", &fields).await.header("location").to_owned()
    };
    assert_eq!(onward("/keys?cursor=a%20b").await, "/keys?cursor=a%20b");
    for next in
        ["//example.org", "/\\example.org", "https://example.org", "/\t/example.org", "/.//example.org", "/?\r\nX: y"]
    {
        assert_eq!(onward(next).await, "/", "{next}");
    }
}

#[tokio::test]
async fn a_sign_in_ends_by_signing_out_by_a_new_password_and_by_age() {
    let app = TestApp::start().await;
    let person = Person::join(&app, "viewer").await;
    let (other, copy) = (Person::stranger(&app, &person.email), Person::stranger(&app, ""));
    other.sign_in(PASSWORD).await;
    copy.cookies.lock().clone_from(&other.cookies.lock());
    assert!(copy.is_signed_in().await);
    other.submit("/sign-out", &[]).await;
    assert!(!copy.is_signed_in().await && person.is_signed_in().await);

    other.sign_in(PASSWORD).await;
    let change = async |current| {
        person.submit("/account/password", &[("current", current), ("password", "a new password")]).await
    };
    assert!(change("wrong").await.status == 400 && other.is_signed_in().await);
    assert_eq!(change(PASSWORD).await.status, 303);
    assert!(person.is_signed_in().await && !other.is_signed_in().await);
    assert_eq!((other.sign_in(PASSWORD).await.status, other.sign_in("a new password").await.status), (400, 303));

    app.clock.advance(Duration::from_hours(13 * 24));
    assert!(person.is_signed_in().await);
    app.clock.advance(Duration::from_hours(24));
    assert!(!person.is_signed_in().await);
}

#[tokio::test]
async fn a_cookie_opens_no_api_and_no_form_of_another_site() {
    let app = TestApp::start().await;
    let (person, other) = (Person::join(&app, "owner").await, Person::join(&app, "viewer").await);
    person.page("/v1/me").await.problem(401, "unauthenticated");
    let list = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" });
    assert_eq!(person.send(person.request(Method::POST, "/mcp").json(&list)).await.status, 401);
    let secret = person.cookies.lock()[COOKIE].clone();
    app.with_key(&secret).get("/v1/me").await.problem(401, "unauthenticated");

    let (own, foreign) = (person.csrf().await, other.csrf().await);
    for (csrf, origin) in [("", &*app.url), (&foreign, &app.url), (&own, "https://example.org"), (&own, "null")] {
        let form = person.form("/", &[("name", "Taken"), ("csrf", csrf)]).header("origin", origin);
        assert_eq!(person.send(form).await.status, 403, "{origin}");
    }
    let sign_in = person.form("/sign-in", &[("email", &other.email), ("password", PASSWORD)]);
    assert_eq!(person.send(sign_in.header("origin", "https://example.org")).await.status, 403);
    assert_eq!(other.submit("/", &[("name", "Taken")]).await.status, 403);
    assert_eq!(app.get("/v1/me").await.ok()["organization"]["name"], "My organization");
}

#[tokio::test]
async fn cookies_and_links_keep_to_the_public_url() {
    let app = TestApp::with(&["--public-url", "https://example.org/signs"]).await;
    let person = Person::join(&app, "admin").await;
    let reply = person.sign_in(PASSWORD).await;
    assert_eq!(reply.header("location"), "/signs/");
    assert!(reply.header("set-cookie").contains("; HttpOnly; SameSite=Lax; Secure; Path=/signs;"), "{reply:?}");
    for path in ["/signs", "/signs/people", "/keys", "/account", "/sign-in"] {
        let page = person.page(path).await;
        assert!(page.status == 200 && page.header("content-security-policy").contains("frame-ancestors 'none'"));
        for mark in ["href=\"", "src=\"", "action=\""] {
            assert!(page.text().split(mark).skip(1).all(|link| link.starts_with("/signs/")), "{}", page.text());
        }
        assert_eq!(person.page(&between(&page.text(), "stylesheet\" href=\"", "\"")).await.status, 200);
    }
}

#[tokio::test]
async fn the_account_page_says_why_an_address_can_have_no_passkeys() {
    for (url, cause) in [("https://192.0.2.1", "it is an IP address"), ("http://signs.example.org", "it is plain HTTP")]
    {
        let app = TestApp::with(&["--public-url", url]).await;
        let person = Person::join(&app, "viewer").await;
        assert!(person.page("/account").await.text().contains(cause));
        assert!(!person.page("/sign-in").await.text().contains("passkey"));
        assert!(person.post("/sign-in/passkey/challenge", &[]).await.text().contains(cause));
    }
}

#[tokio::test]
async fn joining_and_new_passwords_are_audited_and_no_secret_is_stored() {
    let app = TestApp::start().await;
    let (ada, link) = (Person::stranger(&app, ""), invite(&app, "ada@example.org", "viewer").await);
    ada.post(&link, &[("name", "Ada"), ("password", PASSWORD)]).await;
    let changed = ada.submit("/account/password", &[("current", PASSWORD), ("password", "a new password")]).await;
    let log = app.get("/v1/audit?query=ada@example.org").await.ok();
    assert_eq!(each(&log["items"], "operation"), ["change_password", "join", "create_invitation"]);
    assert_eq!(each(&log["items"], "door"), ["portal", "portal", "rest"]);
    assert_eq!(log["items"][0]["correlationId"], changed.header("x-correlation-id"));
    assert_eq!(app.neighbour.get("/v1/audit").await.ok()["total"], 0);

    let stored: String =
        app.files().iter().map(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()).collect();
    assert!(stored.contains("$argon2id$"));
    for secret in [PASSWORD, "a new password", link.trim_start_matches("/join/"), &ada.cookies.lock()[COOKIE]] {
        assert!(!stored.contains(secret), "{secret} is stored");
    }
}
