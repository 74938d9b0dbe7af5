//! A small world on the plane: leaves of 16 x 16 cells, advanced by HashLife's kernel but with
//! nothing remembered.
//!
//! The kernel turns four leaves into their middle, so the world takes turns on two layers that lie
//! half a leaf apart. A leaf is computed only if one of its four differs from what it was two steps
//! ago, so ash costs nothing.

use emberlife_life::tree::{LEAF, MOST_PLANES, Rows};
use emberlife_life::{Cell, Point, Rect, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hashlife::Kernel;

/// The most generations that the kernel makes at once.
const STRIDE: u64 = LEAF as u64 / 2;
const SIDE: i64 = LEAF as i64;
const BLANK: [Rows; MOST_PLANES] = [[0; LEAF]; MOST_PLANES];
/// The leaves that another is made from, counted from the first of them.
const QUARTERS: [(i64, i64); 4] = [(0, 0), (1, 0), (0, 1), (1, 1)];

/// A leaf's column and row in its layer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LeafPos(i64, i64);

#[derive(Clone)]
struct Layer {
    planes: usize,
    /// Where each leaf that is not empty starts in `rows`.
    starts: FxHashMap<LeafPos, usize>,
    rows: Vec<Rows>,
    free: Vec<usize>,
    population: u64,
}

fn population(leaf: &[Rows]) -> u64 {
    let occupied =
        leaf.iter().fold([0; LEAF], |any, plane| std::array::from_fn(|row| any[row] | plane[row]));
    bytemuck::cast::<Rows, [u64; 4]>(occupied).map(|word| u64::from(word.count_ones())).iter().sum()
}

impl Layer {
    fn leaf(&self, pos: LeafPos) -> &[Rows] {
        self.starts
            .get(&pos)
            .map_or(&BLANK[..self.planes], |&start| &self.rows[start..][..self.planes])
    }

    fn leaf_mut(&mut self, pos: LeafPos) -> &mut [Rows] {
        let start = *self.starts.entry(pos).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.rows.extend_from_slice(&BLANK[..self.planes]);
                self.rows.len() - self.planes
            })
        });
        &mut self.rows[start..][..self.planes]
    }

    /// Returns whether the leaf was different.
    fn put(&mut self, pos: LeafPos, leaf: &[Rows]) -> bool {
        let old = self.leaf(pos);
        if old == leaf {
            return false;
        }
        let before = population(old);
        let after = population(leaf);
        self.population = self.population + after - before;
        self.leaf_mut(pos).copy_from_slice(leaf);
        if after == 0 {
            self.free.extend(self.starts.remove(&pos));
        }
        true
    }
}

/// Adds the cells of the leaf at `pos` in layer `side` to a list.
fn list_cells(leaf: &[Rows], pos: LeafPos, side: usize, cells: &mut Vec<Cell>) {
    let shift = side as i64 * SIDE / 2;
    let corner = Point::new(pos.0 * SIDE + shift, pos.1 * SIDE + shift);
    for row in 0..LEAF {
        let mut rest = leaf.iter().fold(0, |any, plane| any | plane[row]);
        while rest != 0 {
            let column = rest.trailing_zeros();
            let state = leaf
                .iter()
                .rev()
                .fold(0, |state, plane| state << 1 | (plane[row] >> column & 1) as u8);
            cells.push(Cell::new(corner.offset(column.into(), row as i64), state));
            rest &= rest - 1;
        }
    }
}

/// The cells that a world has used, as marks in both layers of leaves.
#[derive(Default)]
pub struct Envelope {
    layers: [FxHashMap<LeafPos, Rows>; 2],
    /// How many [`Self::points`] there are.
    pub count: usize,
}

impl Envelope {
    /// The marked cells. One that is marked in both layers comes twice.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        let mut cells = Vec::new();
        for (side, layer) in self.layers.iter().enumerate() {
            for (&pos, &marks) in layer {
                list_cells(&[marks], pos, side, &mut cells);
            }
        }
        cells.into_iter().map(Cell::at)
    }
}

#[derive(Clone)]
pub struct Sparse {
    layers: [Layer; 2],
    /// The layer that holds the present. Layer 1 lies half a leaf right and down.
    side: usize,
    /// The leaves that the last step changed in its layer.
    changed: Vec<LeafPos>,
    /// The length of the last step, and how many in a row have had it. Leaves can sleep only after
    /// two.
    stride: u64,
    streak: u64,
}

impl Sparse {
    pub fn new(cells: &[Cell], planes: usize) -> Self {
        let empty = Layer {
            planes,
            starts: FxHashMap::default(),
            rows: Vec::new(),
            free: Vec::new(),
            population: 0,
        };
        let mut first = Layer { population: cells.len() as u64, ..empty.clone() };
        for &Cell { x, y, state } in cells {
            let leaf = first.leaf_mut(LeafPos(x.div_euclid(SIDE), y.div_euclid(SIDE)));
            for (bit, plane) in leaf.iter_mut().enumerate() {
                plane[y.rem_euclid(SIDE) as usize] |=
                    u16::from(state >> bit & 1) << x.rem_euclid(SIDE);
            }
        }
        Self { layers: [first, empty], side: 0, changed: Vec::new(), stride: 0, streak: 0 }
    }

    pub fn population(&self) -> u64 {
        self.layers[self.side].population
    }

    /// Whether the last two steps brought every cell back.
    pub fn is_asleep(&self) -> bool {
        self.streak >= 2 && self.changed.is_empty()
    }

    pub fn shape(&self) -> Shape {
        let layer = &self.layers[self.side];
        let mut cells = Vec::with_capacity(layer.population as usize);
        for &pos in layer.starts.keys() {
            list_cells(layer.leaf(pos), pos, self.side, &mut cells);
        }
        cells.into_iter().collect()
    }

    /// The cells of the leaves that may reach into `rect`, in no order.
    pub fn cells_near(&self, rect: Rect) -> Vec<Cell> {
        let layer = &self.layers[self.side];
        // In layer 1 a leaf's cells lie up to a leaf and a half beyond the corner that is tested.
        let corners = rect.grown(2 * SIDE);
        let mut cells = Vec::new();
        for &pos in layer
            .starts
            .keys()
            .filter(|pos| corners.contains(Point::new(pos.0 * SIDE, pos.1 * SIDE)))
        {
            list_cells(layer.leaf(pos), pos, self.side, &mut cells);
        }
        cells
    }

    /// Marks the cells of the leaves that the last step changed. The others are as they were two
    /// steps ago.
    pub fn mark_changes(&self, envelope: &mut Envelope) {
        for &pos in &self.changed {
            let marks = envelope.layers[self.side].entry(pos).or_default();
            for plane in self.layers[self.side].leaf(pos) {
                for (marks, cells) in marks.iter_mut().zip(plane) {
                    envelope.count += (cells & !*marks).count_ones() as usize;
                    *marks |= cells;
                }
            }
        }
    }

    /// `due` is scratch space. Returns how many leaves it computed.
    pub fn advance(
        &mut self,
        kernel: &mut Kernel,
        due: &mut FxHashSet<LeafPos>,
        first: u64,
        generations: u64,
    ) -> u64 {
        let mut done = 0;
        let mut computed = 0;
        while done < generations {
            let stride = STRIDE.min(generations - done);
            computed += self.step(kernel, due, first + done, stride);
            done += stride;
        }
        computed
    }

    fn step(
        &mut self,
        kernel: &mut Kernel,
        due: &mut FxHashSet<LeafPos>,
        generation: u64,
        stride: u64,
    ) -> u64 {
        if std::mem::replace(&mut self.stride, stride) != stride {
            self.streak = 0;
        }
        let [even, odd] = &mut self.layers;
        // Leaf x of layer 1 is the middle of leaves x and x + 1 of layer 0, and leaf x of layer 0
        // is the middle of leaves x - 1 and x of layer 1. `back` is that difference.
        let (from, to, back) = if self.side == 0 { (&*even, odd, 0) } else { (&*odd, even, 1) };
        // Until two steps have had this length, `changed` does not say which leaves may sleep.
        // Every leaf of `to` is computed too, so that stale ones are emptied.
        if self.streak < 2 {
            self.changed.clear();
            self.changed.extend(from.starts.keys());
            due.extend(to.starts.keys());
        }
        for LeafPos(x, y) in self.changed.drain(..) {
            due.extend(QUARTERS.map(|(dx, dy)| LeafPos(x + back - dx, y + back - dy)));
        }
        let computed = due.len() as u64;
        let mut middle = BLANK;
        let middle = &mut middle[..from.planes];
        for pos @ LeafPos(x, y) in due.drain() {
            let quarters =
                QUARTERS.map(|(dx, dy)| from.leaf(LeafPos(x - back + dx, y - back + dy)));
            kernel.advance(quarters, generation, stride, middle);
            if to.put(pos, middle) {
                self.changed.push(pos);
            }
        }
        self.side = 1 - self.side;
        self.streak += 1;
        computed
    }
}
