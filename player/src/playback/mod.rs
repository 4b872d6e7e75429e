//! Decides what is on screen, what to compose next and when to wake. Time is passed in, and nothing here waits.

mod shelf;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use placard_program::{Position, Rotation, checkin::Showing};
use placard_render::{Composed, Composition, Frame};
use placard_scene::Size;
use shelf::{Shelf, Stock};

use crate::{
    clock::Now,
    show::{Material, Piece, Show},
    studio::{Card, Failure, Order, fitted},
};

/// How long a new show has for fetching its first item before something else stands in on a screen with no content.
const GRACE_MS: f64 = 1000.0;
/// A loop of up to this many items stays composed. Composing one beside the current and the next takes more memory than
/// keeping it does.
const SHORT_LOOP: usize = 3;

/// Plays a show on a screen.
pub struct Playback {
    show: Show,
    show_since_ms: f64,
    standby: Arc<Piece>,
    size: Size,
    shelf: Shelf,
    on_air: Option<Turn>,
    leaving: Option<Turn>,
    showing: Option<Showing>,
}

/// A composition's time on screen.
struct Turn {
    piece: Arc<Piece>,
    composition: Arc<Composition>,
    since_ms: f64,
}

/// What to do now.
pub struct Step {
    /// The picture, once there is one.
    pub frame: Option<Frame>,
    /// Work for the studio.
    pub order: Option<Order>,
    /// The steady time of the next step, unless only an event can change anything.
    pub wake_ms: Option<f64>,
    /// Whether nothing moves, and what is due is on screen or never will be.
    pub is_at_rest: bool,
}

impl Playback {
    /// Begins with an empty screen, at steady time 0.
    pub fn new(show: Show) -> Self {
        Self {
            show,
            show_since_ms: 0.0,
            standby: Arc::new(Card::Standby.into()),
            size: Size::default(),
            shelf: Shelf::default(),
            on_air: None,
            leaving: None,
            showing: None,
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
    }

    /// Composes everything again. The picture stays meanwhile.
    pub fn recompose(&mut self) {
        self.shelf.clear();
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
        self.shelf.faults(|piece| self.show.has(piece))
    }

    /// Moves on to `now`, on a screen of this upright size.
    pub fn advance(&mut self, now: Now, size: Size) -> Step {
        if std::mem::replace(&mut self.size, size) != size {
            self.recompose();
        }
        let steady = |wall_ms: i64| now.steady_ms + wall_ms.saturating_sub(now.wall_ms) as f64;
        let position = self.show.order.position(now.wall_ms);
        let grace_ends_ms = Some(self.show_since_ms + GRACE_MS).filter(|ends_ms| now.steady_ms < *ends_ms);
        let mut wanted = self.candidates(position, grace_ends_ms.is_none());
        let due = wanted.last().expect("there is always a candidate").clone();
        let started_ms = position.map_or(now.steady_ms, |position| steady(position.started_ms));
        self.put_on_air(&due, started_ms, now.steady_ms);
        let frame = self.frame(now.steady_ms);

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

        let is_still = frame.as_ref().is_some_and(|frame| frame.next_change_ms.is_none());
        if is_still {
            self.note_showing();
        }
        let stock = self.shelf.get(&due);
        let wakes = [
            frame.as_ref().and_then(|frame| frame.next_change_ms).map(|wait_ms| now.steady_ms + wait_ms),
            position.and_then(|position| position.ends_ms).map(steady),
            grace_ends_ms.filter(|_| matches!(stock, Some(Stock::Lacking | Stock::Broken))),
        ];
        let is_at_rest = is_still && matches!(stock, Some(Stock::Ready(..) | Stock::Broken));
        Step { frame, order, wake_ms: wakes.into_iter().flatten().reduce(f64::min), is_at_rest }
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

    fn put_on_air(&mut self, piece: &Arc<Piece>, started_ms: f64, steady_ms: f64) {
        let Some(Stock::Ready(composition, ready_ms)) = self.shelf.get(piece) else { return };
        let (piece, composition) = (piece.clone(), composition.clone());
        match &mut self.on_air {
            // The same content, drawn afresh or at another size, neither fades nor enters again.
            Some(turn) if turn.piece.id == piece.id && turn.piece.version == piece.version => {
                *turn = Turn { piece, composition, since_ms: turn.since_ms };
            }
            _ => {
                // On time, it moves in step with other screens. Late, it still gets its whole transition.
                let since_ms = started_ms.max(*ready_ms).max(self.show_since_ms).min(steady_ms);
                self.leaving = self.on_air.replace(Turn { piece, composition, since_ms });
            }
        }
    }

    fn frame(&mut self, steady_ms: f64) -> Option<Frame> {
        let turn = self.on_air.as_ref()?;
        let (new, elapsed_ms) = (fitted(&turn.composition, self.size), steady_ms - turn.since_ms);
        let between = self.leaving.as_ref().and_then(|old| {
            Frame::between(&fitted(&old.composition, self.size), turn.since_ms - old.since_ms, &new, elapsed_ms)
        });
        if between.is_none() {
            self.leaving = None;
        }
        Some(between.unwrap_or_else(|| Frame::at(&new, elapsed_ms)))
    }

    fn note_showing(&mut self) {
        let Some(Turn { piece, composition, .. }) = &self.on_air else { return };
        if matches!(piece.material, Material::Card(_)) {
            self.showing = None;
        } else if self.show.has(piece) && composition.size == self.size {
            let showing = |revision| Showing { revision, content_id: piece.id.clone(), version: piece.version };
            self.showing = self.show.revision.clone().map(showing);
        }
    }
}
