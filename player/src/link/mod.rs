//! The thread that talks to the server: check-ins, downloads and captures, none of which waits for another.

mod backoff;
mod captures;
mod checkins;
mod client;
mod commands;
mod downloads;

use std::{sync::Arc, thread, time::Duration};

use client::Client;
use commands::Commands;
use tokio::sync::watch;
use url::Url;

use crate::{
    app::{Remote, Status},
    store::{Edition, Store},
};

/// What the link's tasks share. A check-in is sent afresh when anything that it reports changes.
struct Link {
    client: Client,
    store: Arc<Store>,
    remote: Remote,
    screen: watch::Receiver<Status>,
    /// The program to have files for, if the screen has one.
    edition: watch::Sender<Option<Arc<Edition>>>,
    commands: watch::Sender<Commands>,
    download_faults: watch::Sender<Vec<String>>,
}

/// Starts the thread.
pub fn start(
    server: &Url,
    name: Option<String>,
    store: Arc<Store>,
    remote: Remote,
    screen: watch::Receiver<Status>,
) -> anyhow::Result<()> {
    let link = Arc::new(Link {
        client: Client::new(server, store.secret())?,
        edition: watch::Sender::new(store.saved()),
        commands: Default::default(),
        download_faults: Default::default(),
        store,
        remote,
        screen,
    });
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .enable_time()
        .thread_name("link-work")
        .max_blocking_threads(4)
        .thread_keep_alive(Duration::from_secs(2))
        .build()?;
    thread::Builder::new().name("link".into()).spawn(move || {
        runtime
            .block_on(async { tokio::join!(checkins::run(&link, name), downloads::run(&link), captures::run(&link)) })
    })?;
    Ok(())
}

/// Runs slow work where it holds up no check-in.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
