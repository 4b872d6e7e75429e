//! The thread that switches the panel and reads its state, so that a dead bus delays no frame and no check-in.

use std::{
    convert::Infallible,
    io,
    path::{Path, PathBuf},
    str::FromStr,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
};

use placard_program::checkin::Panel;
use tokio::sync::watch;

use super::{
    connector,
    tv::{Tv, Wish},
};

/// Which CEC device to use.
#[derive(Clone, Debug, PartialEq)]
pub enum Cec {
    /// The first that has a TV on it.
    Auto,
    /// None.
    Off,
    /// This one.
    Device(PathBuf),
}

/// What the thread has found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PanelReport {
    /// What CEC or the connector says.
    pub state: Option<Panel>,
    /// Why CEC cannot be used, although there is a device or one was named.
    pub error: Option<String>,
}

/// Takes wishes.
pub struct PanelSwitch {
    wishes: Sender<Wish>,
    last: Option<Wish>,
}

struct Session {
    cec: Cec,
    fills_screen: bool,
    tv: Tv,
}

impl FromStr for Cec {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match text {
            "auto" => Self::Auto,
            "off" | "" => Self::Off,
            path => Self::Device(path.into()),
        })
    }
}

impl PanelSwitch {
    /// Starts the thread. A player in a window leaves the desktop's monitor alone, and uses CEC only if told where.
    pub fn start(cec: Cec, fills_screen: bool) -> io::Result<(Self, watch::Receiver<PanelReport>)> {
        let ((wishes, inbox), (reports, watched)) = (mpsc::channel(), watch::channel(PanelReport::default()));
        let cec = if cec == Cec::Auto && !fills_screen { Cec::Off } else { cec };
        let session = Session { cec, fills_screen, tv: Tv::default() };
        thread::Builder::new().name("panel".into()).spawn(move || session.run(&inbox, &reports))?;
        Ok((Self { wishes, last: None }, watched))
    }

    /// Passes a wish on. It costs nothing if it is the same as the last.
    pub fn set(&mut self, wish: Wish) {
        if self.last.replace(wish) != Some(wish) {
            // The picture does not need the thread.
            _ = self.wishes.send(wish);
        }
    }
}

impl Session {
    fn run(mut self, inbox: &Receiver<Wish>, reports: &watch::Sender<PanelReport>) {
        let Ok(mut wish) = inbox.recv() else { return };
        let mut is_new = true;
        loop {
            // Some cards carry no CEC while their output is off, so it is the first on and the last off.
            if wish.is_lit() && (is_new || wish.is_emergency) {
                self.switch_output(true);
            }
            let told = self.tend(wish);
            if !wish.is_lit() && is_new {
                self.switch_output(false);
            }
            let error = told.as_ref().err().map(|cause| format!("CEC cannot be used: {cause:#}"));
            let plugged = || connector::state(Path::new(connector::CONNECTORS)).filter(|_| self.fills_screen);
            let report = PanelReport { state: told.ok().flatten().or_else(plugged), error };
            reports.send_if_modified(|known| std::mem::replace(known, report) != *known);
            (wish, is_new) = match inbox.recv_timeout(self.tv.pause()) {
                Ok(next) => (inbox.try_iter().last().unwrap_or(next), true),
                Err(RecvTimeoutError::Timeout) => (wish, false),
                Err(RecvTimeoutError::Disconnected) => return,
            };
        }
    }
}

#[cfg(target_os = "linux")]
impl Session {
    /// Devices are opened afresh each time, which finds those that are plugged in later.
    fn tend(&mut self, wish: Wish) -> anyhow::Result<Option<Panel>> {
        use anyhow::Context;

        let paths = match &self.cec {
            Cec::Auto => super::cec::devices(),
            Cec::Off => Vec::new(),
            Cec::Device(path) => vec![path.clone()],
        };
        let (mut adapters, mut refusal) = (Vec::new(), None);
        for path in paths {
            match super::cec::open(&path).with_context(|| path.display().to_string()) {
                Ok(adapter) => adapters.push(adapter),
                Err(cause) => refusal = Some(cause),
            }
        }
        let state = self.tv.tend(wish, &adapters)?;
        refusal.filter(|_| adapters.is_empty()).map_or(Ok(state), Err)
    }

    fn switch_output(&self, is_on: bool) {
        if self.fills_screen
            && let Err(cause) = super::dpms::switch(is_on)
        {
            tracing::debug!("no DPMS: {cause:#}");
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Session {
    fn tend(&mut self, _: Wish) -> anyhow::Result<Option<Panel>> {
        anyhow::ensure!(!matches!(self.cec, Cec::Device(_)), "only Linux has it");
        Ok(None)
    }

    fn switch_output(&self, _: bool) {}
}
