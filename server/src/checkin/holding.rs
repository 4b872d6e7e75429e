//! The check-in: takes a screen's report, and holds the request until there is news for it.

use std::time::Duration;

use placard_program::checkin::{Answer, CheckIn, Command, HOLD_MS, PROTOCOL, Pairing, Showing};
use tokio::time::{Instant, sleep_until};

use super::{Held, Screen, Screens, measurements, strangers::Standing};
use crate::{
    db::Tx,
    displays::links,
    error::Result,
    fleet::{self, commands},
    presence::{Report, Visit},
    programs::emergencies,
};

/// How often a browser that waits for another to give up a display looks again.
const CONTEND_EVERY: Duration = Duration::from_millis(500);
const MAX_TEXT_BYTES: usize = 500;
const MAX_LIST_LENGTH: usize = 100;
const MAX_FAULTS: usize = 10;
const MAX_SIDE: u32 = 16_384;

impl Screens {
    pub async fn check_in(&self, screen: &Screen, check_in: CheckIn) -> Result<Answer> {
        self.check_ins.spend(&screen.secret_hash)?;
        let (services, mut check_in, arrived) = (&*self.services, bounded(check_in), Instant::now());
        measurements::bound(&mut check_in, services.clock.now());
        let deadline = arrived + Duration::from_millis(if check_in.prompt { 0 } else { HOLD_MS });
        let answer = |revision: String| Answer {
            protocol: PROTOCOL,
            server_time_ms: services.clock.now().0,
            held_ms: arrived.elapsed().as_millis() as u64,
            revision,
            pairing: None,
            program: None,
            commands: Vec::new(),
            plays_settled: false,
        };
        let (mut listener, mut visit) = (services.wakes.listen(&screen.secret_hash), None);
        let mut plays_settled = false;
        loop {
            let is_over = Instant::now() >= deadline || services.stopping.is_cancelled();
            let mut look_again_at = deadline;
            match self.look(screen).await? {
                // What has been read may already be out of date, as nothing was listening for this display yet.
                Some((display, _)) if listener.topic() != &*display.id => {
                    listener = services.wakes.listen(&display.id);
                    continue;
                }
                Some((display, mut commands)) => {
                    let has_results = !check_in.results.is_empty();
                    if visit.is_none() {
                        let (plays, health) = (std::mem::take(&mut check_in.plays), check_in.health.take());
                        let CheckIn { capabilities, showing, faults, power, run, .. } = check_in.clone();
                        let report = Report { capabilities, showing, faults, power, run };
                        visit = Some(services.presence.visit(&display.id, report, health));
                        self.record(screen, &display, &check_in).await?;
                        // News, which may be an emergency, does not wait for tallies. The screen sends them again.
                        tokio::select! {
                            biased;
                            is_stored = fleet::plays::take(services, &display.organization_id, &display.id, plays) => {
                                plays_settled = is_stored;
                            }
                            () = listener.woken() => continue,
                        }
                    }
                    commands.retain(|command| check_in.results.iter().all(|result| result.id != command.id));
                    let revision = fleet::revision(&display.id, display.revision, &check_in.capabilities);
                    let is_new = check_in.revision.as_ref() != Some(&revision);
                    let has_orders = commands.iter().any(|command| !check_in.running.contains(&command.id));
                    if is_new || has_orders || has_results || plays_settled || is_over {
                        let program = if is_new {
                            // This build may be waiting behind renders, which one with an emergency in it passes.
                            let mut emergency = services.wakes.listen(&emergencies::topic(&display.organization_id));
                            tokio::select! {
                                program = self.programs.build(&display, &check_in.capabilities) => Some(program?),
                                () = emergency.woken() => continue,
                            }
                        } else {
                            None
                        };
                        program.iter().for_each(|program| self.upkeep.sent(&display, program));
                        let commands =
                            commands::deliver(services, display.scope(), commands, &check_in.running).await?;
                        visit.into_iter().for_each(Visit::answer);
                        return Ok(Answer { program, commands, plays_settled, ..answer(revision) });
                    }
                }
                None if listener.topic() != screen.secret_hash => {
                    // It has just lost its display, which is not the same as opening the link.
                    (visit, check_in.opening) = (None, false);
                    listener = services.wakes.listen(&screen.secret_hash);
                    continue;
                }
                None => match self.strangers.receive(screen, &check_in).await? {
                    Standing::Admitted => continue,
                    Standing::Waiting { code, is_contending } => {
                        let revision = format!("code-{code}");
                        if check_in.revision.as_ref() != Some(&revision) || is_over {
                            let pairing = Pairing { url: services.url(&format!("pair/{code}")), code };
                            return Ok(Answer { pairing: Some(pairing), ..answer(revision) });
                        }
                        if is_contending {
                            look_again_at = deadline.min(Instant::now() + CONTEND_EVERY);
                        }
                    }
                },
            }
            tokio::select! {
                () = listener.woken() => {}
                () = sleep_until(look_again_at) => {}
                () = services.stopping.cancelled() => {}
            }
        }
    }

    /// The screen's display with its waiting commands, if it has one.
    async fn look(&self, screen: &Screen) -> Result<Option<(Held, Vec<Command>)>> {
        let (hash, now) = (screen.secret_hash.clone(), self.services.clock.now());
        let look = move |tx: Tx| {
            let Some(display) = Held::find(tx, &hash)? else { return Ok(None) };
            let commands = commands::waiting(tx.within(&display.scope()), &display.id, now)?;
            Ok(Some((display, commands)))
        };
        self.services.db.read(look).await
    }

    /// Writes what cannot wait for the next batch of presence: command results, and the end of a browser's trial.
    async fn record(&self, screen: &Screen, display: &Held, check_in: &CheckIn) -> Result<()> {
        let now = self.services.clock.now();
        let has_stayed = display.on_trial_since.is_some_and(|since| links::has_stayed(since, now));
        if !has_stayed && check_in.results.is_empty() {
            return Ok(());
        }
        let (hash, display, results) = (screen.secret_hash.clone(), display.clone(), check_in.results.clone());
        let record = move |tx: Tx| {
            if has_stayed {
                links::confirm(tx, &hash, now)?;
            }
            let scope = display.scope();
            results.iter().try_for_each(|result| commands::end(tx.within(&scope), &display.id, result, now).map(drop))
        };
        self.services.db.write_together(record).await?;
        self.services.wakes.wake(check_in.results.iter().map(|result| result.id.as_str()));
        Ok(())
    }
}

/// Cuts a report down to what is worth keeping, so that one screen cannot fill the database or a tool's result.
fn bounded(mut check_in: CheckIn) -> CheckIn {
    let CheckIn { capabilities: screen, faults, results, showing, .. } = &mut check_in;
    showing.iter_mut().for_each(|showing| crate::programs::repertoire::to_content_id(&mut showing.content_id));
    faults.truncate(MAX_FAULTS);
    results.truncate(MAX_LIST_LENGTH);
    screen.widgets.truncate(MAX_LIST_LENGTH);
    screen.commands.truncate(MAX_LIST_LENGTH);
    screen.size = screen.size.within(MAX_SIDE);
    (faults.iter_mut().chain(&mut screen.widgets).chain(&mut screen.commands).chain(&mut screen.adapter))
        .chain([&mut screen.app_version, &mut screen.renderer])
        .chain(&mut screen.video_decoder)
        .chain(results.iter_mut().filter_map(|result| result.error.as_mut()))
        .chain(showing.iter_mut().flat_map(|Showing { revision, content_id, level_id, visit, .. }| {
            [revision, content_id, level_id].into_iter().chain(visit.as_mut().map(|it| &mut it.content_id))
        }))
        .for_each(clip);
    check_in
}

pub(super) fn clip(text: &mut String) {
    text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
}
