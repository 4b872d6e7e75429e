//! Addresses for a browser's media player, which can send no header and, on some TVs, cannot read the page's storage.
//!
//! An address opens one file of one display's program, for as long as the same browser holds that display. It is
//! derived from that browser's secret and does not reveal it, so it may end up in a proxy's log, and needs no storage.

use placard_program::{BlobHash, BlobRef};
use serde::{Deserialize, Serialize};

use super::{Held, Screen, Screens};
use crate::{
    db::Tx,
    error::{Kind, Result},
    id::DisplayId,
    secret,
};

/// The parts of an address.
#[derive(Serialize, Deserialize)]
pub struct Stream {
    display: DisplayId,
    hash: BlobHash,
    pass: String,
}

fn pass(secret_hash: &str, hash: BlobHash) -> String {
    secret::hash(&format!("stream {hash} {secret_hash}"))
}

impl Screens {
    pub async fn stream_for(&self, screen: &Screen, hash: BlobHash) -> Result<Stream> {
        Ok(Stream { display: self.display_of(screen).await?.id, hash, pass: pass(&screen.secret_hash, hash) })
    }

    pub async fn streamed_blob(&self, stream: Stream) -> Result<BlobRef> {
        let hash = stream.hash;
        let find = move |tx: Tx| {
            let holder: Option<Option<String>> =
                tx.find("SELECT secret_hash FROM displays WHERE id = $1", &[&stream.display])?;
            // Hashes are compared, so the time that it takes tells nothing of the right pass.
            let is_right = |holder: &String| secret::hash(&pass(holder, hash)) == secret::hash(&stream.pass);
            holder.flatten().filter(is_right).map_or(Ok(None), |holder| Held::find(tx, &holder))
        };
        let wrong = || Kind::NotFound.because("This address is no longer valid.", "Ask for a new one.");
        self.blob(&self.services.db.read(find).await?.ok_or_else(wrong)?, hash).await
    }
}
