//! Reads time rules back to whoever writes them, in the zones of the displays that will follow them.

use std::collections::BTreeMap;

use placard_program::{Rule, Zone};
use serde::Serialize;

use crate::{access::locations, content, db::Json, error::Result, id::LocationId, operation::Context};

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

/// The zones of the displays that these objects reach. With none, it is the caller's own.
fn zones(cx: &Context, owners: &[impl Serialize]) -> Result<Vec<Zone>> {
    let sql = format!(
        "SELECT DISTINCT time_zone, location_id FROM displays WHERE organization_id = $org AND $within(location_id) AND id IN ({})",
        content::REACHED
    );
    let mut places = cx.tx.all::<(Option<Zone>, Option<LocationId>)>(&sql, &[&Json(owners)])?;
    if places.is_empty() {
        places.push((None, cx.caller.scope.pin.clone()));
    }
    let mut zones = BTreeMap::new();
    for (own, location) in places {
        let zone = own.map_or_else(|| locations::setting(cx.tx, location.as_ref()).map(|at| at.zone), Ok)?;
        zones.insert(zone.to_string(), zone);
    }
    Ok(zones.into_values().collect())
}
