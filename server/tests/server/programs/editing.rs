//! Editing playlists, also while they play.

use serde_json::{Value, json};

use super::{HOUR, assert_refused, effect, monday_noon, playlist, reached, scenes, shown};
use crate::{
    api::{Api, each, text},
    app::TestApp,
    media_files::{pdf, sound},
    samples::{self, BLUE, RED},
    screen::Screen,
};

/// A playlist whose items last an hour each, and have the ids "0", "1" and so on.
async fn hourly(api: &Api, contents: &[&String]) -> String {
    let item = |(index, id): (usize, &&String)| {
        let mut item = json!({ "id": index.to_string(), "contentId": id });
        if !id.starts_with("pls_") {
            item["durationSeconds"] = 3600.into();
        }
        item
    };
    let items: Vec<_> = contents.iter().enumerate().map(item).collect();
    api.post("/v1/playlists", json!({ "name": "Hourly", "items": items })).await.id()
}

/// What is on screen, since when, and the server's time.
async fn on(screen: &mut Screen) -> ((String, i64), i64) {
    let answer = screen.check_in().await;
    let (_, order) = answer.program.unwrap().stack.unwrap().at(answer.server_time_ms).winner.unwrap();
    let position = order.position(answer.server_time_ms).unwrap();
    ((order.items[position.index].content_id.clone(), position.started_ms), answer.server_time_ms)
}

/// `edited` has the items "0" to "2". Its second, `running`, is on screen, and its third is `next`.
async fn assert_keeps_place(app: &TestApp, screen: &mut Screen, edited: &str, running: &str, next: &str) {
    // Displays of another zone, which do not play it, have no say in its anchors.
    let far = app.post("/v1/locations", json!({ "name": "Hawaii", "timeZone": "US/Hawaii" })).await.id();
    super::web_display(app, json!({ "name": "Far away", "locationId": far })).await;
    let (before, _) = on(screen).await;
    assert_eq!(before.0, running);
    let path = format!("/v1/playlists/{edited}");
    let new = json!({ "id": "new", "contentId": running, "durationSeconds": 777 });
    for edit in [
        json!({ "append": [new], "order": ["new"] }),
        json!({ "patch": [{ "itemId": "0", "durationSeconds": 5 }, { "itemId": "1", "durationSeconds": 7200 }] }),
        json!({ "patch": [{ "itemId": "new", "rule": { "from": "11:15", "to": "21:00" } }] }),
        json!({ "patch": [{ "itemId": "new", "clear": ["rule"] }] }),
        json!({ "shuffle": true }),
        json!({ "shuffle": false, "remove": ["0"], "name": "Edited" }),
    ] {
        app.patch(&path, edit.clone()).await.ok();
        assert_eq!(on(screen).await.0, before, "after {edit}");
    }
    let (_, asked) = on(screen).await;
    app.patch(&path, json!({ "remove": ["1"] })).await.ok();
    let ((content, started), answered) = on(screen).await;
    assert!(content == next && (asked..=answered).contains(&started), "{content} since {started}, at {asked}");
}

#[tokio::test]
async fn the_item_on_screen_keeps_running_and_a_removed_one_is_gone_at_once() {
    let (app, chicago) = monday_noon().await;
    let [a, b, c] = scenes(&app, ["A", "B", "C"]).await;
    let list = hourly(&app, &[&a, &b, &c]).await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "TV", "locationId": chicago, "contentId": list })).await;
    app.clock.advance(HOUR * 3 / 2);
    assert_keeps_place(&app, &mut screen, &list, &b, &c).await;
}

#[tokio::test]
async fn so_it_is_under_a_schedules_rule() {
    let (app, chicago) = monday_noon().await;
    let [a, b, c] = scenes(&app, ["A", "B", "C"]).await;
    let list = hourly(&app, &[&a, &b, &c]).await;
    let entries = json!([{ "contentId": list, "rule": { "from": "10:30", "to": "20:00" } }]);
    let day = app.post("/v1/schedules", json!({ "name": "Day", "entries": entries })).await.id();
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "TV", "locationId": chicago, "contentId": day })).await;
    assert_keeps_place(&app, &mut screen, &list, &b, &c).await;

    // With every item new, it starts from the top, and so it does at the rule's next start.
    let items = json!([{ "contentId": b, "durationSeconds": 3600 }, { "contentId": a, "durationSeconds": 3600 }]);
    app.patch(&format!("/v1/playlists/{list}"), json!({ "remove": ["new", "2"], "append": items })).await.ok();
    assert_eq!(shown(&mut screen, ["04T12:55", "04T13:25", "05T11:25", "05T11:35"]).await, [&*b, &a, &b, &a]);
}

#[tokio::test]
async fn so_it_is_inside_a_playlist_whose_items_have_the_same_ids() {
    let (app, chicago) = monday_noon().await;
    let [a, b, c, other] = scenes(&app, ["A", "B", "C", "Other"]).await;
    let inner = hourly(&app, &[&a, &b, &c]).await;
    let outer = hourly(&app, &[&other, &other, &inner]).await;
    let (mut screen, _) =
        Screen::paired(&app, json!({ "name": "TV", "locationId": chicago, "contentId": outer })).await;
    app.clock.advance(HOUR * 7 / 2);
    assert_keeps_place(&app, &mut screen, &inner, &b, &c).await;

    let (_, asked) = on(&mut screen).await;
    app.delete(&format!("/v1/playlists/{inner}")).await.ok();
    let ((content, started), _) = on(&mut screen).await;
    assert!(content == other && started >= asked);
}

#[tokio::test]
async fn an_assistant_learns_the_item_ids_from_the_list_and_edits_in_one_call() {
    let app = TestApp::start().await;
    let [a, b, c, d] = scenes(&app, ["A", "B", "C", "D"]).await;
    let id = playlist(&app, "Day", &[&a, &b, &c]).await;
    let listed = app.tool("list_playlists", json!({ "query": "day" })).await.ok()["items"][0]["items"].take();
    let ids = each(&listed, "id");
    let edits = json!({
        "playlistId": id, "expectedVersion": 1, "name": "Night", "shuffle": true, "remove": [ids[0]],
        "patch": [{ "itemId": ids[1], "durationSeconds": 4 }], "append": [{ "contentId": d }], "order": [ids[2]],
    });
    assert_eq!(
        app.tool("update_playlist", edits.clone()).await.ok()["effect"]["summary"],
        r#"Change the playlist "Day": call it "Night", remove 1 item, change 1 item, add 1 item, reorder it, turn shuffle on."#
    );
    let edited = app.confirm("update_playlist", edits).await.result();
    assert_eq!(each(&edited["items"], "name"), ["C", "B", "D"]);
    let facts = json!([edited["name"], edited["shuffle"], edited["version"], edited["items"][1]["durationSeconds"]]);
    assert_eq!(facts, json!(["Night", true, 2, 4.0]));

    let cleared = json!({ "playlistId": id, "patch": [{ "itemId": ids[1], "clear": ["durationSeconds"] }] });
    assert_eq!(app.confirm("update_playlist", cleared).await.result()["items"][1].get("durationSeconds"), None);
    app.confirm("update_playlist", json!({ "playlistId": id, "expectedVersion": 2 })).await.failure("version_conflict");
}

#[tokio::test]
async fn every_item_of_the_longest_playlist_can_be_listed_over_mcp() {
    let app = TestApp::start().await;
    let [scene] = scenes(&app, ["A"]).await;
    let id = playlist(&app, "Long", &[&scene; 1000]).await;
    let (mut offset, mut ids) = (json!(0), std::collections::BTreeSet::new());
    while !offset.is_null() {
        let page = app.tool("list_playlists", json!({ "playlistId": id, "itemOffset": offset })).await.ok();
        assert!(page.to_string().len() < 40_000);
        ids.extend(each(&page["items"][0]["items"], "id").into_iter().map(Value::to_string));
        offset = page["items"][0]["nextItemOffset"].clone();
    }
    assert_eq!(ids.len(), 1000);
    let one_more = app.patch(&format!("/v1/playlists/{id}"), json!({ "append": [{ "contentId": scene }] })).await;
    assert_refused(one_more, 400, "/append", "limit of 1000");
}

#[tokio::test]
async fn one_bad_edit_undoes_all_and_is_named() {
    let app = TestApp::start().await;
    let [a] = scenes(&app, ["A"]).await;
    let photo = app.media("Photo", samples::png(8, 8, RED)).await;
    let (inner, id) = (playlist(&app, "Inner", &[&a]).await, hourly(&app, &[&a, &photo]).await);
    let schedule = app.post("/v1/schedules", json!({ "name": "Week", "entries": [] })).await.id();
    let path = format!("/v1/playlists/{id}");
    let before = app.get(&path).await.ok()["items"].take();
    let (append, patch) = (|item: Value| json!({ "append": [item] }), |patch: Value| json!({ "patch": [patch] }));
    let window = json!({ "startsAt": "2040-01-02T00:00:00Z", "endsAt": "2040-01-01T00:00:00Z" });
    for (mut edit, status, field, words) in [
        (json!({ "remove": ["0", a] }), 404, "/remove/1", "no item"),
        (json!({ "remove": ["0"], "patch": [{ "itemId": "0" }] }), 404, "/patch/0/itemId", "removes it"),
        (json!({ "order": ["1", "0", "1"] }), 404, "/order/2", "twice"),
        (append(json!({ "id": "1", "contentId": a })), 400, "/append/0/id", "Two items"),
        (append(json!({ "contentId": schedule })), 422, "/append/0/contentId", "\"Week\" is a schedule"),
        (append(json!({ "contentId": a, "fit": "cover" })), 400, "/append/0/fit", "is a scene"),
        (append(json!({ "contentId": a, "rule": { "from": "25:00" } })), 400, "/append/0/rule/from", "no time of day"),
        (append(json!({ "contentId": inner, "fullscreen": true })), 400, "/append/0/fullscreen", "is a playlist"),
        (patch(json!({ "itemId": "0", "contentId": inner })), 400, "/patch/0/durationSeconds", "is a playlist"),
        (patch(json!({ "itemId": "1", "secondsPerPage": 5 })), 400, "/patch/0/secondsPerPage", "is a picture"),
        (patch(json!({ "itemId": "1", "durationSeconds": 1e13 })), 400, "/patch/0/durationSeconds", ""),
        (json!({ "playWindow": window }), 400, "/playWindow/endsAt", "ends before it starts"),
    ] {
        edit["name"] = "Renamed".into();
        assert_refused(app.patch(&path, edit).await, status, field, words);
    }
    let after = app.get(&path).await.ok();
    assert_eq!(json!([after["name"], after["version"], after["items"]]), json!(["Hourly", 1, before]));
}

#[tokio::test]
async fn a_playlist_tells_each_items_real_length_and_whether_it_plays_now() {
    let (app, _) = monday_noon().await;
    let [a, b] = scenes(&app, ["A", "B"]).await;
    let pages = app.media("Pages", pdf(&[RED, BLUE, RED])).await;
    let (old, gone) = (app.media("Old", samples::png(8, 8, RED)).await, playlist(&app, "Gone", &[&a]).await);
    let inner = json!({ "name": "Inner", "shuffle": true, "items": [{ "contentId": a }, { "contentId": b }, { "contentId": a }] });
    let items = json!([
        { "contentId": pages, "secondsPerPage": 5 },
        { "contentId": app.post("/v1/playlists", inner).await.id() },
        { "contentId": b, "durationSeconds": 7, "rule": { "from": "16:00", "to": "01:00" } },
        { "contentId": old },
        { "contentId": gone },
    ]);
    let id = app.post("/v1/playlists", json!({ "name": "Day", "items": items })).await.id();
    app.patch(&format!("/v1/media/{old}"), json!({ "archived": true })).await.ok();
    app.delete(&format!("/v1/playlists/{gone}")).await.ok();

    let path = format!("/v1/playlists/{id}");
    let read = app.get(&format!("{path}?timeZone=US/Central")).await.ok();
    let column = |field| json!(each(&read["items"], field));
    assert_eq!(column("name"), json!(["Pages", "Inner", "B", "Old", null]));
    assert_eq!(column("lengthSeconds"), json!([15.0, 30.0, 7.0, 0.0, 0.0]));
    assert_eq!(column("playsNow"), json!([true, true, false, false, false]));
    for (index, cause) in [(2, "only from 16:00 to 01:00"), (3, "is archived"), (4, "deleted")] {
        assert!(text(&column("whyNot")[index]).contains(cause), "{read}");
    }
    assert_eq!(json!([read["totalSeconds"], read["playingSeconds"]]), json!([52.0, 45.0]));
    assert_eq!(app.get(&format!("{path}?timeZone=Europe/Berlin")).await.ok()["playingSeconds"], 52.0);

    // What cannot play does not stand in the way of an edit.
    let edit = json!({ "patch": [{ "itemId": read["items"][3]["id"], "durationSeconds": 2 }], "shuffle": true });
    app.patch(&path, edit).await.ok();
}

#[tokio::test]
async fn a_play_window_and_a_sound_are_set_and_cleared() {
    let (app, _) = monday_noon().await;
    let [a] = scenes(&app, ["A"]).await;
    let (id, music) = (playlist(&app, "Day", &[&a]).await, app.media("Music", sound()).await);
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "TV", "contentId": id })).await;
    let (path, times) = (format!("/v1/playlists/{id}"), ["04T13:00", "05T13:00", "06T13:00"]);
    let window = json!({ "startsAt": "2040-06-05T00:00:00-05:00", "endsAt": "2040-06-06T00:00:00-05:00" });
    app.patch(&path, json!({ "playWindow": window, "soundId": music })).await.ok();
    assert_eq!(shown(&mut screen, times).await, ["standby", &a, "standby"]);
    let read = app.get(&path).await.ok();
    assert_eq!(json!([read["soundId"], read["items"][0]["playsNow"]]), json!([music, false]));

    app.patch(&path, json!({ "clear": ["playWindow", "soundId"] })).await.ok();
    assert_eq!(shown(&mut screen, times).await, [&*a, &a, &a]);
    assert_eq!(app.get("/v1/media?unused=true").await.ok()["total"], 1);
    let path = format!("{path}?dryRun=true");
    let past = effect(app.patch(&path, json!({ "playWindow": { "endsAt": "2039-01-01T00:00:00Z" } })).await);
    assert!(text(&past["warnings"][0]).contains("never plays again"));
    assert!(reached(app.patch(&path, json!({ "name": "Only a name" })).await).is_empty());
}

#[tokio::test]
async fn playlists_are_created_in_bulk_or_not_at_all() {
    let app = TestApp::start().await;
    let ([a], draft) = (scenes(&app, ["A"]).await, app.draft("Draft", samples::plain("red")).await);
    let rows = |last: &str| {
        let row = |name, id: &str| json!({ "name": name, "items": [{ "contentId": a }, { "contentId": id }] });
        json!({ "playlists": [row("One", &a), row("Two", last)] })
    };
    let refusal = app.post("/v1/playlists/bulk", rows(&draft)).await;
    assert_refused(refusal, 422, "/playlists/1/items/1/contentId", "`playlists[1]`");
    assert_eq!(app.get("/v1/playlists").await.ok()["total"], 0);
    assert_eq!(each(&app.post("/v1/playlists/bulk", rows(&a)).await.ok()["items"], "name"), ["One", "Two"]);
    assert_eq!(app.get("/v1/playlists").await.ok()["total"], 2);
}
