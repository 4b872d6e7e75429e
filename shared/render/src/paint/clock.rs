//! Paints the clock widget, and its digits. Each has a cell of its own, so that nothing moves as they change.

use placard_scene::{
    DateStyle, Locale, Rect,
    widgets::{Align, Clock, ClockStyle, Text},
};

use super::{
    Painted, Surface, dial,
    parts::{self, Part},
    sheet::Sheet,
    ticker::is_right_to_left,
    wheels::{self, CELL, Digits, LINE, ems, figure, wheel},
};

/// The sizes of the label and of "PM", and the gap beside that, as shares of the digits' size.
const LABEL: f32 = 0.26;
const PERIOD: f32 = 0.4;
const GAP: f32 = 0.12;
/// How far a baseline lies below the middle of its line, in em.
const BASELINE: f32 = 0.36;
const HOUR_MS: i64 = 3_600_000;

/// How a locale writes the times of one hour.
struct Hour {
    /// Its tens, if they are written, and its ones.
    digits: [Option<i64>; 2],
    separator: String,
    /// Such as "PM", and whether that lies left of the digits.
    period: String,
    is_period_left: bool,
}

pub(super) fn paint(clock: &Clock, surface: &Surface<'_>) -> Painted {
    let sheet = Sheet::new(&clock.look, surface);
    sheet.under(|surface| match clock.style {
        _ if surface.is_sketch || sheet.room.is_empty() => Ok(Vec::new()),
        ClockStyle::Digital => digital(clock, &sheet, surface),
        ClockStyle::Analogue => dial::paint(clock, &sheet, surface),
    })
}

/// Where a face that is `ratio` times as wide as it is high lies, and the label beneath it.
pub(super) fn arrange(
    clock: &Clock,
    (ratio, label_share): (f32, f32),
    sheet: &Sheet<'_>,
    surface: &Surface<'_>,
) -> (Rect, Option<Part>) {
    let (room, label) = (sheet.room, clock.label.as_deref().filter(|label| !label.trim().is_empty()));
    let widest = room.w * 0.96 / ratio;
    let wanted = label_share * widest.min(room.h / (1.0 + label_share * LINE));
    let label_size = label.map_or(0.0, |_| wanted.max(wheels::legible(surface).min(room.h * 0.3)));
    let height = widest.min(room.h - label_size * LINE);
    let (align, share) = match clock.align {
        Align::Left | Align::Start => (Align::Left, 0.0),
        Align::Right | Align::End => (Align::Right, 1.0),
        Align::Center | Align::Justify => (Align::Center, 0.5),
    };
    let (x, y) = (room.x + (room.w - height * ratio) * share, room.y + (room.h - height - label_size * LINE) / 2.0);
    let line = Rect { y: y + height, h: label_size * LINE, ..room };
    let label = label.map(|label| Text { align, ..wheels::caption(sheet, label, label_size, room.w) });
    (Rect::new(x, y, height * ratio, height), label.map(|text| Part::text(line, text)))
}

fn digital(clock: &Clock, sheet: &Sheet<'_>, surface: &Surface<'_>) -> Painted {
    let (digits, locale) = (Digits::new(sheet, surface), &surface.occasion.locale);
    let locale = clock.hour12.map_or_else(|| locale.clone(), |twelve| locale.with_hour12(twelve));
    let hours: Vec<_> = (0..24).map(|hour| Hour::of(hour, &locale)).collect();
    // Seconds that follow "13 h 05" would need a letter of their own.
    let is_letter = hours[0].separator.contains(char::is_alphabetic);
    let separator = if is_letter && clock.show_seconds { ":" } else { &hours[0].separator };
    let separator_width = ems(sheet, &figure(sheet, separator, 1.0)) + if is_letter { GAP } else { 0.0 };
    let periods = hours.iter().filter(|hour| !hour.period.is_empty());
    let period_width = periods.map(|hour| ems(sheet, &figure(sheet, &hour.period, 1.0)) * PERIOD).fold(0.0, f32::max);
    let (beside, is_period_left) = (if period_width > 0.0 { period_width + GAP } else { 0.0 }, hours[0].is_period_left);
    let sixties: &[i64] = if clock.show_seconds { &[60_000, 1000] } else { &[60_000] };
    let width = 2.0 * digits.width + sixties.len() as f32 * (separator_width + 2.0 * digits.width) + beside;

    // Where most hours leave their first cell blank, room at the other end keeps the rest in the middle.
    let is_lopsided =
        clock.align == Align::Center && !is_period_left && hours[12..22].iter().any(|it| it.digits[0].is_none());
    let balance = if is_lopsided { 0.7 * digits.width } else { 0.0 };
    let (face, label) = arrange(clock, ((width + balance) / CELL, LABEL / CELL), sheet, surface);
    let face = Rect { w: face.h / CELL * width, ..face };
    let (size, mut stills, mut wheels) = (face.h / CELL, Vec::from_iter(label), Vec::new());
    let (mut x, cell) = (face.x + if is_period_left { beside * size } else { 0.0 }, digits.width * size);
    let digit = |digit: i64, x: f32| digits.part(digit, (x, face.y), size);
    for place in 0..2 {
        wheels.extend(wheel(hours.iter().map(|hour| Some(digit(hour.digits[place]?, x))), HOUR_MS, surface)?);
        x += cell;
    }
    for &unit_ms in sixties {
        // A colon is made for small letters, and sits too low between digits.
        let lift = if separator == ":" { size * 0.07 } else { 0.0 };
        let between = Rect::new(x, face.y - lift, separator_width * size, face.h);
        stills.push(Part::text(between, figure(sheet, separator, size)));
        x += between.w;
        for (count, step_ms) in [(6, 10 * unit_ms), (10, unit_ms)] {
            wheels.extend(wheel((0..count).map(|value| Some(digit(value, x))), step_ms, surface)?);
            x += cell;
        }
    }
    let middle =
        if is_period_left { face.x + period_width * size / 2.0 } else { face.right() - period_width * size / 2.0 };
    let baseline = face.center().1 + BASELINE * size * (1.0 - PERIOD);
    let place = Rect::around((middle, baseline), period_width * size, LINE * PERIOD * size);
    let period = |hour: &Hour| {
        let text = Text { color: Some(sheet.muted), ..figure(sheet, &hour.period, PERIOD * size) };
        (!hour.period.is_empty()).then(|| Part::text(place, text))
    };
    wheels.extend(wheel(hours.iter().map(period), HOUR_MS, surface)?);

    let time = wheels::time_of_day(clock.time_zone.as_ref().unwrap_or(&surface.occasion.zone), surface);
    let mut layers = parts::paint(&stills, surface)?;
    let area = wheels.iter().map(|wheel| wheel.rect).reduce(Rect::union);
    layers.extend(area.map(|area| wheels::timed(wheels, area, time)));
    Ok(layers)
}

impl Hour {
    fn of(hour: i8, locale: &Locale) -> Self {
        let written = locale.date(jiff::civil::date(2030, 1, 1).at(hour, 47, 0, 0), DateStyle::Time);
        let digits = [Some(i64::from(hour / 10)), Some(i64::from(hour % 10))];
        let plain = Self { digits, separator: ":".into(), period: String::new(), is_period_left: false };
        Self::read(&written, locale).unwrap_or(plain)
    }

    /// Takes a time such as "1:47 PM" apart.
    fn read(written: &str, locale: &Locale) -> Option<Self> {
        let (before, rest) = written.split_at(written.find(char::is_numeric)?);
        let (hour, rest) = rest.split_at(rest.find(|c: char| !c.is_numeric())?);
        let (separator, rest) = rest.split_at(rest.find(char::is_numeric)?);
        let after = rest.trim_start_matches(char::is_numeric).trim();
        let value = |glyph: char| (0..10).find(|digit| locale.number(*digit as f64, None).starts_with(glyph));
        let mut values = hour.chars().rev().map(value);
        let (ones, tens, before) = (values.next()??, values.next().flatten(), before.trim());
        let period = if before.is_empty() { after } else { before };
        Some(Self {
            digits: [tens, Some(ones)],
            separator: separator.trim().into(),
            period: period.into(),
            is_period_left: before.is_empty() == is_right_to_left(period),
        })
    }
}
