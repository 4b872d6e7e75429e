//! The MCP Apps card: one page that shows a display, a scene or a playlist in hosts that render it.
//!
//! It is the same for everyone and reaches no network. It gets its data from tool results, through the host.

use rmcp::model::{MetaObject, Resource, ResourceContents};
use serde_json::{Map, Value, json};

pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
pub const URI: &str = "ui://placard/card";
const MIME_TYPE: &str = "text/html;profile=mcp-app";

/// The tools whose results it shows.
const TOOLS: &[&str] = &[
    "get_display",
    "get_player_screenshot",
    "capture_screenshot",
    "render_display",
    "get_scene",
    "render_scene",
    "list_playlists",
    "create_playlist",
    "update_playlist",
];

const PAGE: &str = concat!(
    "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><title>Placard</title>",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><style>",
    include_str!("card/card.css"),
    "</style><main aria-live=\"polite\"></main><script type=\"module\">",
    include_str!("card/host.js"),
    include_str!("card/parts.js"),
    include_str!("card/views.js"),
    "</script></html>",
);

fn meta(ui: Value) -> MetaObject {
    MetaObject(Map::from_iter([("ui".to_owned(), ui)]))
}

/// It declares no domain, so a host lets it load nothing.
fn settings() -> MetaObject {
    meta(json!({ "prefersBorder": true }))
}

/// The `_meta` that ties a tool to the card.
pub fn link(tool: &str) -> Option<MetaObject> {
    TOOLS.contains(&tool).then(|| meta(json!({ "resourceUri": URI })))
}

pub fn resource() -> Resource {
    Resource::new(URI, "card")
        .with_title("Placard card")
        .with_description("Shows a display with its screenshot, a scene or a playlist, from a tool's result.")
        .with_mime_type(MIME_TYPE)
        .with_meta(settings())
}

pub fn contents() -> ResourceContents {
    ResourceContents::text(PAGE, URI).with_mime_type(MIME_TYPE).with_meta(settings())
}
