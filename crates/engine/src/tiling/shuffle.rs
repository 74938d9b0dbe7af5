//! Reorders a row's cells, between reading order and the order in which an engine keeps them.

/// A rearrangement of a row's bits: where each value of each of its bytes goes.
pub struct Shuffle(Box<[[u128; 256]]>);

impl Shuffle {
    /// Moves each bit to its `destination`.
    pub fn new(destination: impl Fn(usize) -> usize) -> Self {
        let table = |byte: usize| {
            let mut table = [0; 256];
            for value in 1..256usize {
                // A value is its lowest bit and the other bits, whose entry is already made.
                let lowest_bit = 8 * byte + value.trailing_zeros() as usize;
                let other_bits = value & (value - 1);
                table[value] = table[other_bits] | 1 << destination(lowest_bit);
            }
            table
        };
        Self((0..size_of::<u128>()).map(table).collect())
    }

    /// Moves each bit back from its `destination`.
    pub fn reverse_of(destination: impl Fn(usize) -> usize) -> Self {
        let mut sources = [0; 128];
        for bit in 0..128 {
            sources[destination(bit)] = bit;
        }
        Self::new(|bit| sources[bit])
    }

    /// The row with its bits moved, by one lookup for each of its bytes.
    #[inline]
    pub fn of(&self, row: u128) -> u128 {
        if row == 0 {
            return 0;
        }
        // A loop of a fixed length is unrolled, which lets the lookups overlap.
        let tables = &self.0[..size_of::<u128>()];
        let mut bits = 0;
        for (byte, table) in tables.iter().enumerate() {
            bits |= table[usize::from((row >> (8 * byte)) as u8)];
        }
        bits
    }
}
