//! The agenda, the room sign, the weather and celebrations, as time passes.

use placard_render::{Bitmap, Composer, Composition, Frame, Pixel, cpu};
use placard_scene::{Document, data::Data, widgets};
use serde_json::{Value, json};

use crate::scenes::*;

const GREEN: Pixel = [21, 128, 61, 255];
const RED: Pixel = [185, 28, 28, 255];

/// A day and time of May 2030, such as `06T09:00`, which is a Monday.
fn may(time: &str) -> i64 {
    format!("2030-05-{time}Z").parse::<jiff::Timestamp>().unwrap().as_millisecond()
}

fn sign(widget_type: &str, config: Value) -> Document {
    document(&scene("white", &[widget(widget_type, [0, 0, 300, 200], config)]))
}

fn filled(mut sign: Document, data: Value) -> Document {
    sign.widgets[0].config.fill(&serde_json::from_value::<Data>(data).unwrap()).unwrap();
    sign
}

fn composed(sign: &Document, time: &str) -> Composition {
    let composed = Composer::new(0).compose(sign, &FONTS, &MEDIA, sign.canvas.size(), may(time));
    assert_eq!(composed.faults, Vec::<String>::new());
    composed.composition
}

/// What a screen shows at a time, having been offline since the morning of the 6th.
fn offline(sign: &Document, time: &str) -> Bitmap {
    cpu::draw(&Frame::at(&composed(sign, "06T00:30"), (may(time) - may("06T00:30")) as f64))
}

fn same(a: &Bitmap, b: &Bitmap) -> bool {
    crate::tolerance::Difference::between(a, b).unwrap().is_tolerable()
}

fn look_alike(a: &Document, b: &Document, time: &str) -> bool {
    same(&offline(a, time), &offline(b, time))
}

fn meeting(title: &str, start: &str, end: &str) -> Value {
    json!({ "title": title, "start": format!("2030-05-{start}"), "end": format!("2030-05-{end}") })
}

/// One reference picture of each.
pub fn references() -> Vec<(String, Frame)> {
    let frame = |widget_type: &str| {
        let sign = sign(widget_type, widgets::find(widget_type).unwrap().initial_config.clone());
        (format!("app-{widget_type}"), Frame::settled(&composed(&sign, "06T15:10")))
    };
    ["agenda", "room", "weather", "celebrations"].map(frame).into()
}

#[test]
fn offline_each_shows_what_it_would_if_composed_afresh() {
    for widget_type in ["agenda", "room", "weather", "celebrations"] {
        let sign = sign(widget_type, widgets::find(widget_type).unwrap().initial_config.clone());
        for time in ["06T09:29", "06T11:00", "07T00:00", "19T23:59"] {
            let fresh = cpu::draw(&Frame::settled(&composed(&sign, time)));
            assert!(same(&offline(&sign, time), &fresh) && !ink(&fresh).is_empty(), "{widget_type} at {time}");
        }
    }
}

#[test]
fn an_agenda_marks_the_event_under_way_and_drops_it_when_it_is_over() {
    let (talk, fair) = (meeting("Talk", "06T09:00", "06T10:00"), meeting("Fair", "06", "09"));
    let agenda = |events: &[&Value]| sign("agenda", json!({ "events": events }));
    let both = agenda(&[&talk, &fair]);
    assert!(same(&offline(&both, "06T08:00"), &offline(&both, "06T08:59")));
    assert!(!same(&offline(&both, "06T08:59"), &offline(&both, "06T09:00")));
    assert!(!look_alike(&both, &agenda(&[&fair]), "06T09:59") && look_alike(&both, &agenda(&[&fair]), "06T10:00"));
    assert!(!look_alike(&both, &agenda(&[]), "08T23:59") && look_alike(&both, &agenda(&[]), "09T00:00"));
}

#[test]
fn an_agenda_counts_what_does_not_fit() {
    let agenda = |count| sign("agenda", json!({ "events": vec![meeting("Talk", "06T09:00", "06T10:00"); count] }));
    let [some, many] = [70, 999].map(|count| offline(&agenda(count), "06T08:00"));
    assert!((0..170).all(|y| some.row(y) == many.row(y)) && !same(&some, &many));
}

#[test]
fn a_room_is_busy_until_meetings_that_touch_are_all_over() {
    let room = |events: Value| sign("room", json!({ "name": "Aurora", "events": events }));
    let three = room(json!([
        meeting("A", "06T09:00", "06T10:00"),
        meeting("B", "06T10:00", "06T11:30"),
        meeting("C", "06T10:30", "06T11:00"),
        with(meeting("D", "06T11:00", "06T13:00"), json!({ "free": true })),
    ]));
    let colors = ["06T08:59", "06T09:00", "06T11:29", "06T11:30"].map(|time| pixel(&offline(&three, time), 2, 2));
    assert_eq!(colors, [GREEN, RED, RED, GREEN]);
    let panel = |room: &Document| {
        let picture = offline(room, "06T09:30");
        (0..200).flat_map(|y| picture.row(y)[..160].to_vec()).collect::<Vec<_>>()
    };
    assert!(panel(&three) == panel(&room(json!([meeting("A", "06T09:00", "06T11:30")]))));
    assert!(panel(&three) != panel(&room(json!([meeting("A", "06T09:00", "06T10:00")]))));
}

#[test]
fn a_room_is_free_only_as_far_as_its_calendar_is_known() {
    let bound = || sign("room", json!({ "name": "Aurora", "source": "aurora", "events": [] }));
    let is_free = |room: &Document, time| pixel(&offline(room, time), 2, 2) == GREEN;
    assert!(!is_free(&bound(), "06T09:00"));
    assert!(is_free(&filled(bound(), json!({ "events": [] })), "06T09:00"));
    let mut events = vec![meeting("A", "01T09:00", "01T10:00"); 1000];
    events.push(meeting("Left out", "08T09:00", "08T10:00"));
    let cut = filled(bound(), json!({ "events": events }));
    assert!(is_free(&cut, "07T09:00") && !is_free(&cut, "08T09:00"));
}

#[test]
fn hidden_titles_are_neither_shown_nor_sent() {
    let events = |title| json!({ "events": [meeting(title, "06T09:00", "06T10:00")] });
    let room = |title| sign("room", with(events(title), json!({ "hideTitles": true })));
    assert!(look_alike(&room("Merger"), &room("Lunch"), "06T09:00"));
    assert!(!json!(filled(room("Lunch"), events("Merger"))).to_string().contains("Merger"));
}

#[test]
fn old_weather_gives_way_to_the_forecast_and_then_to_nothing() {
    let weather = |temperature: i32, monday: i32, observed: Option<&str>| {
        let day = |date, high| json!({ "date": date, "code": 61, "high": high, "low": 2 });
        let days = [day("2030-05-06", monday), day("2030-05-07", 15)];
        let data = json!({ "temperature": temperature, "code": 0, "observedAt": observed, "days": days });
        filled(sign("weather", json!({ "source": "town" })), json!({ "weather": data }))
    };
    let measured = Some("2030-05-06T00:00:00Z");
    for (observed, last, first_stale) in [(measured, "06T02:59", "06T03:00"), (None, "06T23:59", "07T00:00")] {
        let (cold, warm) = (weather(3, 20, observed), weather(18, 20, observed));
        assert!(!look_alike(&cold, &warm, last) && look_alike(&cold, &warm, first_stale));
    }
    let (mild, hot) = (weather(3, 20, measured), weather(3, 35, measured));
    assert!(!look_alike(&mild, &hot, "06T23:59") && look_alike(&mild, &hot, "07T00:00"));
    assert!(look_alike(&mild, &sign("weather", json!({})), "08T00:00"));
}

#[test]
fn the_region_chooses_the_unit_and_there_is_no_minus_zero() {
    let weather = |locale: &str, unit: Option<&str>, temperature: f64| {
        let sign = sign("weather", json!({ "unit": unit, "now": { "temperature": temperature } }));
        Document { locale: locale.parse().ok(), ..sign }
    };
    assert!(look_alike(&weather("en-US", None, 20.0), &weather("en-GB", Some("fahrenheit"), 20.0), "06T09:00"));
    assert!(!look_alike(&weather("en-US", None, 20.0), &weather("en-GB", None, 20.0), "06T09:00"));
    assert!(look_alike(&weather("en", None, -0.3), &weather("en", None, 0.0), "06T09:00"));
}

#[test]
fn many_birthdays_take_turns_on_their_day_alone() {
    let people: Vec<_> = (0..70).map(|i| json!({ "name": format!("Person {i}"), "date": "8 May" })).collect();
    let sign = sign("celebrations", json!({ "people": people, "days": 1 }));
    let [before, first, second, after] =
        ["07T23:59:59", "08T00:00:00", "08T00:00:08", "09T00:00:00"].map(|time| offline(&sign, time));
    assert!(same(&before, &after) && !same(&before, &first) && !same(&first, &second));
    assert!(same(&first, &cpu::draw(&Frame::settled(&composed(&sign, "08T00:00")))));
}

#[test]
fn a_right_to_left_time_that_fits_keeps_its_digits() {
    let time = |overflow| sign("text", json!({ "content": "1:00 م", "fontSize": 60, "overflow": overflow }));
    assert!(look_alike(&time("ellipsis"), &time("clip"), "06T09:00"));
}

#[test]
fn no_example_trips_a_design_check_in_any_shape() {
    let mut found = Vec::new();
    for widget_type in ["agenda", "room", "weather", "celebrations"] {
        let config = &widgets::find(widget_type).unwrap().initial_config;
        for ([w, h], locale) in [([1800, 960], "en"), ([960, 1800], "de"), ([440, 960], "fr"), ([1800, 140], "en-GB")] {
            let canvas = json!({ "width": w.max(1080), "height": 1920, "backgroundColor": "#0f172a" });
            let widgets = [widget(widget_type, [0, 0, w, h], config.clone())];
            let sign = document(&json!({ "canvas": canvas, "locale": locale, "widgets": widgets }));
            let findings = Composer::new(0).check(&sign, &FONTS, &MEDIA, may("06T09:10"));
            found.extend(findings.iter().map(|finding| format!("{widget_type} in {w}x{h}: {finding:?}")));
        }
    }
    assert_eq!(found, Vec::<String>::new());
}
