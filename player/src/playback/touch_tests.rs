//! Visits: what begins and ends one, and what shows meanwhile.

use std::ops::Range;

use LevelKind::{Cast, Closed, Default, Emergency, Suspended};
use placard_program::{Lead, Spot, Touch, Visit};
use placard_scene::{Rect, Tap};

use super::{
    stack_tests::{self, ALWAYS},
    tests::{SIZE, at, painted, playing, shade},
    *,
};

/// Each column of every picture is a tap to one of these, for five seconds. The last is in no program.
const TARGETS: [&str; 4] = ["100 110", "200", Tap::BACK, "gone"];

/// A loop of three shades under these levels, with these of the targets.
fn show(revision: &str, levels: &[(LevelKind, Range<i64>, &str)], targets: &[&str]) -> Show {
    let hidden = targets.iter().map(|name| (Default, 0..0, *name));
    let levels: Vec<_> = levels.iter().cloned().chain([(Default, ALWAYS, "10 20 30")]).chain(hidden).collect();
    let mut show = stack_tests::show(revision, &levels);
    for name in targets {
        let playlist = show.stack.playlists.0[*name].clone();
        show.stack.playlists.0.insert(Visit::playlist(name), playlist);
    }
    show
}

struct Kiosk(Playback);

impl Kiosk {
    fn under(levels: &[(LevelKind, Range<i64>, &str)]) -> Self {
        let mut kiosk = Self(playing(show("a", levels, &TARGETS[..2])));
        kiosk.sees(0);
        kiosk
    }

    fn step(&mut self, now: Now) -> Step {
        loop {
            let step = self.0.advance(now, SIZE);
            let Some(order) = &step.order else { return step };
            let spot = |(column, id): (usize, &str)| {
                let lead = Lead::Tap(Tap { content_id: id.into(), return_after_seconds: 5 });
                Spot { rect: Rect::new(column as f32, 0.0, 1.0, 1.0), rotation: 0.0, lead }
            };
            let mut composed = painted(order).unwrap();
            composed.composition.touch =
                Touch { area: SIZE.rect(), spots: TARGETS.into_iter().enumerate().map(spot).collect() };
            self.0.deliver(Ok(composed), now.steady_ms);
        }
    }

    /// The shade once a transition that begins at this time is over.
    fn sees(&mut self, ms: i64) -> u8 {
        self.step(at(ms));
        shade(&self.step(at(ms + 100)))
    }

    fn taps(&mut self, column: u8, ms: i64) -> u8 {
        self.0.touch(Some((f32::from(column) + 0.5, 0.5)), at(ms));
        self.sees(ms)
    }
}

#[test]
fn a_playlist_plays_from_its_start_and_the_program_is_then_where_it_would_have_been() {
    let mut kiosk = Kiosk::under(&[]);
    assert_eq!([kiosk.taps(0, 500), kiosk.sees(1500), kiosk.sees(2500), kiosk.sees(5300)], [100, 110, 100, 100]);
    assert_eq!(kiosk.0.showing().unwrap().visit, Some(Visit { content_id: TARGETS[0].into(), started_ms: 500 }));
    assert_eq!(kiosk.0.sightings(5400.0)[0].content_id, "100");
    assert_eq!((kiosk.sees(5500), kiosk.0.showing().unwrap().visit), (30, None));
}

#[test]
fn a_target_is_composed_before_it_is_tapped() {
    let mut kiosk = Kiosk::under(&[]);
    kiosk.0.touch(Some((1.5, 0.5)), at(500));
    kiosk.0.advance(at(500), SIZE);
    assert_eq!(shade(&kiosk.0.advance(at(600), SIZE)), 200);
}

#[test]
fn any_touch_restarts_the_wait_and_the_screen_wakes_for_its_end() {
    let mut kiosk = Kiosk::under(&[]);
    kiosk.taps(1, 500);
    kiosk.0.touch(Some((0.5, 1.5)), at(4000));
    assert_eq!(kiosk.taps(3, 8000), 200);
    assert_eq!(kiosk.step(at(12_000)).wake_ms, Some(13_000.0));
    assert_eq!(kiosk.sees(13_000), 20);
}

#[test]
fn a_target_has_taps_of_its_own_and_one_leads_back() {
    let mut kiosk = Kiosk::under(&[]);
    assert_eq!([(3, 200), (1, 400), (0, 600), (2, 1200)].map(|(x, ms)| kiosk.taps(x, ms)), [10, 200, 100, 20]);
}

#[test]
fn what_takes_the_screen_ends_a_visit_for_good_and_only_a_cast_takes_taps() {
    for (kind, tapped) in [(Emergency, 70), (Suspended, 70), (Closed, 70), (Cast, 200)] {
        let mut kiosk = Kiosk::under(&[(kind, 1000..2000, "70")]);
        assert_eq!([kiosk.taps(1, 500), kiosk.sees(1000)], [200, 70], "{kind:?}");
        assert_eq!(kiosk.0.has_taps(), kind == Cast);
        assert_eq!([kiosk.taps(1, 1500), kiosk.sees(2000)], [tapped, 30], "{kind:?}");
    }
}

#[test]
fn a_screen_that_is_switched_off_forgets_its_visit_and_takes_no_tap() {
    let mut kiosk = Kiosk::under(&[]);
    kiosk.taps(1, 200);
    kiosk.0.switch(Some(400));
    assert_eq!([kiosk.sees(400), kiosk.taps(1, 600)], [0, 0]);
    kiosk.0.switch(None);
    assert_eq!(kiosk.sees(1000), 20);
}

#[test]
fn a_visit_outlasts_a_new_program_unless_its_target_is_gone() {
    let mut kiosk = Kiosk::under(&[]);
    kiosk.taps(1, 200);
    kiosk.0.play(show("b", &[], &["200"]), 400.0);
    assert_eq!(kiosk.sees(400), 200);
    kiosk.0.play(show("c", &[], &[]).after(show("b", &[], &["200"])), 600.0);
    assert_eq!(kiosk.sees(600), 10);
}

#[test]
fn a_clock_that_is_set_neither_shortens_nor_lengthens_a_visit() {
    for by_ms in [-3_000_000, 3_000_000] {
        let (mut kiosk, set) = (Kiosk::under(&[]), |ms| Now { wall_ms: ms + by_ms, ..at(ms) });
        kiosk.taps(1, 500);
        assert_eq!([5000, 5500, 5600].map(|ms| shade(&kiosk.step(set(ms)))), [200, 200, 30]);
    }
}
