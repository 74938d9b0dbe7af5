//! Long work done beside the viewer. Studies and searches go to a worker, and an animation takes
//! turns with the frames.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use emberlife_analysis::budgets::DEFAULT_MAX;
use emberlife_analysis::explore::ExploreRequest;
use emberlife_analysis::search::Soups;
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::detach;
use emberlife_base::progress::Progress;
use emberlife_engine::Runtime;
use emberlife_life::Pattern;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;

use super::wire::{Answer, Order, Series, WorkerMessage};
use crate::control::effect::JobKind;
use crate::control::report::{self, Errand, Finding, Subject};
use crate::system::page;
use crate::system::work::AnimationExport;

struct State {
    progress: Progress,
    /// What a worker's news counts up to.
    total: u64,
    /// The soups of a search.
    soups: Option<Soups>,
    so_far: RefCell<Option<Answer>>,
    /// Whether the viewer has yet to be given `so_far`.
    has_news: Cell<bool>,
    outcome: RefCell<Option<Result<Finding>>>,
}

impl State {
    fn new(total: u64, soups: Option<Soups>) -> Rc<Self> {
        Rc::new(Self {
            progress: Progress::default(),
            total,
            soups,
            has_news: Cell::new(false),
            so_far: RefCell::default(),
            outcome: RefCell::default(),
        })
    }

    fn end(&self, answer: Result<Answer>) {
        let finding = answer.map(|answer| answer.finding(self.soups.as_ref()));
        self.outcome.borrow_mut().get_or_insert(finding);
    }

    /// Takes in one message from the worker, which comes as JSON.
    fn hear(&self, news: &str) {
        match serde_json::from_str(news) {
            Ok(WorkerMessage::Reached(done)) => drop(self.progress.report(done, self.total)),
            Ok(WorkerMessage::SoFar(answer)) => {
                match &answer {
                    Answer::Haul(haul, _) => drop(self.progress.report(haul.soups, self.total)),
                    Answer::Rules(rules) => drop(self.progress.report(rules.tried, self.total)),
                    _ => {}
                }
                self.has_news.set(true);
                self.so_far.replace(Some(answer));
            }
            Ok(WorkerMessage::Ended(answer)) => self.end(answer.map_err(Error::Invalid)),
            Err(error) => self.end(Err(Error::invalid(error))),
        }
    }
}

/// A worker, and the listeners that must outlive it.
struct Hired {
    worker: page::Worker,
    _listeners: [Closure<dyn Fn(String)>; 2],
}

impl Drop for Hired {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

pub struct Job {
    state: Rc<State>,
    hired: Option<Hired>,
}

impl Job {
    /// Starts a worker on `order`, whose messages update `state`. If the order could not be made,
    /// the job has no worker and has already ended with that error.
    fn hire(kind: JobKind, state: Rc<State>, order: Result<Order>) -> Self {
        let hearing = state.clone();
        let failing = state.clone();
        let on_news = Closure::<dyn Fn(String)>::new(move |news: String| hearing.hear(&news));
        let on_failure = Closure::<dyn Fn(String)>::new(move |cause: String| {
            failing.end(Err(Error::Unavailable(format!("{} failed: {cause}", kind.label()))));
        });
        let hired = order
            .and_then(|order| serde_json::to_string(&order).map_err(Error::invalid))
            .map(|order| Hired {
                worker: page::start_worker(
                    &order,
                    on_news.as_ref().unchecked_ref(),
                    on_failure.as_ref().unchecked_ref(),
                ),
                _listeners: [on_news, on_failure],
            });
        Self { hired: hired.map_err(|error| state.end(Err(error))).ok(), state }
    }

    pub fn study(kind: JobKind, _: &Runtime, pattern: Pattern, subject: Subject) -> Self {
        let state = State::new(DEFAULT_MAX, None);
        Self::hire(kind, state, Order::study(kind, subject, &pattern))
    }

    /// Cancelled, it reports what it has.
    pub fn search(_: &Runtime, soups: Soups) -> Self {
        let order = Series::of(&soups).map(Order::Search);
        Self::hire(JobKind::Search, State::new(soups.count, Some(soups)), order)
    }

    pub fn explore(_: &Runtime, request: ExploreRequest) -> Self {
        Self::hire(JobKind::Explore, State::new(request.count, None), Ok(Order::Explore(request)))
    }

    pub fn take_news(&self) -> Option<report::News> {
        let so_far = self.state.has_news.take().then(|| self.state.so_far.borrow().clone())??;
        match so_far.finding(self.state.soups.as_ref()) {
            Finding::Report(finds) => Some(report::News::Finds(finds)),
            Finding::Rules(exploration) => Some(report::News::Rules(exploration)),
            _ => None,
        }
    }

    /// A page has no Python, so its menu never asks for this.
    pub fn script(_: Errand) -> Self {
        let state = State::new(0, None);
        state.end(Err(Error::Unavailable("scripts need the installed emberlife".into())));
        Self { state, hired: None }
    }

    pub fn answer(&self, _: String) {}

    /// Starts to export an animation. It has no worker, and runs on the page between frames.
    pub fn animation(export_job: AnimationExport) -> Self {
        let state = State::new(0, None);
        let seen = state.clone();
        detach(async move || {
            let outcome = export_job.write(&seen.progress).await;
            seen.outcome.replace(Some(outcome));
        });
        Self { state, hired: None }
    }

    pub fn progress(&self) -> f32 {
        self.state.progress.share()
    }

    pub fn cancel(&self) {
        self.state.progress.cancel();
        if self.hired.is_some() {
            self.state.end(self.state.so_far.take().ok_or(Error::Interrupted));
        }
    }

    pub fn abandon(self) {
        self.cancel();
    }

    pub fn is_finished(&self) -> bool {
        self.state.outcome.borrow().is_some()
    }

    pub fn outcome(self) -> Result<Finding> {
        self.state.outcome.take().unwrap_or(Err(Error::Interrupted))
    }
}
