//! Long work done beside the viewer, on a thread with a copy of the world.

use std::thread::JoinHandle;

use crate::analysis::search::search;
use crate::control::effect::JobKind;
use crate::control::report::{Finding, Report, Subject};
use crate::device::Gpu;
use crate::engine::{Ages, EngineChoice, EngineConfig};
use crate::error::{Error, Result};
use crate::executor::Blocking;
use crate::files::open::Recipe;
use crate::life::Pattern;
use crate::progress::Progress;
use crate::system::work::{self, AnimationExport};

/// The engines for a job, which opens a device only if it comes to need one.
fn own_config(viewer: &EngineConfig) -> EngineConfig {
    let adapter = viewer.gpu.as_ref().map(Gpu::name);
    let config = EngineConfig {
        choice: EngineChoice::Auto,
        budget: viewer.budget,
        ..EngineConfig::new(None, Ages::Off)
    };
    config.with_lazy_gpu(move || Gpu::headless(Some(adapter.as_deref()?)).ok())
}

/// A job opens a device of its own, since a surface cannot be resized while another thread submits.
pub struct Job {
    kind: JobKind,
    progress: Progress,
    thread: JoinHandle<Result<Finding>>,
}

impl Job {
    fn spawn(
        kind: JobKind,
        total: u64,
        work: impl FnOnce(&Progress) -> Result<Finding> + Send + 'static,
    ) -> Self {
        let progress = Progress::started(total);
        let seen = progress.clone();
        Self { kind, progress, thread: std::thread::spawn(move || work(&seen)) }
    }

    pub fn study(kind: JobKind, config: &EngineConfig, pattern: Pattern, subject: Subject) -> Self {
        let config = own_config(config);
        Self::spawn(kind, work::study_length(kind, &config, &pattern), move |progress| {
            let report =
                work::study(kind, subject, &config, &pattern, |done| progress.report(done))?;
            Ok(Finding::Report(report.into()))
        })
    }

    /// Cancelled, it reports what it has.
    pub fn search(config: &EngineConfig, recipe: Recipe, count: u64) -> Self {
        let config = own_config(config);
        Self::spawn(JobKind::Search, count, move |progress| {
            match search(
                &config,
                &work::soups(&recipe, count)?,
                |_| Ok(()),
                |tally| progress.report(tally.soups),
            ) {
                (haul, Ok(()) | Err(Error::Interrupted)) => {
                    Ok(Finding::Report(Report::Haul(recipe, haul).into()))
                }
                (_, Err(error)) => Err(error),
            }
        })
    }

    pub fn animation(gpu: Option<&Gpu>, export_job: AnimationExport) -> Self {
        let adapter = gpu.map(Gpu::name);
        Self::spawn(JobKind::Animation, AnimationExport::LENGTH, move |progress| {
            export_job.write(Gpu::headless(adapter.as_deref())?, progress).block()
        })
    }

    pub fn progress(&self) -> f32 {
        self.progress.share()
    }

    pub fn cancel(&self) {
        self.progress.cancel();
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
