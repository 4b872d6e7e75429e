//! Serving behind a reverse proxy: whose request it is, and the sub-path that it may still carry.

use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
};

use axum::{
    Router,
    extract::{ConnectInfo, Request, State},
    http::Uri,
    response::IntoResponse,
};
use tower::ServiceExt;

use crate::{error::Kind, services::Services};

/// Makes the request's peer the client that trusted proxies name. Each proxy appends its own peer to
/// `X-Forwarded-For`, so the header is believed from its end, and only for as long as the writer is trusted.
pub async fn name_client(State(services): State<Arc<Services>>, mut request: Request) -> Request {
    let Some(ConnectInfo(mut peer)) = request.extensions().get::<ConnectInfo<SocketAddr>>().copied() else {
        return request;
    };
    let is_trusted = |address: IpAddr| services.trusted_proxies.iter().any(|net| net.contains(&address.to_canonical()));
    let lines = request.headers().get_all("x-forwarded-for").iter();
    for entry in lines.flat_map(|line| line.to_str().unwrap_or_default().split(',')).map(str::trim).rev() {
        match entry.parse().or_else(|_| entry.parse::<SocketAddr>().map(|with_port| with_port.ip())) {
            Ok(client) if is_trusted(peer.ip()) => peer.set_ip(client),
            _ => break,
        }
    }
    request.extensions_mut().insert(ConnectInfo(peer));
    request
}

/// Serves every route below the public URL's path too, as some proxies pass that path on and others take it off.
pub fn below_public_path(routes: Router, services: &Services) -> Router {
    let unknown = || Kind::NotFound.because("There is no such route.", "GET /v1/openapi.json lists them.");
    let routes = routes.fallback(async move || unknown());
    let (inner, prefix) = (routes.clone(), services.public_url.path().trim_end_matches('/').to_owned());
    // A fallback and not a nested router, since the sub-path may be spelt like one of the routes.
    routes.fallback(async move |mut request: Request| {
        let rest = request.uri().path_and_query().and_then(|whole| whole.as_str().strip_prefix(&prefix));
        let rest = rest.map(|rest| if rest.is_empty() { "/" } else { rest });
        let Some(uri) = rest.filter(|rest| rest.starts_with('/')).and_then(|rest| rest.parse::<Uri>().ok()) else {
            return unknown().into_response();
        };
        *request.uri_mut() = uri;
        inner.oneshot(request).await.into_response()
    })
}
