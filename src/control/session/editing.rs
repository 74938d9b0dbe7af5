//! Drawing, selecting, pasting and the other ways of changing cells.

use std::sync::Arc;

use super::Session;
use crate::control::job::Job;
use crate::control::phase::Trigger;
use crate::control::{Command, Effect, Tool};
use crate::device::Blocking;
use crate::engine::Change;
use crate::formats::Loaded;
use crate::life::{Cells, Pattern, Point, Rect, RuleSpec, Soup, Turn};
use crate::messages::error::{Error, Result};
use crate::messages::wording::grouped;
use crate::render::Pixel;

/// Zoomed out further than this, a stroke would scatter cells that cannot be seen or aimed.
const LEAST_DRAWING_ZOOM: f64 = 1.0 / 64.0;

/// The most cells that are copied or turned, which is done cell by cell.
const MOST_HANDLED: u64 = 1 << 25;

const FILL_DENSITY: f64 = 0.5;

/// A paste that has not been placed yet.
pub struct Floating {
    /// Centred on (0, 0), within `frame`.
    pub cells: Arc<Cells>,
    frame: Rect,
    pub at: Point,
}

impl Floating {
    pub fn rect(&self) -> Rect {
        self.frame.offset(self.at.x, self.at.y)
    }
}

#[derive(Clone, Copy)]
enum Gesture {
    Stroke { last: Point, state: u8 },
    Selecting { anchor: Point },
}

#[derive(Default)]
pub struct Editor {
    pub tool: Tool,
    /// The cell cursor, while the keyboard edits.
    pub cursor: Option<Point>,
    pub selection: Option<Rect>,
    pub floating: Option<Floating>,
    gesture: Option<Gesture>,
    /// Where a selection by keyboard began.
    anchor: Option<Point>,
}

impl Editor {
    pub(super) fn with_tool(tool: Tool) -> Self {
        Self { tool, ..Self::default() }
    }

    pub(super) fn is_drawing(&self) -> bool {
        matches!(self.gesture, Some(Gesture::Stroke { .. }))
    }

    pub(super) fn release(&mut self) {
        self.gesture = None;
    }

    pub(super) fn cancel(&mut self) {
        self.anchor = None;
        if self.floating.take().is_none() && self.selection.take().is_none() {
            self.cursor = None;
        }
    }
}

/// The cells after `from` on the way to `to`, each touching the one before.
fn line(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let steps = dx.abs().max(dy.abs());
    let along = move |distance: i64, step: i64| (2 * distance * step + steps).div_euclid(2 * steps);
    (1..=steps).map(move |step| from.offset(along(dx, step), along(dy, step)))
}

impl Session {
    /// An edit ends the tour.
    fn edit(&mut self, change: Change) -> Result<()> {
        self.timeline.edit(change).block()?;
        self.tour = None;
        self.notice.take_if(|notice| notice.is_error);
        Ok(())
    }

    fn grid(&self) -> Rect {
        self.universe().spec().grid.rect()
    }

    fn selection(&self) -> Result<Rect> {
        let inside = self.editor.selection.and_then(|rect| rect.intersection(self.grid()));
        inside.ok_or_else(|| {
            Error::invalid("nothing is selected; drag with the Select tool (F4), or press Ctrl+A")
        })
    }

    fn selected_cells(&self, rect: Rect) -> Result<Cells> {
        if self.universe().population_near(rect) > MOST_HANDLED {
            return Err(Error::invalid(format!(
                "a selection of more than {} cells is too large for this",
                grouped(MOST_HANDLED)
            )));
        }
        self.universe().cells_in(rect).block()
    }

    /// Flips a cell, and returns the state that it now has.
    fn toggle(&mut self, cell: Point) -> Result<u8> {
        let state = u8::from(self.universe().cells_in(Rect::spanning(cell, cell)).block()?.get(cell) != 1);
        self.edit(Change::Draw { points: vec![cell], state }).map(|()| state)
    }

    pub(super) fn press(&mut self, cell: Point) -> Result<()> {
        if let Some(floating) = &mut self.editor.floating {
            floating.at = cell;
            return self.place_paste();
        }
        match self.editor.tool {
            Tool::Draw if self.view.camera.at.zoom < LEAST_DRAWING_ZOOM => self.tell("Zoom in to draw"),
            Tool::Draw if !self.grid().contains(cell) => self.tell("That is outside the grid"),
            Tool::Draw => {
                self.editor.gesture = Some(Gesture::Stroke { last: cell, state: self.toggle(cell)? })
            }
            Tool::Select => {
                (self.editor.gesture, self.editor.selection) =
                    (Some(Gesture::Selecting { anchor: cell }), None)
            }
            Tool::Pan => {}
        }
        Ok(())
    }

    pub(super) fn drag(&mut self, cell: Point) -> Result<()> {
        match self.editor.gesture {
            Some(Gesture::Stroke { .. }) if self.view.camera.at.zoom < LEAST_DRAWING_ZOOM => {
                self.editor.release()
            }
            // The view can jump in the middle of a stroke, and the pen then lifts.
            Some(Gesture::Stroke { last, .. })
                if !Rect::spanning(last, last).grown(1 << 20).contains(cell) =>
            {
                self.editor.release()
            }
            Some(Gesture::Stroke { last, state }) => {
                let grid = self.grid();
                let points: Vec<_> = line(last, cell).filter(|&p| grid.contains(p)).collect();
                if !points.is_empty() {
                    self.timeline.extend_edit(Change::Draw { points, state }).block()?;
                }
                self.editor.gesture = Some(Gesture::Stroke { last: cell, state });
            }
            Some(Gesture::Selecting { anchor }) => {
                self.editor.selection = Rect::spanning(anchor, cell).intersection(self.grid())
            }
            None => {}
        }
        Ok(())
    }

    pub(super) fn hover(&mut self, pointer: Option<Pixel>) {
        self.view.pointer = pointer;
        if let Some((floating, cell)) = self.editor.floating.as_mut().zip(self.view.hovered()) {
            floating.at = cell;
        }
    }

    fn clamped(&self, cell: Point) -> Point {
        let Rect { min, max } = self.grid();
        Point::new(cell.x.clamp(min.x, max.x), cell.y.clamp(min.y, max.y))
    }

    pub(super) fn toggle_keyboard_editing(&mut self) {
        self.editor.cursor = self.editor.cursor.is_none().then(|| self.clamped(self.view.camera.at.centre));
        if let Some(cursor) = self.editor.cursor {
            self.trigger(Trigger::Hold);
            self.view.reveal(cursor);
        }
    }

    pub(super) fn toggle_at_cursor(&mut self) -> Result<()> {
        self.editor.cursor.map_or(Ok(()), |cursor| self.toggle(cursor).map(drop))
    }

    pub(super) fn arrow(&mut self, dx: i64, dy: i64, select: bool) {
        if let Some(floating) = &mut self.editor.floating {
            floating.at = floating.at.offset(dx, dy);
            self.view.reveal(floating.at);
        } else if let Some(from) = self.editor.cursor {
            let to = self.clamped(from.offset(dx, dy));
            self.editor.anchor = select.then(|| self.editor.anchor.unwrap_or(from));
            self.editor.selection =
                self.editor.anchor.map(|anchor| Rect::spanning(anchor, to)).or(self.editor.selection);
            self.editor.cursor = Some(to);
            self.view.reveal(to);
        } else {
            let (size, zoom) = (self.view.camera.size, self.view.camera.at.zoom.max(1.0));
            let stride = (f64::from(size.width.min(size.height)) / 10.0 / zoom).ceil() * zoom;
            self.view.pan(dx as f64 * stride, dy as f64 * stride);
        }
    }

    pub(super) fn copy(&mut self) -> Result<()> {
        let cells = self.selected_cells(self.selection()?)?;
        self.tell(format!("Copied {} cells", grouped(cells.population())));
        let spec = RuleSpec { rule: self.universe().spec().rule, ..RuleSpec::default() };
        self.effects.push(Effect::Copy(Pattern { cells, spec, ..Pattern::default() }.to_rle()));
        Ok(())
    }

    pub(super) fn delete(&mut self) -> Result<()> {
        self.edit(Change::clear(self.selection()?))
    }

    pub(super) fn float_text(&mut self, text: &str) -> Result<()> {
        self.float(self.read_clipboard(text)?)
    }

    pub(super) fn float_entry(&mut self, id: &str) -> Result<()> {
        self.float(self.entry(id)?.pattern(&self.read_options())?)
    }

    fn float(&mut self, Loaded { pattern, mut warnings, .. }: Loaded) -> Result<()> {
        let bounds = pattern.cells.bounds().ok_or_else(|| Error::invalid("that pattern has no cells"))?;
        let at = self.editor.cursor.or(self.view.hovered()).unwrap_or(self.view.camera.at.centre);
        let cells = pattern.cells.moved(-bounds.centre().x, -bounds.centre().y).into();
        self.editor.floating =
            Some(Floating { cells, frame: Rect::centred(bounds.width(), bounds.height()), at });
        let rule = self.universe().spec().rule;
        warnings.extend(
            (pattern.spec.rule != rule)
                .then(|| format!("This pattern is for {}, and the world runs {rule}.", pattern.spec.rule)),
        );
        warnings.push("Click or press Enter to place it. < > X Y turn it, and Esc cancels.".into());
        self.tell(warnings.join("\n"));
        Ok(())
    }

    pub(super) fn place_paste(&mut self) -> Result<()> {
        let Some(Floating { cells, at, .. }) = &self.editor.floating else { return Ok(()) };
        self.edit(Change::stamp(cells.moved(at.x, at.y)))?;
        (self.editor.floating, self.notice) = (None, None);
        Ok(())
    }

    pub(super) fn turn(&mut self, turn: Turn) -> Result<()> {
        if let Some(floating) = &mut self.editor.floating {
            (floating.cells, floating.frame) =
                (floating.cells.turned(turn, floating.frame).into(), turn.of_rect(floating.frame));
            return Ok(());
        }
        let rect = self.selection()?;
        if !self.grid().encloses(turn.of_rect(rect)) {
            return Err(Error::invalid("turned, the selection would not fit in the grid"));
        }
        self.edit(Change::Stamp {
            clear: Some(rect),
            cells: self.selected_cells(rect)?.turned(turn, rect).into(),
        })?;
        self.editor.selection = Some(turn.of_rect(rect));
        Ok(())
    }

    pub(super) fn random_fill(&mut self) -> Result<()> {
        let whole = self.universe().spec().grid.finite_rect().or(self
            .view
            .camera
            .visible()
            .intersection(self.grid()));
        let rect = self.selection().or_else(|error| whole.ok_or(error))?;
        self.edit(Change::Soup { rect, soup: Soup::new(FILL_DENSITY, Soup::fresh_seed())? })
    }

    pub(super) fn set_spec(&mut self, spec: RuleSpec, confirmed: bool) -> Result<()> {
        if spec == self.universe().spec() {
            return Ok(());
        }
        if let (false, lost @ 1..) = (confirmed, self.universe().casualties(spec).block()?) {
            let remove = ("Remove", Command::SetRule { spec, confirmed: true });
            let room = spec.grid.rect();
            let fits_if_moved = self
                .universe()
                .bounds()
                .block()?
                .is_some_and(|cells| !room.encloses(cells) && room.has_room_for(cells));
            if fits_if_moved {
                let text = format!(
                    "The pattern fits the {} only if it is moved. Left in place, it loses {} cells.",
                    spec.grid.describe(),
                    grouped(lost)
                );
                self.ask("Centre the pattern?", text, vec![("Centre", Command::CentreOn(spec)), remove]);
            } else {
                let text = format!(
                    "{} cells have no place or state under {spec}. Undo can bring them back.",
                    grouped(lost)
                );
                self.ask("Remove cells?", text, vec![remove]);
            }
            return Ok(());
        }
        self.edit(Change::Rule(spec))?;
        self.editor.cursor = self.editor.cursor.map(|cursor| self.clamped(cursor));
        Ok(())
    }

    pub(super) fn centre_on(&mut self, spec: RuleSpec) -> Result<()> {
        if let Some(bounds) = self.universe().bounds().block()? {
            let cells = self.selected_cells(bounds)?.moved(-bounds.centre().x, -bounds.centre().y);
            self.edit(Change::Stamp { clear: Some(bounds), cells: cells.into() })?;
            self.editor.selection = None;
        }
        // This asks again if the new rule lacks some cells' states.
        self.set_spec(spec, false)?;
        self.fit()
    }

    pub(super) fn mark(&mut self, name: &str) -> Result<()> {
        let default = format!("Generation {}", grouped(self.timeline.goal()));
        let stem = if name.trim().is_empty() { &default } else { name.trim() };
        let names = std::iter::once(stem.to_owned()).chain((2..).map(|count| format!("{stem} ({count})")));
        let name = names
            .into_iter()
            .find(|name| self.timeline.snapshots().iter().all(|known| known.name != *name))
            .unwrap_or_default();
        self.timeline.mark(&name).block()?;
        self.document.marks += 1;
        self.tour = None;
        self.tell(format!("Took the snapshot \"{name}\""));
        Ok(())
    }

    pub(super) fn identify(&mut self) -> Result<()> {
        self.start_job(|session| {
            let (universe, selection) = (session.universe(), session.selection().ok());
            // A selection is taken on its own, away from the grid's edges.
            let spec = if selection.is_some() {
                RuleSpec { rule: universe.spec().rule, ..RuleSpec::default() }
            } else {
                universe.spec()
            };
            let cells = session.selected_cells(selection.unwrap_or(Rect::PLANE))?;
            let pattern = Pattern { cells, spec, generation: universe.generation(), ..Pattern::default() };
            Ok(Job::identify(
                universe.config(),
                pattern,
                if selection.is_some() { "The selection" } else { "The world" },
            ))
        })
    }
}
