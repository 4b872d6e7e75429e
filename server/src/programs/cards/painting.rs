//! A card as a scene: its badge, its words, the logo and, for a celebration, confetti.

use placard_scene::{Brand, Color, Document, Rect, Size};
use serde_json::{Value, json};

use super::{
    layout::{Layout, Sheet, Words},
    overlay,
    palette::Palette,
};
use crate::content::{Card, CardStyle, Tone};

const CONFETTI_PLACES: u16 = 110;

/// The scene of a card on a screen of this shape.
pub fn document(card: &Card, kit: &Brand, screen: Size, is_drill: bool) -> Document {
    let (sheet, palette) = (Sheet::for_screen(screen), Palette::of(&card.style, kit));
    let (margin, is_emergency) = (sheet.margin(), palette.panel.is_none());
    let (label, rest) = overlay::drill_label(sheet);
    let panel = if is_drill { rest } else { sheet.size.rect() }.grown(-margin);
    let (side, end) = if sheet.is_bar() { (3.0 * margin, 1.5 * margin) } else { (1.9 * margin, 1.7 * margin) };
    let room = Rect::around(panel.center(), panel.w - 2.0 * side, panel.h - 2.0 * end);
    let (room, plate) = if kit.logo_id.is_some() { make_room_for_logo(sheet, room) } else { (room, None) };
    let layout = Layout::new(sheet, room, &card.headline, card.body.as_deref(), if is_emergency { 0.23 } else { 0.17 });

    let mut shape = json!({ "shape": "rect", "cornerRadius": margin });
    match palette.panel {
        Some(fill) => shape["fill"] = fill,
        None => (shape["stroke"], shape["strokeWidth"]) = (json!(palette.headline), json!((0.3 * margin).round())),
    }
    let mut widgets = vec![widget("panel", "shape", panel, shape)];
    if matches!(card.style, CardStyle::Post(Tone::Celebrate)) {
        widgets.extend(confetti(sheet, panel, &layout, plate, kit));
    }
    if let Some(plate) = plate {
        // A logo is made for paper, and would be lost on its own colours.
        let paper = json!({ "shape": "rect", "fill": kit.color("light"), "cornerRadius": 0.2 * plate.h });
        let logo = json!({ "mediaId": kit.logo_id, "fit": "contain" });
        widgets.extend([
            widget("plate", "shape", plate, paper),
            widget("logo", "image", plate.grown(-0.17 * plate.h), logo),
        ]);
    }
    let text = |id, words: &Words, font: &str, weight: u16, color: Color| {
        let Words { text, frame, font_size, line_height, .. } = words;
        let config = json!({
            "content": text, "fontSize": font_size, "fontWeight": weight, "lineHeight": line_height,
            "fontFamily": font, "color": color, "align": layout.align,
        });
        widget(id, "text", *frame, config)
    };
    let graphic = json!({ "graphicId": palette.graphic.0, "color": palette.graphic.1, "strokeWidth": 2.1 });
    widgets.extend([
        widget("badge", "shape", layout.badge, json!({ "shape": "ellipse", "fill": palette.badge })),
        widget("graphic", "graphic", layout.badge.grown(-0.21 * layout.badge.w), graphic),
        text("headline", &layout.headline, &kit.heading_font, if is_emergency { 800 } else { 700 }, palette.headline),
    ]);
    widgets.extend(
        layout
            .body
            .iter()
            .map(|body| text("body", body, &kit.body_font, if is_emergency { 600 } else { 450 }, palette.body)),
    );
    widgets.extend(label.into_iter().filter(|_| is_drill));

    let fade = json!({ "kind": if is_emergency { "none" } else { "fade" }, "durationMs": 400 });
    let document = json!({
        "canvas": { "width": sheet.size.width, "height": sheet.size.height, "backgroundColor": palette.background },
        "widgets": widgets,
        "transitions": { "in": fade, "out": fade },
    });
    serde_json::from_value(document).expect("a card is a valid document")
}

/// What is left for the words, and the logo's plate: below them, or on a bar at its end.
fn make_room_for_logo(sheet: Sheet, room: Rect) -> (Rect, Option<Rect>) {
    let (w, h, gap) = ((0.28 * sheet.unit).min(room.w), (0.11 * sheet.unit).min(room.h), 0.03 * sheet.unit);
    let (x, y) = room.center();
    if sheet.is_bar() {
        (Rect { w: room.w - w - gap, ..room }, Some(Rect::new(room.right() - w, y - h / 2.0, w, h)))
    } else {
        (Rect { h: room.h - h - gap, ..room }, Some(Rect::new(x - w / 2.0, room.bottom() - h, w, h)))
    }
}

pub(super) fn widget(id: &str, widget_type: &str, frame: Rect, config: Value) -> Value {
    json!({ "id": id, "widgetType": widget_type, "frame": frame, "config": config })
}

/// Scattered over the panel, wherever it keeps clear of the words.
fn confetti(
    sheet: Sheet,
    panel: Rect,
    layout: &Layout,
    plate: Option<Rect>,
    kit: &Brand,
) -> impl Iterator<Item = Value> {
    let [primary, secondary, accent, _, light] = kit.standard_colors();
    let colors =
        [accent, secondary.towards(light, 0.6), primary.towards(light, 0.6), light, accent.towards(secondary, 0.3)];
    // Multiples of irrational numbers spread evenly without forming rows, and are the same on every screen.
    let spread = |index: u16, step: f64| (0.5 + f64::from(index) * step).fract() as f32;
    let (area, size) = (panel.grown(-0.03 * sheet.unit), 0.026 * sheet.unit);
    (0..CONFETTI_PLACES).filter_map(move |index| {
        let jitter = |step| (spread(index * index, step) - 0.5) * 0.05;
        let x = (spread(index, 0.754_877_666) + jitter(std::f64::consts::SQRT_2)).rem_euclid(1.0);
        let y = (spread(index, 0.569_840_291) + jitter(std::f64::consts::E)).rem_euclid(1.0);
        let length = size * (0.7 + 0.7 * spread(index, std::f64::consts::PI));
        let (shape, w, h) = if index % 3 == 0 { ("ellipse", 0.6, 0.6) } else { ("rect", 1.2, 0.42) };
        let frame = Rect::around((area.x + x * area.w, area.y + y * area.h), w * length, h * length);
        let is_clear = layout.parts().chain(plate).all(|part| part.grown(1.8 * size).intersection(frame).is_empty());
        let color = colors[usize::from(index) % colors.len()];
        let config = json!({ "shape": shape, "fill": color, "cornerRadius": 0.12 * length });
        let mut piece = widget(&format!("confetti-{index}"), "shape", frame, config);
        piece["rotation"] = (180.0 * spread(index, std::f64::consts::LN_2)).round().into();
        is_clear.then_some(piece)
    })
}
