//! The GPU engine: bit-packed tiles in two storage textures that take turns as source and destination.
//!
//! A *pass* advances the awake tiles by up to 16 generations. The CPU keeps a *margin* of empty tiles
//! round the live cells, so passes can run for 128 generations before it must look again.

mod atlas;
mod ceiling;
mod circuit;
mod device;
mod layouts;
mod map;
mod passes;
mod plan;
mod sampler;
mod shader;
mod tables;
#[cfg(test)]
mod tests;
mod topology;
mod transfer;

pub use ceiling::ceiling;
pub use device::{Gpu, candidates, describe, first_working, instance};
pub use layouts::group_layout;
pub use plan::pass_length;
pub use shader::Shape;

use self::atlas::Atlas;
use self::layouts::{Links, Slot, Status};
use self::map::TileMap;
use self::passes::{Split, Stride};
use self::plan::Pace;
use self::tables::{Bindings, SeamBindings, Tables};
use self::topology::Topology;
use super::{AgedTile, Engine, EngineConfig, Progress, Raster, Samples, Slice, TileTotal};
use crate::life::{Rule, RuleSpec, TILE, TilePos};
use crate::messages::error::{Error, Result};

/// Cells loaded beyond each side of a tile. The two side halos fill exactly one word.
const HALO: i64 = 16;
/// The most generations in a pass: nothing outruns one cell a generation.
pub const PASS: u64 = HALO as u64;
/// Generations for which one ring of tiles round the live cells is enough.
const MARGIN: u64 = TILE as u64;

/// Choices that never change a result, for benchmarks and verification to vary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// `None` is the adapter's fastest.
    pub shape: Option<Shape>,
    /// A divisor of [`PASS`].
    pub longest_pass: u64,
    pub sleep: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { shape: None, longest_pass: PASS, sleep: true }
    }
}

pub struct GpuEngine {
    gpu: Gpu,
    rule: Rule,
    fastest_shape: Shape,
    tuning: Tuning,
    budget: u64,
    map: TileMap,
    atlas: Atlas,
    tables: Tables,
    bindings: Bindings,
    seams: Option<SeamBindings>,
    /// Which cell texture, and which of each tile's change masks, is current.
    side: usize,
    /// The last pass's stride, or `None` if no tile may sleep in the next.
    stride: Option<Stride>,
    /// Generations for which live cells are sure to stay in tiles that have slots.
    margin: u64,
    split: Option<Split>,
    /// Without ages and with them.
    pace: [Pace; 2],
}

impl GpuEngine {
    pub fn new(gpu: &Gpu, config: &EngineConfig, spec: RuleSpec) -> Result<Self> {
        let atlas = Atlas::new(gpu, spec.rule.planes(), config.aged)?;
        let tables = Tables::new(gpu, atlas.capacity)?;
        Ok(Self {
            gpu: gpu.clone(),
            rule: spec.rule,
            fastest_shape: gpu.shapes()[0],
            tuning: config.tuning,
            budget: config.budget,
            map: TileMap::new(Topology::new(spec.grid)),
            bindings: tables.bind(gpu, &atlas),
            atlas,
            tables,
            seams: None,
            side: 0,
            stride: None,
            margin: 0,
            split: None,
            pace: [Pace::UNKNOWN; 2],
        })
    }

    fn slot_bytes(&self) -> u64 {
        self.atlas.slot_bytes() + tables::SLOT_BYTES
    }

    fn most_slots(&self) -> u64 {
        (self.budget / self.slot_bytes()).min(u32::MAX.into())
    }

    /// Grows the atlas to `needed` slots or more.
    fn make_room(&mut self, needed: u64) -> Result<()> {
        if needed <= self.atlas.capacity.into() {
            return Ok(());
        }
        // Growing copies the atlas, so leave room for a margin at once and grow by half thereafter.
        let roomy = (needed + 8 * needed.isqrt() + 64).max(u64::from(self.atlas.capacity) * 3 / 2);
        let roomy =
            roomy.min(self.most_slots()).min(self.map.topology.tile_count().saturating_add(1)).max(needed);
        self.grow(roomy as u32).or_else(|_| self.grow(needed as u32))
    }

    fn grow(&mut self, slots: u32) -> Result<()> {
        let tables = Tables::new(&self.gpu, slots)?;
        self.seams = None;
        let grown = self.atlas.grow(&self.gpu, slots);
        // Even a failed attempt may have replaced some of the textures.
        self.bindings = tables.bind(&self.gpu, &self.atlas);
        self.tables = tables;
        self.map.mark_all_stale();
        grown
    }

    fn extend_margin(&mut self) -> Result<()> {
        let gaps = self.map.margin_gaps(self.most_slots() as usize)?;
        self.reserve(&gaps)?;
        self.map.margin_is_whole();
        Ok(())
    }

    /// Frees the tiles that have emptied. Ghosts matter only if the pass to come is `aged`.
    fn sweep(&mut self, aged: bool) -> Result<()> {
        let mut idle = self.map.idle(self.side, aged);
        if self.atlas.ages.is_some() {
            // A seam tile does not know when its neighbours last disturbed it, so look at its ages.
            for slot in std::mem::take(&mut idle) {
                let unsure = aged && self.map.links[slot.index()].scheduled == 0;
                if !unsure || self.atlas.read(&self.gpu, self.side, &[slot], true)?[0].is_blank() {
                    idle.push(slot);
                }
            }
            let blank = AgedTile::default();
            for slots in idle.chunks(256).filter(|_| !aged) {
                self.atlas.write(
                    &self.gpu,
                    self.side,
                    &Vec::from_iter(slots.iter().map(|&slot| (slot, &blank))),
                )?;
            }
        }
        idle.into_iter().for_each(|slot| self.map.remove(slot));
        Ok(())
    }

    fn upload_map(&mut self) -> Result<()> {
        if let Some(seams) = self.map.changed_seams() {
            let bound = (!seams.slots.is_empty())
                .then(|| self.tables.bind_seams(&self.gpu, &self.atlas, &seams, self.rule.planes()));
            self.seams = bound.transpose()?;
            self.map.seams_are_current();
        }
        for rows in self.map.take_stale() {
            let (queue, first) = (&self.gpu.queue, rows.start as u64);
            queue.write_buffer(
                &self.tables.links,
                first * size_of::<Links>() as u64,
                bytemuck::cast_slice(&self.map.links[rows.clone()]),
            );
            queue.write_buffer(
                &self.tables.status,
                first * size_of::<Status>() as u64,
                bytemuck::cast_slice(&self.map.status[rows]),
            );
        }
        Ok(())
    }
}

impl Engine for GpuEngine {
    fn tile_totals(&self) -> Vec<TileTotal> {
        let tile_totals = |(_, pos, status): (Slot, TilePos, Status)| TileTotal {
            pos,
            population: status.population,
            changing: status.changes[self.side] != 0,
        };
        self.map.tiles().map(tile_totals).collect()
    }

    fn holds(&self, pos: TilePos) -> bool {
        self.map.slot(pos) != Slot::EMPTY
    }

    fn population(&self) -> u64 {
        self.map.status.iter().map(|status| u64::from(status.population)).sum()
    }

    fn bytes(&self) -> u64 {
        u64::from(self.atlas.capacity) * self.slot_bytes()
    }

    fn check_budget(&self, tiles: u64) -> Result<()> {
        let slots = tiles.saturating_add(self.map.used() as u64);
        if tiles == 0 || slots <= self.most_slots() {
            return Ok(());
        }
        Err(Error::MemoryBudget { needed: slots.saturating_mul(self.slot_bytes()), budget: self.budget })
    }

    fn reserve(&mut self, positions: &[TilePos]) -> Result<()> {
        self.check_budget(positions.len() as u64)?;
        self.make_room((self.map.used() + positions.len()) as u64)?;
        positions.iter().for_each(|&pos| self.map.add(pos));
        Ok(())
    }

    fn read(&self, positions: &[TilePos], with_ages: bool) -> Result<Vec<AgedTile>> {
        let slots: Vec<_> = positions.iter().map(|&pos| self.map.slot(pos)).collect();
        self.atlas.read(&self.gpu, self.side, &slots, with_ages)
    }

    fn write(&mut self, tiles: &[(TilePos, AgedTile)]) -> Result<()> {
        let placed: Vec<_> = tiles.iter().map(|(pos, tile)| (self.map.slot(*pos), tile)).collect();
        self.atlas.write(&self.gpu, self.side, &placed)?;
        placed.iter().for_each(|(slot, tile)| self.map.edited(*slot, tile.cells.population()));
        self.margin = 0;
        Ok(())
    }

    fn set_rule(&mut self, rule: Rule) {
        (self.rule, self.stride) = (rule, None);
    }

    fn advance(&mut self, slice: Slice) -> Result<Progress> {
        self.run_slice(slice)
    }

    fn sample(&self, raster: Raster, with_ages: bool) -> Result<Samples> {
        self.raster(raster, with_ages)
    }
}
