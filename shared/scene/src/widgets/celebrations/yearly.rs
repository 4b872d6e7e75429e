//! Dates that come round each year, read as people write them.

use std::{fmt, sync::LazyLock};

use jiff::{ToSpan, civil::Date};
use serde::{Deserialize, Serialize};

use crate::{DateStyle, Locale, words::LANGUAGES};

/// What address books and spreadsheets put where the year is not known.
const NO_YEARS: [i16; 4] = [0, 1604, 1900, 1904];

/// A day of the year, perhaps with the year in which it was first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Yearly {
    /// Month and day, or the two as they were written if that does not tell which is which.
    numbers: (i8, i8),
    is_as_written: bool,
    pub(super) year: Option<i16>,
}

crate::schema::choices! {
    /// Which comes first in a date such as 03/04.
    DateOrder { DayFirst, MonthFirst }
}

impl Yearly {
    /// Reads `1990-03-14`, `14.3.`, `3/14/90`, `14th of March`, `14. März 1990`, `3月14日` and their like.
    pub(super) fn read(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let date = text.split_once(':').map_or(&*text, |(date, _)| date.trim_end_matches(|c: char| c.is_ascii_digit()));
        let mut digits: Vec<_> = date.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
        if let [run] = digits[..] {
            match run.len() {
                8 => digits = vec![&run[..4], &run[4..6], &run[6..]],
                5 if run == date => return Self::from_serial(run.parse().ok()?),
                _ => {}
            }
        }
        let named = date.rsplit(|c: char| !c.is_alphabetic()).find_map(month_named);
        let is_year_first = digits.first()?.len() == 4 || date.contains(['年', '년']);
        let is_year_last = digits.len() + usize::from(named.is_some()) > 2;
        let year = if is_year_first { Some(digits.remove(0)) } else { digits.pop_if(|_| is_year_last) };
        let year = match year.map(|year| (year.len(), year.parse::<i16>())) {
            Some((2, Ok(year))) => Some(year + if year < 50 { 2000 } else { 1900 }),
            Some((4, Ok(year))) => Some(year).filter(|year| !NO_YEARS.contains(year)),
            Some(_) => return None,
            None => None,
        };
        let numbers = match (named, &digits[..]) {
            (Some(month), [day]) => (month, day.parse().ok()?),
            (None, [first, second]) => (first.parse().ok()?, second.parse().ok()?),
            _ => return None,
        };
        let is_clear = named.is_some() || is_year_first || date.starts_with("--") || date.contains(['月', '월']);
        let yearly = Self { numbers, is_as_written: !is_clear, year };
        yearly.readings().contains(&true).then_some(yearly)
    }

    /// A spreadsheet's count of days, which is what a date becomes when its cell loses its format.
    fn from_serial(days: i32) -> Option<Self> {
        let date = jiff::civil::date(1899, 12, 30).checked_add(days.days()).ok()?;
        Some(Self { numbers: (date.month(), date.day()), is_as_written: false, year: Some(date.year()) })
    }

    /// Whether it is a date with the day first, and with the month first.
    fn readings(self) -> [bool; 2] {
        let (exists, (first, second)) = (|month, day| Date::new(2000, month, day).is_ok(), self.numbers);
        [self.is_as_written && exists(second, first), exists(first, second)]
    }

    /// Whether it could be either of two days.
    pub(super) fn is_ambiguous(self) -> bool {
        self.readings() == [true, true] && self.numbers.0 != self.numbers.1
    }

    /// The order that it was written in, if it can have been written in only one.
    pub(super) fn order(self) -> Option<DateOrder> {
        match self.readings() {
            [true, false] => Some(DateOrder::DayFirst),
            [false, true] if self.is_as_written => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// Its day in a year. Where there is no 29 February, it is the 28th.
    pub(super) fn in_year(self, year: i16, order: DateOrder) -> Option<Date> {
        let (first, second) = self.numbers;
        let is_day_first = self.is_as_written && self.order().unwrap_or(order) == DateOrder::DayFirst;
        let (month, day) = if is_day_first { (second, first) } else { (first, second) };
        Date::new(year, month, day).or_else(|_| Date::new(year, month, day - 1)).ok()
    }
}

impl DateOrder {
    /// The order in which a locale writes. English with no region has both.
    pub(super) fn of(locale: &Locale) -> Option<Self> {
        if locale.language() == "en" && locale.region().is_none() {
            return None;
        }
        let sample = locale.date(jiff::civil::date(2033, 11, 25).into(), DateStyle::Short);
        let [day, month] = [25.0, 11.0].map(|number| sample.find(&locale.number(number, None)));
        Some(if day? < month? { Self::DayFirst } else { Self::MonthFirst })
    }
}

/// The month whose name, in any of the widgets' languages, begins with this word.
fn month_named(word: &str) -> Option<i8> {
    static NAMES: LazyLock<Vec<(String, i8)>> = LazyLock::new(|| {
        let locales = LANGUAGES.iter().filter_map(|language| language.parse::<Locale>().ok());
        let months = |locale: Locale| {
            let name = move |month| locale.date(jiff::civil::date(2000, month, 1).into(), DateStyle::Month);
            (1..=12).map(move |month| (name(month).to_lowercase(), month))
        };
        let others = [("mrz", 3), ("mrt", 3), ("maerz", 3), ("jänner", 1), ("fevrier", 2), ("aout", 8), ("marco", 3)];
        locales.flat_map(months).chain(others.map(|(name, month)| (name.to_owned(), month))).collect()
    });
    word.chars().nth(2)?;
    let mut months = NAMES.iter().filter(|(name, _)| name.starts_with(word)).map(|(_, month)| *month);
    months.next().filter(|first| months.all(|month| month == *first))
}

impl TryFrom<String> for Yearly {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::read(&text).ok_or_else(|| format!("\"{text}\" is no date; write it as 14 March or 2015-03-14"))
    }
}

impl fmt::Display for Yearly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, second) = self.numbers;
        match (self.is_as_written, self.year) {
            (true, Some(year)) => write!(f, "{first:02}/{second:02}/{year:04}"),
            (true, None) => write!(f, "{first:02}/{second:02}"),
            (false, Some(year)) => write!(f, "{year:04}-{first:02}-{second:02}"),
            (false, None) => write!(f, "--{first:02}-{second:02}"),
        }
    }
}

impl From<Yearly> for String {
    fn from(yearly: Yearly) -> Self {
        yearly.to_string()
    }
}
