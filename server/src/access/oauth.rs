//! The OAuth 2.1 authorization server. All its state is in the database, and its secrets only as hashes.

pub mod apps;
mod assertions;
mod clients;
pub mod consent;
mod documents;
mod exchange;
mod message;
mod proofs;
mod redirects;
mod requests;
mod service_clients;
mod tokens;

use std::collections::BTreeSet;

pub use assertions::ALGORITHMS;
pub use clients::{METHODS, register};
pub use exchange::{GRANT_TYPES, exchange, revoke};
pub use message::{Code, Parameters, explained};
pub use redirects::destination;
pub use requests::{Authorization, Fault};
use serde::{Deserialize, Serialize};
pub use tokens::holder;
use url::Url;

use crate::{
    clock::Time,
    db::Tx,
    error::Result,
    operation::{Caller, Door, Entry, Permission},
    services::Services,
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<apps::ListConnectedApps>(),
        Entry::change::<apps::DisconnectApp>(),
        Entry::change::<service_clients::CreateServiceClient>(),
    ]
}

/// The scopes, which are the permissions that assistants' operations need: all, or those that `holder` has.
pub fn scopes(table: &[Entry], holder: Option<&Caller>) -> Vec<&'static str> {
    let specs = table.iter().map(|entry| entry.spec).filter(|spec| spec.is_for_assistants());
    let needed: BTreeSet<_> = specs.filter_map(|spec| spec.permission).collect();
    needed.into_iter().filter(|scope| holder.is_none_or(|holder| holder.has(*scope))).map(Permission::name).collect()
}

/// Clients compare it letter by letter, so it is spelt in one way: with no slash at the end.
pub fn issuer(services: &Services) -> &str {
    services.public_url.as_str().trim_end_matches('/')
}

/// Where a token works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Resource {
    #[default]
    Mcp,
    Rest,
}

impl Resource {
    pub const ALL: [Self; 2] = [Self::Mcp, Self::Rest];

    pub fn path(self) -> &'static str {
        match self {
            Self::Mcp => "mcp",
            Self::Rest => "v1",
        }
    }

    fn behind(door: Door) -> Self {
        if door == Door::Mcp { Self::Mcp } else { Self::Rest }
    }

    /// The one that a request names. Some clients name the whole server when they mean MCP.
    fn asked_for(services: &Services, parameters: &Parameters) -> Result<Option<Self>> {
        let Some(given) = parameters.get("resource") else { return Ok(None) };
        let address = Url::parse(given).map(String::from).unwrap_or_default();
        match address.trim_end_matches('/').strip_prefix(issuer(services)) {
            Some("" | "/mcp") => Ok(Some(Self::Mcp)),
            Some("/v1") => Ok(Some(Self::Rest)),
            _ => {
                let [mcp, rest] = Self::ALL.map(|resource| services.url(resource.path()));
                Err(Code::InvalidTarget.because(format!("`resource` must be {mcp} or {rest}.")))
            }
        }
    }
}

/// Deletes what has expired. A grant takes its credential with it.
pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    tx.run(
        "DELETE FROM credentials WHERE id IN (SELECT credential_id FROM oauth_grants WHERE expires_at < $1)",
        &[&now],
    )?;
    for table in ["oauth_access_tokens", "oauth_refresh_tokens", "oauth_clients", "oauth_documents", "oauth_assertions"]
    {
        tx.run(&format!("DELETE FROM {table} WHERE expires_at < $1"), &[&now])?;
    }
    Ok(())
}
