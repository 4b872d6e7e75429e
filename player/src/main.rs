//! `placard-player`: drives one screen, from a server or from local files.
//!
//! Several threads share the work. The main one ([`app`]) decides what is due ([`playback`]) and draws it ([`output`]).
//! The [`studio`] composes scenes. The [`link`] talks to the server and fills the [`store`]. Each video has a thread
//! that decodes it, and the [`speaker`] mixes sound.

mod app;
mod clock;
mod link;
mod local;
mod memory;
mod options;
mod output;
mod playback;
mod show;
mod signals;
mod speaker;
mod store;
mod studio;

use std::{io::IsTerminal, process::ExitCode, sync::Arc};

use anyhow::Context;
use tokio::sync::watch;
use tracing_subscriber::EnvFilter;
use winit::event_loop::{DeviceEvents, EventLoop};

use crate::{
    app::{App, Remote},
    clock::{Clock, Timestamps},
    options::Options,
    show::Show,
    store::Store,
    studio::{Card, Studio},
};

fn main() -> ExitCode {
    memory::tune();
    let options = placard_options::parse();
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "warn,placard_player=info".into());
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    log.with_ansi(std::io::stderr().is_terminal()).init();
    match run(options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("placard-player: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> anyhow::Result<()> {
    let (show, clock, server) = match (&options.path, &options.server) {
        (Some(path), _) => {
            let clock = Clock::start(Timestamps::default());
            (local::show(path, options.seconds, clock.now().wall_ms)?, clock, None)
        }
        (None, Some(server)) => {
            let store = Arc::new(Store::open(&options.state_folder()?, options.cache_mb.saturating_mul(1 << 20))?);
            let show = store
                .saved()
                .map_or_else(|| Card::connecting(server).into(), |saved| Show::of_edition(&saved, &store.blobs));
            let clock = Clock::start(store.saved_time());
            if clock.now().is_wrong {
                tracing::warn!("this machine's clock is behind, so time goes on from when it was last saved");
            }
            (show, clock, Some((server, store)))
        }
        (None, None) => anyhow::bail!("name a server with --server URL, or a file or folder to play; --help says more"),
    };
    let events = EventLoop::with_user_event().build();
    let events = events.context("there is no screen to draw on; set DISPLAY for X, or WAYLAND_DISPLAY")?;
    events.listen_device_events(DeviceEvents::Never);
    let (remote, (status, watched)) = (Remote::new(events.create_proxy()), watch::channel(Default::default()));
    let studio = Studio::start(server.as_ref().map(|(_, store)| store.clone()), remote.clone())?;
    if let Some((server, store)) = server {
        link::start(server, options.name.clone(), store, clock.clone(), remote.clone(), watched)?;
    }
    signals::watch(remote.clone())?;
    let mut app = App::new(options, show, clock, studio, status, remote);
    events.run_app(&mut app)?;
    app.finish()
}
