//! Scenes name the brand's colours, fonts and logo, and follow the kit.

use placard_scene::widgets::Config;
use serde_json::{Value, json};

use super::{drawn, rebrand, scene_on};
use crate::{
    api::{each, text},
    app::TestApp,
    samples::{self, RED, middle, plain, showing},
    screen::Screen,
};

#[tokio::test]
async fn a_new_kit_reaches_the_published_scenes_that_name_it_and_no_others() {
    let app = TestApp::start().await;
    let mut written = showing("text", json!({ "content": "brand.primary", "fontFamily": "brand.heading" }));
    written["canvas"]["backgroundColor"] = "brand.primary".into();
    let scene = app.scene("Ours", written).await;
    app.repaint(&scene, "brand.accent", 1).await.ok();
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    for (name, color) in [("Own colour", "red"), ("Other colour", "brand.dark")] {
        Screen::paired(&app, json!({ "name": name, "contentId": app.scene(name, plain(color)).await })).await;
    }

    let change = json!({ "colors": { "primary": "green" }, "headingFont": "oswald" });
    let preview = app.patch("/v1/brand-kit?dryRun=true", change.clone()).await.ok();
    assert_eq!(each(&preview["effect"]["displays"]["items"], "name"), ["Lobby"]);
    assert_eq!(scene_on(&mut screen).await.canvas.background_color.to_string(), "#2a46d4");
    rebrand(&app, change).await.ok();

    let shown = scene_on(&mut screen).await;
    let Config::Text(words) = &shown.widgets[0].config else { panic!("it is text") };
    assert_eq!(shown.canvas.background_color.to_string(), "#008000");
    assert_eq!((&*words.font_family, &*words.content), ("Oswald", "brand.primary"));
    let stored = app.get(&format!("/v1/scenes/{scene}/document?version=1")).await.ok();
    assert_eq!(stored["document"]["canvas"]["backgroundColor"], "brand.primary");
    assert_eq!(app.neighbour.get("/v1/brand-kit").await.ok()["colors"]["primary"], "#2a46d4");
}

#[tokio::test]
async fn names_work_in_gradients_shadows_and_apps_and_inks_read_on_any_colour() {
    let app = TestApp::start().await;
    let colors = json!({ "primary": "#ffee00", "sea-green": "#2e8b57", "dark": "#777777", "light": "#888888" });
    rebrand(&app, json!({ "colors": colors })).await.ok();
    let painted = async |document: Value| {
        let [red, green, blue] = middle(&app.tool("render_scene", json!({ "document": document })).await.image());
        placard_scene::Color([red, green, blue, 255])
    };
    let fill = json!({ "from": "brand.sea-green", "to": "brand.sea-green" });
    assert_eq!(painted(showing("shape", json!({ "shape": "rect", "fill": fill }))).await.to_string(), "#2e8b57");
    for (ink, paper) in [("onPrimary", "primary"), ("onSea-green", "sea-green"), ("lightOnDark", "dark")] {
        let (ink, paper) =
            (painted(plain(&format!("brand.{ink}"))).await, painted(plain(&format!("brand.{paper}"))).await);
        assert!(ink.contrast(paper) >= 4.5, "{ink} on {paper}");
    }
    app.draft("Shadow", showing("text", json!({ "content": "Hi", "shadow": { "color": "brand.dark" } }))).await;
    app.draft("Date", showing("date", json!({ "accentColor": "brand.accent", "fontFamily": "brand.body" }))).await;
    let schema = app.get("/v1/widgets/shape").await.ok();
    assert!(text(&schema["schema"]["properties"]["fill"]["description"]).contains("brand.primary"));
    assert_eq!(app.get("/v1/widgets").await.ok()["brand"]["colors"]["sea-green"], "#2e8b57");
}

#[tokio::test]
async fn a_wrong_name_is_one_finding_with_the_nearest_right_one() {
    let app = TestApp::start().await;
    for (document, kind, right) in [
        (plain("brand.primry"), "DocumentInvalid", "primary"),
        (plain("Brand.on-accent"), "DocumentInvalid", "onAccent"),
        (
            showing("shape", json!({ "shape": "rect", "fill": "brand.accentondark" })),
            "ConfigSchemaIncompatible",
            "accentOnDark",
        ),
        (showing("text", json!({ "content": "Hi", "fontFamily": "brand.headings" })), "FontUnknown", "heading"),
        (showing("image", json!({ "mediaId": "brand.logos" })), "MediaMissing", "logo"),
    ] {
        let findings = app.tool("validate_scene", json!({ "document": document })).await.ok()["findings"].take();
        assert_eq!(each(&findings, "type"), [kind]);
        assert_eq!(findings[0]["hint"], format!("Did you mean \"brand.{right}\"?"));
    }
}

#[tokio::test]
async fn a_logo_widget_shows_only_while_the_kit_has_a_logo() {
    let app = TestApp::start().await;
    let scene = app.scene("Logo", showing("image", json!({ "mediaId": "brand.logo", "fit": "fill" }))).await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    let preview = app.tool("render_scene", json!({ "sceneId": scene })).await;
    assert_eq!((middle(&preview.image()), &preview.ok()["findings"]), ([255; 3], &json!([])));
    assert!(preview.ok()["faults"].is_null() && drawn(&scene_on(&mut screen).await).is_empty());

    let logo = app.media("Logo", samples::png(640, 360, RED)).await;
    let uses = async || app.get(&format!("/v1/media/{logo}")).await.ok()["uses"]["count"].take();
    rebrand(&app, json!({ "logoId": logo })).await.ok();
    assert_eq!(middle(&app.tool("render_scene", json!({ "sceneId": scene })).await.image()), RED);
    assert_eq!(scene_on(&mut screen).await.media_ids().collect::<Vec<_>>(), [&logo]);
    assert_ne!(uses().await, 0);

    rebrand(&app, json!({ "removeLogo": true })).await.ok();
    assert!(drawn(&scene_on(&mut screen).await).is_empty());
    assert_eq!(uses().await, 0);
}

#[tokio::test]
async fn a_scene_comes_back_from_the_bin_with_the_kit_of_today() {
    let app = TestApp::start().await;
    rebrand(&app, json!({ "colors": { "sale": "red" } })).await.ok();
    let scene = app.scene("Sale", plain("brand.sale")).await;
    let (mut screen, _) = Screen::paired(&app, json!({ "name": "Lobby", "contentId": scene })).await;
    let refusal = rebrand(&app, json!({ "removeColors": ["sale"] })).await.problem(422, "validation_failed");
    assert!(refusal.to_string().contains("Sale"), "{refusal}");

    for (change, color) in
        [(json!({ "colors": { "sale": "blue" } }), "#0000ff"), (json!({ "removeColors": ["sale"] }), "#2a46d4")]
    {
        app.delete(&format!("/v1/scenes/{scene}")).await.ok();
        rebrand(&app, change).await.ok();
        app.post(&format!("/v1/recycle-bin/{scene}/restore"), json!({})).await.ok();
        assert_eq!(scene_on(&mut screen).await.canvas.background_color.to_string(), color);
    }
}

#[tokio::test]
async fn a_bad_kit_is_refused_and_changes_nothing() {
    let app = TestApp::start().await;
    let before = app.get("/v1/brand-kit").await.ok();
    let many: serde_json::Map<_, _> = (0..20).map(|index| (format!("c{index}"), "red".into())).collect();
    for (change, field) in [
        (json!({ "colors": { "primary": "bleu" } }), "/colors/primary"),
        (json!({ "colors": { "primary": "rgba(0, 0, 0, 0.5)" } }), "/colors/primary"),
        (json!({ "colors": { "onPrimary": "red" } }), "/colors"),
        (json!({ "colors": many }), "/colors"),
        (json!({ "removeColors": ["dark"] }), "/removeColors"),
        (json!({ "bodyFont": "Intr" }), "/bodyFont"),
        (json!({ "logoId": app.neighbour.media("Theirs", samples::png(8, 8, RED)).await }), "/logoId"),
    ] {
        assert_eq!(rebrand(&app, change).await.problem(400, "invalid_input")["field"], field);
    }
    let (site, change) =
        (app.post("/v1/locations", json!({ "name": "Site" })).await.id(), json!({ "bodyFont": "Oswald" }));
    rebrand(&app.new_key("manage", Some(&site)).await, change.clone()).await.problem(403, "permission_denied");
    let review = rebrand(&app.new_key("propose", None).await, change).await.pending();
    assert_eq!(app.get("/v1/brand-kit").await.ok(), before);
    app.approve(&review).await.ok();
    assert_eq!(app.get("/v1/brand-kit").await.ok()["bodyFont"], "Oswald");
}
