//! The endpoints that OAuth clients call: token, revocation and registration.

mod discovery;

use std::{
    net::{IpAddr, SocketAddr},
    num::NonZeroU32,
    sync::Arc,
};

use axum::{
    Extension, Json, Router,
    body::Body,
    extract::{ConnectInfo, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware,
    response::{IntoResponse, Response},
    routing::post,
};
use bytes::Bytes;
pub use discovery::challenge;
use serde_json::Value;

use super::Correlation;
use crate::{
    access::oauth::{self, Code, Parameters},
    error::{Error, Kind, Result},
    operation::Pipeline,
    rate::{Budget, network},
};

const MAX_BODY: usize = 32 << 10;
const REGISTRATIONS: NonZeroU32 = NonZeroU32::new(30).unwrap();
const TOKEN_REQUESTS: NonZeroU32 = NonZeroU32::new(600).unwrap();

struct Endpoints {
    pipeline: Arc<Pipeline>,
    registrations: Budget<IpAddr>,
    token_requests: Budget<IpAddr>,
}

type Shared = State<Arc<Endpoints>>;
type Peer = ConnectInfo<SocketAddr>;

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    let endpoints = Endpoints {
        pipeline: pipeline.clone(),
        registrations: Budget::new(REGISTRATIONS, "registrations a minute for one network"),
        token_requests: Budget::new(TOKEN_REQUESTS, "token requests a minute for one network"),
    };
    Router::new()
        .route("/oauth/token", post(token).options(preflight))
        .route("/oauth/revoke", post(revoke).options(preflight))
        .route("/oauth/register", post(register).options(preflight))
        .with_state(Arc::new(endpoints))
        .route_layer(middleware::map_response(in_oauth_words))
        .merge(discovery::routes(pipeline))
        .route_layer(middleware::map_response(for_any_origin))
}

async fn token(
    State(own): Shared,
    peer: Peer,
    Extension(id): Correlation,
    headers: HeaderMap,
    body: Body,
) -> Result<Response> {
    let parameters = form(&admit(&own.token_requests, peer, &headers, body).await?)?;
    Ok(Json(oauth::exchange(&own.pipeline, id, super::authorization(&headers, "basic"), parameters).await?)
        .into_response())
}

async fn revoke(
    State(own): Shared,
    peer: Peer,
    Extension(id): Correlation,
    headers: HeaderMap,
    body: Body,
) -> Result<()> {
    let parameters = form(&admit(&own.token_requests, peer, &headers, body).await?)?;
    oauth::revoke(&own.pipeline, id, super::authorization(&headers, "basic"), parameters).await
}

async fn register(State(own): Shared, peer: Peer, headers: HeaderMap, body: Body) -> Result<Response> {
    let body = admit(&own.registrations, peer, &headers, body).await?;
    let client = oauth::register(&own.pipeline.services, super::as_text(&body).as_bytes()).await?;
    Ok((StatusCode::CREATED, Json(client)).into_response())
}

async fn admit(budget: &Budget<IpAddr>, peer: Peer, headers: &HeaderMap, body: Body) -> Result<Bytes> {
    budget.spend(&network(peer.ip()))?;
    super::read_body(headers, body, MAX_BODY).await
}

fn form(body: &[u8]) -> Result<Parameters> {
    if body.trim_ascii_start().starts_with(b"{") {
        return Err(Code::InvalidRequest.because("Send a form (application/x-www-form-urlencoded), and not JSON."));
    }
    Ok(Parameters::parse(body))
}

/// Writes a failure as RFC 6749 has it, in place of a problem document.
async fn in_oauth_words(mut response: Response) -> Response {
    let Some(error) = response.extensions_mut().remove::<Error>() else { return response };
    let body: Value = oauth::explained(&error).into_iter().collect();
    let mut response = (response.status(), Json(body)).into_response();
    if error.kind == Kind::Unauthenticated {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"Placard\""));
    }
    if let Some(seconds) = error.details.get("retryAfterSeconds").and_then(Value::as_u64) {
        response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
    }
    response
}

async fn preflight() -> impl IntoResponse {
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
        // The wildcard covers every header but this one.
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, mcp-protocol-version, *"),
        (header::ACCESS_CONTROL_MAX_AGE, "86400"),
    ];
    (StatusCode::NO_CONTENT, headers)
}

/// Clients that run in a browser call from their own origin. No cookie counts here, so any may.
async fn for_any_origin(mut response: Response) -> Response {
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    response
}
