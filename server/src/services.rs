//! What every feature stands on.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use url::Url;

use crate::{
    blobs::Blobs,
    clock::Clock,
    converter::Converter,
    db::{Db, Scope, Tx},
    error::Result,
    last_uses::LastUses,
    mail::Mailer,
    outbound::Outbound,
    presence::Presence,
    settings::{Alerting, Limits},
    studio::Studio,
    tallies::Tallies,
    wake::Wakes,
};

pub struct Services {
    pub db: Db,
    pub alerting: Alerting,
    pub blobs: Blobs,
    pub browser: placard_browser::Browser,
    pub clock: Clock,
    pub converter: Converter,
    pub last_uses: LastUses,
    pub limits: Limits,
    pub mailer: Mailer,
    pub outbound: Outbound,
    pub presence: Arc<Presence>,
    pub studio: Arc<Studio>,
    pub tallies: Tallies,
    pub wakes: Wakes,
    /// Every address that the server hands out comes from this one.
    pub public_url: Url,
    pub weather_url: Url,
    pub trusted_proxies: Vec<ipnet::IpNet>,
    /// Origins beside its own and loopback whose pages may call MCP.
    pub allowed_origins: Vec<String>,
    /// Ends held requests and background work when the server stops.
    pub stopping: CancellationToken,
}

impl Services {
    /// Reads within a scope.
    pub async fn read<T: Send + 'static>(
        &self,
        scope: &Scope,
        work: impl FnOnce(Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let scope = scope.clone();
        self.db.read(move |tx| work(tx.within(&scope))).await
    }

    /// Writes within a scope, outside any operation.
    pub async fn write<T: Send + 'static>(
        &self,
        scope: &Scope,
        work: impl FnOnce(Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let scope = scope.clone();
        self.db.write(move |tx| work(tx.within(&scope))).await
    }

    /// The public address of a path such as `mcp`.
    pub fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.public_url.as_str().trim_end_matches('/'))
    }
}
