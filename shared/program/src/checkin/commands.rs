//! Commands, and how they end.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How long `identify` and `toast` stay on screen, unless the command says.
pub const NOTICE_SECONDS: u32 = 10;

/// Something that a screen is told to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// Names this one command.
    pub id: String,
    /// What to do.
    pub kind: CommandKind,
    /// What `toast` says, or the display's name for `identify`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// How long that stays on screen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u32>,
}

/// What a command does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CommandKind {
    /// Sends a full-size capture, once the current program is on screen and at rest.
    Screenshot,
    /// Fetches the program again and redraws; a browser reloads its page.
    Refresh,
    /// Starts the player again.
    Restart,
    /// Starts the whole device again.
    Reboot,
    /// Deletes the cached files, and fetches those that the program needs again.
    ClearCache,
    /// Shows the display's name over what plays.
    Identify,
    /// Shows a short text over what plays.
    Toast,
    /// Switches the screen on.
    ScreenOn,
    /// Switches the screen off, until `screen_on` or its next opening time. An emergency wakes it.
    ScreenOff,
    /// A command of a later version, which fails on this one.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

impl CommandKind {
    /// As it is written in messages, and in [`super::Capabilities::commands`].
    pub fn name(self) -> &'static str {
        match self {
            Self::Screenshot => "screenshot",
            Self::Refresh => "refresh",
            Self::Restart => "restart",
            Self::Reboot => "reboot",
            Self::ClearCache => "clear_cache",
            Self::Identify => "identify",
            Self::Toast => "toast",
            Self::ScreenOn => "screen_on",
            Self::ScreenOff => "screen_off",
            Self::Unknown => "unknown",
        }
    }
}

/// How a command ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandResult {
    /// The command.
    pub id: String,
    /// Why it failed, if it did.
    pub error: Option<String>,
}
