//! Queues for what there are few of, such as the database's writer. An emergency goes to the front of each.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::{Error, Result};

tokio::task_local! {
    static IS_URGENT: bool;
}

/// Runs work that, if it is urgent, waits behind no ordinary work for any turn that it takes.
pub fn urgent_if<F: Future>(is_urgent: bool, work: F) -> impl Future<Output = F::Output> {
    IS_URGENT.scope(is_urgent, work)
}

pub fn is_urgent() -> bool {
    IS_URGENT.try_get().unwrap_or(false)
}

/// Hands out places in the order in which they were asked for, urgent work first.
pub struct Turns {
    /// Ordinary work queues here, so that only urgent work ever queues for `places`.
    ordinary: Arc<Semaphore>,
    places: Arc<Semaphore>,
}

/// A place, until it is dropped.
pub struct Turn {
    _place: OwnedSemaphorePermit,
    _ordinary: Option<OwnedSemaphorePermit>,
}

impl Turns {
    /// `spare` more places are kept free for urgent work.
    pub fn new(places: usize, spare: usize) -> Self {
        Self { ordinary: Arc::new(Semaphore::new(places)), places: Arc::new(Semaphore::new(places + spare)) }
    }

    pub async fn take(&self) -> Result<Turn> {
        let take = async |semaphore: &Arc<Semaphore>| semaphore.clone().acquire_owned().await.map_err(Error::internal);
        let _ordinary = if is_urgent() { None } else { Some(take(&self.ordinary).await?) };
        Ok(Turn { _place: take(&self.places).await?, _ordinary })
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures::poll;

    use super::*;

    #[tokio::test]
    async fn urgent_work_passes_all_that_waits() {
        let turns = Turns::new(1, 0);
        let running = turns.take().await.unwrap();
        let (mut waiting, mut urgent) = (pin!(turns.take()), pin!(urgent_if(true, turns.take())));
        assert!(poll!(&mut waiting).is_pending() && poll!(&mut urgent).is_pending());
        drop(running);
        assert!(poll!(&mut waiting).is_pending());
        drop(urgent.await);
        assert!(poll!(&mut waiting).is_ready());
    }

    #[tokio::test]
    async fn a_spare_place_is_for_urgent_work_alone() {
        let turns = Turns::new(1, 1);
        let _running = turns.take().await.unwrap();
        let mut waiting = pin!(urgent_if(false, turns.take()));
        assert!(poll!(&mut waiting).is_pending());
        assert!(poll!(pin!(urgent_if(true, turns.take()))).is_ready());
    }
}
