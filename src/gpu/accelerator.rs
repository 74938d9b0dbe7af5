//! Hands the GPU engine to a [`Runtime`], and finds the device in one again.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::accelerator::{Accelerator, DeviceFacts, NoGpu};
use emberlife_engine::store::TileStore;
use emberlife_engine::{Ages, Budget, EngineChoice, Runtime};
use emberlife_life::RuleSpec;

use super::engine::{GpuEngine, Tuning};
use super::preparation::Preparations;
use crate::device::{Gpu, LazyGpu, Waiting};

#[derive(Clone)]
struct WgpuAccelerator {
    gpu: LazyGpu,
    preparations: Arc<Preparations>,
    tuning: Tuning,
}

impl WgpuAccelerator {
    fn of(runtime: &Runtime) -> Option<&Self> {
        (&*runtime.gpu as &dyn Any).downcast_ref()
    }
}

impl Accelerator for WgpuAccelerator {
    fn open(&self) -> Result<()> {
        self.gpu.open().map(drop)
    }

    fn prepare(&self, spec: &RuleSpec, ages: Ages, patience: Duration) {
        self.preparations.prepare(&self.gpu, spec, ages, patience);
    }

    fn is_prepared(&self, spec: &RuleSpec, ages: Ages) -> bool {
        self.preparations.has_passed(spec, ages)
    }

    /// What is known of the device, or `None` if it is not open, or is lost and has no viewer.
    fn facts(&self) -> Option<DeviceFacts> {
        let gpu = self.gpu.opened()?;
        let has_screen = gpu.waiting == Waiting::Poll;
        // Without a viewer, a lost device counts as no device. A viewer is still offered it, so
        // that the viewer runs into the error and opens a new device to draw with.
        if gpu.check().is_err() && !has_screen {
            return None;
        }
        let latency = gpu.known_latency().unwrap_or_default();
        Some(DeviceFacts { is_software: gpu.is_software(), has_screen, latency })
    }

    fn new_store(
        &self,
        runtime: &Runtime,
        spec: &RuleSpec,
        budget: Budget,
    ) -> Result<Box<dyn TileStore>> {
        let gpu = self.gpu.open()?;
        let allowance = runtime.allowance(budget);
        Ok(Box::new(GpuEngine::new(gpu, spec, runtime.ages, allowance, self.tuning)?))
    }
}

/// The methods of a [`Runtime`] that need wgpu.
pub trait OnGpu: Sized {
    /// A runtime for the compute shader alone.
    fn on_gpu(gpu: Gpu, ages: Ages) -> Self;

    fn with_gpu(self, gpu: impl Into<LazyGpu>) -> Self;

    fn with_tuning(self, tuning: Tuning) -> Self;

    /// For a viewer, which shows ages and never waits. It uses a device only if that is open.
    fn for_viewer(self) -> Self;

    /// For a job that goes on beside a viewer, with a device of its own.
    fn for_job(&self) -> Self;

    /// The device, if it is open already.
    fn opened_gpu(&self) -> Option<&Gpu>;

    fn open_gpu(&self) -> Result<&Gpu>;
}

impl OnGpu for Runtime {
    fn on_gpu(gpu: Gpu, ages: Ages) -> Self {
        Self::without_gpu(EngineChoice::Gpu, ages).with_gpu(gpu)
    }

    fn with_gpu(self, gpu: impl Into<LazyGpu>) -> Self {
        let tuning = WgpuAccelerator::of(&self).map(|old| old.tuning).unwrap_or_default();
        let accelerator = WgpuAccelerator { gpu: gpu.into(), preparations: Arc::default(), tuning };
        Self { gpu: Arc::new(accelerator), ..self }
    }

    fn with_tuning(mut self, tuning: Tuning) -> Self {
        self.may_sleep = tuning.sleep;
        if let Some(old) = WgpuAccelerator::of(&self) {
            self.gpu = Arc::new(WgpuAccelerator { tuning, ..old.clone() });
        }
        self
    }

    fn for_viewer(self) -> Self {
        match self.opened_gpu().cloned() {
            Some(gpu) => self.with_gpu(gpu.polled()).with_ages(),
            None => self.without_adapter().with_ages(),
        }
    }

    fn for_job(&self) -> Self {
        let runtime = self.clone().with_progress(Progress::idle());
        match WgpuAccelerator::of(self) {
            Some(accelerator) => runtime.with_gpu(accelerator.gpu.twin()),
            None => runtime,
        }
    }

    fn opened_gpu(&self) -> Option<&Gpu> {
        WgpuAccelerator::of(self)?.gpu.opened()
    }

    fn open_gpu(&self) -> Result<&Gpu> {
        WgpuAccelerator::of(self).ok_or_else(NoGpu::error)?.gpu.open()
    }
}
