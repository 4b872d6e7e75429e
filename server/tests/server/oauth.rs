//! OAuth, as apps and the people who connect them go through it.

mod apps;
mod clients;
mod codes;
mod consent;
mod discovery;
mod documents;
mod refreshing;
mod services;
mod sessions;

use std::{collections::HashMap, sync::Arc};

use axum::{http::Uri, response::IntoResponse};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{Algorithm, EncodingKey, Header, jwk::Jwk};
use parking_lot::Mutex;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded::Serializer};

use crate::{
    api::{Api, Reply, text},
    app::TestApp,
    people::Person,
};

const CALLBACK: &str = "http://127.0.0.1:7777/callback";
const VERIFIER: &str = "a-verifier-that-is-at-least-forty-three-characters-long";
const JWT_BEARER: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";

type Fields<'a> = &'a [(&'a str, &'a str)];

/// A server, an admin who is signed in, and an app that has registered.
async fn stage() -> (TestApp, Person, Client) {
    let app = TestApp::start().await;
    let (person, client) = (Person::join(&app, "admin").await, Client::register(&app, json!({})).await);
    (app, person, client)
}

/// Fields with others in their place or beside them. One with no value is left out.
fn encoded(usual: Fields, changes: Fields) -> String {
    let kept = usual.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    Serializer::new(String::new()).extend_pairs(kept.chain(changes).filter(|(_, value)| !value.is_empty())).finish()
}

fn with(mut usual: Value, changes: Value) -> Value {
    usual.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    usual
}

async fn registration(server: &Api, changes: Value) -> Reply {
    let usual = json!({ "client_name": "Helper", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none" });
    Reply::to(server.http.post(format!("{}/oauth/register", server.url)).json(&with(usual, changes))).await
}

/// An app, as it calls the server.
struct Client {
    server: Api,
    id: String,
}

impl Client {
    fn new(server: &Api, id: &str) -> Self {
        Self { server: server.clone(), id: id.into() }
    }

    async fn register(server: &Api, changes: Value) -> Self {
        let reply = registration(server, changes).await;
        assert_eq!(reply.status, 201, "{}", reply.text());
        Self::new(server, text(&reply.json()["client_id"]))
    }

    /// The path of the consent page.
    fn request(&self, changes: Fields) -> String {
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(VERIFIER));
        let usual = [
            ("response_type", "code"),
            ("client_id", &*self.id),
            ("redirect_uri", CALLBACK),
            ("state", "a b&c"),
            ("code_challenge", &*challenge),
            ("code_challenge_method", "S256"),
        ];
        format!("/oauth/authorize?{}", encoded(&usual, changes))
    }

    /// A code for managing scenes.
    async fn code(&self, person: &Person, changes: Fields<'_>) -> String {
        let choices = [("decision", "allow"), ("level", "manage"), ("area", "scenes")];
        returned(&person.submit(&self.request(changes), &choices).await)["code"].clone()
    }

    fn form(&self, endpoint: &str, usual: Fields, changes: Fields) -> RequestBuilder {
        let body = encoded(&[&[("client_id", &*self.id)], usual].concat(), changes);
        let request = self.server.http.post(format!("{}/oauth/{endpoint}", self.server.url));
        request.header("content-type", "application/x-www-form-urlencoded").body(body)
    }

    async fn redeem(&self, code: &str, changes: Fields<'_>) -> Reply {
        let usual = [("grant_type", "authorization_code"), ("code", code), ("code_verifier", VERIFIER)];
        Reply::to(self.form("token", &usual, changes)).await
    }

    async fn refresh(&self, tokens: &Value) -> Reply {
        let fields = [("grant_type", "refresh_token"), ("refresh_token", text(&tokens["refresh_token"]))];
        Reply::to(self.form("token", &fields, &[])).await
    }

    async fn revoke(&self, token: &Value) -> Reply {
        Reply::to(self.form("revoke", &[("token", text(token))], &[])).await
    }

    /// The tokens for managing scenes.
    async fn connect(&self, person: &Person) -> Value {
        self.redeem(&self.code(person, &[]).await, &[]).await.ok()
    }

    /// The tokens for what a person chooses.
    async fn connect_with(&self, person: &Person, choices: Fields<'_>) -> Value {
        let allowed = person.submit(&self.request(&[]), &[choices, &[("decision", "allow")]].concat()).await;
        self.redeem(&returned(&allowed)["code"], &[]).await.ok()
    }
}

/// What a redirect carries back to the app.
#[track_caller]
fn returned(reply: &Reply) -> HashMap<String, String> {
    assert_eq!(reply.status, 303, "{}", reply.text());
    Url::parse(reply.header("location")).unwrap().query_pairs().into_owned().collect()
}

/// The description of an OAuth error of this kind.
#[track_caller]
fn refused(reply: &Reply, status: u16, error: &str) -> String {
    let answer = reply.json();
    assert_eq!((reply.status, answer["error"].as_str()), (status, Some(error)), "{answer}");
    text(&answer["error_description"]).into()
}

fn holder(server: &Api, tokens: &Value) -> Api {
    server.with_key(text(&tokens["access_token"]))
}

/// Whether the access token opens `/mcp`.
async fn works(server: &Api, tokens: &Value) -> bool {
    let reply = holder(server, tokens).post("/mcp", json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" })).await;
    assert!(reply.status == 200 || reply.header("www-authenticate").contains("error=\"invalid_token\""), "{reply:?}");
    reply.status == 200
}

/// A client's key pair.
struct Signer(EncodingKey);

impl Signer {
    fn new() -> Self {
        let pkcs8_head = hex::decode("302e020100300506032b657004220420").unwrap();
        Self(EncodingKey::from_ed_der(&[&pkcs8_head[..], &rand::random::<[u8; 32]>()].concat()))
    }

    fn public_keys(&self) -> Value {
        json!({ "keys": [Jwk::from_encoding_key(&self.0, Algorithm::EdDSA).unwrap()] })
    }

    fn assertion(&self, client: &Client, changes: Value) -> String {
        let (exp, jti) = (jiff::Timestamp::now().as_second() + 900, rand::random::<u64>().to_string());
        let usual = json!({ "iss": client.id, "sub": client.id, "aud": client.server.url, "exp": exp, "jti": jti });
        jsonwebtoken::encode(&Header::new(Algorithm::EdDSA), &with(usual, changes), &self.0).unwrap()
    }
}

fn signed(assertion: &str) -> [(&str, &str); 2] {
    [("client_assertion_type", JWT_BEARER), ("client_assertion", assertion)]
}

/// An app's web site. A document that is a string is a redirect to that address.
#[derive(Clone, Default)]
struct Site {
    url: String,
    documents: Arc<Mutex<HashMap<String, Value>>>,
    fetched: Arc<Mutex<Vec<String>>>,
}

impl Site {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let site = Self { url: format!("http://{}", listener.local_addr().unwrap()), ..Self::default() };
        let own = site.clone();
        let router = axum::Router::new().fallback(async move |uri: Uri| {
            own.fetched.lock().push(uri.path().into());
            match own.documents.lock().get(uri.path()) {
                Some(Value::String(address)) => axum::response::Redirect::to(address).into_response(),
                Some(document) => document.to_string().into_response(),
                None => axum::http::StatusCode::NOT_FOUND.into_response(),
            }
        });
        tokio::spawn(axum::serve(listener, router).into_future());
        site
    }

    /// Gives the document's address.
    fn publish(&self, path: &str, document: Value) -> String {
        self.documents.lock().insert(path.into(), document);
        format!("{}{path}", self.url)
    }
}
