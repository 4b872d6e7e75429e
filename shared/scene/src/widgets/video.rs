//! The video widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Fit, WidgetConfig};

/// A clip from the media library, with its captions if it has any. It starts when the scene appears, and other widgets
/// can lie over it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Video {
    /// The id of a media item of the kind `video`. In a local scene file it may be a path relative to that file.
    #[schemars(title = "Video", length(min = 1))]
    pub media_id: String,
    /// `cover` fills the frame and crops, `contain` shows all of the video, `fill` stretches it, and `blur-fill` shows
    /// all of it over a blurred still. Left out, it is the media item's own fit, else `contain`.
    #[schemars(title = "Fit")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
    /// Keeps it silent. With `false`, its sound plays at the display's volume.
    #[schemars(title = "Muted")]
    #[serde(default = "yes")]
    pub muted: bool,
    /// Starts it again at its end. With `false`, its last frame stays.
    #[schemars(title = "Loop")]
    #[serde(default = "yes")]
    pub r#loop: bool,
}

fn yes() -> bool {
    true
}

impl WidgetConfig for Video {
    const NAME: &'static str = "Video";

    fn variants() -> Vec<(&'static str, Value)> {
        let id = "med_01KDX3C2V9M4T7Y1B8F5G0H6RA";
        vec![
            ("Whole clip", json!({ "mediaId": id })),
            ("Background for other widgets", json!({ "mediaId": id, "fit": "cover" })),
            ("Phone clip in a wide frame", json!({ "mediaId": id, "fit": "blur-fill" })),
            ("Once, with sound", json!({ "mediaId": id, "muted": false, "loop": false })),
        ]
    }

    fn media_id(&self) -> Option<&str> {
        Some(&self.media_id)
    }
}
