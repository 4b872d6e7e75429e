//! Cuts what a screen measures and counts down to what can be true, and is worth keeping.

use placard_program::checkin::{CheckIn, Health, MAX_TALLIES};

use super::holding::clip;
use crate::clock::Time;

const MAX_ERRORS: usize = 10;
const MAX_ID_BYTES: usize = 64;
const MAX_PICTURE_NAME_BYTES: usize = 200;
/// The largest whole number that every reader of JSON holds exactly.
const MAX_NUMBER: u64 = (1 << 53) - 1;
const DEGREES: std::ops::RangeInclusive<i32> = -60..=150;

pub fn bound(check_in: &mut CheckIn, now: Time) {
    let CheckIn { health, run, plays, .. } = check_in;
    health.iter_mut().for_each(|health| bound_health(health, now));
    if let Some(run) = run {
        run.boot_id.iter_mut().chain([&mut run.id]).for_each(|id| id.truncate(id.floor_char_boundary(MAX_ID_BYTES)));
        run.device_age_ms.iter_mut().chain([&mut run.age_ms]).for_each(|age| *age = (*age).min(now.0 as u64));
    }
    plays.truncate(MAX_TALLIES);
    for tally in plays {
        tally.run.truncate(tally.run.floor_char_boundary(MAX_ID_BYTES));
        tally.content_id.truncate(tally.content_id.floor_char_boundary(MAX_PICTURE_NAME_BYTES));
    }
}

fn bound_health(health: &mut Health, now: Time) {
    let errors = &mut health.recent_errors;
    errors.drain(..errors.len().saturating_sub(MAX_ERRORS));
    errors.shrink_to_fit();
    for error in errors {
        clip(&mut error.message);
        error.at_ms = error.at_ms.clamp(0, now.0);
    }
    health.temperature = health.temperature.filter(|degrees| DEGREES.contains(degrees));
    health.clock_skew_ms = health.clock_skew_ms.map(|skew| skew.clamp(-(MAX_NUMBER as i64), MAX_NUMBER as i64));
    let download = health.download.iter_mut().flat_map(|it| [&mut it.done_bytes, &mut it.total_bytes]);
    (download.chain([&mut health.frames_presented, &mut health.frames_dropped]))
        .chain(
            [&mut health.free_disk_bytes, &mut health.memory_bytes, &mut health.free_memory_bytes]
                .into_iter()
                .flatten(),
        )
        .for_each(|number| *number = (*number).min(MAX_NUMBER));
}
