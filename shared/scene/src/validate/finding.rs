//! What validation reports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The answer to "is this document good?".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Validation {
    /// False when any finding is blocking.
    pub valid: bool,
    /// Everything that was found.
    pub findings: Vec<Finding>,
}

/// One fault, where it is, and how to mend it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// `BLOCKING` stops the document from being saved or, for a design check, published; `WARNING` does not.
    pub severity: Severity,
    /// The kind of fault.
    pub r#type: FindingType,
    /// What is wrong.
    pub message: String,
    /// The remedy.
    pub hint: String,
    /// The widget concerned, if it has an id.
    pub widget_id: Option<String>,
    /// A JSON pointer into the widget's config, if the fault lies there.
    pub field: Option<String>,
    /// A JSON pointer into the document.
    pub path: String,
}

/// Whether a finding stops a document from being saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[allow(missing_docs, reason = "documented variants would turn the schema into a `oneOf`")]
pub enum Severity {
    Blocking,
    Warning,
}

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs, reason = "documented variants would turn the schema into a `oneOf`")]
pub enum FindingType {
    DocumentInvalid,
    ConfigSchemaIncompatible,
    UnknownWidget,
    DuplicateWidgetId,
    MediaMissing,
    PlaylistMissing,
    TapTargetMissing,
    TapTargetNotReady,
    TapTargetsTooMany,
    TapNeedsServer,
    GraphicUnknown,
    SlotUnknown,
    SlotTaken,
    OutsideCanvas,
    AppNotInstalled,
    FontUnknown,
    TextOverflow,
    TextTooSmall,
    LowContrast,
    WidgetCovered,
    MissingGlyph,
    ImageUpscaled,
    TooManyTextSizes,
    TooManyFonts,
    CompetingAnimations,
    BindingUnresolved,
}

impl FindingType {
    /// How serious this kind of fault is.
    pub fn severity(self) -> Severity {
        match self {
            Self::BindingUnresolved => Severity::Warning,
            Self::OutsideCanvas | Self::AppNotInstalled | Self::FontUnknown => Severity::Warning,
            Self::TextOverflow | Self::TextTooSmall | Self::LowContrast | Self::WidgetCovered => Severity::Warning,
            Self::MissingGlyph | Self::ImageUpscaled => Severity::Warning,
            Self::TooManyTextSizes | Self::TooManyFonts | Self::CompetingAnimations => Severity::Warning,
            Self::TapTargetNotReady | Self::TapTargetsTooMany | Self::TapNeedsServer => Severity::Warning,
            _ => Severity::Blocking,
        }
    }
}

impl Finding {
    /// A finding at `path` in `document`, which tells the widget and the field.
    pub(super) fn at(
        document: &serde_json::Value,
        path: String,
        r#type: FindingType,
        message: String,
        hint: String,
    ) -> Self {
        let within = path.strip_prefix("/widgets/").map(|rest| rest.split_at(rest.find('/').unwrap_or(rest.len())));
        let widget = within.and_then(|(index, _)| document["widgets"].get(index.parse::<usize>().ok()?));
        Self {
            severity: r#type.severity(),
            r#type,
            message,
            hint,
            widget_id: widget.and_then(|widget| widget["id"].as_str()).map(str::to_owned),
            field: within.and_then(|(_, rest)| rest.strip_prefix("/config")).map(str::to_owned),
            path,
        }
    }
}
