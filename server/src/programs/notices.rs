//! What a display shows while it has no content to play.

use placard_scene::{Document, Size};
use serde_json::json;

/// A quiet card.
pub fn standby(name: &str, screen: Size) -> Document {
    let (width, height) = if screen.height > screen.width { (1080, 1920) } else { (1920, 1080) };
    let row = |top: i32, h: u32| json!({ "x": 100, "y": height / 2 + top, "w": width - 200, "h": h });
    let fade = json!({ "kind": "fade", "durationMs": 400 });
    let document = json!({
        "canvas": { "width": width, "height": height, "backgroundColor": "#0e1421" },
        "widgets": [
            {
                "widgetType": "graphic",
                "frame": row(-170, 96),
                "config": { "graphicId": "monitor-check", "color": "#5d7196", "strokeWidth": 1.25 },
            },
            {
                "widgetType": "text",
                "frame": row(-50, 110),
                "config": { "content": name, "fontSize": 68, "fontWeight": 600, "color": "#dbe3f2" },
            },
            {
                "widgetType": "text",
                "frame": row(64, 56),
                "config": { "content": "Ready for content", "fontSize": 32, "color": "#8192b1" },
            },
        ],
        "transitions": { "in": fade, "out": fade },
    });
    serde_json::from_value(document).expect("the card is a valid document")
}

pub fn black(screen: Size) -> Document {
    let Size { width, height } = screen.within(640);
    let canvas = json!({ "width": width.max(1), "height": height.max(1), "backgroundColor": "black" });
    serde_json::from_value(json!({ "canvas": canvas, "widgets": [] })).expect("it is a valid document")
}
