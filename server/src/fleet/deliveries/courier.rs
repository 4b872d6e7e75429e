//! Sends what is queued. Each receiver gets one message at a time, and waits for no other receiver.

use std::{collections::BTreeSet, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Status, TEST, TOPIC, outbox,
    receivers::{self, Receiver, ReceiverKind},
};
use crate::{
    clock::Time,
    db::{Json, Scope, Tx},
    error::Result,
    id::{DeliveryId, DisplayId, OrganizationId, ReceiverId},
    mail::Letter,
    services::Services,
};

const ANSWER_TIME: Duration = Duration::from_secs(15);
/// The pause before a failure of the database is tried again.
const AFTER_FAILURE: Duration = Duration::from_secs(5);
/// The seconds between attempts, which add up to about a day.
const PAUSES: &[u64] = &[5, 30, 120, 600, 1800, 3600, 7200, 14_400, 28_800, 28_800];
/// The same for a subscriber, whose attempts all lie within [`SUBSCRIBER_TIME`].
const SUBSCRIBER_PAUSES: &[u64] = &[5, 15, 30, 60, 120, 180, 240, 240];
const SUBSCRIBER_TIME: Duration = Duration::from_mins(15);
const GONE: u16 = 410;
const TOO_LARGE: u16 = 413;

#[derive(Deserialize)]
struct Queued {
    id: DeliveryId,
    organization_id: OrganizationId,
    message_id: String,
    name_key: String,
    display_id: Option<DisplayId>,
    body: String,
    attempts: usize,
    created_at: Time,
}

/// How an attempt went.
#[derive(Default)]
struct Attempt {
    response_status: Option<u16>,
    error: Option<String>,
}

pub async fn work(services: &Services) {
    let forever = async {
        let mut listener = services.wakes.listen(TOPIC);
        let (mut rounds, mut busy) = (FuturesUnordered::new(), BTreeSet::new());
        loop {
            tokio::select! {
                Some(id) = rounds.next() => drop(busy.remove::<ReceiverId>(&id)),
                due = next_due(services, busy.clone()) => {
                    busy.extend(due.iter().cloned());
                    rounds.extend(due.into_iter().map(|id| round(services, id)));
                }
                () = listener.woken() => {}
            }
        }
    };
    services.stopping.run_until_cancelled(forever).await;
}

/// The receivers for which something is due, once there are any that are not busy.
async fn next_due(services: &Services, busy: BTreeSet<ReceiverId>) -> Vec<ReceiverId> {
    let sql = "SELECT id, (SELECT min(due_at) FROM deliveries WHERE receiver_id = r.id AND due_at IS NOT NULL)
               FROM receivers r";
    let Ok(all) = services.db.read(|tx| tx.all::<(ReceiverId, Option<Time>)>(sql, &[])).await else {
        tokio::time::sleep(AFTER_FAILURE).await;
        return Vec::new();
    };
    let waiting: Vec<_> =
        all.into_iter().filter(|(id, _)| !busy.contains(id)).filter_map(|(id, at)| Some((id, at?))).collect();
    match waiting.iter().map(|(_, at)| *at).min() {
        Some(first) => services.clock.reach(first).await,
        None => std::future::pending().await,
    }
    let now = services.clock.now();
    waiting.into_iter().filter(|(_, at)| *at <= now).map(|(id, _)| id).collect()
}

/// Sends one receiver all that is due for it.
async fn round(services: &Services, id: ReceiverId) -> ReceiverId {
    loop {
        match send_next(services, id.clone()).await {
            Ok(true) => {}
            Ok(false) => return id,
            Err(_) => tokio::time::sleep(AFTER_FAILURE).await,
        }
    }
}

/// Tells whether anything was due. A restart between an attempt and its record repeats the attempt.
async fn send_next(services: &Services, id: ReceiverId) -> Result<bool> {
    let now = services.clock.now();
    let read = move |tx: Tx| {
        let sql = "SELECT * FROM deliveries WHERE receiver_id = $1 AND due_at <= $2 ORDER BY due_at, id LIMIT 1";
        let Some(queued) = tx.find::<Queued>(sql, &[&id, &now])? else { return Ok(None) };
        let receiver: Receiver = tx.one("SELECT * FROM receivers WHERE id = $1", &[&id])?;
        let obstacle = obstacle(tx, &receiver, &queued, now)?;
        Ok(Some((receiver, queued, obstacle)))
    };
    let Some((receiver, queued, obstacle)) = services.db.read(read).await? else { return Ok(false) };
    let (scope, topic) = (Scope { organization: queued.organization_id.clone(), pin: None }, queued.id.clone());
    if let Some(obstacle) = obstacle {
        let sql = "UPDATE deliveries SET status = 'failed', due_at = NULL, error = coalesce(error || ' ', '') || $2
                   WHERE organization_id = $org AND id = $1";
        services.write(&scope, move |tx| tx.run(sql, &[&queued.id, &obstacle])).await?;
    } else {
        let attempt = attempt(services, &receiver, &queued).await?;
        let now = services.clock.now();
        services.write(&scope, move |tx| record(tx, &receiver, &queued, &attempt, now)).await?;
    }
    services.wakes.wake([&*topic]);
    Ok(true)
}

/// Why a delivery is not to be attempted any more.
fn obstacle(tx: Tx, receiver: &Receiver, queued: &Queued, now: Time) -> Result<Option<&'static str>> {
    let is_retry_for_subscriber = receiver.kind == ReceiverKind::Subscription && queued.attempts > 0;
    Ok(if receiver.expires_at.is_some_and(|end| end <= now) {
        Some("The subscription has ended.")
    } else if is_retry_for_subscriber && now > queued.created_at + SUBSCRIBER_TIME {
        Some("The time for retries is over.")
    } else if !outbox::may_get(tx, receiver, queued.display_id.as_ref(), &serde_json::from_str(&queued.body)?)? {
        Some("The subscriber may no longer know of this.")
    } else {
        None
    })
}

async fn attempt(services: &Services, receiver: &Receiver, queued: &Queued) -> Result<Attempt> {
    if receiver.url.is_none() {
        let body: Value = serde_json::from_str(&queued.body)?;
        let [subject, text] = ["subject", "text"].map(|field| body["data"][field].as_str().unwrap_or_default());
        let sent = services.mailer.send(Letter { id: &queued.message_id, to: &receiver.emails, subject, text }).await;
        return Ok(Attempt { error: sent.err().map(|error| error.message), ..Attempt::default() });
    }
    Ok(match receiver.post(services, &queued.message_id, queued.body.clone(), ANSWER_TIME).await {
        Ok(answer) => Attempt { response_status: Some(answer.status.as_u16()), error: answer.refusal() },
        Err(unreachable) => Attempt { error: Some(unreachable.message), ..Attempt::default() },
    })
}

fn record(tx: Tx, receiver: &Receiver, queued: &Queued, attempt: &Attempt, now: Time) -> Result<()> {
    let is_subscriber = receiver.kind == ReceiverKind::Subscription;
    let is_final = queued.name_key == TEST || matches!(attempt.response_status, Some(GONE | TOO_LARGE));
    let pause = if is_subscriber { SUBSCRIBER_PAUSES } else { PAUSES }.get(queued.attempts).filter(|_| !is_final);
    let (status, due_at) = match (&attempt.error, pause) {
        (None, _) => (Status::Delivered, None),
        (Some(_), Some(seconds)) => (Status::Pending, Some(now + Duration::from_secs(*seconds))),
        (Some(_), None) => (Status::Failed, None),
    };
    // Standard Webhooks has a receiver switch its webhook off in this way.
    if receiver.kind == ReceiverKind::Webhook && attempt.response_status == Some(GONE) {
        receivers::set_paused(tx, &receiver.id, Some(true))?;
    }
    tx.run(
        "UPDATE deliveries SET status = $2, due_at = $3, attempts = attempts + 1, last_attempt_at = $4,
           response_status = $5, error = $6 WHERE organization_id = $org AND id = $1",
        &[&queued.id, &Json(status), &due_at, &now, &Json(attempt.response_status), &attempt.error],
    )
    .map(drop)
}
