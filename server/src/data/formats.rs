//! From a file's bytes to a source's values. No I/O.

mod calendar;
mod cells;
mod delimited;
mod feed;
mod table;
pub mod weather;
mod workbook;

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use placard_scene::data::Data;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SourceKind;
use crate::{
    clock::Time,
    error::{Error, Kind, Result},
    settings::Limits,
};

/// What settles the doubts that a file may leave.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    /// A workbook's sheet, by name. Left out, the first.
    #[schemars(length(max = 100))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// The line with the columns' names, from 1. Left out, it is found.
    #[schemars(range(min = 1))]
    #[serde(skip_serializing_if = "Option::is_none")]
    header_row: Option<u32>,
    /// The decimal mark in a CSV file. Left out, each column shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    decimal: Option<cells::Decimal>,
    /// How 01/02/2030 is read in a CSV file. Left out, each column shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    date_order: Option<cells::DateOrder>,
    /// That of a text file which is not Unicode, such as `windows-1251`.
    #[schemars(length(max = 40))]
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<String>,
}

/// A file's values, and what was assumed in reading them.
pub struct Reading {
    pub kind: SourceKind,
    pub data: Data,
    pub notes: Vec<String>,
}

pub struct File<'a> {
    pub bytes: &'a [u8],
    /// The encoding that its server named.
    pub charset: Option<&'a str>,
}

impl Options {
    /// These, and the earlier ones where these say nothing.
    pub fn over(self, earlier: Self) -> Self {
        Self {
            sheet: self.sheet.or(earlier.sheet),
            header_row: self.header_row.or(earlier.header_row),
            decimal: self.decimal.or(earlier.decimal),
            date_order: self.date_order.or(earlier.date_order),
            encoding: self.encoding.or(earlier.encoding),
        }
    }
}

/// With no `kind`, the bytes decide. It blocks.
pub fn read(file: &File, kind: Option<SourceKind>, options: &Options, limits: &Limits, now: Time) -> Result<Reading> {
    let mut notes = Vec::new();
    if file.bytes.starts_with(b"PK\x03\x04") && kind.is_none_or(|kind| kind == SourceKind::Spreadsheet) {
        let grid = workbook::read(file.bytes, options.sheet.as_deref(), limits)?;
        let data = Data::Table(table::of(grid, options, limits, &mut notes)?);
        return Ok(Reading { kind: SourceKind::Spreadsheet, data, notes });
    }
    let text = decoded(file, options, &mut notes)?;
    // As it is copied from a chat.
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
    let text = fenced.unwrap_or(&text);
    let (found, start) = (kind_of(text)?, text.trim_start());
    let kind = kind.unwrap_or(found);
    let data = match kind {
        // Anything passes for a table of one column, and a server's error message must not replace a menu.
        SourceKind::Spreadsheet if found != kind => {
            return Err(unreadable(
                format!("The file is {}, not a spreadsheet.", found.in_words()),
                "Check the address.",
            ));
        }
        SourceKind::Spreadsheet => Data::Table(table::of(delimited::read(text, limits)?, options, limits, &mut notes)?),
        SourceKind::Feed => Data::Stories(feed::read(start)?),
        SourceKind::Calendar => Data::Events(calendar::read(start, now, &mut notes)?),
        SourceKind::Weather => Data::Weather(weather::read(start)?),
        SourceKind::Json | SourceKind::Values => Data::Json(
            serde_json::from_str(text)
                .map_err(|error| unreadable(format!("The file is not JSON: {error}."), "Mend it there."))?,
        ),
    };
    Ok(Reading { kind, data, notes })
}

fn kind_of(text: &str) -> Result<SourceKind> {
    let start = text.trim_start().chars().take(1000).collect::<String>().to_lowercase();
    let is_list = |rest: &str| rest.trim_start().starts_with(['{', '[', '"', ']']) || text.trim_end().ends_with(']');
    Ok(match () {
        () if start.is_empty() => return Err(unreadable("The file is empty.", "Check the file, or its address.")),
        () if start.starts_with("<!doctype html") || start.starts_with("<html") => {
            let hint =
                "It may be a sign-in page. Give a link to the file itself, or share it with anyone who has the link.";
            return Err(unreadable("The file is a web page, not data.", hint));
        }
        () if start.starts_with('<') => SourceKind::Feed,
        () if start.starts_with("begin:vcalendar") => SourceKind::Calendar,
        () if start.starts_with(['{', '/']) && text.contains('{') || start.strip_prefix('[').is_some_and(is_list) => {
            SourceKind::Json
        }
        () => SourceKind::Spreadsheet,
    })
}

/// A byte-order mark decides, then the `encoding` option. Valid UTF-8 is no accident, so it goes before a declaration.
fn decoded<'a>(file: &File<'a>, options: &Options, notes: &mut Vec<String>) -> Result<Cow<'a, str>> {
    let named = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    let unknown = || Error::invalid("encoding", "There is no such encoding.", "Give one such as windows-1252.");
    let given = options.encoding.as_deref().map(|label| named(label).ok_or_else(unknown)).transpose()?;
    let start = String::from_utf8_lossy(&file.bytes[..file.bytes.len().min(200)]);
    let declared =
        feed::declared_encoding(&start).into_iter().chain(file.charset).filter_map(named).find(|it| *it != UTF_8);
    let known = given.or(str::from_utf8(file.bytes).is_ok().then_some(UTF_8)).or(declared);
    let (text, used, _) = known.unwrap_or(WINDOWS_1252).decode(file.bytes);
    if text.contains('\0') {
        let hint = "Save it as XLSX with no password, or as CSV in UTF-8.";
        return Err(unreadable("The file is not CSV, XLSX, JSON, RSS, Atom or iCalendar.", hint));
    }
    if known.is_none() && used == WINDOWS_1252 {
        notes.push(
            "The file is not UTF-8, and was read as windows-1252. If letters look wrong, give `encoding`.".into(),
        );
    }
    Ok(text)
}

fn unreadable(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Kind::InvalidInput.because(message, hint)
}

pub fn past_limit(what: &str, limit: impl std::fmt::Display, unit: &str) -> Error {
    let message = format!("{what} is past the limit of {limit} {unit}.");
    Kind::TooLarge.because(message, "Give only the part that the screens show.")
}

/// At most this many characters, on one line.
fn line_of(text: &str, most: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= most { line } else { line.chars().take(most - 1).chain(['…']).collect() }
}
