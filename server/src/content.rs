//! Two tables that spare features from knowing each other: what can be played, and what uses what.

mod card;
mod sequence;

pub use card::{Card, CardStyle, Tone};
use placard_scene::Document;
use schemars::JsonSchema;
pub use sequence::{PlayWindow, Sequence, SequenceItem};
use serde::{Deserialize, Serialize};

use crate::{
    audiences::VISIBLE,
    clock::Time,
    db::{Json, Tx},
    error::{Error, Kind, Result},
    id::{ContentId, DisplayId, MediaId},
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ContentKind {
    Card,
    Scene,
    Media,
    Playlist,
    Schedule,
}

/// Content as lists and effects name it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    pub id: ContentId,
    pub kind: ContentKind,
    pub name: String,
    /// The published version, if there is one.
    pub version: Option<u32>,
}

/// Content as a display plays it.
#[derive(Deserialize)]
pub struct Published {
    pub version: u32,
    pub anchor: Time,
    pub body: Body,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Scene(Document),
    Media { captions_id: Option<MediaId> },
    Playlist(Sequence),
    Card(Card),
}

impl Body {
    fn uses(&self) -> Vec<&str> {
        match self {
            Self::Scene(document) => document.used_ids().collect(),
            Self::Card(_) => Vec::new(),
            Self::Media { captions_id } => captions_id.as_deref().into_iter().collect(),
            Self::Playlist(Sequence { items, sound_id, .. }) => {
                items.iter().map(|item| &*item.content_id).chain(sound_id.as_deref()).collect()
            }
        }
    }
}

/// Makes an object known as content, or renames it.
pub fn declare(tx: Tx, id: &str, kind: ContentKind, name: &str) -> Result<()> {
    let sql = "INSERT INTO content (id, organization_id, kind, name) VALUES ($1, $org, $2, $3)
               ON CONFLICT (id) DO UPDATE SET name = $3";
    tx.run(sql, &[&id, &Json(kind), &name]).map(drop)
}

/// Makes content playable. Only a new version starts it from its beginning. `also_uses` is what it refers to by name.
pub fn publish(tx: Tx, id: &str, Published { version, anchor, body }: &Published, also_uses: &[String]) -> Result<()> {
    let sql = "UPDATE content SET anchor = CASE WHEN version = $2 THEN anchor ELSE $3 END, version = $2, body = $4,
               fault = NULL WHERE organization_id = $org AND id = $1";
    tx.run(sql, &[&id, version, anchor, &Json(body)])?;
    let uses: Vec<_> = body.uses().into_iter().chain(also_uses.iter().map(String::as_str)).collect();
    set_uses(tx, &[id], Stage::Live, &uses)
}

/// Keeps content from playing. `fault` says why, as the rest of a sentence that begins with its name.
pub fn withhold(tx: Tx, id: &str, fault: &str) -> Result<()> {
    let sql = "UPDATE content SET version = NULL, body = NULL, fault = $2 WHERE organization_id = $org AND id = $1";
    tx.run(sql, &[&id, &fault]).map(drop)
}

/// Forgets content. What used it still says so, and plays on without it.
pub fn remove(tx: Tx, id: &str) -> Result<()> {
    keep_name(tx, id)?;
    tx.run("DELETE FROM content WHERE organization_id = $org AND id = $1", &[&id])?;
    tx.run("DELETE FROM uses WHERE organization_id = $org AND user_id = $1", &[&id]).map(drop)
}

/// Keeps the name of content that is about to be deleted, as screens may yet report having played it.
pub fn keep_name(tx: Tx, id: &str) -> Result<()> {
    let sql =
        "INSERT INTO former_content SELECT id, $org, kind, name FROM content WHERE organization_id = $org AND id = $1
               ON CONFLICT (id) DO UPDATE SET name = excluded.name";
    tx.run(sql, &[&id]).map(drop)
}

/// Content that exists, or once did.
#[derive(Deserialize)]
pub struct Known {
    pub kind: ContentKind,
    pub name: String,
}

pub fn last_known(tx: Tx, id: &str) -> Result<Option<Known>> {
    let from =
        |table| tx.find(&format!("SELECT kind, name FROM {table} WHERE organization_id = $org AND id = $1"), &[&id]);
    from("content")?.map_or_else(|| from("former_content"), |known| Ok(Some(known)))
}

pub fn published(tx: Tx, id: &str) -> Result<Option<Published>> {
    let sql = "SELECT version, anchor, body FROM content WHERE organization_id = $org AND id = $1 AND body IS NOT NULL";
    tx.find(sql, &[&id])
}

/// The anchors that edits have given a playlist where a rule or takeover started it.
pub fn resumed(tx: Tx, id: &str) -> Result<Vec<(i64, i64)>> {
    let sql = "SELECT resumed FROM content WHERE organization_id = $org AND id = $1";
    Ok(tx.find(sql, &[&id])?.unwrap_or_default())
}

/// SQL for the ids of all that the objects in the list `$1` reach: themselves, what uses them, however indirectly, and
/// the displays in the audiences of all those.
pub const REACHED: &str = "WITH RECURSIVE users (id) AS (
      SELECT value FROM $each($1)
      UNION SELECT u.user_id FROM users JOIN uses u ON u.used_id = users.id AND u.stage = 'live' AND u.organization_id = $org
    )
    SELECT id FROM users UNION ALL SELECT display_id FROM audience_members WHERE owner_id IN (SELECT id FROM users)";

/// The displays that these objects reach, in the whole organization.
pub fn reached(tx: Tx, ids: &[String]) -> Result<Vec<DisplayId>> {
    let sql = format!("SELECT id FROM displays WHERE organization_id = $org AND id IN ({REACHED})");
    tx.whole_organization().all(&sql, &[&Json(ids)])
}

/// Gives a new program to each display that these objects reach.
pub fn renew(tx: Tx, ids: &[String]) -> Result<Vec<DisplayId>> {
    let sql = format!(
        "UPDATE displays SET revision = revision + 1, mismatch_since = NULL
         WHERE organization_id = $org AND id IN ({REACHED}) RETURNING id"
    );
    tx.whole_organization().all(&sql, &[&Json(ids)])
}

pub fn find(tx: Tx, id: &str) -> Result<Option<Summary>> {
    tx.find("SELECT id, kind, name, version FROM content WHERE organization_id = $org AND id = $1", &[&id])
}

/// The content with this id, provided that it can play. A schedule only says what does.
pub fn playable(tx: Tx, id: &ContentId) -> Result<Summary> {
    let content = assignable(tx, id)?;
    if content.kind != ContentKind::Schedule {
        return Ok(content);
    }
    let message =
        format!("\"{}\" is a schedule, and only a scene, media item or playlist can play here.", content.name);
    Err(Kind::ValidationFailed.because(message, "Give displays a schedule with set_program.").with("id", id))
}

/// The content with this id, provided that a display can be given it.
pub fn assignable(tx: Tx, id: &ContentId) -> Result<Summary> {
    let missing =
        || Error::not_found("scene, media item, playlist or schedule", id, "list_scenes, list_media or list_playlists");
    // A card goes with its takeover or template, so nothing else may play it.
    let content = find(tx, id)?.filter(|content| content.kind != ContentKind::Card).ok_or_else(missing)?;
    if content.version.is_some() || content.kind == ContentKind::Schedule {
        return Ok(content);
    }
    let (name, sql) = (&content.name, "SELECT fault FROM content WHERE organization_id = $org AND id = $1");
    let (message, hint) = match tx.one::<Option<String>>(sql, &[id])? {
        Some(fault) => (format!("\"{name}\" {fault}."), "Choose something that can play now."),
        None => (
            format!("The scene \"{name}\" has never been published, and displays show no drafts."),
            "Call publish_scene first.",
        ),
    };
    Err(Kind::ValidationFailed.because(message, hint).with("id", id))
}

/// Whether an object refers to another in its draft, or in what displays get.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Draft,
    Live,
}

/// Replaces what each of `users` refers to at one stage.
pub fn set_uses(tx: Tx, users: &[impl Serialize], stage: Stage, used: &[&str]) -> Result<()> {
    let (users, stage) = (Json(users), Json(stage));
    let sql =
        "DELETE FROM uses WHERE organization_id = $org AND stage = $2 AND user_id IN (SELECT value FROM $each($1))";
    tx.run(sql, &[&users, &stage])?;
    let sql = "INSERT INTO uses SELECT DISTINCT $org, a.value, $2, b.value FROM $each($1) a, $each($3) b";
    tx.run(sql, &[&users, &stage, &Json(used)]).map(drop)
}

/// What uses an object.
#[derive(Serialize, JsonSchema)]
pub struct Uses {
    pub count: u32,
    /// The first 50.
    pub items: Vec<Use>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Use {
    pub id: String,
    /// `display`, `campaign`, `cast`, `emergency`, or a kind of content.
    pub kind: String,
    pub name: String,
    pub stage: Stage,
}

/// The content and the displays in the caller's scope that refer directly to an object, by one of its `names`.
pub fn uses_of(tx: Tx, names: &[impl Serialize]) -> Result<Uses> {
    let id = Json(names);
    let from = format!(
        "FROM uses u LEFT JOIN content c ON c.id = u.user_id
         LEFT JOIN displays d ON d.id = u.user_id AND $within(d.location_id)
         LEFT JOIN claims l ON l.owner_id = u.user_id AND l.place = 0 AND l.kind <> 'schedule'
         LEFT JOIN campaigns g ON g.id = u.user_id
         LEFT JOIN (SELECT owner_id AS id, organization_id FROM audiences) t ON t.id = u.user_id
         WHERE u.organization_id = $org AND u.used_id IN (SELECT value FROM $each($1))
         AND coalesce(c.id, d.id, l.owner_id, g.id) IS NOT NULL AND (t.id IS NULL OR {VISIBLE})"
    );
    let columns =
        "u.user_id AS id, coalesce(c.kind, l.kind, CASE WHEN g.id IS NULL THEN 'display' ELSE 'campaign' END) AS kind,
                   coalesce(c.name, d.name, l.name, g.name) AS name, u.stage";
    Ok(Uses {
        count: tx.one(&format!("SELECT count(*) {from}"), &[&id])?,
        items: tx.all(&format!("SELECT {columns} {from} ORDER BY u.stage DESC, u.user_id LIMIT 50"), &[&id])?,
    })
}

/// SQL for a list's `unused` filter, whose value is in `param`.
pub fn is_unused(param: &str) -> String {
    format!("({param} IS NULL OR {param} <> EXISTS (SELECT 1 FROM uses WHERE used_id = t.id))")
}
