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
use tempfile::TempPath;
use tokio::sync::Notify;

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

    /// Moves a downloaded file into the cache, in place of any damaged one, if it is what it should be.
    pub fn add(&self, blob: BlobRef, file: TempPath) -> io::Result<()> {
        if hash(&file)? != blob.hash {
            return Err(io::Error::other("what arrived does not match its hash"));
        }
        let written = fs::metadata(&file)?.modified()?;
        fs::create_dir_all(&self.folder)?;
        file.persist(self.path(blob.hash))?;
        self.checked.lock().insert(blob.hash, written);
        Ok(())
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
            let name = entry.file_name().to_str().and_then(|name| name.parse::<BlobHash>().ok());
            if let Some(hash) = name.filter(|hash| !needed_names.contains(hash)) {
                let file = entry.metadata()?;
                spare.push((dear_names.contains(&hash), file.modified()?, hash, file.len()));
            }
        }
        spare.sort_unstable();
        let mut total: u64 = needed.iter().map(|blob| blob.bytes).chain(spare.iter().map(|file| file.3)).sum();
        for (_, _, hash, bytes) in spare {
            if total <= self.limit {
                break;
            }
            fs::remove_file(self.path(hash))?;
            self.checked.lock().remove(&hash);
            total -= bytes;
        }
        Ok(())
    }

    /// Makes those of these files that are here durable. Downloads leave that to this call, so as to show sooner.
    pub(super) fn flush(&self, blobs: impl Iterator<Item = BlobRef>) -> io::Result<()> {
        for blob in blobs.collect::<BTreeSet<_>>() {
            if let Ok(file) = File::options().append(true).open(self.path(blob.hash)) {
                file.sync_all()?;
            }
        }
        super::sync_folder(&self.folder)
    }

    fn path(&self, hash: BlobHash) -> PathBuf {
        self.folder.join(hash.to_string())
    }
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
        let file = store.partial().unwrap().into_temp_path();
        fs::write(&file, content).unwrap();
        store.blobs.add(named, file)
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
