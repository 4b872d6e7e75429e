//! `matchesProgram`, with captures that the tests draw and spoil themselves.

use std::time::Duration;

use image::{ImageFormat, Rgb, RgbImage, imageops};
use placard_program::checkin::{Capture, CommandKind, CommandResult, OffBy};
use placard_scene::Size;
use serde_json::{Value, json};

use crate::{
    api::text,
    app::{TestApp, eventually},
    samples::{BLUE, RED, encoded, plain, png},
    screen::Screen,
};

/// A full HD player.
struct Sign<'a> {
    app: &'a TestApp,
    player: Screen,
    display: String,
}

fn menu(price: &str, picture: Option<&str>) -> Value {
    let widget = |kind: &str, [x, y, w, h]: [u32; 4], config: Value| json!({ "widgetType": kind, "frame": { "x": x, "y": y, "w": w, "h": h }, "config": config });
    let mut widgets = vec![
        widget("text", [100, 80, 900, 200], json!({ "content": "Lunch" })),
        widget("text", [100, 400, 800, 60], json!({ "content": format!("Soup of the day {price}"), "fontSize": 28 })),
    ];
    widgets.extend(picture.map(|id| widget("image", [1400, 600, 300, 300], json!({ "mediaId": id }))));
    json!({ "canvas": { "width": 1920, "height": 1080, "backgroundColor": "#f4efe6" }, "widgets": widgets })
}

fn filled(color: [u8; 3]) -> RgbImage {
    RgbImage::from_pixel(1920, 1080, Rgb(color))
}

impl<'a> Sign<'a> {
    async fn showing(app: &'a TestApp, content: Option<&str>) -> Self {
        let (mut player, display) = Screen::paired(app, json!({ "name": "Lobby", "contentId": content })).await;
        player.report.capabilities.size = Size::new(1920, 1080);
        player.check_in().await;
        Self { app, player, display }
    }

    async fn due(&self) -> RgbImage {
        self.app.get(&format!("/v1/displays/{}/render", self.display)).await.image()
    }

    async fn drawn(&self, document: Value) -> RgbImage {
        self.app.post("/v1/renders", json!({ "document": document })).await.image()
    }

    /// It always claims to be up to date.
    async fn send(&self, command_id: Option<String>, picture: &RgbImage) {
        let file = match command_id {
            Some(_) => encoded(picture, ImageFormat::Png),
            None => encoded(&imageops::thumbnail(picture, 640, 360), ImageFormat::Jpeg),
        };
        let capture = Capture { command_id, revision: self.player.revision.clone().unwrap(), ..Capture::default() };
        assert_eq!(self.player.send_capture(&capture, file).await.status, 204);
    }

    async fn said(&self) -> (Value, String) {
        let said = self.app.tool("get_player_screenshot", json!({ "displayId": self.display, "width": 64 })).await.ok();
        (said["matchesProgram"].clone(), text(&said["matchReason"]).into())
    }

    async fn routine(&self, picture: &RgbImage) -> Value {
        self.app.clock.advance(Duration::from_secs(11));
        self.send(None, picture).await;
        self.said().await.0
    }

    async fn full_size(&self, picture: &RgbImage) -> Value {
        self.send(Some("cmd_0".into()), picture).await;
        self.said().await.0
    }

    /// Sends a command, and has the player say that it is done.
    async fn obey(&mut self, command: &str) {
        self.app.post("/v1/commands", json!({ "displayId": self.display, "command": command })).await.ok();
        let orders = self.player.check_in().await.commands;
        self.player.report.results =
            orders.into_iter().map(|order| CommandResult { id: order.id, error: None }).collect();
        self.player.check_in().await;
    }

    fn mismatch_since(&self) -> Option<i64> {
        let db = rusqlite::Connection::open(self.app.data().join("placard.db")).unwrap();
        db.query_row("SELECT mismatch_since FROM displays WHERE id = ?1", [&self.display], |row| row.get(0)).unwrap()
    }
}

#[tokio::test]
async fn a_wrong_scene_a_black_screen_a_missing_picture_and_another_price_are_noticed() {
    let app = TestApp::start().await;
    let picture = app.media("Soup", png(8, 8, [225, 215, 200])).await;
    let scene = app.scene("Menu", menu("3.50", Some(&picture))).await;
    let sign = Sign::showing(&app, Some(&scene)).await;
    let due = sign.due().await;
    assert_eq!([sign.routine(&due).await, sign.full_size(&due).await], [true, true]);

    for wrong in [filled(BLUE), sign.drawn(menu("3.50", None)).await, filled([0; 3])] {
        assert_eq!([sign.routine(&wrong).await, sign.full_size(&wrong).await], [false, false]);
    }
    assert_eq!(sign.said().await.1, format!("The screen is black, and should show {scene}."));
    for price in ["3.80", "3.60", "8.50", "3.58"] {
        assert_eq!(sign.full_size(&sign.drawn(menu(price, Some(&picture))).await).await, false, "{price}");
    }
    assert!(sign.said().await.1.contains("under 1% of it differs"));
}

#[tokio::test]
async fn a_mismatch_is_looked_at_again_until_a_match_or_a_new_program_ends_it() {
    let app = TestApp::start().await;
    let scene = app.scene("Menu", menu("3.50", None)).await;
    let mut sign = Sign::showing(&app, Some(&scene)).await;
    let (due, dearer) = (sign.due().await, sign.drawn(menu("3.80", None)).await);
    sign.send(None, &filled(RED)).await;
    let since = eventually("the capture to be judged unasked", async || sign.mismatch_since()).await;

    let order = eventually("another look", async || {
        app.clock.advance(Duration::from_secs(5));
        sign.player.check_in().await.commands.pop()
    });
    let order = order.await;
    assert_eq!(order.kind, CommandKind::Screenshot);
    sign.send(Some(order.id), &dearer).await;
    assert_eq!((sign.said().await.0, sign.mismatch_since()), (json!(false), Some(since)));
    assert_eq!(app.get("/v1/commands").await.ok()["total"], 0);
    // The price is too small for a routine capture, whose match must not end what a full-size one found.
    assert_eq!((sign.routine(&dearer).await, sign.mismatch_since()), (json!(true), Some(since)));
    assert_eq!((sign.full_size(&due).await, sign.mismatch_since()), (json!(true), None));

    assert!(sign.routine(&filled(RED)).await == false && sign.mismatch_since() > Some(since));
    app.assign(&sign.display, &app.scene("Other", plain("blue")).await).await.ok();
    assert_eq!(sign.mismatch_since(), None);
}

#[tokio::test]
async fn a_screen_that_froze_on_one_item_of_a_playlist_or_a_zone_is_noticed() {
    let app = TestApp::start().await;
    let (red, blue) = (app.scene("Red", plain("red")).await, app.scene("Blue", plain("blue")).await);
    let items = [red, blue].map(|id| json!({ "contentId": id, "durationSeconds": 600 }));
    let playlist = app.post("/v1/playlists", json!({ "name": "Loop", "items": items })).await.id();
    let mut zoned = menu("3.50", None);
    let frame = json!({ "x": 1000, "y": 400, "w": 800, "h": 450 });
    let zone = json!({ "widgetType": "playlist", "frame": frame, "config": { "playlistId": playlist } });
    zoned["widgets"].as_array_mut().unwrap().push(zone);
    let zoned = app.scene("Zoned", zoned).await;
    app.clock.advance(Duration::from_secs(60));
    for content in [playlist, zoned] {
        let sign = Sign::showing(&app, Some(&content)).await;
        let first = sign.due().await;
        assert_eq!(sign.routine(&first).await, true);
        app.clock.advance(Duration::from_secs(600));
        assert_eq!([sign.routine(&first).await, sign.routine(&sign.due().await).await], [false, true]);
    }
}

#[tokio::test]
async fn standby_suspension_and_being_switched_off_are_part_of_the_program() {
    let app = TestApp::start().await;
    let (mut sign, black) = (Sign::showing(&app, None).await, filled([0; 3]));
    let standby = sign.due().await;
    assert_eq!([sign.routine(&standby).await, sign.routine(&black).await], [true, false]);

    sign.player.report.power.off_by = Some(OffBy::Command);
    sign.obey("screen_off").await;
    assert_eq!([sign.routine(&black).await, sign.routine(&standby).await], [true, false]);
    // It says that it is off, against its orders.
    sign.obey("screen_on").await;
    assert_eq!(sign.routine(&black).await, false);

    app.post("/v1/displays/suspend", json!({ "displayId": sign.display })).await.ok();
    assert_eq!([sign.routine(&black).await, sign.routine(&standby).await], [true, false]);
}

#[tokio::test]
async fn what_cannot_be_told_is_null_with_its_reason() {
    let app = TestApp::start().await;
    let mut entering = menu("3.50", None);
    entering["widgets"][0]["enter"] = json!({ "kind": "fade", "durationMs": 5000, "delayMs": 60_000 });
    let mut sign = Sign::showing(&app, Some(&app.scene("Menu", entering).await)).await;
    assert_eq!(sign.full_size(&sign.drawn(menu("3.50", None)).await).await, true);
    assert!(sign.said().await.1.ends_with("Video, motion and live pages were left out."));
    assert_eq!(sign.full_size(&sign.drawn(menu("4.50", None)).await).await, false);

    sign.obey("identify").await;
    assert_eq!(sign.full_size(&filled(RED)).await, Value::Null);
    assert!(sign.said().await.1.contains("lay over the picture"));
}
