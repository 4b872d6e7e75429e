//! Merges neighbouring still layers, so that a screen holds and moves few bitmaps.

use placard_program::LayerContent;
use placard_scene::Rect;

use crate::{Composition, Frame, Layer, cpu};

/// The same picture from the fewest layers. A still scene becomes one opaque bitmap. Each flipbook's first frame is
/// painted, so that the composition can appear without delay.
pub fn merge_stills(mut composition: Composition) -> Composition {
    let screen = composition.size.rect();
    let mut layers = vec![Layer::new(screen, LayerContent::Solid(composition.background))];
    layers.append(&mut composition.layers);
    let is_plain = |layer: &Layer| matches!(layer.content, LayerContent::Solid(_));
    for run in layers.chunk_by(|below, above| below.is_still() && above.is_still()) {
        // The bars beside a canvas would make a bitmap of the whole screen, to be blended over each frame of a video.
        if run.len() == 1 || (run.len() <= 4 && run.len() < layers.len() && run.iter().all(is_plain)) {
            composition.layers.extend_from_slice(run);
        } else {
            composition.layers.extend(merged(run, screen));
        }
    }
    for first in composition.flipbooks().into_iter().filter_map(|flipbook| flipbook.frames.first()) {
        first.bitmap();
    }
    composition
}

/// One bitmap layer that shows the same as `layers` do within `area`, unless they show nothing there. What plays is
/// taken at its start.
pub(crate) fn merged(layers: &[Layer], area: Rect) -> Option<Layer> {
    let bounds = layers.iter().map(|layer| layer.rect.turned_bounds(layer.rotation)).reduce(Rect::union)?;
    let area = bounds.rounded_out().intersection(area);
    let draw = || Layer::new(area, LayerContent::Bitmap(cpu::draw(&Frame::of_layers(layers, area)).into()));
    (!area.is_empty()).then(draw)
}
