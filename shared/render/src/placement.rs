//! Where a canvas and its widgets lie on a screen, which may show only a part of a video wall.

use placard_program::Crop;
use placard_scene::{Document, Placed, Rect, Size, widgets::Config};

/// A canvas on a screen, in output pixels.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub canvas: Size,
    /// All of the canvas. On a wall it reaches past the screen.
    pub area: Rect,
    pub screen: Rect,
}

/// What the items of a zone are composed for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZoneShape {
    /// The pixels of the zone that are on the screen.
    pub size: Size,
    /// Which part of the zone those are, unless they are all of it.
    pub crop: Option<Crop>,
}

/// The shape of each `playlist` widget that can be seen on a screen, with the widget's index in the document.
pub fn zone_shapes(document: &Document, size: Size, crop: Option<Crop>) -> Vec<(usize, ZoneShape)> {
    let placement = Placement::new(document.canvas.size(), size, crop);
    let shape = |placed: Placed<'_>| {
        let index = document.widgets.iter().position(|widget| std::ptr::eq(widget, placed.widget))?;
        let (frame, part) = (placement.frame(placed.frame), placement.on_screen(placed)?);
        let share = |length: f32, whole: f32| f64::from(length) / f64::from(whole);
        let (x, y) = (share(part.x - frame.x, frame.w), share(part.y - frame.y, frame.h));
        let crop = (part != frame).then(|| Crop { x, y, w: share(part.w, frame.w), h: share(part.h, frame.h) });
        Some((index, ZoneShape { size: part.size().within(size.width.max(size.height)), crop }))
    };
    let zones = document.stack().into_iter().filter(|placed| matches!(placed.widget.config, Config::Playlist(_)));
    zones.filter_map(shape).collect()
}

impl Placement {
    pub fn new(canvas: Size, size: Size, crop: Option<Crop>) -> Self {
        let whole = crop.map_or(size, |crop| crop.whole(size));
        let before = |share: f64, pixels: u32| (share * f64::from(pixels)).round() as f32;
        let (x, y) = crop.map_or((0.0, 0.0), |crop| (before(crop.x, whole.width), before(crop.y, whole.height)));
        Self { canvas, area: fitted(canvas, whole).translated(-x, -y), screen: size.rect() }
    }

    /// A frame in output pixels. Its edges lie on whole pixels, and a hairline does not vanish.
    pub fn frame(&self, frame: Rect) -> Rect {
        let (x, y) = (self.area.w / self.canvas.width as f32, self.area.h / self.canvas.height as f32);
        // Snapped before it is moved, so that all screens of a wall round alike.
        let snapped = Rect::new(frame.x * x, frame.y * y, frame.w * x, frame.h * y).snapped();
        Rect { w: snapped.w.max(1.0), h: snapped.h.max(1.0), ..snapped }.translated(self.area.x, self.area.y)
    }

    /// The part of a widget's frame that is on the screen. For a turned widget, it is all of the frame.
    pub fn on_screen(&self, Placed { widget, frame }: Placed<'_>) -> Option<Rect> {
        let whole = self.frame(frame);
        let is_seen = !frame.is_empty() && !whole.turned_bounds(widget.rotation).intersection(self.screen).is_empty();
        is_seen.then(|| if widget.rotation % 360.0 == 0.0 { whole.intersection(self.screen) } else { whole })
    }

    /// What can come into view of a widget that stands still, or of one that moves.
    pub fn view(&self, moves: bool) -> Rect {
        let reach = |rect: Rect| if moves { rect.grown(rect.w.max(rect.h) / 2.0) } else { rect };
        reach(self.area).intersection(reach(self.screen))
    }

    /// The parts of the screen beside the canvas. Drawn last, they also cut off what reaches past it.
    pub fn bars(&self) -> impl Iterator<Item = Rect> {
        let Self { area, screen, .. } = *self;
        let bars = [
            Rect::from_edges(0.0, 0.0, area.x, screen.h),
            Rect::from_edges(area.right(), 0.0, screen.w, screen.h),
            Rect::from_edges(0.0, 0.0, screen.w, area.y),
            Rect::from_edges(0.0, area.bottom(), screen.w, screen.h),
        ];
        bars.into_iter().filter(|bar| !bar.is_empty()).map(move |bar| bar.intersection(screen))
    }
}

/// Where a canvas lies when it is fitted inside an output. Shapes that differ by a rounded pixel count as the same.
fn fitted(canvas: Size, output: Size) -> Rect {
    let (whole, screen) = (canvas.rect(), output.rect());
    let scale = (screen.w / whole.w).min(screen.h / whole.h);
    let side = |length: f32, room: f32| if room - length * scale < 2.0 { room } else { (length * scale).max(1.0) };
    Rect::around(screen.center(), side(whole.w, screen.w), side(whole.h, screen.h)).snapped()
}
