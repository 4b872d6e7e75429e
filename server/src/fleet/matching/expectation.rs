//! What a display's program says of the moment of a capture. Its screen is believed only that it was tapped.

use std::time::Duration;

use placard_program::{
    Crop, LevelKind, Program,
    checkin::{Health, OffBy, ScreenKind},
};
use placard_scene::Size;
use serde::Deserialize;

use crate::{
    clock::Time,
    data::Binder,
    db::Tx,
    error::Result,
    fleet::{self, captures::Stored},
    presence::Report,
    programs::{
        claims,
        drawing::{EARLY_MS, Shot, ZoneTime},
        repertoire::{self, Repertoire},
        sizes,
    },
};

/// How long a healthy screen may take over changing to the item that is due.
const LATE_MS: i64 = 3000;
/// How much later than its length a transition may end.
const TRANSITION_LATE_MS: i64 = 1000;
/// How long a screen may take to obey a command and say so.
const OBEYING: Duration = Duration::from_secs(10);
const MOST_CANDIDATES: usize = 8;

pub struct Expectation {
    /// What is due, and then what else a healthy screen may be showing.
    pub candidates: Vec<Candidate>,
    /// Why a picture like none of them would be no fault.
    pub excuse: Option<&'static str>,
}

pub struct Candidate {
    pub content_id: String,
    pub shot: Shot,
    /// The size of the whole screen in the pixels that this is composed in.
    pub drawn: Size,
}

#[derive(Deserialize)]
struct Screen {
    name: String,
    kind: ScreenKind,
    crop: Option<Crop>,
    revision: u64,
    report: Report,
    health: Option<Health>,
}

impl Expectation {
    /// `None` once the program that held at the time is gone.
    pub fn of(tx: Tx, capture: &Stored, max_side: u32) -> Result<Option<Self>> {
        let (id, at) = (&capture.display_id, capture.captured_at);
        let sql = "SELECT name, kind, crop, revision, report, health FROM displays
                   WHERE organization_id = $org AND $within(location_id) AND id = $1 AND revision = $2 AND report IS NOT NULL";
        let Some(screen) = tx.find::<Screen>(sql, &[id, &capture.program])? else { return Ok(None) };
        let capabilities = &screen.report.capabilities;
        let shape = sizes::for_screen(screen.kind, capabilities, max_side);
        let mut repertoire = Repertoire::new(&screen.name, shape, screen.crop, at).bound_by(Binder::for_display(id));
        let plan = claims::plan(tx, id, at)?;
        let visit = capture.visit.as_ref();
        let stack =
            if visit.is_some() { repertoire.stack_with_taps(tx, &plan)? } else { repertoire.stack(tx, &plan)? };

        // Each as its name and when its turn began.
        let (mut turns, mut is_emergency, mut next_ms) = (Vec::new(), false, Some(at.0 - LATE_MS));
        // No item of a visit came before its first.
        next_ms = next_ms.max(visit.map(|visit| visit.started_ms.min(at.0)));
        while let Some(time_ms) = next_ms.filter(|time_ms| *time_ms <= at.0 + EARLY_MS) {
            let airing = visit.map_or_else(|| stack.at(time_ms), |visit| visit.airing(&stack, time_ms));
            let on = airing.winner.and_then(|(level, order)| Some((level, order.position(time_ms)?, order)));
            let Some((level, position, mut order)) = on else { break };
            next_ms = placard_program::earlier(airing.until_ms, position.ends_ms);
            let turn = (order.items.swap_remove(position.index).content_id, position.started_ms);
            if time_ms <= at.0 {
                is_emergency = stack.levels[level].kind == LevelKind::Emergency;
                turns.insert(0, turn);
            } else {
                turns.push(turn);
            }
        }
        turns.truncate(MOST_CANDIDATES);
        let transition_ms = turns.iter().map(|(name, _)| repertoire.pictures[name].transition_ms()).max().unwrap_or(0);
        let is_in_transition = |(_, started_ms): &(String, i64)| {
            transition_ms > 0 && (-EARLY_MS..transition_ms + TRANSITION_LATE_MS).contains(&(at.0 - started_ms))
        };
        let excuse = if turns.iter().any(is_in_transition) {
            Some("It was taken during a transition.")
        } else {
            let is_whole = |(name, _): &(String, i64)| {
                name.starts_with(&capture.content_id) && repertoire.pictures[name].zones.is_empty()
            };
            screen.excuse(tx, capture, !capture.content_id.is_empty() && turns.first().is_some_and(is_whole))?
        };

        if !is_emergency {
            let (is_off, is_switching) = screen.power(tx, capture)?;
            if is_off && !is_switching {
                turns.clear();
            }
            if is_off || is_switching {
                turns.insert(if is_off { 0 } else { turns.len() }, (repertoire.black(), at.0));
            }
        }
        let candidate = |(mut name, started_ms): (String, i64)| {
            let (picture, elapsed_ms) = (&repertoire.pictures[&name], at.since(Time(started_ms)).as_millis() as u64);
            let shot = Shot::of(tx, &repertoire, picture, Some(elapsed_ms), (&plan.zone, ZoneTime::At(at)))?;
            let drawn = match screen.kind {
                ScreenKind::Web if picture.crop.is_none() && name != Program::BLACK => {
                    sizes::around(picture.document.canvas.size(), capabilities)
                }
                _ => shape,
            };
            repertoire::to_content_id(&mut name);
            Ok(Candidate { content_id: name, shot, drawn: drawn.within(max_side) })
        };
        Ok(Some(Self { candidates: turns.into_iter().map(candidate).collect::<Result<_>>()?, excuse }))
    }
}

impl Screen {
    /// Whether a command has switched it off, and whether one may have been switching it at the time.
    fn power(&self, tx: Tx, capture: &Stored) -> Result<(bool, bool)> {
        let sql = "SELECT kind = 'screen_off', coalesce(ended_at, expires_at) > $2 FROM commands
                   WHERE organization_id = $org AND display_id = $1 AND kind IN ('screen_on', 'screen_off')
                   AND delivered_at IS NOT NULL AND error IS NULL ORDER BY id DESC LIMIT 1";
        let last = tx.find::<(bool, bool)>(sql, &[&capture.display_id, &(capture.captured_at - OBEYING)])?;
        // Commands are kept for a week, and a screen may be off for longer.
        let (was_told, is_switching) = last.unwrap_or((true, false));
        Ok((was_told && self.report.power.off_by == Some(OffBy::Command), is_switching))
    }

    /// A screen that `has_item`, by its own word, is not waiting for files that the picture needs.
    fn excuse(&self, tx: Tx, capture: &Stored, has_item: bool) -> Result<Option<&'static str>> {
        let due = fleet::revision(&capture.display_id, self.revision, &self.report.capabilities);
        let has_moved_on = self.report.showing.as_ref().is_some_and(|showing| showing.revision == due);
        let is_fetching = self
            .health
            .as_ref()
            .is_some_and(|health| health.download.is_some() && !health.recent_errors.iter().any(|error| error.lasts));
        let is_behind = capture.revision != due;
        if (is_fetching && (is_behind || !has_item)) || (is_behind && has_moved_on && !capture.revision.is_empty()) {
            return Ok(Some("The screen was still loading its program."));
        }
        let sql =
            "SELECT 1 FROM commands WHERE organization_id = $org AND display_id = $1 AND kind IN ('identify', 'toast')
                   AND delivered_at + seconds * 1000 > $2 LIMIT 1";
        let notice = tx.find::<u32>(sql, &[&capture.display_id, &(capture.captured_at - OBEYING)])?;
        Ok(notice.map(|_| "A toast or the display's name lay over the picture."))
    }
}
