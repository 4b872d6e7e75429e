//! How scenes and widgets arrive and leave.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An animation by which something arrives or leaves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Transition {
    /// `none` cuts, `fade` blends, `slide` moves across the canvas's edge, `wipe` uncovers, `zoom` scales and blends.
    #[schemars(title = "Kind")]
    pub kind: TransitionKind,
    /// How long it takes, in milliseconds.
    #[schemars(title = "Duration", range(max = 60_000))]
    pub duration_ms: u32,
    /// The way that the movement goes: `left`, `right`, `up` or `down` for slide (default `left`) and wipe (default
    /// `right`); `in` (default, growing) or `out` for zoom.
    #[schemars(title = "Direction")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    /// How long to wait before it starts, in milliseconds. Rising delays bring widgets in one after another.
    #[schemars(title = "Delay", range(max = 600_000))]
    pub delay_ms: u32,
}

impl Default for Transition {
    fn default() -> Self {
        Self { kind: TransitionKind::None, duration_ms: 600, direction: None, delay_ms: 0 }
    }
}

/// The transitions of a whole scene. The old scene's `out` and the new scene's `in` run together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Transitions {
    /// How the scene arrives.
    #[schemars(title = "In")]
    pub r#in: Transition,
    /// How the scene leaves.
    #[schemars(title = "Out")]
    pub out: Transition,
}

crate::schema::choices! {
    /// What a transition does.
    TransitionKind { None, Fade, Slide, Wipe, Zoom }
    /// The way that a transition moves.
    Direction { Left, Right, Up, Down, In, Out }
}
