//! The blob store: files by hash, and a few by name that overwrite each other.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use moka::future::Cache;
use object_store::{ObjectStore, ObjectStoreExt, local::LocalFileSystem, path::Path};
use placard_program::{BlobHash, BlobRef};
use tokio::sync::RwLock;

use crate::{
    clock::Clock,
    db::{Db, Json, Tx},
    error::{Error, Kind, Result, blocking},
};

/// A blob that nothing has named for this long is deleted.
pub const GRACE: Duration = Duration::from_hours(24);
/// Memory for the files that previews read again and again.
const CACHE_BYTES: u64 = 64 << 20;

pub struct Blobs {
    store: Arc<dyn ObjectStore>,
    db: Db,
    clock: Clock,
    recent: Cache<BlobHash, Bytes>,
    /// Keeps a collection from deleting a file that is being stored again.
    collecting: RwLock<()>,
}

impl Blobs {
    pub fn open(folder: &std::path::Path, db: Db, clock: Clock) -> anyhow::Result<Self> {
        std::fs::create_dir_all(folder)?;
        let store = LocalFileSystem::new_with_prefix(folder)?.with_fsync(true);
        let weight = |_: &_, bytes: &Bytes| u32::try_from(bytes.len()).unwrap_or(u32::MAX);
        let recent = Cache::builder().max_capacity(CACHE_BYTES).weigher(weight).build();
        Ok(Self { store: Arc::new(store), db, clock, recent, collecting: RwLock::default() })
    }

    /// Stores files durably. Each stays for [`GRACE`], and after that for as long as it has an owner.
    pub async fn put(&self, files: Vec<Bytes>) -> Result<Vec<BlobRef>> {
        let copies = files.clone();
        let blobs: Vec<_> = blocking(move || Ok(copies.iter().map(|file| BlobRef::of(file)).collect())).await?;
        let (hashes, now): (Vec<_>, _) = (blobs.iter().map(|blob| blob.hash).collect(), self.clock.now());
        let _storing = self.collecting.read().await;
        let sql = "INSERT INTO blobs SELECT DISTINCT value, $2 FROM $each($1) WHERE TRUE
                   ON CONFLICT (hash) DO UPDATE SET named_at = $2";
        let naming = self.db.write(move |tx| tx.run(sql, &[&Json(hashes), &now]));
        let writes = blobs.iter().zip(files).map(|(blob, file)| self.write_if_missing(*blob, file));
        tokio::try_join!(naming, futures::future::try_join_all(writes))?;
        Ok(blobs)
    }

    async fn write_if_missing(&self, blob: BlobRef, file: Bytes) -> Result<()> {
        if !self.store.head(&path(blob.hash)).await.is_ok_and(|stored| stored.size == blob.bytes) {
            self.store.put(&path(blob.hash), file.into()).await?;
        }
        Ok(())
    }

    pub async fn get(&self, hash: BlobHash) -> Result<Bytes> {
        let read = async { Ok::<_, Error>(self.store.get(&path(hash)).await?.bytes().await?) };
        Ok(self.recent.try_get_with(hash, read).await?)
    }

    /// A file in pieces, so that a large one takes no memory.
    pub async fn stream(&self, hash: BlobHash) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        Ok(self.store.get(&path(hash)).await?.into_stream().map_err(Error::from))
    }

    pub async fn put_named(&self, name: &str, file: Bytes) -> Result<()> {
        self.store.put(&name.into(), file.into()).await?;
        Ok(())
    }

    pub async fn get_named(&self, name: &str) -> Result<Bytes> {
        Ok(self.store.get(&name.into()).await?.bytes().await?)
    }

    /// The names of the files in a folder.
    pub async fn list_named(&self, folder: &str) -> Result<Vec<String>> {
        Ok(self.store.list(Some(&folder.into())).map_ok(|file| file.location.into()).try_collect().await?)
    }

    pub async fn delete_named(&self, name: &str) -> Result<()> {
        match self.store.delete(&name.into()).await {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            outcome => Ok(outcome?),
        }
    }

    /// Deletes the blobs that nothing has named for [`GRACE`].
    pub async fn collect(&self) -> Result<()> {
        let (_collecting, now) = (self.collecting.write().await, self.clock.now());
        let unnamed = self.db.write(move |tx| {
            tx.run("UPDATE blobs SET named_at = $1 WHERE hash IN (SELECT hash FROM blob_owners)", &[&now])?;
            tx.all::<BlobHash>("DELETE FROM blobs WHERE named_at < $1 RETURNING hash", &[&(now - GRACE)])
        });
        for hash in unnamed.await? {
            self.delete_named(path(hash).as_ref()).await?;
        }
        Ok(())
    }
}

/// Keeps a blob for as long as its owner exists.
pub fn own(tx: Tx, owner_id: &str, hash: BlobHash) -> Result<()> {
    tx.run("INSERT INTO blob_owners VALUES ($org, $1, $2) ON CONFLICT DO NOTHING", &[&owner_id, &Json(hash)]).map(drop)
}

fn path(hash: BlobHash) -> Path {
    let name = hash.to_string();
    format!("sha256/{}/{name}", &name[..2]).into()
}

impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        if let object_store::Error::NotFound { path, .. } = &error {
            tracing::error!("the stored file {path} is missing");
            let hint = "Upload the file again, or restore the server's data folder from a backup.";
            return Kind::Unavailable.because("A stored file is missing on the server.", hint);
        }
        Self::storage(&error)
    }
}
