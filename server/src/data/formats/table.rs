//! From a spreadsheet's lines to rows under a header.

use std::collections::BTreeMap;

use placard_scene::data::Table;

use super::{Options, cells, line_of, past_limit, unreadable};
use crate::{
    error::{Error, Result},
    settings::Limits,
};

pub const MAX_COLUMNS: usize = 200;
/// The header lies within this many lines that are not empty.
const OPENING_LINES: usize = 30;
const MAX_NAME_CHARACTERS: usize = 100;

/// The lines that are not empty.
pub struct Grid {
    /// A workbook has none, and its cells need no guessing.
    delimiter: Option<u8>,
    lines: Vec<Line>,
    bytes: u64,
}

struct Line {
    number: u32,
    /// How many cells it was written with.
    width: usize,
    /// Up to the last that is filled.
    cells: Vec<String>,
}

impl Grid {
    pub fn new(delimiter: Option<u8>) -> Self {
        Self { delimiter, lines: Vec::new(), bytes: 0 }
    }

    pub fn add(&mut self, number: u32, mut cells: Vec<String>, limits: &Limits) -> Result<()> {
        let width = cells.len();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        self.bytes += cells.iter().map(|cell| cell.len() as u64).sum::<u64>();
        match () {
            () if cells.is_empty() => {}
            () if cells.len() > MAX_COLUMNS => return Err(past_limit("The table", MAX_COLUMNS, "columns")),
            () if self.lines.len() > limits.max_data_rows + OPENING_LINES => return Err(too_long(limits)),
            () if self.bytes > limits.max_data_bytes => return Err(too_large(limits)),
            () => self.lines.push(Line { number, width, cells }),
        }
        Ok(())
    }
}

fn too_long(limits: &Limits) -> Error {
    past_limit("The table", limits.max_data_rows, "rows")
}

fn too_large(limits: &Limits) -> Error {
    past_limit("The table", limits.max_data_bytes, "bytes")
}

impl Line {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

pub fn of(grid: Grid, options: &Options, limits: &Limits, notes: &mut Vec<String>) -> Result<Table> {
    let Grid { delimiter, mut lines, .. } = grid;
    let index = header_index(&lines, options.header_row)?;
    let header = lines.drain(..=index).next_back().expect("the header is a line");
    if options.header_row.is_none() && header.cells.iter().any(|cell| cells::is_number(cell)) {
        notes
            .push(format!("Line {} has numbers, yet was taken for the header. If it is none, add one.", header.number));
    } else if options.header_row.is_none() && index > 0 {
        notes.push(format!("Line {} was taken for the header. If it is not, give `headerRow`.", header.number));
    }
    lines.retain(|line| line.cells != header.cells);
    if lines.len() > limits.max_data_rows {
        return Err(too_long(limits));
    }
    if let Some((line, delimiter)) = lines.iter().find(|line| line.cells.len() > header.width).zip(delimiter) {
        let (number, count, mark) = (line.number, line.cells.len(), char::from(delimiter));
        let message =
            format!("Line {number} has {count} cells, and the header in line {} has {}.", header.number, header.width);
        return Err(unreadable(
            message,
            format!("Put a cell with {mark:?} in it in double quotes, or give `headerRow`."),
        ));
    }

    let (mut table, mut bytes) = (Table { columns: Vec::new(), rows: vec![Default::default(); lines.len()] }, 0);
    for index in 0..lines.iter().chain([&header]).map(|line| line.cells.len()).max().unwrap_or(0) {
        let take = |line: &mut Line| (line.number, line.cells.get_mut(index).map(std::mem::take).unwrap_or_default());
        let mut column: Vec<_> = lines.iter_mut().map(take).collect();
        let name = match header.cells.get(index).filter(|name| !name.is_empty()) {
            Some(name) => line_of(name, MAX_NAME_CHARACTERS),
            None if column.iter().all(|(_, cell)| cell.is_empty()) => continue,
            None => format!("Column {}", index + 1),
        };
        let mut names = [name.clone()].into_iter().chain((2..).map(|count| format!("{name} {count}")));
        let name = names.find(|name| !table.columns.contains(name)).expect("there is no end of names");
        if let Some(delimiter) = delimiter {
            notes.extend(cells::settle(&name, &mut column, delimiter, options));
        }
        for (row, (_, cell)) in table.rows.iter_mut().zip(column).filter(|(_, (_, cell))| !cell.is_empty()) {
            bytes += (name.len() + cell.len()) as u64;
            row.insert(name.clone(), cell.into());
        }
        if bytes > limits.max_data_bytes {
            return Err(too_large(limits));
        }
        table.columns.push(name);
    }
    Ok(table)
}

/// The first line that reaches as far as most do, and is not mostly empty, as a title is.
fn header_index(lines: &[Line], told: Option<u32>) -> Result<usize> {
    if let Some(told) = told {
        let empty =
            || Error::invalid("headerRow", format!("Line {told} is empty."), "Give the line with the columns' names.");
        return lines.iter().position(|line| line.number == told).ok_or_else(empty);
    }
    let opening = &lines[..lines.len().min(OPENING_LINES)];
    let usual = |measure: fn(&Line) -> usize| {
        let mut counts = BTreeMap::<usize, usize>::new();
        opening.iter().filter(|line| line.filled() > 1).for_each(|line| *counts.entry(measure(line)).or_default() += 1);
        counts.into_iter().max_by_key(|(_, count)| *count).map_or(1, |(value, _)| value)
    };
    let (reach, filled) = (usual(|line| line.cells.len()), usual(Line::filled));
    let is_header = |(index, line): (usize, &Line)| {
        // A line of particulars, such as who made the report, is set off by an empty one and narrower than the next.
        let is_set_off =
            opening.get(index + 1).is_some_and(|next| next.number > line.number + 1 && next.filled() > line.filled());
        let has_corner = line.cells[0].is_empty() && line.filled() + 1 == filled && index == 0;
        line.cells.len() >= reach && (2 * line.filled() > filled || has_corner) && !is_set_off
    };
    let none = || unreadable("The sheet has no rows.", "Check the file, and `sheet`.");
    opening.iter().enumerate().position(is_header).or((!lines.is_empty()).then_some(0)).ok_or_else(none)
}
