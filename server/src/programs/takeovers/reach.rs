//! Which of a takeover's displays show it, by their own reports, and why the others do not.

use std::collections::HashMap;

use placard_program::{LevelKind, Standing};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    clock::Time,
    db::{Json, Tx},
    displays::{self, Status},
    error::Result,
    id::{DisplayId, TakeoverId},
    presence::Report,
    programs::{
        claims::{self, Plan},
        repertoire::Repertoire,
    },
};

/// How a takeover fares on one display. The order is that of how much each calls for someone to go and look.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Offline,
    Fetching,
    NothingToPlay,
    Outranked,
    NotConnected,
    Showing,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reached {
    pub id: DisplayId,
    pub name: String,
    pub state: State,
    /// The name of the takeover that outranks it, or `Suspended`.
    #[serde(skip_serializing_if = "Option::is_none")]
    outranked_by: Option<String>,
    /// For a display that is offline, the time of the report that this goes by.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_seen_at: Option<Time>,
}

#[derive(Deserialize)]
struct Row {
    id: DisplayId,
    name: String,
    status: Status,
    last_seen_at: Option<Time>,
    report: Option<Report>,
}

/// The top of a stack, down to its last cast: each level's owner, name and standing.
type Top = Vec<(String, String, Standing)>;

/// The displays in scope of some takeovers, each read once however many of them it has.
pub struct Survey {
    /// By name, each with the index of its stack's top.
    displays: Vec<(Row, usize)>,
    tops: Vec<Top>,
}

impl Survey {
    pub fn of(tx: Tx, takeovers: &[&TakeoverId], now: Time) -> Result<Self> {
        let sql = format!(
            "SELECT t.id, t.name, {} AS status, t.last_seen_at, t.report FROM displays t
             WHERE t.organization_id = $org AND $within(t.location_id) AND t.id IN (
               SELECT display_id FROM audience_members WHERE owner_id IN (SELECT value FROM $each($2))
             ) ORDER BY t.name_key, t.id",
            displays::STATUS
        );
        let rows = tx.all::<Row>(&sql, &[&now, &Json(takeovers)])?;
        let ids: Vec<_> = rows.iter().map(|row| row.id.clone()).collect();
        let mut repertoire = Repertoire::for_any_screen(now);
        let (mut tops, mut known, mut top_of) = (Vec::new(), HashMap::new(), HashMap::new());
        for (mut plan, displays) in claims::plans(tx, &ids, now)? {
            // Nothing lower bears on a takeover, and without it most plans are the same.
            plan.claims.retain(|claim| claim.kind <= LevelKind::Cast);
            let index = *known.entry((plan.zone.to_string(), plan.claims.clone())).or_insert(tops.len());
            if index == tops.len() {
                tops.push(top(tx, &mut repertoire, plan, now)?);
            }
            top_of.extend(displays.into_iter().map(|id| (id, index)));
        }
        let placed = |row: Row| top_of.get(&row.id).map(|index| (row, *index));
        Ok(Self { displays: rows.into_iter().filter_map(placed).collect(), tops })
    }

    /// Each display of an active takeover, by state and then by name.
    pub fn displays_of(&self, takeover: &str) -> Vec<Reached> {
        let verdicts: Vec<_> = self.tops.iter().map(|top| verdict(top, takeover)).collect();
        let reached = |(row, top): &(Row, usize)| {
            let (due, winner) = verdicts[*top]?;
            let showing = row.report.as_ref().and_then(|report| report.showing.as_ref());
            let state = match row.status {
                // A screen keeps a takeover when it loses its server.
                _ if showing.is_some_and(|showing| showing.level_id == takeover) => State::Showing,
                Status::NotConnected => State::NotConnected,
                Status::Offline => State::Offline,
                Status::Online => due,
            };
            Some(Reached {
                id: row.id.clone(),
                name: row.name.clone(),
                state,
                outranked_by: winner.filter(|_| state == State::Outranked).map(str::to_owned),
                last_seen_at: row.last_seen_at.filter(|_| row.status == Status::Offline),
            })
        };
        let mut all: Vec<_> = self.displays.iter().filter_map(reached).collect();
        all.sort_by_key(|display| display.state);
        all
    }
}

fn top(tx: Tx, repertoire: &mut Repertoire, plan: Plan, now: Time) -> Result<Top> {
    let (standings, _) = repertoire.stack(tx, &plan)?.standings(now.0);
    Ok(plan.claims.into_iter().zip(standings).map(|(claim, standing)| (claim.owner_id, claim.name, standing)).collect())
}

/// Why an online display does not show a takeover, and the name of what wins there. `None` if it is not for it.
fn verdict<'a>(top: &'a Top, takeover: &str) -> Option<(State, Option<&'a str>)> {
    let states = top.iter().filter(|(owner, ..)| owner == takeover).map(|(.., standing)| match standing {
        Standing::Playing => (0, State::Fetching),
        Standing::Outranked => (1, State::Outranked),
        Standing::NothingToPlay | Standing::NotNow => (2, State::NothingToPlay),
    });
    let winner = top.iter().find(|(.., standing)| *standing == Standing::Playing);
    states.min().map(|(_, state)| (state, winner.map(|(_, name, _)| name.as_str())))
}
