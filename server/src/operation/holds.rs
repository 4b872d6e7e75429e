//! Holds, by which an organization or a location keeps every assistant to the propose level.

use std::collections::BTreeSet;

use super::{Caller, Door, Level};
use crate::{db::Tx, error::Result};

/// The caller as it is at a door: at the propose level, if it is an assistant and all that it can reach is held.
pub fn apply(server_tx: Tx, caller: Caller, door: Door) -> Result<Caller> {
    let sql = "SELECT EXISTS (SELECT 1 FROM holds WHERE organization_id = $org AND (location_id IS NULL
                 OR location_id IN (SELECT ancestor_id FROM location_tree WHERE location_id = $1)))";
    let is_held = caller.level == Level::Manage
        && caller.is_assistant(door)
        && server_tx.within(&caller.scope).one::<bool>(sql, &[&caller.scope.pin])?;
    Ok(if is_held { Caller { level: Level::Propose, is_held, ..caller } } else { caller })
}

/// What is under a hold at one moment.
pub(super) enum Held {
    Everything,
    /// The ids of locations and displays.
    These(BTreeSet<String>),
}

impl Held {
    /// `None` while the organization has no hold.
    pub fn now(tx: Tx) -> Result<Option<Self>> {
        let sql = "SELECT location_id IS NULL FROM holds WHERE organization_id = $org ORDER BY 1 DESC LIMIT 1";
        let Some(is_everything) = tx.find::<bool>(sql, &[])? else { return Ok(None) };
        if is_everything {
            return Ok(Some(Self::Everything));
        }
        let sql = "WITH held (id) AS (
                     SELECT t.location_id FROM holds h JOIN location_tree t ON t.ancestor_id = h.location_id
                     WHERE h.organization_id = $org
                   ) SELECT id FROM held UNION ALL SELECT id FROM displays WHERE location_id IN (SELECT id FROM held)";
        Ok(Some(Self::These(tx.whole_organization().all(sql, &[])?.into_iter().collect())))
    }

    pub fn covers_any<'a>(&self, mut ids: impl Iterator<Item = &'a String>) -> bool {
        match self {
            Self::Everything => true,
            Self::These(held) => ids.any(|id| held.contains(id)),
        }
    }
}
