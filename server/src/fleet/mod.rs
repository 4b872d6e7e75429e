//! The displays as they really are: their state, commands to them, and captures from them.

pub mod alerts;
pub mod captures;
pub mod commands;
pub mod deliveries;
mod details;
mod diagnosis;
mod hygiene;
pub mod matching;
mod notifications;
mod screenshots;
pub mod subscriptions;
pub mod telling;
mod webhooks;

use placard_program::checkin::Capabilities;

use crate::{db::Tx, error::Result, id::DisplayId, operation::Entry, presence::Report, secret};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<details::GetDisplay>(),
        Entry::query::<hygiene::GetHygiene>(),
        Entry::query::<screenshots::GetPlayerScreenshot>(),
        Entry::query::<screenshots::CaptureScreenshot>(),
        Entry::change::<commands::SendPlayerCommand>(),
        Entry::query::<commands::ListCommands>(),
        Entry::query::<commands::GetCommand>(),
        Entry::change::<commands::CancelCommand>(),
    ]
}

/// Names a display's program as one screen gets it. It also changes with what else shapes that program: the screen's
/// size and widgets, and the server's version.
pub fn revision(display_id: &str, number: u64, screen: &Capabilities) -> String {
    let Capabilities { size, max_lines, widgets, .. } = screen;
    let shape = secret::hash(&format!("{display_id} {size:?} {max_lines:?} {widgets:?} {}", env!("CARGO_PKG_VERSION")));
    format!("{number}-{}", &shape[..10])
}

/// What a display last reported, and the revision that its screen should have.
fn reported(tx: Tx, id: &DisplayId) -> Result<Option<(Report, String)>> {
    let sql = "SELECT report, revision FROM displays
               WHERE organization_id = $org AND $within(location_id) AND id = $1 AND report IS NOT NULL";
    Ok(tx.find::<(Report, u64)>(sql, &[id])?.map(|(report, number)| {
        let due = revision(id, number, &report.capabilities);
        (report, due)
    }))
}
