//! Deleting a display, and restoring it.

use serde_json::Value;

use super::{Display, Status, walls};
use crate::{
    db::Bundle,
    error::Result,
    id::DisplayId,
    operation::{Context, replay},
    recycle_bin::{BinKind, Deleted, Discard},
};

/// Deletes a display, which frees its seat and sends its screen back to a pairing code.
pub(super) fn delete(cx: &mut Context, display: Display) -> Result<Deleted<Display>> {
    let (id, name, location) = (display.id.clone(), display.name.clone(), display.location_id.clone());
    let groups: Vec<_> = display.groups.iter().map(|group| format!("\"{}\"", group.name)).collect();
    if !groups.is_empty() {
        cx.warn(format!("It is in use, as a member of {}.", groups.join(", ")));
    }
    cx.replaced("display", &id, &name);
    cx.cut_off(&id, &name, display.status == Status::Online);
    let discard = Discard { location: location.as_ref(), ..Discard::new(BinKind::Display, &id, &name) };
    let deleted = discard.finish(cx, display)?;
    cx.describe(format!(
        "Delete the display \"{name}\". Its screen stops playing, and its seat is freed. The recycle bin keeps it for 30 days."
    ));
    Ok(deleted)
}

/// Puts a display back, with its screen if that has not become another display.
pub fn restore(cx: &mut Context, id: &str, mut rows: Bundle) -> Result<()> {
    super::check_seat(cx)?;
    rows.column("displays", "online_until").for_each(|until| *until = 0.into());
    for secret in rows.column("displays", "secret_hash") {
        let Some(hash) = secret.as_str().map(str::to_owned) else { continue };
        if cx.server_tx.find::<DisplayId>("SELECT id FROM displays WHERE secret_hash = $1", &[&hash])?.is_some() {
            *secret = Value::Null;
            cx.warn("Its screen is another display now. Give it a new device or link.".into());
        } else {
            cx.server_tx.run("DELETE FROM pairing_codes WHERE secret_hash = $1", &[&hash])?;
            cx.wake(hash);
        }
    }
    let had_location = rows.column("displays", "location_id").any(|location| !location.is_null());
    rows.put_back(cx.tx)?;
    let id = DisplayId(id.into());
    if had_location && super::get(cx.tx, &id, cx.now)?.location_id.is_none() {
        cx.warn("Its location has been deleted, so it comes back with none.".into());
    }
    walls::rejoin(cx, &id)?;
    replay::outdate_open_targets(cx.tx)
}
