//! `TextOverflow` and `TextTooSmall`: whether text fits its frame, at a size that can be read.

use placard_scene::{
    Finding, FindingType, Rect,
    widgets::{Config, Overflow, Text},
};
use serde_json::json;

use super::{notes::Mark, remedy::Remedy, subject::Subject, swatch::Easel};

/// The smallest size that reads at a distance, as a share of the canvas's long side.
const SMALLEST: f32 = 24.0 / 1920.0;
/// Text that shrinks by no more than this share still looks as it was meant to.
const TRIFLING_SHRINK: f32 = 0.1;
/// A letter may lose this much of an em at the frame's edge before it looks cut.
const TRIFLING_CUT: f32 = 0.06;
const ENDLESS: f32 = 1e6;
/// The multiples of what seems to be needed that are tried on an app's widget.
const TRIALS: [f32; 5] = [1.0, 1.15, 1.4, 2.0, 3.0];

pub(super) fn overflow(easel: &Easel<'_>, subject: &Subject<'_>) -> Option<Finding> {
    let Config::Text(own) = &subject.widget.config else { return cut_in_app(easel, subject) };
    let finding = |field, message, hint| Some(subject.finding(FindingType::TextOverflow, field, message, hint));
    let grown =
        |text, size| Remedy::default().frame(subject.frame, frame_for(easel, text, size, subject.frame), easel.canvas);
    if subject.frame.grown(-own.padding).is_empty() && !own.content.trim().is_empty() {
        let grown = grown(own, own.font_size.unwrap_or(2.0 * smallest(easel).ceil()));
        let message = "The text does not show: its frame, less its padding, leaves no room.";
        return finding("/config/content", message.into(), format!("Set {grown}."));
    }
    let wanted = own.font_size?;
    let is_shrunk = |mark: &Mark| mark.font_size < wanted * (1.0 - TRIFLING_SHRINK) && mark.font_size < wanted - 1.0;
    let marks = subject.notes.marks.iter().filter(|mark| is_shrunk(mark) || is_cut(mark));
    let mark = marks.max_by(|a, b| b.font_size.total_cmp(&a.font_size).then(a.height.total_cmp(&b.height)))?;
    let (words, excess) = (mark.excerpt(), excess(mark).round());
    let message = match own.overflow {
        Overflow::Shrink => format!("{words} does not fit at {wanted} px, and shrank to {} px.", mark.font_size),
        Overflow::Clip => format!("{words} is cut off: it is {excess} px taller than its frame allows."),
        Overflow::Ellipsis => {
            format!("{words} is cut short with \"…\": it is {excess} px taller than its frame allows.")
        }
    };
    let fitting = fitting_size(easel, &mark.text, subject.frame);
    let smaller =
        (fitting >= smallest(easel)).then(|| format!(", or {}", Remedy::default().number("fontSize", fitting)));
    let hint = format!("Set {}{}, or shorten the text.", grown(&mark.text, wanted), smaller.unwrap_or_default());
    finding("/config/content", message, hint)
}

pub(super) fn too_small(easel: &Easel<'_>, subject: &Subject<'_>) -> Option<Finding> {
    let least = smallest(easel);
    let is_small = |mark: &Mark| mark.font_size < least - 0.1 && mark.is_worded();
    let mark =
        subject.notes.marks.iter().filter(|it| is_small(it)).min_by(|a, b| a.font_size.total_cmp(&b.font_size))?;
    let (size, enough) = ((mark.font_size * 10.0).round() / 10.0, least.ceil());
    let message =
        format!("{} is {size} px, too small to read at a distance: this canvas needs {enough} px.", mark.excerpt());
    let (pointer, hint) = if subject.is_text() {
        let frame = frame_for(easel, &mark.text, enough, subject.frame);
        (
            "/config/fontSize",
            format!("Set {}.", Remedy::default().number("fontSize", enough).frame(subject.frame, frame, easel.canvas)),
        )
    } else {
        mend_app(easel, subject, enough / mark.font_size, enough / mark.font_size, is_small)
    };
    Some(subject.finding(FindingType::TextTooSmall, pointer, message, hint))
}

pub(super) fn smallest(easel: &Easel<'_>) -> f32 {
    easel.canvas.width.max(easel.canvas.height) as f32 * SMALLEST
}

/// An app chooses its sizes, so shrinking is no fault. Nor is a story that it ends after a few lines.
fn cut_in_app(easel: &Easel<'_>, subject: &Subject<'_>) -> Option<Finding> {
    let is_paragraph = |mark: &Mark| mark.frame.h > 1.9 * mark.font_size * mark.text.line_height;
    let is_news = matches!(subject.widget.config, Config::News(_));
    let is_lost = |mark: &Mark| is_cut(mark) && !(is_news && is_paragraph(mark));
    let mut lost = subject.notes.marks.iter().filter(|mark| is_lost(mark));
    let (mark, more) = (lost.next()?, lost.count());
    let line = lay_out(easel, &mark.text, mark.font_size, Rect::new(0.0, 0.0, ENDLESS, ENDLESS)).width;
    let (needs, has, side) = if line > mark.frame.w && !is_paragraph(mark) {
        (line, mark.frame.w, "wider")
    } else {
        (mark.height, mark.height - excess(mark), "taller")
    };
    let others = if more > 0 { format!(" In all, {} texts are cut.", more + 1) } else { String::new() };
    let message =
        format!("{} is cut short: it is {} px {side} than its place.{others}", mark.excerpt(), (needs - has).ceil());
    let (pointer, hint) = mend_app(easel, subject, 1.1, has / needs, is_lost);
    Some(subject.finding(FindingType::TextOverflow, pointer, message, hint))
}

/// Tries an app's widget with another `fontSize`, if it has one, and in larger frames, until no text `is_wrong`.
fn mend_app(
    easel: &Easel<'_>,
    subject: &Subject<'_>,
    frame_factor: f32,
    size_factor: f32,
    is_wrong: impl Fn(&Mark) -> bool,
) -> (&'static str, String) {
    let (Subject { widget, frame, .. }, canvas) = (subject, easel.canvas.rect());
    let size = json!(widget.config)["config"]["fontSize"].as_f64().map(|size| size as f32 * size_factor);
    let size = size.map(|size| if size_factor > 1.0 { size.ceil() } else { size.floor().max(smallest(easel).ceil()) });
    let resized = size.map_or_else(Remedy::default, |size| Remedy::default().number("fontSize", size));
    let config = resized.applied(&widget.config).unwrap_or_else(|| widget.config.clone());
    let grown = |across: f32, down: f32| {
        let side = |length: f32, factor: f32, most: f32| (length * factor).ceil().min(most).max(length);
        Rect { w: side(frame.w, across, canvas.w), h: side(frame.h, down, canvas.h), ..*frame }
    };
    let larger = TRIALS.map(|trial| trial * frame_factor).map(|by| [grown(by, 1.0), grown(1.0, by), grown(by, by)]);
    let mut tried = Vec::from_iter(resized.is_empty().then_some(*frame));
    for trial in [*frame].into_iter().chain(larger.into_iter().flatten()) {
        if !tried.contains(&trial)
            && easel.marks(&config, trial, subject.notes.behind).is_some_and(|marks| !marks.iter().any(&is_wrong))
        {
            let pointer = if resized.is_empty() { "/frame" } else { "/config/fontSize" };
            return (pointer, format!("Set {}, or give it less to show.", resized.frame(*frame, trial, easel.canvas)));
        }
        tried.push(trial);
    }
    ("/config", "Give it less to show, in shorter texts or fewer rows or columns.".into())
}

fn excess(mark: &Mark) -> f32 {
    mark.height - (mark.frame.h - 2.0 * mark.text.padding)
}

/// Lines that are a little too tall lose only the space round their letters.
fn is_cut(mark: &Mark) -> bool {
    let loses_ink = || !mark.frame.grown(TRIFLING_CUT * mark.font_size).contains(mark.bounds);
    let has_lines = mark.height > 1.5 * mark.font_size * mark.text.line_height;
    excess(mark) > 0.5
        && match mark.text.overflow {
            Overflow::Shrink => false,
            Overflow::Clip => loses_ink(),
            Overflow::Ellipsis => has_lines || loses_ink(),
        }
}

struct Extent {
    font_size: f32,
    width: f32,
    height: f32,
}

/// What text comes to in `room`, if it may shrink from `size`.
fn lay_out(easel: &Easel<'_>, text: &Text, size: f32, room: Rect) -> Extent {
    let text = Text { font_size: Some(size), overflow: Overflow::Shrink, ..text.clone() };
    let block = easel.fonts.with_shaper(|shaper| shaper.lay_out(&text, room, size)).ok();
    block.map_or(Extent { font_size: size, width: 0.0, height: 0.0 }, |block| Extent {
        font_size: block.font_size,
        width: block.lines.iter().map(|line| line.w).fold(0.0, f32::max),
        height: block.height,
    })
}

/// A frame that holds the text at `size`. It is wider only if a word needs that, or if one line has only just wrapped.
fn frame_for(easel: &Easel<'_>, text: &Text, size: f32, frame: Rect) -> Rect {
    let (room, edges) = (frame.grown(-text.padding), 2.0 * text.padding);
    let at = |width: f32| lay_out(easel, text, size, Rect::new(0.0, 0.0, width, ENDLESS));
    let unwrapped = at(ENDLESS);
    let is_line = room.h < 2.0 * size * text.line_height && frame.x + unwrapped.width + edges < easel.canvas.rect().w;
    let mut width = if is_line { room.w.max(unwrapped.width.ceil() + 1.0) } else { room.w.max(size) };
    let mut extent = at(width);
    while extent.font_size < size && width < unwrapped.width {
        width = (width * size / extent.font_size).ceil().min(unwrapped.width.ceil() + 1.0);
        extent = at(width);
    }
    Rect { w: if width > room.w { width + edges } else { frame.w }, h: extent.height + edges - 0.005, ..frame }
}

/// The largest `fontSize` at which the text fits. Letter spacing does not follow that field, so it may take a few tries.
fn fitting_size(easel: &Easel<'_>, text: &Text, frame: Rect) -> f32 {
    let smaller = |size: &f32| {
        Some(lay_out(easel, text, *size, frame.grown(-text.padding)).font_size).filter(|fitting| fitting < size)
    };
    std::iter::successors(text.font_size, smaller).take(8).last().unwrap_or_default().floor()
}
