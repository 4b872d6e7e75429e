//! Opens an alert when a condition has lasted, and closes it when the condition is gone.

use std::collections::{HashMap, hash_map::Entry};

use serde_json::json;

use super::{
    Alert, AlertKind,
    checks::{CHECKS, Finding, Found},
};
use crate::{
    access::locations::{self, Setting},
    audiences,
    clock::Time,
    db::{Json, Scope, Tx},
    error::Result,
    events::{self, EventName},
    id::{AlertId, OrganizationId},
    presence::PATIENCE,
    services::Services,
};

/// The most of a screen's own words that a summary holds.
const DETAIL_CHARACTERS: usize = 200;
/// How many alerts one transaction opens or closes, so that a fleet going down keeps no other writer waiting.
const AT_ONCE: usize = 500;

pub struct Watcher {
    /// No condition counts from before this, so that displays have time to come back after a restart.
    started_at: Time,
    /// Since when each subject without an alert has had its condition, unexcused.
    suspects: HashMap<(OrganizationId, AlertKind), HashMap<String, Time>>,
    slow_looks: HashMap<OrganizationId, Time>,
}

/// How the findings of one kind differ from its open alerts.
struct Difference {
    kind: AlertKind,
    new: Vec<Finding>,
    gone: Vec<AlertId>,
    peaks: Vec<(String, usize)>,
}

enum Step {
    Open(AlertKind, Box<Finding>, Time),
    Close(AlertId),
    Peak(String, usize),
}

impl Watcher {
    pub fn new(started_at: Time) -> Self {
        Self { started_at, suspects: HashMap::new(), slow_looks: HashMap::new() }
    }

    /// Brings an organization's alerts up to date. It writes only when one opens or closes.
    pub async fn look(&mut self, services: &Services, scope: &Scope, now: Time) -> Result<()> {
        let (organization, patience) = (&scope.organization, services.alerting.patience());
        let is_thorough = self.slow_looks.get(organization).is_none_or(|last| now.since(*last) >= patience);
        if is_thorough {
            self.slow_looks.insert(organization.clone(), now);
        }
        let compare_all = move |tx: Tx| {
            let checks = CHECKS.iter().filter(|check| is_thorough || !check.is_slow);
            checks.map(|check| compare(tx, check.kind, (check.find)(tx, now)?, now)).collect::<Result<Vec<_>>>()
        };
        let mut steps = Vec::new();
        for Difference { kind, new, gone, peaks } in services.read(scope, compare_all).await? {
            let suspects = self.suspects.entry((organization.clone(), kind)).or_default();
            let before = std::mem::take(suspects);
            for finding in new {
                // The database lags behind check-ins, which shows when the clock jumps.
                let is_here = |id| {
                    kind == AlertKind::Offline && services.presence.absence(id).is_some_and(|time| time < PATIENCE)
                };
                let is_excused = finding.is_excused || finding.display_id.as_ref().is_some_and(is_here);
                let first_seen = before.get(&finding.subject_id).copied();
                let known = if is_excused { None } else { finding.since.max(first_seen) };
                let since = known.unwrap_or(now).max(self.started_at);
                suspects.insert(finding.subject_id.clone(), since);
                if !is_excused && now.since(since) >= patience {
                    let began_at = finding.since.unwrap_or(since);
                    steps.push(Step::Open(kind, Box::new(finding), began_at));
                }
            }
            steps.extend(gone.into_iter().map(Step::Close));
            steps.extend(peaks.into_iter().map(|(owner, size)| Step::Peak(owner, size)));
        }
        while !steps.is_empty() {
            let batch: Vec<_> = steps.drain(..steps.len().min(AT_ONCE)).collect();
            services.write(scope, move |tx| take(tx, batch, now)).await?;
            services.wakes.wake([events::TOPIC]);
        }
        Ok(())
    }
}

fn compare(tx: Tx, kind: AlertKind, Found { mut findings, peaks }: Found, now: Time) -> Result<Difference> {
    let sql = "SELECT subject_id, id FROM alerts WHERE organization_id = $org AND kind = $1 AND closed_at IS NULL";
    let mut open: HashMap<String, AlertId> = tx.all(sql, &[&Json(kind)])?.into_iter().collect();
    findings.retain(|finding| open.remove(&finding.subject_id).is_none());
    let mut closed_places = HashMap::new();
    for finding in &mut findings {
        let Some(location) = &finding.location_id else { continue };
        finding.is_excused |= match closed_places.entry(json!([location, finding.time_zone]).to_string()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                let Setting { zone, hours } = locations::setting(tx, Some(location))?;
                let setting = Setting { zone: finding.time_zone.clone().unwrap_or(zone), hours };
                *unknown.insert(setting.closure(now).is_some())
            }
        };
    }
    Ok(Difference { kind, new: findings, gone: open.into_values().collect(), peaks })
}

fn take(tx: Tx, steps: Vec<Step>, now: Time) -> Result<()> {
    let mut changed = Vec::new();
    for step in steps {
        match step {
            Step::Open(kind, finding, began_at) => changed.push(open(tx, kind, &finding, began_at, now)?),
            Step::Close(id) => {
                tx.run("UPDATE alerts SET closed_at = $2 WHERE organization_id = $org AND id = $1", &[&id, &now])?;
                changed.push(id);
            }
            Step::Peak(owner, size) => audiences::note_peak(tx, &owner, size, now)?,
        }
    }
    super::get_all(tx, &Vec::from_iter(&changed), now)?.iter().try_for_each(|alert| announce(tx, alert, now))
}

fn open(tx: Tx, kind: AlertKind, finding: &Finding, began_at: Time, now: Time) -> Result<AlertId> {
    let Finding { subject_id, display_id, name, detail, .. } = finding;
    let one_line = |text: &str| text.replace(char::is_control, " ").chars().take(DETAIL_CHARACTERS).collect::<String>();
    let detail = detail.as_deref().map(|text| format!(": {}", one_line(text).trim_end_matches(['.', ' '])));
    let (id, summary) = (AlertId::generate(), format!("{}{}.", kind.said_of(name), detail.unwrap_or_default()));
    let (severity, key) = (Json(kind.severity()), summary.to_lowercase());
    tx.run(
        "INSERT INTO alerts
           (id, organization_id, kind, severity, subject_id, display_id, name, name_key, summary, began_at, opened_at)
         VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        &[&id, &Json(kind), &severity, subject_id, display_id, name, &key, &summary, &began_at, &now],
    )?;
    Ok(id)
}

fn announce(tx: Tx, alert: &Alert, now: Time) -> Result<()> {
    let data = json!({
        "alertId": alert.id,
        "kind": alert.kind,
        "severity": alert.severity,
        "status": alert.status,
        "subjectId": alert.subject_id,
        "muted": alert.muted_until.is_some(),
    });
    let name = if alert.closed_at.is_some() { EventName::AlertClosed } else { EventName::AlertOpened };
    events::emit(tx, name, alert.display_id.as_ref(), data, now)
}
