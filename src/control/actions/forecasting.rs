//! Keeping the world's outcome up to date while it is edited, and sweeping a part across it.
//!
//! The *outcome* is what the world becomes if it runs on. A *situation* is all that the outcome
//! depends on. A *sweep* tries a part in many places, which lie on *lanes*, and the results make a
//! *gallery*.

use emberlife_analysis::budgets::DEFAULT_MAX;
use emberlife_analysis::orbit::Analyser;
use emberlife_analysis::outcome::Outcome;
use emberlife_analysis::sweep::{Gallery, Sweep, SweepRequest};
use emberlife_base::IN_BROWSER;
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::{in_background, yield_now};
use emberlife_base::progress::Progress;
use emberlife_base::wording::grouped;
use emberlife_engine::{Change, Runtime};
use emberlife_formats::ReadOptions;
use emberlife_life::{Blend, Cells, Pattern, Rect, RuleSpec};

use super::{parts, pasting};
use crate::control::command::SweepOptions;
use crate::control::document::{
    Document, Editor, Floating, PATIENCE, Pending, Situation, Status, Swept, Trigger,
};
use crate::control::shared::SharedState;
use crate::files::patterns;
use crate::history::Timeline;

/// A world of more cells than this is not copied at every edit.
const MOST_CELLS: u128 = 200_000;

fn check_size(editor: &Editor, status: &Status) -> Result<()> {
    let floating = editor.floating.as_ref().map_or(0, |floating| floating.population());
    if status.population + floating <= MOST_CELLS {
        return Ok(());
    }
    let most = grouped(MOST_CELLS);
    Err(Error::invalid(format!("a world of more than {most} cells is left to Census")))
}

fn too_slow(error: Error) -> Error {
    match error {
        Error::Interrupted => Error::invalid("it has not settled yet; Census waits longer"),
        other => other,
    }
}

/// An empty pattern under the world's rule, at its generation.
fn empty_pattern(status: &Status) -> Pattern {
    Pattern { spec: status.spec.clone(), generation: status.generation, ..Pattern::default() }
}

/// Whether the outcome that is shown is not that of the world as it stands.
pub fn is_stale(doc: &Document, shared: &SharedState) -> bool {
    shared.wants_outcome
        && doc.is_in_front
        && doc.forecast.situation.as_ref() != Some(&doc.situation(shared))
}

/// Starts working out the outcome, if that is wanted and the world has changed.
pub fn refresh(doc: &mut Document, shared: &SharedState) {
    if !is_stale(doc, shared) {
        return;
    }
    let situation = doc.situation(shared);
    // An old outcome stays on show until the new one is known, unless it was for another rule.
    if doc.forecast.situation.as_ref().is_some_and(|earlier| earlier.rule != situation.rule) {
        doc.forecast.outcome = None;
        doc.forecast.next_outcome = None;
    }
    if !doc.status().is_settled {
        return;
    }
    doc.forecast.situation = Some(situation.clone());
    doc.forecast.next_outcome = None;
    if let Err(error) = check_size(&doc.editor, doc.status()) {
        doc.forecast.outcome = Some(Err(error.to_string()));
        return;
    }
    work_out_outcome(doc, situation);
}

/// Copies the world as it would be with the floating cells put down, and starts the background work
/// that finds what it becomes.
fn work_out_outcome(doc: &mut Document, Situation { floating, selection, .. }: Situation) {
    // `lifted` is the box that a dragged selection will leave empty, and `frame` the box that the
    // floating cells will land in.
    let lifted = if doc.editor.is_moving() { selection } else { None };
    let frame = doc.editor.floating.as_ref().map(|floating| floating.rect());
    let read = async move |timeline: &mut Timeline| {
        timeline.catch_up().await?;
        let world = timeline.universe().cells_in(Rect::PLANE).await?;
        // A future is the world's cells together with the edits and pastes that are still to come.
        let future = timeline.future(world.clone());
        let Some((cells, at, mode)) = floating else { return Ok(future) };
        let Some(frame) = frame else { return Ok(future) };
        let world = if let Some(rect) = lifted { world.without(rect)? } else { world };
        let world = pasting::laid_on(&world, &cells.moved(at.x, at.y), frame, mode)?;
        Ok(future.after_edit(world.cropped(timeline.universe().spec().grid.rect())))
    };
    doc.lend(read, |doc, _, future| {
        let runtime = doc.status().runtime.for_quick_study();
        doc.forecast.next_outcome = Some(Pending::start(async move |progress| {
            // The work gives up once it has taken `PATIENCE`.
            let patience = progress.for_at_most(PATIENCE);
            let pattern =
                future.played(&runtime, DEFAULT_MAX, &patience).await.map_err(too_slow)?;
            let work = move || {
                let analyser = &mut Analyser::new(&runtime, &pattern.bare().spec.rule);
                Outcome::of(analyser, &pattern, &patience)
            };
            in_background(work).await.map_err(too_slow)
        }));
        doc.forecast.poll();
    });
}

/// Sends `part` at the `rest` of the world along each lane in turn, and gathers the results.
async fn run_sweep(
    runtime: Runtime,
    part: Pattern,
    rest: Pattern,
    request: SweepRequest,
    progress: Progress,
) -> Result<Gallery> {
    let patience = progress.for_at_most(PATIENCE);
    let begin = move || Sweep::new(&runtime, &part, &rest, &request, &patience);
    let mut sweep = in_background(begin).await.map_err(too_slow)?;
    for lane in 0..Sweep::LANES {
        progress.report(lane as u64, Sweep::LANES as u64)?;
        let progress = progress.clone();
        // The background task must own the sweep, so it hands it back.
        sweep = in_background(move || sweep.try_lane(lane, &progress).map(|()| sweep)).await?;
        // A page has one thread, so it draws a frame between lanes.
        if IN_BROWSER {
            yield_now().await;
        }
    }
    Ok(sweep.gallery)
}

/// The cells of the object that a sweep is to look for, by its name in the library or its apgcode.
fn wanted_object(shared: &SharedState, name: &str) -> Result<Option<Cells>> {
    let options = ReadOptions::default();
    let loaded = match shared.library.find(name).filter(|entry| entry.path().is_none()) {
        _ if name.is_empty() => return Ok(None),
        Some(entry) => patterns::read_entry(entry, &options)?,
        None if emberlife_formats::apgcode(name).is_some() => {
            patterns::read(name.as_bytes(), name, &options)?
        }
        None => {
            let advice = shared.library.suggest(name).map(|id| format!("; did you mean {id}?"));
            let advice = advice.unwrap_or_default();
            return Err(Error::invalid(format!(
                "the library has no object called {name:.60}{advice}"
            )));
        }
    };
    Ok(Some(loaded.pattern.cells))
}

/// Starts trying the floating or selected part against the rest of the world, in other places and at
/// other timings.
pub fn sweep(doc: &mut Document, shared: &SharedState, options: SweepOptions) -> Result<()> {
    // The last gallery would seem to be the answer for a name that is refused.
    let wanted = wanted_object(shared, options.wanted.trim())
        .inspect_err(|_| doc.forecast.gallery = None)?;
    let request = SweepRequest { delays: options.delays, wanted };
    check_size(&doc.editor, doc.status())?;
    if doc.status().has_later_pastes {
        return Err(Error::invalid("the script has cells still to paste; run past those first"));
    }
    let split = parts::split(&doc.editor, doc.status())?;
    doc.clock.trigger(Trigger::Hold);
    doc.editor.pin_paste();
    let lifted = if doc.editor.floating.is_some() { None } else { Some(doc.selection()?) };
    doc.lend(
        async move |timeline| Ok((split(timeline.universe()).await?, timeline.now())),
        move |doc, _, ([part, rest], moment): ([Cells; 2], _)| {
            let heads = vec![doc.status().head];
            doc.forecast.swept = Some(Swept { moment, lifted, rest: rest.clone(), heads });
            let runtime = doc.status().runtime.for_quick_study();
            let spec = RuleSpec { rule: doc.status().spec.rule.clone(), ..RuleSpec::default() };
            let part = Pattern { cells: part, spec, ..empty_pattern(doc.status()) };
            let rest = Pattern { cells: rest, ..empty_pattern(doc.status()) };
            doc.forecast.gallery = None;
            doc.forecast.sweep = Some(Pending::start(async |progress| {
                run_sweep(runtime, part, rest, request, progress).await
            }));
        },
    );
    Ok(())
}

/// Sets up the gallery's trial number `index`, in the world as it was when it was swept, and brings
/// the part into view. A part that is still floating stays so.
pub fn take_trial(doc: &mut Document, index: usize) {
    let Some(Ok(gallery)) = doc.forecast.gallery(doc.status().head) else { return };
    let Some(trial) = gallery.trials.get(index) else { return };
    let Some(Swept { moment, lifted, rest, heads }) = doc.forecast.swept.clone() else { return };
    let part = trial.part.clone();
    let Some(frame) = part.bounds() else { return };
    let visible = doc.view.camera.visible();
    if !visible.encloses(frame) {
        doc.view.fit(visible.union(frame));
    }
    let halt = |doc: &mut Document| {
        doc.clock.set_out_from(doc.status().generation);
        doc.clock.trigger(Trigger::Hold);
    };
    if lifted.is_none() && doc.editor.floating.is_some() && heads[0] == doc.status().head {
        doc.editor.float(Floating::in_place(&part));
        let go_back = async move |timeline: &mut Timeline| timeline.seek(moment.generation).await;
        return doc.lend(go_back, move |doc, _, ()| halt(doc));
    }
    let under = rest.cropped(frame);
    let uncovered = lifted.map(|rect| rest.cropped(rect)).unwrap_or_default();
    doc.editor.remember_selection(doc.status().last_edit);
    let set_up = async move |timeline: &mut Timeline| {
        let cells = uncovered.blended(&part, Blend::Or)?.into();
        timeline.edit_at(moment, Change::Stamp { clear: lifted, cells }).await.map(|()| part)
    };
    doc.lend(set_up, move |doc, _, part| {
        halt(doc);
        doc.clock.interrupt_tour();
        doc.graph.forget_from(moment.generation);
        doc.editor.floating = None;
        doc.editor.select_part(part, under, frame, doc.world.status());
        if let Some(swept) = &mut doc.forecast.swept {
            swept.heads.push(doc.world.status().head);
        }
    });
}
