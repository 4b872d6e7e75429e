//! Drawing into a window's own buffer, whose pixels are `0x..RRGGBB` and may lie turned.

use multiversion::multiversion;
use placard_program::Rotation;
use placard_scene::{Rect, Size};

use super::{bands, draw_band, video};
use crate::{Bitmap, Frame, Pixel, bitmap::blank};

/// Draws `area` of an opaque frame onto a panel that has just the frame's size once it is turned.
pub fn draw(frame: &Frame, area: Rect, rotation: Rotation, panel: &mut [u32]) {
    let stride = rotation.apply(frame.size).width as usize;
    let (quads, mut buffer) = (video::aligned(&frame.quads), Vec::new());
    for band in bands(frame, area) {
        if rotation == Rotation::None && video::draw_alone(&quads, band, panel, frame.size.width) {
            continue;
        }
        let pixels = draw_band(&quads, band, &mut buffer);
        let (width, place) = (band.w as usize, turned(band, frame.size, rotation));
        let lines = panel[place.y as usize * stride..].chunks_mut(stride).take(place.h as usize);
        let lines = lines.map(|line| &mut line[place.x as usize..][..place.w as usize]);
        let rows = pixels.chunks_exact(width);
        match rotation {
            Rotation::None => lines.zip(rows).for_each(|(line, row)| pack_row(line, row)),
            Rotation::Half => lines.zip(rows.rev()).for_each(|(line, row)| pack(line, row.iter().rev())),
            Rotation::Quarter => {
                lines.zip(0..width).for_each(|(line, x)| pack(line, rows.clone().rev().map(|row| &row[x])));
            }
            Rotation::ThreeQuarters => {
                lines.zip((0..width).rev()).for_each(|(line, x)| pack(line, rows.clone().map(|row| &row[x])));
            }
        }
    }
}

/// The upright picture of this size that a panel holds.
pub fn read(panel: &[u32], size: Size, rotation: Rotation) -> Bitmap {
    let (width, height) = (size.width as usize, size.height as usize);
    let mut pixels = blank(size);
    for (y, row) in pixels.chunks_exact_mut(width).enumerate() {
        match rotation {
            Rotation::None => unpack(row, panel[y * width..][..width].iter()),
            Rotation::Half => unpack(row, panel[(height - 1 - y) * width..][..width].iter().rev()),
            Rotation::Quarter => unpack(row, panel.chunks_exact(height).map(|line| &line[height - 1 - y])),
            Rotation::ThreeQuarters => unpack(row, panel.chunks_exact(height).rev().map(|line| &line[y])),
        }
    }
    Bitmap::new(size, pixels)
}

/// Where a part of an upright picture of this size lies on the panel.
pub fn turned(part: Rect, size: Size, rotation: Rotation) -> Rect {
    let (to_right, to_bottom) = (size.width as f32 - part.right(), size.height as f32 - part.bottom());
    match rotation {
        Rotation::None => part,
        Rotation::Quarter => Rect::new(to_bottom, part.x, part.h, part.w),
        Rotation::Half => Rect::new(to_right, to_bottom, part.w, part.h),
        Rotation::ThreeQuarters => Rect::new(part.y, to_right, part.h, part.w),
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn pack_row(line: &mut [u32], row: &[Pixel]) {
    pack(line, row.iter());
}

#[inline(always)]
fn pack<'a>(line: &mut [u32], pixels: impl Iterator<Item = &'a Pixel>) {
    for (packed, pixel) in line.iter_mut().zip(pixels) {
        *packed = u32::from_be_bytes(*pixel) >> 8;
    }
}

#[inline(always)]
fn unpack<'a>(row: &mut [Pixel], packed: impl Iterator<Item = &'a u32>) {
    for (pixel, packed) in row.iter_mut().zip(packed) {
        *pixel = (packed << 8 | 255).to_be_bytes();
    }
}
