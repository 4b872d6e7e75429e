//! The fonts for text inside an SVG. When it is shown they are the bundled ones alone, so it looks the same everywhere.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicBool, Ordering},
};

use bytes::Bytes;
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
static FACES: LazyLock<Database> = LazyLock::new(|| index(crate::fonts::bundled()));
/// The same faces at the same positions, and then this machine's.
static ALL_FACES: LazyLock<Database> =
    LazyLock::new(|| index([crate::fonts::bundled(), crate::fonts::system()].concat()));

fn index(files: Vec<Bytes>) -> Database {
    let mut faces = Database::new();
    for file in files {
        faces.load_font_source(Source::Binary(Arc::new(file)));
    }
    faces
}

/// Chooses among the bundled fonts.
pub struct Bundled;

impl FontResolver for Bundled {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let wanted = font.families();
        let family = wanted.iter().find_map(bundled).or_else(|| wanted.iter().find_map(stand_in));
        face(&FACES, family.unwrap_or(SANS), font)
    }

    fn select_fallback(&self, _: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        fallback(&FACES, font, used)
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        data(&FACES, key)
    }
}

/// Chooses as [`Bundled`] does, and turns to this machine's fonts for the characters that those lack.
#[derive(Default)]
pub struct WithSystem(AtomicBool);

impl WithSystem {
    /// Whether the bundled fonts fell short.
    pub fn was_needed(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl FontResolver for WithSystem {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Bundled.select_font(font)
    }

    fn select_fallback(&self, _: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        fallback(&FACES, font, used).or_else(|| {
            self.0.store(true, Ordering::Relaxed);
            fallback(&ALL_FACES, font, used)
        })
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        data(&FACES, key).or_else(|| data(&ALL_FACES, key))
    }
}

/// usvg asks again while characters are missing, so the families are simply offered in turn.
fn fallback(faces: &Database, font: &Font, used: &[FontKey]) -> Option<FontKey> {
    families(faces).filter_map(|family| face(faces, family, font)).find(|key| !used.contains(key))
}

fn data(faces: &Database, key: FontKey) -> Option<FontData> {
    match faces.faces().nth(usize::try_from(key.0).ok()?)? {
        FaceInfo { source: Source::Binary(data), index, .. } => Some(FontData { data: data.clone(), index: *index }),
        _ => None,
    }
}

fn families(faces: &Database) -> impl Iterator<Item = &str> {
    faces.faces().filter_map(|face| face.families.first()).map(|(name, _)| name.as_str())
}

fn bundled(wanted: &FontFamily) -> Option<&'static str> {
    let FontFamily::Named(name) = wanted else { return None };
    families(&FACES).find(|family| family.eq_ignore_ascii_case(name))
}

fn stand_in(wanted: &FontFamily) -> Option<&'static str> {
    let name = wanted.to_string().to_lowercase();
    STAND_INS.iter().find(|(part, _)| name.contains(part)).map(|(_, family)| *family)
}

fn face(faces: &Database, family: &str, font: &Font) -> Option<FontKey> {
    let style = if font.style() == FontStyle::Normal { Style::Normal } else { Style::Italic };
    let query = Query { families: &[Family::Name(family)], weight: Weight(font.weight()), style, ..Query::default() };
    let id = faces.query(&query)?;
    faces.faces().position(|face| face.id == id).map(|position| FontKey(position as u64))
}
