//! A real server on a loopback port, with a data folder and a clock of its own.

use std::{
    fs,
    ops::Deref,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Parser;
use placard::{Clock, Server, Settings};
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::api::Api;

/// How long a test waits for something that must happen.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// It stands for its owner's [`Api`], so `app.get("/v1/me")` is the owner's request.
pub struct TestApp {
    pub owner: Api,
    /// The owner of a second organization on the same server.
    pub neighbour: Api,
    pub clock: Clock,
    settings: Settings,
    stop: CancellationToken,
    serving: JoinHandle<anyhow::Result<()>>,
    folder: TempDir,
}

impl TestApp {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    /// Starts with these options of `placard serve`.
    pub async fn with(options: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let mut settings = Settings::parse_from([&["serve", "--listen", "127.0.0.1:0"], options].concat());
        settings.intake_program = Some(env!("CARGO_BIN_EXE_placard").into());
        settings.data = Some(folder.path().join("data"));
        Self::open(settings, Clock::default(), folder).await
    }

    async fn open(settings: Settings, clock: Clock, folder: TempDir) -> Self {
        let server = Server::open(&settings, clock.clone()).await.unwrap();
        let neighbour_key = folder.path().join("neighbour.key");
        if !neighbour_key.exists() {
            server.create_organization("Next door", neighbour_key.clone()).await.unwrap();
        }
        let url = format!("http://{}", server.address());
        let api = |key_file: &Path| Api::new(&url, fs::read_to_string(key_file).unwrap().trim());
        let (owner, neighbour, stop) = (api(&server.owner_key_file()), api(&neighbour_key), CancellationToken::new());
        let serving = tokio::spawn(server.run(stop.clone().cancelled_owned()));
        Self { owner, neighbour, clock, settings, stop, serving, folder }
    }

    /// Stops the server and starts another on the same data. It has a new port.
    pub async fn restart(self) -> Self {
        self.restart_after(Duration::ZERO).await
    }

    /// The same, with this much time in between.
    pub async fn restart_after(self, pause: Duration) -> Self {
        self.stop.cancel();
        self.serving.await.unwrap().unwrap();
        self.clock.advance(pause);
        Self::open(self.settings, self.clock, self.folder).await
    }

    pub fn data(&self) -> PathBuf {
        self.settings.data.clone().unwrap()
    }

    /// Every file in the data folder.
    pub fn files(&self) -> Vec<PathBuf> {
        let (mut folders, mut files) = (vec![self.data()], Vec::new());
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_dir() { folders.push(path) } else { files.push(path) }
            }
        }
        files.sort();
        files
    }
}

impl Deref for TestApp {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.owner
    }
}

/// Asks again and again until there is an answer.
pub async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let asking = async {
        loop {
            match look().await {
                Some(found) => return found,
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    };
    tokio::time::timeout(PATIENCE, asking).await.unwrap_or_else(|_| panic!("waited in vain for {what}"))
}
