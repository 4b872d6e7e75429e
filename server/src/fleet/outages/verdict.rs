//! From the clues of an outage to its cause.

use std::time::Duration;

use placard_program::checkin::{Ending, Run, ScreenKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fleet::wording::{length, many};

/// A new run that took longer than this to reach the server had no network for a while.
const PROMPT_MS: u64 = 60_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    PowerCut,
    NetworkLost,
    PlayerCrashed,
    ServerDown,
    Unknown,
}

pub struct Verdict {
    pub cause: Cause,
    pub evidence: Vec<String>,
}

/// What was known as a display fell silent.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Clues {
    pub kind: ScreenKind,
    pub run: Option<Run>,
    /// Whether its side closed the connection. A system does that for a program that ends, and a dead device cannot.
    pub hung_up: bool,
    /// The `restart` or `reboot` that it had just been given.
    pub order: Option<String>,
    pub neighbours: Neighbours,
    /// For how long the server was down, if the display has not been heard since.
    pub server_down_ms: Option<i64>,
}

/// The other displays at its location.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Neighbours {
    /// Those that fell silent with it.
    pub silent: usize,
    pub online: usize,
}

impl Clues {
    /// Whether a run is known to be another than the one before.
    pub fn is_another(&self, run: &Run) -> bool {
        self.run.as_ref().is_some_and(|before| before.id != run.id)
    }

    /// The likely cause, before the display can tell.
    pub fn while_silent(&self) -> Verdict {
        let (cause, reading) = match (&self.order, self.hung_up, self.kind) {
            (Some(order), ..) => (Cause::Unknown, format!("It had just been given a {order} command.")),
            _ if self.neighbours.silent > 0 => {
                (Cause::NetworkLost, "That points to the site's network, or else to its power.".into())
            }
            _ if self.server_down_ms.is_some() => (Cause::Unknown, "It has not come back since.".into()),
            (_, true, ScreenKind::Native) => (
                Cause::PlayerCrashed,
                "Its connection was closed, as happens when the player crashes or is stopped. A proxy or router that \
                 drops it looks the same until it returns."
                    .into(),
            ),
            (_, true, ScreenKind::Web) => {
                (Cause::Unknown, "Its connection was closed, as happens when the page or the browser is.".into())
            }
            (_, false, _) => (
                Cause::Unknown,
                "It fell silent without closing its connection, as happens when it loses power or its network.".into(),
            ),
        };
        Verdict { cause, evidence: self.surroundings().chain([reading]).collect() }
    }

    /// The cause, by what the display tells as it returns after `silence`.
    pub fn on_return(&self, silence: Duration, run: Option<&Run>) -> Verdict {
        let Some((before, run)) = self.run.as_ref().zip(run) else {
            let mut verdict = self.while_silent();
            verdict.evidence.push("It is back, and its player does not tell whether it ran meanwhile.".into());
            return verdict;
        };
        let is_new_boot = match (&before.boot_id, &run.boot_id) {
            (Some(before), Some(now)) => Some(before != now),
            _ => run.device_age_ms.map(|age_ms| u128::from(age_ms) < silence.as_millis()),
        };
        let (cause, reading) = match (run.previous, is_new_boot, self.kind) {
            _ if before.id == run.id => (Cause::NetworkLost, "It ran throughout, and did not reach the server."),
            (Some(Ending::Commanded), Some(true), _) => (Cause::Unknown, "It obeyed a command to reboot."),
            (Some(Ending::Commanded), ..) => (Cause::Unknown, "It obeyed a command to restart."),
            (Some(Ending::Stopped), _, ScreenKind::Web) => {
                (Cause::Unknown, "Its page was closed cleanly, on the device.")
            }
            (Some(Ending::Stopped), Some(true), _) => (Cause::Unknown, "The device was shut down cleanly."),
            (Some(Ending::Stopped), ..) => (Cause::Unknown, "The player was stopped cleanly, on the device."),
            (Some(Ending::Abrupt), Some(true), _) => {
                (Cause::PowerCut, "The device started again, and the player had not been stopped first.")
            }
            (Some(Ending::Abrupt), Some(false), _) => {
                (Cause::PlayerCrashed, "The player ended without being stopped, while the device stayed on.")
            }
            (Some(Ending::Abrupt), None, _) if self.neighbours.silent > 0 => {
                (Cause::PowerCut, "It ended without being stopped, and started again.")
            }
            (Some(Ending::Abrupt), None, _) if self.hung_up => {
                (Cause::PlayerCrashed, "It ended without being stopped, and the device closed its connection.")
            }
            (Some(Ending::Abrupt), None, _) => {
                (Cause::Unknown, "It ended without being stopped, and does not tell whether the device stayed on.")
            }
            (None, ..) => (Cause::Unknown, "It knows of no earlier run: the device is new, or its state was wiped."),
        };
        let wait = (before.id != run.id && run.age_ms > PROMPT_MS)
            .then(|| format!("It then ran for {} before it reached the server.", length(run.age_ms as i64)));
        Verdict { cause, evidence: [reading.into()].into_iter().chain(wait).chain(self.surroundings()).collect() }
    }

    fn surroundings(&self) -> impl Iterator<Item = String> + use<> {
        let others = |count: usize| many(count as u64, "other display");
        let neighbours = match self.neighbours {
            Neighbours { silent: 0, online: 0 } => None,
            Neighbours { silent: 0, online } => Some(format!("{} at its location stayed online.", others(online))),
            Neighbours { silent, .. } => Some(format!("{} at its location fell silent with it.", others(silent))),
        };
        let server =
            self.server_down_ms.map(|ms| format!("It was online when the server went down for {}.", length(ms)));
        server.into_iter().chain(neighbours)
    }
}
