//! Data sources: spreadsheets, feeds, calendars, the weather and key-value data, and binding scenes to them.

mod binding;
mod deleting;
mod editing;
mod formats;
mod listing;
mod origin;
mod refreshing;
mod store;
mod uploading;
mod values;

pub use binding::{Binder, used_names};
pub use deleting::restore;
pub use origin::conceal;
use placard_scene::data::Data;
pub use refreshing::work;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::Tx,
    error::{Error, Result},
    id::DataSourceId,
    operation::Entry,
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<listing::ListDataSources>(),
        Entry::query::<listing::GetDataSource>(),
        Entry::change::<editing::CreateDataSource>(),
        Entry::change::<editing::UpdateDataSource>(),
        Entry::change::<uploading::CreateDataSourceFromFile>(),
        Entry::change::<uploading::ReplaceDataFile>(),
        Entry::change::<values::SetDataValues>(),
        Entry::change::<refreshing::RefreshDataSource>(),
        Entry::change::<refreshing::RefreshDataSources>(),
        Entry::change::<deleting::DeleteDataSource>(),
    ]
}

const NOUN: &str = "data source";
const COLUMNS: &str = "t.id, t.key, t.name, t.kind, t.version, t.address, t.refresh_seconds, t.item_count, t.notes,
                       t.changed_at, t.refreshed_at, t.stale_since, t.failure,
                       CASE WHEN t.stale_since IS NULL THEN 'ok' ELSE 'stale' END AS status";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    Spreadsheet,
    Json,
    Feed,
    Calendar,
    Weather,
    Values,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Stale,
}

/// A source as it is told to anyone, which is without its secrets.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    id: DataSourceId,
    /// What scenes call it.
    key: String,
    name: String,
    kind: SourceKind,
    version: u32,
    /// `stale` while it cannot be refreshed. Screens then show its last good values.
    status: Status,
    /// Why it is stale.
    failure: Option<String>,
    stale_since: Option<Time>,
    /// The host that it is fetched from. The rest may be secret.
    address: Option<String>,
    refresh_seconds: Option<u32>,
    /// How many rows, stories, events, days or values it has.
    item_count: usize,
    /// What was assumed or left in doubt in reading it.
    notes: Vec<String>,
    /// When its values last changed.
    changed_at: Time,
    /// When they were last found to be current.
    refreshed_at: Time,
}

impl Source {
    /// By its id or its key.
    fn get(tx: Tx, id: &str) -> Result<Self> {
        let sql = format!(
            "SELECT {COLUMNS} FROM data_sources t WHERE t.organization_id = $org AND (t.id = $1 OR t.key = $2)"
        );
        tx.find(&sql, &[&id, &placard_scene::bindings::key_of(id)])?
            .ok_or_else(|| Error::not_found(NOUN, id, "list_data_sources"))
    }

    /// The same, provided that nobody has changed it since the caller read it.
    fn get_at(tx: Tx, id: &str, expected_version: Option<u32>) -> Result<Self> {
        let source = Self::get(tx, id)?;
        Error::unless_version(&source.name, source.version, expected_version, "get_data_source").map(|()| source)
    }
}

impl SourceKind {
    fn in_words(self) -> &'static str {
        match self {
            Self::Spreadsheet => "a spreadsheet",
            Self::Json => "JSON",
            Self::Feed => "a feed",
            Self::Calendar => "a calendar",
            Self::Weather => "the weather",
            Self::Values => "key-value data",
        }
    }
}

fn item_count(data: &Data) -> usize {
    match data {
        Data::Table(table) => table.rows.len(),
        Data::Stories(stories) => stories.len(),
        Data::Events(events) => events.len(),
        Data::Weather(forecast) => forecast.days.len(),
        Data::Json(value) => value.as_array().map(Vec::len).or(value.as_object().map(|it| it.len())).unwrap_or(1),
    }
}
