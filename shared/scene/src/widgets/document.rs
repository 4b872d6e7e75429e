//! The document widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Fit, WidgetConfig};
use crate::Pages;

/// The pages of a PDF, presentation or text document from the media library, one after another. It starts at its first
/// page when the scene appears, and again after its last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    /// The id of a media item of the kind `document`. In a local scene file it may be the path of a PDF, relative to
    /// that file.
    #[schemars(title = "Document", length(min = 1))]
    pub media_id: String,
    /// How long each page shows, in seconds. The limit is one day.
    #[schemars(title = "Seconds per page", range(min = 0.5, max = 86_400))]
    #[serde(default = "default_seconds")]
    pub seconds_per_page: f32,
    /// The pages to show, in that order, as in a print dialog: "1-3, 7, 10-". The first page is 1. Left out, all.
    #[schemars(title = "Pages")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pages: Option<Pages>,
    /// `cover` fills the frame and crops, `contain` shows all of the page, `fill` stretches it, and `blur-fill` shows
    /// all of it over a blurred copy. Left out, it is the media item's own fit, else `contain`.
    #[schemars(title = "Fit")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
}

impl Document {
    /// How long a page shows where nothing else is said.
    pub const DEFAULT_SECONDS_PER_PAGE: f32 = 10.0;

    /// How long each page shows.
    pub fn page_ms(&self) -> u64 {
        (f64::from(self.seconds_per_page) * 1000.0).round() as u64
    }
}

fn default_seconds() -> f32 {
    Document::DEFAULT_SECONDS_PER_PAGE
}

impl WidgetConfig for Document {
    const NAME: &'static str = "Document";

    fn variants() -> Vec<(&'static str, Value)> {
        let id = "med_01KDX3D5P1K8W3Z6C9N2S7E4QB";
        vec![
            ("Every page", json!({ "mediaId": id })),
            ("Some slides, quickly", json!({ "mediaId": id, "pages": "1-3, 7", "secondsPerPage": 5 })),
            ("One upright page in a wide frame", json!({ "mediaId": id, "pages": "1", "fit": "blur-fill" })),
        ]
    }

    fn media_id(&self) -> Option<&str> {
        Some(&self.media_id)
    }
}
