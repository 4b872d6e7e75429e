//! The web widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Fit, WidgetConfig};

/// A web page from the media library. The link itself says how often it is refreshed, cropped and scrolled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Web {
    /// The id of a media item of the kind `web`, as `create_web_link` (by `api_write`) gives it.
    #[schemars(title = "Web link", length(min = 1))]
    pub media_id: String,
    /// How a snapshot takes up the frame: `cover`, `contain`, `fill` or `blur-fill`. Left out, it is the media item's
    /// own fit, else `contain`. A page that scrolls or is live takes the frame's width instead.
    #[schemars(title = "Fit")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
    /// Rounds the page's corners, in canvas pixels.
    #[schemars(title = "Corner radius", range(min = 0, max = 32768))]
    #[serde(default)]
    pub corner_radius: f32,
}

impl WidgetConfig for Web {
    const NAME: &'static str = "Web page";

    fn variants() -> Vec<(&'static str, Value)> {
        let id = "med_01KDX3F2T7C4R9B6M1V8H3N5WE";
        vec![
            ("Whole page", json!({ "mediaId": id })),
            ("Rounded card", json!({ "mediaId": id, "fit": "cover", "cornerRadius": 32 })),
        ]
    }

    fn media_id(&self) -> Option<&str> {
        Some(&self.media_id)
    }
}
