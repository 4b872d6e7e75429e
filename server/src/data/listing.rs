//! Finding sources, and looking into one.

use placard_scene::data::Data;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    COLUMNS, Source, SourceKind, Status,
    formats::Options,
    origin::Origin,
    store::{self, Settings},
};
use crate::{
    content::{self, Uses},
    db::Json,
    error::{Error, Result},
    id::DataSourceId,
    operation::{Call, Class, Page, Paging, Permission::DataView, Query, Spec},
};

const USUAL_ITEMS: usize = 10;
/// About how much of the values is given for each item that is asked for.
const BYTES_PER_ITEM: usize = 1500;
const MAX_PATHS: usize = 30;

/// Lists the data sources: spreadsheets, feeds, calendars, weather and key-value data. A text binds to one as
/// {{key.Latte.price | number:2}}, and a widget by `source`. Next, see its values and paths with api_read
/// get_data_source, or add one with api_write create_data_source.
#[derive(Deserialize, JsonSchema)]
pub struct ListDataSources {
    #[serde(flatten)]
    paging: Paging,
    /// Only those of this kind.
    kind: Option<SourceKind>,
    /// Only those with this status.
    status: Option<Status>,
    /// `true` for only those that no scene uses, `false` for only those in use.
    unused: Option<bool>,
}

impl Query for ListDataSources {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_data_sources", "List data sources", "GET /v1/data-sources", Some(DataView)).tool();
    type Output = Page<Source>;

    async fn answer(self, call: &Call) -> Result<Page<Source>> {
        let from = "data_sources t WHERE t.organization_id = $org AND ($1 IS NULL OR t.kind = $1)
            AND ($2 IS NULL OR ($2 = 'ok') = (t.stale_since IS NULL))
            AND ($3 IS NULL OR $3 <> EXISTS (
              SELECT 1 FROM uses WHERE organization_id = $org AND used_id >= 'source:' AND used_id < 'source;'
              AND 'source:' || t.key LIKE replace(replace(used_id, '_', '!_'), '*', '%') ESCAPE '!'))";
        let Self { paging, kind, status, unused } = self;
        call.read(move |tx| paging.page(tx, COLUMNS, from, &[&Json(kind), &Json(status), &unused])).await
    }
}

/// Gets a data source with the start of its values, bindings that lead to them, and the scenes that use it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetDataSource {
    /// The source's id or key.
    data_source_id: DataSourceId,
    /// The most items of each list to give; 10 if left out.
    #[schemars(range(min = 1, max = 10_000))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(flatten)]
    source: Source,
    #[serde(flatten)]
    options: Options,
    header_names: Vec<String>,
    /// The place whose weather it is: latitude and longitude.
    #[serde(skip_serializing_if = "Option::is_none")]
    coordinates: Option<Vec<f64>>,
    /// `columns` and `rows`, `stories`, `events`, the forecast, or the JSON; a JSON list is under `items`.
    values: Map<String, Value>,
    /// Whether it has more than `values` shows.
    is_cut: bool,
    /// Examples for a text widget.
    paths: Vec<String>,
    uses: Uses,
}

impl Query for GetDataSource {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_data_source",
        "Get a data source",
        "GET /v1/data-sources/{dataSourceId}",
        Some(DataView),
    );
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        call.read(move |tx| {
            let Settings { id, key, origin, options, .. } = Settings::get(tx, &self.data_source_id, None)?;
            let data = store::values(tx, &key)?.ok_or_else(|| Error::internal("a source has no values"))?;
            let (list, whole) = match &*data {
                Data::Table(table) => ("rows", json!(table.rows)),
                Data::Stories(stories) => ("stories", json!(stories)),
                Data::Events(events) => ("events", json!(events)),
                Data::Weather(forecast) => ("items", json!(forecast)),
                Data::Json(value) => ("items", value.clone()),
            };
            let (items, mut paths) = (self.limit.unwrap_or(USUAL_ITEMS), Vec::new());
            let shown = start_of(&whole, items, &mut (items.max(USUAL_ITEMS) * BYTES_PER_ITEM));
            add_paths(&shown, &key, &mut paths);
            let is_cut = shown != whole;
            let mut values =
                if let Value::Object(fields) = shown { fields } else { Map::from_iter([(list.into(), shown)]) };
            if let Data::Table(table) = &*data {
                values.shift_insert(0, "columns".into(), json!(table.columns));
            }
            let (header_names, coordinates) = match origin {
                Origin::Address { headers, .. } => (headers.into_keys().collect(), None),
                Origin::Weather { latitude, longitude } => (Vec::new(), Some(vec![latitude, longitude])),
                Origin::Values | Origin::Upload(_) => (Vec::new(), None),
            };
            let (source, uses) = (Source::get(tx, &id)?, content::uses_of(tx, &store::names(&key))?);
            Ok(Details { source, options, header_names, coordinates, values, is_cut, paths, uses })
        })
        .await
    }
}

/// The first items of each list, until about `room` bytes are used up.
fn start_of(value: &Value, items: usize, room: &mut usize) -> Value {
    let mut within = |name: &str, inner: &Value| {
        *room = room.checked_sub(name.len() + 8)?;
        Some(start_of(inner, items, room))
    };
    match value {
        Value::Array(list) => list.iter().take(items).map_while(|item| within("", item)).collect(),
        Value::Object(fields) => {
            Value::Object(fields.iter().map_while(|(name, inner)| Some((name.clone(), within(name, inner)?))).collect())
        }
        Value::String(text) => {
            let start = &text[..text.floor_char_boundary(*room)];
            *room -= start.len();
            start.into()
        }
        _ => value.clone(),
    }
}

/// A binding for each single value, through the first item of each list.
fn add_paths(value: &Value, path: &str, paths: &mut Vec<String>) {
    let step = |name: &str| {
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || " _-".contains(letter));
        if is_plain && name.contains(char::is_alphabetic) {
            format!("{path}.{name}")
        } else {
            format!("{path}[\"{name}\"]")
        }
    };
    match value {
        _ if paths.len() >= MAX_PATHS => {}
        Value::Array(list) => {
            let Some(first) = list.first() else { return };
            add_paths(first, &format!("{path}.1"), paths);
            let cells =
                first.as_object().into_iter().flatten().filter_map(|(column, cell)| Some((column, cell.as_str()?)));
            if let [(_, name), (column, _)] = cells.take(2).collect::<Vec<_>>()[..]
                && first
                    .as_object()
                    .and_then(|row| row.values().next())
                    .is_some_and(|cell| cell == name && name.len() <= 40)
            {
                add_paths(&json!({ column: "" }), &step(name), paths);
            }
        }
        Value::Object(fields) => fields.iter().for_each(|(name, inner)| add_paths(inner, &step(name), paths)),
        Value::Null => {}
        _ => paths.push(format!("{{{{{path}}}}}")),
    }
}
