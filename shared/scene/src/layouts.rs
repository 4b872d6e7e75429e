//! Layout templates: named slots that spare a designer the arithmetic.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Rect, Size};

/// A way to divide a canvas.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LayoutTemplate {
    /// The value for a document's `layoutTemplateId`.
    pub id: String,
    /// Its name, for people.
    pub name: String,
    /// What it suits.
    pub summary: String,
    /// The places that widgets can take.
    pub slots: Vec<Slot>,
}

/// A place in a layout template.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Slot {
    /// The value for a widget's `slotName`.
    pub name: String,
    /// What it suits.
    pub summary: String,
    /// Its frame on a canvas at least as wide as high, in fractions of the canvas.
    pub landscape: Rect,
    /// Its frame on a canvas higher than wide, in fractions of the canvas.
    pub portrait: Rect,
}

/// Every template.
pub fn all() -> &'static [LayoutTemplate] {
    static TEMPLATES: LazyLock<Vec<LayoutTemplate>> = LazyLock::new(|| {
        serde_json::from_str(include_str!("../../../assets/layouts.json")).expect("the bundled templates are valid")
    });
    &TEMPLATES
}

/// The template with this id.
pub fn find(id: &str) -> Option<&'static LayoutTemplate> {
    all().iter().find(|template| template.id == id)
}

impl LayoutTemplate {
    /// The slot with this name.
    pub fn slot(&self, name: &str) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.name == name)
    }
}

impl Slot {
    /// The slot's frame on a canvas, in whole pixels.
    pub fn frame(&self, canvas: Size) -> Rect {
        let part = if canvas.height > canvas.width { self.portrait } else { self.landscape };
        let Rect { w, h, .. } = canvas.rect();
        Rect::new(part.x * w, part.y * h, part.w * w, part.h * h).snapped()
    }
}
