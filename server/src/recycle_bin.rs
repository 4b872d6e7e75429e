//! Where a deleted object waits for 30 days. Its rows leave their tables, so no other query has to skip it.
//!
//! What used it keeps its id and plays on without it, which is why restoring it brings those uses back.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    blobs,
    clock::Time,
    content::{self, Uses},
    db::{Bundle, Json, Scope, Tx},
    error::Result,
    id::LocationId,
    operation::Context,
};

const KEPT: Duration = Duration::from_hours(30 * 24);

/// What can lie in the bin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BinKind {
    Scene,
    Media,
    Playlist,
    Schedule,
    Display,
    DataSource,
}

impl BinKind {
    pub const ALL: &[Self] =
        &[Self::Scene, Self::Media, Self::Playlist, Self::Schedule, Self::Display, Self::DataSource];

    fn table(self) -> &'static str {
        match self {
            Self::Scene => "scenes",
            Self::Media => "media",
            Self::Playlist => "playlists",
            Self::Schedule => "schedules",
            Self::Display => "displays",
            Self::DataSource => "data_sources",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Scene => "scene",
            Self::Media => "media item",
            Self::Playlist => "playlist",
            Self::Schedule => "schedule",
            Self::Display => "display",
            Self::DataSource => "data source",
        }
    }
}

/// What a deletion answers: the object as it was.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deleted<T> {
    #[serde(flatten)]
    object: T,
    /// What used it, and does so again if it is restored.
    uses: Uses,
    /// Until then, restore_deleted brings it back.
    restorable_until: Time,
}

/// An object on its way into the bin.
pub struct Discard<'a> {
    pub kind: BinKind,
    pub id: &'a str,
    pub name: &'a str,
    /// Where a display hung.
    pub location: Option<&'a LocationId>,
    /// The other names by which it is used, such as a font's family.
    pub aliases: &'a [String],
}

impl<'a> Discard<'a> {
    pub fn new(kind: BinKind, id: &'a str, name: &'a str) -> Self {
        Self { kind, id, name, location: None, aliases: &[] }
    }

    /// Says what uses the object, and moves it into the bin. `object` is what the deletion answers with.
    pub fn finish<T>(self, cx: &mut Context, object: T) -> Result<Deleted<T>> {
        let Self { kind, id, name, location, aliases } = self;
        let names: Vec<_> = aliases.iter().map(String::as_str).chain([id]).collect();
        cx.warn_of_uses(&names)?;
        let (uses, restorable_until) = (content::uses_of(cx.tx, &names)?, cx.now + KEPT);
        content::keep_name(cx.tx, id)?;
        let places = [(kind.table(), "id"), ("content", "id"), ("uses", "user_id"), ("claims", "owner_id")];
        let rows = Json(Bundle::take(cx.tx, &places, id)?);
        cx.tx.run(
            "INSERT INTO recycle_bin
             SELECT $1, $org, $2, $3, $4, $5, $6, $7, $8, name, $10 FROM accounts WHERE id = $9",
            &[
                &crate::id::generate("bin"),
                &id,
                &Json(kind),
                &name,
                &name.to_lowercase(),
                &location,
                &cx.now,
                &restorable_until,
                &cx.caller.account,
                &rows,
            ],
        )?;
        cx.went_live(names);
        cx.describe(format!("Delete the {} \"{name}\". The recycle bin keeps it for 30 days.", kind.noun()));
        Ok(Deleted { object, uses, restorable_until })
    }
}

/// The scenes in the bin that use something by one of these names, which JSON writes as they are.
pub fn scenes_using(tx: Tx, names: &[String]) -> Result<Vec<String>> {
    let sql = r#"SELECT object_id FROM recycle_bin WHERE organization_id = $org AND kind = 'scene'
                 AND EXISTS (SELECT 1 FROM $each($1) WHERE replace(bundle, '"' || value || '"', '') <> bundle)"#;
    tx.all(sql, &[&Json(names)])
}

/// Takes an object's rows out of the bin.
pub fn take(tx: Tx, id: &str) -> Result<Bundle> {
    let sql = "DELETE FROM recycle_bin WHERE organization_id = $org AND object_id = $1 RETURNING bundle";
    tx.one(sql, &[&id])
}

/// Deletes an object for good. Its files follow a day later.
pub fn purge(tx: Tx, id: &str, now: Time) -> Result<()> {
    tx.run("DELETE FROM recycle_bin WHERE organization_id = $org AND object_id = $1", &[&id])?;
    blobs::disown(tx, id, now)
}

pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    let sql = "SELECT organization_id, object_id, restorable_until FROM recycle_bin WHERE restorable_until <= $1";
    for (organization, id, until) in tx.all::<(_, String, Time)>(sql, &[&now])? {
        purge(tx.within(&Scope { organization, pin: None }), &id, until)?;
    }
    Ok(())
}
