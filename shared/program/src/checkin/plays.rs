//! Proof of play: running totals of what a screen has presented, for each hour.
//!
//! A total only grows, and the server keeps the highest that it has seen. So a screen repeats a tally until the server
//! has settled it, and no loss or repeat of a message, and no kill of either side, counts a play twice.

use serde::{Deserialize, Serialize};

/// The span of a tally.
pub const HOUR_MS: i64 = 3_600_000;
/// The most tallies in one check-in. The oldest go first.
pub const MAX_TALLIES: usize = 1000;

/// What one run presented of one content in one hour.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Tally {
    /// The id of the [`super::Run`] that counted it.
    pub run: String,
    /// The start of the hour, in UTC.
    pub hour_ms: i64,
    /// As in [`super::Showing`]. What plays in a zone has tallies of its own.
    pub content_id: String,
    /// How often it came on screen, counted in the hour in which it did.
    pub plays: u32,
    /// How long it was on screen within this hour.
    pub shown_ms: u64,
    /// How often its turn came while its files were missing.
    pub skips: u32,
    /// How often its turn came and it could not be decoded or drawn.
    pub failures: u32,
    /// Whether it can grow no more, because its hour or its run is over.
    pub is_final: bool,
}
