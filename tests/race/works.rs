//! The files that are raced on: those of Golly's collection, and soups that are written for a race.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::timing::{PROGRAM, Work};

const PATTERNS: &str = "/usr/share/golly/Patterns";

/// A folder for soups, which goes when the benchmark ends.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Writes the world that these options of `run` make.
    pub fn written(&self, world: &str, extension: &str) -> PathBuf {
        let name = world.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let file = self.0.path().join(format!("{name}.{extension}"));
        let mut run = Command::new(PROGRAM);
        let written = run.arg("run").args(world.split(' ')).arg("-o").arg(&file).output().unwrap();
        assert!(written.status.success(), "{}", String::from_utf8_lossy(&written.stderr));
        file
    }

    pub fn made(&self, name: &str, world: &str, generations: u64) -> Work {
        let file = self.written(world, "rle");
        Work { name: format!("{name}, {generations}"), file, generations }
    }
}

/// The options for a square soup. `rest` begins with its edges.
pub fn soup(side: u32, rest: &str) -> String {
    format!("--random 0.5 --seed 1 --size {side} --edges {rest}")
}

fn work_in(file: PathBuf, generations: u64) -> Work {
    let name = file.file_prefix().unwrap().display().to_string();
    let count = match generations.is_power_of_two() {
        true => format!("2^{}", generations.ilog2()),
        false => generations.to_string(),
    };
    Work { name: format!("{name}, {count}"), file, generations }
}

pub fn golly(path: &str, generations: u64) -> Work {
    work_in(Path::new(PATTERNS).join(path), generations)
}

pub fn large_machines(folder: &Path) -> Vec<Work> {
    let machines = [("gemini", 17), ("caterpillar", 8), ("waterbear", 12), ("centipede", 8)];
    let work =
        |(name, power): (&str, u32)| work_in(folder.join(format!("{name}.mc.gz")), 1 << power);
    machines.map(work).into()
}
