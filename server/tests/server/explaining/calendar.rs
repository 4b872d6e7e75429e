//! What `get_calendar` answers.

use serde_json::{Value, json};

use super::{Shop, ZONE, hours};
use crate::api::{each, text};

impl Shop {
    async fn calendar(&self, days: i32, mut fields: Value) -> Value {
        (fields["from"], fields["to"]) = (self.time(1, "00:00").into(), self.time(1 + days, "00:00").into());
        let answer = self.tool("get_calendar", fields).await.ok();
        assert!(answer.to_string().len() <= 40_000 && answer["leftOut"].is_null());
        answer
    }

    /// Adds a location with one display, which closes at this minute past eight.
    async fn add_branch(&self, minute: usize) {
        let hours = [hours("07:00", &format!("20:{minute:02}"))];
        let fields = json!({ "name": "Branch", "parentId": self.location, "openingHours": hours });
        let location = self.post("/v1/locations", fields).await.id();
        self.post("/v1/web-displays", json!({ "name": "Till", "locationId": location })).await.ok();
    }
}

#[tokio::test]
async fn spans_are_playing_partly_playing_or_outranked() {
    let shop = Shop::open().await;
    let scene = shop.plain("Menu", "red").await;
    shop.campaign("Lunch", &scene, 10, hours("11:00", "14:00")).await;
    shop.campaign("Noon", &scene, 20, json!({ "days": ["wed"], "from": "12:00", "to": "13:00" })).await;
    shop.campaign("Thursday", &scene, 30, json!({ "days": ["thu"] })).await;
    shop.campaign("Sunday", &scene, 40, json!({ "days": ["sun"] })).await;

    let calendar = shop.calendar(3, json!({ "displayId": shop.display })).await;
    assert_eq!((&calendar["conflicts"], &calendar["items"][0]["timeZone"]), (&json!([]), &json!(ZONE)));
    let levels = &calendar["items"][0]["levels"];
    assert_eq!(each(levels, "source"), ["campaign", "campaign", "campaign", "none"]);
    assert_eq!(each(levels, "hoursPlaying"), [24.0, 1.0, 5.0, 42.0]);
    let lunch = &levels[2];
    assert_eq!(each(&lunch["spans"], "status"), ["playing", "partly_playing", "outranked"]);
    let part = |from, to| hours(&shop.time(2, from), &shop.time(2, to));
    assert_eq!(lunch["spans"][1]["playing"], json!([part("11:00", "12:00"), part("13:00", "14:00")]));
    assert_eq!((&lunch["spans"][2]["from"], &lunch["hoursDue"]), (&json!(shop.time(3, "11:00")), &json!(9.0)));
}

#[tokio::test]
async fn conflicts_are_told_once_for_all_displays() {
    let shop = Shop::open().await;
    let scene = shop.plain("Menu", "red").await;
    for minute in [0, 0, 30] {
        shop.add_branch(minute).await;
    }
    let old = shop.campaign("Old", &scene, 50, hours("09:00", "12:00")).await;
    shop.campaign("New", &scene, 50, hours("11:00", "14:00")).await;
    shop.campaign("Apart", &scene, 50, hours("14:00", "15:00")).await;
    shop.campaign("Buried", &scene, 10, hours("12:00", "13:00")).await;
    shop.campaign("Late", &scene, 5, hours("22:00", "23:00")).await;
    shop.campaign("Never", &scene, 1, json!({ "days": ["mon"], "monthly": { "weekday": "fri", "nth": 1 } })).await;

    let calendar = shop.calendar(7, json!({ "all": true })).await;
    assert_eq!(each(&calendar["items"], "displayCount")[0], 2, "locations with the same hours are one group");
    assert_eq!((&calendar["total"], &calendar["displayCount"]), (&json!(3), &json!(4)));
    let expected = [
        &format!(
            "The campaign \"Old\" (priority 50) overlaps the campaign \"New\" (priority 50), first from 11:00 to 12:00 on {}. That one is newer, so it wins; change a priority to choose.",
            shop.day(1)
        ),
        "The campaign \"Buried\" (priority 10) never plays in this period: it is outranked by the campaign \"New\" (priority 50).",
        "The campaign \"Never\" (priority 1) never plays: it applies on Mon, on the 1st Fri of the month, and there is no such day.",
        "The campaign \"Late\" (priority 5) never plays in this period: it is outranked by the closed hours.",
    ];
    assert_eq!(each(&calendar["conflicts"], "summary"), expected);
    assert_eq!(each(&calendar["conflicts"], "displayCount"), [4, 4, 4, 3]);

    shop.post("/v1/web-displays", json!({ "name": "Elsewhere" })).await.ok();
    let own = shop.calendar(7, json!({ "campaignId": old })).await;
    assert_eq!((each(&own["conflicts"], "kind"), &own["displayCount"]), (vec![&json!("equal_priority")], &json!(4)));
    let sunday = shop.campaign("Sunday", &scene, 1, json!({ "days": ["sun"] })).await;
    assert!(own["hint"].is_null());
    assert!(text(&shop.calendar(2, json!({ "campaignId": sunday })).await["hint"]).contains("due on no display"));
    shop.post(&format!("/v1/campaigns/{old}/pause"), json!({})).await.ok();
    assert!(text(&shop.calendar(7, json!({ "campaignId": old })).await["hint"]).contains("paused"));
}

#[tokio::test]
async fn a_large_calendar_is_paged_and_cut_and_says_so() {
    let shop = Shop::open().await;
    let scene = shop.plain("Menu", "red").await;
    for minute in 0..12 {
        shop.add_branch(minute).await;
    }
    for hour in 10..16 {
        shop.campaign("Hourly", &scene, hour, hours(&format!("{hour}:00"), &format!("{hour}:30"))).await;
    }
    let (mut cursor, mut seen) = (Value::Null, Vec::new());
    while seen.is_empty() || !cursor.is_null() {
        let mut page = shop.calendar(7, json!({ "all": true, "cursor": cursor })).await;
        assert!(page["nextCursor"].is_null() || text(&page["hint"]).contains("nextCursor"));
        seen.push(each(&page["items"], "id").into_iter().map(|id| text(id).to_owned()).collect::<Vec<_>>());
        cursor = page["nextCursor"].take();
    }
    let totals = shop.calendar(93, json!({ "all": true, "totalsOnly": true })).await;
    assert!(seen.len() > 1 && totals["total"] == 13);
    assert_eq!(each(&totals["items"], "id"), seen.concat().iter().collect::<Vec<_>>());

    let quarter = shop.calendar(93, json!({ "displayId": shop.display })).await;
    let sheet = &quarter["items"][0];
    let days = sheet["levels"][0]["spans"].as_array().unwrap().len() as i32;
    assert!(text(&quarter["hint"]).contains("spansUntil") && days > 14, "{days}");
    assert_eq!(
        (&sheet["spansUntil"], &sheet["levels"][0]["hoursPlaying"]),
        (&json!(shop.time(1 + days, "00:00")), &json!(46.5))
    );
    let whole = json!({ "displayId": shop.display, "from": quarter["from"], "to": quarter["to"] });
    assert_eq!(each(&shop.post("/v1/calendar", whole).await.ok()["items"][0]["levels"][0]["spans"], "to").len(), 93);
}

#[tokio::test]
async fn hundreds_of_levels_still_fit_a_tool_result() {
    let shop = Shop::open().await;
    let scene = shop.plain("Menu", "red").await;
    let clock = |minute: u32| format!("{}:{:02}", 10 + minute / 60, minute % 60);
    let entry = |minute| json!({ "contentId": scene, "rule": hours(&clock(minute), &clock(minute + 1)) });
    let entries: Value = (0..200).map(entry).collect();
    shop.give(&shop.post("/v1/schedules", json!({ "name": "Busy", "entries": entries })).await.id()).await;

    let calendar = shop.calendar(2, json!({ "displayId": shop.display })).await;
    let sheet = &calendar["items"][0];
    assert_eq!(each(&sheet["levels"], "id").len() as u64 + sheet["levelsLeftOut"].as_u64().unwrap(), 201);
    let answer = shop.tool("explain_display", json!({ "displayId": shop.display })).await.ok();
    assert_eq!(each(&answer["chain"], "id").len() as u64 + answer["leftOut"].as_u64().unwrap(), 201);
}

#[tokio::test]
async fn a_bad_period_or_subject_is_refused() {
    let shop = Shop::open().await;
    let period = |days| json!({ "all": true, "from": shop.time(0, "00:00"), "to": shop.time(days, "00:00") });
    assert!(text(&shop.tool("get_calendar", period(94)).await.failure("too_large")["message"]).contains("93 days"));
    for input in [period(0), json!({}), json!({ "all": true, "campaignId": "cmp_1" })] {
        shop.tool("get_calendar", input).await.failure("invalid_input");
    }
    shop.tool("get_calendar", json!({ "campaignId": "cmp_1" })).await.failure("not_found");
}

#[tokio::test]
async fn equal_priorities_conflict_only_within_opening_hours() {
    let shop = Shop::open().await;
    let scene = shop.plain("Sale", "red").await;
    shop.campaign("Late", &scene, 50, hours("18:00", "07:00")).await;
    shop.campaign("Early", &scene, 50, hours("05:00", "10:00")).await;
    shop.set_hours(json!([hours("07:00", "20:00")])).await;
    assert_eq!(shop.calendar(2, json!({ "all": true })).await["conflicts"], json!([]));

    shop.set_hours(json!([hours("06:00", "20:00")])).await;
    let conflicts = shop.calendar(2, json!({ "all": true })).await["conflicts"].take();
    assert!(text(&conflicts[0]["summary"]).contains("first from 06:00 to 07:00"), "{conflicts}");
}
