//! All that this crate knows of a GPU. The engine that runs on one is in the `emberlife` crate,
//! which hands it to a [`Runtime`] through these traits.

use std::any::Any;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_life::RuleSpec;

use super::ages::Ages;
use super::interface::Pending;
use super::runtime::{Budget, Runtime};
use super::samples::Sample;
use super::store::TileStore;

/// What can be told of an open device before it has run a world.
#[derive(Clone, Copy)]
pub struct DeviceFacts {
    /// Whether it only imitates a GPU on the processor's cores.
    pub is_software: bool,
    /// Whether a viewer draws with it. The viewer then tests it, and recovers from its loss.
    pub has_screen: bool,
    /// The least time that it has been found to take over an answer.
    pub latency: Duration,
}

/// A GPU, which is opened when it is first needed.
pub trait Accelerator: Any + Send + Sync {
    fn open(&self) -> Result<()>;

    /// Has a real GPU opened and tested for worlds like this one, on another thread, if the machine
    /// has one. It waits for that for at most `patience`.
    fn prepare(&self, spec: &RuleSpec, ages: Ages, patience: Duration);

    /// Whether that has been done, and the GPU has passed.
    fn is_prepared(&self, spec: &RuleSpec, ages: Ages) -> bool;

    /// `None` until the device is open, and once it has been lost.
    fn facts(&self) -> Option<DeviceFacts>;

    /// An empty world on the device.
    fn new_store(
        &self,
        runtime: &Runtime,
        spec: &RuleSpec,
        budget: Budget,
    ) -> Result<Box<dyn TileStore>>;
}

/// Samples that lie on a GPU, where they can be drawn without being read back.
pub trait DeviceSamples: Any + Send + Sync {
    /// Copies the first `count` of them to the CPU.
    fn read(&self, count: usize) -> Pending<'_, Vec<Sample>>;
}

/// The accelerator of a runtime that keeps to the processor.
pub struct NoGpu;

impl NoGpu {
    pub fn error() -> Error {
        Error::Unavailable("there is no GPU here that runs compute shaders".into())
    }
}

impl Accelerator for NoGpu {
    fn open(&self) -> Result<()> {
        Err(Self::error())
    }

    fn prepare(&self, _: &RuleSpec, _: Ages, _: Duration) {}

    fn is_prepared(&self, _: &RuleSpec, _: Ages) -> bool {
        false
    }

    fn facts(&self) -> Option<DeviceFacts> {
        None
    }

    fn new_store(&self, _: &Runtime, _: &RuleSpec, _: Budget) -> Result<Box<dyn TileStore>> {
        Err(Self::error())
    }
}
