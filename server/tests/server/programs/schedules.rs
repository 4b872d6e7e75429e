//! Schedules, and the previews of time rules.

use serde_json::json;

use super::{assert_refused, effect, monday_noon, reached, scenes, shown, web_display};
use crate::{
    api::{each, text},
    app::TestApp,
    screen::Screen,
};

#[tokio::test]
async fn the_first_entry_that_holds_wins_then_the_schedules_default_then_the_displays() {
    let (app, chicago) = monday_noon().await;
    let [holiday, bar, usual, own] = scenes(&app, ["Holiday", "Bar", "Usual", "Own"]).await;
    let entries = json!([
        { "contentId": holiday, "rule": { "dates": ["2040-06-06"] } },
        { "contentId": bar, "rule": { "days": ["mon", "wed"], "from": "16:00", "to": "01:00" } },
    ]);
    let schedule = json!({ "name": "Week", "entries": entries, "defaultContentId": usual });
    let id = app.confirm("create_schedule", schedule).await.result()["id"].take();
    let (mut screen, tv) = Screen::paired(&app, json!({ "name": "TV", "locationId": chicago, "contentId": id })).await;
    app.assign(&tv, &own).await.ok();
    let times = ["04T15:59", "04T16:00", "05T00:59", "05T01:00", "06T17:00"];
    assert_eq!(shown(&mut screen, times).await, [&*usual, &bar, &bar, &usual, &holiday]);

    let path = format!("/v1/schedules/{}", text(&id));
    let read = app.get(&path).await.ok();
    assert_eq!(each(&read["entries"], "name"), ["Holiday", "Bar"]);
    assert_eq!(each(&read["entries"], "rule"), each(&entries, "rule"));
    assert_eq!(json!([read["defaultContentId"], read["uses"]["items"][0]["id"]]), json!([usual, tv]));

    assert!(reached(app.patch(&format!("{path}?dryRun=true"), json!({ "name": "Only a name" })).await).is_empty());
    app.patch(&path, json!({ "name": "Renamed", "clear": ["defaultContentId"], "expectedVersion": 1 })).await.ok();
    assert_eq!(shown(&mut screen, times).await, [&*own, &bar, &bar, &own, &holiday]);
    app.patch(&path, json!({ "entries": [], "expectedVersion": 1 })).await.problem(409, "version_conflict");
    let held = screen.hold(&app, &tv).await;
    app.patch(&path, json!({ "entries": [entries[1], entries[0]] })).await.ok();
    assert!(held.await.unwrap().program.is_some());
    assert_eq!(shown(&mut screen, ["06T17:00"]).await, [&*bar]);
    assert_eq!(each(&app.get("/v1/schedules?unused=false&query=renamed").await.ok()["items"], "version"), [3]);

    app.delete(&path).await.ok();
    assert_eq!(shown(&mut screen, ["06T17:00"]).await, [&*own]);
    assert_eq!(app.get(&format!("/v1/displays/{tv}/program")).await.ok()["schedule"], json!(null));
    assert_eq!(app.get("/v1/scenes?unused=true").await.ok()["total"], 3);
}

#[tokio::test]
async fn a_schedule_is_refused_where_only_something_playable_fits() {
    let app = TestApp::start().await;
    let id = app.post("/v1/schedules", json!({ "name": "Week", "entries": [] })).await.id();
    let tv = web_display(&app, json!({ "name": "TV" })).await;
    for (path, input, field) in [
        ("playlists", json!({ "name": "A", "items": [{ "contentId": id }] }), "/items/0/contentId"),
        ("schedules", json!({ "name": "A", "entries": [{ "contentId": id, "rule": {} }] }), "/entries/0/contentId"),
        ("schedules", json!({ "name": "A", "entries": [], "defaultContentId": id }), "/defaultContentId"),
        ("campaigns", json!({ "name": "A", "contentId": id, "audience": { "all": true } }), "/contentId"),
    ] {
        assert_refused(app.post(&format!("/v1/{path}"), input).await, 422, field, "\"Week\" is a schedule");
    }
    let with_rule = json!({ "displayId": tv, "contentId": id, "rule": { "days": ["mon"] } });
    assert_refused(app.post("/v1/programs", with_rule).await, 400, "/rule", "rules of its own");
}

#[tokio::test]
async fn schedules_are_created_in_bulk_or_not_at_all() {
    let app = TestApp::start().await;
    let [a] = scenes(&app, ["A"]).await;
    let create = async |id: &str, rule| {
        let row = |name, id: &str, rule| json!({ "name": name, "entries": [{ "contentId": id, "rule": rule }] });
        app.post("/v1/schedules/bulk", json!({ "schedules": [row("One", &a, json!({})), row("Two", id, rule)] })).await
    };
    assert_refused(create("scn_gone", json!({})).await, 404, "/schedules/1/entries/0/contentId", "`schedules[1]`");
    let backwards = json!({ "startDate": "2040-02-01", "endDate": "2040-01-01" });
    assert_refused(create(&a, backwards).await, 400, "/schedules/1/entries/0/rule", "before `startDate`");
    assert_eq!(app.get("/v1/schedules").await.ok()["total"], 0);
    assert_eq!(each(&create(&a, json!({})).await.ok()["items"], "name"), ["One", "Two"]);
}

#[tokio::test]
async fn the_preview_of_any_rule_gives_zone_and_local_time_and_warns_if_it_is_over() {
    let (app, chicago) = monday_noon().await;
    let [a] = scenes(&app, ["A"]).await;
    let berlin = app.post("/v1/locations", json!({ "name": "Berlin", "timeZone": "Europe/Berlin" })).await.id();
    let list = super::playlist(&app, "List", &[&a]).await;
    let week = app.post("/v1/schedules", json!({ "name": "Week", "entries": [], "defaultContentId": list })).await.id();
    for location in [&chicago, &berlin] {
        web_display(&app, json!({ "name": "TV", "locationId": location, "contentId": week })).await;
    }
    let (local, all) = (app.new_key("manage", Some(&chicago)).await, json!({ "all": true }));

    for (rule, is_over) in
        [(json!({ "from": "11:00", "to": "14:00" }), false), (json!({ "endDate": "2040-06-03" }), true)]
    {
        let ruled = json!([{ "contentId": a, "rule": rule }]);
        let campaign = json!({ "name": "A", "contentId": a, "rule": rule, "audience": all });
        let both = [
            app.post("/v1/programs?dryRun=true", json!({ "target": all, "contentId": a, "rule": rule })).await,
            app.post("/v1/campaigns?dryRun=true", campaign).await,
            app.patch(&format!("/v1/schedules/{week}?dryRun=true"), json!({ "entries": ruled })).await,
            app.patch(&format!("/v1/playlists/{list}?dryRun=true"), json!({ "append": ruled })).await,
        ];
        // These reach no display yet, so they are read where their caller is.
        let one = [
            local.post("/v1/schedules?dryRun=true", json!({ "name": "A", "entries": ruled })).await,
            local.post("/v1/playlists?dryRun=true", json!({ "name": "A", "items": ruled })).await,
        ];
        for (index, effect) in both.into_iter().chain(one).map(effect).enumerate() {
            let zones = &["Europe/Berlin", "US/Central"][usize::from(index >= 4)..];
            assert_eq!(each(&effect["rules"], "timeZone"), zones, "{effect}");
            let reading = &effect["rules"][zones.len() - 1];
            assert!(text(&reading["localTime"]).starts_with("2040-06-04T12:"), "{effect}");
            let expected = if is_over { json!([false, null]) } else { json!([true, "2040-06-04T14:00:00-05:00"]) };
            assert_eq!(json!([reading["holdsNow"], reading["changesAt"]]), expected);
            assert_eq!(effect["warnings"].to_string().contains("never holds again"), is_over, "{effect}");
        }
    }
}
