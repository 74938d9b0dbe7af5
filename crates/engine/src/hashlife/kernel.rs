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
use crate::logic::square::{self, Square, SquarePlane};
use crate::logic::states::{Gates, Plane, PlaneStepper};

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
    stepper: PlaneStepper<SquarePlane>,
    /// The planes before and after a generation, which take turns.
    cells: Vec<SquarePlane>,
    next: Vec<SquarePlane>,
}

impl Kernel {
    /// The kernel for a rule, or `None` for a long-range rule, which would outrun the square.
    /// `planes` is how many the forest has. A lookup kernel's caches take up to an eighth of
    /// `budget`.
    pub fn new(rule: &Rule, planes: usize, budget: u64, Vectors(level): Vectors) -> Option<Self> {
        if let Some(gates) = Gates::of(rule) {
            let blank = vec![SquarePlane::BLANK; rule.planes()];
            let stepper = PlaneStepper::new(level);
            let kernel = GateKernel {
                level,
                gates,
                planes: rule.planes(),
                stepper,
                cells: blank.clone(),
                next: blank,
            };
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
        /// The limits on studies under rules other than Life assume leaves of at least this cost.
        const LEAST_BEYOND_LIFE: u64 = 6;
        match self {
            Self::Gates(kernel) if kernel.gates.cost() == 1.0 => 1,
            Self::Gates(kernel) => LEAST_BEYOND_LIFE.max(kernel.gates.cost() as u64),
            Self::Lookup(_) => 40,
        }
    }

    /// Advances four leaves (north-west, north-east, south-west, south-east) by up to 8
    /// `generations`, and writes each plane of their middle to `middle`. `first` is the starting
    /// generation. Only its parity matters, for rules that alternate.
    #[inline]
    pub fn advance(
        &mut self,
        leaves: [&[Rows]; 4],
        first: u64,
        generations: u64,
        middle: &mut [Rows],
    ) {
        match self {
            Self::Gates(kernel) => {
                let generations = first..first + generations;
                if kernel.gates.has_two_states() {
                    dispatch!(kernel.level, simd => kernel.advance_one_plane(simd, leaves, generations, middle));
                } else {
                    dispatch!(kernel.level, simd => kernel.advance_planes(simd, leaves, generations, middle));
                }
                middle[kernel.planes..].fill([0; LEAF]);
            }
            Self::Lookup(lookup) => lookup.advance(leaves, generations, middle),
        }
    }
}

impl GateKernel {
    /// A single plane never leaves the processor's registers.
    #[inline(always)]
    fn advance_one_plane<S: Simd>(
        &mut self,
        simd: S,
        leaves: [&[Rows]; 4],
        generations: Range<u64>,
        middle: &mut [Rows],
    ) {
        let cells = load(simd, leaves, 0);
        let registers = &mut self.stepper.registers;
        middle[0] = store(square::advance(&self.gates.logic, registers, generations, cells));
    }

    /// Advances four leaves under a rule with more than two states, and writes each plane of their
    /// middle to `middle`.
    #[inline(always)]
    fn advance_planes<S: Simd>(
        &mut self,
        simd: S,
        leaves: [&[Rows]; 4],
        generations: Range<u64>,
        middle: &mut [Rows],
    ) {
        for (index, plane) in self.cells.iter_mut().enumerate() {
            *plane = SquarePlane::of(load(simd, leaves, index));
        }
        self.stepper.begin(&self.gates, &self.cells);
        for generation in generations {
            self.stepper.step(&self.gates, generation, &self.cells, &mut self.next);
            std::mem::swap(&mut self.cells, &mut self.next);
        }
        for (rows, plane) in middle.iter_mut().zip(&self.cells) {
            *rows = store(plane.square(simd));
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
