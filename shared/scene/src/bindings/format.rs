//! The formats that follow a `|`.

use jiff::civil::DateTime;
use serde::Deserialize;
use serde_json::Value;

use super::{Miss, excerpt};
use crate::{DateStyle, Locale, Zone, data::EventTime, suggestion};

const NAMES: &[&str] = &["number", "date", "time", "upper", "lower", "default"];
const STYLES: &str = "full weekday-day-month long medium short day-month weekday short-weekday day month year time";
const MAX_DECIMALS: u8 = 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    /// With no number of decimals, it has those that the value was written with.
    Number(Option<u8>),
    Date(DateStyle),
    Upper,
    Lower,
}

impl Format {
    pub fn parse(name: &str, argument: &str) -> Result<Self, Miss> {
        Ok(match (name, argument) {
            ("number", "") => Self::Number(None),
            ("number", _) => {
                let unfit = || Miss::new(format!("number takes 0 to {MAX_DECIMALS} decimals"), "Write | number:2.");
                Self::Number(Some(argument.parse().ok().filter(|count| *count <= MAX_DECIMALS).ok_or_else(unfit)?))
            }
            ("date", "") => Self::Date(DateStyle::Medium),
            ("date", _) => Self::Date(DateStyle::deserialize(Value::from(argument.to_lowercase())).map_err(|_| {
                let hint = suggestion(argument, &STYLES.split(' ').collect::<Vec<_>>());
                Miss::new(format!("there is no date style {}", excerpt(argument)), hint)
            })?),
            ("time", _) => Self::Date(DateStyle::Time),
            ("upper", _) => Self::Upper,
            ("lower", _) => Self::Lower,
            _ => return Err(Miss::new(format!("there is no format {}", excerpt(name)), suggestion(name, NAMES))),
        })
    }

    /// A value that is no number or date is left as it is, so that "sold out" can stand among prices.
    pub fn apply(self, text: String, locale: &Locale, zone: &Zone) -> String {
        match self {
            Self::Number(decimals) => {
                let written = text.split_once('.').map_or(0, |(_, rest)| rest.len().min(MAX_DECIMALS.into()) as u8);
                let number = text.parse().ok().filter(|number: &f64| number.is_finite());
                number.map_or(text, |number| locale.number(number, decimals.or(Some(written))))
            }
            Self::Date(style) => wall_time(&text, zone).map_or(text, |time| locale.date(time, style)),
            Self::Upper => text.to_uppercase(),
            Self::Lower => text.to_lowercase(),
        }
    }
}

fn wall_time(text: &str, zone: &Zone) -> Option<DateTime> {
    match EventTime::try_from(text.to_owned()).ok().filter(|_| text.contains('-'))? {
        EventTime::At(time) => Some(zone.wall(time.as_millisecond())),
        EventTime::Local(time) => Some(time),
        EventTime::Day(day) => Some(day.into()),
    }
}
