//! A device that is opened when it is first needed, which for most jobs is never.

use std::sync::{Arc, OnceLock};

use emberlife_base::error::{Error, Result};

use super::Gpu;

/// Clones share the device.
#[derive(Clone, Default)]
pub struct LazyGpu {
    /// Part of the adapter's name. Without one, the best adapter is opened.
    wanted: Option<String>,
    /// The device, or why there is none.
    outcome: Arc<OnceLock<Result<Gpu, String>>>,
}

impl From<Gpu> for LazyGpu {
    fn from(gpu: Gpu) -> Self {
        Self { wanted: None, outcome: Arc::new(Ok(gpu).into()) }
    }
}

impl LazyGpu {
    /// A second device on the same adapter, for work beside a viewer. A surface cannot be resized
    /// while another thread submits to its device. A browser has no other threads.
    pub fn twin(&self) -> Self {
        match self.opened() {
            Some(gpu) if !emberlife_base::IN_BROWSER => {
                Self { wanted: Some(gpu.name()), ..Self::default() }
            }
            _ => self.clone(),
        }
    }

    pub fn open(&self) -> Result<&Gpu> {
        let open = || Gpu::headless(self.wanted.as_deref()).map_err(|error| error.to_string());
        self.outcome.get_or_init(open).as_ref().map_err(|cause| Error::Unavailable(cause.clone()))
    }

    /// The device, if it is open already.
    pub fn opened(&self) -> Option<&Gpu> {
        self.outcome.get()?.as_ref().ok()
    }
}
