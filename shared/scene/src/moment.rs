//! The moment that a preview shows.

use std::{borrow::Cow, fmt, str::FromStr};

use jiff::{SignedDuration, Timestamp};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// When a preview is taken: some time after the scene appeared, or at a time of day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// This many milliseconds after the scene appeared.
    After(u64),
    /// At this time, with every widget in its place.
    At(Timestamp),
}

impl Moment {
    /// Its time of day, for a scene that appears at `now_ms`.
    pub fn time_ms(self, now_ms: i64) -> i64 {
        match self {
            Self::After(ms) => now_ms + ms.cast_signed(),
            Self::At(time) => time.as_millisecond(),
        }
    }

    /// How long the scene has been showing, or `None` for long enough that every widget has entered.
    pub fn elapsed_ms(self) -> Option<u64> {
        match self {
            Self::After(ms) => Some(ms),
            Self::At(_) => None,
        }
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let seconds = text.parse::<f64>().or_else(|_| text.parse::<SignedDuration>().map(|span| span.as_secs_f64()));
        match (seconds, text.parse()) {
            (Ok(seconds), _) if (0.0..1e9).contains(&seconds) => Ok(Self::After((seconds * 1000.0).round() as u64)),
            (_, Ok(time)) => Ok(Self::At(time)),
            _ => Err(format!(
                "\"{text}\" is neither the time since the scene appeared (1.5, \"300ms\") nor an RFC 3339 time \
                 (\"2030-05-01T09:00:00Z\")"
            )),
        }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::After(ms) => write!(f, "{ms}ms"),
            Self::At(time) => time.fmt(f),
        }
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(de::Error::custom)
    }
}

impl JsonSchema for Moment {
    fn schema_name() -> Cow<'static, str> {
        "Moment".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "string",
            "examples": ["300ms", "1.5s", "2030-05-01T09:00:00Z"],
        })
    }
}
