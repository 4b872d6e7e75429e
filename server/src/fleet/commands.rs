//! Commands: queued for a display, handed over at its check-in, and ended by its result.

mod records;
mod sending;

use std::time::Duration;

use placard_program::checkin::{Command, CommandKind, CommandResult};
pub(super) use records::{GetCommand, ListCommands, Record, records};
pub(super) use sending::{CancelCommand, SendPlayerCommand};

use crate::{
    clock::Time,
    db::{Json, Scope, Tx},
    error::Result,
    id::{CommandId, DisplayId, SendingId},
    operation::replay,
    services::Services,
};

/// How long a display has to fetch a command, and from then on to report how it ended.
const LIFETIME: Duration = Duration::from_mins(10);
/// A device may check its disk or install updates as it starts.
const REBOOT_TIME: Duration = Duration::from_mins(30);
const KEPT: Duration = Duration::from_hours(7 * 24);

/// One command, as it goes to any number of displays.
pub(super) struct Order {
    kind: CommandKind,
    text: Option<String>,
    seconds: Option<u32>,
    /// `None` for one that the server sends for its own ends, which no list shows.
    sending: Option<SendingId>,
}

impl Order {
    /// A screenshot that someone asks for, or else that the server does.
    pub fn screenshot(is_asked: bool) -> Self {
        Self { kind: CommandKind::Screenshot, text: None, seconds: None, sending: is_asked.then(SendingId::generate) }
    }

    /// Gives each display's command, in their order.
    pub fn queue(&self, tx: Tx, displays: &[DisplayId], now: Time) -> Result<Vec<CommandId>> {
        let ids: Vec<_> = displays.iter().map(|_| CommandId::generate()).collect();
        let pairs: Vec<_> = ids.iter().zip(displays).map(|(id, display)| format!("{id}{display}")).collect();
        let sql = "INSERT INTO commands (id, organization_id, display_id, sending_id, kind, text, seconds, created_at, expires_at)
                   SELECT substr(pair.value, 1, $2), $org, substr(pair.value, $2 + 1), $3, $4, $5, $6, $7, $8
                   FROM $each($1) pair";
        let (Self { kind, text, seconds, sending }, id_length) = (self, ids.first().map_or(0, |id| id.len()));
        tx.run(sql, &[&Json(pairs), &id_length, sending, &Json(kind), text, seconds, &now, &(now + LIFETIME)])?;
        Ok(ids)
    }
}

/// The commands that a display has yet to finish, oldest first.
pub fn waiting(tx: Tx, display: &DisplayId, now: Time) -> Result<Vec<Command>> {
    let sql = "SELECT c.id, c.kind, CASE WHEN c.kind = 'identify' THEN d.name ELSE c.text END AS text, c.seconds
               FROM commands c JOIN displays d ON d.id = c.display_id AND $within(d.location_id)
               WHERE c.organization_id = $org AND c.display_id = $1 AND c.ended_at IS NULL AND c.expires_at > $2
               ORDER BY c.id LIMIT 20";
    tx.all(sql, &[display, &now])
}

/// Notes that waiting commands go out to a screen that is `running` some already, and gives those that still may.
/// It comes before the answer, so that a command is either cancelled or delivered, and never both.
pub async fn deliver(
    services: &Services,
    scope: Scope,
    mut commands: Vec<Command>,
    running: &[String],
) -> Result<Vec<Command>> {
    let new: Vec<_> = commands.iter().map(|command| command.id.clone()).filter(|id| !running.contains(id)).collect();
    if new.is_empty() {
        return Ok(commands);
    }
    let now = services.clock.now();
    let sql = "UPDATE commands SET delivered_at = coalesce(delivered_at, $2),
                 expires_at = coalesce(delivered_at, $2) + CASE WHEN kind = 'reboot' THEN $3 ELSE $4 END
               WHERE organization_id = $org AND id IN (SELECT value FROM $each($1)) AND ended_at IS NULL RETURNING id";
    let [reboot_ms, other_ms] = [REBOOT_TIME, LIFETIME].map(|time| time.as_millis() as u64);
    let note = move |tx: Tx| tx.within(&scope).all::<String>(sql, &[&Json(new), &now, &reboot_ms, &other_ms]);
    let delivered = services.db.write_together(note).await?;
    commands.retain(|command| running.contains(&command.id) || delivered.contains(&command.id));
    Ok(commands)
}

/// Records how one of a display's commands ended. It tells whether that is news of a command that someone sent.
pub fn end(tx: Tx, display: &DisplayId, result: &CommandResult, now: Time) -> Result<bool> {
    let sql = "UPDATE commands SET ended_at = $3, error = $4
               WHERE organization_id = $org AND display_id = $1 AND id = $2 AND ended_at IS NULL
               RETURNING sending_id IS NOT NULL";
    let was_sent = tx.find(sql, &[display, &result.id, &now, &result.error])?.unwrap_or(false);
    if was_sent {
        replay::outdate(tx, &[&result.id])?;
    }
    Ok(was_sent)
}

pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    let sql = "DELETE FROM commands WHERE created_at < $1 OR (sending_id IS NULL AND expires_at < $2)";
    tx.run(sql, &[&(now - KEPT), &now]).map(drop)
}
