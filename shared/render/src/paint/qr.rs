//! Paints the QR code widget.

use fast_qr::{ECL, QRBuilder, QRCode};
use placard_scene::{
    Rect, Size,
    widgets::{Align, Qr},
};

use super::{
    Painted, Surface, bitmap_layer,
    board::{Board, LEADING},
    parts::{self, Part},
};
use crate::{Bitmap, Layer};

/// The margin that scanners need on each side, in modules.
const QUIET_ZONE: usize = 4;

pub(super) fn paint(qr: &Qr, surface: &Surface<'_>) -> Painted {
    let board = Board::new(&qr.look, surface, None, &qr.caption);
    if qr.content.is_empty() {
        return board.show(1.0, (None, "qr-code"), Vec::new);
    }
    let code = encode(&qr.content).ok_or_else(|| qr.excess().unwrap_or_else(|| "its content makes no code".into()))?;
    let (tile, caption) = arrange(qr, &board);
    let span = (code.size + 2 * QUIET_ZONE) as f32;
    if tile.w < span {
        return Err(format!("its code needs a square of {span} pixels, and has one of {:.0}", tile.w));
    }
    board.sheet.under(|surface| {
        let radius = qr.look.corner_radius.min(tile.w / span * QUIET_ZONE as f32);
        let parts = [Part::panel(tile, qr.code_background_color, radius)].into_iter().chain(caption);
        let mut layers = parts::paint(&parts.collect::<Vec<_>>(), surface)?;
        layers.extend(modules(
            &code,
            qr,
            tile.scaled(surface.scale).translated(surface.frame.x, surface.frame.y),
            surface,
        ));
        Ok(layers)
    })
}

/// The modules across a code and its margins, if the content makes one.
pub(super) fn span(content: &str) -> Option<usize> {
    encode(content).map(|code| code.size + 2 * QUIET_ZONE)
}

fn encode(content: &str) -> Option<QRCode> {
    (content.len() <= Qr::MAX_BYTES).then(|| QRBuilder::new(content).ecl(ECL::M).build().ok())?
}

/// The code's square, and the caption beneath or beside it.
fn arrange(qr: &Qr, board: &Board<'_>) -> (Rect, Option<Part>) {
    let (room, caption) = (board.body, board.phrase(qr.caption.as_deref().unwrap_or_default(), 600, board.sheet.ink));
    let short = room.w.min(room.h);
    if caption.is_empty() {
        return (Rect::around(room.center(), short, short), None);
    }
    let (tile, mut words) = if room.w >= 2.0 * room.h {
        let width = room.w - short * 1.15;
        let size = (short * 0.16).min(caption.size_for(width * 2.0)).max(board.least * 1.5).min(short / LEADING);
        let height = caption.height(size, width, (short / (size * LEADING) + 0.01) as usize);
        let x = room.x + (width - caption.width(size)).max(0.0) / 2.0;
        let frame = Rect::new(x + short * 1.15, room.center().1 - height / 2.0, width.min(caption.width(size)), height);
        (Rect::new(x, room.y, short, short), caption.part(frame, size, Align::Left))
    } else {
        let size = (short * 0.075).min(caption.size_for(room.w * 1.6)).max(board.least).min(room.h / 5.0);
        let height = caption.height(size, room.w, if room.h > 9.0 * size { 3 } else { 1 });
        let side = room.w.min(room.h - height - size * 0.5);
        let y = room.center().1 - (side + size * 0.5 + height) / 2.0;
        let frame = Rect { y: y + side + size * 0.5, h: height, ..room };
        (Rect::new(room.center().0 - side / 2.0, y, side, side), caption.part(frame, size, Align::Center))
    };
    board.turn(&mut words);
    (board.turned(tile), Some(words))
}

/// The dark modules in the middle of `tile`, each a square of whole output pixels.
fn modules(code: &QRCode, qr: &Qr, tile: Rect, surface: &Surface<'_>) -> Option<Layer> {
    let exact = tile.w / (code.size + 2 * QUIET_ZONE) as f32;
    let (ink, pitch) = (qr.code_color.premultiplied(), (exact as usize).max(1));
    let draw = |left: usize, top: usize, size: Size| {
        let rows = (top..top + size.height as usize).map(|y| &code[y / pitch]);
        let cells = rows.flat_map(|row| (left..left + size.width as usize).map(move |x| row[x / pitch].value()));
        Bitmap::new(size, cells.map(|is_dark| if is_dark { ink } else { [0; 4] }).collect())
    };
    // A thumbnail has less than a pixel for each module, and only hints at them.
    let side = (code.size as f32 * exact.min(pitch as f32)).round().max(1.0);
    let whole = Rect::new((tile.center().0 - side / 2.0).round(), (tile.center().1 - side / 2.0).round(), side, side);
    let part = surface.in_view(whole)?;
    Some(if exact < 1.0 {
        bitmap_layer(whole, draw(0, 0, Size::new(code.size as u32, code.size as u32)).resized(whole.size()))
    } else {
        bitmap_layer(part, draw((part.x - whole.x) as usize, (part.y - whole.y) as usize, part.size()))
    })
}
