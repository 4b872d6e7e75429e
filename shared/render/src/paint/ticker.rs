//! Paints the ticker widget.
//!
//! Its line is cut into tiles, each at least half as wide as the lane. A belt of six slots scrolls by four of them and
//! jumps back, when the last two show what the first two do. Each slot changes its tile while it is out of sight.

use std::{collections::BTreeSet, sync::Arc};

use icu_properties::{CodePointMapData, props::BidiClass};
use placard_program::{Flipbook, LayerContent, Motion, Step, WallTime};
use placard_scene::{
    Rect,
    widgets::{Align, Text, Ticker},
};

use super::{
    Painted, Surface, grouped, noting,
    parts::{self, Part},
    rounded,
    sheet::Sheet,
    wheels::{self, ems},
};
use crate::{Art, Layer};

/// How many tiles pass before the belt jumps back, and how many slots repeat the first.
const SLOTS: usize = 4;
const REPEATED_SLOTS: usize = 2;
/// In output pixels. Narrower tiles would only make more files.
const NARROWEST_TILE: f64 = 480.0;
/// A round lasts a multiple of this many milliseconds, so that it divides into as many laps, or any lesser power of two.
/// Screens that cut it differently then keep the same pace.
const MAX_LAPS: u64 = 256;
/// Items are left out once the line is this many canvases long.
const MAX_CANVASES: f64 = 512.0;
/// In em: the height of a tile, the gap between two items, and the dot in it.
const HEIGHT: f32 = 1.5;
const GAP: f32 = 1.8;
const DOT: f32 = 0.26;

/// One round of the items. Lengths are canvas pixels, along the way that it is read.
struct Line {
    /// Each item, with where it begins and its width.
    items: Vec<(Text, f64, f32)>,
    size: f32,
    gap: f32,
    length: f64,
    round_ms: u64,
    is_reversed: bool,
}

/// Whether the first letter that has a direction is read from right to left.
pub(super) fn is_right_to_left(text: &str) -> bool {
    let mut classes = text.chars().map(|c| CodePointMapData::<BidiClass>::new().get(c));
    let directed = [BidiClass::LeftToRight, BidiClass::RightToLeft, BidiClass::ArabicLetter];
    classes.find(|class| directed.contains(class)).is_some_and(|class| class != BidiClass::LeftToRight)
}

pub(super) fn paint(ticker: &Ticker, surface: &Surface<'_>) -> Painted {
    let (sheet, whole) = (Sheet::new(&ticker.look, surface), Rect { x: 0.0, y: 0.0, ..surface.canvas_frame });
    let largest = surface.canvas.width.min(surface.canvas.height) as f32 * 0.12;
    let fitting = (whole.h * 0.48).min(whole.w / 12.0).min(largest).max(wheels::legible(surface)).round();
    let size = ticker.font_size.unwrap_or(fitting).min(whole.h / 1.25).max(1.0);
    let items = ticker.items.iter().map(|item| item.split_whitespace().collect::<Vec<_>>().join(" "));
    let items: Vec<_> = items.filter(|item| !item.is_empty()).collect();
    let label = ticker.label.as_deref().filter(|label| !label.trim().is_empty());
    let reversed = items.iter().filter(|item| is_right_to_left(item)).count();
    let is_reversed = if items.is_empty() { label.is_some_and(is_right_to_left) } else { 2 * reversed > items.len() };

    sheet.under(|surface| {
        let (mut layers, radius) = (Vec::new(), ticker.look.corner_radius.min(whole.h / 2.0));
        let (mut before, after) = (radius / 2.0, radius / 2.0);
        if let Some(label) = label {
            let paper = sheet.accent.over(sheet.paper);
            let bold = wheels::caption(&sheet, label, size, whole.w * 0.3);
            let text = Text { font_weight: 700, color: Some(paper.readable_ink()), ..bold };
            before = (ems(&sheet, &text) * text.font_size.unwrap_or(size) + size * 1.4).min(whole.w / 2.0).round();
            let place = Rect { x: if is_reversed { whole.w - before } else { 0.0 }, w: before, ..whole };
            let panel = parts::paint(&[Part::panel(place, sheet.accent, 0.0)], surface)?;
            layers.extend(panel.into_iter().map(|panel| rounded(panel, surface.frame, radius * surface.scale)));
            layers.extend(parts::paint(&[Part::text(place, text)], &Surface { behind: paper, ..*surface })?);
        }
        if !surface.is_sketch && !items.is_empty() {
            let lane = Rect::around(whole.center(), whole.w - before - after, (size * HEIGHT).min(whole.h));
            let lane = Rect { x: if is_reversed { after } else { before }, ..lane };
            note(&items, lane, size, &sheet, surface);
            let speed = f64::from(ticker.speed.unwrap_or(size * 3.0)) / 1000.0;
            layers.extend(Line::new(&items, (size, speed), is_reversed, &sheet, surface).belt(lane, &sheet, surface));
        }
        Ok(layers)
    })
}

/// Shows the design checks every character that will run by, a laneful at a time.
fn note(items: &[String], lane: Rect, size: f32, sheet: &Sheet<'_>, surface: &Surface<'_>) {
    if surface.notes().is_some() {
        let characters = Vec::from_iter(items.iter().flat_map(|item| item.chars()).collect::<BTreeSet<_>>());
        let fitting = ((lane.w / size / 1.5) as usize).max(1);
        let part = |content: String, align| Part::text(lane, Text { align, ..sheet.text(content, size) });
        // Its first words come first, for a finding to quote, and all along the lane, for what lies behind there.
        let opening = |align| vec![part(items[0].chars().take(fitting).collect(), align)];
        let rest = characters.chunks(fitting).map(|some| vec![part(String::from_iter(some), Align::Left)]);
        let pages: Vec<_> = [Align::Left, Align::Center, Align::Right].map(opening).into_iter().chain(rest).collect();
        noting::pages(&pages, true, surface);
    }
}

impl Line {
    /// `speed` is in pixels a millisecond.
    fn new(
        items: &[String],
        (size, speed): (f32, f64),
        is_reversed: bool,
        sheet: &Sheet<'_>,
        surface: &Surface<'_>,
    ) -> Self {
        let (mut texts, mut needed) = (Vec::new(), 0.0);
        for item in items {
            let text = Text { font_weight: 500, align: Align::Center, ..sheet.text(item, size) };
            let width = sheet.measure(&Text { align: Align::Left, ..text.clone() }, 1e6).0 + 2.0;
            needed += f64::from(width + size * GAP);
            texts.push((text, width));
            if needed > MAX_CANVASES * f64::from(surface.canvas.width) {
                break;
            }
        }
        let round_ms = ((needed / speed).ceil() as u64).next_multiple_of(MAX_LAPS);
        let length = round_ms as f64 * speed;
        let (gap, mut at) = (size * GAP + ((length - needed) / texts.len() as f64) as f32, 0.0);
        let mut place = |(text, width): (Text, f32)| {
            let start = at;
            at += f64::from(width + gap);
            (text, start, width)
        };
        Self { items: texts.into_iter().map(&mut place).collect(), size, gap, length, round_ms, is_reversed }
    }

    /// The line as it runs through the part of a lane that is in view.
    fn belt(&self, lane: Rect, sheet: &Sheet<'_>, surface: &Surface<'_>) -> Option<Layer> {
        let placed = lane.scaled(surface.scale).translated(surface.frame.x, surface.frame.y).snapped();
        let (seen, length) = (surface.in_view(placed)?, self.length * f64::from(surface.scale));
        let shortest_lap = SLOTS as f64 * (f64::from(seen.w) / 2.0).ceil().max(NARROWEST_TILE);
        let rounds = (shortest_lap / length).ceil().max(1.0);
        let laps = 1_u64 << ((length / shortest_lap) as u64).clamp(1, MAX_LAPS).ilog2();
        let tiles = laps as usize * SLOTS;
        let width = (length * rounds / tiles as f64).round();
        // The line is stretched by a hair, so that it fills whole tiles of whole pixels.
        let scale = width * tiles as f64 / (self.length * rounds);
        let pages = (0..tiles).map(|tile| self.tile((tile as f64 * width, width), scale, lane.h, sheet)).collect();
        let (width, lap_ms) = (width as f32, self.round_ms * rounds as u64 / laps);
        let (frame, view) = (Rect { x: 0.0, w: width, ..placed }, Rect { x: 0.0, w: width, ..seen });
        let paint = Arc::new(parts::painter(pages, view, &Surface { frame, view, scale: scale as f32, ..*surface }));

        // On a wall, a screen shows what the one before it will.
        let unseen = if self.is_reversed { placed.right() - seen.right() } else { seen.x - placed.x };
        let origin_ms = -(f64::from(unseen) / length * self.round_ms as f64).round() as i64;
        let slot = |slot: usize| {
            let paint = paint.clone();
            if laps == 1 {
                return Some((None, LayerContent::Bitmap(paint(slot)?.into())));
            }
            let frames = Art::passing_frames(laps as usize, view.size(), move |lap| paint(lap * SLOTS + slot));
            let steps = (0..frames.len()).map(|lap| Step { frame: Some(lap), duration_ms: lap_ms }).collect();
            // It changes half a tile after it has left.
            let changes_ms = ((slot as f64 + 1.5) / SLOTS as f64 - 1.0) * lap_ms as f64;
            let clock = WallTime::since(origin_ms + changes_ms as i64);
            Some((Some(clock), LayerContent::Flipbook(Flipbook { frames, steps, r#loop: true })))
        };
        let slots: Vec<_> = (0..SLOTS).map(slot).collect::<Option<_>>()?;
        let place = |(index, (clock, content))| {
            let along = index as f32 * width;
            let x = if self.is_reversed { seen.right() - along - width } else { seen.x + along };
            Layer { clock, ..Layer::new(Rect { x, w: width, ..seen }, content) }
        };
        let slots: Vec<_> = slots.into_iter().cycle().take(SLOTS + REPEATED_SLOTS).enumerate().map(place).collect();
        let area = slots.iter().map(|slot| slot.rect).reduce(Rect::union)?;
        let dx = SLOTS as f32 * if self.is_reversed { width } else { -width };
        let belt = Layer { motion: Some(Motion::Scroll { dx, dy: 0.0, period_ms: lap_ms }), ..grouped(slots, area) };
        surface.occasion.tells_time(None);
        Some(wheels::timed(vec![belt], seen, WallTime::since(origin_ms)))
    }

    /// What reaches into the tile that begins so many output pixels along the line.
    fn tile(&self, (from, width): (f64, f64), scale: f64, height: f32, sheet: &Sheet<'_>) -> Vec<Part> {
        let (near, far) = (from / scale - f64::from(self.size), (from + width) / scale + f64::from(self.size));
        // Every tile puts a part at the same whole pixel of the line, so that letters join across the seams.
        let frame = |start: f64, length: f32, h: f32| {
            let left = if self.is_reversed {
                from + width - ((start + f64::from(length)) * scale).round()
            } else {
                (start * scale).round() - from
            };
            let is_within = start < far && near < start + f64::from(length);
            is_within.then(|| Rect::new((left / scale) as f32, (height - h) / 2.0, length, h))
        };
        let (mut parts, dot) = (Vec::new(), (self.size * DOT * scale as f32).ceil() / scale as f32);
        for round in (near / self.length).floor() as i64..=(far / self.length).floor() as i64 {
            for (text, start, length) in &self.items {
                let start = start + round as f64 * self.length;
                parts.extend(frame(start, *length, height).map(|frame| Part::text(frame, text.clone())));
                let between = frame(start + f64::from(length + (self.gap - dot) / 2.0), dot, dot);
                parts.extend(between.map(|frame| Part::panel(frame, sheet.accent, dot)));
            }
        }
        parts
    }
}
