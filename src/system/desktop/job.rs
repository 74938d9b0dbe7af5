//! Long work done beside the viewer, on a thread with a copy of the world.

use std::thread::JoinHandle;

use crate::analysis::search::search;
use crate::control::effect::JobKind;
use crate::control::report::{Finding, Report, Subject};
use crate::engine::Runtime;
use crate::error::{Error, Result};
use crate::executor::Blocking;
use crate::files::recipe::Recipe;
use crate::life::Pattern;
use crate::progress::Progress;
use crate::system::work::{self, AnimationExport};

pub struct Job {
    kind: JobKind,
    progress: Progress,
    thread: JoinHandle<Result<Finding>>,
}

impl Job {
    fn spawn(
        kind: JobKind,
        work: impl FnOnce(&Progress) -> Result<Finding> + Send + 'static,
    ) -> Self {
        let progress = Progress::default();
        let seen = progress.clone();
        Self { kind, progress, thread: std::thread::spawn(move || work(&seen)) }
    }

    pub fn study(kind: JobKind, runtime: &Runtime, pattern: Pattern, subject: Subject) -> Self {
        let runtime = runtime.for_job().for_scouting();
        Self::spawn(kind, move |progress| {
            let report = work::study(kind, subject, &runtime, &pattern, progress)?;
            Ok(Finding::Report(report.into()))
        })
    }

    /// Cancelled, it reports what it has.
    pub fn search(runtime: &Runtime, recipe: Recipe, count: u64) -> Self {
        let runtime = runtime.for_job().for_scouting();
        Self::spawn(JobKind::Search, move |progress| {
            let soups = work::soups(&recipe, count)?;
            match search(&runtime, &soups, progress, |_| Ok(()), |_| ()) {
                (haul, Ok(()) | Err(Error::Interrupted)) => {
                    Ok(Finding::Report(Report::Haul(recipe, haul).into()))
                }
                (_, Err(error)) => Err(error),
            }
        })
    }

    pub fn animation(export_job: AnimationExport) -> Self {
        Self::spawn(JobKind::Animation, move |progress| export_job.write(progress).block())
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
