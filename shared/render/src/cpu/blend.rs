//! Source-over blending of premultiplied rows. The loops have no branches, so that the compiler vectorises them.

use multiversion::multiversion;

use crate::Pixel;

/// Blends one pixel.
#[inline(always)]
pub(crate) fn one(target: &mut Pixel, source: Pixel, opacity: u8) {
    over(target, scaled(u32::from_le_bytes(source), opacity.into()));
}

/// Blends one colour over a row.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn color(target: &mut [Pixel], color: Pixel, opacity: u8) {
    let source = scaled(u32::from_le_bytes(color), opacity.into());
    if source >> 24 == 255 {
        target.fill(source.to_le_bytes());
    } else {
        for pixel in target {
            over(pixel, source);
        }
    }
}

/// Blends a row of opaque pixels, which is all that a cross-fade does.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn opaque_pixels(target: &mut [Pixel], source: &[Pixel], opacity: u8) {
    if opacity == 255 {
        return target.copy_from_slice(source);
    }
    let (share, rest) = (u16::from(opacity), u16::from(255 - opacity));
    for (below, above) in target.as_flattened_mut().iter_mut().zip(source.as_flattened()) {
        let sum = (u16::from(*above).wrapping_mul(share))
            .wrapping_add(u16::from(*below).wrapping_mul(rest))
            .wrapping_add(128);
        *below = (sum.wrapping_add(sum >> 8) >> 8) as u8;
    }
}

/// Blends a row of pixels.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn pixels(target: &mut [Pixel], source: &[Pixel], opacity: u8) {
    if opacity == 255 {
        for (below, above) in target.iter_mut().zip(source) {
            over(below, u32::from_le_bytes(*above));
        }
    } else {
        for (below, above) in target.iter_mut().zip(source) {
            one(below, *above, opacity);
        }
    }
}

/// Blends one colour through a row of coverage values.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn masked(target: &mut [Pixel], color: Pixel, coverage: &[u8]) {
    for (below, coverage) in target.iter_mut().zip(coverage) {
        one(below, color, *coverage);
    }
}

#[inline(always)]
fn over(target: &mut Pixel, source: u32) {
    *target = source.wrapping_add(scaled(u32::from_le_bytes(*target), !source >> 24)).to_le_bytes();
}

/// Every channel times `factor / 255`, exactly rounded, two channels to a multiplication.
#[inline(always)]
fn scaled(pixel: u32, factor: u32) -> u32 {
    const LANES: u32 = 0x00ff_00ff;
    let pair = |lanes: u32| {
        let product = (lanes & LANES).wrapping_mul(factor).wrapping_add(0x0080_0080);
        product.wrapping_add(product >> 8 & LANES) >> 8 & LANES
    };
    pair(pixel) | pair(pixel >> 8) << 8
}
