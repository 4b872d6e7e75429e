//! What passes between the main thread and the others.

use std::sync::{Arc, atomic::AtomicU64};

use anyhow::Context;
use placard_program::{
    BlobHash,
    checkin::{OffBy, Showing},
};
use placard_render::{Bitmap, Composed};
use placard_scene::Size;
use tokio::sync::{oneshot, watch};
use winit::event_loop::EventLoopProxy;

use crate::{
    device::PanelSwitch,
    fault::Fault,
    playback::Receipt,
    plays::Plays,
    show::Show,
    studio::{Failure, Notice},
};

/// What other threads tell the main one.
pub enum Event {
    /// Play this from now on.
    Play(Box<Show>),
    /// The studio has finished its order.
    Composed(Result<Composed, Failure>),
    /// The cache has gained a file, or a web page has a new snapshot.
    FileArrived(BlobHash),
    /// The wall clock has been set.
    ClockSet,
    /// The server is lost, and last answered at this wall time. With none, it is back.
    Unconfirmed(Option<i64>),
    /// Compose and draw everything again.
    Redraw,
    /// Capture the screen once it is at rest.
    Capture(Wanted),
    /// Put this over the picture for so many milliseconds.
    Notice(Notice, f64, Receipt),
    /// The screen has been told to go off at this wall time. With none, to come on.
    Switch(Option<i64>),
    /// A video has a picture that was waited for.
    Decoded,
    /// This is all that is wrong with the sound.
    SoundFaults(Vec<String>),
    /// End the process.
    Quit,
}

/// Asks for a capture.
pub struct Wanted {
    /// Whether it is to show a notice that lies over the picture.
    pub with_notice: bool,
    /// Where it goes.
    pub reply: oneshot::Sender<anyhow::Result<Captured>>,
}

/// What was presented.
pub struct Captured {
    /// The picture, upright.
    pub picture: Bitmap,
    /// The server's content in it.
    pub showing: Option<Showing>,
}

/// What the main thread tells the link. The size is empty until there is a window.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// The picture's size, after rotation.
    pub size: Size,
    /// `gpu` or `cpu`.
    pub renderer: &'static str,
    /// The graphics adapter.
    pub adapter: Option<String>,
    /// What has decoded the latest video.
    pub video_decoder: Option<&'static str>,
    /// The server's content on screen.
    pub showing: Option<Showing>,
    /// The latest revision of which an everyday level has been on air.
    pub proven: Option<String>,
    /// What is going wrong.
    pub faults: Vec<Fault>,
    /// Why the screen is switched off, if it is.
    pub off_by: Option<OffBy>,
    /// The wall time of the last `screen_off` that an opening time has ended.
    pub lapsed_off_ms: Option<i64>,
}

/// Counts of frames. They are not part of [`Status`], since a change of that wakes the link.
#[derive(Default)]
pub struct FrameCounts {
    /// Those that reached the window.
    pub presented: AtomicU64,
    /// Those of videos that were due and never shown.
    pub dropped: AtomicU64,
}

/// Where the main thread tells what it does. A player with no server counts no plays and leaves the panel alone.
pub struct Outlets {
    /// For the link to report.
    pub status: watch::Sender<Status>,
    /// For the same, when it next does.
    pub frames: Arc<FrameCounts>,
    /// Proof of play.
    pub plays: Option<Arc<Plays>>,
    /// The panel's power.
    pub panel: Option<PanelSwitch>,
}

/// Reaches the main thread from any other.
#[derive(Clone)]
pub struct Remote(EventLoopProxy<Event>);

impl Remote {
    /// Wraps the event loop's proxy.
    pub fn new(proxy: EventLoopProxy<Event>) -> Self {
        Self(proxy)
    }

    /// Sends an event. Once the window has closed the process is ending, and nobody needs it.
    pub fn send(&self, event: Event) {
        drop(self.0.send_event(event));
    }

    /// The screen, once it is at rest.
    pub async fn capture(&self, with_notice: bool) -> anyhow::Result<Captured> {
        let (reply, captured) = oneshot::channel();
        self.send(Event::Capture(Wanted { with_notice, reply }));
        captured.await.context("the player is closing")?
    }
}
