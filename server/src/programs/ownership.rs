//! Which campaigns, takeovers and emergency templates a pinned caller sees, and which it may change.

pub use crate::audiences::VISIBLE;
use crate::{db::Tx, error::Result};

/// Whether an object's audience cannot leave the caller's location.
pub fn is_callers(tx: Tx, id: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM audiences WHERE organization_id = $org AND owner_id = $1 AND $within(within_location_id)";
    Ok(tx.find::<u32>(sql, &[&id])?.is_some())
}

/// How many of the caller's displays are in an object's audience.
pub fn display_count(tx: Tx, id: &str) -> Result<usize> {
    let sql = "SELECT count(*) FROM audience_members m JOIN displays d ON d.id = m.display_id
               WHERE m.organization_id = $org AND m.owner_id = $1 AND $within(d.location_id)";
    tx.one(sql, &[&id])
}
