//! The ticker widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Look, WidgetConfig};
use crate::data::{Data, Table};

const MAX_ITEMS: usize = 100;
const MAX_CHARACTERS: usize = 500;

/// Lines that run through a strip without end: written in, or a feed's headlines, a table's column or a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ticker {
    /// What runs by. If most are written from right to left, it runs the other way.
    #[schemars(title = "Items", length(max = MAX_ITEMS), inner(length(max = MAX_CHARACTERS)))]
    #[serde(default)]
    pub items: Vec<String>,
    /// The key of a data source whose items run by instead, perhaps with the path to a list: `shop.offers`.
    #[schemars(title = "Source", length(max = 256))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Which column of a table. Left out, the first.
    #[schemars(title = "Column", length(max = 256))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// A word that stands still on the accent colour, such as "News".
    #[schemars(title = "Label", length(max = 60))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Canvas pixels a second. Left out, three times the size of the text.
    #[schemars(title = "Speed", range(min = 10, max = 2000))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speed: Option<f32>,
    /// Size in canvas pixels, as far as the frame allows. Left out, about half of the frame's height.
    #[schemars(title = "Size", range(min = 1, max = 1000))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub font_size: Option<f32>,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

impl Ticker {
    fn cells(&self, Table { columns, rows }: &Table) -> Result<Vec<String>, String> {
        let is_named = |wanted: &String, name: &String| name.to_lowercase() == wanted.trim().to_lowercase();
        let column = match &self.column {
            Some(wanted) if !rows.is_empty() => {
                Some(columns.iter().find(|name| is_named(wanted, name)).ok_or_else(|| {
                    format!("The source has no column \"{wanted}\". Its columns are: {}.", columns.join(", "))
                })?)
            }
            _ => columns.first(),
        };
        Ok(rows.iter().filter_map(|row| words(row.get(column?)?)).take(MAX_ITEMS).collect())
    }
}

fn words(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

impl WidgetConfig for Ticker {
    const NAME: &'static str = "Ticker";
    const APP_ID: &'static str = "ticker";

    fn variants() -> Vec<(&'static str, Value)> {
        let items = ["The café is open until six", "Guided tours leave on the hour", "Free Wi-Fi on every floor"];
        vec![
            ("With a label", json!({ "label": "Today", "items": items, "backgroundColor": "#0f172a" })),
            ("Plain", json!({ "items": items })),
        ]
    }

    fn look(&self) -> Option<&Look> {
        Some(&self.look)
    }

    fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    fn fill(&mut self, data: &Data) -> Result<(), String> {
        let items = match data {
            Data::Stories(stories) => stories.iter().take(MAX_ITEMS).map(|story| story.title.clone()).collect(),
            Data::Table(table) => self.cells(table)?,
            Data::Json(Value::Array(values)) => values.iter().filter_map(words).take(MAX_ITEMS).collect(),
            Data::Json(Value::String(text)) => text.lines().take(MAX_ITEMS).map(String::from).collect(),
            other => {
                let held = other.in_words();
                return Err(format!("A ticker shows a feed, a table or a list, and the source holds {held}."));
            }
        };
        self.items = items.iter().map(|item: &String| item.chars().take(MAX_CHARACTERS).collect()).collect();
        Ok(())
    }
}
