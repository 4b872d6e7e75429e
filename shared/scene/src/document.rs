//! The scene document. Reading one ignores unknown fields, as a player must; `validate` is what refuses them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Color, Locale, Rect, Size, Tap, Transition, Transitions, Zone, layouts, widgets::Config};

/// A scene: widgets on a canvas.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    /// The surface that widgets lie on. A screen of another shape fits it inside, on its background colour.
    #[schemars(title = "Canvas")]
    pub canvas: Canvas,
    /// A layout template, whose slots widgets can name in place of a frame.
    #[schemars(title = "Layout template")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout_template_id: Option<String>,
    /// What the scene shows.
    #[schemars(title = "Widgets")]
    pub widgets: Vec<Widget>,
    /// How the scene arrives and leaves.
    #[schemars(title = "Transitions")]
    #[serde(default)]
    pub transitions: Transitions,
    /// How dates and numbers are written, such as `en-GB` or `de`. Left out, the organization's locale.
    #[schemars(title = "Locale")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub locale: Option<Locale>,
    /// The IANA zone in which clocks and dates are read. Left out, the display's.
    #[schemars(title = "Time zone")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<Zone>,
}

/// The surface of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Canvas {
    /// Width in pixels, such as 1920.
    #[schemars(title = "Width", range(min = 1))]
    pub width: u32,
    /// Height in pixels, such as 1080.
    #[schemars(title = "Height", range(min = 1))]
    pub height: u32,
    /// A CSS colour behind all widgets.
    #[schemars(title = "Background colour")]
    #[serde(default = "white")]
    pub background_color: Color,
}

/// One thing on the canvas.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Widget {
    /// Any text that is unique in the scene. It is assigned when missing.
    #[schemars(title = "Id", length(min = 1, max = 64))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The app that provides the widget. It follows from `widgetType`, so it can be left out.
    #[schemars(title = "App")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub app_id: Option<String>,
    /// The app version that the config was written for. It is kept, and has no effect on built-in apps.
    #[schemars(title = "App version")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub app_version_pin: Option<String>,
    /// The `widgetType` and its `config`.
    #[serde(flatten)]
    #[schemars(with = "crate::widgets::AnyConfig")]
    pub config: Config,
    /// Where it lies, in canvas pixels. Required unless `slotName` is given.
    #[schemars(title = "Frame")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame: Option<Rect>,
    /// A slot of the layout template, which replaces the frame. A slot holds one widget.
    #[schemars(title = "Slot")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slot_name: Option<String>,
    /// Higher lies on top. Among equals, later in the list lies on top.
    #[schemars(title = "Stacking order", range(min = -1_000_000, max = 1_000_000))]
    #[serde(default)]
    pub z_index: i32,
    /// From 0, invisible, to 1.
    #[schemars(title = "Opacity", range(min = 0, max = 1))]
    #[serde(default = "opaque")]
    pub opacity: f32,
    /// Degrees clockwise, about the middle of the frame.
    #[schemars(title = "Rotation", range(min = -3600, max = 3600))]
    #[serde(default)]
    pub rotation: f32,
    /// How the widget arrives when its scene appears.
    #[schemars(title = "Entrance")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enter: Option<Transition>,
    /// What a touch or click within its frame shows. Widgets with no tap let a touch through to those beneath.
    #[schemars(title = "Tap")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_tap: Option<Tap>,
}

/// A widget with its slot resolved.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    /// The widget.
    pub widget: &'a Widget,
    /// Where it lies, in canvas pixels.
    pub frame: Rect,
}

impl Document {
    /// The widgets from bottom to top, each with its frame.
    pub fn stack(&self) -> Vec<Placed<'_>> {
        let template = self.layout_template_id.as_deref().and_then(layouts::find);
        let mut stack: Vec<_> = self
            .widgets
            .iter()
            .filter_map(|widget| {
                let slot = template.zip(widget.slot_name.as_deref()).and_then(|(template, name)| template.slot(name));
                let frame = slot.map(|slot| slot.frame(self.canvas.size())).or(widget.frame)?;
                Some(Placed { widget, frame })
            })
            .collect();
        stack.sort_by_key(|placed| placed.widget.z_index);
        stack
    }

    /// Takes some widgets off the canvas. They stay in the list, so that the others keep their paths in findings.
    pub fn leave_out(&mut self, is_left_out: impl Fn(&Config) -> bool) {
        for widget in self.widgets.iter_mut().filter(|widget| is_left_out(&widget.config)) {
            (widget.frame, widget.slot_name) = (None, None);
        }
    }

    /// The media that the widgets show. One used twice comes twice.
    pub fn media_ids(&self) -> impl Iterator<Item = &str> {
        self.widgets.iter().filter_map(|widget| widget.config.media_id())
    }

    /// The media, the playlists in its zones, and what its taps show.
    pub fn used_ids(&self) -> impl Iterator<Item = &str> {
        let shown = self.widgets.iter().filter_map(|widget| match &widget.config {
            Config::Playlist(zone) => Some(zone.playlist_id.as_str()),
            other => other.media_id(),
        });
        shown.chain(self.tap_targets())
    }
}

impl Canvas {
    /// Width and height.
    pub fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}

fn white() -> Color {
    Color::WHITE
}

fn opaque() -> f32 {
    1.0
}
