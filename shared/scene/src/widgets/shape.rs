//! The shape widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::WidgetConfig;
use crate::Color;

/// A rectangle, ellipse, line or triangle, for panels, gradients, dividers and badges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Shape {
    /// The shape fills its frame. A `line` runs through the middle of the frame's longer side, and a `triangle` points
    /// up; the widget's `rotation` turns them.
    #[schemars(title = "Shape")]
    pub shape: ShapeKind,
    /// A CSS colour, or a gradient. With neither fill nor stroke, the shape is black or white, whichever shows on what
    /// lies behind it.
    #[schemars(title = "Fill")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fill: Option<Fill>,
    /// A CSS colour for the outline, which lies inside the frame, or for a line.
    #[schemars(title = "Stroke")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stroke: Option<Color>,
    /// The width of the outline or line, in canvas pixels.
    #[schemars(title = "Stroke width", range(min = 0, max = 8192))]
    #[serde(default = "default_stroke_width")]
    pub stroke_width: f32,
    /// Rounds the corners of a rectangle or triangle, or the ends of a line, in canvas pixels.
    #[schemars(title = "Corner radius", range(min = 0, max = 32768))]
    #[serde(default)]
    pub corner_radius: f32,
}

/// What fills a shape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Fill {
    /// One CSS colour.
    Solid(Color),
    /// A blend between two colours.
    Gradient(Gradient),
}

/// A blend between two colours, as CSS's `linear-gradient` draws it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Gradient {
    /// The CSS colour where it starts.
    #[schemars(title = "From")]
    pub from: Color,
    /// The CSS colour where it ends.
    #[schemars(title = "To")]
    pub to: Color,
    /// Its direction in degrees: 0 runs up, 90 to the right, 180 down.
    #[schemars(title = "Angle", range(min = -3600, max = 3600))]
    #[serde(default = "downwards")]
    pub angle: f32,
}

crate::schema::choices! {
    /// The outline of a shape.
    ShapeKind { Rect, Ellipse, Line, Triangle }
}

fn default_stroke_width() -> f32 {
    4.0
}

fn downwards() -> f32 {
    180.0
}

impl WidgetConfig for Shape {
    const NAME: &'static str = "Shape";

    fn variants() -> Vec<(&'static str, Value)> {
        vec![
            ("Panel", json!({ "shape": "rect", "fill": "#1e293b", "cornerRadius": 24 })),
            (
                "Shade for text on a photo",
                json!({ "shape": "rect",
                "fill": { "from": "transparent", "to": "rgba(0, 0, 0, 0.8)", "angle": 180 } }),
            ),
            ("Ring", json!({ "shape": "ellipse", "stroke": "#f59e0b", "strokeWidth": 12 })),
            ("Divider", json!({ "shape": "line", "stroke": "#94a3b8", "strokeWidth": 2 })),
        ]
    }
}
