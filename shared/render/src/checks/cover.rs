//! `WidgetCovered`: text that is hidden in part or runs into other text, and widgets that are hidden nearly whole.

use placard_scene::{Finding, FindingType, Rect, widgets::Config};

use super::{
    notes::Mark,
    remedy::Remedy,
    subject::{Inspection, Subject, holds},
    swatch::Point,
};
use crate::text::Letter;

/// From this alpha on, what lies above hides rather than tints.
pub(super) const HIDING: u8 = 204;
/// Text is covered when it loses this share of all its strokes, or most of any one letter.
const TEXT_SHARE: f32 = 0.2;
const WIDGET_SHARE: f32 = 0.95;
/// A rule that is thinner than this share of an em strikes text through, and leaves it legible.
const STRIKE: f32 = 0.25;
const GRID: usize = 16;
/// Limits on the work for one text: the letters that are looked at, and those above that they are compared with.
const MAX_LETTERS: usize = 300;
const MAX_RIVALS: usize = 2000;

pub(super) fn check(scene: &Inspection<'_>, subject: &Subject<'_>) -> Option<Finding> {
    let [_, above] = scene.around(subject, subject.reach);
    let top = above.last()?.widget.z_index;
    let finding = |pointer, message, hint| subject.finding(FindingType::WidgetCovered, pointer, message, hint);
    let hidden = |what: String, points: &[Point], share: f32| {
        let hiding =
            |other: &&&Subject<'_>| points.iter().map(|at| u32::from(other.pixel(&scene.easel, *at)[3])).sum::<u32>();
        let cover = above.iter().max_by_key(hiding).map(|cover| cover.name()).unwrap_or_default();
        let message = format!("{:.0}% of {what} is hidden behind {cover}.", (share * 100.0).max(1.0));
        let lifted = Remedy::default().number("zIndex", top as f32 + 1.0);
        finding("/zIndex", message, format!("Set {lifted}, or move one of the two."))
    };
    // What scrolls comes out from under a label or a logo again.
    let in_text = subject.worded_marks().filter(|_| !subject.notes.scrolls).find_map(|mark| {
        let area = subject.box_of(mark.bounds);
        let mut near = above.clone();
        near.retain(|other| !other.reach.intersection(area).is_empty() && !strikes(other, mark));
        if near.is_empty() {
            return None;
        }
        if let Some((points, share)) = lost(scene, subject, mark, |point| scene.blend(&near, point)[3] >= HIDING) {
            return Some(hidden(mark.excerpt(), &points, share));
        }
        near.iter().find_map(|other| {
            let (rival, distance) = collision(scene, subject, mark, other)?;
            let message = format!("{} runs into {} of {}.", mark.excerpt(), rival.excerpt(), other.name());
            let moved = Remedy::default().number("frame.y", subject.frame.y + distance);
            Some(finding("/frame", message, format!("Set {moved}, or move the other text.")))
        })
    });
    in_text.or_else(|| {
        let (points, share) = buried(scene, subject, &above).filter(|_| !subject.is_text())?;
        Some(hidden(format!("this {} widget", subject.widget.config.widget_type()), &points, share))
    })
}

fn strikes(other: &Subject<'_>, mark: &Mark) -> bool {
    let Config::Shape(shape) = &other.widget.config else { return false };
    let is_line = shape.shape == placard_scene::widgets::ShapeKind::Line;
    (if is_line { shape.stroke_width } else { other.frame.w.min(other.frame.h) }) < STRIKE * mark.font_size
}

/// The points of a text that are lost and their share of it, if that is enough to matter.
fn lost(
    scene: &Inspection<'_>,
    subject: &Subject<'_>,
    mark: &Mark,
    is_lost: impl Fn(Point) -> bool,
) -> Option<(Vec<Point>, f32)> {
    let (mut points, mut count, mut loses_a_letter) = (Vec::new(), 0, false);
    for letter in mark.letters.iter().step_by(mark.letters.len().div_ceil(MAX_LETTERS).max(1)) {
        let before = points.len();
        let shown = (0..Letter::SPOTS).filter_map(|spot| scene.shown(subject, mark, letter.spot(spot)));
        points.extend(shown.inspect(|_| count += 1).filter(|point| is_lost(*point)));
        let is_punctuation = letter.bounds.h < 0.4 * mark.font_size;
        loses_a_letter |= !is_punctuation && 2 * (points.len() - before) > Letter::SPOTS;
    }
    let share = points.len() as f32 / count.max(1) as f32;
    (loses_a_letter || share >= TEXT_SHARE).then_some((points, share))
}

/// A text of `other` whose letters lie on this one's, and how far down this one must move to be clear of it.
fn collision<'a>(
    scene: &Inspection<'_>,
    subject: &Subject<'_>,
    mark: &Mark,
    other: &'a Subject<'_>,
) -> Option<(&'a Mark, f32)> {
    let own = subject.box_of(mark.bounds);
    let is_near = |bounds| !other.box_of(bounds).intersection(own).is_empty();
    // A copy of a text is its shadow or outline, and a faint one is a watermark.
    let is_strong = |mark: &Mark, of: &Subject<'_>| u16::from(mark.ink.0[3]) * u16::from(of.opacity) > 128 * 255;
    let is_rival = |it: &&Mark| is_near(it.bounds) && it.text.content != mark.text.content && is_strong(it, other);
    let rival = other.worded_marks().filter(is_rival).take(8).filter(|_| is_strong(mark, subject)).find(|rival| {
        let letters = rival.letters.iter().map(|letter| letter.bounds.intersection(rival.frame));
        let boxes: Vec<_> = letters.filter(|bounds| !bounds.is_empty() && is_near(*bounds)).take(MAX_RIVALS).collect();
        let is_lost = |point| {
            let point = other.to_upright(point);
            boxes.iter().any(|bounds| holds(*bounds, point))
        };
        lost(scene, subject, mark, is_lost).is_some()
    })?;
    let all = |of: &Subject<'_>| of.box_of(of.worded_marks().map(|it| it.bounds).fold(Rect::default(), Rect::union));
    let (own, others, gap) = (all(subject), all(other), mark.font_size / 4.0);
    let (up, down) = (others.y - own.bottom() - gap, others.bottom() - own.y + gap);
    let goes_up =
        subject.frame.y + up >= 0.0 && (-up < down || subject.frame.bottom() + down > scene.easel.canvas.rect().h);
    Some((rival, if goes_up { up } else { down }))
}

/// The hidden points of a widget and their share of it, if that is nearly all.
fn buried(scene: &Inspection<'_>, subject: &Subject<'_>, above: &[&Subject<'_>]) -> Option<(Vec<Point>, f32)> {
    let (canvas, area) = (scene.easel.canvas.rect(), |rect: Rect| rect.w * rect.h);
    let seen = subject.box_of(subject.frame).intersection(canvas);
    let paints =
        |other: &&&Subject<'_>| !matches!(&other.widget.config, Config::Text(text) if text.background_color.is_none());
    if above.iter().filter(paints).map(|other| area(other.reach.intersection(seen))).sum::<f32>() < area(seen) / 2.0 {
        return None;
    }
    // A shape or a background that shows only as a border round what lies on it is doing its job.
    let is_backing = matches!(subject.widget.config, Config::Shape(_)) || area(seen) > 0.9 * area(canvas);
    let along = |step: usize, from: f32, length: f32| {
        let inset = if is_backing { 0.5 } else { length / (2 * GRID) as f32 };
        from + inset + (length - 2.0 * inset) * step as f32 / (GRID - 1) as f32
    };
    let Rect { x, y, w, h } = subject.frame;
    let grid = (0..GRID * GRID).map(|at| subject.to_canvas((along(at % GRID, x, w), along(at / GRID, y, h))));
    let is_app = subject.widget.config.look().is_some();
    let shown = grid.filter(|point| holds(canvas, *point) && (is_app || subject.pixel(&scene.easel, *point)[3] > 0));
    let (hidden, visible): (Vec<_>, Vec<_>) = shown.partition(|point| scene.blend(above, *point)[3] >= 250);
    let share = hidden.len() as f32 / (hidden.len() + visible.len()).max(1) as f32;
    (share >= WIDGET_SHARE).then_some((hidden, share))
}
