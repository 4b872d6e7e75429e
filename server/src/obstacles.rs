//! What keeps a location or a group from being deleted.

use serde::{Deserialize, Serialize};

use crate::{
    error::{Kind, Result},
    operation::Context,
};

const MAX_LISTED: usize = 50;
const MAX_IN_MESSAGE: usize = 5;

#[derive(Serialize, Deserialize)]
struct Obstacle {
    kind: String,
    id: String,
    name: String,
}

/// Fails, and lists them, if anything lies in this object or is aimed at it.
///
/// A paused campaign or an ended takeover is no obstacle. Its audience keeps the id, which matches no display from
/// then on: to drop it would lift a condition, and so widen the audience.
pub fn refuse_deletion(cx: &Context, id: &str, name: &str) -> Result<()> {
    let sql = "SELECT 'location' AS kind, id, name FROM locations WHERE organization_id = $org AND parent_id = $1
               UNION SELECT 'display', id, name FROM displays WHERE organization_id = $org AND location_id = $1
               UNION SELECT 'key', id, name FROM credentials WHERE organization_id = $org AND location_id = $1
               UNION SELECT c.kind, c.owner_id, c.name FROM audiences a JOIN claims c ON c.owner_id = a.owner_id
               WHERE a.organization_id = $org AND c.place = 0 AND (c.ends_at IS NULL OR c.ends_at > $2)
                 AND (a.within_location_id = $1 OR EXISTS (
                   SELECT 1 FROM audience_terms WHERE owner_id = a.owner_id AND kind <> 'tag' AND value = $1))
               ORDER BY kind, id";
    let mut obstacles = cx.tx.whole_organization().all::<Obstacle>(sql, &[&id, &cx.now])?;
    let count = obstacles.len();
    if count == 0 {
        return Ok(());
    }
    obstacles.truncate(MAX_LISTED);
    let named =
        obstacles.iter().take(MAX_IN_MESSAGE).map(|Obstacle { kind, name, .. }| format!("the {kind} \"{name}\""));
    let more = (count > MAX_IN_MESSAGE).then(|| format!("and {} more", count - MAX_IN_MESSAGE));
    let message = format!("\"{name}\" is still needed by {}.", Vec::from_iter(named.chain(more)).join(", "));
    let hint = "Move, change, end or delete each of those in `inTheWay` first.";
    Err(Kind::ValidationFailed.because(message, hint).with("inTheWay", obstacles).with("count", count))
}
