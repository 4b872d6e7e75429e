//! What stands in front of rmcp, whose handlers cannot set a status:
//!
//! ```text
//! credential (401) -> origin (403) -> limits (429, 413) -> session (400, 404) -> rmcp -> level (403)
//! ```

use std::sync::Arc;

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
    routing::get,
};
use rmcp::{
    model::ProtocolVersion,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use serde_json::Value;

use super::{exchange::Exchange, gateway, handler::Handler, origins, sessions};
use crate::{
    access::{mcp_sessions, oauth},
    error::{Error, Kind, Result},
    http::{self, oauth::challenge},
    id::CorrelationId,
    operation::{Caller, Door, Entry, Pipeline},
};

/// How much of a request past the rate limit is read, to see whether an emergency depends on it.
const URGENT_CALL_BYTES: usize = 256 << 10;

struct Transport {
    pipeline: Arc<Pipeline>,
    rmcp: StreamableHttpService<Handler, NeverSessionManager>,
}

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    let handler = Handler::new(pipeline);
    // A server goes by many names, and the origin is checked instead.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(pipeline.services.limits.max_request_bytes)
        .disable_allowed_hosts();
    let rmcp = StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config);
    let transport = Arc::new(Transport { pipeline: pipeline.clone(), rmcp });
    Router::new().route("/mcp", get(serve).post(serve).delete(serve).options(serve)).with_state(transport)
}

async fn serve(State(transport): State<Arc<Transport>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let origin = origins::check(&transport.pipeline.services, &parts.headers);
    let shared_with = origin.clone().ok().flatten();
    let mut response = if parts.method == Method::OPTIONS {
        origin.map(|_| origins::preflight(&parts.headers)).into_response()
    } else {
        match (http::authenticate(&transport.pipeline, &parts.headers, Door::Mcp).await, origin) {
            (Err(error), _) => transport.unauthenticated(error, &parts.headers),
            (Ok(_), Err(error)) => error.into_response(),
            (Ok(caller), Ok(_)) if parts.method == Method::POST => {
                transport.message(caller, parts, body).await.into_response()
            }
            (Ok(caller), Ok(_)) => transport.session(caller, parts).await.into_response(),
        }
    };
    if let Some(origin) = shared_with {
        origins::share(&mut response, origin);
    }
    response
}

impl Transport {
    /// GET opens a session's event stream, and DELETE ends the session.
    async fn session(&self, caller: Arc<Caller>, parts: Parts) -> Result<Response> {
        let services = &self.pipeline.services;
        self.pipeline.limit(&caller)?;
        Ok(match sessions::resume(services, &caller, &parts.headers).await? {
            Err(missing) => missing.into_response(),
            Ok(id) if parts.method == Method::DELETE => {
                mcp_sessions::close(services, &caller, &id).await?;
                StatusCode::NO_CONTENT.into_response()
            }
            Ok(id) => sessions::events(services.clone(), caller, id),
        })
    }

    /// POST carries one JSON-RPC message, and needs no session.
    async fn message(&self, caller: Arc<Caller>, mut parts: Parts, body: Body) -> Result<Response> {
        let (pipeline, services) = (&self.pipeline, &self.pipeline.services);
        let (admission, most) = (pipeline.limit(&caller), services.limits.max_request_bytes);
        let most = if admission.is_ok() { most } else { most.min(URGENT_CALL_BYTES) };
        let body = http::read_body(&parts.headers, body, most).await.map(|body| http::as_text(&body).into_owned());
        let operation = || operation_called(pipeline, body.as_ref().ok()?);
        admission.or_else(|refusal| pipeline.excuse(&caller, operation(), refusal))?;
        let body = body?;
        // A client that begins anew may still send the id of the session that it has lost.
        if names_session(&parts.headers)
            && let Err(missing) = sessions::resume(services, &caller, &parts.headers).await?
            && peek(&body)["method"] != "initialize"
        {
            return Ok(missing.into_response());
        }

        let id = parts.extensions.get::<CorrelationId>().expect("every request has one").clone();
        let exchange = Arc::new(Exchange::new(pipeline.clone(), caller, id));
        parts.extensions.insert(exchange.clone());
        // rmcp insists on these two, and plain curl sends neither.
        parts.headers.insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let mut response = self.rmcp.handle(Request::from_parts(parts, Body::from(body))).await.into_response();
        if let Some(refusal) = exchange.above_level.get() {
            return Ok(self.above_level(&exchange.caller, refusal.clone()));
        }
        if let Some(id) = exchange.new_session.get() {
            response.headers_mut().insert(sessions::HEADER, HeaderValue::from_str(id).expect("an id is ASCII"));
        }
        Ok(response)
    }

    /// RFC 6750 wants no error code in the challenge to a request that has no token.
    fn unauthenticated(&self, error: Error, headers: &HeaderMap) -> Response {
        if error.kind != Kind::Unauthenticated {
            return error.into_response();
        }
        let code = http::bearer(headers).map(|_| "invalid_token");
        let challenge = challenge(&self.pipeline, code, None);
        ([(header::WWW_AUTHENTICATE, challenge)], error.with("error", code.unwrap_or("invalid_request")))
            .into_response()
    }

    /// A client asks anew for just the scope that it is told, so that includes what it has already.
    fn above_level(&self, caller: &Caller, refusal: Error) -> Response {
        let mut scopes: Vec<&str> = oauth::scopes(&self.pipeline.table, Some(caller));
        let needed = refusal.details.get("permission").and_then(Value::as_str);
        scopes.extend(needed.filter(|needed| !scopes.contains(needed)));
        let challenge = challenge(&self.pipeline, Some("insufficient_scope"), Some(&scopes.join(" ")));
        ([(header::WWW_AUTHENTICATE, challenge)], refusal.with("error", "insufficient_scope")).into_response()
    }
}

/// The revisions from 2026-07-28 on have no sessions, and say to ignore the header.
fn names_session(headers: &HeaderMap) -> bool {
    let revision = headers.get("mcp-protocol-version").and_then(|revision| revision.to_str().ok());
    headers.contains_key(sessions::HEADER) && revision < Some(ProtocolVersion::V_2026_07_28.as_str())
}

/// A message before rmcp has read it, or null.
fn peek(body: &str) -> Value {
    serde_json::from_str(body).unwrap_or_default()
}

fn operation_called<'a>(pipeline: &'a Pipeline, body: &str) -> Option<&'a Entry> {
    let message = peek(body);
    let tool = message["params"]["name"].as_str().filter(|_| message["method"] == "tools/call")?;
    let is_indirect = [gateway::READ, gateway::WRITE].contains(&tool);
    pipeline.find(if is_indirect { message["params"]["arguments"]["operation"].as_str()? } else { tool })
}
