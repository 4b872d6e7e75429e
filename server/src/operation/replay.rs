//! Makes a retried call take effect once, by keeping its result. Results hold secrets, so they are encrypted.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce, aead::Aead};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Call, Repeats, Spec};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::{Error, Result},
    id::ReviewId,
    secret,
};

/// How long the same call counts as a retry.
const SAME_CALL: Duration = Duration::from_mins(10);
/// How long the same key does.
const SAME_KEY: Duration = Duration::from_hours(24);
const NONCE_BYTES: usize = 24;
/// Stands for which displays there are, with their tags and locations.
const FLEET: &str = "fleet";

/// What the first call came to.
#[derive(Serialize, Deserialize)]
pub(super) enum First {
    Result(Value),
    Review(ReviewId),
}

/// What identifies a call among its retries.
pub(super) struct Replay {
    id: String,
    fingerprint: String,
    pub has_key: bool,
    /// Whether its target is a tag, a location or all, and so can come to mean other displays.
    has_open_target: bool,
    cipher: XChaCha20Poly1305,
}

impl Replay {
    pub fn of(call: &Call, spec: &Spec, input: &Value, repeats: &Repeats) -> Option<Self> {
        let key = match repeats {
            Repeats::RunAgain => return None,
            Repeats::ReplayKey(key) => Some(key),
            Repeats::ReplaySame => None,
        };
        let (mut input, file) = (input.clone(), call.file.as_ref().map(|file| file.blob.hash));
        input.sort_all_objects();
        // The input may hold a short code, which a plain hash would give away.
        let fingerprint = secret::hash(&format!("{:?} {} {file:?} {input}", call.caller.sealing_key, spec.name));
        let id = secret::hash(&format!("{} {} {}", call.caller.credential, key.is_some(), key.unwrap_or(&fingerprint)));
        let cipher = XChaCha20Poly1305::new(&call.caller.sealing_key.into());
        let is_open = |target: &Value| target.get("displayId").or(target.get("displayIds")).is_none();
        let has_open_target = input.get("target").is_some_and(is_open);
        Some(Self { id, fingerprint, has_key: key.is_some(), has_open_target, cipher })
    }

    /// The result of the first call, if this is a retry.
    pub fn find(&self, tx: Tx, now: Time) -> Result<Option<First>> {
        let sql =
            "SELECT fingerprint, sealed FROM replays WHERE organization_id = $org AND id = $1 AND expires_at > $2";
        let Some((fingerprint, sealed)) = tx.find::<(String, String)>(sql, &[&self.id, &now])? else { return Ok(None) };
        if fingerprint != self.fingerprint {
            let message = "This idempotency key was used for a different call.";
            return Err(Error::invalid("idempotencyKey", message, "Use a new key for each new call."));
        }
        let sealed = BASE64_STANDARD.decode(sealed).map_err(Error::internal)?;
        let (nonce, text) =
            sealed.split_first_chunk::<NONCE_BYTES>().ok_or_else(|| Error::internal("a cut-off replay"))?;
        Ok(Some(serde_json::from_slice(&self.cipher.decrypt(&XNonce::from(*nonce), text).map_err(Error::internal)?)?))
    }

    pub fn keep(&self, tx: Tx, now: Time, first: &First, touched: &[String]) -> Result<()> {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let text = self.cipher.encrypt(&nonce.into(), &*serde_json::to_vec(first)?).map_err(Error::internal)?;
        let sealed = BASE64_STANDARD.encode([&nonce[..], &text].concat());
        let expires_at = now + if self.has_key { SAME_KEY } else { SAME_CALL };
        tx.run("DELETE FROM replays WHERE organization_id = $org AND id = $1", &[&self.id])?;
        tx.run(
            "INSERT INTO replays VALUES ($1, $org, $2, $3, $4)",
            &[&self.id, &self.fingerprint, &sealed, &expires_at],
        )?;
        if !self.has_key {
            let touched = touched.iter().map(String::as_str).chain(self.has_open_target.then_some(FLEET));
            tx.run(
                "INSERT INTO replay_touches SELECT DISTINCT $org, $1, value FROM $each($2)",
                &[&self.id, &Json(touched.collect::<Vec<_>>())],
            )?;
        }
        Ok(())
    }
}

/// Something has happened to these objects, so a call that touched one of them would no longer be a retry.
pub fn outdate(tx: Tx, ids: &[impl Serialize]) -> Result<()> {
    let sql = "DELETE FROM replays WHERE organization_id = $org
               AND id IN (SELECT replay_id FROM replay_touches WHERE object_id IN (SELECT value FROM $each($1)))";
    tx.run(sql, &[&Json(ids)]).map(drop)
}

/// A display has been added, moved or tagged, so the same target may now mean more displays.
pub fn outdate_open_targets(tx: Tx) -> Result<()> {
    outdate(tx, &[FLEET])
}

pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    tx.run("DELETE FROM replays WHERE expires_at < $1", &[&now]).map(drop)
}
