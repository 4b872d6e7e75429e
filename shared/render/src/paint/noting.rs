//! Tells the design checks how text was laid out, when a scene is composed for them.

use std::collections::HashSet;

use placard_scene::{
    Color, Rect,
    widgets::{Config, ShadowStyle, Text},
};

use super::{Surface, parts::Part, text};
use crate::{
    Frame,
    checks::{Mark, Notebook},
    cpu,
    text::{Block, Shaper},
};

/// A shadow is tried on the beginning of its text, with letters of this size in a window of that one.
const TRIAL_SIZE: f32 = 32.0;
const TRIAL_WINDOW: (f32, f32) = (320.0, 80.0);
/// Of a widget that changes with time, this many of its pictures to come are measured.
const CHANGES_AHEAD: usize = 32;

impl Surface<'_> {
    pub(super) fn notes(&self) -> Option<&Notebook> {
        self.occasion.notes.as_deref().filter(|notes| !self.is_sketch && !notes.is_full())
    }
}

pub(super) fn text(shaper: &mut Shaper<'_>, text: &Text, block: &Block, ink: Color, surface: &Surface<'_>) {
    let Some(notes) = surface.notes() else { return };
    let (frame, &Block { font_size, height, .. }) = (surface.canvas_frame, block);
    let letters = shaper.letters(block, (frame.x, frame.y));
    let bounds = letters.iter().map(|letter| letter.bounds).fold(Rect::default(), Rect::union);
    let shadow = text.shadow.and_then(|shadow| shadow.style(font_size));
    let halo = shadow.and_then(|style| halo(shaper, block, style, surface));
    let missing = if block.has_empty_boxes() { surface.fonts.missing(text) } else { Vec::new() };
    let (text, backings) = (text.clone(), Vec::new());
    notes.text(Mark { text, frame, font_size, height, ink, halo, letters, bounds, missing, backings });
}

/// Lays out the texts of pages that are not painted yet. One that comes again in the same place is passed over.
pub(super) fn pages(pages: &[Vec<Part>], take_turns: bool, surface: &Surface<'_>) {
    let mut seen = HashSet::new();
    for page in pages.iter().take(if take_turns { usize::MAX } else { CHANGES_AHEAD }) {
        let Some(notes) = surface.notes() else { return };
        notes.page(|| {
            for Part { frame, config } in page {
                let canvas_frame = frame.translated(surface.canvas_frame.x, surface.canvas_frame.y);
                notes.part(config, canvas_frame);
                if let Config::Text(text) = config
                    && seen.insert((
                        &text.content,
                        text.color,
                        text.align as u8,
                        [frame.x, frame.y, frame.w].map(f32::to_bits),
                    ))
                {
                    // With nothing in view, no letter is drawn.
                    let view = Rect::new(-1e7, -1e7, 0.0, 0.0);
                    drop(text::paint(text, &Surface { canvas_frame, view, ..*surface }));
                }
            }
        });
    }
}

/// A shadow's colour, with its mean alpha in the pixels that touch the letters.
fn halo(shaper: &mut Shaper<'_>, block: &Block, style: ShadowStyle, surface: &Surface<'_>) -> Option<Color> {
    let scale = TRIAL_SIZE / block.font_size;
    let line = block.lines.first()?.scaled(scale);
    let view = Rect::new(line.x, line.center().1 - TRIAL_SIZE, TRIAL_WINDOW.0, TRIAL_WINDOW.1).rounded_out();
    let (rect, letters) = shaper.draw(block, (0.0, 0.0), scale, view, Color::WHITE)?;
    let shadow = text::shadow(&letters, rect, style, &Surface { scale, view, ..*surface })?;
    let area = rect.grown(1.0);
    let shadow = cpu::draw(&Frame::of_layers(&[shadow], area));
    let is_inked = |x: usize, y: usize| {
        let (x, y) = (x.wrapping_sub(1), y.wrapping_sub(1));
        x < rect.w as usize && y < rect.h as usize && letters.row(y)[x][3] >= 128
    };
    let touches = |&(x, y): &(usize, usize)| {
        let neighbours = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
        !is_inked(x, y) && neighbours.into_iter().any(|(x, y)| is_inked(x, y))
    };
    let edge = (0..area.h as usize).flat_map(|y| (0..area.w as usize).map(move |x| (x, y))).filter(touches);
    let (sum, count) = edge.fold((0, 0), |(sum, count), (x, y)| (sum + usize::from(shadow.row(y)[x][3]), count + 1));
    let Color([red, green, blue, _]) = style.color;
    Some(Color([red, green, blue, sum.checked_div(count)? as u8]))
}
