//! Rules that only count a cell's neighbours.
//!
//! The 3 x 3 cells are three *lines*, which may be rows or columns. Each line is added up once, and
//! its sum serves the lines on both sides of it too.

use fearless_simd::Simd;

use super::circuit::{Op, life_from_sums};
use super::word::{PARITY, Word, has_ternary_gates};

/// The live cells among three, as ones and twos.
pub type Sum<V> = [V; 2];

/// A gate overwrites one of its inputs, and copying that first costs as much as the gate. So the twos
/// are found from the ones: where `b` and `c` differ, there are two live cells if the sum is even.
#[inline(always)]
pub fn sum_of_three<S: Simd, V: Word<S>>([a, b, c]: [V; 3]) -> Sum<V> {
    if !has_ternary_gates::<S>() {
        let first_two = a ^ c;
        return [first_two ^ b, a & c | first_two & b];
    }
    let ones = V::gate::<PARITY>(a, b, c);
    [ones, V::gate::<0xd4>(c, b, ones)]
}

/// The next generation of Life for `cells`. `sums` are those of the line before theirs, of their own
/// and of the line after.
///
/// Without ternary gates, two lines side by side share some of their work if the second is given
/// its sums in reverse, which Life allows as it is the same in a mirror.
#[inline(always)]
pub fn life<S: Simd, V: Word<S>>(sums: [Sum<V>; 3], cells: V, parity: Parity) -> V {
    let [before, own, after] = sums;
    if !has_ternary_gates::<S>() {
        let sums = if parity == Parity::Odd { [after, own, before] } else { sums };
        return life_from_sums(sums, cells, Op::of);
    }
    // These two add up the ones of the line after and the two neighbours in the cell's own line.
    let ones = V::gate::<PARITY>(after[0], own[0], cells);
    let twos = V::gate::<0x8e>(ones, after[0], own[1]);
    // These four were found by a search, in binary-banter/fast-game-of-life. No one of them has a
    // meaning, and the tests try all 512 neighbourhoods.
    let first = V::gate::<0x3e>(before[0], ones, cells);
    let second = V::gate::<0x5b>(first, cells, twos);
    let third = V::gate::<0x91>(second, before[1], after[1]);
    V::gate::<0x58>(third, first, second)
}

/// Whether a line's number is even or odd.
#[derive(Clone, Copy, PartialEq)]
pub enum Parity {
    Even,
    Odd,
}

/// The live cells among nine. There are `odd + 2 * (twos + more_twos) + 4 * fours` of them.
#[derive(Clone, Copy)]
pub struct Count<V> {
    odd: V,
    twos: V,
    more_twos: V,
    fours: V,
}

impl<V> Count<V> {
    #[inline(always)]
    pub fn of<S: Simd>([before, own, after]: [Sum<V>; 3]) -> Self
    where
        V: Word<S>,
    {
        let [odd, twos] = sum_of_three([before[0], own[0], after[0]]);
        let [more_twos, fours] = sum_of_three([before[1], own[1], after[1]]);
        Self { odd, twos, more_twos, fours }
    }
}

/// A rule that goes by the total of nine cells.
///
/// The totals are taken in five pairs: 0 and 1, 2 and 3, and so on. Within a pair the outcome depends
/// on two bits, whether the total is odd and whether the cell is live. Each pair has the table of
/// that gate, which is 0 for most.
#[derive(Clone, Copy)]
pub struct Totals([u8; 5]);

/// For each pair of totals, the gate that tells it from a count's `twos`, `more_twos` and `fours`.
const PAIR_TABLES: [i32; 5] = [0x01, 0x14, 0x42, 0x28, 0x80];

impl Totals {
    pub fn new(birth: &[u32], survival: &[u32]) -> Self {
        let mut tables = [0; 5];
        let mut allow =
            |total: u32, own: u32| tables[total as usize / 2] |= 1 << (total % 2 * 2 + own);
        birth.iter().for_each(|&neighbours| allow(neighbours, 0));
        survival.iter().for_each(|&neighbours| allow(neighbours + 1, 1));
        Self(tables)
    }

    /// The next generation of some vectors of cells. There are several, so that choosing each gate
    /// costs little beside running it.
    #[inline(always)]
    pub fn apply<S: Simd, V: Word<S>, const N: usize>(
        self,
        counts: &[Count<V>; N],
        cells: &[V; N],
    ) -> [V; N] {
        let mut next = [V::splat(cells[0].token(), 0); N];
        add_pair::<{ PAIR_TABLES[0] }, S, V, N>(self.0[0], counts, cells, &mut next);
        add_pair::<{ PAIR_TABLES[1] }, S, V, N>(self.0[1], counts, cells, &mut next);
        add_pair::<{ PAIR_TABLES[2] }, S, V, N>(self.0[2], counts, cells, &mut next);
        add_pair::<{ PAIR_TABLES[3] }, S, V, N>(self.0[3], counts, cells, &mut next);
        add_pair::<{ PAIR_TABLES[4] }, S, V, N>(self.0[4], counts, cells, &mut next);
        next
    }
}

/// Gives the cells whose totals are in one pair the outcome that `table` has for them.
///
/// `PAIR` is the gate that picks out the counts in the pair, such as 2 and 3. Bit `2 * odd + live`
/// of `table` says whether such a cell lives next, and those that do are set in `next`. The macro
/// makes a loop for each table, because a gate needs its table as a constant. Table 0 sets nothing.
#[inline(always)]
fn add_pair<const PAIR: i32, S: Simd, V: Word<S>, const N: usize>(
    table: u8,
    counts: &[Count<V>; N],
    cells: &[V; N],
    next: &mut [V; N],
) {
    macro_rules! choose_gate {
        ($($table:literal)*) => {
            match table {
                $($table => for index in 0..N {
                    let Count { odd, twos, more_twos, fours } = counts[index];
                    let is_in_pair = V::gate::<PAIR>(twos, more_twos, fours);
                    // The upper half of a gate's table is for where its first input is set.
                    next[index] |= V::gate::<{ $table << 4 }>(is_in_pair, odd, cells[index]);
                })*
                _ => {}
            }
        };
    }
    choose_gate!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}
