//! Lays out dated rows: in columns, or side by side in a strip, with a count of those that do not fit.

use placard_scene::{Color, Rect, widgets::Align, words::Word};

use super::pen::{LINE, Pen, Style, dotted};
use crate::paint::parts::Part;

/// More rows than any frame shows.
pub(super) const MAX_ROWS: usize = 60;
/// The sizes that are tried, as multiples of the one that suits the frame.
const SCALES: [f32; 5] = [1.6, 1.35, 1.12, 0.95, 0.8];
// Widths, in em.
/// From this width a row's time has a column of its own.
const WIDE: f32 = 16.0;
/// From this width its detail stands beside its title.
const VERY_WIDE: f32 = 27.0;
const GUTTER: f32 = 1.2;
const INSET: f32 = 0.5;

pub(super) struct Row {
    /// Rows with the same heading stand under it.
    pub heading: String,
    pub icon: Option<&'static str>,
    /// When it is.
    pub lead: String,
    pub title: String,
    pub detail: String,
    /// What matters most of the detail, for where it shares a line with the lead.
    pub brief: String,
    pub is_marked: bool,
}

pub(super) struct List<'a> {
    pen: &'a Pen<'a>,
    title: Option<Part>,
    area: Rect,
    /// The sizes to try for a row's title, largest first.
    sizes: Vec<f32>,
    is_strip: bool,
}

/// One way to set the rows.
#[derive(Clone, Copy)]
struct Setting {
    em: f32,
    small: f32,
    /// The width of the leads' column, if they have one.
    lead: Option<f32>,
}

impl<'a> List<'a> {
    pub fn new(pen: &'a Pen<'a>, mut area: Rect, title: Option<&str>, font_size: Option<f32>) -> Self {
        let suited = ((area.w * area.h).sqrt() / 27.0).min(area.w / 19.0);
        let sized = |scale: f32| (suited * scale).max(pen.least * 1.2).round();
        let mut sizes = font_size.map_or_else(|| SCALES.map(sized).to_vec(), |size| vec![size]);
        sizes.dedup();
        let is_strip = area.h < sizes[sizes.len() - 1] * 7.5 && area.w > area.h * 2.0;
        if is_strip {
            sizes = vec![font_size.unwrap_or((area.h * 0.28).min(sized(2.2)).max(sized(0.0))).min(area.h / 2.5)];
        }
        let title = title.filter(|title| !title.trim().is_empty()).map(|title| {
            let style = Style::new(
                (sizes[0] * 1.12).max(sizes[sizes.len() - 1] * if is_strip { 1.0 } else { 1.35 }),
                700,
                pen.sheet.ink,
            );
            let mut frame = area;
            if is_strip {
                frame.w = pen.width(title, style).min(area.w / 4.0);
                area = Rect::from_edges(frame.right() + style.size, area.y, area.right(), area.bottom());
            } else {
                frame.h = (style.size * LINE).min(area.h / 3.0);
                area = Rect::from_edges(area.x, frame.bottom() + style.size * 0.35, area.right(), area.bottom());
                frame = inset(frame, sizes[sizes.len() / 2]);
            }
            pen.fit(frame, title, style)
        });
        Self { pen, title, area, sizes, is_strip }
    }

    /// The first of `rows`, and how many of them that is. With a `total`, it says how many more there are.
    pub fn lay_out(&self, rows: &[Row], total: Option<usize>) -> (Vec<Part>, usize) {
        let rows = &rows[..rows.len().min(MAX_ROWS)];
        let (mut parts, shown) = if self.is_strip { self.strip(rows, total) } else { self.best_columns(rows, total) };
        parts.extend(self.title.clone());
        (parts, shown)
    }

    /// An icon over a few calm words.
    pub fn empty(&self, icon: &str, words: &str) -> Vec<Part> {
        let (area, em, muted) = (self.area, self.sizes[self.sizes.len() / 2], self.pen.sheet.muted);
        let (x, y) = area.center();
        let side = (em * 2.6).min(area.h * 0.6).min(area.w * 0.6);
        let style = Style::new(em, 400, muted).aligned(Align::Center);
        let mut parts = Vec::from_iter(self.title.clone());
        if words.is_empty() {
            parts.push(Part::graphic(Rect::around((x, y), side, side), icon, muted));
        } else if area.h < em * 7.0 {
            parts.push(self.pen.fit(area, words, style));
        } else {
            let lines = if self.pen.width(words, style) > area.w { 2.6 } else { LINE };
            parts.push(Part::graphic(Rect::around((x, y - side * 0.6), side, side), icon, muted));
            parts.push(self.pen.write(Rect::new(area.x, y + em * 0.2, area.w, em * lines), words, style));
        }
        parts
    }

    /// The largest size, in the fewest columns, that shows every row. Failing that, whichever shows the most.
    fn best_columns(&self, rows: &[Row], total: Option<usize>) -> (Vec<Part>, usize) {
        let mut best = (0, self.sizes[0], 1);
        for &em in &self.sizes {
            for columns in 1..=((self.area.w / em + GUTTER) / (WIDE + GUTTER)).max(1.0) as usize {
                let shown = self.places(rows, em, columns, 0.0).1.len();
                if shown > best.0 {
                    best = (shown, em, columns);
                }
            }
        }
        let (shown, em, columns) = best;
        let note = Style::new(self.small(em), 500, self.pen.sheet.muted);
        let foot = if total.is_some_and(|total| total > shown) { note.size * LINE * 1.2 } else { 0.0 };
        let (setting, places) = self.places(rows, em, columns, foot);
        let mut parts = Vec::new();
        for (index, (row, &(heading, frame))) in rows.iter().zip(&places).enumerate() {
            let style = Style::new(setting.small * 1.05, 700, self.pen.sheet.accent);
            parts.extend(heading.map(|at| self.pen.fit(inset(at, em), &row.heading, style)));
            let follows_plain = index > 0 && places[index - 1].1.x == frame.x && !rows[index - 1].is_marked;
            if !row.is_marked && (follows_plain || heading.is_some()) {
                let rule = Rect { h: (em / 24.0).max(1.0).round(), ..inset(frame, em) };
                parts.push(Part::panel(rule, self.pen.sheet.faint, 0.0));
            }
            self.row(&mut parts, row, frame, setting);
        }
        if let Some(more) = self.more(total, places.len()) {
            let last = places.last().map_or(Rect { h: 0.0, ..self.area }, |(_, frame)| *frame);
            let frame = Rect { y: last.bottom(), h: foot, ..inset(last, em) };
            parts.push(self.pen.fit(frame.intersection(self.area), &more, note));
        }
        (parts, places.len())
    }

    /// The frame of each row that fits, and of the heading above it. The last column keeps `foot` free.
    fn places(&self, rows: &[Row], em: f32, columns: usize, foot: f32) -> (Setting, Vec<(Option<Rect>, Rect)>) {
        let area = self.area;
        let width = (area.w + em * GUTTER) / columns as f32 - em * GUTTER;
        let leads = rows.iter().map(|row| self.pen.width(&row.lead, self.lead_style(row, em)));
        let lead = leads.fold(0.0, f32::max) + em * 0.7;
        let setting =
            Setting { em, small: self.small(em), lead: (width >= em * WIDE).then_some(lead.min(width * 0.4)) };
        let (mut places, mut column, mut y) = (Vec::new(), 0, area.y);
        while let Some(row) = rows.get(places.len()).filter(|_| column < columns) {
            let (x, is_top) = (area.x + column as f32 * (width + em * GUTTER), y == area.y);
            let is_headed = !row.heading.is_empty() && (is_top || rows[places.len() - 1].heading != row.heading);
            let gap = if is_top { 0.0 } else { em * 0.45 };
            let heading = is_headed.then(|| Rect::new(x, y + gap, width, setting.small * 1.05 * LINE));
            let top = heading.map_or(y, |heading| heading.bottom() + em * 0.2);
            let (title, detail) = self.heights(row, self.text_width(row, width, setting), width, setting);
            let frame = Rect::new(x, top, width, title + detail + em * 0.55);
            if frame.bottom() <= area.bottom() - if column + 1 == columns { foot } else { 0.0 } {
                places.push((heading, frame));
                y = frame.bottom();
            } else {
                (column, y) = (column + 1, area.y);
            }
        }
        (setting, places)
    }

    /// What is left of a row's width for its title and detail.
    fn text_width(&self, row: &Row, width: f32, Setting { em, lead, .. }: Setting) -> f32 {
        width - em * INSET * 2.0 - lead.unwrap_or(0.0) - row.icon.map_or(0.0, |_| em * 1.7)
    }

    /// The heights of a row's title and of its small line, which has none where the two stand side by side.
    fn heights(&self, row: &Row, text_width: f32, width: f32, setting: Setting) -> (f32, f32) {
        let Setting { em, small, lead } = setting;
        let title = self.pen.width(&row.title, self.title_style(row, em));
        let detail = || self.pen.width(&row.detail, Style::new(small, 400, self.pen.sheet.muted));
        let is_beside = row.detail.is_empty() || (width >= em * VERY_WIDE && title + em + detail() <= text_width);
        (em * if title > text_width { 2.5 } else { 1.3 }, if lead.is_some() && is_beside { 0.0 } else { small * LINE })
    }

    fn row(&self, parts: &mut Vec<Part>, row: &Row, frame: Rect, setting: Setting) {
        let (pen, Setting { em, small, lead }) = (self.pen, setting);
        let Color([red, green, blue, _]) = pen.sheet.accent;
        if row.is_marked {
            let tint = Rect::around(frame.center(), frame.w, frame.h - em * 0.14);
            parts.push(Part::panel(tint, Color([red, green, blue, 30]), em * 0.3));
        }
        let width = self.text_width(row, frame.w, setting);
        let (title_h, detail_h) = self.heights(row, width, frame.w, setting);
        let title_h = if title_h + detail_h > frame.h { em * 1.3 } else { title_h };
        let (x, y) = (frame.right() - em * INSET - width, frame.center().1 - (title_h + detail_h) / 2.0);
        let icon = Rect::around((x - em * 1.1, frame.center().1), em * 1.2, em * 1.2);
        parts.extend(row.icon.map(|id| Part::graphic(icon, id, pen.sheet.accent)));
        let (title, muted) = (Rect::new(x, y, width, title_h), Style::new(small, 400, pen.sheet.muted));
        let Some(lead) = lead else {
            let heading = if self.is_strip && !row.is_marked { &*row.heading } else { "" };
            let style = if row.is_marked { self.lead_style(row, small) } else { muted };
            let line = dotted([heading, &row.lead, &row.brief]);
            let line = if pen.width(&line, style) > width { dotted([heading, &row.lead]) } else { line };
            parts.push(pen.write(Rect { h: detail_h, ..title }, &line, style));
            return parts.push(pen.write(title.translated(0.0, detail_h), &row.title, self.title_style(row, em)));
        };
        let lead_y = if row.icon.is_some() { frame.center().1 - em * 0.65 } else { y };
        let lead = Rect::new(frame.x + em * INSET, lead_y, lead - em * 0.5, em * 1.3);
        parts.push(pen.fit(lead, &row.lead, self.lead_style(row, em)));
        parts.push(pen.write(title, &row.title, self.title_style(row, em)));
        if detail_h > 0.0 {
            parts.push(pen.write(Rect { y: title.bottom(), h: detail_h, ..title }, &row.detail, muted));
        } else if !row.detail.is_empty() {
            parts.push(pen.write(title, &row.detail, muted.aligned(Align::Right)));
        }
    }

    fn strip(&self, rows: &[Row], total: Option<usize>) -> (Vec<Part>, usize) {
        let (area, em) = (self.area, self.sizes[0]);
        let setting = Setting { em, small: self.small(em), lead: None };
        let note = Style::new(setting.small, 500, self.pen.sheet.muted).aligned(Align::Right);
        let (mut parts, mut x, mut shown) = (Vec::new(), area.x, 0);
        for row in rows {
            let line = dotted([if row.is_marked { "" } else { &*row.heading }, &row.lead, &row.brief]);
            let text = self.pen.width(&row.title, self.title_style(row, em));
            let text = text.max(self.pen.width(&line, self.lead_style(row, setting.small))).min(em * 16.0);
            let wanted = text + 1.0 - self.text_width(row, 0.0, setting);
            let kept = self.more(total, shown + 1).map_or(0.0, |more| self.pen.width(&more, note) + em * INSET);
            let left = area.right() - kept - x;
            if wanted > left && (shown > 0 || left < em * 4.0) {
                break;
            }
            let height = area.h.min(em * 3.2);
            let frame = Rect::new(x, area.center().1 - height / 2.0, wanted.min(left), height);
            self.row(&mut parts, row, frame, setting);
            (x, shown) = (frame.right() + em * 0.4, shown + 1);
        }
        let rest = Rect::from_edges(x, area.y, area.right(), area.bottom());
        parts.extend(self.more(total, shown).map(|more| self.pen.write(rest, &more, note)));
        (parts, shown)
    }

    fn more(&self, total: Option<usize>, shown: usize) -> Option<String> {
        total
            .filter(|total| *total > shown)
            .map(|total| Word::AndMore.counting(self.pen.locale, (total - shown) as i64))
    }

    fn small(&self, em: f32) -> f32 {
        (em * 0.68).max(self.pen.least).min(em)
    }

    fn title_style(&self, row: &Row, em: f32) -> Style {
        Style::new(em, if row.is_marked { 700 } else { 500 }, self.pen.sheet.ink)
    }

    fn lead_style(&self, row: &Row, size: f32) -> Style {
        let sheet = self.pen.sheet;
        if row.is_marked { Style::new(size, 700, sheet.accent) } else { Style::new(size, 400, sheet.muted) }
    }
}

fn inset(frame: Rect, em: f32) -> Rect {
    Rect::from_edges(frame.x + em * INSET, frame.y, frame.right() - em * INSET, frame.bottom())
}
