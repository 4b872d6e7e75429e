//! What `identify` and `toast` put over the picture, one after another.

use std::{collections::VecDeque, sync::Arc};

use placard_program::LayerContent;
use placard_render::{Composition, Fill, Frame, Layer};
use placard_scene::{Color, Size};

use super::shelf::{Shelf, Stock};
use crate::{
    show::{Material, Piece},
    studio::{Notice, Order},
};

const FADE_MS: f64 = 200.0;
/// A notice gives way to the next after this long.
const LEAST_MS: f64 = 3000.0;

/// Is told once, when a notice is on screen or never will be.
pub type Receipt = Box<dyn FnOnce(Result<(), &'static str>) + Send>;

/// The notice that is on, and those that wait.
#[derive(Default)]
pub struct Notices(VecDeque<Posted>);

struct Posted {
    notice: Notice,
    piece: Arc<Piece>,
    length_ms: f64,
    /// The steady time at which it appeared.
    since_ms: Option<f64>,
    receipt: Option<Receipt>,
}

impl Notices {
    /// Queues a notice.
    pub fn post(&mut self, notice: Notice, length_ms: f64, receipt: Receipt) {
        let piece = Arc::new(Piece { id: "notice".into(), version: 0, material: Material::Notice(notice.clone()) });
        self.0.push_back(Posted { notice, piece, length_ms, since_ms: None, receipt: Some(receipt) });
    }

    /// Takes all down, and tells those that never appeared why.
    pub fn refuse(&mut self, why: &'static str) {
        self.0.drain(..).filter_map(|posted| posted.receipt).for_each(|receipt| receipt(Err(why)));
    }

    /// What has to be composed for the first.
    pub fn order(&self, screen: Size) -> Option<Order> {
        Some(Order { piece: self.0.front()?.piece.clone(), size: screen })
    }

    /// What to draw over the picture now, on transparent black.
    pub fn frame(&mut self, shelf: &Shelf, screen: Size, steady_ms: f64) -> Option<Frame> {
        let (order, is_followed) = (self.order(screen)?, self.0.len() > 1);
        let posted = self.0.front_mut()?;
        let (outcome, card) = match shelf.get(&order)? {
            Stock::Ready(card, _) => (Ok(()), Some(card)),
            Stock::Lacking(_) | Stock::Broken => (Err("The notice cannot be drawn."), None),
        };
        posted.receipt.take().into_iter().for_each(|receipt| receipt(outcome));
        let age_ms = steady_ms - *posted.since_ms.get_or_insert(steady_ms);
        let left_ms = if is_followed { posted.length_ms.min(LEAST_MS) } else { posted.length_ms } - age_ms;
        let Some(card) = card.filter(|_| left_ms > 0.0) else {
            self.0.pop_front();
            return self.frame(shelf, screen, steady_ms);
        };
        let opacity = (age_ms.min(left_ms) / FADE_MS).min(1.0) as f32;
        let mut layers = posted.notice.surround(screen);
        layers.push(Layer {
            radius: Notice::radius(screen),
            ..Layer::new(posted.notice.area(screen), LayerContent::Group(card.layers.clone()))
        });
        layers.iter_mut().for_each(|layer| layer.opacity = opacity);
        let overlay = Composition::plain(screen, Color([0; 4]), layers);
        let next_change_ms = Some(if opacity < 1.0 { 0.0 } else { left_ms - FADE_MS });
        let mut frame = Frame { next_change_ms, ..Frame::at(&overlay, 0.0) };
        frame.quads.retain(|quad| quad.fill != Fill::Solid(overlay.background));
        Some(frame)
    }
}
