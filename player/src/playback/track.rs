//! The turns of one place, which is the screen or a zone: the one on air, and those that come and go.

use std::sync::Arc;

use placard_media::sound::{Repeat, Voice};
use placard_program::{Changeover, LevelKind};
use placard_scene::Size;

use super::{
    casting::{Casting, Cue, Pick, Place},
    projector::{self, Projection},
    shelf::Stock,
    turn::Turn,
};
use crate::{plays::Miss, studio::Order};

/// How long a new show has for fetching a level's first item, before the next level stands in.
pub const GRACE_MS: f64 = 1000.0;
/// How long before their turn videos start to decode, and their sound is announced.
pub const CUE_MS: f64 = 2000.0;
/// A turn that has waited this long for its videos is late, and begins its transition when it appears.
const LATE_MS: f64 = 50.0;

/// Plays in one place.
#[derive(Default)]
pub struct Track {
    pub size: Size,
    pub on_air: Option<Turn>,
    pub leaving: Option<Turn>,
    /// It is due and composed, and waits for its videos or its zones.
    pub waiting: Option<Turn>,
    /// It is due soon.
    pub next: Option<Turn>,
    /// The videos of these four.
    pub videos: [Projection; 4],
    /// Whether what is due is on air. That may be nothing.
    pub is_current: bool,
    /// Whether something else would be due if its files were here.
    pub lacks_files: bool,
    /// The items whose turn it is, and that cannot be shown.
    pub missed: Vec<Miss>,
    /// What has to be composed for now, and for later.
    pub needs: [Vec<Order>; 2],
    /// The steady time at which there is more to plan.
    plan_ms: Option<f64>,
}

impl Track {
    /// The turns on air, leaving, waiting and next.
    pub fn turns(&self) -> [Option<&Turn>; 4] {
        [&self.on_air, &self.leaving, &self.waiting, &self.next].map(Option::as_ref)
    }

    /// Works out what is due at a wall time, and what follows.
    pub fn plan(&mut self, casting: &mut Casting<'_>, place: Place<'_>, time_ms: i64) {
        let Pick { cue, until_ms, yielded, tried, mut missed } = casting.pick(place, time_ms);
        let (steady_ms, grace_ends_ms) = (casting.now.steady_ms, casting.show_since_ms + GRACE_MS);
        let may_wait = yielded.is_some_and(|kind| kind != LevelKind::Emergency) && steady_ms < grace_ends_ms;
        let is_waiting = may_wait && !self.on_air.as_ref().is_some_and(|turn| turn.billing.is_takeover());
        (self.size, self.waiting, self.next, self.is_current) = (place.size, None, None, false);
        self.lacks_files = casting.shelf.lacks_any(&tried);
        let is_on_air = |miss: &Miss| self.on_air.as_ref().is_some_and(|turn| turn.piece.id == miss.content_id);
        missed.retain(|miss| !is_waiting && !is_on_air(miss));
        self.missed = missed;
        let is_last_resort = cue.as_ref().is_none_or(|cue| cue.billing.is_standby());
        let was_tried = |turn: &&mut Turn| tried.iter().any(|order| Arc::ptr_eq(&order.piece, &turn.piece));
        let has_failed = |turn: &&mut Turn| is_last_resort && !turn.billing.is_standby() && was_tried(turn);
        match &cue {
            // What is due has lost a file while on air. Its last picture is better than none.
            _ if let Some(turn) = self.on_air.as_mut().filter(has_failed) => {
                (turn.ends_ms, self.is_current) = (None, true)
            }
            Some(cue) if !is_waiting => self.take_up(casting, cue),
            Some(_) => {}
            None => (self.on_air, self.leaving, self.is_current) = (None, None, true),
        }

        let mut changes: Vec<_> = cue.iter().filter_map(|cue| cue.ends_ms).chain(until_ms).collect();
        changes.sort_unstable();
        let (mut later, mut wakes) = (Vec::new(), Vec::from_iter(is_waiting.then_some(grace_ends_ms)));
        for change_ms in changes {
            let (mut ahead, cue_ms) = (casting.pick(place, change_ms), casting.steady(change_ms) - CUE_MS);
            later.append(&mut ahead.tried);
            wakes.push(if steady_ms < cue_ms { cue_ms } else { casting.steady(change_ms) });
            let goes_on = |ahead: &Cue| cue.as_ref().is_some_and(|cue| cue.is_same_turn(ahead));
            if let Some(ahead) = ahead.cue.filter(|ahead| !goes_on(ahead)) {
                self.next = turn_of(casting, &ahead).filter(|_| cue_ms <= steady_ms);
                break;
            }
        }
        later.extend(cue.iter().flat_map(|cue| casting.short_loop(place, &cue.billing.offer)));
        (self.needs, self.plan_ms) = ([tried, later], wakes.into_iter().reduce(f64::min));
    }

    /// Stays with what is on air.
    pub fn freeze(&mut self) {
        let (on_air, leaving) = (self.on_air.take(), self.leaving.take());
        *self = Self { size: self.size, on_air, leaving, is_current: true, ..Self::default() };
    }

    /// Lets the turn that is on air carry on as a cue says, or has a new one wait, if it is composed.
    fn take_up(&mut self, casting: &Casting<'_>, cue: &Cue) {
        let Some(mut turn) = turn_of(casting, cue) else { return };
        turn.since_ms = turn.since_ms.min(casting.now.steady_ms);
        if let Some(old) = self.on_air.as_mut().filter(|old| old.has_content_of(&turn)) {
            turn.since_ms = old.since_ms;
            if Arc::ptr_eq(&old.composition, &turn.composition) {
                (*old, self.is_current) = (turn, true);
                return;
            }
        }
        self.waiting = Some(turn);
    }

    /// Puts the turn that waits on air if its videos allow, and says whether it has.
    pub fn admit(&mut self, steady_ms: f64) -> bool {
        // A video that is joined in the middle would show its first frame meanwhile, and that is often black.
        let is_ready = |turn: &mut Turn| !self.videos[2].is_starting || turn.due_ms.is_none() || self.on_air.is_none();
        let Some(mut turn) = self.waiting.take_if(is_ready) else { return false };
        // The same content, drawn afresh or at another size, neither fades nor enters again.
        if !self.on_air.as_ref().is_some_and(|old| old.has_content_of(&turn)) {
            if steady_ms - turn.since_ms > LATE_MS && turn.due_ms.is_some() {
                turn.since_ms = steady_ms;
            }
            let cut_short = |old: Turn| Turn { ends_ms: old.ends_ms.or(Some(turn.since_ms)), ..old };
            self.leaving = self.on_air.take().map(cut_short);
        }
        (self.on_air, self.is_current) = (Some(turn), true);
        true
    }

    /// Lets go of the turn that leaves once its transition is over. Only one that covers a scene moves over that.
    pub fn tidy(&mut self, steady_ms: f64) {
        let (Some(old), Some(new)) = (&self.leaving, &self.on_air) else { return };
        let exit = old.composition.exit.as_ref().filter(|_| old.billing.covers || !new.billing.covers);
        let entrance = new.composition.entrance.as_ref().filter(|_| new.billing.covers || !old.billing.covers);
        if Changeover::at(exit, entrance, steady_ms - new.since_ms).is_none() {
            self.leaving = None;
        }
    }

    /// Whether its scene can appear with no hole in it.
    pub fn is_presentable(&self) -> bool {
        (self.is_current || self.on_air.is_some()) && !self.videos[0].is_starting
    }

    /// When the turn on air will have arrived with all its widgets, if that lies ahead.
    pub fn settles_ms(&self, steady_ms: f64) -> Option<f64> {
        self.on_air.as_ref().map(Turn::settles_ms).filter(|settles_ms| steady_ms < *settles_ms)
    }

    /// The steady times at which it needs another step.
    pub fn wakes(&self) -> impl Iterator<Item = f64> {
        self.plan_ms.into_iter().chain(self.videos[0].wake_ms)
    }

    /// The sound of its loop and, unless they are covered, of its videos, with that of the next turn ahead of time.
    pub fn voices(&self, epoch_ms: f64, is_covered: bool) -> Vec<Voice> {
        let of = |turn: &Turn| {
            let origin_ms = epoch_ms + turn.billing.offer.order.anchor_ms as f64;
            let behind = |path| Voice { path, origin_ms, until_ms: None, repeat: Repeat::AtItsEnd };
            let videos = projector::voices(turn).filter(|_| !is_covered);
            Vec::from_iter(videos.chain(turn.billing.offer.sound.clone().map(behind)))
        };
        let mut voices = self.waiting.as_ref().or(self.on_air.as_ref()).map(of).unwrap_or_default();
        if let Some(next) = &self.next {
            let (mut coming, change_ms) = (of(next), next.since_ms);
            for voice in voices.iter_mut().filter(|voice| !coming.contains(voice)) {
                voice.until_ms = Some(voice.until_ms.map_or(change_ms, |until_ms| until_ms.min(change_ms)));
            }
            // A sound that will be joined in the middle would be heard too soon.
            coming.retain(|voice| voice.origin_ms >= change_ms && !voices.contains(voice));
            voices.append(&mut coming);
        }
        voices
    }
}

impl Cue {
    fn is_same_turn(&self, other: &Self) -> bool {
        self.order.key() == other.order.key() && self.starts_ms == other.starts_ms
    }
}

/// A cue's turn, if it is composed. On time, it moves in step with other screens. Late, it gets its whole transition.
fn turn_of(casting: &Casting<'_>, cue: &Cue) -> Option<Turn> {
    let Stock::Ready(composition, ready_ms) = casting.shelf.get(&cue.order)? else { return None };
    let slot = (casting.steady(cue.starts_ms), cue.ends_ms.map(|ends_ms| casting.steady(ends_ms)));
    let since_ms = casting.steady(cue.since_ms).max(*ready_ms).max(casting.show_since_ms);
    Some(Turn { since_ms, ..Turn::new(cue.order.piece.clone(), composition.clone(), cue.billing.clone(), slot) })
}
