//! Small paintings of single widgets, from which the checks read colours. Their size owes nothing to the output's.

use std::{cell::Cell, rc::Rc};

use placard_scene::{
    Color, Rect, Size,
    widgets::{Config, ShapeKind},
};

use super::notes::{Mark, Notebook};
use crate::{
    Bitmap, Fonts, Frame, Pixel, cpu,
    paint::{self, Occasion, Surface},
    pictures::Pictures,
};

/// The canvas's long side in a swatch's pixels. Finer detail than that does not disturb reading at a distance.
pub(super) const SIDE: u32 = 480;
/// Once a scene's swatches have this many pixels, the rest are coarse.
const FINE_PIXELS: usize = 4 << 20;
const COARSE_SIDE: u32 = 64;
/// No more remedies are tried once that has taken this many texts, so that a scene of huge tables is not slow to check.
const MAX_TRIED_MARKS: usize = 20_000;

pub(super) type Point = (f32, f32);

/// The means to paint a widget again.
pub(super) struct Easel<'a> {
    pub canvas: Size,
    pub fonts: &'a Fonts,
    pub pictures: Pictures<'a>,
    pub occasion: Occasion,
    pub painted_pixels: Cell<usize>,
    pub tried_marks: Cell<usize>,
}

/// A widget, upright and without its letters.
pub(super) struct Swatch {
    bitmap: Bitmap,
    /// The middle of the widget's frame, on the canvas and in the bitmap.
    middles: (Point, Point),
    scale: Point,
}

impl Easel<'_> {
    /// `None` for a widget that shows nothing but letters.
    pub fn swatch(&self, config: &Config, frame: Rect, behind: Color) -> Option<Swatch> {
        let side = if self.painted_pixels.get() < FINE_PIXELS { SIDE } else { COARSE_SIDE };
        let surface = self.surface(frame, behind, side, &self.occasion);
        let paint = |is_sketch| {
            let layers = paint::widget(config, &Surface { is_sketch, ..surface }).ok()?;
            let area = layers.iter().map(|layer| layer.rect).reduce(Rect::union)?.intersection(surface.view);
            let area = Some(area.rounded_out()).filter(|area| !area.is_empty())?;
            Some((area, cpu::draw(&Frame::of_layers(&layers, area))))
        };
        let is_lit = |(_, poster): &(Rect, Bitmap)| poster.pixels().iter().any(|[r, g, b, _]| *r.max(g).max(b) > 24);
        let (area, bitmap) = match config {
            // A clip that fades in from black is judged by a later frame.
            Config::Video(_) => paint(false).filter(is_lit).or_else(|| paint(true)),
            other => paint(!matches!(other, Config::Graphic(_))),
        }?;
        self.painted_pixels.set(self.painted_pixels.get() + bitmap.size().area());
        // The frame was rounded to whole pixels, yet a panel's edges must lie exactly where they do on the canvas.
        let scale = match config {
            Config::Shape(shape) if shape.shape == ShapeKind::Line => (surface.scale, surface.scale),
            _ => (surface.frame.w / frame.w, surface.frame.h / frame.h),
        };
        Some(Swatch { bitmap, middles: (frame.center(), surface.frame.translated(-area.x, -area.y).center()), scale })
    }

    /// The texts that a widget would have, which tells whether a remedy works.
    pub fn marks(&self, config: &Config, frame: Rect, behind: Color) -> Option<Vec<Mark>> {
        if self.tried_marks.get() > MAX_TRIED_MARKS {
            return None;
        }
        let notes = Rc::new(Notebook::alone());
        let occasion = Occasion { notes: Some(notes.clone()), ..self.occasion.clone() };
        notes.close(behind, &paint::placed(config, &self.surface(frame, behind, SIDE, &occasion)).unwrap_or_default());
        let marks = notes.take().pop()?.marks;
        self.tried_marks.set(self.tried_marks.get() + marks.len());
        Some(marks)
    }

    fn surface<'a>(&'a self, canvas_frame: Rect, behind: Color, side: u32, occasion: &'a Occasion) -> Surface<'a> {
        let Self { canvas, fonts, .. } = *self;
        let (w, h) = (canvas_frame.w, canvas_frame.h);
        let scale = side as f32 / (canvas.width.max(canvas.height) as f32).max(w.max(h) / 2.0);
        let frame = Rect::new(0.0, 0.0, (w * scale).round().max(1.0), (h * scale).round().max(1.0));
        let (view, on_screen, pictures) = (frame.grown((side / 8) as f32), Some(frame), &self.pictures);
        let is_sketch = false;
        Surface { frame, canvas_frame, canvas, scale, view, on_screen, behind, fonts, pictures, occasion, is_sketch }
    }
}

impl Swatch {
    /// The pixel at a point of the canvas.
    pub fn at(&self, (x, y): Point) -> Pixel {
        let ((from, to), size) = (self.middles, self.bitmap.size().rect());
        let (x, y) = (to.0 + (x - from.0) * self.scale.0, to.1 + (y - from.1) * self.scale.1);
        if (0.0..size.w).contains(&x) && (0.0..size.h).contains(&y) {
            self.bitmap.row(y as usize)[x as usize]
        } else {
            [0; 4]
        }
    }
}

/// One pixel over another.
pub(super) fn over(top: Pixel, opacity: u8, mut bottom: Pixel) -> Pixel {
    cpu::blend::one(&mut bottom, top, opacity);
    bottom
}
