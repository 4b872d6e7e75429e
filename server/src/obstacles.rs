//! What keeps a location or a group from being deleted.

use serde::{Deserialize, Serialize};

use crate::{
    audiences::VISIBLE,
    error::{Kind, Result},
    operation::{Context, Permission, count_of},
};

const MAX_LISTED: usize = 50;
const MAX_IN_MESSAGE: usize = 5;

#[derive(Serialize, Deserialize)]
struct Obstacle {
    kind: String,
    id: String,
    name: String,
    /// Whether it is within the caller's location.
    #[serde(skip_serializing)]
    is_visible: bool,
}

impl Obstacle {
    fn is_listed_for(&self, cx: &Context) -> bool {
        match &*self.kind {
            "location" => cx.caller.has(Permission::LocationView),
            "display" => cx.caller.has(Permission::DisplayView),
            "key" => cx.caller.has(Permission::KeyManage) && !cx.caller.is_assistant(cx.author.door),
            "campaign" => cx.caller.has(Permission::CampaignView),
            _ => cx.caller.has(Permission::TakeoverView),
        }
    }
}

/// Fails if anything lies in this object or is aimed at it, and lists those that the caller could list anyway.
///
/// A paused campaign or an ended takeover is no obstacle. Its audience keeps the id, which matches no display from
/// then on: to drop it would lift a condition, and so widen the audience.
pub fn refuse_deletion(cx: &Context, id: &str, name: &str) -> Result<()> {
    let sql = format!(
        "SELECT 'location' AS kind, id, name, $within(id) AS is_visible
         FROM locations WHERE organization_id = $org AND parent_id = $1
         UNION SELECT 'display', id, name, TRUE FROM displays WHERE organization_id = $org AND location_id = $1
         UNION SELECT 'key', id, name, TRUE FROM credentials WHERE organization_id = $org AND location_id = $1
         UNION SELECT c.kind, c.owner_id, c.name, {VISIBLE}
         FROM (SELECT owner_id AS id, organization_id, within_location_id FROM audiences) t
         JOIN claims c ON c.owner_id = t.id
         WHERE t.organization_id = $org AND c.place = 0 AND (c.ends_at IS NULL OR c.ends_at > $2)
           AND (t.within_location_id = $1 OR EXISTS (
             SELECT 1 FROM audience_terms WHERE owner_id = t.id AND kind <> 'tag' AND value = $1))
         ORDER BY kind, id"
    );
    let mut obstacles = cx.tx.all::<Obstacle>(&sql, &[&id, &cx.now])?;
    let count = obstacles.len();
    if count == 0 {
        return Ok(());
    }
    obstacles.retain(|obstacle| obstacle.is_visible && obstacle.is_listed_for(cx));
    let (shown, hidden) = (obstacles.len(), count - obstacles.len());
    obstacles.truncate(MAX_LISTED);
    let named =
        obstacles.iter().take(MAX_IN_MESSAGE).map(|Obstacle { kind, name, .. }| format!("the {kind} \"{name}\""));
    let more = (shown > MAX_IN_MESSAGE).then(|| format!("and {} more", shown - MAX_IN_MESSAGE));
    let unseen = (hidden > 0).then(|| format!("{} that this credential cannot see", count_of(hidden, "object")));
    let message =
        format!("\"{name}\" is still needed by {}.", Vec::from_iter(named.chain(more).chain(unseen)).join(", "));
    let hint = match hidden {
        0 => "Move, change, end or delete each of those in `inTheWay` first.",
        _ => "Ask an admin of the whole organization, who is told what they are.",
    };
    Err(Kind::ValidationFailed.because(message, hint).with("inTheWay", obstacles).with("count", count))
}
