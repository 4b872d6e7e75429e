//! Two tables that spare features from knowing each other: what can be played, and what uses what.

use placard_scene::Document;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::{Json, Tx},
    error::{Error, Kind, Result},
    id::ContentId,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ContentKind {
    Scene,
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
    pub body: Document,
}

/// Makes an object known as content, or renames it.
pub fn declare(tx: Tx, id: &str, kind: ContentKind, name: &str) -> Result<()> {
    let sql = "INSERT INTO content (id, organization_id, kind, name) VALUES ($1, $org, $2, $3)
               ON CONFLICT (id) DO UPDATE SET name = $3";
    tx.run(sql, &[&id, &Json(kind), &name]).map(drop)
}

pub fn publish(tx: Tx, id: &str, Published { version, anchor, body }: &Published) -> Result<()> {
    let sql = "UPDATE content SET version = $2, anchor = $3, body = $4 WHERE organization_id = $org AND id = $1";
    tx.run(sql, &[&id, version, anchor, &Json(body)])?;
    set_uses(tx, &[id], Stage::Live, &body.media_ids().collect::<Vec<_>>())
}

pub fn published(tx: Tx, id: &str) -> Result<Option<Published>> {
    let sql = "SELECT version, anchor, body FROM content WHERE organization_id = $org AND id = $1 AND body IS NOT NULL";
    tx.find(sql, &[&id])
}

pub fn find(tx: Tx, id: &str) -> Result<Option<Summary>> {
    tx.find("SELECT id, kind, name, version FROM content WHERE organization_id = $org AND id = $1", &[&id])
}

/// The content with this id, provided that a display can be given it.
pub fn playable(tx: Tx, id: &ContentId) -> Result<Summary> {
    let content = find(tx, id)?.ok_or_else(|| Error::not_found("scene", id, "list_scenes"))?;
    if content.version.is_none() {
        let message = format!("The scene \"{}\" has never been published, and displays show no drafts.", content.name);
        return Err(Kind::ValidationFailed.because(message, "Call publish_scene first.").with("id", id));
    }
    Ok(content)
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
    /// `display`, or a kind of content.
    pub kind: String,
    pub name: String,
    pub stage: Stage,
}

/// The content and the displays in the caller's scope that refer directly to an object.
pub fn uses_of(tx: Tx, id: &str) -> Result<Uses> {
    let from = "FROM uses u LEFT JOIN content c ON c.id = u.user_id
                LEFT JOIN displays d ON d.id = u.user_id AND $within(d.location_id)
                WHERE u.organization_id = $org AND u.used_id = $1 AND coalesce(c.id, d.id) IS NOT NULL";
    let columns = "u.user_id AS id, coalesce(c.kind, 'display') AS kind, coalesce(c.name, d.name) AS name, u.stage";
    Ok(Uses {
        count: tx.one(&format!("SELECT count(*) {from}"), &[&id])?,
        items: tx.all(&format!("SELECT {columns} {from} ORDER BY u.stage DESC, u.user_id LIMIT 50"), &[&id])?,
    })
}

/// SQL for a list's `unused` filter, whose value is in `param`.
pub fn is_unused(param: &str) -> String {
    format!("({param} IS NULL OR {param} <> EXISTS (SELECT 1 FROM uses WHERE used_id = t.id))")
}
