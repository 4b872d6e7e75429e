//! The history of whether each screen was lit, kept at each change.

use placard_program::checkin::{OffBy, Panel, Power};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extent::horizon;
use crate::{
    clock::Time,
    db::{Json, Tx},
    displays,
    error::Result,
    id::{DisplayId, PanelStateId},
    operation::{Call, Class, Page, Paging, Permission, Query, Spec},
    presence::Sighting,
    settings::Limits,
};

/// The most changes that are kept for one display.
const MAX_KEPT: u32 = 1000;

/// Lists the changes of a display's screen, newest first: whether the player had switched it off, and what CEC or the
/// connector said of the panel. Changes while it was offline are not known.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListPanelStates {
    /// The display.
    display_id: DisplayId,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PanelState {
    id: PanelStateId,
    /// When the server learnt of it.
    at: Time,
    /// Why the player had switched the screen off, if it had.
    off_by: Option<OffBy>,
    /// Null where neither CEC nor the connector tells.
    panel: Option<Panel>,
}

impl Query for ListPanelStates {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "list_panel_states",
        "List a screen's power history",
        "GET /v1/displays/{displayId}/panel-states",
        Some(Permission::DisplayView),
    );
    type Output = Page<PanelState>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        call.services.presence.save_news().await?;
        let now = call.services.clock.now();
        call.read(move |tx| {
            let from = "(SELECT *, coalesce(panel, '') || ' ' || coalesce(off_by, '') AS name_key FROM panel_states
                        ) t WHERE t.organization_id = $org AND t.display_id = $1";
            self.paging.page(tx, "t.*", from, &[&displays::get(tx, &self.display_id, now)?.id])
        })
        .await
    }
}

/// When a display's power last changed.
pub(super) fn changed_at(tx: Tx, display: &DisplayId) -> Result<Option<Time>> {
    tx.find(
        "SELECT at FROM panel_states WHERE organization_id = $org AND display_id = $1 ORDER BY id DESC LIMIT 1",
        &[display],
    )
}

pub(super) fn note(server_tx: Tx, display: &DisplayId, Sighting { at, power, .. }: &Sighting) -> Result<()> {
    let sql = "SELECT off_by, panel FROM panel_states WHERE display_id = $1 ORDER BY id DESC LIMIT 1";
    if server_tx.find::<Power>(sql, &[display])?.unwrap_or_default() == *power {
        return Ok(());
    }
    let sql = "INSERT INTO panel_states SELECT $1, organization_id, id, $3, $4, $5 FROM displays WHERE id = $2";
    server_tx.run(sql, &[&PanelStateId::generate(), display, at, &Json(power.off_by), &Json(power.panel)])?;
    let sql = "DELETE FROM panel_states WHERE display_id = $1
               AND id <= (SELECT id FROM panel_states WHERE display_id = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)";
    server_tx.run(sql, &[display, &MAX_KEPT]).map(drop)
}

/// A display's present state stays, however old it is.
pub(super) fn sweep(server_tx: Tx, now: Time, limits: &Limits) -> Result<()> {
    let sql = "DELETE FROM panel_states WHERE at < $1
               AND id < (SELECT max(id) FROM panel_states own WHERE own.display_id = panel_states.display_id)";
    server_tx.run(sql, &[&horizon(now, limits.keep_report_days)]).map(drop)
}
