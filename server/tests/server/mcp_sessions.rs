//! MCP at the level of HTTP: credentials, origins, sessions and their streams.

use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, text},
    app::TestApp,
    people::Person,
};

const SESSION: &str = "mcp-session-id";
const METHODS: [Method; 3] = [Method::POST, Method::GET, Method::DELETE];

fn ping() -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" })
}

fn hello(api: &Api) -> RequestBuilder {
    let params =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
    api.request(Method::POST, "/mcp")
        .json(&json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params }))
}

pub async fn begin(api: &Api) -> String {
    let reply = Reply::to(hello(api)).await;
    assert!(reply.ok()["result"].is_object() && !reply.header(SESSION).is_empty());
    reply.header(SESSION).into()
}

async fn send(api: &Api, method: Method, session: &str) -> Reply {
    Reply::to(api.request(method, "/mcp").header(SESSION, session).json(&ping())).await
}

pub async fn is_live(api: &Api, session: &str) -> bool {
    let reply = send(api, Method::POST, session).await;
    assert!(
        reply.status == 200 || (reply.status, reply.json()) == (404, json!({ "error": "no_session" })),
        "{reply:?}"
    );
    reply.status == 200
}

/// A stream that has sent its first bytes.
pub async fn listen(api: &Api, session: &str) -> Response {
    let mut stream = api.request(Method::GET, "/mcp").header(SESSION, session).send().await.unwrap();
    assert_eq!(
        (stream.status().as_u16(), &stream.headers()["content-type"]),
        (200, &"text/event-stream".try_into().unwrap())
    );
    assert!(stream.chunk().await.unwrap().is_some());
    stream
}

/// Fails, by the client's time-out, if the stream stays open.
pub async fn ends(stream: Response) {
    stream.bytes().await.unwrap();
}

#[tokio::test]
async fn the_credential_is_checked_before_all_else() {
    let app = TestApp::start().await;
    let session = begin(&app).await;
    for (method, session) in METHODS.iter().flat_map(|method| [(method, &*session), (method, "?")]) {
        let bare = || {
            let request = app.http.request(method.clone(), format!("{}/mcp?access_token={}", app.url, app.key));
            request.header(SESSION, session).header("origin", "https://elsewhere.example").json(&ping())
        };
        let none = Reply::to(bare()).await;
        assert_eq!(none.problem(401, "unauthenticated")["error"], "invalid_request");
        let challenge = none.header("www-authenticate");
        assert!(challenge.starts_with(&format!("Bearer resource_metadata=\"{}/.well-known/", app.url)), "{challenge}");
        assert!(
            challenge.contains("scope=\"scene.view ") && !challenge.contains("error=") && !challenge.contains("key.")
        );

        let wrong = Reply::to(bare().bearer_auth("plk_wrong")).await;
        assert_eq!(wrong.problem(401, "unauthenticated")["error"], "invalid_token");
        assert_eq!(wrong.header("www-authenticate").replace("error=\"invalid_token\", ", ""), challenge);
        assert_ne!(wrong.header("www-authenticate"), challenge);
    }
    assert!(is_live(&app, &session).await);
}

#[tokio::test]
async fn a_persons_cookie_opens_nothing() {
    let app = TestApp::start().await;
    let admin = Person::join(&app, "admin").await;
    assert_eq!(admin.page("/account").await.status, 200);
    for method in METHODS {
        let reply = admin.send(admin.request(method, "/mcp").json(&ping())).await;
        assert_eq!(reply.problem(401, "unauthenticated")["error"], "invalid_request");
    }
}

#[tokio::test]
async fn a_session_is_malformed_or_unknown_or_the_callers_own() {
    let app = TestApp::start().await;
    let (session, other) = (begin(&app).await, app.new_key("manage", None).await);
    let unknown = format!("ses_{}", "0".repeat(64));
    for method in METHODS {
        for malformed in ["", "nonsense", &"a b".repeat(20), &"a".repeat(200)] {
            let reply = send(&app, method.clone(), malformed).await;
            assert_eq!((reply.status, reply.text()), (400, r#"{"error":"no_session_id"}"#.into()));
        }
        for (api, session) in [(&app.owner, &unknown), (&other, &session), (&app.neighbour, &session)] {
            let reply = send(api, method.clone(), session).await;
            assert_eq!((reply.status, reply.text()), (404, r#"{"error":"no_session"}"#.into()));
        }
    }
    for reply in [app.get("/mcp").await, app.delete("/mcp").await] {
        assert_eq!((reply.status, reply.json()), (400, json!({ "error": "no_session_id" })));
    }
    assert_eq!(app.post("/mcp", ping()).await.header(SESSION), "");
    assert!(is_live(&app, &session).await);
    assert_eq!(send(&app, Method::DELETE, &session).await.status, 204);
    assert!(!is_live(&app, &session).await);

    let anew = Reply::to(hello(&app).header(SESSION, &session)).await;
    assert!(is_live(&app, anew.header(SESSION)).await);
}

#[tokio::test]
async fn a_session_outlives_a_restart_and_lasts_a_day_from_its_last_use() {
    let mut app = TestApp::start().await;
    let (used, unused) = (begin(&app).await, begin(&app).await);
    for _ in 0..2 {
        app.clock.advance(Duration::from_mins(23 * 60 + 50));
        assert!(is_live(&app, &used).await);
        app = app.restart().await;
    }
    assert!(!is_live(&app, &unused).await);
    app.clock.advance(Duration::from_mins(24 * 60 + 2));
    assert!(!is_live(&app, &used).await);
}

#[tokio::test]
async fn a_call_soon_after_the_last_writes_nothing() {
    let app = TestApp::start().await;
    let session = begin(&app).await;
    let database = rusqlite::Connection::open(app.data().join("placard.db")).unwrap();
    let expiry = || database.query_row("SELECT expires_at FROM mcp_sessions", [], |row| row.get::<_, i64>(0)).unwrap();
    let mut seen = vec![expiry()];
    for _ in 0..20 {
        app.clock.advance(Duration::from_millis(10));
        assert!(is_live(&app, &session).await);
        seen.push(expiry());
    }
    seen.dedup();
    assert!(seen.len() <= 2, "{seen:?}");
}

#[tokio::test]
async fn past_the_limit_a_credentials_longest_unused_session_ends() {
    let app = TestApp::with(&["--max-mcp-sessions", "2"]).await;
    let other = app.new_key("read", None).await;
    let (others, first, second) = (begin(&other).await, begin(&app).await, begin(&app).await);
    let stream = listen(&app, &second).await;
    app.clock.advance(Duration::from_mins(5));
    assert!(is_live(&app, &first).await);
    let third = begin(&app).await;
    ends(stream).await;
    assert!(!is_live(&app, &second).await);
    assert!(is_live(&app, &first).await && is_live(&app, &third).await && is_live(&other, &others).await);
}

#[tokio::test]
async fn a_stream_ends_with_a_newer_one_its_session_its_credential_and_the_server() {
    let app = TestApp::start().await;
    let session = begin(&app).await;
    let (older, mut newer) = (listen(&app, &session).await, listen(&app, &session).await);
    ends(older).await;
    assert!(tokio::time::timeout(Duration::from_millis(300), newer.chunk()).await.is_err(), "it has ended early");
    send(&app, Method::DELETE, &session).await;
    ends(newer).await;

    let key = app.post("/v1/keys", json!({ "name": "Brief", "level": "read" })).await;
    let brief = app.with_key(text(&key.ok()["key"]));
    let stream = listen(&brief, &begin(&brief).await).await;
    app.delete(&format!("/v1/keys/{}", key.id())).await.ok();
    ends(stream).await;

    let stream = listen(&app, &begin(&app).await).await;
    app.clock.advance(Duration::from_hours(25));
    ends(stream).await;

    let stream = listen(&app, &begin(&app).await).await;
    let _restarted = app.restart().await;
    ends(stream).await;
}

#[tokio::test]
async fn only_pages_of_its_own_origin_loopback_and_those_allowed_may_call() {
    let options = ["--public-url", "https://signs.example/hall", "--allow-origin", "https://chat.example/"];
    let app = TestApp::with(&options).await;
    let from = async |method, origin| {
        let request = app.request(method, "/mcp").header("origin", origin).header("host", "rebound.example");
        Reply::to(request.header("access-control-request-headers", "authorization, mcp-method").json(&ping())).await
    };
    for origin in ["https://signs.example", "https://chat.example", "http://localhost:6274", "http://[::1]:3000"] {
        let (preflight, reply) = (from(Method::OPTIONS, origin).await, from(Method::POST, origin).await);
        assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (204, origin));
        assert_eq!(preflight.header("access-control-allow-headers"), "authorization, mcp-method");
        assert_eq!((reply.status, reply.header("access-control-allow-origin")), (200, origin));
        assert_eq!(reply.header("access-control-allow-credentials"), "");
    }
    for origin in ["http://rebound.example", "http://signs.example", "http://localhost.example", "null", ""] {
        for method in METHODS.into_iter().chain([Method::OPTIONS]) {
            let reply = from(method, origin).await;
            assert!(text(&reply.problem(403, "permission_denied")["hint"]).contains("--allow-origin"));
            assert_eq!(reply.header("access-control-allow-origin"), "");
        }
    }
}
