//! The tool in hand: the cursor, the selection, a floating paste, and the gesture under way.

use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_life::{Cells, Point, Rect, Rule};
use rustc_hash::FxHashMap;

use super::floating::Floating;
use super::view::View;
use super::world::Status;
use crate::control::command::Tool;
use crate::history::EventId;
use crate::render::Pixel;
use crate::script::labels::Grip;

/// A paste that has stood under the pointer for this long is where the user wanted it.
const RESTING_TIME: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub enum Gesture {
    Stroke {
        last: Point,
        state: u8,
    },
    /// It is drawn when the button is let go.
    Line {
        from: Point,
        to: Point,
    },
    Selecting {
        anchor: Point,
    },
    /// The selection was pressed at `anchor`. Once the pointer leaves that cell, its cells float.
    Moving {
        anchor: Point,
    },
    /// The button went down at `anchor` while a paste was floating at `from`. A drag moves the
    /// paste, and a click places it.
    Carrying {
        anchor: Point,
        from: Point,
        has_moved: bool,
    },
    /// The label tool is moving what it has a `grip` on, or else drawing an arrow.
    Labelling {
        from: Point,
        to: Point,
        grip: Option<Grip>,
        has_moved: bool,
    },
}

/// A part that has been moved, turned or advanced, and what it covers. So long as nothing else
/// happens, the next move takes the part alone and uncovers the rest.
#[derive(Clone)]
pub struct Carried {
    pub own: Cells,
    pub under: Cells,
    rect: Rect,
    /// The last edit, and the generation.
    moment: (EventId, u64),
}

pub struct Editor {
    pub tool: Tool,
    /// The state that is drawn.
    pub state: u8,
    carried: Option<Carried>,
    /// The labels that go with that part, so that it picks up no others on its way.
    pub carried_labels: Option<Vec<Grip>>,
    /// The cell cursor, while the keyboard edits.
    pub cursor: Option<Point>,
    pub selection: Option<Rect>,
    /// What was selected while each edit was the latest, for Undo and Redo to bring back.
    selections: FxHashMap<EventId, Rect>,
    pub floating: Option<Floating>,
    pub gesture: Option<Gesture>,
    /// Where a selection by keyboard began.
    anchor: Option<Point>,
    /// Where the floating paste was at the last tick, and since when.
    paste_resting: Option<(Point, Duration)>,
    /// Where it last stood for a while, or else where it appeared.
    paste_rested: Option<Point>,
}

impl Editor {
    pub fn with_tool(tool: Tool) -> Self {
        Self {
            tool,
            state: 1,
            carried: None,
            carried_labels: None,
            cursor: None,
            selection: None,
            selections: FxHashMap::default(),
            floating: None,
            gesture: None,
            anchor: None,
            paste_resting: None,
            paste_rested: None,
        }
    }

    /// Chooses the state that is drawn, if the rule has it.
    pub fn set_state(&mut self, state: u8, rule: &Rule) -> Result<()> {
        let states = rule.states();
        if u16::from(state) >= states {
            let last = states - 1;
            return Err(Error::invalid(format!("this rule has only the states 0 to {last}")));
        }
        self.state = state;
        Ok(())
    }

    pub fn is_drawing(&self) -> bool {
        matches!(
            self.gesture,
            Some(Gesture::Stroke { .. } | Gesture::Line { .. } | Gesture::Moving { .. })
        )
    }

    pub fn is_moving(&self) -> bool {
        matches!(self.gesture, Some(Gesture::Moving { .. }))
    }

    pub fn release(&mut self) {
        if self.is_moving() {
            self.floating = None;
        }
        self.gesture = None;
    }

    pub fn has_begun_something(&self) -> bool {
        self.gesture.is_some()
            || self.floating.is_some()
            || self.selection.is_some()
            || self.cursor.is_some()
    }

    /// Gives up the first of these that there is: a line or a drag, the floating paste, the
    /// selection, the cursor. Returns whether there was one.
    pub fn cancel(&mut self) -> bool {
        if matches!(
            self.gesture,
            Some(Gesture::Line { .. } | Gesture::Moving { .. } | Gesture::Labelling { .. })
        ) {
            self.release();
            return true;
        }
        self.anchor = None;
        self.floating.take().is_some()
            || self.selection.take().is_some()
            || self.cursor.take().is_some()
    }

    pub fn selection_in(&self, grid: Rect) -> Result<Rect> {
        self.selection.and_then(|rect| rect.intersection(grid)).ok_or_else(|| {
            Error::invalid("nothing is selected; drag with the Select tool (F4), or press Ctrl+A")
        })
    }

    /// Keeps the selection with `edit`, which is the latest, for Undo and Redo to bring back.
    pub fn remember_selection(&mut self, edit: EventId) {
        if let Some(selection) = self.selection {
            self.selections.insert(edit, selection);
        }
    }

    /// Selects what was selected while `edit` was the latest, if anything was.
    pub fn restore_selection(&mut self, edit: EventId) {
        if let Some(&selection) = self.selections.get(&edit) {
            self.selection = Some(selection);
        }
    }

    /// Selects a part that has just been put down, so that it can move on without what it covers.
    pub fn select_part(&mut self, own: Cells, under: Cells, rect: Rect, status: &Status) {
        let moment = (status.last_edit, status.goal);
        self.selection = Some(rect);
        self.carried = Some(Carried { own, under, rect, moment });
        self.carried_labels = Some(Vec::new());
    }

    /// The part that the last edit left in `rect`, unless the world has changed since.
    pub fn carried_in(&self, rect: Rect, status: &Status) -> Option<Carried> {
        let now = (status.last_edit, status.goal);
        self.carried.clone().filter(|carried| carried.rect == rect && carried.moment == now)
    }

    /// Puts the cursor on the cell of the grid that is nearest to `cell`.
    pub fn place_cursor(&mut self, cell: Option<Point>, grid: Rect) {
        self.cursor = cell.map(|cell| grid.nearest(cell));
    }

    /// Makes `floating` the paste, in place of any other.
    pub fn float(&mut self, floating: Floating) {
        self.paste_resting = None;
        self.paste_rested = Some(floating.at);
        self.floating = Some(floating);
    }

    pub fn unsnap(&mut self) {
        if let Some(floating) = &mut self.floating {
            floating.snapping = None;
        }
    }

    pub fn pin_paste(&mut self) {
        if let Some(floating) = &mut self.floating {
            floating.follows_pointer = false;
        }
    }

    /// Call this at each tick. It notes where the floating paste has stood for a while. Only a tick
    /// that still finds it there counts, so that a slow frame is not taken for a rest.
    pub fn note_rest(&mut self, now: Duration) {
        let Some(floating) = &self.floating else { return };
        self.paste_resting.take_if(|(at, _)| *at != floating.aim());
        let (at, since) = *self.paste_resting.get_or_insert((floating.aim(), now));
        if now >= since + RESTING_TIME {
            self.paste_rested = Some(at);
        }
    }

    /// When a tick would find that the floating paste has come to rest.
    pub fn rest_due(&self) -> Option<Duration> {
        self.floating.as_ref()?;
        let (at, since) = self.paste_resting?;
        (self.paste_rested != Some(at)).then_some(since + RESTING_TIME)
    }

    /// Notes where the pointer is, and takes a paste that follows it along. When the pointer leaves
    /// the world, as it does on the way to a button, the paste goes back to where it last stood.
    pub fn hover(&mut self, view: &mut View, pointer: Option<Pixel>) {
        let before = view.hovered();
        view.pointer = pointer;
        let Some(floating) = &mut self.floating else { return };
        if !floating.follows_pointer || view.hovered() == before {
            return;
        }
        let cell = view.hovered().or(self.paste_rested).unwrap_or(floating.aim());
        floating.point_at(cell, view.camera.at.zoom);
    }

    /// Acts on an arrow key: moves the paste or the cursor if there is one, else the view. With
    /// `select`, the cursor stretches a selection as it goes.
    pub fn arrow(&mut self, view: &mut View, grid: Rect, by: Point, select: bool) {
        if let Some(floating) = &mut self.floating {
            floating.nudge(by);
            view.reveal(floating.at);
        } else if let Some(from) = self.cursor {
            let to = grid.nearest(from.offset(by.x, by.y));
            self.anchor = if select { Some(self.anchor.unwrap_or(from)) } else { None };
            if let Some(anchor) = self.anchor {
                self.selection = Some(Rect::spanning(anchor, to));
            }
            self.cursor = Some(to);
            view.reveal(to);
        } else {
            let size = view.camera.size;
            let zoom = view.camera.at.zoom.max(1.0);
            // The view moves by a tenth of its shorter side, rounded up to whole cells.
            let stride = (f64::from(size.width.min(size.height)) / 10.0 / zoom).ceil() * zoom;
            view.pan(by.x as f64 * stride, by.y as f64 * stride);
        }
    }
}
