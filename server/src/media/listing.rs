//! Finding media.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Item, State};
use crate::{
    content::{self, Uses},
    db::Json,
    error::Result,
    id::MediaId,
    operation::{Call, Class, Page, Paging, Permission::MediaView, Query, Spec},
};

/// Lists the pictures in the media library, with their sizes. Next, give one's id as `mediaId` to an image widget in
/// create_scene. For icons, use list_graphics instead.
#[derive(Deserialize, JsonSchema)]
pub struct ListMedia {
    #[serde(flatten)]
    paging: Paging,
    /// Only those in this state.
    state: Option<State>,
    /// `true` for only those that nothing uses, `false` for only those in use.
    unused: Option<bool>,
}

impl Query for ListMedia {
    const SPEC: Spec = Spec::new(Class::Read, "list_media", "List media", "GET /v1/media", Some(MediaView)).tool();
    type Output = Page<Item>;

    async fn answer(self, call: &Call) -> Result<Page<Item>> {
        let from = format!(
            "media t WHERE t.organization_id = $org AND ($1 IS NULL OR t.state = $1) AND {}",
            content::is_unused("$2")
        );
        call.read(move |tx| self.paging.page(tx, "t.*", &from, &[&Json(self.state), &self.unused])).await
    }
}

/// Gets a media item, and what uses it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetMedia {
    /// The media item.
    media_id: MediaId,
}

#[derive(Serialize, JsonSchema)]
pub struct Details {
    #[serde(flatten)]
    item: Item,
    uses: Uses,
}

impl Query for GetMedia {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_media", "Get a media item", "GET /v1/media/{mediaId}", Some(MediaView));
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        let id = self.media_id;
        call.read(move |tx| Ok(Details { item: super::get(tx, &id)?, uses: content::uses_of(tx, &id)? })).await
    }
}
