//! Events that repeat, and the words that widgets write about them.

use jiff::civil::date;
use placard_scene::{
    Locale, Zone,
    widgets::{Agenda, Appointment},
    words::{LANGUAGES, Word},
};
use serde_json::{Value, json};

/// When an event takes place in Berlin over the weekend on which summer time begins.
fn weekend(mut event: Value) -> Result<Vec<String>, String> {
    event["title"] = "Yoga".into();
    let agenda: Agenda = serde_json::from_value(json!({ "events": [event] })).map_err(|error| error.to_string())?;
    let (zone, events): (Zone, _) = ("Europe/Berlin".parse().unwrap(), agenda.events.unwrap());
    let wall = |time_ms| zone.wall(time_ms).strftime("%a %H:%M");
    let all = Appointment::occurrences(&events, &zone, date(2030, 3, 30), date(2030, 3, 31));
    Ok(all.iter().map(|it| format!("{}-{}", wall(it.start_ms), wall(it.end_ms))).collect())
}

#[test]
fn events_repeat_by_the_wall_clock() {
    let cases = [
        (json!({ "start": "9:00" }), vec!["Sat 09:00-Sat 10:00", "Sun 09:00-Sun 10:00"]),
        (json!({ "start": "22:00", "end": "01:00", "weekdays": ["fri"] }), vec!["Fri 22:00-Sat 01:00"]),
        (json!({ "start": "7:30 PM", "end": "24:00", "weekdays": ["sat"] }), vec!["Sat 19:30-Sun 00:00"]),
        (json!({ "start": "02:15", "end": "02:45", "weekdays": ["sun"] }), vec!["Sun 03:00-Sun 03:00"]),
        (json!({ "weekdays": ["sun"] }), vec!["Sun 00:00-Mon 00:00"]),
        (json!({ "start": "2030-03-30", "end": "2030-03-30" }), vec!["Sat 00:00-Sun 00:00"]),
        (json!({ "start": "2030-03-31T08:00:00Z", "end": "11:30" }), vec!["Sun 10:00-Sun 11:30"]),
        (json!({ "start": "2030-03-29T09:00" }), vec![]),
    ];
    for (event, expected) in cases {
        assert_eq!(weekend(event.clone()).unwrap(), expected, "{event}");
    }
}

#[test]
fn times_that_make_no_sense_are_refused() {
    let cases = [
        (json!({ "start": "2030-03-30T10:00", "end": "2030-03-30T09:00" }), "\"Yoga\" ends before it starts"),
        (json!({ "start": "2030-03-30", "weekdays": ["mon"] }), "both a date and `weekdays`"),
        (json!({ "start": "09:00", "end": "2030-03-30" }), "must be a time alone"),
        (json!({ "end": "09:00" }), "no `start`"),
        (json!({ "start": "noon" }), "09:00 for every day"),
    ];
    for (event, expected) in cases {
        let fault = weekend(event).unwrap_err();
        assert!(fault.contains(expected), "{fault}");
    }
}

#[test]
fn words_follow_the_language_and_fall_back_to_english() {
    let locale = |tag: &str| tag.parse::<Locale>().unwrap();
    assert_eq!(Word::Today.text(&locale("de-CH")), "Heute");
    assert_eq!(Word::Today.text(&locale("fi")), "Today");
    assert_eq!([1, 5].map(|years| Word::Years.counting(&locale("en"), years)), ["1 year", "5 years"]);
    for (word, language) in Word::ALL.iter().flat_map(|word| LANGUAGES.map(|language| (word, language))) {
        let takes_value = word.text(&locale("en")).contains("{}");
        assert!([1, 2].iter().all(|count| word.form(&locale(language), *count).contains("{}") == takes_value));
    }
}
