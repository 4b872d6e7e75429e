//! Paints the key figure.

mod chart;

use placard_scene::{
    Color, Rect,
    widgets::{Align, Cell, Change, Chart, Good, Metric},
};

use super::{
    Occasion, Painted, Surface,
    board::{Board, LEADING, Phrase},
    parts::{self, Part},
    table::writing::{decimals_of, signed},
};

/// For light and for dark paper.
const GREENS: [Color; 2] = [Color([21, 128, 61, 255]), Color([74, 222, 128, 255])];
const REDS: [Color; 2] = [Color([185, 28, 28, 255]), Color([252, 130, 130, 255])];
/// The unit's size, as a share of the figure's.
const UNIT_SHARE: f32 = 0.45;
/// The room that the change's arrow takes, in em.
const ARROW: f32 = 1.4;

/// A key figure's words, measured.
struct Figure<'a> {
    board: &'a Board<'a>,
    label: Phrase<'a>,
    value: Phrase<'a>,
    unit: Phrase<'a>,
    /// The arrow, its colour and the amount.
    change: Option<(&'static str, Color, Phrase<'a>)>,
    change_label: Phrase<'a>,
}

pub(super) fn paint(metric: &Metric, surface: &Surface<'_>) -> Painted {
    let board = Board::new(&metric.look, surface, None, metric.label.iter().chain(&metric.change_label));
    board.sheet.under(|surface| {
        if surface.is_sketch || board.body.is_empty() {
            return Ok(Vec::new());
        }
        let series: Vec<_> = metric.series.iter().map(Cell::number).collect();
        let has_chart = metric.chart != Chart::None && series.iter().flatten().count() > 1;
        let (mut parts, chart) = Figure::new(metric, &board, surface.occasion).lay_out(has_chart);
        parts.iter_mut().for_each(|part| board.turn(part));
        let mut layers = parts::paint(&parts, surface)?;
        layers
            .extend(chart.and_then(|frame| chart::paint(&series, metric.chart, board.turned(frame), &board, surface)));
        Ok(layers)
    })
}

impl<'a> Figure<'a> {
    fn new(metric: &Metric, board: &'a Board<'a>, occasion: &Occasion) -> Self {
        let (sheet, (value, previous)) = (&board.sheet, metric.figures());
        let decimals = |number| metric.decimals.unwrap_or_else(|| decimals_of(number, 2));
        let write = |number: f64| signed(number, decimals(number), &metric.prefix, occasion);
        let number = value.as_ref().and_then(Cell::number);
        let written = number.map(write).or(value.as_ref().map(Cell::plain));
        let compared =
            number.zip(previous).filter(|(now, before)| metric.change != Change::None && (now - before).is_finite());
        let change = compared.map(|(now, before)| {
            let (difference, percent) = (now - before, (now - before).abs() / before.abs() * 100.0);
            let amount = match metric.change {
                Change::Percent if percent < 1e5 => {
                    format!("{}%", signed(percent, decimals_of(percent, 1), "", occasion))
                }
                _ => write(difference.abs()),
            };
            let (arrow, sign) = match difference {
                0.0 => ("arrow-right", ""),
                0.0.. => ("arrow-up", "+"),
                _ => ("arrow-down", "−"),
            };
            let shades = if (difference > 0.0) == (metric.good == Good::Up) { GREENS } else { REDS };
            let shade = shades[usize::from(sheet.paper.readable_ink() == Color::WHITE)];
            let shade = Some(shade).filter(|shade| shade.contrast(sheet.paper) >= 3.5);
            let color = shade.filter(|_| difference != 0.0 && metric.good != Good::Neither).unwrap_or(sheet.ink);
            (arrow, color, board.phrase(&format!("\u{200e}{sign}{amount}"), 600, color))
        });
        Self {
            board,
            label: board.phrase(metric.label.as_deref().unwrap_or_default(), 500, sheet.muted),
            value: written.map_or_else(|| board.phrase("–", 400, sheet.muted), |it| board.phrase(&it, 700, sheet.ink)),
            unit: board.phrase(if number.is_some() { &metric.unit } else { "" }, 600, sheet.muted),
            change_label: board.phrase(metric.change_label.as_deref().unwrap_or_default(), 400, sheet.muted),
            change,
        }
    }

    /// The words, and the chart's frame if there is room for one.
    fn lay_out(&self, has_chart: bool) -> (Vec<Part>, Option<Rect>) {
        let (room, least) = (self.board.body, self.board.least);
        let mut parts = Vec::new();
        if room.w > 6.0 * room.h && room.h < 7.0 * least {
            let end = self.in_a_row(room, &mut parts);
            let chart = Rect::from_edges(end, room.y, room.right(), room.bottom());
            return (parts, Some(chart).filter(|chart| has_chart && chart.w > 2.0 * room.h));
        }
        let chart = if !has_chart || (room.h < 8.0 * least && room.w <= 2.4 * room.h) {
            self.stacked(room, 0.0, &mut parts);
            None
        } else if room.w > 2.4 * room.h {
            self.stacked(Rect { w: room.w * 0.48, ..room }, 0.0, &mut parts);
            Some(Rect::new(room.x + room.w * 0.52, room.y + room.h * 0.1, room.w * 0.48, room.h * 0.8))
        } else {
            let height = (room.h * 0.38).min(room.w * 0.7);
            let y = self.stacked(room, height, &mut parts) + height * 0.15;
            Some(Rect { y, h: height * 0.85, ..room })
        };
        (parts, chart)
    }

    /// Label, figure and change one beneath the other, with `beneath` kept free. It gives where they end.
    fn stacked(&self, room: Rect, beneath: f32, parts: &mut Vec<Part>) -> f32 {
        let (height, Board { least, unit, .. }) = (room.h - beneath, self.board);
        let small = (height * 0.12).min(room.w * 0.07).clamp(*least, 64.0 * unit).min(height / 4.2);
        let label = self.label.height(small, room.w, if height > 8.0 * small { 2 } else { 1 });
        let change = if self.change.is_some() { small * LEADING } else { 0.0 };
        let size = self.size_within(room.w, height - label - change).min(small * 5.0);
        let y = room.y + (height - label - size * LEADING - change) / 2.0;
        parts.push(self.label.part(Rect { y, h: label, ..room }, small, Align::Left));
        self.value(Rect { y: y + label, h: size * LEADING, ..room }, size, parts);
        let y = y + label + size * LEADING;
        self.change(Rect { y, h: change, ..room }, small, parts);
        y + change
    }

    /// The same side by side.
    fn in_a_row(&self, room: Rect, parts: &mut Vec<Part>) -> f32 {
        let small = (room.h * 0.3).max(self.board.least).min(room.h / LEADING);
        let line = |x: f32, w: f32| Rect::new(x, room.center().1 - small * LEADING / 2.0, w, small * LEADING);
        let label = line(room.x, self.label.width(small).min(room.w * 0.35));
        parts.push(self.label.part(label, small, Align::Left));
        let x = if self.label.is_empty() { room.x } else { label.right() + small };
        let size = self.size_within(room.w * 0.35, room.h);
        let x = self.value(Rect { x, w: room.w * 0.35, ..room }, size, parts) + small;
        self.change(line(x, room.right() - x), small, parts) + small
    }

    fn unit_size(&self, size: f32) -> f32 {
        (size * UNIT_SHARE).max(self.board.least).min(size)
    }

    fn size_within(&self, width: f32, height: f32) -> f32 {
        let unit_em = if self.unit.is_empty() { 0.0 } else { self.unit.em + 0.3 };
        let beside_least = (width - unit_em * self.board.least) / self.value.em;
        let by_width = (width / (self.value.em + unit_em * UNIT_SHARE)).min(beside_least);
        by_width.max(width / (self.value.em + unit_em)).min(height / LEADING)
    }

    fn value(&self, frame: Rect, size: f32, parts: &mut Vec<Part>) -> f32 {
        let figure = Rect { w: self.value.width(size), ..frame };
        parts.push(self.value.part(figure, size, Align::Left));
        if self.unit.is_empty() {
            return figure.right();
        }
        // A baseline lies about this far beneath the middle of its line.
        let small = self.unit_size(size);
        let y = frame.center().1 + 0.36 * (size - small) - small * LEADING / 2.0;
        let unit = Rect::new(figure.right() + 0.3 * small, y, self.unit.width(small), small * LEADING);
        parts.push(self.unit.part(unit, small, Align::Left));
        unit.right()
    }

    /// What has no room is left out, the label first.
    fn change(&self, line: Rect, size: f32, parts: &mut Vec<Part>) -> f32 {
        let fitting = self.change.as_ref().filter(|(.., amount)| (ARROW + amount.em) * size <= line.w);
        let Some((arrow, color, amount)) = fitting else { return line.x };
        parts.push(Part::graphic(Rect { w: line.h, ..line }, arrow, *color));
        let frame = Rect { x: line.x + ARROW * size, w: amount.width(size), ..line };
        parts.push(amount.part(frame, size, Align::Left));
        let label = Rect { x: frame.right() + 0.35 * size, w: self.change_label.width(size), ..line };
        if label.right() > line.right() {
            return frame.right();
        }
        parts.push(self.change_label.part(label, size, Align::Left));
        label.right()
    }
}
