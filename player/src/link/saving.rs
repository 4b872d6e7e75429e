//! Saves the program, the time and the counts of plays for the next start, without waiting for any download.

use std::time::Duration;

use placard_program::checkin::Trouble;
use tokio::time::{sleep, timeout};

use super::{Link, aside, backoff::Backoff, faults::Origin};
use crate::{
    app::{Event, Status},
    fault::Fault,
    show::Show,
    store::Edition,
};

const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// How often the time is saved while nothing happens. Each write wears a memory card.
const TIME_EVERY: Duration = Duration::from_secs(300);
/// How soon it is noticed that the machine's clock has been set, or that the machine has slept.
const CLOCK_EVERY: Duration = Duration::from_secs(10);
/// The most seconds of a long play that a kill can cost.
const PLAYS_EVERY: Duration = Duration::from_secs(10);
const NOTICEABLE_MS: f64 = 500.0;

/// Does so for as long as the player runs.
pub(super) async fn run(link: &Link) {
    tokio::join!(save(link), retire_stand_ins(link), watch_clock(link), save_plays(link), forget_lapsed_off(link));
}

async fn save(link: &Link) {
    let (mut editions, mut screen) = (link.edition.subscribe(), link.screen.clone());
    let (level, mut backoff) =
        (|status: &Status| status.showing.as_ref().map(|on| on.level_id.clone()), Backoff::up_to(LONGEST_PAUSE));
    loop {
        let (store, edition, time) =
            (link.store.clone(), editions.borrow_and_update().clone(), link.clock.timestamps());
        let level_then = level(&screen.borrow());
        let saved = aside(move || store.save(edition).and(store.save_time(time))).await;
        if saved.is_ok() {
            backoff.reset();
        }
        let pause = if saved.is_ok() { TIME_EVERY } else { backoff.next() };
        let fault =
            saved.err().map(|cause| Fault::caused(Trouble::Device, "The program cannot be saved for a restart", cause));
        link.report(Origin::Saving, Vec::from_iter(fault.map(Fault::unseen)));
        tokio::select! {
            _ = editions.changed() => {}
            () = link.time_news.notified() => {}
            // A cast that has ended must not come back with a clock that has stood still.
            Ok(()) = async { screen.wait_for(|status| level(status) != level_then).await.map(drop) } => {}
            () = sleep(pause) => {}
        }
    }
}

async fn save_plays(link: &Link) {
    let mut backoff = Backoff::up_to(LONGEST_PAUSE);
    loop {
        let plays = link.plays.clone();
        let Err(cause) = aside(move || plays.save()).await else {
            backoff.reset();
            drop(timeout(PLAYS_EVERY, link.plays.news.notified()).await);
            continue;
        };
        if !backoff.is_failing() {
            let fault = Fault::caused(Trouble::Device, "The counts of plays cannot be saved for a restart", cause);
            tracing::warn!("{}", fault.message);
            link.note(fault);
        }
        sleep(backoff.next()).await;
    }
}

/// Forgets a `screen_off` that an opening time has ended, which a change of the hours could otherwise bring back.
async fn forget_lapsed_off(link: &Link) {
    let (mut screen, mut lapsed_ms) = (link.screen.clone(), None);
    while let Ok(now_ms) = screen.wait_for(|status| status.lapsed_off_ms != lapsed_ms).await.map(|it| it.lapsed_off_ms)
    {
        lapsed_ms = now_ms;
        drop(link.amend_journal(move |journal| _ = journal.off_since_ms.take_if(|ms| Some(*ms) == now_ms)).await);
    }
}

/// Forgets the program before the current one, once that has all its files and has been seen to play.
async fn retire_stand_ins(link: &Link) {
    let (mut editions, mut screen) = (link.edition.subscribe(), link.screen.clone());
    loop {
        let edition = editions.borrow_and_update().clone();
        let proven = screen.borrow_and_update().proven.clone();
        if let Some(edition) = edition.filter(|edition| edition.is_complete && edition.earlier.is_some())
            && proven.as_ref() == Some(&edition.revision)
        {
            let alone = Edition { earlier: None, ..Edition::clone(&edition) };
            link.remote.send(Event::Play(Show::of_edition(&alone, &link.store.blobs).into()));
            link.amend(&edition, alone);
        }
        tokio::select! {
            _ = editions.changed() => {}
            Ok(()) = screen.changed() => {}
        }
    }
}

async fn watch_clock(link: &Link) {
    let read = || {
        let now = link.clock.now();
        (now.wall_ms as f64 - now.steady_ms, now.is_wrong)
    };
    loop {
        let (origin_ms, was_wrong) = read();
        sleep(CLOCK_EVERY).await;
        let (now_origin_ms, is_wrong) = read();
        if (now_origin_ms - origin_ms).abs() > NOTICEABLE_MS || is_wrong != was_wrong {
            link.clock_was_set();
        }
    }
}
