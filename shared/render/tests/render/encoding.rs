//! The PNG and JPEG writers, read back by another decoder.

use placard_render::{Bitmap, Frame, encode};
use placard_scene::{Color, Size};
use proptest::prelude::*;
use serde_json::json;

use crate::scenes::*;

fn decoded(file: &[u8]) -> Vec<[u8; 4]> {
    image::load_from_memory(file).unwrap().into_rgba8().pixels().map(|pixel| Color(pixel.0).premultiplied()).collect()
}

proptest! {
    #![proptest_config(crate::seeded(96))]

    /// Stretches of one colour, of noise and of repeats, in pictures of one strip and of several.
    #[test]
    fn a_png_holds_exactly_its_pixels(
        width in prop_oneof![1..4_u32, 80..92_u32, 1..1500_u32], height in 1..300_u32, has_alpha: bool,
        stretches in prop::collection::vec((0..3, 1..3000_usize, any::<u32>()), 1..40),
    ) {
        let size = Size::new(width, height);
        let mut pixels = vec![[0, 0, 0, 255]];
        for &(kind, length, mut state) in stretches.iter().cycle() {
            if pixels.len() >= size.area() {
                break;
            }
            let distance = 1 + state as usize % pixels.len();
            for _ in 0..length {
                if kind == 1 {
                    state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                }
                let color = Color((state | if has_alpha { 0 } else { 0xff00_0000 }).to_le_bytes());
                pixels.push(if kind == 2 { pixels[pixels.len() - distance] } else { color.premultiplied() });
            }
        }
        pixels.truncate(size.area());
        prop_assert!(decoded(&encode::png(&Bitmap::new(size, pixels.clone()))) == pixels);
    }
}

#[test]
fn a_frame_is_encoded_as_it_is_drawn_and_a_plain_sign_is_small() {
    let widgets = [widget("text", [0, 0, 1920, 1080], json!({ "content": "Good morning" }))];
    let sign = json!({ "canvas": { "width": 1920, "height": 1080 }, "widgets": widgets });
    let file = encode::frame_png(&Frame::settled(&compose(&sign)));
    assert!(decoded(&file) == draw(&sign).pixels());
    assert!(file.len() < 100_000, "{} bytes", file.len());
    // The last four bytes of the compressed data are a checksum that `image` passes over.
    let mut strict = png::Decoder::new(std::io::Cursor::new(&file));
    strict.ignore_checksums(false);
    let mut reader = strict.read_info().unwrap();
    reader.next_frame(&mut vec![0; 1920 * 1080 * 3]).unwrap();
    reader.finish().unwrap();
}

#[test]
fn a_jpeg_keeps_its_colours() {
    let pixel = decoded(&encode::jpeg(&draw(&scene("#c83214", &[])), 85))[100];
    assert!(pixel.iter().zip([200_u8, 50, 20, 255]).all(|(a, b)| a.abs_diff(b) < 4), "{pixel:?}");
}
