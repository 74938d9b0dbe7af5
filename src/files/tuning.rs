//! The file that remembers which workgroup layout was fastest on each adapter.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use emberlife_formats::AtomicFile;

use super::folders::Folders;
use crate::gpu::{TUNING_CACHE, TuningCache, WorkgroupLayout};

/// It only saves time, so one that cannot be read or written means that the layouts are timed
/// again.
pub struct TuningFile(pub PathBuf);

impl TuningFile {
    /// Has every adapter's autotuner use the file in the user's folders from now on.
    pub fn install() {
        if TUNING_CACHE.get().is_none()
            && let Some(path) = Folders::find().kernels()
        {
            TUNING_CACHE.get_or_init(|| Box::new(Self(path)));
        }
    }

    fn read(&self) -> Option<BTreeMap<String, WorkgroupLayout>> {
        toml::from_str(&std::fs::read_to_string(&self.0).ok()?).ok()
    }

    fn write(&self, winners: &BTreeMap<String, WorkgroupLayout>) -> Option<()> {
        std::fs::create_dir_all(self.0.parent()?).ok()?;
        let mut file = AtomicFile::create(&self.0).ok()?;
        file.write_all(toml::to_string(winners).ok()?.as_bytes()).ok()?;
        file.commit().ok()
    }
}

impl TuningCache for TuningFile {
    fn winner(&self, adapter: &str) -> Option<WorkgroupLayout> {
        self.read()?.remove(adapter)
    }

    fn record(&self, adapter: &str, winner: WorkgroupLayout) {
        let mut winners = self.read().unwrap_or_default();
        winners.insert(adapter.into(), winner);
        self.write(&winners);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_adapter_keeps_its_own_winner() {
        let home = tempfile::tempdir().unwrap();
        let file = || TuningFile(home.path().join("new/kernels.toml"));
        file().record("A card (Vulkan)", WorkgroupLayout::Flat);
        file().record("A card (Gl)", WorkgroupLayout::Thin);
        let winners =
            ["A card (Vulkan)", "A card (Gl)", "Another"].map(|adapter| file().winner(adapter));
        assert_eq!(winners, [Some(WorkgroupLayout::Flat), Some(WorkgroupLayout::Thin), None]);
    }
}
