//! Files that cannot be shown are refused, with the cause in plain words.

use placard_media::picture::{MAX_PIXELS, PictureError, decode, probe};

use crate::inputs::*;

/// What `probe` and `decode` both say.
#[track_caller]
fn refusal(file: &[u8], max_pixels: u64) -> String {
    let message = decode(file, max_pixels).map(|picture| picture.size()).unwrap_err().to_string();
    assert_eq!(probe(file, max_pixels).unwrap_err().to_string(), message);
    message
}

fn photo(arguments: &str) -> Vec<u8> {
    convert(&[], &format!("-seed 1 -size 160x120 plasma: -depth 8 {arguments}"))
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused_as_cut_off() {
    for arguments in ["jpeg:-", "-interlace Plane jpeg:-", "png:-", "webp:-", "-define webp:lossless=true webp:-"] {
        let file = photo(arguments);
        for length in (20..file.len() * 97 / 100).step_by(file.len() / 40) {
            let message = refusal(&file[..length], MAX_PIXELS);
            assert!(message.contains("cut off"), "{arguments} at {length}: {message}");
        }
    }
}

#[test]
fn a_progressive_jpeg_that_stops_between_two_passes_is_cut_off() {
    let file = photo("-interlace Plane jpeg:-");
    let last_tables = file.windows(2).rposition(|bytes| bytes == [0xff, 0xc4]).unwrap();
    assert!(refusal(&file[..last_tables], MAX_PIXELS).contains("cut off"));
}

#[test]
fn a_whole_thumbnail_does_not_hide_that_the_photo_is_cut_off() {
    let thumbnail = [b"JFXX\0\x10".to_vec(), convert(&quarters(), "png:- jpeg:-")].concat();
    let file = with_segment(&photo("jpeg:-"), 0xe0, &thumbnail);
    assert!(refusal(&file[..file.len() * 3 / 4], MAX_PIXELS).contains("cut off"));
}

#[test]
fn a_file_with_a_hole_in_it_is_damaged() {
    for arguments in ["jpeg:-", "png:-"] {
        let mut file = photo(arguments);
        file.drain(file.len() / 3..file.len() * 2 / 3);
        assert!(matches!(decode(&file, MAX_PIXELS), Err(PictureError::Damaged(_))), "{arguments}");
    }
}

#[test]
fn the_pixel_limit_is_exact() {
    for arguments in ["jpeg:-", "png:-", "webp:-"] {
        let file = photo(arguments);
        assert!(decode(&file, 19_200).is_ok());
        assert!(refusal(&file, 19_199).starts_with("the picture is 160 by 120 pixels, past the limit"), "{arguments}");
    }
}

#[test]
fn the_pixel_limit_is_judged_from_the_header() {
    // The data is that of a small picture, so a decoder that ran first would call the file damaged.
    let mut file = photo("jpeg:-");
    let frame = file.windows(2).position(|bytes| bytes == [0xff, 0xc0]).unwrap();
    file[frame + 5..frame + 9].copy_from_slice([50_000_u16, 60_000].map(u16::to_be_bytes).as_flattened());
    assert_eq!(refusal(&file, MAX_PIXELS), "the picture is 60000 by 50000 pixels, past the limit of 250 megapixels");
}

#[test]
fn other_files_are_not_taken_for_pictures() {
    let files: [&[u8]; 6] = [
        b"",
        b"Use <svg> for the logo",
        b"%PDF-1.7\n",
        b"\0\0\0\x1cftypavif\0\0\0\0",
        b"<?xml version=\"1.0\"?><rss/>",
        b"<!DOCTYPE html><HTML><body>Not found <svg></svg></body></HTML>",
    ];
    for file in files {
        assert_eq!(refusal(file, MAX_PIXELS), PictureError::UnknownFormat.to_string());
    }
}
