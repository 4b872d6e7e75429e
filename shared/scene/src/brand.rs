//! The brand kit: the colours, fonts and logo that scenes refer to by name.

mod references;

use std::{collections::BTreeMap, sync::LazyLock};

pub use references::Unknown;
pub(crate) use references::{leave_out_logo, mention};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Color;

/// WCAG's ratio for small text, which leaves a margin over what a sign needs.
const READABLE: f32 = 4.5;

/// An organization's look.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Brand {
    /// Opaque colours by name. There are always `primary`, `secondary`, `accent`, `dark` and `light`.
    pub colors: BTreeMap<String, Color>,
    /// The font that `brand.heading` names.
    pub heading_font: String,
    /// The font that `brand.body` names.
    pub body_font: String,
    /// The picture that `brand.logo` names.
    pub logo_id: Option<String>,
}

impl Brand {
    /// What every name begins with in a document.
    pub const PREFIX: &str = "brand.";
    /// The `mediaId` that stands for the logo.
    pub const LOGO: &str = "brand.logo";
    /// The colours that every kit has, with their defaults.
    const STANDARD_COLORS: [(&str, Color); 5] = [
        ("primary", Color([0x2a, 0x46, 0xd4, 255])),
        ("secondary", Color([0xb3, 0x18, 0x6d, 255])),
        ("accent", Color([0xff, 0xc5, 0x3d, 255])),
        ("dark", Color([0x0b, 0x12, 0x38, 255])),
        ("light", Color([0xfa, 0xf8, 0xf3, 255])),
    ];

    /// The kit of an organization that has not changed it, and of local files.
    pub fn standard() -> &'static Self {
        static STANDARD: LazyLock<Brand> = LazyLock::new(|| Brand {
            colors: Brand::STANDARD_COLORS.into_iter().map(|(name, color)| (name.to_owned(), color)).collect(),
            heading_font: "Inter".into(),
            body_font: "Inter".into(),
            logo_id: None,
        });
        &STANDARD
    }

    /// Its `primary`, `secondary`, `accent`, `dark` and `light`.
    pub fn standard_colors(&self) -> [Color; 5] {
        Self::STANDARD_COLORS.map(|(name, usual)| self.colors.get(name).copied().unwrap_or(usual))
    }

    /// Whether a colour can be called this. With no capitals, it cannot be taken for a name such as `onPrimary`.
    pub fn is_color_name(name: &str) -> bool {
        name.len() <= 24
            && name.starts_with(|letter: char| letter.is_ascii_lowercase())
            && name.chars().all(|letter| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-')
            && !["heading", "body", "logo"].contains(&name)
    }

    /// A colour by its name without the prefix. `onPrimary` is an ink that reads on `primary`, and `accentOnDark` is
    /// `accent` made just light or dark enough to read on `dark`.
    pub fn color(&self, name: &str) -> Option<Color> {
        let own = |name: &str| self.colors.get(name).copied();
        let backdrop = |name: &str| {
            let rest = name.strip_prefix(|first: char| first.is_ascii_uppercase())?;
            own(&format!("{}{rest}", name[..1].to_ascii_lowercase()))
        };
        if let Some(backdrop) = name.strip_prefix("on").and_then(backdrop) {
            return Some(self.ink_on(backdrop));
        }
        match name.split_once("On") {
            Some((color, behind)) => Some(own(color)?.reading_on(backdrop(behind)?, READABLE)),
            None => own(name),
        }
    }

    /// The kit's light or dark colour, whichever reads on an opaque backdrop, made lighter or darker if neither does.
    pub fn ink_on(&self, backdrop: Color) -> Color {
        let inks = ["light", "dark"].into_iter().filter_map(|name| self.colors.get(name));
        let best = inks.max_by(|a, b| a.contrast(backdrop).total_cmp(&b.contrast(backdrop)));
        best.map_or(backdrop.readable_ink(), |ink| ink.reading_on(backdrop, READABLE))
    }

    /// The names of its colours and of the ink for each, as a document writes them.
    pub fn color_names(&self) -> Vec<String> {
        let inks = self.colors.keys().map(|name| format!("on{}", capitalized(name)));
        self.colors.keys().cloned().chain(inks).map(|name| format!("{}{name}", Self::PREFIX)).collect()
    }

    /// The names of each colour as it reads on each other.
    fn pair_names(&self) -> Vec<String> {
        let pairs = self.colors.keys().flat_map(|color| self.colors.keys().map(move |behind| (color, behind)));
        pairs.map(|(color, behind)| format!("{}{color}On{}", Self::PREFIX, capitalized(behind))).collect()
    }
}

fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
