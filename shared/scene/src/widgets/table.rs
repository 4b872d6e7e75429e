//! The table widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Align, Look, WidgetConfig,
    cells::{self, Cell, Filter, MAX_CELL},
};
use crate::{DateStyle, Fault, data::Data};

const MAX_ROWS: usize = 200;
const MAX_COLUMNS: usize = 12;
/// More columns than this are hard to read, so they have to be asked for.
const MAX_GUESSED: usize = 6;

/// A table or a list, from a data source or written in. Rows that do not fit take turns as pages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Table {
    /// Shown above the rows.
    #[schemars(title = "Title", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The key of a data source, perhaps with a path to a list, such as `shop.stock`. It replaces `rows`.
    #[schemars(title = "Source", length(max = 300))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// With a source, the columns to show, or else its first six. With `rows`, the names of their cells in order.
    #[schemars(title = "Columns", length(max = MAX_COLUMNS))]
    #[serde(default)]
    pub columns: Vec<Column>,
    /// Each row is a list of cells, or just a text for a list of one column.
    #[schemars(title = "Rows", length(max = MAX_ROWS))]
    #[serde(default)]
    pub rows: Vec<Row>,
    /// Keeps only some rows.
    #[schemars(title = "Filter")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<Filter>,
    /// Orders the rows. Left out, they stay in their order.
    #[schemars(title = "Sort")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sort: Option<Sort>,
    /// The most rows shown, after the filter and the sort.
    #[schemars(title = "Most rows", range(min = 1, max = MAX_ROWS))]
    #[serde(default = "max_rows")]
    pub max_rows: usize,
    /// Whether the columns' headings show. Left out, they do where there are several.
    #[schemars(title = "Header")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub show_header: Option<bool>,
    /// What parts the rows.
    #[schemars(title = "Lines")]
    #[serde(default)]
    pub lines: Lines,
    /// Size in canvas pixels. Left out, a size that suits the frame is chosen.
    #[schemars(title = "Size", range(min = 1, max = 8192))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub font_size: Option<f32>,
    /// How long each page shows.
    #[schemars(title = "Seconds per page", range(min = 1, max = 3600))]
    #[serde(default = "cells::seconds_per_page")]
    pub seconds_per_page: f32,
    /// Shown when there is no row.
    #[schemars(title = "Text when empty", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub empty_text: Option<String>,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

/// A column and how it is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Column {
    /// Its name in the source, in any letter case.
    #[schemars(title = "Name", length(max = 200))]
    pub name: String,
    /// What the header says. Left out, the name.
    #[schemars(title = "Heading", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    /// Left out, numbers lie at the right and text at the start.
    #[schemars(title = "Alignment")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub align: Option<Align>,
    /// The decimals of its numbers. Left out, as many as any has, up to three.
    #[schemars(title = "Decimals", range(max = 6))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
    /// Goes before each number, such as "$".
    #[schemars(title = "Prefix", length(max = 20))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    /// Goes after each number, such as " kg".
    #[schemars(title = "Suffix", length(max = 20))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suffix: String,
    /// How ISO 8601 dates are written. Left out, `medium`, with the time if they have one.
    #[schemars(title = "Date style")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date_style: Option<DateStyle>,
    /// Leaves values as they are, as phone and article numbers need.
    #[schemars(title = "Plain")]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plain: bool,
}

/// A row's cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Row {
    /// One for each column.
    Cells(#[schemars(length(max = MAX_COLUMNS))] Vec<Cell>),
    /// An entry of a list.
    Entry(#[schemars(length(max = MAX_CELL))] String),
}

/// Orders rows by a column: numbers by size, then text by its letters, then empty cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sort {
    /// The column's name, in any letter case.
    #[schemars(title = "Column", length(max = 200))]
    pub column: String,
    /// Puts the largest first.
    #[schemars(title = "Descending")]
    #[serde(default)]
    pub descending: bool,
}

crate::schema::choices! {
    /// What parts a table's rows.
    #[derive(Default)]
    Lines { #[default] Rules, Stripes, None }
}

fn max_rows() -> usize {
    MAX_ROWS
}

impl Row {
    fn cell(&self, index: usize) -> Cell {
        match self {
            Self::Cells(cells) => cells.get(index).cloned().unwrap_or(Cell::EMPTY),
            Self::Entry(text) if index == 0 => Cell::Text(text.clone()),
            Self::Entry(_) => Cell::EMPTY,
        }
    }
}

impl Sort {
    fn apply<T>(&self, rows: &mut Vec<T>, cell: impl Fn(&T) -> Cell) {
        let mut keyed: Vec<_> = rows.drain(..).map(|row| (cell(&row), row)).collect();
        keyed.sort_by(|(a, _), (b, _)| {
            a.is_empty().cmp(&b.is_empty()).then_with(|| if self.descending { b.order(a) } else { a.order(b) })
        });
        rows.extend(keyed.into_iter().map(|(_, row)| row));
    }
}

impl Table {
    /// The rows to show, filtered and sorted, each with a cell for every column.
    pub fn shown(&self) -> Vec<Vec<Cell>> {
        let mut rows: Vec<_> = self.rows.iter().collect();
        if let Some(Filter { column, equals }) = &self.filter
            && let Ok(index) = self.position(column)
        {
            rows.retain(|row| row.cell(index).order(equals).is_eq());
        }
        if let Some(sort) = &self.sort
            && let Ok(index) = self.position(&sort.column)
        {
            sort.apply(&mut rows, |row| row.cell(index));
        }
        let lengths = rows.iter().map(|row| if let Row::Cells(cells) = row { cells.len() } else { 1 });
        let width = lengths.fold(self.columns.len(), usize::max);
        let rows = rows.iter().map(|row| (0..width).map(|index| row.cell(index)).collect::<Vec<_>>());
        rows.filter(|cells| !cells.iter().all(Cell::is_empty)).take(self.max_rows).collect()
    }

    fn position(&self, name: &str) -> Result<usize, String> {
        cells::position(name, &self.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>())
    }
}

impl Column {
    /// Keeps the decimals that its cells were written with. One code among them, such as 007, makes all of them codes.
    fn follow<'a>(&mut self, mut texts: impl Iterator<Item = &'a str> + Clone) {
        let fractions = texts.clone().filter(|text| cells::amount(text).is_some()).filter_map(|it| it.split_once('.'));
        self.decimals = self.decimals.or(fractions.map(|(_, fraction)| fraction.len().min(3) as u8).max());
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        self.plain |= texts.any(|text| is_digits(text) && cells::amount(text).is_none());
    }
}

impl WidgetConfig for Table {
    const NAME: &'static str = "Table or list";
    const APP_ID: &'static str = "table";

    fn variants() -> Vec<(&'static str, Value)> {
        vec![
            (
                "Directory",
                json!({ "title": "Directory", "columns": [{ "name": "Company" }, { "name": "Floor" }, { "name": "Room" }],
                "rows": [["Alder & Finch Architects", "Ground", 12], ["Brightwater Dental", "First", 104],
                ["Kite Software", "Second", 210], ["Meridian Travel", "Second", 218], ["Oakline Legal", "Third", 301]] }),
            ),
            (
                "Ranking",
                json!({ "title": "Top shops", "lines": "stripes", "backgroundColor": "#0f172a", "cornerRadius": 24,
                "columns": [{ "name": "Shop" }, { "name": "Sales", "prefix": "$" }, { "name": "Growth", "suffix": "%" }],
                "rows": [["Harbour", 48200, 4.5], ["Old Town", 61950, 12], ["Airport", 39400, -1.2], ["Station", 52730, 7.8]],
                "sort": { "column": "Sales", "descending": true } }),
            ),
            (
                "List",
                json!({ "title": "Before you swim", "lines": "none",
                "rows": ["Shower first", "Leave shoes in the lockers", "Keep children in sight", "No glass by the pool"] }),
            ),
        ]
    }

    fn look(&self) -> Option<&Look> {
        Some(&self.look)
    }

    fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    fn fault(&self) -> Option<Fault> {
        let names =
            [("filter", self.filter.as_ref().map(|it| &it.column)), ("sort", self.sort.as_ref().map(|it| &it.column))];
        names.into_iter().filter(|_| self.source.is_none()).find_map(|(field, name)| {
            let hint = self.position(name?).err()?;
            let message = format!("`{field}` names a column that is not in `columns`.");
            Some(Fault { pointer: format!("/{field}/column"), message, hint })
        })
    }

    fn fill(&mut self, data: &Data) -> Result<(), String> {
        let table = cells::table_of(data)?;
        let mut rows = table.passing(self.filter.as_ref())?;
        if let Some(sort) = &self.sort {
            let column = table.named(&sort.column)?;
            sort.apply(&mut rows, |row| Cell::of(row.get(column)));
        }
        if self.columns.is_empty() {
            // The filter's column would say the same in every row.
            let filtered = self.filter.as_ref().and_then(|filter| table.named(&filter.column).ok());
            let is_telling = |name: &&String| {
                (Some(name.as_str()) != filtered || table.columns.len() == 1)
                    && rows.iter().any(|row| !Cell::of(row.get(*name)).is_empty())
            };
            let guessed = table.columns.iter().filter(is_telling).take(MAX_GUESSED);
            self.columns = guessed.map(|name| Column { name: name.clone(), ..Column::default() }).collect();
        }
        let names = self.columns.iter().map(|column| table.named(&column.name)).collect::<Result<Vec<_>, _>>()?;
        let names: Vec<_> = names.into_iter().map(str::to_owned).collect();
        for (column, name) in self.columns.iter_mut().zip(&names) {
            column.follow(rows.iter().filter_map(|row| row.get(name)?.as_str()));
        }
        let cell = |row: &cells::Record, (column, name): (&Column, &String)| match row.get(name) {
            Some(Value::String(text)) if column.plain => Cell::Text(cells::cut(text, MAX_CELL)),
            value => Cell::of(value),
        };
        let rows = rows.iter().map(|row| self.columns.iter().zip(&names).map(|it| cell(row, it)).collect::<Vec<_>>());
        self.rows =
            rows.filter(|cells| !cells.iter().all(Cell::is_empty)).take(self.max_rows).map(Row::Cells).collect();
        // They are done, and may name columns that are not kept.
        (self.filter, self.sort) = (None, None);
        Ok(())
    }
}
