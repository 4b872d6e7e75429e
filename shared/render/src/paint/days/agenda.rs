//! Paints the agenda widget.

use jiff::ToSpan;
use placard_scene::{
    DateStyle,
    widgets::{Agenda, Appointment, Occurrence},
    words::Word,
};

use super::{
    list::{List, MAX_ROWS, Row},
    pen::{DAYS_AHEAD, Pen, dotted},
};
use crate::paint::{Painted, Surface, parts, sheet::Sheet};

pub(in crate::paint) fn paint(agenda: &Agenda, surface: &Surface<'_>) -> Painted {
    let sheet = Sheet::new(&agenda.look, surface);
    let pen = Pen::new(&sheet, surface, agenda.time_zone.as_ref());
    let list = List::new(&pen, sheet.room, agenda.title.as_deref(), agenda.font_size);
    let (first, days) = (pen.day_of(surface.occasion.now_ms), i32::from(agenda.days));
    let events = agenda.events.as_deref().unwrap_or_default();
    let all = Appointment::occurrences(events, pen.zone, first, first.saturating_add((days + DAYS_AHEAD).days()));
    // A source that has no data yet may well have events.
    let is_known = agenda.events.is_some() || agenda.source.is_none();
    let nothing = if is_known { agenda.empty_text.as_deref().unwrap_or(Word::NoEvents.text(pen.locale)) } else { "" };

    let plan = |at_ms| {
        let today = pen.day_of(at_ms);
        let (midnight_ms, horizon_ms) = (pen.days_after(today, 1), pen.days_after(today, days));
        let left: Vec<_> = all.iter().filter(|it| it.end_ms > at_ms && it.start_ms < horizon_ms).collect();
        let rows: Vec<_> = left.iter().take(MAX_ROWS).map(|it| row(&pen, it, at_ms)).collect();
        let parts =
            if rows.is_empty() { list.empty("calendar", nothing) } else { list.lay_out(&rows, Some(left.len())).0 };
        (pen.finish(parts), Some(next_change(&left, at_ms, midnight_ms)))
    };
    sheet.under(|surface| parts::over_time(surface, plan))
}

/// When one of these next begins or ends, or midnight if that is sooner.
pub(super) fn next_change(events: &[&Occurrence<'_>], at_ms: i64, midnight_ms: i64) -> i64 {
    events.iter().flat_map(|it| [it.start_ms, it.end_ms]).filter(|time_ms| *time_ms > at_ms).fold(midnight_ms, i64::min)
}

/// An event of several days stands once, under the first of them that is left.
fn row(pen: &Pen<'_>, it: &Occurrence<'_>, at_ms: i64) -> Row {
    let from_ms = it.start_ms.max(at_ms);
    let (day, is_marked) = (pen.day_of(from_ms), it.start_ms <= at_ms && !it.is_all_day);
    let until = match it.is_all_day {
        true if pen.day_of(it.end_ms - 1) == day => String::new(),
        true => pen.until_day(it.end_ms),
        false if it.end_ms == it.start_ms => String::new(),
        false => pen.until(from_ms, it.end_ms),
    };
    let lead = match (it.is_all_day, is_marked) {
        (true, _) => Word::AllDay.text(pen.locale).into(),
        (_, true) => Word::Now.text(pen.locale).into(),
        _ => pen.time(it.start_ms),
    };
    let place = it.event.location.as_deref().unwrap_or_default();
    Row {
        heading: pen.day(day, pen.day_of(at_ms), DateStyle::WeekdayDayMonth),
        icon: None,
        lead,
        title: it.event.title.clone(),
        detail: dotted([place, &until]),
        brief: if place.is_empty() { until } else { place.into() },
        is_marked,
    }
}
