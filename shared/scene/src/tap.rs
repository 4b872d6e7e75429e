//! What a touch or click on a widget does.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Document;

/// Content to show on the whole screen, until the screen is left alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tap {
    /// A scene, media item or playlist, or `back`, which returns to the program at once.
    #[schemars(title = "Content", length(min = 1, max = 64))]
    pub content_id: String,
    /// The program returns this long after the last touch.
    #[schemars(title = "Return after", range(min = 1, max = 3600))]
    #[serde(default = "half_a_minute")]
    pub return_after_seconds: u32,
}

impl Tap {
    /// The `contentId` that returns to the program.
    pub const BACK: &str = "back";
    /// The most contents that taps lead to on one display, counting those that only further taps reach.
    pub const MAX_TARGETS: usize = 100;

    /// The content that it shows, unless it leads back.
    pub fn target(&self) -> Option<&str> {
        Some(self.content_id.as_str()).filter(|id| *id != Self::BACK)
    }
}

impl Document {
    /// The content that its taps show. One that is named twice comes twice.
    pub fn tap_targets(&self) -> impl Iterator<Item = &str> {
        self.widgets.iter().filter_map(|widget| widget.on_tap.as_ref()?.target())
    }
}

fn half_a_minute() -> u32 {
    30
}
