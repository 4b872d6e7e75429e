//! Where the ink of laid-out text lies, in canvas pixels, which is the same at every output size.

use std::collections::HashMap;

use cosmic_text::{CacheKey, SwashCache, SwashContent, SwashImage};
use placard_scene::Rect;

use super::{layout::Block, shaper::Shaper};

/// Each glyph is looked at once, at this size.
const PROBE_SIZE: f32 = 40.0;
const MAX_KEPT: usize = 16_384;

/// A glyph that has ink.
#[derive(Clone, Copy)]
pub(crate) struct Letter {
    pub bounds: Rect,
    /// Whether it has colours of its own, as an emoji does.
    pub is_colored: bool,
    /// In 256ths of `bounds`.
    spots: [[u8; 2]; Self::SPOTS],
}

/// Letters at a size of one em, from their pen position.
pub(super) struct LetterCache {
    scaler: SwashCache,
    kept: HashMap<CacheKey, Option<Letter>>,
}

impl Default for LetterCache {
    fn default() -> Self {
        Self { scaler: SwashCache::new(), kept: HashMap::new() }
    }
}

impl Letter {
    pub const SPOTS: usize = 16;

    /// One of the points on its strokes. Any few in a row are spread over all of the letter.
    pub fn spot(&self, index: usize) -> (f32, f32) {
        let [x, y] = self.spots[index * 7 % Self::SPOTS].map(|share| f32::from(share) / 256.0);
        (self.bounds.x + x * self.bounds.w, self.bounds.y + y * self.bounds.h)
    }

    fn of(image: &SwashImage) -> Option<Self> {
        let (is_colored, place) = (image.content == SwashContent::Color, image.placement);
        let step = if is_colored { 4 } else { 1 };
        let coverage = || image.data.iter().skip(step - 1).step_by(step);
        let least = coverage().max().filter(|most| **most > 0)?.div_ceil(2);
        let inked: Vec<_> = (0_u32..).zip(coverage()).filter(|(_, cover)| **cover >= least).collect();
        let share = |at: u32, length: u32| ((at * 256 + 128) / length) as u8;
        let spots = std::array::from_fn(|spot| {
            let (at, _) = inked[(2 * spot + 1) * inked.len() / (2 * Self::SPOTS)];
            [share(at % place.width, place.width), share(at / place.width, place.height)]
        });
        let bounds = Rect::new(place.left as f32, -place.top as f32, place.width as f32, place.height as f32);
        Some(Self { bounds: bounds.scaled(1.0 / PROBE_SIZE), is_colored, spots })
    }
}

impl Shaper<'_> {
    /// The letters of a block whose frame begins at `(x, y)`.
    pub fn letters(&mut self, block: &Block, (x, y): (f32, f32)) -> Vec<Letter> {
        let (size, system, LetterCache { scaler, kept }) =
            (block.font_size, &mut self.engine.system, &mut self.engine.letters);
        if kept.len() > MAX_KEPT {
            kept.clear();
        }
        let letters = block.glyphs.iter().filter_map(|glyph| {
            let (weight, flags) = (glyph.font_weight, glyph.cache_key_flags);
            let (key, ..) = CacheKey::new(glyph.font_id, glyph.glyph_id, PROBE_SIZE, (0.0, 0.0), weight, flags);
            let letter = (*kept.entry(key).or_insert_with(|| Letter::of(&scaler.get_image_uncached(system, key)?)))?;
            let (x, y) = (x + glyph.x + glyph.x_offset * size, y + glyph.y - glyph.y_offset * size);
            Some(Letter { bounds: letter.bounds.scaled(size).translated(x, y), ..letter })
        });
        letters.collect()
    }
}
