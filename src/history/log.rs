//! Every change ever made, as a tree: an edit made in the past starts a new line and keeps the old.
//!
//! An *event* is one change, and a *line* is an event with all those that led to it.

use emberlife_engine::Change;
use emberlife_life::script_frame::ScriptFrame;
use emberlife_life::{Cells, Point, Rect, RuleSpec};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EventId(pub(super) usize);

#[derive(Clone, Debug)]
pub struct Event {
    pub parent: Option<EventId>,
    pub generation: u64,
    pub change: Change,
    /// How far this and the earlier edits have moved the world as a whole. A script goes with it.
    pub shift: Point,
}

/// One state of the world: `event` and all before it have happened, and time has run to
/// `generation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub event: EventId,
    pub generation: u64,
}

/// The first event is a [`Change::Rule`] on an empty world. Parents come before their children.
#[derive(Clone, Debug)]
pub struct Log {
    pub(super) events: Vec<Event>,
}

impl Log {
    pub fn new(spec: &RuleSpec, generation: u64) -> Self {
        Self {
            events: vec![Event {
                parent: None,
                generation,
                change: Change::Rule(spec.clone()),
                shift: Point::default(),
            }],
        }
    }

    pub fn origin(&self) -> Moment {
        Moment { event: EventId(0), generation: self.events[0].generation }
    }

    /// The event that laid down the pattern which the world was opened with, and its cells.
    pub fn opening(&self) -> Option<(EventId, &Cells)> {
        let at_start =
            self.events.iter().take_while(|it| it.generation == self.origin().generation);
        at_start.enumerate().find_map(|(index, event)| match &event.change {
            Change::Stamp { cells, .. } => Some((EventId(index), &**cells)),
            _ => None,
        })
    }

    /// The frame of a script on the world as it was opened. `header` is the box that its file gave.
    pub fn script_frame(&self, header: Option<Rect>) -> ScriptFrame {
        let Moment { event, generation } = self.origin();
        let cells = self.opening().and_then(|(_, cells)| cells.bounds());
        ScriptFrame::new(header, self.spec_at(event).grid, cells, generation)
    }

    pub fn get(&self, id: EventId) -> &Event {
        &self.events[id.0]
    }

    pub fn push(&mut self, at: Moment, change: Change) -> EventId {
        let shift = self.get(at.event).shift;
        self.events.push(Event {
            parent: Some(at.event),
            generation: at.generation,
            change,
            shift,
        });
        EventId(self.events.len() - 1)
    }

    /// Whether an event moved the world as a whole.
    pub fn is_move(&self, event: &Event) -> bool {
        event.parent.is_some_and(|parent| self.get(parent).shift != event.shift)
    }

    /// `id` and its ancestors, latest first.
    pub fn lineage(&self, id: EventId) -> impl Iterator<Item = EventId> {
        std::iter::successors(Some(id), |&id| self.get(id).parent)
    }

    /// The moment at `generation` on the line that leads to `head`, after that generation's edits.
    pub fn moment_at(&self, head: EventId, generation: u64) -> Moment {
        let event = self.lineage(head).find(|&id| self.get(id).generation <= generation);
        event.map_or(self.origin(), |event| Moment { event, generation })
    }

    /// The first generation with an edit that only one of two lines has. Each line is given by its
    /// last event. Returns `None` if they are the same line.
    pub fn parting(&self, mut one: EventId, mut other: EventId) -> Option<u64> {
        let mut first = None;
        // Both lines are walked back until they meet.
        while one != other {
            // Parents have lower ids, so the higher id cannot be on the other line.
            let later = self.get(one.max(other));
            let earliest_so_far = first.unwrap_or(later.generation);
            first = Some(earliest_so_far.min(later.generation));
            // Only the first event has no parent, and it is never the later of two.
            (one, other) = (one.min(other), later.parent?);
        }
        first
    }

    pub fn spec_at(&self, id: EventId) -> RuleSpec {
        let spec =
            |id| if let Change::Rule(spec) = &self.get(id).change { Some(spec) } else { None };
        self.lineage(id).find_map(spec).cloned().unwrap_or_default()
    }

    /// Returns a test of whether running on from a moment, and replaying edits, reaches `goal`.
    ///
    /// Suppose that edit A is at generation 10, its child B is at 50, and the goal is B at 80. The
    /// test then passes A up to generation 50 and B up to 80. It fails A at 60, which has missed B,
    /// and any edit on another line.
    pub fn leads_to(&self, goal: Moment) -> impl Fn(Moment) -> bool + use<> {
        // Each event on the way lasts until the generation of the next, and the last until the
        // goal.
        let mut lasts_until = FxHashMap::default();
        let mut until = goal.generation;
        for id in self.lineage(goal.event) {
            lasts_until.insert(id, until);
            until = self.get(id).generation;
        }
        move |moment| {
            lasts_until.get(&moment.event).is_some_and(|&until| moment.generation <= until)
        }
    }
}
