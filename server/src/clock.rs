//! The server's time. Everything reads it from here, so that a test can move it.

use std::{
    borrow::Cow,
    ops::{Add, Sub},
    time::Duration,
};

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use tokio::sync::watch;

use crate::db::{Cell, Param};

/// The machine's clock, plus however far it has been advanced.
#[derive(Clone, Debug, Default)]
pub struct Clock(watch::Sender<i64>);

impl Clock {
    pub(crate) fn now(&self) -> Time {
        Time(Timestamp::now().as_millisecond() + *self.0.borrow())
    }

    /// Waits until a time. It looks each minute whether the machine's clock has been set.
    pub(crate) async fn reach(&self, time: Time) {
        let mut jumps = self.0.subscribe();
        while self.now() < time {
            tokio::time::timeout(time.since(self.now()).min(Duration::from_mins(1)), jumps.changed()).await.ok();
        }
    }

    /// Jumps ahead.
    pub fn advance(&self, by: Duration) {
        self.0.send_modify(|ahead| *ahead += by.as_millis() as i64);
    }
}

/// Milliseconds since 1970: a number in the database, and RFC 3339 in JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

impl Time {
    /// How long after `earlier` this is; zero if it is not.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis((self.0 - earlier.0).max(0) as u64)
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0 + span.as_millis() as i64)
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0 - span.as_millis() as i64)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Timestamp::from_millisecond(self.0).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Timestamp::deserialize(deserializer).map(|time| Self(time.as_millisecond()))
        } else {
            i64::deserialize(deserializer).map(Self)
        }
    }
}

impl JsonSchema for Time {
    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "date-time" })
    }
}

impl Param for Time {
    fn cell(&self) -> Cell<'_> {
        Cell::Integer(self.0)
    }
}
