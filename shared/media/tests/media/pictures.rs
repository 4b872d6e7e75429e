//! JPEG, PNG and WebP in the forms that people save them in.

use image::{ImageBuffer, ImageEncoder, ImageFormat, Luma, LumaA, Rgba, codecs};
use placard_media::picture::{MAX_PIXELS, PictureInfo, probe};
use placard_scene::Size;

use crate::inputs::*;

const QUARTERS: [[u8; 4]; 4] = [RED, GREEN, BLUE, WHITE];

/// An EXIF block that holds only an orientation.
fn exif(orientation: u8) -> Vec<u8> {
    [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0".as_slice(), &[orientation], &[0; 6]].concat()
}

fn labelled_exif(orientation: u8) -> Vec<u8> {
    [b"Exif\0\0".to_vec(), exif(orientation)].concat()
}

#[test]
fn each_way_of_saving_gives_the_same_picture() {
    for (arguments, mime_type) in [
        ("-quality 95 -sampling-factor 1x1 jpeg:-", "image/jpeg"),
        ("-quality 95 -sampling-factor 2x2 jpeg:-", "image/jpeg"),
        ("-quality 95 -sampling-factor 2x1 jpeg:-", "image/jpeg"),
        ("-quality 95 -sampling-factor 2x2 -interlace Plane jpeg:-", "image/jpeg"),
        ("png8:-", "image/png"),
        ("png48:-", "image/png"),
        ("-interlace PNG png24:-", "image/png"),
        ("-quality 95 webp:-", "image/webp"),
        ("-define webp:lossless=true webp:-", "image/webp"),
        ("bmp:-", "image/bmp"),
        ("gif:-", "image/gif"),
        ("-type TrueColor -compress LZW tiff:-", "image/tiff"),
    ] {
        // An odd size shows a decoder that skews rows.
        let file = convert(&quarters(), &format!("png:- -sample 321x241! {arguments}"));
        let size = Size::new(321, 241);
        assert_eq!(probe(&file, MAX_PIXELS).unwrap(), PictureInfo { mime_type, size }, "{arguments}");
        let raster = raster(&file);
        assert_eq!((raster.size, raster.pixels.len()), (size, size.area()), "{arguments}");
        assert_close(&cells(&raster, 2, 2), &QUARTERS, 4, arguments);
    }
}

#[test]
fn every_exif_orientation_comes_out_upright_with_its_upright_size() {
    // What a camera does to the upright scene when it notes each orientation.
    let stored = ["", "-flop", "-rotate 180", "-flip", "-transpose", "-rotate 270", "-transverse", "-rotate 90"];
    for (orientation, turn) in (1..).zip(stored) {
        let jpeg = convert(&quarters(), &format!("png:- {turn} -quality 95 jpeg:-"));
        let file = with_segment(&jpeg, 0xe1, &labelled_exif(orientation));
        let raster = raster(&file);
        assert_eq!(probe(&file, MAX_PIXELS).unwrap().size, Size::new(64, 32), "{turn}");
        assert_eq!(raster.size, Size::new(64, 32), "{turn}");
        assert_close(&cells(&raster, 2, 2), &QUARTERS, 4, turn);
    }
}

#[test]
fn png_and_webp_are_turned_by_their_exif_too() {
    fn write(mut encoder: impl ImageEncoder, exif: Vec<u8>) {
        let stored = image::load_from_memory(&quarters()).unwrap().rotate270();
        encoder.set_exif_metadata(exif).unwrap();
        stored.write_with_encoder(encoder).unwrap();
    }
    let (mut png, mut webp, mut labelled) = (Vec::new(), Vec::new(), Vec::new());
    write(codecs::png::PngEncoder::new(&mut png), exif(6));
    write(codecs::webp::WebPEncoder::new_lossless(&mut webp), exif(6));
    write(codecs::webp::WebPEncoder::new_lossless(&mut labelled), labelled_exif(6));
    for file in [png, webp, labelled] {
        assert_eq!(probe(&file, MAX_PIXELS).unwrap().size, Size::new(64, 32));
        assert_eq!(cells(&raster(&file), 2, 2), QUARTERS);
    }
}

#[test]
fn grey_pictures_of_any_depth_keep_their_level() {
    let grey = encode(ImageBuffer::from_pixel(16, 16, Luma([100_u8])), ImageFormat::Png);
    let deep = encode(ImageBuffer::from_pixel(16, 16, Luma([100_u16 * 257])), ImageFormat::Png);
    let jpeg = convert(&grey, "png:- -type Grayscale -quality 95 jpeg:-");
    let progressive = convert(&grey, "png:- -type Grayscale -quality 95 -interlace Plane jpeg:-");
    for (case, file) in [("8 bits", grey), ("16 bits", deep), ("JPEG", jpeg), ("progressive", progressive)] {
        assert_close(&cells(&raster(&file), 1, 1), &[[100, 100, 100, 255]], 1, case);
    }
    let one_bit =
        convert(&[0, 255], "-size 2x1 -depth 8 gray:- -define png:bit-depth=1 -define png:color-type=0 png:-");
    assert_eq!(raster(&one_bit).pixels, [[0, 0, 0, 255], WHITE]);
}

#[test]
fn transparency_is_premultiplied() {
    let orange = ImageBuffer::from_pixel(4, 4, Rgba([200_u8, 100, 0, 128]));
    let deep = ImageBuffer::from_pixel(4, 4, Rgba([200_u16, 100, 0, 128].map(|level| level * 257)));
    let grey = ImageBuffer::from_pixel(4, 4, LumaA([200_u8, 128]));
    for (case, file, expected) in [
        ("PNG", encode(orange.clone(), ImageFormat::Png), [100, 50, 0, 128]),
        ("WebP", encode(orange, ImageFormat::WebP), [100, 50, 0, 128]),
        ("16 bits", encode(deep, ImageFormat::Png), [100, 50, 0, 128]),
        ("grey", encode(grey, ImageFormat::Png), [100, 100, 100, 128]),
    ] {
        assert_close(&cells(&raster(&file), 1, 1), &[expected], 0, case);
    }
}

#[test]
fn a_palette_s_transparent_entry_is_clear() {
    let file = convert(&quarters(), "png:- -transparent white png8:-");
    assert_eq!(cells(&raster(&file), 2, 2), [RED, GREEN, BLUE, CLEAR]);
}

#[test]
fn a_jpeg_with_harmless_flaws_is_shown() {
    let jpeg = convert(&quarters(), "png:- -quality 95 jpeg:-");
    let commented = with_segment(&jpeg, 0xfe, b"hi");
    for (case, file) in [
        ("a video after its end", [&jpeg, b"\0\0\0\x18ftypmp42\xff\xc0".as_slice()].concat()),
        ("stray bytes between segments", [&commented[..8], b"stray bytes", &commented[8..]].concat()),
        ("unreadable EXIF", with_segment(&jpeg, 0xe1, b"Exif\0\0nonsense")),
        ("an unreadable profile", with_segment(&jpeg, 0xe2, b"ICC_PROFILE\0\x01\x01nonsense")),
        ("no end marker", jpeg[..jpeg.len() - 2].to_vec()),
    ] {
        assert_eq!(probe(&file, MAX_PIXELS).expect(case).size, Size::new(64, 32));
        assert_close(&cells(&raster(&file), 2, 2), &QUARTERS, 4, case);
    }
}

#[test]
fn a_panorama_wider_than_the_decoder_s_own_limit_is_shown() {
    let file = encode(ImageBuffer::from_pixel(20_000, 8, Luma([100_u8])), ImageFormat::Jpeg);
    assert_close(&cells(&raster(&file), 2, 1), &[[100, 100, 100, 255]; 2], 2, "panorama");
}
