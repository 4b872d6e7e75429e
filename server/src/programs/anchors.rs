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
/// `zones` are those of its displays, the most common first.
pub fn keeping_place<T>(
    cx: &mut Context,
    id: &str,
    zones: &[Zone],
    edit: impl FnOnce(&mut Context) -> Result<T>,
) -> Result<T> {
    let (tx, now) = (cx.tx.whole_organization(), cx.now);
    let affected = nesting::holders(tx, id)?;
    let before = playlists(tx, &affected, now)?;
    let result = edit(cx)?;
    let after = playlists(tx, &affected, now)?;

    for id in affected {
        // An edit can bring loops into step that were apart. The anchor that is worked out last then stands.
        let mut anchors = BTreeMap::new();
        for when in starts(tx, &id)? {
            let stretches = zones.iter().rev().map(|zone| (zone, when.stretch(zone, now.0)));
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

/// The ways in which displays can have started a playlist, which are few however many the displays are. A default has no
/// condition, and comes last if the playlist is some display's.
fn starts(tx: Tx, id: &ContentId) -> Result<Vec<When>> {
    let sql = "SELECT DISTINCT applies FROM claims WHERE organization_id = $org AND content_id = $1";
    let mut starts: Vec<_> = tx.all::<(When,)>(sql, &[id])?.into_iter().map(|(when,)| when).collect();
    let sql = "SELECT EXISTS (SELECT 1 FROM displays WHERE organization_id = $org AND default_content_id = $1)";
    starts.insert(if starts.is_empty() || !tx.one::<bool>(sql, &[id])? { 0 } else { starts.len() }, When::default());
    Ok(starts)
}

fn playlists(tx: Tx, ids: &[ContentId], now: Time) -> Result<Playlists> {
    let mut repertoire = Repertoire::for_any_screen(now);
    ids.iter().try_for_each(|id| repertoire.include(tx, id))?;
    Ok(repertoire.playlists)
}
