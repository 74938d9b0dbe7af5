//! Cells with their ages, in blocks, and the edges of their grid.
//!
//! A *block* is `SIDE` cells square, and is found by its top-left *corner*.

use std::future::ready;

use emberlife_base::error::{Error, Result};
use emberlife_base::threads::Threads;
use emberlife_life::{Axis, Edges, Grid, Point, Rect, Rule, RuleSpec, TILE, TilePos, span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::judge::{Judge, SIDE};
use crate::ages::{AgedTile, Ages, FRESH};
use crate::interface::Pending;
use crate::samples::{Raster, Samples, TileTotal};
use crate::slice::{Slice, SliceResult, check_room};
use crate::store::{Allowance, TileStore};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Cell {
    state: u8,
    /// 1 in the generation in which the cell took its state, counting up to 25. Then 0: settled.
    /// For a dead cell this is the ghost.
    age: u8,
}

impl Cell {
    fn next(self, state: u8) -> Cell {
        let age = match self.age {
            _ if state != self.state => 1,
            0 | 25 => 0,
            age => age + 1,
        };
        Cell { state, age }
    }
}

/// The cell of the grid that is seen at `p`, or `None` beyond a dead edge. Only on a plain torus
/// may `p` be more than one step outside the grid.
#[inline]
fn wrap(grid: &Grid, p: Point) -> Option<Point> {
    let rect = grid.rect();
    if rect.contains(p) {
        return Some(p);
    }
    let w = rect.width();
    let h = rect.height();
    // `u` and `v` are the column and row, counted from the grid's top-left cell.
    let u = p.x - rect.min.x;
    let v = p.y - rect.min.y;
    let u_out = u < 0 || u >= w;
    let v_out = v < 0 || v >= h;
    // Each arm applies a join's shift or twist. The last line then wraps what is still outside.
    let (u, v) = match grid.edges() {
        Edges::Dead => return None,
        Edges::Torus { shift_x, .. } if v_out && shift_x != 0 => {
            (if v < 0 { u - shift_x } else { u + shift_x }, v)
        }
        Edges::Torus { shift_y, .. } if u_out => (u, if u < 0 { v - shift_y } else { v + shift_y }),
        Edges::Klein { twisted: Axis::X, shifted } if v_out => (w - 1 - i64::from(shifted) - u, v),
        Edges::Klein { twisted: Axis::Y, shifted } if u_out => (u, h - 1 - i64::from(shifted) - v),
        Edges::Torus { .. } | Edges::Klein { .. } => (u, v),
        Edges::CrossSurface | Edges::Sphere if u_out && v_out => {
            (u.clamp(0, w - 1), v.clamp(0, h - 1))
        }
        Edges::CrossSurface if u_out => (u, h - 1 - v),
        Edges::CrossSurface => (w - 1 - u, v),
        Edges::Sphere if u_out => (v, if u < 0 { 0 } else { h - 1 }),
        Edges::Sphere => (if v < 0 { 0 } else { w - 1 }, u),
    };
    Some(rect.min.offset(u.rem_euclid(w), v.rem_euclid(h)))
}

/// Cells are kept in square blocks, found by their top-left cell, only to save on lookups.
type Chunk = [[Cell; SIDE]; SIDE];
const BLANK: Chunk = [[Cell { state: 0, age: 0 }; SIDE]; SIDE];

/// The top-left cell of the block that holds `p`.
fn corner(p: Point) -> Point {
    p.offset(-p.x.rem_euclid(SIDE as i64), -p.y.rem_euclid(SIDE as i64))
}

/// Each column and row of a square, in reading order.
fn square(side: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..side * side).map(move |i| (i % side, i / side))
}

pub struct Reference {
    spec: RuleSpec,
    allowance: Allowance,
    blocks: FxHashMap<Point, Box<Chunk>>,
}

impl Reference {
    pub fn new(spec: &RuleSpec, allowance: Allowance) -> Self {
        Self { spec: spec.clone(), allowance, blocks: FxHashMap::default() }
    }

    /// The states in `rect`, row by row, as they are seen from inside the grid.
    fn states_in(&self, rect: Rect) -> Vec<u8> {
        // A block may overhang the grid. Places that no cell of the grid can see read as dead.
        let visible = self.spec.grid.rect().grown(self.spec.rule.range());
        let mut states = Vec::with_capacity((rect.width() * rect.height()) as usize);
        // Most cells are in the same block as the one before.
        let mut recent_corner = None;
        let mut recent_block = &BLANK;
        for y in rect.min.y..rect.max.y + 1 {
            for x in rect.min.x..rect.max.x + 1 {
                let seen = Point::new(x, y);
                let source =
                    if visible.contains(seen) { wrap(&self.spec.grid, seen) } else { None };
                let Some(p) = source else {
                    states.push(0);
                    continue;
                };
                let at = corner(p);
                if recent_corner != Some(at) {
                    recent_corner = Some(at);
                    recent_block = self.blocks.get(&at).map_or(&BLANK, |block| block);
                }
                states.push(recent_block[(p.y - at.y) as usize][(p.x - at.x) as usize].state);
            }
        }
        states
    }

    /// The corners of the blocks that hold something, or hold a neighbour of a cell that is not
    /// dead.
    fn blocks_in_play(&self) -> Result<FxHashSet<Point>> {
        let mut corners: FxHashSet<Point> = self.blocks.keys().copied().collect();
        for (&at, block) in &self.blocks {
            let cells = square(SIDE)
                .filter(|&(x, y)| block[y][x].state != 0)
                .map(|(x, y)| at.offset(x as i64, y as i64));
            let Some(held) = cells.map(|p| Rect::spanning(p, p)).reduce(Rect::union) else {
                continue;
            };
            let reached = held.grown(self.spec.rule.range());
            check_room(reached)?;
            // Inside the grid whole blocks can be listed. Across an edge each cell is wrapped
            // alone.
            if self.spec.grid.rect().encloses(reached) {
                let blocks = Raster::covering(reached, SIDE.ilog2()).blocks.points();
                corners.extend(
                    blocks.map(|block| Point::new(block.x * SIDE as i64, block.y * SIDE as i64)),
                );
            } else {
                corners
                    .extend(reached.points().filter_map(|p| wrap(&self.spec.grid, p)).map(corner));
            }
            self.fits(corners.len() as u64)?;
        }
        Ok(corners)
    }

    /// Advances every cell from `generation` to the next. If that fails, nothing has changed.
    fn step(&mut self, generation: u64) -> Result<()> {
        let judge = Judge::new(&self.spec, generation);
        let grid = self.spec.grid.rect();
        let mut next = FxHashMap::default();
        for at in self.blocks_in_play()? {
            let old = self.blocks.get(&at).map_or(&BLANK, |block| block);
            let frame = Rect::sized(at, SIDE as i64, SIDE as i64).grown(self.spec.rule.range());
            let states = judge.next(&self.states_in(frame), frame);
            let mut new = BLANK;
            for (x, y) in
                square(SIDE).filter(|&(x, y)| grid.contains(at.offset(x as i64, y as i64)))
            {
                new[y][x] = old[y][x].next(states[y][x]);
            }
            if new != BLANK {
                next.insert(at, Box::new(new));
            }
        }
        self.blocks = next;
        Ok(())
    }

    /// Fails unless so many blocks fit twice over, since a step holds the old ones and the new.
    fn fits(&self, blocks: u64) -> Result<()> {
        let needed = blocks.saturating_mul(2 * size_of::<Chunk>() as u64);
        let Allowance { budget, limit } = self.allowance;
        if needed > limit { Err(Error::over_budget(needed, budget)) } else { Ok(()) }
    }
}

const BLOCKS_ACROSS: usize = TILE as usize / SIDE;

/// A tile's blocks: each one's corner, and its column and row in the tile.
fn blocks_of(pos: TilePos) -> impl Iterator<Item = (Point, usize, usize)> {
    square(BLOCKS_ACROSS).map(move |(x, y)| {
        (pos.origin().offset((x * SIDE) as i64, (y * SIDE) as i64), x * SIDE, y * SIDE)
    })
}

/// Turns an age into a countdown, and back.
fn flip_age_and_countdown(count: u8) -> u8 {
    if count == 0 { 0 } else { (FRESH + 1).saturating_sub(count) }
}

impl Reference {
    fn tile(&self, pos: TilePos, ages: Ages) -> AgedTile {
        let mut tile = AgedTile::default();
        for (at, left, top) in blocks_of(pos) {
            let Some(block) = self.blocks.get(&at) else { continue };
            for (x, y) in square(SIDE).filter(|&(x, y)| block[y][x] != Cell::default()) {
                tile.cells.paint(top + y, span(left + x, 1), block[y][x].state);
                if ages.is_on() {
                    tile.countdown.paint(
                        top + y,
                        span(left + x, 1),
                        flip_age_and_countdown(block[y][x].age),
                    );
                }
            }
        }
        tile
    }

    /// Replaces the blocks of the tile at `pos`. Blank ones are not stored.
    fn put_tile(&mut self, pos: TilePos, tile: &AgedTile) {
        for (at, left, top) in blocks_of(pos) {
            let mut block = BLANK;
            for (x, y) in square(SIDE) {
                let (column, row) = (left + x, top + y);
                block[y][x] = Cell {
                    state: tile.cells.get(column, row),
                    age: flip_age_and_countdown(tile.countdown.get(column, row)),
                };
            }
            if block == BLANK {
                self.blocks.remove(&at);
            } else {
                self.blocks.insert(at, Box::new(block));
            }
        }
    }
}

impl TileStore for Reference {
    fn tile_totals(&self) -> Vec<TileTotal> {
        let mut tiles: FxHashMap<TilePos, TileTotal> = FxHashMap::default();
        for (at, block) in &self.blocks {
            let tile = tiles.entry(at.tile()).or_insert(TileTotal {
                pos: at.tile(),
                population: 0,
                changing: false,
            });
            tile.population += block.iter().flatten().filter(|cell| cell.state != 0).count() as u32;
            tile.changing |= block.iter().flatten().any(|cell| cell.age == 1);
        }
        tiles.into_values().collect()
    }

    fn holds(&self, pos: TilePos) -> bool {
        blocks_of(pos).any(|(at, ..)| self.blocks.contains_key(&at))
    }

    fn population(&self) -> u64 {
        self.tile_totals().iter().map(|tile| u64::from(tile.population)).sum()
    }

    fn bytes(&self) -> u64 {
        (self.blocks.len() * 2 * size_of::<Chunk>()) as u64
    }

    fn check_budget(&self, tiles: u64) -> Result<()> {
        self.fits(
            tiles
                .saturating_mul(BLOCKS_ACROSS.pow(2) as u64)
                .saturating_add(self.blocks.len() as u64),
        )
    }

    fn reserve<'a>(&'a mut self, positions: &'a [TilePos]) -> Pending<'a, ()> {
        Box::pin(ready(self.check_budget(positions.len() as u64)))
    }

    fn read(&self, positions: &[TilePos], ages: Ages) -> Pending<'static, Vec<AgedTile>> {
        Box::pin(ready(Ok(positions.iter().map(|&pos| self.tile(pos, ages)).collect())))
    }

    fn write<'a>(&'a mut self, tiles: &'a [(TilePos, AgedTile)]) -> Pending<'a, ()> {
        for (pos, tile) in tiles {
            self.put_tile(*pos, tile);
        }
        Box::pin(ready(Ok(())))
    }

    fn allow(&mut self, allowance: Allowance) {
        self.allowance = allowance;
    }

    fn set_rule(&mut self, rule: &Rule) {
        self.spec.rule = rule.clone();
    }

    fn advance(&mut self, slice: Slice) -> Pending<'_, SliceResult> {
        // An empty world stays empty, so it skips to the end. Any other makes one generation.
        let generations = if self.blocks.is_empty() {
            Ok(slice.most)
        } else {
            self.step(slice.generation).map(|()| 1)
        };
        Box::pin(ready(generations.map(SliceResult::Advanced)))
    }

    fn sample(&self, raster: Raster, ages: Ages) -> Pending<'_, Samples> {
        let seen = |pos: &TilePos| pos.rect().intersection(raster.cells()).is_some();
        let positions = FxHashSet::from_iter(self.blocks.keys().map(|at| at.tile()).filter(seen));
        let read = |pos| self.tile(pos, ages);
        let samples =
            Samples::of_tiles(raster, &self.spec.rule, &Threads::ONE, positions.into_iter(), read);
        Box::pin(ready(Ok(samples)))
    }
}
