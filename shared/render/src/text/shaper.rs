//! Shapes paragraphs into glyphs, with the faces that the chooser picked.

use std::collections::HashMap;

use cosmic_text::{
    Attrs, AttrsList, CacheKeyFlags, Fallback, Family, FeatureTag, FontFeatures, FontSystem, ShapeLine, Shaping, Style,
    Weight,
    fontdb::{Database, Language},
};
use icu_properties::props::Script;
use icu_segmenter::{LineSegmenter, options::LineBreakOptions};
use placard_scene::widgets::Text;

use super::{
    Fonts,
    fallback::{Chooser, script},
    glyphs::GlyphCache,
    letters::LetterCache,
};

/// A family that every loaded face also belongs to, and that the shaper may not fall back to.
const EVERY_FACE: &str = "every face";
/// The shaper keeps tables for each face and weight that it has used, so it starts afresh after this many.
const MAX_INSTANCES: usize = 256;

/// A set of fonts with an engine that this thread may use.
pub(crate) struct Shaper<'a> {
    pub(super) fonts: &'a Fonts,
    pub(super) engine: Engine,
}

/// The mutable state of shaping and drawing.
pub(super) struct Engine {
    pub system: FontSystem,
    pub glyphs: GlyphCache,
    pub letters: LetterCache,
    /// The faces in `system`, each as a family of its own under this name, with the weights used so far.
    loaded: HashMap<usize, (String, Vec<u16>)>,
}

struct NoFallback;

impl Fallback for NoFallback {
    fn common_fallback(&self) -> &[&'static str] {
        &[]
    }

    fn forbidden_fallback(&self) -> &[&'static str] {
        &[EVERY_FACE]
    }

    fn script_fallback(&self, _: unicode_script::Script, _: &str) -> &[&'static str] {
        &[]
    }
}

impl Engine {
    pub fn new() -> Self {
        let system = FontSystem::new_with_locale_and_db_and_fallback("en".into(), Database::new(), NoFallback);
        Self { system, glyphs: GlyphCache::default(), letters: LetterCache::default(), loaded: HashMap::new() }
    }
}

impl Shaper<'_> {
    /// Shapes each paragraph at a size of one em, with no letter spacing.
    pub(super) fn shape(&mut self, text: &Text, chooser: &mut Chooser<'_>) -> Vec<(String, ShapeLine)> {
        if self.engine.loaded.values().map(|(_, weights)| weights.len()).sum::<usize>() > MAX_INSTANCES {
            self.engine = Engine::new();
        }
        let shape = |paragraph: String| {
            let mut attrs = AttrsList::new(&self.attrs(chooser.primary, text));
            for (range, face) in chooser.runs(&paragraph) {
                attrs.add_span(range, &self.attrs(face, text));
            }
            let mut line = ShapeLine::new(&mut self.engine.system, &paragraph, &attrs, Shaping::Advanced, 8);
            order_runs(&mut line);
            (paragraph, line)
        };
        paragraphs(&text.content).map(shape).collect()
    }

    fn attrs(&mut self, index: usize, text: &Text) -> Attrs<'_> {
        let (face, Engine { system, loaded, .. }) = (&self.fonts.faces[index], &mut self.engine);
        let (name, weights) = loaded.entry(index).or_insert_with(|| {
            let mut info = face.info.clone();
            info.families = [index.to_string(), EVERY_FACE.into()].map(|name| (name, Language::Unknown)).into();
            system.db_mut().push_face_info(info);
            (index.to_string(), Vec::new())
        });
        let weight = face.nearest_weight(text.font_weight);
        if !weights.contains(&weight) {
            weights.push(weight);
        }
        let mut features = FontFeatures::new();
        if text.letter_spacing != 0.0 {
            features.disable(FeatureTag::STANDARD_LIGATURES).disable(FeatureTag::CONTEXTUAL_LIGATURES);
        }
        Attrs::new()
            .family(Family::Name(name))
            .weight(Weight(weight))
            .style(if text.italic && !face.is_emoji { Style::Italic } else { Style::Normal })
            .font_features(features)
            .cache_key_flags(CacheKeyFlags::DISABLE_HINTING)
    }
}

/// cosmic-text joins the parts of a word that different fonts draw from left to right, whatever the word's direction.
/// That would put the full stop of an Arabic or Hebrew sentence before its last word.
fn order_runs(line: &mut ShapeLine) {
    for word in line.spans.iter_mut().filter(|span| span.level.is_rtl()).flat_map(|span| &mut span.words) {
        word.glyphs.sort_by(|a, b| if line.rtl { a.start.cmp(&b.start) } else { b.start.cmp(&a.start) });
    }
}

/// The paragraphs of a text, with no control characters, and with a place to break between the words of the scripts that
/// write no spaces.
pub(super) fn paragraphs(content: &str) -> impl Iterator<Item = String> {
    let lines = content.lines().flat_map(|line| line.split(['\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']));
    lines.map(|line| {
        let line = line.replace(|c: char| c.is_control() && c != '\t', "");
        let is_unspaced = |c| matches!(script(c), Script::Thai | Script::Lao | Script::Khmer | Script::Myanmar);
        if line.is_ascii() || !line.contains(is_unspaced) {
            return line;
        }
        let breaks: Vec<_> = LineSegmenter::new_lstm(LineBreakOptions::default()).segment_str(&line).collect();
        let words = breaks.windows(2).map(|pair| &line[pair[0]..pair[1]]);
        words.flat_map(|word| [word, if word.ends_with(is_unspaced) { "\u{200b}" } else { "" }]).collect()
    })
}
