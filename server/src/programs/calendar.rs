//! The calendar: what plays where over days and weeks.

mod advice;
mod conflicts;
mod sheet;
mod survey;
mod times;

use std::ops::Range;

pub use advice::advise;
use conflicts::{Conflict, Conflicts};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sheet::Sheet;
pub use survey::{Course, Survey};
pub use times::Times;

use super::{
    campaigns,
    explain::{
        self,
        words::{DAY_MS, HOUR_MS},
    },
};
use crate::{
    audiences,
    clock::Time,
    db::Tx,
    displays::Target,
    error::{Error, Kind, Result},
    id::{CampaignId, DisplayId},
    operation::{Call, Class, Door, Page, Paging, Permission, Query, Spec},
};

const MAX_DAYS: i64 = 93;
/// The size of an answer, where no tool's limit holds.
const MAX_BYTES: usize = 2 << 20;
/// Room for an answer's few small fields.
const MARGIN_BYTES: usize = 1000;

/// Shows what plays when over up to 93 days, on a target's displays or on a campaign's. Displays with the same stack
/// are one item, with each level's spans marked playing, partly_playing, outranked or nothing_to_play. `conflicts` has
/// equal priorities that overlap and levels that never play. Next, look at one moment with explain_display.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetCalendar {
    /// Which displays: give exactly one of its fields. Give this or `campaignId`.
    target: Option<Target>,
    /// The displays in this campaign's audience, and only its own conflicts.
    campaign_id: Option<CampaignId>,
    /// An RFC 3339 time, such as "2030-05-01T00:00:00+02:00". Left out, it is now.
    from: Option<Time>,
    /// The end, at most 93 days later. Left out, it is a week later.
    to: Option<Time>,
    /// Gives only each level's hours and no spans, so that many more groups fit.
    #[serde(default)]
    totals_only: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Calendar {
    from: Time,
    to: Time,
    display_count: usize,
    /// Over all pages. Those that reach the most displays come first.
    conflicts: Vec<Conflict>,
    /// How many there are, listed or not.
    conflict_count: usize,
    /// What was left out, and how to get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(flatten)]
    groups: Page<Sheet>,
}

impl Query for GetCalendar {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_calendar", "Get the calendar", "POST /v1/calendar", Some(Permission::DisplayView))
            .tool();
    type Output = Calendar;

    async fn answer(self, call: &Call) -> Result<Calendar> {
        let from = explain::asked("from", self.from, call.services.clock.now())?.0;
        let period = from..self.to.map_or(from + 7 * DAY_MS, |to| to.0);
        if period.is_empty() {
            return Err(Error::invalid("to", "`to` is not after `from`.", "Give a later time, or leave it out."));
        }
        // Where clocks go back, one of the days is an hour longer.
        if period.end - period.start > MAX_DAYS * DAY_MS + HOUR_MS {
            let message = format!("A calendar covers at most {MAX_DAYS} days.");
            return Err(Kind::TooLarge.because(message, "Ask for the period in parts.").with("field", "/to"));
        }
        let room = if call.door == Door::Mcp { call.services.limits.max_tool_result_bytes } else { MAX_BYTES };
        call.read(move |tx| self.calendar(tx, period, room.saturating_sub(MARGIN_BYTES))).await
    }
}

impl GetCalendar {
    /// The displays that it asks about, and what is to be said of them.
    fn displays(&mut self, tx: Tx) -> Result<(Vec<DisplayId>, Option<&'static str>)> {
        match (self.target.take(), &self.campaign_id) {
            (Some(target), None) => Ok((target.displays(tx)?, None)),
            (None, Some(id)) => {
                let paused =
                    campaigns::get(tx, id)?.paused.then_some("The campaign is paused, so it is not among the levels.");
                Ok((audiences::members(tx, id)?, paused))
            }
            _ => Err(Error::invalid(
                "target",
                "Give either target or campaignId.",
                "For every display, give target: {all: true}.",
            )),
        }
    }

    fn calendar(mut self, tx: Tx, period: Range<i64>, room: usize) -> Result<Calendar> {
        let (from, to, (displays, hint)) = (Time(period.start), Time(period.end), self.displays(tx)?);
        let mut groups = survey::groups(tx, &displays, from)?;
        let mut survey = Survey::of(tx, groups.iter().flat_map(|group| &group.claims), period.clone())?;
        if let Some(query) = self.paging.query.as_deref().map(str::to_lowercase) {
            let is_sought = |claim| survey.names.title(claim).to_lowercase().contains(query.trim());
            groups = groups.iter().filter(|group| group.claims.iter().any(is_sought)).cloned().collect();
        }
        let (mut conflicts, mut undue) = (Conflicts::new(self.campaign_id.clone(), period.start), self.campaign_id);
        for group in &groups {
            let courses = survey.courses(&group.zone, &group.claims);
            let mut due = group.claims.iter().zip(&courses).filter(|(_, course)| !course.applies.is_empty());
            undue.take_if(|id| due.any(|(claim, _)| claim.owner_id == id.0));
            conflicts.add(group, &courses, &survey.names);
        }
        let hint = hint.or(undue.map(|_| "The campaign is due on no display in this period; see get_campaign."));

        let (mut conflicts, mut hints, mut used) = (conflicts.into_list(), Vec::from_iter(hint), 0);
        let conflict_count = conflicts.len();
        conflicts.retain(|conflict| {
            used += bytes(conflict);
            used <= room / 3
        });
        if conflicts.len() < conflict_count {
            hints.push("Not all conflicts fit: ask about fewer displays, or about one campaign.");
        }
        let mut room = room.saturating_sub(bytes(&conflicts));

        let display_count = groups.iter().map(|group| group.displays.len()).sum();
        let Page { items: groups, mut next_cursor, total } = self.paging.page_of(groups, |group| &group.displays[0])?;
        let mut items = Vec::<Sheet>::new();
        for group in &groups {
            let courses = survey.courses(&group.zone, &group.claims);
            let sheet_for = |shown: Option<&Range<i64>>| Sheet::of(tx, group, &courses, &survey.names, shown);
            let mut sheet = sheet_for((!self.totals_only).then_some(&period))?;
            if let Some(last) = items.last().filter(|_| bytes(&sheet) > room) {
                next_cursor = Some(last.id.to_string());
                break;
            }
            let mut days = (period.end - period.start) / DAY_MS;
            if bytes(&sheet) > room && days > 1 && !self.totals_only {
                hints.push("The spans stop at `spansUntil`: for the rest, ask again with that as `from`.");
                while bytes(&sheet) > room && days > 1 {
                    days = (days * room as i64 / bytes(&sheet) as i64).max(1);
                    let shown = period.start..period.start + days * DAY_MS;
                    sheet = sheet_for(Some(&shown))?.cut_at(shown.end);
                }
            }
            if bytes(&sheet) > room {
                hints.push("The lowest levels do not fit: ask about a shorter period, or set `totalsOnly`.");
                sheet.shorten(bytes(&sheet) - room);
            }
            room = room.saturating_sub(bytes(&sheet) + 1);
            items.push(sheet);
        }
        if next_cursor.is_some() {
            hints.push("More groups follow: pass `nextCursor` as `cursor`. With `totalsOnly`, more fit on a page.");
        }
        let (hint, groups) = ((!hints.is_empty()).then(|| hints.join(" ")), Page { items, next_cursor, total });
        Ok(Calendar { from, to, display_count, conflicts, conflict_count, hint, groups })
    }
}

fn bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
