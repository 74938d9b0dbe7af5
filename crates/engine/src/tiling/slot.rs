//! What the map keeps for each tile. The GPU gets copies of some of these, byte for byte.

use bytemuck::{Pod, Zeroable};

/// A tile's place in the map and in its engine's storage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Slot(pub u32);

impl Slot {
    /// Never written, so that a missing neighbour reads as dead cells.
    pub const EMPTY: Slot = Slot(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A tile's neighbours, and its part of the grid. See `Links` in atlas.wgsl.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Links {
    /// The 3 x 3 tiles round this one, in reading order.
    pub around: [Slot; 9],
    /// The grid's left, top, right + 1 and bottom + 1, counted from the halo's corner.
    pub inside: [u8; 4],
    /// This is 1 for an ordinary tile, and 0 for a free slot or a seam tile.
    pub scheduled: u32,
}

impl Links {
    /// Whether the tile's halo crosses a seam, in which case `around` does not give it.
    #[inline(always)]
    pub fn is_at_seam(&self) -> bool {
        self.scheduled == 0
    }
}

/// What is known of a tile after the last pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub population: u16,
    /// A bit for each of the 3 x 3 tiles round it, set if a cell changed in that tile or its halo.
    pub changes: u16,
    /// The generations that must still track ages before the tile's ages are settled.
    pub undrained: u8,
}

impl Summary {
    /// `direction` numbers the 3 x 3 tiles in reading order.
    pub fn has_change_towards(self, direction: usize) -> bool {
        self.changes >> direction & 1 == 1
    }
}

/// See `Stretch` in seam.wgsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Stretch {
    pub slot: Slot,
    pub row_column_len: [u8; 4],
    pub to: u32,
}
