//! The page behind an invitation or a set-up link.

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{Path, State},
    http::HeaderMap,
    response::{IntoResponse, Response},
    routing::get,
};
use maud::html;

use super::{
    Fields, Page, Submitted, Visitor, cookies, href, occasion,
    parts::{Notice, field, new_password, role_summary},
    redirect, sign_in,
};
use crate::{
    access::{
        joining::{self, Joiner, Offer},
        people::Email,
    },
    error::Result,
    http::Correlation,
    operation::Pipeline,
    services::Services,
};

pub fn routes(pipeline: &Arc<Pipeline>) -> Router {
    let page = get(show).post(accept);
    Router::new().route("/setup/{code}", page.clone()).route("/join/{code}", page).with_state(pipeline.clone())
}

/// A link's offer, and the visitor if it is one for them.
async fn look(services: &Services, code: &str, headers: &HeaderMap) -> Result<(Offer, Option<Visitor>)> {
    let (offer, visitor) = (Offer::find(services, code).await?, Visitor::find(services, headers).await?);
    let visitor = visitor.filter(|visitor| offer.is_for(&visitor.signed_in.person.email));
    Ok((offer, visitor))
}

fn page(
    services: &Services,
    code: &str,
    offer: &Offer,
    visitor: Option<&Visitor>,
    sent: &Fields,
    notice: &Notice,
) -> Page {
    let (title, action, here) = match offer.email {
        Some(_) => (format!("Join {}", offer.organization_name), "Join", format!("/join/{code}")),
        None => ("Set up Placard".into(), "Finish set-up", format!("/setup/{code}")),
    };
    let body = html! {
        form.card method="post" {
            h1 { (title) }
            @if offer.email.is_some() {
                p.hint { "You are invited as " b { (offer.role.name()) } ". " (role_summary(offer.role)) }
                (notice)
            } @else {
                p.hint { "You will be the owner, and can invite others. This link works once." }
                (notice)
                @let name = sent.get("organization").unwrap_or(&offer.organization_name);
                (field("Organization", "organization", ("text", "organization"), name))
            }
            @if let Some(visitor) = visitor {
                (visitor.csrf_field())
                p { "You are signed in as " b { (visitor.email) } ", and will keep that sign-in." }
            } @else {
                (field("Your name", "name", ("text", "name"), sent.text("name")))
                @if let Some(email) = &offer.email {
                    label.field { span { "Email" } input type="email" autocomplete="username" value=(email) readonly; }
                } @else {
                    (field("Email", "email", ("email", "username"), sent.text("email")))
                }
                (new_password("Password"))
            }
            div.actions { button.button.primary { (action) } }
        }
        @if visitor.is_none() {
            p.hint {
                "Have a sign-in on this server already? "
                a href=(href(services, &sign_in::path(&here))) { "Sign in first" } "."
            }
        }
    };
    Page::new(services, &title, body).status(notice.status())
}

async fn show(State(pipeline): State<Arc<Pipeline>>, Path(code): Path<String>, headers: HeaderMap) -> Result<Page> {
    let (offer, visitor) = look(&pipeline.services, &code, &headers).await?;
    Ok(page(&pipeline.services, &code, &offer, visitor.as_ref(), &Fields::default(), &Notice::None))
}

async fn accept(
    State(pipeline): State<Arc<Pipeline>>,
    Extension(id): Correlation,
    Path(code): Path<String>,
    headers: HeaderMap,
    fields: Fields,
) -> Result<Response> {
    let services = &pipeline.services;
    let (offer, visitor) = look(services, &code, &headers).await?;
    let (visitor, fields) = match visitor {
        Some(visitor) => Submitted::check(visitor, fields).map(|form| (Some(form.visitor), form.fields))?,
        None => (None, fields),
    };
    let join = async {
        let joiner = match &visitor {
            Some(visitor) => Joiner::Known(visitor.signed_in.clone()),
            None => Joiner::New {
                name: fields.name("name")?,
                email: offer.email.clone().map_or_else(|| Email::typed(fields.text("email")), Ok)?,
                password: fields.text("password"),
            },
        };
        let organization = fields.get("organization").map(|_| fields.name("organization")).transpose()?;
        joining::join(services, &code, joiner, organization, occasion(services, id)).await
    };
    Ok(match join.await {
        Ok(sign_in) => cookies::signed_in(services, &sign_in, redirect(services, "")),
        Err(error) => page(services, &code, &offer, visitor.as_ref(), &fields, &Notice::Failed(error)).into_response(),
    })
}
