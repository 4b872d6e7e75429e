//! Finding and reading media.

use std::time::Duration;

use placard_media::intake::Role;
use placard_scene::MediaKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    COLUMNS, FROM, Item, State,
    files::{self, FileId, Listed},
    labels::Folder,
};
use crate::{
    content::{self, Uses},
    db::Json,
    error::{Error, Kind, Result},
    id::MediaId,
    operation::{Call, Class, Door, Download, Name, Page, Paging, Permission::MediaView, Query, Spec},
    studio::{Format, Image},
};

/// Lists the media library: pictures, videos, documents, web links, sounds, fonts and captions. Next, look at one with get_media,
/// give its id to a widget as `mediaId`, or show it by itself with set_program. For icons, use list_graphics instead.
#[derive(Deserialize, JsonSchema)]
pub struct ListMedia {
    #[serde(flatten)]
    paging: Paging,
    /// Only those of this kind.
    kind: Option<MediaKind>,
    /// Only those in this state.
    state: Option<State>,
    /// Only those in this folder, or below it.
    folder: Option<Folder>,
    /// Only those with this tag.
    tag: Option<Name>,
    /// `true` for only those that nothing uses, `false` for only those in use.
    unused: Option<bool>,
    /// Lists the archive instead.
    #[serde(default)]
    archived: bool,
}

impl Query for ListMedia {
    const SPEC: Spec = Spec::new(Class::Read, "list_media", "List media", "GET /v1/media", Some(MediaView)).tool();
    type Output = Page<Item>;

    async fn answer(self, call: &Call) -> Result<Page<Item>> {
        let Self { paging, kind, state, folder, tag, unused, archived } = self;
        let filters = [
            (kind.is_some(), "t.kind = $2"),
            (state.is_some(), "t.state = $3"),
            (folder.is_some(), "substr(t.folder_key, 1, length($4)) = $4"),
            (tag.is_some(), "t.id IN (SELECT media_id FROM media_tags WHERE organization_id = $org AND tag = $5)"),
            (
                unused.is_some(),
                "$6 <> EXISTS (SELECT 1 FROM uses
                               WHERE used_id = coalesce(t.font_key, t.id) AND organization_id = $org)",
            ),
        ];
        let mut from = String::from("media t WHERE t.organization_id = $org AND t.archived = $1");
        from.extend(filters.iter().filter(|(is_given, _)| *is_given).map(|(_, filter)| format!(" AND {filter}")));
        let (folder, tag) = (folder.map(|folder| folder.key()), tag.map(|tag| tag.key()));
        call.read(move |tx| {
            // Only the page is joined to its files: counting over a join is several times as slow.
            let Page::<MediaId> { items: ids, next_cursor, total } =
                paging.page(tx, "t.id", &from, &[&archived, &Json(kind), &Json(state), &folder, &tag, &unused])?;
            let sql =
                format!("SELECT {COLUMNS} FROM {FROM} AND t.id IN (SELECT value FROM $each($1)) ORDER BY t.id DESC");
            Ok(Page { items: tx.all(&sql, &[&Json(ids)])?, next_cursor, total })
        })
        .await
    }
}

/// Gets a media item with a thumbnail: its state and progress, why it failed, its files, and what uses it. After
/// create_upload_url or import_media, call it with `waitSeconds`. Once it is `ready`, give its id to a widget in
/// create_scene, or to set_program.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetMedia {
    /// The media item.
    media_id: MediaId,
    /// Waits this long at most for its newest file to be ready, or to fail.
    #[serde(default)]
    #[schemars(range(max = 45))]
    wait_seconds: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct Details {
    #[serde(flatten)]
    item: Item,
    /// Its last 100 files, newest first.
    files: Vec<Listed>,
    uses: Uses,
}

impl Query for GetMedia {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_media", "Get a media item", "GET /v1/media/{mediaId}", Some(MediaView)).tool();
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        let (id, patience) = (self.media_id, Duration::from_secs(self.wait_seconds));
        let has_ended = |item: &Item| {
            matches!(item.newest_state(), State::Ready | State::Failed | State::AwaitingReview)
                && !item.awaits_snapshot()
        };
        let item = Item::when(&call.services, &call.caller.scope, &id, patience, has_ended).await?;
        // REST answers with JSON or a picture, never both.
        if call.door == Door::Mcp {
            attach_thumbnail(call, &item).await?;
        }
        call.read(move |tx| {
            Ok(Details { item, files: files::list(tx, &id)?, uses: content::uses_of(tx, &super::names(tx, &id)?)? })
        })
        .await
    }
}

/// Tells whether the item has a thumbnail.
async fn attach_thumbnail(call: &Call, item: &Item) -> Result<bool> {
    let file = FileId { media_id: item.id.clone(), file_version: item.file_version };
    let copies = call.read(move |tx| file.copies(tx)).await?;
    let Some(blob) = copies.roles.get(&Role::Thumbnail) else { return Ok(false) };
    let bytes = call.services.blobs.get(blob.hash).await?;
    let (format, size) = Format::probe(&bytes, u64::MAX).ok_or_else(|| Error::internal("a thumbnail is damaged"))?;
    let (image, limit) = (Image { format, size, bytes }, call.image_limit);
    call.attach(call.services.studio.work(move |_| image.shrunk(limit, None)).await?);
    Ok(true)
}

/// Gets a small picture of a picture, video or document.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetMediaThumbnail {
    /// The media item.
    media_id: MediaId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Thumbnail {
    file_version: u32,
}

impl Query for GetMediaThumbnail {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_media_thumbnail",
        "Get a media item's thumbnail",
        "GET /v1/media/{mediaId}/thumbnail",
        Some(MediaView),
    )
    .answering_image();
    type Output = Thumbnail;

    async fn answer(self, call: &Call) -> Result<Thumbnail> {
        let item = call.read(move |tx| Item::get(tx, &self.media_id)).await?;
        if !attach_thumbnail(call, &item).await? {
            let hint = "Pictures, videos and documents have one, once they are ready.";
            return Err(Kind::NotFound.because(format!("\"{}\" has no thumbnail.", item.name), hint));
        }
        Ok(Thumbnail { file_version: item.file_version })
    }
}

/// Downloads a media item's file, exactly as it was brought.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DownloadMedia {
    /// The media item.
    media_id: MediaId,
    /// One of its files. Left out, it is the one in use.
    file_version: Option<u32>,
}

impl Query for DownloadMedia {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "download_media",
        "Download a media item's original",
        "GET /v1/media/{mediaId}/file",
        Some(MediaView),
    )
    .answering_file();
    type Output = Download;

    async fn answer(self, call: &Call) -> Result<Download> {
        call.read(move |tx| {
            let Item { id, name, file_version, .. } = Item::get(tx, &self.media_id)?;
            let file = FileId { media_id: id, file_version: self.file_version.unwrap_or(file_version) };
            Ok(Download { name, blob: file.original(tx)?.ok_or_else(|| file.missing())? })
        })
        .await
    }
}

/// Lists the folders of the media library. A folder exists for as long as an item is in it.
#[derive(Deserialize, JsonSchema)]
pub struct ListMediaFolders {
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counted {
    path: String,
    /// Those that are directly in it.
    item_count: usize,
}

impl Query for ListMediaFolders {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_media_folders", "List media folders", "GET /v1/media-folders", Some(MediaView));
    type Output = Page<Counted>;

    async fn answer(self, call: &Call) -> Result<Page<Counted>> {
        let sql = "SELECT min(folder) AS path, count(*) AS item_count FROM media
                   WHERE organization_id = $org AND folder_key <> '' GROUP BY folder_key ORDER BY folder_key";
        let mut folders: Vec<Counted> = call.read(move |tx| tx.all(sql, &[])).await?;
        let query = self.paging.query.as_deref().unwrap_or_default().trim().to_lowercase();
        folders.retain(|folder| folder.path.to_lowercase().contains(&query));
        self.paging.page_of(folders, |folder| &folder.path)
    }
}
