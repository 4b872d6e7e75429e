//! Finds the names and dates in a table of people.

use serde_json::{Map, Value};

use super::{Celebration, CelebrationKind, Celebrations, Yearly};
use crate::data::Table;

const MAX_PEOPLE: usize = 20_000;
const MAX_NAME_CHARS: usize = 200;
/// How many cells tell whether a column holds dates.
const SAMPLE: usize = 50;

// Headers, in lower case and with letters only. Those for names must match whole; the others may be a part.
const FULL_NAME: &str =
    "fullname displayname employeename name naam nom nombre nome 氏名 名前 employee person mitarbeiter";
const FIRST_NAME: &str = "firstname givenname forename first vorname prénom prenom voornaam nombre nome 名";
const LAST_NAME: &str = "lastname surname familyname last nachname achternaam apellido apellidos cognome sobrenome \
                         apelido 姓 name nom";
const BIRTH: &str = "birth born dob bday geburt naissance cumple nacimiento nascita compleanno geboorte verjaardag \
                     nascimento 誕生 生年";
const START: &str = "anniversary hire start join since wedding eintritt jubil embauche entrée ancienneté ingreso \
                     aniversario assunzione anniversario indienst admissão 入社 記念";
const KIND: &str = "type kind occasion event celebration anlass typ tipo soort 種類";

type Row = Map<String, Value>;

/// The celebrations in a table.
pub(super) fn read(config: &Celebrations, table: &Table) -> Result<Vec<Celebration>, String> {
    if table.rows.is_empty() {
        return Ok(Vec::new());
    }
    let dates = date_columns(config, table)?;
    let names = name_columns(config, table, &dates)?;
    let kinds = headed(table, KIND);
    let (mut people, mut unread) = (Vec::new(), Vec::new());
    for row in &table.rows {
        let parts: Vec<_> = names.iter().filter_map(|column| cell(row, column)).collect();
        let name: String = parts.join(" ").chars().take(MAX_NAME_CHARS).collect();
        for (column, kind) in dates.iter().filter(|_| !name.is_empty()) {
            // "n/a" and "private" are as good as blank.
            let Some(text) = cell(row, column).filter(|text| text.contains(char::is_numeric)) else { continue };
            let Some(date) = date(row, column) else {
                unread.push((name.clone(), text));
                continue;
            };
            let is_anniversary = || kinds.and_then(|kinds| cell(row, kinds)).is_some_and(|it| tells_of_start(&it));
            let kind = kind.or_else(|| is_anniversary().then_some(CelebrationKind::Anniversary)).unwrap_or_default();
            people.push(Celebration { name: name.clone(), date: Some(date), in_days: None, kind }.discreet());
        }
        if people.len() > MAX_PEOPLE {
            return Err(format!("The table has more than the limit of {MAX_PEOPLE} birthdays and anniversaries."));
        }
    }
    // A few slips among thousands must not take everyone off the screen.
    if let Some((name, text)) = unread.first().filter(|_| unread.len() * 10 > people.len() + unread.len()) {
        let (count, text) = (unread.len(), text.chars().take(40).collect::<String>());
        return Err(format!(
            "{count} of the dates cannot be read, such as \"{text}\" for {name}. Write them as 2015-03-14."
        ));
    }
    Ok(people)
}

/// Each column of dates, with what they celebrate if the column tells.
fn date_columns<'a>(
    config: &Celebrations,
    table: &'a Table,
) -> Result<Vec<(&'a str, Option<CelebrationKind>)>, String> {
    let holds_dates = |column: &&str| {
        let sample: Vec<_> = table.rows.iter().filter(|row| row.contains_key(*column)).take(SAMPLE).collect();
        sample.iter().filter(|row| date(row, column).is_some()).count() * 2 >= sample.len().max(1)
    };
    let dated = || table.columns.iter().map(String::as_str).filter(holds_dates);
    let found = match [&config.birthday_column, &config.anniversary_column] {
        [None, None] => [dated().find(|it| mentions(it, BIRTH)), dated().find(|it| tells_of_start(it))],
        [birthday, anniversary] => {
            let find = |name: &Option<String>| name.as_deref().map(|name| named(table, name)).transpose();
            [find(birthday)?, find(anniversary)?]
        }
    };
    let kinds = found.into_iter().zip([CelebrationKind::Birthday, CelebrationKind::Anniversary]);
    let columns: Vec<_> = kinds.filter_map(|(column, kind)| Some((column?, Some(kind)))).collect();
    if !columns.is_empty() {
        return Ok(columns);
    }
    // With no header to go by, a column of staff numbers must not pass for dates.
    let is_written_out = |column: &&str| {
        table.rows.iter().take(SAMPLE).filter_map(|row| cell(row, column)).any(|text| text.parse::<f64>().is_err())
    };
    let column = dated().find(is_written_out).ok_or_else(|| {
        format!("No column holds dates. Set `birthdayColumn` or `anniversaryColumn` to one of {}.", listed(table))
    })?;
    Ok(vec![(column, None)])
}

/// The columns that make up a name, in the order in which it is written.
fn name_columns<'a, T>(config: &Celebrations, table: &'a Table, dates: &[(&str, T)]) -> Result<Vec<&'a str>, String> {
    if !config.name_columns.is_empty() {
        return config.name_columns.iter().map(|name| named(table, name)).collect();
    }
    let others = || table.columns.iter().map(String::as_str).filter(|it| dates.iter().all(|(dates, _)| dates != it));
    let is_text = |column: &&str| {
        table.rows[0].get(*column).is_some_and(Value::is_string) && Some(*column) != headed(table, KIND)
    };
    let guessed = match (headed(table, FIRST_NAME), headed(table, LAST_NAME), headed(table, FULL_NAME)) {
        (Some(first), Some("姓"), _) => Some(vec!["姓", first]),
        // Beside a first name, "Name" is the family's in German, and in English the whole.
        (Some(first), Some(last), _) if !begins_with(table, last, first) => Some(vec![first, last]),
        (first, _, full) => {
            let named = || others().find(|it| mentions(it, "name"));
            let only = || others().find(is_text).filter(|_| others().filter(is_text).count() == 1);
            full.or(first).or_else(named).or_else(only).map(|column| vec![column])
        }
    };
    guessed
        .ok_or_else(|| format!("It is not clear which column holds names. Set `nameColumns` from {}.", listed(table)))
}

fn begins_with(table: &Table, whole: &str, part: &str) -> bool {
    let both = table.rows.iter().take(SAMPLE).filter_map(|row| cell(row, whole).zip(cell(row, part)));
    both.filter(|(whole, part)| whole.starts_with(&format!("{part} "))).count() * 2 > table.rows.len().min(SAMPLE)
}

fn named<'a>(table: &'a Table, name: &str) -> Result<&'a str, String> {
    let found = table.columns.iter().find(|column| column.trim().to_lowercase() == name.trim().to_lowercase());
    found.map(String::as_str).ok_or_else(|| format!("The table has no column \"{name}\". It has {}.", listed(table)))
}

/// The column whose header is the earliest of these words.
fn headed<'a>(table: &'a Table, words: &str) -> Option<&'a str> {
    words.split(' ').find_map(|word| table.columns.iter().find(|column| letters(column) == word)).map(String::as_str)
}

/// Birth wins where both are mentioned, so that nobody's age is shown.
fn tells_of_start(text: &str) -> bool {
    mentions(text, START) && !mentions(text, BIRTH)
}

fn mentions(text: &str, words: &str) -> bool {
    let text = letters(text);
    words.split(' ').any(|word| text.contains(word))
}

fn letters(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphabetic(), "")
}

fn listed(table: &Table) -> String {
    table.columns.iter().take(30).map(|column| format!("\"{column}\"")).collect::<Vec<_>>().join(", ")
}

fn cell(row: &Row, column: &str) -> Option<String> {
    let text = match row.get(column)? {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number.as_f64()?.to_string(),
        _ => return None,
    };
    Some(text).filter(|text| !text.is_empty())
}

fn date(row: &Row, column: &str) -> Option<Yearly> {
    let text = cell(row, column)?;
    // 14.10 has lost its last digit on becoming a number, and can no longer be told from 14.1.
    if row[column].is_number() && text.ends_with(".1") { None } else { Yearly::read(&text) }
}
