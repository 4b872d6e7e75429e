//! What a playlist plays, as it is written and stored.

use placard_program::{Rule, When};
use placard_scene::widgets::Fit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    id::{self, ContentId, MediaId},
};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sequence {
    pub items: Vec<SequenceItem>,
    pub shuffle: bool,
    pub play_window: Option<PlayWindow>,
    pub sound_id: Option<MediaId>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SequenceItem {
    /// Names the item within its playlist. Left out, it is assigned.
    #[serde(default = "item_id")]
    #[schemars(length(min = 1, max = 64), !default, with = "Option<String>")]
    pub id: String,
    /// A published scene, a picture, video or document, or another playlist.
    pub content_id: ContentId,
    /// How long it shows. Left out, a video or document lasts its own length and all else 10 s. A video repeats to
    /// fill a longer time.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.5, max = 86400))]
    pub duration_seconds: Option<f64>,
    /// How a media item fills the screen. Left out, it is the item's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
    /// How long each page of a document shows; 10 if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.5, max = 3600))]
    pub seconds_per_page: Option<f32>,
    /// When it is part of the playlist, in each display's own time zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
    /// Where the playlist plays in a zone of a scene, this item covers the whole scene.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fullscreen: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlayWindow {
    /// Not before this time.
    pub starts_at: Option<Time>,
    /// Only before this time.
    pub ends_at: Option<Time>,
}

fn item_id() -> String {
    id::generate("itm")
}

impl Sequence {
    /// The most items in one playlist, without those of the playlists in it.
    pub const MAX_LENGTH: usize = 1000;
}

impl SequenceItem {
    /// Names it among the items of all playlists, since those in one another may have equal ids.
    pub fn key(&self, playlist: &str) -> String {
        format!("{playlist}/{}", self.id)
    }

    /// An item with nothing said of it.
    pub fn of(content_id: ContentId) -> Self {
        let (id, duration_seconds, fit, seconds_per_page, rule) = (content_id.to_string(), None, None, None, None);
        Self { id, content_id, duration_seconds, fit, seconds_per_page, rule, fullscreen: false }
    }
}

impl From<PlayWindow> for When {
    fn from(PlayWindow { starts_at, ends_at }: PlayWindow) -> Self {
        Self { starts_ms: starts_at.map(|time| time.0), ends_ms: ends_at.map(|time| time.0), rule: None }
    }
}
