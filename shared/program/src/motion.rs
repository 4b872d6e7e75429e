//! Where a moving layer is at a given time.
//!
//! The web display's script repeats this arithmetic; `tests/vectors.json` holds the two together.

use serde::{Deserialize, Serialize};

/// How a layer moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Motion {
    /// Through a list of poses, once.
    Keyframes(Keyframes),
    /// Evenly along a line, again and again.
    Scroll {
        /// How far right it gets before it starts again, in pixels.
        dx: f32,
        /// How far down.
        dy: f32,
        /// How long that takes.
        period_ms: u64,
    },
    /// Clockwise about its middle, in steps, so that nothing is drawn between them.
    Spin {
        /// How long a whole turn takes.
        period_ms: u64,
        /// How long it rests on each step.
        step_ms: u64,
    },
}

/// Poses at given times. The first holds before its time, and the last ever after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyframes {
    /// The pace between two poses.
    pub easing: Easing,
    /// The poses, in order of time.
    pub frames: Vec<Keyframe>,
}

/// A pose and its time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Keyframe {
    /// Milliseconds since the motion began.
    pub at_ms: u32,
    /// The pose at that time.
    pub pose: Pose,
}

/// The pace of a movement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Easing {
    /// Even.
    Linear,
    /// Quick at first, then settling: `1 - (1 - t)³`.
    Out,
    /// Gentle at both ends: `t²(3 - 2t)`.
    InOut,
}

/// How a layer differs from its state at rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pose {
    /// Multiplies the layer's opacity.
    pub opacity: f32,
    /// Pixels to the right, in the parent's directions.
    pub dx: f32,
    /// Pixels down, in the parent's directions.
    pub dy: f32,
    /// Scales the layer about its middle.
    pub scale: f32,
    /// The fractions hidden at the layer's own left, top, right and bottom.
    pub inset: [f32; 4],
}

/// One instant of the change from one composition to the next. Behind both lies the new one's background.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changeover {
    /// The pose of the composition that leaves.
    pub old: Pose,
    /// The pose of the composition that arrives.
    pub new: Pose,
    /// Whether the old one lies on top, which it does when only it moves.
    pub old_on_top: bool,
}

impl Default for Pose {
    fn default() -> Self {
        Self::REST
    }
}

impl Pose {
    /// No difference.
    pub const REST: Self = Self { opacity: 1.0, dx: 0.0, dy: 0.0, scale: 1.0, inset: [0.0; 4] };

    fn towards(self, other: Self, t: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * t;
        Self {
            opacity: mix(self.opacity, other.opacity),
            dx: mix(self.dx, other.dx),
            dy: mix(self.dy, other.dy),
            scale: mix(self.scale, other.scale),
            inset: std::array::from_fn(|side| mix(self.inset[side], other.inset[side])),
        }
    }
}

impl Motion {
    /// The pose this many milliseconds after the composition appeared.
    pub fn pose(&self, elapsed_ms: f64) -> Pose {
        match self {
            Self::Keyframes(keyframes) => keyframes.pose(elapsed_ms),
            Self::Scroll { dx, dy, period_ms } => {
                let share = share_of(elapsed_ms, *period_ms);
                Pose { dx: dx * share, dy: dy * share, ..Pose::REST }
            }
            Self::Spin { .. } => Pose::REST,
        }
    }

    /// The degrees by which it has turned by then.
    pub fn turn(&self, elapsed_ms: f64) -> f32 {
        let Self::Spin { period_ms, step_ms } = self else { return 0.0 };
        360.0 * share_of(elapsed_ms - elapsed_ms.rem_euclid((*step_ms).max(1) as f64), *period_ms)
    }

    /// Its keyframes, if it comes to rest.
    pub fn keyframes(&self) -> Option<&Keyframes> {
        if let Self::Keyframes(keyframes) = self { Some(keyframes) } else { None }
    }

    /// When the pose next changes: `elapsed_ms` itself while it moves, and `None` once it rests for good.
    pub fn next_change(&self, elapsed_ms: f64) -> Option<f64> {
        match self {
            Self::Keyframes(keyframes) => keyframes
                .frames
                .windows(2)
                .find(|pair| elapsed_ms < f64::from(pair[1].at_ms) && pair[0].pose != pair[1].pose)
                .map(|pair| elapsed_ms.max(f64::from(pair[0].at_ms))),
            Self::Scroll { .. } => Some(elapsed_ms),
            Self::Spin { step_ms, .. } => {
                let step_ms = (*step_ms).max(1) as f64;
                Some(elapsed_ms - elapsed_ms.rem_euclid(step_ms) + step_ms)
            }
        }
    }
}

/// How far into its current period a time lies, from 0 to 1.
fn share_of(elapsed_ms: f64, period_ms: u64) -> f32 {
    let period_ms = period_ms.max(1) as f64;
    (elapsed_ms.rem_euclid(period_ms) / period_ms) as f32
}

impl Keyframes {
    /// The time of the last pose.
    pub fn duration_ms(&self) -> f64 {
        self.frames.last().map_or(0.0, |last| f64::from(last.at_ms))
    }

    /// The pose this many milliseconds after the motion began.
    pub fn pose(&self, elapsed_ms: f64) -> Pose {
        let reached = self.frames.partition_point(|frame| f64::from(frame.at_ms) <= elapsed_ms);
        match (self.frames[..reached].last(), self.frames.get(reached)) {
            (Some(from), Some(to)) => {
                let t = ((elapsed_ms - f64::from(from.at_ms)) / f64::from(to.at_ms - from.at_ms)) as f32;
                let eased = match self.easing {
                    Easing::Linear => t,
                    Easing::Out => 1.0 - (1.0 - t).powi(3),
                    Easing::InOut => t * t * (3.0 - 2.0 * t),
                };
                from.pose.towards(to.pose, eased)
            }
            (Some(only), None) | (None, Some(only)) => only.pose,
            (None, None) => Pose::REST,
        }
    }
}

impl Changeover {
    /// How long the old composition's `exit` and the new one's `entrance` take together: as long as the longer.
    pub fn duration_ms(exit: Option<&Keyframes>, entrance: Option<&Keyframes>) -> f64 {
        exit.into_iter().chain(entrance).map(Keyframes::duration_ms).fold(0.0, f64::max)
    }

    /// The state this many milliseconds into the change, or `None` once it is over.
    pub fn at(exit: Option<&Keyframes>, entrance: Option<&Keyframes>, elapsed_ms: f64) -> Option<Self> {
        let duration = Self::duration_ms(exit, entrance);
        if elapsed_ms >= duration || duration == 0.0 {
            return None;
        }
        // The shorter of the two is stretched, so that the old picture is never gone before the new one is there.
        let pose = |side: Option<&Keyframes>| {
            side.map_or(Pose::REST, |keyframes| keyframes.pose(elapsed_ms / duration * keyframes.duration_ms()))
        };
        let (mut old, new) = (pose(exit), pose(entrance));
        // Under a picture that fades in, the old one stays solid. Fading both would dip to the background.
        if entrance.is_some_and(|keyframes| keyframes.pose(0.0).opacity < 1.0) {
            old.opacity = 1.0;
        }
        Some(Self { old, new, old_on_top: entrance.is_none() })
    }
}
