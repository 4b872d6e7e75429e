//! Deleting a media item, and restoring it.

use placard_scene::MediaKind;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Item, conversion, editing, expiry, files::FileId};
use crate::{
    db::Bundle,
    error::Result,
    id::MediaId,
    operation::{Change, Class, Context, Permission::MediaDelete, Spec},
    recycle_bin::{BinKind, Deleted, Discard},
};

/// Moves a media item with all its files to the recycle bin. Scenes and playlists that use it play on without it. To
/// keep it for longer than 30 days, archive it instead.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteMedia {
    /// The media item.
    media_id: MediaId,
    /// The item's version as you saw it. If it has changed since, nothing is deleted.
    expected_version: Option<u32>,
}

impl Change for DeleteMedia {
    const SPEC: Spec =
        Spec::new(Class::Act, "delete_media", "Delete a media item", "DELETE /v1/media/{mediaId}", Some(MediaDelete))
            .destructive();
    type Output = Deleted<Item>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        let (id, item) = (&self.media_id, editing::begin(cx, &self.media_id, self.expected_version)?);
        let (name, aliases) = (&item.name.clone(), &super::names(cx.tx, id)?);
        // A link must not come back to life with the item.
        cx.tx.run("DELETE FROM upload_links WHERE organization_id = $org AND media_id = $1", &[id])?;
        Discard { aliases, ..Discard::new(BinKind::Media, id, name) }.finish(cx, item)
    }
}

/// Puts an item back, and takes up the jobs that found it gone.
pub fn restore(cx: &mut Context, id: &str, rows: Bundle) -> Result<()> {
    rows.put_back(cx.tx)?;
    let id = MediaId(id.into());
    let sql = "SELECT file_version, kind FROM media_files
               WHERE organization_id = $org AND media_id = $1 AND state IN ('awaiting_upload', 'processing')";
    for (file_version, kind) in cx.tx.all::<(u32, Option<MediaKind>)>(sql, &[&id])? {
        let file = FileId { media_id: id.clone(), file_version };
        if file.original(cx.tx)?.is_some() {
            let queue = conversion::order(cx.tx, &file, kind, cx.now)?;
            cx.wake(queue);
        } else {
            file.conclude(cx.tx, Err("it was deleted before its file had arrived".into()))?;
        }
    }
    super::web::resume(cx, &id)?;
    if let Some(at) = Item::get(cx.tx, &id)?.expires_at {
        expiry::plan(cx, &id, at)?;
    }
    editing::changed(cx, &id).map(drop)
}
