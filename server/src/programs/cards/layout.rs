//! Where a card's badge and words lie: one above the other, or on a bar side by side.

use placard_scene::{Rect, Size};

use super::measure::{self, Measured};

/// The shapes that cards come in. A screen takes the nearest, so that browser windows of any size share a few pictures.
const RATIOS: [f32; 14] =
    [1.0, 1.25, 4.0 / 3.0, 1.6, 16.0 / 9.0, 2.0, 64.0 / 27.0, 3.0, 32.0 / 9.0, 4.5, 16.0 / 3.0, 7.5, 32.0 / 3.0, 16.0];
const BAR_RATIO: f32 = 2.7;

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
    pub fn set(measured: &Measured, font_size: f32, line_height: f32, room: f32) -> Self {
        let font_size = font_size.min(room / measured.longest_word().max(1.0)).floor().max(1.0);
        let line_height = line_height.max(measured.least_line_height());
        let wrapped = measured.balanced(room / font_size);
        let width = wrapped.width * font_size;
        // Slack for the estimate. More would undo the balance.
        let frame_width = if wrapped.lines == 1 { room } else { room.min(width * 1.04) };
        let frame = Rect::new(0.0, 0.0, frame_width, (wrapped.lines as f32 * font_size * line_height).ceil());
        Self { text: measured.text.clone(), frame, font_size, line_height, width }
    }
}

impl Layout {
    /// The largest arrangement that fits `room`. Long text takes from the headline first, and from the body last.
    pub fn new(sheet: Sheet, room: Rect, headline: &str, body: Option<&str>, largest_headline: f32) -> Self {
        let unit = sheet.unit;
        let bar_badge = (0.3 * unit).min(room.h);
        let across = if sheet.is_bar() { room.w - 1.3 * bar_badge } else { room.w };
        let is_right_to_left = measure::is_right_to_left(headline);
        let headline = Measured::new(headline, 1.06, across / (0.06 * unit));
        let body = body.map(|body| Measured::new(body, 1.02, across / (0.045 * unit)));

        let arrange = |scale: f32| {
            let body_size = 0.07 * unit * scale.powf(0.45);
            let headline_size = (largest_headline * unit * scale).max(1.4 * body_size);
            let headline = Words::set(&headline, headline_size, 1.1, across);
            let body_size = body_size.min(headline.font_size / 1.25);
            let body = body.as_ref().map(|body| Words::set(body, body_size, 1.28, across));
            if sheet.is_bar() {
                Self::side_by_side(room, bar_badge, headline, body, is_right_to_left)
            } else {
                Self::stacked(room, 0.22 * unit * scale.powf(0.55), headline, body)
            }
        };
        let scales: Vec<_> = (0..160).map(|step| 0.95_f32.powi(step)).collect();
        let too_large = scales.partition_point(|scale| arrange(*scale).bounds().h > room.h + 0.5);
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
        let (middle, indent) = (room.center(), 1.3 * badge);
        let width = indent + headline.width.max(body.as_ref().map_or(0.0, |body| body.width));
        let left = middle.0 - width.min(room.w) / 2.0;
        let top = middle.1 - one_above_the_other(&headline, body.as_mut(), 0.15) / 2.0;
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
