//! Takes an item off the screens when it expires.

use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::{Scope, Tx},
    error::Result,
    id::MediaId,
    jobs::{Job, Queue},
    operation::Context,
    services::Services,
};

pub const EXPIRIES: Queue<Expire> = Queue::new("expiries", 1);

#[derive(Clone, Serialize, Deserialize)]
pub struct Expire {
    id: MediaId,
}

pub fn plan(cx: &mut Context, id: &MediaId, at: Time) -> Result<()> {
    if at > cx.now {
        return EXPIRIES.start(cx, &Expire { id: id.clone() }, at);
    }
    cx.warn("Its expiry has passed, so it does not play.".into());
    // A job would change the item behind the caller's back, and outdate the version in the answer.
    expire(cx.tx, id, cx.now).map(drop)
}

/// Archives an item that has expired and asks for that. It tells whether the item has expired.
fn expire(tx: Tx, id: &MediaId, now: Time) -> Result<bool> {
    let sql = "UPDATE media SET archived = archived OR archive_on_expiry
               WHERE organization_id = $org AND id = $1 AND expires_at <= $2";
    Ok(tx.run(sql, &[id, &now])? > 0)
}

impl Job for Expire {
    async fn run(self, services: &Services, scope: &Scope) -> Result<()> {
        let id = self.id.clone();
        super::change(services, scope, &self.id, move |tx, now| expire(tx, &id, now)).await
    }
}
