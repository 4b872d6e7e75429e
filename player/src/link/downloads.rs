//! Keeps the cache in step with the program.

use std::{collections::BTreeSet, fs, future::pending, sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use placard_program::{
    BlobRef,
    checkin::{Download, Trouble},
};
use tokio::time::{sleep, timeout};

use super::{Link, aside, backoff::Backoff, faults::Origin, plan::Plan};
use crate::{app::Event, fault::Fault, store::Edition};

const AT_ONCE: usize = 3;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LONGEST_URGENT_PAUSE: Duration = Duration::from_secs(5);
/// How often the files are looked over, so that one lost under a still picture is back before the next start needs it.
const INSPECTION: Duration = Duration::from_secs(300);

/// How much the plan comes to, and which of its files are known to be missing.
#[derive(Default)]
pub struct Fetching {
    total_bytes: u64,
    missing: BTreeSet<BlobRef>,
}

/// How far the files have come, while any is missing.
pub(super) fn progress(link: &Link) -> Option<Download> {
    let Fetching { total_bytes, missing } = &*link.fetching.lock();
    let arrived = |blob: &BlobRef| fs::metadata(link.store.blobs.part_path(blob.hash)).map_or(0, |part| part.len());
    let left_bytes: u64 = missing.iter().map(|blob| blob.bytes.saturating_sub(arrived(blob))).sum();
    let (files_left, done_bytes) = (missing.len() as u32, total_bytes.saturating_sub(left_bytes));
    (files_left > 0).then_some(Download { files_left, done_bytes, total_bytes: *total_bytes })
}

/// Fetches what is missing, for as long as the player runs.
pub(super) async fn run(link: &Link) {
    let mut editions = link.edition.subscribe();
    loop {
        let (edition, now) = (editions.borrow_and_update().clone(), link.clock.now());
        let plan = edition.as_ref().map(|edition| Plan::of(edition, link.store.blobs.limit(), now.wall_ms));
        let plan = plan.unwrap_or_default();
        let lasts_ms = plan.until_ms.map_or(u64::MAX, |until_ms| until_ms.abs_diff(now.wall_ms));
        // What is due next does not wait for these files. They go on later from where they stop.
        tokio::select! {
            _ = editions.changed() => {}
            () = sleep(Duration::from_millis(lasts_ms)) => {}
            () = look_after(link, edition, &plan) => {}
        }
    }
}

async fn look_after(link: &Link, edition: Option<Arc<Edition>>, plan: &Plan) {
    let too_large = plan.too_large.iter().map(|words| Fault::new(Trouble::DiskFull, words.clone()));
    let tell = |faults: Vec<Fault>| link.report(Origin::Downloads, too_large.clone().chain(faults).collect());
    let total_bytes = plan.urgent.iter().chain(&plan.others).map(|blob| blob.bytes).sum();
    *link.fetching.lock() = Fetching { total_bytes, ..Fetching::default() };
    tell(Vec::new());
    let Some(edition) = edition else { return pending().await };
    let mut backoff = Backoff::up_to(LONGEST_PAUSE);
    loop {
        let untidy = make_room(link, &edition, plan).await;
        let mut faults = fetch_all(link, missing(link, &plan.urgent).await).await;
        let others = missing(link, &plan.others).await;
        if edition.is_complete && !others.is_empty() && !backoff.is_failing() {
            let lost =
                |blob: &BlobRef| format!("The file {} is damaged or gone, and is being fetched again", blob.hash);
            tell(others.iter().map(|blob| Fault::new(Trouble::DamagedFile, lost(blob))).collect());
        }
        tokio::select! {
            more = fetch_all(link, others) => faults.extend(more),
            () = insist(link, &plan.urgent), if !faults.is_empty() => {}
        }
        faults.extend(untidy);
        if faults.is_empty() && !edition.is_complete {
            faults.extend(complete(link, &edition).await);
        }
        let is_done = faults.is_empty();
        tell(faults);
        if is_done {
            backoff.reset();
            drop(timeout(INSPECTION, link.store.blobs.missed.notified()).await);
        } else {
            sleep(backoff.next()).await;
        }
    }
}

/// Keeps trying an emergency's files, beside downloads that may take hours. It never ends.
async fn insist(link: &Link, urgent: &[BlobRef]) {
    let mut backoff = Backoff::up_to(LONGEST_URGENT_PAUSE);
    loop {
        sleep(backoff.next()).await;
        if fetch_all(link, missing(link, urgent).await).await.is_empty() {
            return pending().await;
        }
    }
}

/// Gives a fault if there is no making room for a plan's files.
async fn make_room(link: &Link, edition: &Edition, plan: &Plan) -> Option<Fault> {
    let (store, needed) = (link.store.clone(), plan.urgent.iter().chain(&plan.others).copied().collect());
    let dear = edition.blobs().chain(edition.earlier.iter().flat_map(|earlier| earlier.blobs())).collect();
    let room = aside(move || store.blobs.make_room(&needed, &dear)).await;
    room.err().map(|cause| Fault::caused(Trouble::Device, "The cache cannot be tidied", cause).unseen())
}

/// Those of these files that are absent or damaged. Each is checked by itself, so that the work can be dropped.
async fn missing(link: &Link, blobs: &[BlobRef]) -> Vec<BlobRef> {
    let mut missing = Vec::new();
    for &blob in blobs {
        let store = link.store.clone();
        if aside(move || store.blobs.holds(blob)).await {
            link.fetching.lock().missing.remove(&blob);
        } else {
            link.fetching.lock().missing.insert(blob);
            missing.push(blob);
        }
    }
    missing
}

/// Makes an edition's files outlast a power cut and notes that they do, or gives a fault.
async fn complete(link: &Link, edition: &Arc<Edition>) -> Option<Fault> {
    let (store, flushed) = (link.store.clone(), edition.clone());
    let result = aside(move || store.blobs.flush(flushed.blobs())).await;
    if result.is_ok() {
        link.amend(edition, Edition { is_complete: true, ..Edition::clone(edition) });
    }
    result.err().map(|cause| Fault::caused(Trouble::Device, "The files cannot be saved for a restart", cause).unseen())
}

/// Downloads files, and says what went wrong.
async fn fetch_all(link: &Link, missing: Vec<BlobRef>) -> Vec<Fault> {
    let attempt = |blob: BlobRef| async move {
        let result = fetch(link, blob).await;
        if result.is_ok() {
            link.fetching.lock().missing.remove(&blob);
        }
        result
            .err()
            .map(|cause| Fault::caused(Trouble::Download, &format!("The file {} cannot be fetched", blob.hash), cause))
    };
    let attempts = stream::iter(missing).map(attempt).buffer_unordered(AT_ONCE);
    let mut faults: Vec<_> = attempts.filter_map(std::future::ready).collect().await;
    faults.sort_by(|a, b| a.message.cmp(&b.message));
    faults
}

async fn fetch(link: &Link, blob: BlobRef) -> anyhow::Result<()> {
    let (store, remote) = (link.store.clone(), link.remote.clone());
    link.client.download(blob, &store.blobs.part_path(blob.hash)).await?;
    // Both or neither, even if another program cancels this download in between.
    Ok(aside(move || store.blobs.add(blob).map(|()| remote.send(Event::FileArrived(blob.hash)))).await?)
}
