//! Quick posts wear the brand, and emergencies do not.

use placard_scene::{
    Document, Size,
    widgets::{Config, Fill},
};
use serde_json::json;

use super::{drawn, rebrand};
use crate::{
    app::TestApp,
    samples::{self, RED},
    screen::Screen,
    takeovers::{scene_on, template, trigger},
};

fn part<'a>(card: &'a Document, id: &str) -> &'a placard_scene::Widget {
    card.widgets.iter().find(|widget| widget.id.as_deref() == Some(id)).unwrap()
}

#[tokio::test]
async fn a_post_reads_whatever_the_brands_colours_are() {
    let app = TestApp::start().await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    for tone in ["announcement", "celebrate", "info", "alert"] {
        app.post("/v1/quick-posts", json!({ "all": true, "tone": tone, "headline": "Hello", "body": "All" }))
            .await
            .ok();
        for [first, second] in
            [["white", "white"], ["black", "black"], ["#777", "#777"], ["yellow", "navy"], ["navy", "yellow"]]
        {
            let colors =
                json!({ "primary": first, "secondary": second, "accent": second, "dark": second, "light": first });
            rebrand(&app, json!({ "colors": colors })).await.ok();
            let card = scene_on(&mut screen).await;
            let Config::Shape(panel) = &part(&card, "panel").config else { panic!("it is a shape") };
            let Some(Fill::Gradient(fill)) = panel.fill else { panic!("it is a gradient") };
            for (id, behind) in [("headline", fill.from), ("headline", fill.to), ("body", fill.from), ("body", fill.to)]
            {
                let Config::Text(words) = &part(&card, id).config else { panic!("it is text") };
                assert!(words.color.unwrap().contrast(behind) >= 4.5, "{tone} with {colors}");
            }
        }
    }
}

#[tokio::test]
async fn a_running_post_takes_a_new_kit_and_an_emergency_keeps_its_look() {
    let app = TestApp::start().await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    app.post("/v1/quick-posts", json!({ "all": true, "headline": "Lunch at noon", "body": "On the roof." })).await.ok();
    let (before, logo) = (screen.check_in().await.revision, app.media("Logo", samples::png(600, 200, RED)).await);
    rebrand(&app, json!({ "headingFont": "Oswald", "logoId": logo })).await.ok();
    assert_ne!(screen.check_in().await.revision, before);
    let font = |card: &Document| json!(part(card, "headline"))["config"]["fontFamily"].take();
    for (width, height) in [(1920, 1080), (1080, 1920), (3840, 360), (360, 1920)] {
        screen.report.capabilities.size = Size::new(width, height);
        let card = scene_on(&mut screen).await;
        assert_eq!((font(&card), card.media_ids().collect::<Vec<_>>()), (json!("Oswald"), vec![&*logo]));
        let plate = part(&card, "plate").frame.unwrap();
        let is_clear = |id: &&str| part(&card, id).frame.unwrap().intersection(plate).is_empty();
        assert!(card.canvas.size().rect().contains(plate) && ["badge", "headline", "body"].iter().all(is_clear));
    }
    app.delete(&format!("/v1/media/{logo}")).await.ok();
    assert!(!drawn(&scene_on(&mut screen).await).contains(&"image"));

    rebrand(&app, json!({ "logoId": app.media("New", samples::png(60, 20, RED)).await })).await.ok();
    trigger(&app, &template(&app, "Fire").await, json!({})).await.ok();
    let emergency = scene_on(&mut screen).await;
    assert_eq!((font(&emergency), emergency.media_ids().count()), (json!("Inter"), 0));
}
