//! What displays are given to play, and what the tests of that share.

mod assignment;
mod campaigns;
mod editing;
mod nesting;
mod reach;
mod schedules;

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, each, text},
    app::TestApp,
    samples,
    screen::Screen,
};

const HOUR: Duration = Duration::from_hours(1);

/// A time in Chicago in June 2040, such as `04T12:00`. The 4th is a Monday.
fn june(day_and_time: &str) -> i64 {
    format!("2040-06-{day_and_time}:00-05:00").parse::<jiff::Timestamp>().unwrap().as_millisecond()
}

/// A server at Monday noon, and a location in Chicago.
async fn monday_noon() -> (TestApp, String) {
    let app = TestApp::start().await;
    app.clock.advance(Duration::from_millis((june("04T12:00") - jiff::Timestamp::now().as_millisecond()) as u64));
    let chicago = app.post("/v1/locations", json!({ "name": "Chicago", "timeZone": "US/Central" })).await.id();
    (app, chicago)
}

/// Published scenes of these names.
async fn scenes<const N: usize>(api: &Api, names: [&str; N]) -> [String; N] {
    let mut ids = Vec::new();
    for name in names {
        ids.push(api.scene(name, samples::plain("red")).await);
    }
    ids.try_into().unwrap()
}

async fn playlist(api: &Api, name: &str, contents: &[&String]) -> String {
    let items: Vec<_> = contents.iter().map(|id| json!({ "contentId": id })).collect();
    api.post("/v1/playlists", json!({ "name": name, "items": items })).await.id()
}

async fn web_display(api: &Api, fields: Value) -> String {
    api.post("/v1/web-displays", fields).await.id()
}

/// What a screen would show at each of these times in June, by the program that it is sent.
async fn shown<const N: usize>(screen: &mut Screen, times: [&str; N]) -> [String; N] {
    let stack = screen.program().await.stack.unwrap();
    times.map(june).map(|time| {
        let (_, order) = stack.at(time).winner.unwrap();
        order.items[order.position(time).unwrap().index].content_id.clone()
    })
}

#[track_caller]
fn effect(preview: Reply) -> Value {
    preview.ok()["effect"].take()
}

/// The names of the displays that a preview reaches.
#[track_caller]
fn reached(preview: Reply) -> Vec<String> {
    each(&effect(preview)["displays"]["items"], "name").into_iter().map(|name| text(name).into()).collect()
}

/// Asserts a refusal's status, the field that it points at, and some of its words.
#[track_caller]
fn assert_refused(reply: Reply, status: u16, field: &str, words: &str) {
    let found = (reply.status, reply.json()["field"].as_str().unwrap_or_default().to_owned());
    assert!(found == (status, field.into()) && text(&reply.json()["detail"]).contains(words), "{}", reply.text());
}
