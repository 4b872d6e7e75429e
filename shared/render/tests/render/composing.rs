//! Placing widgets, and what composing does with faults and with extremes.

use placard_media::{Media, MediaSet};
use placard_render::{Bitmap, Composer, Frame, cpu, encode};
use placard_scene::{Rect, Size, widgets::Fit};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::scenes::*;

fn panel(frame: [i32; 4], fill: &str) -> Value {
    widget("shape", frame, json!({ "shape": "rect", "fill": fill }))
}

#[test]
fn a_higher_z_index_lies_on_top_and_the_later_among_equals() {
    let top = |widgets: &[Value]| pixel(&draw(&scene("white", widgets)), 5, 5);
    let (red, blue) = (panel([0, 0, 10, 10], "red"), panel([0, 0, 10, 10], "blue"));
    assert_eq!(top(&[red.clone(), blue.clone()]), [0, 0, 255, 255]);
    assert_eq!(top(&[with(red, json!({ "zIndex": 1 })), blue]), [255, 0, 0, 255]);
}

#[test]
fn a_slot_replaces_the_frame() {
    let template = placard_scene::layouts::all().iter().find(|template| template.slots.len() > 2).unwrap();
    let slot = template.slots.last().unwrap();
    let widgets = [with(panel([1, 1, 5, 5], "red"), json!({ "slotName": slot.name }))];
    let drawn = draw(&with(scene("white", &widgets), json!({ "layoutTemplateId": template.id })));
    assert_eq!(ink(&drawn), slot.frame(Size::new(300, 200)));
}

#[test]
fn translucent_colours_blend_as_in_a_browser() {
    let drawn = draw(&scene("white", &[with(panel([0, 0, 10, 10], "rgba(0, 0, 0, 0.5)"), json!({ "opacity": 0.5 }))]));
    assert_eq!(pixel(&drawn, 5, 5), [191, 191, 191, 255]);
}

#[test]
fn neighbours_meet_and_hairlines_survive_at_any_scale() {
    let halves = scene(
        "lime",
        &[panel([0, 0, 151, 200], "red"), panel([151, 0, 149, 200], "blue"), panel([0, 77, 300, 1], "black")],
    );
    for width in [37, 100, 211, 640] {
        let drawn = cpu::draw(&Frame::settled(&compose_with(&halves, &FONTS, Size::new(300, 200).with_width(width))));
        assert!(drawn.pixels().iter().all(|pixel| pixel[1] == 0), "{width}");
        assert!(drawn.pixels().contains(&[0, 0, 0, 255]), "{width}");
    }
}

#[test]
fn a_picture_takes_its_media_items_fit_unless_the_widget_has_one() {
    let mut media = MEDIA.clone();
    media.get_mut("photo").unwrap().fit = Some(Fit::Cover);
    let shown = |config| {
        let document = document(&scene("white", &[widget("image", [30, 30, 60, 60], config)]));
        ink(&cpu::draw(&Frame::settled(
            &Composer::new(0).compose(&document, &FONTS, &media, Size::new(300, 200), 0).composition,
        )))
    };
    assert_eq!(shown(json!({ "mediaId": "photo" })), Rect::new(30.0, 30.0, 60.0, 60.0));
    assert_eq!(shown(json!({ "mediaId": "photo", "fit": "contain" })), Rect::new(30.0, 40.0, 60.0, 40.0));
}

#[test]
fn a_widget_that_cannot_be_shown_is_reported_and_the_rest_still_shows() {
    let gone = with(widget("image", [0, 0, 300, 200], json!({ "mediaId": "gone" })), json!({ "id": "hero" }));
    let document = document(&scene("white", &[gone, panel([10, 10, 20, 20], "red")]));
    let composed = Composer::new(0).compose(&document, &FONTS, &MediaSet::new(), Size::new(300, 200), 0);
    assert_eq!(composed.faults, ["The widget hero is left out: its media gone is missing"]);
    assert_eq!(ink(&cpu::draw(&Frame::settled(&composed.composition))), Rect::new(10.0, 10.0, 20.0, 20.0));
}

#[test]
fn memory_follows_the_screen_and_not_the_widgets() {
    let huge = widget(
        "shape",
        [-16000, -16000, 32000, 32000],
        json!({ "shape": "rect", "fill": { "from": "red", "to": "blue" } }),
    );
    let held: usize =
        compose(&scene("white", &vec![huge; 200])).bitmaps().iter().map(|bitmap| bitmap.size().area()).sum();
    assert!(held <= 4 * 300 * 200, "{held}");
}

#[test]
fn a_photo_of_24_megapixels_stays_sharp_and_fits_any_texture() {
    // Stripes that come to four pixels on the screen, above a checkerboard far too fine for it.
    let shade = |x: usize, y: usize| if y < 2000 { x / 15 % 2 } else { (x + y) % 2 } as u8 * 255;
    let pixels = (0..6000 * 4000).map(|i| shade(i % 6000, i / 6000)).map(|shade| [shade, shade, shade, 255]).collect();
    let media = [("big".into(), Media::picture(encode::png(&Bitmap::new(Size::new(6000, 4000), pixels))))].into();
    let photo = document(&scene("black", &[widget("image", [0, 0, 300, 200], json!({ "mediaId": "big" }))]));
    let composition = Composer::new(0).compose(&photo, &FONTS, &media, Size::new(1600, 1067), 0).composition;
    assert!(composition.bitmaps().iter().all(|bitmap| bitmap.size().width <= 1600));
    let drawn = cpu::draw(&Frame::settled(&composition));
    for (x, (stripe, fine)) in drawn.row(200).iter().zip(drawn.row(900)).enumerate() {
        assert!(matches!(x % 4, 0 | 3) || stripe[0].abs_diff((x / 4 % 2) as u8 * 255) <= 4, "{x}: {stripe:?}");
        assert!(fine[0].abs_diff(128) <= 4, "{x}: {fine:?}");
    }
}

fn any_widget() -> impl Strategy<Value = Value> {
    let length = || prop_oneof![0..4, 0..400, 0..32768];
    let place = || prop_oneof![-100..300, -32768..32768];
    let config = (0..8_usize, length(), 0..8192).prop_map(|(kind, radius, width)| {
        let fill = json!({ "from": "red", "to": "transparent", "angle": width });
        let shape = |shape| ("shape", json!({ "shape": shape, "fill": fill, "stroke": "blue", "strokeWidth": width % 300, "cornerRadius": radius }));
        let image = |id, fit| ("image", json!({ "mediaId": id, "fit": fit, "cornerRadius": radius }));
        let text = ("text", json!({ "content": "Ag 🙂", "fontSize": width + 1, "overflow": "clip", "shadow": true }));
        let graphic = ("graphic", json!({ "graphicId": "coffee" }));
        [shape("rect"), shape("line"), shape("triangle"), shape("ellipse"), image("photo", "blur-fill"), image("logo", "cover"), text, graphic][kind].clone()
    });
    let kind = prop::sample::select(vec!["none", "fade", "slide", "wipe", "zoom"]);
    ((place(), place(), length(), length()), config, prop_oneof![Just(0), -360..360], kind).prop_map(
        |(frame, config, rotation, kind)| {
            with(widget(config.0, frame.into(), config.1), json!({ "rotation": rotation, "enter": { "kind": kind } }))
        },
    )
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn any_valid_geometry_gives_an_opaque_picture(
        widgets in prop::collection::vec(any_widget(), 1..4), width in 1..400_u32, height in 1..300_u32, at in 0.0..700.0,
    ) {
        let composition = compose_with(&scene("rgba(0, 0, 255, 0.5)", &widgets), &FONTS, Size::new(width, height));
        prop_assert!(cpu::draw(&Frame::at(&composition, at)).is_opaque());
    }
}
