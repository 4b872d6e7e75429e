//! The thread that plays sound. It starts with the first sound, and holds a device only while there is some.

mod device;
mod tape;

use std::{
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use device::Device;
use placard_media::{
    sound::{Mixer, Voice},
    video::VideoError,
};

use crate::app::{Event, Remote};

/// How often more sound is mixed.
const BEAT: Duration = Duration::from_millis(60);
/// How long a silent device stays open. A TV takes a second to find the sound on its cable again.
const LINGER: Duration = Duration::from_secs(30);
/// How soon a device that was absent or lost is looked for again.
const RETRY: Duration = Duration::from_secs(5);

/// All that is to be heard, on the steady clock.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Score {
    /// The sounds that are on, or about to be.
    pub voices: Vec<Voice>,
    /// From 0 to 1.
    pub volume: f32,
}

/// Takes scores.
pub struct Speaker {
    score: Score,
    orders: Sender<Score>,
    /// What the thread will need, until it has been started.
    unstarted: Option<Session>,
}

struct Session {
    orders: Receiver<Score>,
    epoch: Instant,
    remote: Remote,
}

impl Speaker {
    /// A speaker whose steady clock began at `epoch`. It tells of unplayable files with [`Event::SoundFaults`].
    pub fn new(epoch: Instant, remote: Remote) -> Self {
        let (orders, inbox) = mpsc::channel();
        Self { score: Score::default(), orders, unstarted: Some(Session { orders: inbox, epoch, remote }) }
    }

    /// Plays this from now on. It costs nothing if the score is the same.
    pub fn play(&mut self, score: Score) {
        if self.score != score {
            self.score = score;
            self.retry();
        }
    }

    /// Has the files that could not be played tried again.
    pub fn retry(&mut self) {
        if let Some(session) = self.unstarted.take_if(|_| !self.score.voices.is_empty())
            && let Err(cause) = thread::Builder::new().name("sound".into()).spawn(|| session.run())
        {
            tracing::warn!("playing without sound: {cause}");
        }
        if self.unstarted.is_none() {
            // The picture does not need the thread.
            drop(self.orders.send(self.score.clone()));
        }
    }
}

impl Session {
    fn run(self) {
        let (mut score, mut playing) = (Score::default(), None::<(Device, Mixer)>);
        let (mut heard, mut may_open, mut was_absent) = (Instant::now(), Instant::now(), false);
        let mut faults = Vec::new();
        loop {
            let idle = if score.voices.is_empty() { Duration::MAX } else { RETRY };
            match self.orders.recv_timeout(if playing.is_some() { BEAT } else { idle }) {
                Ok(order) => {
                    let was_silent = score.voices.is_empty();
                    score = self.orders.try_iter().last().unwrap_or(order);
                    if let Some((device, mixer)) = &mut playing {
                        mixer.set(&score.voices);
                        if was_silent {
                            device.discard();
                        }
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if !score.voices.is_empty() {
                heard = Instant::now();
            }
            playing.take_if(|(device, _)| device.is_lost() || heard.elapsed() > LINGER);
            if playing.is_none() && !score.voices.is_empty() && Instant::now() >= may_open {
                may_open = Instant::now() + RETRY;
                playing = self.open(&score, &mut was_absent);
            }
            let Some((device, mixer)) = &mut playing else { continue };
            device.feed(|first, samples| mixer.fill(first, score.volume, samples));
            self.report(mixer, &mut faults);
        }
    }

    fn open(&self, score: &Score, was_absent: &mut bool) -> Option<(Device, Mixer)> {
        let device = Device::open(self.epoch);
        // Said once, so that a screen with no speakers does not fill the log.
        match (&device, std::mem::replace(was_absent, device.is_err())) {
            (Ok(device), _) => tracing::debug!("playing sound at {} Hz", device.rate()),
            (Err(cause), false) => tracing::info!("playing without sound: {cause:#}"),
            (Err(_), true) => {}
        }
        let mut mixer = Mixer::new(device.as_ref().ok()?.rate());
        mixer.set(&score.voices);
        Some((device.ok()?, mixer))
    }

    fn report(&self, mixer: &Mixer, known: &mut Vec<String>) {
        // A file that is not there is on its way, and the link tells of that.
        let faults = mixer.faults().filter(|cause| !matches!(cause, VideoError::Unreadable(_)));
        let faults: Vec<_> = faults.map(|cause| format!("A sound cannot be played: {cause}")).collect();
        if faults != *known {
            faults.iter().for_each(|fault| tracing::warn!("{fault}"));
            self.remote.send(Event::SoundFaults(faults.clone()));
            *known = faults;
        }
    }
}
