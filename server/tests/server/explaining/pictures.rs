//! What `render_display` draws.

use image::RgbImage;
use serde_json::json;

use super::{Shop, ask, hours, ms, rfc};
use crate::{
    media_files::{assert_near, pdf, red_then_blue},
    samples::{BLUE, RED, middle, plain, showing},
};

const GREEN: [u8; 3] = [0, 255, 0];

impl Shop {
    async fn picture(&self, at_ms: i64) -> RgbImage {
        ask(self, &self.display, "render", &rfc(at_ms)).await.image()
    }
}

#[tokio::test]
async fn it_draws_the_item_at_its_video_frame_or_page() {
    let shop = Shop::open().await;
    let (clip, pages) =
        (shop.media("Clip", red_then_blue("320x180", "")).await, shop.media("Pages", pdf(&[GREEN, RED])).await);
    let items = json!([{ "contentId": clip }, { "contentId": pages, "secondsPerPage": 4 }]);
    shop.campaign("Morning", &shop.playlist("Loop", json!({ "items": items })).await, 50, hours("09:00", "10:00"))
        .await;
    let start = ms(shop.time(1, "09:00"));
    for (after_ms, color) in [(0, RED), (1500, BLUE), (2500, GREEN), (6500, RED), (601_500, BLUE)] {
        assert_near(middle(&shop.picture(start + after_ms).await), color);
    }
    let drawn =
        shop.tool("render_display", json!({ "displayId": shop.display, "at": rfc(start + 2500), "width": 320 })).await;
    assert_eq!((drawn.image().dimensions(), &drawn.ok()["item"]["contentId"]), ((320, 180), &json!(pages)));
}

#[tokio::test]
async fn it_draws_the_standby_card_black_and_cards() {
    let shop = Shop::open().await;
    shop.set_hours(json!([hours("07:00", "20:00")])).await;
    let standby = shop.picture(ms(shop.time(0, "12:00"))).await;
    assert_eq!((standby.dimensions(), standby.get_pixel(2, 2).0), ((640, 360), [0x0e, 0x14, 0x21]));
    assert!(standby.pixels().any(|pixel| pixel.0[0] > 200), "it has the display's name");
    assert!(shop.picture(ms(shop.time(0, "21:00"))).await.pixels().all(|pixel| pixel.0 == [0; 3]));

    shop.confirm("quick_post", json!({ "displayId": shop.display, "headline": "Back soon" })).await.result();
    let post = shop.tool("render_display", json!({ "displayId": shop.display })).await;
    assert!(post.ok()["source"] == "cast" && post.image() != standby);
    assert!(post.image().pixels().any(|pixel| pixel.0.iter().all(|channel| *channel > 220)), "it has its headline");
    assert!(shop.picture(ms(shop.time(0, "12:00"))).await == standby, "the post has ended by then");
}

#[tokio::test]
async fn it_has_the_shape_of_the_screen_and_shows_widgets_that_are_about_to_enter() {
    let shop = Shop::open().await;
    let mut document = showing("shape", json!({ "shape": "rect", "fill": "blue" }));
    document["widgets"][0]["enter"] = json!({ "kind": "fade", "delayMs": 300 });
    shop.campaign("Morning", &shop.scene("Entering", document).await, 50, hours("09:00", "10:00")).await;
    let fields = json!({ "name": "Pillar", "locationId": shop.location, "rotation": 90 });
    let pillar = shop.post("/v1/web-displays", fields).await.id();
    let picture = ask(&shop, &pillar, "render", &shop.time(0, "09:00")).await.image();
    assert_eq!((picture.dimensions(), middle(&picture), picture.get_pixel(540, 9).0), ((1080, 1920), BLUE, [255; 3]));
}

#[tokio::test]
async fn it_draws_zones_and_a_walls_crop() {
    let shop = Shop::open().await;
    let items = [("Red", "red"), ("Blue", "blue")].map(
        async |(name, color)| json!({ "contentId": shop.plain(name, color).await, "rule": hours("09:00", "10:00") }),
    );
    let playlist = shop.playlist("Main", json!({ "items": futures::future::join_all(items).await })).await;
    let mut layout = plain("lime");
    let frame = json!({ "x": 320, "y": 0, "w": 320, "h": 360 });
    layout["widgets"] = json!([{ "widgetType": "playlist", "frame": frame, "config": { "playlistId": playlist } }]);
    shop.give(&shop.scene("Layout", layout).await).await;
    let start = ms(shop.time(0, "09:00"));
    let sides = |picture: RgbImage| [40, 600].map(|x| picture.get_pixel(x, 180).0);
    assert_eq!(sides(shop.picture(start + 5000).await), [GREEN, RED]);
    assert_eq!(sides(shop.picture(start + 15_000).await), [GREEN, BLUE]);
    assert_eq!(sides(shop.picture(start - 1).await), [GREEN, GREEN]);

    let places = json!([{ "displayId": shop.display, "column": 2, "row": 1 }]);
    shop.post("/v1/walls", json!({ "name": "Wall", "columns": 2, "rows": 2, "places": places })).await.ok();
    assert_eq!(sides(shop.picture(start + 15_000).await), [BLUE, BLUE]);
}
