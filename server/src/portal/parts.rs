//! Pieces that several pages are made of.

use axum::{http::StatusCode, response::IntoResponse};
use maud::{Markup, Render, html};

use super::{Fields, Visitor, href};
use crate::{access::passwords, error::Error, operation::Role, services::Services};

/// What a page says at its top about the form that was last sent.
#[derive(Default)]
pub enum Notice {
    #[default]
    None,
    Done(&'static str),
    Failed(Error),
    /// A secret that cannot be shown again, and what to do with it.
    Secret {
        heading: String,
        advice: &'static str,
        secret: String,
    },
}

impl Notice {
    /// The message that a redirect's `done` stands for. Only these can appear, whatever a link says.
    pub fn done(query: &Fields, messages: &[(&str, &'static str)]) -> Self {
        let done = query.get("done");
        messages.iter().find(|(name, _)| Some(*name) == done).map_or(Self::None, |(_, message)| Self::Done(message))
    }

    pub fn status(&self) -> StatusCode {
        if let Self::Failed(error) = self { error.clone().into_response().status() } else { StatusCode::OK }
    }
}

impl Render for Notice {
    fn render(&self) -> Markup {
        html! {
            @match self {
                Self::None => {}
                Self::Done(message) => p.notice role="status" { (message) },
                Self::Failed(error) => p.error role="alert" { b { (error.message) } " " (error.hint) },
                Self::Secret { heading, advice, secret } => section.card.secret role="status" {
                    h2 { (heading) }
                    p.hint { (advice) }
                    div.copy {
                        code { (secret) }
                        button.button type="button" data-copy { "Copy" }
                    }
                },
            }
        }
    }
}

/// A labelled line of text that must be filled in. `kind` is the input's type.
pub fn field(label: &str, name: &str, (kind, autocomplete): (&str, &str), value: &str) -> Markup {
    html! {
        label.field {
            span { (label) }
            input type=(kind) name=(name) value=(value) autocomplete=(autocomplete) maxlength="256" required;
        }
    }
}

pub fn new_password(label: &str) -> Markup {
    html! {
        label.field {
            span { (label) }
            input type="password" name="password" autocomplete="new-password" minlength=(passwords::SHORTEST) required;
            span.hint { "At least " (passwords::SHORTEST) " characters. A few unrelated words make a good one." }
        }
    }
}

/// A form that the script sends to `path` once an authenticator has answered the challenge from `path/challenge`.
pub fn passkey_form(services: &Services, path: &str, content: Markup) -> Markup {
    let (action, origin) = (href(services, path), services.public_url.origin().ascii_serialization());
    html! {
        form method="post" action=(action) data-passkey={ (action) "/challenge" } data-origin=(origin) {
            input type="hidden" name="ceremony";
            input type="hidden" name="credential";
            p.error role="alert" {}
            (content)
        }
    }
}

/// A button that asks once more before it posts `id` to `action`.
pub fn confirmed(visitor: &Visitor, label: &str, question: &str, action: &str, id: &str) -> Markup {
    html! {
        details.menu.confirm {
            summary.button { (label) }
            form.sheet method="post" action=(action) {
                (visitor.csrf_field())
                p { (question) }
                button.button.danger name="id" value=(id) { "Yes, " (label.to_lowercase()) }
            }
        }
    }
}

/// The link to a list's next page, if it has one. `name` is the query parameter for its cursor.
pub fn older(name: &str, cursor: Option<&str>) -> Markup {
    html! { @if let Some(cursor) = cursor { p { a href={ "?" (name) "=" (cursor) } { "Show older" } } } }
}

pub fn role_summary(role: Role) -> &'static str {
    match role {
        Role::Viewer => "Viewers see content, displays and reports, and change nothing.",
        Role::Editor => "Editors make and publish content, and decide what displays show.",
        Role::Admin => "Admins also manage locations, people and keys.",
        Role::Owner => "Owners can do everything, and they alone make other owners.",
    }
}
