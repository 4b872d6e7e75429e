//! One credential's requests, over REST and MCP.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use image::RgbImage;
use reqwest::{Client, Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};

use crate::{
    app::{PATIENCE, eventually},
    samples,
};

#[derive(Clone)]
pub struct Api {
    /// Where the server listens, with no slash at the end.
    pub url: String,
    pub key: String,
    /// For requests with no credential.
    pub http: Client,
}

/// An HTTP response, read whole.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// The `result` of a `tools/call`.
#[derive(Debug)]
pub struct ToolResult(pub Value);

impl Api {
    pub fn new(url: &str, key: &str) -> Self {
        #[expect(deprecated, reason = "the client needs some provider, though it speaks no TLS here")]
        let provider = rustls::crypto::ring::default_provider();
        drop(provider.install_default());
        let http = Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().unwrap();
        Self { url: url.into(), key: key.into(), http }
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    /// A request to finish and hand to [`Reply::to`].
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.key)
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PATCH, path).json(&body)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    pub async fn upload(&self, name: &str, file: impl Into<reqwest::Body>) -> Reply {
        Reply::to(self.request(Method::POST, "/v1/media").query(&[("name", name)]).body(file)).await
    }

    /// The whole JSON-RPC response to one MCP request.
    pub async fn rpc(&self, method: &str, params: Value) -> Value {
        self.post("/mcp", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })).await.ok()
    }

    pub async fn tool(&self, name: &str, arguments: Value) -> ToolResult {
        let mut response = self.rpc("tools/call", json!({ "name": name, "arguments": arguments })).await;
        assert!(response["result"].is_object(), "{name}: {response}");
        ToolResult(response["result"].take())
    }

    /// Calls a tool with `confirm: true`.
    pub async fn confirm(&self, name: &str, mut arguments: Value) -> ToolResult {
        arguments["confirm"] = true.into();
        self.tool(name, arguments).await
    }

    /// Uploads a file, waits until it is ready, and gives its id.
    pub async fn media(&self, name: &str, file: impl Into<reqwest::Body>) -> String {
        let id = self.upload(name, file).await.id();
        let item = eventually("the upload to be processed", async || {
            Some(self.get(&format!("/v1/media/{id}")).await.ok()).filter(|item| item["state"] != "processing")
        })
        .await;
        assert_eq!(item["state"], "ready", "{item}");
        id
    }

    /// Creates a scene, and gives its id.
    pub async fn draft(&self, name: &str, document: Value) -> String {
        self.post("/v1/scenes", json!({ "name": name, "document": document })).await.id()
    }

    /// Creates and publishes a scene, and gives its id.
    pub async fn scene(&self, name: &str, document: Value) -> String {
        let id = self.draft(name, document).await;
        self.publish(&id).await.id()
    }

    pub async fn publish(&self, scene: &str) -> Reply {
        self.post(&format!("/v1/scenes/{scene}/publish"), json!({})).await
    }

    /// Replaces a scene's draft with one of a plain colour.
    pub async fn repaint(&self, scene: &str, color: &str, expected_version: u32) -> Reply {
        let body = json!({ "document": samples::plain(color), "expectedVersion": expected_version });
        self.put(&format!("/v1/scenes/{scene}"), body).await
    }

    pub async fn assign(&self, display: &str, content: &str) -> Reply {
        self.post("/v1/programs", json!({ "target": { "displayId": display }, "contentId": content })).await
    }

    pub async fn display(&self, id: &str) -> Value {
        self.get(&format!("/v1/displays/{id}")).await.ok()
    }

    pub async fn approve(&self, review: &str) -> Reply {
        self.post(&format!("/v1/reviews/{review}/approve"), json!({})).await
    }

    /// Creates an API key at a level, perhaps pinned to a location.
    pub async fn new_key(&self, level: &str, location: Option<&str>) -> Self {
        let created = self.post("/v1/keys", json!({ "name": level, "level": level, "locationId": location })).await;
        self.with_key(text(&created.ok()["key"]))
    }
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, body: response.bytes().await.unwrap() }
    }

    /// A header, or nothing.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("{} with no JSON: {}", self.status, self.text()))
    }

    /// The JSON of a request that must have succeeded.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        self.json()
    }

    #[track_caller]
    pub fn id(&self) -> String {
        text(&self.ok()["id"]).into()
    }

    /// The id of the review that a write must have become.
    #[track_caller]
    pub fn pending(&self) -> String {
        assert_eq!(self.status, 202, "{}", self.text());
        review_of(&self.json())
    }

    /// The problem document of a request that must have failed in this way.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> Value {
        let problem = self.json();
        assert_eq!((self.status, problem["code"].as_str()), (status, Some(code)), "{problem}");
        assert_eq!(self.header("content-type"), "application/problem+json");
        assert_eq!(problem["correlationId"], self.header("x-correlation-id"));
        assert!(!text(&problem["detail"]).is_empty() && !text(&problem["hint"]).is_empty(), "{problem}");
        problem
    }

    #[track_caller]
    pub fn image(&self) -> RgbImage {
        assert_eq!(self.status, 200, "{}", self.text());
        image::load_from_memory(&self.body).unwrap().into_rgb8()
    }
}

impl ToolResult {
    /// The JSON in the text block.
    pub fn json(&self) -> Value {
        serde_json::from_str(text(&self.0["content"][0]["text"])).unwrap()
    }

    /// The JSON of a call that must have succeeded.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_ne!(self.0["isError"], true, "{}", self.json());
        self.json()
    }

    /// The `result` of a write that must have been executed.
    #[track_caller]
    pub fn result(&self) -> Value {
        let mut answer = self.ok();
        assert_eq!((&answer["status"], &answer["executed"]), (&json!("executed"), &json!(true)), "{answer}");
        answer["result"].take()
    }

    /// The id of the review that a write must have become.
    #[track_caller]
    pub fn pending(&self) -> String {
        review_of(&self.ok())
    }

    /// The failure of a call that must have failed in this way.
    #[track_caller]
    pub fn failure(&self, kind: &str) -> Value {
        let failure = self.json();
        assert_eq!((&self.0["isError"], failure["error"].as_str()), (&json!(true), Some(kind)), "{failure}");
        assert!(self.0.get("structuredContent").is_none());
        assert!(!text(&failure["hint"]).is_empty() && text(&failure["correlationId"]).starts_with("req_"));
        failure
    }

    #[track_caller]
    pub fn image(&self) -> RgbImage {
        assert_eq!(self.0["content"][1]["type"], "image", "{}", self.json());
        assert!(self.0.get("structuredContent").is_none());
        let file = BASE64_STANDARD.decode(text(&self.0["content"][1]["data"])).unwrap();
        image::load_from_memory(&file).unwrap().into_rgb8()
    }
}

#[track_caller]
fn review_of(answer: &Value) -> String {
    assert_eq!((&answer["status"], &answer["executed"]), (&json!("pending_review"), &json!(false)), "{answer}");
    let id = text(&answer["review"]["id"]);
    assert!(text(&answer["review"]["url"]).ends_with(&format!("/reviews/{id}")), "{answer}");
    id.into()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

/// One field of each object in a list.
#[track_caller]
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list")).iter().map(|item| &item[field]).collect()
}
