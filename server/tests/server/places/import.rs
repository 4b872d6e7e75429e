//! Importing locations by their ids in another system.

use serde_json::{Value, json};

use super::{has_news, location};
use crate::{
    api::{Api, Reply, each, text},
    app::TestApp,
    screen::Screen,
};

fn row(id: &str, parent: Option<&str>) -> Value {
    json!({ "externalId": id, "name": id.to_uppercase(), "parentExternalId": parent })
}

async fn import(api: &Api, rows: impl Into<Value>) -> Reply {
    api.post("/v1/locations/import", json!({ "locations": rows.into() })).await
}

fn counts(report: &Value) -> Value {
    json!([report["created"], report["updated"], report["unchanged"]])
}

async fn find(api: &Api, external_id: &str) -> Value {
    api.get(&format!("/v1/locations?externalId={external_id}")).await.ok()["items"][0].take()
}

#[tokio::test]
async fn a_thousand_rows_come_in_children_first_and_can_come_again() {
    let app = TestApp::start().await;
    let store =
        |number: u32| json!({ "externalId": number, "name": "Store", "parentExternalId": format!("r{}", number % 9) });
    let regions = (0..9).map(|number| row(&format!("r{number}"), Some("all")));
    let top = json!({ "externalId": "all", "name": "All", "timeZone": "US/Central", "parentExternalId": null });
    let mut rows: Vec<_> = (0..990).map(store).chain(regions).chain([top]).collect();
    let first = import(&app, rows.clone()).await.ok();
    assert_eq!(counts(&first), json!([1000, 0, 0]));

    let id = text(&first["items"][13]["id"]);
    let (mut player, till) = Screen::paired(&app, json!({ "name": "Till", "locationId": id })).await;
    assert_eq!(find(&app, "13").await["parentId"], find(&app, "r4").await["id"]);
    assert_eq!(app.display(&till).await["timeZone"], "US/Central");
    app.patch(&format!("/v1/locations/{id}"), json!({ "openingHours": [{ "from": "08:00" }] })).await.ok();
    player.check_in().await;

    let second = import(&app, rows.clone()).await.ok();
    assert_eq!((counts(&second), each(&second["items"], "id")), (json!([0, 0, 1000]), each(&first["items"], "id")));
    assert!(!has_news(&mut player).await);

    rows[994]["timeZone"] = "America/Denver".into();
    let third = import(&app, rows.clone()).await.ok();
    assert_eq!((counts(&third), text(&third["items"][994]["outcome"])), (json!([0, 1, 999]), "updated"));
    assert!(has_news(&mut player).await);
    assert_eq!(app.display(&till).await["timeZone"], "America/Denver");

    rows.push(row("more", None));
    assert!(text(&import(&app, rows).await.problem(400, "invalid_input")["detail"]).contains("1000"));
}

#[tokio::test]
async fn a_parent_and_its_child_can_change_places_in_one_import() {
    let app = TestApp::start().await;
    import(&app, [row("top", None), row("a", Some("top")), row("b", Some("a")), row("leaf", Some("a"))]).await.ok();
    assert_eq!(counts(&import(&app, [row("a", Some("b")), row("b", Some("top"))]).await.ok()), json!([0, 2, 0]));
    let pinned = app.new_key("read", Some(text(&find(&app, "b").await["id"]))).await;
    assert_eq!(each(&pinned.get("/v1/locations").await.ok()["items"], "name"), ["LEAF", "B", "A"]);
}

#[tokio::test]
async fn one_bad_row_is_named_and_nothing_is_imported() {
    let app = TestApp::start().await;
    import(&app, [row("old", None), row("child", Some("old"))]).await.ok();
    let before = app.get("/v1/locations").await.ok();
    let chain = (1..=16).map(|level| row(&format!("l{level}"), Some(&format!("l{}", level - 1))));
    let misspelt = json!({ "externalId": "x", "name": "X", "timeZone": "Berlin" });
    for (rest, field, cause) in [
        (vec![row("x", Some("nowhere"))], "/locations/1/parentExternalId", "\"nowhere\""),
        (vec![row("x", None), row("x", None)], "/locations/2/externalId", "`locations[1]`"),
        (vec![row("x", Some("y")), row("y", Some("x"))], "/locations/1/parentExternalId", "inside itself"),
        (vec![row("old", Some("child"))], "/locations/1/parentExternalId", "inside itself"),
        (chain.collect(), "/locations/16/parentExternalId", "16 levels"),
        (vec![misspelt], "/locations/1/timeZone", "\"Berlin\""),
    ] {
        let problem = import(&app, [vec![row("l0", None)], rest].concat()).await.problem(400, "invalid_input");
        assert!(problem["field"] == field && text(&problem["detail"]).contains(cause), "{problem}");
        assert_eq!(app.get("/v1/locations").await.ok(), before);
    }
}

#[tokio::test]
async fn an_import_stays_within_its_organization_and_its_key_s_location() {
    let app = TestApp::start().await;
    import(&app, [row("theirs", None)]).await.ok();
    assert_eq!(counts(&import(&app.neighbour, [row("theirs", None)]).await.ok()), json!([1, 0, 0]));

    let region = location(&app, "Region", None).await;
    let pinned = app.new_key("manage", Some(&region)).await;
    import(&pinned, [row("floor", Some("ours")), row("ours", None)]).await.ok();
    assert_eq!(find(&pinned, "ours").await["parentId"], region);
    import(&pinned, [row("theirs", Some("ours"))]).await.problem(403, "permission_denied");
    import(&pinned, [row("ours", Some("theirs"))]).await.problem(400, "invalid_input");
}
