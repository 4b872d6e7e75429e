//! Builds and draws small scenes.

use std::sync::LazyLock;

use placard_media::{Media, MediaSet};
use placard_render::{Bitmap, Composer, Composition, Fonts, Frame, Pixel, cpu, encode};
use placard_scene::{Document, Rect, Size};
use serde_json::{Value, json};

pub static FONTS: LazyLock<Fonts> = LazyLock::new(|| Fonts::new(placard_media::fonts::bundled()));

/// `photo` is 120 by 80 with a quadrant each of red, green, blue and yellow. `logo` is a drawing with holes.
pub static MEDIA: LazyLock<MediaSet> = LazyLock::new(|| {
    let colors = [[220, 40, 40, 255], [40, 180, 80, 255], [40, 80, 220, 255], [240, 200, 40, 255]];
    let pixels = (0..120 * 80).map(|i| colors[i % 120 / 60 + i / 120 / 40 * 2]).collect();
    let logo = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10"><circle cx="5" cy="5" r="4" fill="none"
        stroke="#7c3aed" stroke-width="2"/><path d="M11 9 15 1 19 9Z" fill="#f97316" opacity="0.7"/></svg>"##;
    let media = |bytes: Vec<u8>| Media::picture(bytes);
    [
        ("photo".into(), media(encode::png(&Bitmap::new(Size::new(120, 80), pixels)))),
        ("logo".into(), media(logo.into())),
    ]
    .into()
});

pub fn widget(widget_type: &str, [x, y, w, h]: [i32; 4], config: Value) -> Value {
    json!({ "widgetType": widget_type, "frame": { "x": x, "y": y, "w": w, "h": h }, "config": config })
}

pub fn with(mut value: Value, more: Value) -> Value {
    value.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    value
}

/// A scene of 300 by 200.
pub fn scene(background: &str, widgets: &[Value]) -> Value {
    json!({ "canvas": { "width": 300, "height": 200, "backgroundColor": background }, "widgets": widgets })
}

pub fn document(scene: &Value) -> Document {
    serde_json::from_value(scene.clone()).unwrap()
}

pub fn compose_with(scene: &Value, fonts: &Fonts, size: Size) -> Composition {
    let composed = Composer::new(0).compose(&document(scene), fonts, &MEDIA, size, 0);
    assert_eq!(composed.faults, Vec::<String>::new());
    composed.composition
}

pub fn compose(scene: &Value) -> Composition {
    compose_with(scene, &FONTS, document(scene).canvas.size())
}

pub fn draw(scene: &Value) -> Bitmap {
    cpu::draw(&Frame::settled(&compose(scene)))
}

pub fn pixel(bitmap: &Bitmap, x: usize, y: usize) -> Pixel {
    bitmap.row(y)[x]
}

/// The box round all pixels that differ from the top left one.
pub fn ink(bitmap: &Bitmap) -> Rect {
    let (width, paper) = (bitmap.size().width as usize, pixel(bitmap, 0, 0));
    let inked = bitmap.pixels().iter().enumerate().filter(|(_, pixel)| **pixel != paper);
    inked.map(|(i, _)| Rect::new((i % width) as f32, (i / width) as f32, 1.0, 1.0)).fold(Rect::default(), Rect::union)
}
