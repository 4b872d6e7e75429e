//! Warnings about the scene as a whole: too many text sizes, font families or things that move.

use std::cmp::Reverse;

use placard_media::gif::Animation;
use placard_scene::{Finding, FindingType, MediaKind, widgets::Config};

use super::{
    fit::smallest,
    remedy::listed,
    subject::{Inspection, Subject},
};

const MOST_SIZES: usize = 5;
const MOST_FAMILIES: usize = 2;
/// A video with a ticker below it is the commonest sign there is.
const MOST_MOVING: usize = 2;

/// Only the sizes that the designer set count: not those that text finds for itself, nor an app's.
pub(super) fn text_sizes(scene: &Inspection<'_>) -> Option<Finding> {
    let mut sizes = by_use(scene, |subject| match &subject.widget.config {
        Config::Text(text) => text.font_size.map(f32::round),
        _ => None,
    });
    let count = Some(sizes.len()).filter(|count| *count > MOST_SIZES)?;
    sizes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let all = listed(sizes.iter().map(|(size, _)| size.to_string()));
    // Of the two nearest sizes the rarer goes, until few enough are left.
    let mut dropped = Vec::new();
    while sizes.len() > MOST_SIZES {
        let step = |at: &usize| sizes[at + 1].0 / sizes[*at].0;
        let at = (0..sizes.len() - 1).min_by(|a, b| step(a).total_cmp(&step(b)))?;
        let keeps_smaller = sizes[at].1.len() >= sizes[at + 1].1.len() && sizes[at].0 >= smallest(&scene.easel);
        dropped.push(sizes.remove(at + usize::from(keeps_smaller)));
    }
    let nearest = |size: f32| {
        let distance = |kept: &f32| (kept / size).ln().abs();
        sizes.iter().map(|(kept, _)| *kept).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(size)
    };
    let changes = listed(dropped.iter().map(|(size, _)| format!("{size} to {}", nearest(*size))));
    let message = format!("The scene has {count} text sizes ({all} px). More than {MOST_SIZES} look restless.");
    let hint = format!("Change every `fontSize` of {changes}.");
    Some(dropped[0].1[0].finding(FindingType::TooManyTextSizes, "/config/fontSize", message, hint))
}

pub(super) fn families(scene: &Inspection<'_>) -> Option<Finding> {
    let mut families =
        by_use(scene, |subject| scene.easel.fonts.family_name(&subject.worded_marks().next()?.text.font_family));
    families.sort_by_key(|(_, users)| Reverse(users.len()));
    let (_, users) = families.get(MOST_FAMILIES)?;
    let names = |from| listed(families.iter().skip(from).map(|(name, _)| format!("\"{name}\"")));
    let (count, all) = (families.len(), names(0));
    let message = format!("The scene has {count} font families ({all}). More than {MOST_FAMILIES} look restless.");
    let hint = format!("Set `fontFamily` to \"{}\" in place of {}.", families[0].0, names(MOST_FAMILIES));
    Some(users[0].finding(FindingType::TooManyFonts, "/config/fontFamily", message, hint))
}

/// What counts moves all the time. Entrances end, and pages and clocks rest between their steps.
pub(super) fn animations(scene: &Inspection<'_>) -> Option<Finding> {
    let moves = |subject: &&Subject<'_>| match &subject.widget.config {
        Config::Video(_) => true,
        Config::Image(image) => (scene.easel.pictures.media(&image.media_id, MediaKind::Image).ok())
            .and_then(|media| Animation::open(media.bytes.clone()))
            .is_some_and(|animation| animation.plays.is_none()),
        _ => subject.notes.scrolls,
    };
    let mut moving: Vec<_> = scene.subjects.iter().filter(moves).collect();
    moving.sort_by(|a, b| (b.frame.w * b.frame.h).total_cmp(&(a.frame.w * a.frame.h)));
    let (mut kept, mut extra) = (Vec::<&Subject<'_>>::new(), Vec::new());
    for subject in &moving {
        // Nobody can read two tickers at once.
        let is_ticker = |it: &&Subject<'_>| it.notes.scrolls && it.widget.config.look().is_some();
        let is_second_ticker = is_ticker(subject) && kept.iter().any(is_ticker);
        if kept.len() < MOST_MOVING && !is_second_ticker { &mut kept } else { &mut extra }.push(*subject);
    }
    let names = |subjects: &[&Subject<'_>]| listed(subjects.iter().map(|subject| subject.name()));
    let first = extra.first()?;
    let message = format!("{} widgets move at once and compete for the eye: {}.", moving.len(), names(&moving));
    let hint = format!("Keep at most {MOST_MOVING} moving, and one ticker: remove or replace {}.", names(&extra));
    Some(first.finding(FindingType::CompetingAnimations, "", message, hint))
}

/// The values that widgets with words have, each with those widgets.
fn by_use<'a, T: PartialEq>(
    scene: &'a Inspection<'a>,
    value: impl Fn(&'a Subject<'a>) -> Option<T>,
) -> Vec<(T, Vec<&'a Subject<'a>>)> {
    let mut uses: Vec<(T, Vec<_>)> = Vec::new();
    for subject in scene.subjects.iter().filter(|subject| subject.worded_marks().next().is_some()) {
        let Some(value) = value(subject) else { continue };
        match uses.iter_mut().find(|(other, _)| *other == value) {
            Some((_, users)) => users.push(subject),
            None => uses.push((value, vec![subject])),
        }
    }
    uses
}
