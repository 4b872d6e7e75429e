//! Subscriptions: an MCP client's wish to have one event posted to its callback, for a while.

use std::{ops::RangeInclusive, time::Duration};

use serde::Serialize;
use serde_json::{Value, json};
use url::Url;

use super::deliveries::{
    outbox,
    receivers::{self, Receiver, ReceiverKind},
    signing,
};
use crate::{
    clock::Time,
    db::{Json, Tx},
    displays,
    error::{Error, Kind, Result},
    events::EventName,
    id::{self, DisplayId, ReceiverId},
    operation::Caller,
    outbound::Cause,
    secret,
    services::Services,
};

const KIND: ReceiverKind = ReceiverKind::Subscription;
const USUAL_LIFE: Duration = Duration::from_hours(1);
const LIVES: RangeInclusive<Duration> = Duration::from_mins(5)..=Duration::from_hours(24);
/// How long a replaced secret goes on signing.
const OVERLAP: Duration = Duration::from_mins(10);
const CHALLENGE_TIME: Duration = Duration::from_secs(5);

/// With its caller, this is what makes a subscription the same one.
pub struct Topic {
    pub event: EventName,
    pub display: Option<DisplayId>,
    pub url: String,
}

/// Why a callback was not accepted.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Reason {
    ConnectionRefused,
    Timeout,
    TlsError,
    #[serde(rename = "http_4xx")]
    Http4xx,
    #[serde(rename = "http_5xx")]
    Http5xx,
    ChallengeFailed,
}

impl Topic {
    fn id(&self, caller: &Caller) -> ReceiverId {
        let key = json!([caller.credential, self.url, self.event, self.display]);
        ReceiverId(format!("sub_{}", &secret::hash(&key.to_string())[..32]))
    }

    fn check(&self, services: &Services, caller: &Caller, secret: &str) -> Result<Url> {
        if !outbox::is_offered(self.event, caller) {
            let hint = caller.remedy("\"Displays & locations\" switched on");
            return Err(Kind::PermissionDenied.because("This credential may not know of that event.", hint));
        }
        if self.event == EventName::ReviewDecided && self.display.is_some() {
            return Err(Error::invalid("arguments/displayId", "A review belongs to no one display.", "Leave it out."));
        }
        if signing::key(secret).is_none() {
            let message = "The secret is not `whsec_` and the base64 of 24 to 64 bytes.";
            return Err(Error::invalid("delivery/secret", message, "Make one of 32 random bytes."));
        }
        if !Url::parse(&self.url).is_ok_and(|url| url.scheme() == "https") {
            return Err(Error::invalid("delivery/url", "The callback is not an https address.", "Give one that is."));
        }
        receivers::checked_url(&services.outbound, &self.url)
            .map_err(|error| Error::invalid("delivery/url", error.message, error.hint))
    }
}

/// Makes or renews a subscription, and gives its id and its end. A failed challenge has a `reason` among its details.
pub async fn subscribe(
    services: &Services,
    caller: &Caller,
    topic: Topic,
    secret: String,
    life: Option<Duration>,
) -> Result<(ReceiverId, Time)> {
    let url = topic.check(services, caller, &secret)?;
    let wanted = Receiver {
        id: topic.id(caller),
        kind: KIND,
        url: Some(url),
        emails: Vec::new(),
        secret: Some(secret),
        old_secret: None,
        old_secret_until: None,
        events: [topic.event].into(),
        display_id: topic.display,
        credential_id: Some(caller.credential.clone()),
        expires_at: None,
    };
    let now = services.clock.now();
    let (wanted, is_verified) =
        services.read(&caller.scope, move |tx| admit(tx, &wanted, now).map(|is| (wanted, is))).await?;
    if !is_verified {
        challenge(services, &wanted).await?;
    }
    let (now, name) = (services.clock.now(), caller.app.clone());
    let expires_at = now + life.unwrap_or(USUAL_LIFE).clamp(*LIVES.start(), *LIVES.end());
    let save = move |tx: Tx| {
        admit(tx, &wanted, now)?;
        let Receiver { id, url, secret, events, display_id, credential_id, .. } = wanted;
        tx.run("DELETE FROM receivers WHERE organization_id = $org AND id = $1 AND expires_at <= $2", &[&id, &now])?;
        let (url, events) = (url.as_ref().map(Url::as_str), Json(events));
        tx.run(
            "INSERT INTO receivers (id, organization_id, kind, name, name_key, url, secret, events, display_id,
                                    credential_id, created_at, expires_at)
             VALUES ($1, $org, $2, $3, '', $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (id) DO UPDATE SET expires_at = $10",
            &[&id, &Json(KIND), &name, &url, &secret, &events, &display_id, &credential_id, &now, &expires_at],
        )?;
        receivers::set_secret(tx, &id, &secret.unwrap_or_default(), now + OVERLAP)?;
        Ok((id, expires_at))
    };
    services.write(&caller.scope, save).await
}

/// Fails unless its display is in scope and there is room for it. It tells whether its callback has already agreed to
/// serve this credential.
fn admit(tx: Tx, wanted: &Receiver, now: Time) -> Result<bool> {
    wanted.display_id.as_ref().map(|id| displays::get(tx, id, now)).transpose()?;
    let sql = format!("SELECT t.id FROM {} AND t.credential_id = $1 AND t.url = $2 AND t.expires_at > $3", KIND.rows());
    let live: Vec<ReceiverId> = tx.all(&sql, &[&wanted.credential_id, &wanted.url.as_ref().map(Url::as_str), &now])?;
    if live.contains(&wanted.id) || KIND.has_room(tx, now)? { Ok(!live.is_empty()) } else { Err(KIND.full()) }
}

/// Has a callback prove that it wants deliveries, so that nobody can have them sent to a stranger.
async fn challenge(services: &Services, receiver: &Receiver) -> Result<()> {
    let nonce = secret::token("chl");
    let body = json!({ "type": "verification", "challenge": nonce }).to_string();
    let (reason, message) = match receiver.post(services, &id::generate("msg_verification"), body, CHALLENGE_TIME).await
    {
        Err(unreachable) => match unreachable.cause {
            Cause::Timeout => (Reason::Timeout, "The callback did not answer within 5 s."),
            Cause::Tls => (Reason::TlsError, "The callback's certificate or TLS was not accepted."),
            Cause::Connection => {
                (Reason::ConnectionRefused, "The callback cannot be reached, or is on a private network.")
            }
        },
        Ok(answer) if answer.status.is_client_error() => (Reason::Http4xx, "The callback refused the challenge."),
        Ok(answer) if answer.status.is_server_error() => (Reason::Http5xx, "The callback failed at the challenge."),
        Ok(answer) if !answer.status.is_success() => (Reason::ChallengeFailed, "The callback redirects."),
        Ok(answer) if serde_json::from_slice::<Value>(&answer.body).is_ok_and(|echo| echo["challenge"] == nonce) => {
            return Ok(());
        }
        Ok(_) => (Reason::ChallengeFailed, "The callback did not echo the challenge."),
    };
    let hint = "It must answer 2xx with {\"challenge\": ...}, with no redirect.";
    Err(Kind::Unavailable.because(message, hint).with("reason", reason))
}

/// Ends a subscription, if there is one.
pub async fn unsubscribe(services: &Services, caller: &Caller, topic: &Topic) -> Result<()> {
    let (id, sql) = (topic.id(caller), "DELETE FROM receivers WHERE organization_id = $org AND id = $1");
    services.write(&caller.scope, move |tx| tx.run(sql, &[&id]).map(drop)).await
}
