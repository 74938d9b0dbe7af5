//! The bottom of the recursion: four leaves to their middle, up to 8 generations on.
//!
//! The leaves make one [`Square`]. What comes in from beyond its edges cannot reach the middle in time.

use std::ops::Range;

use emberlife_life::tree::{LEAF, Rows};
use emberlife_life::{Method, Rule};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};

use super::lookup::Lookup;
use crate::cpu::Vectors;
use crate::logic::square::{self, BATCH, Square, SquarePlane};
use crate::logic::states::{Gates, Plane, PlaneStepper};
use crate::logic::word::has_ternary_gates;

pub enum Kernel {
    Gates(Box<GateKernel>),
    Lookup(Box<Lookup>),
}

#[derive(Clone)]
pub struct GateKernel {
    level: Level,
    gates: Gates,
    /// The planes that the rule needs. A forest may have more, which are blank.
    planes: usize,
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

/// The planes of four leaves: north-west, north-east, south-west and south-east.
pub type FourLeaves<'a> = [&'a [Rows]; 4];

impl Kernel {
    /// The kernel for a rule, or `None` for a long-range rule, which would outrun the square.
    /// `planes` is how many the forest has. A lookup kernel's caches take up to an eighth of
    /// `budget`.
    pub fn new(rule: &Rule, planes: usize, budget: u64, Vectors(level): Vectors) -> Option<Self> {
        if let Some(gates) = Gates::of(rule) {
            let planes = rule.planes();
            let kernel = GateKernel { level, gates, planes, one: Planes::new(level, planes), batch: Planes::new(level, planes) };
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

    /// Advances each of `squares` by up to 8 `generations`, and writes the planes of their middles one
    /// after another to `middles`. Only the parity of a generation matters, for rules that alternate.
    #[inline]
    pub fn advance(&mut self, squares: &[FourLeaves], generations: Range<u64>, middles: &mut [Rows]) {
        match self {
            Self::Gates(kernel) => dispatch!(kernel.level, simd => kernel.advance(simd, squares, generations, middles)),
            Self::Lookup(lookup) => {
                for (leaves, middle) in squares.iter().zip(middles.chunks_mut(squares[0][0].len())) {
                    lookup.advance(*leaves, generations.end - generations.start, middle);
                }
            }
        }
    }
}

impl GateKernel {
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, mut squares: &[FourLeaves], generations: Range<u64>, mut middles: &mut [Rows]) {
        let planes = squares[0][0].len();
        if planes > self.planes {
            middles.fill([0; LEAF]);
        }
        while !squares.is_empty() {
            let count = if has_ternary_gates::<S>() { squares.len().min(BATCH) } else { 1 };
            if count == 1 {
                self.one.advance(simd, &self.gates, &squares[..1], generations.clone(), middles);
            } else {
                self.batch.advance(simd, &self.gates, &squares[..count], generations.clone(), middles);
            }
            squares = &squares[count..];
            middles = &mut middles[count * planes..];
        }
    }
}

impl<const N: usize> Planes<N> {
    fn new(level: Level, planes: usize) -> Self {
        let blank = vec![SquarePlane::BLANK; planes];
        Self { stepper: PlaneStepper::new(level), cells: blank.clone(), next: blank }
    }

    /// Does the work of [`Kernel::advance`] for at most `N` squares.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, gates: &Gates, squares: &[FourLeaves], generations: Range<u64>, middles: &mut [Rows]) {
        let planes = squares[0][0].len();
        if gates.has_two_states() {
            // A single plane never leaves the processor's registers.
            let mut cells = [[u32x8::splat(simd, 0); 4]; N];
            for index in 0..N {
                cells[index] = load(simd, squares[index.min(squares.len() - 1)], 0);
            }
            cells = square::advance(&gates.logic, generations, cells);
            for index in 0..N {
                if index < squares.len() {
                    middles[index * planes] = store(cells[index]);
                }
            }
            return;
        }
        for (plane, cells) in self.cells.iter_mut().enumerate() {
            for index in 0..N {
                cells.set(index, load(simd, squares[index.min(squares.len() - 1)], plane));
            }
        }
        self.stepper.begin(gates, &self.cells);
        for generation in generations {
            self.stepper.step(gates, generation, &self.cells, &mut self.next);
            std::mem::swap(&mut self.cells, &mut self.next);
        }
        for (plane, cells) in self.cells.iter().enumerate() {
            for index in 0..squares.len() {
                middles[index * planes + plane] = store(cells.get(simd, index));
            }
        }
    }
}

/// Joins one plane of four 16 x 16 leaves into 32 rows of 32 bits, with the west in the low bits.
/// Vector k of the result has rows k, k + 4, .. k + 28.
#[inline(always)]
fn load<S: Simd>(simd: S, [nw, ne, sw, se]: [&[Rows]; 4], plane: usize) -> Square<u32x8<S>> {
    let mut rows = [0; 2 * LEAF];
    for (half, (left, right)) in
        [(&nw[plane], &ne[plane]), (&sw[plane], &se[plane])].into_iter().enumerate()
    {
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

/// The middle 16 x 16 cells of a square, which are its rows and columns 8 to 23. Vector k of the
/// square has rows k, k + 4, .. k + 28, so two rounds of interleaving put the rows in order.
#[inline(always)]
fn store<S: Simd>([first, second, third, fourth]: Square<u32x8<S>>) -> Rows {
    let (upper_even, lower_even) = first.interleave(third);
    let (upper_odd, lower_odd) = second.interleave(fourth);
    // These are rows 8 to 15, and rows 16 to 23.
    let halves =
        [upper_even.zip_high(upper_odd).to_array(), lower_even.zip_low(lower_odd).to_array()];
    let mut rows = [0; LEAF];
    for row in 0..LEAF {
        rows[row] = (halves[row / 8][row % 8] >> (LEAF / 2)) as u16;
    }
    rows
}
