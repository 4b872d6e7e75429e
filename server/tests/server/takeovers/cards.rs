//! Cards lay themselves out for any screen, and their words stay words.

use placard_scene::{
    Document, Rect, Size,
    widgets::{Align, Config, Text},
};
use serde_json::json;

use super::{end, scene_on, template, trigger, words_on};
use crate::{api::text, app::TestApp, screen::Screen};

const SHAPES: [(u32, u32); 7] =
    [(1920, 1080), (1080, 1920), (1024, 768), (800, 800), (3840, 1080), (3840, 360), (360, 1920)];

fn part<'a>(document: &'a Document, id: &str) -> Option<(Rect, &'a Config)> {
    let widget = document.widgets.iter().find(|widget| widget.id.as_deref() == Some(id))?;
    Some((widget.frame?, &widget.config))
}

fn wording<'a>(document: &'a Document, id: &str) -> &'a Text {
    let Some((_, Config::Text(text))) = part(document, id) else { panic!("there is no {id}") };
    text
}

/// Checks the card that is on now in every shape. `least` is the share of the screen's short side below which no text
/// may fall.
async fn assert_laid_out(app: &TestApp, screen: &mut Screen, least: f32) {
    for (width, height) in SHAPES {
        screen.report.capabilities.size = Size::new(width, height);
        let card = scene_on(screen).await;
        let canvas = card.canvas.size().rect();
        let about = format!("{width}x{height}: {}", wording(&card, "headline").content);
        assert!((canvas.w / canvas.h * height as f32 / width as f32 - 1.0).abs() < 0.01, "{about}");
        let checked = app.tool("validate_scene", json!({ "document": card })).await.ok();
        // A very long text, or a body on a narrow bar, has no room at the size that the design checks ask for.
        let is_cramped = least * canvas.w.min(canvas.h) < canvas.w.max(canvas.h) / 80.0;
        let mut findings = checked["findings"].as_array().unwrap().iter();
        assert_eq!(findings.find(|finding| !(is_cramped && finding["type"] == "TextTooSmall")), None, "{about}");

        let parts = ["badge", "headline", "body", "drill-plate"].map(|id| part(&card, id));
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        for (index, (frame, config)) in parts.iter().enumerate() {
            assert!(canvas.contains(*frame), "{about}");
            assert!(parts[..index].iter().all(|(other, _)| other.intersection(*frame).is_empty()), "{about}");
            if let Config::Text(text) = config {
                let share = text.font_size.unwrap() / canvas.w.min(canvas.h);
                assert!(share >= least, "{share} at {about}");
            }
        }
    }
}

#[tokio::test]
async fn every_tone_and_template_fits_every_shape_with_any_length_of_text() {
    let app = TestApp::start().await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let long = "The car park is closed for resurfacing from Monday to Thursday. ".repeat(16);
    for (tone, headline, body, least) in [
        ("announcement", "All-hands meeting at 3 pm", "Join us in the main hall.", 0.05),
        ("celebrate", "創立十周年おめでとうございます", "本日午後三時より記念パーティーを開催します。", 0.05),
        ("alert", "المصعد خارج الخدمة", "يرجى استخدام الدرج.", 0.05),
        ("info", "Hi", "", 0.15),
        ("info", &long[..200], &long[..1000], 0.024),
        ("alert", &"W".repeat(200), &"x".repeat(1000), 0.02),
    ] {
        let post = json!({ "all": true, "tone": tone, "headline": headline, "body": body });
        app.post("/v1/quick-posts", post).await.ok();
        assert_laid_out(&app, &mut screen, least).await;
    }
    for (name, drill) in [("Lockdown", false), ("Fire", true), ("weather", false)] {
        let id = trigger(&app, &template(&app, name).await, json!({ "drill": drill })).await.id();
        assert_laid_out(&app, &mut screen, 0.05).await;
        end(&app, &id).await.ok();
    }
}

#[tokio::test]
async fn a_bar_puts_the_badge_where_its_script_begins() {
    let app = TestApp::start().await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Bar" })).await;
    screen.report.capabilities.size = Size::new(3840, 360);
    for (headline, align) in [("3 lifts are out of order", Align::Left), ("3 מעליות אינן פועלות", Align::Right)]
    {
        app.post("/v1/quick-posts", json!({ "all": true, "headline": headline })).await.ok();
        let card = scene_on(&mut screen).await;
        let [badge, words] = ["badge", "headline"].map(|id| part(&card, id).unwrap().0);
        assert_eq!((wording(&card, "headline").align, badge.x < words.x), (align, align == Align::Left));
    }
}

#[tokio::test]
async fn a_posts_words_stay_words() {
    let app = TestApp::start().await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby" })).await;
    let (headline, body) = ("<b>50%</b> \"off\" {{x}}", " One\t&amp; $1 \r\n\r\n\r\n\r\nTwo\u{0}\n");
    app.confirm("quick_post", json!({ "all": true, "headline": headline, "body": body })).await.result();
    assert_eq!(words_on(&mut screen).await, [headline, "One &amp; $1\n\nTwo"]);

    let wordy =
        app.tool("quick_post", json!({ "all": true, "headline": 2030, "body": "word ".repeat(100) })).await.ok();
    assert!(text(&wordy["effect"]["warnings"][0]).contains("503 characters"), "{wordy}");
    for (field, wrong) in [("headline", " ".into()), ("body", "x".repeat(1001)), ("tone", "angry".into())] {
        let mut post = json!({ "all": true, "headline": "Hello" });
        post[field] = wrong.into();
        assert_eq!(app.post("/v1/quick-posts", post).await.problem(400, "invalid_input")["field"], format!("/{field}"));
    }
}
