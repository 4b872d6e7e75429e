//! Schedules: ordered entries with time rules, which many displays can follow.

mod writing;

use placard_program::Rule;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use writing::{CreateSchedule, CreateSchedules, DeleteSchedule, UpdateSchedule};

use super::claims::{self, Claim};
use crate::{
    clock::Time,
    content::{self, Uses},
    db::Tx,
    error::{Error, Result},
    id::{ContentId, ScheduleId},
    operation::{Call, Class, Page, Paging, Permission::ScheduleView, Query, Spec},
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    id: ScheduleId,
    name: String,
    version: u32,
    entry_count: usize,
    /// What plays while no entry does.
    default_content_id: Option<ContentId>,
    updated_at: Time,
}

/// An entry of a schedule or of one display, as it is read.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScheduleEntry {
    content_id: ContentId,
    /// The content's name, unless it has been deleted.
    name: Option<String>,
    rule: Rule,
    in_words: String,
}

impl ScheduleEntry {
    /// Those of these claims that have a rule. A schedule's default has none.
    pub fn among(tx: Tx, claims: impl IntoIterator<Item = Claim>) -> Result<Vec<Self>> {
        let entry = |(content_id, rule): (ContentId, Rule)| {
            let name = content::find(tx, &content_id)?.map(|content| content.name);
            Ok(Self { content_id, name, in_words: rule.to_string(), rule })
        };
        claims.into_iter().filter_map(|claim| claim.content_id.zip(claim.applies.rule)).map(entry).collect()
    }
}

impl Schedule {
    fn get(tx: Tx, id: &ScheduleId) -> Result<Self> {
        tx.find("SELECT * FROM schedules WHERE organization_id = $org AND id = $1", &[id])?
            .ok_or_else(|| Error::not_found("schedule", id, "list_schedules"))
    }

    fn entries(&self, tx: Tx) -> Result<Vec<ScheduleEntry>> {
        ScheduleEntry::among(tx, claims::of_owners(tx, [&self.id.0], Time::default())?.into_values().flatten())
    }
}

/// Lists the schedules. Next, have displays follow one with set_program.
#[derive(Deserialize, JsonSchema)]
pub struct ListSchedules {
    #[serde(flatten)]
    paging: Paging,
    /// `true` for only those that no display follows, `false` for only those in use.
    unused: Option<bool>,
}

impl Query for ListSchedules {
    const SPEC: Spec =
        Spec::new(Class::Read, "list_schedules", "List schedules", "GET /v1/schedules", Some(ScheduleView));
    type Output = Page<Schedule>;

    async fn answer(self, call: &Call) -> Result<Page<Schedule>> {
        let from = format!("schedules t WHERE t.organization_id = $org AND {}", content::is_unused("$1"));
        call.read(move |tx| self.paging.page(tx, "t.*", &from, &[&self.unused])).await
    }
}

/// Gets a schedule's entries, and the displays that follow it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetSchedule {
    /// The schedule.
    schedule_id: ScheduleId,
}

#[derive(Serialize, JsonSchema)]
pub struct Details {
    #[serde(flatten)]
    schedule: Schedule,
    /// From the top down.
    entries: Vec<ScheduleEntry>,
    uses: Uses,
}

impl Query for GetSchedule {
    const SPEC: Spec =
        Spec::new(Class::Read, "get_schedule", "Get a schedule", "GET /v1/schedules/{scheduleId}", Some(ScheduleView));
    type Output = Details;

    async fn answer(self, call: &Call) -> Result<Details> {
        call.read(move |tx| {
            let schedule = Schedule::get(tx, &self.schedule_id)?;
            Ok(Details { entries: schedule.entries(tx)?, uses: content::uses_of(tx, &[&schedule.id])?, schedule })
        })
        .await
    }
}
