//! What previews say of the time to come.

use serde_json::{Value, json};

use super::{Shop, ZONE, hours};
use crate::api::{each, text};

impl Shop {
    async fn warnings(&self, content: &str, rule: Value) -> Vec<String> {
        let preview =
            self.tool("set_program", json!({ "locationId": self.location, "contentId": content, "rule": rule }));
        preview.await.ok()["effect"]["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|warning| text(warning).into())
            .collect()
    }
}

#[tokio::test]
async fn it_names_hours_left_empty() {
    let shop = Shop::open().await;
    let scene = shop.plain("Lunch", "red").await;
    shop.set_hours(json!([hours("07:00", "20:00")])).await;
    let expected = "Hours are left empty on 1 display for 42 hours of the coming week, first from 14:00 to 20:00 (Asia/Kathmandu). \
                    The standby card shows then; to fill those hours, set a default too.";
    assert_eq!(shop.warnings(&scene, hours("06:00", "14:00")).await, [expected]);
    assert_eq!(shop.warnings(&scene, Value::Null).await, [""; 0]);
}

#[tokio::test]
async fn it_names_the_levels_that_outrank_the_new_content() {
    let shop = Shop::open().await;
    let (old, new) = (shop.plain("Old", "red").await, shop.plain("New", "blue").await);
    shop.post("/v1/web-displays", json!({ "name": "Till", "locationId": shop.location })).await.ok();
    shop.post("/v1/programs", json!({ "all": true, "contentId": old })).await.ok();
    shop.campaign("Sale", &old, 70, json!({ "days": ["tue", "wed"], "from": "12:00", "to": "13:30" })).await;
    let sale = format!(
        "It is outranked by the campaign \"Sale\" (priority 70) on 2 displays for 3 hours of the coming week, first from 12:00 to 13:30 on {} (Asia/Kathmandu).",
        shop.day(1)
    );
    assert_eq!(shop.warnings(&new, Value::Null).await, [sale]);
    assert_eq!(shop.warnings(&new, hours("15:00", "16:00")).await, [""; 0]);

    shop.set_hours(json!([hours("07:00", "20:00")])).await;
    let warnings = shop.warnings(&new, hours("21:00", "22:00")).await;
    assert_eq!(warnings[0], "It would not play at all in the coming week on 2 displays. explain_display says why.");
    assert!(warnings[1].starts_with("It is outranked by closed hours on 2 displays for 7 hours"), "{warnings:?}");
}

#[tokio::test]
async fn it_speaks_of_the_new_level_and_not_of_another_with_the_same_content() {
    let shop = Shop::open().await;
    let (menu, other) = (shop.plain("Menu", "red").await, shop.plain("Other", "blue").await);
    shop.give(&menu).await;
    shop.campaign("Sale", &other, 50, hours("12:00", "13:00")).await;
    assert_eq!(shop.warnings(&menu, hours("15:00", "16:00")).await, [""; 0]);
    let warnings = shop.warnings(&menu, hours("12:00", "12:30")).await;
    assert!(warnings[0].starts_with("It would not play at all") && warnings[1].contains("3.5 hours"), "{warnings:?}");
}

#[tokio::test]
async fn a_playlist_that_is_not_due_is_named_as_a_default_and_as_a_cast() {
    let shop = Shop::open().await;
    let items = json!([{ "contentId": shop.plain("Soup", "red").await, "rule": hours("11:00", "14:00") }]);
    let lunch = shop.playlist("Lunch", json!({ "items": items })).await;
    assert!(shop.warnings(&lunch, Value::Null).await[0].ends_with("make the default one that always plays."));

    let cast = async || shop.tool("cast_content", json!({ "all": true, "contentId": lunch })).await.ok();
    let expected = "It has nothing to play now in Asia/Kathmandu, so displays there play on as they are: \
                    in the playlist \"Lunch\", \"Soup\" plays only from 11:00 to 14:00.";
    assert_eq!(cast().await["effect"]["warnings"], json!([expected]));
    shop.app.clock.advance(std::time::Duration::from_hours(4));
    assert_eq!(cast().await["effect"]["warnings"], json!([]));
}

#[tokio::test]
async fn a_regions_hours_are_read_in_the_zones_of_the_displays_that_keep_them() {
    let shop = Shop::open().await;
    let region = shop.post("/v1/locations", json!({ "name": "Asia", "timeZone": "Asia/Tokyo" })).await.id();
    shop.patch(&format!("/v1/locations/{}", shop.location), json!({ "parentId": region })).await.ok();
    let airport = json!({ "name": "Airport", "parentId": region, "timeZone": "Asia/Dubai", "openingHours": [{}] });
    let airport = shop.post("/v1/locations", airport).await.id();
    shop.post("/v1/web-displays", json!({ "name": "Gate", "locationId": airport })).await.ok();

    // It is 08:00 in the shop, and 11:15 in Tokyo.
    let change = json!({ "openingHours": [hours("09:00", "18:00")] });
    let effect = shop.patch(&format!("/v1/locations/{region}?dryRun=true"), change).await.ok()["effect"].take();
    assert_eq!(each(&effect["rules"], "timeZone"), [ZONE]);
    let opens = shop.time(0, "09:00");
    let warning = format!("\"Asia\" is closed now in {ZONE}, so its displays there are black until {opens}.");
    assert_eq!(effect["warnings"], json!([warning]));
}

#[tokio::test]
async fn previews_count_what_they_do_not_name_and_leave_out_what_stays() {
    let shop = Shop::open().await;
    let menu = shop.playlist("Menu", json!({ "items": [] })).await;
    for number in 0..7 {
        shop.post("/v1/web-displays", json!({ "name": number, "contentId": menu })).await.ok();
    }
    let deletion = shop.delete(&format!("/v1/playlists/{menu}?dryRun=true")).await.ok();
    assert!(text(&deletion["effect"]["warnings"][0]).contains("\"4\", and 2 more."), "{deletion}");

    let group = shop.post("/v1/groups", json!({ "name": "Old" })).await.id();
    let renaming = shop.patch(&format!("/v1/groups/{group}?dryRun=true"), json!({ "name": "New" })).await.ok();
    assert_eq!(renaming["effect"]["summary"], "Change the group \"Old\": call it \"New\".");
}
