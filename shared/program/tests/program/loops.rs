//! Loops against a model that plays them turn by turn.

use placard_program::{Item, Loop, Position};
use proptest::{prelude::*, test_runner::RngSeed};

/// Starts some whole rounds before the anchor, and plays one item after another until `now_ms`.
fn play_until(looped: &Loop, now_ms: i64) -> Position {
    let length: i64 = looped.items.iter().map(|item| i64::from(item.duration_ms)).sum();
    let mut started_ms = looped.anchor_ms;
    while started_ms > now_ms {
        started_ms -= length;
    }
    let mut index = 0;
    loop {
        let ends_ms = started_ms + i64::from(looped.items[index].duration_ms);
        if now_ms < ends_ms {
            return Position { index, started_ms, ends_ms: Some(ends_ms) };
        }
        (index, started_ms) = ((index + 1) % looped.items.len(), ends_ms);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(53), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_position_is_where_playing_in_turn_leads(
        durations in prop::collection::vec(0..40_u32, 2..8),
        anchor_ms in 0..2_000_000_000_000_i64,
        offset_ms in -5_000..5_000_i64,
    ) {
        prop_assume!(durations.iter().any(|&duration| duration > 0));
        let items = durations.into_iter().map(|duration_ms| Item::new("scene", duration_ms)).collect();
        let looped = Loop { anchor_ms, items, sound: None };
        prop_assert_eq!(looped.position(anchor_ms + offset_ms), Some(play_until(&looped, anchor_ms + offset_ms)));
    }
}
