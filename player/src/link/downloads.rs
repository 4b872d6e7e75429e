//! Keeps the cache in step with the program, and saves a program once all of its files are there.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use placard_program::BlobRef;
use tokio::time::{sleep, timeout};

use super::{Link, aside, backoff::Backoff};
use crate::{app::Event, store::Edition};

const AT_ONCE: usize = 3;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// How often the files are looked over, so that one lost under a still picture is back before the next start needs it.
const INSPECTION: Duration = Duration::from_secs(300);

/// Fetches what is missing, for as long as the player runs.
pub(super) async fn run(link: &Link) {
    let mut editions = link.edition.subscribe();
    loop {
        let edition = editions.borrow_and_update().clone();
        tokio::select! {
            // Another program does not wait for this one's files.
            _ = editions.changed() => {}
            () = look_after(link, edition) => {}
        }
    }
}

async fn look_after(link: &Link, edition: Option<Arc<Edition>>) {
    let (needed, too_large) =
        edition.as_deref().map(|edition| plan(edition, link.store.blobs.limit())).unwrap_or_default();
    report(link, too_large.clone());
    let mut backoff = Backoff::up_to(LONGEST_PAUSE);
    loop {
        let (missing, untidy) = inspect(link, &needed).await;
        let is_saved = link.store.saved() == edition;
        if is_saved && !missing.is_empty() && !backoff.is_failing() {
            let lost =
                |blob: &BlobRef| format!("The file {} is damaged or gone, and is being fetched again", blob.hash);
            report(link, too_large.iter().cloned().chain(missing.iter().map(lost)).collect());
        }
        let mut faults = fetch_all(link, missing).await;
        faults.extend(untidy);
        if faults.is_empty() {
            let (store, edition) = (link.store.clone(), edition.clone());
            let saved = aside(move || store.save(edition)).await;
            faults.extend(saved.err().map(|cause| format!("The program cannot be saved for a restart: {cause}")));
        }
        let is_complete = faults.is_empty();
        report(link, [too_large.clone(), faults].concat());
        if is_complete {
            backoff.reset();
            drop(timeout(INSPECTION, link.store.blobs.missed.notified()).await);
        } else {
            sleep(backoff.next()).await;
        }
    }
}

/// The files to fetch, in the order of the loop, and a fault for each content that does not fit beside those before it.
fn plan(Edition { program, .. }: &Edition, limit: u64) -> (Vec<BlobRef>, Vec<String>) {
    let (mut needed, mut faults) = (Vec::new(), Vec::new());
    let (mut seen, mut planned, mut room) = (BTreeSet::new(), BTreeSet::new(), limit);
    let ids = program.default.items.iter().map(|item| &item.content_id).chain(program.contents.keys());
    let contents =
        ids.filter(|id| seen.insert(*id)).filter_map(|id| Some((&**id, program.contents.get(id)?.source.blobs())));
    for (id, blobs) in contents.chain([("The background sound", Vec::from_iter(program.default.sound))]) {
        let more: BTreeSet<_> = blobs.into_iter().filter(|blob| !planned.contains(blob)).collect();
        match more.iter().try_fold(room, |room, blob| room.checked_sub(blob.bytes)) {
            Some(left) => {
                room = left;
                needed.extend(&more);
                planned.extend(more);
            }
            None => faults.push(format!("{id}: Its files do not fit in the cache of {} MiB (--cache-mb)", limit >> 20)),
        }
    }
    (needed, faults)
}

/// Makes room for the files. It gives those that are absent or damaged, and a fault if there is no making room.
async fn inspect(link: &Link, needed: &[BlobRef]) -> (Vec<BlobRef>, Option<String>) {
    let (store, mut missing) = (link.store.clone(), needed.to_vec());
    aside(move || {
        let dear = store.saved().iter().flat_map(|saved| saved.blobs()).collect();
        let room = store.blobs.make_room(&missing.iter().copied().collect(), &dear);
        missing.retain(|blob| !store.blobs.holds(*blob));
        (missing, room.err().map(|cause| format!("The cache cannot be tidied: {cause}")))
    })
    .await
}

/// Downloads files, and says what went wrong.
async fn fetch_all(link: &Link, missing: Vec<BlobRef>) -> Vec<String> {
    let attempt = |blob: BlobRef| async move {
        let result = fetch(link, blob).await;
        result.err().map(|cause| format!("The file {} cannot be fetched: {cause:#}", blob.hash))
    };
    let attempts = stream::iter(missing).map(attempt).buffer_unordered(AT_ONCE);
    let mut faults: Vec<_> = attempts.filter_map(std::future::ready).collect().await;
    faults.sort();
    faults
}

async fn fetch(link: &Link, blob: BlobRef) -> anyhow::Result<()> {
    let (store, remote) = (link.store.clone(), link.remote.clone());
    link.client.download(blob, &store.blobs.part_path(blob.hash)).await?;
    // Both or neither, even if another program cancels this download in between.
    Ok(aside(move || store.blobs.add(blob).map(|()| remote.send(Event::FilesArrived))).await?)
}

fn report(link: &Link, faults: Vec<String>) {
    link.download_faults.send_if_modified(|known| {
        faults.iter().filter(|fault| !known.contains(fault)).for_each(|fault| tracing::warn!("{fault}"));
        std::mem::replace(known, faults) != *known
    });
}
