//! Moving, turning and advancing a part of the world alone: the selection, or a floating paste.

use super::editing::{edit, grid};
use crate::control::document::{Carried, Document, Floating};
use crate::engine::{Change, Universe};
use crate::error::{Error, Result};
use crate::executor::in_background;
use crate::life::{Blend, Cells, Pattern, Point, Rect, RuleSpec, Turn, hexagons};
use crate::render::Lattice;

#[derive(Clone, Copy)]
enum Action {
    Shift(Point),
    Turn(Turn),
    Advance,
}

impl Action {
    /// What becomes of some cells and their frame, taken from `world`.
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
                let runtime = world.runtime().for_scouting();
                let spec = RuleSpec { rule: world.spec().rule.clone(), ..RuleSpec::default() };
                let is_tree = cells.as_tree().is_some();
                let mut alone = Universe::of(
                    &runtime,
                    &Pattern {
                        cells,
                        spec,
                        // A rule with B0 may treat odd and even generations differently.
                        generation: world.generation() % 2,
                        ..Pattern::default()
                    },
                )
                .await?;
                alone.run(1).await?;
                let cells = alone.cells_in(Rect::PLANE).await?;
                let frame = cells.bounds().map_or(frame, |bounds| bounds.union(frame));
                (if is_tree { cells } else { cells.flattened(frame) }, frame)
            }
        })
    }
}

/// The part that the last edit left selected, if it still is.
fn carried(doc: &Document, rect: Rect) -> Option<Carried> {
    let now = (doc.status().last_edit, doc.status().goal);
    doc.editor.carried.clone().filter(|carried| (carried.rect, carried.moment) == (rect, now))
}

/// The selection's own cells, and those that it covers.
async fn lift(universe: &Universe, rect: Rect, carried: Option<Carried>) -> Result<(Cells, Cells)> {
    match carried {
        Some(Carried { own, under, .. }) => Ok((own, under)),
        None => Ok((universe.cells_in(rect).await?, Cells::default())),
    }
}

fn act_on_selection(doc: &mut Document, action: Action) -> Result<()> {
    let room = grid(doc);
    let rect = doc.editor.selection_in(grid(doc))?;
    let carried = carried(doc, rect);
    let plan = async move |universe: &Universe| {
        let (own, uncovered) = lift(universe, rect, carried).await?;
        let (own, to) = action.on(own, rect, universe).await?;
        if !room.encloses(to) {
            return Err(Error::invalid("the selection would not fit in the grid"));
        }
        // The part will cover the cells at `to` outside its old frame, and those inside that frame
        // which it has just uncovered.
        let there = if to == rect { Cells::default() } else { universe.cells_in(to).await? };
        in_background(move || {
            let under = there.without(rect)?.blended(&uncovered.cropped(to), Blend::Or)?;
            let cells = uncovered.blended(&own, Blend::Or)?.into();
            Ok((Change::Stamp { clear: Some(rect), cells }, (own, under, to)))
        })
        .await
    };
    edit(doc, plan, |doc, _, (own, under, rect)| {
        doc.editor.selection = Some(rect);
        doc.editor.carried =
            Some(Carried { own, under, rect, moment: (doc.status().last_edit, doc.status().goal) });
    });
    Ok(())
}

pub fn shift(doc: &mut Document, by: Point) -> Result<()> {
    let Some(floating) = &mut doc.editor.floating else {
        return act_on_selection(doc, Action::Shift(by));
    };
    floating.at = floating.at.offset(by.x, by.y);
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
                |doc, _, (cells, frame)| {
                    doc.editor.floating =
                        doc.editor.floating.take().map(|old| Floating::framed(cells, frame, old.at))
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

/// Shows the selection's cells moved `by` so much. They are moved when the button is let go.
pub fn drag(doc: &mut Document, by: Point) {
    match (&mut doc.editor.floating, doc.editor.selection) {
        (Some(floating), _) => floating.at = by,
        (None, Some(rect)) if by != Point::default() => {
            let carried = carried(doc, rect);
            doc.lend(
                async move |timeline| lift(timeline.universe(), rect, carried).await,
                move |doc, _, (own, _)| {
                    doc.editor.floating =
                        doc.editor.is_moving().then(|| Floating::framed(own, rect, by))
                },
            );
        }
        _ => {}
    }
}

/// Floats a copy of the selection: under the pointer if that is elsewhere, and otherwise beside it.
pub fn duplicate(doc: &mut Document) -> Result<()> {
    let rect = doc.editor.selection_in(grid(doc))?;
    let carried = carried(doc, rect);
    let beside = rect.centre().offset(rect.width() + 2, 0);
    let at = doc.view.hovered().filter(|&cell| !rect.contains(cell)).unwrap_or(beside);
    doc.lend(
        async move |timeline| Floating::new(lift(timeline.universe(), rect, carried).await?.0, at),
        |doc, _, floating| doc.editor.floating = Some(floating),
    );
    Ok(())
}

pub fn shrink(doc: &mut Document) -> Result<()> {
    let rect = doc.editor.selection_in(grid(doc))?;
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
