//! What each display has by itself: a default, a schedule, and entries of its own.

use std::time::Duration;

use placard_program::{LevelKind, Rule, When, Zone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{calendar, claims, rules, schedules::ScheduleEntry};
use crate::{
    clock::Time,
    content::{self, ContentKind, Summary},
    db::{Json, Param},
    displays::{self, Target},
    error::{Error, Result},
    id::{ContentId, DisplayId},
    operation::{
        Call, Change, Class, Context,
        Permission::{DisplayView, ProgramAssign},
        Query, Spec,
    },
};

const MAX_OWN_ENTRIES: usize = 100;
/// Every display's own entries have this name, so that displays with equal ones share a plan.
const OWN_ENTRIES: &str = "Own entries";
/// What has been over for this long in UTC is over in every zone.
const OVER_EVERYWHERE: Duration = Duration::from_hours(24);
const AMONG: &str = "IN (SELECT value FROM $each($1))";

/// Says what displays play. A published scene, a picture, video or document, or a playlist becomes their default, and
/// a schedule becomes their schedule, which outranks the default. With `rule`, the content plays at those times only,
/// and the rest of each display's day stays as it is. Online displays change at once, and the others when they come
/// back. Next, see the real screen with capture_screenshot.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetProgram {
    /// Which displays: give exactly one of its fields.
    target: Target,
    /// The id of a published scene, a media item, a playlist or a schedule.
    content_id: ContentId,
    /// When it plays, in each display's own time zone. It outranks the display's schedule and its earlier rules, and
    /// replaces an equal rule.
    rule: Option<Rule>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Part {
    Default,
    Schedule,
    Entries,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Assigned {
    content_id: ContentId,
    /// The part of their programs that it went into.
    part: Part,
    display_count: usize,
}

impl Part {
    /// The word for one in an effect.
    fn noun(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Schedule => "schedule",
            Self::Entries => "entry",
        }
    }

    /// The column of `displays` that holds it. Entries are claims.
    fn column(self) -> Option<&'static str> {
        match self {
            Self::Default => Some("default_content_id"),
            Self::Schedule => Some("schedule_id"),
            Self::Entries => None,
        }
    }

    /// Takes it from displays, and gives those that had it. With a rule, only the entries that have it go. The effect
    /// lists what they lose, but for `kept`.
    fn take(self, cx: &mut Context, from: &[DisplayId], rule: Option<&Rule>, kept: &str) -> Result<Vec<DisplayId>> {
        let params: [&dyn Param; 2] = [&Json(from), &Json(rule.cloned().map(applies))];
        let had: Vec<(DisplayId, ContentId)> = match self.column() {
            Some(column) => {
                let rows =
                    format!("organization_id = $org AND $within(location_id) AND id {AMONG} AND {column} IS NOT NULL");
                let had = cx.tx.all(&format!("SELECT id, {column} FROM displays WHERE {rows}"), &params)?;
                cx.tx.run(&format!("UPDATE displays SET {column} = NULL WHERE {rows}"), &params).map(|_| had)?
            }
            None => {
                let rows = format!("organization_id = $org AND owner_id {AMONG} AND ($2 IS NULL OR applies = $2)");
                cx.tx.all(&format!("DELETE FROM claims WHERE {rows} RETURNING owner_id, content_id"), &params)?
            }
        };
        let (displays, lost): (Vec<_>, Vec<_>) = had.into_iter().unzip();
        let sql = format!("SELECT id, name FROM content WHERE organization_id = $org AND id {AMONG} AND id <> $2");
        for (id, name) in
            cx.tx.all::<(ContentId, String)>(&format!("{sql} ORDER BY id LIMIT 20"), &[&Json(lost), &kept])?
        {
            cx.displaced(self.noun(), &id, &name);
        }
        Ok(displays)
    }
}

fn applies(rule: Rule) -> When {
    When { rule: Some(rule), ..When::default() }
}

impl Change for SetProgram {
    const SPEC: Spec =
        Spec::new(Class::Act, "set_program", "Put content on displays", "POST /v1/programs", Some(ProgramAssign))
            .tool()
            .destructive();
    type Output = Assigned;

    fn run(self, cx: &mut Context) -> Result<Assigned> {
        let Self { target, content_id, rule } = self;
        let displays = target.displays(cx.tx)?;
        let Summary { kind, name, .. } = content::assignable(cx.tx, &content_id).map_err(Error::at("contentId"))?;
        let part = match (kind, &rule) {
            (ContentKind::Schedule, Some(_)) => {
                let message = format!("\"{name}\" is a schedule, which has rules of its own.");
                return Err(Error::invalid(
                    "rule",
                    message,
                    "Leave out `rule`, or give a scene, media item or playlist.",
                ));
            }
            (ContentKind::Schedule, None) => Part::Schedule,
            (_, Some(_)) => Part::Entries,
            (_, None) => Part::Default,
        };
        part.take(cx, &displays, rule.as_ref(), &content_id)?;
        let count = displays::counted(displays.len());
        if let Some(rule) = rule.clone() {
            cx.describe(format!("Show \"{name}\" on {count} {rule}."));
            add_entry(cx, &displays, &content_id, &rule)?;
            rules::preview(cx, &displays, &[(name, rule)])?;
        } else {
            cx.describe(match part {
                Part::Schedule => format!("Have {count} follow the schedule \"{name}\"."),
                _ => format!("Show \"{name}\" on {count}."),
            });
            displays::assign(cx, &displays, &content_id)?;
        }
        // The same content may be in another part too, or under another rule.
        calendar::advise(cx, &displays, |claim| match part {
            Part::Default => claim.kind == LevelKind::Default,
            Part::Schedule => claim.owner_id == *content_id,
            Part::Entries => claim.owner_id == claims::OWN && claim.applies.rule == rule,
        })?;
        Ok(Assigned { content_id, part, display_count: displays.len() })
    }
}

/// Gives each display an entry above its others, and drops those of them that will never play again.
fn add_entry(cx: &mut Context, displays: &[DisplayId], content: &ContentId, rule: &Rule) -> Result<()> {
    let (ids, own) = (Json(displays), format!("FROM claims WHERE organization_id = $org AND owner_id {AMONG}"));
    for (when,) in cx.tx.all::<(When,)>(&format!("SELECT DISTINCT applies {own}"), &[&ids])? {
        if rules::is_over(&when, &Zone::UTC, cx.now - OVER_EVERYWHERE) {
            cx.tx.run(&format!("DELETE {own} AND applies = $2"), &[&ids, &Json(when)])?;
        }
    }
    let sql = format!("SELECT owner_id {own} GROUP BY owner_id HAVING count(*) >= $2 LIMIT 1");
    if let Some(full) = cx.tx.find::<DisplayId>(&sql, &[&ids, &MAX_OWN_ENTRIES])? {
        let message = format!("The display {full} is at the limit of {MAX_OWN_ENTRIES} entries of its own.");
        let hint = "Put them in a schedule with create_schedule, and remove them with clear_program.";
        return Err(Error::invalid("rule", message, hint).with("id", full));
    }
    cx.tx.run(
        "INSERT INTO claims (organization_id, owner_id, place, kind, name, rank, content_id, applies, is_drill, is_reserve)
         SELECT $org, value, coalesce((SELECT min(place) - 1 FROM claims WHERE owner_id = value), 0), $2, $3, 1, $4, $5,
           FALSE, FALSE FROM $each($1)",
        &[&ids, &Json(LevelKind::Schedule), &OWN_ENTRIES, content, &Json(applies(rule.clone()))],
    )?;
    displays::reassigned(cx, displays)
}

/// Takes from displays their default, their schedule, or the entries that set_program gave them with a rule.
#[derive(Deserialize, JsonSchema)]
pub struct ClearProgram {
    /// Which displays: give exactly one of its fields.
    target: Target,
    /// What to take away.
    #[schemars(length(min = 1, max = 3))]
    parts: Vec<Part>,
    /// Of their entries, only the one with this rule.
    rule: Option<Rule>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cleared {
    /// How many displays had any of it.
    display_count: usize,
}

impl Change for ClearProgram {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "clear_program",
        "Take content off displays",
        "POST /v1/programs/clear",
        Some(ProgramAssign),
    )
    .destructive();
    type Output = Cleared;

    fn run(self, cx: &mut Context) -> Result<Cleared> {
        if self.rule.is_some() && !self.parts.contains(&Part::Entries) {
            return Err(Error::invalid("rule", "Only an entry has a rule.", "Add \"entries\" to `parts`."));
        }
        let (displays, mut changed) = (self.target.displays(cx.tx)?, Vec::new());
        for part in &self.parts {
            changed.extend(part.take(cx, &displays, self.rule.as_ref(), "")?);
        }
        changed.sort();
        changed.dedup();
        if changed.is_empty() {
            cx.warn("None of these displays has that. get_program tells what one has.".into());
        }
        displays::reassigned(cx, &changed)?;
        cx.describe(format!("Take content off {}.", displays::counted(changed.len())));
        Ok(Cleared { display_count: changed.len() })
    }
}

/// Gets what set_program has given a display: its default, its schedule and its own entries. explain_display tells
/// what is on screen, with campaigns and takeovers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetProgram {
    /// The display.
    display_id: DisplayId,
}

#[derive(Serialize, JsonSchema)]
pub struct Program {
    /// From the top down.
    entries: Vec<ScheduleEntry>,
    schedule: Option<Summary>,
    default: Option<Summary>,
}

impl Query for GetProgram {
    const SPEC: Spec = Spec::new(
        Class::Read,
        "get_program",
        "Get what a display has been given",
        "GET /v1/displays/{displayId}/program",
        Some(DisplayView),
    );
    type Output = Program;

    async fn answer(self, call: &Call) -> Result<Program> {
        let now = call.services.clock.now();
        call.read(move |tx| {
            let display = displays::get(tx, &self.display_id, now)?;
            let find = |id: Option<ContentId>| id.map_or(Ok(None), |id| content::find(tx, &id));
            let own = claims::of_owners(tx, [&display.id.0], Time::default())?.into_values().flatten();
            Ok(Program {
                entries: ScheduleEntry::among(tx, own)?,
                schedule: find(display.schedule_id)?,
                default: find(display.default_content_id)?,
            })
        })
        .await
    }
}
