//! Any rule of 3 x 3 cells, looked up in its table by the processor's byte shuffles.
//!
//! The 3 x 3 cells are three *lines*, which may be rows or columns. The table's 512 bits are 64
//! bytes, which one wide vector holds. A cell's first two lines choose a byte, and its third line
//! chooses a bit of that. A shuffle serves one cell in each byte, so a plane takes eight turns.
//!
//! Every rule takes the same time, and none has to be compiled.

use emberlife_life::Table;
use fearless_simd::prelude::*;

use super::word::{Word, has_ternary_gates};

/// The gate that takes its second input where the first is set, and its third elsewhere.
const SELECT: i32 = 0xca;

/// For a line's three cells as a number, a byte with only that bit set.
const BIT_OF_LINE: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];

/// The lines of a vector of cells, each in the three low bits of half a byte. Of the eight cells in a
/// byte of the plane, vector n has cell n in its low half and cell n + 4 in its high half.
pub type Lines<V> = [V; 4];

/// The lines that are made of the same bit of three planes.
#[inline(always)]
pub fn lines_across<S: Simd, V: Word<S>>([first, second, third]: [V; 3]) -> Lines<V> {
    if !has_ternary_gates::<S>() {
        let [ones, twos, fours] = [0x1111_1111, 0x2222_2222, 0x4444_4444];
        return [
            first & ones | second << 1 & twos | third << 2 & fours,
            first >> 1 & ones | second & twos | third << 1 & fours,
            first >> 2 & ones | second >> 1 & twos | third & fours,
            first >> 3 & ones | second >> 2 & twos | third >> 1 & fours,
        ];
    }
    let in_ones = V::splat(first.token(), 0x5555_5555);
    let in_twos = V::splat(first.token(), 0x3333_3333);
    // These have the first two cells of each line side by side, for even cells and for odd ones.
    let even = V::gate::<SELECT>(in_ones, first, second << 1);
    let odd = V::gate::<SELECT>(in_ones, first >> 1, second);
    [
        V::gate::<SELECT>(in_twos, even, third << 2),
        V::gate::<SELECT>(in_twos, odd, third << 1),
        V::gate::<SELECT>(in_twos, even >> 2, third),
        V::gate::<SELECT>(in_twos, odd >> 2, third >> 1),
    ]
}

/// The lines that are made of each bit of a word and the bits on both sides of it.
#[inline(always)]
pub fn lines_along<S: Simd, V: Word<S>>(rows: V) -> Lines<V> {
    [rows << 1, rows, rows >> 1, rows >> 2]
}

/// A rule's table for one direction of lines.
#[derive(Clone, Copy)]
pub struct ByteTable {
    /// Bit `third` of byte `first + 8 * second` is the next state of a cell with those three lines.
    bytes: [u8; 64],
    /// Word n has bit n of each byte. As constants, these would lead the compiler to use two
    /// instructions where one will do.
    bits: [u32; 8],
}

impl ByteTable {
    /// For rows from the north, each with its western cell in the lowest bit.
    pub fn by_rows(table: &Table) -> Self {
        Self::new(table, |line, cell| Table::weight(cell, line))
    }

    /// For columns from the west, each with its northern cell in the lowest bit.
    pub fn by_columns(table: &Table) -> Self {
        Self::new(table, Table::weight)
    }

    /// `weight` gives a cell's weight in `table`, from its line and its place in that. Both count
    /// from -1.
    fn new(table: &Table, weight: impl Fn(i64, i64) -> usize) -> Self {
        let mut bytes = [0; 64];
        for cells in 0..512 {
            let live = (0..9).filter(|bit| cells >> bit & 1 == 1);
            let index = live.map(|bit| weight(bit / 3 - 1, bit % 3 - 1)).sum();
            bytes[cells % 64] |= u8::from(table.get(index)) << (cells / 64);
        }
        Self { bytes, bits: std::array::from_fn(|bit| 0x0101_0101 << bit) }
    }

    /// The next generation of a vector of cells, from their three lines.
    #[inline(always)]
    pub fn apply<S: Simd, V: Word<S>>(&self, [first, second, third]: [Lines<V>; 3]) -> V {
        let mut next = V::splat(first[0].token(), 0);
        for cell in 0..4 {
            next = self.add_cell::<S, V, 0>([first[cell], second[cell], third[cell]], cell, next);
        }
        for cell in 0..4 {
            next = self.add_cell::<S, V, 4>([first[cell], second[cell], third[cell]], cell, next);
        }
        next
    }

    /// Looks up one cell for each byte, whose lines start at bit `HALF` of that byte, and adds its
    /// next state to `next`. Eight calls in order leave each state in bit `HALF + cell`.
    #[inline(always)]
    fn add_cell<S: Simd, V: Word<S>, const HALF: u32>(
        &self,
        lines: [V; 3],
        cell: usize,
        next: V,
    ) -> V {
        let simd = next.token();
        let [first, second, third] = lines;
        let low_three = V::splat(simd, 0x0707_0707);
        let bit = V::splat(simd, self.bits[HALF as usize + cell]);
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = simd.level().as_avx512() {
            let second = if HALF == 0 { second << 3 } else { second >> 1 };
            let index = V::gate::<SELECT>(low_three, first >> HALF, second);
            return x86::with_avx512(avx512, &self.bytes, [index, third >> HALF, bit, next]);
        }
        let index = first >> HALF & low_three | (second >> HALF & low_three) << 3;
        let third = third >> HALF & low_three;
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = simd.level().as_avx2() {
            return x86::with_avx2(avx2, &self.bytes, [index, third, next]);
        }
        // Other processors look among 16 bytes at most, so each quarter of the table is tried.
        let quarter_wanted = (index & 0x3030_3030).to_bytes();
        let mut outcomes = V::ByteVector::splat(simd, 0);
        for quarter in 0..4 {
            let found = shuffle(&self.bytes[16 * quarter..][..16], index & 0x0f0f_0f0f);
            let is_wanted = quarter_wanted.simd_eq(V::ByteVector::splat(simd, 16 * quarter as u8));
            outcomes = is_wanted.select(found, outcomes);
        }
        let wanted = shuffle(&BIT_OF_LINE, third);
        let lives = (V::from_bytes(outcomes) & V::from_bytes(wanted)).to_bytes().simd_eq(wanted);
        next | V::from_bytes(lives.select(bit.to_bytes(), V::ByteVector::splat(simd, 0)))
    }
}

/// For each byte of `indices`, which is below 16, that byte of `table`.
#[inline(always)]
fn shuffle<S: Simd, V: Word<S>>(table: &[u8], indices: V) -> V::ByteVector {
    let block = SimdBase::from_slice(indices.token(), table);
    V::ByteVector::block_splat(block).swizzle_dyn_within_blocks(indices.to_bytes())
}

/// These two are 4 and 1.5 times as fast as the portable way. The copies through slices only change
/// the types, and compile to nothing.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, Avx512, kernel, u8x16, u8x32, u8x64, u32x8, u32x16};

    use super::{BIT_OF_LINE, Word};

    kernel!(
        #[inline(always)]
        fn look_up(avx512: Avx512, tables: [__m512i; 2], inputs: [__m512i; 4]) -> __m512i {
            let [index, third, bit, next] = inputs;
            // A shuffle reads only the six low bits of each index.
            let outcomes = _mm512_permutexvar_epi8(index, tables[0]);
            let wanted = _mm512_permutexvar_epi8(third, tables[1]);
            _mm512_mask_add_epi8(next, _mm512_test_epi8_mask(outcomes, wanted), next, bit)
        }
    );

    /// A narrower vector is padded with zeros.
    #[inline(always)]
    fn wide<S: Simd, V: Word<S>>(avx512: Avx512, vector: V) -> __m512i {
        let mut words = [0; 16];
        words[..V::LEN].copy_from_slice(vector.as_slice());
        u32x16::from_slice(avx512, &words).into()
    }

    /// Adds `bit` to each byte of `next` whose `index` and `third` line give life in `table`.
    #[inline(always)]
    pub fn with_avx512<S: Simd, V: Word<S>>(avx512: Avx512, table: &[u8; 64], inputs: [V; 4]) -> V {
        let [index, third, bit, next] = inputs;
        let bit_of_line = u8x64::block_splat(u8x16::from_slice(avx512, &BIT_OF_LINE));
        let tables = [u8x64::from_slice(avx512, table).into(), bit_of_line.into()];
        let inputs =
            [wide(avx512, index), wide(avx512, third), wide(avx512, bit), wide(avx512, next)];
        let result: u32x16<_> = look_up(avx512, tables, inputs).simd_into(avx512);
        V::from_slice(next.token(), &result.as_slice()[..V::LEN])
    }

    kernel!(
        #[inline(always)]
        #[expect(
            clippy::needless_range_loop,
            reason = "counted loops unroll into vector registers"
        )]
        fn look_up_by_quarters(avx2: Avx2, tables: [__m256i; 5], inputs: [__m256i; 3]) -> __m256i {
            let [mut index, third, next] = inputs;
            // A shuffle reads the four low bits of an index, and gives 0 for a negative one. So the
            // differences between the table's quarters are added up as far as the index's own.
            let mut outcomes = _mm256_shuffle_epi8(tables[0], index);
            for quarter in 1..4 {
                index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
                outcomes = _mm256_xor_si256(outcomes, _mm256_shuffle_epi8(tables[quarter], index));
            }
            let wanted = _mm256_shuffle_epi8(tables[4], third);
            let lives = _mm256_cmpeq_epi8(_mm256_and_si256(outcomes, wanted), wanted);
            // The mean with 0 or 255 moves a byte down a bit, and puts the new state on top.
            _mm256_avg_epu8(next, lives)
        }
    );

    /// The first 16 `bytes`, in both halves of a vector.
    #[inline(always)]
    fn twice(avx2: Avx2, bytes: &[u8]) -> u8x32<Avx2> {
        u8x32::block_splat(u8x16::from_slice(avx2, &bytes[..16]))
    }

    /// Shifts into each byte of `next`, from the top, what `table` has for its `index` and `third` line.
    #[inline(always)]
    pub fn with_avx2<S: Simd, V: Word<S>>(avx2: Avx2, table: &[u8; 64], inputs: [V; 3]) -> V {
        let [a, b] = [twice(avx2, table), twice(avx2, &table[16..])];
        let [c, d] = [twice(avx2, &table[32..]), twice(avx2, &table[48..])];
        let tables = [
            a.into(),
            (a ^ b).into(),
            (b ^ c).into(),
            (c ^ d).into(),
            twice(avx2, &BIT_OF_LINE).into(),
        ];
        let raw = |vector: V| u32x8::from_slice(avx2, vector.as_slice()).into();
        let [index, third, next] = inputs;
        let result: u32x8<_> =
            look_up_by_quarters(avx2, tables, [raw(index), raw(third), raw(next)]).simd_into(avx2);
        V::from_slice(next.token(), result.as_slice())
    }
}
