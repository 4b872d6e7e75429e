//! The look of `identify` and `toast`.

use placard_program::LayerContent;
use placard_render::Layer;
use placard_scene::{Color, Document, Rect, Size};
use serde_json::{Value, json};

use super::card::{ACCENT, BRIGHT, NIGHT, style};

/// Measures are in these parts of the screen's shorter side.
const UNITS: f32 = 1080.0;
const TOAST_LETTERS: f32 = 46.0;
const TOAST_LINE: f32 = TOAST_LETTERS * 1.3;
const TOAST_PADDING: f32 = 36.0;
/// The room for the dot before a toast's text.
const TOAST_INDENT: f32 = 44.0;
const TOAST_LINES: f32 = 6.0;
const BORDER: Color = Color([0xfb, 0xbf, 0x24, 0xff]);

/// A card over what plays.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// The display's name in the middle, and a border that can be seen across a hall.
    Identify(String),
    /// A short text near the bottom.
    Toast(String),
}

impl Notice {
    /// What it says.
    pub fn text(&self) -> &str {
        let (Self::Identify(text) | Self::Toast(text)) = self;
        text
    }

    /// The radius of a card's corners on a screen.
    pub fn radius(screen: Size) -> f32 {
        28.0 * unit(screen)
    }

    /// Where its card lies on a screen.
    pub fn area(&self, screen: Size) -> Rect {
        let (whole, unit) = (screen.rect(), unit(screen));
        let (w, h, y) = match self {
            Self::Identify(_) => ((whole.w * 0.86).min(1400.0 * unit), 440.0 * unit, (whole.h - 440.0 * unit) / 2.0),
            Self::Toast(text) => {
                let around = 2.0 * TOAST_PADDING + TOAST_INDENT;
                let (widths, room) = (text.lines().map(width), (whole.w / unit * 0.88).min(1500.0) - around);
                let lines: f32 = widths.clone().map(|width| (width / room).ceil().max(1.0)).sum();
                let w = widths.fold(TOAST_LETTERS, f32::max).min(room) + around;
                let h = lines.clamp(1.0, TOAST_LINES) * TOAST_LINE + 2.0 * TOAST_PADDING - 12.0;
                (w * unit, h * unit, whole.h - (h + 72.0) * unit)
            }
        };
        Rect::new(((whole.w - w) / 2.0).round(), y.round(), w.round().max(1.0), h.round().max(1.0))
    }

    /// What is drawn beneath its card.
    pub fn surround(&self, screen: Size) -> Vec<Layer> {
        let (Rect { w, h, .. }, card) = (screen.rect(), self.area(screen));
        // A rim sets the card off from a picture that is as dark.
        let rim = (2.0 * unit(screen)).ceil();
        let outline = Rect::around(card.center(), card.w + 2.0 * rim, card.h + 2.0 * rim);
        let outline = Layer::new(outline, LayerContent::Solid(Color([0x64, 0x74, 0x8b, 0xff])));
        let bar = (24.0 * unit(screen)).ceil();
        let bars = [[0.0, 0.0, w, bar], [0.0, h - bar, w, bar], [0.0, 0.0, bar, h], [w - bar, 0.0, bar, h]];
        let border = bars.map(|[x, y, w, h]| Layer::new(Rect::new(x, y, w, h), LayerContent::Solid(BORDER)));
        let border = border.into_iter().filter(|_| matches!(self, Self::Identify(_)));
        border.chain([Layer { radius: Self::radius(screen) + rim, ..outline }]).collect()
    }

    /// The scene of its card on a screen, which is as large as the card.
    pub(super) fn scene(&self, screen: Size) -> Document {
        let (card, unit) = (self.area(screen).size(), unit(screen));
        let Rect { w, h, .. } = card.rect();
        let widget =
            |kind: &str, frame: Rect, config: Value| json!({ "widgetType": kind, "frame": frame, "config": config });
        let text = |frame: Rect, content: &str, mut style: Value| {
            style["content"] = content.into();
            style["lineHeight"] = 1.3.into();
            widget("text", frame, style)
        };
        let letters = |size: f32| (size.round() as u32).max(1);
        let fill = json!({ "shape": "rect", "fill": { "from": "#1b2a4d", "to": NIGHT, "angle": 160 } });
        let mut widgets = vec![widget("shape", card.rect(), fill)];
        match self {
            Self::Identify(name) => {
                let across = |y: f32, high: f32| Rect::new(w * 0.05, h * y, w * 0.9, h * high);
                let mut heading = style(letters(32.0 * unit), 600, ACCENT, "center");
                heading["letterSpacing"] = (9.0 * unit).into();
                widgets.push(text(across(0.13, 0.14), "THIS SCREEN IS", heading));
                widgets.push(text(across(0.29, 0.58), name, style(letters(140.0 * unit), 700, BRIGHT, "center")));
            }
            Self::Toast(words) => {
                let (padding, indent, dot) = (TOAST_PADDING * unit, TOAST_INDENT * unit, 18.0 * unit);
                let mark = json!({ "shape": "rect", "fill": ACCENT, "cornerRadius": dot });
                widgets.push(widget("shape", Rect::new(padding, (h - dot) / 2.0, dot, dot), mark));
                let room = Rect::new(padding + indent, padding / 2.0, w - 2.0 * padding - indent, h - padding);
                widgets.push(text(room, words, style(letters(TOAST_LETTERS * unit), 500, BRIGHT, "center")));
            }
        }
        super::own_scene(card, NIGHT, widgets)
    }
}

fn unit(screen: Size) -> f32 {
    screen.width.min(screen.height) as f32 / UNITS
}

/// A generous guess at the width of a line of a toast. Text that needs more is made smaller.
fn width(line: &str) -> f32 {
    line.chars().map(|letter| if letter >= '\u{2600}' { 1.1 } else { 0.56 }).sum::<f32>() * TOAST_LETTERS
}
