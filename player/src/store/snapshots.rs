//! The last good snapshot of each page that this player loads itself.

use std::{collections::BTreeSet, fs, io, path::PathBuf};

use placard_program::{BlobHash, LivePage, MediaRef, Source};

use super::Store;

const FOLDER: &str = "pages";

/// Those in a state folder.
pub struct Snapshots<'a>(pub &'a Store);

/// The name of the snapshots of a media item, and its page, if the screen is to load that itself.
pub fn page_of(id: &str, item: &MediaRef) -> Option<(BlobHash, LivePage)> {
    // By the item alone, so that the last snapshot plays on while one with new settings is taken.
    Some((BlobHash::of(id.as_bytes()), item.link.as_ref()?.live.clone()?))
}

/// The same for each page in some content.
pub fn pages_of(source: &Source) -> Vec<(BlobHash, LivePage)> {
    match source {
        Source::Scene { media, .. } => media.iter().filter_map(|(id, item)| page_of(id, item)).collect(),
        Source::Composed(_) => Vec::new(),
    }
}

impl Snapshots<'_> {
    /// Where one is, or will be.
    pub fn path(&self, key: BlobHash) -> PathBuf {
        self.0.path(&name(key))
    }

    /// Keeps one, and says whether it differs from the last. If not, nothing is written.
    pub fn put(&self, key: BlobHash, file: &[u8]) -> io::Result<bool> {
        if fs::read(self.path(key)).is_ok_and(|last| last == file) {
            return Ok(false);
        }
        fs::create_dir_all(self.0.path(FOLDER))?;
        self.0.replace(&name(key), file).map(|()| true)
    }

    /// Deletes all others. One that cannot be deleted is tried again the next time.
    pub fn keep_only(&self, kept: &BTreeSet<BlobHash>) {
        let kept: BTreeSet<_> = kept.iter().map(|key| self.path(*key)).collect();
        let all = fs::read_dir(self.0.path(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path());
        all.filter(|path| !kept.contains(path)).for_each(|path| drop(fs::remove_file(path)));
    }
}

fn name(key: BlobHash) -> String {
    format!("{FOLDER}/{key}.png")
}
