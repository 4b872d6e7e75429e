//! `MissingGlyph` and `ImageUpscaled`: fonts and pictures that lack what a widget asks of them.

use std::collections::BTreeSet;

use placard_scene::{
    Finding, FindingType, MediaKind, Rect,
    widgets::{Config, Fit},
};

use super::{
    remedy::{Remedy, listed},
    subject::Subject,
    swatch::Easel,
};

/// Up to this enlargement, as from 720 lines to 1080, a picture still looks sharp at a distance.
const MOST_ENLARGED: f32 = 1.5;

pub(super) fn missing_glyphs(subject: &Subject<'_>) -> Option<Finding> {
    let marks = || subject.notes.marks.iter().filter(|mark| !mark.missing.is_empty());
    let words = marks().next()?.excerpt();
    let missing: BTreeSet<_> = marks().flat_map(|mark| &mark.missing).collect();
    let code = |c: &char| format!("U+{:04X}", u32::from(*c));
    let named = listed(missing.iter().map(|c| format!("\"{c}\" ({})", code(c))));
    let message = format!("No font has {named}, so {words} shows an empty box there.");
    let codes = listed(missing.into_iter().map(code));
    let hint = format!("Remove {codes} from the text, or upload a font that has it and name that in `fontFamily`.");
    let pointer = if subject.is_text() { "/config/content" } else { "/config" };
    Some(subject.finding(FindingType::MissingGlyph, pointer, message, hint))
}

pub(super) fn upscaled(easel: &Easel<'_>, subject: &Subject<'_>) -> Option<Finding> {
    let Config::Image(image) = &subject.widget.config else { return None };
    let media = easel.pictures.media(&image.media_id, MediaKind::Image).ok()?;
    let own = easel.pictures.pixel_size(media)?.rect();
    let (across, down) = (subject.frame.w / own.w, subject.frame.h / own.h);
    let factor = match image.fit.or(media.fit).unwrap_or_default() {
        Fit::Cover | Fit::Fill => across.max(down),
        Fit::Contain | Fit::BlurFill => across.min(down),
    };
    if factor <= MOST_ENLARGED + 0.01 {
        return None;
    }
    let (Rect { w, h, .. }, frame) = (own, subject.frame);
    let message = format!("The picture has {w} by {h} pixels and is enlarged {factor:.1} times, so it looks blurred.");
    let side = |length: f32| (length / factor).floor().max(1.0);
    let smaller = Remedy::default().number("frame.w", side(frame.w)).number("frame.h", side(frame.h));
    let (w, h) = ((w * factor).round(), (h * factor).round());
    let hint = format!("Use a picture of {w} by {h} pixels, or set {smaller}.");
    Some(subject.finding(FindingType::ImageUpscaled, "/config/mediaId", message, hint))
}
