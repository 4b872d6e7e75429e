//! Deliveries: the one way in which webhooks, notification rules and subscribers are told, and its log.

pub mod courier;
pub mod outbox;
pub mod receivers;
pub mod signing;

use std::time::Duration;

use receivers::ReceiverKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::{self, DeliveryId, DisplayId, EventId, ReceiverId},
    operation::{Call, Class, Context, Page, Paging, Permission, Query, Spec},
};

/// What to wake once a delivery has been committed.
pub const TOPIC: &str = "deliveries";
/// The type of a message that someone asked for. It is tried once.
const TEST: &str = "test";
/// How long the log goes back.
const KEPT: Duration = Duration::from_hours(7 * 24);
/// How long the sender of a test waits to hear how it went.
const TEST_WAIT: Duration = Duration::from_secs(35);

const COLUMNS: &str = "t.*, t.name_key AS type, t.due_at AS next_attempt_at, r.kind AS receiver_kind";
const FROM: &str = "deliveries t JOIN receivers r ON r.id = t.receiver_id WHERE t.organization_id = $org";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    id: DeliveryId,
    /// The webhook, notification rule or subscription.
    receiver_id: ReceiverId,
    receiver_kind: ReceiverKind,
    /// Its `webhook-id` header, which is the same at each attempt.
    message_id: String,
    /// The event's name, `notification` or `test`.
    r#type: String,
    status: Status,
    attempts: u32,
    created_at: Time,
    last_attempt_at: Option<Time>,
    next_attempt_at: Option<Time>,
    /// The HTTP status of the last attempt.
    response_status: Option<u16>,
    /// Why the last attempt failed.
    error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    Delivered,
    Failed,
}

/// What is to be delivered.
pub struct Message {
    id: String,
    r#type: String,
    /// The display that it concerns, by which a subscriber's right to it is checked.
    display_id: Option<DisplayId>,
    body: Value,
}

impl Message {
    /// A message with the payload that Standard Webhooks recommends.
    pub fn standard(event: Option<&EventId>, r#type: &str, data: &Value, at: Time) -> Self {
        let id = event.map_or_else(|| id::generate("msg"), EventId::to_string);
        Self {
            id,
            r#type: r#type.into(),
            display_id: None,
            body: json!({ "type": r#type, "timestamp": at, "data": data }),
        }
    }

    /// Queues it. [`TOPIC`] is to be woken after the commit.
    pub fn queue(&self, tx: Tx, receiver: &ReceiverId, now: Time) -> Result<DeliveryId> {
        let id = DeliveryId::generate();
        tx.run(
            "INSERT INTO deliveries
               (id, organization_id, receiver_id, message_id, name_key, display_id, body, status, created_at, due_at)
             VALUES ($1, $org, $2, $3, $4, $5, $6, 'pending', $7, $7)",
            &[&id, receiver, &self.id, &self.r#type, &self.display_id, &Json(&self.body), &now],
        )?;
        Ok(id)
    }
}

fn find(tx: Tx, id: &str) -> Result<Option<Delivery>> {
    tx.find(&format!("SELECT {COLUMNS} FROM {FROM} AND t.id = $1"), &[&id])
}

/// Queues a test, as part of a change that ends with [`test_result`].
pub fn queue_test(cx: &mut Context, receiver: &ReceiverId, data: &Value) -> Result<Delivery> {
    let id = Message::standard(None, TEST, data, cx.now).queue(cx.tx, receiver, cx.now)?;
    cx.wake(TOPIC.into());
    cx.tx.one(&format!("SELECT {COLUMNS} FROM {FROM} AND t.id = $1"), &[&id])
}

/// The delivery of a test once it has been tried, or as it is after a while.
pub async fn test_result(queued: &Value, call: &Call) -> Result<Option<Delivery>> {
    let id = queued["id"].as_str().unwrap_or_default();
    let (mut listener, deadline) = (call.services.wakes.listen(id), tokio::time::Instant::now() + TEST_WAIT);
    loop {
        let id = id.to_owned();
        let delivery = call.read(move |tx| find(tx, &id)).await?;
        let is_pending = delivery.as_ref().is_some_and(|delivery| delivery.status == Status::Pending);
        if !is_pending || tokio::time::timeout_at(deadline, listener.woken()).await.is_err() {
            return Ok(delivery);
        }
    }
}

/// Lists what has been sent to webhooks, notification rules and MCP subscribers in the last 7 days, newest first, and
/// how it went. `query` searches the type.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListDeliveries {
    #[serde(flatten)]
    paging: Paging,
    /// Only those to this webhook, notification rule or subscription.
    receiver_id: Option<ReceiverId>,
    /// Only those with this status.
    status: Option<Status>,
}

impl Query for ListDeliveries {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "list_deliveries",
        "List deliveries",
        "GET /v1/deliveries",
        Some(Permission::WebhookManage),
    );
    type Output = Page<Delivery>;

    async fn answer(self, call: &Call) -> Result<Page<Delivery>> {
        let of_receiver = if self.receiver_id.is_some() { "AND t.receiver_id = $1" } else { "" };
        let from = format!("{FROM} {of_receiver} AND ($2 IS NULL OR t.status = $2)");
        call.read(move |tx| self.paging.page(tx, COLUMNS, &from, &[&self.receiver_id, &Json(self.status)])).await
    }
}

pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    // What has not had its first attempt, because the server was stopped, is no history yet.
    tx.run("DELETE FROM deliveries WHERE created_at < $1 AND (attempts > 0 OR due_at IS NULL)", &[&(now - KEPT)])?;
    tx.run("UPDATE receivers SET old_secret = NULL WHERE old_secret IS NOT NULL AND old_secret_until < $1", &[&now])?;
    let sql = "DELETE FROM receivers WHERE expires_at < $1
               AND NOT EXISTS (SELECT 1 FROM deliveries WHERE receiver_id = receivers.id)";
    tx.run(sql, &[&now]).map(drop)
}
