//! The open documents, and the ways in: commands, the time, and the system's replies.

mod all_tabs;

use std::path::PathBuf;
use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
use emberlife_life::RuleSpec;

use super::actions::{self, files, studying, time};
use super::command::Command;
use super::dialog::PathUse;
use super::document::{Document, Phase, View};
use super::effect::{Content, DocumentId, Origin, Reply, Request, Written};
use super::shared::{Notice, SharedState, TabChange};
use super::tour::TourChoice;
use crate::device::Gpu;
use crate::files::open::Source;
use crate::files::recipe::Recipe;
use crate::history::Timeline;

/// How often a background job's progress is shown.
const JOB_POLL: Duration = Duration::from_millis(100);

/// Time is counted from any start that the caller likes.
pub struct Workspace {
    /// The tabs, from left to right. Never empty.
    documents: Vec<Document>,
    /// The one that is shown, and takes the commands.
    front: usize,
    pub shared: SharedState,
    next_id: u64,
    now: Duration,
}

impl Workspace {
    pub fn new(shared: SharedState, timeline: Timeline, view: View) -> Self {
        let mut workspace =
            Self { documents: Vec::new(), front: 0, shared, next_id: 0, now: Duration::ZERO };
        workspace.add(timeline, view);
        workspace
    }

    /// Puts a new document in front.
    pub fn add(&mut self, timeline: Timeline, view: View) {
        self.documents.push(Document::new(DocumentId(self.next_id), timeline, view));
        self.next_id += 1;
        self.bring_forward(self.documents.len() - 1);
    }

    /// Shows the tab at `index`, and ends any gesture that was under way.
    fn bring_forward(&mut self, index: usize) {
        self.front = index;
        for (place, doc) in self.documents.iter_mut().enumerate() {
            doc.is_in_front = place == index;
            doc.editor.release();
            // A hidden tab drops its samples, and takes new ones when it is next shown.
            if !doc.is_in_front {
                doc.samples.sampled = None;
                doc.samples.asked = None;
            }
        }
        // The time that the tab spent behind others is not made up for.
        self.documents[index].clock.playback.reset();
    }

    /// An empty tab on the same device, under the rule of the one in front.
    fn add_empty(&mut self) -> Result<()> {
        let status = self.front().status();
        let mut view = self.front().view.fresh();
        let runtime = Runtime { progress: Progress::idle(), ..status.runtime.clone() };
        view.introduce(None, None);
        let spec = RuleSpec { rule: status.spec.rule.clone(), ..RuleSpec::default() };
        let generation = 0;
        self.add(Timeline::empty(&runtime, &spec, generation, Timeline::DEFAULT_BUDGET)?, view);
        Ok(())
    }

    /// Opens, closes or switches tabs. The tab that is then in front takes over the pointer, the
    /// size of the view, and the commands that were still waiting.
    fn change_tab(&mut self, tab_change: TabChange) -> Result<()> {
        let old = self.front;
        let count = self.documents.len();
        let pointer = self.front().view.pointer;
        let size = self.front().view.camera.size;
        let waiting = std::mem::take(&mut self.documents[old].queue.waiting);
        match tab_change {
            TabChange::New => self.add_empty()?,
            TabChange::By(by) => {
                self.bring_forward((old as isize + by).rem_euclid(count as isize) as usize)
            }
            TabChange::To(id) => {
                let index = self.documents.iter().position(|doc| doc.id == id);
                self.bring_forward(index.unwrap_or(old));
            }
            TabChange::Close => {
                // There is always a tab, so an empty one replaces the last.
                if count == 1 {
                    self.add_empty()?;
                }
                self.documents.remove(old);
                self.bring_forward(old.min(self.documents.len() - 1));
            }
        }
        let doc = &mut self.documents[self.front];
        doc.queue.waiting.extend(waiting);
        doc.view.pointer = pointer;
        doc.view.resize(size);
        Ok(())
    }

    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    pub fn front(&self) -> &Document {
        &self.documents[self.front]
    }

    fn front_and_shared(&mut self) -> (&mut Document, &mut SharedState) {
        (&mut self.documents[self.front], &mut self.shared)
    }

    pub fn view_mut(&mut self) -> &mut View {
        &mut self.front_and_shared().0.view
    }

    /// Opens the first world, or with none plays `tour`.
    pub fn launch(&mut self, world: Option<(Source, Recipe)>, tour: TourChoice) {
        let (doc, shared) = self.front_and_shared();
        match world {
            Some((source, recipe)) => files::open(doc, shared, Origin::Given(source), recipe),
            None => doc.await_reply(shared, Request::ReadTour(tour)),
        }
    }

    /// Moves on to the tour's next pattern. The document must be idle.
    #[cfg(feature = "terminal")]
    pub fn next_stop(&mut self) {
        let (doc, shared) = self.front_and_shared();
        actions::touring::go(doc, shared, 1);
    }

    /// From now on errors are shown, and work that a crashed viewer left behind is offered.
    pub fn attend(&mut self) {
        self.shared.health.is_attended = true;
        self.shared.requests.push((self.front().id, Request::FindOrphans));
    }

    /// Carries out a command, at once or as soon as the world is ready for it.
    pub fn command(&mut self, command: Command) {
        // Closing the window is an answer to any dialog that is open.
        let is_quit = match &command {
            Command::Answer(answer) => **answer == Command::Quit,
            command => *command == Command::Quit,
        };
        if is_quit {
            self.shared.quitting = None;
            if self.ask_before_quitting() {
                return;
            }
        }
        let (doc, shared) = self.front_and_shared();
        actions::accept(doc, shared, command);
    }

    /// Takes in the system's answer to a request from the tab `id`, which may have been closed
    /// since.
    pub fn reply(&mut self, id: DocumentId, reply: Reply) {
        if let Reply::Written(_, writing, Ok(Written::Exported)) = &reply
            && let Content::Tour(file) = &writing.content
        {
            self.note_saved_in(file);
        }
        let doc = self.documents.iter_mut().find(|doc| doc.id == id);
        match (reply, doc) {
            (Reply::Library(library), _) => {
                self.shared.library = library;
                self.shared.is_listing = false;
                self.documents[self.front].queue.has_news = true;
            }
            (Reply::JobProgress(share), _) => {
                if let Some(job) = &mut self.shared.job {
                    job.progress = share;
                }
            }
            (Reply::JobNews(news), _) => studying::take_news(&mut self.shared, news),
            (Reply::JobEnded(outcome), doc) => {
                studying::take_outcome(doc, &mut self.shared, outcome)
            }
            (reply, Some(doc)) => actions::take_reply(doc, &mut self.shared, reply),
            (_, None) => {}
        }
    }

    /// Begins a frame's worth of work. [`Self::poll`] carries it on.
    pub fn tick(&mut self, now: Duration) {
        self.now = now;
        self.shared.notice.take_if(|notice| notice.has_expired(now));
        for doc in &mut self.documents {
            if doc.is_seeking() {
                // A device counts as sound again once it has run for a while after a loss.
                // Replaying the world may take long, so that while is counted from the end of the
                // replay.
                self.shared.health.restoring_at = now;
            }
            time::tick(doc, &self.shared, now);
        }
    }

    /// Carries on each document's work as far as it goes without waiting. If that changes the tab
    /// in front, it polls again, so that the commands which the new tab took over are started.
    pub fn poll(&mut self) {
        for doc in &mut self.documents {
            actions::proceed(doc, &mut self.shared);
        }
        if let Some(tab_change) = self.shared.tab_change.take() {
            if let Err(error) = self.change_tab(tab_change) {
                self.shared.report(error);
            }
            return self.poll();
        }
        match self.gather_tour() {
            Ok(true) => return self.poll(),
            Ok(false) => {}
            Err(error) => self.shared.report(error),
        }
        if self.pass_quit_on() {
            self.poll();
        }
    }

    /// Whether something is waiting for the GPU or the system, so that [`Self::poll`] is soon due.
    pub fn is_busy(&self) -> bool {
        self.shared.is_listing || !self.documents.iter().all(Document::is_idle)
    }

    /// Whether Esc has something to back out of before it comes to the panels.
    pub fn has_something_to_cancel(&self) -> bool {
        let doc = self.front();
        let has_error = self.shared.notice.as_ref().is_some_and(|notice| notice.is_error);
        let is_working = self.shared.job.is_some()
            || doc.is_seeking()
            || doc.is_behind()
            || doc.is_in_long_step();
        self.shared.dialog.is_some() || has_error || is_working || doc.editor.has_begun_something()
    }

    /// Whether the user has quit.
    pub fn is_over(&self) -> bool {
        self.front().clock.phase == Phase::Exit
    }

    /// How long after the last tick the next is due. `None` means that none is needed until the
    /// user does something.
    pub fn until_next_tick(&self) -> Option<Duration> {
        let job = self.shared.job.as_ref().map(|_| JOB_POLL);
        let notice_ends = self.shared.notice.as_ref().and_then(Notice::end);
        let notice = notice_ends.map(|time| time.saturating_sub(self.now));
        let documents =
            self.documents.iter().filter_map(|doc| time::until_next_tick(doc, &self.shared));
        documents.chain(job).chain(notice).min()
    }

    /// Whether [`Self::recover`] would ask for a device now.
    pub fn awaits_device(&self) -> bool {
        self.shared.health.lost_device.is_some() && !self.is_busy()
    }

    /// If the device has been lost, moves to the one that `reopen` gives and replays to where each
    /// world was. An error means that the viewer must end.
    pub fn recover(&mut self, reopen: impl FnOnce() -> Result<Option<Gpu>>) -> Result<()> {
        let is_busy = self.is_busy();
        let health = &mut self.shared.health;
        if let Some(error) = health.fatal.take() {
            return Err(error);
        }
        // A task or the system may still have a timeline, so the loss waits for a later call.
        if is_busy {
            return Ok(());
        }
        let Some(cause) = health.lost_device.take() else { return Ok(()) };
        let is_lost_too_often = health.record_loss(self.now);
        if is_lost_too_often {
            let cause = cause.trim_end();
            return Err(Error::DeviceLost(format!("{cause}, and it keeps happening")));
        }
        let gpu = reopen().map_err(|error| time::failed_recovery(&cause, error))?;
        let gpu = gpu.map(Gpu::polled);
        for doc in &mut self.documents {
            time::rebuild(doc, gpu.clone(), cause.clone());
        }
        Ok(())
    }

    /// What the user is waiting for, and the share of it that is done.
    pub fn progress(&self) -> Option<(String, f32)> {
        let job = self.shared.job.as_ref().map(|job| (job.kind.label().to_owned(), job.progress));
        job.or_else(|| self.front().progress())
    }

    /// What a dialog proposes as the path.
    pub fn suggested_path(&self, what: PathUse) -> PathBuf {
        if let Some(refused) = &self.shared.refused {
            return refused.clone();
        }
        if what == PathUse::Tour
            && let Some(tour) = &self.shared.tour_file
        {
            return tour.clone();
        }
        self.front().file.suggested_path(what, &self.shared.places.working)
    }
}
