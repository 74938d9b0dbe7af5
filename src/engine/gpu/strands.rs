//! The order in which a texel holds a row's cells; see strands.wgsl.

use std::sync::LazyLock;

/// A rearrangement of a row's bits: where each value of each of its bytes goes.
pub struct Shuffle(Box<[[u128; 256]]>);

pub static TO_TEXEL: LazyLock<Shuffle> = LazyLock::new(|| Shuffle::new(bit_of_column));
pub static FROM_TEXEL: LazyLock<Shuffle> = LazyLock::new(|| {
    let mut columns = [0; 128];
    (0..128).for_each(|column| columns[bit_of_column(column)] = column);
    Shuffle::new(|bit| columns[bit])
});

fn bit_of_column(column: usize) -> usize {
    match (column % 5, column / 5) {
        (4, bit @ ..18) => 32 * (bit / 6) + 26 + bit % 6,
        (4, bit) => 32 * 3 + 25 + (bit - 18),
        (strand, bit) => 32 * strand + bit,
    }
}

impl Shuffle {
    fn new(destination: impl Fn(usize) -> usize) -> Self {
        let table = |byte: usize| {
            let mut table = [0; 256];
            for value in 1..256usize {
                table[value] = table[value & (value - 1)]
                    | 1 << destination(8 * byte + value.trailing_zeros() as usize);
            }
            table
        };
        Self((0..16).map(table).collect())
    }

    pub fn of(&self, row: u128) -> u128 {
        if row == 0 {
            return 0;
        }
        self.0
            .iter()
            .zip(row.to_le_bytes())
            .fold(0, |bits, (table, byte)| bits | table[usize::from(byte)])
    }
}
