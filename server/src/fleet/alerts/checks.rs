//! The conditions behind alerts, each found in a whole organization by one query.

use std::time::Duration;

use placard_program::{
    Zone,
    checkin::{Health, RecentError, Trouble},
};
use serde::Deserialize;

use super::AlertKind;
use crate::{
    clock::Time,
    db::{Param, Tx},
    error::Result,
    id::{DisplayId, LocationId},
    operation::count_of,
    presence::Report,
};

/// A player with less room than this is low on storage. A browser's whole quota may be less.
const LOW_STORAGE_BYTES: u64 = 100_000_000;
/// How long a new group may wait for its first display.
const FIRST_MEMBER: Duration = Duration::from_hours(24);

pub struct Check {
    pub kind: AlertKind,
    /// Whether it costs too much to be made at every look.
    pub is_slow: bool,
    pub find: fn(Tx, Time) -> Result<Found>,
}

pub const CHECKS: &[Check] = &[
    Check { kind: AlertKind::Offline, is_slow: false, find: offline },
    Check { kind: AlertKind::NotPlaying, is_slow: false, find: not_playing },
    Check { kind: AlertKind::WrongPicture, is_slow: false, find: wrong_picture },
    Check { kind: AlertKind::LowStorage, is_slow: false, find: low_storage },
    Check { kind: AlertKind::StaleData, is_slow: false, find: stale_data },
    Check { kind: AlertKind::ReachDropped, is_slow: true, find: reach_dropped },
    Check { kind: AlertKind::EmptyGroup, is_slow: false, find: empty_groups },
];

#[derive(Default)]
pub struct Found {
    pub findings: Vec<Finding>,
    /// Campaigns that reach more displays than they ever did, and how many.
    pub peaks: Vec<(String, usize)>,
}

/// Something in which a condition holds now.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub subject_id: String,
    pub name: String,
    /// The particulars, as part of a sentence.
    pub detail: Option<String>,
    /// When it began, where that is recorded.
    pub since: Option<Time>,
    /// It opens no alert now, and yet is no recovery.
    pub is_excused: bool,
    pub display_id: Option<DisplayId>,
    /// These two decide whether a display is within its opening hours.
    pub location_id: Option<LocationId>,
    pub time_zone: Option<Zone>,
    health: Option<Health>,
    report: Option<Report>,
}

impl From<Vec<Finding>> for Found {
    fn from(findings: Vec<Finding>) -> Self {
        Self { findings, peaks: Vec::new() }
    }
}

impl Finding {
    fn lasting_error(&self, is_meant: fn(Trouble) -> bool) -> Option<String> {
        let lasts = |error: &&RecentError| error.lasts && is_meant(error.kind);
        self.health.as_ref()?.recent_errors.iter().rfind(lasts).map(|error| error.message.clone())
    }

    /// A fault that is not among the errors, which would tell whether it keeps anything off the screen.
    fn bare_fault(&self) -> Option<String> {
        let errors = self.health.iter().flat_map(|health| &health.recent_errors);
        let is_bare = |fault: &&String| errors.clone().all(|error| error.message != **fault);
        self.report.as_ref()?.faults.iter().find(is_bare).cloned()
    }
}

/// The displays `d` that meet a condition, but for those that are suspended or have never checked in.
fn displays(tx: Tx, columns: &str, condition: &str, params: &[&dyn Param]) -> Result<Vec<Finding>> {
    let sql = format!(
        "SELECT d.id AS subject_id, d.id AS display_id, d.name, d.location_id, d.time_zone, {columns} FROM displays d
         WHERE d.organization_id = $org AND $within(d.location_id) AND NOT d.suspended
           AND d.connected_at IS NOT NULL AND d.last_seen_at IS NOT NULL AND ({condition})"
    );
    tx.all(&sql, params)
}

/// What a display last said may no longer be true, or its screen is meant to be dark.
const UNSURE: &str = "d.online_until <= $1 OR d.report -> 'power' ->> 'offBy' IS NOT NULL AS is_excused";
const HAS_LASTING_ERROR: &str = r#"d.health LIKE '%"lasts":true%'"#;

fn offline(tx: Tx, now: Time) -> Result<Found> {
    // A player that is fed by its TV goes off with it. One that closing time switched off must return at opening time.
    let columns = "d.online_until AS since, coalesce(d.report -> 'power' ->> 'offBy', '') = 'command' AS is_excused";
    displays(tx, columns, "d.online_until <= $1", &[&now]).map(Found::from)
}

fn not_playing(tx: Tx, now: Time) -> Result<Found> {
    // The rules of a playlist's items may leave hours empty on purpose.
    let is_idle = "d.report ->> 'showing' IS NULL AND d.health ->> 'download' IS NULL AND EXISTS (
        SELECT 1 FROM content c WHERE c.id = d.default_content_id AND (c.kind <> 'playlist' OR c.version IS NULL))";
    let columns =
        format!("{UNSURE}, d.health, d.report, CASE WHEN {is_idle} THEN 'it shows the standby card' END AS detail");
    let condition = format!("{HAS_LASTING_ERROR} OR d.report -> 'faults' ->> 0 IS NOT NULL OR ({is_idle})");
    let mut findings = displays(tx, &columns, &condition, &[&now])?;
    let stops_content = |kind| !matches!(kind, Trouble::Network | Trouble::Device | Trouble::Other);
    findings.retain_mut(|finding| {
        finding.detail = finding.lasting_error(stops_content).or(finding.bare_fault()).or(finding.detail.take());
        finding.detail.is_some()
    });
    Ok(findings.into())
}

fn wrong_picture(tx: Tx, now: Time) -> Result<Found> {
    displays(tx, &format!("{UNSURE}, d.mismatch_since AS since"), "d.mismatch_since IS NOT NULL", &[&now])
        .map(Found::from)
}

fn low_storage(tx: Tx, now: Time) -> Result<Found> {
    let free = "CAST(d.health ->> 'freeDiskBytes' AS BIGINT)";
    let is_low = format!("d.kind <> 'web' AND {free} < $2");
    let columns = format!("{UNSURE}, d.health, CASE WHEN {is_low} THEN ({free} / 1000000) || ' MB free' END AS detail");
    let mut findings =
        displays(tx, &columns, &format!("{HAS_LASTING_ERROR} OR {is_low}"), &[&now, &LOW_STORAGE_BYTES])?;
    findings.retain_mut(|finding| {
        finding.detail = finding.detail.take().or(finding.lasting_error(|kind| kind == Trouble::DiskFull));
        finding.detail.is_some()
    });
    Ok(findings.into())
}

fn stale_data(tx: Tx, _: Time) -> Result<Found> {
    let sql = "SELECT id AS subject_id, name, failure AS detail, stale_since AS since FROM data_sources
               WHERE organization_id = $org AND stale_since IS NOT NULL";
    tx.all::<Finding>(sql, &[]).map(Found::from)
}

/// Campaigns that have lost half of their displays or more, since their audience was last set.
fn reach_dropped(tx: Tx, now: Time) -> Result<Found> {
    let sql = "SELECT c.id, c.name, p.size, (SELECT count(*) FROM audience_members m WHERE m.owner_id = c.id)
               FROM campaigns c JOIN peaks p ON p.owner_id = c.id WHERE c.organization_id = $org
               AND EXISTS (SELECT 1 FROM claims WHERE owner_id = c.id AND (ends_at IS NULL OR ends_at > $1))";
    let mut found = Found::default();
    for (subject_id, name, peak, reach) in tx.all::<(String, String, usize, usize)>(sql, &[&now])? {
        if reach > peak {
            found.peaks.push((subject_id, reach));
        } else if peak > 0 && reach * 2 <= peak {
            let detail = Some(format!("{}, down from {peak}", count_of(reach, "display")));
            found.findings.push(Finding { subject_id, name, detail, ..Finding::default() });
        }
    }
    Ok(found)
}

fn empty_groups(tx: Tx, now: Time) -> Result<Found> {
    let sql = "SELECT g.id AS subject_id, g.name FROM display_groups g JOIN peaks p ON p.owner_id = g.id
               WHERE g.organization_id = $org AND (p.size > 0 OR p.at <= $1)
                 AND NOT EXISTS (SELECT 1 FROM group_members WHERE group_id = g.id)";
    tx.all::<Finding>(sql, &[&(now - FIRST_MEMBER)]).map(Found::from)
}
