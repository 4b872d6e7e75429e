//! Organizations, their locations, and the credentials that act in them.

pub mod credentials;
mod keys;
pub mod locations;
pub mod mcp_sessions;
pub mod oauth;
mod whoami;

pub use credentials::authenticate;

use crate::{
    clock::Time,
    db::{Scope, Tx},
    error::Result,
    id::{AccountId, OrganizationId},
    operation::Entry,
};

pub fn operations() -> Vec<Entry> {
    let own = [
        Entry::query::<whoami::Whoami>(),
        Entry::query::<keys::ListApiKeys>(),
        Entry::change::<keys::CreateApiKey>(),
        Entry::change::<keys::RevokeApiKey>(),
    ];
    own.into_iter().chain(locations::operations()).collect()
}

pub fn has_organization(tx: Tx) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM organizations)", &[])
}

/// Creates an organization in this machine's time zone, with an owner, and gives its scope and the owner's API key.
pub fn create_organization(tx: Tx, name: &str, now: Time) -> Result<(Scope, String)> {
    let (scope, account) = (Scope { organization: OrganizationId::generate(), pin: None }, AccountId::generate());
    let (tx, zone) = (tx.within(&scope), jiff::tz::TimeZone::system());
    tx.run("INSERT INTO organizations VALUES ($org, $1, $2)", &[&name, &zone.iana_name().unwrap_or("UTC")])?;
    tx.run("INSERT INTO accounts VALUES ($1, $org, 'Owner', 'owner')", &[&account])?;
    let key = keys::issue(tx, &account, "Owner key", &credentials::Rights::full(), now)?.key;
    Ok((scope, key))
}
