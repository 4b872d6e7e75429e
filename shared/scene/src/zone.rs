//! Time zones, and the instants that their wall clocks mean.

use std::{fmt, str::FromStr};

use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    tz::{AmbiguousOffset, TimeZone, TimeZoneDatabase},
};
use serde::{Deserialize, Serialize};

/// The years 1 to 9998, so that a day's neighbours always exist.
const RANGE_MS: (i64, i64) = (-62_135_596_800_000, 253_370_764_800_000);

/// An IANA time zone. It is written as its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Zone(TimeZone);

impl Zone {
    /// Universal time.
    pub const UTC: Self = Self(TimeZone::UTC);

    /// This machine's zone.
    pub fn system() -> Self {
        Some(TimeZone::system()).filter(|zone| zone.iana_name().is_some()).map_or(Self::UTC, Self)
    }

    /// The time on its wall clocks, in RFC 3339 with the offset.
    pub fn local(&self, time_ms: i64) -> String {
        let time = instant(time_ms);
        format!("{:.0}", time.display_with_offset(self.0.to_offset(time)))
    }

    /// What its wall clocks show.
    pub fn wall(&self, time_ms: i64) -> DateTime {
        self.0.to_datetime(instant(time_ms))
    }

    /// When a day begins.
    pub fn start_of(&self, day: Date) -> i64 {
        self.first(day.into())
    }

    /// When its clocks first show a time. For one that they skip, it is the first instant after the gap.
    pub fn first(&self, wall: DateTime) -> i64 {
        self.instants(wall).0
    }

    /// When its clocks last show a time, with the same rule for a gap.
    pub fn last(&self, wall: DateTime) -> i64 {
        self.instants(wall).1
    }

    /// How far its clocks are ahead of universal time from `from_ms` on, and after each change before `to_ms`.
    pub fn offsets(&self, from_ms: i64, to_ms: i64) -> impl Iterator<Item = (i64, i64)> {
        let changes = self.0.following(instant(from_ms)).map(|change| change.timestamp().as_millisecond());
        let times = std::iter::once(from_ms).chain(changes.take_while(move |time_ms| *time_ms < to_ms));
        times.map(|time_ms| (time_ms, i64::from(self.0.to_offset(instant(time_ms)).seconds()) * 1000))
    }

    fn instants(&self, wall: DateTime) -> (i64, i64) {
        let ambiguous = self.0.to_ambiguous_timestamp(wall);
        let beyond = if wall.year() > 0 { Timestamp::MAX } else { Timestamp::MIN };
        let (earlier, later) = (ambiguous.earlier().unwrap_or(beyond), ambiguous.later().unwrap_or(beyond));
        if let AmbiguousOffset::Gap { .. } = ambiguous.offset() {
            let jump = self.0.following(earlier).next().map_or(later, |jump| jump.timestamp()).as_millisecond();
            return (jump, jump);
        }
        (earlier.as_millisecond(), later.as_millisecond())
    }
}

fn instant(time_ms: i64) -> Timestamp {
    Timestamp::from_millisecond(time_ms.clamp(RANGE_MS.0, RANGE_MS.1)).expect("it is in range")
}

impl FromStr for Zone {
    type Err = String;

    /// The system's rules are the fresher. The bundled ones have the names that many systems lack, such as `US/Central`.
    fn from_str(name: &str) -> Result<Self, String> {
        let zone = TimeZone::get(name.trim()).or_else(|_| TimeZoneDatabase::bundled().get(name.trim()));
        let unknown = || format!("there is no time zone \"{name}\"; use an IANA name, such as Europe/Berlin");
        zone.ok().filter(|zone| zone.iana_name().is_some()).map(Self).ok_or_else(unknown)
    }
}

impl TryFrom<String> for Zone {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.to_string()
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.iana_name().unwrap_or("UTC"))
    }
}

impl schemars::JsonSchema for Zone {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Zone".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "maxLength": 64, "examples": ["Europe/Berlin", "America/Chicago"] })
    }
}
