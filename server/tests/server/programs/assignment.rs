//! `set_program`, and seeing and clearing what it has set.

use serde_json::{Value, json};

use super::{HOUR, assert_refused, effect, monday_noon, reached, scenes, shown, web_display};
use crate::{
    api::{Api, Reply, each},
    screen::Screen,
};

async fn add_entry(api: &Api, content: &str, rule: &Value) -> Reply {
    api.post("/v1/programs", json!({ "all": true, "contentId": content, "rule": rule })).await
}

async fn entries(api: &Api, display: &str) -> Value {
    json!(each(&api.get(&format!("/v1/displays/{display}/program")).await.ok()["entries"], "name"))
}

async fn unused(api: &Api) -> Value {
    json!(each(&api.get("/v1/scenes?unused=true").await.ok()["items"], "name"))
}

#[tokio::test]
async fn a_rule_adds_an_entry_and_keeps_the_rest_of_each_displays_day() {
    let (app, chicago) = monday_noon().await;
    let [usual, morning, lunch, brunch, soup] = scenes(&app, ["Usual", "Morning", "Lunch", "Brunch", "Soup"]).await;
    let early = json!([{ "contentId": morning, "rule": { "to": "12:00" } }]);
    let week = app.post("/v1/schedules", json!({ "name": "Week", "entries": early })).await.id();
    let (mut screen, tv) =
        Screen::paired(&app, json!({ "name": "TV", "locationId": chicago, "contentId": usual })).await;
    let (mut bare, _) = Screen::paired(&app, json!({ "name": "Bare", "locationId": chicago })).await;
    assert_eq!(app.assign(&tv, &week).await.ok()["part"], "schedule");

    let (noon, times) = (json!({ "from": "11:00", "to": "14:00" }), ["05T09:00", "05T11:30", "05T13:00", "05T15:00"]);
    assert_eq!(add_entry(&app, &lunch, &noon).await.ok()["displayCount"], 2);
    assert_eq!(shown(&mut screen, times).await, [&*morning, &lunch, &lunch, &usual]);
    assert_eq!(shown(&mut bare, times).await, ["standby", &lunch, &lunch, "standby"]);

    add_entry(&app, &brunch, &json!({ "from": "10:00", "to": "12:00" })).await.ok();
    assert_eq!(shown(&mut screen, times).await, [&*morning, &brunch, &lunch, &usual]);
    let replacing = json!({ "all": true, "contentId": soup, "rule": noon });
    let preview = app.tool("set_program", replacing.clone()).await.ok();
    assert_eq!(preview["effect"]["replaces"], json!([{ "kind": "entry", "id": lunch, "name": "Lunch" }]));
    app.confirm("set_program", replacing).await.result();
    assert_eq!((entries(&app, &tv).await, unused(&app).await), (json!(["Soup", "Brunch"]), json!(["Lunch"])));
}

#[tokio::test]
async fn each_part_is_replaced_and_cleared_by_itself() {
    let (app, _) = monday_noon().await;
    let [old, new, monday, friday] = scenes(&app, ["Old", "New", "Monday", "Friday"]).await;
    let schedule = async |name| app.post("/v1/schedules", json!({ "name": name, "entries": [] })).await.id();
    let (summer, winter) = (schedule("Summer").await, schedule("Winter").await);
    let tv = web_display(&app, json!({ "name": "TV", "contentId": summer })).await;
    app.assign(&tv, &old).await.ok();
    add_entry(&app, &monday, &json!({ "days": ["mon"] })).await.ok();
    add_entry(&app, &friday, &json!({ "days": ["fri"] })).await.ok();
    web_display(&app, json!({ "name": "Bare" })).await;
    for (id, lost) in [(&new, json!(["default", "Old"])), (&winter, json!(["schedule", "Summer"]))] {
        let effect = effect(app.post("/v1/programs?dryRun=true", json!({ "all": true, "contentId": id })).await);
        assert_eq!(json!([each(&effect["replaces"], "kind"), each(&effect["replaces"], "name")].concat()), lost);
        app.assign(&tv, id).await.ok();
    }
    let names = async || {
        let program = app.get(&format!("/v1/displays/{tv}/program")).await.ok();
        json!([program["default"]["name"], program["schedule"]["name"], each(&program["entries"], "name")])
    };
    assert_eq!((names().await, unused(&app).await), (json!(["New", "Winter", ["Friday", "Monday"]]), json!(["Old"])));
    for id in [&new, &winter, &friday] {
        assert_eq!(each(&app.get(&format!("/v1/displays?contentId={id}")).await.ok()["items"], "name"), ["TV"]);
    }

    for (mut input, left) in [
        (json!({ "parts": ["entries"], "rule": { "days": ["mon"] } }), json!(["New", "Winter", ["Friday"]])),
        (json!({ "parts": ["default"] }), json!([null, "Winter", ["Friday"]])),
        (json!({ "parts": ["schedule", "entries"] }), json!([null, null, []])),
    ] {
        input["all"] = true.into();
        assert_eq!(reached(app.post("/v1/programs/clear?dryRun=true", input.clone()).await), ["TV"]);
        assert_eq!(app.post("/v1/programs/clear", input).await.ok()["displayCount"], 1);
        assert_eq!(names().await, left);
    }
    assert_eq!(unused(&app).await, json!(["Friday", "Monday", "New", "Old"]));
    assert_eq!(app.get("/v1/schedules?unused=true").await.ok()["total"], 2);
}

#[tokio::test]
async fn a_displays_entries_are_bounded_and_go_with_it() {
    let (app, chicago) = monday_noon().await;
    let [today, usual] = scenes(&app, ["Today", "Usual"]).await;
    let tv = web_display(&app, json!({ "name": "TV", "locationId": chicago })).await;
    add_entry(&app, &today, &json!({ "dates": ["2040-06-04"] })).await.ok();
    let rule = |minute: u32| json!({ "from": format!("{}:{:02}", 10 + minute / 60, minute % 60) });
    for minute in 0..99 {
        add_entry(&app, &usual, &rule(minute)).await.ok();
    }
    assert_refused(add_entry(&app, &usual, &rule(99)).await, 400, "/rule", "limit of 100");
    app.clock.advance(48 * HOUR);
    add_entry(&app, &usual, &rule(99)).await.ok();
    assert_eq!(unused(&app).await, json!(["Today"]));
    app.delete(&format!("/v1/displays/{tv}")).await.ok();
    assert_eq!(unused(&app).await, json!(["Usual", "Today"]));
}
