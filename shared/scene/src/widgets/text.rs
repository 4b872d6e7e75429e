//! The text widget's config.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::WidgetConfig;
use crate::Color;

/// Wrapped text in any script, with colour emoji. It sizes itself to its frame unless given a size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Text {
    /// Plain text. A line break starts a new paragraph.
    #[schemars(title = "Text", length(max = 20_000))]
    pub content: String,
    /// A font family by name, or `sans-serif`, `serif` or `monospace`. Characters that it lacks come from other fonts.
    #[schemars(title = "Font", length(max = 256))]
    #[serde(default = "default_family")]
    pub font_family: String,
    /// Size in canvas pixels. Left out, a size that fits the frame is chosen.
    #[schemars(title = "Size", range(min = 1, max = 8192))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub font_size: Option<f32>,
    /// From 100, thin, through 400, regular, and 700, bold, to 900. The nearest weight that the font has is used.
    #[schemars(title = "Weight", range(min = 1, max = 1000))]
    #[serde(default = "default_weight")]
    pub font_weight: u16,
    /// Slants the text.
    #[schemars(title = "Italic")]
    #[serde(default)]
    pub italic: bool,
    /// A CSS colour. Left out, it is black or white, whichever reads on what lies behind the text.
    #[schemars(title = "Colour")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub color: Option<Color>,
    /// Where lines lie across the frame. `start` and `end` follow each paragraph's writing direction.
    #[schemars(title = "Alignment")]
    #[serde(default)]
    pub align: Align,
    /// Where the text lies between the frame's top and bottom.
    #[schemars(title = "Vertical alignment")]
    #[serde(default)]
    pub vertical_align: VerticalAlign,
    /// The distance between lines, as a multiple of the font size.
    #[schemars(title = "Line height", range(min = 0.5, max = 10))]
    #[serde(default = "default_line_height")]
    pub line_height: f32,
    /// Extra space between letters, in canvas pixels. It may be negative.
    #[schemars(title = "Letter spacing", range(min = -1000, max = 1000))]
    #[serde(default)]
    pub letter_spacing: f32,
    /// Space kept free inside each edge of the frame, in canvas pixels.
    #[schemars(title = "Padding", range(min = 0, max = 8192))]
    #[serde(default)]
    pub padding: f32,
    /// A CSS colour that fills the frame behind the text.
    #[schemars(title = "Background colour")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background_color: Option<Color>,
    /// A shadow behind the letters: `true` for a soft one that suits the size, or its colour, blur and offsets.
    #[schemars(title = "Shadow")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shadow: Option<Shadow>,
    /// What happens to text that does not fit: `shrink` makes it smaller, `clip` cuts it at the frame, and `ellipsis`
    /// ends the last line that fits with "…".
    #[schemars(title = "Overflow")]
    #[serde(default)]
    pub overflow: Overflow,
    /// A language tag such as `ja`, `zh-Hans` or `zh-TW`, which chooses the regional forms of Han characters. Left out,
    /// the characters of the text decide.
    #[schemars(title = "Language", length(max = 35))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

/// A text shadow.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Shadow {
    /// Whether there is a soft shadow that suits the text's size.
    Soft(bool),
    /// A shadow as in CSS's `text-shadow`.
    Styled(ShadowStyle),
}

/// A shadow as in CSS's `text-shadow`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ShadowStyle {
    /// A CSS colour.
    #[schemars(title = "Colour")]
    pub color: Color,
    /// The blur radius, in canvas pixels.
    #[schemars(title = "Blur", range(min = 0, max = 500))]
    pub blur: f32,
    /// How far right it falls, in canvas pixels.
    #[schemars(title = "Horizontal offset", range(min = -500, max = 500))]
    pub offset_x: f32,
    /// How far down it falls, in canvas pixels.
    #[schemars(title = "Vertical offset", range(min = -500, max = 500))]
    pub offset_y: f32,
}

impl Default for ShadowStyle {
    fn default() -> Self {
        Self { color: Color([0, 0, 0, 140]), blur: 8.0, offset_x: 0.0, offset_y: 3.0 }
    }
}

impl Text {
    /// Text with every other field at its default.
    pub fn plain(content: impl Into<String>) -> Self {
        serde_json::from_value(json!({ "content": content.into() })).expect("only the content is required")
    }
}

impl Shadow {
    /// The shadow to draw behind text of this size, if any.
    pub fn style(self, font_size: f32) -> Option<ShadowStyle> {
        match self {
            Self::Soft(on) => {
                on.then(|| ShadowStyle { blur: font_size * 0.14, offset_y: font_size * 0.035, ..Default::default() })
            }
            Self::Styled(style) => Some(style),
        }
    }
}

crate::schema::choices! {
    /// Where lines lie across their frame.
    #[derive(Default)]
    Align { Left, #[default] Center, Right, Start, End, Justify }
    /// Where text lies between its frame's top and bottom.
    #[derive(Default)]
    VerticalAlign { Top, #[default] Middle, Bottom }
    /// What happens to text that does not fit.
    #[derive(Default)]
    Overflow { #[default] Shrink, Clip, Ellipsis }
}

pub(super) fn default_family() -> String {
    "Inter".into()
}

fn default_weight() -> u16 {
    400
}

fn default_line_height() -> f32 {
    1.2
}

impl WidgetConfig for Text {
    const NAME: &'static str = "Text";

    fn variants() -> Vec<(&'static str, Value)> {
        vec![
            ("Plain", json!({ "content": "Good morning" })),
            (
                "Headline",
                json!({ "content": "Autumn market", "fontFamily": "Playfair Display", "fontSize": 140,
                "fontWeight": 700, "align": "left", "lineHeight": 1.05 }),
            ),
            (
                "Label",
                json!({ "content": "NEW TODAY", "fontFamily": "Oswald", "fontSize": 48, "letterSpacing": 6,
                "color": "#ffffff", "backgroundColor": "#b91c1c", "padding": 16 }),
            ),
            (
                "Over a photo",
                json!({ "content": "See you at the lake ☀️", "fontSize": 96, "fontWeight": 600,
                "color": "white", "shadow": true }),
            ),
        ]
    }
}
