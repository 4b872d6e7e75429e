//! Merges neighbouring still layers, so that a screen holds and moves few bitmaps.

use std::sync::Arc;

use placard_program::LayerContent;
use placard_scene::Rect;

use crate::{Composition, Frame, Layer, cpu};

/// The same picture from the fewest layers. A still scene becomes one opaque bitmap.
pub fn merge_stills(mut composition: Composition) -> Composition {
    let screen = composition.size.rect();
    let mut layers = vec![Layer::new(screen, LayerContent::Solid(composition.background))];
    layers.append(&mut composition.layers);
    for run in layers.chunk_by(|below, above| below.is_still() && above.is_still()) {
        composition.layers.extend(if let [only] = run { Some(only.clone()) } else { merged(run, screen) });
    }
    composition
}

/// One bitmap layer that shows the same as still `layers` do within `area`, unless they show nothing there.
pub(crate) fn merged(layers: &[Layer], area: Rect) -> Option<Layer> {
    let bounds = layers.iter().map(|layer| layer.rect.turned_bounds(layer.rotation)).reduce(Rect::union)?;
    let area = bounds.rounded_out().intersection(area);
    let draw = || Layer::new(area, LayerContent::Bitmap(Arc::new(cpu::draw(&Frame::of_layers(layers, area)))));
    (!area.is_empty()).then(draw)
}
