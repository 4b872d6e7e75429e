//! Reports as CSV files that a spreadsheet opens as they are meant.

use crate::{
    error::{Error, Kind, Result},
    operation::Spreadsheet,
};

/// Tells Excel that the file is UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";
const MAX_ROWS: usize = 250_000;

/// Fails if a file cannot have this many rows.
pub fn check_length(rows: usize) -> Result<()> {
    let message = format!("An export has at most {MAX_ROWS} rows, and this one would have {rows}.");
    let refusal = || Kind::TooLarge.because(message, "Ask for it in parts, such as a location at a time.");
    (rows <= MAX_ROWS).then_some(()).ok_or_else(refusal)
}

/// No number in a report is negative, so every cell is guarded alike.
pub fn write(name: &str, headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Result<Spreadsheet> {
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::from(BYTE_ORDER_MARK));
    writer.write_record(headings).map_err(Error::internal)?;
    for row in rows {
        writer.write_record(row.iter().map(|cell| as_text(cell))).map_err(Error::internal)?;
    }
    let csv = String::from_utf8(writer.into_inner().map_err(Error::internal)?).map_err(Error::internal)?;
    Ok(Spreadsheet { name: format!("{name}.csv"), csv })
}

/// Puts an apostrophe before whatever could begin a formula. Where lists are parted by semicolons, a spreadsheet
/// ignores the quotes of a file with commas and begins a cell after each semicolon too.
fn as_text(cell: &str) -> String {
    let (mut text, mut is_at_start) = (String::new(), true);
    for letter in cell.chars() {
        if is_at_start && matches!(letter, '=' | '+' | '-' | '@' | '＝' | '＋' | '－' | '＠') {
            text.push('\'');
        }
        is_at_start =
            letter == ';' || letter.is_control() || (is_at_start && (letter.is_whitespace() || letter == '"'));
        text.push(letter);
    }
    text
}
