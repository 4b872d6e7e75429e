//! What an emergency lays over its own content: the label of a drill, and a message that the content cannot know.

use placard_scene::{Color, Document, Rect};
use serde_json::{Value, json};

use super::{
    layout::{Role, Sheet, Words},
    measure::Measured,
    painting::widget,
};
use crate::{
    content::{self, Body, Card, CardStyle},
    db::Tx,
    error::Result,
    programs::claims::Claim,
};

/// The most of a scene's height that a message covers.
const MESSAGE_SHARE: f32 = 0.36;

#[derive(Clone, Default)]
pub struct Overlay {
    pub is_drill: bool,
    message: Option<(String, Color)>,
}

impl Overlay {
    /// What goes over an emergency's claim, and the variant by which that is told from the plain content.
    pub fn of(tx: Tx, claim: &Claim) -> Result<Option<(Self, String)>> {
        let card_id = super::id_for(&claim.owner_id);
        let is_covered = !claim.is_reserve && claim.content_id.as_ref() != Some(&card_id);
        let card = if is_covered { content::published(tx, &card_id)? } else { None };
        let message = match card.map(|card| card.body) {
            Some(Body::Card(Card { is_news: true, body, style: CardStyle::Emergency { color, .. }, .. })) => {
                body.zip(Some(color.over(Color::BLACK)))
            }
            _ => None,
        };
        let variant = if message.is_some() { Some(&*claim.owner_id) } else { claim.is_drill.then_some("drill") };
        Ok(variant.map(|variant| (Self { is_drill: claim.is_drill, message }, variant.to_owned())))
    }

    pub fn lay_over(&self, document: &mut Document) {
        if !self.is_drill && self.message.is_none() {
            return;
        }
        let sheet = Sheet::of(document.canvas.size());
        let (label, rest) = drill_label(sheet);
        let area = if self.is_drill { rest } else { sheet.size.rect() };
        let message = self.message.as_ref().map(|(text, color)| band(sheet, area, text, *color));
        for mut widget in message.into_iter().flatten().chain(label.into_iter().filter(|_| self.is_drill)) {
            // Among equals, the later lies on top.
            widget["zIndex"] = document.widgets.iter().map(|widget| widget.z_index).max().unwrap_or(0).into();
            document.widgets.push(serde_json::from_value(widget).expect("an overlay is a valid widget"));
        }
    }
}

/// A drill's label, along the top or at the end of a bar, and the part of the canvas that it leaves free.
pub(super) fn drill_label(sheet: Sheet) -> ([Value; 2], Rect) {
    let (whole, margin) = (sheet.size.rect(), sheet.margin());
    let inside = whole.grown(-margin);
    let (frame, rest, words) = if sheet.is_bar() {
        let w = (0.62 * sheet.unit).min(0.25 * inside.w);
        (Rect { x: inside.right() - w, w, ..inside }, Rect { w: whole.w - w - margin, ..whole }, "THIS IS\nA DRILL")
    } else {
        let h = 0.13 * sheet.unit;
        (Rect { h, ..inside }, Rect { y: h + margin, h: whole.h - h - margin, ..whole }, "THIS IS A DRILL")
    };
    // Its outline sets it off from black, and its fill from all else.
    let plate = json!({
        "shape": "rect", "fill": "#111111", "stroke": "#ffe600", "strokeWidth": 0.3 * margin, "cornerRadius": margin,
    });
    let (share, ems) = if sheet.is_bar() { (0.125, 4.5) } else { (0.08, 9.0) };
    let font_size = (share * sheet.unit).round().min(((frame.w - 2.0 * margin) / ems).floor()).max(1.0);
    let text = json!({
        "content": words, "fontSize": font_size, "fontWeight": 800, "letterSpacing": 0.05 * font_size,
        "lineHeight": 1.1, "color": "#ffe600",
    });
    let text_frame = Rect::around(frame.center(), frame.w - 2.0 * margin, frame.h - 0.6 * margin);
    ([widget("drill-plate", "shape", frame, plate), widget("drill-label", "text", text_frame, text)], rest)
}

/// A message along the bottom of `area`.
fn band(sheet: Sheet, area: Rect, message: &str, color: Color) -> [Value; 2] {
    let padding = sheet.margin();
    let room = area.w - 2.0 * padding;
    let words =
        Words::set(&Measured::new(message, 1.05, room / (0.045 * sheet.unit)), Role::Body, 0.07 * sheet.unit, room);
    let h = (words.frame.h + 2.0 * padding).min(MESSAGE_SHARE * area.h);
    let plate = Rect { y: area.bottom() - h, h, ..area };
    let text = json!({
        "content": words.text, "fontSize": words.font_size, "fontWeight": 700, "lineHeight": words.line_height,
        "color": color.readable_ink(),
    });
    [
        widget("message-plate", "shape", plate, json!({ "shape": "rect", "fill": color })),
        widget("message", "text", Rect::around(plate.center(), words.frame.w, h - 2.0 * padding), text),
    ]
}
