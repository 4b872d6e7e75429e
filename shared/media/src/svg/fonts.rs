//! The fonts for text inside an SVG. They are the bundled ones alone, so a drawing looks the same on every machine.

use std::sync::{Arc, LazyLock};

use fontdb::{Database, FaceInfo, Family, Query, Source, Style, Weight};
use resvg::usvg::{Font, FontData, FontFamily, FontKey, FontResolver, FontStyle};

const SANS: &str = "Inter";
const SERIF: &str = "Source Serif 4";
const MONOSPACE: &str = "JetBrains Mono";

/// Parts of the names of common fonts, and the bundled family that stands in for them. The first match counts.
const STAND_INS: [(&str, &str); 8] = [
    ("mono", MONOSPACE),
    ("courier", MONOSPACE),
    ("sans", SANS),
    ("serif", SERIF),
    ("times", SERIF),
    ("georgia", SERIF),
    ("garamond", SERIF),
    ("impact", "Oswald"),
];

/// Indexed when a drawing first has text. A face's key is its position.
static FACES: LazyLock<Database> = LazyLock::new(|| {
    let mut faces = Database::new();
    for file in crate::fonts::bundled() {
        faces.load_font_source(Source::Binary(Arc::new(file)));
    }
    faces
});

/// Chooses among the bundled fonts.
pub struct Bundled;

impl FontResolver for Bundled {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let wanted = font.families();
        let family = wanted.iter().find_map(bundled).or_else(|| wanted.iter().find_map(stand_in));
        face(family.unwrap_or(SANS), font)
    }

    /// usvg asks again while characters are missing, so the families are simply offered in turn.
    fn select_fallback(&self, _: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        families().filter_map(|family| face(family, font)).find(|key| !used.contains(key))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        match FACES.faces().nth(usize::try_from(key.0).ok()?)? {
            FaceInfo { source: Source::Binary(data), index, .. } => {
                Some(FontData { data: data.clone(), index: *index })
            }
            _ => None,
        }
    }
}

fn families() -> impl Iterator<Item = &'static str> {
    FACES.faces().filter_map(|face| face.families.first()).map(|(name, _)| name.as_str())
}

fn bundled(wanted: &FontFamily) -> Option<&'static str> {
    let FontFamily::Named(name) = wanted else { return None };
    families().find(|family| family.eq_ignore_ascii_case(name))
}

fn stand_in(wanted: &FontFamily) -> Option<&'static str> {
    let name = wanted.to_string().to_lowercase();
    STAND_INS.iter().find(|(part, _)| name.contains(part)).map(|(_, family)| *family)
}

fn face(family: &str, font: &Font) -> Option<FontKey> {
    let style = if font.style() == FontStyle::Normal { Style::Normal } else { Style::Italic };
    let query = Query { families: &[Family::Name(family)], weight: Weight(font.weight()), style, ..Query::default() };
    let id = FACES.query(&query)?;
    FACES.faces().position(|face| face.id == id).map(|position| FontKey(position as u64))
}
