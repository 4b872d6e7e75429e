//! Paints the news widget.

use placard_scene::{
    DateStyle, Rect,
    data::Story,
    widgets::{Align, Config, News, NewsLayout, Qr},
};

use super::{
    Painted, Surface,
    board::{Block, Board, LEADING, Phrase, rule, share},
    parts::Part,
    qr,
};

/// A story, measured.
struct Piece<'a> {
    headline: Phrase<'a>,
    summary: Phrase<'a>,
    date: Phrase<'a>,
    link: Option<&'a str>,
}

pub(super) fn paint(news: &News, surface: &Surface<'_>) -> Painted {
    let stories = news.stories.iter().filter(|story| !story.title.trim().is_empty());
    let stories: Vec<_> = stories.take(news.max_stories.unwrap_or(usize::MAX)).collect();
    let board = Board::new(&news.look, surface, news.title.as_deref(), stories.iter().map(|story| &story.title));
    board.show(news.seconds_per_page, (news.empty_text.as_deref(), "newspaper"), || {
        let pieces: Vec<_> = stories.iter().map(|story| piece(news, story, &board, surface)).collect();
        match news.layout {
            _ if pieces.is_empty() => Vec::new(),
            NewsLayout::Story => singly(&pieces, &board, news.title.is_some()),
            NewsLayout::Headlines => listed(&pieces, &board),
        }
    })
}

fn piece<'a>(news: &News, story: &'a Story, board: &Board<'a>, surface: &Surface<'_>) -> Piece<'a> {
    let (sheet, occasion, is_single) = (&board.sheet, surface.occasion, news.layout == NewsLayout::Story);
    let day = story.published_at.filter(|_| news.show_date).map(|time| occasion.zone.wall(time.as_millisecond()));
    let date = day.map(|day| occasion.locale.date(day, DateStyle::Long)).unwrap_or_default();
    let summary = story.summary.as_deref().filter(|_| is_single && news.show_summary);
    Piece {
        headline: board.phrase(&story.title, if is_single { 700 } else { 600 }, sheet.ink),
        summary: board.phrase(summary.unwrap_or_default(), 400, sheet.muted),
        date: board.phrase(&date, 500, sheet.accent),
        link: story.link.as_deref().filter(|_| news.show_qr),
    }
}

fn singly(pieces: &[Piece<'_>], board: &Board<'_>, has_title: bool) -> Vec<Vec<Part>> {
    let body = if pieces.len() > 1 { board.paged() } else { board.body };
    let small = |size: f32| (size * 0.5).max(board.least).min(size);
    // The date's height, the headline's and the summary's, each with the gap that goes with it.
    let heights = |piece: &Piece<'_>, room: Rect, size: f32, summary_lines: usize| {
        let has_date = !piece.date.is_empty() && room.h >= 3.2 * board.least;
        let date = if has_date { small(size) * (LEADING + 0.3) } else { 0.0 };
        let summary = piece.summary.height(small(size), room.w, summary_lines);
        [date, piece.headline.height(size, room.w, 7), if summary > 0.0 { summary + small(size) * 0.5 } else { 0.0 }]
    };
    let size_for = |piece: &Piece<'_>, room: Rect| {
        let largest = if has_title { board.largest * 1.2 } else { 104.0 * board.unit }.min(room.w / 9.0);
        let sizes = (0..).map(|step| largest * 0.92_f32.powi(step)).take_while(|size| *size > 1.25 * board.least);
        let summary_lines = ((room.h / (4.0 * board.least)) as usize).min(4);
        let fits = |size: &f32| {
            let heights = heights(piece, room, *size, summary_lines);
            heights[1] < 6.5 * size * LEADING && heights.iter().sum::<f32>() <= room.h
        };
        sizes.into_iter().find(fits).unwrap_or((1.25 * board.least).min(room.h / LEADING))
    };
    let rooms: Vec<_> = pieces.iter().map(|piece| beside_code(piece, body, board)).collect();
    let sizes: Vec<_> = pieces.iter().zip(&rooms).map(|(piece, (room, _))| size_for(piece, *room)).collect();
    // Most stories share a size, and one long headline does not make them all small.
    let mut sorted = sizes.clone();
    sorted.sort_by(f32::total_cmp);
    let usual = sorted[sorted.len() / 4];

    let page = |((piece, (room, code)), size): ((&Piece<'_>, (Rect, Option<Part>)), f32)| {
        let size = size.min(usual);
        let ([date, headline, _], small) = (heights(piece, room, size, 0), small(size));
        let headline = headline.min(((room.h - date) / (size * LEADING) + 0.01).floor().max(1.0) * size * LEADING);
        let lines = ((room.h - date - headline - small * 0.5) / (small * LEADING) + 0.01) as usize;
        // The first few words of a summary tell nothing.
        let lines = if lines == 1 && piece.summary.width(small) > room.w { 0 } else { lines.min(10) };
        let summary = heights(piece, room, size, lines)[2];
        let y = room.center().1 - (date + headline + summary) / 2.0;
        let mut parts = vec![piece.headline.part(Rect { y: y + date, h: headline, ..room }, size, Align::Left)];
        if date > 0.0 {
            parts.push(piece.date.part(Rect { y, h: small * LEADING, ..room }, small, Align::Left));
        }
        if summary > 0.0 {
            let frame = Rect { y: y + date + headline + small * 0.5, h: summary - small * 0.5, ..room };
            parts.push(piece.summary.part(frame, small, Align::Left));
        }
        parts.extend(code);
        parts
    };
    pieces.iter().zip(rooms).zip(sizes).map(page).collect()
}

/// The room for a story's words, and its QR code if that is large enough to scan.
fn beside_code(piece: &Piece<'_>, body: Rect, board: &Board<'_>) -> (Rect, Option<Part>) {
    let is_wide = body.w > 1.2 * body.h;
    let side = if is_wide { body.h.min(body.w * 0.22) } else { (body.w * 0.6).min(body.h * 0.3) };
    let side = side.min(400.0 * board.unit);
    let is_legible = |link: &&str| qr::span(link).is_some_and(|modules| side >= 2.0 * modules as f32);
    let Some(link) = piece.link.filter(is_legible) else { return (body, None) };
    let (room, frame) = if is_wide {
        let frame = Rect::new(body.right() - side, body.center().1 - side / 2.0, side, side);
        (Rect { w: body.w - side * 1.2, ..body }, frame)
    } else {
        (Rect { h: body.h - side * 1.2, ..body }, Rect::new(body.x, body.bottom() - side * 1.1, side, side))
    };
    let mut code = Qr::plain(link);
    code.look.corner_radius = side * 0.04;
    (room, Some(Part { frame, config: Config::Qr(code) }))
}

fn listed(pieces: &[Piece<'_>], board: &Board<'_>) -> Vec<Vec<Part>> {
    let (body, paged) = (board.body, board.paged());
    let has_dates = paged.h >= 3.2 * board.least;
    let date = |piece: &Piece<'_>, size: f32| piece.date.height(board.lesser(size), body.w, usize::from(has_dates));
    let blocks = |size: f32| -> Vec<_> {
        let block = |piece: &Piece<'_>| {
            let lines = (((paged.h - date(piece, size)) / (size * LEADING)) as usize).clamp(1, 4);
            Block { height: piece.headline.height(size, body.w, lines) + date(piece, size), gap: size, opening: 0.0 }
        };
        pieces.iter().map(block).collect()
    };
    let largest = board.largest.min(body.w / 12.0);
    let mut sizes = (0..).map(|step| largest * 0.92_f32.powi(step)).take_while(|size| *size >= 30.0 * board.unit);
    let whole = sizes.find(|size| Block::stacked(&blocks(*size)) <= body.h);
    let size =
        whole.unwrap_or((40.0 * board.unit).min(largest).min(paged.h / 2.3).max(board.least).min(paged.h / LEADING));
    let blocks = blocks(size);
    let room = if Block::stacked(&blocks) <= body.h { body.h } else { paged.h };
    let runs = share(&blocks, room, 1);
    let spare = runs.iter().map(|run| (room - Block::stacked(&blocks[run.clone()])) / run.len() as f32);
    let gap = size + spare.fold(size, f32::min).max(0.0);

    let page = |run: std::ops::Range<usize>| {
        let (mut parts, mut y) = (Vec::new(), body.y);
        for index in run {
            let (piece, height) = (&pieces[index], blocks[index].height);
            if y > body.y {
                parts.push(rule(Rect { y: y - gap / 2.0, h: 2.0 * board.unit, ..body }, board.sheet.faint));
            }
            let date = date(piece, size);
            parts.push(piece.headline.part(Rect { y, h: height - date, ..body }, size, Align::Left));
            if date > 0.0 {
                parts.push(piece.date.part(
                    Rect { y: y + height - date, h: date, ..body },
                    board.lesser(size),
                    Align::Left,
                ));
            }
            y += height + gap;
        }
        parts
    };
    runs.into_iter().map(page).collect()
}
