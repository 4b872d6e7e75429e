//! iCalendar, as the occurrences from yesterday until three months ahead.
//!
//! The library works out only a rule's wall-clock times. It would match moved instances by their sequence number and
//! not their event, and compare `UNTIL` across zones, so zones, exclusions and moves are settled here.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    time::{Duration, Instant},
};

use calcard::{
    Entry, Parser,
    common::{PartialDateTime, timezone::Tz},
    icalendar::{
        ICalendar, ICalendarClassification, ICalendarComponent as Component, ICalendarEntry, ICalendarParameterName,
        ICalendarProperty as Property, ICalendarRecurrenceRule, ICalendarStatus, ICalendarTransparency,
        ICalendarValue as Value, timezone::TzResolver,
    },
};
use jiff::{
    SignedDuration, Timestamp, ToSpan,
    civil::{Date, DateTime},
    tz::{Offset, TimeZone},
};
use placard_scene::{
    Zone,
    data::{Event, EventTime},
};

use super::{line_of, past_limit, unreadable};
use crate::{clock::Time, error::Result};

const DAYS_AHEAD: i32 = 92;
const MAX_EVENTS: usize = 2000;
/// The most times that one rule is followed from its start, which is every day for a century.
const MAX_REPEATS: usize = 40_000;
const PATIENCE: Duration = Duration::from_secs(20);

/// A time as the file has it. With no zone, it holds wherever it is shown.
#[derive(Clone)]
struct Stamp {
    wall: DateTime,
    zone: Option<TimeZone>,
    is_day: bool,
}

/// An instance of a repeating event that has been changed, and the start that it had.
struct Moved<'a> {
    from: Stamp,
    event: &'a Component,
    /// Whether all later instances change with it.
    is_onward: bool,
}

struct Reader<'a> {
    zones: TzResolver<&'a str>,
    first_day: Date,
    last_day: Date,
    notes: &'a mut Vec<String>,
}

pub fn read(text: &str, now: Time, notes: &mut Vec<String>) -> Result<Vec<Event>> {
    // Editors leave spaces at the ends of lines, which count only where a line is folded.
    let unfolded = text.replace("\r\n", "\n").replace('\r', "\n").replace("\n ", "").replace("\n\t", "");
    let text: String = unfolded.lines().flat_map(|line| [line.trim_end(), "\r\n"]).collect();
    let calendar = match Parser::new(&text).entry() {
        Entry::ICalendar(calendar) if text.to_ascii_uppercase().contains("END:VCALENDAR") => calendar,
        _ => return Err(unreadable("The file is no whole iCalendar file.", "Check the address, or export it again.")),
    };
    // By whole days, so that most refreshes change nothing.
    let (today, deadline) = (Zone::UTC.wall(now.0).date(), Instant::now() + PATIENCE);
    let (first_day, last_day) = (today.saturating_sub(1.day()), today.saturating_add(DAYS_AHEAD.days()));
    let mut reader = Reader { zones: calendar.build_tz_resolver(), first_day, last_day, notes };
    let all = || calendar.components.iter().filter(|component| component.component_type.is_event());
    let mut moved = HashMap::<_, Vec<Moved>>::new();
    for event in all().filter(|event| event.uid().is_some()) {
        let is_onward =
            event.properties(&Property::RecurrenceId).any(|id| id.has_parameter(&ICalendarParameterName::Range));
        let changes =
            reader.stamps(event, &Property::RecurrenceId).into_iter().map(|from| Moved { from, event, is_onward });
        moved.entry(event.uid()).or_default().extend(changes);
    }
    let private: HashSet<_> = all().filter(|event| is_private(event)).filter_map(Component::uid).collect();

    let mut events = Vec::new();
    for event in all().filter(|event| !is_cancelled(event)) {
        if Instant::now() > deadline {
            return Err(past_limit("Working out the calendar's repeats", PATIENCE.as_secs(), "seconds"));
        }
        let moved = moved.get(&event.uid()).filter(|_| !event.is_recurrence_override());
        for (event, start, end) in reader.occurrences(event, moved.map_or(&[], Vec::as_slice)) {
            let is_hidden = is_private(event) || event.uid().is_some_and(|uid| private.contains(uid));
            let text = |name| text_of(event, name).filter(|_| !is_hidden);
            let (title, location) = (text(&Property::Summary).unwrap_or_default(), text(&Property::Location));
            let free = event.transparency() == Some(&ICalendarTransparency::Transparent);
            events.push(Event { title, start, end, location, free });
        }
        if events.len() > 4 * MAX_EVENTS {
            keep_earliest(&mut events);
        }
    }
    keep_earliest(&mut events);
    if events.len() == MAX_EVENTS {
        reader.note(format!("Only the next {MAX_EVENTS} events are kept."));
    }
    Ok(events)
}

fn keep_earliest(events: &mut Vec<Event>) {
    events.sort_by_cached_key(|event| (event.start.instant_ms(&Zone::UTC), event.title.clone()));
    events.truncate(MAX_EVENTS);
}

fn value_of<'a>(event: &'a Component, name: &Property) -> Option<&'a Value> {
    event.property(name)?.values.first()
}

fn text_of(event: &Component, name: &Property) -> Option<String> {
    value_of(event, name)?.as_text().map(|text| line_of(text, 500)).filter(|text| !text.is_empty())
}

fn is_cancelled(event: &Component) -> bool {
    event.status() == Some(&ICalendarStatus::Cancelled)
}

/// A class that is not known counts as private, as the standard asks.
fn is_private(event: &Component) -> bool {
    value_of(event, &Property::Class)
        .is_some_and(|class| *class != Value::Classification(ICalendarClassification::Public))
}

impl Reader<'_> {
    fn note(&mut self, note: String) {
        if self.notes.len() < 5 && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// When an event first begins, and how long it lasts.
    fn timing(&mut self, event: &Component) -> Option<(Stamp, SignedDuration)> {
        let start = self.stamps(event, &Property::Dtstart).pop()?;
        let length = match (self.stamps(event, &Property::Dtend).pop(), value_of(event, &Property::Duration)) {
            (Some(end), _) => start.wall.duration_until(end.on_clocks_of(&start)),
            (None, Some(Value::Duration(length))) => SignedDuration::from_secs(length.as_seconds()),
            _ => SignedDuration::ZERO,
        };
        let least = SignedDuration::from_hours(if start.is_day { 24 } else { 0 });
        Some((start, length.max(least)))
    }

    /// Each time that an event takes place within the days that are kept: what describes it, its start and its end.
    fn occurrences<'e>(
        &mut self,
        event: &'e Component,
        moved: &[Moved<'e>],
    ) -> Vec<(&'e Component, EventTime, EventTime)> {
        let Some((start, length)) = self.timing(event) else {
            self.note("An event with no start is left out.".into());
            return Vec::new();
        };
        let mut walls = vec![start.wall];
        if let Some(Value::RecurrenceRule(rule)) =
            value_of(event, &Property::Rrule).filter(|_| !event.is_recurrence_override())
        {
            walls.extend(self.repeats(event, &start, rule));
        }
        walls.extend(self.stamps(event, &Property::Rdate).iter().map(|added| added.on_clocks_of(&start)));
        walls.sort();
        walls.dedup();
        let gone = self.stamps(event, &Property::Exdate);
        let gone = gone.iter().chain(moved.iter().map(|moved| &moved.from));
        let (days, times): (Vec<_>, Vec<_>) = gone.partition(|gone| gone.is_day || start.is_day);
        let days: HashSet<_> = days.iter().map(|gone| gone.on_clocks_of(&start).date()).collect();
        let times: HashSet<_> = times.iter().map(|gone| gone.on_clocks_of(&start)).collect();
        walls.retain(|wall| !days.contains(&wall.date()) && !times.contains(wall));

        // From each of these times on, instances are shifted, and have another length and description.
        let mut stretches = BTreeMap::from([(DateTime::MIN, (SignedDuration::ZERO, length, event))]);
        for Moved { from, event, .. } in moved.iter().filter(|moved| moved.is_onward) {
            let (from, (to, length)) =
                (from.on_clocks_of(&start), self.timing(event).unwrap_or((from.clone(), length)));
            stretches.insert(from, (from.duration_until(to.on_clocks_of(&start)), length, *event));
        }
        let occurrence = |wall: DateTime| {
            let (_, &(shift, length, event)) = stretches.range(..=wall).next_back()?;
            let (begins, ends) = (wall.saturating_add(shift), wall.saturating_add(shift + length));
            let is_kept = begins.date() <= self.last_day && ends.date() >= self.first_day && !is_cancelled(event);
            is_kept.then(|| Some((event, start.at(begins)?, start.at(ends)?)))?
        };
        walls.into_iter().filter_map(occurrence).take(MAX_EVENTS).collect()
    }

    fn repeats(&mut self, event: &Component, start: &Stamp, rule: &ICalendarRecurrenceRule) -> Vec<DateTime> {
        let end_of = |day: Date| day.at(23, 59, 59, 0);
        let until = rule.until.as_ref().and_then(|until| self.stamp(until, None));
        let until = until.map(|until| if until.is_day { end_of(until.wall.date()) } else { until.on_clocks_of(start) });
        let until = until.unwrap_or(DateTime::MAX).min(end_of(self.last_day));
        if until < start.wall || until.year() < self.first_day.year() - 1 {
            return Vec::new();
        }
        let rule = ICalendarRecurrenceRule { until: Some(floating(until)), ..rule.clone() };
        let entry = |name, value| ICalendarEntry { name, params: Vec::new(), values: vec![value] };
        let entries = vec![
            entry(Property::Dtstart, Value::PartialDateTime(floating(start.wall).into())),
            entry(Property::Rrule, Value::RecurrenceRule(rule.into())),
        ];
        let alone = Component { component_type: event.component_type.clone(), entries, component_ids: Vec::new() };
        let expanded = ICalendar { components: vec![alone] }.expand_dates(Tz::Floating, MAX_REPEATS);
        if !expanded.errors.is_empty() || expanded.events.len() == MAX_REPEATS {
            self.note(format!("The repeats of the event that begins on {} cannot be worked out.", start.wall.date()));
        }
        let wall = |second| Timestamp::from_second(second).ok().map(|time| Offset::UTC.to_datetime(time));
        expanded.events.iter().filter_map(|repeat| wall(repeat.start.timestamp())).collect()
    }

    fn stamps(&mut self, event: &Component, name: &Property) -> Vec<Stamp> {
        let values =
            event.properties(name).flat_map(|entry| entry.values.iter().map(move |value| (value, entry.tz_id())));
        values.filter_map(|(value, zone)| self.stamp(value.as_partial_date_time()?, zone)).collect()
    }

    fn stamp(&mut self, time: &PartialDateTime, zone_name: Option<&str>) -> Option<Stamp> {
        let read = time.to_date_time()?;
        let wall = Offset::UTC.to_datetime(Timestamp::from_second(read.date_time.and_utc().timestamp()).ok()?);
        let is_day = time.hour.is_none();
        let zone =
            read.tz().or_else(|| self.zones.resolve(zone_name?)).filter(|_| !is_day).and_then(|zone| match zone {
                Tz::Fixed(offset) => Offset::from_seconds(offset.local_minus_utc()).ok().map(TimeZone::fixed),
                _ => {
                    let name = zone.name()?;
                    TimeZone::get(&name).or_else(|_| jiff::tz::TimeZoneDatabase::bundled().get(&name)).ok()
                }
            });
        if let Some(name) = zone_name.filter(|_| zone.is_none() && !is_day) {
            self.note(format!(
                "The time zone \"{}\" is unknown, so its times are taken as the display's.",
                line_of(name, 64)
            ));
        }
        Some(Stamp { wall, zone, is_day })
    }
}

impl Stamp {
    fn on_clocks_of(&self, other: &Self) -> DateTime {
        let moved = |(own, theirs): (&TimeZone, &TimeZone)| Some(theirs.to_datetime(own.to_timestamp(self.wall).ok()?));
        self.zone.as_ref().zip(other.zone.as_ref()).and_then(moved).unwrap_or(self.wall)
    }

    /// Another time of the same kind.
    fn at(&self, wall: DateTime) -> Option<EventTime> {
        match &self.zone {
            _ if self.is_day => Some(EventTime::Day(wall.date())),
            Some(zone) => zone.to_timestamp(wall).ok().map(EventTime::At),
            None => Some(EventTime::Local(wall)),
        }
    }
}

fn floating(wall: DateTime) -> PartialDateTime {
    let [month, day, hour, minute, second] =
        [wall.month(), wall.day(), wall.hour(), wall.minute(), wall.second()].map(|part| Some(part as u8));
    PartialDateTime { year: Some(wall.year() as u16), month, day, hour, minute, second, ..Default::default() }
}
