//! Which tap lies under a point of a screen.

use placard_program::{Crop, Rotation};
use placard_render::{Composer, Composition, Frame, cpu, export, import};
use placard_scene::{Rect, Size, Tap};
use serde_json::{Value, json};

use crate::scenes::{FONTS, MEDIA, compose, compose_with, document, pixel, scene, widget, with};

fn button(frame: [i32; 4], fill: &str, target: &str) -> Value {
    with(widget("shape", frame, json!({ "shape": "rect", "fill": fill })), json!({ "onTap": { "contentId": target } }))
}

/// The target under the middle of a pixel, or nothing. A zone's item has a tap in its top left quarter.
fn hit(composition: &Composition, (x, y): (usize, usize)) -> String {
    let in_zone = |playlist: &str, (across, down)| {
        (across < 0.5 && down < 0.5).then(|| Tap { content_id: playlist.into(), return_after_seconds: 1 })
    };
    composition.touch.tap_at((x as f32 + 0.5, y as f32 + 0.5), in_zone).map(|tap| tap.content_id).unwrap_or_default()
}

#[test]
fn a_tap_is_hit_exactly_where_its_widget_is_drawn_on_any_screen() {
    let widgets = [
        with(button([40, 60, 200, 40], "red", "red"), json!({ "rotation": 30, "zIndex": 1 })),
        button([100, 20, 60, 160], "lime", "lime"),
        // It reaches past the canvas.
        with(button([240, 150, 200, 200], "blue", "blue"), json!({ "rotation": -370 })),
    ];
    let document = document(&scene("black", &widgets));
    let wall = Some(Crop { x: 0.52, y: 0.25, w: 0.48, h: 0.75 });
    for (width, height, crop) in [(300, 200, None), (640, 180, None), (210, 400, None), (300, 200, wall)] {
        let composed = Composer::new(0).compose_part(&document, &FONTS, &MEDIA, Size::new(width, height), crop, 0);
        let (picture, sent) =
            (cpu::draw(&Frame::settled(&composed.composition)), import(&export(composed.composition)).unwrap());
        let colors = [("red", [255, 0, 0]), ("lime", [0, 255, 0]), ("blue", [0, 0, 255]), ("", [0, 0, 0])];
        for (target, [red, green, blue]) in colors {
            let points = (0..height as usize).flat_map(|y| (0..width as usize).map(move |x| (x, y)));
            let drawn: Vec<_> = points.filter(|(x, y)| pixel(&picture, *x, *y) == [red, green, blue, 255]).collect();
            let missed = drawn.iter().find(|point| hit(&sent, **point) != target);
            assert_eq!((drawn.len() > 100, missed), (true, None), "{target:?} at {width}x{height}, {crop:?}");
        }
    }
}

#[test]
fn a_hot_spot_needs_no_ink_and_a_label_lets_a_touch_through() {
    let widgets = [
        button([0, 0, 100, 100], "transparent", "clear"),
        with(button([100, 0, 100, 100], "red", "unseen"), json!({ "opacity": 0 })),
        widget("text", [0, 0, 300, 200], json!({ "content": "Menu", "backgroundColor": "navy" })),
    ];
    let composition = compose(&scene("white", &widgets));
    let found = [(99, 99), (100, 0), (200, 0), (0, 100)].map(|point| hit(&composition, point));
    assert_eq!(found, ["clear", "unseen", "", ""]);
    assert_eq!(composition.touch.taps().next().unwrap().return_after_seconds, 30);
}

#[test]
fn a_widget_in_a_slot_is_hit_in_that_slot() {
    let template = placard_scene::layouts::all().iter().find(|template| template.slots.len() == 2).unwrap();
    let slotted = with(button([0, 0, 1, 1], "red", "slot"), json!({ "slotName": template.slots[1].name }));
    let scene = with(scene("white", &[slotted]), json!({ "layoutTemplateId": template.id }));
    let composition = compose_with(&scene, &FONTS, Size::new(600, 400));
    let middles = template.slots.iter().map(|slot| slot.frame(composition.size).center());
    assert_eq!(Vec::from_iter(middles.map(|(x, y)| hit(&composition, (x as usize, y as usize)))), ["", "slot"]);
}

#[test]
fn a_zones_item_comes_before_the_zones_own_tap_and_after_what_lies_over_it() {
    let zone = widget("playlist", [100, 0, 200, 200], json!({ "playlistId": "item" }));
    let zone = with(zone, json!({ "rotation": 90, "onTap": { "contentId": "zone" } }));
    let composition = compose(&scene("white", &[zone, button([280, 0, 20, 20], "red", "over")]));
    let found = [(250, 50), (150, 50), (290, 10), (50, 50)].map(|point| hit(&composition, point));
    assert_eq!(found, ["item", "zone", "over", ""]);
}

#[test]
fn a_point_of_a_turned_panel_is_the_point_that_is_drawn_there() {
    let (size, part) = (Size::new(300, 200), Rect::new(20.0, 50.0, 1.0, 1.0));
    for rotation in [Rotation::None, Rotation::Quarter, Rotation::Half, Rotation::ThreeQuarters] {
        let on_panel = cpu::panel::turned(part, size, rotation).center();
        assert_eq!(rotation.upright(on_panel, rotation.apply(size)), part.center());
    }
}

#[test]
fn a_scene_file_is_drawn_and_told_that_taps_need_a_server() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.json");
    std::fs::write(&path, scene("white", &[button([0, 0, 100, 100], "red", "menu.json")]).to_string()).unwrap();
    let validation = placard_render::local::open(&path).unwrap().checked.validation;
    assert!(validation.valid && validation.findings[0].message.ends_with("taps need a server."), "{validation:?}");
}
