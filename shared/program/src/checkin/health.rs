//! What a screen tells of its own state, from which the server diagnoses it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Measurements. They ride on the next check-in, and only a new error is a reason to send one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Health {
    /// Since this run began.
    pub frames_presented: u64,
    /// Those that were due and came too late, since this run began.
    pub frames_dropped: u64,
    /// Room for the cache. In a browser, what is left of its quota.
    pub free_disk_bytes: Option<u64>,
    /// What the player uses.
    pub memory_bytes: Option<u64>,
    /// What the device has left.
    pub free_memory_bytes: Option<u64>,
    /// The hottest sensor, in degrees Celsius.
    pub temperature: Option<i32>,
    /// How far the device's own clock is ahead of the server's.
    pub clock_skew_ms: Option<i64>,
    /// Present while the program's files are being fetched.
    pub download: Option<Download>,
    /// The last ten, oldest first. One that repeats is listed once, with its last time.
    pub recent_errors: Vec<RecentError>,
}

/// How far the fetching of a program's files has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Download {
    /// How many files are missing.
    pub files_left: u32,
    /// How much of the program is there.
    pub done_bytes: u64,
    /// The size of the whole program.
    pub total_bytes: u64,
}

/// Something that went wrong on a screen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecentError {
    /// By the server's clock, as the screen knows it.
    pub at_ms: i64,
    /// What it concerns.
    pub kind: Trouble,
    /// In plain words.
    pub message: String,
    /// Whether it still keeps something off the screen.
    #[serde(default)]
    pub lasts: bool,
}

/// The kinds of error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    /// A file did not fit.
    DiskFull,
    /// A cached or downloaded file is not what its hash says.
    DamagedFile,
    /// A file could not be fetched.
    Download,
    /// Content could not be decoded or drawn.
    Playback,
    /// The server could not be reached.
    Network,
    /// The output, the sound or the screen's power.
    Device,
    /// A kind of a later version.
    #[serde(other)]
    Other,
}

/// Whether the screen is lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Power {
    /// Why the player has switched it off, if it has.
    pub off_by: Option<OffBy>,
    /// What CEC or the connector says, if either does.
    pub panel: Option<Panel>,
}

/// Why a player has switched its screen off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OffBy {
    /// A `screen_off` command.
    Command,
    /// Its location is closed.
    OpeningHours,
}

/// The state of the panel itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Panel {
    /// CEC says that it is on.
    On,
    /// CEC says that it is in standby.
    Standby,
    /// The connector has a screen on it, and CEC tells no more.
    Connected,
    /// The connector has none.
    Disconnected,
}

/// One run of a player, or one load of a browser's page. Two of them tell what happened in between.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Run {
    /// Random, and at most 32 characters.
    pub id: String,
    /// How long it has lasted.
    pub age_ms: u64,
    /// Names this start of the device, where the system tells it.
    pub boot_id: Option<String>,
    /// How long the device has been up.
    pub device_age_ms: Option<u64>,
    /// How the run before it ended, if there was one.
    pub previous: Option<Ending>,
}

/// How a run ended, as the next one finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// It was told to stop, on the device.
    Stopped,
    /// It obeyed a `restart`, `reboot` or `refresh`.
    Commanded,
    /// It left no word.
    #[serde(other)]
    Abrupt,
}
