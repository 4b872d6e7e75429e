//! The other takeovers on a takeover's displays, which it covers, lies under, or leaves behind.

use placard_program::LevelKind;
use schemars::JsonSchema;
use serde::Serialize;

use super::{STATUS, Takeover};
use crate::{displays, error::Result, id::TakeoverId, operation::Context, programs::claims::Claim};

/// The displays in scope of the takeover `$2`.
const DISPLAYS: &str = "displays WHERE organization_id = $org AND $within(location_id)
                        AND id IN (SELECT display_id FROM audience_members WHERE owner_id = $2)";

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rival {
    #[serde(flatten)]
    takeover: Takeover,
    /// How many displays the two have in common.
    display_count: usize,
    #[serde(skip)]
    rank: u32,
}

/// The first 20 that are active, from the top down.
fn of(cx: &Context, id: &str) -> Result<Vec<Rival>> {
    let sql = format!(
        "SELECT t.id, c.rank, count(*) FROM takeovers t JOIN claims c ON c.owner_id = t.id AND c.place = 0
         CROSS JOIN audience_members m
         WHERE t.organization_id = $org AND t.id <> $2 AND {STATUS} = 'active'
         AND m.owner_id = t.id AND m.display_id IN (SELECT id FROM {DISPLAYS})
         GROUP BY t.id, c.rank ORDER BY c.rank DESC, t.id DESC LIMIT 20"
    );
    let rival =
        |(id, rank, display_count)| Ok(Rival { takeover: Takeover::get(cx.tx, &id, cx.now)?, display_count, rank });
    cx.tx.all::<(TakeoverId, u32, usize)>(&sql, &[&cx.now, &id])?.into_iter().map(rival).collect()
}

/// Lists the takeovers that a new one covers, and warns of what still outranks it.
pub fn note(cx: &mut Context, claim: &Claim) -> Result<()> {
    for Rival { takeover, display_count, rank } in of(cx, &claim.owner_id)? {
        let (noun, name) = (takeover.noun(), &takeover.name);
        // Every severity is above a cast's rank.
        if rank > claim.rank {
            let displays = displays::counted(display_count);
            cx.warn(format!("The {noun} \"{name}\" outranks it on {displays}, until that ends."));
        } else {
            cx.displaced(noun, &takeover.id, name);
        }
    }
    if claim.kind == LevelKind::Cast {
        let sql = format!("SELECT count(*) FROM {DISPLAYS} AND suspended");
        let count = cx.tx.one::<usize>(&sql, &[&cx.now, &claim.owner_id])?;
        if count > 0 {
            cx.warn(format!("It does not show on suspended displays, and it is for {count} of them."));
        }
    }
    Ok(())
}

/// Warns of those that remain when one ends. Two people who start the same emergency make two.
pub fn left_by(cx: &mut Context, id: &TakeoverId) -> Result<Vec<Rival>> {
    let rivals = of(cx, id)?;
    for Rival { takeover, display_count, .. } in &rivals {
        let (noun, name, displays) = (takeover.noun(), &takeover.name, displays::counted(*display_count));
        cx.warn(format!("Another takeover stays on {displays}: the {noun} \"{name}\". End that too, if it is over."));
    }
    Ok(rivals)
}
