//! Proof of play, outages, uptime and diagnoses, from what screens report.

mod diagnosis;
mod outages;
mod plays;

use std::time::Duration;

use jiff::{Timestamp, ToSpan, civil::Date};
use placard_program::checkin::{Ending, HOUR_MS, Run, Tally};
use serde_json::{Value, json};

use crate::{api::Api, app::TestApp, screen::Screen};

const MINUTE: Duration = Duration::from_mins(1);
const HOUR: Duration = Duration::from_hours(1);

/// A server whose clock has just passed noon in UTC, and that day.
async fn at_noon(options: &[&str]) -> (TestApp, Date) {
    let app = TestApp::with(options).await;
    let now = Timestamp::now();
    let day = now.in_tz("UTC").unwrap().date() + 1.day();
    app.clock.advance(day.at(12, 0, 1, 0).in_tz("UTC").unwrap().timestamp().duration_since(now).unsigned_abs());
    (app, day)
}

async fn location(api: &Api, name: &str, zone: &str) -> String {
    api.post("/v1/locations", json!({ "name": name, "timeZone": zone })).await.id()
}

/// A player in its first run.
async fn player(api: &Api, name: &str, location: &str) -> (Screen, String) {
    let (mut screen, id) = Screen::paired(api, json!({ "name": name, "locationId": location })).await;
    screen.report.run = Some(run("first", "boot", None));
    screen.check_in().await;
    (screen, id)
}

fn run(id: &str, boot: &str, previous: Option<Ending>) -> Run {
    Run { id: id.into(), age_ms: 2000, boot_id: Some(boot.into()), device_age_ms: None, previous }
}

/// A final tally of plays of ten seconds each, in an hour that is counted from the start of a day in UTC.
fn tally(content: &str, day: Date, hour: i64, plays: u32) -> Tally {
    let hour_ms = day.in_tz("UTC").unwrap().timestamp().as_millisecond() + hour * HOUR_MS;
    let (run, shown_ms) = ("first".into(), u64::from(plays) * 10_000);
    Tally { run, hour_ms, content_id: content.into(), plays, shown_ms, is_final: true, ..Tally::default() }
}

/// Two fields of each row of a list.
fn pairs(list: &Value, first: &str, second: &str) -> Value {
    list["items"].as_array().unwrap().iter().map(|row| json!([row[first], row[second]])).collect()
}
