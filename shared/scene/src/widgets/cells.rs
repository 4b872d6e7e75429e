//! The values of tables, menus and key figures, and the finding of them in a source's columns.

use std::{borrow::Cow, cmp::Ordering};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    data::{Data, Table},
    suggestion,
};

/// The most characters that a cell shows.
pub(super) const MAX_CELL: usize = 300;

/// A row of a source's table.
pub(super) type Record = Map<String, Value>;

/// A number, text or a truth value. Write "" for none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Cell {
    /// Written in the scene's locale.
    Number(f64),
    /// Shown as it is.
    Text(#[schemars(length(max = MAX_CELL))] String),
    /// A tick, or nothing.
    Flag(bool),
}

/// Keeps only the rows that have one value in one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Filter {
    /// The column's name, in any letter case.
    #[schemars(title = "Column", length(max = 200))]
    pub column: String,
    /// The value to keep, in any letter case.
    #[schemars(title = "Equals")]
    pub equals: Cell,
}

impl Cell {
    pub(super) const EMPTY: Self = Self::Text(String::new());

    /// Lists and objects are no values, and count as empty.
    pub(super) fn of(value: Option<&Value>) -> Self {
        match value {
            Some(Value::Number(number)) => number.as_f64().map_or(Self::EMPTY, Self::Number),
            Some(Value::String(text)) => amount(text).map_or_else(|| Self::Text(cut(text, MAX_CELL)), Self::Number),
            Some(Value::Bool(flag)) => Self::Flag(*flag),
            _ => Self::EMPTY,
        }
    }

    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Text(text) if text.trim().is_empty())
    }

    /// Its number, also where JSON has put that in quotes.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
            Self::Flag(_) => None,
        }
    }

    /// The value with no locale's hand in it.
    pub fn plain(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.trim().into(),
            Self::Flag(flag) => flag.to_string(),
        }
    }

    /// Numbers by size, then text in any letter case.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        match (self.number(), other.number()) {
            (Some(this), Some(that)) => this.total_cmp(&that),
            (None, None) => self.plain().to_lowercase().cmp(&other.plain().to_lowercase()),
            (this, that) => that.is_some().cmp(&this.is_some()),
        }
    }
}

/// The number that a spreadsheet's cell or a till's text holds. A leading zero or many digits make it a code.
pub(super) fn amount(text: &str) -> Option<f64> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let is_code = (whole.len() > 1 && whole.starts_with('0')) || (whole.len() > 9 && fraction.is_empty());
    text.parse().ok().filter(|_| !is_code && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()))
}

/// Text of at most `most` characters.
pub(super) fn cut(text: &str, most: usize) -> String {
    let text = text.trim();
    if text.chars().nth(most).is_none() { text.into() } else { text.chars().take(most - 1).chain(['…']).collect() }
}

/// The text in a row's column, if there is any.
pub(super) fn text_in(row: &Record, column: Option<&str>, most: usize) -> Option<String> {
    let value = row.get(column?)?;
    let text = value.as_str().map_or_else(|| Cell::of(Some(value)).plain(), |text| cut(text, most));
    Some(text).filter(|text| !text.is_empty())
}

/// A source as rows. Single values make the columns `name` and `value`, and a plain list only `value`.
pub(super) fn table_of(data: &Data) -> Result<Cow<'_, Table>, String> {
    let table = |columns: &[&str], rows: Vec<Vec<Value>>| {
        let columns: Vec<String> = columns.iter().map(|name| (*name).into()).collect();
        let rows = rows.into_iter().map(|cells| columns.iter().cloned().zip(cells).collect()).collect();
        Ok(Cow::Owned(Table { columns, rows }))
    };
    let is_nested = |value: &Value| value.is_array() || value.is_object();
    match data {
        Data::Table(table) => Ok(Cow::Borrowed(table)),
        Data::Json(Value::Array(items)) if items.is_empty() => table(&[], Vec::new()),
        Data::Json(Value::Array(items)) if !items.iter().any(is_nested) => {
            table(&["value"], items.iter().map(|item| vec![item.clone()]).collect())
        }
        Data::Json(Value::Object(fields)) => match fields.iter().find(|(_, value)| is_nested(value)) {
            Some((name, _)) => Err(format!("The source is no list. Add the path to one, such as \".{name}\".")),
            None => {
                let rows = fields.iter().map(|(name, value)| vec![name.as_str().into(), value.clone()]);
                table(&["name", "value"], rows.collect())
            }
        },
        other => Err(format!("The source holds {}, and this widget needs a table or a list.", other.in_words())),
    }
}

/// Where a column is among `names`. A failure names the nearest.
pub(super) fn position(wanted: &str, names: &[&str]) -> Result<usize, String> {
    let folded = wanted.trim().to_lowercase();
    let exact = names.iter().position(|name| *name == wanted);
    exact.or_else(|| names.iter().position(|name| name.trim().to_lowercase() == folded)).ok_or_else(|| {
        let hint = if names.is_empty() { "No column has a name.".into() } else { suggestion(wanted, names) };
        format!("There is no column \"{wanted}\". {hint}")
    })
}

/// A name without its case, spaces and signs, for guessing.
pub(super) fn bare(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
}

impl Table {
    /// The column of this name, as the table spells it. An empty JSON list tells no columns, so it has any.
    pub(super) fn named<'a>(&'a self, wanted: &'a str) -> Result<&'a str, String> {
        let names: Vec<_> = self.columns.iter().map(String::as_str).collect();
        if names.is_empty() { Ok(wanted) } else { position(wanted, &names).map(|index| names[index]) }
    }

    /// The column that is named, or else the first of the `usual` ones that the table has.
    pub(super) fn named_or<'a>(&'a self, wanted: Option<&'a str>, usual: &[&str]) -> Result<Option<&'a str>, String> {
        let guess = || usual.iter().find_map(|usual| self.columns.iter().find(|name| bare(name) == *usual));
        wanted.map_or_else(|| Ok(guess().map(String::as_str)), |wanted| self.named(wanted).map(Some))
    }

    /// The columns in which most of what is filled in is a number, or those in which it is not.
    pub(super) fn columns_of(&self, numbers: bool) -> impl Iterator<Item = &str> {
        self.columns.iter().map(String::as_str).filter(move |name| {
            let cells = self.rows.iter().map(|row| Cell::of(row.get(*name))).filter(|cell| !cell.is_empty());
            let (found, all) =
                cells.fold((0, 0), |(found, all), it| (found + usize::from(it.number().is_some()), all + 1));
            all > 0 && (2 * found > all) == numbers
        })
    }

    /// The rows that pass a filter.
    pub(super) fn passing(&self, filter: Option<&Filter>) -> Result<Vec<&Record>, String> {
        let Some(Filter { column, equals }) = filter else { return Ok(self.rows.iter().collect()) };
        let column = self.named(column)?;
        Ok(self.rows.iter().filter(|row| Cell::of(row.get(column)).order(equals).is_eq()).collect())
    }
}

pub(super) fn seconds_per_page() -> f32 {
    10.0
}

pub(super) fn yes() -> bool {
    true
}
