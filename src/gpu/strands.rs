//! The order in which a texel holds a row's cells; see strands.wgsl.

use std::sync::LazyLock;

use emberlife_engine::tiling::Shuffle;

pub static TO_TEXEL: LazyLock<Shuffle> = LazyLock::new(|| Shuffle::new(bit_of_column));
pub static FROM_TEXEL: LazyLock<Shuffle> = LazyLock::new(|| Shuffle::reverse_of(bit_of_column));

/// The bit of a texel that holds a column. Strands 0 to 3 fill the low bits of the four words.
/// Strand 4 is cut up into their spare top bits: 6 in each of the first three, and 7 in the last.
fn bit_of_column(column: usize) -> usize {
    match (column % 5, column / 5) {
        (4, bit @ ..18) => 32 * (bit / 6) + 26 + bit % 6,
        (4, bit) => 32 * 3 + 25 + (bit - 18),
        (strand, bit) => 32 * strand + bit,
    }
}
