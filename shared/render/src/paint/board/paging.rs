//! Shares rows out evenly between pages or columns.

use std::ops::Range;

/// What is never split.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::paint) struct Block {
    pub height: f32,
    /// The room above it where it follows another.
    pub gap: f32,
    /// The room above it where it comes first, as for a heading that is repeated.
    pub opening: f32,
}

impl Block {
    pub fn plain(height: f32) -> Self {
        Self { height, ..Self::default() }
    }

    /// The height of blocks one beneath the other.
    pub fn stacked(blocks: &[Self]) -> f32 {
        let all: f32 = blocks.iter().map(|block| block.gap + block.height).sum();
        blocks.first().map_or(0.0, |first| all - first.gap + first.opening)
    }
}

/// The fewest runs of blocks that each fit `room`, made up to a multiple of `multiple` if there are blocks enough, and
/// as even as can be. A block that is too high for any is a run by itself.
pub(in crate::paint) fn share(blocks: &[Block], room: f32, multiple: usize) -> Vec<Range<usize>> {
    let count = needed(blocks, room).next_multiple_of(multiple).min(blocks.len());
    let (mut runs, mut start) = (Vec::new(), 0);
    for left in (1..=count).rev() {
        let rest = &blocks[start..];
        let (mut tight, mut enough) = (0.0, room);
        for _ in 0..16 {
            let middle = f32::midpoint(tight, enough);
            *(if needed(rest, middle) <= left { &mut enough } else { &mut tight }) = middle;
        }
        let length = if left == 1 { rest.len() } else { fitting(rest, enough).min(rest.len() + 1 - left) };
        runs.push(start..start + length);
        start += length;
    }
    runs
}

fn needed(mut blocks: &[Block], room: f32) -> usize {
    let mut runs = 0;
    while !blocks.is_empty() {
        (blocks, runs) = (&blocks[fitting(blocks, room)..], runs + 1);
    }
    runs
}

/// How many of the first blocks fit, which is at least one.
fn fitting(blocks: &[Block], room: f32) -> usize {
    let mut height = blocks[0].opening - blocks[0].gap;
    let fits = |block: &&Block| {
        height += block.gap + block.height;
        height <= room + 0.01
    };
    blocks.iter().take_while(fits).count().max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths(blocks: &[Block], room: f32, multiple: usize) -> Vec<usize> {
        share(blocks, room, multiple).iter().map(Range::len).collect()
    }

    #[test]
    fn rows_are_shared_evenly_between_the_fewest_pages() {
        let rows = [Block::plain(10.0); 10];
        assert_eq!(lengths(&rows, 100.0, 1), [10]);
        assert_eq!(lengths(&rows, 95.0, 1), [5, 5]);
        assert_eq!(lengths(&rows, 45.0, 1), [4, 3, 3]);
        assert_eq!(lengths(&rows, 45.0, 2), [3, 3, 2, 2]);
        assert_eq!(lengths(&rows[..2], 45.0, 3), [1, 1]);
        assert_eq!(lengths(&rows[..3], 5.0, 1), [1, 1, 1]);
        assert_eq!(lengths(&[], 5.0, 2), [0; 0]);
    }

    #[test]
    fn a_repeated_heading_takes_room() {
        let rows = [Block { height: 10.0, gap: 0.0, opening: 10.0 }; 4];
        assert_eq!(lengths(&rows, 45.0, 1), [2, 2]);
    }
}
