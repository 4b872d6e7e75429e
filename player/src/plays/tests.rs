//! Counting, with the time set by hand.

use std::{fs, io::Write};

use placard_program::checkin::{HOUR_MS, MAX_TALLIES};

use super::{ledger::MOST_TALLIES, *};
use crate::clock::Now;

/// A steady time, on a clock that was at `origin_ms` at its 0.
fn at(steady_ms: i64, origin_ms: i64) -> Now {
    Now { steady_ms: steady_ms as f64, wall_ms: origin_ms + steady_ms, is_wrong: false }
}

fn seen(content_id: &str, slot: Option<(f64, f64)>) -> Sighting {
    Sighting { zone: None, content_id: content_id.into(), slot, is_covered: false }
}

/// One that has counted a play of `a` from steady 0 on.
fn showing(run: &str, origin_ms: i64) -> Ledger {
    let mut ledger = Ledger::new(run, at(0, origin_ms));
    ledger.observe(vec![seen("a", None)], Vec::new(), true);
    ledger
}

/// Each tally's run, hour, plays, milliseconds and finality.
fn rows(tallies: &[Tally]) -> Vec<(&str, i64, u32, u64, bool)> {
    tallies.iter().map(|it| (it.run.as_str(), it.hour_ms / HOUR_MS, it.plays, it.shown_ms, it.is_final)).collect()
}

#[test]
fn seconds_are_split_at_each_hour_and_only_closed_hours_are_forgotten() {
    let mut ledger = showing("r", HOUR_MS - 1000);
    ledger.confirm_time();
    ledger.accrue(at(HOUR_MS + 1500, HOUR_MS - 1000));
    let sent = ledger.unsettled();
    assert_eq!(rows(&sent), [("r", 0, 1, 1000, true), ("r", 1, 0, 3_600_000, true), ("r", 2, 0, 500, false)]);
    ledger.settle(&sent);
    assert_eq!(ledger.unsettled(), sent[2..]);
}

#[test]
fn a_turn_is_one_play_and_counts_only_while_it_is_seen() {
    let mut ledger = Ledger::new("r", at(0, 0));
    let (first, second) = (seen("a", Some((0.0, 1000.0))), seen("a", Some((1000.0, 2000.0))));
    let steps = [
        (0, first.clone(), true),
        (100, Sighting { is_covered: true, ..first.clone() }, true),
        (300, seen("a", Some((7.0, 1007.0))), true),
        (400, first, false),
        (1000, second, true),
    ];
    for (ms, sighting, is_presented) in steps {
        ledger.accrue(at(ms, 0));
        ledger.observe(vec![sighting], Vec::new(), is_presented);
    }
    ledger.accrue(at(1050, 0));
    ledger.set_standby(true);
    ledger.accrue(at(9000, 0));
    assert_eq!(rows(&Vec::from_iter(ledger.all())), [("r", 0, 2, 250, false)]);
}

#[test]
fn a_missed_turn_counts_once() {
    let mut ledger = Ledger::new("r", at(0, 0));
    for (starts_ms, is_failure) in [(0, false), (0, false), (5000, false), (9000, true), (9000, true)] {
        ledger.observe(Vec::new(), vec![Miss { content_id: "a".into(), starts_ms, is_failure }], true);
    }
    assert_eq!(Vec::from_iter(ledger.all().map(|it| (it.plays, it.skips, it.failures))), [(0, 2, 1)]);
}

#[test]
fn what_was_counted_by_a_wrong_clock_moves_to_its_true_hour_before_it_is_sent() {
    let folder = tempfile::tempdir().unwrap();
    let mut log = Log::new(Store::open(folder.path(), 0).unwrap().into());
    let ledger = Mutex::new(showing("r", 900 * HOUR_MS));
    ledger.lock().accrue(at(1000, 900 * HOUR_MS));
    log.save(&ledger).unwrap();
    assert_eq!(ledger.lock().unsettled(), []);
    ledger.lock().accrue(at(2000, 5 * HOUR_MS));
    ledger.lock().confirm_time();
    assert_eq!(ledger.lock().unsettled(), []);
    log.save(&ledger).unwrap();
    assert_eq!(rows(&ledger.lock().unsettled()), [("r", 5, 1, 2000, false)]);
    assert_eq!(fs::read_to_string(folder.path().join("plays.jsonl")).unwrap().lines().count(), 1);
}

#[test]
fn what_an_earlier_run_counted_in_hours_to_come_is_sent_for_this_hour() {
    let (mut earlier, mut ledger) = (showing("r1", 900 * HOUR_MS), Ledger::new("r2", at(0, 5 * HOUR_MS)));
    earlier.accrue(at(HOUR_MS + 7, 900 * HOUR_MS));
    earlier.all().for_each(|tally| ledger.restore(tally));
    ledger.confirm_time();
    assert_eq!(rows(&Vec::from_iter(ledger.all())), [("r1", 5, 1, 3_600_007, true)]);
}

#[test]
fn a_clock_that_goes_back_reopens_no_tally() {
    let mut ledger = showing("r", HOUR_MS - 1000);
    ledger.confirm_time();
    ledger.accrue(at(3000, HOUR_MS - 1000));
    ledger.settle(&ledger.unsettled());
    ledger.accrue(at(3000, 0));
    ledger.accrue(at(3500, 0));
    assert_eq!(rows(&ledger.unsettled()), [("r-1", 0, 0, 500, false), ("r", 1, 0, 2000, true)]);
}

#[test]
fn the_next_run_finds_the_last_totals_also_after_half_a_line() {
    let folder = tempfile::tempdir().unwrap();
    let store = Arc::new(Store::open(folder.path(), 0).unwrap());
    let mut found = Vec::new();
    for run in ["r1", "r2", "r3"] {
        let (mut log, ledger) = (Log::new(store.clone()), Mutex::new(showing(run, 0)));
        for ms in [100, 200] {
            ledger.lock().accrue(at(ms, 0));
            log.save(&ledger).unwrap();
        }
        fs::File::options().append(true).open(store.path("plays.jsonl")).unwrap().write_all(b"{\"run\":\0").unwrap();
        found = ledger.lock().all().collect();
    }
    assert_eq!(rows(&found), [("r1", 0, 1, 200, true), ("r2", 0, 1, 200, true), ("r3", 0, 1, 200, false)]);
}

#[test]
fn years_offline_keep_the_latest_and_send_the_oldest_first() {
    let mut ledger = showing("r", 0);
    ledger.confirm_time();
    ledger.accrue(at((MOST_TALLIES as i64 + 11) * HOUR_MS, 0));
    let sent = ledger.unsettled();
    assert_eq!((ledger.len(), sent.len(), sent[0].hour_ms / HOUR_MS), (MOST_TALLIES + 1, MAX_TALLIES, 10));
}
