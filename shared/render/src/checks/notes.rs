//! What painters note for the checks while a scene is composed. All of it is in canvas pixels, before any rotation.

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
};

use placard_program::{LayerContent, Motion};
use placard_scene::{
    Color, Rect,
    widgets::{Config, Text},
};

use super::swatch::Swatch;
use crate::{Layer, text::Letter};

/// The most texts that are measured in one widget.
const MAX_MARKS: usize = 5000;

/// Is filled in one widget after another, from bottom to top.
#[derive(Default)]
pub(crate) struct Notebook {
    /// Whether nobody will look at the composition, so that media need not be painted for it.
    pub is_all_that_counts: bool,
    marks: RefCell<Vec<Mark>>,
    backings: RefCell<Vec<Rc<Backing>>>,
    closed: RefCell<Vec<Notes>>,
}

/// What was noted of one widget.
pub(super) struct Notes {
    pub marks: Vec<Mark>,
    /// The colour from which it chose its own.
    pub behind: Color,
    pub scrolls: bool,
}

/// One text as it was laid out.
pub(crate) struct Mark {
    pub text: Text,
    pub frame: Rect,
    /// The size that it came to have.
    pub font_size: f32,
    /// The height of all its lines, including any that are cut off.
    pub height: f32,
    pub ink: Color,
    /// Its shadow, as strong as that is along the edges of the letters.
    pub halo: Option<Color>,
    pub letters: Vec<Letter>,
    /// The box round the letters.
    pub bounds: Rect,
    /// The characters that no font has.
    pub missing: Vec<char>,
    /// The widget's own parts beneath it, from bottom to top. The notebook fills them in.
    pub backings: Vec<Rc<Backing>>,
}

/// A panel or picture within an app's widget.
pub(crate) struct Backing {
    pub(super) config: Config,
    pub(super) frame: Rect,
    pub(super) swatch: OnceCell<Option<Swatch>>,
}

impl Notebook {
    /// For a composition that is made only to be checked.
    pub(super) fn alone() -> Self {
        Self { is_all_that_counts: true, ..Self::default() }
    }

    pub fn is_full(&self) -> bool {
        self.marks.borrow().len() >= MAX_MARKS
    }

    pub fn text(&self, mut mark: Mark) {
        let backings = self.backings.borrow();
        mark.backings.extend(backings.iter().filter(|it| !it.frame.intersection(mark.bounds).is_empty()).cloned());
        self.marks.borrow_mut().push(mark);
    }

    /// Notes a part on which later texts of the same widget may lie.
    pub fn part(&self, config: &Config, frame: Rect) {
        if matches!(config, Config::Shape(_) | Config::Image(_)) {
            self.backings.borrow_mut().push(Rc::new(Backing {
                config: config.clone(),
                frame,
                swatch: OnceCell::new(),
            }));
        }
    }

    /// Keeps the parts that `note` adds from lying beneath the texts of other pages.
    pub fn page(&self, note: impl FnOnce()) {
        let shared = self.backings.borrow().len();
        note();
        self.backings.borrow_mut().truncate(shared);
    }

    /// Ends the notes on a widget.
    pub fn close(&self, behind: Color, layers: &[Layer]) {
        self.backings.take();
        self.closed.borrow_mut().push(Notes { marks: self.marks.take(), behind, scrolls: layers.iter().any(scrolls) });
    }

    pub(super) fn take(&self) -> Vec<Notes> {
        self.closed.take()
    }
}

impl Mark {
    /// Whether it is there to be read, unlike a large quotation mark or a row of dots.
    pub(super) fn is_worded(&self) -> bool {
        self.text.content.contains(char::is_alphanumeric)
    }

    /// Its beginning, in quotation marks.
    pub(super) fn excerpt(&self) -> String {
        let words = self.text.content.split_whitespace().collect::<Vec<_>>().join(" ");
        match words.char_indices().nth(40) {
            Some((end, _)) => format!("\"{}…\"", words[..end].trim_end()),
            None => format!("\"{words}\""),
        }
    }
}

fn scrolls(layer: &Layer) -> bool {
    matches!(layer.motion, Some(Motion::Scroll { .. }))
        || matches!(&layer.content, LayerContent::Group(children) if children.iter().any(scrolls))
}
