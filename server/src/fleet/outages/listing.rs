//! Outages as they are read.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Cause;
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::Result,
    fleet::{
        extent::{Asked, Standpoint},
        opening,
    },
    id::{DisplayId, OutageId},
    operation::{Call, Class, Page, Paging, Permission::ReportView, Query, Spec},
};

const RECENT: u32 = 5;
/// `$1` is the time now.
const COLUMNS: &str = "t.id, t.display_id, t.began_at, t.ended_at, t.cause, t.evidence,
    (coalesce(t.ended_at, $1) - t.began_at + 500) / 1000 AS seconds, (t.counted_ms + 500) / 1000 AS counted_seconds,
    (SELECT name FROM displays WHERE id = t.display_id AND $within(location_id)) AS display_name";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outage {
    id: OutageId,
    display_id: DisplayId,
    display_name: String,
    /// When the display was last heard.
    pub began_at: Time,
    /// Null while it lasts.
    pub ended_at: Option<Time>,
    seconds: i64,
    /// The part of it in opening hours, which alone counts against uptime.
    counted_seconds: i64,
    /// While it lasts, this is only likely. It is settled by what the display tells as it returns.
    pub cause: Cause,
    pub evidence: Vec<String>,
}

/// Lists the times in which displays were offline, newest first, each with its cause and the evidence for it. Without
/// `from` and `to`, it lists all that are kept. `query` searches the displays' names. Next, see get_display.
#[derive(Deserialize, JsonSchema)]
pub struct ListOutages {
    #[serde(flatten)]
    asked: Asked,
    /// Only those with this cause.
    cause: Option<Cause>,
    /// Only those that still last, or only those that are over.
    ongoing: Option<bool>,
    #[serde(flatten)]
    paging: Paging,
}

impl Query for ListOutages {
    const SPEC: Spec = Spec::new(Class::Read, "list_outages", "List outages", "GET /v1/outages", Some(ReportView));
    type Output = Page<Outage>;

    async fn answer(self, call: &Call) -> Result<Self::Output> {
        call.services.presence.save_news().await?;
        let standpoint = Standpoint::of(call);
        call.read(move |tx| self.page(tx, &standpoint)).await
    }
}

impl ListOutages {
    fn page(self, tx: Tx, standpoint: &Standpoint) -> Result<Page<Outage>> {
        let (has_period, now) = (self.asked.has_period(), standpoint.now);
        let extent = self.asked.extent(tx, standpoint)?;
        let span = extent.span(&extent.zone);
        // Only the conditions that are needed, so that an index can serve them.
        let chosen = if extent.displays.is_some() { "AND d.id IN (SELECT value FROM $each($2))" } else { "" };
        let table = match extent.displays.is_some() || standpoint.pin.is_some() || self.paging.query.is_some() {
            true => format!(
                "(SELECT o.id, o.display_id, o.began_at, o.ended_at, o.cause, o.evidence, o.counted_ms, d.organization_id,
                    d.name_key FROM displays d CROSS JOIN outages o
                  WHERE o.display_id = d.id AND $within(d.location_id) {chosen})"
            ),
            false => "outages".into(),
        };
        let conditions = [
            (has_period, "t.began_at < $4 AND (t.ended_at IS NULL OR t.ended_at > $3)"),
            (self.cause.is_some(), "t.cause = $5"),
            (self.ongoing == Some(true), "t.ended_at IS NULL"),
            (self.ongoing == Some(false), "t.ended_at IS NOT NULL"),
        ];
        let needed = conditions.into_iter().filter(|(is_needed, _)| *is_needed);
        let from = needed.fold(format!("{table} t WHERE t.organization_id = $org"), |from, (_, condition)| {
            format!("{from} AND {condition}")
        });
        let (displays, cause) = (Json(&extent.displays), Json(self.cause));
        let mut page =
            self.paging.page(tx, COLUMNS, &from, &[&now, &displays, &Time(span.start), &Time(span.end), &cause])?;
        count_ongoing(tx, &mut page.items, now).map(|()| page)
    }
}

/// A display's last few.
pub fn recent(tx: Tx, display: &DisplayId, now: Time) -> Result<Vec<Outage>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM outages t WHERE t.organization_id = $org AND t.display_id = $2 ORDER BY t.began_at DESC LIMIT $3"
    );
    let mut outages = tx.all(&sql, &[&now, display, &RECENT])?;
    count_ongoing(tx, &mut outages, now).map(|()| outages)
}

/// The cause of the outages in a period that count the most against a display.
pub fn main_cause(tx: Tx, display: &str, span: &Range<i64>) -> Result<Option<Cause>> {
    let sql = "SELECT cause FROM outages
               WHERE organization_id = $org AND display_id = $1 AND began_at < $3
               AND (ended_at IS NULL OR (ended_at > $2 AND counted_ms > 0)) GROUP BY cause
               ORDER BY sum(CASE WHEN ended_at IS NULL THEN $3 - began_at ELSE counted_ms END) DESC, cause LIMIT 1";
    tx.find(sql, &[&display, &Time(span.start), &Time(span.end)])
}

fn count_ongoing(tx: Tx, outages: &mut [Outage], now: Time) -> Result<()> {
    for outage in outages.iter_mut().filter(|outage| outage.ended_at.is_none()) {
        outage.counted_seconds = (opening::open_ms(tx, &outage.display_id, &(outage.began_at.0..now.0))? + 500) / 1000;
    }
    Ok(())
}
