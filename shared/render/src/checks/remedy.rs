//! The values that would mend a widget, to be tried out and put into words.

use std::fmt;

use placard_scene::{Color, Rect, Size, widgets::Config};
use serde_json::{Value, json};

/// Fields to set together.
#[derive(Clone, Default)]
pub(super) struct Remedy(Vec<(&'static str, Value)>);

impl Remedy {
    pub fn number(mut self, field: &'static str, value: f32) -> Self {
        self.0.push((field, json!(value.round() as i64)));
        self
    }

    pub fn color(mut self, field: &'static str, color: Color) -> Self {
        self.0.push((field, json!(color)));
        self
    }

    /// Adds the sides in which `wanted` is larger than `frame`, and the move that keeps it on the canvas.
    pub fn frame(mut self, frame: Rect, wanted: Rect, canvas: Size) -> Self {
        let across = (["frame.x", "frame.w"], frame.x, frame.w, wanted.w, canvas.width);
        let down = (["frame.y", "frame.h"], frame.y, frame.h, wanted.h, canvas.height);
        for ([place, side], start, has, wants, room) in [across, down] {
            let latest = room as f32 - wants.ceil();
            if wants > has {
                self = self.number(side, wants.ceil());
                self = if (0.0..start).contains(&latest) { self.number(place, latest) } else { self };
            }
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The config with these fields set. Those that it does not have are passed over.
    pub fn applied(&self, config: &Config) -> Option<Config> {
        let mut written = json!(config);
        self.0.iter().for_each(|(field, value)| written["config"][field] = value.clone());
        serde_json::from_value(written).ok()
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&listed(self.0.iter().map(|(field, value)| format!("`{field}` to {value}"))))
    }
}

/// "a, b and c", and of a long list its beginning.
pub(super) fn listed(items: impl IntoIterator<Item = String>) -> String {
    const MOST: usize = 12;
    let mut items: Vec<_> = items.into_iter().collect();
    if items.len() > MOST + 1 {
        let rest = items.split_off(MOST).len();
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
