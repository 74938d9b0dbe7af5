//! Moving, turning, advancing and rewinding a part of the world alone: the selection, or a floating
//! paste.
//!
//! A part's *own* cells are those that move with it. The cells *under* it are those of the world
//! that it has been put down on, which stay behind when it moves again.
//!
//! A part's *frame* is the box that it lies in, which may be larger than its cells need.
//! `doc.lend(work, then)` lends the timeline to `work`, and later gives its result to `then`.

use emberlife_analysis::rewind::Cycle;
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::in_background;
use emberlife_base::progress::Progress;
use emberlife_engine::{Change, Universe};
use emberlife_life::{Blend, Cells, Pattern, Point, Rect, RuleSpec, Turn, hexagons};

use super::editing::edit;
use super::labelling;
use crate::control::document::{Carried, Document, Editor, Floating, PATIENCE, Status};
use crate::render::Lattice;

/// The cells between a selection and a duplicate that is put beside it.
const DUPLICATE_GAP: i64 = 2;

#[derive(Clone, Copy)]
enum Action {
    Shift(Point),
    Turn(Turn),
    Advance,
    Rewind,
}

/// Some cells of `world` by themselves on the plane.
pub(super) fn alone(cells: Cells, world: &Universe) -> Pattern {
    let spec = RuleSpec { rule: world.spec().rule.clone(), ..RuleSpec::default() };
    // A rule with B0 may treat odd and even generations differently.
    Pattern { cells, spec, generation: world.generation() % 2, ..Pattern::default() }
}

impl Action {
    /// Applies the action to `cells`, which lie in the box `frame`, and returns the new cells and
    /// their box. `world` gives the rule, and is not changed.
    async fn on(self, cells: Cells, frame: Rect, world: &Universe) -> Result<(Cells, Rect)> {
        Ok(match self {
            Self::Shift(by) => {
                (in_background(move || cells.moved(by.x, by.y)).await, frame.offset(by.x, by.y))
            }
            Self::Turn(turn) if Lattice::of(&world.spec().rule) == Lattice::Hexagonal => {
                in_background(move || hexagons::turned(&cells, turn, frame)).await?
            }
            Self::Turn(turn) => {
                (in_background(move || cells.turned(turn, frame)).await, turn.of_rect(frame))
            }
            Self::Advance => {
                // The part runs for one generation in a world of its own.
                let is_tree = cells.as_tree().is_some();
                let runtime = world.runtime().for_scouting();
                let mut part = Universe::of(&runtime, &alone(cells, world)).await?;
                part.run(1).await?;
                reframed(part.cells_in(Rect::PLANE).await?, frame, is_tree)
            }
            Self::Rewind => {
                // Only a part that repeats can go back, so its cycle is found first.
                let is_tree = cells.as_tree().is_some();
                let runtime = world.runtime().for_quick_study();
                let pattern = alone(cells, world);
                let rewind = move || {
                    let progress = Progress::idle().for_at_most(PATIENCE);
                    Cycle::of(&runtime, &pattern, &progress)?.rewound(&runtime, 1)
                };
                reframed(in_background(rewind).await?, frame, is_tree)
            }
        })
    }
}

/// The cells, as a tree or as tiles, in a frame that has grown to hold them.
fn reframed(cells: Cells, frame: Rect, is_tree: bool) -> (Cells, Rect) {
    let frame = cells.bounds().map_or(frame, |bounds| bounds.union(frame));
    (if is_tree { cells } else { cells.flattened(frame) }, frame)
}

/// Returns the selection's own cells, and then those that they cover. Only a part that has been
/// `carried` to `rect` covers any.
pub(super) async fn lift(
    universe: &Universe,
    rect: Rect,
    carried: Option<Carried>,
) -> Result<(Cells, Cells)> {
    match carried {
        Some(Carried { own, under, .. }) => Ok((own, under)),
        None => Ok((universe.cells_in(rect).await?, Cells::default())),
    }
}

/// Lifts the selection's cells, applies `action` to them, and lays the result on the world as one
/// edit. What they then cover is remembered, so that the next move can uncover it.
fn act_on_selection(doc: &mut Document, action: Action) -> Result<()> {
    let grid = doc.status().grid();
    let old_rect = doc.selection()?;
    // `carried` has the part's own cells and those under it, if an earlier move or paste put it
    // here.
    let carried = doc.editor.carried_in(old_rect, doc.status());
    let labels = match (&carried, &doc.editor.carried_labels) {
        (Some(_), Some(labels)) => labels.clone(),
        _ => doc.labels().grips_in(old_rect),
    };
    let plan = async move |universe: &Universe| {
        let (own, uncovered) = lift(universe, old_rect, carried).await?;
        let (own, new_rect) = action.on(own, old_rect, universe).await?;
        if !grid.encloses(new_rect) {
            return Err(Error::invalid("the selection would not fit in the grid"));
        }
        let at_new_rect = if new_rect == old_rect {
            Cells::default()
        } else {
            universe.cells_in(new_rect).await?
        };
        in_background(move || {
            // The part now covers the world's cells outside its old box, and inside that box the
            // cells that it has just uncovered.
            let outside_old_rect = at_new_rect.without(old_rect)?;
            let under = outside_old_rect.blended(&uncovered.cropped(new_rect), Blend::Or)?;
            // The edit clears the old box, and then stamps the uncovered cells and the part in its
            // new place.
            let cells = uncovered.blended(&own, Blend::Or)?.into();
            Ok((Change::Stamp { clear: Some(old_rect), cells }, (own, under, new_rect)))
        })
        .await
    };
    edit(doc, plan, move |doc, _, (own, under, new_rect)| {
        doc.editor.select_part(own, under, new_rect, doc.world.status());
        let is_square = Lattice::of(&doc.status().spec.rule) == Lattice::Square;
        match action {
            Action::Shift(by) => labelling::carry(doc, &labels, |cell| cell.offset(by.x, by.y)),
            Action::Turn(turn) if is_square => {
                labelling::carry(doc, &labels, |cell| turn.of_point(cell, old_rect))
            }
            _ => {}
        }
        doc.editor.carried_labels = Some(labels);
    });
    Ok(())
}

/// Returns a task that reads the world as `[part, rest]`. The part is the floating paste if there
/// is one, and otherwise the selection's own cells.
pub(super) fn split(
    editor: &Editor,
    status: &Status,
) -> Result<impl AsyncFnOnce(&Universe) -> Result<[Cells; 2]> + use<>> {
    let floating = editor.floating.as_ref().map(|it| it.cells.moved(it.at.x, it.at.y));
    // A floating paste needs no selection, so the plane stands in for one and is not read.
    let rect = if floating.is_some() { Rect::PLANE } else { editor.selection_in(status.grid())? };
    let carried = editor.carried_in(rect, status);
    Ok(async move |universe: &Universe| {
        let world = universe.cells_in(Rect::PLANE).await?;
        if let Some(floating) = floating {
            return Ok([floating, world]);
        }
        let (own, under) = lift(universe, rect, carried).await?;
        Ok([own, world.without(rect)?.blended(&under, Blend::Or)?])
    })
}

pub fn shift(doc: &mut Document, by: Point) -> Result<()> {
    let Some(floating) = &mut doc.editor.floating else {
        return act_on_selection(doc, Action::Shift(by));
    };
    floating.nudge(by);
    Ok(())
}

/// Acts on the floating paste if there is one, and otherwise on the selection.
fn act_on_part(doc: &mut Document, action: Action) -> Result<()> {
    match &doc.editor.floating {
        // In the middle of a drag the floating cells may be the selection on its way.
        _ if doc.editor.gesture.is_some() => {}
        Some(floating) => {
            let cells = Cells::clone(&floating.cells);
            let frame = floating.frame;
            doc.lend(
                async move |timeline| action.on(cells, frame, timeline.universe()).await,
                move |doc, _, (cells, frame)| {
                    let Some(floating) = &mut doc.editor.floating else { return };
                    floating.replace_cells(cells, frame);
                    // A part that snaps is turned and phased by its lane, but may be mirrored.
                    match (action, &mut floating.snapping) {
                        (Action::Turn(Turn::FlipX | Turn::FlipY), Some(snapping)) => {
                            snapping.is_mirrored ^= true
                        }
                        (Action::Advance | Action::Rewind, _) => floating.snapping = None,
                        _ => {}
                    }
                    floating.move_to(floating.aim());
                },
            );
        }
        None => act_on_selection(doc, action)?,
    }
    Ok(())
}

pub fn turn(doc: &mut Document, turn: Turn) -> Result<()> {
    act_on_part(doc, Action::Turn(turn))
}

pub fn advance(doc: &mut Document) -> Result<()> {
    act_on_part(doc, Action::Advance)
}

pub fn rewind(doc: &mut Document) -> Result<()> {
    act_on_part(doc, Action::Rewind)
}

/// Shows the selection's cells as floating at the offset `by` from their place. The world itself is
/// not edited until the button is let go.
pub fn drag(doc: &mut Document, by: Point) {
    if let Some(floating) = &mut doc.editor.floating {
        floating.at = by;
        return;
    }
    // The cells begin to float when the pointer first leaves the cell that was pressed.
    let Some(rect) = doc.editor.selection else { return };
    if by == Point::default() {
        return;
    }
    let carried = doc.editor.carried_in(rect, doc.status());
    doc.lend(
        async move |timeline| lift(timeline.universe(), rect, carried).await,
        move |doc, _, (own, _under)| {
            // The drag may have been given up while the cells were being read.
            doc.editor.floating =
                if doc.editor.is_moving() { Some(Floating::framed(own, rect, by)) } else { None }
        },
    );
}

/// Floats a copy of the selection: under the pointer if that is elsewhere, and otherwise beside it.
pub fn duplicate(doc: &mut Document) -> Result<()> {
    let rect = doc.selection()?;
    let carried = doc.editor.carried_in(rect, doc.status());
    let beside = rect.centre().offset(rect.width() + DUPLICATE_GAP, 0);
    let at = match doc.view.hovered() {
        Some(cell) if !rect.contains(cell) => cell,
        _ => beside,
    };
    doc.lend(
        async move |timeline| {
            let (own, _under) = lift(timeline.universe(), rect, carried).await?;
            Floating::new(own, at)
        },
        |doc, _, floating| doc.editor.float(floating),
    );
    Ok(())
}

/// Shrinks the selection to the box round its cells.
pub fn shrink(doc: &mut Document) -> Result<()> {
    let rect = doc.selection()?;
    doc.lend(
        async move |timeline| {
            timeline
                .universe()
                .cells_in(rect)
                .await?
                .bounds()
                .ok_or_else(|| Error::invalid("the selection has no cells"))
        },
        |doc, _, bounds| doc.editor.selection = Some(bounds),
    );
    Ok(())
}
