//! The times at which a display is meant to be on, which alone count for its uptime.

use std::ops::Range;

use placard_program::{Level, LevelKind, Rule, Zone};

use crate::{
    access::locations,
    db::Tx,
    error::Result,
    id::{DisplayId, LocationId},
    programs::calendar::Times,
};

/// When opening hours hold within a span. With no hours, that is all of it.
pub fn within(zone: &Zone, hours: Option<&[Rule]>, span: &Range<i64>) -> Times {
    let Some(hours) = hours else { return Times::of(span.clone()) };
    let closed = Level { unless: hours.to_vec(), ..Level::constant(LevelKind::Closed, "", "") };
    Times::when(span, |time_ms| {
        let stretch = closed.stretch(zone, time_ms);
        (!stretch.holds, stretch.until_ms)
    })
}

/// How much of a span lies in a display's opening hours as they are now. While it is suspended, none does.
pub fn open_ms(tx: Tx, display: &DisplayId, span: &Range<i64>) -> Result<i64> {
    let sql = "SELECT location_id, time_zone FROM displays
               WHERE organization_id = $org AND $within(location_id) AND id = $1 AND NOT suspended";
    let Some((location, zone)) = tx.find::<(Option<LocationId>, Option<Zone>)>(sql, &[display])? else { return Ok(0) };
    let setting = locations::setting(tx, location.as_ref())?;
    let hours = setting.hours.as_ref().map(|hours| &hours.opening_hours[..]);
    Ok(within(&zone.unwrap_or(setting.zone), hours, span).length_ms())
}
