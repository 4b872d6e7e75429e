//! Webhooks: addresses to which events are posted, one by one.

use std::{collections::BTreeSet, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::deliveries::{
    self, Delivery,
    receivers::{self, Receiver, ReceiverKind, WithSecret},
    signing,
};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::{Error, Result},
    events::EventName,
    id::ReceiverId,
    operation::{Call, Change, Class, Context, Entry, Name, Page, Paging, Permission::WebhookManage, Query, Spec},
};

const KIND: ReceiverKind = ReceiverKind::Webhook;
/// How long a replaced secret goes on signing.
const OVERLAP: Duration = Duration::from_hours(24);

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListWebhooks>(),
        Entry::change::<CreateWebhook>(),
        Entry::change::<UpdateWebhook>(),
        Entry::change::<RotateWebhookSecret>(),
        Entry::change::<TestWebhook>(),
        Entry::change::<DeleteWebhook>(),
        Entry::query::<deliveries::ListDeliveries>(),
    ]
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Webhook {
    id: ReceiverId,
    name: String,
    version: u32,
    /// The scheme, host and port of its URL. The rest is never shown.
    origin: String,
    events: Vec<EventName>,
    /// A receiver pauses its webhook by answering 410.
    paused: bool,
    created_at: Time,
}

fn set_events(tx: Tx, id: &ReceiverId, events: impl IntoIterator<Item = EventName>) -> Result<()> {
    let events = Json(BTreeSet::from_iter(events));
    tx.run("UPDATE receivers SET events = $2 WHERE organization_id = $org AND id = $1", &[id, &events]).map(drop)
}

/// Lists the webhooks, without their secrets. list_deliveries tells what each was sent.
#[derive(Deserialize, JsonSchema)]
pub struct ListWebhooks {
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListWebhooks {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_webhooks", "List webhooks", "GET /v1/webhooks", Some(WebhookManage));
    type Output = Page<Webhook>;

    async fn answer(self, call: &Call) -> Result<Page<Webhook>> {
        call.read(move |tx| self.paging.page(tx, "t.*", &KIND.rows(), &[])).await
    }
}

/// Has each event posted to an address, signed as Standard Webhooks says. Keep the `secret` of the result. Next, try it
/// with test_webhook. To tell people of alerts, in few messages, use create_notification_rule.
#[derive(Deserialize, JsonSchema)]
pub struct CreateWebhook {
    /// Where events are posted.
    url: String,
    /// What people call it; its URL's origin if left out.
    name: Option<Name>,
    /// The events that it gets; all if left out.
    #[schemars(length(min = 1))]
    events: Option<Vec<EventName>>,
    /// While `true`, events pass it by.
    paused: Option<bool>,
}

impl Change for CreateWebhook {
    const SPEC: Spec =
        Spec::new(Class::Act, "create_webhook", "Create a webhook", "POST /v1/webhooks", Some(WebhookManage));
    type Output = WithSecret<Webhook>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        let url = receivers::checked_url(&cx.services.outbound, &self.url)?;
        let origin = receivers::origin(&url);
        let id = KIND.create(cx, "whk", self.name.as_deref().unwrap_or(&origin))?;
        let secret = receivers::set_url(cx.tx, &id, &url)?;
        set_events(cx.tx, &id, self.events.unwrap_or_else(|| EventName::ALL.into()))?;
        receivers::set_paused(cx.tx, &id, self.paused)?;
        cx.describe(format!("Create a webhook that posts events to {origin}."));
        Ok(WithSecret { receiver: KIND.get(cx.tx, &id)?, secret })
    }
}

/// Changes a webhook. It keeps its secret, and what is still to be sent goes to its new URL.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateWebhook {
    /// The webhook.
    webhook_id: ReceiverId,
    /// The webhook's version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// Where events are posted.
    url: Option<String>,
    /// What people call it.
    name: Option<Name>,
    /// All the events that it gets.
    #[schemars(length(min = 1))]
    events: Option<Vec<EventName>>,
    /// While `true`, events pass it by.
    paused: Option<bool>,
}

impl Change for UpdateWebhook {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "update_webhook",
        "Change a webhook",
        "PATCH /v1/webhooks/{webhookId}",
        Some(WebhookManage),
    )
    .destructive();
    type Output = Webhook;

    fn run(self, cx: &mut Context) -> Result<Webhook> {
        let id = &self.webhook_id;
        let name = KIND.revise(cx, id, self.name.as_ref(), self.expected_version)?;
        if let Some(url) = &self.url {
            receivers::set_url(cx.tx, id, &receivers::checked_url(&cx.services.outbound, url)?)?;
        }
        self.events.map_or(Ok(()), |events| set_events(cx.tx, id, events))?;
        receivers::set_paused(cx.tx, id, self.paused)?;
        let webhook: Webhook = KIND.get(cx.tx, id)?;
        let state = if webhook.paused { "is paused".into() } else { format!("posts to {}", webhook.origin) };
        cx.describe(format!("Change the webhook \"{name}\". It {state}."));
        Ok(webhook)
    }
}

/// Gives a webhook a new secret. The old one signs beside it for 24 hours.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RotateWebhookSecret {
    /// The webhook, or a notification rule that has a URL.
    webhook_id: ReceiverId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rotated {
    id: ReceiverId,
    /// It is shown only this once.
    secret: String,
    old_secret_expires_at: Time,
}

impl Change for RotateWebhookSecret {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "rotate_webhook_secret",
        "Replace a webhook's secret",
        "POST /v1/webhooks/{webhookId}/secret",
        Some(WebhookManage),
    )
    .destructive();
    type Output = Rotated;

    fn run(self, cx: &mut Context) -> Result<Rotated> {
        let id = self.webhook_id;
        let kind = if id.starts_with(super::notifications::PREFIX) { ReceiverKind::NotificationRule } else { KIND };
        let name = kind.revise(cx, &id, None, None)?;
        if kind.get::<Receiver>(cx.tx, &id)?.url.is_none() {
            let message = format!("\"{name}\" sends email, and has no secret.");
            return Err(Error::invalid("webhookId", message, "Give a webhook, or a rule that has a URL."));
        }
        let (secret, old_secret_expires_at) = (signing::new_secret(), cx.now + OVERLAP);
        receivers::set_secret(cx.tx, &id, &secret, old_secret_expires_at)?;
        cx.describe(format!("Replace the secret of \"{name}\". The old one signs beside it for 24 hours."));
        Ok(Rotated { id, secret, old_secret_expires_at })
    }
}

/// Posts a signed message of the type `test` to a webhook, once, and tells how it went.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestWebhook {
    /// The webhook.
    webhook_id: ReceiverId,
}

impl Change for TestWebhook {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "test_webhook",
        "Test a webhook",
        "POST /v1/webhooks/{webhookId}/test",
        Some(WebhookManage),
    )
    .reaching_outside();
    type Output = Delivery;

    fn run(self, cx: &mut Context) -> Result<Delivery> {
        let Webhook { id, name, .. } = KIND.get(cx.tx, &self.webhook_id)?;
        cx.describe(format!("Send a test to the webhook \"{name}\"."));
        deliveries::queue_test(cx, &id, &json!({ "webhookId": id }))
    }

    async fn finish(queued: &Value, call: &Call) -> Result<Option<Delivery>> {
        deliveries::test_result(queued, call).await
    }
}

/// Deletes a webhook, with its log and what is still to be sent to it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteWebhook {
    /// The webhook.
    webhook_id: ReceiverId,
}

impl Change for DeleteWebhook {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "delete_webhook",
        "Delete a webhook",
        "DELETE /v1/webhooks/{webhookId}",
        Some(WebhookManage),
    )
    .destructive();
    type Output = Webhook;

    fn run(self, cx: &mut Context) -> Result<Webhook> {
        let webhook = KIND.get(cx.tx, &self.webhook_id)?;
        KIND.delete(cx, &self.webhook_id).map(|()| webhook)
    }
}
