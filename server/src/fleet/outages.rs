//! Outages: opened when a display falls silent, and given their final cause when it returns and tells what happened.

mod heartbeat;
mod listing;
mod verdict;

use std::{collections::BTreeMap, time::Duration};

use heartbeat::Downtime;
pub use heartbeat::{Heartbeat, restarted_at};
pub use listing::{ListOutages, Outage, main_cause, recent};
use placard_program::checkin::{Ending, Run, ScreenKind};
use serde::Deserialize;
use serde_json::json;
pub use verdict::Cause;
use verdict::{Clues, Neighbours, Verdict};

use super::{extent::horizon, opening};
use crate::{
    clock::Time,
    db::{Json, Scope, Tx},
    error::Result,
    events::{self, EventName},
    id::{DisplayId, LocationId, OrganizationId, OutageId},
    presence::{Contact, Sighting},
    services::Services,
    settings::Limits,
};

/// Displays that were last heard within this time of each other may have lost contact at the same moment.
const TOGETHER: Duration = Duration::from_secs(45);
/// A restart that was ordered this long before a silence may explain it.
const ORDERS_HOLD: Duration = Duration::from_mins(1);
/// A player that crashes again and again is recorded this often.
const CRASHES_APART: Duration = Duration::from_mins(1);

/// Displays whose screen is known to be their own, and not a passing mail scanner.
const WATCHED: &str = "d.connected_at IS NOT NULL AND d.last_seen_at IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM links WHERE display_id = d.id AND on_trial_since IS NOT NULL)";

#[derive(Deserialize)]
struct Watched {
    id: DisplayId,
    organization_id: OrganizationId,
    location_id: Option<LocationId>,
    kind: ScreenKind,
}

#[derive(Deserialize)]
struct Open {
    id: OutageId,
    began_at: Time,
    clues: Option<Clues>,
}

/// Saves presence, and opens an outage for each display that has fallen silent.
pub async fn watch(services: &Services, heartbeat: &Heartbeat) -> Result<()> {
    // Whatever was heard before this time is in the database after the save.
    let now = services.clock.now();
    services.presence.save().await?;
    heartbeat.beat_if_due(services).await?;
    if !services.db.read(move |tx| silent(tx, now)).await?.is_empty() {
        services.db.write(move |tx| open_all(tx, now)).await?;
    }
    if services.db.read(|tx| tx.one("SELECT EXISTS (SELECT 1 FROM events)", &[])).await? {
        services.wakes.wake([events::TOPIC]);
    }
    Ok(())
}

/// The displays that are offline and have no open outage. After the server's start, they get time to return.
fn silent(server_tx: Tx, now: Time) -> Result<Vec<Watched>> {
    let awaited_before = restarted_at(server_tx, now)?.unwrap_or_default();
    let sql = format!(
        "SELECT id, organization_id, location_id, kind FROM displays d WHERE online_until <= $1 AND last_seen_at >= $2
         AND NOT EXISTS (
           SELECT 1 FROM outages WHERE organization_id = d.organization_id AND display_id = d.id AND ended_at IS NULL
         ) AND {WATCHED}"
    );
    server_tx.all(&sql, &[&now, &awaited_before])
}

fn open_all(server_tx: Tx, now: Time) -> Result<()> {
    let mut earliest = BTreeMap::new();
    for display in silent(server_tx, now)? {
        let (scope, contact) = (display.scope(), display.contact(server_tx)?);
        let downtime = Downtime::after(server_tx, &contact)?;
        let outage = display.open(server_tx.within(&scope), &contact, downtime.as_ref(), now)?;
        if let Some(location) = display.location_id {
            let time = earliest.entry((scope.organization, location)).or_insert(outage.began_at);
            *time = outage.began_at.min(*time);
        }
    }
    earliest.into_iter().try_for_each(|((organization, location), since)| {
        compare_neighbours(server_tx.within(&Scope { organization, pin: None }), &location, since, now)
    })
}

/// Judges a location's latest outages again, as the first display to be missed there may prove to be one of many.
fn compare_neighbours(tx: Tx, location: &LocationId, since: Time, now: Time) -> Result<()> {
    let here = "d.organization_id = $org AND $within(d.location_id) AND d.location_id = $1";
    let online =
        tx.one(&format!("SELECT count(*) FROM displays d WHERE {here} AND online_until > $2"), &[location, &now])?;
    let sql = format!(
        "SELECT o.id, o.began_at, o.clues FROM displays d CROSS JOIN outages o WHERE {here}
         AND o.organization_id = $org AND o.display_id = d.id AND o.ended_at IS NULL AND o.began_at >= $2 ORDER BY o.began_at"
    );
    let outages = tx.all::<Open>(&sql, &[location, &(since - 2 * TOGETHER)])?;
    let before = |time: Time| outages.partition_point(|outage| outage.began_at < time);
    for Open { id, began_at, clues } in &outages[before(since - TOGETHER)..] {
        let silent = before(*began_at + TOGETHER) - before(*began_at - TOGETHER) - 1;
        let clues = Clues { neighbours: Neighbours { silent, online }, ..clues.clone().unwrap_or_default() };
        let Verdict { cause, evidence } = clues.while_silent();
        let sql = "UPDATE outages SET cause = $2, evidence = $3, clues = $4 WHERE organization_id = $org AND id = $1";
        tx.run(sql, &[id, &Json(cause), &Json(evidence), &Json(clues)])?;
    }
    Ok(())
}

/// Ends a display's outage, or records one that nothing had noticed.
pub(super) fn note(server_tx: Tx, id: &DisplayId, sighting: &Sighting) -> Result<()> {
    let sql = format!("SELECT id, organization_id, location_id, kind FROM displays d WHERE id = $1 AND {WATCHED}");
    let Some(display) = server_tx.find::<Watched>(&sql, &[id])? else { return Ok(()) };
    let (scope, at, run) = (display.scope(), sighting.at, sighting.run.as_ref());
    let tx = server_tx.within(&scope);
    let sql =
        "SELECT id, began_at, clues FROM outages WHERE organization_id = $org AND display_id = $1 AND ended_at IS NULL";
    if let Some(outage) = tx.find(sql, &[id])? {
        return display.close(tx, outage, at, run);
    }
    let contact = sighting.before.clone().map_or_else(|| display.contact(server_tx), Ok)?;
    let downtime = Downtime::after(server_tx, &contact)?;
    if at >= downtime.as_ref().map_or(contact.online_until, Downtime::grace_until) {
        return display.close(tx, display.open(tx, &contact, downtime.as_ref(), at)?, at, run);
    }
    // It is back in good time, so nobody is told. What it has been through may still be worth a record.
    let mut clues = display.clues(tx, &contact)?;
    let has_crashed = display.kind == ScreenKind::Native
        && run.is_some_and(|run| run.previous == Some(Ending::Abrupt) && clues.is_another(run));
    match downtime.filter(Downtime::is_long) {
        Some(downtime) if has_crashed => {
            clues.server_down_ms = Some(downtime.length_ms());
            display.record(tx, downtime.began_at, at, clues.on_return(at.since(downtime.began_at), run))
        }
        Some(downtime) => display.record(tx, downtime.began_at, at, downtime.verdict()),
        None if has_crashed && !display.had_outage_since(tx, at - CRASHES_APART)? => {
            let began_at = contact.last_seen_at.min(at);
            display.record(tx, began_at, at, clues.on_return(at.since(began_at), run))
        }
        None => Ok(()),
    }
}

impl Watched {
    fn scope(&self) -> Scope {
        Scope { organization: self.organization_id.clone(), pin: None }
    }

    fn contact(&self, server_tx: Tx) -> Result<Contact> {
        server_tx.one("SELECT last_seen_at, online_until, hung_up, report FROM displays WHERE id = $1", &[&self.id])
    }

    fn clues(&self, tx: Tx, contact: &Contact) -> Result<Clues> {
        let sql = "SELECT kind FROM commands WHERE organization_id = $org AND display_id = $1
                   AND kind IN ('restart', 'reboot') AND error IS NULL AND created_at BETWEEN $2 AND $3 ORDER BY id DESC LIMIT 1";
        Ok(Clues {
            kind: self.kind,
            run: contact.report.as_ref().and_then(|report| report.run.clone()),
            hung_up: contact.hung_up,
            order: tx.find(sql, &[&self.id, &(contact.last_seen_at - ORDERS_HOLD), &contact.last_seen_at])?,
            ..Clues::default()
        })
    }

    fn had_outage_since(&self, tx: Tx, since: Time) -> Result<bool> {
        let sql =
            "SELECT EXISTS (SELECT 1 FROM outages WHERE organization_id = $org AND display_id = $1 AND began_at > $2)";
        tx.one(sql, &[&self.id, &since])
    }

    /// `downtime` is the server's, if the display was online as that began. Its own outage then starts afterwards.
    fn open(&self, tx: Tx, contact: &Contact, downtime: Option<&Downtime>, now: Time) -> Result<Open> {
        let (mut clues, mut began_at) = (self.clues(tx, contact)?, contact.last_seen_at);
        if let Some(downtime) = downtime {
            clues.server_down_ms = Some(downtime.length_ms());
            if downtime.is_long() {
                self.record(tx, downtime.began_at, downtime.ended_at, downtime.verdict())?;
                began_at = downtime.ended_at;
            }
        }
        let (id, Verdict { cause, evidence }) = (OutageId::generate(), clues.while_silent());
        let sql = "INSERT INTO outages (id, organization_id, display_id, began_at, cause, evidence, clues)
                   VALUES ($1, $org, $2, $3, $4, $5, $6)";
        tx.run(sql, &[&id, &self.id, &began_at, &Json(cause), &Json(evidence), &Json(&clues)])?;
        let data = json!({ "displayId": self.id, "status": "offline", "outageId": id, "cause": cause });
        events::emit(tx, EventName::DisplayOffline, Some(&self.id), data, now)?;
        Ok(Open { id, began_at, clues: Some(clues) })
    }

    fn close(&self, tx: Tx, Open { id, began_at, clues }: Open, at: Time, run: Option<&Run>) -> Result<()> {
        let ended_at = at.max(began_at);
        let Verdict { cause, evidence } = clues.unwrap_or_default().on_return(ended_at.since(began_at), run);
        let counted_ms = opening::open_ms(tx, &self.id, &(began_at.0..ended_at.0))?;
        let sql = "UPDATE outages SET ended_at = $2, cause = $3, evidence = $4, counted_ms = $5, clues = NULL
                   WHERE organization_id = $org AND id = $1";
        tx.run(sql, &[&id, &ended_at, &Json(cause), &Json(evidence), &Json(counted_ms)])?;
        let data = json!({ "displayId": self.id, "status": "online", "outageId": id, "cause": cause });
        events::emit(tx, EventName::DisplayOnline, Some(&self.id), data, at)
    }

    /// Adds an outage that is over.
    fn record(&self, tx: Tx, began_at: Time, ended_at: Time, Verdict { cause, evidence }: Verdict) -> Result<()> {
        let counted_ms = Json(opening::open_ms(tx, &self.id, &(began_at.0..ended_at.0))?);
        let sql =
            "INSERT INTO outages (id, organization_id, display_id, began_at, ended_at, cause, evidence, counted_ms)
                   VALUES ($1, $org, $2, $3, $4, $5, $6, $7)";
        let id = OutageId::generate();
        tx.run(sql, &[&id, &self.id, &began_at, &ended_at, &Json(cause), &Json(evidence), &counted_ms]).map(drop)
    }
}

pub(super) fn sweep(server_tx: Tx, now: Time, limits: &Limits) -> Result<()> {
    let horizon = horizon(now, limits.keep_report_days);
    server_tx.run("DELETE FROM outages WHERE ended_at < $1", &[&horizon])?;
    server_tx.run("DELETE FROM server_runs WHERE alive_at < $1", &[&horizon]).map(drop)
}
