//! Carries out a workspace's requests, for the window and the terminal alike.

use std::collections::VecDeque;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::executor::{Task, in_background, sit_out, yield_now};
use emberlife_base::wording;
use emberlife_engine::Runtime;
use emberlife_formats::library::Library;
use emberlife_life::RuleSpec;
use rustc_hash::FxHashMap;
use web_time::SystemTime;

use super::host::{self, Autosave, Claim, Job};
use super::work::AnimationExport;
use super::{disk, settings, tours};
use crate::control::effect::{
    Content, DocumentId, Opening, Origin, Reply, Request, UnsavedWork, Writing, Written,
};
use crate::control::{
    Command, Phase, Places, Preferences, SharedState, TourChoice, View, Workspace,
};
use crate::files::folders::Folders;
use crate::files::open::Source;
use crate::files::recipe::Recipe;
use crate::gpu::OnGpu;
use crate::history::Timeline;
use crate::render::Palette;

/// What a viewer starts with.
pub struct Launch {
    /// `None` plays the tour.
    pub world: Option<(Source, Recipe)>,
    pub tour: TourChoice,
    pub run: bool,
    /// Overrides the remembered palette.
    pub palette: Option<Palette>,
    pub ignores_scripts: bool,
    pub runtime: Runtime,
    pub folders: Folders,
}

/// Why a viewer closes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// Unsaved edits that the user did not give up stay behind for the next start.
    Ordinary,
    /// Every world stays behind.
    Failure,
}

impl Ending {
    pub fn after(outcome: &Result<()>) -> Self {
        if matches!(outcome, Err(Error::DeviceLost(_))) { Self::Failure } else { Self::Ordinary }
    }
}

/// A reply, and what the runner keeps of the work that led to it.
enum Done {
    Reply(Reply),
    Recovered(Reply, Claim),
    AnimationExport(Reply, Job),
}

pub struct Runner {
    pub workspace: Workspace,
    folders: Folders,
    settings: settings::Store,
    /// Opens and writes that are waiting for the GPU.
    tasks: Vec<(DocumentId, Task<Done>)>,
    job: Option<(DocumentId, Job)>,
    autosaves: FxHashMap<DocumentId, Autosave>,
    /// Work that a crash left behind, while it is on offer.
    orphans: VecDeque<Claim>,
    /// In milliseconds since 1970.
    started: u64,
}

impl Runner {
    /// Returns once the first world is open. Errors are fatal until [`Workspace::attend`] is
    /// called.
    pub async fn start(launch: Launch, view: View) -> Result<Self> {
        let Launch { world, tour, run, palette, ignores_scripts, runtime, folders } = launch;
        let insists_on_palette = palette.is_some();
        let (store, settings, mut warning) = settings::Store::load(folders.settings());
        let palette = match palette {
            Some(given) => Ok(given),
            None => Palette::find(&settings.palette),
        };
        if let Err(error) = &palette {
            warning.get_or_insert(error.to_string());
        }
        let places = Places {
            working: std::env::current_dir().unwrap_or_default(),
            patterns: folders.patterns(),
            rules: folders.rulebook(),
        };
        let mut shared =
            SharedState::new(Preferences::new(settings, palette.ok()), Library::new(None), places);
        shared.system_reduces_motion = host::reduces_motion();
        shared.ignores_scripts = ignores_scripts;
        shared.insists_on_palette = insists_on_palette;

        let runtime = runtime.for_viewer();
        // This world only fills the tab until the first has opened, so it needs no checkpoints.
        let (generation, history_budget) = (0, 0);
        let placeholder =
            Timeline::empty(&runtime, &RuleSpec::default(), generation, history_budget)?;
        let mut runner = Self {
            workspace: Workspace::new(shared, placeholder, view),
            folders,
            settings: store,
            tasks: Vec::new(),
            job: None,
            autosaves: FxHashMap::default(),
            orphans: VecDeque::new(),
            started: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64,
        };
        runner.workspace.launch(world, tour);
        runner.finish().await?;
        if run && runner.workspace.front().clock.phase != Phase::Run {
            runner.command(Command::Play);
        }
        if let Some(warning) = warning {
            runner.workspace.shared.complain(warning);
        }
        Ok(runner)
    }

    pub fn command(&mut self, command: Command) {
        self.workspace.command(command);
        self.poll();
    }

    /// Closes the dialog with the command that it came to.
    pub fn answer(&mut self, command: Command) {
        self.command(Command::Answer(Box::new(command)));
    }

    /// Tells the workspace what the job and the autosaves have done since the last tick, and begins
    /// the work for a frame. `now` is the time since the viewer started.
    pub fn tick(&mut self, now: Duration) {
        if let Some((id, job)) = self.job.take_if(|(_, job)| job.is_finished()) {
            self.workspace.reply(id, Reply::JobEnded(job.outcome()));
        } else if let Some((id, job)) = &self.job {
            self.workspace.reply(*id, Reply::JobProgress(job.progress()));
            while let Some(news) = job.take_news() {
                self.workspace.reply(*id, Reply::JobNews(news));
            }
        }
        for (&id, autosave) in &mut self.autosaves {
            if let Some(outcome) = autosave.outcome() {
                self.workspace.reply(id, Reply::Autosaved(outcome));
            }
        }
        self.workspace.tick(now);
        self.poll();
    }

    /// Does all that can be done without waiting.
    pub fn poll(&mut self) {
        loop {
            self.workspace.poll();
            let requests = std::mem::take(&mut self.workspace.shared.requests);
            let mut has_progressed = !requests.is_empty();
            for (id, request) in requests {
                if let Some(reply) = self.carry_out(id, request) {
                    self.workspace.reply(id, reply);
                }
            }
            for (id, mut task) in std::mem::take(&mut self.tasks) {
                match task.poll() {
                    Some(done) => {
                        self.conclude(id, done);
                        has_progressed = true;
                    }
                    None => self.tasks.push((id, task)),
                }
            }
            if !has_progressed {
                return;
            }
        }
    }

    /// Waits until the world has arrived and been sampled. This is not for a viewer with a screen
    /// to keep live.
    #[cfg(feature = "terminal")]
    pub fn settle(&mut self) -> Result<()> {
        sit_out(self.finish())?;
        while self.workspace.until_next_tick() == Some(Duration::ZERO) {
            self.tick(Duration::ZERO);
            sit_out(self.finish())?;
        }
        Ok(())
    }

    /// Waits until nothing is under way.
    async fn finish(&mut self) -> Result<()> {
        self.poll();
        while !self.tasks.is_empty() || self.workspace.documents().iter().any(|doc| doc.is_lent()) {
            yield_now().await;
            self.poll();
        }
        self.workspace.shared.health.fatal.take().map_or(Ok(()), Err)
    }

    /// Carries out a request from the tab `id`, or starts the task or job that will. Returns the
    /// reply only if it is ready at once. Some requests have none.
    fn carry_out(&mut self, id: DocumentId, request: Request) -> Option<Reply> {
        match request {
            Request::Open(opening) => self.open(id, *opening),
            Request::ReadEntry { stamping, budget } => {
                let loaded = disk::entry(&stamping.id, &self.folders, budget);
                return Some(Reply::Entry(stamping, loaded.map(Box::new)));
            }
            Request::Write(timeline, writing) => {
                self.tasks.push((id, Task::new(write(timeline, writing))))
            }
            Request::ReadTour(choice) => {
                let folders = self.folders.clone();
                let finding = async {
                    Done::Reply(Reply::Tour(
                        in_background(move || tours::find(choice, &folders)).await,
                    ))
                };
                self.tasks.push((id, Task::new(finding)));
            }
            Request::ListLibrary => {
                let folders = self.folders.clone();
                let listing = async {
                    Done::Reply(Reply::Library(
                        in_background(move || disk::library(&folders)).await,
                    ))
                };
                self.tasks.push((id, Task::new(listing)));
            }
            Request::Study { kind, runtime, pattern, subject } => {
                self.set_job(id, Job::study(kind, &runtime, *pattern, subject))
            }
            Request::Search { runtime, soups } => self.set_job(id, Job::search(&runtime, *soups)),
            Request::Explore { runtime, request } => {
                self.set_job(id, Job::explore(&runtime, *request))
            }
            Request::RunScript(errand) => self.set_job(id, Job::script(*errand)),
            Request::AnswerScript(text) => {
                let (_, job) = self.job.as_ref()?;
                job.answer(text);
            }
            Request::CancelJob => {
                let (_, job) = self.job.as_ref()?;
                job.cancel();
            }
            Request::Autosave(work) => {
                let work = self.with_viewer(*work);
                self.autosave(id).write(work)
            }
            Request::DeleteAutosave => self.autosave(id).clear(),
            Request::LeaveAutosave(work) => {
                let work = self.with_viewer(*work);
                if let Err(error) = self.autosave(id).rescue(work) {
                    self.workspace.shared.report(error);
                }
                self.autosaves.remove(&id);
            }
            Request::FindOrphans => {
                let mut claims = Claim::orphans(&self.folders.autosaves()?);
                claims.sort_by_cached_key(|claim| {
                    let label = claim.label();
                    (label.viewer, label.tab)
                });
                let orphans = claims.iter().map(|claim| (claim.label(), claim.age())).collect();
                self.orphans = claims.into();
                return Some(Reply::Orphans(orphans));
            }
            Request::DeleteOrphans => self.orphans.drain(..).for_each(Claim::discard),
            Request::ReleaseOrphans => self.orphans.clear(),
        }
        None
    }

    /// Starts a task that reads and opens a world for the tab `id`. An orphan is the next autosave
    /// that a crash left behind, and the tab takes it over as its own.
    fn open(&mut self, id: DocumentId, Opening { origin, recipe, runtime, after_open }: Opening) {
        let orphan = if matches!(origin, Origin::Orphan) { self.orphans.pop_front() } else { None };
        // Recovered work comes back just as it was.
        let ignores_script = self.workspace.shared.ignores_scripts && orphan.is_none();
        let recipe = Recipe { ignores_script, ..recipe };
        let origin = orphan.as_ref().map_or(origin, Claim::origin);
        let folders = self.folders.clone();
        let budget = runtime.budget;
        let progress = runtime.progress.clone();
        let task = async move {
            let source =
                in_background(move || disk::source(origin, &folders, budget, &progress)).await;
            let file = source.as_ref().ok().and_then(Source::path).and_then(disk::on_disk);
            let opened = async { source?.open(&recipe, &runtime, Timeline::DEFAULT_BUDGET).await };
            let opened =
                opened.await.map(Box::new).map_err(|error| runtime.progress.explain(error));
            match (opened, orphan) {
                (Ok(mut opened), Some(claim)) => {
                    // The world belongs to the file that it was being edited as, not to the
                    // autosave.
                    opened.path = claim.label().path;
                    Done::Recovered(Reply::Opened(after_open, Ok((opened, None))), claim)
                }
                (opened, _) => {
                    Done::Reply(Reply::Opened(after_open, opened.map(|opened| (opened, file))))
                }
            }
        };
        self.tasks.push((id, Task::new(task)));
    }

    /// Gives the tab `id` the reply from a task that has ended. The runner keeps whatever came with
    /// it: the autosave that the world was recovered from, or the job that exports an animation.
    fn conclude(&mut self, id: DocumentId, done: Done) {
        let reply = match done {
            Done::Reply(reply) => reply,
            Done::Recovered(reply, claim) => {
                self.autosave(id).adopt(claim);
                reply
            }
            Done::AnimationExport(reply, job) => {
                self.set_job(id, job);
                reply
            }
        };
        self.workspace.reply(id, reply);
    }

    fn set_job(&mut self, id: DocumentId, job: Job) {
        if let Some((_, earlier)) = self.job.replace((id, job)) {
            earlier.abandon();
        }
    }

    /// Notes which viewer some work is from, so that its tabs are restored together.
    fn with_viewer(&self, mut work: UnsavedWork) -> UnsavedWork {
        work.label.viewer = self.started;
        work
    }

    fn autosave(&mut self, id: DocumentId) -> &mut Autosave {
        self.autosaves.entry(id).or_insert_with(|| Autosave::new(self.folders.autosaves()))
    }

    pub fn save_settings(&mut self) -> Result<()> {
        self.settings.save(&self.workspace.shared.preferences.settings)
    }

    /// Waits for the work under way, and then ends as [`Self::leave`] does.
    pub fn close(mut self, ending: Ending) -> Result<()> {
        let finished = sit_out(self.finish());
        self.leave(ending).and(finished)
    }

    /// Ends the viewer at once: stops its job, saves the settings, and writes the autosaves that
    /// must stay behind for the next start. The others are deleted.
    pub fn leave(mut self, ending: Ending) -> Result<()> {
        let mut outcome = Ok(());
        if let Some((_, job)) = self.job.take() {
            job.abandon();
        }
        if let Err(error) = self.save_settings() {
            wording::warn(error);
        }
        for doc in self.workspace.documents() {
            let mut autosave =
                self.autosaves.remove(&doc.id).unwrap_or(Autosave::new(self.folders.autosaves()));
            // A tab reaches Exit only once the user has saved or discarded its edits.
            let has_nothing_to_keep = doc.clock.phase == Phase::Exit || !doc.has_unsaved_edits();
            if ending == Ending::Ordinary && has_nothing_to_keep {
                autosave.clear();
            } else if let Some(work) = doc.work() {
                match autosave.rescue(self.with_viewer(work)) {
                    Ok(path) => wording::note(format_args!(
                        "emberlife: your unsaved work is in {}",
                        path.display()
                    )),
                    Err(error) => outcome = Err(error),
                }
            }
        }
        outcome
    }
}

/// Writes a file, or for an animation starts the job that will. The timeline goes back in the
/// reply.
async fn write(timeline: Box<Timeline>, writing: Box<Writing>) -> Done {
    let mut copy = Vec::new();
    let outcome = disk::write(&writing, &timeline, &mut copy).await;
    match (&outcome, &writing.content) {
        (Ok(Written::AnimationExport), Content::Animation { framing, player, export, .. }) => {
            let export_job = AnimationExport {
                save: copy,
                runtime: timeline.universe().runtime().for_job(),
                framing: *framing,
                player: (**player).clone(),
                export: *export,
                path: writing.path.clone(),
            };
            let job = Job::animation(export_job);
            Done::AnimationExport(Reply::Written(timeline, writing, outcome), job)
        }
        _ => Done::Reply(Reply::Written(timeline, writing, outcome)),
    }
}
