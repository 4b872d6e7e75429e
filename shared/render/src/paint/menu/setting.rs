//! Sets a menu's headings and items in a column of one width, at one size.

use placard_scene::{
    Color, Rect,
    widgets::{Align, Text},
};

use super::card::{Course, Dish};
use crate::paint::{
    board::{Board, LEADING, rule},
    parts::Part,
};

/// Between prices, and between a name and what follows it, in em.
const GAP: f32 = 0.5;
/// Beside a badge's word, in its em.
const BADGE_PADDING: f32 = 0.45;

#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub board: &'a Board<'a>,
    pub size: f32,
    pub width: f32,
    pub description_lines: usize,
    pub has_headings: bool,
    /// The width of a leader's dot, in em, if there are leaders.
    pub dot_em: Option<f32>,
}

/// The room that an item's pieces take.
pub(super) struct Cut {
    /// Of each line of the name.
    name_widths: Vec<f32>,
    name_room: f32,
    /// Whether the badge has a line of its own.
    is_badge_beneath: bool,
    /// Whether the prices have.
    are_prices_beneath: bool,
    description: f32,
    pub height: f32,
}

impl Cut {
    /// Whether the name, the badge and the prices share one line.
    pub fn is_tidy(&self) -> bool {
        self.name_widths.len() <= 1 && !self.is_badge_beneath && !self.are_prices_beneath
    }
}

impl Setting<'_> {
    fn small(&self) -> f32 {
        self.board.lesser(self.size)
    }

    fn line(&self) -> f32 {
        self.size * LEADING
    }

    fn badge_width(&self, dish: &Dish<'_>) -> f32 {
        if dish.badge.is_empty() { 0.0 } else { ((dish.badge.em + 2.0 * BADGE_PADDING) * self.small()).min(self.width) }
    }

    /// The left edge and the width of each price's room, from the column's left edge.
    fn slots(&self, course: &Course<'_>, dish: Option<&Dish<'_>>) -> Vec<(f32, f32)> {
        let (mut right, share) = (self.width, self.width / course.slots.len() as f32);
        let slots = course.slots.iter().enumerate().rev().map(|(index, em)| {
            let own = dish.filter(|_| course.slots.len() == 1).map_or(0.0, |dish| dish.prices[index].em);
            let width = (em.max(own) * self.size).min(share);
            let left = right - width;
            right = left - (GAP * self.size).min(share - width);
            (left, width)
        });
        let mut slots: Vec<_> = slots.collect();
        slots.reverse();
        slots
    }

    pub fn heading_height(&self, course: &Course<'_>) -> f32 {
        let is_blank = course.heading.is_empty() && course.labels.iter().all(|label| label.is_empty());
        if is_blank || !self.has_headings { 0.0 } else { self.line() * 1.15 + self.size * 0.55 }
    }

    pub fn cut(&self, course: &Course<'_>, dish: &Dish<'_>) -> Cut {
        let beside = self.slots(course, Some(dish)).first().map_or(self.width, |slot| slot.0 - GAP * self.size);
        let are_prices_beneath = beside < dish.name.width(self.size).min(self.width * 0.45);
        let name_room = if are_prices_beneath { self.width } else { beside };
        let mut name_widths = dish.name.lines(self.size, name_room);
        name_widths.truncate(self.description_lines.max(1));
        let with_badge = dish.name.width(self.size) + GAP * self.size + self.badge_width(dish);
        let is_badge_beneath = !dish.badge.is_empty() && with_badge > name_room;
        let description = dish.description.height(self.small(), self.width, self.description_lines);
        let lines = name_widths.len().max(1) + usize::from(is_badge_beneath) + usize::from(are_prices_beneath);
        let height = lines as f32 * self.line() + description;
        Cut { name_widths, name_room, is_badge_beneath, are_prices_beneath, description, height }
    }

    pub fn heading(&self, course: &Course<'_>, (x, y): (f32, f32), parts: &mut Vec<Part>) {
        let (size, line, small) = (self.size * 1.15, self.line() * 1.15, self.small());
        let mut room = self.width;
        for (label, (left, width)) in course.labels.iter().zip(self.slots(course, None)).filter(|it| !it.0.is_empty()) {
            let frame = Rect::new(x + left, y + line - small * LEADING * 1.1, width, small * LEADING);
            parts.push(label.part(frame, small, Align::Right));
            room = room.min(left + width - label.width(small).min(width) - GAP * small);
        }
        let size = course.heading.size_for(room).clamp(small, size);
        parts.push(course.heading.part(Rect::new(x, y, room.max(0.0), line), size, Align::Left));
        let frame = Rect::new(x, y + line + self.size * 0.1, self.width, 2.0 * self.board.unit);
        parts.push(rule(frame, self.board.sheet.accent));
    }

    pub fn dish(&self, course: &Course<'_>, dish: &Dish<'_>, (x, y): (f32, f32), parts: &mut Vec<Part>) {
        let (cut, size, line, sheet) = (self.cut(course, dish), self.size, self.line(), &self.board.sheet);
        let strike = |left: f32, top: f32, width: f32| {
            let frame = Rect::new(left, top + line * 0.52, width, size * 0.07);
            (dish.is_sold_out && width > 0.0).then(|| rule(frame, sheet.ink))
        };
        let name_height = cut.name_widths.len().max(1) as f32 * line;
        parts.push(dish.name.part(Rect::new(x, y, cut.name_room, name_height), size, Align::Left));
        parts.extend(
            cut.name_widths.iter().enumerate().filter_map(|(at, width)| strike(x, y + at as f32 * line, *width)),
        );
        let (mut end, mut bottom) = (x + cut.name_widths.first().unwrap_or(&0.0), y + name_height);

        if !dish.badge.is_empty() {
            let (left, top) = if cut.is_badge_beneath { (x, bottom) } else { (end + GAP * size, y) };
            let h = (self.small() * 1.35).min(line);
            let frame = Rect::new(left, top + (line - h) / 2.0, self.badge_width(dish), h);
            let color: Color = if dish.is_sold_out { sheet.muted } else { sheet.accent };
            parts.extend([Part::panel(frame, color, h), dish.badge.part(frame, self.small(), Align::Center)]);
            if cut.is_badge_beneath { bottom += line } else { end = frame.right() }
        }

        let top = if cut.are_prices_beneath { bottom } else { y };
        let slots = dish.prices.iter().zip(self.slots(course, Some(dish))).filter(|(price, _)| !price.is_empty());
        for (index, (price, (left, width))) in slots.enumerate() {
            if index == 0 && !cut.are_prices_beneath {
                parts.extend(self.leader(Rect::from_edges(end + 0.3 * size, y, x + left, y + line)));
            }
            let size = price.size_for(width).clamp(self.small(), size);
            parts.push(price.part(Rect::new(x + left, top, width, line), size, Align::Right));
            let written = price.width(size).min(width);
            parts.extend(strike(x + left + width - written, top, written));
        }
        if cut.description > 0.0 {
            let frame = Rect::new(x, y + cut.height - cut.description, self.width, cut.description);
            parts.push(dish.description.part(frame, self.small(), Align::Left));
        }
    }

    /// Dots that end at the frame's right edge, so that those of all lines lie beneath each other.
    fn leader(&self, frame: Rect) -> Option<Part> {
        let (letter_spacing, sheet) = (self.size * 0.14, &self.board.sheet);
        let count = ((frame.w - 1.0) / (self.dot_em? * self.size + letter_spacing)) as usize;
        let dots = sheet.text(".".repeat(count.min(1000)), self.size);
        let text = Text { letter_spacing, font_weight: 300, color: Some(sheet.muted), align: Align::Right, ..dots };
        (count >= 3).then(|| Part::text(frame, text))
    }
}
