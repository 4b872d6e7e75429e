//! Errors as RFC 9457 problem documents.

use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::json;

use crate::{
    error::{Error, Kind},
    id::CorrelationId,
};

fn status(kind: Kind) -> StatusCode {
    match kind {
        Kind::InvalidInput => StatusCode::BAD_REQUEST,
        Kind::Unauthenticated => StatusCode::UNAUTHORIZED,
        Kind::InsufficientScope | Kind::PermissionDenied => StatusCode::FORBIDDEN,
        Kind::NotFound => StatusCode::NOT_FOUND,
        Kind::VersionConflict | Kind::NoSeatAvailable | Kind::NotAWebDisplay => StatusCode::CONFLICT,
        Kind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Kind::ValidationFailed => StatusCode::UNPROCESSABLE_ENTITY,
        Kind::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        Kind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        Kind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Kind::Timeout => StatusCode::GATEWAY_TIMEOUT,
        Kind::InsufficientStorage => StatusCode::INSUFFICIENT_STORAGE,
    }
}

/// The body is left to [`written`], which knows the request's correlation id.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        (status(self.kind), axum::Extension(self)).into_response()
    }
}

/// The same response, with its error written out if it has one.
pub fn written(mut response: Response, correlation_id: &CorrelationId) -> Response {
    let Some(Error { kind, message, hint, details }) = response.extensions_mut().remove() else { return response };
    let status = response.status();
    let mut problem = json!({
        "type": "about:blank",
        "title": status.canonical_reason(),
        "status": status.as_u16(),
        "code": kind,
        "detail": message,
        "hint": hint,
        "correlationId": correlation_id,
    });
    let wait = details.get("retryAfterSeconds").and_then(|seconds| seconds.as_u64());
    details.into_iter().for_each(|(name, value)| problem[name] = value);
    *response.body_mut() = problem.to_string().into();
    response.headers_mut().remove(header::CONTENT_LENGTH);
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/problem+json"));
    if let Some(seconds) = wait {
        response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
    }
    if kind == Kind::Unauthenticated {
        response.headers_mut().entry(header::WWW_AUTHENTICATE).or_insert(HeaderValue::from_static("Bearer"));
    }
    response
}
