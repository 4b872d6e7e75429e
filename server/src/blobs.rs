//! The blob store: files by hash, and a few by name that overwrite each other.

use std::{fs, io::SeekFrom, ops::Range, path::PathBuf, time::Duration};

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use object_store::{ObjectStore, ObjectStoreExt, local::LocalFileSystem, path::Path};
use placard_program::{BlobHash, BlobRef};
use sha2::{Digest, Sha256};
use tokio::{
    io::{AsyncReadExt, AsyncSeekExt},
    sync::RwLock,
};
use tokio_util::io::ReaderStream;

use crate::{
    clock::{Clock, Time},
    db::{Db, Json, Tx},
    error::{Error, Kind, Result, blocking},
};

/// A blob that nothing has named for this long is deleted.
pub const GRACE: Duration = Duration::from_hours(24);
/// One that has been discarded is deleted after this.
const DISCARDED: Duration = Duration::from_mins(10);
/// How much of a large file is in memory at a time.
const PIECE_BYTES: usize = 256 << 10;

pub struct Blobs {
    store: LocalFileSystem,
    folder: PathBuf,
    db: Db,
    clock: Clock,
    /// Keeps a collection from deleting a file that is being stored again.
    collecting: RwLock<()>,
}

impl Blobs {
    /// Opens the store, and clears away the uploads that a crash left behind.
    pub fn open(folder: &std::path::Path, db: Db, clock: Clock) -> anyhow::Result<Self> {
        fs::create_dir_all(folder)?;
        let store = LocalFileSystem::new_with_prefix(folder)?.with_fsync(true);
        let blobs = Self { store, folder: folder.canonicalize()?, db, clock, collecting: RwLock::default() };
        if blobs.incoming().exists() {
            fs::remove_dir_all(blobs.incoming())?;
        }
        fs::create_dir(blobs.incoming())?;
        Ok(blobs)
    }

    /// Where files lie until they are stored. It is inside the store, so that storing one copies nothing.
    pub fn incoming(&self) -> PathBuf {
        self.folder.join("incoming")
    }

    /// Where a blob lies on this machine, for a decoder.
    pub fn local(&self, hash: BlobHash) -> PathBuf {
        self.folder.join(path(hash).as_ref())
    }

    /// Stores files durably. Each stays for [`GRACE`], and after that for as long as it has an owner.
    pub async fn put(&self, files: Vec<Bytes>) -> Result<Vec<BlobRef>> {
        let copies = files.clone();
        let blobs: Vec<_> = blocking(move || Ok(copies.iter().map(|file| BlobRef::of(file)).collect())).await?;
        let write = async |(blob, file): (BlobRef, Bytes)| {
            if !self.has(blob).await {
                self.store.put(&path(blob.hash), file.into()).await?;
            }
            Ok(())
        };
        self.storing(&blobs, futures::future::try_join_all(blobs.clone().into_iter().zip(files).map(write))).await?;
        Ok(blobs)
    }

    /// Stores a file from [`Self::incoming`] in the same way, by moving it.
    pub async fn put_file(&self, file: &std::path::Path, blob: BlobRef) -> Result<()> {
        let name = file.strip_prefix(&self.folder).map_err(Error::internal)?.to_string_lossy();
        let write = async {
            if !self.has(blob).await {
                tokio::fs::File::open(file).await?.sync_all().await?;
                self.store.rename(&Path::parse(name).map_err(Error::internal)?, &path(blob.hash)).await?;
            }
            Ok(())
        };
        self.storing(&[blob], write).await
    }

    pub async fn hash_and_put_file(&self, file: &std::path::Path) -> Result<BlobRef> {
        let mut pieces = ReaderStream::with_capacity(tokio::fs::File::open(file).await?, PIECE_BYTES);
        let (mut hash, mut bytes) = (Sha256::new(), 0);
        while let Some(piece) = pieces.try_next().await? {
            hash.update(&piece);
            bytes += piece.len() as u64;
        }
        let blob = BlobRef { hash: BlobHash(hash.finalize().into()), bytes };
        self.put_file(file, blob).await.map(|()| blob)
    }

    async fn storing<T>(&self, blobs: &[BlobRef], write: impl Future<Output = Result<T>>) -> Result<()> {
        let (hashes, now): (Vec<_>, _) = (blobs.iter().map(|blob| blob.hash).collect(), self.clock.now());
        let _storing = self.collecting.read().await;
        let sql = "INSERT INTO blobs SELECT DISTINCT value, $2 FROM $each($1) WHERE TRUE
                   ON CONFLICT (hash) DO UPDATE SET named_at = $2";
        tokio::try_join!(self.db.write(move |tx| tx.run(sql, &[&Json(hashes), &now])), write).map(drop)
    }

    async fn has(&self, blob: BlobRef) -> bool {
        self.store.head(&path(blob.hash)).await.is_ok_and(|stored| stored.size == blob.bytes)
    }

    pub async fn get(&self, hash: BlobHash) -> Result<Bytes> {
        self.get_named(path(hash).as_ref()).await
    }

    /// Part of a file in pieces, so that a large one takes no memory.
    pub async fn stream(&self, hash: BlobHash, range: Range<u64>) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
        self.store.head(&path(hash)).await?;
        let mut file = tokio::fs::File::open(self.local(hash)).await?;
        file.seek(SeekFrom::Start(range.start)).await?;
        Ok(ReaderStream::with_capacity(file.take(range.end - range.start), PIECE_BYTES).map_err(Error::from))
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

/// Lets an owner's blobs go, once [`GRACE`] has passed.
pub fn disown(tx: Tx, owner_id: &str, now: Time) -> Result<()> {
    let owned = "FROM blob_owners WHERE organization_id = $org AND owner_id = $1";
    tx.run(&format!("UPDATE blobs SET named_at = $2 WHERE hash IN (SELECT hash {owned})"), &[&owner_id, &now])?;
    tx.run(&format!("DELETE {owned}"), &[&owner_id]).map(drop)
}

/// Lets go of one blob that is never wanted again, such as a web page's last snapshot. Unless something else names it,
/// it goes once the screens that were told of it have had time to fetch it.
pub fn discard(tx: Tx, owner_id: &str, hash: BlobHash, now: Time) -> Result<()> {
    let (owned, hash) = ("FROM blob_owners WHERE organization_id = $org AND owner_id = $1 AND hash = $2", Json(hash));
    let sql = format!("UPDATE blobs SET named_at = $3 WHERE hash IN (SELECT hash {owned})");
    tx.run(&sql, &[&owner_id, &hash, &(now - GRACE + DISCARDED)])?;
    tx.run(&format!("DELETE {owned}"), &[&owner_id, &hash]).map(drop)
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
