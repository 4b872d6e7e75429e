//! Checks one widget's type, its config, and what the config names.

use std::{collections::HashMap, sync::LazyLock};

use serde::Deserialize;
use serde_json::Value;

use super::{
    Catalog, FindingType, Report,
    structure::{Structure, excerpt},
    suggestion,
};
use crate::{Brand, MediaKind, Pages, graphics, nearest, widgets};

static CONFIGS: LazyLock<HashMap<&str, Structure>> = LazyLock::new(|| {
    widgets::all().iter().map(|info| (info.widget_type, Structure::new(info.schema.clone()))).collect()
});

pub(super) fn check(report: &mut Report<'_>, path: &str, widget: &Value, catalog: &dyn Catalog) {
    let Some(widget_type) = widget["widgetType"].as_str() else { return };
    let Some(info) = widgets::find(widget_type) else {
        let message = format!("There is no widget type {}.", excerpt(&widget["widgetType"]));
        let hint = suggestion(widget_type, widgets::WIDGET_TYPES);
        return report.add(FindingType::UnknownWidget, format!("{path}/widgetType"), message, hint);
    };
    if widget["appId"].as_str().is_some_and(|app_id| app_id != info.app_id) {
        let message = format!("The app {} has no widget \"{widget_type}\".", excerpt(&widget["appId"]));
        let hint = format!("Set `appId` to \"{}\", or leave it out.", info.app_id);
        report.add(FindingType::UnknownWidget, format!("{path}/appId"), message, hint);
    }
    if !catalog.is_installed(info.app_id) {
        let message =
            format!("The app \"{}\" is not installed, so this {widget_type} widget does not play.", info.app_id);
        let hint = "Install it with `install_app`, or remove the widget.";
        report.add(FindingType::AppNotInstalled, format!("{path}/widgetType"), message, hint.into());
    }
    let (config, path) = (&widget["config"], format!("{path}/config"));
    if !config.is_object() {
        return;
    }
    let found_before = report.findings.len();
    report.add_faults(FindingType::ConfigSchemaIncompatible, &path, &CONFIGS[widget_type], config);
    if info.app_id != "core"
        && report.findings.len() == found_before
        && let Some(fault) = widgets::Config::deserialize(widget).ok().and_then(|config| config.fault())
    {
        report.add(FindingType::ConfigSchemaIncompatible, path.clone() + &fault.pointer, fault.message, fault.hint);
    }

    let named = |field: &str| {
        let name = info.schema["properties"].get(field).and(config[field].as_str()).filter(|name| !name.is_empty())?;
        Some((name, format!("{path}/{field}"), excerpt(&config[field])))
    };
    // A kit need not have a logo, and what becomes of its file must not keep scenes from being saved.
    let is_logo = widget_type == "image"
        && (config["mediaId"] == Brand::LOGO
            || report.document.pointer(&format!("{path}/mediaId")).is_some_and(|written| written == Brand::LOGO));
    if let Some((id, path, quoted)) = named("mediaId").filter(|_| !is_logo)
        && let Some(fault) = catalog.media_fault(id)
    {
        let hint = "On a server, use an id that `list_media` gives, or upload the file first. In a local scene file, \
                    use a path relative to that file.";
        report.add(FindingType::MediaMissing, path, format!("Media {quoted} {fault}."), hint.into());
    }
    if let Some((id, path, quoted)) = named("mediaId")
        && let Some(kind) = catalog.media_kind(id).filter(|kind| kind.widget_type() != Some(widget_type))
    {
        let message = format!("Media {quoted} is {}, which the {widget_type} widget cannot show.", kind.in_words());
        report.add(FindingType::ConfigSchemaIncompatible, path, message, kind_hint(kind));
    }
    if let Some(count) = named("mediaId").and_then(|(id, ..)| catalog.media_pages(id))
        && Pages::deserialize(&config["pages"]).is_ok_and(|pages| pages.indices(count as usize).is_empty())
    {
        let message = format!("The document ends at page {count}, so `pages` chooses none.");
        let hint = "Choose pages that it has, or leave `pages` out.";
        report.add(FindingType::ConfigSchemaIncompatible, format!("{path}/pages"), message, hint.into());
    }
    if let Some((id, path, quoted)) = named("playlistId")
        && !catalog.has_playlist(id)
    {
        let hint = "Use an id that `list_playlists` gives, or make one with `create_playlist`. Playlists exist only on \
                    a server.";
        report.add(FindingType::PlaylistMissing, path, format!("There is no playlist {quoted}."), hint.into());
    }
    if let Some((id, path, quoted)) = named("graphicId")
        && graphics::outline(id).is_none()
    {
        report.add(FindingType::GraphicUnknown, path, format!("There is no graphic {quoted}."), graphic_hint(id));
    }
    if let Some((family, path, quoted)) = named("fontFamily")
        && !catalog.has_font(family)
    {
        let families = catalog.font_families();
        let hint = suggestion(family, &families.iter().map(String::as_str).collect::<Vec<_>>());
        report.add(FindingType::FontUnknown, path, format!("There is no font {quoted}, so Inter is used."), hint);
    }
}

fn kind_hint(kind: MediaKind) -> String {
    match (kind.widget_type(), kind) {
        (Some(right), _) => format!("Set `widgetType` to \"{right}\"."),
        (None, MediaKind::Font) => "Name its family in a text widget's `fontFamily`.".into(),
        (None, MediaKind::Captions) => "Set it as the `captionsId` of a video in the media library.".into(),
        (None, _) => "Set it as the `soundId` of a playlist.".into(),
    }
}

/// A word such as "kaffee" is answered by the search, and a slip such as "cofee" by its spelling.
fn graphic_hint(wrong: &str) -> String {
    let spelt = nearest(wrong, graphics::all().iter().map(|graphic| graphic.id));
    let is_slip = |right: &&str| strsim::damerau_levenshtein(wrong, right) <= 1;
    let wrong_words: String = wrong.chars().take(64).collect();
    let found = || graphics::search(&wrong_words, None).first().map(|graphic| graphic.id);
    match spelt.filter(is_slip).or_else(found).or(spelt) {
        Some(right) => format!("Did you mean \"{right}\"? `list_graphics` finds others."),
        None => "Search for one with `list_graphics`.".into(),
    }
}
