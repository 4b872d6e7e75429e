//! The thread that talks to the server: check-ins, downloads, saves and captures, none of which waits for another.

mod backoff;
mod captures;
mod checkins;
mod client;
mod commands;
mod downloads;
mod plan;
mod saving;
mod tls;

use std::{sync::Arc, thread, time::Duration};

use client::Client;
use commands::Commands;
use tokio::sync::{Notify, watch};
use url::Url;

use crate::{
    app::{Event, Remote, Status},
    clock::Clock,
    store::{Edition, Store},
};

/// What the link's tasks share. A check-in is sent afresh when anything that it reports changes.
struct Link {
    client: Client,
    store: Arc<Store>,
    clock: Clock,
    /// Signalled when the time is worth saving.
    time_news: Notify,
    remote: Remote,
    screen: watch::Receiver<Status>,
    /// The program to save and to have files for, if the screen has one.
    edition: watch::Sender<Option<Arc<Edition>>>,
    commands: watch::Sender<Commands>,
    download_faults: watch::Sender<Vec<String>>,
    saving_faults: watch::Sender<Vec<String>>,
}

impl Link {
    /// Replaces an edition with more that is known of it, unless another has come meanwhile.
    fn amend(&self, edition: &Arc<Edition>, amended: Edition) {
        self.edition.send_if_modified(|known| {
            let current = known.as_mut().filter(|known| Arc::ptr_eq(known, edition));
            current.map(|current| *current = amended.into()).is_some()
        });
    }

    fn clock_was_set(&self) {
        self.remote.send(Event::ClockSet);
        self.time_news.notify_one();
    }
}

/// Starts the thread.
pub fn start(
    server: &Url,
    name: Option<String>,
    store: Arc<Store>,
    clock: Clock,
    remote: Remote,
    screen: watch::Receiver<Status>,
) -> anyhow::Result<()> {
    let link = Arc::new(Link {
        client: Client::new(server, store.secret(), &clock)?,
        edition: watch::Sender::new(store.saved()),
        commands: Default::default(),
        download_faults: Default::default(),
        saving_faults: Default::default(),
        time_news: Notify::new(),
        store,
        clock,
        remote,
        screen,
    });
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .enable_time()
        .thread_name("link-work")
        .max_blocking_threads(8)
        .thread_keep_alive(Duration::from_secs(2))
        .build()?;
    thread::Builder::new().name("link".into()).spawn(move || {
        runtime.block_on(async {
            tokio::join!(checkins::run(&link, name), downloads::run(&link), saving::run(&link), captures::run(&link))
        })
    })?;
    Ok(())
}

/// Replaces some faults, and logs those that are new.
fn report(known: &watch::Sender<Vec<String>>, faults: Vec<String>) {
    known.send_if_modified(|known| {
        faults.iter().filter(|fault| !known.contains(fault)).for_each(|fault| tracing::warn!("{fault}"));
        std::mem::replace(known, faults) != *known
    });
}

/// Runs slow work where it holds up no check-in.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
