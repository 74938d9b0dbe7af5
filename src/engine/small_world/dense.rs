//! A small world on a small bounded grid: one array of bits a plane, with a border that is filled
//! from the grid's edges before each generation.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use crate::engine::circuit::{self, Circuit, Op};
use crate::life::{Cell, Point, Rect, RuleSpec, Shape};

/// Words that go through the circuit together. Their wires should stay in the first-level cache.
const RUN: usize = 32;
type Run = [u64; RUN];

/// Aligned, so that no vector straddles two cache lines.
#[derive(Clone)]
#[repr(align(64))]
struct Wire(Run);

struct Layout {
    /// The grid with its border.
    frame: Rect,
    words_a_row: usize,
    /// The grid's cells, in words that fill whole runs.
    inside: Vec<u64>,
    /// Each bit of the border that shows a cell of the grid, and that cell's bit.
    border: Vec<(usize, usize)>,
    last_state: u16,
}

impl Layout {
    fn bit(&self, cell: Point) -> usize {
        (cell.y - self.frame.min.y) as usize * self.words_a_row * 64
            + (cell.x - self.frame.min.x) as usize
    }

    fn new(spec: &RuleSpec) -> Self {
        let grid = spec.grid.rect();
        let frame = spec.grid.rect().grown(1);
        let words_a_row = (frame.width() as usize).div_ceil(64);
        let inside = vec![0; (words_a_row * frame.height() as usize).next_multiple_of(RUN)];
        let mut layout = Self {
            frame,
            words_a_row,
            inside,
            border: Vec::new(),
            last_state: spec.rule.states() - 1,
        };
        for cell in frame.points() {
            let bit = layout.bit(cell);
            if grid.contains(cell) {
                layout.inside[bit / 64] |= 1 << (bit % 64);
            } else if let Some(source) = spec.grid.source(cell) {
                layout.border.push((bit, layout.bit(source)));
            }
        }
        layout
    }
}

#[derive(Clone)]
pub struct Dense {
    layout: Arc<Layout>,
    planes: Vec<Vec<u64>>,
}

#[inline(always)]
fn run_of(word: impl Fn(usize) -> u64) -> Run {
    let mut run = [0; RUN];
    for (index, slot) in run.iter_mut().enumerate() {
        *slot = word(index);
    }
    run
}

impl Dense {
    pub fn new(cells: &[Cell], spec: &RuleSpec) -> Self {
        let layout = Arc::new(Layout::new(spec));
        let mut planes = vec![vec![0; layout.inside.len()]; spec.rule.planes()];
        for cell in cells {
            let bit = layout.bit(cell.at());
            for (index, plane) in planes.iter_mut().enumerate() {
                plane[bit / 64] |= u64::from(cell.state >> index & 1) << (bit % 64);
            }
        }
        Self { layout, planes }
    }

    pub fn planes(&self) -> &[Vec<u64>] {
        &self.planes
    }

    fn occupied(&self) -> impl Iterator<Item = u64> {
        (0..self.layout.inside.len())
            .map(|word| self.planes.iter().fold(0, |any, plane| any | plane[word]))
    }

    pub fn population(&self) -> u64 {
        self.occupied().map(|word| u64::from(word.count_ones())).sum()
    }

    pub fn shape(&self) -> Shape {
        let Layout { frame, words_a_row, .. } = *self.layout;
        let mut cells = Vec::new();
        for (word, mut rest) in self.occupied().enumerate() {
            while rest != 0 {
                let bit = rest.trailing_zeros() as usize;
                let state = self
                    .planes
                    .iter()
                    .rev()
                    .fold(0, |state, plane| state << 1 | (plane[word] >> bit & 1) as u8);
                cells.push(Cell::new(
                    frame.min.offset(
                        (word % words_a_row * 64 + bit) as i64,
                        (word / words_a_row) as i64,
                    ),
                    state,
                ));
                rest &= rest - 1;
            }
        }
        cells.into_iter().collect()
    }

    pub fn advance(&mut self, circuit: &Circuit, generations: std::ops::Range<u64>) {
        let mut wires = vec![Wire([0; RUN]); circuit.wires()];
        wires[circuit::ALWAYS].0 = [!0; RUN];
        let mut live = vec![0; self.layout.inside.len() + 2 * (self.layout.words_a_row + 1)];
        for generation in generations {
            dispatch!(Level::new(), _simd => self.step(circuit, generation, &mut live, &mut wires));
        }
    }

    /// `live` has a margin of a row and a word at each end, so that every word has neighbours.
    #[inline(always)]
    fn step(&mut self, circuit: &Circuit, generation: u64, live: &mut [u64], wires: &mut [Wire]) {
        let Layout { words_a_row, ref inside, ref border, last_state, .. } = *self.layout;
        let cells = &mut live[words_a_row + 1..][..inside.len()];
        cells.copy_from_slice(&self.planes[0]);
        for plane in &self.planes[1..] {
            cells.iter_mut().zip(plane).for_each(|(live, dying)| *live &= !dying);
        }
        for &(to, from) in border {
            cells[to / 64] |= (cells[from / 64] >> (from % 64) & 1) << (to % 64);
        }
        for start in (0..inside.len()).step_by(RUN) {
            for row in 0..3 {
                let words = &live[start + row * words_a_row..][..RUN + 2];
                wires[3 * row].0 = run_of(|i| words[i + 1] << 1 | words[i] >> 63);
                wires[3 * row + 1].0 = run_of(|i| words[i + 1]);
                wires[3 * row + 2].0 = run_of(|i| words[i + 1] >> 1 | words[i + 2] << 63);
            }
            for (wire, (op, a, b)) in circuit.gates() {
                let a = &wires[a].0;
                let b = &wires[b].0;
                wires[wire].0 = match op {
                    Op::And => run_of(|i| a[i] & b[i]),
                    Op::Or => run_of(|i| a[i] | b[i]),
                    Op::Xor => run_of(|i| a[i] ^ b[i]),
                    Op::AndNot => run_of(|i| a[i] & !b[i]),
                };
            }
            let by_rule = &wires[circuit.output(generation)].0;
            let inside = &inside[start..][..RUN];
            let lives = run_of(|i| by_rule[i] & inside[i]);
            if let [only] = &mut self.planes[..] {
                only[start..][..RUN].copy_from_slice(&lives);
                continue;
            }
            for (i, lives) in lives.into_iter().enumerate() {
                fade(&mut self.planes, start + i, lives, last_state);
            }
        }
    }
}

/// Under a Generations rule a cell that is neither dead nor staying live counts up, then dies.
#[inline(always)]
fn fade(planes: &mut [Vec<u64>], word: usize, by_rule: u64, last_state: u16) {
    let dying = planes[1..].iter().fold(0, |any, plane| any | plane[word]);
    let lives = by_rule & !dying;
    let mut carry = (planes[0][word] | dying) & !lives;
    let is_last = |(bit, plane): (usize, &Vec<u64>)| {
        if last_state >> bit & 1 == 1 { plane[word] } else { !plane[word] }
    };
    let ends = planes.iter().enumerate().map(is_last).fold(carry, |all, plane| all & plane);
    for plane in planes.iter_mut() {
        (plane[word], carry) = ((plane[word] ^ carry) & !ends, plane[word] & carry);
    }
    planes[0][word] |= lives;
}
