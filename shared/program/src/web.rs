//! Web links as screens know them. A link's request headers are no part of any of this.

use placard_scene::Size;
use serde::{Deserialize, Serialize};

/// How a web link is shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WebLink {
    /// How long one pass over a long page takes. Left out, the page stands still.
    pub scroll_ms: Option<u64>,
    /// Present if only the screen can reach the page. Otherwise the screen gets a snapshot, and no address.
    pub live: Option<LivePage>,
}

/// A page that the screen loads itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LivePage {
    /// What to load.
    pub view: PageView,
    /// How often to load it again.
    pub refresh_ms: u64,
    /// It grows when someone asks for a refresh.
    pub generation: u32,
}

/// All that decides what a snapshot of a page looks like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageView {
    /// An `http` or `https` address.
    pub url: String,
    /// The size of the browser's window, in CSS pixels.
    pub viewport: Size,
    /// The CSS selector of the one element to keep.
    pub selector: Option<String>,
    /// Whether cookie banners are got rid of.
    pub dismisses_banners: bool,
    /// Whether what lies below the window is kept too.
    pub is_whole: bool,
}

impl PageView {
    /// The address's host and port, which name the page and give away no token in its path.
    pub fn host(&self) -> &str {
        self.url.split('/').nth(2).unwrap_or_default()
    }
}
