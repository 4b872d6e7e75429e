//! When each level of many displays plays over a period.
//!
//! Thousands of displays share a few rules and playlists, so each of those is worked out once for the whole period,
//! where a screen asks its stack about one moment.

use std::{collections::HashMap, ops::Range, rc::Rc};

use placard_program::{LevelKind, MAX_DEPTH, Playlists, Plays, When, Zone};

use super::times::Times;
use crate::{
    clock::Time,
    db::Tx,
    error::Result,
    id::DisplayId,
    programs::{
        claims::{self, Claim},
        explain::words::Names,
        repertoire::Repertoire,
    },
};

/// Displays with the same stack.
#[derive(Clone)]
pub struct Group {
    pub zone: Zone,
    /// From the top down.
    pub claims: Vec<Claim>,
    pub displays: Vec<DisplayId>,
}

/// How one level fares over the period.
pub struct Course {
    pub applies: Times,
    /// When it applies and has something to play.
    pub offers: Times,
    pub plays: Times,
}

pub struct Survey {
    pub names: Names,
    playlists: Playlists,
    known: Known,
}

/// What has been worked out for the period so far, by zone.
#[derive(Default)]
struct Known {
    period: Range<i64>,
    held: HashMap<(String, When), Rc<Times>>,
    filled: HashMap<(String, String), Rc<Times>>,
}

/// The groups of those of the displays that are in scope, largest first.
pub fn groups(tx: Tx, displays: &[DisplayId], since: Time) -> Result<Vec<Group>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Group>::new());
    for (plan, displays) in claims::plans(tx, displays, since)? {
        // Locations that keep the same hours have the same stack.
        let nameless = |claim: &Claim| match claim.kind {
            LevelKind::Closed => Claim { unless: claim.unless.clone(), ..Claim::new(claim.kind, "", "", None) },
            _ => claim.clone(),
        };
        let key = (plan.zone.to_string(), plan.claims.iter().map(nameless).collect::<Vec<_>>());
        if let Some(group) = places.get(&key).map(|place: &usize| &mut groups[*place]) {
            if group.claims != plan.claims {
                group.claims = key.1;
            }
            group.displays.extend(displays);
        } else {
            places.insert(key, groups.len());
            groups.push(Group { zone: plan.zone, claims: plan.claims, displays });
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.displays.len()));
    Ok(groups)
}

impl Survey {
    /// One that can tell the course of any of these claims.
    pub fn of<'a>(tx: Tx, claims: impl Iterator<Item = &'a Claim>, period: Range<i64>) -> Result<Self> {
        let (names, mut repertoire) = (Names::of(tx, claims)?, Repertoire::for_any_screen(Time(period.start)));
        names.ids().try_for_each(|id| repertoire.include(tx, id))?;
        Ok(Self { names, playlists: repertoire.playlists, known: Known { period, ..Known::default() } })
    }

    /// One course for each of a plan's claims.
    pub fn courses(&mut self, zone: &Zone, claims: &[Claim]) -> Vec<Course> {
        let mut free = Times::of(self.known.period.clone());
        let course = |claim: &Claim| {
            let mut applies = Times::clone(&self.known.held(zone, &claim.applies));
            for rule in &claim.unless {
                applies =
                    applies.without(&self.known.held(zone, &When { rule: Some(rule.clone()), ..When::default() }));
            }
            let filled = claim.content_id.as_ref().map(|id| self.known.filled(zone, &self.playlists, id, 1));
            let offers = filled.map_or_else(|| applies.clone(), |filled| applies.and(&filled));
            let plays = offers.and(&free);
            free = free.without(&plays);
            Course { applies, offers, plays }
        };
        claims.iter().map(course).collect()
    }
}

impl Known {
    fn held(&mut self, zone: &Zone, when: &When) -> Rc<Times> {
        let look = |time_ms| {
            let stretch = when.stretch(zone, time_ms);
            (stretch.holds, stretch.until_ms)
        };
        let known = self.held.entry((zone.to_string(), when.clone()));
        known.or_insert_with(|| Rc::new(Times::when(&self.period, look))).clone()
    }

    /// When a playlist has something to play.
    fn filled(&mut self, zone: &Zone, playlists: &Playlists, name: &str, depth: usize) -> Rc<Times> {
        let key = (zone.to_string(), name.to_owned());
        if let Some(times) = self.filled.get(&key) {
            return times.clone();
        }
        let Some(playlist) = playlists.0.get(name).filter(|_| depth <= MAX_DEPTH) else { return Rc::default() };
        let window = self.held(zone, &playlist.when);
        let mut empty = Times::clone(&window);
        for entry in &playlist.entries {
            let held = self.held(zone, &entry.when);
            empty = match &entry.plays {
                _ if empty.is_empty() => break,
                Plays::Item(_) => empty.without(&held),
                Plays::Playlist(inner) => empty.without(&held.and(&self.filled(zone, playlists, inner, depth + 1))),
            };
        }
        self.filled.entry(key).or_insert(Rc::new(window.without(&empty))).clone()
    }
}
