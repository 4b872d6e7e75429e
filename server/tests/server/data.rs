//! Data sources, and the scenes that are bound to them.

mod bound;
mod fetching;
mod formats;
mod guarding;

use std::{collections::HashMap, sync::Arc};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use placard_program::Source;
use placard_scene::widgets::Config;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    api::{Api, Reply},
    app::TestApp,
    samples::showing,
    screen::{Screen, own_contents},
};

type Answer = Box<dyn Fn() -> Response + Send>;

/// A web server on a loopback port.
#[derive(Clone)]
struct Site {
    origin: String,
    answers: Arc<Mutex<HashMap<String, Answer>>>,
    /// Each request's path with its query, and its headers.
    requests: Arc<Mutex<Vec<(String, HeaderMap)>>>,
}

impl Site {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let site = Self { origin, answers: Arc::default(), requests: Arc::default() };
        let answer = async |State(site): State<Self>, request: Request| {
            site.requests.lock().push((request.uri().to_string(), request.headers().clone()));
            let missing = || axum::http::StatusCode::NOT_FOUND.into_response();
            site.answers.lock().get(request.uri().path()).map_or_else(missing, |answer| answer())
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer).with_state(site.clone())).into_future());
        site
    }

    /// Gives the address of the path.
    fn answer<R: IntoResponse>(&self, path: &str, answer: impl Fn() -> R + Send + 'static) -> String {
        self.answers.lock().insert(path.into(), Box::new(move || answer().into_response()));
        format!("{}{path}", self.origin)
    }

    fn serve(&self, path: &str, file: impl Into<Vec<u8>>) -> String {
        let file = file.into();
        self.answer(path, move || Body::from(file.clone()))
    }
}

async fn server(options: &[&str]) -> TestApp {
    TestApp::with(&[&["--allow-fetch", "127.0.0.1/32", "--credential-rate", "100000"], options].concat()).await
}

async fn upload(api: &Api, query: &str, file: impl Into<Vec<u8>>) -> Reply {
    Reply::to(api.request(Method::POST, &format!("/v1/data-files?{query}")).body(file.into())).await
}

async fn source(api: &Api, id: &str) -> Value {
    api.get(&format!("/v1/data-sources/{id}?limit=100")).await.ok()
}

fn saying(content: &str) -> Value {
    showing("text", json!({ "content": content }))
}

/// A player that shows a new scene with this text, and its display.
async fn board(api: &Api, content: &str, mut fields: Value) -> (Screen, String) {
    fields["contentId"] = api.scene("Board", saying(content)).await.into();
    Screen::paired(api, fields).await
}

/// The text that a player is sent.
async fn said(screen: &mut Screen) -> String {
    let program = screen.program().await;
    let Source::Scene { document, .. } = &own_contents(&program).next().unwrap().source else { panic!("composed") };
    let Config::Text(text) = &document.widgets[0].config else { panic!("no text") };
    text.content.clone()
}
