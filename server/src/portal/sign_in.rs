//! Signing in with a password or a passkey, signing out, and setting a new password by a reset link.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    Extension, Json, Router,
    extract::{ConnectInfo, Path, State},
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use maud::html;

use super::{
    Fields, Page, Submitted, cookies,
    forms::InQuery,
    href, occasion,
    parts::{Notice, field, new_password, passkey_form},
    redirect,
};
use crate::{
    access::{
        passkeys::{Challenge, Passkeys},
        people::{self, Attempt},
        sign_ins::SignIn,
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
        .route("/sign-in/passkey", post(with_passkey))
        .route("/sign-in/passkey/challenge", post(challenge))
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
fn onward(services: &Services, fields: &Fields) -> Redirect {
    let is_own = |rest: &&str| {
        let path = rest.split('?').next().unwrap_or_default();
        let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/_-".contains(c));
        is_plain && !path.starts_with('/') && rest.chars().all(|c| c.is_ascii_graphic())
    };
    redirect(services, fields.text("next").strip_prefix('/').filter(is_own).unwrap_or_default())
}

fn page(services: &Services, passkeys: &Passkeys, fields: &Fields, notice: &Notice) -> Page {
    let next = html! { input type="hidden" name="next" value=(fields.text("next")); };
    let by_passkey = html! { (next) div.actions { button.button { "Use a passkey" } } };
    let body = html! {
        section.card {
            h1 { "Sign in" }
            (notice)
            form method="post" action=(href(services, "sign-in")) {
                (next)
                (field("Email", "email", ("email", "username"), fields.text("email")))
                (field("Password", "password", ("password", "current-password"), ""))
                div.actions { button.button.primary { "Sign in" } }
            }
            @if passkeys.obstacle().is_none() {
                p.or.hint { "or" }
                (passkey_form(services, "sign-in/passkey", by_passkey))
            }
        }
        p.hint { "No account yet? Ask an admin of your organization for an invitation." }
    };
    Page::new(services, "Sign in", body).status(notice.status())
}

async fn show(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(passkeys): Extension<Arc<Passkeys>>,
    InQuery(query): InQuery,
) -> Page {
    page(&pipeline.services, &passkeys, &query, &Notice::None)
}

fn answer(services: &Services, passkeys: &Passkeys, fields: &Fields, outcome: Result<SignIn>) -> Response {
    match outcome {
        Ok(sign_in) => cookies::signed_in(services, &sign_in, onward(services, fields)),
        Err(error) => page(services, passkeys, fields, &Notice::Failed(error)).into_response(),
    }
}

async fn sign_in(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(passkeys): Extension<Arc<Passkeys>>,
    Extension(throttle): Extension<Arc<Throttle>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    fields: Fields,
) -> Response {
    let (services, mark) = (&pipeline.services, cookies::get(&headers, cookies::BROWSER));
    let (email, password) = (fields.text("email"), fields.text("password"));
    let attempt = Attempt { email, password, address: peer.ip(), browser_mark: mark.as_deref() };
    answer(services, &passkeys, &fields, people::sign_in(services, &throttle, attempt).await)
}

async fn challenge(
    Extension(passkeys): Extension<Arc<Passkeys>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    _: Fields,
) -> Result<Json<Challenge>> {
    passkeys.begin_sign_in(peer.ip()).map(Json)
}

async fn with_passkey(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(passkeys): Extension<Arc<Passkeys>>,
    fields: Fields,
) -> Response {
    answer(&pipeline.services, &passkeys, &fields, passkeys.sign_in(fields.passkey_answer()).await)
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
            p.hint { "This signs " (person.name) " out everywhere else, and removes their passkeys." }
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
