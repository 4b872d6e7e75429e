//! Brings the numbers and dates of a CSV column to one spelling. What could mean two things stays as it was written.

use jiff::civil::{Date, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Options;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// Each cell, with its line.
type Column = [(u32, String)];

/// Respells a column, and tells of a doubt that remains.
pub fn settle(name: &str, column: &mut Column, delimiter: u8, options: &Options) -> Option<String> {
    let told = |(line, cell): (u32, String), doubt: &str| {
        format!("\"{cell}\" in line {line} of the column \"{name}\" {doubt}. Until then it stays as it is.")
    };
    if let Some(doubt) = respell(column, [DateOrder::DayFirst, DateOrder::MonthFirst], options.date_order, date) {
        return Some(told(doubt, "may have its day or its month first: give `dateOrder`"));
    }
    // Allergens such as "1,3" are told from prices by a neighbour such as "1,3,7".
    let is_list = |cell: &str| {
        cell.contains(['.', ',']) && cell.chars().all(|it| it.is_ascii_digit() || ".,".contains(it)) && !is_number(cell)
    };
    if column.iter().any(|(_, cell)| is_list(cell)) {
        return None;
    }
    let doubt = respell(column, [Decimal::Point, Decimal::Comma], options.decimal, number)?;
    // Where commas part the cells, a point is no surprise.
    (delimiter != b',' || doubt.1.contains(',')).then(|| told(doubt, "may have decimals or thousands: give `decimal`"))
}

/// Reads each cell in the way that was given, else in the only one that fits it, else as its neighbours must be read.
/// It gives the first cell that is left in doubt.
fn respell<W: Copy>(
    column: &mut Column,
    ways: [W; 2],
    given: Option<W>,
    read: fn(&str, W) -> Option<String>,
) -> Option<(u32, String)> {
    let ways = given.map_or(ways, |given| [given; 2]);
    let readings: Vec<_> = column.iter().map(|(_, cell)| ways.map(|way| read(cell, way))).collect();
    let is_needed = |way: usize| readings.iter().any(|both| both[way].is_some() && both[1 - way].is_none());
    let (needed, mut doubt) = ([is_needed(0), is_needed(1)], None);
    for ((line, cell), both) in column.iter_mut().zip(readings) {
        match both {
            [Some(one), Some(other)] if one != other && needed[0] == needed[1] => {
                doubt.get_or_insert_with(|| (*line, cell.clone()));
            }
            [Some(one), Some(other)] => *cell = if needed[0] { one } else { other },
            [Some(only), None] | [None, Some(only)] => *cell = only,
            [None, None] => {}
        }
    }
    doubt
}

pub fn is_number(text: &str) -> bool {
    let is_whole = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_whole || number(text, Decimal::Point).or_else(|| number(text, Decimal::Comma)).is_some()
}

/// With a decimal point, its own decimals and no grouping. Digits with neither point nor comma may be a code or a
/// telephone number, and are left alone.
fn number(text: &str, decimal: Decimal) -> Option<String> {
    let (mark, grouping) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (sign, digits) = text.strip_prefix(['-', '−']).map_or(("", text), |rest| ("-", rest));
    let (whole, fraction) = digits.split_once(mark).map_or((digits, None), |(whole, fraction)| (whole, Some(fraction)));
    let groups: Vec<_> = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = match groups[..] {
        [first, ref middle @ .., last] => {
            // In India all but the last group have two digits.
            let is_group = |group: &&str| group.len() == 3 || (group.len() == 2 && grouping == ',');
            let is_address = fraction.is_none() && grouping == '.' && middle.len() > 1;
            first.len() <= 3 && !first.starts_with('0') && middle.iter().all(is_group) && last.len() == 3 && !is_address
        }
        _ => true,
    };
    let is_sound = text.contains(['.', ',']) && is_grouped && groups.iter().copied().chain(fraction).all(is_digits);
    is_sound.then(|| format!("{sign}{}{}", groups.concat(), fraction.map(|it| format!(".{it}")).unwrap_or_default()))
}

/// In ISO 8601, with its time of day if it has one.
fn date(text: &str, order: DateOrder) -> Option<String> {
    let spelt = |form| Date::strptime(form, text).ok().filter(|day| day.year() >= 1800);
    if let Some(day) = ["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"].into_iter().find_map(spelt) {
        return Some(day.to_string());
    }
    let (day, clock) = text.split_once(' ').map_or((text, None), |(day, clock)| (day, Some(clock.trim())));
    let mark = day.chars().find(|letter| "./-".contains(*letter))?;
    let [first, second, third] = day.split(mark).collect::<Vec<_>>()[..] else { return None };
    // With a short year, such as 1.2.10, it may as well be a version or a code.
    let is_short = third.len() == 2 && (mark == '/' || (mark == '.' && first.len() == 2 && second.len() == 2));
    let (year, month, day) = match order {
        _ if first.len() == 4 => (first, second, third),
        _ if third.len() != 4 && !is_short => return None,
        DateOrder::MonthFirst if mark != '.' => (third, first, second),
        _ => (third, second, first),
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (2, year) => year + if year < 50 { 2000 } else { 1900 },
        (_, year) => Some(year).filter(|year| (1800..2200).contains(year))?,
    };
    let day = Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()?;
    let Some(clock) = clock else { return Some(day.to_string()) };
    let time = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"]
        .into_iter()
        .find_map(|form| Time::strptime(form, clock).ok())?;
    Some(match (time == Time::midnight(), time.second()) {
        (true, _) => day.to_string(),
        (false, 0) => format!("{day}T{}", time.strftime("%H:%M")),
        (false, _) => format!("{day}T{time}"),
    })
}
