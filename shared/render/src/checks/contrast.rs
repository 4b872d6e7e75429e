//! `LowContrast`: the colour of letters against what lies behind their strokes.

use placard_scene::{
    Color, Finding, FindingType, Rect,
    widgets::{Config, Fill, Shape, ShapeKind},
};

use super::{
    cover::HIDING,
    notes::Mark,
    remedy::Remedy,
    subject::{Inspection, Subject},
    swatch::{Point, over},
};
use crate::{Pixel, text::Letter};

const LEAST: f32 = 3.0;
/// What a remedy reaches where it can.
const GOOD: f32 = 4.5;
/// The share of a text's strokes that may lie on something too like them, such as a photo's highlights.
const STRAY: f32 = 0.1;
/// About as many points of a short text are looked at. A long one has a few for each of at most `MAX_LETTERS`.
const POINTS: usize = 96;
const MAX_LETTERS: usize = 300;
const CLEAR: Pixel = [0; 4];

/// What lies at one point of a stroke.
#[derive(Clone, Copy, PartialEq)]
struct Sample {
    /// The other widgets below, on the canvas.
    below: Pixel,
    /// The widget's own parts.
    own: Pixel,
    /// The translucent widgets above.
    veil: Pixel,
}

/// What a remedy can change.
#[derive(Clone, Copy)]
struct Style {
    ink: Color,
    plate: Option<Color>,
    halo: Option<Color>,
    opacity: u8,
    is_veiled: bool,
}

/// A text with what lies behind it. Each sample has the number of points in a row that gave it.
struct Reading<'a> {
    mark: &'a Mark,
    style: Style,
    samples: Vec<(Sample, usize)>,
}

pub(super) fn check(scene: &Inspection<'_>, subject: &Subject<'_>) -> Option<Finding> {
    let (reading, ratio, paper) = worst(scene, subject, &subject.notes.marks)?;
    let (words, ink, ratio) = (reading.mark.excerpt(), reading.style.ink, (ratio * 10.0).floor() / 10.0);
    let message =
        format!("{words} in {ink} has a contrast of {ratio:.1}:1 on the {paper} behind it, and needs {LEAST}:1.");
    let is_accent = subject.widget.config.look().is_some_and(|look| look.accent_color == Some(ink));
    let (field, pointer) = if is_accent { ("accentColor", "/config/accentColor") } else { ("color", "/config/color") };
    let hint = format!("Set {}.", remedy(scene, subject, &reading, field));
    Some(subject.finding(FindingType::LowContrast, pointer, message, hint))
}

/// The text that reads worst, if any reads badly, with its contrast and the colour behind it there.
fn worst<'a>(scene: &Inspection<'_>, subject: &Subject<'_>, marks: &'a [Mark]) -> Option<(Reading<'a>, f32, Color)> {
    let readings = marks.iter().filter(|mark| mark.is_worded()).filter_map(|mark| {
        let reading = Reading::of(scene, subject, mark);
        let (ratio, paper) = reading.contrast(reading.style)?;
        (ratio < LEAST).then_some((reading, ratio, paper))
    });
    readings.min_by(|a, b| a.1.total_cmp(&b.1))
}

/// The least change that mends it: lifting it from under a veil, another colour, a plate, or at last full opacity.
fn remedy(scene: &Inspection<'_>, subject: &Subject<'_>, reading: &Reading<'_>, field: &'static str) -> Remedy {
    let (none, style) = (Remedy::default, reading.style);
    let reaches = |style: Style, least: f32| reading.contrast(style).is_none_or(|(ratio, _)| ratio >= least);
    let [_, above] = scene.around(subject, subject.reach);
    let top = above.iter().map(|other| other.widget.z_index).max().unwrap_or_default();
    let lifted = |remedy: Remedy| remedy.number("zIndex", top as f32 + 1.0);
    if reaches(Style { is_veiled: false, ..style }, LEAST) {
        return lifted(none());
    }
    let toward = |end: Color, step: u16| Color([end.0[0], end.0[1], end.0[2], (step * 255 / 16) as u8]);
    let [red, green, blue, _] = style.ink.0;
    let solid = Color([red, green, blue, 255]);
    let inks = || (0..=16).flat_map(|step| [Color::BLACK, Color::WHITE].map(|end| toward(end, step).over(solid)));
    let ink =
        [GOOD, LEAST].into_iter().find_map(|least| inks().find(|ink| reaches(Style { ink: *ink, ..style }, least)));
    let mut plates = (8..=16).map(|step| toward(solid.readable_ink(), step));
    let plate = plates.find(|plate| reaches(Style { plate: Some(*plate), ..style }, GOOD));

    let mut remedies = Vec::from_iter(ink.map(|ink| none().color(field, ink)));
    // Text with no colour of its own would choose another on a new plate.
    remedies.extend(plate.map(|plate| none().color(field, style.ink).color("backgroundColor", plate)));
    if !subject.is_text() {
        let both = [Color::BLACK, Color::WHITE].map(|ink| none().color("color", ink).color("accentColor", ink));
        remedies.extend(both);
    }
    // A widget may have many texts, on parts whose colours follow from the one that is changed.
    let works = |remedy: &Remedy| {
        let marks = |config| scene.easel.marks(&config, subject.frame, subject.notes.behind);
        remedy
            .applied(&subject.widget.config)
            .and_then(marks)
            .is_some_and(|marks| worst(scene, subject, &marks).is_none())
    };
    remedies.into_iter().find(works).unwrap_or_else(|| {
        let mut all = none().color("color", Color::WHITE).color("backgroundColor", Color::BLACK);
        all = if subject.is_text() { all } else { all.color("accentColor", Color::WHITE) };
        if subject.opacity < 255 {
            all = if reaches(Style { opacity: 255, ..style }, LEAST) { none() } else { all }.number("opacity", 1.0);
        }
        if reading.samples.iter().any(|(sample, _)| sample.veil != CLEAR) { lifted(all) } else { all }
    })
}

/// Whether an upright widget has one colour all over `area`, but for its letters.
fn is_even(config: &Config, frame: Rect, area: Rect) -> bool {
    match config {
        Config::Text(text) => text.background_color.is_none() || frame.contains(area),
        Config::Shape(Shape {
            shape: ShapeKind::Rect,
            fill: Some(Fill::Solid(_)),
            stroke: None,
            corner_radius,
            ..
        }) => {
            // A rounded corner cuts less than a third of its radius off either side.
            frame.grown(-corner_radius / 3.0).contains(area)
        }
        _ => false,
    }
}

impl<'a> Reading<'a> {
    fn of(scene: &Inspection<'_>, subject: &Subject<'_>, mark: &'a Mark) -> Self {
        let area = subject.box_of(mark.bounds);
        let [below, above] = scene.around(subject, area);
        // Most text lies on plain panels, where one point tells all.
        let is_even = mark.backings.iter().all(|part| is_even(&part.config, part.frame, mark.bounds))
            && (below.iter().chain(&above))
                .all(|it| it.widget.rotation == 0.0 && is_even(&it.widget.config, it.frame, area));
        let zone = below.iter().rposition(|other| matches!(other.widget.config, Config::Playlist(_) | Config::Web(_)));
        let plate = mark.text.background_color;
        let sample = |spot: Point| {
            let point = scene.shown(subject, mark, spot)?;
            let veil = Some(scene.blend(&above, point)).filter(|veil| veil[3] < HIDING)?;
            let own = mark.backings.iter().fold(CLEAR, |own, part| {
                let swatch =
                    part.swatch.get_or_init(|| scene.easel.swatch(&part.config, part.frame, subject.notes.behind));
                swatch.as_ref().map_or(own, |swatch| over(swatch.at(spot), 255, own))
            });
            // Nobody knows what a zone or a web page will show, so text is judged there only on something that hides most of it.
            if let Some(zone) = zone.filter(|zone| below[*zone].pixel(&scene.easel, point) != CLEAR) {
                let backed = over(plate.map_or(CLEAR, Color::premultiplied), 255, own);
                over(backed, subject.opacity, scene.blend(&below[zone + 1..], point))[3].checked_sub(HIDING)?;
            }
            Some(Sample { below: over(scene.blend(&below, point), 255, scene.background.0), own, veil })
        };
        let count = mark.letters.len().max(1);
        let letters = mark.letters.iter().step_by(count.div_ceil(MAX_LETTERS)).filter(|letter| !letter.is_colored);
        let each = (POINTS / count).clamp(3, Letter::SPOTS);
        let spots = letters.enumerate().flat_map(|(at, letter)| (0..each).map(move |spot| letter.spot(at + spot)));
        let mut samples: Vec<(Sample, usize)> = Vec::new();
        for sample in spots.filter_map(sample).take(if is_even { 1 } else { usize::MAX }) {
            match samples.last_mut().filter(|(last, _)| *last == sample) {
                Some((_, count)) => *count += 1,
                None => samples.push((sample, 1)),
            }
        }
        Self {
            mark,
            style: Style { ink: mark.ink, plate, halo: mark.halo, opacity: subject.opacity, is_veiled: true },
            samples,
        }
    }

    /// The contrast that all but the stray points reach, and the colour behind the point that decides it.
    fn contrast(&self, style: Style) -> Option<(f32, Color)> {
        let rate = |&(Sample { below, own, veil }, count): &(Sample, usize)| {
            let on = |color: Option<Color>, pixel| color.map_or(pixel, |color| over(color.premultiplied(), 255, pixel));
            let veil = if style.is_veiled { veil } else { CLEAR };
            let seen = |color| Color(over(veil, 255, over(on(color, on(style.plate, own)), style.opacity, below)));
            let (ink, paper) = (seen(Some(style.ink)), seen(None));
            let on_halo = style.halo.map_or(0.0, |halo| ink.contrast(seen(Some(halo))));
            (ink.contrast(paper).max(on_halo), paper, count)
        };
        let mut rated: Vec<_> = self.samples.iter().map(rate).collect();
        rated.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (strays, mut passed) = (rated.iter().map(|rated| rated.2).sum::<usize>() as f32 * STRAY, 0);
        rated.into_iter().find_map(|(ratio, paper, count)| {
            passed += count;
            (passed as f32 > strays).then_some((ratio, paper))
        })
    }
}
