//! Keeps the item that is on screen running while its playlist is edited.

use std::collections::BTreeMap;

use placard_program::{Playlists, When, Zone};

use super::{playlists::nesting, repertoire::Repertoire};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    id::ContentId,
    operation::Context,
};

/// Makes an edit of a playlist, and gives it and each playlist that holds it the anchors at which they carry on.
pub fn keeping_place<T>(cx: &mut Context, id: &str, edit: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
    let (tx, now) = (cx.tx.whole_organization(), cx.now);
    let affected = nesting::holders(tx, id)?;
    let before = playlists(tx, &affected, now)?;
    let result = edit(cx)?;
    let after = playlists(tx, &affected, now)?;

    // Displays are many, and the ways in which they can have started a playlist are few.
    let sql = "SELECT time_zone FROM organizations WHERE id = $org
               UNION SELECT time_zone FROM locations WHERE organization_id = $org AND time_zone IS NOT NULL
               UNION SELECT time_zone FROM displays WHERE organization_id = $org AND time_zone IS NOT NULL";
    let zones = tx.all::<Zone>(sql, &[])?;
    for id in affected {
        let sql = "SELECT applies FROM claims WHERE organization_id = $org AND content_id = $1 UNION SELECT '{}'";
        let mut anchors = BTreeMap::new();
        for (when,) in tx.all::<(When,)>(sql, &[&id])? {
            let stretches = zones.iter().map(|zone| (zone, when.stretch(zone, now.0)));
            let running = stretches.filter(|(_, stretch)| stretch.holds);
            anchors.extend(running.map(|(zone, on)| {
                let from_the_top = || (after.run(&id, zone, on.since_ms, now.0).origin_ms, now.0);
                after.carry_over(&before, &id, zone, on.since_ms, now.0).unwrap_or_else(from_the_top)
            }));
        }
        let own = anchors.remove(&None).map(Time);
        let resumed: Vec<_> = anchors.into_iter().filter_map(|(origin, anchor)| Some((origin?, anchor))).collect();
        let sql =
            "UPDATE content SET anchor = coalesce($2, anchor), resumed = $3 WHERE organization_id = $org AND id = $1";
        tx.run(sql, &[&id, &own, &Json(resumed)])?;
    }
    Ok(result)
}

fn playlists(tx: Tx, ids: &[ContentId], now: Time) -> Result<Playlists> {
    let mut repertoire = Repertoire::for_any_screen(now);
    ids.iter().try_for_each(|id| repertoire.include(tx, id))?;
    Ok(repertoire.playlists)
}
