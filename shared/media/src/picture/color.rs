//! Converting decoded samples to sRGB, by the file's ICC profile where it has one.

use std::{array, sync::Arc};

use moxcms::{ColorProfile, DataColorSpace, Layout, TransferCharacteristics, Transform8BitExecutor, TransformOptions};
use placard_scene::Color;

/// The most ink that a press lays down, about 300%.
const RICH_BLACK: [u8; 4] = [191, 173, 171, 230];
/// More light than even newsprint reflects under full ink. A profile that claims a paler black is not believed.
const MAX_PRINTED_BLACK: f64 = 0.15;

/// What the four bytes of a decoded pixel mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    /// Red, green, blue and alpha.
    Rgb,
    /// One grey level three times, and alpha.
    Grey,
    /// Cyan, magenta, yellow and black, where 255 is full ink.
    Inks,
}

/// Converts in place to sRGB with straight alpha. A profile that is broken, or made for other channels, is ignored as
/// browsers ignore it. Says whether the colours needed converting.
pub fn to_srgb(pixels: &mut [[u8; 4]], channels: Channels, profile: Option<&[u8]>) -> bool {
    let profile = profile.and_then(|bytes| ColorProfile::new_from_slice(bytes).ok());
    let converted = profile.and_then(|profile| match (channels, profile.color_space) {
        (Channels::Rgb | Channels::Grey, DataColorSpace::Rgb) => from_rgb(pixels, &profile),
        (Channels::Grey, DataColorSpace::Gray) => from_grey(pixels, &profile),
        (Channels::Inks, DataColorSpace::Cmyk) => from_inks(pixels, &profile),
        _ => None,
    });
    if converted.is_none() && channels == Channels::Inks {
        pixels.iter_mut().for_each(|pixel| *pixel = as_printed(*pixel));
    }
    converted.unwrap_or(channels == Channels::Inks)
}

fn from_rgb(pixels: &mut [[u8; 4]], profile: &ColorProfile) -> Option<bool> {
    let transform = transform(profile, Layout::Rgba)?;
    // Most profiles are one of the many copies of sRGB. Converting by those would cost time, and its rounding would
    // set a logo's background apart from a canvas of the same colour.
    let grid: Vec<_> = (0..216).map(|n| [n % 6 * 51, n / 6 % 6 * 51, n / 36 * 51, 255]).collect();
    let moved = converted(&*transform, grid.as_flattened(), grid.len())?;
    if grid.as_flattened().iter().zip(moved.as_flattened()).all(|(before, after)| before.abs_diff(*after) <= 2) {
        return Some(false);
    }
    apply(pixels, &*transform, |before, [r, g, b]| [r, g, b, before[3]])
}

fn from_grey(pixels: &mut [[u8; 4]], profile: &ColorProfile) -> Option<bool> {
    let levels: Vec<u8> = (0..=255).collect();
    let table = converted(&*transform(profile, Layout::Gray)?, &levels, levels.len())?;
    for pixel in pixels {
        let level = usize::from(pixel[0]);
        pixel[..3].copy_from_slice(&table[level][..3]);
    }
    Some(true)
}

fn from_inks(pixels: &mut [[u8; 4]], profile: &ColorProfile) -> Option<bool> {
    // moxcms has no layout of its own for four inks.
    let transform = transform(profile, Layout::Rgba)?;
    // The darkest that a press can print is a dark grey. Design programs stretch that to the screen's black, and
    // moxcms does not, which leaves a print file looking faded.
    let srgb = TransferCharacteristics::Srgb;
    let light = |level: u8| srgb.linearize(f64::from(level) / 255.0);
    let darkest = Color(converted(&*transform, &RICH_BLACK, 1)?[0]);
    let black = f64::from(darkest.luminance()).min(MAX_PRINTED_BLACK);
    let stretched: [u8; 256] = array::from_fn(|level| {
        (srgb.gamma((light(level as u8) - black).max(0.0) / (1.0 - black)) * 255.0).round() as u8
    });
    apply(pixels, &*transform, |_, color| {
        let [r, g, b] = color.map(|level| stretched[usize::from(level)]);
        [r, g, b, 255]
    })
}

fn transform(profile: &ColorProfile, layout: Layout) -> Option<Arc<Transform8BitExecutor>> {
    profile.create_transform_8bit(layout, &ColorProfile::new_srgb(), Layout::Rgba, TransformOptions::default()).ok()
}

fn converted(transform: &Transform8BitExecutor, samples: &[u8], count: usize) -> Option<Vec<[u8; 4]>> {
    let mut pixels = vec![[0; 4]; count];
    transform.transform(samples, pixels.as_flattened_mut()).ok()?;
    Some(pixels)
}

/// Works in strips, so that a large photo is never held twice.
fn apply(
    pixels: &mut [[u8; 4]],
    transform: &Transform8BitExecutor,
    merge: impl Fn([u8; 4], [u8; 3]) -> [u8; 4],
) -> Option<bool> {
    for strip in pixels.chunks_mut(16_384) {
        let colors = converted(transform, strip.as_flattened(), strip.len())?;
        for (pixel, [r, g, b, _]) in strip.iter_mut().zip(colors) {
            *pixel = merge(*pixel, [r, g, b]);
        }
    }
    Some(true)
}

/// How each combination of solid inks looks on coated paper (SWOP), which is what design programs assume for a file
/// with no profile. The index has a bit for each ink, cyan lowest.
#[rustfmt::skip]
const OVERPRINTS: [[u8; 3]; 16] = [
    [255, 255, 255], [0, 174, 239], [236, 0, 140], [46, 48, 146],
    [255, 242, 0], [0, 166, 80], [237, 28, 36], [54, 54, 57],
    [35, 31, 32], [0, 14, 35], [35, 0, 0], [0, 0, 1],
    [27, 26, 0], [0, 18, 0], [34, 0, 0], [0, 0, 0],
];

/// How much darker a half tint of each ink looks than the mean of paper and solid.
const TINT_GAIN: [f32; 4] = [0.07, -0.1, -0.1, 0.0];

/// Blends the overprints by the share of the paper that each covers (the Neugebauer model).
fn as_printed(inks: [u8; 4]) -> [u8; 4] {
    let mut colors = OVERPRINTS.map(|color| color.map(f32::from));
    for ink in (0..4).rev() {
        let amount = f32::from(inks[ink]) / 255.0;
        let cover = amount + TINT_GAIN[ink] * 4.0 * amount * (1.0 - amount);
        for without in 0..1 << ink {
            let (bare, inked) = (colors[without], colors[without + (1 << ink)]);
            colors[without] = array::from_fn(|channel| bare[channel] + (inked[channel] - bare[channel]) * cover);
        }
    }
    let [r, g, b] = colors[0].map(|channel| (channel + 0.5) as u8);
    [r, g, b, 255]
}
