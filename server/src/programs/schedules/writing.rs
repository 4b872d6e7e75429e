//! Creating, changing and deleting schedules.

use placard_program::{LevelKind, Rule, When};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Schedule;
use crate::{
    content::{self, ContentKind},
    error::{Error, Result},
    id::{ContentId, ScheduleId},
    operation::{
        Change, Class, Context, Name,
        Permission::{ScheduleCreate, ScheduleDelete, ScheduleUpdate},
        Spec,
    },
    programs::{
        Created,
        claims::{self, Claim},
        rules,
    },
    recycle_bin::{BinKind, Deleted, Discard},
};

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Entry {
    /// A published scene, a picture, video or document, or a playlist.
    content_id: ContentId,
    /// When it plays, in each display's own time zone. Every part is optional, and all that are given must hold.
    rule: Rule,
}

/// Checks that the content of each entry can play, and gives its name with the entry's rule. What the schedule `had`
/// before may stay, even if it has expired or gone since.
fn check(cx: &Context, entries: &[Entry], had: &[ContentId]) -> Result<Vec<(String, Rule)>> {
    let mut rules = Vec::new();
    for (index, Entry { content_id, rule }) in entries.iter().enumerate() {
        let name = match content::playable(cx.tx, content_id) {
            Err(_) if had.contains(content_id) => content_id.to_string(),
            content => content.map_err(Error::at(format!("entries/{index}/contentId")))?.name,
        };
        rules.push((name, rule.clone()));
    }
    Ok(rules)
}

fn check_default(cx: &Context, id: Option<&ContentId>) -> Result<()> {
    id.map(|id| content::playable(cx.tx, id)).transpose().map(drop).map_err(Error::at("defaultContentId"))
}

/// Stores a schedule's next version.
fn save(
    cx: &Context,
    id: &ScheduleId,
    name: &str,
    entries: Vec<Entry>,
    default: Option<ContentId>,
) -> Result<Schedule> {
    cx.tx.run(
        "INSERT INTO schedules VALUES ($1, $org, $2, $3, 1, $4, $5, $6) ON CONFLICT (id) DO UPDATE SET name = $2,
           name_key = $3, version = schedules.version + 1, entry_count = $4, default_content_id = $5, updated_at = $6",
        &[id, &name, &name.to_lowercase(), &entries.len(), &default, &cx.now],
    )?;
    content::declare(cx.tx, id, ContentKind::Schedule, name)?;
    let claim = |(content, rule)| Claim {
        applies: When { rule, ..When::default() },
        ..Claim::new(LevelKind::Schedule, id, name, Some(content))
    };
    let entries = entries.into_iter().map(|entry| (entry.content_id, Some(entry.rule)));
    claims::set(cx.tx, id, &entries.chain(default.map(|content| (content, None))).map(claim).collect::<Vec<_>>())?;
    Schedule::get(cx.tx, id)
}

/// Creates a schedule: what plays at which times, such as breakfast from 06:00 to 11:00 on weekdays. Of the entries
/// whose rules hold, the first wins. Next, have displays follow it with set_program.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateSchedule {
    /// What people call it.
    name: Name,
    /// What plays when. Put exceptions, such as a holiday, first.
    #[schemars(length(max = 200))]
    entries: Vec<Entry>,
    /// What plays while no entry does. Left out, that is each display's own default.
    default_content_id: Option<ContentId>,
}

impl Change for CreateSchedule {
    const SPEC: Spec =
        Spec::new(Class::Propose, "create_schedule", "Create a schedule", "POST /v1/schedules", Some(ScheduleCreate))
            .tool();
    type Output = Schedule;

    fn run(self, cx: &mut Context) -> Result<Schedule> {
        let (id, Self { name, entries, default_content_id }) = (ScheduleId::generate(), self);
        let rules = check(cx, &entries, &[])?;
        check_default(cx, default_content_id.as_ref())?;
        rules::preview(cx, &[&id], &rules)?;
        cx.created("schedule", &id, &name);
        cx.describe(format!("Create the schedule \"{name}\"."));
        save(cx, &id, &name, entries, default_content_id)
    }
}

/// Creates many schedules at once: all of them, or if one is refused, none.
#[derive(Deserialize, JsonSchema)]
pub struct CreateSchedules {
    /// Each as create_schedule takes it.
    #[schemars(length(min = 1, max = 1000))]
    schedules: Vec<CreateSchedule>,
}

impl Change for CreateSchedules {
    const SPEC: Spec = Spec::new(
        Class::Propose,
        "create_schedules",
        "Create many schedules",
        "POST /v1/schedules/bulk",
        Some(ScheduleCreate),
    );
    type Output = Created<Schedule>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        Created::all(cx, "schedules", self.schedules, CreateSchedule::run)
    }
}

/// Renames a schedule, or replaces its entries or its default. What is left out stays as it is. The displays that
/// follow it change at once.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateSchedule {
    /// The schedule.
    schedule_id: ScheduleId,
    /// Its version as you saw it. If it has changed since, nothing is written.
    expected_version: Option<u32>,
    /// What people call it.
    name: Option<Name>,
    /// All of its entries, from the top down.
    #[schemars(length(max = 200))]
    entries: Option<Vec<Entry>>,
    /// What plays while no entry does.
    default_content_id: Option<ContentId>,
    /// The fields to empty.
    #[serde(default)]
    clear: Vec<Clearable>,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Clearable {
    DefaultContentId,
}

/// The schedule that is about to change, provided that nobody has changed it since the caller read it.
fn begin(cx: &mut Context, id: &ScheduleId, expected_version: Option<u32>) -> Result<Schedule> {
    let schedule = Schedule::get(cx.tx, id)?;
    Error::unless_version(&schedule.name, schedule.version, expected_version, "get_schedule")?;
    cx.replaced("schedule", id, &schedule.name);
    Ok(schedule)
}

impl Change for UpdateSchedule {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "update_schedule",
        "Change a schedule",
        "PATCH /v1/schedules/{scheduleId}",
        Some(ScheduleUpdate),
    )
    .destructive();
    type Output = Schedule;

    fn run(self, cx: &mut Context) -> Result<Schedule> {
        let (id, old) = (&self.schedule_id, begin(cx, &self.schedule_id, self.expected_version)?);
        let entries = old.entries(cx.tx)?.into_iter();
        let before: Vec<_> = entries.map(|entry| Entry { content_id: entry.content_id, rule: entry.rule }).collect();
        if let Some(entries) = &self.entries {
            let rules = check(cx, entries, &before.iter().map(|entry| entry.content_id.clone()).collect::<Vec<_>>())?;
            rules::preview(cx, &[id], &rules)?;
        }
        check_default(
            cx,
            self.default_content_id.as_ref().filter(|new| Some(*new) != old.default_content_id.as_ref()),
        )?;
        let kept = old.default_content_id.clone().filter(|_| !self.clear.contains(&Clearable::DefaultContentId));
        let default = self.default_content_id.or(kept);
        if default != old.default_content_id || self.entries.as_ref().is_some_and(|entries| *entries != before) {
            cx.went_live([&**id]);
        }
        cx.describe(format!("Change the schedule \"{}\".", old.name));
        save(cx, id, self.name.as_deref().unwrap_or(&old.name), self.entries.unwrap_or(before), default)
    }
}

/// Moves a schedule to the recycle bin. The displays that follow it play their defaults.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteSchedule {
    /// The schedule.
    schedule_id: ScheduleId,
    /// Its version as you saw it. If it has changed since, nothing is deleted.
    expected_version: Option<u32>,
}

impl Change for DeleteSchedule {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "delete_schedule",
        "Delete a schedule",
        "DELETE /v1/schedules/{scheduleId}",
        Some(ScheduleDelete),
    )
    .destructive();
    type Output = Deleted<Schedule>;

    fn run(self, cx: &mut Context) -> Result<Self::Output> {
        let schedule = begin(cx, &self.schedule_id, self.expected_version)?;
        Discard::new(BinKind::Schedule, &self.schedule_id, &schedule.name.clone()).finish(cx, schedule)
    }
}
