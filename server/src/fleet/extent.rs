//! Which displays and which time a report is about.

use std::{ops::Range, time::Duration};

use jiff::{Timestamp, ToSpan, civil::Date};
use placard_program::Zone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    access::locations,
    clock::Time,
    db::{Json, Tx},
    displays::Target,
    error::{Error, Result},
    id::{DisplayId, LocationId},
    operation::Call,
    programs::explain::words::Watch,
    settings::Limits,
};

const USUAL_DAYS: i32 = 7;
/// How many displays are asked for their time zone.
const ZONE_SAMPLE: usize = 200;

/// What every report takes.
#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    /// Which displays: give exactly one of its fields. Left out, it is all of them.
    target: Option<Target>,
    /// The first day, such as "2030-05-01", or an RFC 3339 time. Left out, the period has seven days.
    #[schemars(length(max = 64))]
    from: Option<String>,
    /// The last day, which is included, or an RFC 3339 time. Left out, it is now.
    #[schemars(length(max = 64))]
    to: Option<String>,
}

/// What a report knows of its call.
pub struct Standpoint {
    pub now: Time,
    pub pin: Option<LocationId>,
    pub limits: Limits,
}

pub struct Extent {
    /// With none, it is all that are in scope.
    pub displays: Option<Vec<DisplayId>>,
    /// The most common among them.
    pub zone: Zone,
    from: Option<Limit>,
    to: Option<Limit>,
    /// From the oldest that is kept until now.
    known: Range<i64>,
}

#[derive(Clone, Copy)]
enum Limit {
    Day(Date),
    At(i64),
}

/// A period as answers give it.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Period {
    from: Time,
    to: Time,
    /// The most common among the displays. Sentences tell the time in it.
    time_zone: Zone,
}

impl Standpoint {
    pub fn of(call: &Call) -> Self {
        let (services, pin) = (&call.services, call.caller.scope.pin.clone());
        Self { now: services.clock.now(), pin, limits: services.limits.clone() }
    }
}

/// The time before which nothing is kept, when `days` are.
pub fn horizon(now: Time, days: u32) -> Time {
    now - Duration::from_hours(24 * u64::from(days))
}

impl Asked {
    pub fn has_period(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    pub fn extent(self, tx: Tx, standpoint: &Standpoint) -> Result<Extent> {
        let (from, to) = (Limit::read("from", self.from)?, Limit::read("to", self.to)?);
        let displays = self.target.filter(|target| !target.is_all()).map(|target| target.displays(tx)).transpose()?;
        let zones = match &displays {
            Some(ids) => {
                let sample = Json(&ids[..ids.len().min(ZONE_SAMPLE)]);
                locations::zones_of_displays(tx, "id IN (SELECT value FROM $each($1))", &[&sample])?
            }
            None => {
                let first =
                    "id IN (SELECT id FROM displays WHERE organization_id = $org AND $within(location_id) LIMIT $1)";
                locations::zones_of_displays(tx, first, &[&ZONE_SAMPLE])?
            }
        };
        let zone = match zones.into_iter().next() {
            Some(zone) => zone,
            None => locations::setting(tx, standpoint.pin.as_ref())?.zone,
        };
        if from.zip(to).is_some_and(|(from, to)| to.end(&zone) <= from.start(&zone)) {
            return Err(Error::invalid("to", "`to` is not after `from`.", "Give a later one, or leave it out."));
        }
        let known = horizon(standpoint.now, standpoint.limits.keep_report_days).0..standpoint.now.0;
        Ok(Extent { displays, zone, from, to, known })
    }
}

impl Limit {
    fn read(field: &str, text: Option<String>) -> Result<Option<Self>> {
        let Some(text) = text else { return Ok(None) };
        let day = text.parse::<Date>().ok().filter(|_| !text.contains(':')).map(Self::Day);
        let limit = day.or_else(|| Some(Self::At(text.parse::<Timestamp>().ok()?.as_millisecond())));
        let hint = "Give a day such as \"2030-05-01\", or a time with its offset such as \"2030-05-01T09:00:00+02:00\". In a URL, a plus is %2B.";
        limit.map(Some).ok_or_else(|| Error::invalid(field, format!("`{field}` is neither a day nor a time."), hint))
    }

    fn start(self, zone: &Zone) -> i64 {
        match self {
            Self::Day(day) => zone.start_of(day),
            Self::At(time_ms) => time_ms,
        }
    }

    fn end(self, zone: &Zone) -> i64 {
        match self {
            Self::Day(day) => zone.start_of(day.saturating_add(1.day())),
            Self::At(time_ms) => time_ms,
        }
    }
}

impl Extent {
    /// The part of the period that is known, with its days read in a zone.
    pub fn span(&self, zone: &Zone) -> Range<i64> {
        let known = |time_ms: i64| time_ms.clamp(self.known.start, self.known.end);
        let end = known(self.to.map_or(i64::MAX, |to| to.end(zone)));
        let usual = || Limit::Day(zone.wall(end - 1).date().saturating_sub((USUAL_DAYS - 1).days()));
        known(self.from.unwrap_or_else(usual).start(zone)).min(end)..end
    }

    /// Whether it begins with a whole day.
    pub fn begins_with_day(&self) -> bool {
        !matches!(self.from, Some(Limit::At(time_ms)) if time_ms > self.known.start)
    }

    pub fn period(&self, span: &Range<i64>) -> Period {
        Period { from: Time(span.start), to: Time(span.end), time_zone: self.zone.clone() }
    }

    /// Such as "from 00:00 on Tue 5 Mar until now".
    pub fn words(&self, span: &Range<i64>) -> String {
        let watch = Watch { zone: &self.zone, at_ms: self.known.end };
        let end = if span.end >= self.known.end { "now".into() } else { watch.time(span.end) };
        format!("from {} until {end}", watch.time(span.start))
    }
}
