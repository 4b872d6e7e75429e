//! The work that runs by itself so that nobody has to ask: watching for alerts, and sending what is to be sent.

use super::{
    alerts::{self, Watcher},
    deliveries::{self, courier, outbox},
    notifications::{self, notices},
    webhooks,
};
use crate::{
    clock::Time,
    db::{Scope, Tx},
    error::Result,
    operation::Entry,
    services::Services,
};

pub fn operations() -> Vec<Entry> {
    [alerts::operations, notifications::operations, webhooks::operations].iter().flat_map(|part| part()).collect()
}

/// Runs until the server stops.
pub async fn work(services: &Services) {
    tokio::join!(
        services.stopping.run_until_cancelled(watch(services)),
        outbox::work(services),
        courier::work(services)
    );
}

pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    [alerts::sweep, notices::sweep, deliveries::sweep].iter().try_for_each(|sweep| sweep(tx, now))
}

/// A failure has been logged where it arose, and the next look tries again.
async fn watch(services: &Services) {
    let (mut watcher, pause) = (Watcher::new(services.clock.now()), services.alerting.pause());
    loop {
        let now = services.clock.now();
        services.presence.save().await.ok();
        let organizations = services.db.read(|tx| tx.all("SELECT id FROM organizations", &[])).await;
        for organization in organizations.unwrap_or_default() {
            let scope = Scope { organization, pin: None };
            watcher.look(services, &scope, now).await.ok();
            notices::look(services, &scope, now).await.ok();
        }
        // The time-out keeps it going when the machine's clock is set back.
        tokio::time::timeout(pause, services.clock.reach(now + pause)).await.ok();
    }
}
