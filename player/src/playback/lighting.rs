//! Whether the screen is to be lit: by its opening hours, by `screen_off`, and by emergencies.

use placard_program::{LevelKind, Stack, checkin::OffBy};

/// How many changes of the opening hours' rules are looked through for an opening.
const MOST_STRETCHES: usize = 10_000;

/// The state of the screen's power during a stretch of wall time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lighting {
    /// Why it is off, an emergency aside.
    pub reason: Option<OffBy>,
    /// Whether an emergency or a drill is on.
    pub is_emergency: bool,
    /// Whether an opening time has ended the `screen_off`.
    pub has_opened: bool,
    /// When to look again.
    pub until_ms: Option<i64>,
    from_ms: i64,
    is_clock_wrong: bool,
}

impl Lighting {
    /// At a wall time, for a screen that was switched off at another.
    pub fn at(stack: &Stack, off_since_ms: Option<i64>, time_ms: i64, is_clock_wrong: bool) -> Self {
        let mut kinds = Vec::new();
        let airing = stack.at_without(time_ms, |level, _| {
            kinds.push(level.kind);
            level.kind < LevelKind::Closed
        });
        let applies = |kind| kinds.contains(&kind);
        // A cast outranks closed hours, and would be seen by nobody with the panel off.
        let shows_cast = applies(LevelKind::Cast) && !applies(LevelKind::Suspended);
        let is_closed = applies(LevelKind::Closed) && !shows_cast && !is_clock_wrong;
        let has_opened = off_since_ms.is_some_and(|since_ms| opens(stack, since_ms, time_ms));
        let reason = match off_since_ms.filter(|_| !has_opened) {
            Some(_) => Some(OffBy::Command),
            None => is_closed.then_some(OffBy::OpeningHours),
        };
        let is_emergency = applies(LevelKind::Emergency);
        Self { reason, is_emergency, has_opened, until_ms: airing.until_ms, from_ms: time_ms, is_clock_wrong }
    }

    /// Why the screen is off, if it is.
    pub fn off_by(self) -> Option<OffBy> {
        self.reason.filter(|_| !self.is_emergency)
    }

    /// Whether it is still so at a time.
    pub(super) fn holds(self, time_ms: i64, is_clock_wrong: bool) -> bool {
        self.is_clock_wrong == is_clock_wrong && (self.from_ms..self.until_ms.unwrap_or(i64::MAX)).contains(&time_ms)
    }
}

/// Whether closed hours end between two times.
fn opens(stack: &Stack, from_ms: i64, to_ms: i64) -> bool {
    let Some(closed) = stack.levels.iter().find(|level| level.kind == LevelKind::Closed) else { return false };
    let at = |time_ms| closed.stretch(&stack.time_zone, time_ms);
    let stretches = std::iter::successors(Some(at(from_ms)), |last| last.until_ms.filter(|ms| *ms <= to_ms).map(at));
    stretches.take(MOST_STRETCHES).skip_while(|stretch| !stretch.holds).any(|stretch| !stretch.holds)
}
