//! Web links: media items whose one file is the latest snapshot of a page, or none if only a screen can reach it.

mod snapshots;
mod writing;

use placard_browser::Headers;
use placard_program::{LivePage, PageView, WebLink};
use placard_scene::Size;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use snapshots::{SNAPSHOTS, resume};
use url::Url;
pub use writing::{CreateWebLink, RefreshWebLink, UpdateWebLink};

use super::files::FileId;
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::MediaId,
};

/// A web link's settings. The values of its headers are no part of them.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LinkSettings {
    #[schemars(with = "String")]
    url: Url,
    on_screen_network: bool,
    viewport: Size,
    refresh_seconds: u32,
    selector: Option<String>,
    dismiss_cookie_banners: bool,
    pub scroll_seconds: Option<u32>,
    header_names: Vec<String>,
}

/// How the server's snapshots of a web link are going.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Refresh {
    /// Whether a snapshot that someone has asked for is still to come.
    pub pending: bool,
    /// When the last good snapshot was taken.
    taken_at: Option<Time>,
    /// When one last differed from the one before it.
    changed_at: Option<Time>,
    /// Why the latest try failed. The last good snapshot plays on.
    failure: Option<String>,
}

/// A row of `web_links`.
#[derive(Clone, Deserialize)]
struct Link {
    media_id: MediaId,
    settings: LinkSettings,
    headers: Headers,
    /// It grows with each change and each refresh on demand.
    generation: u32,
    refresh: Refresh,
}

impl LinkSettings {
    fn view(&self) -> PageView {
        PageView {
            url: self.url.to_string(),
            viewport: self.viewport,
            selector: self.selector.clone(),
            dismisses_banners: self.dismiss_cookie_banners,
            is_whole: self.scroll_seconds.is_some(),
        }
    }

    /// What a screen is told.
    pub fn for_screen(&self, generation: u32) -> WebLink {
        let ms = |seconds| u64::from(seconds) * 1000;
        let live = || LivePage { view: self.view(), refresh_ms: ms(self.refresh_seconds), generation };
        WebLink { scroll_ms: self.scroll_seconds.map(ms), live: self.on_screen_network.then(live) }
    }
}

impl Link {
    fn find(tx: Tx, id: &MediaId) -> Result<Option<Self>> {
        tx.find("SELECT * FROM web_links WHERE organization_id = $org AND media_id = $1", &[id])
    }

    fn save(&self, tx: Tx) -> Result<()> {
        let sql = "INSERT INTO web_links VALUES ($1, $org, $2, $3, $4, $5)
                   ON CONFLICT (media_id) DO UPDATE SET settings = $2, headers = $3, generation = $4, refresh = $5";
        let Self { media_id, settings, headers, generation, refresh } = self;
        tx.run(sql, &[media_id, &Json(settings), &Json(headers), generation, &Json(refresh)]).map(drop)
    }

    /// Each snapshot takes the place of the last in this one file. A new number would start the link's loop anew.
    fn file(&self) -> FileId {
        FileId { media_id: self.media_id.clone(), file_version: 1 }
    }
}

pub fn is_link(tx: Tx, id: &MediaId) -> Result<bool> {
    Link::find(tx, id).map(|link| link.is_some())
}
