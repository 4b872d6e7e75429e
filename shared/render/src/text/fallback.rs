//! Decides which font draws each character. The shaper's own fallback is off, as it would depend on the machine.

use std::{collections::HashMap, ops::Range};

use cosmic_text::skrifa::{MetadataProvider, charmap::Charmap};
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, EmojiPresentation, Script},
};
use placard_scene::widgets::Text;
use unicode_segmentation::UnicodeSegmentation;

use super::{
    Fonts,
    han::{family_ending, han_language},
};

/// Chooses faces for one text.
pub(super) struct Chooser<'a> {
    fonts: &'a Fonts,
    text: &'a Text,
    /// The face that the text asks for.
    pub primary: usize,
    /// The other faces in the order in which they are tried, once one is needed.
    fallbacks: Vec<usize>,
    charmaps: HashMap<usize, Charmap<'a>>,
    chosen: HashMap<String, usize>,
}

impl Fonts {
    /// The characters of a text that none of these fonts can draw.
    pub(crate) fn missing(&self, text: &Text) -> Vec<char> {
        let Some(mut chooser) = self.chooser(text) else { return Vec::new() };
        let mut missing = Vec::new();
        for cluster in text.content.graphemes(true) {
            let face = chooser.face_for(cluster);
            let seen = cluster.chars().filter(|c| !c.is_whitespace() && !c.is_control());
            missing.extend(seen.filter(|c| !chooser.covers(face, c.encode_utf8(&mut [0; 4]))));
        }
        missing
    }

    /// The family that draws a `fontFamily` value.
    pub(crate) fn family_name(&self, font_family: &str) -> Option<&str> {
        self.family(font_family).or_else(|| self.family("sans-serif")).map(|family| family.name.as_str())
    }

    /// `None` when the set is empty.
    pub(super) fn chooser<'a>(&'a self, text: &'a Text) -> Option<Chooser<'a>> {
        let family = self.family(&text.font_family).or_else(|| self.family("sans-serif")).or(self.families.first())?;
        let primary = self.best_face(family, text.font_weight, text.italic);
        Some(Chooser {
            fonts: self,
            text,
            primary,
            fallbacks: Vec::new(),
            charmaps: HashMap::new(),
            chosen: HashMap::new(),
        })
    }
}

impl Chooser<'_> {
    /// The stretches of a paragraph that another face than the primary one draws.
    pub fn runs(&mut self, paragraph: &str) -> Vec<(Range<usize>, usize)> {
        let mut runs: Vec<(Range<usize>, usize)> = Vec::new();
        if paragraph.is_ascii() && self.covers(self.primary, paragraph) {
            return runs;
        }
        for (start, cluster) in paragraph.grapheme_indices(true) {
            let end = start + cluster.len();
            let open = runs.last_mut().filter(|(range, _)| range.end == start);
            let face = match &open {
                // Punctuation such as "。" or "،" stays with the script that it follows.
                Some((_, face)) if is_shared_mark(cluster) && self.is_text_face_of(*face, cluster) => *face,
                _ => self.face_for(cluster),
            };
            match open {
                Some((range, open_face)) if *open_face == face => range.end = end,
                _ if face != self.primary => runs.push((start..end, face)),
                _ => {}
            }
        }
        runs
    }

    fn is_text_face_of(&mut self, face: usize, cluster: &str) -> bool {
        !self.fonts.faces[face].is_emoji && self.covers(face, cluster)
    }

    fn face_for(&mut self, cluster: &str) -> usize {
        if let Some(face) = self.chosen.get(cluster) {
            return *face;
        }
        let wants_emoji = is_emoji(cluster);
        let mut face = self.primary;
        if wants_emoji || !self.covers(face, cluster) {
            if self.fallbacks.is_empty() {
                self.fallbacks = self.ordered_fallbacks();
            }
            let candidates = [&[self.primary], self.fallbacks.as_slice()].concat();
            let (right, other): (Vec<_>, Vec<_>) =
                candidates.iter().partition(|face| self.fonts.faces[**face].is_emoji == wants_emoji);
            // Failing a font for the whole cluster, one for its first character loses only an accent.
            let base = &cluster[..cluster.ceil_char_boundary(1)];
            let mut covering = |part| right.iter().chain(&other).copied().find(|face| self.covers(*face, part));
            face = covering(cluster).or_else(|| covering(base)).unwrap_or(face);
        }
        self.chosen.insert(cluster.to_owned(), face);
        face
    }

    /// Of the families that differ only in the region of their Han characters, the text's own comes first.
    fn ordered_fallbacks(&self) -> Vec<usize> {
        let stated = self.text.language.as_deref().and_then(family_ending);
        let region = stated.or_else(|| family_ending(han_language(&self.text.content))).unwrap_or_default();
        let is_other_region = |name: &str| name.contains("CJK") && (!name.ends_with(region) || name.contains("Mono"));
        let mut families: Vec<_> = self.fonts.families.iter().collect();
        families.sort_by_key(|family| is_other_region(&family.name));
        families.iter().map(|family| self.fonts.best_face(family, self.text.font_weight, self.text.italic)).collect()
    }

    fn covers(&mut self, face: usize, text: &str) -> bool {
        let charmap = self.charmaps.entry(face).or_insert_with(|| self.fonts.font(face).charmap());
        let is_unseen = |c: char| c == '\t' || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c);
        text.chars().all(|c| charmap.map(c).is_some_and(|glyph| glyph.to_u32() != 0) || is_unseen(c))
    }
}

pub(super) fn script(c: char) -> Script {
    CodePointMapData::<Script>::new().get(c)
}

fn is_shared_mark(cluster: &str) -> bool {
    cluster.chars().all(|c| !c.is_ascii() && script(c) == Script::Common) && !is_emoji(cluster)
}

/// Whether a cluster asks to be drawn in colour: by its own nature, by a variation selector, or as a keycap.
fn is_emoji(cluster: &str) -> bool {
    let is_colorful =
        |c| matches!(c, '\u{fe0f}' | '\u{20e3}') || CodePointSetData::new::<EmojiPresentation>().contains(c);
    cluster.chars().any(is_colorful) && !cluster.contains('\u{fe0e}')
}
