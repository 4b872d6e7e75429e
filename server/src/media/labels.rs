//! What people say about an item, whichever way it comes in.

use std::fmt;

use placard_scene::widgets::Fit;
use schemars::JsonSchema;
use serde::Deserialize;

use super::expiry;
use crate::{
    clock::Time,
    db::Json,
    error::Result,
    id::MediaId,
    operation::{Context, Name},
};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Labels {
    /// A folder such as `Menus/Summer`, which need not exist yet. Empty for the top of the library.
    folder: Option<Folder>,
    /// All of its tags.
    #[schemars(length(max = 50))]
    tags: Option<Vec<Name>>,
    /// What it shows, in words.
    #[schemars(length(max = 1000))]
    alt_text: Option<String>,
    /// How it fills a frame or a screen where nothing else says.
    fit: Option<Fit>,
    /// When it stops playing, everywhere.
    expires_at: Option<Time>,
    /// Whether it also moves to the archive then.
    archive_on_expiry: Option<bool>,
}

/// Names with slashes between them.
#[derive(Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(!from)]
pub struct Folder(#[schemars(length(max = 500))] pub String);

impl From<String> for Folder {
    fn from(path: String) -> Self {
        let names = path.split(['/', '\\']).filter_map(|name| Name::try_from(name.to_owned()).ok());
        Self(names.map(|name| name.to_string()).collect::<Vec<_>>().join("/"))
    }
}

impl Folder {
    /// The form that is compared. The key of each folder below it begins with this.
    pub fn key(&self) -> String {
        self.0.split_terminator('/').map(|name| name.to_lowercase() + "/").collect()
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() { f.write_str("the top of the library") } else { write!(f, "the folder \"{}\"", self.0) }
    }
}

impl Labels {
    /// Creates an item, still without a file.
    pub fn create(self, cx: &mut Context, name: &Name) -> Result<MediaId> {
        let id = MediaId::generate();
        let sql = "INSERT INTO media (id, organization_id, name, name_key, created_at) VALUES ($1, $org, $2, $3, $4)";
        cx.tx.run(sql, &[&id, name, &name.key(), &cx.now])?;
        cx.created("media", &id, name);
        self.apply(cx, &id).map(|()| id)
    }

    /// Writes those that are given.
    pub fn apply(self, cx: &mut Context, id: &MediaId) -> Result<()> {
        let Self { folder, tags, alt_text, fit, expires_at, archive_on_expiry } = self;
        let (key, folder) = folder.map(|folder| (folder.key(), folder.0)).unzip();
        let expires_at = cx.tx.one::<Option<Time>>(
            "UPDATE media SET folder = coalesce($2, folder), folder_key = coalesce($3, folder_key),
               alt_text = coalesce($4, alt_text), fit = coalesce($5, fit), expires_at = coalesce($6, expires_at),
               archive_on_expiry = coalesce($7, archive_on_expiry)
             WHERE organization_id = $org AND id = $1 RETURNING expires_at",
            &[id, &folder, &key, &alt_text, &Json(fit), &expires_at, &archive_on_expiry],
        )?;
        if let Some(tags) = tags {
            cx.tx.run("DELETE FROM media_tags WHERE organization_id = $org AND media_id = $1", &[id])?;
            let tags = Json(tags.iter().map(Name::key).collect::<Vec<_>>());
            cx.tx.run("INSERT INTO media_tags SELECT DISTINCT $org, $1, value FROM $each($2)", &[id, &tags])?;
        }
        expires_at.map_or(Ok(()), |at| expiry::plan(cx, id, at))
    }
}
