//! Proof of play: screens' tallies, stored once each, and the rollups that reports read.
//!
//! The table `plays` holds only numbers. They are looked up within a scope, and then used without one.

mod query;
mod report;
mod slots;
mod storing;
mod sums;

use std::time::Duration;

use placard_program::checkin::Tally;
pub use report::{ExportProofOfPlay, GetProofOfPlay};
pub use storing::sweep;

use crate::{
    error::Result,
    id::{DisplayId, OrganizationId},
    presence::SAVE_EVERY,
    services::Services,
    tallies::Reported,
};

/// About how many tallies one transaction stores, so that no other write waits long behind it.
const BATCH: usize = 1000;
/// How long a check-in waits for its final tallies to be stored. After that, the screen sends them again.
const SETTLING: Duration = Duration::from_secs(10);

/// Takes a check-in's tallies. It tells whether there were final ones, and they are stored for good.
pub async fn take(services: &Services, owner: &OrganizationId, display: &DisplayId, tallies: Vec<Tally>) -> bool {
    let Some(stored) = services.tallies.add(owner, display, tallies) else { return false };
    let stored = services.stopping.run_until_cancelled(tokio::time::timeout(SETTLING, stored));
    matches!(stored.await, Some(Ok(Ok(()))))
}

/// Stores final tallies at once, and a batch of the running ones every few seconds, until the server stops. A failure
/// has been logged where it arose, and screens repeat what it lost.
pub async fn work(services: &Services) {
    let forever = async {
        let mut ticks = tokio::time::interval(SAVE_EVERY);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                _ = ticks.tick() => drop(save(services, |_| true).await),
                () = services.tallies.is_awaited.notified() => {
                    while save(services, |reported| !reported.waiting.is_empty()).await.is_ok_and(|count| count > 0) {}
                }
            }
        }
    };
    services.stopping.run_until_cancelled(forever).await;
    save(services, |_| true).await.ok();
}

/// Stores an organization's running tallies for a report, unless they are too many to wait for.
async fn catch_up(services: &Services, organization: &OrganizationId) {
    let is_ours = |reported: &Reported| reported.organization == *organization;
    if services.tallies.count(is_ours) <= BATCH {
        // A full disk is no reason to withhold what is stored.
        save(services, is_ours).await.ok();
    }
}

/// Stores a batch of the chosen displays' tallies, and counts those displays.
async fn save(services: &Services, is_chosen: impl Fn(&Reported) -> bool) -> Result<usize> {
    let _turn = services.tallies.saving.lock().await;
    let batch = services.tallies.take(BATCH, is_chosen);
    if batch.is_empty() {
        return Ok(0);
    }
    let kept = slots::Kept::at(services.clock.now(), &services.limits);
    let batch = services.db.write(move |tx| storing::store(tx, &batch, kept).map(|()| batch)).await?;
    let count = batch.len();
    for check_in in batch.into_iter().flat_map(|reported| reported.waiting) {
        check_in.send(()).ok();
    }
    Ok(count)
}
