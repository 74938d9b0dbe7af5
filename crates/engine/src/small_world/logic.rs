//! One generation of 32 x 32 cells under a two-state rule, in the quickest form that the rule has.

use emberlife_life::{Neighbourhood, Rule};
use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use crate::circuit::sum_of_three;
use crate::hashlife::{Gates, Square, life_generation, row_sums};

pub trait Generation {
    /// What comes in from beyond the square's edges is wrong.
    fn next<S: Simd>(&mut self, simd: S, cells: Square<S>) -> Square<S>;
}

pub enum Logic {
    Life(Life),
    HighLife(HighLife),
    Totals(Box<Totals>),
    Gates(Gates),
}

/// Compiles `$work` once for each kind of [`Logic`], with `$logic` standing for that kind.
macro_rules! with_logic {
    ($logic:ident => $work:expr) => {
        match $logic {
            Logic::Life($logic) => $work,
            Logic::HighLife($logic) => $work,
            Logic::Totals(boxed) => {
                let $logic = &mut **boxed;
                $work
            }
            Logic::Gates($logic) => $work,
        }
    };
}
pub(super) use with_logic;

impl Logic {
    pub fn of(rule: &Rule) -> Option<Self> {
        let table = rule.table().filter(|table| rule.states() == 2 && !table.get(0))?;
        let Some([birth, survival]) = table.counts(Neighbourhood::Moore) else {
            return Some(Self::Gates(Gates::new(&table, 2)));
        };
        Some(match (&birth[..], &survival[..]) {
            ([3], [2, 3]) => Self::Life(Life),
            ([3, 6], [2, 3]) => Self::HighLife(HighLife),
            _ => Self::Totals(Totals::new(&birth, &survival).into()),
        })
    }
}

pub struct Life;

impl Generation for Life {
    #[inline(always)]
    fn next<S: Simd>(&mut self, _: S, cells: Square<S>) -> Square<S> {
        life_generation(cells)
    }
}

impl Generation for Gates {
    #[inline(always)]
    fn next<S: Simd>(&mut self, simd: S, cells: Square<S>) -> Square<S> {
        self.by_rule(simd, cells, 0)
    }
}

/// The four bits of the number of live cells among nine, from the sums of their three rows.
#[inline(always)]
fn total<S: Simd>([above, own, below]: [[u32x8<S>; 2]; 3]) -> [u32x8<S>; 4] {
    let [ones, carry] = sum_of_three([above[0], own[0], below[0]]);
    let [twos, fours] = sum_of_three([above[1], own[1], below[1]]);
    let second_carry = twos & carry;
    [ones, twos ^ carry, fours ^ second_carry, fours & second_carry]
}

/// After Life this is the rule that is searched most, so it is compiled in too.
pub struct HighLife;

impl Generation for HighLife {
    #[inline(always)]
    fn next<S: Simd>(&mut self, _: S, mut cells: Square<S>) -> Square<S> {
        let sums = row_sums(cells);
        for (part, own) in cells.iter_mut().enumerate() {
            let [ones, twos, fours, _] = total([sums[part], sums[part + 1], sums[part + 2]]);
            // A total of 3 gives life. So does 4 for a live cell, and 6 for a dead one.
            *own = (ones ^ fours) & (twos ^ (fours & *own));
        }
        cells
    }
}

/// Any rule in which only the number of neighbours matters.
pub struct Totals {
    /// For each total of nine cells, whether a dead cell is born, and whether a live one does
    /// otherwise. Each is a whole vector of that bit.
    outcomes: [[[u32; 8]; 2]; 10],
}

impl Totals {
    fn new(birth: &[u32], survival: &[u32]) -> Self {
        let outcome = |total: usize| {
            let is_born = birth.contains(&(total as u32));
            let survives = survival.iter().any(|&count| count as usize + 1 == total);
            [is_born, is_born != survives].map(|bit| [if bit { !0 } else { 0 }; 8])
        };
        Self { outcomes: std::array::from_fn(outcome) }
    }

    /// The next cells, if each has the total `even` or the next.
    #[inline(always)]
    fn of_pair<S: Simd>(&self, simd: S, even: usize, ones: u32x8<S>, own: u32x8<S>) -> u32x8<S> {
        let [born, otherwise] = &self.outcomes[even];
        let if_even = u32x8::from_slice(simd, born) ^ own & u32x8::from_slice(simd, otherwise);
        let [born, otherwise] = &self.outcomes[even + 1];
        let if_odd = u32x8::from_slice(simd, born) ^ own & u32x8::from_slice(simd, otherwise);
        choose(ones, if_even, if_odd)
    }
}

#[inline(always)]
fn choose<S: Simd>(bit: u32x8<S>, if_clear: u32x8<S>, if_set: u32x8<S>) -> u32x8<S> {
    if_clear ^ bit & (if_clear ^ if_set)
}

impl Generation for Totals {
    #[inline(always)]
    fn next<S: Simd>(&mut self, simd: S, mut cells: Square<S>) -> Square<S> {
        let sums = row_sums(cells);
        for (part, own) in cells.iter_mut().enumerate() {
            let [ones, twos, fours, eights] = total([sums[part], sums[part + 1], sums[part + 2]]);
            let mut pairs = [*own; 5];
            for (index, pair) in pairs.iter_mut().enumerate() {
                *pair = self.of_pair(simd, 2 * index, ones, *own);
            }
            let below_four = choose(twos, pairs[0], pairs[1]);
            let below_eight = choose(fours, below_four, choose(twos, pairs[2], pairs[3]));
            *own = choose(eights, below_eight, pairs[4]);
        }
        cells
    }
}
