//! The displays as they really are: their state, commands to them, and captures from them.

pub mod alerts;
pub mod captures;
pub mod commands;
pub mod deliveries;
mod details;
mod diagnosis;
mod extent;
mod hygiene;
pub mod matching;
mod notifications;
mod opening;
pub mod outages;
mod panels;
pub mod plays;
mod screenshots;
mod spreadsheet;
pub mod subscriptions;
pub mod telling;
mod uptime;
mod webhooks;
mod wording;

use placard_program::checkin::Capabilities;

use crate::{
    db::Tx,
    error::Result,
    id::DisplayId,
    operation::Entry,
    presence::{Report, Sighting},
    secret,
    services::Services,
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<details::GetDisplay>(),
        Entry::query::<panels::ListPanelStates>(),
        Entry::query::<outages::ListOutages>(),
        Entry::query::<plays::GetProofOfPlay>(),
        Entry::query::<plays::ExportProofOfPlay>(),
        Entry::query::<uptime::GetUptimeReport>(),
        Entry::query::<uptime::ExportUptimeReport>(),
        Entry::query::<hygiene::GetHygiene>(),
        Entry::query::<screenshots::GetPlayerScreenshot>(),
        Entry::query::<screenshots::CaptureScreenshot>(),
        Entry::change::<commands::SendPlayerCommand>(),
        Entry::query::<commands::ListCommands>(),
        Entry::query::<commands::GetCommand>(),
        Entry::change::<commands::CancelCommand>(),
    ]
}

/// Adds a check-in to a display's history.
pub fn chronicle(server_tx: Tx, display: &DisplayId, sighting: &Sighting) -> Result<()> {
    outages::note(server_tx, display, sighting)?;
    panels::note(server_tx, display, sighting)
}

/// Deletes the history that is older than the server keeps.
pub async fn sweep_history(services: &Services) -> Result<()> {
    for sweep in [plays::sweep, outages::sweep, panels::sweep] {
        let (now, limits) = (services.clock.now(), services.limits.clone());
        services.db.write(move |tx| sweep(tx, now, &limits)).await?;
    }
    Ok(())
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
