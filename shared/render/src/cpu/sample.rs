//! Reads a bitmap along one row of the output.

use placard_scene::Rect;

use crate::{Bitmap, Pixel};

/// `count` pixels of a bitmap that is stretched over `rect`, from the point `start` in steps of `step`.
pub(super) fn row<'a>(
    bitmap: &'a Bitmap,
    rect: Rect,
    start: (f32, f32),
    step: (f32, f32),
    count: usize,
    buffer: &'a mut Vec<Pixel>,
) -> &'a [Pixel] {
    const ONE: i64 = 1 << 24;
    let (width, height) = (i64::from(bitmap.size().width), i64::from(bitmap.size().height));
    let (across, down) = (width as f64 / f64::from(rect.w), height as f64 / f64::from(rect.h));
    let fixed = |value: f64| (value * ONE as f64).round() as i64;
    let (x, y) = (fixed(f64::from(start.0 - rect.x) * across - 0.5), fixed(f64::from(start.1 - rect.y) * down - 0.5));
    let (dx, dy) = (fixed(f64::from(step.0) * across), fixed(f64::from(step.1) * down));

    let is_aligned = dx == ONE && dy == 0 && x % ONE == 0 && y % ONE == 0;
    if is_aligned && x >= 0 && x / ONE + count as i64 <= width && (0..height).contains(&(y / ONE)) {
        return &bitmap.row((y / ONE) as usize)[(x / ONE) as usize..][..count];
    }
    // The two nearest pixels along one axis, and the share of the second out of 256.
    let neighbours = |position: i64, length: i64| {
        let position = (position + (ONE >> 9)).clamp(0, (length - 1) * ONE);
        let first = position / ONE;
        (first as usize, (first + 1).min(length - 1) as usize, (position >> 16 & 255) as u64)
    };
    let rows = |y: i64| {
        let (upper, lower, share) = neighbours(y, height);
        (bitmap.row(upper), bitmap.row(lower), share)
    };
    let pixel = |x: i64, (upper, lower, share): (&[Pixel], &[Pixel], u64)| {
        let (left, right, right_share) = neighbours(x, width);
        let of = |row: &[Pixel]| mix(spread(row[left]), spread(row[right]), right_share);
        gather(mix(of(upper), of(lower), share))
    };
    buffer.clear();
    if dy == 0 {
        let rows = rows(y);
        buffer.extend((0..count as i64).map(|i| pixel(x + i * dx, rows)));
    } else {
        buffer.extend((0..count as i64).map(|i| pixel(x + i * dx, rows(y + i * dy))));
    }
    buffer
}

const LANES: u64 = 0x00ff_00ff_00ff_00ff;

/// The four channels in 16 bits each, so that one multiplication serves them all.
fn spread(pixel: Pixel) -> u64 {
    let packed = u64::from(u32::from_le_bytes(pixel));
    (packed | packed << 24) & LANES
}

fn gather(lanes: u64) -> Pixel {
    ((lanes | lanes >> 24) as u32).to_le_bytes()
}

fn mix(from: u64, to: u64, share: u64) -> u64 {
    (from * (256 - share) + to * share + 0x0080_0080_0080_0080) >> 8 & LANES
}
