//! Paints the web widget: a snapshot, still or scrolling, or a card for a page that only its screen can load.

use placard_media::Media;
use placard_program::{LayerContent, LivePage, Motion};
use placard_scene::{
    Color, MediaKind, Rect,
    widgets::{Text, Web},
};

use super::{
    Painted, Surface, bitmap_layer,
    fit::{Fitting, at_most},
    grouped,
    parts::{self, Part},
    rounded,
};
use crate::Layer;

/// A long snapshot is cut into tiles of this many of its own rows, which any GPU and TV can hold.
const TILE_ROWS: usize = 1024;
const CARD: Color = Color([30, 41, 59, 255]);
const CARD_INK: Color = Color([203, 213, 225, 255]);

pub(super) fn paint(web: &Web, surface: &Surface<'_>) -> Painted {
    let media = surface.pictures.media(&web.media_id, MediaKind::Web)?;
    let (link, frame) = (media.link.clone().unwrap_or_default(), surface.frame);
    let Some(area) = surface.in_view(frame) else { return Ok(Vec::new()) };
    let (layer, outline) = match link.live.filter(|_| media.bytes.is_empty()) {
        Some(page) => (Some(grouped(live(page, surface)?, area)), frame),
        None => {
            let page = surface.pictures.size(media)?;
            match link.scroll_ms.filter(|_| (page.h * frame.w / page.w).round() > frame.h) {
                Some(period_ms) => (Some(scrolling(media, page, period_ms, area, surface)?), frame),
                None => {
                    let fitting = Fitting::new(page, web.fit.or(media.fit).unwrap_or_default(), surface);
                    (fitting.still(&|part, size| surface.pictures.scaled(media, part, size))?, fitting.outline)
                }
            }
        }
    };
    Ok(layer.map(|layer| rounded(layer, outline, web.corner_radius * surface.scale)).into_iter().collect())
}

/// A card that names the page, under the layer in which a browser shows it.
fn live(page: LivePage, surface: &Surface<'_>) -> Painted {
    let whole = Rect { x: 0.0, y: 0.0, ..surface.canvas_frame };
    let ((x, y), side) = (whole.center(), whole.w.min(whole.h) / 5.0);
    let mut card = vec![
        Part::panel(whole, CARD, 0.0),
        Part::graphic(Rect::around((x, y - side / 4.0), side, side), "globe", CARD_INK),
    ];
    if side >= 100.0 {
        let name = Text { color: Some(CARD_INK), font_size: Some(side / 4.0), ..Text::plain(page.view.host()) };
        card.push(Part::text(Rect::around((x, y + side * 0.6), whole.w * 0.9, side / 2.0), name));
    }
    let mut layers = parts::paint(&card, surface)?;
    layers.push(Layer::new(surface.frame, LayerContent::Page(page)));
    Ok(layers)
}

/// The page at the frame's width, passing upwards through `area`. Its top follows its end, so that it never jumps.
fn scrolling(media: &Media, page: Rect, period_ms: u64, area: Rect, surface: &Surface<'_>) -> Result<Layer, String> {
    let (frame, zoom) = (surface.frame, surface.frame.w / page.w);
    let (placed, mut tiles) = (|row: f32| frame.y + (row * zoom).round(), Vec::new());
    for top in (0..page.h as usize).step_by(TILE_ROWS).map(|top| top as f32) {
        let bottom = (top + TILE_ROWS as f32).min(page.h);
        let rect = Rect::from_edges(area.x, placed(top), area.right(), placed(bottom));
        let part = Rect::new((area.x - frame.x) / zoom, top, area.w / zoom, bottom - top);
        if !rect.is_empty() {
            tiles.push(bitmap_layer(rect, surface.pictures.scaled(media, part, at_most(part, rect))?));
        }
    }
    let length = placed(page.h) - frame.y;
    let again = tiles.iter().filter(|tile| tile.rect.y < area.bottom());
    let again: Vec<_> = again.map(|tile| Layer { rect: tile.rect.translated(0.0, length), ..tile.clone() }).collect();
    let strip = grouped([tiles, again].concat(), Rect::new(area.x, frame.y, area.w, length + frame.h));
    Ok(grouped(vec![Layer { motion: Some(Motion::Scroll { dx: 0.0, dy: -length, period_ms }), ..strip }], area))
}
