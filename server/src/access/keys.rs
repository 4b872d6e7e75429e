//! API keys. Only their hashes are stored.

use std::sync::Arc;

use placard_program::BlobHash;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::locations;
use crate::{
    clock::Time,
    db::{Db, Json, Scope, Tx},
    error::{Error, Kind, Result},
    id::{AccountId, CredentialId, LocationId},
    operation::{Call, Caller, Change, Class, Context, Level, Name, Page, Paging, Permission::KeyManage, Query, Spec},
    secret,
};

/// The caller behind a bearer token.
pub async fn authenticate(db: &Db, bearer: Option<&str>) -> Result<Arc<Caller>> {
    let hint =
        "Send `Authorization: Bearer KEY`. The owner's key is in the file owner.key in the server's data folder.";
    let bearer = bearer.ok_or_else(|| Kind::Unauthenticated.because("The request has no API key.", hint))?;
    let sql = "SELECT id, account_id, level, organization_id, location_id FROM credentials WHERE secret_hash = $1";
    let hash = secret::hash(bearer);
    let found = db.read(move |tx| tx.find(sql, &[&hash])).await?;
    let (credential, account, level, organization, pin) =
        found.ok_or_else(|| Kind::Unauthenticated.because("The API key is wrong or has been revoked.", hint))?;
    let sealing_key = BlobHash::of(format!("sealing {bearer}").as_bytes()).0;
    Ok(Arc::new(Caller { credential, account, level, scope: Scope { organization, pin }, sealing_key }))
}

#[derive(Serialize, JsonSchema)]
pub struct NewKey {
    id: CredentialId,
    /// The secret. It is not shown again.
    pub key: String,
}

pub(super) fn issue(
    tx: Tx,
    account: &AccountId,
    name: &str,
    level: Level,
    pin: Option<&LocationId>,
    now: Time,
) -> Result<NewKey> {
    let new = NewKey { id: CredentialId::generate(), key: secret::token("plk") };
    tx.run(
        "INSERT INTO credentials VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8)",
        &[&new.id, account, &name, &name.to_lowercase(), &secret::hash(&new.key), &Json(level), &pin, &now],
    )?;
    Ok(new)
}

/// Creates an API key for a script or an assistant.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateApiKey {
    /// What it is for.
    name: Name,
    /// `read` can only look; `manage` can change things too.
    level: Level,
    /// Pins it to this location and all below it.
    location_id: Option<LocationId>,
}

impl Change for CreateApiKey {
    const SPEC: Spec = Spec::new(Class::Act, "create_api_key", "Create an API key", "POST /v1/keys", Some(KeyManage));
    type Output = NewKey;

    fn run(self, cx: &mut Context) -> Result<NewKey> {
        let pin = locations::chosen(cx, self.location_id)?;
        let new = issue(cx.tx, &cx.caller.account, &self.name, self.level, pin.as_ref(), cx.now)?;
        cx.created("key", &new.id, &self.name);
        cx.describe(format!("Create the API key \"{}\".", self.name));
        Ok(new)
    }
}

/// Lists the API keys, without their secrets.
#[derive(Deserialize, JsonSchema)]
pub struct ListApiKeys {
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    id: CredentialId,
    name: String,
    level: Level,
    location_id: Option<LocationId>,
    created_at: Time,
}

impl Query for ListApiKeys {
    const SPEC: Spec = Spec::new(Class::Read, "list_api_keys", "List API keys", "GET /v1/keys", Some(KeyManage));
    type Output = Page<Key>;

    async fn answer(self, call: &Call) -> Result<Page<Key>> {
        call.read(move |tx| self.paging.page(tx, "t.*", "credentials t WHERE t.organization_id = $org", &[])).await
    }
}

/// Ends an API key from its next call on.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RevokeApiKey {
    /// The key's id, not its secret.
    key_id: CredentialId,
}

impl Change for RevokeApiKey {
    const SPEC: Spec =
        Spec::new(Class::Act, "revoke_api_key", "Revoke an API key", "DELETE /v1/keys/{keyId}", Some(KeyManage))
            .destructive();
    type Output = Key;

    fn run(self, cx: &mut Context) -> Result<Key> {
        if self.key_id == cx.caller.credential {
            let hint = "Create another key, and revoke this one with it.";
            return Err(Error::invalid("keyId", "A key cannot revoke itself: that could lock everyone out.", hint));
        }
        let sql = "DELETE FROM credentials WHERE organization_id = $org AND id = $1 RETURNING *";
        let key = cx.tx.find::<Key>(sql, &[&self.key_id])?;
        let key = key.ok_or_else(|| Error::not_found("API key", &self.key_id, "list_api_keys"))?;
        cx.replaced("key", &key.id, &key.name);
        cx.describe(format!("Revoke the API key \"{}\".", key.name));
        Ok(key)
    }
}
