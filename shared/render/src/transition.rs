//! Turns a document's transitions into keyframes.

use placard_program::{Easing, Keyframe, Keyframes, Pose};
use placard_scene::{Direction, Rect, Transition, TransitionKind};

/// What a transition is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    SceneIn,
    SceneOut,
    WidgetIn,
}

/// The keyframes that take something at `bounds` onto or off the `stage`; `None` for a cut.
pub(crate) fn keyframes(transition: Transition, role: Role, bounds: Rect, stage: Rect) -> Option<Keyframes> {
    let Transition { kind, duration_ms, direction, delay_ms } = transition;
    if duration_ms == 0 && delay_ms == 0 {
        return None;
    }
    // The side that it comes from, or leaves by: left, top, right or bottom.
    let side = |default: usize| {
        let ahead = match direction {
            Some(Direction::Left) => 0,
            Some(Direction::Up) => 1,
            Some(Direction::Right) => 2,
            Some(Direction::Down) => 3,
            _ => default,
        };
        if role == Role::SceneOut { ahead } else { (ahead + 2) % 4 }
    };
    let mut away = Pose::REST;
    match kind {
        TransitionKind::None => return None,
        TransitionKind::Fade => away.opacity = 0.0,
        TransitionKind::Slide => match side(0) {
            0 => away.dx = (stage.x - bounds.right()).floor(),
            1 => away.dy = (stage.y - bounds.bottom()).floor(),
            2 => away.dx = (stage.right() - bounds.x).ceil(),
            _ => away.dy = (stage.bottom() - bounds.y).ceil(),
        },
        // What shows shrinks towards that side, so the hidden part grows from the opposite one.
        TransitionKind::Wipe => away.inset[(side(2) + 2) % 4] = 1.0,
        TransitionKind::Zoom => {
            let is_small_when_away = (direction == Some(Direction::Out)) == (role == Role::SceneOut);
            away.opacity = 0.0;
            away.scale = if is_small_when_away { 0.8 } else { 1.25 };
        }
    }
    let easing = match (kind, role) {
        (TransitionKind::Fade, _) => Easing::Linear,
        (_, Role::WidgetIn) => Easing::Out,
        _ => Easing::InOut,
    };
    let (from, to) = if role == Role::SceneOut { (Pose::REST, away) } else { (away, Pose::REST) };
    let end_ms = delay_ms.saturating_add(duration_ms);
    Some(Keyframes {
        easing,
        frames: vec![Keyframe { at_ms: delay_ms, pose: from }, Keyframe { at_ms: end_ms, pose: to }],
    })
}
