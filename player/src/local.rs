//! Makes a show of a local file or folder.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use placard_media::{files, picture};
use placard_program::{Item, Loop};

use crate::{
    clock,
    show::{Material, Piece, Show},
    studio,
};

/// A loop of the file, or of the folder's scenes and pictures in the order of their names.
pub fn show(path: &Path, each: Duration) -> anyhow::Result<Show> {
    let pieces = if path.is_dir() { folder(path)? } else { vec![piece(path)?] };
    let item = |piece: &Piece| Item { content_id: piece.id.clone(), duration_ms: each.as_millis() as u32 };
    Ok(Show::of_own(
        Loop { anchor_ms: clock::machine_ms(), items: pieces.iter().map(item).collect(), sound: None },
        pieces,
    ))
}

fn folder(path: &Path) -> anyhow::Result<Vec<Piece>> {
    let entries = fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?;
    let visible = entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    paths.sort_by_cached_key(|path| natural_order(&path.to_string_lossy()));
    let playable = |path: &PathBuf| piece(path).inspect_err(|cause| tracing::warn!("skipped: {cause:#}")).ok();
    let pieces: Vec<_> = paths.iter().filter_map(playable).collect();
    ensure!(!pieces.is_empty(), "{} holds no scene or picture that can be shown", path.display());
    Ok(pieces)
}

fn piece(path: &Path) -> anyhow::Result<Piece> {
    let bytes = files::map(path).with_context(|| format!("cannot read {}", path.display()))?;
    let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let material = match picture::probe(&bytes, picture::MAX_PIXELS) {
        Ok(_) => Material::PictureFile(path.into()),
        Err(_) if is_json || bytes.trim_ascii_start().starts_with(b"{") => {
            studio::open_scene(path)?;
            Material::SceneFile(path.into())
        }
        Err(cause) => return Err(cause).with_context(|| path.display().to_string()),
    };
    Ok(Piece { id: path.display().to_string(), version: 0, material })
}

/// A key by which `slide 2` comes before `Slide 10`.
fn natural_order(name: &str) -> Vec<u8> {
    let name = name.to_lowercase();
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padding = |run: &[u8]| if run[0].is_ascii_digit() { 20_usize.saturating_sub(run.len()) } else { 0 };
    runs.flat_map(|run| std::iter::repeat_n(b'0', padding(run)).chain(run.iter().copied())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_sort_by_value() {
        let mut names = ["Slide 10.png", "slide 2.png", "über.png", "slide 01.png", "Agenda.json"];
        names.sort_by_key(|name| natural_order(name));
        assert_eq!(names, ["Agenda.json", "slide 01.png", "slide 2.png", "Slide 10.png", "über.png"]);
    }
}
