//! Giving displays a default or a schedule, and keeping the record of what they use.

use crate::{
    content::{self, ContentKind, Stage, Summary},
    db::Json,
    error::Result,
    id::{ContentId, DisplayId},
    operation::Context,
};

/// Makes content the schedule of these displays if it is one, and else their default.
pub fn assign(cx: &mut Context, displays: &[DisplayId], id: &ContentId) -> Result<Summary> {
    let content = content::assignable(cx.tx, id)?;
    let column = if content.kind == ContentKind::Schedule { "schedule_id" } else { "default_content_id" };
    let sql = format!(
        "UPDATE displays SET {column} = $2
         WHERE organization_id = $org AND $within(location_id) AND id IN (SELECT value FROM $each($1))"
    );
    cx.tx.run(&sql, &[&Json(displays), id])?;
    reassigned(cx, displays).map(|()| content)
}

/// Passes on a change to the default, the schedule or the own entries of these displays.
pub fn reassigned(cx: &mut Context, displays: &[DisplayId]) -> Result<()> {
    content::set_uses(cx.tx, displays, Stage::Live, &[])?;
    let sql = "WITH given AS (SELECT id, default_content_id, schedule_id FROM displays WHERE id IN (SELECT value FROM $each($1)))
               INSERT INTO uses SELECT $org, id, 'live', used_id FROM (
                 SELECT id, default_content_id AS used_id FROM given
                 UNION SELECT id, schedule_id FROM given
                 UNION SELECT owner_id, content_id FROM claims WHERE owner_id IN (SELECT id FROM given)
               ) pairs WHERE used_id IS NOT NULL";
    cx.tx.whole_organization().run(sql, &[&Json(displays)])?;
    cx.went_live(displays.iter().map(|id| &**id));
    Ok(())
}
