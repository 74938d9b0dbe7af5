//! Drawing, selecting, pasting and the other ways of changing cells.

use super::time::mention_edits_set_aside;
use crate::control::command::{Command, Tool};
use crate::control::desk::{Desk, Job};
use crate::control::document::{Document, Floating, Gesture, Pixels, Trigger};
use crate::control::effect::{Effect, JobKind, Request};
use crate::device::in_background;
use crate::engine::{Change, Universe};
use crate::formats::{self, Loaded};
use crate::life::{Cells, Pattern, Point, Rect, RuleSpec, Soup, Turn};
use crate::messages::error::{Error, Result};
use crate::messages::wording::grouped;

/// Zoomed out further than this, a stroke would scatter cells that cannot be seen or aimed.
const LEAST_DRAWING_ZOOM: f64 = 1.0 / 64.0;

/// The view can jump in the middle of a stroke. The pen lifts rather than cover more cells than this.
const LONGEST_LINE: i64 = 1 << 20;

/// The most cells that are spelt out for the clipboard, or identified.
const MOST_HANDLED: u64 = 1 << 25;

const FILL_DENSITY: f64 = 0.5;

/// The cells after `from` on the way to `to`, each touching the one before.
fn line(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let steps = dx.abs().max(dy.abs());
    let along = move |distance: i64, step: i64| (2 * distance * step + steps).div_euclid(2 * steps);
    (1..=steps).map(move |step| from.offset(along(dx, step), along(dy, step)))
}

fn grid(doc: &Document) -> Rect {
    doc.status().spec.grid.rect()
}

async fn selected_cells(universe: &Universe, rect: Rect) -> Result<Cells> {
    if universe.population_near(rect) > MOST_HANDLED {
        return Err(Error::invalid(format!(
            "a selection of more than {} cells is too large for this",
            grouped(MOST_HANDLED)
        )));
    }
    universe.cells_in(rect).await
}

/// Makes the change that `plan` works out, as a step for undo. An edit ends the tour.
fn edit<T: 'static>(
    doc: &mut Document,
    plan: impl AsyncFnOnce(&Universe) -> Result<(Change, T)> + 'static,
    then: impl FnOnce(&mut Document, &mut Desk, T) + 'static,
) {
    let edits = doc.status().edits.clone();
    doc.lend(
        async move |timeline| {
            let (change, answer) = plan(timeline.universe()).await?;
            timeline.edit(change).await.map(|()| answer)
        },
        move |doc, desk, answer| {
            doc.clock.tour = None;
            desk.notice.take_if(|notice| notice.is_error);
            then(doc, desk, answer);
            mention_edits_set_aside(doc, desk, &edits);
        },
    );
}

/// [`edit`], for a change that does not depend on the cells.
fn apply(doc: &mut Document, change: Change, then: impl FnOnce(&mut Document, &mut Desk) + 'static) {
    edit(doc, async move |_| Ok((change, ())), |doc, desk, ()| then(doc, desk));
}

/// Flips a cell, and gives `then` the state that it now has.
pub fn toggle(doc: &mut Document, cell: Point, then: impl FnOnce(&mut Document, u8) + 'static) {
    let flip = async move |universe: &Universe| {
        let state = u8::from(universe.cells_in(Rect::spanning(cell, cell)).await?.get(cell) != 1);
        Ok((Change::Draw { points: vec![cell], state }, state))
    };
    edit(doc, flip, |doc, _, state| then(doc, state));
}

pub fn toggle_cursor(doc: &mut Document) {
    let middle = doc.editor.cursor.is_none().then_some(doc.view.camera.at.centre);
    doc.editor.place_cursor(middle, grid(doc));
    if let Some(cursor) = doc.editor.cursor {
        doc.clock.trigger(Trigger::Hold);
        doc.view.reveal(cursor);
    }
}

pub fn press(doc: &mut Document, desk: &mut Desk, cell: Point) {
    if let Some(floating) = &mut doc.editor.floating {
        floating.at = cell;
        return place_paste(doc);
    }
    match doc.editor.tool {
        Tool::Draw if doc.view.camera.at.zoom < LEAST_DRAWING_ZOOM => desk.tell("Zoom in to draw"),
        Tool::Draw if !grid(doc).contains(cell) => desk.tell("That is outside the grid"),
        Tool::Draw => toggle(doc, cell, move |doc, state| {
            doc.editor.gesture = Some(Gesture::Stroke { last: cell, state })
        }),
        Tool::Select => {
            doc.editor.gesture = Some(Gesture::Selecting { anchor: cell });
            doc.editor.selection = None;
        }
        Tool::Pan => {}
    }
}

pub fn drag(doc: &mut Document, cell: Point) {
    match doc.editor.gesture {
        Some(Gesture::Stroke { .. }) if doc.view.camera.at.zoom < LEAST_DRAWING_ZOOM => doc.editor.release(),
        Some(Gesture::Stroke { last, state }) => extend_stroke(doc, last, cell, state),
        Some(Gesture::Selecting { anchor }) => {
            doc.editor.selection = Rect::spanning(anchor, cell).intersection(grid(doc))
        }
        None => {}
    }
}

/// A pointer reports faster than a GPU answers, so the drags that are waiting join this one.
fn extend_stroke(doc: &mut Document, from: Point, to: Point, state: u8) {
    let later = doc.queue.waiting.iter().map_while(|command| match command {
        Command::Drag(cell) => Some(*cell),
        _ => None,
    });
    let (mut points, mut last, mut drags) = (Vec::new(), from, 0);
    for cell in std::iter::once(to).chain(later) {
        if !Rect::spanning(last, last).grown(LONGEST_LINE).contains(cell) {
            break;
        }
        points.extend(line(last, cell).filter(|&point| grid(doc).contains(point)));
        (last, drags) = (cell, drags + 1);
    }
    if drags == 0 {
        return doc.editor.release();
    }
    doc.lend(
        async move |timeline| {
            if points.is_empty() {
                Ok(())
            } else {
                timeline.extend_edit(Change::Draw { points, state }).await
            }
        },
        move |doc, _, ()| {
            doc.editor.gesture = Some(Gesture::Stroke { last, state });
            for _ in 1..drags {
                doc.queue.waiting.pop_front_if(|command| matches!(command, Command::Drag(_)));
            }
        },
    );
}

/// Copies the selection, and then gives it to `then`.
pub fn copy(doc: &mut Document, then: fn(&mut Document, Rect)) -> Result<()> {
    let rect = doc.editor.selection_in(grid(doc))?;
    doc.lend(
        async move |timeline| {
            let spec = RuleSpec { rule: timeline.universe().spec().rule, ..RuleSpec::default() };
            let pattern = Pattern {
                cells: selected_cells(timeline.universe(), rect).await?,
                spec,
                ..Pattern::default()
            };
            in_background(move || Ok((formats::clipboard_text(&pattern)?, pattern.wide_population()))).await
        },
        move |doc, desk, (text, population)| {
            desk.tell(format!("Copied {} cells", grouped(population)));
            desk.effects.push(Effect::Copy(text));
            then(doc, rect);
        },
    );
    Ok(())
}

pub fn clear(doc: &mut Document, rect: Rect) {
    apply(doc, Change::clear(rect), |_, _| {});
}

pub fn float(
    doc: &mut Document,
    desk: &mut Desk,
    Loaded { pattern, mut warnings, .. }: Loaded,
) -> Result<()> {
    let at = doc.editor.cursor.or(doc.view.hovered()).unwrap_or(doc.view.camera.at.centre);
    doc.editor.floating = Some(Floating::new(pattern.cells, at)?);
    let rule = doc.status().spec.rule;
    if pattern.spec.rule != rule {
        warnings.push(format!("This pattern is for {}, and the world runs {rule}.", pattern.spec.rule));
    }
    warnings.push(match doc.view.pixels() {
        Pixels::Fine => "Click or press Enter to place it. < > X Y turn it, and Esc cancels.".into(),
        Pixels::Coarse => "Arrows move it and Enter places it. < > X Y turn it, and Esc cancels.".into(),
    });
    desk.tell(warnings.join("\n"));
    Ok(())
}

pub fn place_paste(doc: &mut Document) {
    let Some(Floating { cells, at, .. }) = &doc.editor.floating else { return };
    apply(doc, Change::stamp(cells.moved(at.x, at.y)), |doc, desk| {
        doc.editor.floating = None;
        desk.notice = None;
    });
}

pub fn turn(doc: &mut Document, turn: Turn) -> Result<()> {
    if let Some(floating) = &mut doc.editor.floating {
        floating.turn(turn);
        return Ok(());
    }
    let rect = doc.editor.selection_in(grid(doc))?;
    if !grid(doc).encloses(turn.of_rect(rect)) {
        return Err(Error::invalid("turned, the selection would not fit in the grid"));
    }
    let turned = async move |universe: &Universe| {
        let cells = universe.cells_in(rect).await?;
        let cells = in_background(move || cells.turned(turn, rect)).await.into();
        Ok((Change::Stamp { clear: Some(rect), cells }, turn.of_rect(rect)))
    };
    edit(doc, turned, |doc, _, rect| doc.editor.selection = Some(rect));
    Ok(())
}

pub fn random_fill(doc: &mut Document) -> Result<()> {
    let whole = doc.status().spec.grid.finite_rect().or(doc.view.camera.visible().intersection(grid(doc)));
    let rect = doc.editor.selection_in(grid(doc)).or_else(|error| whole.ok_or(error))?;
    apply(doc, Change::Soup { rect, soup: Soup::new(FILL_DENSITY, Soup::fresh_seed())? }, |_, _| {});
    Ok(())
}

pub fn set_spec(doc: &mut Document, spec: RuleSpec) {
    apply(doc, Change::Rule(spec), |doc, _| doc.editor.place_cursor(doc.editor.cursor, grid(doc)));
}

/// Sets the rule and grid, but asks first if cells would be lost.
pub fn propose_spec(doc: &mut Document, spec: RuleSpec) {
    doc.lend(
        async move |timeline| match timeline.universe().casualties(spec).await? {
            0 => Ok(None),
            lost => Ok(Some((lost, timeline.universe().bounds().await?))),
        },
        move |doc, desk, losses| {
            let Some((lost, cells)) = losses else { return set_spec(doc, spec) };
            let (lost, room) = (grouped(lost), spec.grid.rect());
            let remove = ("Remove", Command::SetRule { spec, confirmed: true });
            if cells.is_some_and(|cells| !room.encloses(cells) && room.has_room_for(cells)) {
                let grid = spec.grid.describe();
                let text = format!(
                    "The pattern fits the {grid} only if it is moved. Left in place, it loses {lost} cells."
                );
                desk.ask("Centre the pattern?", text, vec![("Centre", Command::CentreOn(spec)), remove]);
            } else {
                let text =
                    format!("{lost} cells have no place or state under {spec}. Undo can bring them back.");
                desk.ask("Remove cells?", text, vec![remove]);
            }
        },
    );
}

pub fn centre_on(doc: &mut Document, spec: RuleSpec) {
    let centred = async |universe: &Universe| {
        let bounds = universe.bounds().await?.unwrap_or(Rect::centred(1, 1));
        let cells = universe.cells_in(bounds).await?;
        let cells = in_background(move || cells.moved(-bounds.centre().x, -bounds.centre().y)).await;
        Ok((Change::Stamp { clear: Some(bounds), cells: cells.into() }, ()))
    };
    edit(doc, centred, move |doc, _, ()| {
        doc.editor.selection = None;
        doc.queue.waiting.push_front(Command::Fit);
        // This asks again if the new rule lacks some cells' states.
        doc.queue.waiting.push_front(Command::SetRule { spec, confirmed: false });
    });
}

pub fn identify(doc: &mut Document, desk: &Desk) -> Result<()> {
    desk.require_no_job()?;
    let spec = doc.status().spec;
    let (subject, rect, spec) = match doc.editor.selection_in(grid(doc)) {
        // A selection is taken on its own, away from the grid's edges.
        Ok(rect) => ("The selection", rect, RuleSpec { rule: spec.rule, ..RuleSpec::default() }),
        Err(_) => ("The world", Rect::PLANE, spec),
    };
    doc.lend(
        async move |timeline| selected_cells(timeline.universe(), rect).await,
        move |doc, desk, cells| {
            let (generation, config) = (doc.status().generation, doc.status().config.clone());
            let pattern = Box::new(Pattern { cells, spec, generation, ..Pattern::default() });
            desk.requests.push((doc.id, Request::Identify { config, pattern, subject }));
            desk.job = Some(Job { kind: JobKind::Identify, progress: 0.0 });
        },
    );
    Ok(())
}
