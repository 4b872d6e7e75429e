//! An item's numbered files, each of which goes from awaited through processing to ready or failed.

use std::collections::BTreeMap;

use placard_media::intake::Role;
use placard_program::{BlobRef, Rotation};
use placard_scene::MediaKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{State, lookup::font_key, vetting};
use crate::{
    blobs,
    clock::Time,
    db::{Json, Param, Scope, Tx},
    error::{Error, Kind, Result},
    id::MediaId,
    operation::{Verdict, replay},
    services::Services,
};

/// The condition that picks the file `$1`, `$2`.
const THIS: &str = "organization_id = $org AND media_id = $1 AND file_version = $2";

/// Names one file of one item.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileId {
    pub media_id: MediaId,
    pub file_version: u32,
}

/// What a conversion found and made.
#[derive(Clone, Serialize, Deserialize)]
pub struct Made {
    pub kind: MediaKind,
    pub mime_type: String,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub duration_ms: Option<u64>,
    pub pages: Option<u32>,
    pub font_family: Option<String>,
    pub copies: Copies,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Copies {
    pub roles: BTreeMap<Role, BlobRef>,
    /// The web copy turned, by degrees. Each is made when a display first needs it.
    pub turned: BTreeMap<u16, BlobRef>,
}

/// A file as its item lists it.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    file_version: u32,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
    mime_type: Option<String>,
    bytes: Option<u64>,
    created_at: Time,
}

/// An item's last 100 files, newest first.
pub fn list(tx: Tx, id: &MediaId) -> Result<Vec<Listed>> {
    let sql =
        "SELECT * FROM media_files WHERE organization_id = $org AND media_id = $1 ORDER BY file_version DESC LIMIT 100";
    tx.all(sql, &[id])
}

/// What was made of an equal file before.
pub fn made_of(tx: Tx, original: BlobRef) -> Result<Option<Made>> {
    let sql = "SELECT * FROM media_files
               WHERE organization_id = $org AND hash = $1 AND state = 'ready' AND kind <> 'web' LIMIT 1";
    tx.find(sql, &[&Json(original.hash)])
}

impl FileId {
    /// Adds a file that is yet to come. An item that has no ready file takes it as its own at once.
    pub fn add(tx: Tx, media_id: &MediaId, state: State, now: Time) -> Result<Self> {
        if super::web::is_link(tx, media_id)? {
            let hint = "Change it with update_web_link, or upload the file as a new item.";
            return Err(Error::invalid("mediaId", "A web link takes no file.", hint));
        }
        let sql = "INSERT INTO media_files (organization_id, media_id, file_version, state, created_at)
                   SELECT $org, $1, coalesce(max(file_version), 0) + 1, $2, $3 FROM media_files WHERE media_id = $1
                   RETURNING media_id, file_version";
        let file: Self = tx.one(sql, &[media_id, &Json(state), &now])?;
        if file.kind_in_use(tx)?.is_none() {
            file.put_in_use(tx)?;
        }
        Ok(file)
    }

    /// Some of its columns. `None` when its item has been deleted.
    pub fn read<T: serde::de::DeserializeOwned>(&self, tx: Tx, columns: &str) -> Result<Option<T>> {
        tx.find(&format!("SELECT {columns} FROM media_files WHERE {THIS}"), &[&self.media_id, &self.file_version])
    }

    /// Sets columns, from `$3` on.
    pub fn write(&self, tx: Tx, columns: &str, values: &[&dyn Param]) -> Result<()> {
        let params = [&[&self.media_id as &dyn Param, &self.file_version], values].concat();
        tx.run(&format!("UPDATE media_files SET {columns} WHERE {THIS}"), &params).map(drop)
    }

    pub fn is_open(&self, tx: Tx) -> Result<bool> {
        Ok(matches!(self.read(tx, "state")?, Some(State::AwaitingUpload | State::Processing)))
    }

    /// The file as it was brought, once it is here.
    pub fn original(&self, tx: Tx) -> Result<Option<BlobRef>> {
        Ok(self.read::<(Option<_>, Option<_>)>(tx, "hash, bytes")?.and_then(|(hash, bytes)| {
            let (hash, bytes) = hash.zip(bytes)?;
            Some(BlobRef { hash, bytes })
        }))
    }

    pub fn copies(&self, tx: Tx) -> Result<Copies> {
        Ok(self.read::<Option<_>>(tx, "copies")?.flatten().unwrap_or_default())
    }

    pub fn missing(&self) -> Error {
        let message = format!("The media item {} has no file of version {}.", self.media_id, self.file_version);
        Kind::NotFound.because(message, "get_media lists its files.")
    }

    pub fn set_original(&self, tx: Tx, original: BlobRef, kind: Option<MediaKind>) -> Result<()> {
        let columns = "state = 'processing', progress = 0, hash = $3, bytes = $4, kind = $5";
        self.write(tx, columns, &[&Json(original.hash), &original.bytes, &Json(kind)])?;
        blobs::own(tx, &self.media_id, original.hash)
    }

    pub fn set_progress(&self, tx: Tx, per_cent: u32) -> Result<()> {
        self.write(tx, "progress = CASE WHEN state = 'processing' THEN $3 END", &[&per_cent])
    }

    pub fn add_turned(&self, tx: Tx, rotation: Rotation, blob: BlobRef) -> Result<()> {
        let mut copies = self.copies(tx)?;
        copies.turned.insert(rotation.into(), blob);
        self.set_copies(tx, &copies)
    }

    fn set_copies(&self, tx: Tx, copies: &Copies) -> Result<()> {
        self.write(tx, "copies = $3", &[&Json(copies)])?;
        let mut all = copies.roles.values().chain(copies.turned.values());
        all.try_for_each(|blob| blobs::own(tx, &self.media_id, blob.hash))
    }

    /// Ends a file's processing, and tells whether the item is to be announced. One that fails or must wait for a review
    /// displaces no ready one.
    pub fn conclude(&self, tx: Tx, outcome: Result<Made, String>) -> Result<bool> {
        let in_use = self.kind_in_use(tx)?;
        let outcome = outcome.and_then(|made| match in_use.filter(|kind| *kind != made.kind) {
            Some(kind) => {
                Err(format!("{} cannot replace {}; upload it as a new item", made.kind.in_words(), kind.in_words()))
            }
            None => Ok(made),
        });
        let current = "SELECT file_version FROM media WHERE organization_id = $org AND id = $1";
        let current = tx.one::<u32>(current, &[&self.media_id])?;
        // A later file may have been quicker to convert.
        let is_newest = in_use.is_none() || current < self.file_version;
        let verdict = match &outcome {
            Ok(made) if is_newest => vetting::verdict(tx, self, made.font_family.as_deref())?,
            _ => Verdict::Proceed,
        };
        let beyond = "it would change displays outside the location of the credential that brought it";
        let outcome = if verdict == Verdict::BeyondPin { Err(beyond.into()) } else { outcome };
        let Made { kind, mime_type, width, height, duration_ms, pages, font_family, copies } = match outcome {
            Ok(made) => made,
            Err(failure) => {
                self.write(tx, "state = 'failed', progress = NULL, failure = $3", &[&failure])?;
                // Whoever makes the same call again now wants another try.
                replay::outdate(tx, &[&self.media_id])?;
                return Ok(current == self.file_version);
            }
        };
        let state = if verdict == Verdict::Review { State::AwaitingReview } else { State::Ready };
        let key = font_family.as_deref().map(font_key).filter(|_| state == State::Ready);
        self.write(
            tx,
            "state = $11, progress = NULL, kind = $3, mime_type = $4, width = $5, height = $6, duration_ms = $7,
             pages = $8, font_family = $9, font_key = $10",
            &[&Json(kind), &mime_type, &width, &height, &duration_ms, &pages, &font_family, &key, &Json(state)],
        )?;
        self.set_copies(tx, &copies)?;
        if is_newest && state == State::Ready {
            self.put_in_use(tx)?;
        }
        Ok(is_newest)
    }

    /// Concludes a file from a job, unless that has happened already or its item is gone.
    pub async fn conclude_job(self, services: &Services, scope: &Scope, outcome: Result<Made, String>) -> Result<()> {
        let id = self.media_id.clone();
        super::change(services, scope, &id, move |tx, _| Ok(self.is_open(tx)? && self.conclude(tx, outcome)?)).await
    }

    /// The kind of the item's file, if that is ready.
    fn kind_in_use(&self, tx: Tx) -> Result<Option<MediaKind>> {
        tx.find(&format!("SELECT f.kind FROM {} AND t.id = $1 AND f.state = 'ready'", super::FROM), &[&self.media_id])
    }

    fn put_in_use(&self, tx: Tx) -> Result<()> {
        let sql = "UPDATE media SET file_version = $2 WHERE organization_id = $org AND id = $1";
        tx.run(sql, &[&self.media_id, &self.file_version]).map(drop)
    }
}
