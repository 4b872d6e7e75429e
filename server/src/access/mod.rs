//! Organizations, their locations, and the credentials that act in them.

mod keys;
pub mod locations;
mod whoami;

pub use keys::authenticate;

use crate::{
    clock::Time,
    db::{Scope, Tx},
    error::Result,
    id::{AccountId, OrganizationId},
    operation::{Entry, Level},
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<whoami::Whoami>(),
        Entry::query::<locations::ListLocations>(),
        Entry::change::<locations::CreateLocation>(),
        Entry::query::<keys::ListApiKeys>(),
        Entry::change::<keys::CreateApiKey>(),
        Entry::change::<keys::RevokeApiKey>(),
    ]
}

pub fn has_organization(tx: Tx) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM organizations)", &[])
}

/// Creates an organization in this machine's time zone, with an owner, and gives the owner's API key.
pub fn create_organization(tx: Tx, name: &str, now: Time) -> Result<String> {
    let (scope, account) = (Scope { organization: OrganizationId::generate(), pin: None }, AccountId::generate());
    let (tx, zone) = (tx.within(&scope), jiff::tz::TimeZone::system());
    tx.run("INSERT INTO organizations VALUES ($org, $1, $2)", &[&name, &zone.iana_name().unwrap_or("UTC")])?;
    tx.run("INSERT INTO accounts VALUES ($1, $org, 'Owner', 'owner')", &[&account])?;
    Ok(keys::issue(tx, &account, "Owner key", Level::Manage, None, now)?.key)
}
