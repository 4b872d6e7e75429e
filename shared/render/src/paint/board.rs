//! What tables, menus and news share: a title, readable sizes, a writing direction, and pages with their indicator.

mod paging;
mod phrase;

use placard_scene::{
    Color, Rect,
    widgets::{Align, Config, Look, Shape, ShapeKind},
};

pub(super) use self::{
    paging::{Block, share},
    phrase::{LEADING, Phrase},
};
use super::{
    Painted, Surface,
    parts::{self, Part},
    sheet::Sheet,
    ticker::is_right_to_left,
};

/// More pages than this are shown as a bar instead of as dots.
const MAX_DOTS: usize = 12;

/// A sheet with a title. Painters lay it out from left to right, and it mirrors that for text that runs the other way.
pub(super) struct Board<'a> {
    pub sheet: Sheet<'a>,
    surface: &'a Surface<'a>,
    /// A pixel of a canvas whose long side is 1920.
    pub unit: f32,
    /// The smallest size that reads from across a room.
    pub least: f32,
    /// The largest size that leaves the title the larger.
    pub largest: f32,
    /// The room that the title leaves.
    pub body: Rect,
    pub is_mirrored: bool,
    title: Option<Part>,
}

impl<'a> Board<'a> {
    /// Most of the letters of the title and of `texts` decide the direction.
    pub fn new(
        look: &'a Look,
        surface: &'a Surface<'a>,
        title: Option<&str>,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let sheet = Sheet::new(look, surface);
        let unit = surface.canvas.width.max(surface.canvas.height) as f32 / 1920.0;
        let lean = texts.into_iter().map(|text| lean(text.as_ref())).sum::<i32>() + title.map_or(0, lean);
        let (least, body, is_mirrored) = (24.0 * unit, sheet.room, lean > 0);
        let mut board = Self { sheet, surface, unit, least, largest: 64.0 * unit, body, is_mirrored, title: None };
        if let Some(title) = title.filter(|title| !title.trim().is_empty()) {
            board.place_title(title);
        }
        board
    }

    fn place_title(&mut self, title: &str) {
        let (room, phrase) = (self.body, self.phrase(title, 700, self.sheet.ink));
        let is_strip = room.w > 6.0 * room.h;
        let width = if is_strip { room.w / 4.0 } else { room.w };
        let wanted = if is_strip { room.h * 0.4 } else { (room.h * 0.1).min(room.w * 0.11) };
        let size = wanted.min(80.0 * self.unit).min(phrase.size_for(width)).max(30.0 * self.unit);
        let size = size.min(room.h / if is_strip { LEADING } else { 3.5 });
        let height = phrase.height(size, width, if room.h > 10.0 * size { 2 } else { 1 });
        let (frame, body) = if is_strip {
            let frame = Rect { w: phrase.width(size).min(width), y: room.center().1 - height / 2.0, h: height, ..room };
            (frame, Rect::from_edges(frame.right() + size, room.y, room.right(), room.bottom()))
        } else {
            (
                Rect { h: height, ..room },
                Rect::from_edges(room.x, room.y + height + size * 0.4, room.right(), room.bottom()),
            )
        };
        self.largest = (size * if is_strip { 1.0 } else { 0.75 }).clamp(self.least, self.largest);
        (self.title, self.body) = (Some(phrase.part(frame, size, Align::Left)), body);
    }

    pub fn phrase(&self, content: &str, font_weight: u16, color: Color) -> Phrase<'a> {
        Phrase::new(self.surface.fonts, self.sheet.text(content.trim(), 1.0), font_weight, color)
    }

    /// The size of what goes with text of `size`, such as a description.
    pub fn lesser(&self, size: f32) -> f32 {
        (size * 0.7).max(self.least).min(size)
    }

    /// The body without the page indicator's room.
    pub fn paged(&self) -> Rect {
        Rect { h: self.body.h - (self.body.h * 0.12).min(30.0 * self.unit), ..self.body }
    }

    /// Paints the background, the title, and the pages that `lay_out` gives. With none, it shows `empty_text` or an icon.
    pub fn show(
        &self,
        seconds: f32,
        (empty_text, icon): (Option<&str>, &str),
        lay_out: impl FnOnce() -> Vec<Vec<Part>>,
    ) -> Painted {
        self.sheet.under(|surface| {
            if surface.is_sketch || self.body.is_empty() {
                return Ok(Vec::new());
            }
            let mut pages = lay_out();
            if pages.is_empty() {
                pages.push(vec![self.nothing(empty_text, icon)]);
            }
            let count = pages.len();
            for (index, page) in pages.iter_mut().enumerate() {
                page.extend(self.indicator(index, count));
                page.iter_mut().for_each(|part| self.turn(part));
            }
            let mut title = self.title.clone();
            title.iter_mut().for_each(|part| self.turn(part));
            let mut layers = parts::paint(title.as_slice(), surface)?;
            layers.extend(parts::pages(pages, seconds, surface)?);
            Ok(layers)
        })
    }

    /// Where a frame lies in the board's direction.
    pub fn turned(&self, frame: Rect) -> Rect {
        if self.is_mirrored { Rect { x: self.surface.canvas_frame.w - frame.right(), ..frame } } else { frame }
    }

    pub fn turn(&self, part: &mut Part) {
        part.frame = self.turned(part.frame);
        if let Config::Text(text) = &mut part.config {
            text.align = self.turned_align(text.align);
        }
    }

    /// Given to a part, this stays at the named side in either direction.
    pub fn turned_align(&self, align: Align) -> Align {
        match align {
            Align::Left if self.is_mirrored => Align::Right,
            Align::Right if self.is_mirrored => Align::Left,
            other => other,
        }
    }

    fn nothing(&self, text: Option<&str>, icon: &str) -> Part {
        let body = self.body;
        let Some(text) = text else {
            let side = (body.w.min(body.h) * 0.6).min(120.0 * self.unit);
            return Part::graphic(Rect::around(body.center(), side, side), icon, self.sheet.faint);
        };
        let (phrase, size) = (self.phrase(text, 400, self.sheet.muted), (36.0 * self.unit).min(body.h / LEADING));
        let height = phrase.height(size, body.w, (body.h / (size * LEADING)) as usize);
        phrase.part(Rect::around(body.center(), body.w, height), size, Align::Center)
    }

    fn indicator(&self, index: usize, count: usize) -> Vec<Part> {
        let (body, Sheet { accent, faint, .. }) = (self.body, &self.sheet);
        let dot = ((body.h - self.paged().h) / 3.0).max(5.0 * self.unit).min(body.w / 24.0);
        let width = (count.min(MAX_DOTS) * 2 - 1) as f32 * dot;
        let track = Rect::new(body.center().0 - width / 2.0, body.bottom() - dot, width, dot);
        let mark = |frame: Rect, color: Color| Part::panel(frame, color, dot);
        match count {
            1 => Vec::new(),
            ..=MAX_DOTS => (0..count)
                .map(|at| (Rect { x: track.x + 2.0 * dot * at as f32, w: dot, ..track }, at == index))
                .map(|(frame, is_current)| mark(frame, if is_current { *accent } else { *faint }))
                .collect(),
            _ => {
                let x = track.x + (width - 2.0 * dot) * index as f32 / (count - 1) as f32;
                vec![mark(track, *faint), mark(Rect { x, w: 2.0 * dot, ..track }, *accent)]
            }
        }
    }
}

/// A level line through the middle of `frame`, as thick as that is high. Unlike a panel, it shows at any output size.
pub(super) fn rule(frame: Rect, color: Color) -> Part {
    let (stroke, stroke_width) = (Some(color), frame.h);
    let shape = Shape { shape: ShapeKind::Line, fill: None, stroke, stroke_width, corner_radius: 0.0 };
    Part { frame, config: Config::Shape(shape) }
}

/// The length of a text, which counts against if it runs from left to right.
fn lean(text: &str) -> i32 {
    text.chars().filter(|c| c.is_alphabetic()).count() as i32 * if is_right_to_left(text) { 1 } else { -1 }
}
