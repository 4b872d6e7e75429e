//! `placard-player`: drives one screen, from a server or from local files.
//!
//! Several threads share the work. The main one ([`app`]) decides what is due ([`playback`]) and draws it ([`output`]).
//! The [`studio`] composes scenes. The [`link`] talks to the server and fills the [`store`]. Each video has a thread
//! that decodes it, the [`speaker`] mixes sound, and one in [`device`] switches the panel.

mod app;
mod clock;
mod device;
mod fault;
mod link;
mod local;
mod memory;
mod options;
mod output;
mod playback;
mod plays;
mod show;
mod signals;
mod speaker;
mod store;
mod studio;

use std::{io::IsTerminal, process::ExitCode, sync::Arc};

use anyhow::Context;
use placard_program::checkin::Ending;
use tokio::sync::watch;
use tracing_subscriber::EnvFilter;
use winit::event_loop::{DeviceEvents, EventLoop};

use crate::{
    app::{App, Outlets, Remote},
    clock::{Clock, Timestamps},
    device::PanelSwitch,
    link::Wiring,
    options::Options,
    plays::Plays,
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
    let (mut outlets, mut kept) = (Outlets { status, frames: Arc::default(), plays: None, panel: None }, None);
    if let Some((server, store)) = server {
        let (switch, panel) = PanelSwitch::start(options.cec.clone(), options.windowed.is_none())?;
        let (plays, frames) = (Arc::new(Plays::new(store.clone(), clock.clone())), outlets.frames.clone());
        (outlets.plays, outlets.panel, kept) =
            (Some(plays.clone()), Some(switch), Some((store.clone(), plays.clone())));
        let (clock, remote) = (clock.clone(), remote.clone());
        link::start(server, &options, Wiring { store, clock, remote, screen: watched, frames, panel, plays })?;
    }
    signals::watch(remote.clone())?;
    let off_since_ms = kept.as_ref().and_then(|(store, _)| store.journal().off_since_ms);
    let mut app = App::new(options, show, off_since_ms, clock, studio, outlets, remote);
    events.run_app(&mut app)?;
    app.finish()?;
    if let Some((store, plays)) = kept {
        // During a reboot it has said already why it ends.
        let noted = store.amend_journal(|journal| _ = journal.ending.get_or_insert(Ending::Stopped));
        if let Err(cause) = plays.save().and(noted) {
            tracing::warn!("the end of this run cannot be saved: {cause}");
        }
    }
    Ok(())
}
