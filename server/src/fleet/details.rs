//! One display in full.

use placard_program::checkin::{Capabilities, Health, Power};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    captures, commands,
    diagnosis::{Diagnosis, Facts},
    outages::{self, Outage},
    panels,
};
use crate::{
    clock::Time,
    content::{self, Summary},
    db::{Scope, Tx},
    displays::{self, Display},
    error::Result,
    id::DisplayId,
    operation::{Call, Class, Permission, Query, Spec},
};

/// Answers "why is this screen blank?" with one likely cause, its evidence and next steps. It also has the display's
/// status, what it plays and can do, its health and power, and its last outages and commands.
/// Next, ask explain_display why it shows that, see its screen with capture_screenshot, or change it with
/// set_program.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetDisplay {
    /// The display.
    display_id: DisplayId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(flatten)]
    display: Display,
    local_time: String,
    capabilities: Option<Capabilities>,
    /// What it has been given to show.
    default: Option<Summary>,
    /// What it last reported to be on screen.
    playing: Option<Playing>,
    diagnosis: Diagnosis,
    /// What it last measured. Its decoder and adapter are among its capabilities.
    health: Option<Health>,
    /// Whether its screen was lit, as it last reported.
    power: Option<Power>,
    /// The last five, newest first.
    outages: Vec<Outage>,
    last_screenshot_at: Option<Time>,
    commands: Vec<commands::Record>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Playing {
    /// `standby` for the standby card.
    content_id: String,
    version: u32,
    /// Whether that comes from its current program.
    up_to_date: bool,
    /// Present while it shows what somebody tapped for, in place of its program.
    #[serde(skip_serializing_if = "Option::is_none")]
    tapped: Option<Tapped>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Tapped {
    /// What the tap names.
    content_id: String,
    at: Time,
}

impl Query for GetDisplay {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_display",
        "Get a display",
        "GET /v1/displays/{displayId}",
        Some(Permission::DisplayView),
    )
    .tool();
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        call.services.presence.save_news().await?;
        let (now, scope) = (call.services.clock.now(), call.caller.scope.clone());
        let health = call.services.presence.health(&self.display_id);
        call.services.db.read(move |tx| details(tx, &scope, &self.display_id, health, now)).await
    }
}

fn details(server_tx: Tx, scope: &Scope, id: &DisplayId, fresh: Option<Health>, now: Time) -> Result<Details> {
    let tx = server_tx.within(scope);
    let display = displays::get(tx, id, now)?;
    let reported = super::reported(tx, id)?;
    let playing = reported.as_ref().and_then(|(report, due)| {
        let showing = report.showing.clone()?;
        let tapped =
            showing.visit.map(|it| Tapped { content_id: it.content_id, at: Time(it.started_ms).clamp(Time(0), now) });
        let up_to_date = showing.revision == *due;
        Some(Playing { content_id: showing.content_id, version: showing.version, up_to_date, tapped })
    });
    let is_up_to_date = playing.as_ref().is_some_and(|playing| playing.up_to_date);
    let (has_reported, report) = (reported.is_some(), reported.map(|(report, _)| report).unwrap_or_default());
    let sql =
        "SELECT health, mismatch_since FROM displays WHERE organization_id = $org AND $within(location_id) AND id = $1";
    let (saved, mismatch_since) = tx.one(sql, &[id])?;
    let (health, outages) = (fresh.or(saved), outages::recent(tx, id, now)?);
    let facts = Facts {
        display: &display,
        report: &report,
        health: health.as_ref(),
        is_up_to_date,
        outage: outages.first(),
        mismatch_since,
        power_since: panels::changed_at(tx, id)?,
        is_server_new: outages::restarted_at(server_tx, now)?.is_some_and(|at| display.last_seen_at < Some(at)),
        is_pinned: scope.pin.is_some(),
        now,
    };
    let diagnosis = Diagnosis::of(tx, &facts)?;
    Ok(Details {
        local_time: display.time_zone.local(now.0),
        power: has_reported.then_some(report.power),
        capabilities: has_reported.then_some(report.capabilities),
        default: display.default_content_id.as_ref().map_or(Ok(None), |content| content::find(tx, content))?,
        diagnosis,
        health,
        outages,
        playing,
        last_screenshot_at: captures::latest(tx, id)?.map(|capture| capture.captured_at),
        commands: commands::records(tx, id, None, now)?,
        display,
    })
}
