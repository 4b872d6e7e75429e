//! How a takeover ends: by a call or by its time. Its record and claims stay for a while, to tell what was on screen.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Changed, Status, Takeover, TakeoverKind,
    rivals::{self, Rival},
};
use crate::{
    audiences,
    clock::Time,
    content::{self, Stage},
    db::{Scope, Tx},
    displays,
    error::Result,
    id::TakeoverId,
    jobs::{Job, Queue},
    operation::{Change, Class, Context, Permission, Spec, replay},
    programs::{cards, claims},
    services::Services,
};

const KEPT: Duration = Duration::from_hours(7 * 24);
const EXPIRIES: Queue<Expire> = Queue::new("takeovers", 1);

/// Ends a cast, a quick post, an emergency or a drill. Its displays go back to what they would play without it; one
/// that is offline does so when it comes back. `stillActive` has the other takeovers that stay on them. Next, see all
/// that is active with list_takeovers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EndTakeover {
    /// The cast or emergency, from list_takeovers.
    takeover_id: TakeoverId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ended {
    #[serde(flatten)]
    ended: Changed,
    /// The other takeovers that stay on its displays, from the top down. The first 20.
    still_active: Vec<Rival>,
}

impl Change for EndTakeover {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "end_takeover",
        "End a cast or an emergency",
        "POST /v1/takeovers/{takeoverId}/end",
        Some(Permission::TakeoverCast),
    )
    .tool()
    .destructive()
    .urgent();
    type Output = Ended;

    fn run(self, cx: &mut Context) -> Result<Ended> {
        let (tx, now, id) = (cx.tx, cx.now, &self.takeover_id);
        let takeover = Takeover::get(tx, id, now)?;
        let (noun, name) = (takeover.noun(), &takeover.name);
        if takeover.kind == TakeoverKind::Emergency {
            cx.require(Permission::EmergencyTrigger, "Ending an emergency")?;
        }
        let still_active = rivals::left_by(cx, id)?;
        if takeover.status != Status::Active {
            cx.describe(format!("Nothing changes: the {noun} \"{name}\" is over already."));
            return Ok(Ended { ended: Takeover::changed(tx, id, now)?, still_active });
        }
        tx.run("UPDATE takeovers SET ended_at = $2 WHERE organization_id = $org AND id = $1", &[id, &now])?;
        let mut all = claims::of_owners(tx, [&id.0], now)?.into_values().flatten().collect::<Vec<_>>();
        all.iter_mut().for_each(|claim| claim.applies.ends_ms = Some(now.0));
        claims::set(tx, id, &all)?;
        content::set_uses(tx, &[id], Stage::Live, &[])?;

        let ended = Takeover::changed(tx, id, now)?;
        cx.replaced(noun, id, name);
        cx.went_live([&**id]);
        cx.describe(format!("End the {noun} \"{name}\" on {}.", displays::counted(ended.display_count)));
        Ok(Ended { ended, still_active })
    }
}

/// Screens end a timed takeover by themselves. This lets go of its content, for them and for the library.
#[derive(Clone, Serialize, Deserialize)]
struct Expire {
    id: TakeoverId,
}

pub(super) fn plan(cx: &mut Context, id: &TakeoverId, at: Time) -> Result<()> {
    EXPIRIES.start(cx, &Expire { id: id.clone() }, at)
}

impl Job for Expire {
    async fn run(self, services: &Services, scope: &Scope) -> Result<()> {
        let release = move |tx: Tx| {
            let sql = "SELECT id FROM takeovers WHERE organization_id = $org AND id = $1 AND ended_at IS NULL";
            let ids = tx.all::<String>(sql, &[&self.id])?;
            content::set_uses(tx, &ids, Stage::Live, &[])?;
            replay::outdate(tx, &ids)?;
            content::renew(tx, &ids)
        };
        let displays = services.write(scope, release).await?;
        services.wakes.wake(displays.iter().map(|id| &**id));
        Ok(())
    }
}

/// Expires takeovers until the server stops.
pub async fn work(services: &Services) {
    EXPIRIES.work(services).await;
}

/// Deletes the takeovers of every organization that have been over for long enough.
pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    let sql = "DELETE FROM takeovers WHERE coalesce(ended_at, expires_at) < $1 RETURNING organization_id, id";
    for (organization, id) in tx.all::<(_, TakeoverId)>(sql, &[&(now - KEPT)])? {
        let scope = Scope { organization, pin: None };
        let tx = tx.within(&scope);
        claims::set(tx, &id, &[])?;
        audiences::remove(tx, &id)?;
        content::remove(tx, &cards::id_for(&id))?;
    }
    Ok(())
}
