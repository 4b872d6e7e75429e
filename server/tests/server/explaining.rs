//! Why a display shows what it shows: explanations, pictures, calendars and advice.

mod advice;
mod agreement;
mod calendar;
mod pictures;
mod reasons;
mod upkeep;

use std::ops::Deref;

use jiff::{
    Timestamp, ToSpan,
    civil::{Date, Weekday},
    tz::TimeZone,
};
use serde_json::{Value, json};

use crate::{
    api::{Api, Reply, text},
    app::TestApp,
    samples::plain,
    screen::Screen,
};

const ZONE: &str = "Asia/Kathmandu";

/// A shop with one display, on a server whose clock stands at 08:00 on the first Monday of a March.
struct Shop {
    app: TestApp,
    location: String,
    display: String,
    screen: Screen,
    monday: Date,
}

impl Shop {
    async fn open() -> Self {
        let app = TestApp::start().await;
        let march = jiff::civil::date(TimeZone::UTC.to_datetime(Timestamp::now()).year() + 1, 3, 1);
        let monday = march.nth_weekday_of_month(1, Weekday::Monday).unwrap();
        app.clock.advance(
            monday.at(8, 0, 0, 0).in_tz(ZONE).unwrap().timestamp().duration_since(Timestamp::now()).unsigned_abs(),
        );
        let location = app.post("/v1/locations", json!({ "name": "Shop", "timeZone": ZONE })).await.id();
        let (screen, display) = Screen::paired(&app, json!({ "name": "Window", "locationId": location })).await;
        Self { app, location, display, screen, monday }
    }

    /// A time on the shop's clocks, some days after the Monday.
    fn time(&self, days: i32, clock: &str) -> String {
        format!("{}T{clock}:00+05:45", self.monday + days.days())
    }

    /// A day as sentences tell it.
    fn day(&self, days: i32) -> String {
        (self.monday + days.days()).strftime("%a %-d %b").to_string()
    }

    async fn plain(&self, name: &str, color: &str) -> String {
        self.scene(name, plain(color)).await
    }

    async fn give(&self, content: &str) {
        self.assign(&self.display, content).await.ok();
    }

    async fn playlist(&self, name: &str, mut fields: Value) -> String {
        fields["name"] = name.into();
        self.post("/v1/playlists", fields).await.id()
    }

    async fn campaign(&self, name: &str, content: &str, priority: u32, rule: Value) -> String {
        let audience = json!({ "locationIds": [self.location] });
        let fields =
            json!({ "name": name, "contentId": content, "priority": priority, "rule": rule, "audience": audience });
        self.post("/v1/campaigns", fields).await.id()
    }

    async fn cast(&self, content: &str, until: &str) -> String {
        let fields = json!({ "displayId": self.display, "contentId": content, "expiresAt": until });
        text(&self.confirm("cast_content", fields).await.result()["id"]).into()
    }

    async fn set_hours(&self, rules: Value) {
        self.patch(&format!("/v1/locations/{}", self.location), json!({ "openingHours": rules })).await.ok();
    }

    async fn suspend(&self) {
        self.post("/v1/displays/suspend", json!({ "displayId": self.display })).await.ok();
    }

    async fn explain(&self, at: &str) -> Value {
        ask(self, &self.display, "explanation", at).await.ok()
    }
}

impl Deref for Shop {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.app
    }
}

/// Gets a display's `explanation` or `render` for a time.
async fn ask(api: &Api, display: &str, what: &str, at: &str) -> Reply {
    Reply::to(api.request(reqwest::Method::GET, &format!("/v1/displays/{display}/{what}")).query(&[("at", at)])).await
}

fn hours(from: &str, to: &str) -> Value {
    json!({ "from": from, "to": to })
}

#[track_caller]
fn ms(time: impl Into<Value>) -> i64 {
    text(&time.into()).parse::<Timestamp>().unwrap().as_millisecond()
}

fn rfc(time_ms: i64) -> String {
    Timestamp::from_millisecond(time_ms).unwrap().to_string()
}
