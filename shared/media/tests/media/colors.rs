//! Print files and ICC profiles come out as the sRGB colours that a second decoder, ImageMagick, gives.

use crate::inputs::*;

/// Cyan, magenta, yellow, black, bare paper, a red, and two tints.
const INKS: [[u8; 4]; 8] = [
    [255, 0, 0, 0],
    [0, 255, 0, 0],
    [0, 0, 255, 0],
    [0, 0, 0, 255],
    [0, 0, 0, 0],
    [0, 255, 255, 0],
    [128, 0, 0, 0],
    [20, 90, 110, 10],
];

/// A file with a row of eight patches.
fn patches(samples: &[u8], channels: &str, arguments: &str) -> Vec<u8> {
    convert(samples, &format!("-size 8x1 -depth 8 {channels}:- -sample 256x32! -quality 100 {arguments}"))
}

fn shown(file: &[u8]) -> Vec<[u8; 4]> {
    cells(&raster(file), 8, 1)
}

fn second_opinion(file: &[u8]) -> Vec<[u8; 4]> {
    let intent = "-intent Relative -black-point-compensation";
    let samples = convert(file, &format!("- {intent} -profile {} -sample 8x1! -depth 8 rgb:-", profile("srgb")));
    samples.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect()
}

fn print_jpeg(arguments: &str) -> Vec<u8> {
    patches(INKS.as_flattened(), "cmyk", &format!("{arguments} jpeg:-"))
}

/// Where a JPEG says how its channels are coded: 0 for as they are, 2 for YCCK.
fn adobe_transform(jpeg: &[u8]) -> usize {
    jpeg.windows(7).position(|bytes| bytes == b"\0\x0eAdobe").unwrap() + 13
}

#[test]
fn a_print_jpeg_follows_its_profile() {
    for interlace in ["None", "Plane"] {
        let file = print_jpeg(&format!("-profile {} -interlace {interlace}", profile("default_cmyk")));
        assert_eq!(file[adobe_transform(&file)], 2);
        assert_close(&shown(&file), &second_opinion(&file), 6, interlace);
    }
}

#[test]
fn a_print_jpeg_whose_inks_are_stored_as_they_are_follows_its_profile() {
    // ImageMagick writes only YCCK. Relabelled, the same samples are a CMYK file of other colours.
    let mut file = print_jpeg(&format!("-profile {}", profile("default_cmyk")));
    let transform = adobe_transform(&file);
    file[transform] = 0;
    assert_close(&shown(&file), &second_opinion(&file), 6, "CMYK");
}

#[test]
fn a_print_jpeg_with_no_profile_looks_as_it_would_on_paper() {
    let found = shown(&print_jpeg(""));
    assert_close(&found[..1], &[[0, 174, 239, 255]], 3, "cyan");
    let profiled = print_jpeg(&format!("-profile {}", profile("default_cmyk")));
    assert_close(&found, &second_opinion(&profiled), 14, "all inks");
}

#[test]
fn a_wide_gamut_photo_is_converted_to_srgb() {
    let stored =
        [[200, 60, 50], [90, 160, 80], [60, 90, 190], [220, 170, 140], [128; 3], [255; 3], [0; 3], [0, 255, 0]];
    for format in ["jpeg:-", "png24:-", "png48:-", "-define webp:lossless=true webp:-"] {
        let file = patches(stored.as_flattened(), "rgb", &format!("-profile {} {format}", profile("a98")));
        let found = shown(&file);
        assert!(found[0][0] > 220, "{format}: Adobe RGB's red is stronger than the same numbers in sRGB");
        assert_close(&found, &second_opinion(&file), 3, format);
    }
}

#[test]
fn a_profile_leaves_transparency_alone() {
    let arguments = format!("-size 1x1 -depth 8 rgba:- -profile {} png32:-", profile("a98"));
    assert_close(&raster(&convert(&[200, 60, 50, 128], &arguments)).pixels, &[[116, 29, 23, 128]], 2, "half clear");
}

#[test]
fn a_grey_profile_sets_the_tone() {
    let file = patches(&[0, 30, 60, 100, 128, 170, 210, 255], "gray", &format!("-profile {} jpeg:-", profile("sgray")));
    let found = shown(&file);
    assert!(found[4][0] > 135, "mid grey is lighter at gamma 1.8: {found:?}");
    assert_close(&found, &second_opinion(&file), 3, "grey");
}

#[test]
fn an_srgb_profile_changes_nothing() {
    let stored: [u8; 24] = std::array::from_fn(|n| (n * 83 % 256) as u8);
    let tagged = patches(&stored, "rgb", &format!("-profile {} png24:-", profile("srgb")));
    assert!(tagged.windows(4).any(|bytes| bytes == b"iCCP"));
    assert_eq!(shown(&tagged), shown(&patches(&stored, "rgb", "png24:-")));
}
