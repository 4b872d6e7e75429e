//! The loop of held check-ins, and what their answers set in motion.

use std::{
    io::Write,
    sync::Arc,
    time::{Duration, Instant},
};

use placard_program::{
    Program,
    checkin::{Answer, Capabilities, CheckIn, Command, CommandKind, PROTOCOL, Pairing, Power, ScreenKind, Trouble},
};
use placard_scene::widgets::WIDGET_TYPES;
use tokio::time::{sleep, sleep_until};

use super::{
    Link,
    backoff::Backoff,
    client::Refusal,
    health::{self, Gauges},
    orders,
};
use crate::{app::Event, fault::Fault, show::Show, store::Edition, studio::Card};

/// A whole fleet is back this soon after its server is.
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// The least time between two check-ins that say the same, should something answer them without holding them.
const REPEAT: Duration = Duration::from_secs(1);
/// A check-in is not dropped sooner, or the next could overtake it and leave the server with the older report.
const HEAD_START: Duration = Duration::from_millis(50);
/// On connecting, at most this many answers are asked for at once. The quickest of them sets the clock.
const SOUNDINGS: u32 = 5;
/// A screen whose items are shorter than a hold drops every check-in. After this long, it asks for an answer at once.
const UNANSWERED: Duration = Duration::from_secs(60);

/// Checks in for as long as the player runs.
pub(super) async fn run(link: &Arc<Link>, name: Option<String>) {
    let (mut screen, mut commands) = (link.screen.clone(), link.commands.subscribe());
    let (mut faults, mut panel, mut gauges) = (link.faults.subscribe(), link.panel.clone(), Gauges::default());
    gauges.refresh();
    if screen.wait_for(|status| status.size.area() > 0).await.is_err() {
        return;
    }
    let mut session = Session { link, name, revision: None, pairing: None, refreshes: Vec::new() };
    let mut backoff = Backoff::up_to(LONGEST_PAUSE);
    let mut answered: Option<(CheckIn, Instant)> = None;
    let mut soundings = SOUNDINGS;
    loop {
        screen.mark_unchanged();
        health::note_screen(link);
        commands.mark_unchanged();
        faults.mark_unchanged();
        panel.mark_unchanged();
        let prompt = soundings > 0 || answered.as_ref().is_some_and(|(_, sent)| sent.elapsed() > UNANSWERED);
        let check_in = CheckIn { prompt, ..session.check_in() };
        // These always differ from the last, and so are no part of what is compared with it.
        let (health, run, plays) = (Some(gauges.health(link)), Some(health::this_run(link)), link.plays.unsettled());
        let measured = CheckIn { health, run, plays, ..check_in.clone() };
        let exchange = async {
            if let Some((_, sent)) = answered.as_ref().filter(|(last, _)| !prompt && *last == check_in) {
                sleep_until((*sent + REPEAT).into()).await;
            }
            (Instant::now(), link.client.check_in(&measured).await)
        };
        let news = async {
            sleep(HEAD_START).await;
            tokio::select! {
                Ok(()) = screen.changed() => {}
                Ok(()) = commands.changed() => {}
                Ok(()) = faults.changed() => {}
                Ok(()) = panel.changed() => {}
            }
        };
        let (sent, result) = tokio::select! {
            biased;
            exchanged = exchange => exchanged,
            () = news, if !prompt => continue,
        };
        match result {
            Ok((answer, arrived)) => {
                if backoff.is_failing() || answered.is_none() {
                    tracing::info!("connected to {}", link.client.server());
                    link.remote.send(Event::Unconfirmed(None));
                }
                backoff.reset();
                let travel = arrived.duration_since(sent).saturating_sub(Duration::from_millis(answer.held_ms));
                if link.clock.hear(answer.server_time_ms, arrived, travel) {
                    link.clock_was_set();
                }
                link.plays.confirm_time();
                if answer.plays_settled {
                    link.plays.settle(&measured.plays);
                }
                soundings = if link.clock.is_exact() { 0 } else { soundings.saturating_sub(1) };
                link.commands.send_modify(|commands| commands.reported(&check_in.results));
                session.follow(answer);
                answered = Some((check_in, sent));
            }
            Err(cause) => {
                // Said once, so that weeks offline do not fill the log.
                if !backoff.is_failing() {
                    tracing::warn!("cannot check in with {}: {cause:#}", link.client.server());
                    link.remote.send(Event::Unconfirmed(link.clock.timestamps().confirmed_ms));
                    link.time_news.notify_one();
                    link.note(Fault::new(Trouble::Network, format!("The server could not be reached: {cause:#}")));
                }
                soundings = SOUNDINGS;
                session.lose_contact();
                let asked = cause.downcast_ref::<Refusal>().map_or(Duration::ZERO, |refusal| refusal.retry_after);
                sleep(backoff.next() + asked).await;
            }
        }
    }
}

struct Session<'a> {
    link: &'a Arc<Link>,
    name: Option<String>,
    /// With none, the server answers at once and in full.
    revision: Option<String>,
    /// What the pairing card says, while it shows.
    pairing: Option<Pairing>,
    /// The `refresh` commands that wait for the program to come again.
    refreshes: Vec<String>,
}

impl Session<'_> {
    fn check_in(&self) -> CheckIn {
        let (screen, commands) = (self.link.screen.borrow().clone(), self.link.commands.borrow());
        CheckIn {
            protocol: PROTOCOL,
            kind: ScreenKind::Native,
            name: self.name.clone(),
            capabilities: Capabilities {
                size: screen.size,
                max_lines: Some(screen.size.width.min(screen.size.height)),
                app_version: env!("CARGO_PKG_VERSION").into(),
                renderer: screen.renderer.into(),
                adapter: screen.adapter,
                widgets: WIDGET_TYPES.iter().map(ToString::to_string).collect(),
                commands: self.link.means.commands(),
                video_decoder: screen.video_decoder.map(Into::into),
                web_snapshots: self.link.browser.find().is_ok(),
                ..Capabilities::default()
            },
            revision: self.revision.clone(),
            showing: screen.showing,
            running: commands.running.clone(),
            results: commands.unreported.clone(),
            faults: self.link.faults.borrow().messages(),
            power: Power { off_by: screen.off_by, panel: self.link.panel.borrow().state },
            ..CheckIn::default()
        }
    }

    fn follow(&mut self, answer: Answer) {
        let Link { remote, store, .. } = &**self.link;
        self.revision = Some(answer.revision.clone());
        if let Some(pairing) = answer.pairing {
            self.offer_pairing(pairing);
        } else if let Some(program) = answer.program {
            self.adopt(answer.revision, program);
            self.pairing = None;
        }
        if !self.refreshes.is_empty() {
            store.blobs.distrust();
            remote.send(Event::Redraw);
        }
        for id in self.refreshes.drain(..) {
            self.link.commands.send_modify(|commands| commands.end(&id, None));
        }
        answer.commands.into_iter().for_each(|command| self.obey(command));
    }

    /// Plays a program at once. The last one that was seen to play stands in for what has yet to arrive.
    fn adopt(&self, revision: String, program: Program) {
        let Link { remote, store, edition, screen, .. } = &**self.link;
        let known = edition.borrow().clone();
        if known.as_ref().is_some_and(|known| known.revision == revision && *known.program == program) {
            return;
        }
        let earlier = known.map(|known| match &known.earlier {
            Some(earlier) if screen.borrow().proven.as_ref() != Some(&known.revision) => earlier.clone(),
            _ => Arc::new(Edition { earlier: None, ..Edition::clone(&known) }),
        });
        let sent = Edition { revision, program: program.into(), is_complete: false, earlier };
        remote.send(Event::Play(Show::of_edition(&sent, &store.blobs).into()));
        edition.send_replace(Some(sent.into()));
    }

    fn offer_pairing(&mut self, pairing: Pairing) {
        // What was counted for a display that is gone, or asked of it, does not pass to the next.
        if self.link.edition.send_if_modified(|known| known.take().is_some()) {
            let store = self.link.store.clone();
            tokio::task::spawn_blocking(move || store.amend_journal(|journal| journal.off_since_ms = None));
            self.link.remote.send(Event::Switch(None));
        }
        self.link.plays.discard();
        if self.pairing.as_ref() != Some(&pairing) {
            // A closed pipe is no reason to stop.
            drop(writeln!(std::io::stdout(), "Pairing code: {}", pairing.code));
            self.link.remote.send(Event::Play(Show::from(Card::Pairing(pairing.clone())).into()));
            self.pairing = Some(pairing);
        }
    }

    /// A program plays on without its server, but a code would expire unseen.
    fn lose_contact(&mut self) {
        if self.pairing.take().is_some() {
            self.revision = None;
            self.link.remote.send(Event::Play(Show::from(Card::connecting(self.link.client.server())).into()));
        }
    }

    fn obey(&mut self, command: Command) {
        let mut is_new = false;
        self.link.commands.send_modify(|commands| is_new = commands.arrive(&command.id));
        if !is_new {
            return;
        }
        tracing::info!(id = command.id, "command {:?}", command.kind);
        if command.kind == CommandKind::Refresh {
            self.revision = None;
            self.refreshes.push(command.id);
        } else {
            tokio::spawn(orders::carry_out(self.link.clone(), command));
        }
    }
}
