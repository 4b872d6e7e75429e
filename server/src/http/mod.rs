//! The HTTP door: REST and its description, the screens' endpoints, and the web display's pages.

pub mod download;
pub mod oauth;
mod openapi;
mod player;
mod problem;
mod proxies;
mod rest;
mod upload;
mod upload_link;
mod web;

use std::sync::Arc;

use axum::{
    Extension, Router,
    body::Body,
    extract::Request,
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    middleware::{self, Next},
    response::Response,
    routing::get,
};
use bytes::Bytes;
use tracing::Instrument;

use crate::{
    access,
    checkin::Screens,
    error::{Error, Kind, Result},
    id::CorrelationId,
    operation::{Caller, Door, Pipeline},
    turns::urgent_if,
};

/// Every route of the server. `more` are those of other doors.
pub fn router(pipeline: &Arc<Pipeline>, screens: Arc<Screens>, more: Router) -> Router {
    let description = Bytes::from(openapi::document(pipeline).to_string());
    let wrong_method = async |method: Method| {
        let error = Kind::InvalidInput.because(format!("This route takes no {method}."), "See the Allow header.");
        (StatusCode::METHOD_NOT_ALLOWED, error)
    };
    let routes = Router::new()
        .route("/healthz", get(async || axum::Json(serde_json::json!({ "status": "ok" }))))
        .route("/v1/openapi.json", get(async || ([(header::CONTENT_TYPE, "application/json")], description)))
        .merge(rest::routes(pipeline))
        .merge(oauth::routes(pipeline))
        .merge(player::routes(screens))
        .merge(web::routes(pipeline.services.clone()))
        .merge(upload_link::routes(pipeline.services.clone()))
        .merge(more)
        .method_not_allowed_fallback(wrong_method);
    proxies::below_public_path(routes, &pipeline.services)
        .layer(middleware::map_request_with_state(pipeline.services.clone(), proxies::name_client))
        .layer(middleware::from_fn(correlate))
}

/// A request's correlation id, as a handler extracts it.
pub type Correlation = Extension<CorrelationId>;

/// Gives a request an id, which its log lines, its audit entry and its answer all carry.
async fn correlate(mut request: Request, next: Next) -> Response {
    let id = CorrelationId::generate();
    request.extensions_mut().insert(id.clone());
    let mut response = problem::written(next.run(request).instrument(tracing::error_span!("request", %id)).await, &id);
    let headers = response.headers_mut();
    headers.insert("x-correlation-id", HeaderValue::from_str(&id).expect("an id is ASCII"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    authorization(headers, "bearer")
}

fn authorization<'a>(headers: &'a HeaderMap, wanted: &str) -> Option<&'a str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case(wanted).then(|| token.trim())
}

pub async fn authenticate(pipeline: &Pipeline, headers: &HeaderMap, door: Door) -> Result<Arc<Caller>> {
    // It is not known yet whether an emergency depends on it, and it is one look-up.
    urgent_if(true, access::authenticate(&pipeline.services, bearer(headers), door)).await
}

fn declared_length(headers: &HeaderMap) -> Option<u64> {
    headers.get(header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}

fn too_large(what: &str, limit: u64) -> Error {
    Kind::TooLarge.because(format!("The {what} is past the limit of {limit} bytes."), "Send less.").with("limit", limit)
}

/// A request's whole body, of at most `limit` bytes.
pub async fn read_body(headers: &HeaderMap, body: Body, limit: usize) -> Result<Bytes> {
    if declared_length(headers).is_some_and(|length| length > limit as u64) {
        return Err(too_large("request", limit as u64));
    }
    // The only other failure is a broken connection, on which no answer arrives anyway.
    axum::body::to_bytes(body, limit).await.map_err(|_| too_large("request", limit as u64))
}

/// A body as text. PowerShell and Windows editors write a byte-order mark, or UTF-16.
pub fn as_text(body: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(body).0
}

fn parse_json<T: serde::de::DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_str(&as_text(body)).map_err(|error| {
        Kind::InvalidInput.because(format!("The request's body cannot be read: {error}."), "Send one JSON object.")
    })
}
