//! The events of the calendar's widgets, which may repeat, and the stretches of time that they come to.

use jiff::{
    ToSpan,
    civil::{Date, Time},
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{
    Zone,
    data::{Data, Event, EventTime},
};

/// The most events that a widget holds.
const MAX_EVENTS: usize = 1000;
const HOUR_MS: i64 = 3_600_000;

/// An event, once or repeated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Appointment {
    /// What it is.
    #[schemars(title = "Title", length(max = 500))]
    pub title: String,
    /// When it begins: `09:00` for every day, a local time such as `2030-05-01T09:00`, RFC 3339, or a date for a whole
    /// day. Left out, it fills every day.
    #[schemars(title = "Start", with = "Option<String>", length(max = 64))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<When>,
    /// When it is over, in the same way. For whole days, the day after the last. Left out, it takes an hour or its day.
    #[schemars(title = "End", with = "Option<String>", length(max = 64))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<When>,
    /// Keeps an event that has no date to these days of the week.
    #[schemars(title = "Days of the week", length(max = 7))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weekdays: Vec<DayOfWeek>,
    /// Where it is.
    #[schemars(title = "Place", length(max = 500))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// Whether it leaves its room free.
    #[schemars(title = "Leaves the room free")]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub free: bool,
}

crate::schema::choices! {
    /// A day of the week.
    DayOfWeek { Mon, Tue, Wed, Thu, Fri, Sat, Sun }
}

/// When an event begins or ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum When {
    /// On one date.
    Once(EventTime),
    /// A time of day alone.
    Daily(Time),
}

/// One time that an event takes place.
#[derive(Clone, Copy, Debug)]
pub struct Occurrence<'a> {
    /// The event.
    pub event: &'a Appointment,
    /// In milliseconds since 1970.
    pub start_ms: i64,
    /// The same.
    pub end_ms: i64,
    /// Whether it is given in whole days.
    pub is_all_day: bool,
}

impl Appointment {
    /// The occurrences that touch the days from `first` to `last`, earliest first, and whole days before the others.
    pub fn occurrences<'a>(events: &'a [Self], zone: &Zone, first: Date, last: Date) -> Vec<Occurrence<'a>> {
        let (from_ms, to_ms) = (zone.start_of(first), zone.start_of(last.saturating_add(1.day())));
        let mut found = Vec::new();
        for event in events {
            // Yesterday's may run past midnight.
            let days = first.saturating_sub(1.day()).series(1.day()).take_while(|day| *day <= last);
            let days = days.filter(|day| event.falls_on(*day));
            let starts: Vec<_> = match event.start {
                Some(When::Once(start)) => vec![start],
                Some(When::Daily(time)) => days.map(|day| EventTime::Local(day.to_datetime(time))).collect(),
                None => days.map(EventTime::Day).collect(),
            };
            let all = starts.into_iter().map(|start| event.starting(start, zone));
            found.extend(all.filter(|it| it.end_ms > from_ms && it.start_ms < to_ms));
        }
        found.sort_by_key(|it| (it.start_ms, !it.is_all_day, it.end_ms));
        found
    }

    fn falls_on(&self, day: Date) -> bool {
        self.weekdays.is_empty() || self.weekdays.iter().any(|it| *it as i8 == day.weekday().to_monday_zero_offset())
    }

    fn starting(&self, start: EventTime, zone: &Zone) -> Occurrence<'_> {
        let (start_ms, is_all_day) = (start.instant_ms(zone), matches!(start, EventTime::Day(_)));
        let began = zone.wall(start_ms);
        let next_day = began.date().saturating_add(1.day());
        let end_ms = match self.end {
            Some(When::Once(end)) => end.instant_ms(zone),
            Some(When::Daily(time)) => {
                // The written time decides, as one that summer time skips begins later than it says.
                let written = if let EventTime::Local(local) = start { local } else { began };
                zone.first(if time > written.time() { began.date() } else { next_day }.to_datetime(time))
            }
            None if is_all_day => start_ms,
            None => start_ms + HOUR_MS,
        };
        let least_ms = if is_all_day { zone.start_of(next_day) } else { start_ms };
        Occurrence { event: self, start_ms, end_ms: end_ms.max(least_ms), is_all_day }
    }

    fn fault(&self) -> Option<&'static str> {
        match (self.start, self.end) {
            (None, Some(_)) => Some("has an `end` but no `start`"),
            (Some(When::Once(_)), _) if !self.weekdays.is_empty() => {
                Some("has both a date and `weekdays`; to repeat it, give `start` as a time alone, such as 09:00")
            }
            (Some(When::Daily(_)), Some(When::Once(_))) => Some("repeats, so its `end` must be a time alone"),
            (Some(When::Once(start)), Some(When::Once(end)))
                if std::mem::discriminant(&start) == std::mem::discriminant(&end)
                    && end.instant_ms(&Zone::UTC) < start.instant_ms(&Zone::UTC) =>
            {
                Some("ends before it starts")
            }
            _ => None,
        }
    }
}

/// Reads a list of events, and refuses one whose times make no sense together.
pub(super) fn sensible<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<Appointment>>, D::Error> {
    let events = Option::<Vec<Appointment>>::deserialize(input)?;
    let fault = events.iter().flatten().find_map(|it| Some(format!("the event \"{}\" {}", it.title, it.fault()?)));
    fault.map_or(Ok(events), |fault| Err(D::Error::custom(fault)))
}

/// A source's events, and the start of the first for which there was no room.
pub(super) fn taken_from(data: &Data) -> Result<(Vec<Appointment>, Option<EventTime>), String> {
    let Data::Events(events) = data else {
        return Err(format!("The source holds {}, and this widget shows a calendar.", data.in_words()));
    };
    let taken = |Event { title, start, end, location, free, .. }: &Event| {
        let (start, end) = (Some(When::Once(*start)), Some(When::Once(*end)));
        let (title, location) = (title.clone(), location.clone());
        let event = Appointment { title, start, end, weekdays: Vec::new(), location, free: *free };
        if event.fault().is_some() { Appointment { end: start, ..event } } else { event }
    };
    Ok((events.iter().take(MAX_EVENTS).map(taken).collect(), events.get(MAX_EVENTS).map(|event| event.start)))
}

impl TryFrom<String> for When {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let clock = text.trim().replace("24:00", "00:00");
        let time = ["%H:%M", "%H:%M:%S", "%I:%M %p"].iter().find_map(|format| Time::strptime(format, &clock).ok());
        let once = || EventTime::try_from(text).map(Self::Once).map_err(|why| why + ", or 09:00 for every day");
        time.map(Self::Daily).map_or_else(once, Ok)
    }
}

impl From<When> for String {
    fn from(when: When) -> Self {
        match when {
            When::Once(time) => time.into(),
            When::Daily(time) => time.to_string(),
        }
    }
}
