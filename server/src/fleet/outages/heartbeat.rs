//! The server's own runs, by which a display's silence is told from the server's.

use std::time::Duration;

use parking_lot::Mutex;

use super::verdict::{Cause, Verdict};
use crate::{
    clock::Time,
    db::Tx,
    error::Result,
    fleet::wording,
    presence::{Contact, PATIENCE},
    services::Services,
};

const BEAT_EVERY: Duration = Duration::from_secs(5);
/// How long displays get to return after the server has started.
const GRACE: Duration = Duration::from_mins(1);

/// This run of the server.
pub struct Heartbeat {
    number: u32,
    last_at: Mutex<Time>,
}

/// From the last sign of life of one run to the start of the latest.
pub struct Downtime {
    pub began_at: Time,
    pub ended_at: Time,
}

impl Heartbeat {
    pub async fn start(services: &Services) -> Result<Self> {
        let now = services.clock.now();
        let sql =
            "INSERT INTO server_runs SELECT coalesce(max(number), 0) + 1, $1, $1 FROM server_runs RETURNING number";
        Ok(Self { number: services.db.write(move |tx| tx.one(sql, &[&now])).await?, last_at: Mutex::new(now) })
    }

    pub async fn beat(&self, services: &Services) -> Result<()> {
        let (number, now) = (self.number, services.clock.now());
        *self.last_at.lock() = now;
        let sql = "UPDATE server_runs SET alive_at = $2 WHERE number = $1";
        services.db.write(move |tx| tx.run(sql, &[&number, &now]).map(drop)).await
    }

    pub(super) async fn beat_if_due(&self, services: &Services) -> Result<()> {
        let last_at = *self.last_at.lock();
        let is_due = !(last_at..last_at + BEAT_EVERY).contains(&services.clock.now());
        if is_due { self.beat(services).await } else { Ok(()) }
    }
}

/// When the server started again, if that was so recently that displays still have time to return.
pub fn restarted_at(server_tx: Tx, now: Time) -> Result<Option<Time>> {
    let sql = "SELECT started_at FROM server_runs WHERE number > 1 ORDER BY number DESC LIMIT 1";
    Ok(server_tx.find::<Time>(sql, &[])?.filter(|started_at| now < *started_at + GRACE))
}

impl Downtime {
    /// The downtime that cut off a contact, if that was in an earlier run and the display was online as it ended.
    pub fn after(server_tx: Tx, contact: &Contact) -> Result<Option<Self>> {
        let sql = "SELECT alive_at, (SELECT started_at FROM server_runs ORDER BY number DESC LIMIT 1) FROM server_runs
                   WHERE started_at <= $1 ORDER BY number DESC LIMIT 1";
        let run = server_tx.find::<(Time, Time)>(sql, &[&contact.last_seen_at])?;
        let run =
            run.filter(|(alive_at, started_at)| contact.last_seen_at < *started_at && *alive_at < contact.online_until);
        Ok(run
            .map(|(alive_at, ended_at)| Self { began_at: alive_at.max(contact.last_seen_at).min(ended_at), ended_at }))
    }

    pub fn grace_until(&self) -> Time {
        self.ended_at + GRACE
    }

    pub fn length_ms(&self) -> i64 {
        self.ended_at.0 - self.began_at.0
    }

    /// Whether it is longer than any display may be silent.
    pub fn is_long(&self) -> bool {
        self.ended_at.since(self.began_at) > PATIENCE
    }

    pub fn verdict(&self) -> Verdict {
        let length = wording::length(self.length_ms());
        let evidence = vec![format!("The server was not running for {length}. Screens play on without it.")];
        Verdict { cause: Cause::ServerDown, evidence }
    }
}
