//! Makes a show of a local file or folder.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use placard_media::{
    files,
    gif::Animation,
    pdf::{self, Pdf},
    picture::{self, PictureError},
    video,
};
use placard_program::{Item, Loop};

use crate::{
    show::{Material, Piece, Show},
    studio,
};

/// A loop of the file, or of the folder's scenes and media in the order of their names, from a wall time on.
pub fn show(path: &Path, each: Duration, anchor_ms: i64) -> anyhow::Result<Show> {
    let timed = if path.is_dir() { folder(path, each)? } else { vec![piece(path, each)?] };
    let item = |(piece, duration_ms): &(Piece, u64)| Item {
        fullscreen: false,
        content_id: piece.id.clone(),
        duration_ms: (*duration_ms).try_into().unwrap_or(u32::MAX),
    };
    let order = Loop { anchor_ms, items: timed.iter().map(item).collect(), sound: None };
    Ok(Show::of_own(order, timed.into_iter().map(|(piece, _)| piece)))
}

fn folder(path: &Path, each: Duration) -> anyhow::Result<Vec<(Piece, u64)>> {
    let entries = fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?;
    let visible = entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    // Captions belong to the video of the same name.
    paths.retain(|path| path.extension().is_none_or(|ending| ending != "vtt"));
    paths.sort_by_cached_key(|path| natural_order(&path.to_string_lossy()));
    let playable = |path: &PathBuf| piece(path, each).inspect_err(|cause| tracing::warn!("skipped: {cause:#}")).ok();
    let pieces: Vec<_> = paths.iter().filter_map(playable).collect();
    ensure!(!pieces.is_empty(), "{} holds no scene, picture, video or PDF that can be shown", path.display());
    Ok(pieces)
}

/// A file's piece, and how many milliseconds it shows: its own length if it has one, else `each` for each page.
fn piece(path: &Path, each: Duration) -> anyhow::Result<(Piece, u64)> {
    let bytes = files::map(path).with_context(|| format!("cannot read {}", path.display()))?;
    let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let (each_ms, mut material) = (each.as_millis() as u64, Material::MediaFile(path.into(), each.as_secs_f32()));
    let duration_ms = match picture::probe(&bytes, picture::MAX_PIXELS) {
        Ok(_) => Ok(Animation::open(bytes).map_or(each_ms, |animation| animation.duration_ms())),
        Err(_) if is_json || bytes.trim_ascii_start().starts_with(b"{") => {
            if studio::open_scene(path)?.0.tap_targets().next().is_some() {
                tracing::warn!("{}: its taps do nothing here, as taps need a server", path.display());
            }
            material = Material::SceneFile(path.into());
            Ok(each_ms)
        }
        Err(PictureError::UnknownFormat) if pdf::is_pdf(&bytes) => {
            Pdf::open(bytes).map(|pdf| pdf.page_count() as u64 * each_ms).map_err(Into::into)
        }
        Err(PictureError::UnknownFormat) => {
            video::probe(path).map(|video| video.duration_ms).context("it is no scene, picture or PDF")
        }
        Err(cause) => Err(cause.into()),
    };
    let id = path.display().to_string();
    Ok((Piece { id: id.clone(), version: 0, material }, duration_ms.context(id)?))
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
