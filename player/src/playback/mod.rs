//! Decides what is on screen, what to compose next and when to wake. Time is passed in, and nothing here waits.

mod projector;
mod shelf;
#[cfg(test)]
mod tests;
mod turn;
#[cfg(test)]
mod video_tests;

use std::sync::Arc;

use placard_media::sound::{Repeat, Voice};
use placard_program::{Position, Rotation, checkin::Showing};
use placard_render::{Composed, Frame, Video, Zones};
use placard_scene::Size;
use projector::Projection;
pub use projector::Projector;
use shelf::{Shelf, Stock};
use turn::Turn;

use crate::{
    clock::Now,
    show::{Material, Piece, Show},
    speaker::Score,
    studio::{Card, Failure, Order, fitted},
};

/// How long a new show has for fetching its first item before something else stands in on a screen with no content.
const GRACE_MS: f64 = 1000.0;
/// A loop of up to this many items stays composed. Composing one beside the current and the next takes more memory than
/// keeping it does.
const SHORT_LOOP: usize = 3;
/// How long before their turn videos start to decode, and their sound is announced.
const CUE_MS: f64 = 2000.0;
/// A turn that has waited this long for its videos is late, and begins its transition when it appears.
const LATE_MS: f64 = 50.0;
/// The two clocks are read a moment apart, in whole milliseconds. A change in their distance counts only beyond this.
const JITTER_MS: f64 = 10.0;

/// Plays a show on a screen.
pub struct Playback {
    /// Plays its videos.
    pub projector: Projector,
    show: Show,
    show_since_ms: f64,
    standby: Arc<Piece>,
    size: Size,
    shelf: Shelf,
    on_air: Option<Turn>,
    leaving: Option<Turn>,
    showing: Option<Showing>,
    /// The steady time of the wall clock's 0.
    epoch_ms: f64,
}

/// What to do now.
pub struct Step {
    /// The picture, once there is one.
    pub frame: Option<Frame>,
    /// The sound.
    pub score: Score,
    /// Work for the studio.
    pub order: Option<Order>,
    /// The steady time of the next step, unless only an event can change anything.
    pub wake_ms: Option<f64>,
    /// Whether nothing moves but videos and flipbooks, and what is due is on screen or never will be.
    pub is_at_rest: bool,
}

impl Playback {
    /// Begins with an empty screen, at steady time 0.
    pub fn new(show: Show, projector: Projector) -> Self {
        Self {
            projector,
            show,
            show_since_ms: 0.0,
            standby: Arc::new(Card::Standby.into()),
            size: Size::default(),
            shelf: Shelf::default(),
            on_air: None,
            leaving: None,
            showing: None,
            epoch_ms: 0.0,
        }
    }

    /// Changes to another show. Pieces that are the same in both carry on undisturbed.
    pub fn play(&mut self, mut show: Show, steady_ms: f64) {
        show.inherit(&self.show);
        (self.show, self.show_since_ms) = (show, steady_ms);
    }

    /// Takes the result of the last order.
    pub fn deliver(&mut self, result: Result<Composed, Failure>, steady_ms: f64) {
        self.shelf.deliver(result, steady_ms);
    }

    /// Tries the pieces that waited for files again.
    pub fn files_arrived(&mut self) {
        self.shelf.files_arrived();
        self.projector.retry();
    }

    /// Composes everything again. The picture stays meanwhile.
    pub fn recompose(&mut self) {
        self.shelf.clear();
        self.projector.retry();
    }

    /// The rotation that the show asks for.
    pub fn rotation(&self) -> Option<Rotation> {
        self.show.rotation
    }

    /// The server's content that last came to rest on screen, unless a card has since.
    pub fn showing(&self) -> Option<Showing> {
        self.showing.clone()
    }

    /// What is wrong with the show's pieces.
    pub fn faults(&mut self) -> Vec<String> {
        let matters = |piece: &Arc<Piece>| self.show.has(piece);
        [self.shelf.faults(matters), self.projector.faults(matters)].concat()
    }

    /// Moves on to `now`, on a screen of this upright size.
    pub fn advance(&mut self, now: Now, size: Size) -> Step {
        if std::mem::replace(&mut self.size, size) != size {
            self.recompose();
        }
        let epoch_ms = now.steady_ms - now.wall_ms as f64;
        if (epoch_ms - self.epoch_ms).abs() > JITTER_MS {
            self.epoch_ms = epoch_ms;
        }
        let position = self.show.order.position((now.steady_ms - self.epoch_ms).floor() as i64);
        let slot = position.map_or((now.steady_ms, None), |position| self.slot(position));
        let grace_ends_ms = Some(self.show_since_ms + GRACE_MS).filter(|ends_ms| now.steady_ms < *ends_ms);
        let mut wanted = self.candidates(position, grace_ends_ms.is_none());
        let due = wanted.last().expect("there is always a candidate").clone();
        let cue_ms = slot.1.map(|ends_ms| ends_ms - CUE_MS);
        let next =
            position.filter(|_| cue_ms.is_some_and(|cue_ms| cue_ms <= now.steady_ms)).and_then(|p| self.after(p));

        let mut waiting = self.due_turn(&due, slot, now.steady_ms);
        let [mut old, mut new, arriving] = self.project(waiting.as_ref(), next.as_ref(), now.steady_ms);
        // A video that is joined in the middle would show its first frame meanwhile, and that is often black.
        if let Some(turn) =
            waiting.take_if(|turn| !arriving.is_starting || turn.due_ms.is_none() || self.on_air.is_none())
        {
            self.put_on_air(turn, now.steady_ms);
            [old, new, _] = self.project(None, next.as_ref(), now.steady_ms);
        }
        let frame = self.frame(now.steady_ms, &old, &new);

        let needed_now = wanted.len();
        if let Some(Position { index, .. }) = position {
            let items = self.show.order.items.len();
            let ahead = if items <= SHORT_LOOP { items - 1 } else { 1 };
            wanted.extend((1..=ahead).map(|turns| self.show.piece(index + turns).clone()));
        }
        self.shelf.keep_only(&wanted);
        // What comes next waits for the transition, which needs the processor and still holds the old picture.
        let urgent = if self.leaving.is_some() { &wanted[..needed_now] } else { &wanted };
        let order = self.shelf.order(urgent).map(|piece| Order { piece, size });

        let settles_ms = self.on_air.as_ref().map(Turn::settles_ms).filter(|settles_ms| now.steady_ms < *settles_ms);
        let change_ms = frame.as_ref().and_then(|frame| frame.next_change_ms).map(|wait_ms| now.steady_ms + wait_ms);
        let settles_ms = settles_ms.filter(|_| change_ms.is_some());
        let is_still = frame.is_some() && self.leaving.is_none() && settles_ms.is_none() && !new.is_starting;
        if is_still {
            self.note_showing();
        }
        let stock = self.shelf.get(&due);
        let wakes = [
            change_ms,
            settles_ms,
            new.wake_ms,
            slot.1,
            cue_ms.filter(|cue_ms| now.steady_ms < *cue_ms),
            grace_ends_ms.filter(|_| matches!(stock, Some(Stock::Lacking | Stock::Broken))),
        ];
        let is_at_rest = is_still && waiting.is_none() && matches!(stock, Some(Stock::Ready(..) | Stock::Broken));
        let score = self.score([self.on_air.as_ref(), waiting.as_ref(), next.as_ref()]);
        Step { frame, score, order, wake_ms: wakes.into_iter().flatten().reduce(f64::min), is_at_rest }
    }

    /// The steady times at which an item's turn starts and ends.
    fn slot(&self, position: Position) -> (f64, Option<f64>) {
        let steady = |wall_ms: i64| self.epoch_ms + wall_ms as f64;
        (steady(position.started_ms), position.ends_ms.map(steady))
    }

    /// The turn that follows a position, if it is composed.
    fn after(&self, position: Position) -> Option<Turn> {
        let position = self.show.order.position(position.ends_ms?)?;
        let piece = self.show.piece(position.index);
        let Stock::Ready(composition, _) = self.shelf.get(piece)? else { return None };
        Some(Turn::new(piece.clone(), composition.clone(), self.slot(position)))
    }

    /// The piece that is due. If it has failed and no content is on screen to fill its turn, the items before it follow,
    /// and at last the standby card, up to the first that has not failed.
    fn candidates(&self, position: Option<Position>, may_stand_in: bool) -> Vec<Arc<Piece>> {
        let Some(Position { index, .. }) = position else { return vec![self.standby.clone()] };
        let has_content = self.on_air.as_ref().is_some_and(|turn| !matches!(turn.piece.material, Material::Card(_)));
        let items = self.show.order.items.len();
        let mut candidates = Vec::new();
        for piece in (0..items).map(|back| self.show.piece(index + items - back)).chain([&self.standby]) {
            candidates.push(piece.clone());
            let has_failed = matches!(self.shelf.get(piece), Some(Stock::Lacking | Stock::Broken));
            if !has_failed || has_content || !may_stand_in {
                break;
            }
        }
        candidates
    }

    /// The turn of the piece that is due, if that is composed and is not on air yet.
    fn due_turn(&mut self, piece: &Arc<Piece>, slot: (f64, Option<f64>), steady_ms: f64) -> Option<Turn> {
        let (composition, ready_ms) = match self.shelf.get(piece)? {
            Stock::Ready(composition, ready_ms) => (composition.clone(), *ready_ms),
            Stock::Lacking | Stock::Broken => {
                // What is on air fills the turn.
                self.on_air.as_mut()?.ends_ms = None;
                return None;
            }
        };
        let turn = Turn::new(piece.clone(), composition, slot);
        match &mut self.on_air {
            // The same content, drawn afresh or at another size, neither fades nor enters again.
            Some(old) if old.piece.id == piece.id && old.piece.version == piece.version => {
                *old = Turn { since_ms: old.since_ms, ..turn };
                None
            }
            // On time, it moves in step with other screens. Late, it still gets its whole transition.
            _ => Some(Turn { since_ms: slot.0.max(ready_ms).max(self.show_since_ms).min(steady_ms), ..turn }),
        }
    }

    fn put_on_air(&mut self, mut turn: Turn, steady_ms: f64) {
        if steady_ms - turn.since_ms > LATE_MS && turn.due_ms.is_some() {
            turn.since_ms = steady_ms;
        }
        let since_ms = turn.since_ms;
        self.leaving = self.on_air.replace(turn).map(|old| Turn { ends_ms: old.ends_ms.or(Some(since_ms)), ..old });
    }

    /// The videos of the turn that leaves, of the one on air, and of the one that waits for them.
    fn project(&mut self, waiting: Option<&Turn>, next: Option<&Turn>, steady_ms: f64) -> [Projection; 3] {
        let turns = [self.on_air.as_ref(), self.leaving.as_ref(), waiting, next];
        let projections = self.projector.project(turns, steady_ms);
        // Composing it again shows whether its file has been lost or damaged, and has that fetched.
        let faulty = turns.iter().zip(&projections).filter(|(_, projection)| projection.has_new_fault);
        faulty.filter_map(|(turn, _)| *turn).for_each(|turn| self.shelf.forget(&turn.piece));
        let [new, old, arriving, _] = projections;
        [old, new, arriving]
    }

    fn frame(&mut self, steady_ms: f64, old_videos: &Projection, new_videos: &Projection) -> Option<Frame> {
        let turn = self.on_air.as_ref()?;
        let new = fitted(&turn.composition, self.size);
        let old = self.leaving.as_ref().map(|old| (fitted(&old.composition, self.size), old.elapsed_ms(turn.since_ms)));
        let old_pictures = old.iter().flat_map(|(old, _)| old.videos()).zip(&old_videos.pictures);
        let pictures: Vec<_> = new.videos().into_iter().zip(&new_videos.pictures).chain(old_pictures).collect();
        let picture = |video: &Video, _| pictures.iter().find(|(own, _)| std::ptr::eq(*own, video))?.1.clone();
        let between = old.as_ref().and_then(|(old, old_elapsed_ms)| {
            Frame::between_with(old, *old_elapsed_ms, &new, steady_ms - turn.since_ms, picture, &Zones::new())
        });
        let is_over = between.is_none();
        let frame = between.unwrap_or_else(|| Frame::at_with(&new, turn.elapsed_ms(steady_ms), picture, &Zones::new()));
        if is_over {
            self.leaving = None;
        }
        Some(frame)
    }

    /// The loop's own sound, and that of these turns.
    fn score(&self, turns: [Option<&Turn>; 3]) -> Score {
        let origin_ms = self.epoch_ms + self.show.order.anchor_ms as f64;
        let background = |path| Voice { path, origin_ms, until_ms: None, repeat: Repeat::AtItsEnd };
        let voices =
            turns.into_iter().flatten().flat_map(projector::voices).chain(self.show.sound.clone().map(background));
        let volume = f32::from(self.show.volume.min(100)) / 100.0;
        Score { voices: voices.filter(|_| volume > 0.0).collect(), volume }
    }

    fn note_showing(&mut self) {
        let Some(Turn { piece, composition, .. }) = &self.on_air else { return };
        if matches!(piece.material, Material::Card(_)) {
            self.showing = None;
        } else if self.show.has(piece) && composition.size == self.size {
            let showing = |revision| Showing {
                revision,
                content_id: piece.id.clone(),
                version: piece.version,
                level_id: String::new(),
            };
            self.showing = self.show.revision.clone().map(showing);
        }
    }
}
