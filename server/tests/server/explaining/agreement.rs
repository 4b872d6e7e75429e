//! Random programs, made through the API, of which every account must agree.

use jiff::{Timestamp, ToSpan, civil::Date, tz::TimeZone};
use placard_program::{Loop, Stack};
use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};
use serde_json::{Value, json};

use super::{ask, ms, rfc};
use crate::{
    api::{Api, text},
    app::TestApp,
    samples::{plain, showing},
    screen::Screen,
};

const HOUR: i64 = 3_600_000;
const SEEDS: u64 = 12;
const ZONES: [&str; 3] = ["Europe/Berlin", "America/Chicago", "Australia/Lord_Howe"];

struct Dice {
    rng: StdRng,
    /// The day on which the clocks change.
    day: Date,
    change_ms: i64,
}

impl Dice {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).unwrap().clone()
    }

    fn some(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> Value) -> Value {
        (0..self.rng.random_range(1..=most)).map(|_| make(self)).collect()
    }

    fn perhaps(&mut self, chance: f64, fields: &mut Value, name: &str, make: impl FnOnce(&mut Self) -> Value) {
        if self.rng.random_bool(chance) {
            fields[name] = make(self);
        }
    }

    /// A time from the day before the clocks change to three days after.
    fn time(&mut self) -> i64 {
        self.change_ms + self.rng.random_range(-20 * HOUR..72 * HOUR)
    }

    fn rule(&mut self) -> Value {
        let clock = |dice: &mut Self| {
            let hours = dice.pick(&[4, 24, 24]);
            json!(format!("{:02}:{:02}", dice.rng.random_range(0..hours), dice.pick(&[0, 15, 30])))
        };
        let date = |dice: &mut Self| json!(dice.day + dice.rng.random_range(-1..3_i32).days());
        let mut rule = json!({ "from": clock(self) });
        self.perhaps(0.8, &mut rule, "to", clock);
        let weekday = |dice: &mut Self| dice.pick(&["sat", "sun", "mon", "tue"]).into();
        self.perhaps(0.4, &mut rule, "days", |dice| dice.some(3, weekday));
        self.perhaps(0.2, &mut rule, "except", |dice| dice.some(2, date));
        let bound = self.pick(&["startDate", "endDate"]);
        self.perhaps(0.3, &mut rule, bound, date);
        rule
    }

    async fn playlist(&mut self, api: &Api, contents: &[String]) -> String {
        let items = self.some(4, |dice| {
            let mut item = json!({ "contentId": dice.pick(contents) });
            let chance = if text(&item["contentId"]).starts_with("pls_") { 0.0 } else { 0.8 };
            dice.perhaps(chance, &mut item, "durationSeconds", |dice| dice.rng.random_range(1..900).into());
            dice.perhaps(0.7, &mut item, "rule", Self::rule);
            item
        });
        let mut fields = json!({ "name": "Playlist", "items": items, "shuffle": self.rng.random_bool(0.4) });
        let end = self.pick(&["startsAt", "endsAt"]);
        self.perhaps(0.3, &mut fields, "playWindow", |dice| json!({ end: rfc(dice.time()) }));
        api.post("/v1/playlists", fields).await.id()
    }

    /// Gives all the displays at a location a random program.
    async fn program(&mut self, api: &Api, location: &str) {
        let mut contents = Vec::new();
        for color in ["red", "green", "blue"] {
            contents.push(api.scene(color, plain(color)).await);
        }
        let zone = json!({ "playlistId": self.playlist(api, &contents).await });
        contents.push(api.scene("Layout", showing("playlist", zone)).await);
        for _ in 0..3 {
            contents.push(self.playlist(api, &contents).await);
        }
        let entry = |dice: &mut Self| json!({ "contentId": dice.pick(&contents), "rule": dice.rule() });
        let mut schedule = json!({ "name": "Schedule", "entries": self.some(3, entry) });
        self.perhaps(0.3, &mut schedule, "defaultContentId", |dice| dice.pick(&contents).into());
        let schedule = api.post("/v1/schedules", schedule).await.id();
        let layout = json!({ "contentId": contents[3], "rule": self.rule() });
        for mut fields in [json!({ "contentId": schedule }), json!({ "contentId": self.pick(&contents) }), layout] {
            fields["locationId"] = location.into();
            api.post("/v1/programs", fields).await.ok();
        }
        for mut fields in self.some(3, entry).as_array().unwrap().clone() {
            (fields["name"], fields["priority"]) = ("Campaign".into(), self.pick(&[10, 50]).into());
            fields["audience"] = json!({ "locationIds": [location] });
            api.post("/v1/campaigns", fields).await.ok();
        }
        if self.rng.random_bool(0.6) {
            let hours = json!([self.rule(), self.rule(), { "from": "01:30", "to": "02:30" }]);
            api.patch(&format!("/v1/locations/{location}"), json!({ "openingHours": hours })).await.ok();
        }
        let ends = rfc(self.change_ms + self.rng.random_range(-20 * HOUR..2 * HOUR));
        let cast = json!({ "locationId": location, "contentId": self.pick(&contents), "expiresAt": ends });
        api.confirm("cast_content", cast).await.result();
    }
}

/// The content that is on in a loop, and since when.
fn item(order: &Loop, time_ms: i64) -> Option<(String, Option<i64>)> {
    let position = order.position(time_ms)?;
    let id = order.items[position.index].content_id.split('#').next()?;
    Some((id.into(), position.ends_ms.map(|_| position.started_ms)))
}

/// When another level than that of `time_ms` first wins, if that is before `end_ms`.
fn change(stack: &Stack, time_ms: i64, end_ms: i64) -> Option<i64> {
    let winner = |time_ms| stack.at(time_ms).winner.unwrap().0;
    let steps = std::iter::successors(Some(time_ms), |time_ms| stack.at(*time_ms).until_ms);
    steps.take_while(|step| *step < end_ms).find(|step| winner(*step) != winner(time_ms))
}

/// The levels that a calendar has as playing at a time.
fn playing(calendar: &Value, time_ms: i64) -> Vec<&Value> {
    let holds = |span: &Value| (ms(text(&span["from"]))..ms(text(&span["to"]))).contains(&time_ms);
    let plays = |span: &Value| match text(&span["status"]) {
        "playing" => holds(span),
        "partly_playing" => span["playing"].as_array().unwrap().iter().any(holds),
        _ => false,
    };
    let levels = calendar["items"][0]["levels"].as_array().unwrap().iter();
    levels.filter(|level| level["spans"].as_array().unwrap().iter().any(plays)).collect()
}

/// Gives the sources that it saw on screen.
async fn compare(seed: u64) -> Vec<String> {
    let (app, name) = (TestApp::start().await, ZONES[seed as usize % ZONES.len()]);
    let (zone, soon) = (TimeZone::get(name).unwrap(), Timestamp::now() + 48.hours());
    let clocks = zone.following(soon).nth(seed as usize % 2).unwrap().timestamp();
    app.clock.advance((clocks - 22.hours()).duration_since(Timestamp::now()).unsigned_abs());
    let (day, change_ms) = (zone.to_datetime(clocks).date(), clocks.as_millisecond());
    let mut dice = Dice { rng: StdRng::seed_from_u64(seed), day, change_ms };

    let location = app.post("/v1/locations", json!({ "name": "Site", "timeZone": name })).await.id();
    let (mut player, display) = Screen::paired(&app, json!({ "name": "Player", "locationId": location })).await;
    let web = app.post("/v1/web-displays", json!({ "name": "Browser", "locationId": location })).await.ok();
    dice.program(&app, &location).await;
    let stack = player.program().await.stack.unwrap();
    let timeline = Screen::browser(&app, Some(text(&web["connectionUrl"]))).program().await.timeline.unwrap();
    let calendar = app.post("/v1/calendar", json!({ "locationId": location })).await.ok();
    assert!(calendar["total"] == 1 && !timeline.zones.is_empty(), "seed {seed}");

    let (start_ms, end_ms) = (change_ms - 20 * HOUR, change_ms + 72 * HOUR);
    let edges = timeline.spans.iter().map(|span| span.starts_ms).filter(|edge| (start_ms..end_ms).contains(edge));
    let mut edges: Vec<_> = edges.collect();
    edges.shuffle(&mut dice.rng);
    edges.truncate(10);
    edges.extend((-1..=1).map(|hours| change_ms + hours * HOUR));
    let random: Vec<_> = (0..8).map(|_| dice.time()).collect();
    let mut sources = Vec::new();
    for time_ms in edges.into_iter().flat_map(|edge| [edge - 1, edge]).chain(random) {
        let case = format!("seed {seed} at {} in {name}", rfc(time_ms));
        let (index, order) = stack.at(time_ms).winner.unwrap();
        let (level, on) = (&stack.levels[index], item(&order, time_ms).unwrap());

        let (span, web_order) = timeline.at(&timeline.spans, time_ms).unwrap();
        assert_eq!(span.level, Some((level.kind, level.id.clone())), "{case}");
        assert_eq!(item(&web_order, time_ms).as_ref(), Some(&on), "{case}");
        for (zone, row) in &timeline.zones {
            assert!(stack.playlists.0.contains_key(zone), "{case}");
            let in_browser = item(&timeline.at(row, time_ms).unwrap().1, time_ms);
            assert_eq!(in_browser, item(&stack.in_zone(zone, time_ms).order, time_ms), "{case}");
        }

        let answer = ask(&app, &display, "explanation", &rfc(time_ms)).await.ok();
        let id = Some(&level.id).filter(|id| id.contains('_'));
        assert_eq!([&answer["source"], &answer["id"]], [&json!(level.kind), &json!(id)], "{case}");
        let told = answer["item"]["contentId"]
            .as_str()
            .map(|id| (id.to_owned(), answer["item"]["startedAt"].as_str().map(ms)));
        assert_eq!(told, Some(on).filter(|(id, _)| id.contains('_')), "{case}");
        let until = answer["until"].as_str().map(ms).filter(|until| *until < timeline.ends_ms);
        assert_eq!(until, change(&stack, time_ms, timeline.ends_ms), "{case}");

        let named = |level: &Value| ["source", "id", "title", "contentId"].map(|field| level[field].clone());
        assert_eq!(playing(&calendar, time_ms).into_iter().map(named).collect::<Vec<_>>(), [named(&answer)], "{case}");
        let won = answer["chain"].as_array().unwrap().iter().filter(|link| link["standing"] == "playing");
        assert_eq!(won.map(named).collect::<Vec<_>>(), [named(&answer)], "{case}");
        sources.push(text(&answer["source"]).into());
    }
    sources
}

#[tokio::test]
async fn the_explanation_the_calendar_the_timeline_and_the_stack_agree() {
    let mut sources = std::collections::BTreeSet::new();
    for seed in 0..SEEDS {
        sources.extend(compare(seed).await);
    }
    assert_eq!(Vec::from_iter(sources), ["campaign", "cast", "closed", "default", "none", "schedule"]);
}
