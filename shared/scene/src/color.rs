//! CSS colours.

use std::{borrow::Cow, fmt, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// An sRGB colour with straight alpha: red, green, blue, alpha. It is written as `#rrggbb` or `#rrggbbaa`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub [u8; 4]);

impl Color {
    /// Opaque black.
    pub const BLACK: Self = Self([0, 0, 0, 255]);
    /// Opaque white.
    pub const WHITE: Self = Self([255; 4]);

    /// Whether nothing behind the colour shows through.
    pub fn is_opaque(self) -> bool {
        self.0[3] == 255
    }

    /// The channels multiplied by alpha, which is how every bitmap holds them.
    pub fn premultiplied(self) -> [u8; 4] {
        let [r, g, b, a] = self.0;
        let scale = |channel: u8| ((u32::from(channel) * u32::from(a) + 127) / 255) as u8;
        [scale(r), scale(g), scale(b), a]
    }

    /// The opaque colour seen when this one lies over an opaque `backdrop`.
    pub fn over(self, backdrop: Self) -> Self {
        let (top, rest) = (self.premultiplied(), 255 - u32::from(self.0[3]));
        let mix = |i: usize| top[i].saturating_add(((u32::from(backdrop.0[i]) * rest + 127) / 255) as u8);
        Self([mix(0), mix(1), mix(2), 255])
    }

    /// Relative luminance as WCAG defines it, from 0 to 1.
    pub fn luminance(self) -> f32 {
        let [r, g, b, _] = self.0;
        let [r, g, b, _] = csscolorparser::Color::from_rgba8(r, g, b, 255).to_linear_rgba();
        0.2126 * r + 0.7152 * g + 0.0722 * b
    }

    /// The WCAG contrast ratio, from 1 to 21.
    pub fn contrast(self, other: Self) -> f32 {
        let (a, b) = (self.luminance() + 0.05, other.luminance() + 0.05);
        a.max(b) / a.min(b)
    }

    /// Black or white, whichever reads better on this colour.
    pub fn readable_ink(self) -> Self {
        if self.contrast(Self::BLACK) >= self.contrast(Self::WHITE) { Self::BLACK } else { Self::WHITE }
    }

    /// The opaque colour that lies `share` of the way from this one to another.
    pub fn towards(self, other: Self, share: f32) -> Self {
        let Self([r, g, b, _]) = other;
        Self([r, g, b, (255.0 * share).round() as u8]).over(self)
    }

    /// This colour, made just light or dark enough for a contrast of `least` on an opaque `backdrop`.
    pub fn reading_on(self, backdrop: Self, least: f32) -> Self {
        let ink = backdrop.readable_ink();
        let mut steps = (0..40_u8).map(|step| self.towards(ink, f32::from(step) / 40.0));
        steps.find(|color| color.contrast(backdrop) >= least).unwrap_or(ink)
    }
}

impl FromStr for Color {
    type Err = csscolorparser::ParseColorError;

    fn from_str(css: &str) -> Result<Self, Self::Err> {
        csscolorparser::parse(css).map(|color| Self(color.to_rgba8()))
    }
}

impl TryFrom<String> for Color {
    type Error = csscolorparser::ParseColorError;

    fn try_from(css: String) -> Result<Self, Self::Error> {
        css.parse()
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b, a] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")?;
        if self.is_opaque() { Ok(()) } else { write!(f, "{a:02x}") }
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        color.to_string()
    }
}

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "color" })
    }
}
