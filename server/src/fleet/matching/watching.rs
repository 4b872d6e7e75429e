//! Judges captures as they come, and has a display with a wrong picture take another.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use super::{Case, Verdict, record};
use crate::{
    db::{Scope, Tx},
    error::{Result, blocking},
    fleet::{captures::Stored, commands::Order},
    id::{DisplayId, OrganizationId},
    services::Services,
};

/// What to wake when a capture has been stored.
pub const TOPIC: &str = "captures";
/// A screen's report of a change may arrive just after its capture of it.
const SETTLING: Duration = Duration::from_millis(500);
const AT_ONCE: usize = 100;
const LOOK_EVERY: Duration = Duration::from_secs(10);
const AGAIN_AFTER: Duration = Duration::from_secs(30);
/// A mismatch that has lasted this long is looked at less often, as a full-size capture is megabytes.
const LONG_KNOWN: Duration = Duration::from_mins(15);
const SELDOM_AGAIN_AFTER: Duration = Duration::from_mins(4);

/// Works until the server stops. A failure has been logged where it arose.
pub async fn work(services: &Arc<Services>) {
    let judging = async {
        let mut listener = services.wakes.listen(TOPIC);
        loop {
            match judge_some(services).await {
                Ok(AT_ONCE) => continue,
                Ok(_) => listener.woken().await,
                Err(_) => tokio::time::sleep(LOOK_EVERY).await,
            }
            tokio::time::sleep(SETTLING).await;
        }
    };
    let asking = async {
        loop {
            let next = services.clock.now() + LOOK_EVERY;
            ask_again(services).await.ok();
            tokio::time::timeout(LOOK_EVERY, services.clock.reach(next)).await.ok();
        }
    };
    services.stopping.run_until_cancelled(async { tokio::join!(judging, asking) }).await;
}

/// Judges the oldest captures that have no verdict, one at a time and outside the studio's queue, in which programs
/// are composed. It counts them.
async fn judge_some(services: &Arc<Services>) -> Result<usize> {
    services.presence.save_news().await?;
    let sql = "SELECT * FROM captures WHERE verdict IS NULL ORDER BY captured_at LIMIT $1";
    let captures = services.db.read(move |tx| tx.all::<Stored>(sql, &[&AT_ONCE])).await?;
    let (count, mut verdicts) = (captures.len(), Vec::new());
    for capture in captures {
        let judge = async {
            let (case, services) =
                (Case::of(services, &capture, capture.image(services).await?).await?, services.clone());
            blocking(move || case.judge(&services)).await
        };
        // One that cannot be judged must not hold up the rest for ever.
        let verdict = judge.await.unwrap_or_else(|_| Verdict::new(None, "The server could not compare it."));
        verdicts.push((capture, verdict));
    }
    if count > 0 {
        services
            .db
            .write(move |tx| verdicts.iter().try_for_each(|(capture, verdict)| record(tx, capture, verdict)))
            .await?;
    }
    Ok(count)
}

async fn ask_again(services: &Services) -> Result<()> {
    let now = services.clock.now();
    let sql = "SELECT organization_id, id FROM displays d WHERE mismatch_since IS NOT NULL AND online_until > $1
               AND NOT EXISTS (SELECT 1 FROM captures c WHERE c.display_id = d.id
                 AND c.captured_at > CASE WHEN d.mismatch_since > $2 THEN $3 ELSE $4 END)
               AND NOT EXISTS (SELECT 1 FROM commands c WHERE c.display_id = d.id AND c.kind = 'screenshot'
                 AND (c.created_at > $3 OR (c.ended_at IS NULL AND c.expires_at > $1)))
               ORDER BY mismatch_since DESC LIMIT $5";
    let [long_known, again, seldom] = [LONG_KNOWN, AGAIN_AFTER, SELDOM_AGAIN_AFTER].map(|span| now - span);
    let find =
        move |tx: Tx| tx.all::<(OrganizationId, DisplayId)>(sql, &[&now, &long_known, &again, &seldom, &AT_ONCE]);
    let mut due = BTreeMap::<_, Vec<_>>::new();
    for (organization, display) in services.db.read(find).await? {
        due.entry(organization).or_default().push(display);
    }
    for (organization, displays) in due {
        let queue = move |tx: Tx| Order::screenshot(false).queue(tx, &displays, now).map(|_| displays);
        let displays = services.write(&Scope { organization, pin: None }, queue).await?;
        services.wakes.wake(displays.iter().map(|id| &**id));
    }
    Ok(())
}
