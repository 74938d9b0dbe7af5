//! A world's tiles on the GPU: where each lies in the textures, and making room for more within the
//! budget.
//!
//! A *slot* is the room for one tile in the textures, and the *map* is the CPU's record of which
//! tile has which slot. The *margin* is the rings of empty tiles that have slots round the live
//! cells, and is counted in the generations that cells need to cross it. A *batch* is the passes of
//! one submission, and its *report* tells the map which tiles changed. A *seam* tile lies at a
//! joined edge of the grid.
//!
//! A cell's *countdown* gives its age. A *sweep* frees the slots of the tiles that have emptied.

use std::collections::VecDeque;

use emberlife_base::error::{Error, Result, byte_size};
use emberlife_engine::ages::{AgedTile, Ages};
use emberlife_engine::interface::Pending;
use emberlife_engine::store::Allowance;
use emberlife_engine::tiling::{Slot, Summary, TileMap, Topology};
use emberlife_life::{Grid, TilePos};

use super::recorder::{Recorder, Report, Sent};
use super::tables::{self, Tables};
use super::textures::AtlasTextures;
use crate::device::Gpu;

/// The most rings of tiles in the margin, and the most slots that a world may have if it is to get
/// more of them. They trade memory for fewer round trips.
const MOST_RINGS: u64 = 8;
const MOST_WIDENED: usize = 4096;

/// The most tiles that one transfer blanks, which bounds its staging memory.
const CLEARED_AT_ONCE: usize = 256;

pub struct Atlas {
    gpu: Gpu,
    allowance: Allowance,
    map: TileMap,
    textures: AtlasTextures,
    recorder: Recorder,
    /// The generations for which live cells are sure to stay in tiles that have slots.
    margin: u64,
    /// The batches that nothing has waited for, oldest first, each with its generations.
    unreported: VecDeque<(Sent, u64)>,
}

impl Atlas {
    pub fn new(
        gpu: &Gpu,
        grid: Grid,
        planes: usize,
        ages: Ages,
        allowance: Allowance,
    ) -> Result<Self> {
        let textures = AtlasTextures::new(gpu, planes, ages)?;
        let recorder = Recorder::new(gpu, Tables::new(gpu, textures.capacity)?, &textures);
        Ok(Self {
            gpu: gpu.clone(),
            allowance,
            map: TileMap::new(Topology::new(grid)),
            textures,
            recorder,
            margin: 0,
            unreported: VecDeque::new(),
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn map(&self) -> &TileMap {
        &self.map
    }

    pub fn textures(&self) -> &AtlasTextures {
        &self.textures
    }

    pub fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    pub fn margin(&self) -> u64 {
        self.margin
    }

    pub fn allow(&mut self, allowance: Allowance) {
        self.allowance = allowance;
    }

    /// Notes that so many passes have been submitted, each of which wrote the other texture.
    pub fn swap_textures(&mut self, passes: u64) {
        self.textures.cells.swap(passes);
    }

    /// Notes that live cells may have spread for so many generations.
    pub fn use_margin(&mut self, generations: u64) {
        if !self.map.is_full() {
            self.margin -= generations;
        }
    }

    /// Takes in a report that has arrived. Returns the jobs that its passes scheduled.
    pub fn take_report(&mut self, report: Report) -> Result<u64> {
        self.recorder.take_report(report, &mut self.map)
    }

    /// Keeps a batch of so many `generations`, whose report is taken in whenever it arrives.
    pub fn expect_report(&mut self, sent: Sent, generations: u64) {
        self.unreported.push_back((sent, generations));
    }

    /// By how many generations the map's statuses are behind the cells.
    pub fn lag(&self) -> u64 {
        self.unreported.iter().map(|(_, generations)| generations).sum()
    }

    async fn take_oldest_report(&mut self) -> Result<()> {
        let Some((sent, _)) = self.unreported.pop_front() else { return Ok(()) };
        sent.receipt.wait().await?;
        self.take_report(sent.report).map(drop)
    }

    /// Takes in the reports that need no waiting for.
    pub async fn take_arrived_reports(&mut self) -> Result<()> {
        while let Some((oldest, _)) = self.unreported.front()
            && oldest.receipt.has_arrived()?
        {
            self.take_oldest_report().await?;
        }
        Ok(())
    }

    pub async fn catch_up(&mut self) -> Result<()> {
        while !self.unreported.is_empty() {
            self.take_oldest_report().await?;
        }
        Ok(())
    }

    /// Has the next [`Self::prepare`] double the margin, so that batches can be twice as long. A
    /// world with ages never does, since its empty tiles would be copied into every snapshot.
    pub fn widen_margin(&mut self) {
        let room = self.slots_in(self.allowance.budget.min(self.gpu.memory)) as usize;
        let is_small = self.map.used() <= MOST_WIDENED.min(room / 16);
        if is_small && self.textures.ages.is_none() && self.map.rings() < MOST_RINGS {
            self.map.set_rings(2 * self.map.rings());
        }
    }

    /// Takes in what a long-range round has made of its tiles. Such a round keeps its own margin.
    pub fn take_summaries(&mut self, summaries: Vec<(Slot, Summary)>) {
        for (slot, summary) in summaries {
            self.map.rewrite_status(slot, summary);
        }
        self.map.margin_is_whole();
    }

    pub fn read(&self, positions: &[TilePos], ages: Ages) -> Pending<'static, Vec<AgedTile>> {
        let slots = Vec::from_iter(positions.iter().map(|&pos| self.map.slot(pos)));
        self.textures.read(&self.gpu, &slots, ages)
    }

    /// Overwrites tiles, which must have slots already, and tells the map of their populations.
    pub async fn write(&mut self, tiles: &[(TilePos, AgedTile)]) -> Result<()> {
        self.catch_up().await?;
        let placed = Vec::from_iter(tiles.iter().map(|(pos, tile)| (self.map.slot(*pos), tile)));
        self.textures.write(&self.gpu, &placed).await?;
        for (slot, tile) in placed {
            self.map.edited(slot, tile.cells.population());
        }
        // The new cells may lie beside tiles that have no slots.
        self.margin = 0;
        Ok(())
    }

    pub fn slot_bytes(&self) -> u64 {
        self.textures.slot_bytes() + tables::SLOT_BYTES
    }

    fn slots_in(&self, bytes: u64) -> u64 {
        (bytes / self.slot_bytes()).min(u32::MAX.into())
    }

    /// Fails unless so many more `tiles` fit. The error names the adapter's memory if only that is
    /// too small, and otherwise the budget.
    pub fn afford(&self, tiles: u64) -> Result<()> {
        if tiles == 0 {
            return Ok(());
        }
        let slots = tiles.saturating_add(self.map.used() as u64);
        let Allowance { budget, limit } = self.allowance;
        if slots > self.slots_in(limit) {
            return Err(Error::over_budget(slots.saturating_mul(self.slot_bytes()), budget));
        }
        if slots > self.slots_in(self.gpu.memory) {
            let name = self.gpu.name();
            let memory = byte_size(self.gpu.memory);
            return Err(Error::Unavailable(format!(
                "the world outgrew the {memory} that {name} can spare"
            )));
        }
        Ok(())
    }

    pub async fn add_tiles(&mut self, positions: &[TilePos]) -> Result<()> {
        self.catch_up().await?;
        self.afford(positions.len() as u64)?;
        self.make_room((self.map.used() + positions.len()) as u64).await?;
        positions.iter().for_each(|&pos| self.map.add(pos));
        Ok(())
    }

    /// Grows the atlas to `needed` slots or more.
    async fn make_room(&mut self, needed: u64) -> Result<()> {
        if needed <= self.textures.capacity.into() {
            return Ok(());
        }
        // Growing copies the atlas, so it takes more than is needed: half as much again as it has,
        // or room for a margin if that is more. A square of n tiles has a side of sqrt(n), so two
        // rings round it take about 8 * sqrt(n) slots.
        let with_margin = needed + 8 * needed.isqrt() + 64;
        let roomy = with_margin.max(u64::from(self.textures.capacity) * 3 / 2);
        // A bounded grid needs at most a slot for each tile, and slot 0, which is always empty.
        let roomy = roomy
            .min(self.slots_in(self.allowance.budget.min(self.gpu.memory)))
            .min(self.map.topology.tile_count().saturating_add(1))
            .max(needed);
        match self.grow(roomy as u32).await {
            Ok(()) => Ok(()),
            // The device may still have memory for the bare need.
            Err(_) => self.grow(needed as u32).await,
        }
    }

    /// Grows the textures to so many `slots`. The tables are made afresh, so the whole map must be
    /// uploaded again.
    async fn grow(&mut self, slots: u32) -> Result<()> {
        let tables = Tables::new(&self.gpu, slots)?;
        self.recorder.drop_seams();
        let grown = self.textures.grow(&self.gpu, slots).await;
        // Even a failed attempt may have replaced some of the textures.
        self.recorder = Recorder::new(&self.gpu, tables, &self.textures);
        self.map.mark_all_stale();
        grown
    }

    /// Makes sure that live cells have room to spread for `needed` generations, and that the GPU's
    /// tables are current. No batch may be under way.
    pub async fn prepare(&mut self, needed: u64, ages: Ages) -> Result<()> {
        if self.map.wants_sweep() {
            self.sweep(ages).await?;
        }
        if self.margin < self.map.whole_margin() {
            let mut extended = self.extend_margin().await;
            // Freeing the emptied tiles and the outer rings may make room for the margin.
            if extended.is_err() {
                self.map.set_rings(1);
                self.margin = self.margin.min(self.map.whole_margin());
                self.sweep(ages).await?;
                extended = self.extend_margin().await;
            }
            match extended {
                Ok(()) => self.margin = self.map.whole_margin(),
                Err(error) if self.margin < needed => return Err(error),
                // What is left of the margin is enough for now.
                Err(_) => {}
            }
        }
        self.recorder.upload_map(&mut self.map, &self.textures)
    }

    /// Extends the margin while a batch is under way, without waiting for it. The cells are `ahead`
    /// generations further on than the map knows, so that much of the new margin is already spent.
    ///
    /// Returns `false` if the atlas would have to grow or to free its emptied tiles, or if anything
    /// fails. The caller must then let the batches finish and call `prepare`, which does those
    /// things and reports errors.
    pub fn keep_up(&mut self, ahead: u64) -> bool {
        let spare = (self.textures.capacity as usize)
            .min(self.slots_in(self.allowance.limit) as usize)
            .saturating_sub(self.map.used());
        let Ok(gaps) = self.map.margin_gaps(spare) else { return false };
        if gaps.len() > spare || self.map.wants_sweep() {
            return false;
        }
        gaps.into_iter().for_each(|pos| self.map.add(pos));
        self.map.margin_is_whole();
        // Cells use up none of the margin if every tile of the grid has a slot.
        let spent = if self.map.is_full() { 0 } else { ahead };
        self.margin = self.map.whole_margin().saturating_sub(spent);
        self.recorder.upload_map(&mut self.map, &self.textures).is_ok()
    }

    async fn extend_margin(&mut self) -> Result<()> {
        let gaps = self.map.margin_gaps(self.slots_in(self.allowance.limit) as usize)?;
        self.add_tiles(&gaps).await?;
        self.map.margin_is_whole();
        Ok(())
    }

    /// Frees the slots of the tiles that have emptied. If the next pass tracks `ages`, an empty
    /// tile keeps its slot until its countdowns, which show where cells have lately died, have run
    /// down to 0.
    pub async fn sweep(&mut self, ages: Ages) -> Result<()> {
        let mut idle = self.map.idle(ages);
        if self.textures.ages.is_some() {
            if ages.is_on() {
                idle = self.keep_only_blank(idle).await?;
            } else {
                // Without ages a tile is freed before its countdowns have drained. They are
                // cleared, or the slot's next tile would inherit them.
                self.clear(&idle).await?;
            }
        }
        idle.into_iter().for_each(|slot| self.map.remove(slot));
        Ok(())
    }

    /// Returns those of the idle `slots` that are safe to free. The map is trusted for most
    /// tiles. A seam tile learns of an edit to its neighbour only in the next pass, so it is read
    /// back, and is left out if it still holds any cells or countdowns.
    async fn keep_only_blank(&self, slots: Vec<Slot>) -> Result<Vec<Slot>> {
        let mut blank = Vec::new();
        for slot in slots {
            if self.map.links[slot.index()].is_at_seam() {
                let tiles = self.textures.read(&self.gpu, &[slot], Ages::On).await?;
                if !tiles[0].is_blank() {
                    continue;
                }
            }
            blank.push(slot);
        }
        Ok(blank)
    }

    /// Overwrites the cells and countdowns of `slots` with zeros.
    async fn clear(&self, slots: &[Slot]) -> Result<()> {
        let blank = AgedTile::default();
        for slots in slots.chunks(CLEARED_AT_ONCE) {
            let tiles = Vec::from_iter(slots.iter().map(|&slot| (slot, &blank)));
            self.textures.write(&self.gpu, &tiles).await?;
        }
        Ok(())
    }
}
