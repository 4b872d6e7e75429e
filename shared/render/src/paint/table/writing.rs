//! Writes a column's cells as the locale does.

use placard_scene::{
    DateStyle,
    data::EventTime,
    widgets::{Cell, Column},
};

use crate::paint::Occasion;

/// The texts of one column's cells.
pub(super) fn written(cells: &[&Cell], column: &Column, occasion: &Occasion) -> Vec<String> {
    let numbers = || cells.iter().filter_map(|cell| if let Cell::Number(number) = cell { Some(*number) } else { None });
    let decimals = column.decimals.unwrap_or_else(|| numbers().map(|it| decimals_of(it, 3)).max().unwrap_or(0));
    // Years and room numbers take no separator, and small counts need none.
    let is_ungrouped = column.decimals.is_none()
        && column.prefix.is_empty()
        && numbers().all(|number| number.fract() == 0.0 && (0.0..10_000.0).contains(&number));
    let write = |cell: &&Cell| match cell {
        Cell::Number(number) if column.plain => format!("{}{number}{}", column.prefix, column.suffix),
        Cell::Number(number) => {
            let mut text = signed(*number, decimals, &column.prefix, occasion);
            text.retain(|c| !is_ungrouped || c.is_numeric());
            text + &column.suffix
        }
        Cell::Text(text) if column.plain => text.clone(),
        Cell::Text(text) => date(text, column.date_style, occasion).unwrap_or_else(|| text.clone()),
        Cell::Flag(flag) => (if *flag { "✓" } else { "" }).into(),
    };
    cells.iter().map(write).collect()
}

/// The decimals that a number has once it is rounded to `most`.
pub(in crate::paint) fn decimals_of(number: f64, most: u8) -> u8 {
    let text = format!("{number:.*}", usize::from(most));
    text.split_once('.').map_or(0, |(_, decimals)| decimals.trim_end_matches('0').len() as u8)
}

/// A number whose minus, if rounding leaves it one, comes before its prefix.
pub(in crate::paint) fn signed(number: f64, decimals: u8, prefix: &str, occasion: &Occasion) -> String {
    let is_negative = number * 10_f64.powi(decimals.into()) <= -0.5;
    // The mark keeps the sign at the left of the digits beside right-to-left text.
    let sign = if is_negative { "\u{200e}−" } else { "" };
    format!("{sign}{prefix}{}", occasion.locale.number(number.abs(), Some(decimals)))
}

fn date(text: &str, style: Option<DateStyle>, Occasion { locale, zone, .. }: &Occasion) -> Option<String> {
    // ISO 8601 also allows a run of digits, which is more likely a number.
    let time = EventTime::try_from(Some(text).filter(|text| text.get(4..5) == Some("-"))?.to_owned()).ok()?;
    let wall = match time {
        EventTime::At(_) => zone.wall(time.instant_ms(zone)),
        EventTime::Local(wall) => wall,
        EventTime::Day(day) => day.into(),
    };
    let day = locale.date(wall, style.unwrap_or(DateStyle::Medium));
    let has_time = style.is_none() && !matches!(time, EventTime::Day(_));
    Some(if has_time { format!("{day} {}", locale.date(wall, DateStyle::Time)) } else { day })
}
