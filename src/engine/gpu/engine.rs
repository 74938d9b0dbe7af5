//! A world on the GPU, and the upkeep of the tiles that hold it.

use super::atlas::Atlas;
use super::kernels::shapes;
use super::layouts::{Links, Status};
use super::map::TileMap;
use super::plan::{PASS, Pace, Split, Stride};
use super::shader::Shape;
use super::tables::{self, Bindings, SeamBindings, Tables};
use super::topology::Topology;
use crate::device::Gpu;
use crate::engine::ages::{AgedTile, Ages};
use crate::engine::store::Allowance;
use crate::life::{Rule, RuleSpec, TilePos};
use crate::messages::error::{Error, Result};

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
    pub(super) gpu: Gpu,
    pub(super) rule: Rule,
    pub(super) fastest_shape: Shape,
    pub(super) tuning: Tuning,
    pub(super) allowance: Allowance,
    pub(super) map: TileMap,
    pub(super) atlas: Atlas,
    pub(super) tables: Tables,
    pub(super) bindings: Bindings,
    pub(super) seams: Option<SeamBindings>,
    /// Which cell texture, and which of each tile's change masks, is current.
    pub(super) side: usize,
    /// The last pass's stride, or `None` if no tile may sleep in the next.
    pub(super) stride: Option<Stride>,
    /// Generations for which live cells are sure to stay in tiles that have slots.
    pub(super) margin: u64,
    pub(super) split: Option<Split>,
    /// Without ages and with them.
    pub(super) pace: [Pace; 2],
}

impl GpuEngine {
    pub fn new(gpu: &Gpu, spec: RuleSpec, ages: Ages, allowance: Allowance, tuning: Tuning) -> Result<Self> {
        let atlas = Atlas::new(gpu, spec.rule.planes(), ages)?;
        let tables = Tables::new(gpu, atlas.capacity)?;
        Ok(Self {
            gpu: gpu.clone(),
            rule: spec.rule,
            fastest_shape: shapes(gpu)[0],
            tuning,
            allowance,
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

    pub(super) fn slot_bytes(&self) -> u64 {
        self.atlas.slot_bytes() + tables::SLOT_BYTES
    }

    fn slots_in(&self, bytes: u64) -> u64 {
        (bytes / self.slot_bytes()).min(u32::MAX.into())
    }

    pub(super) fn afford(&self, tiles: u64) -> Result<()> {
        let (slots, Allowance { budget, limit }) =
            (tiles.saturating_add(self.map.used() as u64), self.allowance);
        if tiles == 0 || slots <= self.slots_in(limit) {
            return Ok(());
        }
        Err(Error::MemoryBudget { needed: slots.saturating_mul(self.slot_bytes()), budget })
    }

    pub(super) async fn add_tiles(&mut self, positions: &[TilePos]) -> Result<()> {
        self.afford(positions.len() as u64)?;
        self.make_room((self.map.used() + positions.len()) as u64).await?;
        positions.iter().for_each(|&pos| self.map.add(pos));
        Ok(())
    }

    /// Grows the atlas to `needed` slots or more.
    async fn make_room(&mut self, needed: u64) -> Result<()> {
        if needed <= self.atlas.capacity.into() {
            return Ok(());
        }
        // Growing copies the atlas, so leave room for a margin at once and grow by half thereafter.
        let roomy = (needed + 8 * needed.isqrt() + 64).max(u64::from(self.atlas.capacity) * 3 / 2);
        let roomy = roomy
            .min(self.slots_in(self.allowance.budget))
            .min(self.map.topology.tile_count().saturating_add(1))
            .max(needed);
        match self.grow(roomy as u32).await {
            Ok(()) => Ok(()),
            Err(_) => self.grow(needed as u32).await,
        }
    }

    async fn grow(&mut self, slots: u32) -> Result<()> {
        let tables = Tables::new(&self.gpu, slots)?;
        self.seams = None;
        let grown = self.atlas.grow(&self.gpu, slots).await;
        // Even a failed attempt may have replaced some of the textures.
        self.bindings = tables.bind(&self.gpu, &self.atlas);
        self.tables = tables;
        self.map.mark_all_stale();
        grown
    }

    pub(super) async fn extend_margin(&mut self) -> Result<()> {
        let gaps = self.map.margin_gaps(self.slots_in(self.allowance.limit) as usize)?;
        self.add_tiles(&gaps).await?;
        self.map.margin_is_whole();
        Ok(())
    }

    /// Frees the tiles that have emptied. Ghosts matter only if the pass to come tracks `ages`.
    pub(super) async fn sweep(&mut self, ages: Ages) -> Result<()> {
        let aged = ages.is_on();
        let mut idle = self.map.idle(self.side, ages);
        if self.atlas.ages.is_some() {
            // A seam tile does not know when its neighbours last disturbed it, so look at its ages.
            for slot in std::mem::take(&mut idle) {
                let unsure = aged && self.map.links[slot.index()].scheduled == 0;
                if !unsure || self.atlas.read(&self.gpu, self.side, &[slot], Ages::On).await?[0].is_blank() {
                    idle.push(slot);
                }
            }
            let blank = AgedTile::default();
            for slots in idle.chunks(256).filter(|_| !aged) {
                self.atlas
                    .write(&self.gpu, self.side, &Vec::from_iter(slots.iter().map(|&slot| (slot, &blank))))
                    .await?;
            }
        }
        idle.into_iter().for_each(|slot| self.map.remove(slot));
        Ok(())
    }

    pub(super) fn upload_map(&mut self) -> Result<()> {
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
