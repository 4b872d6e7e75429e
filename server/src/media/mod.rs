//! The media library.

mod listing;
mod upload;

use std::collections::BTreeMap;

use placard_media::{Media, MediaSet};
use placard_program::{BlobHash, BlobRef, MediaRef};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    blobs::Blobs,
    clock::Time,
    db::{Json, Tx},
    error::{Error, Result},
    id::MediaId,
    operation::Entry,
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<listing::ListMedia>(),
        Entry::query::<listing::GetMedia>(),
        Entry::change::<upload::UploadMedia>(),
    ]
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    id: MediaId,
    name: String,
    kind: MediaKind,
    state: State,
    /// Why it cannot be shown, in plain words.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
    mime_type: Option<String>,
    bytes: u64,
    width: Option<u32>,
    height: Option<u32>,
    created_at: Time,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum MediaKind {
    Image,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum State {
    Ready,
    Failed,
}

fn get(tx: Tx, id: &MediaId) -> Result<Item> {
    tx.find("SELECT * FROM media WHERE organization_id = $org AND id = $1", &[id])?
        .ok_or_else(|| Error::not_found("media item", id, "list_media"))
}

/// What the library holds of the media that a scene names.
#[derive(Default)]
pub struct Lookup {
    pub ready: BTreeMap<String, MediaRef>,
    failures: BTreeMap<String, String>,
}

impl Lookup {
    pub fn of<'a>(tx: Tx, ids: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let (ids, mut lookup) = (ids.into_iter().collect::<Vec<_>>(), Self::default());
        let sql = "SELECT id, hash, bytes, failure FROM media
                   WHERE organization_id = $org AND id IN (SELECT value FROM $each($1))";
        for (id, hash, bytes, failure) in
            tx.all::<(String, Option<BlobHash>, u64, Option<String>)>(sql, &[&Json(ids)])?
        {
            match hash {
                Some(hash) => drop(lookup.ready.insert(
                    id,
                    MediaRef { blob: BlobRef { hash, bytes }, fit: None, kind: Default::default(), captions: None },
                )),
                None => drop(lookup.failures.insert(id, failure.unwrap_or_default())),
            }
        }
        Ok(lookup)
    }

    /// Why an item cannot be shown, as the rest of the sentence "Media X …".
    pub fn fault(&self, id: &str) -> Option<String> {
        let failure = self.failures.get(id).map(|failure| format!("cannot be shown: {failure}"));
        (!self.ready.contains_key(id)).then(|| failure.unwrap_or_else(|| "is not in the media library".into()))
    }
}

/// Reads media for the renderer.
pub async fn load(blobs: &Blobs, media: &BTreeMap<String, MediaRef>) -> Result<MediaSet> {
    let read = async |(id, MediaRef { blob, fit, kind, .. }): (String, MediaRef)| {
        Ok::<_, Error>((
            id,
            Media { hash: blob.hash, bytes: blobs.get(blob.hash).await?, fit, kind, path: None, captions: None },
        ))
    };
    Ok(futures::future::try_join_all(media.clone().into_iter().map(read)).await?.into_iter().collect())
}
