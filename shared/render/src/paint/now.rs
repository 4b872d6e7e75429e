//! Paints a text widget that has `{{now.*}}` in it: a picture for each minute or day to come.

use placard_scene::{
    Locale, Rect,
    bindings::{Tick, expand_now},
    widgets::Text,
};

use super::{
    Painted, Surface,
    parts::{self, Part},
};

const MINUTE_MS: i64 = 60_000;

pub(super) fn paint(text: &Text, tick: Tick, surface: &Surface<'_>) -> Painted {
    let (whole, occasion) = (Rect { x: 0.0, y: 0.0, ..surface.canvas_frame }, surface.occasion);
    parts::over_time(surface, |at_ms| {
        let time = occasion.zone.wall(at_ms);
        let next_ms = match tick {
            // The next minute on the wall clock comes twice on the night that summer time ends.
            Tick::Minute => (at_ms.div_euclid(MINUTE_MS) + 1) * MINUTE_MS,
            Tick::Day => occasion.zone.first(tick.after(time)),
        };
        let text = Text { content: expand_now(&text.content, time, &occasion.locale), ..text.clone() };
        (vec![Part::text(whole, text)], Some(next_ms))
    })
}

/// A text in every month, on every weekday and at all times of day, which tells the fonts that it needs.
pub(crate) fn wording(text: &Text, locale: &Locale) -> Vec<Text> {
    if Tick::of(&text.content).is_none() {
        return vec![text.clone()];
    }
    let read = |time| Text { content: expand_now(&text.content, time, locale), ..text.clone() };
    super::sheet::sample_times().map(read).collect()
}
