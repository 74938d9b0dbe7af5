//! Long-range rules on the GPU.
//!
//! A neighbour may lie several tiles away, so no halo can hold it. Each generation is three
//! dispatches:
//!
//! 1. *Unfold* copies the live cells near the busy tiles into *sheets*, which are plain arrays
//!    of bits.
//! 2. *Count* slides each cell's neighbourhood over a sheet, and says whether the cell lives.
//! 3. *Settle* writes the next cells and ages to the other texture.
//!
//! A *round* is some generations of the same tiles: all that a change could reach in that time.

mod counter;
mod lists;
mod sheets;

pub use counter::RangedStepper;
pub use lists::{CountShape, Layers, lives_wgsl};

/// Invocations in a workgroup that counts.
pub const COUNT_LANES: u32 = 32;
