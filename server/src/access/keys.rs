//! API keys. Only their hashes are stored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    credentials::{self, Rights},
    locations,
};
use crate::{
    clock::Time,
    db::Tx,
    error::{Error, Result},
    id::{AccountId, CredentialId, LocationId},
    operation::{
        Call, Change, Class, Context, CredentialKind, Level, Name, Page, Paging, Permission::KeyManage, Query, Spec,
    },
    secret,
};

#[derive(Serialize, JsonSchema)]
pub struct NewKey {
    id: CredentialId,
    /// The secret. It is not shown again.
    pub key: String,
}

pub(super) fn issue(tx: Tx, account: &AccountId, name: &str, rights: &Rights, now: Time) -> Result<NewKey> {
    let key = secret::token("plk");
    Ok(NewKey { id: credentials::add(tx, (CredentialKind::Key, account, name), rights, Some(&key), now)?, key })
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
        let rights = Rights { level: self.level, areas: cx.caller.areas.clone(), pin };
        let new = issue(cx.tx, &cx.caller.account, &self.name, &rights, cx.now)?;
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
