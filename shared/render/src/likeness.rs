//! Compares a capture with the picture that was due: an edge may be a pixel off, and a digit may not be another.

use placard_scene::Rect;

use crate::Bitmap;

/// Pixels are judged in squares of this side, so that a small fault is not averaged away.
const CELL: usize = 12;
/// Scaling and JPEG smear an unsteady part this far, and browsers round the picture's own edge by as much.
const MARGIN: usize = 4;
/// Most of a cell being off by this much is another colour, and no noise.
const FAINT: u8 = 9;

/// How much two pictures may differ by no fault of the screen's.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// In a colour channel, after smoothing.
    level: u8,
    /// Whether half the local contrast is allowed too, for browsers that scale fine detail with a softer filter.
    spares_detail: bool,
    /// This many pixels of a cell may be beyond that.
    pixels: u32,
}

impl Tolerance {
    /// For a PNG of the screen's own size.
    pub const FULL_SIZE: Self = Self { level: 32, spares_detail: true, pixels: 2 };
    /// For a small JPEG, whose halved colour can leave a dark line where blue meets white.
    pub const ROUTINE: Self = Self { level: 64, spares_detail: false, pixels: 4 };
}

/// How two pictures compare.
#[derive(Debug, PartialEq)]
pub enum Likeness {
    /// Within the tolerance.
    Alike,
    /// Nothing but one colour was left to compare, and that is alike.
    Featureless,
    /// Beyond the tolerance.
    Different {
        /// In how much of the picture, from 0 to 1.
        share: f32,
        /// Holds all of that.
        area: Rect,
    },
}

/// A smoothed picture's channels, with the least and the most of each within a pixel.
struct Smoothed {
    values: Vec<u8>,
    least: Vec<u8>,
    most: Vec<u8>,
}

impl Smoothed {
    fn of(picture: &Bitmap) -> Self {
        let row = picture.size().width as usize * 4;
        let blur = |a: u8, b: u8, c: u8| ((u16::from(a) + 2 * u16::from(b) + u16::from(c) + 2) / 4) as u8;
        let values = filtered(picture.pixels().as_flattened(), row, blur);
        let least = filtered(&values, row, |a, b, c| a.min(b).min(c));
        Self { most: filtered(&values, row, |a, b, c| a.max(b).max(c)), least, values }
    }

    fn contrast(&self, index: usize) -> u8 {
        self.most[index] - self.least[index]
    }

    /// How far a value is from all that this picture has around one place.
    fn distance(&self, index: usize, value: u8) -> u8 {
        self.least[index].saturating_sub(value).max(value.saturating_sub(self.most[index]))
    }
}

/// Mixes each channel with those beside it, and then with those above and below.
fn filtered(channels: &[u8], row: usize, mix: impl Fn(u8, u8, u8) -> u8) -> Vec<u8> {
    let pass = |source: &[u8], step: usize| {
        let mut target = source.to_vec();
        if source.len() > 2 * step {
            let triples = source.iter().zip(&source[step..]).zip(&source[2 * step..]);
            target[step..].iter_mut().zip(triples).for_each(|(value, ((a, b), c))| *value = mix(*a, *b, *c));
        }
        target
    };
    pass(&pass(channels, 4), row)
}

/// Compares two pictures of one size, but for the `unsteady` parts.
pub fn compare(due: &Bitmap, seen: &Bitmap, unsteady: &[Rect], tolerance: Tolerance) -> Likeness {
    let (whole, width) = (due.size().rect(), due.size().width as usize);
    let mut counts = vec![false; due.size().area()];
    let mut mark = |area: Rect, value: bool| {
        let area = area.rounded_out().intersection(whole);
        if !area.is_empty() {
            for y in area.y as usize..area.bottom() as usize {
                counts[y * width..][area.x as usize..area.right() as usize].fill(value);
            }
        }
    };
    mark(whole.grown(-(MARGIN as f32)), true);
    unsteady.iter().for_each(|part| mark(part.grown(MARGIN as f32), false));

    let (a, b, columns) = (Smoothed::of(due), Smoothed::of(seen), width.div_ceil(CELL));
    // For each cell, how many pixels are far off and how many a little.
    let mut cells = vec![(0, 0); columns * (whole.h as usize).div_ceil(CELL)];
    let compared = || (0..counts.len()).filter(|pixel| counts[*pixel]);
    let (smooth_due, smooth_seen) = (a.values.as_chunks::<4>().0, b.values.as_chunks::<4>().0);
    for pixel in compared().filter(|pixel| smooth_due[*pixel] != smooth_seen[*pixel]) {
        let apart = |index: usize| {
            let spared = if tolerance.spares_detail { a.contrast(index).min(b.contrast(index)) / 2 } else { 0 };
            a.distance(index, b.values[index]).max(b.distance(index, a.values[index])).saturating_sub(spared)
        };
        let distance = apart(pixel * 4).max(apart(pixel * 4 + 1)).max(apart(pixel * 4 + 2));
        if distance > FAINT {
            let (far, faint) = &mut cells[pixel / width / CELL * columns + pixel % width / CELL];
            (*far, *faint) = (*far + u32::from(distance > tolerance.level), *faint + 1);
        }
    }
    let is_wrong = |cell: &usize| cells[*cell].0 > tolerance.pixels || cells[*cell].1 > CELL * CELL * 3 / 4;
    let place = |cell: usize| Rect::new((cell % columns) as f32, (cell / columns) as f32, 1.0, 1.0).scaled(CELL as f32);
    let wrong: Vec<_> = (0..cells.len()).filter(is_wrong).map(place).collect();
    if let Some(area) = wrong.iter().copied().reduce(Rect::union) {
        return Likeness::Different { share: wrong.len() as f32 / cells.len() as f32, area: area.intersection(whole) };
    }
    let mut colors = compared().map(|pixel| due.pixels()[pixel]);
    let is_plain = colors.next().map(|first| colors.all(|color| color == first));
    if is_plain.is_none_or(|is_plain| is_plain && !unsteady.is_empty()) {
        Likeness::Featureless
    } else {
        Likeness::Alike
    }
}

/// Whether nothing in a picture would light up a screen.
pub fn is_black(picture: &Bitmap) -> bool {
    picture.pixels().iter().all(|pixel| pixel[..3].iter().all(|channel| *channel <= FAINT))
}
