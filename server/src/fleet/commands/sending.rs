//! Sending commands, and taking them back.

use placard_program::checkin::{CommandKind, NOTICE_SECONDS, ScreenKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Order,
    records::{FROM, Record, unknown},
};
use crate::{
    db::{Json, Tx},
    displays::{self, Target},
    error::{Error, Kind, Result},
    id::{CommandId, DisplayId, SendingId},
    operation::{Call, Change, Class, Context, Permission::DisplayCommand, Spec},
};

/// How many commands and displays a result names.
const NAMED: usize = 20;

/// The commands that can be sent.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verb {
    Screenshot,
    Refresh,
    Restart,
    Reboot,
    ClearCache,
    Identify,
    Toast,
    ScreenOn,
    ScreenOff,
}

impl Verb {
    /// With the words that go before its displays.
    fn kind(self) -> (CommandKind, &'static str) {
        match self {
            Self::Screenshot => (CommandKind::Screenshot, "Take a screenshot on"),
            Self::Refresh => (CommandKind::Refresh, "Refresh"),
            Self::Restart => (CommandKind::Restart, "Restart the player on"),
            Self::Reboot => (CommandKind::Reboot, "Reboot"),
            Self::ClearCache => (CommandKind::ClearCache, "Clear the cache of"),
            Self::Identify => (CommandKind::Identify, "Show the display's name on"),
            Self::Toast => (CommandKind::Toast, "Show a toast on"),
            Self::ScreenOn => (CommandKind::ScreenOn, "Switch on"),
            Self::ScreenOff => (CommandKind::ScreenOff, "Switch off"),
        }
    }
}

/// Sends a command to displays, without waiting for it. An offline display gets it if it returns within ten minutes.
/// Displays that cannot obey it are named and left out. Next, see how it ended with get_display, or fetch a screenshot
/// with get_player_screenshot. To take and see one screenshot in a single step, use capture_screenshot.
#[derive(Deserialize, JsonSchema)]
pub struct SendPlayerCommand {
    /// Which displays: give exactly one of its fields.
    target: Target,
    /// `screenshot` takes a full-size capture. `refresh` fetches the program again, `restart` starts the player again
    /// and `reboot` the device. `clear_cache` fetches all files again. `identify` shows the display's name and `toast`
    /// a text. `screen_off` lasts until `screen_on` or the next opening time, and an emergency wakes the screen.
    command: Verb,
    /// What `toast` says.
    #[schemars(length(min = 1, max = 200))]
    text: Option<String>,
    /// How long `toast` or `identify` shows; 10 if left out.
    #[schemars(range(min = 1, max = 300))]
    seconds: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    /// Names all these commands, for list_commands and cancel_command. Null if none was queued.
    sending_id: Option<SendingId>,
    /// How many displays it is queued for.
    display_count: usize,
    /// The first 20.
    command_ids: Vec<CommandId>,
    /// How many displays cannot obey it.
    unable_count: usize,
    /// The first 20 of those.
    unable: Vec<Addressee>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Addressee {
    id: DisplayId,
    name: String,
    kind: ScreenKind,
    #[serde(skip_serializing)]
    #[schemars(skip)]
    report: Option<Declared>,
}

/// The little of a report that matters here, which is quick to read for a whole fleet.
#[derive(Deserialize)]
struct Declared {
    capabilities: Abilities,
}

#[derive(Deserialize)]
struct Abilities {
    commands: Vec<String>,
}

impl Addressee {
    fn all(tx: Tx, ids: &[DisplayId]) -> Result<Vec<Self>> {
        let sql = "SELECT id, name, kind, report FROM displays WHERE organization_id = $org AND $within(location_id)
                   AND id IN (SELECT value FROM $each($1)) ORDER BY name_key, id";
        tx.all(sql, &[&Json(ids)])
    }

    /// A screen that has yet to say is taken to obey all that its kind can.
    fn obeys(&self, kind: CommandKind) -> bool {
        match &self.report {
            Some(report) => report.capabilities.commands.iter().any(|name| name == kind.name()),
            None => self.kind == ScreenKind::Native || kind != CommandKind::Reboot,
        }
    }
}

impl SendPlayerCommand {
    fn order(&self) -> Result<Order> {
        let (kind, text) = (self.command.kind().0, self.text.as_deref().map(str::trim));
        let (is_toast, is_notice) = (self.command == Verb::Toast, matches!(self.command, Verb::Toast | Verb::Identify));
        let needless = |field: &str, takers: &str| {
            Error::invalid(
                field,
                format!("`{}` takes no `{field}`.", kind.name()),
                format!("Give it only for {takers}."),
            )
        };
        if is_toast && text.is_none_or(str::is_empty) {
            return Err(Error::invalid("text", "A toast needs a `text`.", "Give what it is to say."));
        }
        if !is_toast && text.is_some() {
            return Err(needless("text", "`toast`"));
        }
        if !is_notice && self.seconds.is_some() {
            return Err(needless("seconds", "`toast` and `identify`"));
        }
        let seconds = is_notice.then(|| self.seconds.unwrap_or(NOTICE_SECONDS));
        Ok(Order { kind, text: text.map(str::to_owned), seconds, sending: Some(SendingId::generate()) })
    }
}

impl Change for SendPlayerCommand {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "send_player_command",
        "Send a command to displays",
        "POST /v1/commands",
        Some(DisplayCommand),
    )
    .tool();
    type Output = Sent;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        call.services.presence.save_news().await
    }

    fn run(self, cx: &mut Context) -> Result<Sent> {
        let order = self.order()?;
        let addressees = Addressee::all(cx.tx, &self.target.displays(cx.tx)?)?;
        let (able, mut unable): (Vec<_>, Vec<_>) = addressees.into_iter().partition(|it| it.obeys(order.kind));
        let displays: Vec<_> = able.into_iter().map(|display| display.id).collect();
        let ids = order.queue(cx.tx, &displays, cx.now)?;

        let unable_count = unable.len();
        unable.truncate(NAMED);
        if unable_count > 0 {
            let mut names: Vec<_> = unable.iter().map(|display| format!("\"{}\"", display.name)).collect();
            names.extend((unable_count > NAMED).then(|| format!("and {} more", unable_count - NAMED)));
            let (count, name) = (displays::counted(unable_count), order.kind.name());
            cx.warn(format!("{count} cannot obey `{name}`, and will not be sent it: {}.", names.join(", ")));
        }
        let saying = order.text.as_ref().map(|text| format!(", saying \"{text}\"")).unwrap_or_default();
        cx.describe(format!("{} {}{saying}.", self.command.kind().1, displays::counted(displays.len())));
        let (display_count, command_ids) = (displays.len(), ids.iter().take(NAMED).cloned().collect());
        cx.touched(ids.into_iter().map(|id| id.0));
        if matches!(self.command, Verb::ScreenOn | Verb::ScreenOff) {
            cx.switched(&displays);
        }
        cx.reached(displays);
        let sending_id = order.sending.filter(|_| display_count > 0);
        Ok(Sent { sending_id, display_count, command_ids, unable_count, unable })
    }
}

/// Takes back a command that has not reached its screen, or all such commands of one sending. Next, see the rest with
/// list_commands.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CancelCommand {
    /// A command, or the `sendingId` that send_player_command gave.
    command_id: CommandId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cancelled {
    cancelled_count: usize,
    /// How many others of the sending were no longer waiting.
    not_waiting_count: usize,
}

impl Change for CancelCommand {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "cancel_command",
        "Cancel a waiting command",
        "POST /v1/commands/{commandId}/cancel",
        Some(DisplayCommand),
    );
    type Output = Cancelled;

    fn run(self, cx: &mut Context) -> Result<Cancelled> {
        let (id, now) = (&self.command_id, cx.now);
        let meant = format!("{FROM} AND (t.id = $2 OR t.sending_id = $2)");
        let first: Record =
            cx.tx.find(&format!("SELECT * FROM {meant} LIMIT 1"), &[&now, id])?.ok_or_else(|| unknown(id))?;
        let count: usize = cx.tx.one(&format!("SELECT count(*) FROM {meant}"), &[&now, id])?;
        let sql = format!(
            "UPDATE commands SET cancelled = TRUE, ended_at = $1 WHERE id IN (SELECT t.id FROM {meant} AND t.state = 'queued')
             RETURNING id, display_id"
        );
        let (ids, displays): (Vec<String>, Vec<DisplayId>) =
            cx.tx.all::<(String, DisplayId)>(&sql, &[&now, id])?.into_iter().unzip();
        let name = first.kind.name();
        if ids.is_empty() {
            let message = if count == 1 {
                format!(
                    "The `{name}` for \"{}\" is {}, and no longer waits.",
                    first.display_name,
                    serde_json::to_value(first.state)?
                )
            } else {
                format!("None of these {count} commands is still waiting.")
            };
            return Err(
                Kind::ValidationFailed.because(message, "Only a queued command can be cancelled. See list_commands.")
            );
        }
        let cancelled = Cancelled { cancelled_count: ids.len(), not_waiting_count: count - ids.len() };
        cx.describe(format!("Cancel `{name}` for {}.", displays::counted(ids.len())));
        cx.touched(ids);
        cx.reached(displays);
        Ok(cancelled)
    }
}
