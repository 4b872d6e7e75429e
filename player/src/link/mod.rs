//! The thread that talks to the server: check-ins, downloads, saves and captures, none of which waits for another.

mod backoff;
mod captures;
mod checkins;
mod client;
mod commands;
mod downloads;
mod faults;
mod health;
mod orders;
mod pages;
mod plan;
mod saving;
mod tls;

use std::{io, sync::Arc, thread, time::Duration};

use client::Client;
use commands::Commands;
use downloads::Fetching;
use faults::{Faults, Origin};
use orders::Means;
use placard_browser::Browser;
use tokio::sync::{Mutex, Notify, watch};
use url::Url;

use crate::{
    app::{Event, FrameCounts, Remote, Status},
    clock::Clock,
    device::{self, PanelReport, Reboot, Relaunch},
    fault::Fault,
    options::Options,
    plays::Plays,
    store::{Edition, Journal, Store},
};

/// The link's ties to the rest of the player.
pub struct Wiring {
    /// The state folder.
    pub store: Arc<Store>,
    /// The clock, which the link sets.
    pub clock: Clock,
    /// The main thread.
    pub remote: Remote,
    /// What that reports.
    pub screen: watch::Receiver<Status>,
    /// What it counts.
    pub frames: Arc<FrameCounts>,
    /// What the panel's thread reports.
    pub panel: watch::Receiver<PanelReport>,
    /// Proof of play.
    pub plays: Arc<Plays>,
}

/// What the link's tasks share. A check-in is sent afresh when anything that it reports changes.
struct Link {
    client: Client,
    browser: Browser,
    store: Arc<Store>,
    clock: Clock,
    /// Signalled when the time is worth saving.
    time_news: Notify,
    remote: Remote,
    screen: watch::Receiver<Status>,
    /// The program to save and to have files for, if the screen has one.
    edition: watch::Sender<Option<Arc<Edition>>>,
    commands: watch::Sender<Commands>,
    faults: watch::Sender<Faults>,
    fetching: parking_lot::Mutex<Fetching>,
    frames: Arc<FrameCounts>,
    panel: watch::Receiver<PanelReport>,
    plays: Arc<Plays>,
    boot_id: Option<String>,
    means: Means,
    /// Held by a command that switches the screen or ends the run, so that those take effect in their order.
    turn: Mutex<()>,
    /// Held while the cache is cleared.
    clearing: Mutex<()>,
}

impl Link {
    /// Replaces an edition with more that is known of it, unless another has come meanwhile.
    fn amend(&self, edition: &Arc<Edition>, amended: Edition) {
        self.edition.send_if_modified(|known| {
            let current = known.as_mut().filter(|known| Arc::ptr_eq(known, edition));
            current.map(|current| *current = amended.into()).is_some()
        });
    }

    /// Replaces one origin's faults.
    fn report(&self, origin: Origin, faults: Vec<Fault>) {
        self.faults.send_if_modified(|known| known.replace(origin, faults, self.clock.now().wall_ms));
    }

    /// Adds to the recent errors one that keeps nothing off the screen.
    fn note(&self, fault: Fault) {
        self.faults.send_modify(|known| known.note(fault, self.clock.now().wall_ms));
    }

    async fn amend_journal(&self, change: impl FnOnce(&mut Journal) + Send + 'static) -> io::Result<()> {
        let store = self.store.clone();
        aside(move || store.amend_journal(change)).await
    }

    fn clock_was_set(&self) {
        self.remote.send(Event::ClockSet);
        self.time_news.notify_one();
    }
}

/// Starts the thread.
pub fn start(server: &Url, options: &Options, wiring: Wiring) -> anyhow::Result<()> {
    let Wiring { store, clock, remote, screen, frames, panel, plays } = wiring;
    let client = Client::new(server, store.secret(), &clock)?;
    let (name, reboot_command, relaunch) = (options.name.clone(), options.reboot_command.clone(), Relaunch::find());
    let browser = Browser { chromium: options.chromium.clone(), time: Duration::from_secs(Browser::SECONDS) };
    // On the link's own thread, since the first picture must not wait for a write or for systemd.
    let begin = move || {
        let (boot_id, mut result) = (device::boot_id(), None);
        if let Err(cause) = store.amend_journal(|journal| result = journal.arrive(boot_id.as_deref())) {
            tracing::warn!("the start of this run cannot be saved: {cause}");
        }
        // This takes in the counts of earlier runs, for the first check-in. A failure is told when it is tried again.
        drop(plays.save());
        Arc::new(Link {
            client,
            browser,
            edition: watch::Sender::new(store.saved()),
            commands: watch::Sender::new(Commands::after(store.journal().results, result)),
            faults: Default::default(),
            fetching: Default::default(),
            means: Means { relaunch, reboot: Reboot::find(&reboot_command) },
            turn: Mutex::default(),
            clearing: Mutex::default(),
            time_news: Notify::new(),
            store,
            clock,
            remote,
            screen,
            frames,
            panel,
            plays,
            boot_id,
        })
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .enable_time()
        .thread_name("link-work")
        .max_blocking_threads(8)
        .thread_keep_alive(Duration::from_secs(2))
        .build()?;
    thread::Builder::new().name("link".into()).spawn(move || {
        let link = begin();
        runtime.block_on(async {
            tokio::join!(
                checkins::run(&link, name),
                downloads::run(&link),
                saving::run(&link),
                pages::run(&link),
                captures::run(&link),
                health::run(&link)
            )
        })
    })?;
    Ok(())
}

/// Runs slow work where it holds up no check-in.
async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
