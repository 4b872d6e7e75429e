//! The media library. An item has labels, and numbered files of which one is in use.

mod arrival;
mod conversion;
mod deleting;
mod editing;
mod expiry;
mod files;
mod import;
mod labels;
pub mod links;
mod listing;
mod lookup;
mod upload;
mod vetting;
mod web;

use std::time::Duration;

pub use conversion::order_turned_copy;
pub use deleting::restore;
pub use listing::ListMedia;
pub use lookup::{Assets, Lookup, Ready, font_key, font_keys, uploaded_families};
use placard_scene::{MediaKind, widgets::Fit};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use vetting::decline as decline_file;

use crate::{
    clock::Time,
    content::{self, Body, ContentKind, Published},
    db::{Scope, Tx},
    error::{Error, Result},
    id::{MediaId, ReviewId},
    operation::Entry,
    services::Services,
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListMedia>(),
        Entry::query::<listing::GetMedia>(),
        Entry::query::<listing::GetMediaThumbnail>(),
        Entry::query::<listing::DownloadMedia>(),
        Entry::query::<listing::ListMediaFolders>(),
        Entry::change::<upload::UploadMedia>(),
        Entry::change::<import::ImportMedia>(),
        Entry::change::<links::CreateUploadUrl>(),
        Entry::change::<upload::ReplaceMedia>(),
        Entry::change::<web::CreateWebLink>(),
        Entry::change::<web::UpdateWebLink>(),
        Entry::change::<web::RefreshWebLink>(),
        Entry::change::<editing::UpdateMedia>(),
        Entry::change::<editing::RestoreMediaFile>(),
        Entry::change::<editing::MoveMediaFolder>(),
        Entry::change::<deleting::DeleteMedia>(),
    ]
}

/// Does the library's jobs until the server stops.
pub async fn work(services: &Services) {
    tokio::join!(
        conversion::QUICK.work(services),
        conversion::VIDEOS.work(services),
        conversion::TURNS.work(services),
        import::FETCHES.work(services),
        expiry::EXPIRIES.work(services),
        links::LAPSES.work(services),
        web::SNAPSHOTS.work(services),
    );
}

const FROM: &str = "media t LEFT JOIN media_files f ON f.media_id = t.id AND f.file_version = t.file_version
                    WHERE t.organization_id = $org";
const COLUMNS: &str = "t.*, f.progress, f.failure, f.mime_type, f.bytes, f.width, f.height,
    f.duration_ms, f.pages, f.font_family,
    (SELECT json_group_array(tag ORDER BY tag) FROM media_tags WHERE media_id = t.id) AS tags,
    (SELECT json_object('fileVersion', r.file_version, 'state', r.state, 'progress', r.progress, 'failure', r.failure)
     FROM media_files r WHERE r.media_id = t.id AND r.file_version > t.file_version
     ORDER BY r.file_version DESC LIMIT 1) AS replacement,
    (SELECT max(review_id) FROM media_files WHERE media_id = t.id AND state = 'awaiting_review') AS review_id,
    (SELECT settings FROM web_links WHERE media_id = t.id) AS link,
    (SELECT refresh FROM web_links WHERE media_id = t.id) AS refresh";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    id: MediaId,
    name: String,
    /// Null until the file has been recognised.
    kind: Option<MediaKind>,
    state: State,
    /// Per cent, while it is `processing`.
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<u32>,
    /// Why it cannot be shown, in plain words.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
    /// The type and length of the file as it was brought.
    mime_type: Option<String>,
    bytes: Option<u64>,
    /// The upright size.
    width: Option<u32>,
    height: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pages: Option<u32>,
    /// What a text widget's `fontFamily` calls this font.
    #[serde(skip_serializing_if = "Option::is_none")]
    font_family: Option<String>,
    /// A web link's settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<web::LinkSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refresh: Option<web::Refresh>,
    /// Empty for the top of the library.
    folder: String,
    tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alt_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fit: Option<Fit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    captions_id: Option<MediaId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<Time>,
    archive_on_expiry: bool,
    archived: bool,
    /// It grows with every change.
    version: u32,
    /// Which of the item's files is in use.
    file_version: u32,
    /// A newer file that is not in use, as it is not ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    replacement: Option<Replacement>,
    /// The review that a file of its waits for, as it would change something that is in use.
    #[serde(skip_serializing_if = "Option::is_none")]
    review_id: Option<ReviewId>,
    created_at: Time,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Replacement {
    file_version: u32,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum State {
    AwaitingUpload,
    Processing,
    AwaitingReview,
    Ready,
    Failed,
}

impl Item {
    fn get(tx: Tx, id: &MediaId) -> Result<Self> {
        tx.find(&format!("SELECT {COLUMNS} FROM {FROM} AND t.id = $1"), &[id])?
            .ok_or_else(|| Error::not_found("media item", id, "list_media"))
    }

    fn awaits_snapshot(&self) -> bool {
        self.refresh.as_ref().is_some_and(|refresh| refresh.pending)
    }

    fn newest_state(&self) -> State {
        self.replacement.as_ref().map_or(self.state, |replacement| replacement.state)
    }

    /// The item as soon as `is_done` holds for it, or as it is once `patience` has run out.
    async fn when(
        services: &Services,
        scope: &Scope,
        id: &MediaId,
        patience: Duration,
        is_done: impl Fn(&Self) -> bool,
    ) -> Result<Self> {
        let (mut listener, started) = (services.wakes.listen(id), tokio::time::Instant::now());
        loop {
            let id = id.clone();
            let item = services.read(scope, move |tx| Self::get(tx, &id)).await?;
            let Some(left) = patience.checked_sub(started.elapsed()).filter(|_| !is_done(&item)) else {
                return Ok(item);
            };
            if services.stopping.run_until_cancelled(tokio::time::timeout(left, listener.woken())).await.is_none() {
                return Ok(item);
            }
        }
    }
}

/// Waits until an item's newest file has been converted, or has failed.
pub async fn converted(services: &Services, scope: &Scope, id: &MediaId, patience: Duration) -> Result<Item> {
    Item::when(services, scope, id, patience, |item| item.newest_state() != State::Processing).await
}

/// Tells the rest of the server what an item now is. It gives the names by which others use it, which are to go live.
fn announce(tx: Tx, id: &MediaId, now: Time) -> Result<Vec<String>> {
    let sql = "UPDATE media SET version = version + 1, (kind, state, font_key) =
                 (SELECT kind, state, font_key FROM media_files
                  WHERE media_id = media.id AND file_version = media.file_version)
               WHERE organization_id = $org AND id = $1";
    tx.run(sql, &[id])?;
    let item = Item::get(tx, id)?;
    content::declare(tx, id, ContentKind::Media, &item.name)?;
    match Lookup::of(tx, [&**id], now)?.shown(id) {
        Ok(_) => {
            let body = Body::Media { captions_id: item.captions_id.clone() };
            content::publish(tx, id, &Published { version: item.file_version, anchor: now, body }, &[])?;
        }
        Err(fault) => content::withhold(tx, id, &fault)?,
    }
    vetting::propose(tx, &item, now)?;
    names(tx, id)
}

/// An item's id, and the key of each font family that one of its files has had.
fn names(tx: Tx, id: &MediaId) -> Result<Vec<String>> {
    let sql = "SELECT font_key FROM media_files WHERE organization_id = $org AND media_id = $1 AND font_key IS NOT NULL
               UNION SELECT $1";
    tx.all(sql, &[id])
}

/// Changes an item outside any operation, as a job does. The work tells whether there is anything to announce.
async fn change(
    services: &Services,
    scope: &Scope,
    id: &MediaId,
    work: impl FnOnce(Tx, Time) -> Result<bool> + Send + 'static,
) -> Result<()> {
    let (item, now) = (id.clone(), services.clock.now());
    let write = move |tx: Tx| content::renew(tx, &if work(tx, now)? { announce(tx, &item, now)? } else { Vec::new() });
    let displays = services.write(scope, write).await?;
    services.wakes.wake(displays.iter().map(|display| &**display).chain([&**id]));
    Ok(())
}
