//! The file that remembers which kernel shape was fastest on each adapter.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use crate::engine::gpu::{Ledger, Shape};
use crate::formats::AtomicFile;

/// It only saves time, so one that cannot be read or written means that the shapes are timed again.
pub struct KernelFile(pub PathBuf);

impl KernelFile {
    fn read(&self) -> Option<BTreeMap<String, Shape>> {
        toml::from_str(&std::fs::read_to_string(&self.0).ok()?).ok()
    }

    fn write(&self, winners: &BTreeMap<String, Shape>) -> Option<()> {
        std::fs::create_dir_all(self.0.parent()?).ok()?;
        let mut file = AtomicFile::create(&self.0).ok()?;
        file.write_all(toml::to_string(winners).ok()?.as_bytes()).ok()?;
        file.commit().ok()
    }
}

impl Ledger for KernelFile {
    fn winner(&self, adapter: &str) -> Option<Shape> {
        self.read()?.remove(adapter)
    }

    fn record(&self, adapter: &str, winner: Shape) {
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
        let file = || KernelFile(home.path().join("new/kernels.toml"));
        file().record("A card (Vulkan)", Shape::Flat);
        file().record("A card (Gl)", Shape::Thin);
        let winners = ["A card (Vulkan)", "A card (Gl)", "Another"].map(|adapter| file().winner(adapter));
        assert_eq!(winners, [Some(Shape::Flat), Some(Shape::Thin), None]);
    }
}
