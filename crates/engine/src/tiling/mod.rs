//! What the GPU and CPU engines share: which tile is where, which tiles are awake, where a grid's
//! seams are, and how long a pass is.
//!
//! A *pass* advances the awake tiles by up to 16 generations. Each tile is loaded with a *halo* of
//! 16 cells, since nothing outruns one cell a generation. A *margin* of empty tiles is kept round
//! the live cells.

mod map;
mod rhythm;
mod shuffle;
mod slot;
mod topology;

use emberlife_life::TILE;
pub use map::{STAGING_SLOTS, Seams, TileMap};
pub use rhythm::{Passes, Rhythm, Stride, TRAFFIC};
pub use shuffle::Shuffle;
pub use slot::{Links, Slot, Stretch, Summary};
pub use topology::{Run, Topology};

use super::slice::EVEN_JUMP;

/// Cells loaded beyond each side of a tile. A row with both fills exactly five words.
pub const HALO: i64 = 16;
/// The most generations in a pass.
pub const PASS: u64 = HALO as u64;
/// Generations for which one ring of tiles round the live cells is enough.
pub const MARGIN: u64 = TILE as u64;

const _: () = assert!(EVEN_JUMP.is_multiple_of(PASS));
