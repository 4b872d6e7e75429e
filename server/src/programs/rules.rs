//! Reads time rules back to whoever writes them, in the zones of the displays that will follow them.

use placard_program::{Rule, Stretch, When, Zone};
use serde::Serialize;

use crate::{access::locations, clock::Time, content, db::Json, error::Result, operation::Context};

/// Puts rules in a change's preview, each with the name of what it plays. `owners` are the objects that have them.
pub fn preview(cx: &mut Context, owners: &[impl Serialize], rules: &[(String, Rule)]) -> Result<()> {
    if rules.is_empty() {
        return Ok(());
    }
    let zones = zones(cx, owners)?;
    for (name, rule) in rules {
        cx.read_rule(name, rule, &zones);
    }
    Ok(())
}

/// Whether it will never hold again from this time on.
pub fn is_over(when: &When, zone: &Zone, time: Time) -> bool {
    matches!(when.stretch(zone, time.0), Stretch { holds: false, until_ms: None, .. })
}

/// The zones of the displays that these objects reach, the most common first. With none, it is the caller's own.
pub fn zones(cx: &Context, owners: &[impl Serialize]) -> Result<Vec<Zone>> {
    let mut zones = locations::zones_of_displays(cx.tx, &format!("id IN ({})", content::REACHED), &[&Json(owners)])?;
    if zones.is_empty() {
        zones.push(locations::setting(cx.tx, cx.caller.scope.pin.as_ref())?.zone);
    }
    Ok(zones)
}
