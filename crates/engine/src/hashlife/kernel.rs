//! The bottom of the recursion: four leaves to their middle, up to 8 generations on.
//!
//! The leaves make one [`Square`]. What comes in from beyond its edges cannot reach the middle in time.

use std::ops::Range;

use emberlife_life::tree::{LEAF, Rows};
use emberlife_life::{Method, Rule};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};

use super::lookup::Lookup;
use super::motion::{Motion, PERIOD};
use crate::cpu::Vectors;
use crate::logic::square::{self, BATCH, Square, SquarePlane};
use crate::logic::states::{Gates, PlaneStepper};
use crate::logic::word::has_ternary_gates;

pub enum Kernel {
    Gates(Box<GateKernel>),
    Lookup(Box<Lookup>),
}

#[derive(Clone)]
pub struct GateKernel {
    level: Level,
    gates: Gates,
    /// The planes of a leaf. Any beyond those that the rule needs are blank.
    planes: usize,
    alternates: bool,
    one: Planes<1>,
    batch: Planes<BATCH>,
}

/// Room for `N` squares under a rule with more than two states.
#[derive(Clone)]
struct Planes<const N: usize> {
    stepper: PlaneStepper<SquarePlane<N>>,
    /// The planes before and after a generation, which take turns.
    cells: Vec<SquarePlane<N>>,
    next: Vec<SquarePlane<N>>,
}

impl Kernel {
    /// The kernel for a rule, or `None` for a long-range rule, which would outrun the square.
    /// `planes` is how many the forest has. A lookup kernel's caches take up to an eighth of
    /// `budget`.
    pub fn new(rule: &Rule, planes: usize, budget: u64, Vectors(level): Vectors) -> Option<Self> {
        if let Some(gates) = Gates::of(rule) {
            let one = Planes::new(level, rule.planes());
            let batch = Planes::new(level, rule.planes());
            let kernel =
                GateKernel { level, gates, planes, alternates: rule.alternates(), one, batch };
            return Some(Self::Gates(kernel.into()));
        }
        let Method::Lookup(diagram) = rule.method() else { return None };
        Some(Self::Lookup(Lookup::new(diagram.clone(), planes, budget / 8).into()))
    }

    /// The same kernel for another thread, when there are to be so many `threads` in all. They share
    /// the first one's budget for caches.
    pub fn twin(&mut self, threads: usize) -> Self {
        match self {
            Self::Gates(kernel) => Self::Gates(kernel.clone()),
            Self::Lookup(lookup) => Self::Lookup(lookup.twin(threads).into()),
        }
    }

    /// The effort that a leaf counts for, where Life's counts for 1. Limits on studies are set in it,
    /// so it is the same on every machine.
    pub fn cost(&self) -> u64 {
        match self {
            Self::Gates(kernel) if kernel.gates.cost() == 1.0 => 1,
            Self::Gates(_) => 6,
            Self::Lookup(_) => 40,
        }
    }

    /// Advances squares by up to 8 `generations`, and writes the leaf in the middle of each to
    /// `middles`. A square is four `leaves` in reading order, and a leaf is its planes in turn. Only the
    /// parity of a generation matters, for rules that alternate.
    #[inline]
    pub fn advance(&mut self, leaves: &[Rows], generations: Range<u64>, middles: &mut [Rows]) {
        match self {
            Self::Gates(kernel) => {
                dispatch!(kernel.level, simd => kernel.advance(simd, leaves, generations, middles))
            }
            Self::Lookup(lookup) => {
                lookup.advance(leaves, generations.end - generations.start, middles)
            }
        }
    }

    /// Streams are followed only under a rule of two states that is the same in every generation.
    pub fn can_find_motion(&self) -> bool {
        matches!(self, Self::Gates(kernel) if kernel.gates.has_two_states() && !kernel.alternates)
    }

    /// How the cells of four leaves move.
    pub fn motion(&self, leaves: &[Rows; 4]) -> Motion {
        let Self::Gates(kernel) = self else { unreachable!("it cannot find motion") };
        dispatch!(kernel.level, simd => {
            let before = load(simd, leaves, 1);
            let [after] = square::advance(&kernel.gates.logic, 0..PERIOD as u64, [before]);
            Motion::of(&in_order(before), &in_order(after))
        })
    }
}

impl GateKernel {
    #[inline(always)]
    fn advance<S: Simd>(
        &mut self,
        simd: S,
        mut leaves: &[Rows],
        generations: Range<u64>,
        mut middles: &mut [Rows],
    ) {
        let Self { gates, planes, one, batch, .. } = self;
        if *planes > one.cells.len() {
            middles.fill([0; LEAF]);
        }
        while !middles.is_empty() {
            let is_batch = has_ternary_gates::<S>() && middles.len() > *planes;
            let length = if is_batch { middles.len().min(BATCH * *planes) } else { *planes };
            let (now, later) = middles.split_at_mut(length);
            if is_batch {
                batch.advance(simd, gates, *planes, leaves, generations.clone(), now);
            } else {
                one.advance(simd, gates, *planes, leaves, generations.clone(), now);
            }
            leaves = &leaves[4 * length..];
            middles = later;
        }
    }
}

impl<const N: usize> Planes<N> {
    fn new(level: Level, planes: usize) -> Self {
        let blank = vec![SquarePlane::BLANK; planes];
        Self {
            stepper: PlaneStepper::new(level, SquarePlane::BLANK),
            cells: blank.clone(),
            next: blank,
        }
    }

    /// Does the work of [`Kernel::advance`] for at most `N` middles, each of so many `planes`.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "counted loops unroll into vector registers")]
    fn advance<S: Simd>(
        &mut self,
        simd: S,
        gates: &Gates,
        planes: usize,
        leaves: &[Rows],
        generations: Range<u64>,
        middles: &mut [Rows],
    ) {
        // The last square fills any places that are left over.
        let last = middles.len() - planes;
        let square_at = |index: usize| &leaves[4 * (index * planes).min(last)..];
        if gates.has_two_states() {
            // A single plane never leaves the processor's registers.
            let mut cells = [[u32x8::splat(simd, 0); 4]; N];
            for index in 0..N {
                cells[index] = load(simd, square_at(index), planes);
            }
            cells = square::advance(&gates.logic, generations, cells);
            for index in 0..N {
                middles[(index * planes).min(last)] = middle(cells[index]);
            }
            return;
        }
        for (plane, cells) in self.cells.iter_mut().enumerate() {
            for index in 0..N {
                cells.set(index, load(simd, &square_at(index)[plane..], planes));
            }
        }
        self.stepper.begin(gates, &self.cells);
        for generation in generations {
            self.stepper.step(gates, generation, &self.cells, &mut self.next);
            std::mem::swap(&mut self.cells, &mut self.next);
        }
        for (plane, cells) in self.cells.iter().enumerate() {
            for index in 0..N {
                middles[(index * planes).min(last) + plane] = middle(cells.get(simd, index));
            }
        }
    }
}

/// Joins one plane of four 16 x 16 leaves into 32 rows of 32 bits, with the west in the low bits. The
/// leaves lie `planes` apart. Vector k of the result has rows k, k + 4, .. k + 28.
#[inline(always)]
fn load<S: Simd>(simd: S, leaves: &[Rows], planes: usize) -> Square<u32x8<S>> {
    let mut rows = [0; 2 * LEAF];
    for half in 0..2 {
        let left = &leaves[2 * half * planes];
        let right = &leaves[(2 * half + 1) * planes];
        for row in 0..LEAF {
            rows[half * LEAF + row] = u32::from(left[row]) | u32::from(right[row]) << LEAF;
        }
    }
    let eight = |first: usize| u32x8::from_slice(simd, &rows[first..first + 8]);
    // The first split parts even rows from odd ones. The second parts rows 0, 4, 8 .. from rows 2,
    // 6, 10 .., and rows 1, 5, 9 .. from rows 3, 7, 11 and so on.
    let (upper_even, upper_odd) = eight(0).deinterleave(eight(8));
    let (lower_even, lower_odd) = eight(16).deinterleave(eight(24));
    let (first, third) = upper_even.deinterleave(lower_even);
    let (second, fourth) = upper_odd.deinterleave(lower_odd);
    [first, second, third, fourth]
}

/// A square's rows from the top. Vector k has rows k, k + 4, .. k + 28, so two rounds of interleaving
/// put them in order.
#[inline(always)]
fn in_order<S: Simd>([first, second, third, fourth]: Square<u32x8<S>>) -> [u32; 32] {
    let (upper_even, lower_even) = first.interleave(third);
    let (upper_odd, lower_odd) = second.interleave(fourth);
    let (a, b) = upper_even.interleave(upper_odd);
    let (c, d) = lower_even.interleave(lower_odd);
    bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()])
}

/// The middle 16 x 16 cells of a square, which are its rows and columns 8 to 23.
#[inline(always)]
fn middle<S: Simd>(square: Square<u32x8<S>>) -> Rows {
    let all = in_order(square);
    let mut rows = [0; LEAF];
    for row in 0..LEAF {
        rows[row] = (all[LEAF / 2 + row] >> (LEAF / 2)) as u16;
    }
    rows
}
