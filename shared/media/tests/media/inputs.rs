//! Making picture files as other programs write them, and reading colours back.

use std::{
    io::{Cursor, Write},
    process::{Command, Stdio},
};

use image::{DynamicImage, ImageFormat};
use placard_media::picture::{self, MAX_PIXELS, Picture, Raster};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const CLEAR: [u8; 4] = [0; 4];

/// Runs ImageMagick on `input`, which the arguments name as `-`, and gives what it writes.
pub fn convert(input: &[u8], arguments: &str) -> Vec<u8> {
    let mut child = Command::new("convert")
        .args(arguments.split_whitespace())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("these tests need `convert`, from the package imagemagick");
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "convert {arguments}");
    output.stdout
}

/// The path of one of Ghostscript's ICC profiles.
pub fn profile(name: &str) -> String {
    let path = format!("/usr/share/color/icc/ghostscript/{name}.icc");
    assert!(std::fs::exists(&path).unwrap(), "these tests need {path}, from the package libgs-common");
    path
}

pub fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// A PNG of 64 by 32 pixels: red and green above, blue and white below.
pub fn quarters() -> Vec<u8> {
    let color = |x: u32, y: u32| image::Rgba([RED, GREEN, BLUE, WHITE][(x / 32 + y / 16 * 2) as usize]);
    encode(DynamicImage::from(image::RgbaImage::from_fn(64, 32, color)).into_rgb8(), ImageFormat::Png)
}

/// A JPEG with one more segment after its start marker.
pub fn with_segment(jpeg: &[u8], marker: u8, content: &[u8]) -> Vec<u8> {
    let length = u16::try_from(content.len() + 2).unwrap().to_be_bytes();
    [&jpeg[..2], &[0xff, marker], &length, content, &jpeg[2..]].concat()
}

#[track_caller]
pub fn raster(file: &[u8]) -> Raster {
    match picture::decode(file, MAX_PIXELS).unwrap() {
        Picture::Raster(raster) => raster,
        Picture::Vector(_) => panic!("pixels were taken for a drawing"),
    }
}

/// The colours in the middle of each cell of a grid, row by row.
pub fn cells(raster: &Raster, columns: u32, rows: u32) -> Vec<[u8; 4]> {
    let (width, height) = (raster.size.width, raster.size.height);
    let middle = |cell: u32, count: u32, length: u32| (2 * cell + 1) * length / (2 * count);
    (0..columns * rows)
        .map(|n| {
            raster.pixels[(middle(n / columns, rows, height) * width + middle(n % columns, columns, width)) as usize]
        })
        .collect()
}

#[track_caller]
pub fn assert_close(found: &[[u8; 4]], expected: &[[u8; 4]], tolerance: u8, case: &str) {
    let close = found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= tolerance);
    assert!(close && found.len() == expected.len(), "{case}:\n   found {found:?}\nexpected {expected:?}");
}
