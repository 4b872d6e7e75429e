//! Commands: queued for a display, handed over at its check-in, and ended by its result.

use std::time::Duration;

use placard_program::checkin::{Command, CommandKind, CommandResult};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::{Json, Tx},
    displays::{self, Target},
    error::Result,
    id::{CommandId, DisplayId},
    operation::{Change, Class, Context, Permission, Spec, replay},
};

/// A command that a display has not fetched by then is dropped.
const LIFETIME: Duration = Duration::from_mins(10);
const KEPT: Duration = Duration::from_hours(7 * 24);

pub(super) fn queue(tx: Tx, display: &DisplayId, kind: CommandKind, now: Time) -> Result<CommandId> {
    let id = CommandId::generate();
    let sql = "INSERT INTO commands VALUES ($1, $org, $2, $3, $4, $5, NULL, NULL)";
    tx.run(sql, &[&id, display, &Json(kind), &now, &(now + LIFETIME)])?;
    Ok(id)
}

/// The commands that a display has yet to finish, oldest first.
pub fn waiting(tx: Tx, display: &DisplayId, now: Time) -> Result<Vec<Command>> {
    let sql = "SELECT id, kind FROM commands
               WHERE organization_id = $org AND display_id = $1 AND ended_at IS NULL AND expires_at > $2 ORDER BY id LIMIT 20";
    tx.all(sql, &[display, &now])
}

/// Records how one of a display's commands ended, and tells whether it was still open.
pub fn end(tx: Tx, display: &DisplayId, result: &CommandResult, now: Time) -> Result<bool> {
    let sql = "UPDATE commands SET ended_at = $3, error = $4
               WHERE organization_id = $org AND display_id = $1 AND id = $2 AND ended_at IS NULL";
    let was_open = tx.run(sql, &[display, &result.id, &now, &result.error])? > 0;
    if was_open {
        replay::outdate(tx, &[&result.id])?;
    }
    Ok(was_open)
}

pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    tx.run("DELETE FROM commands WHERE created_at < $1", &[&(now - KEPT)]).map(drop)
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record {
    id: CommandId,
    kind: Order,
    pub state: State,
    created_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    Queued,
    Done,
    Failed,
    Expired,
}

/// A display's last ten commands, newest first, or only the one with this id.
pub(super) fn records(tx: Tx, display: &DisplayId, id: Option<&CommandId>, now: Time) -> Result<Vec<Record>> {
    let sql = "SELECT *, CASE WHEN error IS NOT NULL THEN 'failed' WHEN ended_at IS NOT NULL THEN 'done'
                 WHEN expires_at <= $3 THEN 'expired' ELSE 'queued' END AS state
               FROM commands WHERE organization_id = $org AND display_id = $1 AND ($2 IS NULL OR id = $2)
               ORDER BY id DESC LIMIT 10";
    tx.all(sql, &[display, &id, &now])
}

/// The commands that can be sent.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Order {
    Screenshot,
    Refresh,
}

/// Sends a command to displays, without waiting for it. An offline display gets it if it returns within ten minutes.
/// Next, see how it ended with get_display, or fetch a screenshot with get_player_screenshot. To take and see one
/// screenshot in a single step, use capture_screenshot.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SendPlayerCommand {
    /// Which displays: give exactly one of its fields.
    target: Target,
    /// `screenshot` takes a full-size capture. `refresh` fetches the program again and redraws; a browser reloads.
    command: Order,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sent {
    display_count: usize,
    /// The first 20.
    command_ids: Vec<CommandId>,
}

impl Change for SendPlayerCommand {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "send_player_command",
        "Send a command to displays",
        "POST /v1/commands",
        Some(Permission::DisplayCommand),
    )
    .tool();
    type Output = Sent;

    fn run(self, cx: &mut Context) -> Result<Sent> {
        let (kind, verb) = match self.command {
            Order::Screenshot => (CommandKind::Screenshot, "Take a screenshot on"),
            Order::Refresh => (CommandKind::Refresh, "Refresh"),
        };
        let displays = self.target.displays(cx.tx)?;
        let ids = displays.iter().map(|display| queue(cx.tx, display, kind, cx.now)).collect::<Result<Vec<_>>>()?;
        let sent = Sent { display_count: displays.len(), command_ids: ids.iter().take(20).cloned().collect() };
        cx.describe(format!("{verb} {}.", displays::counted(displays.len())));
        cx.touched(ids.into_iter().map(|id| id.0));
        cx.reached(displays);
        Ok(sent)
    }
}
