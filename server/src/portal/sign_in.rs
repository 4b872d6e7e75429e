//! Signing in with a password, signing out, and setting a new password by a reset link.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Extension, Router,
    extract::{ConnectInfo, Path, RawQuery, State},
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use maud::html;

use super::{
    Fields, Page, Submitted, cookies, href, occasion,
    parts::{Notice, field, new_password},
    redirect,
};
use crate::{
    access::{
        people::{self, Attempt},
        throttle::Throttle,
    },
    error::Result,
    http::Correlation,
    operation::Pipeline,
    services::Services,
};

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    Router::new()
        .route("/sign-in", get(show).post(sign_in))
        .route("/sign-out", post(sign_out))
        .route("/reset/{code}", get(show_reset).post(reset))
        .with_state(pipeline.clone())
}

/// The path of the sign-in page that leads on to `next`, which begins with a slash.
pub fn path(next: &str) -> String {
    let query = url::form_urlencoded::Serializer::new(String::new()).append_pair("next", next).finish();
    if next == "/" { "sign-in".into() } else { format!("sign-in?{query}") }
}

/// Goes on to a form's `next` if that is one of the portal's pages, and else to the start page.
pub(super) fn onward(services: &Services, fields: &Fields) -> Redirect {
    let is_own = |rest: &&str| {
        let path = rest.split('?').next().unwrap_or_default();
        let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/_-".contains(c));
        is_plain && !path.starts_with('/') && rest.chars().all(|c| c.is_ascii_graphic())
    };
    redirect(services, fields.text("next").strip_prefix('/').filter(is_own).unwrap_or_default())
}

pub(super) fn page(services: &Services, fields: &Fields, notice: &Notice) -> Page {
    let body = html! {
        section.card {
            h1 { "Sign in" }
            (notice)
            form method="post" action=(href(services, "sign-in")) {
                input type="hidden" name="next" value=(fields.text("next"));
                (field("Email", "email", ("email", "username"), fields.text("email")))
                (field("Password", "password", ("password", "current-password"), ""))
                div.actions { button.button.primary { "Sign in" } }
            }
        }
        p.hint { "No account yet? Ask an admin of your organization for an invitation." }
    };
    Page::new(services, "Sign in", body).status(notice.status())
}

async fn show(State(pipeline): State<Arc<Pipeline>>, RawQuery(query): RawQuery) -> Page {
    page(&pipeline.services, &Fields::parse(query.unwrap_or_default().as_bytes()), &Notice::None)
}

async fn sign_in(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(throttle): Extension<Arc<Throttle>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    fields: Fields,
) -> Response {
    let (services, mark) = (&pipeline.services, cookies::get(&headers, cookies::BROWSER));
    let (email, password) = (fields.text("email"), fields.text("password"));
    let attempt = Attempt { email, password, address: peer.ip(), browser_mark: mark.as_deref() };
    match people::sign_in(services, &throttle, attempt).await {
        Ok(sign_in) => cookies::signed_in(services, &sign_in, onward(services, &fields)),
        Err(error) => page(services, &fields, &Notice::Failed(error)).into_response(),
    }
}

async fn sign_out(State(pipeline): State<Arc<Pipeline>>, form: Submitted) -> Result<Response> {
    form.visitor.signed_in.end(&pipeline.services).await?;
    Ok(cookies::signed_out(&pipeline.services))
}

async fn reset_page(services: &Services, code: &str, notice: Notice) -> Result<Page> {
    let person = people::find_reset(services, code).await?;
    let body = html! {
        form.card method="post" {
            h1 { "Choose a new password" }
            p.hint { "This signs " (person.name) " out everywhere else." }
            (notice)
            label.field { span { "Email" } input type="email" autocomplete="username" value=(person.email) readonly; }
            (new_password("New password"))
            div.actions { button.button.primary { "Save and sign in" } }
        }
    };
    Ok(Page::new(services, "Choose a new password", body).status(notice.status()))
}

async fn show_reset(State(pipeline): State<Arc<Pipeline>>, Path(code): Path<String>) -> Result<Page> {
    reset_page(&pipeline.services, &code, Notice::None).await
}

async fn reset(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(id): Correlation,
    Path(code): Path<String>,
    fields: Fields,
) -> Result<Response> {
    let services = &pipeline.services;
    Ok(match people::reset_password(services, code.clone(), fields.text("password"), occasion(services, id)).await {
        Ok(sign_in) => cookies::signed_in(services, &sign_in, redirect(services, "account?done=password")),
        Err(error) => reset_page(services, &code, Notice::Failed(error)).await?.into_response(),
    })
}
