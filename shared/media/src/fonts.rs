//! Font files: those that are bundled, and those of this machine.

use std::{collections::BTreeSet, ffi::OsStr};

use bytes::Bytes;
use include_dir::{Dir, include_dir};

static FONTS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../assets/fonts");

/// The bundled font files, in order of preference: Inter, the fonts for other scripts, then the rest.
pub fn bundled() -> Vec<Bytes> {
    let mut files: Vec<_> = FONTS.dirs().flat_map(Dir::files).collect();
    files.retain(|file| file.path().extension() == Some(OsStr::new("ttf")));
    files.sort_by_key(|file| {
        let path = file.path();
        (!path.starts_with("inter"), !path.to_string_lossy().starts_with("noto-"), path)
    });
    files.into_iter().map(|file| Bytes::from_static(file.contents())).collect()
}

/// This machine's font files, for the scripts that are not bundled. Noto Sans comes first, as it matches Inter best.
pub fn system() -> Vec<Bytes> {
    let mut installed = fontdb::Database::new();
    installed.load_system_fonts();
    let paths: BTreeSet<_> = installed
        .faces()
        .filter_map(|face| match &face.source {
            fontdb::Source::File(path) => Some((!face.post_script_name.starts_with("NotoSans"), path)),
            _ => None,
        })
        .collect();
    paths.into_iter().filter_map(|(_, path)| crate::files::map(path).ok()).collect()
}
