//! Which campaigns, takeovers and emergency templates a pinned caller sees, and which it may change.

use crate::{db::Tx, error::Result};

/// SQL for whether the caller sees `t`: its audience keeps to the caller's location, or has a display there.
pub const VISIBLE: &str = "t.organization_id = $org AND (
      EXISTS (SELECT 1 FROM audiences a WHERE a.owner_id = t.id AND $within(a.within_location_id))
      OR EXISTS (SELECT 1 FROM audience_members m JOIN displays d ON d.id = m.display_id
                 WHERE m.owner_id = t.id AND $within(d.location_id)))";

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
