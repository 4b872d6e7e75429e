//! The few compositions that are at hand, and the one that is on order.

use std::{collections::BTreeMap, sync::Arc};

use placard_render::{Composed, Composition};

use crate::{show::Piece, studio::Failure};

/// What became of an order.
pub enum Stock {
    /// It can be shown, and could from this steady time on.
    Ready(Arc<Composition>, f64),
    /// It waits for a file.
    Lacking,
    /// It cannot be shown.
    Broken,
}

/// Keeps the results of orders. Pieces are told apart by identity.
#[derive(Default)]
pub struct Shelf {
    stock: Vec<(Arc<Piece>, Stock)>,
    pending: Option<Pending>,
    /// By content id. They outlast the stock, so that a fault is reported between a piece's turns too.
    faults: BTreeMap<String, (Arc<Piece>, Vec<String>)>,
}

/// The order that the studio is working on, and what has happened since it was placed.
struct Pending {
    piece: Arc<Piece>,
    is_outdated: bool,
    have_files_arrived: bool,
}

impl Shelf {
    /// What is known of a piece.
    pub fn get(&self, piece: &Arc<Piece>) -> Option<&Stock> {
        self.stock.iter().find(|(own, _)| Arc::ptr_eq(own, piece)).map(|(_, stock)| stock)
    }

    /// Lets go of all but these pieces.
    pub fn keep_only(&mut self, wanted: &[Arc<Piece>]) {
        self.stock.retain(|(piece, _)| wanted.iter().any(|wanted| Arc::ptr_eq(wanted, piece)));
    }

    /// The first of these pieces that has yet to be composed, unless the studio is busy. It then counts as ordered.
    pub fn order(&mut self, wanted: &[Arc<Piece>]) -> Option<Arc<Piece>> {
        let piece = wanted.iter().find(|piece| self.pending.is_none() && self.get(piece).is_none())?;
        self.pending = Some(Pending { piece: piece.clone(), is_outdated: false, have_files_arrived: false });
        Some(piece.clone())
    }

    /// Takes the result of the last order.
    pub fn deliver(&mut self, result: Result<Composed, Failure>, steady_ms: f64) {
        let Some(Pending { piece, is_outdated: false, have_files_arrived }) = self.pending.take() else { return };
        let (stock, faults) = match result {
            Ok(Composed { composition, faults }) => (Stock::Ready(composition.into(), steady_ms), faults),
            Err(Failure::Lacking) if have_files_arrived => return,
            Err(Failure::Lacking) => (Stock::Lacking, Vec::new()),
            Err(Failure::Broken(cause)) => (Stock::Broken, vec![format!("It cannot be shown: {cause:#}")]),
        };
        let faults: Vec<_> = faults.iter().map(|fault| format!("{}: {fault}", piece.id)).collect();
        if self.faults.get(&piece.id).is_none_or(|(_, known)| *known != faults) {
            faults.iter().for_each(|fault| tracing::warn!("{fault}"));
        }
        self.faults.insert(piece.id.clone(), (piece.clone(), faults));
        self.stock.push((piece, stock));
    }

    /// Has one piece composed again.
    pub fn forget(&mut self, piece: &Arc<Piece>) {
        self.stock.retain(|(own, _)| !Arc::ptr_eq(own, piece));
    }

    /// Has everything composed again.
    pub fn clear(&mut self) {
        self.stock.clear();
        self.pending.iter_mut().for_each(|pending| pending.is_outdated = true);
    }

    /// Has the pieces that waited for files tried again.
    pub fn files_arrived(&mut self) {
        self.stock.retain(|(_, stock)| !matches!(stock, Stock::Lacking));
        self.pending.iter_mut().for_each(|pending| pending.have_files_arrived = true);
    }

    /// What is wrong with the pieces that still matter. The faults of all others are forgotten.
    pub fn faults(&mut self, matters: impl Fn(&Arc<Piece>) -> bool) -> Vec<String> {
        self.faults.retain(|_, (piece, faults)| !faults.is_empty() && matters(piece));
        self.faults.values().flat_map(|(_, faults)| faults.clone()).collect()
    }
}
