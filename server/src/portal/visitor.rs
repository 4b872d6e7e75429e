//! Who is looking at a page.

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, Method, request::Parts},
    response::{IntoResponse, Response},
};
use maud::{Markup, html};

use super::{cookies, redirect, sign_in};
pub use crate::access::sign_ins::Membership;
use crate::{access::sign_ins::SignedIn, clock::Time, error::Result, operation::Pipeline, secret, services::Services};

/// A person who has signed in. As an extractor, it sends anyone else to the sign-in page, and back afterwards.
#[derive(Clone)]
pub struct Visitor {
    pub name: String,
    pub email: String,
    /// Never empty.
    pub accounts: Vec<Membership>,
    pub(super) signed_in: SignedIn,
    /// Only this sign-in's own pages know it.
    pub(super) csrf: String,
}

impl Visitor {
    pub async fn find(services: &Services, headers: &HeaderMap) -> Result<Option<Self>> {
        let Some(secret) = cookies::get(headers, cookies::SIGN_IN) else { return Ok(None) };
        Ok(SignedIn::find(services, &secret).await?.map(|signed_in| Self {
            name: signed_in.person.name.clone(),
            email: signed_in.person.email.to_string(),
            accounts: signed_in.accounts.clone(),
            csrf: secret::hash(&format!("csrf {secret}")),
            signed_in,
        }))
    }

    /// What every form carries. It also keeps the form to its page's organization, whatever other tabs switch to.
    pub fn csrf_field(&self) -> Markup {
        html! {
            input type="hidden" name="csrf" value=(self.csrf);
            input type="hidden" name="actingIn" value=(self.current().caller.scope.organization);
        }
    }

    pub fn current(&self) -> &Membership {
        self.signed_in.current()
    }

    /// A time as the organization's clocks show it.
    pub fn time(&self, time: Time) -> Markup {
        let zone = &self.current().time_zone;
        html! { time datetime=(zone.local(time.0)) { (zone.wall(time.0).strftime("%-d %b %Y, %H:%M")) } }
    }

    pub fn time_or_never(&self, time: Option<Time>) -> Markup {
        time.map_or_else(|| html! { "never" }, |time| self.time(time))
    }
}

impl FromRequestParts<Arc<Pipeline>> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, pipeline: &Arc<Pipeline>) -> Result<Self, Response> {
        let visitor = Self::find(&pipeline.services, &parts.headers).await.map_err(IntoResponse::into_response)?;
        visitor.ok_or_else(|| {
            let here = parts.uri.path_and_query().filter(|_| parts.method == Method::GET);
            redirect(&pipeline.services, &sign_in::path(here.map_or("/", |here| here.as_str()))).into_response()
        })
    }
}
