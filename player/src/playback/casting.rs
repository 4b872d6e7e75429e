//! Picks the piece for a moment: the one that is due, or whatever has to stand in for it.

use std::sync::Arc;

use placard_program::{Item, LevelKind, Position};
use placard_render::Composition;
use placard_scene::Size;

use super::{
    agenda::{Agenda, Offer},
    shelf::{Shelf, Stock},
    turn::Billing,
};
use crate::{
    clock::Now,
    plays::Miss,
    show::{Piece, Show, is_everyday},
    studio::Order,
};

/// A loop of up to this many items stays composed. Composing one beside the current and the next takes more memory than
/// keeping it does.
const SHORT_LOOP: usize = 3;

/// Where pieces play.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// The playlist of the zone, unless it is the whole screen.
    pub zone: Option<&'a str>,
    pub size: Size,
}

/// A piece that is not known to fail, with its slot in wall time.
pub struct Cue {
    pub order: Order,
    pub billing: Billing,
    /// When the piece's own turn began.
    pub starts_ms: i64,
    /// From when it belongs on screen.
    pub since_ms: i64,
    /// When the turn that it fills ends.
    pub ends_ms: Option<i64>,
}

/// The outcome of one pick.
pub struct Pick {
    /// With none, there is nothing that can be shown.
    pub cue: Option<Cue>,
    /// When the rules next change.
    pub until_ms: Option<i64>,
    /// The kind of the first level that had to yield.
    pub yielded: Option<LevelKind>,
    /// All that was tried, in order.
    pub tried: Vec<Order>,
    /// The items whose turn it is, and that cannot be shown.
    pub missed: Vec<Miss>,
}

/// All that picks are made from, during one step.
pub struct Casting<'a> {
    pub show: &'a Show,
    pub shelf: &'a Shelf,
    pub agenda: &'a mut Agenda,
    pub standby: &'a Arc<Piece>,
    pub screen: Size,
    pub now: Now,
    /// The steady time of the wall clock's 0.
    pub epoch_ms: f64,
    /// The steady time at which the show came.
    pub show_since_ms: f64,
    /// What fills the screen now.
    pub on_air: Option<Arc<Piece>>,
}

impl Casting<'_> {
    /// The steady time of a wall time.
    pub fn steady(&self, wall_ms: i64) -> f64 {
        self.epoch_ms + wall_ms as f64
    }

    /// What plays in a place at a wall time. A level of which nothing can be shown yields to the next.
    pub fn pick(&mut self, place: Place<'_>, time_ms: i64) -> Pick {
        let rundown = self.agenda.at(self.show, place.zone, time_ms);
        let mut pick =
            Pick { cue: None, until_ms: rundown.until_ms, yielded: None, tried: Vec::new(), missed: Vec::new() };
        let mut needs_stand_in = false;
        for offer in &rundown.offers {
            // A screen that is dark by mistake is worse than one that is lit at night.
            let is_ignored = self.now.is_wrong && offer.kind == Some(LevelKind::Closed);
            let is_open = !is_ignored && (needs_stand_in || !offer.is_earlier);
            let Some(position) = offer.order.position(time_ms).filter(|_| is_open) else { continue };
            let cue = self.fill(place, offer, position, time_ms, &mut pick.tried);
            pick.missed.extend(self.miss(place, offer, position, cue.as_ref()));
            if let Some(cue) = cue {
                return Pick { cue: Some(Cue { since_ms: cue.since_ms.max(rundown.from_ms), ..cue }), ..pick };
            }
            pick.yielded = pick.yielded.or(offer.kind);
            needs_stand_in |= offer.kind.is_some_and(is_everyday);
        }
        if place.zone.is_none() {
            let (order, since_ms) = (Order { piece: self.standby.clone(), size: place.size }, rundown.from_ms);
            pick.tried.push(order.clone());
            let offer = Offer { kind: Some(LevelKind::None), ..Offer::default() }.into();
            let billing = Billing { offer, is_earlier: false, covers: false };
            pick.cue = Some(Cue { order, billing, starts_ms: since_ms, since_ms, ends_ms: None });
        }
        pick
    }

    /// The pieces of a loop that is short enough to stay composed.
    pub fn short_loop(&self, place: Place<'_>, offer: &Offer) -> Vec<Order> {
        let items = offer.order.items.iter().filter(|_| offer.order.items.len() <= SHORT_LOOP);
        let first = |item: &Item| Some(self.order(place, item, self.show.takes(&item.content_id).next()?.0));
        items.filter_map(first).collect()
    }

    /// The item at a position. One that fails keeps its turn, which the item before it fills.
    fn fill(
        &mut self,
        place: Place<'_>,
        offer: &Arc<Offer>,
        Position { index, started_ms, ends_ms }: Position,
        time_ms: i64,
        tried: &mut Vec<Order>,
    ) -> Option<Cue> {
        let (show, (up_to, after)) = (self.show, offer.order.items.split_at(index + 1));
        let mut starts_ms = started_ms + i64::from(up_to[index].duration_ms);
        for item in up_to.iter().rev().chain(after.iter().rev()) {
            starts_ms -= i64::from(item.duration_ms);
            for (piece, is_earlier) in show.takes(&item.content_id) {
                let order = self.order(place, item, piece);
                // Yesterday's instructions are no substitute for an emergency's text.
                if !(is_earlier && offer.kind == Some(LevelKind::Emergency))
                    && self.may_show(place, &order, time_ms, tried)
                {
                    let (is_earlier, covers) = (is_earlier || offer.is_earlier, covers(place, item));
                    let billing = Billing { offer: offer.clone(), is_earlier, covers };
                    return Some(Cue { order, billing, starts_ms, since_ms: started_ms, ends_ms });
                }
            }
        }
        None
    }

    /// The item at a position, unless it is what was cued. What merely stands in, or is no content, is not missed.
    fn miss(&self, place: Place<'_>, offer: &Offer, position: Position, cue: Option<&Cue>) -> Option<Miss> {
        let item = &offer.order.items[position.index];
        let is_cued = cue.is_some_and(|cue| cue.order.piece.id == item.content_id);
        let piece =
            self.show.pieces.get(&item.content_id).filter(|_| !is_cued && offer.is_content() && !offer.is_earlier)?;
        let is_failure = matches!(self.shelf.get(&self.order(place, item, piece)), Some(Stock::Broken));
        Some(Miss { content_id: item.content_id.clone(), starts_ms: position.started_ms, is_failure })
    }

    /// Whether nothing is known against a piece. A scene also waits for a first item in each of its zones.
    fn may_show(&mut self, place: Place<'_>, order: &Order, time_ms: i64, tried: &mut Vec<Order>) -> bool {
        tried.push(order.clone());
        let (shelf, is_on_air) = (self.shelf, self.on_air.as_ref().is_some_and(|own| Arc::ptr_eq(own, &order.piece)));
        match shelf.get(order) {
            Some(Stock::Lacking(_) | Stock::Broken) => false,
            Some(Stock::Ready(composition, _)) if place.zone.is_none() && !is_on_air => {
                zones(composition).all(|zone| {
                    let mut pick = self.pick(zone, time_ms);
                    let is_starved = pick.cue.is_none() && shelf.lacks_any(&pick.tried);
                    tried.append(&mut pick.tried);
                    !is_starved
                })
            }
            Some(Stock::Ready(..)) | None => true,
        }
    }

    fn order(&self, place: Place<'_>, item: &Item, piece: &Arc<Piece>) -> Order {
        Order { piece: piece.clone(), size: if covers(place, item) { self.screen } else { place.size } }
    }
}

/// The zones of a composition.
pub fn zones(composition: &Composition) -> impl Iterator<Item = Place<'_>> {
    let longest = composition.size.width.max(composition.size.height);
    let zones = composition.zones().into_iter().filter(|(_, rect)| rect.size().area() > 0);
    zones.map(move |(playlist, rect)| Place { zone: Some(playlist), size: rect.size().within(longest) })
}

fn covers(place: Place<'_>, item: &Item) -> bool {
    item.fullscreen && place.zone.is_some()
}
