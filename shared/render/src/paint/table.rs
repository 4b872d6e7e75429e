//! Paints the table widget.

pub(super) mod writing;

use std::ops::Range;

use placard_scene::{
    Color, Rect,
    widgets::{Align, Cell, Column, Lines, Table},
};

use super::{
    Painted, Surface,
    board::{Block, Board, LEADING, Phrase, rule, share},
    parts::Part,
};

/// Between columns, in em.
const GUTTER: f32 = 1.0;
/// Above and beneath a row's text together, in em.
const PADDING: f32 = 0.6;
/// Text columns wrap at about this width before the text gets smaller, in em.
const ROOMY: f32 = 13.0;
/// And at this before it gets too small to read.
const NARROW: f32 = 4.5;

/// A column, measured.
struct Strip<'a> {
    heading: Phrase<'a>,
    cells: Vec<Phrase<'a>>,
    align: Align,
    /// Its width if nothing wraps, in em.
    em: f32,
    /// The width of its widest number, which is never cut.
    firm_em: f32,
}

/// A table at one size.
struct Grid<'a> {
    board: &'a Board<'a>,
    lines: Lines,
    strips: Vec<Strip<'a>>,
    is_list: bool,
    size: f32,
    /// Each column's left edge and width.
    spans: Vec<(f32, f32)>,
    header: f32,
}

pub(super) fn paint(table: &Table, surface: &Surface<'_>) -> Painted {
    let rows = table.shown();
    let texts = rows.iter().flatten().filter_map(|cell| if let Cell::Text(text) = cell { Some(text) } else { None });
    let board = Board::new(&table.look, surface, table.title.as_deref(), texts);
    board.show(table.seconds_per_page, (table.empty_text.as_deref(), "list"), || {
        if rows.is_empty() { Vec::new() } else { Grid::new(table, &rows, &board, surface).pages() }
    })
}

fn strip<'a>(board: &Board<'a>, column: &Column, heading: &str, cells: &[&Cell], surface: &Surface<'_>) -> Strip<'a> {
    let is_number = |cell: &Cell| matches!(cell, Cell::Number(_));
    let (numbers, filled) = (cells.iter().filter(|it| is_number(it)), cells.iter().filter(|it| !it.is_empty()));
    let usual = if 2 * numbers.count() > filled.count() { Align::Right } else { Align::Start };
    let align = match column.align.unwrap_or(usual) {
        Align::Start | Align::Justify => Align::Left,
        Align::End => Align::Right,
        side => board.turned_align(side),
    };
    let texts = writing::written(cells, column, surface.occasion);
    let phrases: Vec<_> = texts.iter().map(|text| board.phrase(text, 400, board.sheet.ink)).collect();
    let heading = board.phrase(heading, 600, board.sheet.accent);
    let firm = phrases.iter().zip(cells).filter(|(_, cell)| is_number(cell));
    let firm_em = firm.map(|(phrase, _)| phrase.em).fold(0.0, f32::max);
    let em = phrases.iter().map(|phrase| phrase.em).fold(heading.em.max(1.0), f32::max);
    Strip { heading, cells: phrases, align, em, firm_em }
}

impl Strip<'_> {
    fn em_within(&self, most: f32) -> f32 {
        self.em.min(most).max(self.firm_em)
    }
}

impl<'a> Grid<'a> {
    fn new(table: &Table, rows: &[Vec<Cell>], board: &'a Board<'a>, surface: &Surface<'_>) -> Self {
        let (count, unnamed, body) = (rows[0].len(), Column::default(), board.body);
        // A strip has no room for a header that nobody asked for.
        let has_header =
            !table.columns.is_empty() && table.show_header.unwrap_or(count > 1 && body.h > 4.0 * board.least);
        let strips = (0..count).map(|index| {
            let column = table.columns.get(index).unwrap_or(&unnamed);
            let heading = if has_header { column.heading.as_ref().unwrap_or(&column.name) } else { "" };
            strip(board, column, heading, &rows.iter().map(|row| &row[index]).collect::<Vec<_>>(), surface)
        });
        let strips: Vec<_> = strips.collect();
        let is_list = count == 1 && !has_header && strips[0].align == Align::Left;
        let inset = if table.lines == Lines::Stripes { 0.5 } else { 0.0 };
        let indent = if is_list { 0.85 } else { 0.0 };
        let em_within = |most: f32| {
            let columns: f32 = strips.iter().map(|strip| strip.em_within(most)).sum();
            columns + GUTTER * (count - 1) as f32 + 2.0 * inset + indent
        };
        let size_for = |rows: usize| body.h / ((rows + usize::from(has_header)) as f32 * (LEADING + PADDING));
        let comfortable = (32.0 * board.unit).min(board.largest);
        // Somewhat smaller text is better than a second page.
        let by_height = Some(size_for(rows.len())).filter(|size| *size >= 26.0 * board.unit).unwrap_or(comfortable);
        let unwrapped = body.w / em_within(f32::INFINITY);
        let by_width = unwrapped.max((body.w / em_within(ROOMY)).min(comfortable)).max(board.least);
        let suited = by_height.min(by_width).min(board.largest).min((size_for(1) * 0.88).max(board.least));
        let size = table.font_size.unwrap_or(suited).min(body.w / em_within(NARROW)).min(size_for(1) * 1.2);

        let (mut most, mut too_much) = (NARROW, 1000.0);
        for _ in 0..24 {
            let middle = f32::midpoint(most, too_much);
            *(if em_within(middle) * size <= body.w + 0.005 { &mut most } else { &mut too_much }) = middle;
        }
        let spare = (body.w - em_within(most) * size).max(0.0);
        // Text that ends a table lies nearer to its neighbours if it takes a share of the spare room too.
        let is_open = count == 1 || strips[count - 1].align == Align::Left;
        let spread = spare / (count - usize::from(!is_open)) as f32;
        let mut x = body.x + (inset + indent) * size;
        let spans = strips.iter().map(|strip| {
            let (left, width) = (x, strip.em_within(most) * size);
            x += width + GUTTER * size + spread;
            (left, if count == 1 { width + spread } else { width })
        });
        let spans: Vec<_> = spans.collect();
        let most_lines = if body.h > 8.0 * size { 2 } else { 1 };
        let headings =
            strips.iter().zip(&spans).map(|(it, span)| it.heading.height(board.lesser(size), span.1, most_lines));
        let header = if has_header { headings.fold(0.0, f32::max) + PADDING * board.lesser(size) } else { 0.0 };
        Self { board, lines: table.lines, strips, is_list, size, spans, header }
    }

    fn pages(&self) -> Vec<Vec<Part>> {
        let (size, whole) = (self.size, self.board.body.h - self.header);
        let paged = self.board.paged().h - self.header;
        let most = (((paged / size - PADDING) / LEADING) as usize).clamp(1, if self.is_list { 6 } else { 3 });
        let row = |index: usize| {
            let heights =
                self.strips.iter().zip(&self.spans).map(|(it, span)| it.cells[index].height(size, span.1, most));
            Block::plain(heights.fold(size * LEADING, f32::max) + PADDING * size)
        };
        let rows: Vec<_> = (0..self.strips[0].cells.len()).map(row).collect();
        let room = if Block::stacked(&rows) <= whole + 0.01 || rows.len() == 1 { whole } else { paged };
        let runs = share(&rows, room, 1);
        let spare = runs.iter().map(|run| (room - Block::stacked(&rows[run.clone()])) / run.len() as f32);
        let stretch = spare.fold(0.7 * size, f32::min).max(-PADDING * size);
        runs.into_iter().map(|run| self.page(run, &rows, stretch)).collect()
    }

    fn page(&self, run: Range<usize>, rows: &[Block], stretch: f32) -> Vec<Part> {
        let (Board { sheet, body, unit, .. }, size) = (self.board, self.size);
        let rule = |y: f32, color: Color| rule(Rect { y: y - unit, h: 2.0 * unit, ..*body }, color);
        let (mut parts, mut y) = (Vec::new(), body.y + self.header);
        if self.header > 0.0 {
            let small = self.board.lesser(size);
            for (strip, &(x, w)) in self.strips.iter().zip(&self.spans) {
                let frame = Rect::new(x, body.y + small * PADDING / 4.0, w, self.header - PADDING * small);
                parts.push(strip.heading.part(frame, small, strip.align));
            }
            parts.extend((self.lines == Lines::Rules).then(|| rule(y, sheet.accent)));
        }
        for (place, index) in run.enumerate() {
            let band = Rect { y, h: rows[index].height + stretch, ..*body };
            match self.lines {
                Lines::Rules if place > 0 => parts.push(rule(y, sheet.faint)),
                Lines::Stripes if place % 2 == 0 => {
                    let Color([red, green, blue, alpha]) = sheet.faint;
                    parts.push(Part::panel(band, Color([red, green, blue, alpha / 2]), size * 0.2));
                }
                _ => {}
            }
            let h = rows[index].height - PADDING * size;
            let top = band.center().1 - h / 2.0;
            if self.is_list {
                let bullet =
                    Rect::around((self.spans[0].0 - 0.7 * size, top + size * LEADING / 2.0), 0.3 * size, 0.3 * size);
                parts.push(Part::panel(bullet, sheet.accent, size));
            }
            for (strip, &(x, w)) in self.strips.iter().zip(&self.spans) {
                parts.push(strip.cells[index].part(Rect::new(x, top, w, h), size, strip.align));
            }
            y = band.bottom();
        }
        parts
    }
}
