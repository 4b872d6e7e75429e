//! Playback of stacks: boundaries, takeovers, files that are not there, and clocks that are wrong.

use std::ops::Range;

use LevelKind::{Campaign, Cast, Closed, Default, Emergency, Schedule};
use placard_program::{Entry, Item, Level, Playlist, Playlists, Plays, Stack, When, Zone};
use placard_render::cpu;

use super::{
    tests::{SIZE, STANDBY, at, painted, playing, shade},
    track::{CUE_MS, GRACE_MS},
    *,
};

pub const ALWAYS: Range<i64> = i64::MIN..i64::MAX;

/// Levels with the time in which each applies, and its playlist. That is named by the ids of its items, a second each.
/// An id that ends in `!` is marked fullscreen.
pub fn show(revision: &str, levels: &[(LevelKind, Range<i64>, &str)]) -> Show {
    let level = |(kind, time, name): &(LevelKind, Range<i64>, &str)| {
        let bound = |ms: i64| Some(ms).filter(|ms| ![i64::MIN, i64::MAX].contains(ms));
        let when = When { starts_ms: bound(time.start), ends_ms: bound(time.end), rule: None };
        Level { when, ..Level::constant(*kind, format!("{kind:?}"), *name) }
    };
    let item = |id: &str| Item { fullscreen: id.ends_with('!'), ..Item::new(id.trim_end_matches('!'), 1000) };
    let entry = |id: &str| Entry { id: String::new(), when: When::default(), plays: Plays::Item(item(id)) };
    let playlist = |name: &str| Playlist { entries: name.split(' ').map(entry).collect(), ..Playlist::default() };
    let playlists = Playlists(levels.iter().map(|(.., name)| ((*name).into(), playlist(name))).collect());
    let piece = |id| Piece { id: item(id).content_id, version: 1, material: Material::Unreadable };
    let pieces = levels.iter().flat_map(|(.., name)| name.split(' ')).map(piece);
    let stack = Stack { time_zone: Zone::UTC, levels: levels.iter().map(level).collect(), playlists };
    Show { revision: Some(revision.into()), ..Show::new(stack, pieces) }
}

/// Steps until nothing more is ordered. Each of the pieces in `lacking` waits for a file with its id as content.
fn run_at(playback: &mut Playback, now: Now, lacking: &[&str]) -> Step {
    loop {
        let step = playback.advance(now, SIZE);
        let Some(order) = &step.order else { return step };
        let lacks = lacking.contains(&order.piece.id.as_str()) && playback.show.has(&order.piece);
        let absent = Failure::Lacking(BlobHash::of(order.piece.id.as_bytes()));
        playback.deliver(if lacks { Err(absent) } else { painted(order) }, now.steady_ms);
    }
}

/// The shade that is on screen once a transition that begins at this time is over.
fn settled(playback: &mut Playback, ms: i64, lacking: &[&str]) -> u8 {
    run_at(playback, at(ms), lacking);
    shade(&run_at(playback, at(ms + 100), lacking))
}

fn showing(playback: &Playback) -> (String, String) {
    playback.showing().map(|showing| (showing.revision, showing.level_id)).unwrap()
}

#[test]
fn a_boundary_is_composed_for_ahead_and_crossed_on_time_with_no_step_between() {
    let mut playback = playing(show("a", &[(Schedule, 60_000..90_000, "200 30"), (Default, ALWAYS, "100")]));
    assert_eq!(run_at(&mut playback, at(0), &[]).wake_ms, Some(60_000.0 - CUE_MS));
    assert_eq!(playback.advance(at(58_000), SIZE).wake_ms, Some(60_000.0));
    assert_eq!(shade(&playback.advance(at(60_050), SIZE)), 150);
    assert_eq!(settled(&mut playback, 61_000, &[]), 30);
    assert_eq!(showing(&playback).1, "Schedule");
    assert_eq!(settled(&mut playback, 90_000, &[]), 100);
    assert_eq!((showing(&playback).1.as_str(), playback.advance(at(91_000), SIZE).wake_ms), ("Default", None));
}

#[test]
fn a_boundary_below_the_winner_disturbs_nothing() {
    let mut playback = playing(show("a", &[(Cast, ALWAYS, "100 200"), (Schedule, 990..5000, "30")]));
    run_at(&mut playback, at(0), &[]);
    assert_eq!(playback.screen.next.as_ref().unwrap().piece.id, "200");
    assert_eq!([995, 1050].map(|ms| shade(&playback.advance(at(ms), SIZE))), [100, 150]);
}

#[test]
fn a_jump_of_the_clock_is_followed_either_way() {
    let mut playback = playing(show("a", &[(Cast, 50_000..60_000, "200"), (Default, ALWAYS, "100")]));
    for (steady_ms, wall_ms, expected) in
        [(0, 55_000, 200), (1000, 7_000_000, 100), (2000, 51_000, 200), (3000, 0, 100)]
    {
        run_at(&mut playback, Now { wall_ms, ..at(steady_ms) }, &[]);
        assert_eq!(shade(&run_at(&mut playback, Now { wall_ms: wall_ms + 100, ..at(steady_ms + 100) }, &[])), expected);
    }
}

#[test]
fn closed_hours_are_ignored_only_while_the_clock_is_known_to_be_wrong() {
    let mut playback = playing(show("a", &[(Closed, ALWAYS, "0"), (Default, ALWAYS, "100")]));
    assert_eq!(shade(&run_at(&mut playback, Now { is_wrong: true, ..at(0) }, &[])), 100);
    assert_eq!(settled(&mut playback, 500, &[]), 0);
    let mut suspended = playing(show("a", &[(LevelKind::Suspended, ALWAYS, "0"), (Default, ALWAYS, "100")]));
    assert_eq!(shade(&run_at(&mut suspended, Now { is_wrong: true, ..at(0) }, &[])), 0);
}

#[test]
fn a_level_with_no_item_at_hand_yields_until_one_arrives() {
    let mut playback = playing(show("a", &[(Campaign, ALWAYS, "200 30"), (Default, ALWAYS, "100")]));
    assert_eq!(settled(&mut playback, 2000, &["200", "30"]), 100);
    assert_eq!(showing(&playback).1, "Default");
    playback.file_arrived(BlobHash::of(b"30"));
    assert_eq!(settled(&mut playback, 2500, &["200"]), 30);
    assert_eq!(showing(&playback).1, "Campaign");
}

#[test]
fn an_emergency_falls_to_its_text_at_once_and_ends_at_once_whatever_is_lacking() {
    let mut playback = playing(show("a", &[(Default, ALWAYS, "100")]));
    settled(&mut playback, 0, &[]);
    playback
        .play(show("b", &[(Emergency, ALWAYS, "200"), (Emergency, ALWAYS, "250"), (Default, ALWAYS, "100")]), 5000.0);
    assert_eq!(settled(&mut playback, 5000, &["200"]), 250);
    assert_eq!(showing(&playback), ("b".into(), "Emergency".into()));
    let ended = show("c", &[(Default, ALWAYS, "30")]).after(show("b", &[(Emergency, ALWAYS, "250")]));
    playback.play(ended, 6000.0);
    assert_eq!(settled(&mut playback, 6000, &["30"]), STANDBY);
}

#[test]
fn what_loses_a_file_while_on_air_keeps_its_picture_rather_than_give_way_to_the_standby_card() {
    let mut playback = playing(show("a", &[(Cast, 0..9000, "100")]));
    settled(&mut playback, 0, &[]);
    playback.recompose();
    assert_eq!([5000, 9000].map(|ms| settled(&mut playback, ms, &["100"])), [100, STANDBY]);
}

#[test]
fn an_emergencys_text_needs_no_file() {
    let mut show = show("a", &[(Emergency, ALWAYS, "250"), (Default, ALWAYS, "100")]);
    show.makeshifts.insert("250".into(), Piece { id: "250".into(), version: 1, material: Material::Unreadable }.into());
    assert_eq!(settled(&mut playing(show), 0, &["250"]), 250);
}

#[test]
fn the_earlier_program_plays_on_while_its_replacement_is_fetched_also_after_a_restart() {
    let replaced = || show("b", &[(Default, ALWAYS, "30")]).after(show("a", &[(Default, ALWAYS, "100 200")]));
    let mut playback = playing(replaced());
    assert_eq!([2000, 3000].map(|ms| settled(&mut playback, ms, &["30"])), [100, 200]);
    assert_eq!((showing(&playback).0.as_str(), playback.proven()), ("a", None));
    playback.file_arrived(BlobHash::of(b"30"));
    assert_eq!(settled(&mut playback, 3500, &[]), 30);
    assert_eq!(playback.proven().as_deref(), Some("b"));

    let cleared = show("b", &[(Cast, ALWAYS, "30")]).after(show("a", &[(Default, ALWAYS, "100")]));
    assert_eq!(settled(&mut playing(cleared), GRACE_MS as i64, &["30"]), STANDBY);
}

#[test]
fn an_item_that_is_removed_goes_at_once_and_one_that_is_republished_stays_until_its_files_come() {
    let edited = |ids| {
        let mut show = show("b", &[(Default, ALWAYS, "100 200")]);
        let Show { stack, pieces, .. } = self::show("b", &[(Default, ALWAYS, ids)]);
        show.stack.playlists.0.insert("100 200".into(), stack.playlists.0[ids].clone());
        Show { pieces, ..show }
    };
    let before = || show("a", &[(Default, ALWAYS, "100 200")]);
    let mut playback = playing(before());
    assert_eq!(settled(&mut playback, 2000, &[]), 100);
    playback.play(edited("30 200").after(before()), 2300.0);
    assert_eq!(settled(&mut playback, 2300, &["30"]), 200);

    let mut republished = before();
    republished
        .pieces
        .insert("100".into(), Piece { id: "100".into(), version: 2, material: Material::Unreadable }.into());
    playback.play(republished.after(before()), 4000.0);
    assert_eq!(settled(&mut playback, 4000, &["100"]), 100);
    assert_eq!(playback.showing().unwrap().version, 1);
}

#[test]
fn only_an_emergency_says_when_it_was_last_confirmed() {
    let (mut playback, size) =
        (playing(show("a", &[(Emergency, 0..9000, "250"), (Default, ALWAYS, "100")])), Size::new(4, 500));
    let mut bottom_rows = |ms, since_ms| {
        playback.set_unconfirmed(since_ms);
        loop {
            let step = playback.advance(at(ms), size);
            let Some(order) = &step.order else {
                let picture = cpu::draw(&step.frame.unwrap());
                return [479, 480].map(|y| picture.row(y)[0][0]);
            };
            assert!(order.size == size || order.piece.id == "card:unconfirmed:1 Jan 1970 at 01:00");
            let composed = painted(order).map(|composed| Composed {
                composition: placard_render::merge_stills(composed.composition),
                ..composed
            });
            playback.deliver(composed, 0.0);
        }
    };
    assert_eq!(bottom_rows(0, None), [250, 250]);
    assert_eq!(bottom_rows(1000, Some(3_600_000)), [250, STANDBY]);
    assert_eq!(bottom_rows(2000, None), [250, 250]);
    assert_eq!(bottom_rows(9500, Some(3_600_000)), [100, 100]);
}
