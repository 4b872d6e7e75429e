//! Text that is measured once and can then be tried at many sizes.

use placard_scene::{
    Color, Rect,
    widgets::{Align, Overflow, Text},
};

use crate::{Fonts, paint::parts::Part};

/// The distance between lines, in em.
pub(in crate::paint) const LEADING: f32 = 1.25;
/// The size at which widths are taken. They grow in step with the size.
const MEASURED_AT: f32 = 16.0;
/// Keeps rounding from wrapping a line that just fits, in em.
const SLACK: f32 = 0.04;

#[derive(Clone)]
pub(in crate::paint) struct Phrase<'a> {
    fonts: &'a Fonts,
    text: Text,
    /// Its width without wrapping, in em.
    pub em: f32,
}

impl<'a> Phrase<'a> {
    pub(super) fn new(fonts: &'a Fonts, style: Text, font_weight: u16, color: Color) -> Self {
        let content = style.content.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        let (color, align, overflow) = (Some(color), Align::Left, Overflow::Clip);
        let text = Text { content, font_weight, color, align, overflow, line_height: LEADING, ..style };
        let mut phrase = Self { fonts, text, em: 0.0 };
        phrase.em = phrase.wrap(MEASURED_AT, 1e5).into_iter().reduce(f32::max).map_or(0.0, |w| w / MEASURED_AT + SLACK);
        phrase
    }

    pub fn is_empty(&self) -> bool {
        self.em == 0.0
    }

    pub fn width(&self, size: f32) -> f32 {
        self.em * size
    }

    /// The largest size at which it is one line.
    pub fn size_for(&self, width: f32) -> f32 {
        width / self.em.max(SLACK)
    }

    /// The width of each line.
    pub fn lines(&self, size: f32, width: f32) -> Vec<f32> {
        match self.width(size) {
            0.0 => Vec::new(),
            whole if whole <= width + 0.01 => vec![whole],
            _ => self.wrap(size, width),
        }
    }

    /// Its height in no more than `most` lines.
    pub fn height(&self, size: f32, width: f32, most: usize) -> f32 {
        let fills_them = self.width(size) > width * most.saturating_sub(1) as f32 + 0.01;
        (if fills_them { most } else { self.lines(size, width).len().min(most) }) as f32 * size * LEADING
    }

    /// In the middle of the frame's height. What the frame does not hold ends in an ellipsis.
    pub fn part(&self, frame: Rect, size: f32, align: Align) -> Part {
        // Text that may shrink would rather do so than split a long word, and is never clipped. Wrapped text is, so its
        // accents and tails get some room.
        let is_whole = self.width(size) <= frame.w + 0.01;
        let (overflow, spare) = if is_whole { (Overflow::Shrink, 0.01) } else { (Overflow::Ellipsis, 0.15) };
        let frame = Rect { y: frame.y - spare * size, h: frame.h + 2.0 * spare * size, ..frame };
        Part::text(frame, Text { font_size: Some(size), align, overflow, ..self.text.clone() })
    }

    fn wrap(&self, size: f32, width: f32) -> Vec<f32> {
        if self.text.content.is_empty() {
            return Vec::new();
        }
        let text = Text { font_size: Some(size), ..self.text.clone() };
        let block =
            self.fonts.with_shaper(|shaper| shaper.lay_out(&text, Rect::new(0.0, 0.0, width.max(1.0), 1e4), 1.0));
        block.map_or_else(|_| Vec::new(), |block| block.lines.iter().map(|line| line.w).collect())
    }
}
