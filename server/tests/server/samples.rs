//! Small documents and pictures.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use serde_json::{Value, json};

pub const RED: [u8; 3] = [255, 0, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

/// A 640 by 360 scene of one colour.
pub fn plain(color: &str) -> Value {
    json!({ "canvas": { "width": 640, "height": 360, "backgroundColor": color }, "widgets": [] })
}

/// A white 640 by 360 scene that one widget fills.
pub fn showing(widget_type: &str, config: Value) -> Value {
    let mut document = plain("white");
    let frame = json!({ "x": 0, "y": 0, "w": 640, "h": 360 });
    document["widgets"] = json!([{ "widgetType": widget_type, "frame": frame, "config": config }]);
    document
}

/// A PNG file of one colour.
pub fn png(width: u32, height: u32, color: [u8; 3]) -> Vec<u8> {
    encoded(&RgbImage::from_pixel(width, height, Rgb(color)), ImageFormat::Png)
}

pub fn encoded(picture: &RgbImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// The colour in the middle of a picture.
pub fn middle(picture: &RgbImage) -> [u8; 3] {
    picture.get_pixel(picture.width() / 2, picture.height() / 2).0
}
