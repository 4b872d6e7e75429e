//! Proof of play.

use jiff::ToSpan;
use placard_program::checkin::{MAX_TALLIES, Tally};
use serde_json::{Value, json};

use super::{HOUR, at_noon, location, pairs, player, tally};
use crate::{
    api::{Api, text},
    app::eventually,
    samples::plain,
    screen::Screen,
};

async fn report(api: &Api, query: &str) -> Value {
    api.get(&format!("/v1/reports/plays?{query}")).await.ok()
}

async fn total(api: &Api, query: &str) -> Value {
    report(api, query).await["totals"]["plays"].take()
}

/// Whether the tallies were settled.
async fn send(screen: &mut Screen, tallies: Vec<Tally>) -> bool {
    screen.report.plays = tallies;
    screen.check_in().await.plays_settled
}

#[tokio::test]
async fn a_play_counts_once_across_repeats_late_messages_and_restarts_of_either_side() {
    let (app, day) = at_noon(&[]).await;
    let (promo, site) = (app.scene("Promo", plain("red")).await, location(&app, "Site", "UTC").await);
    let (mut screen, display) = player(&app, "Lobby", &site).await;
    let running = |plays| Tally { is_final: false, ..tally(&promo, day, 12, plays) };
    for (plays, counted) in [(3, 3), (3, 3), (5, 5), (4, 5)] {
        assert!(!send(&mut screen, vec![running(plays)]).await);
        assert_eq!(total(&app, "").await, counted);
    }
    let app = app.restart().await;
    screen.api = app.with_key(&screen.api.key);
    app.patch(&format!("/v1/displays/{display}"), json!({ "timeZone": "Asia/Tokyo" })).await.ok();
    let in_zone = Tally { skips: 2, failures: 1, ..tally(&format!("{promo}#zone"), day, 12, 10) };
    let tallies = vec![tally(&promo, day, 12, 6), in_zone, Tally { run: "second".into(), ..running(2) }];
    screen.report.plays = tallies.clone();
    screen.revision = Some(screen.check_in().await.revision);
    let held = screen.wait_for_news().await.unwrap();
    assert!(held.plays_settled && held.held_ms < placard_program::checkin::HOLD_MS);

    let database = rusqlite::Connection::open(app.data().join("placard.db")).unwrap();
    let sql = "SELECT sum(plays) FROM plays WHERE tally <> 0";
    assert_eq!(database.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap(), 18, "what is settled is stored");
    let answer = app.tool("get_proof_of_play", json!({ "contentId": promo, "groupBy": "display" })).await.ok();
    assert_eq!(answer["totals"], json!({ "plays": 18, "seconds": 180, "skips": 2, "failures": 1 }));
    assert_eq!(pairs(&answer, "name", "plays"), json!([["Lobby", 18]]));
    let ending = "\"Promo\" played 18 times, for 3 minutes. It leaves out 2 skips and 1 failure.";
    assert!(text(&answer["summary"]).ends_with(ending), "{answer}");
    let searched = report(&app, "query=promo").await;
    assert!(text(&searched["summary"]).ends_with("The one match, \"Promo\", played 18 times."), "{searched}");
}

#[tokio::test]
async fn days_are_each_displays_own_and_every_grouping_and_target_adds_up() {
    let (app, day) = at_noon(&[]).await;
    let (promo, menu) = (app.scene("Promo", plain("red")).await, app.scene("Menu", plain("blue")).await);
    let (east, west) = (location(&app, "East", "Asia/Tokyo").await, location(&app, "West", "Pacific/Honolulu").await);
    let mut displays = Vec::new();
    for (name, place, plays) in [("Ginza", &east, 1), ("Asakusa", &east, 10), ("Waikiki", &west, 100)] {
        let (mut screen, id) = player(&app, name, place).await;
        // At 18:00 in UTC, it is the next morning in Tokyo.
        let mut tallies: Vec<_> = (1..=60).rev().map(|ago| tally(&promo, day - ago.days(), 18, plays)).collect();
        tallies.push(tally(&menu, day, 11, 2 * plays));
        assert!(send(&mut screen, tallies).await);
        displays.push(id);
    }
    let (yesterday, long) = (day - 1.day(), format!("from={}", day - 70.days()));
    let by_day = report(&app, &format!("groupBy=day&contentId={promo}&from={yesterday}")).await;
    assert_eq!(pairs(&by_day, "id", "plays"), json!([[yesterday, 111], [day, 11]]));
    assert_eq!(pairs(&report(&app, &long).await, "name", "plays"), json!([["Promo", 6660], ["Menu", 222]]));
    assert_eq!(total(&app, &format!("from={}&to={}", day - 50.days(), day - 10.days())).await, 41 * 111);
    let by_display = report(&app, &format!("groupBy=display&{long}")).await;
    assert_eq!(pairs(&by_display, "name", "plays"), json!([["Asakusa", 620], ["Ginza", 62], ["Waikiki", 6200]]));
    let page = report(&app, &format!("groupBy=display_and_content&limit=2&{long}")).await;
    assert_eq!(
        (pairs(&page, "contentName", "plays"), &page["total"]),
        (json!([["Menu", 20], ["Promo", 600]]), &json!(6))
    );
    let next = format!("groupBy=display_and_content&limit=1&{long}&cursor={}", text(&page["nextCursor"]));
    assert_eq!(pairs(&report(&app, &next).await, "name", "plays"), json!([["Ginza", 2]]));

    let hours = format!("groupBy=hour&locationId={east}&from={day}T10:30:00Z&to={day}T12:00:00Z");
    let expected = json!([[format!("{day}T19:00:00+09:00"), 0], [format!("{day}T20:00:00+09:00"), 22]]);
    assert_eq!(pairs(&report(&app, &hours).await, "id", "plays"), expected);
    for (target, plays) in [
        (format!("displayId={}", displays[0]), 62),
        (format!("displayIds={},{}", displays[0], displays[2]), 6262),
        (format!("locationId={east}"), 682),
        ("all=true".into(), 6882),
    ] {
        let answer = report(&app, &format!("{target}&{long}")).await;
        let rows: u64 = answer["items"].as_array().unwrap().iter().map(|row| row["plays"].as_u64().unwrap()).sum();
        assert_eq!((&answer["totals"]["plays"], rows), (&json!(plays), plays), "{target}");
    }
    for (place, plays, names) in
        [(&east, 682, json!([["Asakusa", 620], ["Ginza", 62]])), (&west, 6200, json!([["Waikiki", 6200]]))]
    {
        let answer = report(&app.new_key("read", Some(place)).await, &format!("groupBy=display&all=true&{long}")).await;
        assert_eq!((&answer["totals"]["plays"], pairs(&answer, "name", "plays")), (&json!(plays), names));
    }
    assert_eq!(total(&app.neighbour, &long).await, 0);
}

#[tokio::test]
async fn a_screen_counts_only_its_organizations_content_and_only_what_an_hour_can_hold() {
    let (app, day) = at_noon(&[]).await;
    let (ours, theirs) = (app.scene("Ours", plain("red")).await, app.neighbour.scene("Theirs", plain("red")).await);
    let (mut screen, _) = player(&app, "Lobby", &location(&app, "Site", "UTC").await).await;
    let at = |hour_ms| Tally { hour_ms, ..tally(&ours, day, 0, 1) };
    let strays = ["standby", &theirs, &"x".repeat(5000)].map(|content| tally(content, day, 9, 1));
    let untimely = [at(i64::MIN), at(i64::MAX), at(0), tally(&ours, day, 40, 1)];
    assert!(send(&mut screen, strays.into_iter().chain(untimely).collect()).await);
    assert_eq!((total(&app, "").await, total(&app.neighbour, "").await), (json!(0), json!(0)));

    send(&mut screen, vec![Tally { shown_ms: u64::MAX, ..tally(&ours, day, 8, u32::MAX) }]).await;
    let totals = json!({ "plays": 36_000, "seconds": 16 * 3600, "skips": 0, "failures": 0 });
    assert_eq!(report(&app, "").await["totals"], totals);
    for round in 0..2 {
        let runs = (0..MAX_TALLIES).map(|run| Tally { run: format!("{round}-{run}"), ..tally(&ours, day, 9, 1) });
        send(&mut screen, runs.collect()).await;
    }
    assert_eq!(total(&app, "").await, 37_000);

    let list = app.post("/v1/playlists", json!({ "name": "Loop", "items": [{ "contentId": ours }] })).await.id();
    let old_hours = format!("groupBy=hour&from={}", day - 60.days());
    let (playlist, backwards) = (format!("contentId={list}"), format!("from={day}&to={}", day - 1.day()));
    for (query, field) in
        [("from=soon", "/from"), (&backwards, "/to"), (&old_hours, "/from"), (&playlist, "/contentId")]
    {
        let problem = app.get(&format!("/v1/reports/plays?{query}")).await.problem(400, "invalid_input");
        assert_eq!(problem["field"], field, "{problem}");
    }
    assert_eq!(total(&app, "groupBy=day&from=0001-01-01&to=9999-12-31").await, 37_000);
    assert_eq!(report(&app, "groupBy=day&from=9999-01-01").await["total"], 0);
}

#[tokio::test]
async fn what_is_deleted_keeps_its_name_and_no_name_becomes_a_formula() {
    let (app, day) = at_noon(&[]).await;
    let scene = app.scene("=HYPERLINK(\"x\"), Café; @SUM(1)", plain("red")).await;
    let (mut screen, display) = player(&app, "+Lobby", &location(&app, "-Site", "UTC").await).await;
    app.delete(&format!("/v1/scenes/{scene}")).await.ok();
    send(&mut screen, vec![tally(&scene, day, 9, 4)]).await;
    let uptime = app.get("/v1/reports/uptime.csv").await.text();
    assert!(uptime.contains(&format!("\r\n\"'+Lobby\",\"{display}\",\"'-Site\",100,0,")), "{uptime}");
    app.delete(&format!("/v1/displays/{display}")).await.ok();

    assert_eq!(pairs(&report(&app, &format!("contentId={scene}")).await, "deleted", "plays"), json!([[true, 4]]));
    assert_eq!(pairs(&report(&app, "groupBy=display").await, "name", "deleted"), json!([["+Lobby", true]]));
    let file = app.get("/v1/reports/plays.csv?groupBy=display_and_content").await;
    assert_eq!(file.header("content-type"), "text/csv; charset=utf-8");
    assert!(file.header("content-disposition").ends_with("proof-of-play.csv"));
    let headings = r#""Display","Content","Display id","Content id","Plays","Seconds","Skips","Failures""#;
    let row = format!(r#""'+Lobby","'=HYPERLINK(""x""), Café; '@SUM(1)","{display}","{scene}",4,40,0,0"#);
    assert_eq!(file.body, format!("\u{feff}{headings}\r\n{row}\r\n"));
    let hours = app.get(&format!("/v1/reports/plays.csv?groupBy=hour&from={day}T09:00:00Z&to={day}T10:00:00Z")).await;
    assert!(hours.text().contains(":00\",\"UTC") && hours.text().ends_with(",4,40,0,0\r\n"), "{}", hours.text());
}

#[tokio::test]
async fn old_hours_live_on_in_their_days_and_a_long_absence_is_counted_once() {
    let (app, day) = at_noon(&["--keep-hourly-days", "2", "--keep-report-days", "30"]).await;
    let promo = app.scene("Promo", plain("red")).await;
    let (mut screen, _) = player(&app, "Lobby", &location(&app, "Site", "UTC").await).await;
    send(&mut screen, vec![tally(&promo, day, 9, 1)]).await;
    let database = rusqlite::Connection::open(app.data().join("placard.db")).unwrap();
    let is_empty = |sql| database.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap() == 0;

    app.clock.advance(10 * 24 * HOUR);
    let app = app.restart().await;
    eventually("the hours to go", async || is_empty("SELECT count(*) FROM plays WHERE tally <> 0").then_some(())).await;
    screen.api = app.with_key(&screen.api.key);
    for _ in 0..2 {
        assert!(send(&mut screen, vec![tally(&promo, day, 9, 1), tally(&promo, day, 30, 10)]).await);
    }
    assert_eq!(total(&app, &format!("from={day}")).await, 11);
    assert_eq!(total(&app, &format!("from={day}T10:00:00Z&to={day}T11:00:00Z")).await, 1, "it is widened to its day");

    app.clock.advance(60 * 24 * HOUR);
    let _app = app.restart().await;
    eventually("all to go", async || is_empty("SELECT count(*) FROM plays").then_some(())).await;
}
