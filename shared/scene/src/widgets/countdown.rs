//! The countdown widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Look, WidgetConfig};
use crate::{Zone, data::EventTime};

/// The time that is left until a moment, rounded up to its smallest unit. It stays right offline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Countdown {
    /// When it is over: RFC 3339, a local time such as `2030-05-01T09:00`, or a date for that day's start.
    #[schemars(title = "Until", with = "String", length(max = 64))]
    pub to: EventTime,
    /// The IANA time zone of a local time. Left out, the display's.
    #[schemars(title = "Time zone")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<Zone>,
    /// The first unit, which takes all that is larger: 50 `hours`, say.
    #[schemars(title = "Largest unit")]
    #[serde(default = "days")]
    pub largest_unit: TimeUnit,
    /// The last unit.
    #[schemars(title = "Smallest unit")]
    #[serde(default = "seconds")]
    pub smallest_unit: TimeUnit,
    /// What it counts down to.
    #[schemars(title = "Title", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What replaces the title and the numbers once it is over. Empty, nothing does. Left out, they stay, at zero.
    #[schemars(title = "Text when over", length(max = 500))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub done_text: Option<String>,
    /// Words for the units, in place of the locale's.
    #[schemars(title = "Labels")]
    #[serde(default)]
    pub labels: UnitLabels,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

/// Words for the units of a countdown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UnitLabels {
    /// Beneath the days.
    #[schemars(title = "Days", length(max = 40))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub days: Option<String>,
    /// Beneath the hours.
    #[schemars(title = "Hours", length(max = 40))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hours: Option<String>,
    /// Beneath the minutes.
    #[schemars(title = "Minutes", length(max = 40))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minutes: Option<String>,
    /// Beneath the seconds.
    #[schemars(title = "Seconds", length(max = 40))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<String>,
}

crate::schema::choices! {
    /// What a countdown counts.
    TimeUnit { Days, Hours, Minutes, Seconds }
}

fn days() -> TimeUnit {
    TimeUnit::Days
}

fn seconds() -> TimeUnit {
    TimeUnit::Seconds
}

impl Countdown {
    /// Its units, the largest first, whichever way round the two were given.
    pub fn units(&self) -> &'static [TimeUnit] {
        let (one, other) = (self.largest_unit as usize, self.smallest_unit as usize);
        &[TimeUnit::Days, TimeUnit::Hours, TimeUnit::Minutes, TimeUnit::Seconds][one.min(other)..=one.max(other)]
    }
}

impl TimeUnit {
    /// Its length.
    pub fn ms(self) -> i64 {
        match self {
            Self::Days => 86_400_000,
            Self::Hours => 3_600_000,
            Self::Minutes => 60_000,
            Self::Seconds => 1000,
        }
    }
}

impl WidgetConfig for Countdown {
    const NAME: &'static str = "Countdown";
    const APP_ID: &'static str = "countdown";

    fn variants() -> Vec<(&'static str, Value)> {
        vec![
            ("To an opening", json!({ "to": "2035-05-01T09:00", "title": "We open in", "doneText": "We are open" })),
            (
                "Days to go",
                json!({ "to": "2035-12-24", "smallestUnit": "days", "labels": { "days": "days to go" },
                "backgroundColor": "#0f172a", "cornerRadius": 24 }),
            ),
        ]
    }

    fn look(&self) -> Option<&Look> {
        Some(&self.look)
    }
}
