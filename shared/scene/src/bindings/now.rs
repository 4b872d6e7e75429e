//! `{{now.*}}`, the one kind of binding that is left for the painter, so that it stays right offline.

use jiff::{ToSpan, civil::DateTime};

use super::{
    Miss, excerpt,
    format::Format,
    syntax::{Binding, Piece, pieces},
};
use crate::{DateStyle, Locale, Zone, suggestion};

const FIELDS: [(&str, DateStyle); 6] = [
    ("time", DateStyle::Time),
    ("date", DateStyle::Medium),
    ("weekday", DateStyle::Weekday),
    ("day", DateStyle::Day),
    ("month", DateStyle::Month),
    ("year", DateStyle::Year),
];

/// How often a text with `{{now.*}}` in it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tick {
    /// At the start of each minute.
    Minute,
    /// At midnight.
    Day,
}

impl Tick {
    /// How often a text changes, unless it has no `{{now.*}}`.
    pub fn of(text: &str) -> Option<Self> {
        let tick = |piece| match piece {
            Piece::Plain(_) => None,
            Piece::Bound(inner) => {
                parse(inner).map(|(_, style)| if style == DateStyle::Time { Self::Minute } else { Self::Day })
            }
        };
        text.contains("{{").then(|| pieces(text).into_iter().filter_map(tick).min())?
    }

    /// The first change after a time on the wall clock.
    pub fn after(self, time: DateTime) -> DateTime {
        match self {
            Self::Minute => time.date().at(time.hour(), time.minute(), 0, 0).saturating_add(1.minute()),
            Self::Day => time.start_of_day().saturating_add(1.day()),
        }
    }
}

/// A text as it reads at a time on the wall clock. Any other binding that is still in it comes to nothing.
pub fn expand_now(text: &str, time: DateTime, locale: &Locale) -> String {
    let expand = |piece| match piece {
        Piece::Plain(text) => text.to_owned(),
        Piece::Bound(inner) => parse(inner).map_or_else(String::new, |(binding, style)| {
            let cases = binding.formats.into_iter().filter(|format| matches!(format, Format::Upper | Format::Lower));
            cases.fold(locale.date(time, style), |text, case| case.apply(text, locale, &Zone::UTC))
        }),
    };
    pieces(text).into_iter().map(expand).collect()
}

fn parse(inner: &str) -> Option<(Binding<'_>, DateStyle)> {
    let binding = Binding::parse(inner).ok().filter(|binding| binding.path.is_in("now"))?;
    style(&binding).ok().map(|style| (binding, style))
}

pub(super) fn style(binding: &Binding<'_>) -> Result<DateStyle, Miss> {
    let name = binding.path.steps.first().map_or("date", |step| step.word.text());
    let (_, own) = FIELDS.into_iter().find(|(field, _)| field.eq_ignore_ascii_case(name)).ok_or_else(|| {
        Miss::new(format!("now has no {}", excerpt(name)), suggestion(name, &FIELDS.map(|(field, _)| field)))
    })?;
    let given = |format: &Format| if let Format::Date(style) = format { Some(*style) } else { None };
    Ok(binding.formats.iter().find_map(given).unwrap_or(own))
}
