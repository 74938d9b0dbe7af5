//! The two storage textures that hold the cells.
//!
//! A pass of the compute shader cannot write the cells that it is reading. So it reads the *front*
//! texture and writes the *back* one, and then the two swap.
//!
//! `Atlas::swap_textures` is the only caller of `PingPong::swap`. `PassStepper` (passes.rs) calls
//! that after it submits a batch of passes, or finishes a pass that was split into pieces.
//! `RangedStepper` (ranged/counter.rs) calls it after each round of a long-range rule.

use emberlife_base::error::Result;

use super::textures::PageTexture;
use crate::device::Gpu;

/// Says which of the two textures is the front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side(u32);

impl Side {
    /// The side that is the front after so many passes.
    pub fn after(self, passes: u64) -> Self {
        Self(self.0 ^ (passes % 2) as u32)
    }

    /// The side as a shader is told of it, 0 or 1.
    pub fn number(self) -> u32 {
        self.0
    }
}

/// One value for each way round that the textures can be, such as a bind group.
pub struct BothWays<T>([T; 2]);

impl<T> BothWays<T> {
    /// The value for a pass that reads `front`.
    pub fn reading(&self, front: Side) -> &T {
        &self.0[front.0 as usize]
    }
}

pub struct PingPong {
    textures: [PageTexture; 2],
    front: Side,
}

impl PingPong {
    pub fn new(gpu: &Gpu, pages: u32) -> Result<Self> {
        let textures = [PageTexture::cells(gpu, pages)?, PageTexture::cells(gpu, pages)?];
        Ok(Self { textures, front: Side(0) })
    }

    pub fn front_side(&self) -> Side {
        self.front
    }

    /// The texture that holds the present generation.
    pub fn front(&self) -> &PageTexture {
        self.texture(self.front)
    }

    pub fn texture(&self, side: Side) -> &PageTexture {
        &self.textures[side.0 as usize]
    }

    /// Swaps the front and the back once for each pass that has been submitted.
    pub fn swap(&mut self, passes: u64) {
        self.front = self.front.after(passes);
    }

    /// Calls `make` with the source and the destination of a pass, for both ways round.
    pub fn both_ways<T>(&self, make: impl Fn(&PageTexture, &PageTexture) -> T) -> BothWays<T> {
        let [ping, pong] = &self.textures;
        BothWays([make(ping, pong), make(pong, ping)])
    }

    /// Grows one texture at a time, so that the old and the new pair never both exist in full.
    pub async fn grow(&mut self, gpu: &Gpu, pages: u32) -> Result<()> {
        for texture in &mut self.textures {
            texture.grow(gpu, pages).await?;
        }
        Ok(())
    }
}
