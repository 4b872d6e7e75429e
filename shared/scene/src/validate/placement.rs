//! Checks how widgets stand to each other and to the canvas: ids, slots and frames.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::{FindingType, Report, structure::excerpt, suggestion, widgets};
use crate::{
    Canvas, Rect,
    layouts::{self, LayoutTemplate},
};

pub(super) fn check(report: &mut Report<'_>, document: &Value) {
    let template_id = document["layoutTemplateId"].as_str();
    let template = template_id.and_then(layouts::find);
    if let (Some(id), None) = (template_id, template) {
        let ids: Vec<_> = layouts::all().iter().map(|template| template.id.as_str()).collect();
        let message = format!("There is no layout template {}.", excerpt(&document["layoutTemplateId"]));
        report.add(FindingType::DocumentInvalid, "/layoutTemplateId".into(), message, suggestion(id, &ids));
    }
    let canvas = Canvas::deserialize(&document["canvas"]).ok().map(|canvas| canvas.size().rect());
    let canvas = canvas.filter(|canvas| !canvas.is_empty());
    let (mut ids, mut slots) = (HashSet::new(), HashMap::new());
    for (index, widget) in widgets(document).iter().enumerate().filter(|(_, widget)| widget.is_object()) {
        let path = |field: &str| format!("/widgets/{index}/{field}");
        if widget["id"].as_str().is_some_and(|id| !ids.insert(id)) {
            let message = format!("An earlier widget already has the id {}.", excerpt(&widget["id"]));
            let hint = "Give this one another id, or leave `id` out to have one assigned.";
            report.add(FindingType::DuplicateWidgetId, path("id"), message, hint.into());
        }
        match (widget["slotName"].as_str(), template) {
            (Some(name), Some(template)) if template.slot(name).is_none() => {
                let message = format!("The template \"{}\" has no slot {}.", template.id, excerpt(&widget["slotName"]));
                report.add(
                    FindingType::SlotUnknown,
                    path("slotName"),
                    message,
                    suggestion(name, &slot_names(template)),
                );
            }
            (Some(name), Some(_)) => {
                let holder = *slots.entry(name).or_insert(index);
                if holder != index {
                    let message = format!("The slot \"{name}\" already holds the widget at /widgets/{holder}.");
                    let hint = "A slot holds one widget. Choose a free slot, or give this widget a `frame` instead.";
                    report.add(FindingType::SlotTaken, path("slotName"), message, hint.into());
                }
            }
            (Some(_), None) if template_id.is_none() => {
                let message = "The widget names a slot, but the scene has no layout template.";
                let hint = "Set `layoutTemplateId`, or give the widget a `frame` instead.";
                report.add(FindingType::SlotUnknown, path("slotName"), message.into(), hint.into());
            }
            (Some(_), None) => {}
            (None, _) if widget.get("frame").is_none() => {
                let hint = "Add `frame` with x, y, w and h in canvas pixels, or a `slotName`.";
                report.add(FindingType::DocumentInvalid, path("frame"), "`frame` is missing.".into(), hint.into());
            }
            (None, _) => {
                if let (Some(canvas), Ok(frame)) = (canvas, Rect::deserialize(&widget["frame"])) {
                    let rotation = widget["rotation"].as_f64().unwrap_or_default() as f32;
                    check_inside(report, path("frame"), frame.turned_bounds(rotation), canvas);
                }
            }
        }
    }
}

fn slot_names(template: &LayoutTemplate) -> Vec<&str> {
    template.slots.iter().map(|slot| slot.name.as_str()).collect()
}

fn check_inside(report: &mut Report<'_>, path: String, bounds: Rect, canvas: Rect) {
    let edges = [
        ("left", -bounds.x),
        ("top", -bounds.y),
        ("right", bounds.right() - canvas.w),
        ("bottom", bounds.bottom() - canvas.h),
    ];
    let past: Vec<_> =
        edges.iter().filter(|(_, by)| *by > 0.5).map(|(edge, by)| format!("{by:.0} px past the {edge} edge")).collect();
    if !past.is_empty() {
        let message = format!("The widget reaches {}, and is cut off there.", past.join(" and "));
        let hint =
            format!("Move or shrink it to lie inside {} by {}, unless it is meant to bleed.", canvas.w, canvas.h);
        report.add(FindingType::OutsideCanvas, path, message, hint);
    }
}
