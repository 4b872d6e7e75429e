//! What clocks, countdowns, dates and `{{now.*}}` show at given times, from a composition that was made long before.

use std::collections::HashSet;

use placard_program::Motion;
use placard_render::{Bitmap, Composer, Composition, Fill, Frame, Pixel, Zones, cpu, export, export_faults};
use serde_json::{Value, json};

use crate::scenes::*;

const DAY_MS: i64 = 86_400_000;

pub fn ms(time: &str) -> i64 {
    time.parse::<jiff::Timestamp>().unwrap().as_millisecond()
}

pub fn made(scene: &Value, now_ms: i64) -> Composition {
    let document = document(scene);
    let composed = Composer::new(0).compose(&document, &FONTS, &MEDIA, document.canvas.size(), now_ms);
    assert_eq!(composed.faults, Vec::<String>::new());
    composed.composition
}

pub fn at(composition: &Composition, now_ms: i64) -> Frame {
    Frame::at_with(composition, (0.0, now_ms as f64), |_, _| None, &Zones::new())
}

fn alone(widget_type: &str, config: Value) -> Value {
    scene("white", &[widget(widget_type, [0, 0, 300, 200], config)])
}

fn pixels(composition: &Composition, now_ms: i64) -> Vec<Pixel> {
    cpu::draw(&at(composition, now_ms)).pixels().to_vec()
}

/// The bitmaps of a frame from left to right.
fn bitmaps(frame: &Frame) -> Vec<&Bitmap> {
    let mut quads: Vec<_> = frame.quads.iter().collect();
    quads.sort_by(|a, b| a.rect.x.total_cmp(&b.rect.x));
    quads.iter().filter_map(|quad| if let Fill::Bitmap(bitmap) = &quad.fill { Some(&**bitmap) } else { None }).collect()
}

/// Reads a widget's digits, which it learns from the last one that changes between `time_of(0)` and `time_of(9)`.
fn reader(composition: &Composition, time_of: impl Fn(i64) -> i64) -> impl Fn(i64) -> String {
    let shown = |time_ms| Vec::from_iter(bitmaps(&at(composition, time_ms)).iter().map(|it| it.pixels().to_vec()));
    let samples: Vec<_> = (0..10).map(|digit| shown(time_of(digit))).collect();
    let place = (0..samples[0].len()).rfind(|place| samples[1][*place] != samples[2][*place]).unwrap();
    let digits: Vec<_> = samples.iter().map(|sample| sample[place].clone()).collect();
    move |time_ms| {
        let known = shown(time_ms).into_iter().filter_map(|bitmap| digits.iter().position(|digit| *digit == bitmap));
        known.map(|digit| digit.to_string()).collect()
    }
}

#[test]
fn a_clock_is_right_across_midnight_and_summer_time_for_years() {
    let now_ms = ms("2030-01-15T12:00:00Z");
    let config = json!({ "timeZone": "Europe/Berlin", "hour12": false, "showSeconds": true });
    let clock = made(&alone("clock", config), now_ms);
    let read = reader(&clock, |digit| now_ms + digit * 1000);
    for (time, shown) in [
        ("2030-01-15T22:59:59.999Z", "235959"),
        ("2030-01-15T23:00:00Z", "000000"),
        ("2030-03-31T00:59:59Z", "015959"),
        ("2030-03-31T01:00:00Z", "030000"),
        ("2039-10-30T00:59:59Z", "025959"),
        ("2039-10-30T01:00:00Z", "020000"),
        ("2029-07-01T10:34:56Z", "123456"),
    ] {
        assert_eq!(read(ms(time)), shown, "{time}");
    }
    assert_eq!(at(&clock, now_ms + 250).next_change_ms, Some(750.0));
    assert!(clock.played_flipbooks().is_empty(), "it has no say in how its scene keeps to a loop");
}

#[test]
fn the_locale_chooses_between_12_and_24_hours_unless_the_clock_does() {
    for (locale, hour12, expected) in [
        ("en-US", None, ["1215", "915", "115"]),
        ("de", None, ["0015", "0915", "1315"]),
        ("en-US", Some(false), ["0015", "0915", "1315"]),
        ("en-GB", Some(true), ["1215", "915", "115"]),
    ] {
        let place = json!({ "locale": locale, "timeZone": "Asia/Kathmandu" });
        let midnight_ms = ms("2030-05-01T00:00:00+05:45");
        let clock = made(&with(alone("clock", json!({ "hour12": hour12 })), place), midnight_ms);
        let read = reader(&clock, |digit| midnight_ms + digit * 60_000);
        assert_eq!([0, 9, 13].map(|hour| read(midnight_ms + (hour * 60 + 15) * 60_000)), expected, "{locale}");
        let is_alike_after_noon = pixels(&clock, midnight_ms + 60_000) == pixels(&clock, midnight_ms + 721 * 60_000);
        assert!(!is_alike_after_noon, "{locale}");
        assert_eq!(at(&clock, midnight_ms + 1000).next_change_ms, Some(59_000.0));
    }
}

#[test]
fn hands_point_at_the_time_and_rest_for_a_minute() {
    let config = json!({ "style": "analogue", "timeZone": "America/New_York" });
    let clock = made(&alone("clock", config), ms("2030-01-01T00:00:00Z"));
    let frame = at(&clock, ms("2033-07-04T15:30:20-04:00"));
    let turns: Vec<_> = frame.quads.iter().map(|quad| quad.rotation.round()).filter(|turn| *turn != 0.0).collect();
    assert_eq!((turns, frame.next_change_ms), (vec![105.0, 180.0], Some(40_000.0)));
    assert!(clock.layers.iter().any(|layer| matches!(layer.motion, Some(Motion::Spin { .. }))));
}

#[test]
fn a_countdown_rounds_up_gets_shorter_and_ends_on_time() {
    let ends_ms = ms("2030-05-01T09:00:00+02:00");
    let config = json!({ "to": "2030-05-01T09:00", "timeZone": "Europe/Berlin", "doneText": "Open" });
    let scene = scene("white", &[widget("countdown", [0, 60, 300, 80], config)]);
    let countdown = made(&scene, ends_ms - 400 * DAY_MS);
    let read = reader(&countdown, |digit| ends_ms - 50_000 - digit * 1000);
    for (left_ms, shown) in [
        (123 * DAY_MS + 3_723_000, "123010203"),
        (100 * DAY_MS - 999, "100000000"),
        (100 * DAY_MS - 1000, "99235959"),
        (DAY_MS, "1000000"),
        (DAY_MS - 1000, "0235959"),
        (1, "0000001"),
        (0, ""),
    ] {
        assert_eq!(read(ends_ms - left_ms), shown, "{left_ms} ms before");
    }
    let over = made(&scene, ends_ms);
    assert!(over.layers.iter().all(|layer| layer.is_still()) && !over.layers.is_empty());
    assert!(pixels(&countdown, ends_ms) == pixels(&over, ends_ms));
    assert_eq!(at(&countdown, ends_ms).next_change_ms, None);
}

#[test]
fn a_countdowns_first_unit_takes_all_that_is_larger() {
    let ends_ms = ms("2030-05-01T00:00:00Z");
    let config = json!({ "to": "2030-05-01", "largestUnit": "hours", "smallestUnit": "minutes" });
    let countdown = made(&scene("white", &[widget("countdown", [0, 60, 300, 80], config)]), ends_ms - 3 * DAY_MS);
    let read = reader(&countdown, |digit| ends_ms - (10 + digit) * 60_000);
    assert_eq!([2 * DAY_MS + 61_000, 1].map(|left_ms| read(ends_ms - left_ms)), ["4802", "0001"]);
    assert_eq!(at(&countdown, ends_ms - 61_000).next_change_ms, Some(1000.0));
}

#[test]
fn a_date_turns_at_midnight_and_shows_nothing_once_it_has_run_out() {
    let midnight_ms = ms("2030-11-04T00:00:00-06:00");
    let date = made(&alone("date", json!({ "timeZone": "America/Chicago" })), midnight_ms - 3 * DAY_MS);
    let written = |content: &str| draw(&alone("text", json!({ "content": content, "fontWeight": 500 })));
    assert!(pixels(&date, midnight_ms - 1) == written("Sunday, November 3").pixels());
    assert!(pixels(&date, midnight_ms) == written("Monday, November 4").pixels());
    assert!(pixels(&date, midnight_ms + 30 * DAY_MS) == written("").pixels());
    assert_eq!(date.validity.unwrap().renew_ms, Some(midnight_ms - 2 * DAY_MS));
}

#[test]
fn now_in_a_text_follows_the_wall_clock_when_it_is_set_back() {
    let text = |content: &str| alone("text", json!({ "content": content, "fontSize": 30 }));
    let place = json!({ "locale": "de", "timeZone": "Europe/Berlin" });
    let change_ms = ms("2030-10-27T01:00:00Z");
    let live = made(&with(text("{{now.weekday}}, {{now.time}}"), place), change_ms - 600_000);
    for (after_ms, shown) in [(-1, "Sonntag, 02:59"), (0, "Sonntag, 02:00"), (3_660_000, "Sonntag, 03:01")] {
        assert!(pixels(&live, change_ms + after_ms) == draw(&text(shown)).pixels(), "{shown}");
    }
}

#[test]
fn a_browser_gets_each_digit_once() {
    let files = export(made(&alone("clock", json!({ "hour12": false, "showSeconds": true })), 0));
    let frames: HashSet<_> = files.flipbooks().into_iter().flat_map(|flipbook| &flipbook.frames).collect();
    assert_eq!(frames.len(), 10);
}

#[test]
fn the_limits_for_a_browser_never_leave_a_wrong_time() {
    let clocks: Vec<_> = (0..70).map(|at| widget("clock", [at * 4, 0, 20, 10], json!({ "hour12": false }))).collect();
    let crowd = made(&scene("white", &clocks), 0);
    assert_eq!(export_faults(&crowd).len(), 2);
    assert_eq!(export(crowd).flipbooks().len(), 68 * 4);

    let texts: Vec<_> =
        (0..10).map(|at| widget("text", [at * 30, 0, 8, 4], json!({ "content": "{{now.time}}" }))).collect();
    let files = export(made(&scene("white", &texts), 0));
    for flipbook in files.flipbooks() {
        let frame_at = |minute: f64| flipbook.steps[flipbook.step_at(minute * 60_000.0).unwrap().0].frame;
        assert_eq!((frame_at(199.5), frame_at(200.5)), (Some(199), None));
    }
    assert_eq!(files.validity.unwrap().renew_ms, Some(100 * 60_000 + 1));
}

#[test]
fn a_clock_over_too_many_moving_widgets_keeps_going() {
    let fill = widget("image", [0, 0, 1920, 1080], json!({ "mediaId": "photo", "fit": "fill" }));
    let mut widgets = vec![with(fill, json!({ "enter": { "kind": "fade" } })); 17];
    widgets.push(widget("clock", [0, 0, 300, 200], json!({})));
    let document = document(&json!({ "canvas": { "width": 1920, "height": 1080 }, "widgets": widgets }));
    let composed = Composer::new(64 << 20).compose(&document, &FONTS, &MEDIA, document.canvas.size(), 0);
    assert!(composed.faults[0].contains("too many"));
    assert!(composed.composition.layers.last().unwrap().tells_time());
}
