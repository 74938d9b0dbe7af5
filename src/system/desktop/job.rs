//! Long work done beside the viewer, on a thread with a copy of the world.

use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use crate::analysis::search::search;
use crate::control::effect::JobKind;
use crate::control::report::{Finding, Report, Subject};
use crate::device::{Blocking, Gpu};
use crate::engine::{Ages, EngineChoice, EngineConfig};
use crate::files::open::Recipe;
use crate::life::Pattern;
use crate::messages::error::{Error, Result};
use crate::system::work::{self, Filming, Gauge};

/// The engines for a job, which opens a device only if it comes to need one.
fn own_config(viewer: &EngineConfig) -> EngineConfig {
    let (adapter, opened) = (viewer.gpu.as_ref().map(Gpu::name), OnceLock::new());
    let open = move || opened.get_or_init(|| Gpu::headless(Some(adapter.as_deref()?)).ok()).clone();
    EngineConfig {
        choice: EngineChoice::Auto,
        budget: viewer.budget,
        opener: Some(Arc::new(open)),
        ..EngineConfig::new(None, Ages::Off)
    }
}

/// A job opens a device of its own, since a surface cannot be resized while another thread submits.
pub struct Job {
    kind: JobKind,
    gauge: Arc<Gauge>,
    thread: JoinHandle<Result<Finding>>,
}

impl Job {
    fn spawn(
        kind: JobKind,
        total: u64,
        work: impl FnOnce(&Gauge) -> Result<Finding> + Send + 'static,
    ) -> Self {
        let gauge = Arc::new(Gauge::up_to(total));
        let seen = gauge.clone();
        Self { kind, gauge, thread: std::thread::spawn(move || work(&seen)) }
    }

    pub fn study(kind: JobKind, config: &EngineConfig, pattern: Pattern, subject: Subject) -> Self {
        let config = own_config(config);
        Self::spawn(kind, work::study_length(kind, &config, &pattern), move |gauge| {
            let report = work::study((kind, subject), &config, &pattern, |done| gauge.reach(done))?;
            Ok(Finding::Report(report.into()))
        })
    }

    /// Cancelled, it reports what it has.
    pub fn search(config: &EngineConfig, recipe: Recipe, count: u64) -> Self {
        let config = own_config(config);
        Self::spawn(JobKind::Search, count, move |gauge| {
            match search(&config, &work::soups(&recipe, count)?, |_| Ok(()), |tally| gauge.reach(tally.soups))
            {
                (haul, Ok(()) | Err(Error::Interrupted)) => {
                    Ok(Finding::Report(Report::Haul(recipe, haul).into()))
                }
                (_, Err(error)) => Err(error),
            }
        })
    }

    pub fn film(gpu: Option<&Gpu>, filming: Filming) -> Self {
        let adapter = gpu.map(Gpu::name);
        Self::spawn(JobKind::Film, Filming::LENGTH, move |gauge| {
            filming.shoot(Gpu::headless(adapter.as_deref())?, gauge).block()
        })
    }

    pub fn progress(&self) -> f32 {
        self.gauge.share()
    }

    pub fn cancel(&self) {
        self.gauge.cancel();
    }

    /// Cancels it, and waits until it has removed what it was writing.
    pub fn abandon(self) {
        self.cancel();
        let _unwanted = self.outcome();
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn outcome(self) -> Result<Finding> {
        self.thread
            .join()
            .unwrap_or_else(|_| Err(Error::Unavailable(format!("{} failed", self.kind.label()))))
    }
}
