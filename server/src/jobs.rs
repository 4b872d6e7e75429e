//! Work that the server does by itself: jobs that recur, and queues of jobs that outlive a restart.

use std::{collections::BTreeSet, marker::PhantomData, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    clock::Time,
    db::{Json, Scope, Tx},
    error::{Error, Result},
    id::OrganizationId,
    operation::Context,
    services::Services,
};

/// The pauses before a job that has failed is tried again.
const RETRIES: [Duration; 3] = [Duration::from_secs(5), Duration::from_secs(60), Duration::from_mins(10)];

/// Runs a job now and then again after each pause, until the server stops. A failure has been logged where it arose,
/// and the next run tries again.
pub async fn repeat<F: Future<Output = Result<()>>>(services: &Services, pause: Duration, job: impl Fn() -> F) {
    let forever = async {
        loop {
            job().await.ok();
            tokio::time::sleep(pause).await;
        }
    };
    services.stopping.run_until_cancelled(forever).await;
}

/// A job is deleted only after it has run, so a restart can make it run twice.
pub trait Job: Clone + Serialize + DeserializeOwned + Send + 'static {
    /// An error is a fault of the server's, such as a full disk, and the job is tried again.
    fn run(self, services: &Services, scope: &Scope) -> impl Future<Output = Result<()>> + Send;

    /// Runs in place of one more try.
    fn abandon(self, _: &Services, _: &Scope, _: Error) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }
}

/// Jobs that wait for each other, and for no job of another queue.
pub struct Queue<J> {
    name: &'static str,
    at_once: usize,
    job: PhantomData<J>,
}

#[derive(Deserialize)]
struct Queued<J> {
    id: String,
    organization_id: OrganizationId,
    job: J,
    due_at: Time,
    failures: usize,
}

impl<J: Job> Queue<J> {
    pub const fn new(name: &'static str, at_once: usize) -> Self {
        Self { name, at_once, job: PhantomData }
    }

    /// What to wake when a job has been added.
    pub fn topic(&self) -> &'static str {
        self.name
    }

    /// Adds a job, or sets the time of the same one. It gives the topic to wake after the commit.
    pub fn add(&self, tx: Tx, job: &J, due_at: Time) -> Result<String> {
        let sql = "INSERT INTO jobs VALUES ($1, $org, $2, $3, $4, 0) ON CONFLICT (id) DO UPDATE SET due_at = $4";
        let id = crate::secret::hash(&format!("{} {}", self.name, serde_json::to_string(job)?));
        tx.run(sql, &[&id, &self.name, &Json(job), &due_at]).map(|_| self.name.into())
    }

    /// Adds a job as part of a change.
    pub fn start(&self, cx: &mut Context, job: &J, due_at: Time) -> Result<()> {
        let topic = self.add(cx.tx, job, due_at)?;
        cx.wake(topic);
        Ok(())
    }

    /// Runs the jobs as they fall due, oldest first, until the server stops.
    pub async fn work(&self, services: &Services) {
        let forever = async {
            let mut listener = services.wakes.listen(self.name);
            let (mut running, mut ids) = (FuturesUnordered::new(), BTreeSet::new());
            loop {
                let (has_room, others) = (ids.len() < self.at_once, ids.clone());
                let next = async {
                    if !has_room {
                        std::future::pending::<()>().await;
                    }
                    self.next(services, others).await
                };
                tokio::select! {
                    Some(id) = running.next() => drop(ids.remove::<String>(&id)),
                    () = listener.woken() => {}
                    queued = next => {
                        ids.insert(queued.id.clone());
                        running.push(queued.attempt(services));
                    }
                }
            }
        };
        services.stopping.run_until_cancelled(forever).await;
    }

    /// The first job that is not among `running`, once it is due.
    async fn next(&self, services: &Services, running: BTreeSet<String>) -> Queued<J> {
        let sql = "SELECT * FROM jobs WHERE queue = $1 AND id NOT IN (SELECT value FROM $each($2))
                   ORDER BY due_at, id LIMIT 1";
        loop {
            let (name, running) = (self.name, running.clone());
            match services.db.read(move |tx| tx.find::<Queued<J>>(sql, &[&name, &Json(running)])).await {
                Ok(Some(queued)) => {
                    services.clock.reach(queued.due_at).await;
                    return queued;
                }
                Ok(None) => std::future::pending().await,
                Err(_) => tokio::time::sleep(RETRIES[0]).await,
            }
        }
    }
}

impl<J: Job> Queued<J> {
    async fn attempt(self, services: &Services) -> String {
        let Self { id, organization_id: organization, job, due_at, failures } = self;
        let scope = Scope { organization, pin: None };
        let pause = match (job.clone().run(services, &scope).await, RETRIES.get(failures)) {
            (Ok(()), _) => None,
            (Err(_), Some(pause)) => Some(*pause),
            (Err(error), None) => job.abandon(services, &scope, error).await.err().and(RETRIES.last().copied()),
        };
        let (again_at, key) = (pause.map(|pause| services.clock.now() + pause), id.clone());
        let record = move |tx: Tx| match again_at {
            Some(at) => tx.run("UPDATE jobs SET due_at = $2, failures = failures + 1 WHERE id = $1", &[&key, &at]),
            // One that was given a new time meanwhile is still to be done.
            None => tx.run("DELETE FROM jobs WHERE id = $1 AND due_at = $2", &[&key, &due_at]),
        };
        if services.db.write(record).await.is_err() {
            tokio::time::sleep(RETRIES[0]).await;
        }
        id
    }
}
