//! Scene files, checked and ready to compose with no server.

use std::{collections::BTreeMap, path::Path, sync::LazyLock};

use placard_media::{
    MediaSet,
    files::{LocalScene, OpenError},
};
use placard_scene::{Catalog, Checked, Limits, MediaKind, Zone, bindings};

use crate::Fonts;

/// A scene file with all that it needs.
pub struct LocalDocument {
    /// The findings, and the document unless one blocks it.
    pub checked: Checked,
    /// The media that it names.
    pub media: MediaSet,
    /// The bundled fonts and this machine's, as a server here would have them.
    pub fonts: &'static Fonts,
}

/// Has `placard_media` read a scene file, and validates it.
pub fn open(path: &Path) -> Result<LocalDocument, OpenError> {
    static FONTS: LazyLock<Fonts> = LazyLock::new(Fonts::installed);
    let LocalScene { written, media, faults } = LocalScene::open(path)?;
    let mut checked =
        placard_scene::validate(&written, &Files { media: &media, faults, fonts: &FONTS }, Limits::default());
    if let Some(document) = &mut checked.document {
        document.time_zone.get_or_insert_with(Zone::system);
        let unresolved = bindings::bind(document, &mut bindings::Serverless, &Zone::UTC, &Default::default());
        checked.validation.findings.extend(unresolved);
    }
    Ok(LocalDocument { checked, media, fonts: &FONTS })
}

struct Files<'a> {
    media: &'a MediaSet,
    faults: BTreeMap<String, String>,
    fonts: &'static Fonts,
}

impl Catalog for Files<'_> {
    fn media_fault(&self, media_id: &str) -> Option<String> {
        self.faults.get(media_id).cloned()
    }

    fn media_kind(&self, media_id: &str) -> Option<MediaKind> {
        self.media.get(media_id).map(|media| media.kind)
    }

    fn has_font(&self, font_family: &str) -> bool {
        self.fonts.has_family(font_family)
    }

    fn font_families(&self) -> Vec<String> {
        self.fonts.families()
    }
}
