//! Access tokens, and the refresh tokens that follow one another within a grant.

use std::time::Duration;

use super::Resource;
use crate::{
    access::credentials,
    clock::Time,
    db::{Json, Tx},
    error::{Error, Result},
    id::CredentialId,
    operation::{Caller, Door},
    secret,
};

pub const ACCESS_LIFE: Duration = Duration::from_mins(15);
/// How long a refresh token still works after its first use, for clients that refresh in parallel or retry.
const GRACE: Duration = Duration::from_secs(30);

/// Masks a credential's sealing key, or unmasks it, with a pad that only the holder of this one token can make.
fn masked(key: [u8; 32], token: &str) -> [u8; 32] {
    let pad = credentials::sealing_key(token);
    std::array::from_fn(|index| key[index] ^ pad[index])
}

/// A new access token for a caller. No `tx` in this file has a scope.
pub fn issue(tx: Tx, caller: &Caller, resource: Resource, now: Time) -> Result<String> {
    let token = secret::token("pla");
    let key = hex::encode(masked(caller.sealing_key, &token));
    tx.run(
        "INSERT INTO oauth_access_tokens VALUES ($1, $2, $3, $4, $5)",
        &[&secret::hash(&token), &caller.credential, &Json(resource), &key, &(now + ACCESS_LIFE)],
    )?;
    Ok(token)
}

/// The credential that an access token stands for at a door, and its sealing key.
pub fn holder(tx: Tx, token: &str, door: Door, now: Time) -> Result<Option<(CredentialId, [u8; 32])>> {
    let sql = "SELECT credential_id, masked_key FROM oauth_access_tokens WHERE hash = $1 AND resource = $2 AND expires_at > $3";
    let row = tx.find::<(_, String)>(sql, &[&secret::hash(token), &Json(Resource::behind(door)), &now])?;
    let unmask = |(id, key)| Ok((id, masked(hex::FromHex::from_hex(key).map_err(Error::internal)?, token)));
    row.map(unmask).transpose()
}

/// The refresh tokens of one grant. All begin with the same secret, by which one that is long spent is still known.
pub struct Family<'a> {
    pub secret: &'a str,
    pub credential: &'a CredentialId,
    /// Keeps the holder of a token from working out the next.
    pub salt: &'a str,
}

/// The secret of a refresh token's family.
pub fn family_secret(token: &str) -> Option<&str> {
    token.split_once('.').map(|(secret, _)| secret)
}

impl Family<'_> {
    /// It is derived and not drawn, so that parallel clients all get the same one, and a thief gets no line of its own.
    fn after(&self, token: &str) -> String {
        format!("{}.{}", self.secret, secret::hash(&format!("{} {token}", self.salt)))
    }

    fn add(&self, tx: Tx, token: String) -> Result<String> {
        tx.run("INSERT INTO oauth_refresh_tokens VALUES ($1, $2, NULL)", &[&secret::hash(&token), self.credential])?;
        Ok(token)
    }

    pub fn begin(&self, tx: Tx) -> Result<String> {
        self.add(tx, self.after(self.secret))
    }

    /// The token that replaces this one, unless this one was spent before its grace.
    pub fn rotate(&self, tx: Tx, token: &str, now: Time) -> Result<Option<String>> {
        let spend = "UPDATE oauth_refresh_tokens SET expires_at = $2 WHERE hash = $1 AND expires_at IS NULL";
        if tx.run(spend, &[&secret::hash(token), &(now + GRACE)])? > 0 {
            return self.add(tx, self.after(token)).map(Some);
        }
        let sql = "SELECT EXISTS (SELECT 1 FROM oauth_refresh_tokens WHERE hash = $1 AND expires_at > $2)";
        let is_in_grace = |token: &str| tx.one::<bool>(sql, &[&secret::hash(token), &now]);
        let mut newest = token.to_owned();
        while is_in_grace(&newest)? {
            newest = self.after(&newest);
        }
        Ok(Some(newest).filter(|newest| newest != token))
    }
}
