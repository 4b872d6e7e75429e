//! The image widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::WidgetConfig;

/// A photo, logo, drawing or animated GIF from the media library.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// The id of a media item of the kind `image`, or `brand.logo`. In a local scene file it may be a path relative to
    /// that file.
    #[schemars(title = "Picture", length(min = 1))]
    pub media_id: String,
    /// `cover` fills the frame and crops, `contain` shows all of the picture, `fill` stretches it, and `blur-fill`
    /// shows all of it over a blurred copy. Left out, it is the media item's own fit, else `contain`.
    #[schemars(title = "Fit")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
    /// Rounds the picture's corners, in canvas pixels.
    #[schemars(title = "Corner radius", range(min = 0, max = 32768))]
    #[serde(default)]
    pub corner_radius: f32,
}

crate::schema::choices! {
    /// How a picture takes up its frame.
    #[derive(Default)]
    Fit { Cover, #[default] Contain, Fill, BlurFill }
}

impl WidgetConfig for Image {
    const NAME: &'static str = "Image";

    fn variants() -> Vec<(&'static str, Value)> {
        let id = "med_01KDX3B7N2R8V5Q6H4J9W0T1CE";
        vec![
            ("Whole picture", json!({ "mediaId": id })),
            ("Rounded photo", json!({ "mediaId": id, "fit": "cover", "cornerRadius": 32 })),
            ("Upright photo in a wide frame", json!({ "mediaId": id, "fit": "blur-fill" })),
        ]
    }

    fn media_id(&self) -> Option<&str> {
        Some(&self.media_id)
    }
}
