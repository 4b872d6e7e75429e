//! A source's rows in the database: its settings, with their secrets, and its last good values.

use std::sync::{Arc, LazyLock};

use placard_scene::{
    bindings::{RESERVED_KEYS, key_of},
    data::Data,
};
use serde::Deserialize;

use super::{
    NOUN, Source, SourceKind,
    formats::{Options, Reading},
    origin::Origin,
    refreshing,
};
use crate::{
    blobs,
    clock::Time,
    content,
    db::{Json, Tx},
    error::{Error, Result},
    id::DataSourceId,
    operation::Context,
    secret,
};

const MAX_KEY_CHARACTERS: usize = 64;
const MAX_NOTES: usize = 10;
const CACHE_BYTES: u64 = 128 << 20;

/// Parsed values by the hash of their JSON, so that a thousand displays do not each parse a spreadsheet.
static PARSED: LazyLock<moka::sync::Cache<String, (Arc<Data>, u32)>> =
    LazyLock::new(|| moka::sync::Cache::builder().max_capacity(CACHE_BYTES).weigher(|_, (_, bytes)| *bytes).build());

/// What people set on a source.
#[derive(Clone, Deserialize)]
pub struct Settings {
    pub id: DataSourceId,
    pub key: String,
    pub name: String,
    pub kind: SourceKind,
    pub version: u32,
    pub origin: Origin,
    pub options: Options,
    pub refresh_seconds: Option<u32>,
}

impl Settings {
    pub fn find(tx: Tx, id: &str) -> Result<Option<Self>> {
        tx.find("SELECT * FROM data_sources WHERE organization_id = $org AND id = $1", &[&id])
    }

    /// By its id or its key, provided that nobody has changed it since the caller read it.
    pub fn get(tx: Tx, id: &str, expected_version: Option<u32>) -> Result<Self> {
        let id = Source::get_at(tx, id, expected_version)?.id;
        Self::find(tx, &id)?.ok_or_else(|| Error::internal("a source has no settings"))
    }

    /// Stores a new source. With no key given, it gets a free one from its name.
    pub fn create(cx: &mut Context, (name, key): (&str, Option<&str>), new: New) -> Result<Source> {
        let key = match key {
            Some(key) => checked_key(cx.tx, key)?,
            None => free_key(cx.tx, name)?,
        };
        let New { origin, options, refresh_seconds, reading } = new;
        let (id, kind) = (DataSourceId::generate(), reading.kind);
        cx.created(NOUN, &id, name);
        // A deleted scene shows whatever has the key by the time that it is restored.
        let deleted = crate::recycle_bin::scenes_using(cx.tx, &names(&key))?;
        cx.went_live(deleted.iter().map(String::as_str));
        cx.altered(deleted);
        cx.describe(format!("Create the data source \"{name}\" with the key {key}, {}.", origin.in_words()));
        Self { id, key, name: name.into(), kind, version: 0, origin, options, refresh_seconds }.save(cx, Some(reading))
    }

    /// Stores these as the next version, and the values if there are new ones.
    pub fn save(self, cx: &mut Context, reading: Option<Reading>) -> Result<Source> {
        let Self { id, key, name, origin, .. } = &self;
        cx.tx.run(
            "INSERT INTO data_sources (id, organization_id, key, name, name_key, kind, version, origin, address, options,
               refresh_seconds, changed_at, refreshed_at, tried_at)
             VALUES ($1, $org, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11, $11)
             ON CONFLICT (id) DO UPDATE SET key = $2, name = $3, name_key = $4, kind = $5, version = $6, origin = $7,
               address = $8, options = $9, refresh_seconds = $10",
            &[
                id,
                key,
                name,
                &format!("{} {key}", name.to_lowercase()),
                &Json(self.kind),
                &(self.version + 1),
                &Json(origin),
                &origin.address(),
                &Json(&self.options),
                &self.refresh_seconds,
                &cx.now,
            ],
        )?;
        blobs::disown(cx.tx, id, cx.now)?;
        if let Origin::Upload(file) = origin {
            blobs::own(cx.tx, id, file.hash)?;
        }
        if let Some(reading) = reading {
            reading.notes.iter().take(MAX_NOTES).for_each(|note| cx.warn(note.clone()));
            if keep(cx.tx, id, &reading, cx.now)? {
                goes_live(cx, key)?;
            }
        }
        refreshing::plan(cx, &self)?;
        Source::get(cx.tx, id)
    }
}

/// A source that is about to be created.
pub struct New {
    pub origin: Origin,
    pub options: Options,
    pub refresh_seconds: Option<u32>,
    pub reading: Reading,
}

/// Stores values that were current at `as_of`, and tells whether they differ from the last.
pub fn keep(tx: Tx, id: &str, reading: &Reading, as_of: Time) -> Result<bool> {
    let json = serde_json::to_string(&reading.data)?;
    let notes = Json(&reading.notes[..reading.notes.len().min(MAX_NOTES)]);
    let sql = "UPDATE data_sources SET refreshed_at = $2, tried_at = $2, notes = $3, stale_since = NULL, failure = NULL
               WHERE organization_id = $org AND id = $1";
    tx.run(sql, &[&id, &as_of, &notes])?;
    let sql = "UPDATE data_sources SET hash = $2, changed_at = $3, item_count = $4
               WHERE organization_id = $org AND id = $1 AND hash <> $2";
    let has_changed = tx.run(sql, &[&id, &secret::hash(&json), &as_of, &super::item_count(&reading.data)])? > 0;
    if has_changed {
        let sql = "INSERT INTO data_values VALUES ($1, $org, $2) ON CONFLICT (source_id) DO UPDATE SET data = $2";
        tx.run(sql, &[&id, &json])?;
    }
    Ok(has_changed)
}

/// The last good values of the source with this key.
pub fn values(tx: Tx, key: &str) -> Result<Option<Arc<Data>>> {
    let sql = "SELECT id, hash FROM data_sources WHERE organization_id = $org AND key = $1";
    let Some((id, hash)) = tx.find::<(String, String)>(sql, &[&key])? else { return Ok(None) };
    let parse = || {
        let json: String =
            tx.one("SELECT data FROM data_values WHERE organization_id = $org AND source_id = $1", &[&id])?;
        // Parsed, JSON takes several times its length.
        Ok::<_, Error>((Arc::new(serde_json::from_str(&json)?), (json.len() as u32).saturating_mul(4)))
    };
    Ok(Some(PARSED.try_get_with(hash, parse)?.0))
}

/// How `uses` records a key.
pub fn used_name(key: &str) -> String {
    format!("source:{key}")
}

/// All the names by which scenes use a key: itself, and each start of it that a display's values may complete.
pub fn names(key: &str) -> Vec<String> {
    let starts = key.char_indices().map(|(at, _)| &key[..at]).chain([key]);
    starts.map(|start| used_name(&format!("{start}*"))).chain([used_name(key)]).collect()
}

/// Renews the displays that show a key. Its published scenes count as changed, so that pins and reviews heed them.
pub fn goes_live(cx: &mut Context, key: &str) -> Result<()> {
    let scenes = published_users(cx.tx, key)?;
    cx.went_live(scenes.iter().map(String::as_str));
    cx.altered(scenes);
    Ok(())
}

/// Notes an edit of a source. Even one that leaves today's values as they are bears on what its displays show later, so
/// pins, holds and reviews heed it.
pub fn edited(cx: &mut Context, Settings { id, key, .. }: &Settings) -> Result<()> {
    cx.tx.run("UPDATE data_sources SET edition = edition + 1 WHERE organization_id = $org AND id = $1", &[id])?;
    let scenes = published_users(cx.tx, key)?;
    cx.reached(content::reached(cx.tx, &scenes)?);
    cx.altered(scenes);
    Ok(())
}

fn published_users(tx: Tx, key: &str) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT user_id FROM uses WHERE organization_id = $org AND stage = 'live'
               AND used_id IN (SELECT value FROM $each($1))";
    tx.all(sql, &[&Json(names(key))])
}

pub fn is_taken(tx: Tx, key: &str) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM data_sources WHERE organization_id = $org AND key = $1)", &[&key])
}

pub fn checked_key(tx: Tx, given: &str) -> Result<String> {
    let key = key_of(given);
    let (message, hint) = match () {
        () if key != given.trim().to_lowercase() || !(1..=MAX_KEY_CHARACTERS).contains(&key.chars().count()) => (
            format!("A key has 1 to {MAX_KEY_CHARACTERS} letters, digits, underscores and single hyphens."),
            "Give one such as lunch-menu.",
        ),
        () if RESERVED_KEYS.contains(&&*key) => {
            (format!("Bindings have their own meaning for {key}."), "Give another key.")
        }
        () if is_taken(tx, &key)? => {
            (format!("Another data source has the key {key}."), "Give another key, or change that source.")
        }
        () => return Ok(key),
    };
    Err(Error::invalid("key", message, hint))
}

/// A key that is made from a name, and numbered if it is taken.
pub fn free_key(tx: Tx, name: &str) -> Result<String> {
    let extensions = [".csv", ".tsv", ".xlsx", ".json", ".ics", ".xml", ".rss"];
    let name = name.to_lowercase();
    let stem = extensions.iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(&name);
    let start = key_of(&stem.chars().take(MAX_KEY_CHARACTERS - 8).collect::<String>());
    let start = if start.is_empty() { "data".into() } else { start };
    let (mut key, mut count) = (start.clone(), 1);
    while RESERVED_KEYS.contains(&&*key) || is_taken(tx, &key)? {
        count += 1;
        key = format!("{start}-{count}");
    }
    Ok(key)
}
