//! Adds to the rollups by how much each tally has grown since it was last stored.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};

use placard_program::Zone;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::slots::{self, Kept};
use crate::{
    access::locations,
    clock::Time,
    content,
    db::{Json, Scope, Tx},
    error::Result,
    id::OrganizationId,
    programs::repertoire,
    settings::Limits,
    tallies::{Counts, Key, Reported},
};

/// The most tallies that one display can have in one hour.
const MAX_PER_HOUR: usize = 1000;
/// In place of a display's id, for the sum of an organization's displays.
pub const FLEET: &str = "";

#[derive(Deserialize)]
struct Source {
    number: i64,
    name: String,
    time_zone: Zone,
    newest_hour: i64,
}

/// One transaction's work.
struct Ledger {
    kept: Kept,
    /// By slot, source, content and tally, which is the table's own order.
    growth: BTreeMap<[i64; 4], Counts>,
    contents: HashMap<(OrganizationId, String), Option<i64>>,
    fleets: HashMap<(OrganizationId, String), i64>,
}

pub fn store(tx: Tx, batch: &[Reported], kept: Kept) -> Result<()> {
    let mut ledger = Ledger { kept, growth: BTreeMap::new(), contents: HashMap::new(), fleets: HashMap::new() };
    batch.iter().try_for_each(|reported| ledger.enter(tx, reported))?;
    let sql = "INSERT INTO plays VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (slot, source, content, tally)
               DO UPDATE SET plays = plays.plays + $5, shown_ms = plays.shown_ms + $6, skips = plays.skips + $7,
                 failures = plays.failures + $8";
    for ([slot, source, content, tally], Counts { plays, shown_ms, skips, failures }) in ledger.growth {
        let [slot, source, content, tally] = [slot, source, content, tally].map(|number| number as u64);
        tx.run(sql, &[&slot, &source, &content, &tally, &plays, &shown_ms, &skips, &failures])?;
    }
    Ok(())
}

impl Ledger {
    fn enter(&mut self, server_tx: Tx, reported: &Reported) -> Result<()> {
        let scope = Scope { organization: reported.organization.clone(), pin: None };
        let (tx, id) = (server_tx.within(&scope).whole_organization(), &reported.display);
        let zone = locations::zone_at("d.location_id");
        let sql = format!(
            "SELECT name, coalesce(time_zone, {zone}) FROM displays d WHERE organization_id = $org AND id = $1"
        );
        let Some((name, zone)) = tx.find::<(String, Zone)>(&sql, &[id])? else { return Ok(()) };
        let sources =
            tx.all::<Source>("SELECT * FROM play_sources WHERE organization_id = $org AND display_id = $1", &[id])?;
        let newest = sources.iter().map(|source| source.newest_hour).max().unwrap_or_default();
        let numbers = Json(sources.iter().map(|source| source.number).collect::<Vec<_>>());
        let known = sources.iter().find(|source| source.time_zone == zone);

        let (mut hours, mut grown) = (HashMap::new(), Vec::new());
        // A screen's clock may run a little ahead.
        let span = self.kept.in_days..=self.kept.now + 1;
        for (key, counts) in reported.tallies.iter().filter(|(key, _)| span.contains(&key.hour)) {
            let Some(content) = self.content(server_tx, &scope, &key.picture)? else { continue };
            let stored = match hours.entry(key.hour) {
                Entry::Occupied(stored) => stored.into_mut(),
                Entry::Vacant(place) => place.insert(stored(server_tx, key.hour, &numbers)?),
            };
            // With its hour's rows gone, a tally is known to be new only if it is later than all that came before.
            let may_be_repeat = key.hour < self.kept.singly && key.hour <= newest && stored.is_empty();
            let (tally, has_room) = (number_of(key), stored.len() < MAX_PER_HOUR);
            let before = stored.get(&tally).copied();
            let growth = counts.zip(before.unwrap_or_default(), u64::saturating_sub);
            if growth != Counts::default() && !may_be_repeat && (before.is_some() || has_room) {
                stored.insert(tally, *counts);
                grown.push((key.hour, content, tally, growth, before.is_none()));
            }
        }
        let Some((last_hour, ..)) = grown.last() else { return Ok(()) };
        let source = match known {
            Some(source) if source.name == name && source.newest_hour >= *last_hour => source.number,
            _ => source(server_tx, &scope, id, &zone, &name, newest.max(*last_hour))?,
        };
        let fleet = self.fleet(server_tx, &scope, &zone)?;
        for (hour, content, tally, growth, is_new) in grown {
            let blocks = slots::holding(slots::day_of(&zone, hour));
            let sums = blocks.flat_map(|slot| [[slot, source, content, 0], [slot, fleet, content, 0]]);
            for row in sums.chain([[hour, source, content, tally], [hour, fleet, content, 0]]) {
                *self.growth.entry(row).or_default() += growth;
            }
            if is_new {
                let sql = "INSERT INTO play_pairs VALUES ($1, $2, $3) ON CONFLICT (source, content)
                           DO UPDATE SET newest_day = $3 WHERE play_pairs.newest_day < $3";
                server_tx.run(sql, &[&Json(content), &Json(source), &Json(hour / 24)])?;
            }
        }
        Ok(())
    }

    /// The number of a picture's content, if that is or was the organization's. The standby card is no content.
    fn content(&mut self, server_tx: Tx, scope: &Scope, picture: &str) -> Result<Option<i64>> {
        let mut key = (scope.organization.clone(), picture.to_owned());
        repertoire::to_content_id(&mut key.1);
        if let Some(number) = self.contents.get(&key) {
            return Ok(*number);
        }
        let (tx, id) = (server_tx.within(scope), &key.1);
        let mut number = tx.find("SELECT number FROM play_contents WHERE organization_id = $org AND id = $1", &[id])?;
        if number.is_none() && content::last_known(tx, id)?.is_some() {
            let sql = "INSERT INTO play_contents SELECT coalesce(max(number), 0) + 1, $org, $1 FROM play_contents RETURNING number";
            number = tx.find(sql, &[id])?;
        }
        self.contents.insert(key, number);
        Ok(number)
    }

    fn fleet(&mut self, server_tx: Tx, scope: &Scope, zone: &Zone) -> Result<i64> {
        let key = (scope.organization.clone(), zone.to_string());
        if let Some(number) = self.fleets.get(&key) {
            return Ok(*number);
        }
        let number = source(server_tx, scope, FLEET, zone, "", self.kept.now)?;
        self.fleets.insert(key, number);
        Ok(number)
    }
}

/// The number of a source, which is added or brought up to date.
fn source(server_tx: Tx, scope: &Scope, display: &str, zone: &Zone, name: &str, newest_hour: i64) -> Result<i64> {
    let sql = "INSERT INTO play_sources SELECT coalesce(max(number), 0) + 1, $org, $1, $2, $3, $4 FROM play_sources WHERE TRUE
               ON CONFLICT (organization_id, display_id, time_zone) DO UPDATE SET name = $3, newest_hour = $4 RETURNING number";
    server_tx.within(scope).one(sql, &[&display, &zone.to_string(), &name, &Json(newest_hour)])
}

/// What is stored of a display's tallies of one hour. One is in several rows if the display changed its time zone.
fn stored(server_tx: Tx, hour: i64, sources: &Json<Vec<i64>>) -> Result<HashMap<i64, Counts>> {
    let sql = "SELECT tally, plays, shown_ms, skips, failures FROM plays
               WHERE slot = $1 AND source IN (SELECT CAST(value AS BIGINT) FROM $each($2))";
    let mut stored = HashMap::<_, Counts>::new();
    for (tally, plays, shown_ms, skips, failures) in server_tx.all(sql, &[&Json(hour), sources])? {
        *stored.entry(tally).or_default() += Counts { plays, shown_ms, skips, failures };
    }
    Ok(stored)
}

/// Tells a tally from the others of its display and hour, in 47 bits.
fn number_of(Key { picture, run, .. }: &Key) -> i64 {
    let hash = Sha256::new().chain_update(run).chain_update([0]).chain_update(picture).finalize();
    hash[..6].iter().fold(0, |number, byte| number << 8 | i64::from(*byte)) >> 1
}

pub fn sweep(server_tx: Tx, now: Time, limits: &Limits) -> Result<()> {
    let kept = Kept::at(now, limits);
    for slots in kept.expired() {
        server_tx.run("DELETE FROM plays WHERE slot >= $1 AND slot < $2", &[&Json(slots.start), &Json(slots.end)])?;
    }
    server_tx.run("DELETE FROM play_pairs WHERE newest_day <= $1", &[&Json(kept.forgotten() / 24)])?;
    server_tx.run("DELETE FROM play_sources WHERE newest_hour < $1", &[&Json(kept.forgotten())]).map(drop)
}
