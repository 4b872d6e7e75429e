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
    if at <= cx.now {
        cx.warn("Its expiry has passed, so it does not play.".into());
    }
    EXPIRIES.start(cx, &Expire { id: id.clone() }, at)
}

impl Job for Expire {
    async fn run(self, services: &Services, scope: &Scope) -> Result<()> {
        let sql = "UPDATE media SET archived = archived OR archive_on_expiry
                   WHERE organization_id = $org AND id = $1 AND expires_at <= $2";
        let id = self.id.clone();
        super::change(services, scope, &self.id, move |tx: Tx, now| Ok(tx.run(sql, &[&id, &now])? > 0)).await
    }
}
