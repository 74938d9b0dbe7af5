//! Long work done beside the viewer. Studies and searches go to a worker, and an animation takes
//! turns with the frames.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;

use super::wire::{Answer, News, Order, Series};
use crate::analysis::identify::default_max;
use crate::analysis::settling::DEFAULT_MAX;
use crate::control::effect::JobKind;
use crate::control::report::{Finding, Subject};
use crate::engine::Runtime;
use crate::error::{Error, Result};
use crate::executor::detach;
use crate::files::recipe::Recipe;
use crate::life::Pattern;
use crate::page;
use crate::progress::Progress;
use crate::system::work::{self, AnimationExport};

struct State {
    progress: Progress,
    /// What a worker's news counts up to.
    total: u64,
    /// That of a search's first soup.
    recipe: Recipe,
    so_far: RefCell<Option<Answer>>,
    outcome: RefCell<Option<Result<Finding>>>,
}

impl State {
    fn new(total: u64, recipe: Recipe) -> Rc<Self> {
        Rc::new(Self {
            progress: Progress::default(),
            total,
            recipe,
            so_far: RefCell::default(),
            outcome: RefCell::default(),
        })
    }

    fn end(&self, answer: Result<Answer>) {
        let finding =
            answer.map(|answer| Finding::Report(answer.report(self.recipe.clone()).into()));
        self.outcome.borrow_mut().get_or_insert(finding);
    }

    fn hear(&self, news: &str) {
        match serde_json::from_str(news) {
            Ok(News::Reached(done)) => drop(self.progress.report(done, self.total)),
            Ok(News::SoFar(answer)) => {
                if let Answer::Haul { soups, .. } = answer {
                    drop(self.progress.report(soups, self.total));
                }
                self.so_far.replace(Some(answer));
            }
            Ok(News::Ended(answer)) => self.end(answer.map_err(Error::Invalid)),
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

    pub fn study(kind: JobKind, runtime: &Runtime, pattern: Pattern, subject: Subject) -> Self {
        let length =
            if kind == JobKind::Census { DEFAULT_MAX } else { default_max(runtime, &pattern) };
        let state = State::new(length, Recipe::default());
        Self::hire(kind, state, Order::study(kind, subject, &pattern))
    }

    /// Cancelled, it reports what it has.
    pub fn search(_: &Runtime, recipe: Recipe, count: u64) -> Self {
        let order = work::soups(&recipe, count).and_then(Series::of).map(Order::Search);
        Self::hire(JobKind::Search, State::new(count, recipe), order)
    }

    pub fn animation(export_job: AnimationExport) -> Self {
        let state = State::new(0, Recipe::default());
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
