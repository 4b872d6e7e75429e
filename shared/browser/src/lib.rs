//! Takes snapshots of web pages with Chromium, for the server and for native players.
//!
//! Each snapshot has a browser and a profile of its own. The browser's only way out is a proxy in this process, which
//! connects to no address that the caller's gate has not given.

mod page;
mod process;
mod proxy;
mod session;

use std::{
    collections::BTreeMap,
    env,
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow};
use placard_program::PageView;
pub use process::is_sandboxed;
use tokio::time::timeout;

use crate::{process::Process, proxy::Proxy, session::Session};

const NAMES: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/// Request headers by name.
pub type Headers = BTreeMap<String, String>;

/// How snapshots are taken.
#[derive(Clone, Debug)]
pub struct Browser {
    /// The program. Left out, it is looked for on `PATH` each time, so that installing it needs no restart.
    pub chromium: Option<PathBuf>,
    /// The longest that one snapshot may take.
    pub time: Duration,
}

impl Browser {
    /// The usual limit for one snapshot.
    pub const SECONDS: u64 = 90;

    /// Chromium's program, or else what to install.
    pub fn find(&self) -> anyhow::Result<PathBuf> {
        let on_path = |name: &Path| {
            let folders = env::var_os("PATH").unwrap_or_default();
            env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_absolute() && path.is_file())
        };
        let advice = "Install it (on Debian: apt install chromium), or name its program with --chromium.";
        match &self.chromium {
            Some(named) => (named.canonicalize().ok().filter(|path| path.is_file()))
                .and(std::path::absolute(named).ok())
                .or_else(|| on_path(named))
                .with_context(|| format!("Web pages need Chromium, and {} does not exist. {advice}", named.display())),
            None => (NAMES.iter().find_map(|name| on_path(name.as_ref())))
                .with_context(|| format!("Web pages need Chromium, which is not installed. {advice}")),
        }
    }

    /// A page as a PNG. `headers` go to its own origin only. `gate` turns a host and port into the addresses that may be
    /// used for them, or says why there are none. An error is a whole sentence, and holds no header.
    ///
    /// Dropping the future ends the browser.
    pub async fn snapshot<F>(
        &self,
        view: &PageView,
        headers: &Headers,
        gate: impl Fn(String, u16) -> F,
    ) -> anyhow::Result<Vec<u8>>
    where
        F: Future<Output = Result<Vec<SocketAddr>, String>>,
    {
        let url = url::Url::parse(&view.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.context("Only http and https addresses are shown.")?;
        let proxy = Proxy::bind().await.map_err(|cause| anyhow!("The browser's proxy cannot start: {cause}."))?;
        let (process, pipes) = Process::start(&self.find()?)?;
        let mut session = Session::new(pipes, url.origin(), headers);
        let outcome = tokio::select! {
            outcome = timeout(self.time, page::shoot(&mut session, view, &proxy)) => outcome,
            failure = proxy.serve(gate) => Ok(Err(failure)),
        };
        let outcome = match outcome {
            Err(_) => Err(anyhow!("The page took longer than the limit of {} seconds.", self.time.as_secs())),
            Ok(Err(_)) if !session.has_answered => Err(process.why_it_did_not_start()),
            Ok(outcome) => outcome,
        };
        process.end().await;
        outcome
    }
}
