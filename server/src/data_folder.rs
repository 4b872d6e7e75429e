//! The folder that holds all that a server stores.

use std::{
    fs::{DirBuilder, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;

pub const DATABASE: &str = "placard.db";
/// Holds the public URL of the last start, for the commands that print links.
pub const PUBLIC_URL: &str = "public.url";

/// The folder given, or else the user's own.
pub fn path(given: Option<&Path>) -> anyhow::Result<PathBuf> {
    let default = || dirs::data_dir().map(|folder| folder.join("placard"));
    given.map(Path::to_owned).or_else(default).context("there is no home folder; give --data DIR")
}

pub struct DataFolder {
    path: PathBuf,
    /// Held for as long as the server runs.
    lock: File,
}

impl DataFolder {
    /// Creates or opens the folder, unless another server has it.
    pub fn open(given: Option<&Path>) -> anyhow::Result<Self> {
        let path = path(given)?;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let lock = builder.recursive(true).create(&path).and_then(|()| File::create(path.join("lock")));
        let lock = lock.with_context(|| format!("cannot write to the data folder {}", path.display()))?;
        lock.try_lock().with_context(|| format!("another server is using the data folder {}", path.display()))?;
        Ok(Self { path, lock })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }
}

impl Drop for DataFolder {
    fn drop(&mut self) {
        // Closing is not enough: a child process that is just starting shares the file, and with it the lock.
        self.lock.unlock().ok();
    }
}

/// Writes a line to a file that only this user can read, whole or not at all.
pub fn write_secret(path: &Path, line: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    writeln!(file, "{line}")?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
