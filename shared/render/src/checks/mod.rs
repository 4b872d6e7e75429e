//! Design checks: findings that are measured on a scene's layout and pixels.
//!
//! Painters take notes on their text while a scene is composed, so nothing is laid out twice. Colours come from small
//! swatches of just those widgets that overlap. Neither depends on the size of the output, so no finding does.

mod contrast;
mod cover;
mod fit;
mod notes;
mod remedy;
mod restraint;
mod subject;
mod supplies;
mod swatch;

use std::rc::Rc;

pub(crate) use notes::{Mark, Notebook};
use placard_media::MediaSet;
use placard_scene::{Color, Document, Finding, Size};
use subject::{Inspection, Subject};
use swatch::Easel;

use crate::{Composed, Composer, Fonts, paint::Occasion, pictures::Pictures};

impl Composer {
    /// The design findings of a scene, as it shows from `now_ms` on.
    pub fn check(&self, document: &Document, fonts: &Fonts, media: &MediaSet, now_ms: i64) -> Vec<Finding> {
        let size = document.canvas.size().within(swatch::SIDE);
        self.inspect(document, fonts, media, size, now_ms, Notebook::alone()).1
    }

    /// [`Self::compose`] and [`Self::check`], for little more than the cost of the first.
    pub fn compose_checked(
        &self,
        document: &Document,
        fonts: &Fonts,
        media: &MediaSet,
        size: Size,
        now_ms: i64,
    ) -> (Composed, Vec<Finding>) {
        self.inspect(document, fonts, media, size, now_ms, Notebook::default())
    }

    fn inspect(
        &self,
        document: &Document,
        fonts: &Fonts,
        media: &MediaSet,
        size: Size,
        now_ms: i64,
        notes: Notebook,
    ) -> (Composed, Vec<Finding>) {
        let (notes, occasion, canvas) = (Rc::new(notes), Occasion::of(document, now_ms), document.canvas.size());
        let noting = Occasion { notes: Some(notes.clone()), ..occasion.clone() };
        let composed = self.compose_for(document, fonts, media, size, None, &noting);

        let subjects = document.stack().into_iter().zip(notes.take()).filter_map(|(placed, notes)| {
            let index = document.widgets.iter().position(|widget| std::ptr::eq(widget, placed.widget))?;
            let subject = Subject::new(placed, index, notes);
            (subject.opacity > 0 && !subject.reach.grown(0.5).intersection(canvas.rect()).is_empty()).then_some(subject)
        });
        let pictures = Pictures::new(&self.pictures, media);
        let scene = Inspection {
            easel: Easel { canvas, fonts, pictures, occasion, painted_pixels: 0.into(), tried_marks: 0.into() },
            background: document.canvas.background_color.over(Color::BLACK),
            subjects: subjects.collect(),
        };
        (composed, findings(&scene))
    }
}

/// At most one of each kind for each widget, in the document's order, and then those of the whole scene.
fn findings(scene: &Inspection<'_>) -> Vec<Finding> {
    let mut subjects: Vec<_> = scene.subjects.iter().collect();
    subjects.sort_by_key(|subject| subject.index);
    let of_widgets = subjects.into_iter().flat_map(|subject| {
        [
            fit::overflow(&scene.easel, subject),
            fit::too_small(&scene.easel, subject),
            contrast::check(scene, subject),
            cover::check(scene, subject),
            supplies::missing_glyphs(subject),
            supplies::upscaled(&scene.easel, subject),
        ]
    });
    let of_scene = [restraint::text_sizes(scene), restraint::families(scene), restraint::animations(scene)];
    of_widgets.chain(of_scene).flatten().collect()
}
