//! DEFLATE (RFC 1951) for filtered rows of a sign: it crosses flat areas at memory speed, finds repeated letters, and
//! gives up searching in photographs, where only the Huffman code gains anything.

use multiversion::multiversion;

use super::huffman::{Bits, Code};

pub(super) const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// An empty, final block.
pub(super) const LAST_BLOCK: [u8; 2] = [0x03, 0x00];

const WINDOW: usize = 32768;
const LONGEST: usize = 258;
const END_OF_BLOCK: usize = 256;
const HASH_BITS: u32 = 12;
/// In a photograph one byte of this many tells enough. It is coprime to a pixel's size.
const SAMPLING: usize = 13;
/// After this many misses the data is taken for a photograph, in which a repeat must be this long to save anything.
const PHOTO_MISSES: usize = 128;
const PHOTO_SHORTEST: usize = 48;
/// A repeat of this length is a flat area, after which letters may come again.
const FLAT_LENGTH: usize = 128;

/// Literal bytes up to `start`, then a copy of `length` bytes, which may be many matches long.
struct Repeat {
    start: usize,
    length: usize,
    distance: usize,
}

/// Appends one block that is not the last and ends on a byte boundary, so that such blocks can follow each other.
pub(super) fn compress(data: &[u8], pixel_bytes: usize, output: &mut Vec<u8>) {
    let repeats = find_repeats(data, pixel_bytes);
    let (literals, distances, most_bytes) = count_symbols(data, &repeats);
    let (literals, distances) = (Code::new(&literals), Code::new(&distances));
    let mut bits = Bits::new(output, most_bytes);
    bits.write_header(&literals, &distances);
    write_symbols(bits, data, &repeats, &literals, &distances);
}

/// How often each literal or length and each distance comes, and the most bytes that the block can take.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
fn count_symbols(data: &[u8], repeats: &[Repeat]) -> ([u32; 286], [u32; 30], usize) {
    let (mut literals, mut distances) = ([0_u32; 286], [0_u32; 30]);
    literals[END_OF_BLOCK] = 1;
    let (mut position, mut most_bytes, mut is_sampled) = (0, 512, false);
    for repeat in repeats {
        let bytes = &data[position..repeat.start];
        if bytes.len() > 64 {
            is_sampled = true;
            for sample in bytes.as_chunks::<SAMPLING>().0 {
                literals[usize::from(sample[0])] += SAMPLING as u32;
            }
        } else {
            for byte in bytes {
                literals[usize::from(*byte)] += 1;
            }
        }
        let mut left = repeat.length;
        while left > 0 {
            let (length, times) = take_matches(&mut left);
            literals[length_symbol(length).0] += times as u32;
            distances[distance_symbol(repeat.distance).0] += times as u32;
            most_bytes += 6 * times;
        }
        most_bytes += 2 * bytes.len();
        position = repeat.start + repeat.length;
    }
    for count in &mut literals[..256] {
        *count += u32::from(is_sampled);
    }
    (literals, distances, most_bytes)
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
fn write_symbols(mut bits: Bits<'_>, data: &[u8], repeats: &[Repeat], literals: &Code, distances: &Code) {
    let mut position = 0;
    for repeat in repeats {
        bits.write_bytes(&data[position..repeat.start], literals);
        let mut left = repeat.length;
        while left > 0 {
            let (length, times) = take_matches(&mut left);
            let (length, length_bits) = literals.with_extra(length_symbol(length));
            let (distance, distance_bits) = distances.with_extra(distance_symbol(repeat.distance));
            for _ in 0..times {
                bits.write(length | distance << length_bits, length_bits + distance_bits);
            }
        }
        position = repeat.start + repeat.length;
    }
    let (end, end_bits) = literals.with_extra((END_OF_BLOCK, 0, 0));
    bits.write(end, end_bits);
    bits.finish_on_byte();
}

/// The repeats of at least eight bytes, sought in steps that grow with each miss.
/// The last has no length, and closes the literals at the end.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn find_repeats(data: &[u8], pixel_bytes: usize) -> Vec<Repeat> {
    let word = |at: usize| u64::from_le_bytes(data[at..at + 8].try_into().expect("eight bytes"));
    let mut seen = [0_u32; 1 << HASH_BITS];
    let mut repeats = Vec::new();
    let (mut position, mut literals_from, mut misses) = (pixel_bytes, 0, 0);
    while position + 8 <= data.len() {
        let here = word(position);
        let mut earlier = position - pixel_bytes;
        if word(earlier) != here {
            let slot = &mut seen[(here.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HASH_BITS)) as usize];
            earlier = std::mem::replace(slot, position as u32) as usize;
            if position - earlier > WINDOW || word(earlier) != here {
                misses += 1;
                position += pixel_bytes * (1 + misses / 16);
                continue;
            }
        }
        let (mut start, distance) = (position, position - earlier);
        while start > literals_from.max(distance) && data[start - 1] == data[start - 1 - distance] {
            start -= 1;
        }
        position += common_length(&data[position..], &data[earlier..]);
        let length = position - start;
        if length > FLAT_LENGTH {
            misses = 0;
        } else if misses > PHOTO_MISSES && length < PHOTO_SHORTEST {
            misses += 1;
            position += pixel_bytes * (misses / 16);
            continue;
        }
        repeats.push(Repeat { start, length, distance });
        literals_from = position;
    }
    repeats.push(Repeat { start: data.len(), length: 0, distance: 1 });
    repeats
}

/// How many bytes `a` begins with that `b`, which is no shorter, begins with too. The last few of `a` are not counted.
#[inline(always)]
fn common_length(a: &[u8], b: &[u8]) -> usize {
    let mut length = 0;
    for (a, b) in a.as_chunks::<32>().0.iter().zip(b.as_chunks::<32>().0) {
        if a != b {
            break;
        }
        length += 32;
    }
    for (a, b) in a[length..].as_chunks().0.iter().zip(b[length..].as_chunks().0) {
        let difference = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if difference != 0 {
            return length + difference.trailing_zeros() as usize / 8;
        }
        length += 8;
    }
    length
}

/// Takes equal matches of 3 to 258 bytes from what is left of a repeat: their length, and how many there are.
#[inline(always)]
fn take_matches(left: &mut usize) -> (usize, usize) {
    let (length, times) = match *left {
        ..=LONGEST => (*left, 1),
        // What remains must be long enough for a match.
        259 | 260 => (*left - 3, 1),
        _ => (LONGEST, (*left - 3) / LONGEST),
    };
    *left -= length * times;
    (length, times)
}

/// A length's symbol, its extra bits, and how many of those there are.
#[inline(always)]
fn length_symbol(length: usize) -> (usize, u32, u32) {
    let (symbol, extra, extra_bits) = logarithmic(length as u32 - 3, 2);
    if length == LONGEST { (285, 0, 0) } else { (257 + symbol, extra, extra_bits) }
}

#[inline(always)]
fn distance_symbol(distance: usize) -> (usize, u32, u32) {
    logarithmic(distance as u32 - 1, 1)
}

/// DEFLATE numbers lengths and distances as small floats: the symbol holds the exponent and the top `precision` bits.
#[inline(always)]
fn logarithmic(value: u32, precision: u32) -> (usize, u32, u32) {
    let extra_bits = (value | 1).ilog2().saturating_sub(precision);
    (((extra_bits << precision) + (value >> extra_bits)) as usize, value & ((1 << extra_bits) - 1), extra_bits)
}
