//! A set of font files, in order of preference.

use std::{collections::BTreeSet, ops::RangeInclusive, sync::Arc};

use bytes::Bytes;
use cosmic_text::{
    fontdb::{self, FaceInfo, Source, Stretch, Style},
    skrifa::{FontRef, MetadataProvider, Tag},
};
use parking_lot::Mutex;
use placard_media::MediaSet;
use placard_scene::{
    Document,
    widgets::{Config, Text},
};

use super::shaper::{Engine, Shaper};

/// CSS's generic families, and the bundled ones that stand for them.
const GENERIC: [(&str, &str); 4] =
    [("sans-serif", "Inter"), ("system-ui", "Inter"), ("serif", "Source Serif 4"), ("monospace", "JetBrains Mono")];

/// The fonts that text may use.
///
/// Any subset that holds a scene's [`Fonts::needed_by`], in the same order, draws that scene exactly as the whole set
/// does. That is how a player matches its server.
pub struct Fonts {
    files: Vec<Bytes>,
    /// How many of the files are offered by name; the others only fill in missing characters.
    offered: usize,
    pub(super) faces: Vec<Face>,
    pub(super) families: Vec<Family>,
    /// Shaping needs mutable state, so each thread that composes borrows an engine.
    engines: Mutex<Vec<Engine>>,
}

#[derive(Clone)]
pub(super) struct Face {
    pub file: usize,
    pub info: FaceInfo,
    /// More than one weight for a variable font.
    pub weights: RangeInclusive<u16>,
    /// Whether it holds colour bitmaps that can be drawn.
    pub is_emoji: bool,
}

pub(super) struct Family {
    pub name: String,
    faces: Vec<usize>,
}

impl Fonts {
    /// Reads font files. A file that holds no font is passed over.
    pub fn new(files: Vec<Bytes>) -> Self {
        let mut fonts =
            Self { offered: files.len(), files, faces: Vec::new(), families: Vec::new(), engines: Mutex::default() };
        for file in 0..fonts.files.len() {
            let mut database = fontdb::Database::new();
            database.load_font_source(Source::Binary(Arc::new(fonts.files[file].clone())));
            database.faces().for_each(|info| fonts.add(file, info.clone()).unwrap_or_default());
        }
        fonts
    }

    /// The bundled fonts, then this machine's for the scripts that those lack.
    pub fn installed() -> Self {
        let bundled = placard_media::fonts::bundled();
        Self { offered: bundled.len(), ..Self::new([bundled, placard_media::fonts::system()].concat()) }
    }

    /// These fonts after some uploaded ones, which are offered by name too.
    pub fn with_uploaded(&self, files: Vec<Bytes>) -> Self {
        let (uploaded, mut fonts) = (files.len(), Self::new(files));
        fonts.offered += self.offered;
        fonts.files.extend_from_slice(&self.files);
        for face in &self.faces {
            fonts.insert(Face { file: uploaded + face.file, ..face.clone() });
        }
        fonts
    }

    /// The families to offer to a designer.
    pub fn families(&self) -> Vec<String> {
        let is_offered = |face: &Face| face.file < self.offered && !face.is_emoji;
        let offered = self.families.iter().filter(|family| is_offered(&self.faces[family.faces[0]]));
        offered.map(|family| family.name.clone()).collect()
    }

    /// The names in a `fontFamily` value, which is a CSS list.
    pub fn names_in(font_family: &str) -> impl Iterator<Item = &str> {
        font_family.split(',').map(|name| name.trim().trim_matches(['"', '\'']))
    }

    /// Whether a `fontFamily` value names one of these fonts.
    pub fn has_family(&self, font_family: &str) -> bool {
        self.family(font_family).is_some()
    }

    /// The files that a scene's text and its videos' captions are drawn with, in this set's order.
    pub fn needed_by(&self, document: &Document, media: &MediaSet) -> Vec<Bytes> {
        let texts = document.widgets.iter().flat_map(|widget| match &widget.config {
            Config::Text(text) => crate::paint::now::wording(text, &document.locale.clone().unwrap_or_default()),
            Config::Video(video) => {
                Vec::from_iter(media.get(&video.media_id).and_then(crate::paint::captions::wording))
            }
            other => crate::paint::sheet::wording(other, &document.locale.clone().unwrap_or_default()),
        });
        self.needed_for(&texts.collect::<Vec<_>>())
    }

    /// The files that some texts are drawn with, in this set's order.
    pub(crate) fn needed_for<'a>(&self, texts: impl IntoIterator<Item = &'a Text>) -> Vec<Bytes> {
        let mut needed = BTreeSet::new();
        for text in texts {
            let Some(mut chooser) = self.chooser(text) else { continue };
            needed.insert(self.faces[chooser.primary].file);
            for paragraph in super::shaper::paragraphs(&text.content) {
                needed.extend(chooser.runs(&paragraph).iter().map(|(_, face)| self.faces[*face].file));
            }
        }
        needed.into_iter().map(|file| self.files[file].clone()).collect()
    }

    /// Lends out the state that shaping and drawing need.
    pub(crate) fn with_shaper<T>(&self, work: impl FnOnce(&mut Shaper<'_>) -> T) -> T {
        let mut shaper = Shaper { fonts: self, engine: self.engines.lock().pop().unwrap_or_else(Engine::new) };
        let result = work(&mut shaper);
        self.engines.lock().push(shaper.engine);
        result
    }

    /// The first family that exists of a CSS list such as `"Helvetica Neue", sans-serif`.
    pub(super) fn family(&self, font_family: &str) -> Option<&Family> {
        Self::names_in(font_family).find_map(|name| {
            let name =
                GENERIC.iter().find(|(generic, _)| generic.eq_ignore_ascii_case(name)).map_or(name, |pair| pair.1);
            self.families.iter().find(|family| family.name.eq_ignore_ascii_case(name))
        })
    }

    /// The face of a family that comes nearest to a style. Among equals CSS takes the bolder for bold text.
    pub(super) fn best_face(&self, family: &Family, weight: u16, italic: bool) -> usize {
        let distance = |index: &usize| {
            let face = &self.faces[*index];
            let nearest = face.nearest_weight(weight);
            let is_wrong_side = (nearest > weight) != (weight > 500);
            let is_wrong_slant = (face.info.style != Style::Normal) != italic;
            (face.info.stretch != Stretch::Normal, is_wrong_slant, nearest.abs_diff(weight), is_wrong_side)
        };
        family.faces.iter().copied().min_by_key(distance).expect("a family has a face")
    }

    pub(super) fn font(&self, face: usize) -> FontRef<'_> {
        let Face { file, info, .. } = &self.faces[face];
        FontRef::from_index(&self.files[*file], info.index).expect("the face was read when it was added")
    }

    fn add(&mut self, file: usize, info: FaceInfo) -> Option<()> {
        let font = FontRef::from_index(&self.files[file], info.index).ok()?;
        let has = |table: &[u8; 4]| font.table_data(Tag::new(table)).is_some();
        let is_emoji = has(b"CBDT") || has(b"sbix");
        if !(is_emoji || has(b"glyf") || has(b"CFF ") || has(b"CFF2")) {
            return None;
        }
        let axis = font.axes().get_by_tag(Tag::new(b"wght"));
        let weights =
            axis.map_or(info.weight.0..=info.weight.0, |axis| axis.min_value() as u16..=axis.max_value() as u16);
        self.insert(Face { file, info, weights, is_emoji })
    }

    fn insert(&mut self, face: Face) -> Option<()> {
        let name = &face.info.families.first()?.0;
        match self.families.iter_mut().find(|family| family.name == *name) {
            Some(family) => family.faces.push(self.faces.len()),
            None => self.families.push(Family { name: name.clone(), faces: vec![self.faces.len()] }),
        }
        self.faces.push(face);
        Some(())
    }
}

impl Face {
    pub fn nearest_weight(&self, weight: u16) -> u16 {
        weight.max(*self.weights.start()).min(*self.weights.end())
    }
}
