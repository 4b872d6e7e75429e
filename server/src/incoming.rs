//! Files on their way in. They stream to disk, so that their size costs no memory.

use std::{fs, path::Path, pin::pin};

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use placard_program::{BlobHash, BlobRef};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncWriteExt, BufWriter};

use crate::{
    blobs::Blobs,
    error::{Result, blocking},
};

/// A file that has arrived. It is deleted when this is dropped, unless it has been stored.
pub struct Upload {
    pub path: tempfile::TempPath,
    pub blob: BlobRef,
}

impl Upload {
    /// A stored file, as though it had just arrived.
    pub async fn of_stored(blobs: &Blobs, blob: BlobRef) -> Result<Self> {
        let (stored, folder) = (blobs.local(blob.hash), blobs.incoming());
        let link = move |path: &Path| fs::hard_link(&stored, path).or_else(|_| fs::copy(&stored, path).map(drop));
        let path = blocking(move || Ok(tempfile::Builder::new().make_in(folder, link)?.into_temp_path())).await?;
        Ok(Self { path, blob })
    }

    /// Writes a stream to disk. `None` as soon as it passes `max_bytes`.
    pub async fn receive(
        blobs: &Blobs,
        chunks: impl Stream<Item = Result<Bytes>>,
        max_bytes: u64,
    ) -> Result<Option<Self>> {
        let (file, path) = tempfile::NamedTempFile::new_in(blobs.incoming())?.into_parts();
        let mut file = BufWriter::with_capacity(1 << 20, tokio::fs::File::from_std(file));
        let (mut chunks, mut hash, mut bytes) = (pin!(chunks), Sha256::new(), 0);
        while let Some(chunk) = chunks.try_next().await? {
            bytes += chunk.len() as u64;
            if bytes > max_bytes {
                return Ok(None);
            }
            hash.update(&chunk);
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        Ok(Some(Self { path, blob: BlobRef { hash: BlobHash(hash.finalize().into()), bytes } }))
    }
}
