//! An app's request for a person's consent, and the way back to the app.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use url::Url;

use super::{
    Code, Parameters, Resource,
    clients::{self, Client},
    redirects,
};
use crate::{
    error::{Error, Result},
    operation::{Area, Permission},
    services::Services,
};

/// A request that can be put to a person.
#[derive(Clone)]
pub struct Authorization {
    /// What the app calls itself.
    pub app: String,
    /// The host of its metadata document, which is the one thing known of its origin.
    pub publisher: Option<String>,
    /// Those that it asks for.
    pub areas: BTreeSet<Area>,
    pub back: Return,
    pub(super) client_id: String,
    pub(super) challenge: String,
    pub(super) resource: Resource,
}

/// An address that the client has registered, with what every answer there carries.
#[derive(Clone)]
pub struct Return {
    pub address: Url,
    state: Option<String>,
    issuer: String,
}

/// Why a request cannot be put to a person.
pub enum Fault {
    Client(Error),
    Redirect,
    /// The app can be told. Anyone can register any address, so a browser is sent on without a word only to its own
    /// machine, or to an app that someone has connected.
    Request {
        error: Error,
        back: Box<Return>,
        is_trusted: bool,
    },
}

impl Authorization {
    pub async fn read(services: &Services, parameters: &Parameters) -> Result<Self, Fault> {
        let client_id = parameters.require("client_id").map_err(Fault::Client)?.to_owned();
        let client = Client::find(services, &client_id).await.map_err(Fault::Client)?;
        let back = Return {
            address: redirects::matched(&client.redirect_uris, parameters.get("redirect_uri"))
                .ok_or(Fault::Redirect)?,
            state: parameters.get("state").map(str::to_owned),
            issuer: super::issuer(services).into(),
        };
        match terms(services, parameters) {
            Ok((challenge, resource)) => {
                let publisher = clients::document_address(&client_id).map(|address| address.authority().to_owned());
                let areas = requested_areas(parameters.get("scope").unwrap_or_default());
                Ok(Self { app: client.name, publisher, areas, back, client_id, challenge, resource })
            }
            Err(error) => {
                let is_trusted = redirects::is_loopback(&back.address)
                    || clients::has_grant(services, &client_id).await.map_err(Fault::Client)?;
                Err(Fault::Request { error, back: back.into(), is_trusted })
            }
        }
    }
}

/// The PKCE challenge, and the resource.
fn terms(services: &Services, parameters: &Parameters) -> Result<(String, Resource)> {
    parameters.refuse_repeats()?;
    if parameters.require("response_type")? != "code" {
        return Err(Code::UnsupportedResponseType.because("`response_type` must be code."));
    }
    let challenge = parameters.require("code_challenge")?;
    let is_hash = BASE64_URL_SAFE_NO_PAD.decode(challenge).is_ok_and(|hash| hash.len() == 32);
    if !is_hash || parameters.get("code_challenge_method") != Some("S256") {
        let message = "`code_challenge_method` must be S256, and `code_challenge` a SHA-256 in unpadded base64url.";
        return Err(Code::InvalidRequest.because(message));
    }
    Ok((challenge.into(), Resource::asked_for(services, parameters)?.unwrap_or_default()))
}

/// Clients add scopes such as `offline_access` unasked, which are passed over. One that names no area asks for all.
fn requested_areas(scope: &str) -> BTreeSet<Area> {
    let is_named = |permission: &&Permission| scope.split([' ', ',']).any(|name| name == permission.name());
    let named = Permission::ALL.iter().filter(is_named).filter_map(|permission| permission.area());
    let areas: BTreeSet<_> = named.filter(|area| Area::OF_SIGNAGE.contains(area)).collect();
    if areas.is_empty() { Area::OF_SIGNAGE.into() } else { areas }
}

impl Return {
    pub fn with_code(&self, code: &str) -> Url {
        self.with(&[("code", code.into())])
    }

    pub fn with_error(&self, error: &Error) -> Url {
        self.with(&super::explained(error))
    }

    fn with(&self, fields: &[(&str, String)]) -> Url {
        let (mut address, state) = (self.address.clone(), self.state.as_ref().map(|state| ("state", state)));
        address.query_pairs_mut().extend_pairs(fields).extend_pairs(state).append_pair("iss", &self.issuer);
        address
    }
}
