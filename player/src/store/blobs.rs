//! The cache of files named by their hash. No file is used before it has been checked against its name.

use std::{
    collections::{BTreeSet, HashMap},
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use bytes::Bytes;
use parking_lot::Mutex;
use placard_program::{BlobHash, BlobRef};
use sha2::{Digest, Sha256};
use tokio::sync::Notify;

/// The ending of a file that has partly arrived.
const PART: &str = "part";
/// The ending of a fresh copy of a file that is here.
const FRESH: &str = "new";
/// A file of this length is not hashed at every start, which would keep the first picture waiting.
const LARGE_BYTES: u64 = 16 << 20;

/// What arrived is not the file that was asked for.
#[derive(Debug, thiserror::Error)]
#[error("what arrived does not match its hash")]
pub struct Mismatch;

/// A folder of files, within a limit in bytes.
pub struct Blobs {
    /// Signalled when a file was asked for and is not there.
    pub missed: Notify,
    folder: PathBuf,
    limit: u64,
    /// When each file that has been checked was last written. A file with the same time is not hashed again.
    checked: Mutex<HashMap<BlobHash, SystemTime>>,
}

impl Blobs {
    pub(super) fn new(folder: PathBuf, limit: u64) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self { missed: Notify::new(), folder, limit, checked: Mutex::default() })
    }

    /// The most bytes that the cache may hold.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Where the files are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether the file is there and intact.
    pub fn holds(&self, blob: BlobRef) -> bool {
        let path = self.path(blob.hash);
        let found = fs::metadata(&path).ok().filter(|file| file.len() == blob.bytes);
        let Some(written) = found.and_then(|file| file.modified().ok()) else { return false };
        if self.checked.lock().get(&blob.hash) == Some(&written) {
            return true;
        }
        let is_intact = hash(&path).is_ok_and(|hash| hash == blob.hash);
        if is_intact {
            self.checked.lock().insert(blob.hash, written);
        }
        is_intact
    }

    /// An intact file, mapped.
    pub fn open(&self, blob: BlobRef) -> Option<Bytes> {
        let bytes = self.holds(blob).then(|| placard_media::files::map(&self.path(blob.hash)).ok()).flatten();
        if bytes.is_none() {
            self.missed.notify_one();
        }
        bytes
    }

    /// Moves a file that has arrived into place, over any damaged one, if it is what it should be, or deletes it.
    pub fn add(&self, blob: BlobRef) -> io::Result<()> {
        self.move_in(self.part_path(blob.hash), blob)
    }

    /// The same with a fresh copy, which is durable before it takes the place of a file that was.
    pub fn renew(&self, blob: BlobRef) -> io::Result<()> {
        File::options().append(true).open(self.fresh_path(blob.hash))?.sync_all()?;
        self.move_in(self.fresh_path(blob.hash), blob)
    }

    fn move_in(&self, part: PathBuf, blob: BlobRef) -> io::Result<()> {
        if hash(&part)? != blob.hash {
            fs::remove_file(part)?;
            return Err(io::Error::other(Mismatch));
        }
        let written = fs::metadata(&part)?.modified()?;
        fs::rename(part, self.path(blob.hash))?;
        self.checked.lock().insert(blob.hash, written);
        Ok(())
    }

    /// Takes the large ones of these files as checked, unless they have been written since they were known to be sound.
    pub(super) fn trust(&self, blobs: impl Iterator<Item = BlobRef>, sound_at: SystemTime) {
        let written = |blob: BlobRef| Some((blob.hash, fs::metadata(self.path(blob.hash)).ok()?.modified().ok()?));
        let large = blobs.filter(|blob| blob.bytes >= LARGE_BYTES).filter_map(written);
        self.checked.lock().extend(large.filter(|(_, written)| *written <= sound_at));
    }

    /// Has every file hashed again before its next use.
    pub fn distrust(&self) {
        self.checked.lock().clear();
    }

    /// Deletes files until the rest fit beside all of `needed`. The oldest go first, and those in `dear` last.
    pub fn make_room(&self, needed: &BTreeSet<BlobRef>, dear: &BTreeSet<BlobRef>) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let names = |blobs: &BTreeSet<BlobRef>| blobs.iter().map(|blob| blob.hash).collect::<BTreeSet<_>>();
        let (needed_names, dear_names) = (names(needed), names(dear));
        let mut spare = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            if let Some(hash) = named(&entry.path()).filter(|hash| !needed_names.contains(hash)) {
                let file = entry.metadata()?;
                spare.push((dear_names.contains(&hash), file.modified()?, hash, file.len(), entry.path()));
            }
        }
        spare.sort_unstable();
        let mut total: u64 = needed.iter().map(|blob| blob.bytes).chain(spare.iter().map(|file| file.3)).sum();
        for (_, _, hash, bytes, path) in spare {
            if total <= self.limit {
                break;
            }
            fs::remove_file(path)?;
            self.checked.lock().remove(&hash);
            total -= bytes;
        }
        Ok(())
    }

    /// Deletes all files but these, and their parts.
    pub fn keep_only(&self, kept: &BTreeSet<BlobHash>) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            if named(&path).is_some_and(|hash| !kept.contains(&hash)) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Makes those of these files that are here durable. Downloads leave that to this call, so as to show sooner.
    pub fn flush(&self, blobs: impl Iterator<Item = BlobRef>) -> io::Result<()> {
        for blob in blobs.collect::<BTreeSet<_>>() {
            if let Ok(file) = File::options().append(true).open(self.path(blob.hash)) {
                file.sync_all()?;
            }
        }
        super::sync_folder(&self.folder)
    }

    /// Where a file gathers while it arrives. It is kept there over restarts, for as long as there is room.
    pub fn part_path(&self, hash: BlobHash) -> PathBuf {
        self.path(hash).with_extension(PART)
    }

    /// Where a fresh copy of a file gathers.
    pub fn fresh_path(&self, hash: BlobHash) -> PathBuf {
        self.path(hash).with_extension(FRESH)
    }

    /// Where a file is, or will be.
    pub fn path(&self, hash: BlobHash) -> PathBuf {
        self.folder.join(hash.to_string())
    }
}

/// The hash that a file, or a part of one, is named by.
fn named(path: &Path) -> Option<BlobHash> {
    path.file_stem()?.to_str()?.parse().ok()
}

/// Reads rather than maps, so that checking a large font does not bring all of it into this process.
fn hash(path: &Path) -> io::Result<BlobHash> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 64 << 10]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(BlobHash(hasher.finalize().into())),
            length => hasher.update(&buffer[..length]),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::store::Store;

    fn add(store: &Store, content: &[u8], named: BlobRef) -> io::Result<()> {
        fs::write(store.blobs.part_path(named.hash), content).unwrap();
        store.blobs.add(named)
    }

    fn date(store: &Store, blob: BlobRef, seconds: u64) {
        let file = File::options().write(true).open(store.blobs.path(blob.hash)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    }

    #[test]
    fn only_a_file_that_matches_its_name_is_held() {
        let folder = tempfile::tempdir().unwrap();
        let (store, blob) = (Store::open(folder.path(), 100).unwrap(), BlobRef::of(b"menu"));
        assert!(add(&store, b"mean", blob).is_err());
        assert!(!store.blobs.holds(blob));
        for damaged in [&b"me"[..], b"mean"] {
            add(&store, b"menu", blob).unwrap();
            assert_eq!(store.blobs.open(blob).as_deref(), Some(&b"menu"[..]));
            fs::write(store.blobs.path(blob.hash), damaged).unwrap();
            date(&store, blob, 1);
            assert_eq!(store.blobs.open(blob), None);
        }
    }

    #[test]
    fn part_of_a_file_stays_while_it_is_needed_or_there_is_room() {
        let folder = tempfile::tempdir().unwrap();
        let (store, [first, second]) =
            (Store::open(folder.path(), 40).unwrap(), [30, 35].map(|n| BlobRef::of(&vec![0; n])));
        let part = store.blobs.part_path(first.hash);
        fs::write(&part, [0; 20]).unwrap();
        for (needed, stays) in [(vec![], true), (vec![first], true), (vec![second], false)] {
            store.blobs.make_room(&needed.into_iter().collect(), &[].into()).unwrap();
            assert_eq!(part.exists(), stays);
        }
    }

    #[test]
    fn a_large_file_is_trusted_only_if_it_has_not_been_written_since() {
        let folder = tempfile::tempdir().unwrap();
        let (store, blob) =
            (Store::open(folder.path(), 0).unwrap(), BlobRef { bytes: LARGE_BYTES, ..BlobRef::of(b"") });
        File::create(store.blobs.path(blob.hash)).unwrap().set_len(LARGE_BYTES).unwrap();
        date(&store, blob, 10);
        for (sound_at, is_held) in [(9, false), (10, true)] {
            store.blobs.trust([blob].into_iter(), SystemTime::UNIX_EPOCH + Duration::from_secs(sound_at));
            assert_eq!(store.blobs.holds(blob), is_held);
        }
        store.blobs.distrust();
        assert!(!store.blobs.holds(blob));
    }

    #[test]
    fn room_is_made_from_the_oldest_file_that_nothing_needs() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path(), 40).unwrap();
        let [needed, dear, old, new] = [0, 1, 2, 3].map(|age| {
            let blob = BlobRef::of(&[age; 10]);
            add(&store, &[age; 10], blob).unwrap();
            date(&store, blob, age.into());
            blob
        });
        let held = || [needed, dear, old, new].map(|blob| store.blobs.holds(blob));
        store.blobs.make_room(&[needed, BlobRef::of(&[9; 10])].into(), &[dear].into()).unwrap();
        assert_eq!(held(), [true, true, false, true]);
        store.blobs.make_room(&[needed, BlobRef::of(&[9; 30])].into(), &[dear].into()).unwrap();
        assert_eq!(held(), [true, false, false, false]);
    }
}
