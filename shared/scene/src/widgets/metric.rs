//! The key figure's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    Look, WidgetConfig,
    cells::{self, Cell, Filter},
};
use crate::data::Data;

const MAX_POINTS: usize = 400;
const USUAL: &[&str] = &["value", "current", "total", "amount", "count"];

/// A key figure, with its change and a small chart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Metric {
    /// What the figure is.
    #[schemars(title = "Label", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The key of a data source, perhaps with a path. A table or a list gives `series`, a single value gives `value`,
    /// and an object may hold `value`, `previous` and `series`.
    #[schemars(title = "Source", length(max = 300))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The source's column or field, in any letter case. Left out, `value`, `total` or the last that holds numbers.
    #[schemars(title = "Column", length(max = 200))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// Keeps only some of the source's rows.
    #[schemars(title = "Filter")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<Filter>,
    /// The figure. Left out, the last number of the series.
    #[schemars(title = "Value")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Cell>,
    /// What it is compared with, such as a target. Left out, the number before it in the series.
    #[schemars(title = "Previous value")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<Cell>,
    /// The numbers of the chart, oldest first. Write "" for a gap.
    #[schemars(title = "Series", length(max = MAX_POINTS))]
    #[serde(default)]
    pub series: Vec<Cell>,
    /// Goes before the figure, such as "$".
    #[schemars(title = "Prefix", length(max = 20))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    /// Goes after it, smaller, such as "kWh".
    #[schemars(title = "Unit", length(max = 20))]
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unit: String,
    /// Left out, as many as it has, up to two.
    #[schemars(title = "Decimals", range(max = 6))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
    /// How the change is written.
    #[schemars(title = "Change")]
    #[serde(default)]
    pub change: Change,
    /// Words after the change, such as "on last week".
    #[schemars(title = "Change label", length(max = 60))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change_label: Option<String>,
    /// The direction that is shown in green. The other is red.
    #[schemars(title = "Good direction")]
    #[serde(default)]
    pub good: Good,
    /// How the series is drawn.
    #[schemars(title = "Chart")]
    #[serde(default)]
    pub chart: Chart,
    /// Font and colours.
    #[serde(flatten)]
    pub look: Look,
}

crate::schema::choices! {
    /// How a key figure's change is written.
    #[derive(Default)]
    Change { #[default] Percent, Difference, None }
    /// Which way a key figure should go.
    #[derive(Default)]
    Good { #[default] Up, Down, Neither }
    /// How a series is drawn.
    #[derive(Default)]
    Chart { #[default] Line, Bars, None }
}

impl Metric {
    /// The figure, and the number that it is compared with.
    pub fn figures(&self) -> (Option<Cell>, Option<f64>) {
        let mut latest = self.series.iter().rev().filter_map(Cell::number);
        let last = latest.next();
        let value = self.value.clone().filter(|value| !value.is_empty()).or(last.map(Cell::Number));
        let before = latest.next().filter(|_| value.as_ref().and_then(Cell::number) == last);
        (value, self.previous.as_ref().map_or(before, Cell::number))
    }

    fn read_object(&mut self, fields: &Map<String, Value>) -> Result<(), String> {
        let field = |usual: &[&str]| {
            usual.iter().find_map(|usual| fields.iter().find(|(name, _)| cells::bare(name) == *usual)).map(|it| it.1)
        };
        let names: Vec<_> = fields.keys().map(String::as_str).collect();
        if let Some(column) = &self.column {
            let value = &fields[names[cells::position(column, &names)?]];
            return if value.is_object() {
                Err(format!("\"{column}\" holds no single value."))
            } else {
                self.read(value)
            };
        }
        let only = fields.values().next().filter(|_| fields.len() == 1);
        let found = [field(&["series", "history", "values"]), field(USUAL).or(only)];
        if found == [None, None] && !fields.is_empty() {
            return Err(format!("The source holds several values. Set `column` to one of: {}.", names.join(", ")));
        }
        if let Some(previous) = field(&["previous"]) {
            self.previous = Some(Cell::of(Some(previous)));
        }
        found.into_iter().flatten().try_for_each(|value| self.read(value))
    }

    fn read(&mut self, value: &Value) -> Result<(), String> {
        match value {
            Value::Object(fields) => return self.read_object(fields),
            Value::Array(items) => self.take_series(items.iter().map(|item| Cell::of(Some(item))).collect()),
            single => self.value = Some(Cell::of(Some(single))),
        }
        Ok(())
    }

    /// Keeps the latest points. Cells that wait at the end to be filled in are no gap.
    fn take_series(&mut self, cells: Vec<Cell>) {
        let end = cells.iter().rposition(|cell| cell.number().is_some()).map_or(0, |last| last + 1);
        if end == 0 {
            self.value = cells.iter().rfind(|cell| !cell.is_empty()).cloned();
        }
        let kept = &cells[end.saturating_sub(MAX_POINTS)..end];
        self.series = kept.iter().map(|cell| cell.number().map_or(Cell::EMPTY, Cell::Number)).collect();
    }
}

impl WidgetConfig for Metric {
    const NAME: &'static str = "Key figure";
    const APP_ID: &'static str = "metric";

    fn variants() -> Vec<(&'static str, Value)> {
        vec![
            (
                "With a line",
                json!({ "label": "Sales this week", "prefix": "$", "changeLabel": "on last week",
                "series": [31200, 33900, 32400, 37800, 36100, 41500, 44300, 48250] }),
            ),
            (
                "With bars",
                json!({ "label": "Energy used", "unit": "kWh", "good": "down", "chart": "bars", "change": "difference",
                "series": [412, 398, 431, 377, 365, 380, 342], "backgroundColor": "#0f172a", "cornerRadius": 24 }),
            ),
            ("Figure alone", json!({ "label": "Days without an accident", "value": 128 })),
        ]
    }

    fn look(&self) -> Option<&Look> {
        Some(&self.look)
    }

    fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    fn fill(&mut self, data: &Data) -> Result<(), String> {
        (self.value, self.series) = (None, Vec::new());
        let table = match data {
            Data::Json(value) => return self.read(value),
            Data::Table(table) => table,
            other => return Err(format!("The source holds {}, and a key figure needs numbers.", other.in_words())),
        };
        let column = table.named_or(self.column.as_deref(), USUAL)?.or_else(|| table.columns_of(true).last());
        let rows = table.passing(self.filter.as_ref())?;
        let cells = match column {
            Some(column) => rows.iter().map(|row| Cell::of(row.get(column))).collect(),
            None if rows.is_empty() => Vec::new(),
            None => {
                return Err(format!("No column holds numbers. Set `column` to one of: {}.", table.columns.join(", ")));
            }
        };
        self.take_series(cells);
        Ok(())
    }
}
