//! The ways in which a workgroup can share out a tile, and which of them suit an adapter and a
//! rule.

use std::fmt;

use emberlife_engine::ages::{AGE_PLANES, Ages};
use emberlife_engine::circuit::Circuit;
use emberlife_life::Rule;

use crate::device::Gpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WorkgroupLayout {
    /// 8 lanes of 20 rows that swap rows by shuffling. For software adapters, where a subgroup is
    /// one SIMD register and what spills from the registers stays in the cache.
    Tall,
    /// 32 lanes of 5 rows that swap rows by shuffling.
    Wide,
    /// 32 lanes of 5 rows. This layout and the rest swap rows through workgroup memory.
    Portable,
    /// 80 lanes of 2 rows.
    Flat,
    /// 160 lanes of 1 row, which is the only layout for a rule that is looked up.
    Thin,
}

/// The tall layout writes the rule out 100 times. Past this many gates that takes too long to
/// compile.
const TALL_GATES: usize = 200;

impl WorkgroupLayout {
    /// The layouts that an adapter can run, with the likely fastest first.
    pub fn offered(gpu: &Gpu) -> Vec<WorkgroupLayout> {
        let subgroups = gpu.device.features().contains(wgpu::Features::SUBGROUP);
        let fits_tall = gpu.adapter.get_info().subgroup_min_size >= WorkgroupLayout::Tall.lanes();
        let shuffling: &[_] = match (subgroups, gpu.is_software()) {
            (true, true) if fits_tall => &[WorkgroupLayout::Tall, WorkgroupLayout::Wide],
            (true, false) => &[WorkgroupLayout::Wide],
            _ => &[],
        };
        [shuffling, &[WorkgroupLayout::Portable, WorkgroupLayout::Flat, WorkgroupLayout::Thin]]
            .concat()
    }

    pub fn lanes(self) -> u32 {
        match self {
            Self::Tall => 8,
            Self::Wide | Self::Portable => 32,
            Self::Flat => 80,
            Self::Thin => 160,
        }
    }

    pub fn shuffles(self) -> bool {
        matches!(self, Self::Tall | Self::Wide)
    }

    /// The layout that runs when this one is asked for. More bit planes get fewer rows a lane, so
    /// that a lane needs at most 128 registers, which is all that some GPUs have.
    pub fn fitted(self, rule: &Rule, ages: Ages) -> WorkgroupLayout {
        let planes = rule.planes() + if ages.is_on() { AGE_PLANES } else { 0 };
        let Some(table) = rule.table() else { return Self::Thin };
        match self {
            Self::Tall if rule.planes() <= 2 && Circuit::of(&table).size() <= TALL_GATES => self,
            Self::Tall if planes == 1 => Self::Portable,
            Self::Wide | Self::Portable if planes == 1 => self,
            Self::Thin => self,
            _ if planes <= 7 => Self::Flat,
            _ => Self::Thin,
        }
    }
}

impl fmt::Display for WorkgroupLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
