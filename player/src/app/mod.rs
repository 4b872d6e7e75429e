//! The main thread: it sleeps until an event or a deadline, then lets playback take a step and draws the result.

mod messages;
mod pointer;

use std::{io::Write, sync::atomic::Ordering::Relaxed};

use messages::Wanted;
pub use messages::{Captured, Event, FrameCounts, Outlets, Remote, Status};
use placard_program::checkin::Trouble;
use placard_render::{Frame, cpu};
use pointer::{Contact, Pointer};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow},
    window::WindowId,
};

use crate::{
    clock::Clock,
    device::Wish,
    fault::Fault,
    options::Options,
    output::{Outcome, Output},
    playback::{Playback, Projector},
    show::Show,
    speaker::Speaker,
    studio::Studio,
};

/// How long a capture waits for the screen to come to rest, before it takes whatever is there.
const CAPTURE_PATIENCE_MS: f64 = 20_000.0;

/// The state of the main thread.
pub struct App {
    options: Options,
    clock: Clock,
    playback: Playback,
    studio: Studio,
    speaker: Speaker,
    sound_faults: Vec<String>,
    outlets: Outlets,
    /// How often the screen has been told to go off or on.
    switches: u32,
    output: Option<Output>,
    pointer: Pointer,
    /// The steady time before which no frame is drawn, whatever happens.
    next_frame_ms: f64,
    /// Those who wait for a capture, each with the steady time at which its patience ends.
    captures: Vec<(f64, Wanted)>,
    ending: anyhow::Result<()>,
}

impl App {
    /// An app that will open its window when the event loop starts. The screen may have been switched off before.
    pub fn new(
        options: Options,
        show: Show,
        off_since_ms: Option<i64>,
        clock: Clock,
        studio: Studio,
        outlets: Outlets,
        remote: Remote,
    ) -> Self {
        let speaker = Speaker::new(clock.instant(0.0), remote.clone());
        let mut playback = Playback::new(show, Projector::new(move || remote.send(Event::Decoded)));
        playback.switch(off_since_ms);
        Self {
            speaker,
            playback,
            options,
            clock,
            studio,
            sound_faults: Vec::new(),
            outlets,
            switches: 0,
            output: None,
            pointer: Pointer::default(),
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
        let now = self.clock.now();
        self.playback.advance(now, size).order.into_iter().for_each(|order| self.studio.order(order, now.wall_ms));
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
        step.order.into_iter().for_each(|order| self.studio.order(order, now.wall_ms));

        let lighting = self.playback.lighting();
        if let Some(panel) = &mut self.outlets.panel {
            panel.set(Wish {
                is_on: lighting.reason.is_none(),
                is_emergency: lighting.is_emergency,
                commands: self.switches,
            });
        }

        let bare = step.notice.as_ref().and_then(|_| step.frame.clone());
        let over = step.notice.into_iter().flat_map(|notice| notice.quads);
        let frame = step.frame.map(|frame| Frame { quads: frame.quads.into_iter().chain(over).collect(), ..frame });
        let (mut wake_ms, mut is_shown) = (step.wake_ms, true);
        if let Some(Outcome::Retry(pause_ms)) = frame.map(|frame| output.present(frame, rotation)) {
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
        for (_, wanted) in self.captures.extract_if(.., |(until_ms, _)| is_at_rest || *until_ms <= now.steady_ms) {
            let bare = bare.as_ref().filter(|_| !wanted.with_notice);
            let picture = bare.map_or_else(|| output.capture(), |bare| Ok(cpu::draw(bare)));
            drop(wanted.reply.send(picture.map(|picture| Captured { picture, showing: showing.clone() })));
        }
        if let Some(plays) = &self.outlets.plays {
            plays.observe(self.playback.sightings(now.steady_ms), self.playback.misses(), is_shown);
        }
        self.outlets.frames.presented.store(output.frames(), Relaxed);
        self.outlets.frames.dropped.store(self.playback.projector.dropped(), Relaxed);
        let faults = (self.playback.faults().into_iter().map(|fault| Fault::new(Trouble::Playback, fault)))
            .chain(output.fault().map(|fault| Fault::new(Trouble::Device, fault)))
            .chain(self.sound_faults.iter().map(|fault| Fault::new(Trouble::Device, fault.clone()).unseen()))
            .collect();
        let (off_by, lapsed_off_ms) = (lighting.off_by(), self.playback.lapsed_off_ms());
        let (renderer, video_decoder) = (output.renderer_name(), self.playback.projector.decoder());
        let (adapter, proven) = (output.adapter(), self.playback.proven());
        let status = Status { size, renderer, adapter, video_decoder, showing, proven, faults, off_by, lapsed_off_ms };
        self.outlets.status.send_if_modified(|known| std::mem::replace(known, status) != *known);

        let pointer_ms = self.pointer.moves_until_ms(now.steady_ms).filter(|_| self.playback.has_taps());
        output.show_pointer(pointer_ms.is_some() || self.options.windowed.is_some());

        let wakes = wake_ms.into_iter().chain(pointer_ms).chain(self.captures.iter().map(|(until_ms, _)| *until_ms));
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
            Event::Capture(wanted) => self.captures.push((steady_ms + CAPTURE_PATIENCE_MS, wanted)),
            Event::Notice(notice, length_ms, receipt) => self.playback.notices.post(notice, length_ms, receipt),
            Event::Switch(off_since_ms) => {
                self.playback.switch(off_since_ms);
                self.switches += 1;
            }
            Event::Decoded | Event::ClockSet => {}
            Event::SoundFaults(faults) => self.sound_faults = faults,
            Event::Quit => events.exit(),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let (Some(output), now) = (&mut self.output, self.clock.now()) else { return };
        let rotation = self.playback.rotation().unwrap_or(self.options.rotate);
        match self.pointer.follow(&event, now.steady_ms) {
            Some(Contact::Down(point)) => self.playback.touch(Some(rotation.upright(point, output.size())), now),
            Some(Contact::Other) => self.playback.touch(None, now),
            None => {}
        }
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
        self.outlets.plays.iter().for_each(|plays| plays.observe(Vec::new(), Vec::new(), false));
        // A GPU's surface must end before the connection to the display does.
        if let Some(presented) = self.output.take().map(|output| output.frames()) {
            let dropped = self.playback.projector.dropped();
            // A closed pipe is no reason to fail.
            drop(writeln!(std::io::stdout(), "Frames: {presented} presented, {dropped} dropped"));
        }
    }
}
