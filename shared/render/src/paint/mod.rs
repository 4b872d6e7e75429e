//! The painters: one for each widget type, from its config to upright layers.

mod blur;
mod board;
pub(crate) mod captions;
mod clock;
mod countdown;
mod date;
mod days;
mod dial;
mod document;
mod fit;
mod gradient;
mod graphic;
mod image;
mod menu;
mod metric;
mod news;
mod noting;
pub(crate) mod now;
mod parts;
mod qr;
mod shape;
pub(crate) mod sheet;
mod table;
mod text;
mod ticker;
mod video;
mod web;
mod wheels;
mod zone;

use std::{cell::Cell, rc::Rc};

use placard_program::{LayerContent, Validity, earlier};
use placard_scene::{Color, Document, Locale, Rect, Size, Zone, widgets::Config};

use crate::{Art, Fonts, Layer, checks::Notebook, pictures::Pictures};

/// A widget's layers in output pixels, or why it cannot be shown.
pub(crate) type Painted = Result<Vec<Layer>, String>;

/// When and where a scene is composed for.
#[derive(Clone)]
pub(crate) struct Occasion {
    pub now_ms: i64,
    pub zone: Zone,
    pub locale: Locale,
    pub validity: Cell<Option<Validity>>,
    /// Where painters tell the design checks what they laid out, if anyone asks.
    pub notes: Option<Rc<Notebook>>,
}

/// What a painter needs besides its config.
#[derive(Clone, Copy)]
pub(crate) struct Surface<'a> {
    /// The widget's frame, in whole output pixels.
    pub frame: Rect,
    /// The frame in canvas pixels. Text is laid out in these, so that it wraps alike at every output size.
    pub canvas_frame: Rect,
    pub canvas: Size,
    /// Output pixels per canvas pixel.
    pub scale: f32,
    /// The whole output pixels that can come into view. Nothing outside needs painting.
    pub view: Rect,
    /// The part of the frame that is on the screen.
    pub on_screen: Option<Rect>,
    /// The mean colour beneath the frame, where `looks_behind` asks for it.
    pub behind: Color,
    pub fonts: &'a Fonts,
    pub pictures: &'a Pictures<'a>,
    pub occasion: &'a Occasion,
    /// Whether this is the tiny sketch that `behind` comes from, which leaves out letters and icons.
    pub is_sketch: bool,
}

/// A widget of the scene itself. In one that an app lays out, braces are only text.
pub(crate) fn placed(config: &Config, surface: &Surface<'_>) -> Painted {
    match config {
        Config::Text(text) if let Some(tick) = placard_scene::bindings::Tick::of(&text.content) => {
            now::paint(text, tick, surface)
        }
        other => widget(other, surface),
    }
}

pub(crate) fn widget(config: &Config, surface: &Surface<'_>) -> Painted {
    let is_line = matches!(config, Config::Shape(shape) if shape.shape == placard_scene::widgets::ShapeKind::Line);
    if surface.canvas_frame.is_empty() && !is_line {
        return Ok(Vec::new());
    }
    let is_media = matches!(config, Config::Image(_) | Config::Video(_) | Config::Document(_));
    if is_media && surface.notes().is_some_and(|notes| notes.is_all_that_counts) {
        return Ok(Vec::new());
    }
    match config {
        Config::Text(text) => text::paint(text, surface),
        Config::Image(image) => image::paint(image, surface),
        Config::Video(video) => video::paint(video, surface),
        Config::Document(document) => document::paint(document, surface),
        Config::Playlist(playlist) => Ok(zone::paint(playlist, surface).into_iter().collect()),
        Config::Web(web) => web::paint(web, surface),
        Config::Shape(shape) => Ok(shape::paint(shape, surface).into_iter().collect()),
        Config::Graphic(graphic) => graphic::paint(graphic, surface),
        Config::Clock(clock) => clock::paint(clock, surface),
        Config::Countdown(countdown) => countdown::paint(countdown, surface),
        Config::Ticker(ticker) => ticker::paint(ticker, surface),
        Config::Date(date) => date::paint(date, surface),
        Config::Table(table) => table::paint(table, surface),
        Config::Menu(menu) => menu::paint(menu, surface),
        Config::News(news) => news::paint(news, surface),
        Config::Metric(metric) => metric::paint(metric, surface),
        Config::Qr(qr) => qr::paint(qr, surface),
        Config::Agenda(agenda) => days::agenda::paint(agenda, surface),
        Config::Room(room) => days::room::paint(room, surface),
        Config::Weather(weather) => days::weather::paint(weather, surface),
        Config::Celebrations(celebrations) => days::celebrations::paint(celebrations, surface),
    }
}

/// Whether a widget takes its colour from what lies behind it.
pub(crate) fn looks_behind(config: &Config) -> bool {
    match config {
        Config::Text(text) => text.color.is_none(),
        Config::Shape(shape) => shape.fill.is_none() && shape.stroke.is_none(),
        Config::Graphic(graphic) => graphic.color.is_none(),
        other => other.look().is_some_and(|look| !look.background_color.is_some_and(Color::is_opaque)),
    }
}

impl Occasion {
    pub fn of(document: &Document, now_ms: i64) -> Self {
        let (zone, locale) = (document.time_zone.clone(), document.locale.clone().unwrap_or_default());
        Self { now_ms, zone: zone.unwrap_or(Zone::UTC), locale, validity: Cell::default(), notes: None }
    }

    /// Notes that the scene depends on the time, and is to be composed again by `renew_ms`, if ever.
    fn tells_time(&self, renew_ms: Option<i64>) {
        let renew_ms = earlier(self.validity.get().and_then(|validity| validity.renew_ms), renew_ms);
        self.validity.set(Some(Validity { made_ms: self.now_ms, renew_ms }));
    }
}

impl Surface<'_> {
    /// The part of `rect` that can come into view, if any.
    fn in_view(&self, rect: Rect) -> Option<Rect> {
        Some(rect.intersection(self.view)).filter(|part| !part.is_empty())
    }
}

fn bitmap_layer(rect: Rect, bitmap: impl Into<Art>) -> Layer {
    Layer::new(rect, LayerContent::Bitmap(bitmap.into()))
}

/// Rounds the corners of `whole`, of which `part` may show only a piece.
fn rounded(part: Layer, whole: Rect, radius: f32) -> Layer {
    let radius = radius.min(whole.w.min(whole.h) / 2.0);
    if radius == 0.0 || part.rect == whole {
        return Layer { radius, ..part };
    }
    Layer { radius, ..grouped(vec![part], whole) }
}

/// Layers as one, clipped to `area`.
pub(crate) fn grouped(mut layers: Vec<Layer>, area: Rect) -> Layer {
    layers.iter_mut().for_each(|layer| layer.rect = layer.rect.translated(-area.x, -area.y));
    Layer::new(area, LayerContent::Group(layers))
}
