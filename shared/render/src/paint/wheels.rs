//! What clocks and countdowns are made of: digits of one width, each a flipbook that goes round like a wheel.

use placard_program::{Shift, Step, WallTime};
use placard_scene::{
    Rect, Zone,
    widgets::{Align, Text},
};

use super::{
    Painted, Surface, grouped,
    parts::{self, Part},
    sheet::Sheet,
};
use crate::Layer;

/// The height of a digit's cell, and of a line of words, in em.
pub(super) const CELL: f32 = 1.1;
pub(super) const LINE: f32 = 1.35;
const YEAR_MS: i64 = 365 * 86_400_000;
/// How far ahead a clock knows its zone's changes.
const YEARS: i64 = 12;

/// The locale's digits.
pub(super) struct Digits<'a> {
    sheet: &'a Sheet<'a>,
    glyphs: [String; 10],
    /// Of the widest, in em.
    pub width: f32,
}

impl<'a> Digits<'a> {
    pub fn new(sheet: &'a Sheet<'a>, surface: &Surface<'_>) -> Self {
        let glyphs: [_; 10] = std::array::from_fn(|digit| surface.occasion.locale.number(digit as f64, None));
        let width = glyphs.iter().map(|glyph| ems(sheet, &figure(sheet, glyph, 1.0))).fold(0.0, f32::max);
        Self { sheet, glyphs, width }
    }

    /// A digit in the cell whose top left corner is given.
    pub fn part(&self, digit: i64, (x, y): (f32, f32), size: f32) -> Part {
        let text = figure(self.sheet, &self.glyphs[digit as usize], size);
        // Old-style figures reach below the cell.
        Part::text(Rect::new(x, y - 0.15 * size, self.width * size, (CELL + 0.3) * size), text)
    }
}

/// Text in the style of the digits.
pub(super) fn figure(sheet: &Sheet<'_>, content: &str, size: f32) -> Text {
    Text { font_weight: 600, line_height: CELL, align: Align::Center, ..sheet.text(content, size) }
}

/// A label in one line, at this size or as much smaller as `width` asks for.
pub(super) fn caption(sheet: &Sheet<'_>, content: &str, size: f32, width: f32) -> Text {
    let content = content.split_whitespace().collect::<Vec<_>>().join(" ");
    let text = Text { font_weight: 500, color: Some(sheet.muted), align: Align::Center, ..sheet.text(content, size) };
    Text { font_size: Some(size.min(width / ems(sheet, &text)).max(1.0)), ..text }
}

/// The width of a line in em, a hair too much rather than too little.
pub(super) fn ems(sheet: &Sheet<'_>, text: &Text) -> f32 {
    let probe = Text { font_size: Some(100.0), align: Align::Left, ..text.clone() };
    (sheet.measure(&probe, 1e6).0 + 0.5) / 100.0
}

/// The smallest text that reads on this canvas.
pub(super) fn legible(surface: &Surface<'_>) -> f32 {
    (surface.canvas.width.max(surface.canvas.height) as f32 / 80.0).ceil()
}

/// Shows each face for `step_ms`, round and round. A face may be blank.
pub(super) fn wheel(faces: impl IntoIterator<Item = Option<Part>>, step_ms: i64, surface: &Surface<'_>) -> Painted {
    let (mut pages, mut steps) = (Vec::<Vec<Part>>::new(), Vec::<Step>::new());
    for face in faces {
        let frame = face.map(|part| {
            pages.iter().position(|page| page[0] == part).unwrap_or_else(|| {
                pages.push(vec![part]);
                pages.len() - 1
            })
        });
        match steps.last_mut().filter(|last| last.frame == frame) {
            Some(last) => last.duration_ms += step_ms.cast_unsigned(),
            None => steps.push(Step { frame, duration_ms: step_ms.cast_unsigned() }),
        }
    }
    parts::flipbook(pages, steps, true, surface)
}

/// Layers as one that goes by a clock, within `area`.
pub(super) fn timed(layers: Vec<Layer>, area: Rect, clock: WallTime) -> Layer {
    Layer { clock: Some(clock), ..grouped(layers, area) }
}

/// Counts from a midnight on the wall clocks of a zone. It is the same all year, so that screens can keep what they have.
pub(super) fn time_of_day(zone: &Zone, surface: &Surface<'_>) -> WallTime {
    let year_ms = surface.occasion.now_ms.div_euclid(YEAR_MS) * YEAR_MS;
    surface.occasion.tells_time(Some(year_ms + YEAR_MS));
    let offsets = zone.offsets(year_ms - YEAR_MS, year_ms + YEARS * YEAR_MS);
    WallTime(offsets.map(|(from_ms, offset_ms)| Shift { from_ms, origin_ms: Some(-offset_ms) }).collect())
}
