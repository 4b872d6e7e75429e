//! The state folder: the screen's secret, its program, the time, what one run leaves for the next, and the files of its programs.

mod blobs;
mod journal;
mod snapshots;

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, bail};
pub use blobs::{Blobs, Mismatch};
pub use journal::{Departure, Journal};
use parking_lot::Mutex;
use placard_program::{BlobHash, BlobRef, LivePage, Program, Source, checkin::Ending};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub use snapshots::{Snapshots, page_of, pages_of};
use tempfile::NamedTempFile;

use crate::clock::Timestamps;

const SECRET: &str = "secret";
const PROGRAM: &str = "program.json";
const TIME: &str = "time.json";
const JOURNAL: &str = "run.json";
/// Holds a file while it is written. It is emptied at every start.
const PARTIAL: &str = "partial";

/// A program, with the server's name for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edition {
    /// The revision of the answer that brought it.
    pub revision: String,
    /// The program.
    pub program: Arc<Program>,
    /// Whether all its files that fit in the cache have been there, checked and durable.
    #[serde(default)]
    pub is_complete: bool,
    /// The last one that was seen to play, until this one has been and is complete.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earlier: Option<Arc<Self>>,
}

/// An open state folder, which no other player can open meanwhile.
pub struct Store {
    /// The files of programs.
    pub blobs: Blobs,
    folder: PathBuf,
    secret: String,
    saved: Mutex<Option<Arc<Edition>>>,
    journal: Mutex<Journal>,
    run_id: String,
    previous_ending: Option<Ending>,
    _lock: File,
}

impl Edition {
    /// The files that it needs. One that is shared comes more than once.
    pub fn blobs(&self) -> impl Iterator<Item = BlobRef> {
        self.program.contents.values().flat_map(|content| content.source.blobs()).chain(self.sounds())
    }

    /// The pages that this screen is to load itself, each with the name of its snapshots.
    pub fn pages(&self) -> impl Iterator<Item = (BlobHash, LivePage)> {
        self.program.contents.values().flat_map(|content| pages_of(&content.source))
    }

    /// The font files that it needs.
    pub fn fonts(&self) -> BTreeSet<BlobRef> {
        let fonts = self.program.contents.values().flat_map(|content| match &content.source {
            Source::Scene { fonts, .. } => fonts.as_slice(),
            Source::Composed(_) => &[],
        });
        fonts.copied().collect()
    }

    /// The files of its loops' own sounds.
    pub fn sounds(&self) -> impl Iterator<Item = BlobRef> {
        self.program.stack.iter().flat_map(|stack| stack.playlists.0.values()).filter_map(|playlist| playlist.sound)
    }
}

impl Store {
    /// Opens the folder, making it and a secret if there are none. Its blobs may take `cache_bytes`.
    pub fn open(folder: &Path, cache_bytes: u64) -> anyhow::Result<Self> {
        Self::prepare(folder, cache_bytes).with_context(|| format!("cannot use the state folder {}", folder.display()))
    }

    fn prepare(folder: &Path, cache_bytes: u64) -> anyhow::Result<Self> {
        fs::create_dir_all(folder.join(PARTIAL))?;
        let lock = File::options().append(true).create(true).open(folder.join("lock"))?;
        // Some file systems have no locks, and a player there does without.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another player is using it; give each its own with --state");
        }
        for leftover in fs::read_dir(folder.join(PARTIAL))? {
            fs::remove_file(leftover?.path())?;
        }
        let saved: Option<Arc<Edition>> = read(folder, PROGRAM);
        let blobs = Blobs::new(folder.join("blobs"), cache_bytes)?;
        if let (Some(saved), Ok(saved_at)) =
            (&saved, fs::metadata(folder.join(PROGRAM)).and_then(|file| file.modified()))
        {
            let complete = [saved].into_iter().chain(&saved.earlier).filter(|edition| edition.is_complete);
            blobs.trust(complete.flat_map(|edition| edition.blobs()), saved_at);
        }
        let journal: Option<Journal> = read(folder, JOURNAL);
        Ok(Self {
            blobs,
            folder: folder.into(),
            secret: secret(folder)?,
            saved: Mutex::new(saved),
            previous_ending: journal.as_ref().map(|journal| journal.ending.unwrap_or(Ending::Abrupt)),
            journal: Mutex::new(Journal { ending: None, ..journal.unwrap_or_default() }),
            run_id: hex::encode(rand::random::<[u8; 10]>()),
            _lock: lock,
        })
    }

    /// Names this run.
    pub fn run_id(&self) -> &str {
        &self.run_id
    }

    /// How the run before it ended, if there was one.
    pub fn previous_ending(&self) -> Option<Ending> {
        self.previous_ending
    }

    /// What the next run would find.
    pub fn journal(&self) -> Journal {
        self.journal.lock().clone()
    }

    /// Changes that, so that it outlasts a power cut. If it cannot be written, it is with the next change.
    pub fn amend_journal(&self, change: impl FnOnce(&mut Journal)) -> io::Result<()> {
        let mut journal = self.journal.lock();
        change(&mut journal);
        self.replace(JOURNAL, &serde_json::to_vec(&*journal)?)
    }

    /// Where the folder's file of this name is.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Writes that file, so that a power cut leaves either the old one or the new.
    pub fn replace(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        replace(&self.folder, name, bytes)
    }

    /// What this screen is known by to its server.
    pub fn secret(&self) -> &str {
        &self.secret
    }

    /// The program that the next start will begin with.
    pub fn saved(&self) -> Option<Arc<Edition>> {
        self.saved.lock().clone()
    }

    /// Makes a program, or the lack of one, outlast a power cut. Nothing is written if it is saved already.
    pub fn save(&self, edition: Option<Arc<Edition>>) -> io::Result<()> {
        if self.saved() == edition {
            return Ok(());
        }
        match &edition {
            Some(edition) => replace(&self.folder, PROGRAM, &serde_json::to_vec(edition)?)?,
            None => match fs::remove_file(self.folder.join(PROGRAM)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            },
        }
        *self.saved.lock() = edition;
        Ok(())
    }

    /// What was known of the time when it was last saved.
    pub fn saved_time(&self) -> Timestamps {
        read(&self.folder, TIME).unwrap_or_default()
    }

    /// Makes what is known of the time outlast a power cut.
    pub fn save_time(&self, time: Timestamps) -> io::Result<()> {
        replace(&self.folder, TIME, &serde_json::to_vec(&time)?)
    }
}

fn read<T: DeserializeOwned>(folder: &Path, name: &str) -> Option<T> {
    let file = fs::read(folder.join(name)).ok()?;
    serde_json::from_slice(&file).inspect_err(|cause| tracing::warn!("{name} is damaged: {cause}")).ok()
}

fn secret(folder: &Path) -> io::Result<String> {
    match fs::read(folder.join(SECRET)) {
        Ok(file) => match hex::decode(file.trim_ascii()) {
            Ok(bytes) if bytes.len() == 32 => return Ok(hex::encode(bytes)),
            _ => tracing::warn!("the secret is damaged, so this screen has to be paired again"),
        },
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        // A secret that merely cannot be read today must not be replaced.
        Err(error) => return Err(error),
    }
    let secret = hex::encode(rand::random::<[u8; 32]>());
    replace(folder, SECRET, secret.as_bytes())?;
    Ok(secret)
}

/// Writes a file that only its owner can read, so that a power cut leaves either the old one or the new.
fn replace(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder.join(PARTIAL))?;
    let mut file = NamedTempFile::new_in(folder.join(PARTIAL))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(folder.join(name))?;
    sync_folder(folder)
}

/// Makes the names in a folder durable. Only Unix can open a folder.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
