//! Forms as they are posted, once it is sure that they come from the portal's own pages.

use std::{convert::Infallible, sync::Arc};

use axum::{
    extract::{FromRequest, FromRequestParts, Request},
    http::{HeaderMap, header, request::Parts},
    response::{IntoResponse, Response},
};

use super::Visitor;
use crate::{
    access::passkeys::Answer,
    error::{Error, Kind, Result},
    http,
    operation::{Name, Pipeline},
    secret,
    services::Services,
};

const MAX_BYTES: usize = 256 << 10;

/// A form from anyone, which no other site has sent.
#[derive(Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).first().copied()
    }

    /// A field's text, which is empty if it was left out.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.0.iter().filter(|(field, _)| field == name).map(|(_, value)| &**value).collect()
    }

    pub fn name(&self, field: &str) -> Result<Name> {
        Name::typed(self.text(field)).map_err(Error::at(field))
    }

    /// What the script has put into a [`super::parts::passkey_form`].
    pub fn passkey_answer(&self) -> Answer<'_> {
        (self.text("ceremony"), self.text("credential"))
    }
}

/// The fields of a request's query.
pub struct InQuery(pub Fields);

impl<S: Sync> FromRequestParts<S> for InQuery {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self(Fields::parse(parts.uri.query().unwrap_or_default().as_bytes())))
    }
}

fn foreign() -> Error {
    let hint = "Go back, load the page again, and send it once more.";
    Kind::PermissionDenied.because("This form is out of date, or did not come from this site.", hint)
}

/// Browsers name the origin of every POST. The server may be reached by another name than its public one.
fn is_own_origin(services: &Services, headers: &HeaderMap) -> bool {
    let Some(origin) = headers.get(header::ORIGIN) else { return true };
    let host = origin.to_str().ok().and_then(|origin| origin.split_once("://")).map(|(_, host)| host);
    *origin == services.public_url.origin().ascii_serialization()
        || host.zip(headers.get(header::HOST)).is_some_and(|(host, asked)| asked == host)
}

impl FromRequest<Arc<Pipeline>> for Fields {
    type Rejection = Error;

    async fn from_request(request: Request, pipeline: &Arc<Pipeline>) -> Result<Self> {
        let (parts, body) = request.into_parts();
        if !is_own_origin(&pipeline.services, &parts.headers) {
            return Err(foreign());
        }
        Ok(Self::parse(&http::read_body(&parts.headers, body, MAX_BYTES).await?))
    }
}

/// A form from a visitor, with their CSRF field.
pub struct Submitted {
    pub visitor: Visitor,
    pub fields: Fields,
}

impl Submitted {
    pub fn check(mut visitor: Visitor, fields: Fields) -> Result<Self> {
        // Comparing hashes tells nothing by its time.
        if secret::hash(fields.text("csrf")) != secret::hash(&visitor.csrf) {
            return Err(foreign());
        }
        if let Some(organization) = fields.get("actingIn") {
            visitor.signed_in.act_in(organization)?;
        }
        Ok(Self { visitor, fields })
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.fields.get(name)
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.fields.all(name)
    }
}

impl FromRequest<Arc<Pipeline>> for Submitted {
    type Rejection = Response;

    async fn from_request(request: Request, pipeline: &Arc<Pipeline>) -> Result<Self, Response> {
        let (mut parts, body) = request.into_parts();
        let visitor = Visitor::from_request_parts(&mut parts, pipeline).await?;
        let fields = Fields::from_request(Request::from_parts(parts, body), pipeline).await;
        fields.and_then(|fields| Self::check(visitor, fields)).map_err(IntoResponse::into_response)
    }
}
