//! Loops, and the position in one at a given time.
//!
//! The web display's script repeats this arithmetic; `tests/vectors.json` holds the two together.

use serde::{Deserialize, Serialize};

use crate::BlobRef;

/// Items that play in turn, without end. Screens that share a loop are in step without talking to each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Loop {
    /// A time at which the first item began, in milliseconds since 1970.
    pub anchor_ms: i64,
    /// The items.
    pub items: Vec<Item>,
    /// A sound file that plays behind the items, repeating from the anchor on.
    #[serde(default)]
    pub sound: Option<BlobRef>,
}

/// One turn in a loop.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    /// The id of one of the program's contents.
    pub content_id: String,
    /// How long it shows. The only item of a loop stays, whatever this says.
    pub duration_ms: u32,
    /// Whether, in a zone, it covers the whole scene.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fullscreen: bool,
}

impl Item {
    /// An item that keeps to its zone.
    pub fn new(content_id: impl Into<String>, duration_ms: u32) -> Self {
        Self { content_id: content_id.into(), duration_ms, fullscreen: false }
    }
}

/// Where a loop stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Position {
    /// Which item is on.
    pub index: usize,
    /// When its turn began, in milliseconds since 1970.
    pub started_ms: i64,
    /// When its turn ends, unless it stays.
    pub ends_ms: Option<i64>,
}

impl Loop {
    /// A loop that stays on one content.
    pub fn of_one(content_id: impl Into<String>, anchor_ms: i64) -> Self {
        Self { anchor_ms, items: vec![Item::new(content_id, 0)], sound: None }
    }

    /// The position at a time, which may lie before the anchor. `None` when there is nothing to play.
    pub fn position(&self, now_ms: i64) -> Option<Position> {
        if self.items.len() == 1 {
            return Some(Position { index: 0, started_ms: self.anchor_ms, ends_ms: None });
        }
        let length: i64 = self.items.iter().map(|item| i64::from(item.duration_ms)).sum();
        let mut started_ms = now_ms - now_ms.checked_sub(self.anchor_ms)?.checked_rem_euclid(length)?;
        for (index, item) in self.items.iter().enumerate() {
            let ends_ms = started_ms + i64::from(item.duration_ms);
            if now_ms < ends_ms {
                return Some(Position { index, started_ms, ends_ms: Some(ends_ms) });
            }
            started_ms = ends_ms;
        }
        None
    }
}
