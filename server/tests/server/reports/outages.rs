//! Outages, their causes, and uptime.

use placard_program::checkin::{Ending, Run};
use serde_json::{Value, json};

use super::{HOUR, MINUTE, at_noon, location, pairs, player, run};
use crate::{
    api::{Api, each, text},
    app::eventually,
};

async fn outages(api: &Api, query: &str) -> Value {
    api.get(&format!("/v1/outages?{query}")).await.ok()
}

/// Waits until so many outages are open, and gives them.
async fn ongoing(api: &Api, count: usize) -> Value {
    let look = async || Some(outages(api, "ongoing=true").await).filter(|list| list["total"] == count);
    eventually("the outages to open", look).await
}

/// The test's own requests take time too.
fn minutes(seconds: &Value) -> i64 {
    seconds.as_i64().unwrap() / 300 * 5
}

#[tokio::test]
async fn what_a_player_tells_on_its_return_names_the_cause() {
    let (app, _) = at_noon(&[]).await;
    let (mut screen, display) = player(&app, "Lobby", &location(&app, "Site", "UTC").await).await;
    let late = Run { age_ms: 600_000, ..run("late", "third", Some(Ending::Abrupt)) };
    let returns = [
        (run("first", "boot", None), "network_lost", "ran throughout"),
        (run("crashed", "boot", Some(Ending::Abrupt)), "player_crashed", "device stayed on"),
        (run("cut", "second", Some(Ending::Abrupt)), "power_cut", "device started again"),
        (run("ordered", "second", Some(Ending::Commanded)), "unknown", "command to restart"),
        (run("stopped", "second", Some(Ending::Stopped)), "unknown", "stopped cleanly"),
        (late, "power_cut", "ran for 10 minutes before it reached the server"),
    ];
    for (count, (run, cause, evidence)) in (1..).zip(returns) {
        app.clock.advance(20 * MINUTE + MINUTE / 60);
        screen.report.run = Some(run);
        screen.check_in().await;
        let list = outages(&app, &format!("displayId={display}")).await;
        let outage = &list["items"][0];
        assert_eq!((&list["total"], &outage["cause"], minutes(&outage["seconds"])), (&json!(count), &json!(cause), 20));
        assert!(outage["evidence"].to_string().contains(evidence), "{outage}");
    }
    assert_eq!(outages(&app, "cause=power_cut&query=lob").await["total"], 2);
    assert_eq!(each(&app.display(&display).await["outages"], "cause").len(), 5);

    // A crash that is over at once is recorded, a quick restart by command is not, and neither is each of many crashes.
    for (id, ending) in [("a", Ending::Commanded), ("b", Ending::Abrupt), ("c", Ending::Abrupt)] {
        screen.report.run = Some(run(id, "third", Some(ending)));
        screen.check_in().await;
    }
    let list = outages(&app, "").await;
    assert_eq!((&list["total"], &list["items"][0]["cause"]), (&json!(7), &json!("player_crashed")), "{list}");
}

#[tokio::test]
async fn a_silent_display_is_judged_by_its_connection_and_its_neighbours() {
    let (app, _) = at_noon(&[]).await;
    let (shop, depot) = (location(&app, "Shop", "UTC").await, location(&app, "Depot", "UTC").await);
    let (mut left, _) = player(&app, "Left", &shop).await;
    let _right = player(&app, "Right", &shop).await;
    let _alone = player(&app, "Alone", &location(&app, "Kiosk", "UTC").await).await;
    let (mut killed, display) = player(&app, "Killed", &depot).await;
    app.assign(&display, &app.scene("Menu", crate::samples::plain("red")).await).await.ok();
    killed.check_in().await;
    killed.hold(&app, &display).await.abort();
    let database = rusqlite::Connection::open(app.data().join("placard.db")).unwrap();
    let has_hung_up = || database.query_row("SELECT max(hung_up) FROM displays", [], |row| row.get::<_, bool>(0));
    eventually("the connection to close", async || has_hung_up().unwrap().then_some(())).await;
    app.post("/v1/web-displays", json!({ "name": "Never opened" })).await.ok();

    app.clock.advance(5 * MINUTE);
    let mut causes = pairs(&ongoing(&app, 4).await, "displayName", "cause").as_array().unwrap().clone();
    causes.sort_by_key(Value::to_string);
    let expected =
        [["Alone", "unknown"], ["Killed", "player_crashed"], ["Left", "network_lost"], ["Right", "network_lost"]];
    assert_eq!(json!(causes), json!(expected));
    let diagnosis = app.display(&display).await["diagnosis"].take();
    assert!(diagnosis["cause"] == "offline" && text(&diagnosis["summary"]).contains("crashed"), "{diagnosis}");

    left.report.run = Some(run("second", "again", Some(Ending::Abrupt)));
    left.check_in().await;
    let over = outages(&app.new_key("read", Some(&shop)).await, "ongoing=false").await;
    assert_eq!(pairs(&over, "displayName", "cause"), json!([["Left", "power_cut"]]));
    assert_eq!(over["items"][0]["evidence"][1], "1 other display at its location fell silent with it.");
    assert_eq!(each(&outages(&app.new_key("read", Some(&depot)).await, "").await["items"], "displayName"), ["Killed"]);
    assert_eq!(outages(&app.neighbour, "").await["total"], 0);
}

#[tokio::test]
async fn the_servers_own_downtime_is_not_blamed_on_a_display() {
    let (app, _) = at_noon(&[]).await;
    let site = location(&app, "Site", "UTC").await;
    let ((mut back, _), (mut gone, _)) = (player(&app, "Back", &site).await, player(&app, "Gone", &site).await);
    let app = app.restart().await;
    app.get("/v1/me").await.ok();
    app.clock.advance(MINUTE / 3);
    for screen in [&mut back, &mut gone] {
        screen.api = app.with_key(&screen.api.key);
        screen.check_in().await;
    }
    assert_eq!(outages(&app, "").await["total"], 0);

    let app = app.restart_after(HOUR).await;
    back.api = app.with_key(&back.api.key);
    back.check_in().await;
    let list = outages(&app, "").await;
    assert_eq!(pairs(&list, "displayName", "cause"), json!([["Back", "server_down"]]));
    assert_eq!(minutes(&list["items"][0]["seconds"]), 60);

    app.clock.advance(2 * MINUTE);
    ongoing(&app, 2).await;
    let list = outages(&app, "query=gone").await;
    assert_eq!(
        (list["items"][1]["cause"].as_str(), &list["items"][1]["endedAt"]),
        (Some("server_down"), &list["items"][0]["beganAt"])
    );
    assert_eq!(list["items"][0]["evidence"][0], "It was online when the server went down for 60 minutes.");
}

#[tokio::test]
async fn uptime_counts_opening_hours_only_and_lists_the_worst_first() {
    let (app, day) = at_noon(&[]).await;
    let shop = json!({ "name": "Shop", "timeZone": "UTC", "openingHours": [{ "from": "08:00", "to": "13:00" }] });
    let (shop, depot) = (app.post("/v1/locations", shop).await.id(), location(&app, "Depot", "UTC").await);
    let ((mut window, _), (_, dock)) = (player(&app, "Window", &shop).await, player(&app, "Dock", &depot).await);
    for away in [2 * HOUR, 2 * HOUR] {
        app.clock.advance(away + MINUTE);
        window.check_in().await;
    }
    let counted = outages(&app, "query=window").await;
    let counted: Vec<_> = each(&counted["items"], "countedSeconds").into_iter().map(minutes).collect();
    assert_eq!(counted, [0, 55], "both are listed, and only the hour before closing counts");
    // Its history says that it was online on the next morning, but for half an hour.
    app.clock.advance(24 * HOUR);
    window.check_in().await;
    let database = rusqlite::Connection::open(app.data().join("placard.db")).unwrap();
    eventually("the outage to end", async || (outages(&app, "query=window").await["total"] == 3).then_some(())).await;
    let nine = day.tomorrow().unwrap().at(9, 0, 0, 0).in_tz("UTC").unwrap().timestamp().as_millisecond();
    let sql =
        "UPDATE outages SET began_at = ?1, ended_at = ?1 + 1800000, counted_ms = 1800000 WHERE counted_ms = 18000000";
    assert_eq!(database.execute(sql, [nine]).unwrap(), 1);
    eventually("the dock's outage", async || (outages(&app, "query=dock").await["total"] == 1).then_some(())).await;

    let next = day.tomorrow().unwrap();
    let period = json!({ "from": next, "to": format!("{next}T15:00:00Z") });
    let report = app.tool("get_uptime_report", period).await.ok();
    assert_eq!(pairs(&report, "name", "uptimePercent"), json!([["Dock", 0.0], ["Window", 90.0]]));
    assert_eq!(each(&report["items"], "mainCause"), ["unknown", "network_lost"]);
    assert_eq!(each(&report["locations"], "name"), ["Depot", "Shop"]);
    let fleet = json!({ "uptimePercent": 22.5, "offlineSeconds": 55_800, "countedSeconds": 72_000, "outages": 2, "displayCount": 2 });
    assert_eq!(report["fleet"], fleet);
    let ending = "2 displays were online for 22.5% of opening hours, with 2 outages. The worst was \"Dock\": 0%, offline for 15 hours.";
    assert!(text(&report["summary"]).ends_with(ending), "{report}");

    let part = format!("/v1/reports/uptime?groupBy=location&from={next}T09:15:00Z&to={next}T10:15:00Z");
    let pinned = app.new_key("read", Some(&shop)).await.get(&part).await.ok();
    assert_eq!(pairs(&pinned, "name", "uptimePercent"), json!([["Shop", 75.0]]));
    app.post("/v1/displays/suspend", json!({ "displayId": dock })).await.ok();
    assert_eq!(app.get(&format!("{part}&displayId={dock}")).await.ok()["fleet"]["offlineSeconds"], 0);
}
