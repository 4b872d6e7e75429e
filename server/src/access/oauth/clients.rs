//! Clients: those that register themselves, those whose id is the address of a document, and service clients.

use std::time::Duration;

use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{Code, assertions::Keys, documents, redirects};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::{Error, Result},
    id::CredentialId,
    secret,
    services::Services,
};

/// The ways in which a client can prove who it is.
pub const METHODS: [&str; 4] = ["none", "client_secret_basic", "client_secret_post", "private_key_jwt"];

const MAX_REDIRECTS: usize = 20;
const MAX_NAME: usize = 80;
/// Anyone can register, so only so many wait for a person's consent, and only for so long.
const MAX_UNUSED: u32 = 2000;
const UNUSED_LIFE: Duration = Duration::from_hours(24);
/// Longer than a grant's, since an app keeps its id and comes back with it.
const IDLE_LIFE: Duration = Duration::from_hours(24 * 365);

#[derive(Clone, Deserialize)]
pub struct Client {
    /// What it calls itself.
    pub name: String,
    pub redirect_uris: Vec<Url>,
    pub proof: Proof,
    /// A service client's.
    pub credential_id: Option<CredentialId>,
}

/// What a client shows at the token endpoint.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    None,
    /// Its hash.
    Secret(String),
    /// A signature. It is optional for a client that says that it can also do without.
    Assertion {
        keys: Keys,
        is_optional: bool,
    },
}

/// What a client says of itself, after RFC 7591.
#[derive(Deserialize)]
struct Metadata {
    client_id: Option<String>,
    client_name: Option<String>,
    redirect_uris: Option<Vec<String>>,
    token_endpoint_auth_method: Option<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    grant_types: Option<Vec<String>>,
    jwks: Option<Value>,
    jwks_uri: Option<Url>,
}

fn unusable(message: impl Into<String>) -> Error {
    Code::InvalidClientMetadata.because(message)
}

impl Metadata {
    fn parse(body: &[u8]) -> Result<Self> {
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(body))
            .map_err(|error| unusable(format!("The client's metadata cannot be read: {:.200}.", error.to_string())))
    }

    /// `secret` is the one that it gets if `method` needs one.
    fn client(&self, method: &str, secret: Option<&str>) -> Result<Client> {
        if self.grant_types.as_ref().is_some_and(|types| !types.iter().any(|name| name == "authorization_code")) {
            return Err(unusable("`grant_types` must have authorization_code. An admin creates service clients."));
        }
        let addresses = self.redirect_uris.as_deref().unwrap_or_default();
        if !(1..=MAX_REDIRECTS).contains(&addresses.len()) {
            return Err(Code::InvalidRedirectUri.because(format!("Give 1 to {MAX_REDIRECTS} `redirect_uris`.")));
        }
        let redirect_uris = addresses.iter().map(|text| redirects::checked(text)).collect::<Result<Vec<_>>>()?;
        let proof = match (method, secret) {
            ("none", _) => Proof::None,
            ("client_secret_basic" | "client_secret_post", Some(secret)) => Proof::Secret(secret::hash(secret)),
            ("private_key_jwt", _) => {
                let keys = Keys::given(self.jwks.as_ref(), self.jwks_uri.as_ref()).map_err(unusable)?;
                let keys = keys.ok_or_else(|| unusable("private_key_jwt needs `jwks` or `jwks_uri`."))?;
                let is_optional = self.token_endpoint_auth_methods_supported.iter().flatten().any(|way| way == "none");
                Proof::Assertion { keys, is_optional }
            }
            _ => {
                let known = if secret.is_some() { METHODS.join(", ") } else { "none, private_key_jwt".into() };
                return Err(unusable(format!("`token_endpoint_auth_method` must be one of {known}.")));
            }
        };
        let first = &redirect_uris[0];
        let own_name = self.client_name.as_deref().map(legible).filter(|name| !name.is_empty());
        let name = own_name.unwrap_or_else(|| legible(first.host_str().unwrap_or(first.scheme())));
        Ok(Client { name, redirect_uris, proof, credential_id: None })
    }
}

/// A stranger's name on one short line, with nothing that hides or reorders the words around it.
fn legible(name: &str) -> String {
    let invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let visible = name.replace(|letter| invisible.contains(letter), "").replace(char::is_control, " ");
    visible.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_NAME).collect()
}

/// Registers a client, and tells it its id and what it was registered with.
pub async fn register(services: &Services, body: &[u8]) -> Result<Value> {
    let (metadata, now) = (Metadata::parse(body)?, services.clock.now());
    let method = metadata.token_endpoint_auth_method.as_deref().unwrap_or("client_secret_basic");
    let (id, secret) = (secret::token("plc"), secret::token("pls"));
    let client = metadata.client(method, Some(&secret))?;
    let mut answer = json!({
        "client_id": id,
        "client_id_issued_at": now.0 / 1000,
        "client_name": client.name,
        "redirect_uris": metadata.redirect_uris,
        "token_endpoint_auth_method": method,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
    });
    match &client.proof {
        Proof::None => {}
        Proof::Secret(_) => (answer["client_secret"], answer["client_secret_expires_at"]) = (secret.into(), 0.into()),
        Proof::Assertion { keys: Keys::At(address), .. } => answer["jwks_uri"] = json!(address),
        Proof::Assertion { keys: Keys::Given(keys), .. } => answer["jwks"] = json!({ "keys": keys }),
    }
    let store = move |tx: Tx| {
        let make_room = "DELETE FROM oauth_clients WHERE id_hash IN (
                           SELECT id_hash FROM oauth_clients WHERE is_used = 0 ORDER BY expires_at DESC LIMIT $1 OFFSET $1 - 1)";
        tx.run(make_room, &[&MAX_UNUSED])?;
        client.add(tx, &id, Some(now + UNUSED_LIFE))
    };
    services.db.write(store).await.map(|()| answer)
}

impl Client {
    /// `tx` has no scope.
    pub(super) fn add(&self, tx: Tx, id: &str, expires_at: Option<Time>) -> Result<()> {
        let Self { name, redirect_uris, proof, credential_id } = self;
        tx.run(
            "INSERT INTO oauth_clients VALUES ($1, $2, $3, $4, $5, $6, $7)",
            &[
                &secret::hash(id),
                name,
                &Json(redirect_uris),
                &Json(proof),
                credential_id,
                &credential_id.is_some(),
                &expires_at,
            ],
        )
        .map(drop)
    }

    pub(super) async fn find(services: &Services, id: &str) -> Result<Self> {
        if let Some(address) = document_address(id) {
            let read = |body: &[u8]| {
                let metadata = Metadata::parse(body)?;
                if metadata.client_id.as_deref() != Some(id) {
                    return Err(unusable("The `client_id` in the client's document is not the document's address."));
                }
                metadata.client(metadata.token_endpoint_auth_method.as_deref().unwrap_or("none"), None)
            };
            if address.path() == "/" || address.as_str() != id {
                return Err(unusable("A `client_id` that is an address needs a path, and its normal spelling."));
            }
            return documents::read(services, &address, documents::LIFE, read).await;
        }
        let (hash, now) = (secret::hash(id), services.clock.now());
        let sql = "SELECT * FROM oauth_clients WHERE id_hash = $1 AND (expires_at IS NULL OR expires_at > $2)";
        let unknown = || Code::InvalidClient.because("The client is unknown, has expired or has been revoked.");
        services.db.read(move |tx| tx.find(sql, &[&hash, &now])).await?.ok_or_else(unknown)
    }
}

/// Where a client's metadata is, if its id says so.
pub fn document_address(id: &str) -> Option<Url> {
    Url::parse(id).ok()
}

/// Keeps the registration of a client that has just been given something. `tx` has no scope.
pub fn keep(tx: Tx, id: &str, now: Time) -> Result<()> {
    let sql = "UPDATE oauth_clients SET is_used = 1, expires_at = $2 WHERE id_hash = $1";
    tx.run(sql, &[&secret::hash(id), &(now + IDLE_LIFE)]).map(drop)
}

/// Whether anyone on this server has connected the client.
pub async fn has_grant(services: &Services, id: &str) -> Result<bool> {
    let (id, sql) = (id.to_owned(), "SELECT EXISTS (SELECT 1 FROM oauth_grants WHERE client_id = $1)");
    services.db.read(move |tx| tx.one(sql, &[&id])).await
}
