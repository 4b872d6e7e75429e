//! Writes lines, days and times on a sheet. A widget is laid out for each of its changes, so measures are remembered.

use std::{cell::RefCell, collections::HashMap};

use jiff::{
    ToSpan,
    civil::{Date, DateTime},
};
use placard_scene::{
    Color, DateStyle, Locale, Rect, Zone,
    widgets::{Align, Config, Overflow, Text},
    words::Word,
};

use crate::paint::{Surface, parts::Part, sheet::Sheet};

/// The height of a line's frame, in em. It has room for accents and tails.
pub(super) const LINE: f32 = 1.35;
/// More days than `parts::over_time` looks ahead.
pub(super) const DAYS_AHEAD: i32 = 17;
const RIGHT_TO_LEFT: [&str; 6] = ["ar", "he", "fa", "ur", "ps", "yi"];
const DAY_MS: i64 = 86_400_000;

/// How a line is written.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub size: f32,
    pub weight: u16,
    pub color: Color,
    pub align: Align,
}

pub(super) struct Pen<'a> {
    pub sheet: &'a Sheet<'a>,
    pub locale: &'a Locale,
    pub zone: &'a Zone,
    /// The smallest size that reads on this canvas.
    pub least: f32,
    widths: RefCell<HashMap<(String, u16), f32>>,
    dates: RefCell<HashMap<(DateTime, DateStyle), String>>,
}

impl Style {
    pub fn new(size: f32, weight: u16, color: Color) -> Self {
        Self { size, weight, color, align: Align::Left }
    }

    pub fn aligned(self, align: Align) -> Self {
        Self { align, ..self }
    }
}

impl<'a> Pen<'a> {
    pub fn new(sheet: &'a Sheet<'a>, surface: &'a Surface<'a>, zone: Option<&'a Zone>) -> Self {
        let (locale, zone) = (&surface.occasion.locale, zone.unwrap_or(&surface.occasion.zone));
        let least = (surface.canvas.width.max(surface.canvas.height) as f32 / 80.0).ceil();
        Self { sheet, locale, zone, least, widths: RefCell::default(), dates: RefCell::default() }
    }

    /// The width of text on one line, with a little to spare.
    pub fn width(&self, content: &str, style: Style) -> f32 {
        let measure = || self.sheet.measure(&self.text(content, Style { size: 100.0, ..style }), 1e6).0;
        *self.widths.borrow_mut().entry((content.into(), style.weight)).or_insert_with(measure) * style.size / 98.0
    }

    /// Text that ends in an ellipsis if the frame is too small for it.
    pub fn write(&self, frame: Rect, content: &str, style: Style) -> Part {
        Part::text(frame, Text { overflow: Overflow::Ellipsis, ..self.text(content, style) })
    }

    /// A line that is made smaller to fit its frame, for as long as it still reads.
    pub fn fit(&self, frame: Rect, content: &str, style: Style) -> Part {
        self.write(frame, content, self.fitting(frame, content, style))
    }

    /// The style that `fit` writes in.
    pub fn fitting(&self, frame: Rect, content: &str, style: Style) -> Style {
        let size = style.size * (frame.w / self.width(content, style)).min(1.0);
        Style { size: size.max(self.least).min(frame.h / 1.2), ..style }
    }

    fn text(&self, content: &str, style: Style) -> Text {
        let content = content.split(['\n', '\r', '\t']).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ");
        let plain = self.sheet.text(content, style.size.floor().max(1.0));
        // A short word in Han characters does not tell its language.
        let language = matches!(self.locale.language(), "ja" | "zh" | "ko").then(|| self.locale.to_string());
        Text { font_weight: style.weight, color: Some(style.color), align: style.align, language, ..plain }
    }

    /// The parts, mirrored if the locale reads from the right.
    pub fn finish(&self, mut parts: Vec<Part>) -> Vec<Part> {
        let room = self.sheet.room;
        for part in parts.iter_mut().filter(|_| RIGHT_TO_LEFT.contains(&self.locale.language())) {
            part.frame.x = room.x + room.right() - part.frame.right();
            if let Config::Text(Text { align: align @ (Align::Left | Align::Right), .. }) = &mut part.config {
                *align = if *align == Align::Left { Align::Right } else { Align::Left };
            }
        }
        parts
    }

    pub fn day_of(&self, time_ms: i64) -> Date {
        self.zone.wall(time_ms).date()
    }

    /// When the day that lies so many after this one begins.
    pub fn days_after(&self, day: Date, days: i32) -> i64 {
        self.zone.start_of(day.saturating_add(days.days()))
    }

    pub fn time(&self, time_ms: i64) -> String {
        self.written(Date::ZERO.to_datetime(self.zone.wall(time_ms).time()), DateStyle::Time)
    }

    /// "Today", "Tomorrow", or the date in this style.
    pub fn day(&self, day: Date, today: Date, style: DateStyle) -> String {
        match (day - today).get_days() {
            0 => Word::Today.text(self.locale).into(),
            1 => Word::Tomorrow.text(self.locale).into(),
            _ => self.date(day, style),
        }
    }

    pub fn date(&self, day: Date, style: DateStyle) -> String {
        self.written(day.into(), style)
    }

    /// "until 10:30", or the last day if the end is a day or more away.
    pub fn until(&self, from_ms: i64, end_ms: i64) -> String {
        if end_ms - from_ms < DAY_MS {
            return Word::UntilTime.with(self.locale, &self.time(end_ms));
        }
        self.until_day(end_ms)
    }

    /// "until 8 May", for what ends on that day or with it.
    pub fn until_day(&self, end_ms: i64) -> String {
        Word::UntilDay.with(self.locale, &self.date(self.day_of(end_ms - 1), DateStyle::DayMonth))
    }

    fn written(&self, time: DateTime, style: DateStyle) -> String {
        self.dates.borrow_mut().entry((time, style)).or_insert_with(|| self.locale.date(time, style)).clone()
    }
}

/// The parts that are there, with a dot between them.
pub(super) fn dotted<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    parts.into_iter().filter(|part| !part.trim().is_empty()).collect::<Vec<_>>().join(" · ")
}
