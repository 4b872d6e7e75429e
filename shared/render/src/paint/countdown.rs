//! Paints the countdown widget: a tile for each unit, in which digits go round backwards until it is over.

use placard_program::{Shift, WallTime};
use placard_scene::{
    Color, Rect,
    widgets::{Align, Countdown, Text, TimeUnit},
    words::Word,
};

use super::{
    Painted, Surface,
    parts::{self, Part},
    sheet::Sheet,
    wheels::{self, CELL, Digits, LINE, timed, wheel},
};

/// In em of the digits: a label's size, a title's, the margin within a tile, and the gap between two.
const LABEL: f32 = 0.26;
const TITLE: f32 = 0.5;
const MARGIN: f32 = 0.2;
const GAP: f32 = 0.14;

/// Where everything lies.
struct Board<'a> {
    countdown: &'a Countdown,
    sheet: &'a Sheet<'a>,
    surface: &'a Surface<'a>,
    digits: Digits<'a>,
    size: f32,
    label_size: f32,
    tiles: Vec<Rect>,
    title: Option<Part>,
}

pub(super) fn paint(countdown: &Countdown, surface: &Surface<'_>) -> Painted {
    let (sheet, now_ms) = (Sheet::new(&countdown.look, surface), surface.occasion.now_ms);
    let ends_ms = countdown.to.instant_ms(countdown.time_zone.as_ref().unwrap_or(&surface.occasion.zone));
    let units = countdown.units();
    let (first_ms, last_ms) = (units[0].ms(), units[units.len() - 1].ms());
    // When the first unit falls below a number. What is left is rounded up, so all reach zero at the very end.
    let falls_below = |number: i64| ends_ms + last_ms - number * first_ms;
    let shortest = if units[0] == TimeUnit::Days { 1 } else { 2 };
    let length = (shortest..).find(|length| falls_below(10_i64.pow(*length)) <= now_ms).unwrap_or(shortest);
    // Tiles are as wide as the first number needs, and all screens are to agree on that.
    surface.occasion.tells_time((length > 2).then(|| falls_below(10_i64.pow(length - 1))));

    sheet.under(|surface| {
        let Some(area) = surface.in_view(surface.frame).filter(|_| !surface.is_sketch) else { return Ok(Vec::new()) };
        let board = Board::new(countdown, length.max(2), &sheet, surface);
        let over = parts::paint(&board.over(shortest), surface)?;
        if now_ms >= ends_ms {
            return Ok(over);
        }
        // All wheels are at their highest then.
        let origin_ms = falls_below(10_i64.pow(length));
        let between = |from_ms: i64, to_ms| {
            WallTime([(from_ms - 1, None), (from_ms, Some(origin_ms)), (to_ms, None)].map(shift).into())
        };
        let mut running = parts::paint(&board.furniture(1), surface)?;
        for (index, pair) in units.windows(2).enumerate() {
            let (unit_ms, count) = (pair[1].ms(), pair[0].ms() / pair[1].ms());
            for (place, weight) in [(0, 10), (1, 1)] {
                let faces = (0..count).rev().map(|value| Some(board.digit(index + 1, (place, 2), value / weight % 10)));
                running.extend(wheel(faces, unit_ms, surface)?);
            }
        }
        // The first number stays in the middle of its tile as it gets shorter.
        for digits in shortest..=length {
            let mut layers = Vec::new();
            for place in 0..digits {
                let faces = (0..10).rev().map(|value| Some(board.digit(0, (place, digits), value)));
                layers.extend(wheel(faces, first_ms * 10_i64.pow(digits - 1 - place), surface)?);
            }
            let until_ms = if digits == shortest { ends_ms } else { falls_below(10_i64.pow(digits - 1)) };
            running.push(timed(layers, area, between(falls_below(10_i64.pow(digits)), until_ms)));
        }
        // "1 day" has no leading zero to excuse a plural.
        let turns = [(2, origin_ms, falls_below(2)), (1, falls_below(2), falls_below(1)), (0, falls_below(1), ends_ms)];
        for (count, from_ms, to_ms) in turns.into_iter().filter(|(_, from_ms, to_ms)| from_ms < to_ms) {
            running.push(timed(parts::paint(&[board.label(0, count)], surface)?, area, between(from_ms, to_ms)));
        }
        let after = WallTime([(ends_ms - 1, None), (ends_ms, Some(ends_ms))].map(shift).into());
        Ok(vec![timed(running, area, between(origin_ms, ends_ms)), timed(over, area, after)])
    })
}

fn shift((from_ms, origin_ms): (i64, Option<i64>)) -> Shift {
    Shift { from_ms, origin_ms }
}

impl<'a> Board<'a> {
    /// Tiles for numbers of this length: in a row, a square or a column, whichever lets them be largest.
    fn new(countdown: &'a Countdown, length: u32, sheet: &'a Sheet<'a>, surface: &'a Surface<'a>) -> Self {
        let (digits, count) = (Digits::new(sheet, surface), countdown.units().len());
        let title = countdown.title.as_deref().filter(|title| !title.trim().is_empty());
        let (whole, legible) = (sheet.room.grown(-sheet.room.w.min(sheet.room.h) * 0.02), wheels::legible(surface));
        let is_title_beside = title.is_some() && whole.w > 5.0 * whole.h;
        let room = if is_title_beside { Rect { w: whole.w * 0.6, ..whole } } else { whole };
        let above = if title.is_some() && !is_title_beside { TITLE * LINE + GAP } else { 0.0 };
        let width = length as f32 * digits.width + 2.0 * MARGIN;
        let fit = |columns: usize| {
            let (across, down) = (columns as f32, (count / columns) as f32);
            let (wide, tall) = (across * (width + GAP) - GAP, down * (CELL + MARGIN + GAP) - GAP + above);
            let wanted = LABEL * (room.w / wide).min(room.h / (tall + down * LABEL * LINE));
            let label_size = wanted.max(legible.min(room.h / down * 0.3));
            (columns, (room.w / wide).min((room.h - down * label_size * LINE) / tall).max(1.0), label_size)
        };
        // A row reads best, so another shape has to do clearly better.
        let worth = |(columns, size, _): &(usize, f32, f32)| size * if *columns == count { 1.5 } else { 1.0 };
        let fits = (1..=count).filter(|columns| count % columns == 0).map(fit);
        let (columns, size, label_size) = fits.max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or_else(|| fit(1));

        let (w, h, gap) = (width * size, (CELL + MARGIN) * size + label_size * LINE, GAP * size);
        let (across, down) = (columns as f32 * (w + gap) - gap, (count / columns) as f32 * (h + gap) - gap);
        let mut grid = Rect::around(whole.center(), across, down).translated(0.0, above * size / 2.0);
        let title = title.map(|title| {
            let (wanted, most) =
                ((TITLE * size).max(legible.min(size)), if is_title_beside { whole.w * 0.36 } else { whole.w });
            let text = Text { color: Some(sheet.ink), ..wheels::caption(sheet, title, wanted, most) };
            if !is_title_beside {
                let line =
                    Rect::around((whole.center().0, grid.y - (above + GAP) * size / 2.0), whole.w, wanted * LINE);
                return Part::text(line, text);
            }
            let taken = wheels::ems(sheet, &text) * text.font_size.unwrap_or(wanted);
            let apart = (3.0 * gap).min(whole.w * 0.04);
            grid.x += (taken + apart) / 2.0;
            Part::text(Rect::new(grid.x - apart - taken, whole.y, taken, whole.h), text)
        });
        let corner = |index: usize| ((index % columns) as f32 * (w + gap), (index / columns) as f32 * (h + gap));
        let tiles = (0..count).map(corner).map(|(x, y)| Rect::new(grid.x + x, grid.y + y, w, h)).collect();
        Self { countdown, sheet, surface, digits, size, label_size, tiles, title }
    }

    /// The title, the tiles, and the labels from one of them on.
    fn furniture(&self, first_label: usize) -> Vec<Part> {
        let Color([red, green, blue, _]) = self.sheet.ink;
        let panel = |tile: &Rect| Part::panel(*tile, Color([red, green, blue, 20]), self.size * 0.14);
        let panels = self.tiles.iter().filter(|_| self.tiles.len() > 1).map(panel);
        panels
            .chain(self.title.clone())
            .chain((first_label..self.tiles.len()).map(|tile| self.label(tile, 2)))
            .collect()
    }

    /// What shows at the end, when the first number has this many digits.
    fn over(&self, first_length: u32) -> Vec<Part> {
        if let Some(words) = &self.countdown.done_text {
            let text = Text { font_size: None, font_weight: 600, align: Align::Center, ..self.sheet.text(words, 0.0) };
            return vec![Part::text(self.sheet.room, text)];
        }
        let zeros = (0..self.tiles.len()).flat_map(|tile| {
            let length = if tile == 0 { first_length } else { 2 };
            (0..length).map(move |place| self.digit(tile, (place, length), 0))
        });
        self.furniture(0).into_iter().chain(zeros).collect()
    }

    /// The digit at one place of a number of some length.
    fn digit(&self, tile: usize, (place, length): (u32, u32), digit: i64) -> Part {
        let (tile, cell) = (self.tiles[tile], self.digits.width * self.size);
        let x = tile.center().0 + (place as f32 - length as f32 / 2.0) * cell;
        self.digits.part(digit, (x, tile.y + MARGIN * 0.4 * self.size), self.size)
    }

    fn label(&self, tile: usize, count: i64) -> Part {
        let labels = &self.countdown.labels;
        let (own, word) = match self.countdown.units()[tile] {
            TimeUnit::Days => (&labels.days, Word::Days.form(&self.surface.occasion.locale, count)),
            TimeUnit::Hours => (&labels.hours, Word::Hours.text(&self.surface.occasion.locale)),
            TimeUnit::Minutes => (&labels.minutes, Word::Minutes.text(&self.surface.occasion.locale)),
            TimeUnit::Seconds => (&labels.seconds, Word::Seconds.text(&self.surface.occasion.locale)),
        };
        let (tile, height) = (self.tiles[tile], self.label_size * LINE);
        let width = if self.tiles.len() == 1 { self.sheet.room.w } else { tile.w * 0.96 };
        let line =
            Rect::around((tile.center().0, tile.bottom() - MARGIN * 0.7 * self.size - height / 2.0), width, height);
        Part::text(line, wheels::caption(self.sheet, own.as_deref().unwrap_or(word), self.label_size, width))
    }
}
