//! Empties the outbox: each event becomes a delivery for each webhook and subscriber that wants it.

use std::{collections::BTreeMap, time::Duration};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    Message,
    receivers::{Receiver, ReceiverKind},
};
use crate::{
    access::credentials,
    clock::Time,
    db::{Json, Scope, Tx},
    error::Result,
    events::{self, EventName},
    fleet::alerts::AlertKind,
    id::{DisplayId, EventId, OrganizationId},
    operation::{Caller, Permission},
    services::Services,
};

const AT_ONCE: usize = 100;
/// The pause before a failure of the database is tried again.
const AFTER_FAILURE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
struct Event {
    id: EventId,
    organization_id: OrganizationId,
    name: EventName,
    display_id: Option<DisplayId>,
    data: Map<String, Value>,
    at: Time,
}

pub async fn work(services: &Services) {
    let forever = async {
        let mut listener = services.wakes.listen(events::TOPIC);
        loop {
            let now = services.clock.now();
            match services.db.write(move |tx| hand_out(tx, now)).await {
                Ok(0) => listener.woken().await,
                Ok(_) => services.wakes.wake([super::TOPIC]),
                Err(_) => tokio::time::sleep(AFTER_FAILURE).await,
            }
        }
    };
    services.stopping.run_until_cancelled(forever).await;
}

/// Takes the oldest events, and counts them. `server_tx` has no scope.
fn hand_out(server_tx: Tx, now: Time) -> Result<usize> {
    let events: Vec<Event> = server_tx.all("SELECT * FROM events ORDER BY id LIMIT $1", &[&AT_ONCE])?;
    let ids = Json(events.iter().map(|event| &event.id).collect::<Vec<_>>());
    let count = server_tx.run("DELETE FROM events WHERE id IN (SELECT value FROM $each($1))", &[&ids])?;
    let mut by_organization = BTreeMap::<_, Vec<_>>::new();
    for mut event in events {
        event.data.extend(event.display_id.as_ref().map(|id| ("displayId".into(), json!(id))));
        by_organization.entry(event.organization_id.clone()).or_default().push(event);
    }
    for (organization, events) in by_organization {
        let scope = Scope { organization, pin: None };
        let tx = server_tx.within(&scope);
        let sql = "SELECT * FROM receivers WHERE organization_id = $org AND NOT paused AND events <> '[]'
                   AND (expires_at IS NULL OR expires_at > $1)";
        for receiver in tx.all::<Receiver>(sql, &[&now])? {
            for event in events.iter().filter(|event| event.is_wanted_by(&receiver)) {
                let message = event.message(receiver.kind);
                if may_get(server_tx, &receiver, event.display_id.as_ref(), &message.body)? {
                    message.queue(tx, &receiver.id, now)?;
                }
            }
        }
    }
    Ok(count)
}

impl Event {
    fn is_wanted_by(&self, receiver: &Receiver) -> bool {
        receiver.events.contains(&self.name)
            && (receiver.display_id.is_none() || receiver.display_id == self.display_id)
    }

    fn message(&self, kind: ReceiverKind) -> Message {
        let (name, data) = (json!(self.name), json!(self.data));
        let mut message = Message::standard(Some(&self.id), name.as_str().unwrap_or_default(), &data, self.at);
        message.display_id.clone_from(&self.display_id);
        if kind == ReceiverKind::Subscription {
            // There is no replay, and so no cursor.
            message.body =
                json!({ "eventId": self.id, "name": name, "timestamp": self.at, "data": data, "cursor": null });
        }
        message
    }
}

/// Whether a caller may subscribe to an event.
pub fn is_offered(name: EventName, caller: &Caller) -> bool {
    match name {
        EventName::DisplayOffline | EventName::DisplayOnline | EventName::ScreenshotCaptured => {
            caller.has(Permission::DisplayView)
        }
        EventName::AlertOpened | EventName::AlertClosed => caller.has(Permission::AlertView),
        EventName::ReviewDecided => true,
    }
}

/// Whether a receiver may get a message now. A subscriber gets what its credential could read. `server_tx` has no scope.
pub(super) fn may_get(server_tx: Tx, receiver: &Receiver, display: Option<&DisplayId>, body: &Value) -> Result<bool> {
    let Some(credential) = &receiver.credential_id else { return Ok(true) };
    let Some(caller) = credentials::caller(server_tx, credential, [0; 32])? else { return Ok(false) };
    let (tx, name, data) = (server_tx.within(&caller.scope), EventName::deserialize(&body["name"])?, &body["data"]);
    let is_alert = matches!(name, EventName::AlertOpened | EventName::AlertClosed);
    if !is_offered(name, &caller) || (is_alert && !AlertKind::deserialize(&data["kind"])?.is_shown_to(&caller)) {
        return Ok(false);
    }
    if name == EventName::ReviewDecided {
        return Ok(data["credentialId"] == **credential);
    }
    let sql = "SELECT 1 FROM displays WHERE organization_id = $org AND $within(location_id) AND id = $1";
    Ok(caller.scope.pin.is_none() || tx.find::<u32>(sql, &[&display])?.is_some())
}
