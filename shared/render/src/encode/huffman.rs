//! Huffman codes, and the bit stream that DEFLATE writes them to.

/// Four codes of this length and seven waiting bits fit one word.
const LONGEST_CODE: u32 = 14;

/// For each symbol one word: at its top the symbol's bits, in the order of writing, and in its lowest byte their number.
/// So a shift by the word and an `or` with it append the symbol to others that are kept at the top of a word.
pub(super) struct Code(Vec<u64>);

impl Code {
    /// The canonical code for these frequencies.
    pub fn new(frequencies: &[u32]) -> Self {
        let mut used: Vec<_> = frequencies.iter().copied().zip(0..).filter(|(frequency, _)| *frequency > 0).collect();
        // A code needs two symbols to be complete.
        let spare = (0..2).filter(|symbol| frequencies[*symbol] == 0).take(2_usize.saturating_sub(used.len()));
        used.extend(spare.map(|symbol| (1, symbol)));
        used.sort_unstable();
        // Raising the rarest symbols makes the tree shallower.
        let mut floor = (frequencies.iter().sum::<u32>() >> LONGEST_CODE).max(1);
        let depths = loop {
            let depths = leaf_depths(used.iter().map(|(frequency, _)| floor.max(*frequency)).collect());
            if depths.iter().all(|depth| *depth <= LONGEST_CODE) {
                break depths;
            }
            floor *= 2;
        };
        let mut codes = vec![0; frequencies.len()];
        let mut next = [0_u32; LONGEST_CODE as usize + 2];
        for ((_, symbol), depth) in used.into_iter().zip(depths) {
            codes[symbol] = u64::from(depth);
            next[depth as usize + 1] += 1;
        }
        (1..next.len()).for_each(|length| next[length] = (next[length - 1] + next[length]) << 1);
        for code in codes.iter_mut().filter(|length| **length > 0) {
            let next = &mut next[*code as usize];
            *code |= u64::from(*next).reverse_bits();
            *next += 1;
        }
        Self(codes)
    }

    /// A symbol's bits followed by its extra bits, and how many that makes.
    #[inline(always)]
    pub fn with_extra(&self, (symbol, extra, extra_bits): (usize, u32, u32)) -> (u64, u32) {
        let (bits, length) = joined(self.0.as_slice(), [symbol]);
        (bits | u64::from(extra) << length, length + extra_bits)
    }
}

/// The bits of some symbols in a row, and how many those are. Beyond 56, only the number is right.
#[inline(always)]
fn joined(codes: &[u64], symbols: impl IntoIterator<Item = impl Into<usize>>) -> (u64, u32) {
    let (mut top, mut count) = (0_u64, 0_u64);
    // A closure would not be inlined into a function that has target features of its own.
    for symbol in symbols {
        let code = codes[symbol.into()];
        top = top.wrapping_shr(code as u32) | code;
        count = count.wrapping_add(code);
    }
    (top.wrapping_shr((count as u32).wrapping_neg()), u32::from(count as u8))
}

/// The depth of each leaf in a Huffman tree, for weights in rising order.
fn leaf_depths(mut weights: Vec<u32>) -> Vec<u32> {
    let leaves = weights.len();
    let mut parents = vec![0; 2 * leaves - 1];
    // Joined nodes also come in rising order, so the lightest is at the head of one of two queues.
    let (mut leaf, mut joined) = (0, leaves);
    for parent in leaves..parents.len() {
        let mut weight = 0;
        for _ in 0..2 {
            let takes_leaf = leaf < leaves && (joined == parent || weights[leaf] <= weights[joined]);
            let head = if takes_leaf { &mut leaf } else { &mut joined };
            parents[*head] = parent;
            weight += weights[*head];
            *head += 1;
        }
        weights.push(weight);
    }
    let mut depths = vec![0; parents.len()];
    (0..parents.len() - 1).rev().for_each(|node| depths[node] = depths[parents[node]] + 1);
    depths.truncate(leaves);
    depths
}

/// Appends bits to a buffer, the lowest first.
pub(super) struct Bits<'a> {
    output: &'a mut Vec<u8>,
    cursor: Cursor,
}

#[derive(Clone, Copy)]
struct Cursor {
    position: usize,
    waiting: u64,
    waiting_bits: u32,
}

impl<'a> Bits<'a> {
    /// Makes room for `most_bytes`.
    pub fn new(output: &'a mut Vec<u8>, most_bytes: usize) -> Self {
        let position = output.len();
        output.resize(position + most_bytes, 0);
        Self { output, cursor: Cursor { position, waiting: 0, waiting_bits: 0 } }
    }

    /// Writes up to 56 bits.
    #[inline(always)]
    pub fn write(&mut self, bits: u64, count: u32) {
        self.cursor.write(self.output, bits, count);
    }

    /// Writes each byte's code.
    #[inline(always)]
    pub fn write_bytes(&mut self, bytes: &[u8], code: &Code) {
        let codes = code.0.first_chunk().expect("a code for literals has 256 symbols and more");
        self.cursor = write_bytes(self.cursor, self.output, bytes, codes);
    }

    /// Begins a block with its own two codes. Their lengths are written in four bits each.
    pub fn write_header(&mut self, literals: &Code, distances: &Code) {
        self.write(0b100, 3);
        self.write(literals.0.len() as u64 - 257, 5);
        self.write(distances.0.len() as u64 - 1, 5);
        // All 19 lengths of the code for lengths follow: none for the three that repeat, then four bits for the rest.
        self.write(19 - 4, 4);
        self.write(0, 3 * 3);
        (0..16).for_each(|_| self.write(4, 3));
        for code in literals.0.iter().chain(&distances.0) {
            self.write(code.reverse_bits() >> 60, 4);
        }
    }

    /// Pads to a whole byte with an empty stored block.
    pub fn finish_on_byte(mut self) {
        self.write(0, 3);
        self.write(0, (8 - self.cursor.waiting_bits) % 8);
        self.write(0xffff_0000, 32);
        self.output.truncate(self.cursor.position);
    }
}

impl Cursor {
    #[inline(always)]
    fn write(&mut self, output: &mut [u8], bits: u64, count: u32) {
        self.waiting |= bits << self.waiting_bits;
        self.waiting_bits += count;
        output[self.position..self.position + 8].copy_from_slice(&self.waiting.to_le_bytes());
        self.position += self.waiting_bits as usize / 8;
        self.waiting >>= self.waiting_bits & !7;
        self.waiting_bits &= 7;
    }
}

#[inline(always)]
fn write_bytes(mut cursor: Cursor, output: &mut [u8], bytes: &[u8], codes: &[u64; 256]) -> Cursor {
    let (eights, rest) = bytes.as_chunks::<8>();
    for eight in eights {
        let (bits, count) = joined(codes, eight.iter().copied());
        if count <= 56 {
            cursor.write(output, bits, count);
        } else {
            for four in eight.as_chunks::<4>().0 {
                let (bits, count) = joined(codes, four.iter().copied());
                cursor.write(output, bits, count);
            }
        }
    }
    for byte in rest {
        let (bits, count) = joined(codes, [*byte]);
        cursor.write(output, bits, count);
    }
    cursor
}
