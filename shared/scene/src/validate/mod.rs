//! Validation: every finding at once, each with its place and its remedy.
//!
//! It works on the JSON as written, so that one broken field hides no other fault.

mod finding;
mod placement;
mod structure;
mod taps;
mod widget;

use std::{collections::BTreeSet, sync::LazyLock};

pub use finding::{Finding, FindingType, Severity, Validation};
use serde::Deserialize;
use serde_json::Value;
pub use structure::{Fault, Structure};
pub use taps::{TapFault, tap_ids};

use crate::{Brand, Document, MediaKind, suggestion};

/// What exists outside a document.
pub trait Catalog {
    /// Why a `mediaId` cannot be shown, as the rest of the sentence "Media X …"; `None` when it can.
    fn media_fault(&self, media_id: &str) -> Option<String>;
    /// What a media item that can be shown is.
    fn media_kind(&self, media_id: &str) -> Option<MediaKind>;
    /// How many pages a document has, where that is known without opening it.
    fn media_pages(&self, _media_id: &str) -> Option<u32> {
        None
    }
    /// Whether a `playlistId` names a playlist. Only a server has any.
    fn has_playlist(&self, _playlist_id: &str) -> bool {
        false
    }
    /// Why a tap that names this `contentId` would show nothing. Only a server has content to show.
    fn tap_fault(&self, _content_id: &str) -> Option<TapFault> {
        Some(TapFault::without_server())
    }
    /// Whether the document's taps, and those of what they show, lead to more contents than a display holds.
    fn has_too_many_tap_targets(&self) -> bool {
        false
    }
    /// The kit that names such as `brand.primary` refer to.
    fn brand(&self) -> &Brand {
        Brand::standard()
    }
    /// Whether an app's widgets play.
    fn is_installed(&self, _app_id: &str) -> bool {
        true
    }
    /// Whether a `fontFamily` value names a font that exists.
    fn has_font(&self, font_family: &str) -> bool;
    /// The font families to suggest.
    fn font_families(&self) -> Vec<String>;
}

/// How large a scene may be.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most widgets in one scene.
    pub widgets: usize,
    /// The longest side of a canvas, in pixels.
    pub canvas_side: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { widgets: 500, canvas_side: 8192 }
    }
}

/// The outcome of validation.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The findings.
    pub validation: Validation,
    /// The document, when no finding blocks it.
    pub document: Option<Document>,
}

/// Finds every fault of a document.
pub fn validate(written: &Value, catalog: &dyn Catalog, limits: Limits) -> Checked {
    let mut report = Report { document: written, findings: Vec::new() };
    let mut document = None;
    if report.is_within(limits) {
        let mut plain = normalized(written);
        for unknown in catalog.brand().resolve(&mut plain) {
            report.add(unknown.finding, unknown.path, unknown.message, unknown.hint);
        }
        report.check(&plain, catalog);
        if !report.is_blocked() {
            match Document::deserialize(&plain) {
                Ok(parsed) => document = Some(parsed),
                Err(error) => {
                    let hint = "Compare the document with its schema.".into();
                    report.add(FindingType::DocumentInvalid, String::new(), format!("{error}."), hint);
                }
            }
        }
    }
    document.iter_mut().for_each(crate::brand::leave_out_logo);
    Checked { validation: Validation { valid: document.is_some(), findings: report.findings }, document }
}

/// The media that a document names, whether or not it is valid: what a `Catalog` will be asked about.
pub fn media_ids(written: &Value) -> BTreeSet<&str> {
    named(written, "mediaId").collect()
}

/// The same for playlists.
pub fn playlist_ids(written: &Value) -> BTreeSet<&str> {
    named(written, "playlistId").collect()
}

fn named<'a>(written: &'a Value, field: &'static str) -> impl Iterator<Item = &'a str> {
    widgets(written).iter().filter_map(move |widget| widget["config"][field].as_str())
}

/// Gives an id to each widget that has none.
pub fn assign_widget_ids(written: &mut Value, mut new_id: impl FnMut() -> String) {
    let widgets = written.get_mut("widgets").and_then(Value::as_array_mut).into_iter().flatten();
    for widget in widgets.filter_map(Value::as_object_mut) {
        if widget.get("id").is_none_or(Value::is_null) {
            widget.shift_insert(0, "id".into(), new_id().into());
        }
    }
}

fn widgets(document: &Value) -> &[Value] {
    document["widgets"].as_array().map_or(&[], Vec::as_slice)
}

/// A copy in which null means omitted and 600.0 is the whole number that JSON Schema takes it for.
pub(crate) fn normalized(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, value)| !value.is_null());
            Value::Object(present.map(|(name, value)| (name.clone(), normalized(value))).collect())
        }
        Value::Array(items) => items.iter().map(normalized).collect(),
        _ => match value.as_f64() {
            Some(number) if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
            _ => value.clone(),
        },
    }
}

struct Report<'a> {
    document: &'a Value,
    findings: Vec<Finding>,
}

impl Report<'_> {
    fn add(&mut self, kind: FindingType, path: String, message: String, hint: String) {
        self.findings.push(Finding::at(self.document, path, kind, message, hint));
    }

    fn add_faults(&mut self, kind: FindingType, base: &str, structure: &Structure, value: &Value) {
        for fault in structure.faults(value) {
            self.add(kind, format!("{base}{}", fault.pointer), fault.message, fault.hint);
        }
    }

    fn is_blocked(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Blocking)
    }

    /// Reports what is past a limit. False means that the document is too large to read any further.
    fn is_within(&mut self, limits: Limits) -> bool {
        for side in ["width", "height"] {
            let limit = limits.canvas_side;
            if let Some(length) = self.document["canvas"][side].as_f64().filter(|length| *length > limit.into()) {
                let message = format!("The canvas {side} of {length} is past the limit of {limit} pixels a side.");
                let hint = "Design at a smaller size of the same shape; a scene is drawn at each screen's own size.";
                self.add(FindingType::DocumentInvalid, format!("/canvas/{side}"), message, hint.into());
            }
        }
        let (zones, limit) = (named(self.document, "playlistId").count(), crate::widgets::Playlist::MAX_ZONES);
        if zones > limit {
            let message = format!("The scene has {zones} playlist widgets, past the limit of {limit}.");
            self.add(FindingType::DocumentInvalid, "/widgets".into(), message, "Use fewer zones.".into());
        }
        let count = widgets(self.document).len();
        if count > limits.widgets {
            let message = format!("The scene has {count} widgets, past the limit of {}.", limits.widgets);
            let hint = "Split it into several scenes, or put lines that share a style into one text widget.";
            self.add(FindingType::DocumentInvalid, "/widgets".into(), message, hint.into());
        }
        count <= limits.widgets
    }

    fn check(&mut self, document: &Value, catalog: &dyn Catalog) {
        static DOCUMENT: LazyLock<Structure> = LazyLock::new(|| Structure::new(crate::schema::document()));
        self.add_faults(FindingType::DocumentInvalid, "", &DOCUMENT, document);
        placement::check(self, document);
        taps::check(self, document, catalog);
        for (index, widget) in widgets(document).iter().enumerate() {
            widget::check(self, &format!("/widgets/{index}"), widget, catalog);
        }
    }
}
