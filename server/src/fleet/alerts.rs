//! Alerts: conditions that have lasted long enough for someone to be told.

mod checks;
mod handling;
mod watcher;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use watcher::Watcher;

use crate::{
    access::locations,
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::{AccountId, AlertId, DisplayId, LocationId},
    operation::{Call, Caller, Class, Entry, Page, Paging, Permission, Query, Spec},
};

/// How long a closed alert is kept.
const KEPT: Duration = Duration::from_hours(90 * 24);

/// The alerts `t` that are in scope, each with its display `d` if it has one.
pub const FROM: &str = "alerts t LEFT JOIN displays d ON d.id = t.display_id
                        WHERE t.organization_id = $org AND $within(d.location_id)";

/// SQL for the end of the mutes that cover the alert `t` at the time `$1`, or null.
pub const MUTED_UNTIL: &str = "(
    SELECT max(m.expires_at) FROM alert_mutes m
    WHERE m.organization_id = $org AND m.starts_at <= $1 AND m.expires_at > $1 AND t.closed_at IS NULL
      AND (m.kind IS NULL OR m.kind = t.kind) AND (m.subject_id IS NULL OR m.subject_id = t.subject_id)
      AND (m.location_id IS NULL OR EXISTS (
        SELECT 1 FROM location_tree WHERE ancestor_id = m.location_id AND location_id = d.location_id)))";

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListAlerts>(),
        Entry::change::<handling::AcknowledgeAlerts>(),
        Entry::change::<handling::MuteAlerts>(),
        Entry::query::<handling::ListAlertMutes>(),
        Entry::change::<handling::EndAlertMute>(),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlertKind {
    Offline,
    NotPlaying,
    WrongPicture,
    LowStorage,
    StaleData,
    ReachDropped,
    EmptyGroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Critical,
}

impl AlertKind {
    pub const ALL: [Self; 7] = [
        Self::Offline,
        Self::NotPlaying,
        Self::WrongPicture,
        Self::LowStorage,
        Self::StaleData,
        Self::ReachDropped,
        Self::EmptyGroup,
    ];

    pub fn severity(self) -> Severity {
        match self {
            Self::Offline | Self::NotPlaying => Severity::Critical,
            Self::WrongPicture | Self::LowStorage | Self::StaleData | Self::ReachDropped => Severity::Warning,
            Self::EmptyGroup => Severity::Info,
        }
    }

    /// What it concerns, and what it says of one and of several of those.
    pub fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Offline => ("display", "is offline", "are offline"),
            Self::NotPlaying => ("display", "is not playing its program", "are not playing their programs"),
            Self::WrongPicture => ("display", "shows the wrong picture", "show the wrong picture"),
            Self::LowStorage => ("display", "is low on storage", "are low on storage"),
            Self::StaleData => ("data source", "has stale data", "have stale data"),
            Self::ReachDropped => ("campaign", "reaches far fewer displays", "reach far fewer displays"),
            Self::EmptyGroup => ("group", "is empty", "are empty"),
        }
    }

    /// Such as `The display "Lobby" is offline`.
    pub fn said_of(self, name: &str) -> String {
        let (noun, says, _) = self.words();
        format!("The {noun} \"{name}\" {says}")
    }

    /// Whether a caller may know of what it concerns.
    pub fn is_shown_to(self, caller: &Caller) -> bool {
        caller.has(match self {
            Self::StaleData => Permission::DataView,
            Self::ReachDropped => Permission::CampaignView,
            _ => Permission::DisplayView,
        })
    }

    /// The kinds that a caller may know of: all, or the one that it asks for.
    fn chosen(caller: &Caller, wanted: Option<Self>) -> Json<Vec<Self>> {
        let is_chosen = |kind: &Self| kind.is_shown_to(caller) && wanted.is_none_or(|wanted| wanted == *kind);
        Json(Self::ALL.into_iter().filter(is_chosen).collect())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Open,
    Closed,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Alert {
    pub id: AlertId,
    pub kind: AlertKind,
    pub severity: Severity,
    pub status: Status,
    /// What was wrong when it opened.
    pub summary: String,
    /// The display, data source, campaign or group.
    pub subject_id: String,
    /// What that was called when it opened.
    pub name: String,
    pub display_id: Option<DisplayId>,
    pub location_id: Option<LocationId>,
    pub location_name: Option<String>,
    /// When the trouble began, as far as the server knows.
    pub began_at: Time,
    pub opened_at: Time,
    pub closed_at: Option<Time>,
    pub acknowledged_at: Option<Time>,
    pub acknowledged_by: Option<AccountId>,
    /// Until then, no notification rule tells of it.
    pub muted_until: Option<Time>,
}

fn columns() -> String {
    format!(
        "t.*, CASE WHEN t.closed_at IS NULL THEN 'open' ELSE 'closed' END AS status, {MUTED_UNTIL} AS muted_until,
         d.location_id, (SELECT name FROM locations WHERE id = d.location_id) AS location_name"
    )
}

/// These alerts, by name.
pub fn get_all(tx: Tx, ids: &[&AlertId], now: Time) -> Result<Vec<Alert>> {
    let sql = format!("SELECT {} FROM {FROM} AND t.id IN (SELECT value FROM $each($2)) ORDER BY t.name_key", columns());
    tx.all(&sql, &[&now, &Json(ids)])
}

/// Lists alerts, newest first: displays that are offline, not playing, showing the wrong picture or low on storage, stale
/// data, campaigns whose reach has dropped, and empty groups. Give `status: open` for what is wrong now. Next, get a
/// display's likely cause with get_display.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListAlerts {
    #[serde(flatten)]
    paging: Paging,
    /// Only those with this status. An alert closes by itself, and stays open when it is acknowledged or muted.
    status: Option<Status>,
    /// Only those of this kind.
    kind: Option<AlertKind>,
    /// Only those of this severity.
    severity: Option<Severity>,
    /// Only those of this display.
    display_id: Option<DisplayId>,
    /// Only those of displays at this location or below it.
    location_id: Option<LocationId>,
    /// Only those that someone has acknowledged, or only the others.
    acknowledged: Option<bool>,
    /// Only those that are muted now, or only the others.
    muted: Option<bool>,
}

impl Query for ListAlerts {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_alerts", "List alerts", "GET /v1/alerts", Some(Permission::AlertView)).tool();
    type Output = Page<Alert>;

    async fn answer(self, call: &Call) -> Result<Page<Alert>> {
        let (now, kinds) = (call.services.clock.now(), AlertKind::chosen(&call.caller, self.kind));
        // Written out, so that the open ones are read from their own index.
        let status = match self.status {
            Some(Status::Open) => "AND t.closed_at IS NULL",
            Some(Status::Closed) => "AND t.closed_at IS NOT NULL",
            None => "",
        };
        let from = format!(
            "{FROM} {status} AND t.kind IN (SELECT value FROM $each($2)) AND ($3 IS NULL OR t.severity = $3)
             AND ($4 IS NULL OR t.display_id = $4) AND ($5 IS NULL OR {})
             AND ($6 IS NULL OR (t.acknowledged_at IS NOT NULL) = $6) AND ($7 IS NULL OR ({MUTED_UNTIL} IS NOT NULL) = $7)",
            locations::is_below("d.location_id", "$5")
        );
        let Self { paging, severity, display_id, location_id, acknowledged, muted, .. } = self;
        call.read(move |tx| {
            let severity = Json(severity);
            paging.page(
                tx,
                &columns(),
                &from,
                &[&now, &kinds, &severity, &display_id, &location_id, &acknowledged, &muted],
            )
        })
        .await
    }
}

pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    tx.run("DELETE FROM alerts WHERE closed_at < $1", &[&(now - KEPT)])?;
    tx.run("DELETE FROM alert_mutes WHERE expires_at < $1", &[&now])?;
    let sql = "DELETE FROM peaks WHERE owner_id NOT IN (SELECT id FROM campaigns UNION SELECT id FROM display_groups)";
    tx.run(sql, &[]).map(drop)
}
