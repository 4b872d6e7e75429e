//! Checks what taps lead to.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Catalog, FindingType, Report, structure::excerpt, widgets};
use crate::Tap;

/// Why a tap would show nothing.
#[derive(Clone, Debug)]
pub struct TapFault {
    /// One of the kinds that begin with `Tap`.
    pub kind: FindingType,
    /// The rest of the sentence "The tap leads to X, which …".
    pub cause: String,
    /// The remedy.
    pub hint: &'static str,
}

impl TapFault {
    /// That of every tap in a scene file.
    pub(super) fn without_server() -> Self {
        let cause = "cannot be shown from a scene file: taps need a server".into();
        let hint = "Save the scene on a server with `create_scene`, and name content that is there.";
        Self { kind: FindingType::TapNeedsServer, cause, hint }
    }
}

/// The content that a document's taps name, whether or not it is valid.
pub fn tap_ids(written: &Value) -> BTreeSet<&str> {
    widgets(written).iter().filter_map(target).collect()
}

fn target(widget: &Value) -> Option<&str> {
    widget["onTap"]["contentId"].as_str().filter(|id| !id.is_empty() && *id != Tap::BACK)
}

pub(super) fn check(report: &mut Report<'_>, document: &Value, catalog: &dyn Catalog) {
    for (index, widget) in widgets(document).iter().enumerate() {
        if let Some(TapFault { kind, cause, hint }) = target(widget).and_then(|id| catalog.tap_fault(id)) {
            let message = format!("The tap leads to {}, which {cause}.", excerpt(&widget["onTap"]["contentId"]));
            report.add(kind, format!("/widgets/{index}/onTap/contentId"), message, hint.into());
        }
    }
    if catalog.has_too_many_tap_targets() {
        let message = format!(
            "Taps lead from this scene to more than {} contents, the limit for one display. The taps that are \
             furthest from it do nothing.",
            Tap::MAX_TARGETS
        );
        let hint = "Lead to fewer contents. A playlist or a PDF counts as one.";
        report.add(FindingType::TapTargetsTooMany, "/widgets".into(), message, hint.into());
    }
}
