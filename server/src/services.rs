//! What every feature stands on.

use std::{path::PathBuf, sync::Arc};

use tokio_util::sync::CancellationToken;
use url::Url;

use crate::{blobs::Blobs, clock::Clock, db::Db, presence::Presence, settings::Limits, studio::Studio, wake::Wakes};

pub struct Services {
    pub db: Db,
    pub blobs: Blobs,
    pub clock: Clock,
    pub limits: Limits,
    pub presence: Presence,
    pub studio: Arc<Studio>,
    pub wakes: Wakes,
    /// Every address that the server hands out comes from this one.
    pub public_url: Url,
    /// Where uploads lie until they are stored.
    pub incoming: PathBuf,
    /// Ends held requests and background work when the server stops.
    pub stopping: CancellationToken,
}

impl Services {
    /// The public address of a path such as `mcp`.
    pub fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.public_url.as_str().trim_end_matches('/'))
    }
}
