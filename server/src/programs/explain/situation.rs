//! One display at one time, worked out from the same stack that its screen gets.

use placard_program::{Item, Position, Stack};

use crate::{
    clock::Time,
    db::Tx,
    error::{Error, Result},
    id::DisplayId,
    programs::{
        claims::{self, Claim, Plan},
        repertoire::Repertoire,
    },
};

/// The years 2000 to 2999.
const TIMES_MS: std::ops::Range<i64> = 946_684_800_000..32_503_680_000_000;

pub struct Situation {
    pub plan: Plan,
    pub stack: Stack,
    /// The index of the level that is on screen.
    pub winner: usize,
    pub item: Item,
    pub position: Position,
    /// When the item's loop may give way to another.
    pub steady_until_ms: Option<i64>,
}

impl Situation {
    /// At the repertoire's time. The repertoire takes in all that the display plays.
    pub fn of(tx: Tx, display: &DisplayId, repertoire: &mut Repertoire) -> Result<Self> {
        let (at, plan) = (repertoire.now, claims::plan(tx, display, repertoire.now)?);
        let stack = repertoire.stack(tx, &plan)?;
        let airing = stack.at(at.0);
        let on = airing.winner.and_then(|(winner, order)| Some((winner, order.position(at.0)?, order)));
        let (winner, position, mut order) = on.ok_or_else(|| Error::internal("a stack has no standby card"))?;
        let item = order.items.swap_remove(position.index);
        Ok(Self { plan, stack, winner, item, position, steady_until_ms: airing.until_ms })
    }

    pub fn claim(&self) -> &Claim {
        &self.plan.claims[self.winner]
    }
}

/// The time that a field asks about, which is now if it is left out.
pub fn asked(field: &str, time: Option<Time>, now: Time) -> Result<Time> {
    match time {
        Some(time) if !TIMES_MS.contains(&time.0) => Err(Error::invalid(
            field,
            format!("`{field}` is not within the years 2000 to 2999."),
            "Give a time such as \"2030-05-01T09:00:00+02:00\".",
        )),
        _ => Ok(time.unwrap_or(now)),
    }
}
