//! Video walls and zones: pictures that are a part of another.

use placard_program::Crop;
use placard_render::{Bitmap, Composer, Composition, Frame, Zones, cpu, merge_stills, preview_with, zone_shapes};
use placard_scene::{Rect, Size};
use serde_json::{Value, json};

use crate::{
    scenes::{FONTS, MEDIA, compose_with, document, draw, pixel, scene, widget, with},
    tolerance::Difference,
};

fn part(scene: &Value, size: Size, crop: Crop) -> Composition {
    Composer::new(0).compose_part(&document(scene), &FONTS, &MEDIA, size, Some(crop), 0).composition
}

fn poster() -> Value {
    let gradient = json!({ "shape": "ellipse", "fill": { "from": "teal", "to": "gold", "angle": 30 } });
    let widgets = [
        widget("image", [0, 0, 300, 200], json!({ "mediaId": "photo", "fit": "cover", "cornerRadius": 40 })),
        with(widget("shape", [60, 40, 180, 110], gradient), json!({ "rotation": 20 })),
        widget("text", [20, 30, 260, 140], json!({ "content": "One canvas over four screens", "shadow": true })),
        widget("graphic", [120, 120, 60, 60], json!({ "graphicId": "coffee" })),
    ];
    scene("navy", &widgets)
}

#[track_caller]
fn assert_is_part(found: &Bitmap, whole: &Bitmap, left: usize, top: usize) {
    let Size { width, height } = found.size();
    let rows = (top..top + height as usize).flat_map(|y| &whole.row(y)[left..left + width as usize]);
    let difference = Difference::between(found, &Bitmap::new(found.size(), rows.copied().collect())).unwrap();
    assert!(difference.is_tolerable(), "{} pixels differ at {left}, {top}", difference.outliers);
}

#[test]
fn the_screens_of_a_wall_make_up_the_whole_picture_less_its_bezels() {
    // The last wall is wider than the canvas, which leaves bars.
    for (screen, gap) in [(Size::new(300, 200), 0), (Size::new(285, 185), 30), (Size::new(400, 150), 10)] {
        let size = Size::new(2 * screen.width + gap, 2 * screen.height + gap);
        let whole = cpu::draw(&Frame::settled(&compose_with(&poster(), &FONTS, size)));
        for (column, row) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let (left, top) = (column * (screen.width + gap), row * (screen.height + gap));
            let [x, w] = [left, screen.width].map(|pixels| f64::from(pixels) / f64::from(size.width));
            let [y, h] = [top, screen.height].map(|pixels| f64::from(pixels) / f64::from(size.height));
            let found = cpu::draw(&Frame::settled(&merge_stills(part(&poster(), screen, Crop { x, y, w, h }))));
            assert_is_part(&found, &whole, left as usize, top as usize);
        }
    }
}

#[test]
fn a_screen_of_a_large_wall_paints_no_more_than_it_shows() {
    let (screen, crop) = (Size::new(300, 200), Crop { x: 0.5, y: 0.5, w: 0.05, h: 0.05 });
    let composition = part(&poster(), screen, crop);
    let areas: Vec<_> = composition.bitmaps().iter().map(|art| art.size().area()).collect();
    assert!(!areas.is_empty() && areas.iter().all(|area| *area <= 3 * screen.area()), "{areas:?}");
}

fn with_zone(more: Value) -> Value {
    let zone = with(widget("playlist", [100, 20, 180, 120], json!({ "playlistId": "main", "cornerRadius": 30 })), more);
    scene("navy", &[zone, widget("shape", [80, 60, 60, 20], json!({ "shape": "rect", "fill": "white" }))])
}

#[test]
fn a_zone_shows_its_item_as_a_picture_would_show_in_its_place() {
    let item = scene("black", &[widget("image", [0, 0, 300, 200], json!({ "mediaId": "photo", "fit": "fill" }))]);
    for more in [json!({}), json!({ "opacity": 0.5 }), json!({ "rotation": 90 })] {
        let mut outer = with_zone(more.clone());
        let composition = merge_stills(compose_with(&outer, &FONTS, Size::new(300, 200)));
        let [(name, rect)] = composition.zones()[..] else { panic!("one zone") };
        let zones = Zones::from([(name.into(), Frame::settled(&compose_with(&item, &FONTS, rect.size())))]);
        let found = cpu::draw(&preview_with(&composition, None, &zones));
        assert_eq!(pixel(&cpu::draw(&Frame::settled(&composition)), 200, 40), [0, 0, 128, 255], "an empty zone");

        let picture =
            json!({ "widgetType": "image", "config": { "mediaId": "photo", "fit": "fill", "cornerRadius": 30 } });
        outer["widgets"][0] = with(outer["widgets"][0].take(), picture);
        let difference = Difference::between(&found, &draw(&outer)).unwrap();
        assert!(difference.is_tolerable(), "{more}: {} pixels differ", difference.outliers);
    }
}

#[test]
fn a_zone_wakes_its_scene_and_is_cropped_at_the_edge_of_a_walls_screen() {
    let (outer, screen) = (with_zone(json!({})), Size::new(300, 400));
    let crop = Crop { x: 0.5, y: 0.0, w: 0.5, h: 1.0 };
    let composition = part(&outer, screen, crop);
    assert_eq!(composition.zones()[0].1.size(), Size::new(260, 240));
    let [(0, shape)] = zone_shapes(&document(&outer), screen, Some(crop))[..] else { panic!("one zone") };
    let Crop { x, y, w, h } = shape.crop.unwrap();
    let shown = Rect::new(x as f32, y as f32, w as f32, h as f32).scaled(360.0).snapped();
    assert_eq!((shape.size, shown), (Size::new(260, 240), Rect::new(100.0, 0.0, 260.0, 360.0)));

    let moving = Frame { size: shape.size, quads: Vec::new(), next_change_ms: Some(40.0) };
    let frame = Frame::at_with(&composition, (0.0, 0.0), |_, _| None, &[("main".into(), moving)].into());
    assert_eq!(frame.next_change_ms, Some(40.0));
}
