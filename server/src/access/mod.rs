//! Organizations, their people and locations, and the credentials that act in them.

pub mod accounts;
pub mod credentials;
pub mod invitations;
pub mod joining;
pub mod keys;
pub mod locations;
pub mod mcp_sessions;
pub mod oauth;
pub mod organizations;
pub mod passkeys;
pub mod passwords;
pub mod people;
pub mod sign_ins;
pub mod throttle;
mod whoami;

pub use credentials::authenticate;

use crate::operation::Entry;

const SPENT_LINK: &str = "This link has been used, has expired, or was withdrawn.";

pub fn operations() -> Vec<Entry> {
    let own = [
        Entry::query::<whoami::Whoami>(),
        Entry::query::<keys::ListApiKeys>(),
        Entry::change::<keys::CreateApiKey>(),
        Entry::change::<keys::RevokeApiKey>(),
        Entry::query::<accounts::ListAccounts>(),
        Entry::change::<accounts::UpdateAccount>(),
        Entry::change::<accounts::RemoveAccount>(),
        Entry::query::<invitations::ListInvitations>(),
        Entry::change::<invitations::CreateInvitation>(),
        Entry::change::<invitations::RevokeInvitation>(),
        Entry::change::<organizations::UpdateOrganization>(),
    ];
    own.into_iter().chain(locations::operations()).chain(oauth::operations()).collect()
}
