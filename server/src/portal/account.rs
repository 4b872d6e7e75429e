//! The page on which people look after their own sign-in: the password and the passkeys.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::State,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use maud::{Markup, html};

use super::{
    Page, Submitted, Visitor, cookies,
    forms::InQuery,
    href, occasion,
    parts::{Notice, confirmed, field, new_password, passkey_form},
    redirect,
};
use crate::{
    access::{
        passkeys::{Challenge, Listed, Passkeys},
        people,
        throttle::Throttle,
    },
    error::Result,
    http::Correlation,
    id::PasskeyId,
    operation::Pipeline,
    services::Services,
};

const DONE: &[(&str, &str)] = &[
    ("password", "Your password is changed, and you are signed out everywhere else."),
    ("added", "The passkey is added."),
    ("removed", "The passkey is removed."),
];

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    Router::new()
        .route("/account", get(show))
        .route("/account/password", post(change_password))
        .route("/account/passkeys", post(add_passkey))
        .route("/account/passkeys/challenge", post(challenge))
        .route("/account/passkeys/remove", post(remove_passkey))
        .with_state(pipeline.clone())
}

fn passkey_table(services: &Services, visitor: &Visitor, held: &[Listed]) -> Markup {
    let remove = href(services, "account/passkeys/remove");
    html! {
        table {
            thead { tr { th { "Name" } th { "Added" } th { "Last used" } th { span.unseen { "Remove" } } } }
            tbody {
                @for passkey in held {
                    tr {
                        td { b { (passkey.name) } }
                        td data-label="Added" { (visitor.time(passkey.created_at)) }
                        td data-label="Last used" { (visitor.time_or_never(passkey.last_used_at)) }
                        td { (confirmed(visitor, "Remove", "This passkey will no longer sign you in.", &remove, &passkey.id)) }
                    }
                }
            }
        }
    }
}

async fn page(services: &Services, passkeys: &Passkeys, visitor: &Visitor, notice: Notice) -> Result<Page> {
    let held = passkeys.list(&visitor.signed_in).await?;
    let current = |label| field(label, "current", ("password", "current-password"), "");
    let adding = html! {
        (visitor.csrf_field())
        div.columns { (field("Name of the passkey", "name", ("text", "off"), "")) (current("Your password")) }
        div.actions { button.button.primary { "Add a passkey" } }
    };
    let body = html! {
        h1 { "Account" }
        p.hint { (visitor.name) " · " (visitor.email) }
        (notice)
        section.card {
            h2 { "Passkeys" }
            p.hint { "Sign in with your fingerprint, face, PIN or a security key instead of typing a password." }
            @if !held.is_empty() { (passkey_table(services, visitor, &held)) }
            @match passkeys.obstacle() {
                Some(obstacle) => p { (obstacle.message) " " (obstacle.hint) },
                None => (passkey_form(services, "account/passkeys", adding)),
            }
        }
        form.card method="post" action=(href(services, "account/password")) {
            h2 { "Password" }
            p.hint { "Changing it signs you out everywhere else." }
            (visitor.csrf_field())
            input type="email" autocomplete="username" value=(visitor.email) hidden;
            div.columns { (current("Current password")) (new_password("New password")) }
            div.actions { button.button.primary { "Change password" } }
        }
    };
    Ok(Page::new(services, "Account", body).for_visitor(visitor).status(notice.status()))
}

async fn show(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(passkeys): Extension<Arc<Passkeys>>,
    InQuery(query): InQuery,
    visitor: Visitor,
) -> Result<Page> {
    page(&pipeline.services, &passkeys, &visitor, Notice::done(&query, DONE)).await
}

/// The response of a change that worked, or else the page with why it did not.
async fn answer(
    services: &Services,
    passkeys: &Passkeys,
    visitor: &Visitor,
    outcome: Result<impl IntoResponse>,
) -> Result<Response> {
    match outcome.map(IntoResponse::into_response) {
        Err(error) => Ok(page(services, passkeys, visitor, Notice::Failed(error)).await?.into_response()),
        done => done,
    }
}

async fn change_password(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(passkeys): Extension<Arc<Passkeys>>,
    Extension(throttle): Extension<Arc<Throttle>>,
    Extension(id): Correlation,
    Submitted { visitor, fields }: Submitted,
) -> Result<Response> {
    let (services, passwords) = (&pipeline.services, (fields.text("current"), fields.text("password")));
    let changed = people::change_password(services, &throttle, &visitor.signed_in, passwords, occasion(services, id));
    let onward = redirect(services, "account?done=password");
    let outcome = changed.await.map(|sign_in| cookies::signed_in(services, &sign_in, onward));
    answer(services, &passkeys, &visitor, outcome).await
}

async fn challenge(
    Extension(passkeys): Extension<Arc<Passkeys>>,
    Extension(throttle): Extension<Arc<Throttle>>,
    Submitted { visitor, fields }: Submitted,
) -> Result<Json<Challenge>> {
    // Once the authenticator has made its key, it is too late to refuse the name.
    fields.name("name")?;
    passkeys.begin_adding(&throttle, &visitor.signed_in, fields.text("current")).await.map(Json)
}

async fn add_passkey(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(passkeys): Extension<Arc<Passkeys>>,
    Extension(id): Correlation,
    Submitted { visitor, fields }: Submitted,
) -> Result<Response> {
    let (services, name) = (&pipeline.services, fields.name("name")?);
    let added = passkeys.add(&visitor.signed_in, name, fields.passkey_answer(), occasion(services, id)).await;
    answer(services, &passkeys, &visitor, added.map(|()| redirect(services, "account?done=added"))).await
}

async fn remove_passkey(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(passkeys): Extension<Arc<Passkeys>>,
    Extension(id): Correlation,
    Submitted { visitor, fields }: Submitted,
) -> Result<Response> {
    let (services, passkey) = (&pipeline.services, PasskeyId(fields.text("id").into()));
    let removed = passkeys.remove(&visitor.signed_in, passkey, occasion(services, id)).await;
    answer(services, &passkeys, &visitor, removed.map(|()| redirect(services, "account?done=removed"))).await
}
