//! What `explain_display` and `get_display` say.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Shop, ask, hours, ms, rfc};
use crate::{
    api::{each, text},
    samples::{self, RED},
};

fn reasons(explanation: &Value) -> Vec<String> {
    let chain = explanation["chain"].as_array().unwrap().iter();
    chain.map(|link| ["title", "standing", "reason"].map(|field| text(&link[field])).join(" | ")).collect()
}

#[tokio::test]
async fn each_level_says_why_it_won_or_lost() {
    let shop = Shop::open().await;
    let (menu, lunch) = (shop.plain("Menu", "red").await, shop.plain("Lunch", "blue").await);
    let entries = json!([{ "contentId": lunch, "rule": hours("11:00", "14:00") }]);
    shop.give(&shop.post("/v1/schedules", json!({ "name": "Day", "entries": entries })).await.id()).await;
    shop.give(&menu).await;
    shop.set_hours(json!([hours("07:00", "20:00")])).await;
    shop.campaign("Old", &menu, 50, hours("12:00", "13:00")).await;
    let sale = shop.campaign("Sale", &lunch, 50, json!({ "days": ["mon"], "from": "12:00", "to": "13:30" })).await;
    shop.campaign("Weekend", &menu, 90, json!({ "days": ["sat", "sun"] })).await;

    let answer =
        shop.tool("explain_display", json!({ "displayId": shop.display, "at": shop.time(0, "12:15") })).await.ok();
    let summary = "\"Window\" shows the campaign \"Sale\" (priority 50) until 13:30. Then it changes to the entry \"Lunch\" of the schedule \"Day\".";
    assert_eq!(answer["summary"], summary);
    assert_eq!([&answer["source"], &answer["id"], &answer["contentId"]], ["campaign", &sale, &lunch]);
    assert_eq!([&answer["timeZone"], &answer["localTime"]], [super::ZONE, &shop.time(0, "12:15")]);
    assert_eq!(
        (ms(text(&answer["until"])), &answer["next"]["source"]),
        (ms(shop.time(0, "13:30")), &json!("schedule"))
    );
    let (tuesday, saturday, rival) =
        (shop.day(1), shop.day(5), "It is outranked by the campaign \"Sale\" (priority 50)");
    let expected = [
        "The closed hours of \"Shop\" | not_now | It is within opening hours, which are from 07:00 to 20:00. The screen next goes black at 20:00.",
        &format!(
            "The campaign \"Weekend\" (priority 90) | not_now | It is not due: it applies on Sat and Sun. It next plays at 07:00 on {saturday}."
        ),
        "The campaign \"Sale\" (priority 50) | playing | It applies on Mon, from 12:00 to 13:30, and no level above it has anything to play.",
        &format!(
            "The campaign \"Old\" (priority 50) | outranked | {rival}, which has the same priority and is newer. It next plays at 12:00 on {tuesday}."
        ),
        &format!("The entry \"Lunch\" of the schedule \"Day\" | outranked | {rival}. It next plays at 13:30."),
        &format!("The default \"Menu\" | outranked | {rival}. It next plays at 14:00."),
        "The standby card | outranked | It shows only when no other level has anything to play.",
    ];
    assert_eq!(reasons(&answer), expected);

    let night = shop.explain(&shop.time(0, "23:00")).await;
    assert_eq!([&night["source"], &night["contentId"], &night["item"]], [&json!("closed"), &Value::Null, &Value::Null]);
    assert_eq!(ms(text(&night["until"])), ms(shop.time(1, "07:00")));
}

#[tokio::test]
async fn until_is_when_the_level_changes_and_not_when_its_items_do() {
    let shop = Shop::open().await;
    let (red, blue) = (shop.plain("Red", "red").await, shop.plain("Blue", "blue").await);
    let items =
        json!([{ "contentId": red }, { "contentId": blue, "durationSeconds": 20, "rule": hours("09:00", "10:00") }]);
    let playlist = shop.playlist("Loop", json!({ "items": items })).await;
    shop.give(&playlist).await;
    let start = ms(shop.time(0, "09:00"));
    let answer = shop.explain(&rfc(start + 45_000)).await;
    assert_eq!(
        [&answer["contentId"], &answer["item"]["contentId"], &answer["item"]["name"]],
        [&playlist, &blue, "Blue"]
    );
    assert_eq!([&answer["item"]["startedAt"], &answer["item"]["endsAt"]], [&rfc(start + 40_000), &rfc(start + 60_000)]);
    assert_eq!([&answer["until"], &answer["next"]], [&Value::Null; 2]);

    shop.campaign("Summer", &red, 1, json!({ "startDate": shop.time(100, "00:00")[..10] })).await;
    assert_eq!(ms(text(&shop.explain(&rfc(start)).await["until"])), ms(shop.time(100, "00:00")));

    shop.campaign("Spring", &red, 2, json!({ "endDate": shop.time(3, "00:00")[..10] })).await;
    let later = shop.explain(&shop.time(4, "00:00")).await;
    assert!(text(&later["chain"][0]["reason"]).ends_with("It will not be due again."), "{later}");
}

#[tokio::test]
async fn a_level_with_nothing_to_play_names_the_cause() {
    let shop = Shop::open().await;
    let (scene, poster) = (shop.plain("Soup", "red").await, shop.media("Poster", samples::png(8, 8, RED)).await);
    shop.patch(&format!("/v1/media/{poster}"), json!({ "expiresAt": shop.time(0, "09:00") })).await.ok();
    let items = json!([{ "contentId": poster }, { "contentId": scene, "rule": hours("11:00", "14:00") }]);
    shop.give(&shop.playlist("Offers", json!({ "items": items })).await).await;
    let window = json!({ "items": [{ "contentId": scene }], "playWindow": { "startsAt": shop.time(2, "06:00") } });
    shop.campaign("Later", &shop.playlist("Easter", window).await, 9, json!({})).await;
    shop.campaign("Gone", &poster, 5, json!({})).await;

    let before = shop.explain(&shop.time(0, "08:30")).await;
    assert_eq!((&before["contentId"], ms(text(&before["until"]))), (&json!(poster), ms(shop.time(0, "09:00"))));
    let (answer, opening) = (shop.explain(&shop.time(0, "10:00")).await, format!("06:00 on {}", shop.day(2)));
    let expected = [
        &format!(
            "It has nothing to play: the play window of \"Easter\" opens at {opening}. It next plays at {opening}."
        ),
        "It has nothing to play: \"Poster\" has expired. As things stand, that will not change.",
        "It has nothing to play: in the playlist \"Offers\", \"Poster\" has expired; \"Soup\" plays only from 11:00 to 14:00. It next plays at 11:00.",
        "It shows because no level above it has anything to play.",
    ];
    assert_eq!((&answer["source"], &answer["contentId"]), (&json!("none"), &Value::Null));
    assert_eq!(each(&answer["chain"], "reason"), expected);
}

#[tokio::test]
async fn a_time_that_cannot_be_known_is_marked_or_refused() {
    let shop = Shop::open().await;
    assert!(shop.explain(&shop.time(1, "08:00")).await["hint"].is_null());
    assert!(text(&shop.explain(&shop.time(-1, "08:00")).await["hint"]).contains("past time"));
    for what in ["explanation", "render"] {
        for time in ["9999-12-30T00:00:00Z", "0001-01-01T00:00:00Z", "tomorrow"] {
            assert_eq!(ask(&shop, &shop.display, what, time).await.problem(400, "invalid_input")["field"], "/at");
        }
    }
}

#[tokio::test]
async fn the_diagnosis_follows_the_stack() {
    let mut shop = Shop::open().await;
    let scene = shop.plain("Lunch", "red").await;
    let diagnosed = async |shop: &Shop| {
        let source = shop.tool("explain_display", json!({ "displayId": shop.display })).await.ok()["source"].take();
        format!("{} {}", text(&shop.display(&shop.display).await["diagnosis"]["cause"]), text(&source))
    };
    assert_eq!(diagnosed(&shop).await, "nothing_assigned none");
    let entry = json!({ "displayId": shop.display, "contentId": scene, "rule": hours("11:00", "14:00") });
    shop.post("/v1/programs", entry).await.ok();
    assert_eq!(diagnosed(&shop).await, "nothing_due none");
    shop.app.clock.advance(Duration::from_hours(4));
    shop.screen.check_in().await;
    assert_eq!(diagnosed(&shop).await, "updating schedule");
    shop.set_hours(json!([hours("15:00", "20:00")])).await;
    assert_eq!(diagnosed(&shop).await, "closed closed");
    shop.cast(&scene, &shop.time(0, "13:00")).await;
    assert_eq!(diagnosed(&shop).await, "takeover cast");
    shop.suspend().await;
    assert_eq!(diagnosed(&shop).await, "suspended suspended");
    let template = shop.get("/v1/takeovers").await.ok()["templates"][0]["id"].take();
    shop.post("/v1/emergencies", json!({ "templateId": template })).await.ok();
    assert_eq!(diagnosed(&shop).await, "takeover emergency");

    shop.patch(&format!("/v1/displays/{}", shop.display), json!({ "timeZone": "Asia/Tokyo" })).await.ok();
    let display = shop.display(&shop.display).await;
    assert!(display["timeZone"] == "Asia/Tokyo" && text(&display["localTime"]).ends_with("+09:00"), "{display}");
}

#[tokio::test]
async fn it_says_that_a_screen_will_be_black_and_why_a_drill_yields() {
    let shop = Shop::open().await;
    shop.set_hours(json!([hours("07:00", "20:00")])).await;
    let summary =
        "\"Window\" shows the standby card until 20:00. Then it is black because of the closed hours of \"Shop\".";
    assert_eq!(shop.explain(&shop.time(0, "12:00")).await["summary"], summary);

    for (name, severity, drill) in [("Leak", "moderate", false), ("Quake", "extreme", true)] {
        let template = shop.post("/v1/emergency-templates", json!({ "name": name, "severity": severity })).await.id();
        shop.post("/v1/emergencies", json!({ "templateId": template, "drill": drill })).await.ok();
    }
    let now = shop.tool("explain_display", json!({ "displayId": shop.display })).await.ok();
    assert!(reasons(&now)[1].contains("the emergency \"Leak\", as a drill yields to any real emergency."), "{now}");
}

#[tokio::test]
async fn a_time_that_cannot_be_read_gets_an_example() {
    let shop = Shop::open().await;
    for (tool, input) in [
        ("explain_display", json!({ "displayId": shop.display, "at": "2030-05-01T09:00" })),
        ("quick_post", json!({ "all": true, "headline": "Hello", "expiresAt": "2h" })),
        ("create_playlist", json!({ "name": "May", "items": [], "playWindow": { "endsAt": "2030-05-31" } })),
    ] {
        let failure = shop.tool(tool, input).await.failure("invalid_input");
        assert!(text(&failure["hint"]).contains("2030-05-01T09:00:00+02:00"), "{failure}");
    }
}
