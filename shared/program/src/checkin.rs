//! The check-in: a request that reports a screen's state, and that the server holds until there is news.
//!
//! A screen makes up its own secret, 32 random bytes as hexadecimal digits, and sends it as a bearer token with every
//! request. Pairing ties that secret to a display, so no reply carries a credential and any lost reply can be retried.

mod commands;
mod health;
mod plays;

pub use commands::{Command, CommandKind, CommandResult, NOTICE_SECONDS};
pub use health::{Download, Ending, Health, OffBy, Panel, Power, RecentError, Run, Trouble};
use placard_scene::Size;
pub use plays::{HOUR_MS, MAX_TALLIES, Tally};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Program, Visit};

/// The version of these messages.
pub const PROTOCOL: u32 = 1;
/// The longest that the server holds a check-in.
pub const HOLD_MS: u64 = 25_000;
/// How often a screen sends a routine capture.
pub const ROUTINE_CAPTURE_MS: u64 = 300_000;
/// The long side of a capture that nobody asked for.
pub const ROUTINE_CAPTURE_SIDE: u32 = 640;

/// `POST` a [`CheckIn`] here, below the server's URL, for an [`Answer`].
pub const CHECK_IN_PATH: &str = "v1/player/check-in";
/// `GET` a blob from here, followed by `/` and its hash.
pub const BLOBS_PATH: &str = "v1/player/blobs";
/// `POST` a PNG or JPEG here, with a [`Capture`] as the query.
pub const CAPTURES_PATH: &str = "v1/player/captures";

/// What a screen reports. It drops a held check-in and sends a new one whenever any of this changes, other than
/// what only counts or measures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CheckIn {
    /// [`PROTOCOL`], as the screen knows it.
    pub protocol: u32,
    /// The kind of screen.
    pub kind: ScreenKind,
    /// The name that the screen suggests for itself.
    pub name: Option<String>,
    /// The code of the connection URL that a browser opened.
    pub link: Option<String>,
    /// Whether the browser has only just opened that URL, and has had no answer yet.
    pub opening: bool,
    /// What the screen is and can do.
    pub capabilities: Capabilities,
    /// The revision of the last answer. The server holds the request only while this is current.
    pub revision: Option<String>,
    /// Whether the screen wants an answer at once, to set its clock by.
    pub prompt: bool,
    /// What is on screen.
    pub showing: Option<Showing>,
    /// The ids of commands that have arrived and not yet ended. The server soon repeats any other that has no result.
    pub running: Vec<String>,
    /// How commands ended. Each is repeated until a check-in that carried it has been answered.
    pub results: Vec<CommandResult>,
    /// What is going wrong now, in plain words.
    pub faults: Vec<String>,
    /// Measurements and recent errors.
    pub health: Option<Health>,
    /// Whether the screen is lit.
    pub power: Power,
    /// This run of the player.
    pub run: Option<Run>,
    /// The tallies that the server has not settled. With a final one among them, the server answers at once.
    pub plays: Vec<Tally>,
}

/// The kinds of screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScreenKind {
    /// A `placard-player`.
    #[default]
    Native,
    /// A browser.
    Web,
}

/// What a screen is and can do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Capabilities {
    /// The picture's size in device pixels, after rotation.
    pub size: Size,
    /// The most lines that it wants the server to compose for it, such as 2160. Left out, 1080.
    pub max_lines: Option<u32>,
    /// The player's version.
    pub app_version: String,
    /// `gpu`, `cpu` or `browser`.
    pub renderer: String,
    /// The graphics adapter, or the browser's user agent.
    pub adapter: Option<String>,
    /// The widget types that it can paint. Scenes with any other are composed by the server.
    pub widgets: Vec<String>,
    /// The commands that it obeys.
    pub commands: Vec<String>,
    /// What a native player decodes video with, such as `vaapi` or `software`.
    pub video_decoder: Option<String>,
    /// How many videos a web display can play at once.
    pub video_decoders: Option<u32>,
    /// Whether a native player has Chromium, to take snapshots of pages on its own network.
    pub web_snapshots: bool,
}

/// What has been presented, with its transition and entrances finished.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Showing {
    /// The revision of the answer whose program it comes from.
    pub revision: String,
    /// The content.
    pub content_id: String,
    /// Its published version.
    pub version: u32,
    /// The id of the level that it comes from.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub level_id: String,
    /// Present if a tap led to it. The level is then the one that plays on unseen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visit: Option<Visit>,
}

/// What the server answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// [`PROTOCOL`], as the server knows it.
    pub protocol: u32,
    /// The server's time as it answered, in milliseconds since 1970.
    pub server_time_ms: i64,
    /// How long the server held the request. The rest of the round trip was travel.
    pub held_ms: u64,
    /// Names the state that this answer describes: the pairing code, or the program.
    pub revision: String,
    /// Present while the screen belongs to no display. It then drops any program that it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pairing: Option<Pairing>,
    /// The display's program, unless the check-in named this revision already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<Program>,
    /// Commands with no result yet. One may come more than once, and runs once.
    #[serde(default)]
    pub commands: Vec<Command>,
    /// Whether the check-in's final tallies are stored for good, so that the screen can forget them.
    #[serde(default)]
    pub plays_settled: bool,
}

/// What an unpaired screen shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pairing {
    /// Six characters for `pair_display`. A later answer brings a new code before this one expires.
    pub code: String,
    /// The address for the QR code.
    pub url: String,
}

/// Describes an uploaded capture of what was presented, upright.
///
/// One that answers a command is a full-size PNG. Those after a program change and every [`ROUTINE_CAPTURE_MS`] are
/// JPEGs within [`ROUTINE_CAPTURE_SIDE`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Capture {
    /// The `screenshot` command that it answers. The upload is that command's result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command_id: Option<String>,
    /// As in [`Showing`].
    pub revision: String,
    /// As in [`Showing`].
    pub content_id: String,
    /// As in [`Showing`].
    pub version: u32,
    /// The `content_id` of the visit in [`Showing`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visit_id: Option<String>,
    /// Its `started_ms`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visit_started_ms: Option<i64>,
    /// Whether a poster stands in for a video that the page cannot read.
    pub video_hidden: bool,
    /// Whether a card stands in for a live web page, which a browser cannot read.
    pub page_hidden: bool,
    /// When it was taken, by the server's clock as the screen knows it. Left out, that is when it arrives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_ms: Option<i64>,
}
