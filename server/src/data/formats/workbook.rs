//! One sheet of an XLSX workbook, with each cell as the text that it stands for.

use std::{
    fmt::Display,
    io::{self, Cursor, Read},
};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use super::{
    past_limit,
    table::{Grid, MAX_COLUMNS},
    unreadable,
};
use crate::{
    error::{Error, Result},
    settings::Limits,
};

/// How many times the largest file a workbook may unpack to.
const GROWTH: u64 = 5;

pub fn read(bytes: &[u8], wanted: Option<&str>, limits: &Limits) -> Result<Grid> {
    measure(bytes, GROWTH * limits.max_data_bytes)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let found = sheets.clone().find(|sheet| match wanted {
        Some(wanted) => sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase(),
        None => sheet.visible == SheetVisible::Visible,
    });
    let Some(name) = found.map(|sheet| sheet.name.clone()) else {
        let names: Vec<_> = sheets.map(|sheet| sheet.name.as_str()).take(20).collect();
        let hint = placard_scene::suggestion(wanted.unwrap_or_default(), &names);
        return Err(Error::invalid("sheet", "The workbook has no such sheet.", hint));
    };
    // Cell by cell, as one cell in a far corner would make a range of billions.
    let mut reader = book.worksheet_cells_reader(&name).map_err(damaged)?;
    let (mut grid, mut line, mut cells) = (Grid::new(None), 0, Vec::new());
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        let text = written(cell.get_value(), format.map_or("", |format| &format.format_code));
        let (row, column) = cell.get_position();
        if text.is_empty() {
            continue;
        }
        if row != line {
            grid.add(line.saturating_add(1), std::mem::take(&mut cells), limits)?;
        }
        let column = (column as usize).min(MAX_COLUMNS);
        cells.resize(cells.len().max(column + 1), String::new());
        (line, cells[column]) = (row, text);
    }
    grid.add(line.saturating_add(1), cells, limits).map(|()| grid)
}

/// Unpacks it into nothing, since the sizes that an archive declares need not be true.
fn measure(bytes: &[u8], limit: u64) -> Result<()> {
    let (mut archive, mut size) = (zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?, 0);
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?.take(limit + 1 - size);
        size += io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        if size > limit {
            return Err(past_limit("Unpacked, the workbook", limit, "bytes"));
        }
    }
    Ok(())
}

fn damaged(cause: impl Display) -> Error {
    let message = format!("The file is no whole XLSX workbook: {}.", super::line_of(&cause.to_string(), 200));
    unreadable(message, "Save it again, as XLSX or CSV.")
}

fn written(cell: &DataRef<'_>, format: &str) -> String {
    match cell {
        DataRef::Int(value) => number(*value as f64, format),
        DataRef::Float(value) => number(*value, format),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.trim().into(),
        DataRef::SharedString(text) => text.trim().into(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::DateTime(time) => moment(time),
        // Passers-by have no use for #N/A.
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}

/// With the decimals, leading zeros and per cent that its format shows, and with no currency or grouping.
fn number(value: f64, format: &str) -> String {
    let unquoted = format.split(';').next().unwrap_or_default().split(['"', '[', ']']).step_by(2).collect::<String>();
    let (whole, fraction) = unquoted.split_once('.').unwrap_or((&unquoted, ""));
    let (value, unit) = if unquoted.contains('%') { (value * 100.0, "%") } else { (value, "") };
    // A spreadsheet keeps 15 digits, and the rest is the noise of its arithmetic.
    let tidy = |value: f64| format!("{value:.14e}").parse().unwrap_or(value);
    if !unquoted.contains('0') || fraction.starts_with('#') || unquoted.contains(['E', '/']) {
        return format!("{}{unit}", tidy(value));
    }
    let (digits, decimals) = (whole.matches('0').count().min(20), fraction.matches('0').count().min(15));
    let (scale, width) = (10_f64.powi(decimals as i32), digits + decimals + usize::from(decimals > 0));
    format!("{:0width$.decimals$}{unit}", f64::round(tidy(value * scale)) / scale)
}

fn moment(time: &ExcelDateTime) -> String {
    let minutes = (time.as_f64() * 1440.0).round() as i64;
    if time.is_duration() || time.as_f64() < 1.0 {
        return format!("{:02}:{:02}", minutes / 60, minutes % 60);
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, ..) => format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}"),
    }
}
