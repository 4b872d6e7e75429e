//! The portal's cookies. No other door reads them.

use std::time::Duration;

use axum::{
    http::{HeaderMap, header},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use cookie::{Cookie, SameSite};

use super::{href, redirect};
use crate::{
    access::sign_ins::{self, SignIn},
    services::Services,
};

pub const SIGN_IN: &str = "placard_sign_in";
/// Outlasts the sign-in, and earns its browser an allowance of wrong passwords that strangers cannot use up.
pub const BROWSER: &str = "placard_browser";
const BROWSER_LASTS: Duration = Duration::from_hours(365 * 24);

pub fn get(headers: &HeaderMap, name: &str) -> Option<String> {
    // Other sites on the same host may have set cookies that are not ASCII.
    let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}

fn set(services: &Services, name: &str, value: &str, lasts: Duration) -> (header::HeaderName, String) {
    let root = href(services, "");
    let cookie = Cookie::build((name, value))
        .path(root.strip_suffix('/').filter(|path| !path.is_empty()).unwrap_or("/"))
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(services.public_url.scheme() == "https")
        .max_age(lasts.try_into().unwrap_or_default());
    (header::SET_COOKIE, cookie.to_string())
}

/// Hands a browser its new sign-in, and sends it on.
pub fn signed_in(services: &Services, sign_in: &SignIn, onward: Redirect) -> Response {
    let cookies = [
        set(services, SIGN_IN, &sign_in.secret, sign_ins::LASTS),
        set(services, BROWSER, &sign_in.browser_mark, BROWSER_LASTS),
    ];
    (AppendHeaders(cookies), onward).into_response()
}

pub fn signed_out(services: &Services) -> Response {
    ([set(services, SIGN_IN, "", Duration::ZERO)], redirect(services, "sign-in")).into_response()
}
