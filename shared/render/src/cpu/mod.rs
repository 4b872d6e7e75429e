//! The CPU compositor. It draws a few rows at a time, so that they stay in the processor's cache from the first quad to
//! whoever takes them, and no full-size buffer is needed.

pub(crate) mod blend;
pub mod panel;
mod quad;
mod sample;
pub(crate) mod video;

use placard_scene::Rect;

use crate::{Bitmap, Fill, Frame, Pixel, Quad};

/// The pixels of one band: 128 KB.
const BAND_PIXELS: f32 = 32768.0;

/// Draws a whole frame.
pub fn draw(frame: &Frame) -> Bitmap {
    let mut pixels = Vec::with_capacity(frame.size.area());
    draw_bands(frame, frame.size.rect(), |_, band| pixels.extend_from_slice(band));
    Bitmap::new(frame.size, pixels)
}

/// Draws `area` from top to bottom, and hands over each band of rows with its rectangle.
pub fn draw_bands(frame: &Frame, area: Rect, mut take: impl FnMut(Rect, &[Pixel])) {
    let (quads, mut buffer) = (video::aligned(&frame.quads), Vec::new());
    for band in bands(frame, area) {
        take(band, draw_band(&quads, band, &mut buffer));
    }
}

/// The bands of the part of `area` that lies in the frame, from top to bottom.
fn bands(frame: &Frame, area: Rect) -> impl Iterator<Item = Rect> {
    let area = area.rounded_out().intersection(frame.size.rect());
    let rows = (BAND_PIXELS / area.w).ceil().min(area.h).max(1.0);
    let tops = (area.y as u32..area.bottom() as u32).step_by(rows as usize);
    tops.map(move |top| Rect::new(area.x, top as f32, area.w, rows).intersection(area)).filter(|band| !band.is_empty())
}

/// One band of quads whose videos are aligned.
fn draw_band<'a>(quads: &[Quad], band: Rect, buffer: &'a mut Vec<Pixel>) -> &'a [Pixel] {
    buffer.resize(band.size().area(), [0; 4]);
    fill(buffer, band, quads);
    buffer
}

/// The whole pixels in which two frames can differ. It is empty when they are the same.
pub fn damage(previous: &Frame, next: &Frame) -> Rect {
    if previous.size != next.size {
        return next.size.rect();
    }
    let (old, new) = (&previous.quads, &next.quads);
    let below = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[below..], &new[below..]);
    let above = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[..old.len() - above], &new[..new.len() - above]);
    let changed: Vec<_> = match old.len() == new.len() {
        true => old.iter().zip(new).filter(|(old, new)| old != new).flat_map(|(old, new)| [old, new]).collect(),
        false => old.iter().chain(new).collect(),
    };
    changed.into_iter().map(Quad::bounds).fold(Rect::default(), Rect::union).intersection(next.size.rect())
}

/// Replaces the pixels of `band` with the quads drawn on transparent black.
fn fill(pixels: &mut [Pixel], band: Rect, quads: &[Quad]) {
    let base = quads.iter().rposition(|quad| quad.hides(band));
    if base.is_none() {
        pixels.fill([0; 4]);
    }
    for quad in &quads[base.unwrap_or(0)..] {
        let part = quad.bounds().intersection(band);
        if part.is_empty() {
            continue;
        }
        let mut group = Vec::new();
        if let Fill::Group(inner) = &quad.fill {
            group.resize(part.size().area(), [0; 4]);
            fill(&mut group, part, inner);
        }
        quad::draw(pixels, band, quad, part, &group);
    }
}
