//! The few compositions that are at hand, and the one that is on order.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use placard_program::{BlobHash, Validity};
use placard_render::{Composed, Composition};
use placard_scene::Size;

use crate::{
    show::Piece,
    studio::{Failure, Order},
};

/// What became of an order.
pub enum Stock {
    /// It can be shown, and could from this steady time on.
    Ready(Arc<Composition>, f64),
    /// It waits for this file.
    Lacking(BlobHash),
    /// It cannot be shown.
    Broken,
}

impl Stock {
    fn validity(&self) -> Option<Validity> {
        if let Self::Ready(composition, _) = self { composition.validity } else { None }
    }
}

/// Keeps the results of orders.
#[derive(Default)]
pub struct Shelf {
    /// By [`Order::key`]. Holding the piece keeps its address from going to another.
    stock: HashMap<(usize, Size), (Arc<Piece>, Stock)>,
    pending: Option<Pending>,
    /// By content id. They outlast the stock, so that a fault is reported between a piece's turns too.
    faults: BTreeMap<String, (Arc<Piece>, Vec<String>)>,
}

/// The order that the studio is working on, and what has happened since it was placed.
struct Pending {
    order: Order,
    is_outdated: bool,
    arrived: Vec<BlobHash>,
}

impl Shelf {
    /// What is known of an order.
    pub fn get(&self, order: &Order) -> Option<&Stock> {
        self.stock.get(&order.key()).map(|(_, stock)| stock)
    }

    /// Whether one of these waits for a file.
    pub fn lacks_any(&self, orders: &[Order]) -> bool {
        orders.iter().any(|order| matches!(self.get(order), Some(Stock::Lacking(_))))
    }

    /// Lets go of all but these. That a piece lacks a file is remembered for as long as it matters.
    pub fn keep_only<'a>(&mut self, wanted: impl Iterator<Item = &'a Order>, matters: impl Fn(&Arc<Piece>) -> bool) {
        let wanted: HashSet<_> = wanted.map(Order::key).collect();
        self.stock.retain(|key, (piece, stock)| {
            wanted.contains(key) || (matches!(stock, Stock::Lacking(_)) && matters(piece))
        });
    }

    /// The first of these that has yet to be composed, or is to be again by this wall time, unless the studio is busy.
    /// It then counts as ordered. What is composed again stays in stock meanwhile.
    pub fn order<'a>(&mut self, mut wanted: impl Iterator<Item = &'a Order>, wall_ms: i64) -> Option<Order> {
        let is_stale = |stock: &Stock| stock.validity().is_some_and(|validity| !validity.holds(wall_ms));
        let order = wanted.find(|order| self.pending.is_none() && self.get(order).is_none_or(is_stale))?;
        self.pending = Some(Pending { order: order.clone(), is_outdated: false, arrived: Vec::new() });
        Some(order.clone())
    }

    /// The next wall time after this one at which something in stock is to be composed again.
    pub fn renews_ms(&self, wall_ms: i64) -> Option<i64> {
        self.stock.values().filter_map(|(_, stock)| stock.validity()?.renew_ms).filter(|ms| *ms > wall_ms).min()
    }

    /// Takes the result of the last order.
    pub fn deliver(&mut self, result: Result<Composed, Failure>, steady_ms: f64) {
        let Some(Pending { order, is_outdated: false, arrived }) = self.pending.take() else { return };
        let (stock, faults) = match result {
            Ok(Composed { composition, faults }) => (Stock::Ready(composition.into(), steady_ms), faults),
            Err(Failure::Lacking(hash)) if arrived.contains(&hash) => return,
            Err(Failure::Lacking(hash)) => (Stock::Lacking(hash), Vec::new()),
            Err(Failure::Broken(cause)) => (Stock::Broken, vec![format!("It cannot be shown: {cause:#}")]),
        };
        let (key, piece) = (order.key(), order.piece);
        let faults: Vec<_> = faults.iter().map(|fault| format!("{}: {fault}", piece.id)).collect();
        let known = self.faults.get(&piece.id);
        if known.is_none_or(|(_, known)| *known != faults) {
            faults.iter().for_each(|fault| tracing::warn!("{fault}"));
        }
        // What stands in for a piece has its id, and must not hide its faults.
        if known.is_none_or(|(own, _)| Arc::ptr_eq(own, &piece)) {
            self.faults.insert(piece.id.clone(), (piece.clone(), faults));
        }
        self.stock.insert(key, (piece, stock));
    }

    /// Has one order composed again.
    pub fn forget(&mut self, order: &Order) {
        self.stock.remove(&order.key());
    }

    /// Has everything composed again.
    pub fn clear(&mut self) {
        self.stock.clear();
        self.pending.iter_mut().for_each(|pending| pending.is_outdated = true);
    }

    /// Has the pieces that waited for this file tried again, and those that show this new snapshot.
    pub fn file_arrived(&mut self, hash: BlobHash) {
        self.stock.retain(|_, (piece, _)| !piece.shows_page(hash));
        self.pending.iter_mut().for_each(|pending| pending.is_outdated |= pending.order.piece.shows_page(hash));
        self.stock.retain(|_, (_, stock)| !matches!(stock, Stock::Lacking(lacking) if *lacking == hash));
        self.pending.iter_mut().for_each(|pending| pending.arrived.push(hash));
    }

    /// What is wrong with the pieces that still matter. The faults of all others are forgotten.
    pub fn faults(&mut self, matters: impl Fn(&Arc<Piece>) -> bool) -> Vec<String> {
        self.faults.retain(|_, (piece, faults)| !faults.is_empty() && matters(piece));
        self.faults.values().flat_map(|(_, faults)| faults.clone()).collect()
    }
}
