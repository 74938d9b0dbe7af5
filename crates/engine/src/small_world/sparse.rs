//! A small world on the plane: leaves of 16 x 16 cells, advanced by HashLife's kernel but with
//! nothing remembered.
//!
//! The kernel turns four leaves into their middle, so the world takes turns on two layers that lie
//! half a leaf apart. A leaf is computed only if one of its four differs from what it was two steps
//! ago, so ash costs nothing.

use emberlife_life::tree::{LEAF, Rows};
use emberlife_life::{Cell, Point, Rect, Shape};
use rustc_hash::FxHashMap;

use super::arena::bits;
use super::sites::{LeafPos, Sites};
use crate::hashlife::Kernel;

/// The most generations that the kernel makes at once.
const STRIDE: u64 = LEAF as u64 / 2;
/// The leaves that are handed to the kernel together.
const LEAVES_AT_ONCE: usize = 16;
const SIDE: i64 = LEAF as i64;
/// Empty sites are swept away once there are so many times the sites that the last sweep left, and
/// some more.
const SWEEP_FACTOR: usize = 4;
const SPARE_SITES: usize = 64;

fn population(leaf: &[Rows]) -> u16 {
    let mut occupied = [0; 4];
    for &plane in leaf {
        for (any, word) in occupied.iter_mut().zip(bytemuck::cast::<Rows, [u64; 4]>(plane)) {
            *any |= word;
        }
    }
    occupied.iter().map(|word| word.count_ones() as u16).sum()
}

/// The first cell of the leaf at `pos` in layer 0 or 1.
fn corner_of(pos: LeafPos, layer: usize) -> Point {
    let shift = layer as i64 * SIDE / 2;
    Point::new(pos.0 * SIDE + shift, pos.1 * SIDE + shift)
}

/// Adds the cells of one row of a leaf to a list.
#[inline(always)]
fn list_row(leaf: &[Rows], corner: Point, row: usize, cells: &mut Vec<Cell>) {
    let occupied = leaf.iter().fold(0, |any, plane| any | plane[row]);
    for column in bits(occupied.into()) {
        // Plane n holds bit n of each cell's state, so the highest is shifted in first.
        let state =
            leaf.iter().rev().fold(0, |state, plane| state << 1 | (plane[row] >> column & 1) as u8);
        cells.push(Cell::new(corner.offset(column as i64, row as i64), state));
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
        self.layers.iter().enumerate().flat_map(|(layer, leaves)| {
            leaves.iter().flat_map(move |(&pos, marks)| {
                let corner = corner_of(pos, layer);
                let in_row = move |row: usize| {
                    bits(marks[row].into())
                        .map(move |column| corner.offset(column as i64, row as i64))
                };
                (0..LEAF).flat_map(in_row)
            })
        })
    }
}

/// The kernel, and the lists that a step fills afresh.
pub struct Scratch {
    pub kernel: Kernel,
    /// The sites that the step computes.
    awake: Vec<u32>,
    /// The planes that go into the kernel, and those that come out.
    leaves: Vec<Rows>,
    middles: Vec<Rows>,
}

impl Scratch {
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, awake: Vec::new(), leaves: Vec::new(), middles: Vec::new() }
    }
}

#[derive(Clone)]
pub struct Sparse {
    sites: Sites,
    /// The number of sites at which they are next swept.
    sweep_at: usize,
    /// The layer that holds the present. Layer 1 lies half a leaf right and down.
    present: usize,
    populations: [u64; 2],
    /// The sites whose leaves the last step changed.
    changed: Vec<u32>,
    /// The generations in the last step.
    stride: u64,
    /// How many steps in a row have had that length. Leaves can sleep only after two.
    equal_steps: u64,
}

impl Sparse {
    pub fn new(cells: &[Cell], planes: usize) -> Self {
        let mut sites = Sites::new(planes);
        for &Cell { x, y, state } in cells {
            let site = sites.at(LeafPos(x.div_euclid(SIDE), y.div_euclid(SIDE)));
            sites.list[site as usize].populations[0] += 1;
            for (bit, plane) in sites.leaf_mut(site, 0).iter_mut().enumerate() {
                plane[y.rem_euclid(SIDE) as usize] |=
                    u16::from(state >> bit & 1) << x.rem_euclid(SIDE);
            }
        }
        Self {
            sweep_at: 2 * SWEEP_FACTOR * sites.list.len() + SPARE_SITES,
            sites,
            present: 0,
            populations: [cells.len() as u64, 0],
            changed: Vec::new(),
            stride: 0,
            equal_steps: 0,
        }
    }

    pub fn population(&self) -> u64 {
        self.populations[self.present]
    }

    /// Whether the last two steps brought every cell back.
    pub fn is_asleep(&self) -> bool {
        self.equal_steps >= 2 && self.changed.is_empty()
    }

    fn position(&self, site: u32) -> LeafPos {
        self.sites.list[site as usize].pos
    }

    pub fn shape(&self) -> Shape {
        // The leaves are gone through one row of cells at a time, so that the cells need no sorting.
        let mut sites = Vec::from_iter(self.sites.occupied(self.present));
        sites.sort_unstable_by_key(|&site| (self.position(site).1, self.position(site).0));
        let mut cells = Vec::with_capacity(self.population() as usize);
        for side_by_side in
            sites.chunk_by(|&one, &other| self.position(one).1 == self.position(other).1)
        {
            for row in 0..LEAF {
                for &site in side_by_side {
                    let corner = corner_of(self.position(site), self.present);
                    list_row(self.sites.leaf(site, self.present), corner, row, &mut cells);
                }
            }
        }
        cells.into_iter().collect()
    }

    /// The cells of the leaves that may reach into `rect`, in no order.
    pub fn cells_near(&self, rect: Rect) -> Vec<Cell> {
        let corners = rect.grown(SIDE);
        let mut cells = Vec::new();
        for site in self.sites.occupied(self.present) {
            let corner = corner_of(self.position(site), self.present);
            if corners.contains(corner) {
                for row in 0..LEAF {
                    list_row(self.sites.leaf(site, self.present), corner, row, &mut cells);
                }
            }
        }
        cells
    }

    /// Marks the cells of the leaves that the last step changed. The others are as they were two
    /// steps ago.
    pub fn mark_changes(&self, envelope: &mut Envelope) {
        for &site in &self.changed {
            let marks = envelope.layers[self.present].entry(self.position(site)).or_default();
            let before = population(&[*marks]);
            for plane in self.sites.leaf(site, self.present) {
                for (marks, cells) in marks.iter_mut().zip(plane) {
                    *marks |= cells;
                }
            }
            envelope.count += usize::from(population(&[*marks]) - before);
        }
    }

    /// Advances by so many `generations` from generation `first`, and returns how many leaves it
    /// computed.
    pub fn advance(&mut self, scratch: &mut Scratch, first: u64, generations: u64) -> u64 {
        let mut done = 0;
        let mut computed = 0;
        while done < generations {
            let stride = STRIDE.min(generations - done);
            computed += self.step(scratch, (first + done) % 2, stride);
            done += stride;
        }
        computed
    }

    /// Advances by `stride` generations into the other layer, and returns how many leaves it
    /// computed. `parity` is that of the present generation.
    fn step(&mut self, scratch: &mut Scratch, parity: u64, stride: u64) -> u64 {
        if stride != self.stride {
            self.stride = stride;
            self.equal_steps = 0;
        }
        if self.sites.list.len() > self.sweep_at {
            self.sites.sweep(&mut self.changed);
            self.sweep_at = SWEEP_FACTOR * self.sites.list.len() + SPARE_SITES;
        }
        self.list_awake(&mut scratch.awake);

        let source = self.present;
        let target = 1 - source;
        let planes = self.sites.planes;
        let Scratch { kernel, awake, leaves, middles } = scratch;
        for batch in awake.chunks(LEAVES_AT_ONCE) {
            leaves.clear();
            for &site in batch {
                for other in self.sites.list[site as usize].overlaps[target] {
                    leaves.extend(self.sites.leaf(other, source).iter().copied());
                }
            }
            middles.resize(batch.len() * planes, [0; LEAF]);
            kernel.advance(leaves, parity..parity + stride, middles);
            for (index, &site) in batch.iter().enumerate() {
                self.put(site, target, &middles[index * planes..][..planes]);
            }
        }
        self.present = target;
        self.equal_steps += 1;
        awake.len() as u64
    }

    /// Replaces the leaf of an awake site, and lists that if it has changed.
    #[inline(always)]
    fn put(&mut self, site: u32, layer: usize, leaf: &[Rows]) {
        self.sites.list[site as usize].is_awake = false;
        let mut differences = 0;
        for (old, new) in self.sites.leaf_mut(site, layer).iter_mut().zip(leaf) {
            for row in 0..LEAF {
                differences |= old[row] ^ new[row];
            }
            *old = *new;
        }
        if differences != 0 {
            let after = population(leaf);
            let before =
                std::mem::replace(&mut self.sites.list[site as usize].populations[layer], after);
            self.populations[layer] =
                self.populations[layer] + u64::from(after) - u64::from(before);
            self.changed.push(site);
        }
    }

    /// Lists the sites that the next step must compute. That uses up the list of changed ones.
    fn list_awake(&mut self, awake: &mut Vec<u32>) {
        let Self { sites, changed, present, .. } = self;
        awake.clear();
        // Until two steps have had the same length, `changed` does not say which leaves may sleep,
        // so all count as changed. The other layer's are computed too, so that stale ones are
        // emptied.
        if self.equal_steps < 2 {
            changed.clear();
            changed.extend(sites.occupied(*present));
            awake.extend(sites.occupied(1 - *present));
            for &site in &*awake {
                sites.list[site as usize].is_awake = true;
            }
        }
        for site in changed.drain(..) {
            for corner in 0..4 {
                let other = sites.overlapping(site, *present, corner);
                if !std::mem::replace(&mut sites.list[other as usize].is_awake, true) {
                    awake.push(other);
                }
            }
        }
    }
}
