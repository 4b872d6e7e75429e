//! What one run of the player leaves for the next.

use placard_program::checkin::{CommandResult, Ending};
use serde::{Deserialize, Serialize};

/// Kept in `run.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Journal {
    /// How the run ended, once it has said.
    pub ending: Option<Ending>,
    /// The wall time of the `screen_off` that is in force.
    pub off_since_ms: Option<i64>,
    /// The command that is ending the run.
    pub departure: Option<Departure>,
    /// How commands ended before the last departure, the latest first. None of them is run again.
    pub results: Vec<CommandResult>,
}

/// A `restart` or `reboot` that has begun.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Departure {
    /// The command.
    pub id: String,
    /// For a reboot, the start of the device that it is to end.
    pub boot_id: Option<String>,
}

impl Journal {
    /// Begins a run during this start of the device. It gives the result of the command that ended the last one.
    pub fn arrive(&mut self, boot_id: Option<&str>) -> Option<CommandResult> {
        let departure = self.departure.take()?;
        let has_stayed_up = departure.boot_id.is_some() && departure.boot_id.as_deref() == boot_id;
        let error = has_stayed_up.then(|| "The player has started again, but the device has not.".into());
        self.results.insert(0, CommandResult { id: departure.id, error });
        self.results.first().cloned()
    }
}
