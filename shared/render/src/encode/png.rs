//! A PNG writer for signs. Encoding is most of a preview's cost, and general encoders are either slow on a sign's large
//! flat areas or leave its text twice the size. Strips of rows are compressed independently, on all cores.

use std::ops::Range;

use multiversion::multiversion;
use placard_scene::Size;
use rayon::prelude::*;

use super::deflate;
use crate::Pixel;

/// The pixels in one strip, few enough to stay in a core's cache.
const STRIP_PIXELS: u32 = 128 * 1024;
const FILTER_SUB: u8 = 1;
const FILTER_UP: u8 = 2;

struct Strip {
    chunk: Vec<u8>,
    adler: u32,
    filtered_bytes: usize,
}

/// Encodes the picture whose rows `source` hands over, in order and a few at a time, for any range that it is asked for.
pub(super) fn encode(
    size: Size,
    has_alpha: bool,
    source: impl Fn(Range<u32>, &mut dyn FnMut(&[Pixel])) + Sync,
) -> Vec<u8> {
    let (rows, channels) = (STRIP_PIXELS.div_ceil(size.width), if has_alpha { 4 } else { 3 });
    let encode_strip = |filter: &mut Filter, index: u32| {
        filter.restart();
        source(index * rows..size.height.min((index + 1) * rows), &mut |band| filter.push(band));
        let data = &filter.bytes[..filter.length];
        let chunk = chunk(b"IDAT", |body| deflate::compress(data, channels, body));
        Strip { chunk, adler: simd_adler32::adler32(&data), filtered_bytes: data.len() }
    };
    let new_filter = || Filter::new(size.width as usize, rows.min(size.height) as usize, channels);
    let strips: Vec<_> = (0..size.height.div_ceil(rows)).into_par_iter().map_init(new_filter, encode_strip).collect();

    let format = [8, if has_alpha { 6 } else { 2 }, 0, 0, 0];
    let header = [&size.width.to_be_bytes()[..], &size.height.to_be_bytes(), &format].concat();
    let adler = strips.iter().fold(1, |adler, strip| adler_joined(adler, strip.adler, strip.filtered_bytes));
    let fixed = |name: &[u8; 4], data: &[u8]| chunk(name, |body| body.extend(data));
    let head = [b"\x89PNG\r\n\x1a\n".to_vec(), fixed(b"IHDR", &header), fixed(b"IDAT", &deflate::ZLIB_HEADER)];
    let tail = [fixed(b"IDAT", &[&deflate::LAST_BLOCK[..], &adler.to_be_bytes()].concat()), fixed(b"IEND", &[])];
    let parts = head.iter().chain(strips.iter().map(|strip| &strip.chunk)).chain(&tail);
    parts.map(Vec::as_slice).collect::<Vec<_>>().concat()
}

fn chunk(name: &[u8; 4], write_body: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut chunk = [[0; 4], *name].concat();
    write_body(&mut chunk);
    let (length, checksum) = (chunk.len() as u32 - 8, crc32fast::hash(&chunk[4..]));
    chunk[..4].copy_from_slice(&length.to_be_bytes());
    chunk.extend(checksum.to_be_bytes());
    chunk
}

/// The Adler-32 of two pieces in a row, from that of each.
fn adler_joined(first: u32, second: u32, second_bytes: usize) -> u32 {
    const BASE: u64 = 65521;
    let halves = |adler: u32| (u64::from(adler & 0xffff), u64::from(adler >> 16));
    let ((a1, b1), (a2, b2)) = (halves(first), halves(second));
    let (a, b) = (a1 + a2 + BASE - 1, b1 + b2 + second_bytes as u64 % BASE * (a1 + BASE - 1));
    ((b % BASE) << 16 | (a % BASE)) as u32
}

/// A strip's rows as PNG stores them: each as its difference from the one above.
struct Filter {
    channels: usize,
    bytes: Vec<u8>,
    length: usize,
    above: Vec<Pixel>,
}

impl Filter {
    fn new(width: usize, rows: usize, channels: usize) -> Self {
        Self { channels, bytes: vec![0; (1 + width * channels) * rows], length: 0, above: vec![[0; 4]; width] }
    }

    fn restart(&mut self) {
        self.length = 0;
    }

    /// Takes one or more whole rows.
    fn push(&mut self, band: &[Pixel]) {
        if self.channels == 4 {
            self.push_as::<4>(&band.iter().map(straight_alpha).collect::<Vec<_>>());
        } else {
            self.push_as::<3>(band);
        }
    }

    fn push_as<const N: usize>(&mut self, band: &[Pixel]) {
        let width = self.above.len();
        if self.length == 0 {
            // A strip knows nothing of the one above, so its first row is the difference from the pixel to the left.
            self.above[0] = [0; 4];
            self.above[1..].copy_from_slice(&band[..width - 1]);
        }
        let mut above = &self.above[..];
        for row in band.chunks_exact(width) {
            let (kind, target) = self.bytes[self.length..][..=width * N].split_at_mut(1);
            kind[0] = if self.length == 0 { FILTER_SUB } else { FILTER_UP };
            subtract::<N>(target, row, above);
            self.length += 1 + target.len();
            above = row;
        }
        self.above.copy_from_slice(&band[band.len() - width..]);
    }
}

/// The first `N` channels of each pixel, less those of the other row's.
#[multiversion(targets("x86_64+avx2"))]
fn subtract<const N: usize>(target: &mut [u8], row: &[Pixel], other: &[Pixel]) {
    if row == other {
        return target.fill(0);
    }
    for ((target, pixel), other) in target.as_chunks_mut::<N>().0.iter_mut().zip(row).zip(other) {
        for channel in 0..N {
            target[channel] = pixel[channel].wrapping_sub(other[channel]);
        }
    }
}

fn straight_alpha(&[red, green, blue, alpha]: &Pixel) -> Pixel {
    if matches!(alpha, 0 | 255) {
        return [red, green, blue, alpha];
    }
    let divide = |channel: u8| ((u32::from(channel) * 255 + u32::from(alpha) / 2) / u32::from(alpha)).min(255) as u8;
    [divide(red), divide(green), divide(blue), alpha]
}
