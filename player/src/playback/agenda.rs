//! Asks a show's stack what applies, and remembers each answer for as long as it holds.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use placard_program::{LevelKind, Loop, Stack, Visit, earlier};

use super::touching::Stay;
use crate::show::Show;

/// Enough for the present, the next boundary, and the end of the item that is on.
const REMEMBERED: usize = 4;

/// The loop of a level that applies, or of a zone.
#[derive(Debug, Default)]
pub struct Offer {
    /// The level's kind. A zone has none.
    pub kind: Option<LevelKind>,
    pub level_id: String,
    pub order: Loop,
    /// The file of the loop's own sound.
    pub sound: Option<PathBuf>,
    /// Whether the level is of the earlier show.
    pub is_earlier: bool,
    /// Present if a tap led to it.
    pub visit: Option<Visit>,
}

/// What could play during a stretch of wall time, from the top down.
pub struct Rundown {
    pub from_ms: i64,
    pub until_ms: Option<i64>,
    pub offers: Vec<Arc<Offer>>,
}

/// The rundowns of one show: the screen's, and each zone's by its playlist.
#[derive(Default)]
pub struct Agenda {
    known: BTreeMap<Option<String>, Vec<Arc<Rundown>>>,
    stay: Option<Stay>,
}

impl Offer {
    /// Whether it plays what somebody chose, and neither black nor the standby card.
    pub fn is_content(&self) -> bool {
        !matches!(self.kind, Some(LevelKind::Suspended | LevelKind::Closed | LevelKind::None))
    }
}

impl Agenda {
    /// Lays a visit over the screen's rundowns from now on, or none.
    pub fn follow(&mut self, stay: Option<&Stay>) {
        if self.stay.as_ref() != stay {
            self.stay = stay.cloned();
            self.known.remove(&None);
        }
    }

    /// The rundown that a time lies in.
    pub fn at(&mut self, show: &Show, zone: Option<&str>, time_ms: i64) -> Arc<Rundown> {
        let known = self.known.entry(zone.map(Into::into)).or_default();
        let covers = |known: &Arc<Rundown>| (known.from_ms..known.until_ms.unwrap_or(i64::MAX)).contains(&time_ms);
        let rundown = match (known.iter().position(covers), zone) {
            (Some(index), _) => known.remove(index),
            (None, Some(zone)) => of_zone(show, zone, time_ms).into(),
            (None, None) => {
                let program = of_screen(show, time_ms);
                self.stay.as_ref().and_then(|stay| stay.over(show, &program)).unwrap_or(program).into()
            }
        };
        known.insert(0, rundown.clone());
        known.truncate(REMEMBERED);
        rundown
    }
}

/// What the program has for the screen.
pub fn of_screen(show: &Show, time_ms: i64) -> Rundown {
    // Every level is passed over, because which of them have their files changes more often than the rules do.
    let ask = |stack: &Stack, is_earlier| {
        let mut offers = Vec::new();
        let airing = stack.at_without(time_ms, |level, order| {
            let (kind, level_id) = (Some(level.kind), level.id.clone());
            offers.push(Arc::new(Offer { kind, level_id, is_earlier, ..offer(show, order.clone()) }));
            true
        });
        (offers, airing.until_ms)
    };
    let (mut offers, until_ms) = ask(&show.stack, false);
    let (stand_ins, stand_until_ms) = show.earlier.as_ref().map(|show| ask(&show.stack, true)).unwrap_or_default();
    let above_standby = offers.iter().rposition(|offer| offer.kind != Some(LevelKind::None)).map_or(0, |last| last + 1);
    offers.splice(above_standby..above_standby, stand_ins);
    Rundown { from_ms: time_ms, until_ms: earlier(until_ms, stand_until_ms), offers }
}

fn of_zone(show: &Show, playlist: &str, time_ms: i64) -> Rundown {
    let earlier = show.earlier.as_deref().filter(|_| !show.stack.playlists.0.contains_key(playlist));
    let run = earlier.unwrap_or(show).stack.in_zone(playlist, time_ms);
    Rundown { from_ms: time_ms, until_ms: run.until_ms, offers: vec![offer(show, run.order).into()] }
}

/// A loop with the file of its sound.
pub fn offer(show: &Show, order: Loop) -> Offer {
    Offer { sound: order.sound.and_then(|sound| show.sounds.get(&sound.hash).cloned()), order, ..Offer::default() }
}
