//! The outbox: what has happened, written with the change itself, and sent to webhooks and subscribers afterwards.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::{DisplayId, EventId},
};

/// What to wake once an event has been committed.
pub const TOPIC: &str = "events";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum EventName {
    #[serde(rename = "display.offline")]
    DisplayOffline,
    #[serde(rename = "display.online")]
    DisplayOnline,
    #[serde(rename = "screenshot.captured")]
    ScreenshotCaptured,
    #[serde(rename = "alert.opened")]
    AlertOpened,
    #[serde(rename = "alert.closed")]
    AlertClosed,
    #[serde(rename = "review.decided")]
    ReviewDecided,
}

impl EventName {
    pub const ALL: [Self; 6] = [
        Self::DisplayOffline,
        Self::DisplayOnline,
        Self::ScreenshotCaptured,
        Self::AlertOpened,
        Self::AlertClosed,
        Self::ReviewDecided,
    ];
}

/// Notes an event. `data` is an object of ids and states, and holds no name or other text of a user's.
pub fn emit(tx: Tx, name: EventName, display: Option<&DisplayId>, data: Value, now: Time) -> Result<()> {
    let sql = "INSERT INTO events VALUES ($1, $org, $2, $3, $4, $5)";
    tx.run(sql, &[&EventId::generate(), &Json(name), &display, &Json(data), &now]).map(drop)
}
