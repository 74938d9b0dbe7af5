//! The ways in which a workgroup can share out a tile, and which of them suit an adapter and a
//! rule.
//!
//! A *lane* is one invocation of the workgroup. A *plane* is one bit of every cell's state or age.
//! A rule's *circuit* is the logic gates that compute it.

use std::fmt;

use emberlife_engine::ages::{AGE_PLANES, Ages};
use emberlife_engine::logic::circuit::Circuit;
use emberlife_life::Rule;

use super::shader::circuit_table;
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
    /// Wide and portable with Life in eight gates of three inputs. NVIDIA's GPUs run such a gate as
    /// one instruction. Most others need two or three, and do better with the usual circuit.
    #[serde(rename = "wide-8")]
    WideEightGates,
    #[serde(rename = "portable-8")]
    PortableEightGates,
}

/// NVIDIA's number among PCI vendors.
const NVIDIA: u32 = 0x10de;

/// The tall layout writes the rule out 100 times. Past this many gates that takes too long to
/// compile.
const TALL_GATES: usize = 200;

impl WorkgroupLayout {
    /// The layouts that an adapter can run, with the likely fastest first.
    pub fn offered(gpu: &Gpu) -> Vec<WorkgroupLayout> {
        let subgroups = gpu.device.features().contains(wgpu::Features::SUBGROUP);
        let fits_tall = gpu.adapter.get_info().subgroup_min_size >= WorkgroupLayout::Tall.lanes();
        let mut layouts = match (subgroups, gpu.is_software()) {
            (true, true) if fits_tall => vec![Self::Tall, Self::Wide, Self::WideEightGates],
            (true, false) => vec![Self::Wide, Self::WideEightGates],
            _ => Vec::new(),
        };
        layouts.extend([Self::Portable, Self::PortableEightGates, Self::Flat, Self::Thin]);
        if gpu.adapter.get_info().vendor == NVIDIA {
            // The layouts with eight gates move to the front, and the others keep their order.
            layouts.sort_by_key(|layout| !layout.has_eight_gates());
        }
        layouts
    }

    pub fn has_eight_gates(self) -> bool {
        matches!(self, Self::WideEightGates | Self::PortableEightGates)
    }

    pub fn lanes(self) -> u32 {
        match self {
            Self::Tall => 8,
            Self::Wide | Self::WideEightGates | Self::Portable | Self::PortableEightGates => 32,
            Self::Flat => 80,
            Self::Thin => 160,
        }
    }

    pub fn shuffles(self) -> bool {
        matches!(self, Self::Tall | Self::Wide | Self::WideEightGates)
    }

    /// The layout that really runs `rule` when this one is asked for. A lane may use at most 128
    /// registers, which is all that some GPUs have, so more bit planes mean fewer rows a lane.
    ///
    /// Life has one plane, and its ages add five. So `Wide` stays `Wide` for Life, and becomes
    /// `Flat` for Life with ages. A rule that is looked up, and so has no circuit, always gets
    /// `Thin`.
    pub fn fitted(self, rule: &Rule, ages: Ages) -> WorkgroupLayout {
        let planes = rule.planes() + if ages.is_on() { AGE_PLANES } else { 0 };
        let Some(table) = circuit_table(rule) else { return Self::Thin };
        match self {
            // The eight gates compute only Life without ages. Anything else takes the usual
            // circuit.
            _ if self.has_eight_gates() && rule.is_life() && planes == 1 => self,
            Self::WideEightGates => Self::Wide.fitted(rule, ages),
            Self::PortableEightGates => Self::Portable.fitted(rule, ages),
            // Tall may spill from the registers, so the planes of ages do not count against it.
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
        f.write_str(match self {
            Self::Tall => "tall",
            Self::Wide => "wide",
            Self::Portable => "portable",
            Self::Flat => "flat",
            Self::Thin => "thin",
            Self::WideEightGates => "wide-8",
            Self::PortableEightGates => "portable-8",
        })
    }
}
