//! CSV, with whichever delimiter it was saved.

use std::collections::HashMap;

use super::{table::Grid, unreadable};
use crate::{error::Result, settings::Limits};

/// Of equally good ones, the last is taken: it is the least likely to stand in a cell.
const DELIMITERS: [u8; 4] = *b"|,;\t";
const SAMPLED_LINES: usize = 100;

pub fn read(text: &str, limits: &Limits) -> Result<Grid> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Excel's own way to name the delimiter.
    let (told, text) = match text.as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, b'\n', ..] => (Some(*delimiter), &text[5..]),
        _ => (None, &*text),
    };
    let text = text.trim_end_matches(['\n', '\u{1a}']);
    let delimiter = told.or_else(|| DELIMITERS.into_iter().max_by_key(|delimiter| fit(text, *delimiter)));
    let delimiter = delimiter.unwrap_or(b',');
    let (mut grid, mut open_since) = (Grid::new(Some(delimiter)), None);
    for record in reader(text, delimiter).records() {
        let record = record.map_err(|error| unreadable(format!("The file is not CSV: {error}."), "Save it again."))?;
        // The reader gives the position at which it began to skip empty lines.
        let (line, at) = record.position().map_or((0, 0), |at| (at.line() as u32, at.byte() as usize));
        let line = line + text.as_bytes()[at..].iter().take_while(|byte| **byte == b'\n').count() as u32;
        open_since = record.iter().next_back().is_some_and(|cell| cell.contains('\n')).then_some(line);
        // `="007"` keeps a spreadsheet from dropping the zeros.
        let plain =
            |cell: &str| cell.strip_prefix("=\"").and_then(|it| it.strip_suffix('"')).unwrap_or(cell).to_owned();
        grid.add(line, record.iter().map(|cell| plain(cell.trim())).collect(), limits)?;
    }
    match open_since.filter(|_| !text.trim_end().ends_with('"')) {
        Some(line) => {
            Err(unreadable(format!("A quotation mark in line {line} is never closed."), "Close it, or double it."))
        }
        None => Ok(grid),
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// How many lines a delimiter parts, and how many of them alike. One that parts few stands in cells.
fn fit(text: &str, delimiter: u8) -> (usize, bool) {
    let mut widths = HashMap::<usize, usize>::new();
    for record in reader(text, delimiter).records().take(SAMPLED_LINES).flatten() {
        *widths.entry(record.len()).or_default() += 1;
    }
    let whole = widths.remove(&1).unwrap_or(0);
    let (parted, alike) = (widths.values().sum::<usize>(), widths.values().copied().max().unwrap_or(0));
    if parted == 0 || (parted == 1 && whole > 1) { (0, delimiter == b',') } else { (parted + alike, true) }
}
