//! When each credential was last used, without a write for every call.

use std::time::Duration;

use moka::sync::Cache;

use crate::{
    clock::{Clock, Time},
    db::Db,
    id::CredentialId,
};

const PRECISION: Duration = Duration::from_mins(1);

pub struct LastUses {
    db: Db,
    clock: Clock,
    written: Cache<CredentialId, Time>,
}

impl LastUses {
    pub fn new(db: Db, clock: Clock) -> Self {
        Self { db, clock, written: Cache::builder().max_capacity(100_000).time_to_live(PRECISION).build() }
    }

    /// The call does not wait for the write, and works also when the disk is full.
    pub fn note(&self, id: &CredentialId) {
        let now = self.clock.now();
        let entry = self.written.entry_by_ref(id).or_insert_with_if(|| now, |written| now.since(*written) >= PRECISION);
        if entry.is_fresh() {
            let (db, id) = (self.db.clone(), id.clone());
            let sql = "UPDATE credentials SET last_used_at = $2 WHERE id = $1";
            tokio::spawn(async move { db.write(move |tx| tx.run(sql, &[&id, &now])).await });
        }
    }
}
