//! Turns many alerts into few messages.
//!
//! A rule keeps one notice for each kind and subject, from the first alert until it has stayed away for a while. So a
//! display that comes and goes is one notice, and the notices that fall due together are one message.

use std::time::Duration;

use serde::Deserialize;

use super::{KIND, NotificationRule, OutsideHours, message};
use crate::{
    clock::Time,
    db::{Json, Scope, Tx},
    error::Result,
    fleet::{
        alerts::{self, AlertKind, FROM, MUTED_UNTIL},
        deliveries::{self, Message},
    },
    id::{AlertId, ReceiverId},
    services::Services,
    settings::Alerting,
};

/// A message waits for a lull, but for no more than this many times the length of one.
const LONGEST_WAIT: u32 = 5;
/// A subject must stay well for longer with each alert that it has had in this time, up to [`MOST_RELAPSES`].
const MEMORY: Duration = Duration::from_hours(24);
const MOST_RELAPSES: u32 = 12;

/// A notice that may need something done, with the latest alert of its kind and subject.
#[derive(Deserialize)]
struct Notice {
    id: AlertId,
    state: State,
    noticed_at: Time,
    closed_at: Option<Time>,
    is_silenced: bool,
    relapses: u32,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Waiting,
    Told,
    Dropped,
}

/// What a rule has to do now. A notice is named by an alert of its kind and subject.
#[derive(Default)]
struct Plan {
    /// Alerts that it has no notice of yet.
    new: Vec<AlertId>,
    forgotten: Vec<AlertId>,
    opened: Vec<AlertId>,
    cleared: Vec<AlertId>,
    is_dropping: bool,
}

/// Has each of an organization's rules send what is due. It writes only when one has something to do.
pub async fn look(services: &Services, scope: &Scope, now: Time) -> Result<()> {
    let (timing, server) = (services.alerting, services.url(""));
    let find_busy = move |tx: Tx| {
        let mut busy = Vec::new();
        for rule in tx.all::<NotificationRule>(&format!("SELECT t.* FROM {} AND NOT t.paused", KIND.rows()), &[])? {
            let Plan { new, forgotten, opened, cleared, .. } = plan(tx, &rule, timing, now)?;
            busy.extend([new, forgotten, opened, cleared].iter().any(|ids| !ids.is_empty()).then_some(rule.id));
        }
        Ok(busy)
    };
    for id in services.read(scope, find_busy).await? {
        let server = server.clone();
        let act = move |tx: Tx| {
            let rule = KIND.get(tx, &id)?;
            carry_out(tx, &rule, &plan(tx, &rule, timing, now)?, &server, now)
        };
        services.write(scope, act).await?;
        services.wakes.wake([deliveries::TOPIC]);
    }
    Ok(())
}

/// Has a rule that has changed choose anew among what it has not told.
pub(super) fn forget_untold(tx: Tx, rule: &ReceiverId) -> Result<()> {
    tx.run("DELETE FROM notices WHERE organization_id = $org AND rule_id = $1 AND state = 'waiting'", &[rule]).map(drop)
}

fn plan(tx: Tx, rule: &NotificationRule, timing: Alerting, now: Time) -> Result<Plan> {
    let zone = rule.zone(tx)?;
    let is_active = rule.active_hours.as_ref().is_none_or(|hours| hours.stretch(&zone, now.0).holds);
    let is_dropping = !is_active && rule.outside_hours == OutsideHours::Drop;
    let mut plan = Plan { new: unnoticed(tx, rule, now)?, is_dropping, ..Plan::default() };
    let mut due = Vec::new();
    for notice in notices(tx, rule, now)? {
        let calm = timing.calm() * notice.relapses.clamp(1, MOST_RELAPSES);
        let due_at = notice.closed_at.map_or(notice.noticed_at, |closed_at| closed_at + calm);
        if notice.state == State::Dropped || (notice.state == State::Waiting && notice.is_silenced) {
            plan.forgotten.push(notice.id);
        } else if due_at <= now {
            due.push((due_at, notice));
        }
    }
    let (times, lull) = (|| due.iter().map(|(due_at, _)| *due_at), timing.lull());
    let is_quiet = plan.new.is_empty() && times().all(|due_at| due_at + lull <= now);
    let is_overdue = times().any(|due_at| due_at + lull * LONGEST_WAIT <= now);
    if (is_active || is_dropping) && (is_quiet || is_overdue) {
        for (_, notice) in due {
            if notice.closed_at.is_some() { &mut plan.cleared } else { &mut plan.opened }.push(notice.id);
        }
    }
    Ok(plan)
}

fn unnoticed(tx: Tx, rule: &NotificationRule, now: Time) -> Result<Vec<AlertId>> {
    let kinds: Vec<_> = AlertKind::ALL.into_iter().filter(|kind| kind.severity() >= rule.min_severity).collect();
    let sql = format!(
        "SELECT t.id FROM {FROM} AND t.closed_at IS NULL AND t.acknowledged_at IS NULL
         AND t.kind IN (SELECT value FROM $each($3))
         AND NOT EXISTS (SELECT 1 FROM notices n WHERE n.rule_id = $2 AND n.kind = t.kind AND n.subject_id = t.subject_id)
         AND ($4 OR EXISTS (SELECT 1 FROM audience_members m WHERE m.owner_id = $2 AND m.display_id = t.display_id))
         AND {MUTED_UNTIL} IS NULL"
    );
    tx.all(&sql, &[&now, &rule.id, &Json(kinds), &rule.audience.is_none()])
}

/// Those that wait to be told, and those whose alert has closed.
fn notices(tx: Tx, rule: &NotificationRule, now: Time) -> Result<Vec<Notice>> {
    let same = "alerts a WHERE a.subject_id = n.subject_id AND a.kind = n.kind";
    let sql = format!(
        "SELECT t.id, n.state, n.noticed_at, t.closed_at,
           t.acknowledged_at IS NOT NULL OR {MUTED_UNTIL} IS NOT NULL AS is_silenced,
           (SELECT count(*) FROM {same} AND a.opened_at > $3) AS relapses
         FROM notices n CROSS JOIN {FROM} AND n.rule_id = $2 AND t.id = (SELECT max(a.id) FROM {same})
           AND (n.state = 'waiting' OR t.closed_at IS NOT NULL)"
    );
    tx.all(&sql, &[&now, &rule.id, &(now - MEMORY)])
}

fn carry_out(tx: Tx, rule: &NotificationRule, plan: &Plan, server: &str, now: Time) -> Result<()> {
    let Plan { new, forgotten, opened, cleared, is_dropping } = plan;
    let named = "alerts WHERE id IN (SELECT value FROM $each($2))";
    let of_named = format!(
        "organization_id = $org AND rule_id = $1 AND (kind, subject_id) IN (SELECT kind, subject_id FROM {named})"
    );
    let [at_first, afterwards] = if *is_dropping { ["dropped"; 2] } else { ["waiting", "told"] };
    let notice = format!("INSERT INTO notices SELECT $org, $1, kind, subject_id, $3, $4 FROM {named}");
    tx.run(&notice, &[&rule.id, &Json(new), &at_first, &now])?;
    tx.run(&format!("UPDATE notices SET state = $3 WHERE {of_named}"), &[&rule.id, &Json(opened), &afterwards])?;
    tx.run(&format!("DELETE FROM notices WHERE {of_named}"), &[&rule.id, &Json([&forgotten[..], cleared].concat())])?;
    if *is_dropping || (opened.is_empty() && cleared.is_empty()) {
        return Ok(());
    }
    let alerts = alerts::get_all(tx, &Vec::from_iter(opened.iter().chain(cleared)), now)?;
    let data = message::of(rule, alerts, &rule.zone(tx)?, server);
    Message::standard(None, "notification", &data, now).queue(tx, &rule.id, now).map(drop)
}

/// Forgets the notices whose alerts are no longer kept, as those of a rule that has long been paused.
pub fn sweep(tx: Tx, _: Time) -> Result<()> {
    let sql = "DELETE FROM notices WHERE NOT EXISTS (
                 SELECT 1 FROM alerts a WHERE a.subject_id = notices.subject_id AND a.kind = notices.kind)";
    tx.run(sql, &[]).map(drop)
}
