//! Takes snapshots of the pages that only this screen can reach, and keeps the last good one of each.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use placard_browser::Headers;
use placard_program::{BlobHash, LivePage, checkin::Trouble};
use tokio::time::{Instant, sleep_until};

use super::{Link, aside, faults::Origin};
use crate::{app::Event, fault::Fault, store::Snapshots};

/// A page that failed is tried again this soon, however long its interval.
const RETRY: Duration = Duration::from_secs(60);

/// The last try of one page.
struct Try {
    page: LivePage,
    next: Instant,
    fault: Option<Fault>,
}

/// Runs one browser at a time, for as long as the player runs.
pub(super) async fn run(link: &Link) {
    let (mut editions, mut tries) = (link.edition.subscribe(), BTreeMap::<BlobHash, Try>::new());
    loop {
        let edition = editions.borrow_and_update().clone();
        let pages: BTreeMap<_, _> = edition.iter().flat_map(|edition| edition.pages()).collect();
        tries.retain(|key, known| pages.get(key) == Some(&known.page));
        link.report(Origin::Pages, tries.values().filter_map(|known| known.fault.clone()).collect());
        let standing_in = edition.iter().flat_map(|edition| &edition.earlier).flat_map(|earlier| earlier.pages());
        let (store, kept) =
            (link.store.clone(), standing_in.map(|(key, _)| key).chain(pages.keys().copied()).collect());
        aside(move || Snapshots(&store).keep_only(&kept)).await;

        let next_of = |key: &BlobHash| tries.get(key).map(|known| known.next);
        let first = pages.into_iter().map(|(key, page)| (next_of(&key), key, page)).min_by_key(|(next, ..)| *next);
        match first {
            None => drop(editions.changed().await),
            Some((Some(next), ..)) if next > Instant::now() => tokio::select! {
                _ = editions.changed() => {}
                () = sleep_until(next) => {}
            },
            Some((_, key, page)) => {
                let (fault, interval) = (take(link, key, &page).await.err(), Duration::from_millis(page.refresh_ms));
                let next = Instant::now() + if fault.is_some() { interval.min(RETRY) } else { interval };
                tries.insert(key, Try { page, next, fault });
            }
        }
    }
}

/// Takes one snapshot, and has it shown if it differs from the last.
async fn take(link: &Link, key: BlobHash, page: &LivePage) -> Result<(), Fault> {
    // Such a page is meant to be on a private network, so no address is refused.
    let gate = |host: String, port| async move {
        tokio::net::lookup_host((host, port)).await.map(Vec::from_iter).map_err(|_| "Its name is not known.".to_owned())
    };
    let (taken, store) = (link.browser.snapshot(&page.view, &Headers::new(), gate).await, Arc::clone(&link.store));
    let stored = aside(move || Ok::<_, anyhow::Error>(Snapshots(&store).put(key, &taken?)?)).await;
    let is_new = stored.map_err(|cause| {
        let has_last = Snapshots(&link.store).path(key).exists();
        let outcome = if has_last { "stays as it last was" } else { "is left out" };
        let fault = Fault::caused(Trouble::Playback, &format!("The web page at {} {outcome}", page.view.host()), cause);
        if has_last { fault.unseen() } else { fault }
    })?;
    if is_new {
        link.remote.send(Event::FileArrived(key));
    }
    Ok(())
}
