//! Wraps shaped text and fits it to its frame, in canvas pixels.

use cosmic_text::{
    Align as LineAlign, Ellipsize, EllipsizeHeightLimit, Hinting, LayoutGlyph, LayoutLine, ShapeBuffer, ShapeLine,
    Wrap,
    skrifa::{MetadataProvider, instance},
};
use icu_properties::props::Script;
use placard_scene::{
    Rect,
    widgets::{Align, Overflow, Text, VerticalAlign},
};

use super::{fallback::script, shaper::Shaper};

/// Text that sizes itself leaves a tenth of its room free, so that it does not touch the edges.
const AUTOMATIC_FILL: f32 = 0.9;
/// Text shrinks down to this size to keep its words whole. Below it, words are split instead.
const SMALLEST_UNSPLIT: f32 = 12.0;

/// Text that has found its size and its lines.
pub(crate) struct Block {
    pub font_size: f32,
    /// Each glyph's `x` and `y` are its pen position from the frame's top left corner.
    pub(super) glyphs: Vec<LayoutGlyph>,
    /// The box of each line that has any glyphs, from the same corner.
    pub lines: Vec<Rect>,
    /// The height of all its lines, including those that an ellipsis stands for.
    pub height: f32,
}

impl Block {
    /// Whether a font lacks any of its characters.
    pub fn has_empty_boxes(&self) -> bool {
        self.glyphs.iter().any(|glyph| glyph.glyph_id == 0)
    }
}

impl Shaper<'_> {
    /// Lays text out in `room`. Text with no size of its own grows up to `largest`.
    pub fn lay_out(&mut self, text: &Text, room: Rect, largest: f32) -> Result<Block, String> {
        let mut chooser = self.fonts.chooser(text).ok_or("there is no font")?;
        let paragraphs = self.shape(text, &mut chooser);
        let fill = if text.font_size.is_some() { 1.0 } else { AUTOMATIC_FILL };
        let mut flow = Flow { text, paragraphs, spacing: 0.0, width: room.w * fill, scratch: ShapeBuffer::default() };
        let (font_size, wrap) = match text.font_size {
            Some(size) if text.overflow != Overflow::Shrink => (size, Wrap::WordOrGlyph),
            wanted => flow.fit(wanted.unwrap_or(largest.floor().max(1.0)), room.h * fill),
        };
        let pitch = font_size * text.line_height;
        let most =
            if text.overflow == Overflow::Ellipsis { ((room.h / pitch + 0.001) as usize).max(1) } else { usize::MAX };
        let lines = flow.lines(font_size, wrap, most);
        let mut rows = lines.len();
        if rows == most {
            let all = flow.lines(font_size, wrap, usize::MAX);
            rows = all.iter().rposition(|(line, _)| !line.glyphs.is_empty()).map_or(0, |last| last + 1);
        }

        // As in CSS, the primary font's ascent and descent are centred in each line.
        let metrics =
            self.fonts.font(chooser.primary).metrics(instance::Size::new(font_size), instance::LocationRef::default());
        let baseline = (pitch + metrics.ascent + metrics.descent) / 2.0;
        let spare = room.h - pitch * lines.len() as f32;
        let top = match text.vertical_align {
            // Of a text that is cut off, the beginning is what matters.
            _ if spare < 0.0 && lines.len() > 1 => 0.0,
            VerticalAlign::Top => 0.0,
            VerticalAlign::Middle => spare / 2.0,
            VerticalAlign::Bottom => spare,
        };
        let (mut glyphs, mut boxes) = (Vec::new(), Vec::new());
        for (row, (line, anchor)) in lines.into_iter().enumerate() {
            let (x, y) = (room.x + (room.w - flow.width) * anchor, room.y + top + pitch * row as f32 + baseline);
            let cells = line.glyphs.iter().map(|glyph| Rect::new(glyph.x + x, y - baseline, glyph.w, pitch));
            boxes.extend(cells.reduce(Rect::union));
            glyphs.extend(line.glyphs.into_iter().map(|glyph| LayoutGlyph { x: glyph.x + x, y: glyph.y + y, ..glyph }));
        }
        Ok(Block { font_size, glyphs, lines: boxes, height: pitch * rows as f32 })
    }
}

/// Shaped paragraphs that can be wrapped at any size without being shaped again.
struct Flow<'a> {
    text: &'a Text,
    paragraphs: Vec<(String, ShapeLine)>,
    /// The letter spacing that the glyphs now carry, in em.
    spacing: f32,
    width: f32,
    scratch: ShapeBuffer,
}

impl Flow<'_> {
    /// The largest size up to `wanted` at which the text fits `height`.
    fn fit(&mut self, wanted: f32, height: f32) -> (f32, Wrap) {
        let mut search = |smallest: f32, wrap: Wrap| {
            let mut fits = |size: f32| {
                let (width, lines) = (self.width, self.lines(size, wrap, usize::MAX));
                lines.len() as f32 * size * self.text.line_height <= height + 0.01
                    && lines.iter().all(|(line, _)| line.w <= width + 0.01)
            };
            if fits(wanted) {
                return Some((wanted, wrap));
            }
            let sizes: Vec<_> = (smallest as u32..wanted.ceil() as u32).collect();
            let fitting = sizes.partition_point(|size| fits(*size as f32));
            sizes[..fitting].last().map(|size| (*size as f32, wrap))
        };
        search(SMALLEST_UNSPLIT, Wrap::Word)
            .or_else(|| search(1.0, Wrap::WordOrGlyph))
            .unwrap_or((1.0, Wrap::WordOrGlyph))
    }

    /// At most `most` lines, each with its anchor: 0 at the left, 1 at the right.
    fn lines(&mut self, size: f32, wrap: Wrap, most: usize) -> Vec<(LayoutLine, f32)> {
        // Spacing shrinks with its text.
        self.space_letters(self.text.letter_spacing / self.text.font_size.unwrap_or(size));
        let (mut lines, mut wrapped) = (Vec::new(), Vec::new());
        for (index, (_, shaped)) in self.paragraphs.iter().enumerate() {
            let left = most - lines.len();
            if left == 0 {
                break;
            }
            let (align, anchor) = match (self.text.align, shaped.rtl) {
                (Align::Center, _) => (LineAlign::Center, 0.5),
                (Align::Justify, _) => (LineAlign::Justified, 0.5),
                (Align::Left, _) | (Align::Start, false) | (Align::End, true) => (LineAlign::Left, 0.0),
                (Align::Right, _) | (Align::Start, true) | (Align::End, false) => (LineAlign::Right, 1.0),
            };
            let cut = Ellipsize::End(EllipsizeHeightLimit::Lines(left));
            let mut wrap_into = |shaped: &ShapeLine, cut, wrapped: &mut Vec<_>| {
                let width = Some(self.width);
                shaped.layout_to_buffer(
                    &mut self.scratch,
                    size,
                    width,
                    wrap,
                    cut,
                    Some(align),
                    wrapped,
                    None,
                    Hinting::Disabled,
                );
            };
            // Asked for an ellipsis, cosmic-text drops the digits of a right-to-left line even if all of it fits.
            wrap_into(shaped, Ellipsize::None, &mut wrapped);
            if wrapped.len() > left {
                wrap_into(shaped, cut, &mut wrapped);
            }
            if wrapped.len() == left && index + 1 < self.paragraphs.len() {
                wrap_into(&overlong(shaped), cut, &mut wrapped);
            }
            lines.extend(wrapped.drain(..).take(left).map(|line| (line, anchor)));
        }
        lines
    }

    fn space_letters(&mut self, spacing: f32) {
        let more = spacing - std::mem::replace(&mut self.spacing, spacing);
        for (paragraph, shaped) in self.paragraphs.iter_mut().filter(|_| more != 0.0) {
            let words = shaped.spans.iter_mut().flat_map(|span| &mut span.words);
            for glyph in words.flat_map(|word| &mut word.glyphs) {
                // Spacing would tear joined scripts apart, and marks from their letters.
                let is_joined =
                    |c| matches!(script(c), Script::Arabic | Script::Syriac | Script::Devanagari | Script::Bengali);
                if glyph.x_advance != 0.0 && !paragraph[glyph.start..].starts_with(is_joined) {
                    glyph.x_advance += more;
                }
            }
        }
    }
}

/// The paragraph with a last word that fits no line, so that it ends in an ellipsis although all of it would fit.
fn overlong(shaped: &ShapeLine) -> ShapeLine {
    let mut shaped = shaped.clone();
    if let Some(span) = shaped.spans.last_mut()
        && let Some(mut word) = span.words.last().cloned()
    {
        word.blank = false;
        word.glyphs.iter_mut().for_each(|glyph| glyph.x_advance = 1e6);
        span.words.push(word);
    }
    shaped
}
