//! API keys. Only their hashes are stored.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    accounts::{self, Account},
    credentials::{self, Rights},
    locations,
};
use crate::{
    clock::Time,
    db::Tx,
    error::{Error, Kind, Result},
    id::{AccountId, CredentialId, LocationId},
    operation::{
        Area, Call, Change, Class, Context, CredentialKind, Level, Name, Page, Paging, Permission::KeyManage, Query,
        Spec,
    },
    secret,
};

const COLUMNS: &str = "t.*, (SELECT name FROM accounts WHERE id = t.account_id) AS account_name,
                       (SELECT name FROM locations WHERE id = t.location_id) AS location_name";
const KEYS: &str = "credentials t WHERE t.organization_id = $org AND t.kind = 'key'";

#[derive(Serialize, JsonSchema)]
pub struct NewKey {
    id: CredentialId,
    /// The secret. It is not shown again.
    pub key: String,
}

fn issue(tx: Tx, account: &AccountId, name: &str, rights: &Rights, now: Time) -> Result<NewKey> {
    let key = secret::token("plk");
    Ok(NewKey { id: credentials::add(tx, (CredentialKind::Key, account, name), rights, Some(&key), now)?, key })
}

/// The secret of a new key that can do all that an organization's first owner can.
pub fn for_owner(tx: Tx, owner: &AccountId, now: Time) -> Result<String> {
    Ok(issue(tx, owner, "Owner key", &Rights::full(), now)?.key)
}

/// Creates an API key for a script or an assistant. It belongs to your account, and can never do more than you.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateApiKey {
    /// What it is for.
    name: Name,
    /// `read` can only look. `propose` can make drafts, and a person decides its other changes. `manage` needs nobody.
    level: Level,
    /// What it reaches. Left out, it is every area that you have but `administration`.
    areas: Option<BTreeSet<Area>>,
    /// Pins it to this location and all below it.
    location_id: Option<LocationId>,
}

impl Change for CreateApiKey {
    const SPEC: Spec = Spec::new(Class::Act, "create_api_key", "Create an API key", "POST /v1/keys", Some(KeyManage));
    type Output = NewKey;

    fn run(self, cx: &mut Context) -> Result<NewKey> {
        let pin = locations::chosen(cx, self.location_id)?;
        let usual = || Area::OF_SIGNAGE.into_iter().filter(|area| cx.caller.areas.contains(area)).collect();
        let rights = Rights { level: self.level, areas: self.areas.unwrap_or_else(usual), pin };
        check(cx, &rights)?;
        let new = issue(cx.tx, &cx.caller.account, &self.name, &rights, cx.now)?;
        cx.created("key", &new.id, &self.name);
        let (level, areas) = (rights.level.name(), rights.areas.iter().map(|area| area.title()).collect::<Vec<_>>());
        cx.describe(format!("Create the API key \"{}\", at the {level} level, for {}.", self.name, areas.join(", ")));
        Ok(new)
    }
}

/// Level and pin cannot be above the caller's, since only one that manages the whole organization gets here.
fn check(cx: &Context, Rights { level, areas, pin }: &Rights) -> Result<()> {
    if let Some(area) = areas.difference(&cx.caller.areas).next() {
        let message = format!("This credential lacks the area \"{}\", so it cannot give it.", area.title());
        return Err(Kind::PermissionDenied.because(message, "Leave that area out.").with("area", area.title()));
    }
    if areas.is_empty() {
        return Err(Error::invalid("areas", "A key with no area could do nothing.", "Choose at least one."));
    }
    if areas.contains(&Area::Administration) && (*level < Level::Manage || pin.is_some()) {
        let message = "Administration needs the manage level and the whole organization.";
        return Err(Error::invalid("areas", message, "Leave that area out, or give the key both."));
    }
    Ok(())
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
    pub id: CredentialId,
    pub name: String,
    /// What it was given. It can do no more than its account's role allows now.
    pub level: Level,
    pub areas: BTreeSet<Area>,
    location_id: Option<LocationId>,
    pub location_name: Option<String>,
    account_id: AccountId,
    pub account_name: String,
    created_at: Time,
    pub last_used_at: Option<Time>,
}

impl Query for ListApiKeys {
    const SPEC: Spec = Spec::new(Class::Read, "list_api_keys", "List API keys", "GET /v1/keys", Some(KeyManage));
    type Output = Page<Key>;

    async fn answer(self, call: &Call) -> Result<Page<Key>> {
        call.read(move |tx| self.paging.page(tx.whole_organization(), COLUMNS, KEYS, &[])).await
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
        let sql = format!("SELECT {COLUMNS} FROM {KEYS} AND t.id = $1");
        let key = cx.tx.whole_organization().find::<Key>(&sql, &[&self.key_id])?;
        let key = key.ok_or_else(|| Error::not_found("API key", &self.key_id, "list_api_keys"))?;
        accounts::may_touch(cx.caller, Account::get(cx.tx, &key.account_id)?.role)?;
        cx.tx.run("DELETE FROM credentials WHERE organization_id = $org AND id = $1", &[&key.id])?;
        cx.replaced("key", &key.id, &key.name);
        cx.describe(format!("Revoke the API key \"{}\".", key.name));
        Ok(key)
    }
}
