//! Paints the menu board: chooses its size and columns, and flows it into them.

mod card;
mod setting;

use std::ops::Range;

use placard_scene::widgets::{Leader, Menu};

use self::{card::Course, setting::Setting};
use super::{
    Painted, Surface,
    board::{Block, Board, LEADING, share},
    parts::Part,
};

/// Between columns, items and sections, in em.
const GUTTER: f32 = 1.8;
const ITEM_GAP: f32 = 0.45;
const SECTION_GAP: f32 = 1.1;
/// Columns narrower than this wrap too much, and in wider ones the eye loses its line, in em.
const NARROWEST: f32 = 11.0;
const WIDEST: f32 = 24.0;

/// A menu shared out between columns.
struct Flow<'a> {
    setting: Setting<'a>,
    column_count: usize,
    /// A heading is one block with the item beneath it, and so is never stranded.
    blocks: Vec<Block>,
    columns: Vec<Range<usize>>,
    room: f32,
    /// The share of items that take more than a line for name, badge and prices.
    untidy: f32,
    /// How good it looks.
    merit: f32,
}

pub(super) fn paint(menu: &Menu, surface: &Surface<'_>) -> Painted {
    let names = menu.sections.iter().flat_map(|section| &section.items).map(|item| &item.name);
    let board = Board::new(&menu.look, surface, menu.title.as_deref(), names);
    board.show(menu.seconds_per_page, (menu.empty_text.as_deref(), "utensils"), || {
        let courses = card::courses(menu, &board, surface.occasion);
        if courses.is_empty() {
            return Vec::new();
        }
        let dot_em =
            (menu.leader == Leader::Dots).then(|| board.phrase(&".".repeat(100), 300, board.sheet.ink).em / 100.0);
        let full = Setting { board: &board, size: 1.0, width: 1.0, description_lines: 3, has_headings: true, dot_em };
        one_page(menu, &courses, full).unwrap_or_else(|| paged(menu, &courses, full)).pages(&courses)
    })
}

/// The best of the ways to show it all at a readable size. Sizes go in steps, so that small changes move nothing.
fn one_page<'a>(menu: &Menu, courses: &[Course<'_>], full: Setting<'a>) -> Option<Flow<'a>> {
    let board = full.board;
    let steps = [60.0, 54.0, 48.0, 44.0, 40.0, 36.0, 33.0, 30.0, 28.0].map(|size| size * board.unit);
    let steps = steps.into_iter().filter(|size| *size <= board.largest.max(28.0 * board.unit));
    let items: usize = courses.iter().map(|course| course.dishes.len()).sum();
    let mut best: Option<Flow<'a>> = None;
    for size in menu.font_size.map_or_else(|| steps.collect(), |size| vec![size]) {
        let most = columns_within(board, size, NARROWEST).min(items.div_ceil(2));
        for count in menu.column_count.map_or(1..=most, |count| count..=count) {
            let is_hopeless = items as f32 * size * LEADING > board.body.h * count as f32;
            if is_hopeless || best.as_ref().is_some_and(|best| best.merit >= size) {
                continue;
            }
            for flow in flows(courses, Setting { size, ..full }, count, board.body.h) {
                if flow.columns.len() <= count && flow.fits() && best.as_ref().is_none_or(|it| flow.merit > it.merit) {
                    best = Some(flow);
                }
            }
        }
    }
    best
}

/// In as few pages as a comfortable size allows. A low frame gives up descriptions, then headings, then size.
fn paged<'a>(menu: &Menu, courses: &[Course<'_>], full: Setting<'a>) -> Flow<'a> {
    let (board, room) = (full.board, full.board.paged().h);
    let size = menu.font_size.unwrap_or(32.0 * board.unit);
    let is_tidy = |count: &usize| flows(courses, Setting { size, ..full }, *count, room)[1].untidy <= 0.25;
    let (fewest, most) = (columns_within(board, size, WIDEST), columns_within(board, size, 15.0));
    let count = menu.column_count.or_else(|| (fewest..=most).rev().find(is_tidy)).unwrap_or(fewest);
    let small = size.min(board.least);
    let plainer =
        [(size, 3, true), (small, 3, true), (small, 1, true), (size, 0, true), (small, 0, true), (size, 0, false)];
    let shrunk = (0..40).map(|step| (small * 0.9_f32.powi(step), 0, false));
    let mut tries = plainer.into_iter().chain(shrunk).map(|(size, description_lines, has_headings)| {
        let [whole, split] = flows(courses, Setting { size, description_lines, has_headings, ..full }, count, room);
        let pages = |flow: &Flow<'_>| flow.columns.len().div_ceil(count);
        if whole.fits() && pages(&whole) <= pages(&split) && whole.merit >= split.merit { whole } else { split }
    });
    let first = tries.next().expect("there are several");
    if first.fits() { first } else { tries.find(Flow::fits).unwrap_or(first) }
}

fn columns_within(board: &Board<'_>, size: f32, least_em: f32) -> usize {
    (((board.body.w / size + GUTTER) / (least_em + GUTTER)) as usize).clamp(1, 6)
}

/// With each section kept whole, and with columns that end at any item.
fn flows<'a>(courses: &[Course<'_>], setting: Setting<'a>, column_count: usize, room: f32) -> [Flow<'a>; 2] {
    let (size, count) = (setting.size, column_count as f32);
    let width = ((setting.board.body.w - (count - 1.0) * GUTTER * size) / count).max(1.0);
    let setting = Setting { width, ..setting };
    let (mut blocks, mut sections, mut starts, mut untidy) = (Vec::new(), Vec::new(), vec![0], 0.0);
    for course in courses {
        let (heading, start) = (setting.heading_height(course), blocks.len());
        for (index, dish) in course.dishes.iter().enumerate() {
            let cut = setting.cut(course, dish);
            untidy += f32::from(!cut.is_tidy());
            let gap = if index == 0 { SECTION_GAP * size + heading } else { ITEM_GAP * size };
            blocks.push(Block { height: cut.height, gap, opening: heading });
        }
        sections.push(Block { height: Block::stacked(&blocks[start..]), gap: SECTION_GAP * size, opening: 0.0 });
        starts.push(blocks.len());
    }
    let untidy = untidy / blocks.len() as f32;
    let whole =
        share(&sections, room, column_count).into_iter().map(|run| starts[run.start]..starts[run.end]).collect();
    [whole, share(&blocks, room, column_count)].map(|columns: Vec<Range<usize>>| {
        let heights = || columns.iter().map(|column| Block::stacked(&blocks[column.clone()]));
        let places = columns.len().next_multiple_of(column_count) as f32;
        let evenness = heights().sum::<f32>() / (places * heights().fold(f32::EPSILON, f32::max));
        let is_split = columns.iter().any(|column| !starts.contains(&column.start));
        let merit = size
            * (WIDEST * size / width).min(1.0).sqrt()
            * (1.0 - 0.7 * untidy)
            * evenness.sqrt()
            * if is_split { 0.85 } else { 1.0 };
        Flow { setting, column_count, blocks: blocks.clone(), columns, room, untidy, merit }
    })
}

impl Flow<'_> {
    fn spare(&self, column: &Range<usize>) -> f32 {
        self.room - Block::stacked(&self.blocks[column.clone()])
    }

    fn fits(&self) -> bool {
        self.columns.iter().all(|column| self.spare(column) >= -0.01)
    }

    fn pages(&self, courses: &[Course<'_>]) -> Vec<Vec<Part>> {
        let Setting { board, size, width, .. } = self.setting;
        let dishes = courses.iter().flat_map(|course| course.dishes.iter().enumerate().map(move |dish| (course, dish)));
        let dishes: Vec<_> = dishes.collect();
        let spare = self.columns.iter().map(|column| self.spare(column) / column.len() as f32);
        let stretch = spare.fold(0.8 * size, f32::min).max(0.0);
        let page = |columns: &[Range<usize>]| {
            let mut parts = Vec::new();
            for (place, column) in columns.iter().enumerate() {
                let (x, mut y) = (board.body.x + place as f32 * (width + GUTTER * size), board.body.y);
                for at in column.clone() {
                    let ((course, (index, dish)), block) = (dishes[at], self.blocks[at]);
                    y += if at == column.start { block.opening } else { block.gap + stretch };
                    if block.opening > 0.0 && (at == column.start || index == 0) {
                        self.setting.heading(course, (x, y - block.opening), &mut parts);
                    }
                    self.setting.dish(course, dish, (x, y), &mut parts);
                    y += block.height;
                }
            }
            parts
        };
        self.columns.chunks(self.column_count).map(page).collect()
    }
}
