//! Which web pages may call `/mcp`, and the CORS headers that let them.

use axum::{
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use url::{Host, Url};

use crate::{
    error::{Kind, Result},
    services::Services,
};

/// A request's origin, if it has one. `Host` has no say, as a page that has rebound its name controls that too.
pub fn check(services: &Services, headers: &HeaderMap) -> Result<Option<HeaderValue>> {
    let Some(origin) = headers.get(header::ORIGIN) else { return Ok(None) };
    let text = origin.to_str().unwrap_or_default();
    let is_listed = |allowed: &String| allowed.trim().trim_end_matches('/').eq_ignore_ascii_case(text);
    let is_own = |url: Url| url.origin() == services.public_url.origin() || is_loopback(&url);
    if text.parse().is_ok_and(is_own) || services.allowed_origins.iter().any(is_listed) {
        return Ok(Some(origin.clone()));
    }
    let hint = "The server's operator can allow it with --allow-origin.";
    Err(Kind::PermissionDenied.because("A page of this origin may not call MCP.", hint).with("origin", text))
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

/// The answer to a browser's preflight, which never carries a credential.
pub fn preflight(headers: &HeaderMap) -> Response {
    let wanted = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST, DELETE")),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, wanted.unwrap_or(HeaderValue::from_static("authorization"))),
        (header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("600")),
    ];
    (StatusCode::NO_CONTENT, allowed).into_response()
}

/// Lets a page of this origin read a response. Its cookies are not asked for.
pub fn share(response: &mut Response, origin: HeaderValue) {
    let exposed = HeaderValue::from_static("mcp-session-id, www-authenticate, retry-after, x-correlation-id");
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    response.headers_mut().insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
}
