//! What the world becomes as it stands, and a sweep's gallery. Both are worked out on the side.
//!
//! A *situation* is all that the outcome depends on. Its `head` is the last edit that the world has
//! had or will have.

use std::sync::Arc;
use std::time::Duration;

use emberlife_analysis::lanes::{Fitter, Part};
use emberlife_analysis::outcome::Outcome;
use emberlife_analysis::sweep::Gallery;
use emberlife_base::IN_BROWSER;
use emberlife_base::error::Result;
use emberlife_base::executor::Task;
use emberlife_base::progress::Progress;
use emberlife_life::{Cells, Point, Rect, Rule};

use crate::control::command::PasteMode;
use crate::history::{EventId, Moment};

/// The time that an answer may take. A browser has one thread, and stands still meanwhile.
pub const PATIENCE: Duration = Duration::from_millis(if IN_BROWSER { 300 } else { 5000 });

/// All that decides an outcome.
#[derive(Clone)]
pub struct Situation {
    /// The last edit that the world has had or will have.
    pub head: EventId,
    pub rule: Rule,
    /// A world that only runs on has the same outcome, so then its generation is left out.
    pub generation: Option<u64>,
    pub floating: Option<(Arc<Cells>, Point, PasteMode)>,
    pub selection: Option<Rect>,
}

impl PartialEq for Situation {
    fn eq(&self, other: &Self) -> bool {
        // Floating cells are compared by address, which is quick however many they are. The rule is
        // left out, since changing it is an edit and so changes `head`.
        let key = |it: &Self| {
            let floating =
                it.floating.as_ref().map(|(cells, at, mode)| (Arc::as_ptr(cells), *at, *mode));
            (it.head, it.generation, floating, it.selection)
        };
        key(self) == key(other)
    }
}

/// Work that is cancelled when it is dropped.
pub struct Pending<T> {
    task: Task<Result<T>>,
    progress: Progress,
}

impl<T: 'static> Pending<T> {
    pub fn start(work: impl AsyncFnOnce(Progress) -> Result<T> + 'static) -> Self {
        let progress = Progress::default();
        Self { task: Task::new(work(progress.clone())), progress }
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// The answer of some work, if it has just ended.
fn finished<T>(pending: &mut Option<Pending<T>>) -> Option<Result<T, String>> {
    let answer = pending.as_mut()?.task.poll()?;
    *pending = None;
    Some(answer.map_err(|error| error.to_string()))
}

/// What lanes are wanted for. A world is known by its last edit and its generation.
#[derive(Clone)]
pub enum LaneQuestion {
    Floating(Arc<Cells>),
    Selected(Rect, (EventId, u64)),
    Snapping(Arc<Part>, (EventId, u64)),
}

impl PartialEq for LaneQuestion {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Floating(one), Self::Floating(other)) => Arc::ptr_eq(one, other),
            (Self::Selected(one, then), Self::Selected(other, now)) => one == other && then == now,
            (Self::Snapping(one, then), Self::Snapping(other, now)) => {
                Arc::ptr_eq(one, other) && then == now
            }
            _ => false,
        }
    }
}

pub enum LaneFinding {
    Ship { cells: Cells, heading: Point },
    Fitter(Arc<Fitter>),
}

#[derive(Default)]
pub struct Forecast {
    pub(in crate::control) lane_question: Option<LaneQuestion>,
    pub(in crate::control) next_lanes: Option<Pending<LaneFinding>>,
    /// The selected or floating ship, and its move in a period. Floating cells are not yet moved to
    /// where they float.
    pub ship_lane: Option<(Cells, Point)>,
    pub(in crate::control) situation: Option<Situation>,
    /// The last outcome, or why there is none. It stays until the next is known, so that it does
    /// not flicker as a paste is dragged, unless the rule has changed.
    pub outcome: Option<Result<Outcome, String>>,
    pub(in crate::control) next_outcome: Option<Pending<Outcome>>,
    pub(in crate::control) gallery: Option<Result<Gallery, String>>,
    pub(in crate::control) sweep: Option<Pending<Gallery>>,
    /// The world that the sweep was made in.
    pub(in crate::control) swept: Option<Swept>,
}

/// A world as it was when a part of it was swept. Each trial is set up in this world.
#[derive(Clone)]
pub struct Swept {
    pub moment: Moment,
    /// The selection that held the part. A floating part had none.
    pub lifted: Option<Rect>,
    /// The cells without the part.
    pub rest: Cells,
    /// The last edit of that world, and those that have only set up a trial in it since.
    pub heads: Vec<EventId>,
}

impl Forecast {
    pub fn poll(&mut self) {
        if let Some(outcome) = finished(&mut self.next_outcome) {
            self.outcome = Some(outcome);
        }
        if let Some(gallery) = finished(&mut self.sweep) {
            self.gallery = Some(gallery);
        }
    }

    /// The lanes, if they have just been found.
    pub(in crate::control) fn take_lanes(&mut self) -> Option<LaneFinding> {
        finished(&mut self.next_lanes)?.ok()
    }

    /// The sweep's gallery, for a world whose last edit is `head`. Running does not lose it. An edit
    /// of anything else puts it away, until that edit is undone.
    pub fn gallery(&self, head: EventId) -> Option<&Result<Gallery, String>> {
        if self.swept.as_ref()?.heads.contains(&head) { self.gallery.as_ref() } else { None }
    }

    /// Notes that the floating paste has been put down, by the edit `after`. If that was the part
    /// which was swept, the gallery stays good.
    pub(in crate::control) fn note_placed(&mut self, before: EventId, after: EventId) {
        if let Some(swept) = &mut self.swept
            && swept.lifted.is_none()
            && swept.heads.first() == Some(&before)
        {
            swept.heads.push(after);
        }
    }

    /// Whether the outcome is that of an earlier world.
    pub fn is_out_of_date(&self) -> bool {
        self.next_outcome.is_some()
    }

    pub fn is_working(&self) -> bool {
        self.next_outcome.is_some() || self.sweep.is_some() || self.next_lanes.is_some()
    }

    /// The share of a sweep that is done, while there is one.
    pub fn sweep_progress(&self) -> Option<f32> {
        self.sweep.as_ref().map(|sweep| sweep.progress.share())
    }
}
