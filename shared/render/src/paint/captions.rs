//! Paints a video's captions: a flipbook of white lines on dark boxes, as long as the video.

use std::{collections::BTreeSet, sync::Arc};

use placard_media::{
    Media,
    captions::{self, Cue},
};
use placard_program::{Flipbook, LayerContent, Step};
use placard_scene::{Color, Rect, widgets::Text};
use serde_json::json;

use super::{Surface, bitmap_layer};
use crate::{Art, Fonts, Frame, Layer, cpu, text::han_language};

/// The size of the letters, as a share of the picture's shorter side. It is what browsers use.
const LETTER_SHARE: f32 = 0.05;
/// More lines than this are made smaller.
const LINES: usize = 3;
const BOX: Color = Color([0, 0, 0, 200]);

/// All the words of a media item's captions in the style that they are drawn in, which tells the fonts that they need.
pub(crate) fn wording(media: &Media) -> Option<Text> {
    cues(media).map(|cues| styled(&cues))
}

/// The captions of a video that takes up `outline`, if it has any.
pub(super) fn paint(
    media: &Media,
    duration_ms: u64,
    r#loop: bool,
    outline: Rect,
    surface: &Surface<'_>,
) -> Option<Layer> {
    let cues = cues(media)?;
    let (texts, steps) = timed(&cues, duration_ms);
    let (wording, scale) = (styled(&cues), surface.scale);
    let fonts = Fonts::new(surface.fonts.needed_for([&wording]));
    // A background video may reach past the canvas, and its captions must not.
    let outline = surface.in_view(outline)?;
    let size = outline.w.min(outline.h) * LETTER_SHARE;
    let height = size * wording.line_height * LINES as f32;
    let band = Rect::new(outline.x, outline.bottom() - size - height, outline.w, height).rounded_out();
    let room = Rect::new(size, 0.0, band.w - 2.0 * size, band.h).scaled(1.0 / scale);
    let style = Text { content: String::new(), font_size: Some(size / scale), ..wording };

    let frames = Art::frames(texts.len(), band.size(), move |index| {
        let text = Text { content: texts[index].clone(), ..style.clone() };
        let layers = fonts.with_shaper(|shaper| {
            let block = shaper.lay_out(&text, room, 0.0).ok()?;
            let (rect, letters) = shaper.draw(&block, (band.x, band.y), scale, band, Color::WHITE)?;
            let boxes = block.lines.iter().map(|line| {
                let Rect { x, y, w, h } = line.scaled(scale).translated(band.x, band.y);
                Layer::new(Rect::new(x - size / 4.0, y, w + size / 2.0, h).snapped(), LayerContent::Solid(BOX))
            });
            Some(boxes.chain([bitmap_layer(rect, letters)]).collect::<Vec<_>>())
        })?;
        Some(Arc::new(cpu::draw(&Frame::of_layers(&layers, band))))
    });
    (!frames.is_empty()).then(|| Layer::new(band, LayerContent::Flipbook(Flipbook { frames, steps, r#loop })))
}

/// Captions are checked when they are uploaded or opened, and a video plays without any that turn out to be bad.
fn cues(media: &Media) -> Option<Vec<Cue>> {
    captions::parse(media.captions.as_ref()?).ok()
}

fn styled(cues: &[Cue]) -> Text {
    let content = cues.iter().map(|cue| cue.text.as_str()).collect::<Vec<_>>().join("\n");
    // One cue alone may be too short to tell its language.
    let style = json!({
        "language": han_language(&content), "content": content, "fontWeight": 500, "lineHeight": 1.3,
        "verticalAlign": "bottom",
    });
    serde_json::from_value(style).expect("the style is valid")
}

/// The texts that show, with cues that overlap one above the other, and steps that add up to `duration_ms`.
fn timed(cues: &[Cue], duration_ms: u64) -> (Vec<String>, Vec<Step>) {
    let changes = cues.iter().flat_map(|cue| [cue.start_ms, cue.end_ms]).filter(|at| *at < duration_ms);
    let changes = Vec::from_iter(changes.chain([0, duration_ms]).collect::<BTreeSet<_>>());
    let (mut waiting, mut showing) = (cues.iter().peekable(), Vec::new());
    let (mut texts, mut steps) = (Vec::new(), Vec::new());
    for span in changes.windows(2) {
        showing.extend(std::iter::from_fn(|| waiting.next_if(|cue| cue.start_ms <= span[0])));
        showing.retain(|cue| cue.end_ms > span[0]);
        showing.drain(..showing.len().saturating_sub(LINES));
        steps.push(Step { frame: (!showing.is_empty()).then_some(texts.len()), duration_ms: span[1] - span[0] });
        if !showing.is_empty() {
            texts.push(showing.iter().map(|cue| cue.text.as_str()).collect::<Vec<_>>().join("\n"));
        }
    }
    // A video that has ended keeps its last frame, but not its last words.
    steps.push(Step { frame: None, duration_ms: 0 });
    (texts, steps)
}
