//! Paints an analogue clock: a still dial, and hands that spin by the time of day.

use placard_program::{LayerContent, Motion};
use placard_scene::{
    Color, Rect,
    widgets::{Clock, Text},
};

use super::{
    Painted, Surface, bitmap_layer,
    clock::arrange,
    parts::{self, Part},
    sheet::Sheet,
    wheels,
};
use crate::{Frame, Layer, cpu, merge::merged};

/// A longer hand is painted at this many pixels, and stretched.
const LONGEST_HAND: f32 = 4096.0;

/// Lengths are shares of the dial's diameter.
struct Hand {
    reach: f32,
    tail: f32,
    width: f32,
    color: Color,
    period_ms: u64,
}

pub(super) fn paint(clock: &Clock, sheet: &Sheet<'_>, surface: &Surface<'_>) -> Painted {
    let (face, label) = arrange(clock, (1.0, 0.11), sheet, surface);
    let face = face.grown(-face.w * 0.02);
    let (x, y) = face.center();
    let middle = ((surface.frame.x + x * surface.scale).round(), (surface.frame.y + y * surface.scale).round());
    let diameter = face.w * surface.scale;
    let bar = |middle, w: f32, h: f32, color| Layer {
        radius: w * diameter / 2.0,
        ..Layer::new(Rect::around(middle, w * diameter, h * diameter), LayerContent::Solid(color))
    };

    let numeral_size = face.w * 0.095;
    let has_detail = numeral_size >= wheels::legible(surface);
    let mut marks = vec![bar(middle, 1.0, 1.0, Color([sheet.faint.0[0], sheet.faint.0[1], sheet.faint.0[2], 18]))];
    for minute in (0..60_u8).filter(|minute| has_detail || minute % 5 == 0) {
        let (w, h, color) = match (minute % 5, has_detail) {
            (0, true) => (0.011, 0.04, sheet.ink),
            (0, false) => (0.02, 0.075, sheet.ink),
            _ => (0.005, 0.02, sheet.muted),
        };
        let rotation = f32::from(minute) * 6.0;
        marks.push(Layer { rotation, ..bar(towards(middle, rotation, (0.475 - h / 2.0) * diameter), w, h, color) });
    }
    let numeral = |hour: u8| {
        let words = surface.occasion.locale.number(hour.into(), None);
        let place = towards((x, y), f32::from(hour) * 30.0, face.w * 0.36);
        let text = Text { font_weight: 500, ..wheels::figure(sheet, &words, numeral_size) };
        Part::text(Rect::around(place, numeral_size * 1.5, numeral_size * 1.2), text)
    };
    let words: Vec<_> = (1..=12).filter(|_| has_detail).map(numeral).chain(label).collect();
    let mut layers = Vec::from_iter(merged(&marks, surface.view));
    layers.extend(parts::paint(&words, surface)?);

    let hands = [
        Hand { reach: 0.25, tail: 0.016, width: 0.032, color: sheet.ink, period_ms: 43_200_000 },
        Hand { reach: 0.41, tail: 0.011, width: 0.022, color: sheet.ink, period_ms: 3_600_000 },
        Hand { reach: 0.44, tail: 0.09, width: 0.008, color: sheet.accent, period_ms: 60_000 },
    ];
    let (count, step_ms) = if clock.show_seconds { (3, 1000) } else { (2, 60_000) };
    let time = wheels::time_of_day(clock.time_zone.as_ref().unwrap_or(&surface.occasion.zone), surface);
    for hand in &hands[..count] {
        let motion = Some(Motion::Spin { period_ms: hand.period_ms, step_ms });
        layers.push(Layer { motion, clock: Some(time.clone()), ..hand.layer(middle, diameter) });
    }
    layers.extend(merged(&[bar(middle, 0.05, 0.05, sheet.accent)], surface.view));
    Ok(layers)
}

/// The point at a distance from the middle, so many degrees clockwise from twelve.
fn towards((x, y): (f32, f32), degrees: f32, distance: f32) -> (f32, f32) {
    let (sin, cos) = degrees.to_radians().sin_cos();
    (x + sin * distance, y - cos * distance)
}

impl Hand {
    /// It points at twelve. A layer spins about its own middle, so half of it is empty.
    fn layer(&self, middle: (f32, f32), diameter: f32) -> Layer {
        let painted = diameter.min(LONGEST_HAND);
        let (width, reach) = ((self.width * painted).max(1.0), self.reach * painted);
        let bar = Rect::from_edges(-width / 2.0, -reach, width / 2.0, self.tail * painted);
        let shape = Layer { radius: width / 2.0, ..Layer::new(bar, LayerContent::Solid(self.color)) };
        // A clear margin gives smooth edges wherever a turned bitmap's own are hard.
        let area = Rect::around((0.0, 0.0), width, 2.0 * reach).grown(1.0).rounded_out();
        let bitmap = cpu::draw(&Frame::of_layers(&[shape], area));
        bitmap_layer(area.scaled(diameter / painted).translated(middle.0, middle.1), bitmap)
    }
}
