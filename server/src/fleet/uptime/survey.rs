//! For how long each display was meant to be online in a period, and for how long it was not.

use std::{collections::HashMap, ops::Range};

use placard_program::{Rule, Zone};
use serde::Deserialize;

use crate::{
    access::locations,
    clock::Time,
    db::{Json, Tx},
    error::{Error, Result},
    fleet::{extent::Extent, opening},
    id::{DisplayId, LocationId},
    programs::calendar::Times,
};

#[derive(Clone, Copy, Default)]
pub struct Share {
    /// Within opening hours, since the display was first seen.
    pub due_ms: i64,
    /// The part of that in outages.
    pub offline_ms: i64,
    /// Those that reach into opening hours.
    pub outages: u32,
}

pub struct Surveyed {
    pub id: DisplayId,
    pub name: String,
    pub location_id: Option<LocationId>,
    pub share: Share,
}

#[derive(Deserialize)]
pub struct Place {
    id: LocationId,
    pub name: String,
    parent_id: Option<LocationId>,
    time_zone: Option<String>,
    /// As JSON, so that equal hours are worked out once.
    opening_hours: Option<String>,
}

pub struct Survey {
    pub displays: Vec<Surveyed>,
    pub places: HashMap<LocationId, Place>,
}

type Row = (DisplayId, String, Option<LocationId>, Option<String>, bool, Time, i64, u32);
/// An outage that lasts, or that reaches over an end of the period.
type Partial = (DisplayId, Time, Option<Time>, i64);

impl Share {
    pub fn plus(self, other: Self) -> Self {
        let (due_ms, offline_ms) = (self.due_ms + other.due_ms, self.offline_ms + other.offline_ms);
        Self { due_ms, offline_ms, outages: self.outages + other.outages }
    }

    /// From 0 to 1, unless it was never meant to be online.
    pub fn online(self) -> Option<f64> {
        (self.due_ms > 0).then(|| 1.0 - self.offline_ms as f64 / self.due_ms as f64)
    }
}

impl Survey {
    pub fn of(tx: Tx, extent: &Extent, span: &Range<i64>) -> Result<Self> {
        let (from, to, ids) = (Time(span.start), Time(span.end), Json(&extent.displays));
        let chosen = if extent.displays.is_some() { "AND d.id IN (SELECT value FROM $each($3))" } else { "" };
        let sql = format!(
            "SELECT d.id, d.name, d.location_id, d.time_zone, d.suspended, d.first_seen_at,
               CAST(coalesce(sum(o.counted_ms), 0) AS BIGINT), count(o.counted_ms)
             FROM displays d LEFT JOIN outages o
               ON o.display_id = d.id AND o.counted_ms > 0 AND o.ended_at > $1 AND o.ended_at <= $2 AND o.began_at >= $1
             WHERE d.organization_id = $org AND $within(d.location_id) AND d.connected_at IS NOT NULL
               AND d.first_seen_at < $2 {chosen} GROUP BY d.id"
        );
        let rows = tx.all::<Row>(&sql, &[&from, &to, &ids])?;
        let columns = "SELECT display_id, began_at, ended_at, counted_ms FROM outages WHERE organization_id = $org";
        // An outage of up to a day ends within a day of a time that it reaches over. Longer ones have an index.
        let over = |time| format!("{columns} AND counted_ms > 0 AND began_at < {time} AND ended_at > {time}");
        let sql = ["$1", "$2"].into_iter().fold(format!("{columns} AND ended_at IS NULL AND began_at < $2"), |sql, time| {
            let over = over(time);
            format!("{sql} UNION {over} AND ended_at <= {time} + 86400000 UNION {over} AND ended_at - began_at > 86400000")
        });
        let mut partials = HashMap::<_, Vec<_>>::new();
        for (display, began_at, ended_at, counted_ms) in tx.all::<Partial>(&sql, &[&from, &to])? {
            partials.entry(display).or_default().push((began_at, ended_at, counted_ms));
        }
        let sql = "SELECT id, name, parent_id, time_zone, opening_hours FROM locations WHERE organization_id = $org";
        let places = tx.whole_organization().all::<Place>(sql, &[])?;
        let places: HashMap<_, _> = places.into_iter().map(|place| (place.id.clone(), place)).collect();
        let usual_zone = locations::setting(tx, None)?.zone.to_string();

        let (mut openings, mut settings, mut displays) = (Openings::new(span), HashMap::new(), Vec::new());
        for (id, name, location_id, own_zone, is_suspended, first_seen_at, mut offline_ms, mut outages) in rows {
            let key = (location_id, own_zone);
            let setting = match settings.get(&key) {
                Some(setting) => *setting,
                None => {
                    let place = |id: &Option<LocationId>| places.get(id.as_ref()?);
                    let upwards = || std::iter::successors(place(&key.0), |below| place(&below.parent_id));
                    let zone = key.1.as_ref().or_else(|| upwards().find_map(|place| place.time_zone.as_ref()));
                    let hours = upwards().find_map(|place| place.opening_hours.as_deref());
                    let setting = openings.find(zone.unwrap_or(&usual_zone), hours)?;
                    *settings.entry(key.clone()).or_insert(setting)
                }
            };
            let (times, whole_ms) = &openings.times[setting];
            let open_ms = |from: Time, to: Time| {
                let span = from.0..to.0.max(from.0);
                times.within(&span).map(|part| part.end - part.start).sum::<i64>()
            };
            let due_ms = if first_seen_at <= from { *whole_ms } else { open_ms(first_seen_at, to) };
            for (began_at, ended_at, counted_ms) in partials.get(&id).into_iter().flatten() {
                let part_ms = match ended_at {
                    Some(ended_at) => open_ms(*began_at, *ended_at).min(*counted_ms),
                    None if is_suspended => 0,
                    None => open_ms(*began_at, to),
                };
                (offline_ms, outages) = (offline_ms + part_ms, outages + u32::from(part_ms > 0));
            }
            // An outage keeps what it counted under the opening hours of its time.
            let share = Share { due_ms: due_ms.max(offline_ms), offline_ms, outages };
            displays.push(Surveyed { id, name, location_id: key.0, share });
        }
        Ok(Self { displays, places })
    }
}

/// The open times in a period for each time zone and opening hours, with their length.
struct Openings<'a> {
    span: &'a Range<i64>,
    places: HashMap<(String, Option<&'a str>), usize>,
    times: Vec<(Times, i64)>,
}

impl<'a> Openings<'a> {
    fn new(span: &'a Range<i64>) -> Self {
        Self { span, places: HashMap::new(), times: Vec::new() }
    }

    /// Their place in `times`.
    fn find(&mut self, zone: &str, hours: Option<&'a str>) -> Result<usize> {
        let place = *self.places.entry((zone.into(), hours)).or_insert(self.times.len());
        if place == self.times.len() {
            let (zone, rules) = (zone.parse::<Zone>(), hours.map(serde_json::from_str::<Vec<Rule>>).transpose()?);
            let times = opening::within(&zone.map_err(Error::internal)?, rules.as_deref(), self.span);
            let length_ms = times.length_ms();
            self.times.push((times, length_ms));
        }
        Ok(place)
    }
}
