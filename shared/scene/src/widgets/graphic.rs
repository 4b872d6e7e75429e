//! The graphic widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::WidgetConfig;
use crate::Color;

/// A built-in line icon, sharp at any size: arrows, food, weather, facilities and many more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Graphic {
    /// The id of a graphic, as `list_graphics` gives it. It is drawn square, in the middle of the frame.
    #[schemars(title = "Graphic", length(min = 1, max = 128))]
    pub graphic_id: String,
    /// A CSS colour. Left out, it is black or white, whichever shows on what lies behind the graphic.
    #[schemars(title = "Colour")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub color: Option<Color>,
    /// The weight of its lines on the icon's grid of 24, so that it grows with the icon: 1 is light and 3 is bold.
    #[schemars(title = "Stroke width", range(min = 0.1, max = 6))]
    #[serde(default = "default_stroke_width")]
    pub stroke_width: f32,
}

fn default_stroke_width() -> f32 {
    2.0
}

impl WidgetConfig for Graphic {
    const NAME: &'static str = "Graphic";

    fn variants() -> Vec<(&'static str, Value)> {
        vec![
            ("Arrow", json!({ "graphicId": "arrow-right" })),
            ("Light and coloured", json!({ "graphicId": "coffee", "color": "#b45309", "strokeWidth": 1.25 })),
        ]
    }
}
