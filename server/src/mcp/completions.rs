//! Suggestions for the arguments of prompts and resource templates, from the lists that the caller may read.

use rmcp::model::{ArgumentInfo, CompleteResult, CompletionInfo};
use serde_json::{Map, json};

use super::exchange::Exchange;

/// An argument, the operation that is searched for it, and the field of a row that is suggested.
const SOURCES: &[(&str, &str, &str)] = &[
    ("display", "list_displays", "name"),
    ("location", "list_locations", "name"),
    ("parent", "list_locations", "name"),
    ("displayId", "list_displays", "id"),
    ("mediaId", "list_media", "id"),
    ("playlistId", "list_playlists", "id"),
];

pub async fn of(exchange: &Exchange, argument: &ArgumentInfo) -> CompleteResult {
    let mut values = candidates(exchange, argument).await.unwrap_or_default();
    let has_more = values.len() > CompletionInfo::MAX_VALUES;
    values.truncate(CompletionInfo::MAX_VALUES);
    CompleteResult::new(CompletionInfo::with_pagination(values, None, has_more).unwrap_or_default())
}

/// Someone who is typing has no use for a failure, so it gives no candidates.
async fn candidates(exchange: &Exchange, ArgumentInfo { name, value, .. }: &ArgumentInfo) -> Option<Vec<String>> {
    if name == "timeZone" {
        let (typed, zones) = (value.to_lowercase(), jiff::tz::db().available().map(|zone| zone.to_string()));
        return Some(zones.filter(|zone| zone.to_lowercase().contains(&typed)).collect());
    }
    let (_, operation, field) = SOURCES.iter().find(|(argument, ..)| argument == name)?;
    let search = [("query".to_owned(), json!(value)), ("limit".to_owned(), json!(CompletionInfo::MAX_VALUES + 1))];
    let page = exchange.read(operation, Map::from_iter(search)).await.ok()?;
    Some(page["items"].as_array()?.iter().filter_map(|row| row[field].as_str().map(str::to_owned)).collect())
}
