//! How a picture, a page or a video takes up its frame.

use std::sync::Arc;

use placard_scene::{Rect, Size, widgets::Fit};

use super::{Surface, bitmap_layer, blur::blur};
use crate::{Bitmap, Layer, merge::merged};

/// The long side of the small copy that a blurred backdrop is made from.
const BACKDROP_SIDE: f64 = 96.0;

/// Gives one part of the picture, measured in its own size, stretched to a size.
pub(super) type Scaled<'a> = &'a dyn Fn(Rect, Size) -> Result<Arc<Bitmap>, String>;

/// A picture placed in a frame, in output pixels.
#[derive(Clone, Copy)]
pub(super) struct Fitting {
    picture: Rect,
    frame: Rect,
    view: Rect,
    /// Where all of the picture lies. It may reach past the frame.
    pub placed: Rect,
    /// What the picture and its backdrop take up of the frame.
    pub outline: Rect,
    /// Where all of the blurred copy lies, if there is one.
    blurred: Option<Rect>,
}

impl Fitting {
    pub fn new(picture: Rect, fit: Fit, &Surface { frame, view, .. }: &Surface<'_>) -> Self {
        let (across, down) = (frame.w / picture.w, frame.h / picture.h);
        let at_scale = |scale: f32| Rect::around(frame.center(), picture.w * scale, picture.h * scale);
        let (contained, covering) = (at_scale(across.min(down)).snapped(), at_scale(across.max(down)));
        let (placed, outline, blurred) = match fit {
            Fit::Cover => (covering, frame, None),
            Fit::Fill => (frame, frame, None),
            Fit::Contain => (contained, contained, None),
            Fit::BlurFill => (contained, frame, (contained != frame).then_some(covering)),
        };
        Self { picture, frame, view, placed, outline, blurred }
    }

    /// The whole pixels of the picture that can come into view, and the part of it that they show.
    pub fn shown(&self) -> Option<(Rect, Rect)> {
        let shown = self.placed.intersection(self.frame).snapped().intersection(self.view);
        (!shown.is_empty()).then(|| (shown, part_of(self.picture, self.placed, shown)))
    }

    /// The picture over its backdrop, as one bitmap.
    pub fn still(&self, scaled: Scaled<'_>) -> Result<Option<Layer>, String> {
        let picture = self.shown().map(|(shown, part)| scaled(part, shown.size()).map(|it| bitmap_layer(shown, it)));
        Ok(match (self.backdrop(scaled)?, picture.transpose()?) {
            (Some(backdrop), Some(picture)) => merged(&[backdrop, picture], self.view),
            (backdrop, picture) => backdrop.or(picture),
        })
    }

    /// A blurred and slightly darker copy of the picture over the whole frame, where the fit has one.
    pub fn backdrop(&self, scaled: Scaled<'_>) -> Result<Option<Layer>, String> {
        let (frame, shown) = (self.frame, self.frame.intersection(self.view));
        let Some(blurred) = self.blurred.filter(|_| !shown.is_empty()) else { return Ok(None) };
        let size = frame.size().scaled(BACKDROP_SIDE / f64::from(frame.w.max(frame.h)));
        let mut pixels = scaled(part_of(self.picture, blurred, frame), size)?.pixels().to_vec();
        blur(&mut pixels, size, 3.0);
        for pixel in &mut pixels {
            pixel[..3].iter_mut().for_each(|channel| *channel -= *channel / 5);
        }
        let stretched = Bitmap::new(size, pixels).part_resized(part_of(size.rect(), frame, shown), shown.size());
        Ok(Some(bitmap_layer(shown, stretched)))
    }
}

/// The part of `picture` that shows in `window` when all of it is stretched over `placed`.
fn part_of(picture: Rect, placed: Rect, window: Rect) -> Rect {
    let (x, y) = (picture.w / placed.w, picture.h / placed.h);
    Rect::new((window.x - placed.x) * x, (window.y - placed.y) * y, window.w * x, window.h * y).intersection(picture)
}

/// The size at which to keep a moving picture of size `own` that shows at size `shown`. Enlarging is left to the
/// compositor, which does it for nothing.
pub(super) fn at_most(own: Rect, shown: Rect) -> Size {
    Rect::new(0.0, 0.0, own.w.min(shown.w).max(1.0), own.h.min(shown.h).max(1.0)).size()
}
