//! A fixed square of the plane in which one soup after another is run, as fast as can be.
//!
//! The arena is 64 x 64 tiles of 24 x 24 cells. A *window* of 32 x 32 cells, which is a tile and a
//! strip of three of its neighbours, is advanced by 4 generations in vector registers, and leaves
//! its middle. So the world takes turns on two layers that lie 4 cells apart. A tile is computed
//! only if its window differs from what it was 8 generations ago, so ash costs nothing.
//!
//! A tile's place gives its address, so nothing is hashed or allocated while a soup runs.
//!
//! A *strip* is a column of tiles. Its rows are dealt out to four *parts*, so that row y is *lane*
//! y / 4 of part y % 4. A tile is *due* if the next step into its layer must compute it.

use std::ops::Range;

use emberlife_life::{Point, Rect, Rule};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};

use crate::cpu::Vectors;
use crate::logic::Logic;
use crate::logic::square::{self, BATCH, Square};
use crate::logic::word::has_ternary_gates;

/// The generations that [`Arena::advance`] makes: one step to each layer.
pub const STRIDE: u64 = 2 * STEP as u64;
const STEP: usize = 4;
const TILES: usize = 64;
const TILE: usize = 24;
/// The cells along a side.
pub const SIDE: usize = TILES * TILE;
/// A square's rows are dealt out to four vectors, so a tile takes six lanes of each.
const LANES: usize = TILE / 4;
/// Tiles this near the edge would wake tiles beyond it.
const EDGES: u64 = 0b111 | 0b111 << (TILES - 3);
const TILE_COLUMNS: u32 = (1 << TILE) - 1;
/// The lanes of a window that hold its middle rows.
const MIDDLE_LANES: [u32; 8] = [0, !0, !0, !0, !0, !0, !0, 0];
/// The place of the plane's origin, which is the middle of a tile.
const ORIGIN: i64 = (SIDE / 2 + TILE / 2) as i64;

/// A column of tiles. Row `y` is at `[y % 4][y / 4]`, and the lanes beyond the last are padding.
type Strip = [[u32; TILES * LANES + 8]; 4];

/// A tile's row times 64, plus its column.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ArenaPos(u16);

impl ArenaPos {
    fn new(column: usize, row: usize) -> Self {
        Self((row * TILES + column) as u16)
    }

    fn column(self) -> usize {
        usize::from(self.0) % TILES
    }

    fn row(self) -> usize {
        usize::from(self.0) / TILES % TILES
    }

    fn corner(self) -> Point {
        Point::new((self.column() * TILE) as i64 - ORIGIN, (self.row() * TILE) as i64 - ORIGIN)
    }
}

/// The tiles of a layer that must be computed in its next step.
struct Due {
    places: [ArenaPos; TILES * TILES + 1],
    count: usize,
    is_listed: [bool; TILES * TILES],
}

impl Due {
    /// Adds a tile if `is_wanted`. That is hard to foresee, so there is no branch.
    #[inline(always)]
    fn add_if(&mut self, place: ArenaPos, is_wanted: bool) {
        let is_listed = &mut self.is_listed[usize::from(place.0) % (TILES * TILES)];
        self.places[self.count] = place;
        self.count += usize::from(is_wanted & !*is_listed);
        *is_listed |= is_wanted;
    }

    fn list(&self) -> &[ArenaPos] {
        &self.places[..self.count]
    }
}

struct Layer {
    strips: [Strip; TILES + 1],
    due: Due,
}

impl Layer {
    fn new() -> Box<Self> {
        let places = [ArenaPos(0); TILES * TILES + 1];
        let due = Due { places, count: 0, is_listed: [false; TILES * TILES] };
        Box::new(Self { strips: [[[0; TILES * LANES + 8]; 4]; TILES + 1], due })
    }

    /// Loads from this layer the 32 x 32 cells whose middle becomes the other layer's tile at
    /// `place`. `IS_FIRST` says that this is layer 0.
    ///
    /// In layer 0 the window is the tile at `place`, with 8 more columns on the right and 8 more
    /// rows below. In layer 1 the extra columns and rows are on the left and above.
    #[inline(always)]
    fn window<S: Simd, const IS_FIRST: bool>(&self, simd: S, place: ArenaPos) -> Square<u32x8<S>> {
        // A lane stands for four rows, so 8 rows up is 2 lanes back.
        let (column, lane) = match IS_FIRST {
            true => (place.column(), place.row() * LANES),
            false => ((place.column() + TILES - 1) % TILES, (place.row() * LANES).max(2) - 2),
        };
        let mut window = [u32x8::splat(simd, 0); 4];
        for (part, rows) in window.iter_mut().enumerate() {
            let left = u32x8::from_slice(simd, &self.strips[column][part][lane..][..8]);
            let right = u32x8::from_slice(simd, &self.strips[column + 1][part][lane..][..8]);
            // A row is 24 cells of the left tile and 8 of the right, or in layer 1 it is 8 and 24.
            *rows = if IS_FIRST { left | right << 24 } else { left >> 16 | right << 8 };
        }
        window
    }

    /// The rows of the tile at `place`, in the first six lanes.
    #[inline(always)]
    fn tile<S: Simd>(&self, simd: S, place: ArenaPos) -> Square<u32x8<S>> {
        let own_lanes = u32x8::from_slice(simd, &[!0, !0, !0, !0, !0, !0, 0, 0]);
        let mut tile = [own_lanes; 4];
        for (rows, part) in tile.iter_mut().zip(&self.strips[place.column()]) {
            *rows &= u32x8::from_slice(simd, &part[place.row() * LANES..][..8]);
        }
        tile
    }
}

/// A bit for each lane that is not 0.
#[inline(always)]
fn lanes_in_use<S: Simd>(rows: u32x8<S>) -> u64 {
    !rows.simd_eq(0).to_bitmask() & 0xff
}

/// Sets of the arena's columns and rows of tiles, as bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Lines {
    columns: u64,
    rows: u64,
}

impl Lines {
    #[inline(always)]
    fn add_if(&mut self, place: ArenaPos, is_wanted: bool) {
        self.columns |= u64::from(is_wanted) << place.column();
        self.rows |= u64::from(is_wanted) << place.row();
    }
}

/// The cells of a window that has nothing near its edges. Bit `x` of `rows[y]` is a cell.
pub struct Island {
    pub corner: Point,
    pub rows: [u32; 32],
}

pub struct Arena {
    level: Level,
    logic: Logic,
    /// Layer 0 holds the present. Layer 1 lies 4 cells right and down.
    layers: [Box<Layer>; 2],
    /// For each row of tiles, the columns that have been computed in either layer.
    used: [u64; TILES],
    /// The lines in which layer 0 has had cells, since they were last counted.
    occupied: Lines,
}

impl Arena {
    /// There is none for a rule with more than two states, a long range or B0.
    pub fn new(rule: &Rule, Vectors(level): Vectors) -> Option<Self> {
        // Entry 0 of the table is the all-dead neighbourhood, which gives birth under B0.
        let table = rule.table().filter(|table| rule.states() == 2 && !table.get(0))?;
        Some(Self {
            level,
            logic: Logic::of(&table),
            layers: [Layer::new(), Layer::new()],
            used: [0; TILES],
            occupied: Lines::default(),
        })
    }

    /// The cells that [`Self::flip`] may be given.
    pub fn room() -> Rect {
        Rect::centred(1, 1).grown(ORIGIN - 5 * TILE as i64)
    }

    fn used_places(&self) -> impl Iterator<Item = ArenaPos> + use<> {
        let used = self.used;
        let rows = (0..TILES).fold(0, |rows, row| rows | u64::from(used[row] != 0) << row);
        bits(rows)
            .flat_map(move |row| bits(used[row]).map(move |column| ArenaPos::new(column, row)))
    }

    /// Empties the arena for the next soup. Only the tiles that have been used are wiped.
    pub fn clear(&mut self) {
        for place in self.used_places() {
            for layer in &mut self.layers {
                for part in &mut layer.strips[place.column()] {
                    part[place.row() * LANES..][..LANES].fill(0);
                }
            }
        }
        for Layer { due, .. } in self.layers.iter_mut().map(Box::as_mut) {
            for place in &due.places[..due.count] {
                due.is_listed[usize::from(place.0)] = false;
            }
            due.count = 0;
        }
        self.used = [0; TILES];
        self.occupied = Lines::default();
    }

    /// Changes a cell. Unless it is changed back, its tile must then be woken.
    pub fn flip(&mut self, at: Point) {
        let [x, y] = [at.x, at.y].map(|along| (along + ORIGIN) as usize);
        self.layers[0].strips[x / TILE][y % 4][y / 4] ^= 1 << (x % TILE);
    }

    /// Makes sure that the tiles under `rect`, and all that depend on them, are computed again.
    pub fn wake(&mut self, rect: Rect) {
        let tile = |along: i64| (along + ORIGIN) as usize / TILE;
        // A window reaches 8 cells past its tile, right and down, so tiles that far left and up see
        // `rect` too.
        let overlap = 2 * STEP as i64;
        for row in tile(rect.min.y - overlap)..=tile(rect.max.y) {
            for column in tile(rect.min.x - overlap)..=tile(rect.max.x) {
                let place = ArenaPos::new(column, row);
                self.layers.iter_mut().for_each(|layer| layer.due.add_if(place, true));
                self.used[row] |= 1 << column;
            }
        }
    }

    /// Whether the last 8 generations brought every cell back.
    pub fn is_asleep(&self) -> bool {
        self.layers[1].due.count == 0
    }

    /// Whether cells have come so near the edge that it must not be advanced again.
    pub fn is_overrun(&self) -> bool {
        (self.occupied.columns | self.occupied.rows) & EDGES != 0
    }

    /// A box that has held every cell, at each multiple of [`STRIDE`] generations since
    /// [`Self::survey`].
    pub fn territory(&self) -> Option<Rect> {
        let Lines { columns, rows } = self.occupied;
        let last = ArenaPos::new(columns.checked_ilog2()? as usize, rows.ilog2() as usize);
        let first =
            ArenaPos::new(columns.trailing_zeros() as usize, rows.trailing_zeros() as usize);
        Some(Rect::spanning(first.corner(), last.corner().offset(TILE as i64 - 1, TILE as i64 - 1)))
    }

    /// Fits the territory to the cells as they are now.
    pub fn survey(&mut self) {
        let mut occupied = Lines::default();
        dispatch!(self.level, simd => for place in self.used_places() {
            let [a, b, c, d] = self.layers[0].tile(simd, place);
            occupied.add_if(place, lanes_in_use(a | b | c | d) != 0);
        });
        self.occupied = occupied;
    }

    pub fn population(&self) -> u64 {
        dispatch!(self.level, simd => {
            let mut counts = u32x8::splat(simd, 0);
            for place in self.used_places() {
                for rows in self.layers[0].tile(simd, place) {
                    counts += rows.count_ones();
                }
            }
            counts.reduce_sum().into()
        })
    }

    /// Advances by up to `strides` times [`STRIDE`] generations, and returns how many strides it
    /// made. It stops early if no tile is due, or if cells reach a new row or column of tiles.
    /// Each stride is a step from the first layer to the second, and one back. Only the first layer
    /// holds the present, so only the step back says which tiles are occupied.
    pub fn advance(&mut self, strides: u64) -> u64 {
        let Self { level, logic, layers: [first, second], used, occupied } = self;
        let before = *occupied;
        dispatch!(*level, simd => {
            let mut made = 0;
            while made < strides && second.due.count > 0 && *occupied == before {
                step::<_, true>(simd, logic, first, second, used);
                let Lines { columns, rows } = step::<_, false>(simd, logic, second, first, used);
                occupied.columns |= columns;
                occupied.rows |= rows;
                made += 1;
            }
            made
        })
    }

    /// Calls `visit` with each window that is awake, has at most `most` cells, and has none within
    /// two of its edges.
    pub fn for_each_island(&self, most: u32, mut visit: impl FnMut(&Island)) {
        dispatch!(self.level, simd => {
            for &place in self.layers[1].due.list() {
                let [a, b, c, d] = self.layers[0].window::<_, true>(simd, place);
                // Row y is lane y / 4 of vector y % 4. The mask is columns 0, 1, 30 and 31. Rows 0
                // and 1 are the first lane of `a` and `b`, and rows 30 and 31 the last lane of `c`
                // and `d`.
                let at_sides = lanes_in_use((a | b | c | d) & 0xc000_0003);
                let at_ends = lanes_in_use(a | b) & 0x01 | lanes_in_use(c | d) & 0x80;
                if at_sides | at_ends != 0 {
                    continue;
                }
                let parts = [a.to_array(), b.to_array(), c.to_array(), d.to_array()];
                let population: u32 = parts.as_flattened().iter().map(|row| row.count_ones()).sum();
                if (1..=most).contains(&population) {
                    let rows = std::array::from_fn(|y| parts[y % 4][y / 4]);
                    visit(&Island { corner: place.corner(), rows });
                }
            }
        })
    }

    /// Calls `visit` with each cell that is alive now or in the next generation, and with 1 for
    /// now, 2 for then or 3 for both. Returns whether the generation after that is as the present.
    pub fn for_each_cell(&mut self, mut visit: impl FnMut(Point, u8)) -> bool {
        let places = self.used_places();
        let Self { level, logic, layers: [present, _], .. } = self;
        dispatch!(*level, simd => {
            // Only the middle 24 x 24 cells of each window are reported, so that no cell comes
            // twice. Row y of a window is lane y / 4 of part y % 4.
            let middle = u32x8::from_slice(simd, &MIDDLE_LANES) & (TILE_COLUMNS << STEP);
            let mut differences = u32x8::splat(simd, 0);
            for place in places {
                let now = present.window::<_, true>(simd, place);
                let [next] = square::advance(logic, 0..1, [now]);
                let [after_next] = square::advance(logic, 0..1, [next]);
                for part in 0..4 {
                    differences |= (now[part] ^ after_next[part]) & middle;
                    let [now, next] = [now[part] & middle, next[part] & middle];
                    for lane in bits(lanes_in_use(now | next)) {
                        let [now, next] = [now[lane], next[lane]];
                        for x in bits((now | next).into()) {
                            let at = place.corner().offset(x as i64, (4 * lane + part) as i64);
                            visit(at, (now >> x & 1 | (next >> x & 1) << 1) as u8);
                        }
                    }
                }
            }
            lanes_in_use(differences) == 0
        })
    }
}

/// The places of the bits that are set.
pub fn bits(mut rest: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (rest != 0).then(|| rest.trailing_zeros() as usize);
        rest &= rest.wrapping_sub(1);
        lowest
    })
}

/// Computes the tiles that are due in `to` from the cells of `from`, 4 generations on, and lists in
/// `from` the tiles that their changes wake. `IS_FIRST` says that `from` is layer 0.
///
/// A step back to layer 0 returns the columns and rows of the computed tiles that have cells. The
/// other step returns none.
#[inline(always)]
fn step<S: Simd, const IS_FIRST: bool>(
    simd: S,
    logic: &Logic,
    from: &mut Layer,
    to: &mut Layer,
    used: &mut [u64; TILES],
) -> Lines {
    let mut occupied = Lines::default();
    let count = std::mem::take(&mut to.due.count);
    let mut done = 0;
    while done < count {
        if has_ternary_gates::<S>() && count - done > 2 {
            step_batch::<S, IS_FIRST, BATCH>(
                simd,
                logic,
                done..count,
                from,
                to,
                used,
                &mut occupied,
            );
            done += BATCH;
        } else {
            step_batch::<S, IS_FIRST, 2>(simd, logic, done..count, from, to, used, &mut occupied);
            done += 2;
        }
    }
    occupied
}

/// Does the work of `step` for the first `N` tiles that are `waiting` in the list of those due.
#[inline(always)]
fn step_batch<S: Simd, const IS_FIRST: bool, const N: usize>(
    simd: S,
    logic: &Logic,
    waiting: Range<usize>,
    from: &mut Layer,
    to: &mut Layer,
    used: &mut [u64; TILES],
    occupied: &mut Lines,
) {
    let mut places = [ArenaPos(0); N];
    let mut windows = [[u32x8::splat(simd, 0); 4]; N];
    for index in 0..N {
        // The last tile fills any places that are left over, and changes nothing the second time.
        places[index] = to.due.places[(waiting.start + index).min(waiting.end - 1)];
        windows[index] = from.window::<_, IS_FIRST>(simd, places[index]);
    }
    windows = square::advance(logic, 0..STEP as u64, windows);
    for index in 0..N {
        let place = places[index];
        to.due.is_listed[usize::from(place.0) % (TILES * TILES)] = false;
        used[place.row()] |= 1 << place.column();
        let has_cells = put_tile::<S, IS_FIRST>(windows[index], place, to, &mut from.due);
        if !IS_FIRST {
            occupied.add_if(place, has_cells);
        }
    }
}

/// Stores the middle of a window as a tile, and lists in `due` the other layer's tiles that its changes
/// reach. Returns whether it has any cells.
#[inline(always)]
fn put_tile<S: Simd, const IS_FIRST: bool>(
    window: Square<u32x8<S>>,
    place: ArenaPos,
    layer: &mut Layer,
    due: &mut Due,
) -> bool {
    let simd = window[0].token();
    let middle = u32x8::from_slice(simd, &MIDDLE_LANES) & TILE_COLUMNS;
    let mut changes = u32x8::splat(simd, 0);
    let mut cells = changes;
    // The tile is lanes 1 to 6 of the window, so the eight lanes start one before it. The `middle`
    // mask leaves the outer two, which belong to other tiles, as they were.
    let lane = (place.row() * LANES).max(1) - 1;
    for (part, rows) in layer.strips[place.column()].iter_mut().zip(window) {
        let stored = &mut part[lane..][..8];
        let old = u32x8::from_slice(simd, stored);
        let new = rows >> STEP as u32;
        let changed = (old ^ new) & middle;
        (old ^ changed).store_slice(stored);
        changes |= changed;
        cells |= new;
    }

    // A tile of layer 1 (`IS_FIRST`) has its last 8 columns and rows in the windows of the tiles to
    // the right and below. One of layer 0 has its first 8 in those to the left and above. Eight
    // rows are two lanes, and `way` is the direction of those neighbours.
    let (shared_columns, shared_lanes, way): (u32, u64, i16) =
        if IS_FIRST { (0xff_0000, 0b0110_0000, 1) } else { (0xff, 0b0000_0110, -1) };
    let anywhere = lanes_in_use(changes);
    let at_the_side = lanes_in_use(changes & shared_columns);
    let beside = |tiles: i16| ArenaPos(place.0.wrapping_add_signed(way * tiles));
    due.add_if(place, anywhere != 0);
    due.add_if(beside(1), at_the_side != 0);
    due.add_if(beside(TILES as i16), anywhere & shared_lanes != 0);
    due.add_if(beside(TILES as i16 + 1), at_the_side & shared_lanes != 0);
    lanes_in_use(cells & middle) != 0
}
