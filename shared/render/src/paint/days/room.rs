//! Paints the room sign.

use jiff::ToSpan;
use placard_scene::{
    Color, Rect,
    widgets::{Align, Appointment, Occurrence, Room},
    words::Word,
};

use super::{
    agenda::next_change,
    list::{List, MAX_ROWS, Row},
    pen::{DAYS_AHEAD, LINE, Pen, Style},
};
use crate::paint::{
    Painted, Surface,
    parts::{self, Part},
    sheet::Sheet,
};

/// What the sign says from afar.
struct State<'a> {
    word: &'a str,
    icon: &'static str,
    color: Color,
    until: String,
}

pub(in crate::paint) fn paint(room: &Room, surface: &Surface<'_>) -> Painted {
    let sheet = Sheet::new(&room.look, surface);
    let pen = Pen::new(&sheet, surface, room.time_zone.as_ref());
    let first = pen.day_of(surface.occasion.now_ms);
    let last = first.saturating_add(DAYS_AHEAD.days());
    let mut all = Appointment::occurrences(room.events.as_deref().unwrap_or_default(), pen.zone, first, last);
    all.retain(|it| !it.event.free && it.end_ms > it.start_ms);
    let (sign, rest) = divided(sheet.room);
    // A frame too small for both keeps to what is read from afar.
    let has_list = rest.w > pen.least * 10.0 && rest.h > pen.least * if rest.w > rest.h * 2.0 { 3.0 } else { 7.0 };
    let list = has_list.then(|| List::new(&pen, rest, None, None));

    let plan = |at_ms| {
        let midnight_ms = pen.days_after(pen.day_of(at_ms), 1);
        if !room.knows_until(midnight_ms, pen.zone) {
            let name = Style::new(sheet.room.h * 0.3, 700, sheet.ink).aligned(Align::Center);
            let frame = Rect::around(sheet.room.center(), sheet.room.w * 0.85, sheet.room.h);
            return (vec![pen.fit(frame, &room.name, name)], None);
        }
        let today: Vec<_> = all.iter().filter(|it| it.end_ms > at_ms && it.start_ms < midnight_ms).collect();
        let state = state(room, &pen, &all, at_ms, pen.days_after(last, 1));
        let list = list.as_ref().filter(|_| !today.is_empty());
        let mut parts = paint_sign(room, &pen, if list.is_some() { sign } else { sheet.room }, &state);
        if let Some(list) = list {
            let rows: Vec<_> = today.iter().take(MAX_ROWS).map(|it| row(room, &pen, it, at_ms)).collect();
            parts.extend(list.lay_out(&rows, Some(today.len())).0);
        }
        (pen.finish(parts), Some(next_change(&today, at_ms, midnight_ms)))
    };
    sheet.under(|surface| parts::over_time(surface, plan))
}

/// `all` holds the meetings that begin before `horizon_ms`.
fn state<'a>(room: &'a Room, pen: &Pen<'_>, all: &[Occurrence<'_>], at_ms: i64, horizon_ms: i64) -> State<'a> {
    let midnight_ms = pen.days_after(pen.day_of(at_ms), 1);
    // Meetings that touch or overlap are one stretch.
    let free_ms = all.iter().fold(at_ms, |end, it| if it.start_ms <= end { end.max(it.end_ms) } else { end });
    let next_ms = all.iter().map(|it| it.start_ms).find(|start_ms| *start_ms > at_ms);
    let is_busy = free_ms > at_ms;
    let until = match if is_busy { free_ms } else { next_ms.unwrap_or(midnight_ms).min(midnight_ms) } {
        end_ms if end_ms == midnight_ms || end_ms == horizon_ms => Word::RestOfDay.text(pen.locale).into(),
        end_ms => pen.until(at_ms, end_ms),
    };
    let (label, word, icon, color) = match is_busy {
        true => (&room.busy_label, Word::Busy, "circle-minus", room.busy_color),
        false => (&room.free_label, Word::Free, "circle-check", room.free_color),
    };
    State { word: label.as_deref().unwrap_or(word.text(pen.locale)), icon, color, until }
}

fn row(room: &Room, pen: &Pen<'_>, it: &Occurrence<'_>, at_ms: i64) -> Row {
    let is_marked = it.start_ms <= at_ms;
    let is_hidden = room.hide_titles || it.event.title.trim().is_empty();
    let until = if it.is_all_day { String::new() } else { pen.until(it.start_ms.max(at_ms), it.end_ms) };
    Row {
        heading: if is_marked { Word::Now } else { Word::Next }.text(pen.locale).into(),
        icon: None,
        lead: if it.is_all_day { Word::AllDay.text(pen.locale).into() } else { pen.time(it.start_ms) },
        title: if is_hidden { Word::Reserved.text(pen.locale).into() } else { it.event.title.clone() },
        detail: until.clone(),
        brief: until,
        is_marked,
    }
}

/// Where the sign goes, and where the meetings go.
fn divided(room: Rect) -> (Rect, Rect) {
    let gap = (room.w.min(room.h) * 0.05).max(room.w * 0.015);
    if room.w > room.h * 1.2 {
        let sign = Rect { w: room.w * 0.55, ..room };
        let top = room.y + if room.w > room.h * 3.5 { 0.0 } else { gap };
        let rest = Rect::from_edges(sign.right() + gap, top, room.right() - gap, room.bottom() - (top - room.y));
        return (sign, rest);
    }
    let sign = Rect { h: (room.h * 0.52).min(room.w * 0.95), ..room };
    (sign, Rect::from_edges(room.x, sign.bottom() + gap, room.right(), room.bottom()).grown(-gap * 0.4))
}

fn paint_sign(room: &Room, pen: &Pen<'_>, frame: Rect, state: &State<'_>) -> Vec<Part> {
    let ink = state.color.over(pen.sheet.paper).readable_ink();
    let mut parts = vec![Part::panel(frame, state.color, room.look.corner_radius * 0.6)];
    let inner = frame.grown(-frame.w.min(frame.h) * 0.08);
    let is_strip = inner.w > inner.h * 3.2;
    let unit = if is_strip { inner.h * 0.33 } else { (inner.h * 0.115).min(inner.w * 0.12) };
    let style = |scale: f32, weight| Style::new((unit * scale).max(pen.least.min(inner.h / 4.5)), weight, ink);
    let (name, until) = (style(1.15, 700), style(0.85, 500));
    let (name_frame, word_frame, until_frame) = if is_strip {
        let (x, half) = (inner.x + inner.w * 0.5, inner.h / 2.0);
        let name = Rect::from_edges(x, inner.y, inner.right(), inner.y + half * 1.1);
        let until = Rect::from_edges(x, name.bottom(), inner.right(), inner.bottom());
        (name, Rect { w: inner.w * 0.46, ..inner }, until)
    } else {
        let until = Rect { y: inner.bottom() - until.size * LINE, h: until.size * LINE, ..inner };
        let lines = if pen.width(&room.name, name) > inner.w * 1.4 { 2.0 } else { 1.0 };
        let name = Rect { h: name.size * LINE * lines, ..inner };
        (name, Rect::from_edges(inner.x, name.bottom(), inner.right(), until.y), until)
    };
    // A long name takes two lines rather than become small.
    let two_lines = Rect { w: name_frame.w * 1.6, h: name_frame.h / 2.0, ..name_frame };
    let name = pen.fitting(if name_frame.h > name.size * 2.5 { two_lines } else { name_frame }, &room.name, name);
    parts.push(pen.write(name_frame, &room.name, name));
    parts.push(pen.fit(until_frame, &state.until, until));

    let word = Style::new(100.0, 800, ink);
    let size = (word_frame.w / (pen.width(state.word, word) / 100.0 + 1.1)).min(word_frame.h / LINE).min(unit * 3.4);
    let icon = Rect::around((word_frame.x + size * 0.43, word_frame.center().1), size * 0.95, size * 0.95);
    let line = Rect::new(
        word_frame.x + size * 1.1,
        icon.center().1 - size * LINE / 2.0,
        word_frame.w - size * 1.1,
        size * LINE,
    );
    parts.push(Part::graphic(icon, state.icon, ink));
    parts.push(pen.write(line, state.word, Style { size, ..word }));
    parts
}
