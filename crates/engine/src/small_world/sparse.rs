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

    /// The planes of the leaf at `pos`, which is made blank if the layer has none there.
    fn leaf_mut(&mut self, pos: LeafPos) -> &mut [Rows] {
        // A new leaf takes the room of a freed one, or else new room at the end of `rows`.
        let start = *self.starts.entry(pos).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.rows.extend_from_slice(&BLANK[..self.planes]);
                self.rows.len() - self.planes
            })
        });
        &mut self.rows[start..][..self.planes]
    }

    /// Replaces the leaf at `pos`, and returns whether that changed it. An empty leaf gives up its
    /// room.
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
            let freed_start = self.starts.remove(&pos);
            self.free.extend(freed_start);
        }
        true
    }
}

/// Adds the cells of the leaf at `pos` in layer 0 or 1 to a list.
fn list_cells(leaf: &[Rows], pos: LeafPos, layer: usize, cells: &mut Vec<Cell>) {
    let shift = layer as i64 * SIDE / 2;
    let corner = Point::new(pos.0 * SIDE + shift, pos.1 * SIDE + shift);
    for row in 0..LEAF {
        let mut unlisted = leaf.iter().fold(0, |any, plane| any | plane[row]);
        while unlisted != 0 {
            let column = unlisted.trailing_zeros();
            // Plane n holds bit n of each cell's state, so the highest is shifted in first.
            let state = leaf
                .iter()
                .rev()
                .fold(0, |state, plane| state << 1 | (plane[row] >> column & 1) as u8);
            cells.push(Cell::new(corner.offset(column.into(), row as i64), state));
            // This clears the lowest bit that is set.
            unlisted &= unlisted - 1;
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
        for (index, layer) in self.layers.iter().enumerate() {
            for (&pos, &marks) in layer {
                list_cells(&[marks], pos, index, &mut cells);
            }
        }
        cells.into_iter().map(Cell::at)
    }
}

#[derive(Clone)]
pub struct Sparse {
    layers: [Layer; 2],
    /// The layer that holds the present. Layer 1 lies half a leaf right and down.
    present: usize,
    /// The leaves that the last step changed in its layer.
    changed: Vec<LeafPos>,
    /// The generations in the last step.
    stride: u64,
    /// How many steps in a row have had that length. Leaves can sleep only after two.
    equal_steps: u64,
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
        Self { layers: [first, empty], present: 0, changed: Vec::new(), stride: 0, equal_steps: 0 }
    }

    pub fn population(&self) -> u64 {
        self.layers[self.present].population
    }

    /// Whether the last two steps brought every cell back.
    pub fn is_asleep(&self) -> bool {
        self.equal_steps >= 2 && self.changed.is_empty()
    }

    pub fn shape(&self) -> Shape {
        let layer = &self.layers[self.present];
        let mut cells = Vec::with_capacity(layer.population as usize);
        for &pos in layer.starts.keys() {
            list_cells(layer.leaf(pos), pos, self.present, &mut cells);
        }
        cells.into_iter().collect()
    }

    /// The cells of the leaves that may reach into `rect`, in no order.
    pub fn cells_near(&self, rect: Rect) -> Vec<Cell> {
        let layer = &self.layers[self.present];
        // In layer 1 a leaf's cells lie up to a leaf and a half beyond the corner that is tested.
        let corners = rect.grown(2 * SIDE);
        let mut cells = Vec::new();
        for &pos in layer
            .starts
            .keys()
            .filter(|pos| corners.contains(Point::new(pos.0 * SIDE, pos.1 * SIDE)))
        {
            list_cells(layer.leaf(pos), pos, self.present, &mut cells);
        }
        cells
    }

    /// Marks the cells of the leaves that the last step changed. The others are as they were two
    /// steps ago.
    pub fn mark_changes(&self, envelope: &mut Envelope) {
        for &pos in &self.changed {
            let marks = envelope.layers[self.present].entry(pos).or_default();
            for plane in self.layers[self.present].leaf(pos) {
                for (marks, cells) in marks.iter_mut().zip(plane) {
                    envelope.count += (cells & !*marks).count_ones() as usize;
                    *marks |= cells;
                }
            }
        }
    }

    /// Advances by so many `generations` from generation `first`, and returns how many leaves it
    /// computed. `awake` is an empty set, which is lent so that its memory is used again.
    pub fn advance(
        &mut self,
        kernel: &mut Kernel,
        awake: &mut FxHashSet<LeafPos>,
        first: u64,
        generations: u64,
    ) -> u64 {
        let mut done = 0;
        let mut computed = 0;
        while done < generations {
            let stride = STRIDE.min(generations - done);
            computed += self.step(kernel, awake, first + done, stride);
            done += stride;
        }
        computed
    }

    /// Advances by `stride` generations into the other layer, and returns how many leaves it
    /// computed. `awake` is scratch space, which is empty before and after.
    fn step(
        &mut self,
        kernel: &mut Kernel,
        awake: &mut FxHashSet<LeafPos>,
        generation: u64,
        stride: u64,
    ) -> u64 {
        if stride != self.stride {
            self.stride = stride;
            self.equal_steps = 0;
        }
        self.list_awake(awake);
        let computed = awake.len() as u64;

        let offset = self.source_offset();
        let [first, second] = &mut self.layers;
        let (source, target) =
            if self.present == 0 { (&*first, second) } else { (&*second, first) };
        let mut middle = BLANK;
        let middle = &mut middle[..source.planes];
        for pos @ LeafPos(x, y) in awake.drain() {
            let quarters =
                QUARTERS.map(|(dx, dy)| source.leaf(LeafPos(x + offset + dx, y + offset + dy)));
            kernel.advance(quarters, generation, stride, middle);
            let has_changed = target.put(pos, middle);
            if has_changed {
                self.changed.push(pos);
            }
        }
        self.present = 1 - self.present;
        self.equal_steps += 1;
        computed
    }

    /// Adds to `awake` the leaves of the other layer that the next step must compute. That uses up
    /// the list of changed leaves.
    fn list_awake(&mut self, awake: &mut FxHashSet<LeafPos>) {
        // Until two steps have had the same length, `changed` does not say which leaves may sleep,
        // so all count as changed. The other layer's are computed too, so that stale ones are
        // emptied.
        if self.equal_steps < 2 {
            self.changed.clear();
            self.changed.extend(self.layers[self.present].starts.keys());
            awake.extend(self.layers[1 - self.present].starts.keys());
        }
        // A changed leaf wakes the four that it overlaps.
        let offset = self.source_offset();
        for LeafPos(x, y) in self.changed.drain(..) {
            awake.extend(QUARTERS.map(|(dx, dy)| LeafPos(x - offset - dx, y - offset - dy)));
        }
    }

    /// Leaf x of the other layer is the middle of leaves x + offset and x + offset + 1 of the
    /// present one, and likewise for y.
    ///
    /// ```text
    /// layer 0   |   0   |   1   |   2   |
    /// layer 1       |   0   |   1   |
    /// ```
    fn source_offset(&self) -> i64 {
        if self.present == 0 { 0 } else { -1 }
    }
}
