//! Paints the weather widget.

use jiff::{ToSpan, civil::Date};
use placard_scene::{
    Color, DateStyle, Rect,
    widgets::{Align, Outlook, Sky, TemperatureUnit, Weather},
    words::Word,
};

use super::{
    list::List,
    pen::{LINE, Pen, Style, dotted},
};
use crate::paint::{
    Painted, Surface,
    parts::{self, Part},
    sheet::Sheet,
};

/// How long a measurement counts as the present.
const CURRENT_MS: i64 = 3 * 3_600_000;
/// For the sun, on a dark ground and on a light one.
const AMBERS: [Color; 2] = [Color([251, 191, 36, 255]), Color([217, 119, 6, 255])];

/// What stands large: the present, or else today's forecast.
struct Headline {
    icon: (&'static str, Color),
    figure: String,
    caption: String,
}

struct Board<'a> {
    weather: &'a Weather,
    pen: &'a Pen<'a>,
}

pub(in crate::paint) fn paint(weather: &Weather, surface: &Surface<'_>) -> Painted {
    let sheet = Sheet::new(&weather.look, surface);
    let pen = Pen::new(&sheet, surface, weather.time_zone.as_ref());
    let board = Board { weather, pen: &pen };
    // With no time of its own, a measurement belongs to the forecast's first day.
    let first_day_ends = || Some(pen.days_after(weather.forecast.first()?.date?, 1));
    let observed_ms = weather.now.as_ref().and_then(|now| now.observed_at).map(|time| time.as_millisecond());
    let stale_ms = observed_ms.map(|time_ms| time_ms + CURRENT_MS).or_else(first_day_ends).unwrap_or(i64::MAX);
    let plan = |at_ms| {
        let today = pen.day_of(at_ms);
        let (is_current, midnight_ms) = (at_ms < stale_ms, pen.days_after(today, 1));
        (
            pen.finish(board.lay_out(today, is_current)),
            Some(if is_current { midnight_ms.min(stale_ms) } else { midnight_ms }),
        )
    };
    sheet.under(|surface| parts::over_time(surface, plan))
}

impl Board<'_> {
    fn lay_out(&self, today: Date, is_current: bool) -> Vec<Part> {
        let (weather, pen, room) = (self.weather, self.pen, self.pen.sheet.room);
        let dated = weather.forecast.iter().scan(today, |next, outlook| {
            let day = outlook.date.unwrap_or(*next);
            *next = day.saturating_add(1.day());
            Some((day, outlook))
        });
        let mut days: Vec<_> = dated.filter(|(day, _)| *day >= today).collect();
        days.sort_by_key(|(day, _)| *day);
        let words = |sky: Option<Sky>| sky.map_or("", |sky| described(sky, false).0.text(pen.locale));
        let headline = if let Some(now) = weather.now.as_ref().filter(|_| is_current) {
            let unit = if weather.unit_in(pen.locale) == TemperatureUnit::Celsius { "C" } else { "F" };
            let figure = self.degrees(now.temperature) + unit;
            Headline { icon: self.icon(now.condition, now.is_night), figure, caption: words(now.condition).into() }
        } else if days.is_empty() {
            return List::new(pen, room, None, None).empty("thermometer", weather.place.as_deref().unwrap_or_default());
        } else {
            let (day, it) = days.remove(0);
            let caption = dotted([&*pen.day(day, today, DateStyle::DayMonth), words(it.condition)]);
            let figure = format!("{} / {}", self.degrees(it.high), self.degrees(it.low));
            Headline { icon: self.icon(it.condition, false), figure, caption }
        };
        days.truncate(weather.days.into());

        let (is_strip, is_tall) = (room.w > room.h * 3.5, room.w < room.h * 0.8);
        let top = match () {
            () if is_strip => Rect { w: (room.w * 0.42).min(room.h * 5.5), ..room },
            () if is_tall => Rect { h: (room.h * 0.36).min(room.w * 0.8), ..room },
            () => Rect { h: room.h * 0.5, ..room },
        };
        let gap = room.w.min(room.h) * 0.06;
        let (left, upper) = if is_strip { (top.right() + gap * 3.0, room.y) } else { (room.x, top.bottom() + gap) };
        let rest = Rect::from_edges(left, upper, room.right(), room.bottom());
        let fitting = match () {
            () if is_tall => rest.h / (pen.least * 2.4),
            () if is_strip && rest.h < pen.least * 6.0 => rest.w / (pen.least * 8.0),
            () if rest.h < pen.least * 4.5 => 0.0,
            () => rest.w / (pen.least * 5.0),
        };
        days.truncate(fitting as usize);
        let mut parts = self.headline(if days.is_empty() { room } else { top }, &headline);
        let count = days.len() as f32;
        for (index, (day, outlook)) in days.into_iter().enumerate() {
            let style = if is_tall && rest.w > pen.least * 26.0 { DateStyle::Weekday } else { DateStyle::ShortWeekday };
            let name = if day == today { Word::Today.text(pen.locale).into() } else { pen.date(day, style) };
            if is_tall {
                let height = (rest.h / count).min(rest.w * 0.4);
                self.day_row(&mut parts, Rect { y: rest.y + height * index as f32, h: height, ..rest }, &name, outlook);
            } else {
                let cell = Rect { x: rest.x + rest.w / count * index as f32, w: rest.w / count, ..rest };
                self.day_cell(&mut parts, cell, &name, outlook);
            }
        }
        parts
    }

    /// The icon and the figure, with the place and the caption beside them, or above and below.
    fn headline(&self, frame: Rect, Headline { icon, figure, caption }: &Headline) -> Vec<Part> {
        let (pen, sheet, place) = (self.pen, self.pen.sheet, self.weather.place.as_deref().unwrap_or_default());
        let figure_style = Style::new(100.0, 600, sheet.ink);
        let lines = [(place, Style::new(100.0, 700, sheet.ink)), (caption, Style::new(100.0, 400, sheet.muted))];
        // Widths in the figure's em.
        let pair = 1.35 + pen.width(figure, figure_style) / 100.0;
        let words = lines.iter().map(|(line, style)| pen.width(line, *style) / 100.0 * 0.36).fold(0.0, f32::max);
        let beside = pair + if words > 0.0 { 0.35 + words.min(3.6) } else { 0.0 };
        let count = lines.iter().filter(|(line, _)| !line.is_empty()).count() as f32;
        let size_beside = (frame.w * 0.92 / beside).min(frame.h / LINE);
        let size_stacked = (frame.w * 0.92 / pair).min(frame.h / (LINE + count * 0.5));
        let is_beside = size_beside > size_stacked;
        let size = size_beside.max(size_stacked).min(pen.least * 14.0);
        let line_h = ((size * 0.36).max(pen.least) * LINE).min(frame.h / if is_beside { 2.0 } else { 4.0 });

        let (middle, mut y) = frame.center();
        let x = middle - size * if is_beside { beside } else { pair } / 2.0;
        if !is_beside {
            y += (f32::from(caption.is_empty()) - f32::from(place.is_empty())) * line_h / 2.0;
        }
        let figure_frame = Rect::new(x + size * 1.35, y - size * 0.625, size * (pair - 1.35), size * 1.25);
        let mut parts = vec![
            Part::graphic(Rect::around((x + size * 0.58, y), size * 1.15, size * 1.15), icon.0, icon.1),
            pen.write(figure_frame, figure, Style { size, ..figure_style }),
        ];
        let mut next = y - line_h * count / 2.0;
        for (index, (line, style)) in lines.into_iter().enumerate().filter(|(_, (line, _))| !line.is_empty()) {
            let style = Style { size: line_h / LINE, ..style };
            parts.push(if is_beside {
                next += line_h;
                pen.fit(Rect::from_edges(x + size * (pair + 0.35), next - line_h, frame.right(), next), line, style)
            } else {
                let y = if index == 0 { figure_frame.y - line_h } else { figure_frame.bottom() };
                pen.fit(Rect { y, h: line_h, ..frame }, line, style.aligned(Align::Center))
            });
        }
        parts
    }

    /// A day as a line of a table.
    fn day_row(&self, parts: &mut Vec<Part>, row: Rect, name: &str, outlook: &Outlook) {
        let (pen, sheet) = (self.pen, self.pen.sheet);
        let size = (row.h * 0.36).min(row.w / 13.0).max(pen.least);
        let column = |from_right: f32| Rect { x: row.right() - size * from_right, w: size * 2.6, ..row };
        let (icon, color) = self.icon(outlook.condition, false);
        let (high, low) = (Style::new(size, 700, sheet.ink), Style::new(size, 400, sheet.muted));
        parts.extend([
            Part::panel(Rect { h: (size / 24.0).max(1.0).round(), ..row }, sheet.faint, 0.0),
            pen.fit(Rect { w: row.w - size * 7.2, ..row }, name, Style::new(size, 500, sheet.ink)),
            Part::graphic(
                Rect::around((row.right() - size * 6.2, row.center().1), size * 1.5, size * 1.5),
                icon,
                color,
            ),
            pen.fit(column(5.2), &self.degrees(outlook.high), high.aligned(Align::Right)),
            pen.fit(column(2.6), &self.degrees(outlook.low), low.aligned(Align::Right)),
        ]);
    }

    /// A day as a column, or with its icon at the side where there is no height for that.
    fn day_cell(&self, parts: &mut Vec<Part>, cell: Rect, name: &str, outlook: &Outlook) {
        let (pen, sheet, (middle, y)) = (self.pen, self.pen.sheet, cell.center());
        let (upright, flat) = ((cell.h / 6.0).min(cell.w / 5.6), (cell.h / 2.8).min(cell.w / 8.0));
        let size = upright.max(flat).max(pen.least).min(cell.h / 2.5);
        let (side, text, apart) = if flat > upright {
            (size * 1.9, Rect::around((middle + size * 1.1, y), size * 5.2, size * LINE), size * 0.65)
        } else {
            let side = (cell.h - size * LINE * 2.4).min(size * 2.3);
            (side, Rect::around((middle, y), cell.w, size * LINE), side / 2.0 + size * 0.95)
        };
        let (icon, color) = self.icon(outlook.condition, false);
        let icon_x = if flat > upright { text.x - side * 0.5 } else { middle };
        parts.push(Part::graphic(Rect::around((icon_x, y), side, side), icon, color));
        parts.push(pen.fit(
            text.translated(0.0, -apart),
            name,
            Style::new(size, 500, sheet.ink).aligned(Align::Center),
        ));
        let half = Rect { y: text.y + apart, w: text.w / 2.0 - size * 0.15, ..text };
        let (high, low) = (Style::new(size, 700, sheet.ink).aligned(Align::Right), Style::new(size, 400, sheet.muted));
        parts.push(pen.fit(half, &self.degrees(outlook.high), high));
        parts.push(pen.fit(Rect { x: text.right() - half.w, ..half }, &self.degrees(outlook.low), low));
    }

    fn degrees(&self, celsius: f64) -> String {
        let is_celsius = self.weather.unit_in(self.pen.locale) == TemperatureUnit::Celsius;
        let whole = if is_celsius { celsius } else { celsius * 1.8 + 32.0 }.round();
        // Adding zero turns -0 into 0.
        self.pen.locale.number(whole + 0.0, None) + "°"
    }

    fn icon(&self, sky: Option<Sky>, is_night: bool) -> (&'static str, Color) {
        let (id, sheet) = (sky.map_or("thermometer", |sky| described(sky, is_night).1), self.pen.sheet);
        let is_sunny = matches!(id, "sun" | "cloud-sun") && self.weather.look.accent_color.is_none();
        (id, AMBERS.into_iter().find(|amber| is_sunny && amber.contrast(sheet.paper) >= 3.0).unwrap_or(sheet.accent))
    }
}

/// Its name and its graphic.
fn described(sky: Sky, is_night: bool) -> (Word, &'static str) {
    let either = |day, night| if is_night { night } else { day };
    match sky {
        Sky::Clear => (Word::Clear, either("sun", "moon-star")),
        Sky::MostlyClear => (Word::MostlyClear, either("sun", "moon")),
        Sky::PartlyCloudy => (Word::PartlyCloudy, either("cloud-sun", "cloud-moon")),
        Sky::Overcast => (Word::Overcast, "cloudy"),
        Sky::Fog => (Word::Fog, "cloud-fog"),
        Sky::Drizzle => (Word::Drizzle, "cloud-drizzle"),
        Sky::Rain => (Word::Rain, "cloud-rain"),
        Sky::HeavyRain => (Word::HeavyRain, "cloud-rain-wind"),
        Sky::FreezingRain => (Word::FreezingRain, "cloud-hail"),
        Sky::Showers => (Word::Showers, either("cloud-sun-rain", "cloud-moon-rain")),
        Sky::Snow => (Word::Snow, "cloud-snow"),
        Sky::Thunderstorm => (Word::Thunderstorm, "cloud-lightning"),
    }
}
