//! The bottom of the recursion: four leaves to their middle, up to 8 generations on.
//!
//! The 32 x 32 cells are four vectors of eight rows. The rows are dealt out like cards, so that the
//! rows next to those of one vector are simply the next vector:
//!
//! ```text
//! vector 0: rows 0 4  8 .. 28        vector 2: rows 2 6 10 .. 30
//! vector 1: rows 1 5  9 .. 29        vector 3: rows 3 7 11 .. 31
//! ```
//!
//! Whatever comes in from beyond the edges is wrong, but it cannot reach the middle in time.

use emberlife_life::tree::{LEAF, MOST_PLANES, Rows};
use emberlife_life::{Method, Rule, Table};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};

use super::lookup::Lookup;
use crate::circuit::{self, Circuit, sum_of_three};
use crate::cpu::Vectors;

pub type Square<S> = [u32x8<S>; 4];

/// One value of the circuit for every cell. A vector that straddles two cache lines is slow to read
/// back.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Wire([[u32; 8]; 4]);

impl Wire {
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S) -> Square<S> {
        let [a, b, c, d] = &self.0;
        [
            u32x8::from_slice(simd, a),
            u32x8::from_slice(simd, b),
            u32x8::from_slice(simd, c),
            u32x8::from_slice(simd, d),
        ]
    }
}

pub enum Kernel {
    /// Life's circuit is compiled in.
    Life(Level),
    Gates(Level, Gates),
    Lookup(Box<Lookup>),
}

#[derive(Clone)]
pub struct Gates {
    circuit: Circuit,
    last_state: u16,
    wires: Vec<Wire>,
}

impl Kernel {
    /// There is none for a long range, which would outrun the square. It may take an eighth as much
    /// again as the world's `budget`.
    pub fn new(rule: &Rule, planes: usize, budget: u64, Vectors(level): Vectors) -> Option<Self> {
        Some(match rule.method() {
            _ if rule.is_life() && planes == 1 => Self::Life(level),
            Method::Circuit(table) => Self::Gates(level, Gates::new(table, rule.states())),
            Method::Lookup(diagram) => {
                Self::Lookup(Lookup::new(diagram.clone(), planes, budget / 8).into())
            }
            Method::Count(_) => return None,
        })
    }

    /// The same kernel for another thread, when there are to be so many `threads` in all.
    pub fn twin(&mut self, threads: usize) -> Self {
        match self {
            Self::Life(level) => Self::Life(*level),
            Self::Gates(level, gates) => Self::Gates(*level, gates.clone()),
            Self::Lookup(lookup) => Self::Lookup(lookup.twin(threads).into()),
        }
    }

    /// About how long a leaf takes, where Life's takes 1.
    pub fn cost(&self) -> u64 {
        match self {
            Self::Life(_) => 1,
            Self::Gates(_, gates) => (gates.wires.len() as u64 / 8).max(1),
            Self::Lookup(_) => 40,
        }
    }

    /// Writes each plane of the result to `middle`. `first` is the generation to start from, or one
    /// as even.
    #[inline]
    pub fn advance(
        &mut self,
        leaves: [&[Rows]; 4],
        first: u64,
        generations: u64,
        middle: &mut [Rows],
    ) {
        match self {
            Self::Life(level) => {
                dispatch!(*level, simd => middle[0] = life(simd, leaves, generations))
            }
            Self::Gates(level, gates) => {
                let generations = first..first + generations;
                dispatch!(*level, simd => gates.advance(simd, leaves, generations, middle))
            }
            Self::Lookup(lookup) => lookup.advance(leaves, generations, middle),
        }
    }
}

impl Gates {
    pub fn new(table: &Table, states: u16) -> Self {
        let circuit = Circuit::of(table).pruned();
        let mut wires = vec![Wire::default(); circuit.wires()];
        wires[circuit::ALWAYS] = Wire([[!0; 8]; 4]);
        Self { circuit, last_state: states - 1, wires }
    }

    /// The cells that the rule's table makes live, from those that are.
    #[inline(always)]
    pub fn by_rule<S: Simd>(&mut self, simd: S, live: Square<S>, generation: u64) -> Square<S> {
        let wires = &mut self.wires[..];
        let rows = with_ends(live);
        for input in 0..9 {
            for part in 0..4 {
                wires[input].0[part] = beside(rows[part + input / 3])[input % 3].to_array();
            }
        }
        for (wire, (op, a, b)) in self.circuit.gates() {
            let a = wires[a].read(simd);
            let b = wires[b].read(simd);
            let [one, two, three, four] =
                [op.of(a[0], b[0]), op.of(a[1], b[1]), op.of(a[2], b[2]), op.of(a[3], b[3])];
            wires[wire] = Wire([one.to_array(), two.to_array(), three.to_array(), four.to_array()]);
        }
        wires[self.circuit.output(generation)].read(simd)
    }

    #[inline(always)]
    fn advance<S: Simd>(
        &mut self,
        simd: S,
        leaves: [&[Rows]; 4],
        generations: std::ops::Range<u64>,
        middle: &mut [Rows],
    ) {
        let zero = u32x8::splat(simd, 0);
        let last_state = self.last_state;
        let mut planes = [[zero; 4]; MOST_PLANES];
        let planes = &mut planes[..leaves[0].len()];
        for (index, plane) in planes.iter_mut().enumerate() {
            *plane = load(simd, leaves, index);
        }
        for generation in generations {
            let mut live = [zero; 4];
            let mut dying = [zero; 4];
            for part in 0..4 {
                for plane in &planes[1..] {
                    dying[part] |= plane[part];
                }
                live[part] = planes[0][part] & !dying[part];
            }
            let by_rule = self.by_rule(simd, live, generation);
            for part in 0..4 {
                let lives = by_rule[part] & !dying[part];
                // Every other cell that is not dead goes up a state, and from the last state to 0.
                let mut carry = (live[part] | dying[part]) & !lives;
                let mut ends = carry;
                for (bit, plane) in planes.iter().enumerate() {
                    ends &= if last_state >> bit & 1 == 1 { plane[part] } else { !plane[part] };
                }
                for plane in planes.iter_mut() {
                    (plane[part], carry) = ((plane[part] ^ carry) & !ends, plane[part] & carry);
                }
                planes[0][part] |= lives;
            }
        }
        for (rows, plane) in middle.iter_mut().zip(planes) {
            *rows = store(*plane);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, [nw, ne, sw, se]: [&[Rows]; 4], plane: usize) -> Square<S> {
    let mut rows = [0; 2 * LEAF];
    for (half, (left, right)) in
        [(&nw[plane], &ne[plane]), (&sw[plane], &se[plane])].into_iter().enumerate()
    {
        for row in 0..LEAF {
            rows[half * LEAF + row] = u32::from(left[row]) | u32::from(right[row]) << LEAF;
        }
    }
    let eight = |first: usize| u32x8::from_slice(simd, &rows[first..first + 8]);
    let (upper_even, upper_odd) = eight(0).deinterleave(eight(8));
    let (lower_even, lower_odd) = eight(16).deinterleave(eight(24));
    let (first, third) = upper_even.deinterleave(lower_even);
    let (second, fourth) = upper_odd.deinterleave(lower_odd);
    [first, second, third, fourth]
}

/// The middle 16 x 16 cells.
#[inline(always)]
fn store<S: Simd>([first, second, third, fourth]: Square<S>) -> Rows {
    let (upper_even, lower_even) = first.interleave(third);
    let (upper_odd, lower_odd) = second.interleave(fourth);
    let halves =
        [upper_even.zip_high(upper_odd).to_array(), lower_even.zip_low(lower_odd).to_array()];
    let mut rows = [0; LEAF];
    for row in 0..LEAF {
        rows[row] = (halves[row / 8][row % 8] >> (LEAF / 2)) as u16;
    }
    rows
}

/// The four vectors, after the rows above the first and before those below the last.
#[inline(always)]
fn with_ends<S: Simd>([first, second, third, fourth]: Square<S>) -> [u32x8<S>; 6] {
    [
        fourth.rotate_elements_right::<1>(),
        first,
        second,
        third,
        fourth,
        first.rotate_elements_left::<1>(),
    ]
}

/// Each cell's western neighbour, itself and its eastern neighbour.
#[inline(always)]
fn beside<S: Simd>(rows: u32x8<S>) -> [u32x8<S>; 3] {
    [rows << 1, rows, rows >> 1]
}

/// The two bits of the live cells among each three side by side. The four vectors come after the
/// rows above the first and before those below the last.
#[inline(always)]
pub fn row_sums<S: Simd>(cells: Square<S>) -> [[u32x8<S>; 2]; 6] {
    let [a, b, c, d] = [
        sum_of_three(beside(cells[0])),
        sum_of_three(beside(cells[1])),
        sum_of_three(beside(cells[2])),
        sum_of_three(beside(cells[3])),
    ];
    let above = [d[0].rotate_elements_right::<1>(), d[1].rotate_elements_right::<1>()];
    let below = [a[0].rotate_elements_left::<1>(), a[1].rotate_elements_left::<1>()];
    [above, a, b, c, d, below]
}

#[inline(always)]
pub fn life_generation<S: Simd>(cells: Square<S>) -> Square<S> {
    let [above, a, b, c, d, below] = row_sums(cells);
    // Life is the same upside down, which lets each pair of rows share four gates.
    [
        circuit::life([above, a, b], cells[0], circuit::Op::of),
        circuit::life([c, b, a], cells[1], circuit::Op::of),
        circuit::life([b, c, d], cells[2], circuit::Op::of),
        circuit::life([below, d, c], cells[3], circuit::Op::of),
    ]
}

#[inline(always)]
fn life<S: Simd>(simd: S, leaves: [&[Rows]; 4], generations: u64) -> Rows {
    let mut cells = load(simd, leaves, 0);
    for _ in 0..generations {
        cells = life_generation(cells);
    }
    store(cells)
}
