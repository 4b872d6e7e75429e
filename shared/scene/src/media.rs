//! The kinds of media, and the scene that shows one item by itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Document, Size, widgets::Fit};

/// What a media item is. An animated GIF is an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "documented variants would turn the schema into a `oneOf`")]
pub enum MediaKind {
    #[default]
    Image,
    Video,
    Document,
    Sound,
    Font,
    Captions,
    Web,
}

impl MediaKind {
    /// The widget that shows this kind, if it can be seen by itself.
    pub fn widget_type(self) -> Option<&'static str> {
        match self {
            Self::Image => Some("image"),
            Self::Video => Some("video"),
            Self::Document => Some("document"),
            Self::Web => Some("web"),
            Self::Sound | Self::Font | Self::Captions => None,
        }
    }

    /// The kind as a sentence names it, such as "a picture".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Image => "a picture",
            Self::Video => "a video",
            Self::Document => "a document",
            Self::Sound => "a sound",
            Self::Font => "a font",
            Self::Captions => "a captions file",
            Self::Web => "a web link",
        }
    }
}

impl Document {
    /// A media item by itself, on black; a video with its sound. `None` for a kind that cannot be seen.
    pub fn of_media(
        media_id: &str,
        kind: MediaKind,
        screen: Size,
        fit: Option<Fit>,
        seconds_per_page: Option<f32>,
    ) -> Option<Self> {
        let mut config = json!({ "mediaId": media_id, "fit": fit, "muted": false });
        if let Some(seconds) = seconds_per_page {
            config["secondsPerPage"] = seconds.into();
        }
        // Each widget reads the fields that it knows.
        serde_json::from_value(json!({
            "canvas": { "width": screen.width.max(1), "height": screen.height.max(1), "backgroundColor": "black" },
            "widgets": [{ "id": media_id, "widgetType": kind.widget_type()?, "frame": screen.rect(), "config": config }],
        }))
        .ok()
    }
}
