//! Small writes that thousands of screens make at once. They share a commit, which is what a write costs.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{Db, Tx};
use crate::error::{Error, Result};

/// An emergency waits for no more than one commit of this many.
const AT_ONCE: usize = 200;

/// Tells a caller how its write went.
type Reply = Box<dyn FnOnce() + Send>;
type Write = Box<dyn FnOnce(Tx) -> Reply + Send>;
pub(super) type Waiting = Arc<Mutex<Vec<Write>>>;

impl Db {
    /// As [`Db::write`], in one commit with others that wait. Each still writes all or nothing.
    pub async fn write_together<T: Send + 'static>(
        &self,
        work: impl FnOnce(Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = oneshot::channel();
        let write = move |tx: Tx| -> Reply {
            let outcome = in_savepoint(tx, work);
            Box::new(move || drop(sender.send(outcome)))
        };
        let opens_batch = {
            let mut waiting = self.waiting.lock();
            waiting.push(Box::new(write));
            waiting.len() % AT_ONCE == 1
        };
        if opens_batch {
            // A task of its own, as the others depend on it even if this caller goes away.
            tokio::spawn(self.clone().commit_batch());
        }
        receiver.await.map_err(|_| Error::internal("a shared commit failed"))?
    }

    async fn commit_batch(self) {
        let waiting = self.waiting.clone();
        let run = move |tx: Tx| {
            let batch: Vec<_> = {
                let mut waiting = waiting.lock();
                let count = waiting.len().min(AT_ONCE);
                waiting.drain(..count).collect()
            };
            Ok(batch.into_iter().map(|write| write(tx)).collect::<Vec<_>>())
        };
        match self.write(run).await {
            Ok(replies) => replies.into_iter().for_each(|reply| reply()),
            Err(_) => self.waiting.lock().clear(),
        }
    }
}

fn in_savepoint<T>(tx: Tx, work: impl FnOnce(Tx) -> Result<T>) -> Result<T> {
    tx.run("SAVEPOINT one", &[])?;
    let outcome = work(tx);
    if outcome.is_err() {
        tx.run("ROLLBACK TO one", &[])?;
    }
    tx.run("RELEASE one", &[]).and(outcome)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_write_that_fails_undoes_itself_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let db = Db::open(&folder.path().join("test.db")).unwrap();
        let write = |number: u32| {
            db.write_together(move |tx| {
                tx.run("INSERT INTO migrations VALUES ($1)", &[&number])?;
                if number.is_multiple_of(10) { Err(Error::internal("refused")) } else { Ok(()) }
            })
        };
        let outcomes = futures::future::join_all((1000..1500).map(write)).await;
        let stored = db.read(|tx| tx.one::<usize>("SELECT count(*) FROM migrations WHERE number >= 1000", &[]));
        assert_eq!((outcomes.iter().filter(|outcome| outcome.is_ok()).count(), stored.await.unwrap()), (450, 450));
    }
}
