//! The main thread: it sleeps until an event or a deadline, then lets playback take a step and draws the result.

use std::io::Write;

use anyhow::Context;
use placard_program::{BlobHash, checkin::Showing};
use placard_render::{Bitmap, Composed};
use placard_scene::Size;
use tokio::sync::{oneshot, watch};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy},
    window::WindowId,
};

use crate::{
    clock::Clock,
    options::Options,
    output::{Outcome, Output},
    playback::{Playback, Projector},
    show::Show,
    speaker::Speaker,
    studio::{Failure, Studio},
};

/// How long a capture waits for the screen to come to rest, before it takes whatever is there.
const CAPTURE_PATIENCE_MS: f64 = 20_000.0;

/// What other threads tell the main one.
pub enum Event {
    /// Play this from now on.
    Play(Box<Show>),
    /// The studio has finished its order.
    Composed(Result<Composed, Failure>),
    /// The cache has gained a file.
    FileArrived(BlobHash),
    /// The wall clock has been set.
    ClockSet,
    /// The server is lost, and last answered at this wall time. With none, it is back.
    Unconfirmed(Option<i64>),
    /// Compose and draw everything again.
    Redraw,
    /// Capture the screen once it is at rest.
    Capture(oneshot::Sender<anyhow::Result<Captured>>),
    /// A video has a picture that was waited for.
    Decoded,
    /// This is all that is wrong with the sound.
    SoundFaults(Vec<String>),
    /// End the process.
    Quit,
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
    pub faults: Vec<String>,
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
    pub async fn capture(&self) -> anyhow::Result<Captured> {
        let (reply, captured) = oneshot::channel();
        self.send(Event::Capture(reply));
        captured.await.context("the player is closing")?
    }
}

/// The state of the main thread.
pub struct App {
    options: Options,
    clock: Clock,
    playback: Playback,
    studio: Studio,
    speaker: Speaker,
    sound_faults: Vec<String>,
    status: watch::Sender<Status>,
    output: Option<Output>,
    /// The steady time before which no frame is drawn, whatever happens.
    next_frame_ms: f64,
    /// Those who wait for a capture, each with the steady time at which its patience ends.
    captures: Vec<(f64, oneshot::Sender<anyhow::Result<Captured>>)>,
    ending: anyhow::Result<()>,
}

impl App {
    /// An app that will open its window when the event loop starts.
    pub fn new(
        options: Options,
        show: Show,
        clock: Clock,
        studio: Studio,
        status: watch::Sender<Status>,
        remote: Remote,
    ) -> Self {
        Self {
            speaker: Speaker::new(clock.instant(0.0), remote.clone()),
            playback: Playback::new(show, Projector::new(move || remote.send(Event::Decoded))),
            options,
            clock,
            studio,
            sound_faults: Vec::new(),
            status,
            output: None,
            next_frame_ms: 0.0,
            captures: Vec::new(),
            ending: Ok(()),
        }
    }

    /// Why the event loop ended.
    pub fn finish(self) -> anyhow::Result<()> {
        self.ending
    }

    fn open(&mut self, events: &ActiveEventLoop) -> anyhow::Result<()> {
        let mut output = Output::new(events, self.options.windowed, self.options.renderer)?;
        // The first picture is composed while the GPU starts.
        let size = self.playback.rotation().unwrap_or(self.options.rotate).apply(output.size());
        self.playback.advance(self.clock.now(), size).order.into_iter().for_each(|order| self.studio.order(order));
        output.open_renderer()?;
        self.output = Some(output);
        Ok(())
    }

    /// Does what is due, and gives the steady time at which more will be.
    fn step(&mut self) -> Option<f64> {
        let (output, now) = (self.output.as_mut()?, self.clock.now());
        if now.steady_ms < self.next_frame_ms {
            return Some(self.next_frame_ms);
        }
        let rotation = self.playback.rotation().unwrap_or(self.options.rotate);
        let size = rotation.apply(output.size());
        self.playback.projector.stretch(output.is_software());
        let step = self.playback.advance(now, size);
        self.speaker.play(step.score);
        step.order.into_iter().for_each(|order| self.studio.order(order));

        let (mut wake_ms, mut is_shown) = (step.wake_ms, true);
        if let Some(Outcome::Retry(pause_ms)) = step.frame.map(|frame| output.present(frame, rotation)) {
            self.next_frame_ms = self.clock.now().steady_ms + pause_ms;
            (wake_ms, is_shown) = (Some(self.next_frame_ms), false);
        } else if wake_ms.is_some_and(|wake_ms| wake_ms <= now.steady_ms) {
            // Counting from the last deadline keeps a late timer from slowing the rate.
            let on_beat_ms = self.next_frame_ms + output.frame_ms();
            self.next_frame_ms =
                if on_beat_ms > now.steady_ms { on_beat_ms } else { now.steady_ms + output.frame_ms() };
        }

        let showing = if is_shown { self.playback.showing() } else { None };
        let is_at_rest = is_shown && step.is_at_rest;
        for (_, reply) in self.captures.extract_if(.., |(until_ms, _)| is_at_rest || *until_ms <= now.steady_ms) {
            drop(reply.send(output.capture().map(|picture| Captured { picture, showing: showing.clone() })));
        }
        let faults =
            self.playback.faults().into_iter().chain(output.fault()).chain(self.sound_faults.clone()).collect();
        let (renderer, video_decoder) = (output.renderer_name(), self.playback.projector.decoder());
        let (adapter, proven) = (output.adapter(), self.playback.proven());
        let status = Status { size, renderer, adapter, video_decoder, showing, proven, faults };
        self.status.send_if_modified(|known| std::mem::replace(known, status) != *known);

        let wakes = wake_ms.into_iter().chain(self.captures.iter().map(|(until_ms, _)| *until_ms));
        wakes.reduce(f64::min).map(|wake_ms| wake_ms.max(self.next_frame_ms))
    }
}

impl ApplicationHandler<Event> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.output.is_none() {
            self.ending = self.open(events).inspect_err(|_| events.exit());
        }
    }

    fn user_event(&mut self, events: &ActiveEventLoop, event: Event) {
        // A transition counts as begun one frame ago, or its first frame would show no change.
        let steady_ms = self.clock.now().steady_ms - self.output.as_ref().map_or(0.0, Output::frame_ms);
        match event {
            Event::Play(show) => self.playback.play(*show, steady_ms),
            Event::Composed(result) => self.playback.deliver(result, steady_ms),
            Event::FileArrived(hash) => {
                self.playback.file_arrived(hash);
                self.speaker.retry();
            }
            Event::Unconfirmed(since_ms) => self.playback.set_unconfirmed(since_ms),
            Event::Redraw => {
                self.playback.recompose();
                self.output.iter_mut().for_each(Output::invalidate);
            }
            Event::Capture(reply) => self.captures.push((steady_ms + CAPTURE_PATIENCE_MS, reply)),
            Event::Decoded | Event::ClockSet => {}
            Event::SoundFaults(faults) => self.sound_faults = faults,
            Event::Quit => events.exit(),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(output) = &mut self.output else { return };
        match event {
            WindowEvent::Resized(_) | WindowEvent::Moved(_) => output.measure(),
            WindowEvent::RedrawRequested => output.invalidate(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let wake = self.step().map(|wake_ms| self.clock.instant(wake_ms));
        events.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A GPU's surface must end before the connection to the display does.
        if let Some(presented) = self.output.take().map(|output| output.frames()) {
            let dropped = self.playback.projector.dropped();
            // A closed pipe is no reason to fail.
            drop(writeln!(std::io::stdout(), "Frames: {presented} presented, {dropped} dropped"));
        }
    }
}
