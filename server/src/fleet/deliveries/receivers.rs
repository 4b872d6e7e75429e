//! Receivers: what webhooks, notification rules and subscriptions have in common.

use std::{collections::BTreeSet, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use url::Url;

use super::signing;
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::{Error, Kind, Result},
    events::EventName,
    id::{self, CredentialId, DisplayId, ReceiverId},
    operation::{Context, Name},
    outbound::{Answer, Outbound, Unreachable},
    services::Services,
};

/// How many of each kind an organization may have.
pub const MOST: usize = 100;
const MAX_URL_BYTES: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReceiverKind {
    Webhook,
    NotificationRule,
    Subscription,
}

/// A receiver with its secrets. It is never part of a result.
#[derive(Deserialize)]
pub struct Receiver {
    pub id: ReceiverId,
    pub kind: ReceiverKind,
    pub url: Option<Url>,
    pub emails: Vec<String>,
    pub secret: Option<String>,
    pub old_secret: Option<String>,
    pub old_secret_until: Option<Time>,
    pub events: BTreeSet<EventName>,
    pub display_id: Option<DisplayId>,
    pub credential_id: Option<CredentialId>,
    pub expires_at: Option<Time>,
}

impl Receiver {
    /// Posts a signed message to its address.
    pub async fn post(
        &self,
        services: &Services,
        id: &str,
        body: String,
        time: Duration,
    ) -> Result<Answer, Unreachable> {
        let now = services.clock.now();
        let old = self.old_secret.as_deref().filter(|_| self.old_secret_until > Some(now));
        let mut headers =
            signing::headers(&Vec::from_iter(self.secret.as_deref().into_iter().chain(old)), id, now, &body);
        if self.kind == ReceiverKind::Subscription {
            headers.push(("x-mcp-subscription-id", self.id.to_string()));
        }
        services.outbound.post(self.url.as_ref().expect("only email has no address"), headers, body, time).await
    }
}

impl ReceiverKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Webhook => "webhook",
            Self::NotificationRule => "notification rule",
            Self::Subscription => "subscription",
        }
    }

    /// SQL for the organization's receivers `t` of this kind.
    pub fn rows(self) -> String {
        format!("receivers t WHERE t.organization_id = $org AND t.kind = '{}'", self.noun().replace(' ', "_"))
    }

    pub fn get<T: DeserializeOwned>(self, tx: Tx, id: &ReceiverId) -> Result<T> {
        tx.find(&format!("SELECT t.* FROM {} AND t.id = $1", self.rows()), &[id])?
            .ok_or_else(|| Error::not_found(self.noun(), id, &format!("list_{}s", self.noun().replace(' ', "_"))))
    }

    /// Whether there is room for one more.
    pub fn has_room(self, tx: Tx, now: Time) -> Result<bool> {
        let sql = format!("SELECT count(*) FROM {} AND (t.expires_at IS NULL OR t.expires_at > $1)", self.rows());
        Ok(tx.one::<usize>(&sql, &[&now])? < MOST)
    }

    pub fn full(self) -> Error {
        let message = format!("An organization has at most {MOST} {}s.", self.noun());
        Kind::TooLarge.because(message, "Remove one that is no longer needed.").with("max", MOST)
    }

    /// Creates one that has no address yet.
    pub fn create(self, cx: &mut Context, prefix: &str, name: &str) -> Result<ReceiverId> {
        if !self.has_room(cx.tx, cx.now)? {
            return Err(self.full());
        }
        let id = ReceiverId(id::generate(prefix));
        cx.tx.run(
            "INSERT INTO receivers (id, organization_id, kind, name, name_key, created_at) VALUES ($1, $org, $2, $3, $4, $5)",
            &[&id, &Json(self), &name, &name.to_lowercase(), &cx.now],
        )?;
        cx.created(self.noun(), &id, name);
        Ok(id)
    }

    /// Gives one its next version, unless that is not the one expected. It gives the name that it had.
    pub fn revise(
        self,
        cx: &mut Context,
        id: &ReceiverId,
        name: Option<&Name>,
        expected: Option<u32>,
    ) -> Result<String> {
        #[derive(Deserialize)]
        struct Before {
            name: String,
            version: u32,
        }
        let before: Before = self.get(cx.tx, id)?;
        Error::unless_version(
            &before.name,
            before.version,
            expected,
            &format!("list_{}s", self.noun().replace(' ', "_")),
        )?;
        let sql =
            "UPDATE receivers SET name = coalesce($2, name), name_key = coalesce($3, name_key), version = version + 1
                   WHERE organization_id = $org AND id = $1";
        cx.tx.run(sql, &[id, &name, &name.map(Name::key)])?;
        cx.replaced(self.noun(), id, &before.name);
        Ok(before.name)
    }

    /// Deletes one, with its log and what is still to be sent to it.
    pub fn delete(self, cx: &mut Context, id: &ReceiverId) -> Result<()> {
        let name = self.revise(cx, id, None, None)?;
        cx.describe(format!("Delete the {} \"{name}\". Nothing more is sent to it.", self.noun()));
        cx.tx.run("DELETE FROM receivers WHERE organization_id = $org AND id = $1", &[id]).map(drop)
    }
}

/// Reads a receiver's address. No error repeats it, as its path may be a secret.
pub fn checked_url(outbound: &Outbound, text: &str) -> Result<Url> {
    let is_fit = |url: &Url| matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES;
    let url = Url::parse(text).ok().filter(is_fit).ok_or_else(|| {
        let message = format!("`url` is not an http or https address of at most {MAX_URL_BYTES} bytes.");
        Error::invalid("url", message, "Give one such as https://example.org/hooks/placard.")
    })?;
    outbound.check(&url).map_err(Error::at("url")).map(|()| url)
}

/// All of an address that is ever shown.
pub fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// Sets where a receiver is, and gives its secret if it had none before.
pub fn set_url(tx: Tx, id: &ReceiverId, url: &Url) -> Result<Option<String>> {
    let sql = "UPDATE receivers SET url = $2, origin = $3, emails = '[]', secret = coalesce(secret, $4)
               WHERE organization_id = $org AND id = $1 RETURNING secret";
    let new = signing::new_secret();
    let secret: String = tx.one(sql, &[id, &url.as_str(), &origin(url), &new])?;
    Ok((secret == new).then_some(new))
}

/// Gives a receiver a secret. If that is another, the old one signs beside it until a time.
pub fn set_secret(tx: Tx, id: &ReceiverId, secret: &str, old_until: Time) -> Result<()> {
    let sql = "UPDATE receivers SET old_secret = secret, old_secret_until = $3, secret = $2
               WHERE organization_id = $org AND id = $1 AND secret <> $2";
    tx.run(sql, &[id, &secret, &old_until]).map(drop)
}

pub fn set_paused(tx: Tx, id: &ReceiverId, is_paused: Option<bool>) -> Result<()> {
    let sql = "UPDATE receivers SET paused = coalesce($2, paused) WHERE organization_id = $org AND id = $1";
    tx.run(sql, &[id, &is_paused]).map(drop)
}

/// A webhook or notification rule, with its secret if it has just got one.
#[derive(Serialize, JsonSchema)]
pub struct WithSecret<T> {
    #[serde(flatten)]
    pub receiver: T,
    /// Verifies deliveries, with any Standard Webhooks library. It is shown only this once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}
