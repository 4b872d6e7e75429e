//! Changing what is in the library.

use placard_scene::MediaKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Item, State,
    files::{FileId, Made},
    labels::{Folder, Labels},
};
use crate::{
    error::{Error, Result},
    id::MediaId,
    operation::{Change, Class, Context, Name, Permission::MediaUpdate, Spec},
};

/// The item that is about to change, provided that nobody has changed it since the caller read it.
pub fn begin(cx: &mut Context, id: &MediaId, expected_version: Option<u32>) -> Result<Item> {
    let item = Item::get(cx.tx, id)?;
    Error::unless_version(&item.name, item.version, expected_version, "get_media")?;
    cx.replaced("media", id, &item.name);
    Ok(item)
}

/// Passes an item's change on to all that use it.
pub fn changed(cx: &mut Context, id: &MediaId) -> Result<Item> {
    let names = super::announce(cx.tx, id, cx.now)?;
    cx.went_live(names.iter().map(String::as_str));
    Item::get(cx.tx, id)
}

/// Renames, files, tags or archives a media item, or sets its default fit, expiry or captions. What is left out stays
/// as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateMedia {
    /// The media item.
    media_id: MediaId,
    /// The item's version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// What people call it.
    name: Option<Name>,
    #[serde(flatten)]
    labels: Labels,
    /// A captions item to show over this video.
    captions_id: Option<MediaId>,
    /// An archived item does not play, and is listed only on request.
    archived: Option<bool>,
    /// The fields to empty.
    #[serde(default)]
    clear: Vec<Clearable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Clearable {
    AltText,
    Fit,
    ExpiresAt,
    CaptionsId,
}

impl Change for UpdateMedia {
    const SPEC: Spec =
        Spec::new(Class::Act, "update_media", "Change a media item", "PATCH /v1/media/{mediaId}", Some(MediaUpdate))
            .destructive();
    type Output = Item;

    fn run(self, cx: &mut Context) -> Result<Item> {
        let item = begin(cx, &self.media_id, self.expected_version)?;
        if let Some(captions) = &self.captions_id
            && (item.kind, Item::get(cx.tx, captions)?.kind) != (Some(MediaKind::Video), Some(MediaKind::Captions))
        {
            let hint = "Upload a WebVTT or SRT file, and give its id to a video.";
            return Err(Error::invalid("captionsId", "Only a video has captions, from a captions item.", hint));
        }
        if self.archived == Some(true) {
            cx.warn_of_uses(&super::names(cx.tx, &item.id)?)?;
        }
        for field in self.clear {
            let column = match field {
                Clearable::AltText => "alt_text",
                Clearable::Fit => "fit",
                Clearable::ExpiresAt => "expires_at",
                Clearable::CaptionsId => "captions_id",
            };
            cx.tx.run(
                &format!("UPDATE media SET {column} = NULL WHERE organization_id = $org AND id = $1"),
                &[&item.id],
            )?;
        }
        // What is taken out of the archive would otherwise go straight back.
        let is_revived = self.archived == Some(false) && item.expires_at.is_some_and(|at| at <= cx.now);
        cx.tx.run(
            "UPDATE media SET name = coalesce($2, name), name_key = coalesce($3, name_key),
               captions_id = coalesce($4, captions_id), archived = coalesce($5, archived),
               expires_at = CASE WHEN $6 THEN NULL ELSE expires_at END
             WHERE organization_id = $org AND id = $1",
            &[&item.id, &self.name, &self.name.as_ref().map(Name::key), &self.captions_id, &self.archived, &is_revived],
        )?;
        self.labels.apply(cx, &item.id)?;
        cx.describe(format!("Change the media item \"{}\".", item.name));
        changed(cx, &item.id)
    }
}

/// Puts an item's earlier file back in use everywhere, under a new number. It also releases one that is `awaiting_review`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RestoreMediaFile {
    /// The media item.
    media_id: MediaId,
    /// The file to go back to.
    file_version: u32,
    /// The item's version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
}

impl Change for RestoreMediaFile {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "restore_media_file",
        "Restore a media item's earlier file",
        "POST /v1/media/{mediaId}/files/{fileVersion}/restore",
        Some(MediaUpdate),
    )
    .destructive();
    type Output = Item;

    fn run(self, cx: &mut Context) -> Result<Item> {
        let Item { id, name, .. } = begin(cx, &self.media_id, self.expected_version)?;
        let earlier = FileId { media_id: id.clone(), file_version: self.file_version };
        let state = earlier.read::<State>(cx.tx, "state")?.ok_or_else(|| earlier.missing())?;
        if !matches!(state, State::Ready | State::AwaitingReview) {
            return Err(Error::invalid("fileVersion", "That file was never ready.", "get_media lists the files."));
        }
        let (original, made) =
            earlier.original(cx.tx)?.zip(earlier.read::<Made>(cx.tx, "*")?).ok_or_else(|| earlier.missing())?;
        if state == State::AwaitingReview {
            earlier.write(cx.tx, "sponsor = NULL", &[])?;
            // One that a later file has overtaken needs a new number, like any other.
            if earlier.conclude(cx.tx, Ok(made.clone()))? {
                cx.describe(format!("Put the new file of \"{name}\" in use."));
                return changed(cx, &id);
            }
        }
        let file = FileId::add(cx.tx, &id, State::Processing, cx.now)?;
        file.set_original(cx.tx, original, Some(made.kind))?;
        file.conclude(cx.tx, Ok(made))?;
        cx.describe(format!("Put file {} of \"{name}\" back in use.", self.file_version));
        changed(cx, &id)
    }
}

/// Renames or moves a folder of the media library, with all that is below it.
#[derive(Deserialize, JsonSchema)]
pub struct MoveMediaFolder {
    /// The folder.
    from: Folder,
    /// Its new path. If that folder exists, the two are merged.
    to: Folder,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Moved {
    item_count: usize,
}

impl Change for MoveMediaFolder {
    const SPEC: Spec = Spec::new(
        Class::Propose,
        "move_media_folder",
        "Move a media folder",
        "POST /v1/media-folders/move",
        Some(MediaUpdate),
    )
    .destructive();
    type Output = Moved;

    fn run(self, cx: &mut Context) -> Result<Moved> {
        let Self { from, to } = self;
        let sql =
            "SELECT id, folder FROM media WHERE organization_id = $org AND substr(folder_key, 1, length($1)) = $1";
        let items = cx.tx.all::<(MediaId, String)>(sql, &[&from.key()])?;
        if items.is_empty() {
            return Err(Error::not_found("folder", &from.0, "list_media_folders"));
        }
        for (id, path) in &items {
            let below = path.split('/').skip(from.0.split_terminator('/').count());
            let moved = Folder::from([to.0.as_str()].into_iter().chain(below).collect::<Vec<_>>().join("/"));
            let sql = "UPDATE media SET folder = $2, folder_key = $3, version = version + 1
                       WHERE organization_id = $org AND id = $1";
            cx.tx.run(sql, &[id, &moved.0, &moved.key()])?;
        }
        let item_count = items.len();
        cx.altered(items.into_iter().map(|(id, _)| id.0));
        cx.describe(format!("Move what is in {from} to {to}."));
        Ok(Moved { item_count })
    }
}
