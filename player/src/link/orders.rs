//! Carries out the commands that take time, each beside the check-ins.

use std::{collections::BTreeSet, future::pending, sync::Arc, time::Duration};

use anyhow::{Context, anyhow, bail, ensure};
use placard_program::{
    BlobRef,
    checkin::{Command, CommandKind, CommandResult, Ending, NOTICE_SECONDS, OffBy},
};
use tokio::{sync::oneshot, time::timeout};

use super::{Link, aside, captures};
use crate::{
    app::Event,
    device::{Reboot, Relaunch},
    playback::Lighting,
    store::Departure,
    studio::Notice,
};

/// How long the main thread has to show the effect of a command.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long a device has to go down.
const REBOOT_PATIENCE: Duration = Duration::from_secs(300);
const LONGEST_NOTICE_LETTERS: usize = 1000;

/// How this player can start again, if it can.
pub struct Means {
    pub relaunch: Option<Relaunch>,
    pub reboot: Option<Reboot>,
}

impl Means {
    /// The names of the commands that it obeys.
    pub fn commands(&self) -> Vec<String> {
        use CommandKind::{ClearCache, Identify, Reboot, Refresh, Restart, ScreenOff, ScreenOn, Screenshot, Toast};
        let starts = self.relaunch.iter().map(|_| Restart).chain(self.reboot.iter().map(|_| Reboot));
        let all =
            [Screenshot, Refresh].into_iter().chain(starts).chain([ClearCache, Identify, Toast, ScreenOn, ScreenOff]);
        all.map(|kind| kind.name().into()).collect()
    }
}

/// Runs any command but `refresh`, and notes how it ended.
pub(super) async fn carry_out(link: Arc<Link>, Command { id, kind, text, seconds }: Command) {
    let text: String = text.unwrap_or_default().trim().chars().take(LONGEST_NOTICE_LETTERS).collect();
    let result = match kind {
        CommandKind::Screenshot => captures::screenshot(&link, &id).await.context("The screenshot failed"),
        CommandKind::Restart => restart(&link, &id).await,
        CommandKind::Reboot => reboot(&link, &id).await,
        CommandKind::ClearCache => clear_cache(&link).await,
        CommandKind::Identify => post(&link, Notice::Identify(text), seconds).await,
        CommandKind::Toast => post(&link, Notice::Toast(text), seconds).await,
        CommandKind::ScreenOn => switch(&link, None).await,
        CommandKind::ScreenOff => switch(&link, Some(link.clock.now().wall_ms)).await,
        CommandKind::Refresh | CommandKind::Unknown => {
            Err(anyhow!("This version of the player does not know the command."))
        }
    };
    let error = result.err().map(|cause| format!("{cause:#}").trim().to_owned());
    error.iter().for_each(|error| tracing::warn!(id, "{error}"));
    link.commands.send_modify(|commands| commands.end(&id, error));
}

async fn post(link: &Link, notice: Notice, seconds: Option<u32>) -> anyhow::Result<()> {
    ensure!(!notice.text().is_empty(), "The command has no text to show.");
    let (reply, outcome) = oneshot::channel();
    let length_ms = f64::from(seconds.unwrap_or(NOTICE_SECONDS).max(1)) * 1e3;
    link.remote.send(Event::Notice(notice, length_ms, Box::new(move |outcome| _ = reply.send(outcome))));
    outcome.await.context("The player is closing")?.map_err(|why| anyhow!(why))
}

/// Switches the screen off as of a wall time, or on. A command that would not have that effect changes nothing.
async fn switch(link: &Link, off_since_ms: Option<i64>) -> anyhow::Result<()> {
    let _turn = link.turn.lock().await;
    let (now, edition) = (link.clock.now(), link.edition.borrow().clone());
    let stack = edition.as_ref().and_then(|edition| edition.program.stack.as_ref());
    match stack.map(|stack| (Lighting::at(stack, off_since_ms, now.wall_ms, now.is_wrong).off_by(), off_since_ms)) {
        Some((None, Some(_))) => bail!("An emergency is on, and keeps the screen lit until it ends."),
        Some((Some(_), None)) => {
            bail!("The location is closed, so the screen stays off until it opens. A cast lights it meanwhile.")
        }
        _ => {}
    }
    link.remote.send(Event::Switch(off_since_ms));
    let saved = link.amend_journal(move |journal| journal.off_since_ms = off_since_ms).await;
    let mut screen = link.screen.clone();
    let obeyed = screen.wait_for(|status| (status.off_by == Some(OffBy::Command)) == off_since_ms.is_some());
    ensure!(timeout(PATIENCE, obeyed).await.is_ok(), "The screen did not follow.");
    saved.context("The screen is switched, but a restart would undo that")
}

async fn restart(link: &Link, id: &str) -> anyhow::Result<()> {
    let relaunch = link.means.relaunch.as_ref().context("This player cannot start itself again.")?;
    depart(link, Departure { id: id.into(), boot_id: None }, async { relaunch.run().into() }).await
}

async fn reboot(link: &Link, id: &str) -> anyhow::Result<()> {
    let reboot = link.means.reboot.as_ref().context("This player cannot reboot its device; see --reboot-command.")?;
    let go_down = async {
        match reboot.run().await {
            Ok(()) => pending().await,
            Err(cause) => cause,
        }
    };
    let failure = async {
        timeout(REBOOT_PATIENCE, go_down).await.unwrap_or_else(|_| anyhow!("the device is still up after five minutes"))
    };
    depart(link, Departure { id: id.into(), boot_id: link.boot_id.clone() }, failure).await
}

/// Records a command for the next run to report, and only then lets it end this one. It returns only a failure.
async fn depart(link: &Link, departure: Departure, go: impl Future<Output = anyhow::Error>) -> anyhow::Result<()> {
    let _turn = link.turn.lock().await;
    let (id, plays, results) = (departure.id.clone(), link.plays.clone(), link.commands.borrow().latest());
    drop(aside(move || plays.save()).await);
    let recorded = link.amend_journal(move |journal| {
        (journal.ending, journal.departure, journal.results) = (Some(Ending::Commanded), Some(departure), results);
    });
    let cause = match recorded.await {
        Ok(()) => go.await.context("It did not work"),
        Err(cause) => {
            anyhow!(cause).context("It was not run, since it cannot be recorded and might run again and again")
        }
    };
    let result = CommandResult { id, error: Some(format!("{cause:#}")) };
    let undone = link.amend_journal(move |journal| {
        (journal.ending, journal.departure) = (None, None);
        journal.results.insert(0, result);
    });
    drop(undone.await);
    Err(cause)
}

/// Deletes what the program does not need. What it needs is replaced only by a fresh copy that has been checked.
async fn clear_cache(link: &Link) -> anyhow::Result<()> {
    let _turn = link.clearing.lock().await;
    let (store, edition) = (link.store.clone(), link.edition.borrow().clone());
    let needed: BTreeSet<_> = edition.iter().flat_map(|edition| edition.blobs()).collect();
    let standing_in = edition.iter().flat_map(|edition| &edition.earlier).flat_map(|earlier| earlier.blobs());
    let kept = standing_in.chain(needed.iter().copied()).map(|blob| blob.hash).collect();
    aside(move || store.blobs.keep_only(&kept)).await.context("The cache cannot be cleared")?;
    // Those that are not here are on their way already, or do not fit.
    for blob in needed.into_iter().filter(|blob| link.store.blobs.path(blob.hash).exists()) {
        let renewed = renew(link, blob).await;
        drop(tokio::fs::remove_file(link.store.blobs.fresh_path(blob.hash)).await);
        renewed.with_context(|| format!("The file {} cannot be fetched again, so the old one stays", blob.hash))?;
    }
    link.store.blobs.missed.notify_one();
    link.remote.send(Event::Redraw);
    Ok(())
}

async fn renew(link: &Link, blob: BlobRef) -> anyhow::Result<()> {
    let store = link.store.clone();
    link.client.download(blob, &store.blobs.fresh_path(blob.hash)).await?;
    Ok(aside(move || store.blobs.renew(blob)).await?)
}
