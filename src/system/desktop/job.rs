//! Long work done beside the viewer, on a thread with a copy of the world.

use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};
use std::thread::JoinHandle;

use emberlife_analysis::explore::ExploreRequest;
use emberlife_analysis::search::Soups;
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::Blocking;
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
use emberlife_life::Pattern;

use super::python;
use crate::control::effect::JobKind;
use crate::control::report::{Errand, Finding, News, Report, Subject};
use crate::gpu::OnGpu;
use crate::system::work::{self, AnimationExport};

pub struct Job {
    kind: JobKind,
    progress: Progress,
    thread: JoinHandle<Result<Finding>>,
    news: Option<Receiver<News>>,
    answers: Option<Sender<String>>,
}

impl Job {
    fn spawn(
        kind: JobKind,
        work: impl FnOnce(&Progress) -> Result<Finding> + Send + 'static,
    ) -> Self {
        let progress = Progress::default();
        let thread_progress = progress.clone();
        Self {
            kind,
            progress,
            thread: std::thread::spawn(move || work(&thread_progress)),
            news: None,
            answers: None,
        }
    }

    pub fn study(kind: JobKind, runtime: &Runtime, pattern: Pattern, subject: Subject) -> Self {
        let runtime = runtime.for_job().for_scouting();
        Self::spawn(kind, move |progress| {
            let report = work::study(kind, subject, &runtime, &pattern, progress)?;
            Ok(Finding::Report(report.into()))
        })
    }

    /// Starts a search. If it is cancelled, it still reports what it has found.
    pub fn search(runtime: &Runtime, soups: Soups) -> Self {
        let runtime = runtime.for_job().for_scouting();
        let (sender, news) = sync_channel(1);
        let job = Self::spawn(JobKind::Search, move |progress| {
            let report = |haul| Box::new(Report::Haul(soups.clone().into(), haul));
            // The channel holds one report, and later ones are dropped until the viewer takes it.
            let tell = |haul| drop(sender.try_send(News::Finds(report(haul))));
            let haul = work::search_soups(&runtime, &soups, progress, tell)?;
            Ok(Finding::Report(report(haul)))
        });
        Self { news: Some(news), ..job }
    }

    /// Starts a search over rules. If it is cancelled, it still reports what it has found.
    pub fn explore(runtime: &Runtime, request: ExploreRequest) -> Self {
        let runtime = runtime.for_job();
        let (sender, news) = sync_channel(1);
        let job = Self::spawn(JobKind::Explore, move |progress| {
            let tell = |exploration| drop(sender.try_send(News::Rules(exploration)));
            work::explore_rules(&runtime, &request, progress, tell).map(Finding::Rules)
        });
        Self { news: Some(news), ..job }
    }

    /// Starts one of Golly's scripts. Its messages and prompts come as news, and [`Self::answer`]
    /// replies to a prompt.
    pub fn script(errand: Errand) -> Self {
        let (sender, news) = channel();
        let (answers, receiver) = channel();
        let job = Self::spawn(JobKind::Script, move |progress| {
            let ended = python::run(&errand, progress, |news| drop(sender.send(news)), &receiver)?;
            Ok(match ended {
                Ok(ending) => Finding::Script(ending.into()),
                Err(traceback) => Finding::Traceback(traceback),
            })
        });
        Self { news: Some(news), answers: Some(answers), ..job }
    }

    pub fn take_news(&self) -> Option<News> {
        self.news.as_ref()?.try_recv().ok()
    }

    /// Answers a script's prompt, unless the script has ended meanwhile.
    pub fn answer(&self, text: String) {
        let _ = self.answers.as_ref().map(|answers| answers.send(text));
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
