//! Where a card's badge and words lie: one above the other, or on a bar side by side.

use placard_scene::{Rect, Size};

use super::measure::{self, Measured};

/// The shapes that cards come in. A screen takes the nearest, so that browser windows of any size share a few pictures.
const RATIOS: [f32; 14] =
    [1.0, 1.25, 4.0 / 3.0, 1.6, 16.0 / 9.0, 2.0, 64.0 / 27.0, 3.0, 32.0 / 9.0, 4.5, 16.0 / 3.0, 7.5, 32.0 / 3.0, 16.0];
const BAR_RATIO: f32 = 2.7;
/// On a bar, where the words begin, in widths of the badge.
const BAR_INDENT: f32 = 1.3;

/// A card's canvas, and the length from which its sizes follow: 1080 on a full HD screen.
#[derive(Clone, Copy)]
pub struct Sheet {
    pub size: Size,
    pub unit: f32,
}

pub struct Layout {
    pub badge: Rect,
    pub headline: Words,
    pub body: Option<Words>,
    /// `center`, `left` or `right`.
    pub align: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Headline,
    Body,
}

/// Text in its place.
pub struct Words {
    pub text: String,
    pub frame: Rect,
    pub font_size: f32,
    pub line_height: f32,
    /// How much of the frame's width the letters take.
    pub width: f32,
}

impl Sheet {
    pub fn of(size: Size) -> Self {
        let Rect { w, h, .. } = size.rect();
        Self { size, unit: (0.75 * (w * h).sqrt()).min(2.4 * w.min(h)) }
    }

    pub fn for_screen(screen: Size) -> Self {
        let Rect { w, h, .. } = screen.rect();
        let distance = |ratio: &f32| (ratio * w.min(h) / w.max(h)).ln().abs();
        let ratio = RATIOS.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(1.0);
        let long_side = if ratio > BAR_RATIO { 3840 } else { 1920 };
        let size = Size::new(long_side, (long_side as f32 / ratio).round() as u32);
        Self::of(if h > w { size.turned() } else { size })
    }

    pub fn is_bar(self) -> bool {
        self.size.width as f32 > BAR_RATIO * self.size.height as f32
    }

    /// The space around a card's panel.
    pub fn margin(self) -> f32 {
        (0.035 * self.unit).min(0.045 * self.size.width.min(self.size.height) as f32).round()
    }
}

impl Words {
    /// Sets text at the top left corner, in no more than `room` across and no larger than keeps its words whole.
    pub fn set(measured: &Measured, role: Role, font_size: f32, room: f32) -> Self {
        let largest = font_size.min(room / measured.longest_word().max(1.0));
        let lines = measured.wrapped(room / largest).lines;
        // A few lines look better a little smaller than with a word to spare. A headline also shrinks to save a line.
        let shares = if (3..=5).contains(&lines) { &[1.0, 0.95, 0.9, 0.86, 0.82][..] } else { &[1.0] };
        let sizes = shares.iter().map(|share| (largest * share).floor().max(1.0));
        let options = sizes.map(|size| (size, measured.balanced(room / size)));
        let best = options
            .min_by_key(|(_, wrapped)| (wrapped.has_stray_word, (role == Role::Headline).then_some(wrapped.lines)));
        let (font_size, wrapped) = best.expect("there is a size to try");
        let line_height = measured.least_line_height().max(if role == Role::Headline { 1.1 } else { 1.28 });
        let width = wrapped.width * font_size;
        // Slack for the estimate. More would undo the balance.
        let frame_width = if wrapped.lines == measured.text.lines().count() { room } else { room.min(width * 1.04) };
        let frame = Rect::new(0.0, 0.0, frame_width, (wrapped.lines as f32 * font_size * line_height).ceil());
        Self { text: measured.text.clone(), frame, font_size, line_height, width }
    }
}

impl Layout {
    /// The largest arrangement that fits `room`. The body's lines are run together where there are too many to read.
    pub fn new(sheet: Sheet, room: Rect, headline: &str, body: Option<&str>, headline_share: f32) -> Self {
        let as_written = Self::fitted(sheet, room, headline, body, headline_share);
        let body_size = |layout: &Self| layout.body.as_ref().map_or(0.0, |body| body.font_size);
        let Some(body) = body.filter(|body| body.contains('\n') && body_size(&as_written) < 0.045 * sheet.unit) else {
            return as_written;
        };
        let lines: Vec<_> = body.lines().filter(|line| !line.is_empty()).collect();
        let joined = Self::fitted(sheet, room, headline, Some(&lines.join(" · ")), headline_share);
        if body_size(&joined) > 1.25 * body_size(&as_written) { joined } else { as_written }
    }

    /// Long text takes from the headline first, and from the body last.
    fn fitted(sheet: Sheet, room: Rect, headline: &str, body: Option<&str>, headline_share: f32) -> Self {
        let unit = sheet.unit;
        let is_right_to_left = measure::is_right_to_left(headline);
        let headline = Measured::new(headline, 1.06, room.w / (0.06 * unit));
        let body = body.map(|body| Measured::new(body, 1.04, room.w / (0.05 * unit)));

        let arrange = |scale: f32| {
            let badge = (if sheet.is_bar() { 0.29 } else { 0.23 } * unit * scale.powf(0.55)).min(room.h).min(room.w);
            let across = if sheet.is_bar() { room.w - BAR_INDENT * badge } else { room.w };
            let body_size = 0.07 * unit * scale.powf(0.45);
            let headline =
                Words::set(&headline, Role::Headline, (headline_share * unit * scale).max(1.6 * body_size), across);
            let body_size = body_size.min(headline.font_size / 1.3);
            let body = body.as_ref().map(|body| Words::set(body, Role::Body, body_size, across));
            if sheet.is_bar() {
                Self::side_by_side(room, badge, headline, body, is_right_to_left)
            } else {
                Self::stacked(room, badge, headline, body)
            }
        };
        // A few words grow past the usual size, as long as they leave some air.
        let height = |scale: f32| if scale > 1.0 && !sheet.is_bar() { 0.8 * room.h } else { room.h + 0.5 };
        let scales: Vec<_> = (-9..160).map(|step| 0.95_f32.powi(step)).collect();
        let too_large = scales.partition_point(|scale| arrange(*scale).bounds().h > height(*scale));
        arrange(scales[too_large.min(scales.len() - 1)])
    }

    fn stacked(room: Rect, badge: f32, mut headline: Words, mut body: Option<Words>) -> Self {
        let (middle, words_top) = (room.center().0, 1.24 * badge);
        let height = words_top + one_above_the_other(&headline, body.as_mut(), 0.6);
        let top = room.y + (room.h - height) / 2.0;
        for words in [&mut headline].into_iter().chain(&mut body) {
            words.frame = words.frame.translated(middle - words.frame.w / 2.0, top + words_top);
        }
        Self { badge: Rect::new(middle - badge / 2.0, top, badge, badge), headline, body, align: "center" }
    }

    fn side_by_side(room: Rect, badge: f32, mut headline: Words, mut body: Option<Words>, is_mirrored: bool) -> Self {
        let (middle, indent) = (room.center(), BAR_INDENT * badge);
        let width = indent + headline.width.max(body.as_ref().map_or(0.0, |body| body.width));
        let left = middle.0 - width.min(room.w) / 2.0;
        let top = middle.1 - one_above_the_other(&headline, body.as_mut(), 0.22) / 2.0;
        let facing = |rect: Rect| if is_mirrored { Rect { x: 2.0 * middle.0 - rect.right(), ..rect } } else { rect };
        for words in [&mut headline].into_iter().chain(&mut body) {
            let frame = words.frame.translated(left + indent, top);
            words.frame = facing(Rect { w: frame.w.min(room.right() - frame.x), ..frame });
        }
        let badge = facing(Rect::new(left, middle.1 - badge / 2.0, badge, badge));
        Self { badge, headline, body, align: if is_mirrored { "right" } else { "left" } }
    }

    /// The places that the badge and the letters take.
    pub fn parts(&self) -> impl Iterator<Item = Rect> {
        let inked = |Words { frame, width, .. }: &Words| match self.align {
            "left" => Rect { w: *width, ..*frame },
            "right" => Rect { x: frame.right() - width, w: *width, ..*frame },
            _ => Rect::around(frame.center(), *width, frame.h),
        };
        [&self.headline].into_iter().chain(&self.body).map(inked).chain([self.badge])
    }

    fn bounds(&self) -> Rect {
        self.parts().fold(self.badge, Rect::union)
    }
}

/// Moves the body below the headline, `gap` em of its own away, and gives the height of both.
fn one_above_the_other(headline: &Words, body: Option<&mut Words>, gap: f32) -> f32 {
    let Some(body) = body else { return headline.frame.h };
    body.frame.y = headline.frame.h + gap * body.font_size;
    body.frame.bottom()
}
