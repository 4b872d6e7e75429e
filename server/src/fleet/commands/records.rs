//! Commands as they are listed, with their states.

use placard_program::checkin::CommandKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::{Json, Tx},
    displays,
    error::{Error, Result},
    id::{CommandId, DisplayId, SendingId},
    operation::{Call, Class, Page, Paging, Permission::DisplayView, Query, Spec},
};

/// The commands that were sent to the caller's displays, with their states at the time `$1`.
pub(super) const FROM: &str = "(
      SELECT c.*, d.name AS display_name, d.name_key,
        CASE WHEN c.cancelled THEN 'cancelled' WHEN c.error IS NOT NULL THEN 'failed'
          WHEN c.ended_at IS NOT NULL THEN 'done' WHEN c.expires_at <= $1 THEN 'expired'
          WHEN c.delivered_at IS NOT NULL THEN 'delivered' ELSE 'queued' END AS state
      FROM commands c JOIN displays d ON d.id = c.display_id AND $within(d.location_id)
      WHERE c.organization_id = $org
    ) t WHERE t.sending_id IS NOT NULL";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    id: CommandId,
    /// Shared by all the commands of one call.
    sending_id: SendingId,
    display_id: DisplayId,
    pub(super) display_name: String,
    pub(super) kind: CommandKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    pub state: State,
    created_at: Time,
    delivered_at: Option<Time>,
    ended_at: Option<Time>,
    /// When it expires unless it has ended.
    expires_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Queued,
    Delivered,
    Done,
    Failed,
    Expired,
    Cancelled,
}

impl State {
    /// Whether a result is still expected.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Queued | Self::Delivered)
    }
}

/// A display's last ten commands, newest first, or only the one with this id.
pub fn records(tx: Tx, display: &DisplayId, id: Option<&CommandId>, now: Time) -> Result<Vec<Record>> {
    let sql = format!("SELECT * FROM {FROM} AND display_id = $2 AND ($3 IS NULL OR id = $3) ORDER BY id DESC LIMIT 10");
    tx.all(&sql, &[&now, display, &id])
}

pub(super) fn unknown(id: &str) -> Error {
    Error::not_found("command", id, "list_commands")
}

/// Lists the commands of the last seven days, newest first; `query` searches their displays' names. Next, take back
/// one that is still queued with cancel_command.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListCommands {
    #[serde(flatten)]
    paging: Paging,
    /// Only those for this display.
    display_id: Option<DisplayId>,
    /// Only those of one call of send_player_command.
    sending_id: Option<SendingId>,
    /// Only those in this state. `queued` has not reached its screen, and `delivered` has but has no result yet.
    state: Option<State>,
    /// Only those of this kind.
    command: Option<super::sending::Verb>,
}

impl Query for ListCommands {
    const SPEC: Spec = Spec::new(Class::Read, "list_commands", "List commands", "GET /v1/commands", Some(DisplayView));
    type Output = Page<Record>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        let Self { paging, display_id, sending_id, state, command } = self;
        // A condition that is there or not, unlike one with `IS NULL OR`, can use its index.
        let display = if display_id.is_some() { "AND t.display_id = $2" } else { "" };
        let sending = if sending_id.is_some() { "AND t.sending_id = $3" } else { "" };
        let from =
            format!("{FROM} {display} {sending} AND ($4 IS NULL OR t.state = $4) AND ($5 IS NULL OR t.kind = $5)");
        let now = call.services.clock.now();
        call.read(move |tx| {
            display_id.as_ref().map(|id| displays::get(tx, id, now)).transpose()?;
            paging.page(tx, "t.*", &from, &[&now, &display_id, &sending_id, &Json(state), &Json(command)])
        })
        .await
    }
}

/// Gets one command, with its state and why it failed if it did. Next, see its display with get_display.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetCommand {
    /// The command.
    command_id: CommandId,
}

impl Query for GetCommand {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_command", "Get a command", "GET /v1/commands/{commandId}", Some(DisplayView));
    type Output = Record;

    async fn answer(self, call: &Call) -> Result<Record> {
        let (id, now, sql) = (self.command_id, call.services.clock.now(), format!("SELECT * FROM {FROM} AND id = $2"));
        call.read(move |tx| tx.find(&sql, &[&now, &id])?.ok_or_else(|| unknown(&id))).await
    }
}
