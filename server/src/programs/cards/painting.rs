//! A card as a scene: its colours, its badge, its words and, for a celebration, confetti.

use placard_scene::{Color, Document, Rect, Size};
use serde_json::{Value, json};

use super::{
    layout::{Layout, Sheet, Words},
    overlay,
};
use crate::content::{Card, CardStyle, Tone};

const CONFETTI_COLORS: [&str; 5] = ["#fcd34d", "#f9a8d4", "#5eead4", "#ffffff", "#fb923c"];
const CONFETTI_PLACES: u16 = 110;

struct Palette<'a> {
    /// Flat, so that a screen of a slightly different shape shows no bars.
    background: Color,
    /// A `fill` for the panel. With none, the panel is an outline.
    panel: Option<Value>,
    badge: Color,
    graphic: (&'a str, Color),
    headline: Color,
    body: Color,
}

impl<'a> Palette<'a> {
    fn of(style: &'a CardStyle) -> Self {
        let (graphic, colors) = match style {
            CardStyle::Emergency { graphic_id, color } => {
                let background = color.over(Color::BLACK);
                let (ink, graphic) = (background.readable_ink(), (graphic_id.as_str(), background));
                return Self { background, panel: None, badge: ink, graphic, headline: ink, body: ink };
            }
            CardStyle::Post(Tone::Announcement) => {
                ("megaphone", ["#0b1238", "#2a46d4", "#161f6b", "#ffffff", "#2440c4", "#ffffff", "#dfe6ff"])
            }
            CardStyle::Post(Tone::Alert) => {
                ("bell-ring", ["#f5b014", "#26211a", "#131110", "#f5b014", "#1a1612", "#ffc93d", "#ffffff"])
            }
            CardStyle::Post(Tone::Celebrate) => {
                ("party-popper", ["#26093f", "#5b1fb8", "#b3186d", "#fcd34d", "#4c1485", "#ffffff", "#fdeaf6"])
            }
            CardStyle::Post(Tone::Info) => {
                ("info", ["#0d6e72", "#ffffff", "#e6f4f3", "#0d6e72", "#ffffff", "#0b2f36", "#2c4f56"])
            }
        };
        let [background, from, to, badge, mark, headline, body] =
            colors.map(|css| css.parse::<Color>().expect("a palette holds CSS colours"));
        let panel = Some(json!({ "from": from, "to": to, "angle": 160 }));
        Self { background, panel, badge, graphic: (graphic, mark), headline, body }
    }
}

/// The scene of a card on a screen of this shape.
pub fn document(card: &Card, screen: Size, is_drill: bool) -> Document {
    let (sheet, palette) = (Sheet::for_screen(screen), Palette::of(&card.style));
    let (margin, is_emergency) = (sheet.margin(), palette.panel.is_none());
    let (label, rest) = overlay::drill_label(sheet);
    let panel = if is_drill { rest } else { sheet.size.rect() }.grown(-margin);
    let (side, end) = if sheet.is_bar() { (3.0 * margin, 1.5 * margin) } else { (1.9 * margin, 1.7 * margin) };
    let room = Rect::around(panel.center(), panel.w - 2.0 * side, panel.h - 2.0 * end);
    let layout = Layout::new(sheet, room, &card.headline, card.body.as_deref(), if is_emergency { 0.23 } else { 0.17 });

    let mut shape = json!({ "shape": "rect", "cornerRadius": margin });
    match palette.panel {
        Some(fill) => shape["fill"] = fill,
        None => (shape["stroke"], shape["strokeWidth"]) = (json!(palette.headline), json!((0.3 * margin).round())),
    }
    let mut widgets = vec![widget("panel", "shape", panel, shape)];
    if matches!(card.style, CardStyle::Post(Tone::Celebrate)) {
        widgets.extend(confetti(sheet, panel, &layout));
    }
    let text = |id, words: &Words, weight: u16, color: Color| {
        let Words { text, frame, font_size, line_height, .. } = words;
        let config = json!({
            "content": text, "fontSize": font_size, "fontWeight": weight, "lineHeight": line_height,
            "color": color, "align": layout.align,
        });
        widget(id, "text", *frame, config)
    };
    let graphic = json!({ "graphicId": palette.graphic.0, "color": palette.graphic.1, "strokeWidth": 2.1 });
    widgets.extend([
        widget("badge", "shape", layout.badge, json!({ "shape": "ellipse", "fill": palette.badge })),
        widget("graphic", "graphic", layout.badge.grown(-0.21 * layout.badge.w), graphic),
        text("headline", &layout.headline, if is_emergency { 800 } else { 700 }, palette.headline),
    ]);
    widgets
        .extend(layout.body.iter().map(|body| text("body", body, if is_emergency { 600 } else { 450 }, palette.body)));
    widgets.extend(label.into_iter().filter(|_| is_drill));

    let fade = json!({ "kind": if is_emergency { "none" } else { "fade" }, "durationMs": 400 });
    let document = json!({
        "canvas": { "width": sheet.size.width, "height": sheet.size.height, "backgroundColor": palette.background },
        "widgets": widgets,
        "transitions": { "in": fade, "out": fade },
    });
    serde_json::from_value(document).expect("a card is a valid document")
}

pub(super) fn widget(id: &str, widget_type: &str, frame: Rect, config: Value) -> Value {
    json!({ "id": id, "widgetType": widget_type, "frame": frame, "config": config })
}

/// Scattered over the panel, wherever it keeps clear of the words.
fn confetti(sheet: Sheet, panel: Rect, layout: &Layout) -> impl Iterator<Item = Value> {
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
        let is_clear = layout.parts().all(|part| part.grown(1.8 * size).intersection(frame).is_empty());
        let color = CONFETTI_COLORS[usize::from(index) % CONFETTI_COLORS.len()];
        let config = json!({ "shape": shape, "fill": color, "cornerRadius": 0.12 * length });
        let mut piece = widget(&format!("confetti-{index}"), "shape", frame, config);
        piece["rotation"] = (180.0 * spread(index, std::f64::consts::LN_2)).round().into();
        is_clear.then_some(piece)
    })
}
