//! A choice of pages, written as in a print dialog.

use std::{borrow::Cow, fmt, ops::RangeInclusive, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};

/// Ranges of page numbers, which count from 1. One that is open runs to `usize::MAX`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pages(Vec<RangeInclusive<usize>>);

impl Pages {
    /// The chosen pages of a document of `count` pages, counted from 0 and in the order written. Pages that it lacks
    /// are passed over, since a shorter file may replace it.
    pub fn indices(&self, count: usize) -> Vec<usize> {
        self.0.iter().flat_map(|range| range.start() - 1..count.min(*range.end())).collect()
    }
}

impl Default for Pages {
    fn default() -> Self {
        Self(vec![1..=usize::MAX])
    }
}

impl FromStr for Pages {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Word processors turn a hyphen into a dash.
        let dashed = text.to_lowercase().replace(['–', '—', '−', '‑'], "-").replace("..", "-").replace(" to ", "-");
        let number = |word: &str| word.parse().ok().filter(|number| *number > 0);
        let range = |part: &str| match part.split_once('-') {
            None if part == "all" => Some(1..=usize::MAX),
            None => number(part).map(|only| only..=only),
            Some((first, "" | "end" | "last")) => Some(number(first)?..=usize::MAX),
            Some(("", last)) => Some(1..=number(last)?),
            Some((first, last)) => Some(number(first)?..=number(last)?).filter(|range| !range.is_empty()),
        };
        let tight = dashed.split('-').map(str::trim).collect::<Vec<_>>().join("-");
        let parts = tight.split(|c: char| matches!(c, ',' | ';') || c.is_whitespace()).filter(|part| !part.is_empty());
        match parts.map(range).collect::<Option<Vec<_>>>() {
            Some(ranges) if ranges.is_empty() => Ok(Self::default()),
            Some(ranges) => Ok(Self(ranges)),
            None => Err(format!("\"{text}\" is not a list of pages such as \"1-3, 7, 10-\"")),
        }
    }
}

impl fmt::Display for Pages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.0.iter().map(|range| match range.clone().into_inner() {
            (first, last) if first == last => first.to_string(),
            (first, usize::MAX) => format!("{first}-"),
            (first, last) => format!("{first}-{last}"),
        });
        f.write_str(&parts.collect::<Vec<_>>().join(","))
    }
}

impl Serialize for Pages {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Pages {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => text.parse(),
            numbers => numbers.to_string().trim_matches(['[', ']']).parse(),
        }
        .map_err(de::Error::custom)
    }
}

impl JsonSchema for Pages {
    fn schema_name() -> Cow<'static, str> {
        "Pages".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let page = json!({ "type": "integer", "minimum": 1 });
        json_schema!({
            "anyOf": [
                { "type": "string", "format": "pages", "maxLength": 256 },
                page,
                { "type": "array", "items": page, "maxItems": 1000 },
            ],
            "examples": ["1-3, 7, 10-", 2, [1, 3]],
        })
    }
}
