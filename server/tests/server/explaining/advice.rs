//! What the preview of `set_program` says of the coming week.

use serde_json::{Value, json};

use super::{Shop, hours};
use crate::api::text;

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
