//! Where a round's tiles and their surroundings lie in the sheets.
//!
//! A *sheet* is a plain array of bits with the cells of some nearby tiles and their surroundings. A
//! *job* is a tile to advance. A *block* is one tile's worth of a sheet, and is filled from
//! *pieces*, each of which is a box of one tile in the atlas.
//!
//! A sheet has one or more *layers*, each with a bit for every cell.

use bytemuck::{Pod, Zeroable};
use emberlife_engine::tiling::Slot;
use emberlife_life::{Edges, Grid, Point, Rect, TILE, TilePos};

/// The tiles along the side of the square that shares a sheet. Larger ones repeat less of their
/// surroundings, and waste more where they are nearly empty.
const SHARED: i64 = 16;

/// See `Job` in lines.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Job {
    pub slot: Slot,
    inside: [u8; 4],
    corner: u32,
    stride: u32,
}

/// See `Block` in unfold.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Block {
    corner: u32,
    stride: u32,
    pieces: [u32; 2],
}

/// See `Piece` in unfold.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Piece {
    slot: Slot,
    start: [u16; 2],
    goal: [u16; 2],
    size: [u16; 2],
}

#[derive(Default)]
pub struct Sheets {
    pub jobs: Vec<Job>,
    pub blocks: Vec<Block>,
    pub pieces: Vec<Piece>,
    /// The size of all the sheets, in words.
    pub words: u64,
}

/// The parts of the grid that are seen in `rect`, each with the shift that moves it to its place in
/// `rect`.
///
/// A torus repeats across the plane, and a *lap* numbers one of its copies. On a torus with columns
/// -50 to 49, a `rect` of columns 45 to 54 sees 45 to 49 unshifted, and -50 to -46 shifted by 100.
/// Any other grid has only the copy (0, 0).
pub fn seen_in(grid: Grid, rect: Rect) -> impl Iterator<Item = (Rect, Point)> {
    let whole = grid.rect();
    let lap = |cell: Point| {
        Point::new(
            (cell.x - whole.min.x).div_euclid(whole.width()),
            (cell.y - whole.min.y).div_euclid(whole.height()),
        )
    };
    let laps = if grid.edges() == Edges::WRAP {
        Rect::spanning(lap(rect.min), lap(rect.max))
    } else {
        Rect::centred(1, 1)
    };
    laps.points().filter_map(move |lap| {
        let shift = Point::new(lap.x * whole.width(), lap.y * whole.height());
        Some((rect.offset(-shift.x, -shift.y).intersection(whole)?, shift))
    })
}

fn in_tile(cell: Point) -> [u16; 2] {
    let (column, row) = cell.in_tile();
    [column as u16, row as u16]
}

impl Sheets {
    /// Lays out a sheet for each square of [`SHARED`] tiles a side that holds some of `tiles`. Each
    /// tile becomes a job. Each tile's worth of a sheet that lies within the rule's `range` of the
    /// jobs, and has cells to be copied into it, becomes a block.
    pub fn new(
        mut tiles: Vec<TilePos>,
        grid: Grid,
        range: i64,
        layers: u32,
        slot_of: impl Fn(TilePos) -> Slot,
    ) -> Self {
        let square = |pos: &TilePos| (pos.y.div_euclid(SHARED), pos.x.div_euclid(SHARED));
        tiles.sort_by_key(square);
        let mut sheets = Self::default();
        for tiles in tiles.chunk_by(|a, b| square(a) == square(b)) {
            let busy = tiles.iter().fold(tiles[0].rect(), |busy, pos| busy.union(pos.rect()));
            // The sheet covers the jobs and a border of whole tiles. The border is wider than the
            // range, because counting starts one cell early and reads one word ahead.
            let frame = busy.grown((range / TILE + 1) * TILE);
            let first_word = sheets.words;
            let stride = (frame.width() / 32) as u64;
            // This is the word at which a tile starts. A row has a line of `stride` words for each
            // layer, and a tile is 4 words wide.
            let corner_of = |pos: TilePos| {
                let (column, row) = (pos.x - frame.min.tile().x, pos.origin().y - frame.min.y);
                first_word + row as u64 * u64::from(layers) * stride + 4 * column as u64
            };
            sheets.words += stride * frame.height() as u64 * u64::from(layers);
            for &pos in tiles {
                let [x0, y0, x1, y1] =
                    grid.rect().offset(-pos.origin().x, -pos.origin().y).corners();
                // This is the part of the tile that lies in the grid. Its far edges are exclusive.
                let inside = [x0, y0, x1 + 1, y1 + 1].map(|edge| edge.clamp(0, TILE) as u8);
                sheets.jobs.push(Job {
                    slot: slot_of(pos),
                    inside,
                    corner: corner_of(pos) as u32,
                    stride: stride as u32,
                });
            }
            let needed = busy.intersection(grid.rect()).unwrap_or(busy).grown(range);
            for pos in needed.tiles() {
                let Some(part) = pos.rect().intersection(needed) else { continue };
                let first_piece = sheets.pieces.len() as u32;
                sheets.add_pieces(grid, part, &slot_of);
                let pieces = [first_piece, sheets.pieces.len() as u32];
                if pieces[0] < pieces[1] {
                    sheets.blocks.push(Block {
                        corner: corner_of(pos) as u32,
                        stride: stride as u32,
                        pieces,
                    });
                }
            }
        }
        sheets
    }

    /// Adds the pieces that fill `part`, which is a box within one block. Each piece copies a box
    /// from `start` in a tile of the atlas to `goal` in the block. There may be several where a
    /// torus wraps. Tiles with no slot are empty, and are left out.
    fn add_pieces(&mut self, grid: Grid, part: Rect, slot_of: impl Fn(TilePos) -> Slot) {
        for (seen, shift) in seen_in(grid, part) {
            for pos in seen.tiles() {
                let slot = slot_of(pos);
                let Some(source) = pos.rect().intersection(seen) else { continue };
                if slot != Slot::EMPTY {
                    self.pieces.push(Piece {
                        slot,
                        start: in_tile(source.min),
                        goal: in_tile(source.min.offset(shift.x, shift.y)),
                        size: [source.width() as u16, source.height() as u16],
                    });
                }
            }
        }
    }
}
