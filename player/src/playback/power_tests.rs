//! Playback of a screen that is switched off, of notices, and of what proof of play is told.

use std::sync::mpsc;

use LevelKind::{Cast, Closed, Default, Emergency};

use super::{
    stack_tests::{ALWAYS, show},
    tests::{SIZE, at, playing, run, shade},
    *,
};
use crate::studio::Notice;

/// The shade once a transition that begins at this time is over, and why the screen is off.
fn state(playback: &mut Playback, ms: i64) -> (u8, Option<OffBy>) {
    run(playback, ms, &[]);
    (shade(&run(playback, ms + 100, &[]).0), playback.lighting().off_by())
}

#[test]
fn a_screen_that_is_switched_off_is_black_until_it_next_opens_except_in_an_emergency() {
    let levels =
        [(Emergency, 2000..3000, "200"), (Cast, 4000..5000, "30"), (Closed, 6000..9000, "0"), (Default, ALWAYS, "100")];
    let (mut playback, off) = (playing(show("a", &levels)), (0, Some(OffBy::Command)));
    assert_eq!(state(&mut playback, 0), (100, None));
    playback.switch(Some(1000));
    let (step, ordered) = run(&mut playback, 1000, &[]);
    assert_eq!(
        (step.wake_ms, ordered.len(), playback.showing().unwrap().content_id),
        (Some(2000.0), 0, "black".into())
    );
    assert_eq!(playback.sightings(1000.0), []);
    let states = [1000, 2000, 3000, 4000, 6000, 9000].map(|ms| state(&mut playback, ms));
    assert_eq!(states, [off, (200, None), off, off, off, (100, None)]);
    assert_eq!(playback.lapsed_off_ms(), Some(1000));

    let mut restarted = playing(show("a", &levels));
    restarted.switch(Some(1000));
    assert_eq!(state(&mut restarted, 50_000), (100, None));
}

#[test]
fn closed_hours_switch_off_unless_a_cast_is_on_or_the_clock_is_wrong() {
    let levels = [(Cast, 2000..3000, "30"), (Closed, 1000..9000, "0"), (Default, ALWAYS, "100")];
    let (mut playback, closed) = (playing(show("a", &levels)), (0, Some(OffBy::OpeningHours)));
    let states = [0, 1000, 2000, 3000].map(|ms| state(&mut playback, ms));
    assert_eq!((states, playback.sightings(3100.0)), ([(100, None), closed, (30, None), closed], vec![]));
    playback.advance(Now { is_wrong: true, ..at(4000) }, SIZE);
    assert_eq!(playback.lighting().off_by(), None);
}

#[test]
fn notices_take_turns_end_by_themselves_and_give_way_to_an_emergency() {
    let mut playback = playing(show("a", &[(Emergency, 60_000..90_000, "200"), (Default, ALWAYS, "100")]));
    let (told, outcomes) = mpsc::channel();
    let post = |playback: &mut Playback, length_ms| {
        let told = told.clone();
        let receipt = Box::new(move |outcome: Result<_, _>| told.send(outcome.is_ok()).unwrap());
        playback.notices.post(Notice::Toast("Hello".into()), length_ms, receipt);
    };
    [20_000.0, 5000.0].into_iter().for_each(|length_ms| post(&mut playback, length_ms));
    let seen = [0, 1000, 3000, 4000, 8000].map(|ms| {
        let step = run(&mut playback, ms, &[]).0;
        (step.notice.is_some(), step.wake_ms.unwrap() as i64, outcomes.try_iter().count())
    });
    assert_eq!(seen, [(true, 0, 1), (true, 2800, 0), (true, 3000, 1), (true, 7800, 0), (false, 58_000, 0)]);
    post(&mut playback, 99_000.0);
    assert!(run(&mut playback, 59_000, &[]).0.notice.is_some());
    post(&mut playback, 1000.0);
    assert!(run(&mut playback, 60_000, &[]).0.notice.is_none());
    assert_eq!(Vec::from_iter(outcomes.try_iter()), [true, false]);
}

#[test]
fn a_broken_items_turn_is_a_failure_and_lengthens_the_play_before_it() {
    let mut playback = playing(show("a", &[(Default, ALWAYS, "10 20 30")]));
    let seen = [500, 1500, 2500].map(|ms| {
        run(&mut playback, ms, &["20"]);
        let on_air = playback.sightings(ms as f64).remove(0);
        let missed = playback.misses().pop().map(|miss| (miss.content_id, miss.is_failure));
        (on_air.content_id, on_air.slot.unwrap().0, missed)
    });
    assert_eq!(
        seen,
        [("10".into(), 0.0, None), ("10".into(), 0.0, Some(("20".into(), true))), ("30".into(), 2000.0, None)]
    );
}
