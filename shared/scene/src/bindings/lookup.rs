//! Follows a path through a source's data.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{Miss, excerpt, one_of};
use crate::data::{Data, Table};

type Record = Map<String, Value>;

/// One step of a path, with the display's own values put in.
pub(super) struct Choice<'a> {
    pub column: Option<&'a str>,
    pub wanted: Wanted,
}

pub(super) enum Wanted {
    /// Digits among these count rows.
    Written(String),
    Exactly(String),
    /// It depends on the display, and there is none: the first stands in.
    Any,
}

enum Node<'a> {
    Value(&'a Value),
    Count(usize),
    Record(&'a Record, &'a [String]),
    /// `columns` is empty where the rows do not come from a spreadsheet.
    Rows {
        rows: Vec<&'a Record>,
        columns: &'a [String],
        is_chosen: bool,
    },
}

/// The one value that a path leads to.
pub(super) fn text(data: &Data, path: &[Choice<'_>]) -> Result<String, Miss> {
    let text = follow(data, path, |node| match node {
        Node::Value(value) => Ok(written(value)),
        Node::Count(count) => Ok(count.to_string()),
        Node::Record(row, [_, only]) => Ok(row.get(only).map(written).unwrap_or_default()),
        Node::Record(row, columns) => {
            let hint = format!("Add a name, as in .{}.", names(&[row], columns).last().unwrap_or(&"price"));
            Err(Miss::new("it names several values", hint))
        }
        Node::Rows { .. } => Err(Miss::new("it names a list", "Add a row and a column, as in .1.price.")),
    })?;
    Some(text).filter(|text| !text.trim().is_empty()).ok_or_else(Miss::empty)
}

/// The part of some data that a path leads to. Chosen stories and events stay what they are.
pub(super) fn part(data: &Data, path: &[Choice<'_>]) -> Result<Data, Miss> {
    fn listed<T: DeserializeOwned>(rows: &[&Record]) -> Option<Vec<T>> {
        serde_json::from_value(json!(rows)).ok()
    }
    let list = |rows: &[&Record], columns: &[String]| {
        let same = match data {
            Data::Stories(_) => listed(rows).map(Data::Stories),
            Data::Events(_) => listed(rows).map(Data::Events),
            _ => None,
        };
        same.unwrap_or_else(|| Data::Table(table(rows, columns)))
    };
    follow(data, path, |node| {
        Ok(match node {
            Node::Value(value) => Data::Json(value.clone()),
            Node::Count(count) => Data::Json(count.into()),
            Node::Record(row, []) if matches!(data, Data::Json(_)) => Data::Json(row.clone().into()),
            Node::Record(row, columns) => list(&[row], columns),
            Node::Rows { rows, columns, .. } => list(&rows, columns),
        })
    })
}

fn follow<T>(data: &Data, path: &[Choice<'_>], end: impl FnOnce(Node<'_>) -> Result<T, Miss>) -> Result<T, Miss> {
    let tree = match data {
        Data::Stories(stories) => json!(stories),
        Data::Events(events) => json!(events),
        Data::Weather(forecast) => json!(forecast),
        Data::Table(_) | Data::Json(_) => Value::Null,
    };
    let root = match data {
        Data::Table(Table { columns, rows }) => Node::Rows { rows: rows.iter().collect(), columns, is_chosen: false },
        Data::Json(value) => Node::of(value),
        _ => Node::of(&tree),
    };
    end(path.iter().try_fold(root, Node::step)?)
}

impl<'a> Node<'a> {
    fn of(value: &'a Value) -> Self {
        match value {
            Value::Object(record) => Self::Record(record, &[]),
            Value::Array(items) if items.iter().all(Value::is_object) => {
                Self::Rows { rows: items.iter().filter_map(Value::as_object).collect(), columns: &[], is_chosen: false }
            }
            _ => Self::Value(value),
        }
    }

    fn step(self, choice: &Choice<'_>) -> Result<Self, Miss> {
        let Choice { column, wanted } = choice;
        match (self, column) {
            (Self::Rows { rows, columns, .. }, Some(column)) if !rows.is_empty() => {
                let column = name_among(column, &names(&rows, columns))?;
                Ok(Self::Rows { rows: rows_with(&rows, column, wanted), columns, is_chosen: true })
            }
            (none @ Self::Rows { .. }, Some(_)) => Ok(none),
            (_, Some(_)) => Err(Miss::new("only a list has rows to choose from", "Leave out the part in brackets.")),
            (Self::Rows { rows, columns, is_chosen }, None) => Self::within(&rows, columns, is_chosen, wanted),
            (Self::Record(record, columns), None) => {
                let names = names(&[record], columns);
                let name =
                    wanted.text().map_or(names.first().copied().ok_or_else(Miss::empty), |it| name_among(it, &names));
                record.get(name?).map(Self::of).ok_or_else(Miss::empty)
            }
            (Self::Value(Value::Array(items)), None) if wanted.is("count") => Ok(Self::Count(items.len())),
            (Self::Value(Value::Array(items)), None) if let Some(number) = wanted.number() => {
                numbered(items, number).map(Self::of)
            }
            _ => {
                let cause = format!("a single value has no {}", excerpt(wanted.text().unwrap_or("parts")));
                Err(Miss::new(cause, "End the path before that."))
            }
        }
    }

    /// A row by its number or its first cell, else a cell of the first row.
    fn within(rows: &[&'a Record], columns: &'a [String], is_chosen: bool, wanted: &Wanted) -> Result<Self, Miss> {
        if let Some(number) = wanted.number() {
            return numbered(rows, number).map(|row| Self::Record(row, columns));
        }
        let names = names(rows, columns);
        let by_cell = || Some(Self::Record(rows_with(rows, names.first()?, wanted).first()?, columns));
        let column = wanted.text().and_then(|name| name_among(name, &names).ok());
        let by_column =
            || rows.first().zip(column).map(|(row, column)| Self::of(row.get(column).unwrap_or(&Value::Null)));
        let found = if is_chosen { by_column().or_else(by_cell) } else { by_cell().or_else(by_column) };
        found.or_else(|| wanted.is("count").then_some(Self::Count(rows.len()))).ok_or_else(|| {
            let (Some(name), Some(first), false) = (wanted.text(), names.first(), rows.is_empty()) else {
                return Miss::new("no row matches", "Add a row for it, or a default, as in | default:closed.");
            };
            let cells: Vec<_> = rows.iter().filter_map(|row| row.get(*first).map(written)).collect();
            let known = cells.iter().map(String::as_str).filter(|_| !is_chosen).chain(names.iter().copied());
            Miss::new(format!("there is no row or column {}", excerpt(name)), one_of(name, known))
        })
    }
}

impl Wanted {
    fn text(&self) -> Option<&str> {
        let (Self::Written(text) | Self::Exactly(text)) = self else { return None };
        Some(text)
    }

    fn is(&self, word: &str) -> bool {
        matches!(self, Self::Written(text) if text.eq_ignore_ascii_case(word))
    }

    /// With a leading zero, digits are a code.
    fn number(&self) -> Option<usize> {
        let Self::Written(text) = self else { return None };
        text.parse().ok().filter(|number: &usize| number.to_string() == *text)
    }
}

fn numbered<T>(items: &[T], number: usize) -> Result<&T, Miss> {
    items.get(number.wrapping_sub(1)).ok_or_else(|| {
        let hint = "Rows count from 1. To find one by a number in its first column, put that in quotes.";
        Miss::new(format!("there is no row {number} among {}", items.len()), hint)
    })
}

fn names<'a>(rows: &[&'a Record], columns: &'a [String]) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    let own = rows.iter().filter(|_| columns.is_empty()).flat_map(|row| row.keys());
    columns.iter().chain(own).map(String::as_str).filter(|name| seen.insert(*name)).collect()
}

/// Letter case, spaces, hyphens and underscores count only where they tell two names apart.
pub(super) fn name_among<'a>(wanted: &str, names: &[&'a str]) -> Result<&'a str, Miss> {
    let letters = |name| folded(name).filter(|letter| *letter != ' ');
    let exact = names.iter().find(|name| **name == wanted);
    let found = exact.or_else(|| names.iter().find(|name| letters(name).eq(letters(wanted))));
    found
        .copied()
        .ok_or_else(|| Miss::new(format!("there is no {}", excerpt(wanted)), one_of(wanted, names.iter().copied())))
}

fn folded(text: &str) -> impl Iterator<Item = char> {
    let plain = |letter: char| if letter.is_whitespace() || matches!(letter, '_' | '-') { ' ' } else { letter };
    text.trim().chars().flat_map(char::to_lowercase).map(plain)
}

fn rows_with<'a>(rows: &[&'a Record], column: &str, wanted: &Wanted) -> Vec<&'a Record> {
    let first = || rows.iter().find_map(|row| row.get(column)).map(written).unwrap_or_default();
    let wanted = wanted.text().map_or_else(first, str::to_owned);
    let has_it = |row: &&Record| match row.get(column) {
        Some(Value::String(text)) => folded(text).eq(folded(&wanted)),
        cell => written(cell.unwrap_or(&Value::Null)).eq_ignore_ascii_case(&wanted),
    };
    rows.iter().copied().filter(has_it).collect()
}

/// A value as text. A list of single values is joined.
fn written(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null | Value::Object(_) => String::new(),
        Value::Array(items) => items.iter().map(written).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(", "),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        _ => value.to_string(),
    }
}

/// What lies within a row's objects gets columns such as `price.amount`.
fn table(rows: &[&Record], columns: &[String]) -> Table {
    fn flatten(record: &Record, prefix: &str, into: &mut Record) {
        for (name, value) in record {
            let name = format!("{prefix}{name}");
            match value {
                Value::Null => {}
                Value::Object(inner) => flatten(inner, &format!("{name}."), into),
                Value::Array(_) => drop(into.insert(name, written(value).into())),
                _ => drop(into.insert(name, value.clone())),
            }
        }
    }
    let flat = |row: &&Record| {
        let mut flat = Record::new();
        flatten(row, "", &mut flat);
        flat
    };
    let rows: Vec<_> = rows.iter().map(flat).collect();
    Table { columns: names(&Vec::from_iter(&rows), columns).into_iter().map(Into::into).collect(), rows }
}
