//! Gates of three inputs on a vector of any width.
//!
//! A gate is named by its *table*: for inputs `a`, `b` and `c`, its output is bit `4a + 2b + c` of
//! that. AVX-512 has one instruction for any table. The compiler seldom finds the best use of it by
//! itself, so it is asked for by name. Other processors get two to five plain operations.

use fearless_simd::prelude::*;

pub const PARITY: i32 = 0x96;

/// A vector of 32-bit words.
pub trait Word<S: Simd>: SimdInt<S, Element = u32> {
    #[inline(always)]
    fn gate<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = a.token().level().as_avx512() {
            return avx512::gate::<TABLE, S, Self>(avx512, a, b, c);
        }
        by_plain_operations::<TABLE, S, Self>(a, b, c)
    }
}

impl<S: Simd, V: SimdInt<S, Element = u32>> Word<S> for V {}

/// Whether a gate is one instruction here.
#[inline(always)]
pub fn has_ternary_gates<S: Simd>() -> bool {
    // Only AVX-512 has vectors of sixteen words.
    S::u32s::LEN == 16
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::{
        __m256i, __m512i, _mm256_ternarylogic_epi32, _mm512_ternarylogic_epi32,
    };

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx512, kernel, u32x8, u32x16};

    kernel!(
        #[inline(always)]
        fn wide<const TABLE: i32>(avx512: Avx512, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
            _mm512_ternarylogic_epi32::<TABLE>(a, b, c)
        }
    );

    kernel!(
        #[inline(always)]
        fn narrow<const TABLE: i32>(avx512: Avx512, a: __m256i, b: __m256i, c: __m256i) -> __m256i {
            _mm256_ternarylogic_epi32::<TABLE>(a, b, c)
        }
    );

    /// The copies through slices only change the types, and compile to nothing.
    #[inline(always)]
    pub fn gate<const TABLE: i32, S: Simd, V: super::Word<S>>(
        avx512: Avx512,
        a: V,
        b: V,
        c: V,
    ) -> V {
        if V::LEN == 16 {
            let raw = |vector: V| u32x16::from_slice(avx512, vector.as_slice()).into();
            let result: u32x16<_> = wide::<TABLE>(avx512, raw(a), raw(b), raw(c)).simd_into(avx512);
            V::from_slice(a.token(), result.as_slice())
        } else {
            let raw = |vector: V| u32x8::from_slice(avx512, vector.as_slice()).into();
            let result: u32x8<_> =
                narrow::<TABLE>(avx512, raw(a), raw(b), raw(c)).simd_into(avx512);
            V::from_slice(a.token(), result.as_slice())
        }
    }
}

/// A table split on one input: the tables of the other two where that is clear, and where it is set.
struct Split {
    /// 0 for `a`, 1 for `b` and 2 for `c`.
    input: usize,
    if_clear: i32,
    if_set: i32,
}

impl Split {
    /// Splits an eight-bit `table` on input 0, 1 or 2 into two four-bit tables. For example,
    /// `a & b & c` (0x80) split on `a` gives 0 where `a` is clear, and `b & c` (0b1000) where it is
    /// set.
    const fn on(table: i32, input: usize) -> Self {
        // These are the rows of the table in which the input is clear, in order.
        let rows = [[0, 1, 2, 3], [0, 1, 4, 5], [0, 2, 4, 6]][input];
        let weight = 4 >> input;
        let mut split = Self { input, if_clear: 0, if_set: 0 };
        let mut index = 0;
        while index < 4 {
            split.if_clear |= (table >> rows[index] & 1) << index;
            split.if_set |= (table >> (rows[index] + weight) & 1) << index;
            index += 1;
        }
        split
    }

    /// A split whose halves one operation joins: an AND if a half is always 0, an OR if the set
    /// half is always 1 (table 15), or an XOR if the halves are opposites. Failing that, it splits
    /// on `a`.
    const fn cheapest(table: i32) -> Self {
        let mut input = 2;
        loop {
            let split = Self::on(table, input);
            let has_constant_half = split.if_clear == 0 || split.if_set == 0 || split.if_set == 15;
            if has_constant_half || split.if_clear ^ split.if_set == 15 || input == 0 {
                return split;
            }
            input -= 1;
        }
    }
}

/// A gate of two inputs, whose output is bit `2a + b` of `table`.
#[inline(always)]
fn two_input_gate<S: Simd, V: Word<S>>(table: i32, a: V, b: V) -> V {
    // A gate that gives 1 for two 0s is made as the inverse of one that gives 0, which leaves
    // eight.
    let is_inverted = table & 1 == 1;
    let output = match if is_inverted { table ^ 15 } else { table } {
        0b0000 => V::splat(a.token(), 0),
        0b0010 => b & !a,
        0b0100 => a & !b,
        0b0110 => a ^ b,
        0b1000 => a & b,
        0b1010 => b,
        0b1100 => a,
        _ => a | b,
    };
    if is_inverted { !output } else { output }
}

/// The gate `TABLE` without a three-input instruction. One input, the `chooser`, selects between
/// two gates of the other inputs: `if_clear` where it is 0, and `if_set` where it is 1. A table of
/// 0 is always 0, and one of 15 is always 1.
#[inline(always)]
fn by_plain_operations<const TABLE: i32, S: Simd, V: Word<S>>(a: V, b: V, c: V) -> V {
    let Split { input, if_clear, if_set } = const { Split::cheapest(TABLE) };
    let (chooser, first, second) = [(a, b, c), (b, a, c), (c, a, b)][input];
    if if_set == 0 {
        two_input_gate(if_clear, first, second) & !chooser
    } else if if_set == 15 {
        two_input_gate(if_clear, first, second) | chooser
    } else {
        // The output is that of `if_clear`, flipped where the chooser is set and the two gates
        // differ.
        let difference = two_input_gate(if_clear ^ if_set, first, second);
        two_input_gate(if_clear, first, second) ^ chooser & difference
    }
}
