//! Two aids to building: carrying a part back to the start, and finding the copies of a part.

use emberlife_analysis::rewind::Cycle;
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::in_background;
use emberlife_base::progress::Progress;
use emberlife_base::wording::grouped;
use emberlife_engine::Change;
use emberlife_life::{Blend, Cells, Pattern};

use super::parts::{alone, lift};
use super::{pasting, studying};
use crate::control::command::Command;
use crate::control::document::{Document, PATIENCE, Trigger};
use crate::control::shared::SharedState;
use crate::history::Timeline;

/// A copy counts only if it has this many dead cells round it.
const HALO: u32 = 1;

/// Puts the selected part into the starting pattern, in the place and phase that bring it to where it
/// is now. A floating part is put down first.
pub fn carry_back(doc: &mut Document, shared: &mut SharedState) -> Result<()> {
    let start = doc.status().start;
    if doc.status().goal <= start {
        return Err(Error::invalid("this generation is the start already"));
    }
    if doc.editor.floating.is_some() {
        pasting::place_then(doc, shared, Some(Command::CarryBack));
        return Ok(());
    }
    let rect = doc.selection()?;
    let carried = doc.editor.carried_in(rect, doc.status());
    doc.clock.trigger(Trigger::Halt);
    doc.editor.remember_selection(doc.status().last_edit);
    let work = async move |timeline: &mut Timeline| {
        let (own, under) = lift(timeline.universe(), rect, carried).await?;
        let part = alone(own.clone(), timeline.universe());
        let runtime = timeline.universe().runtime().for_quick_study();
        let generations = timeline.goal() - start;
        let rewind = move || {
            let progress = Progress::idle().for_at_most(PATIENCE);
            Cycle::of(&runtime, &part, &progress)?.rewound(&runtime, generations)
        };
        let at_start = in_background(rewind).await?;
        timeline.edit_at_start(Change::stamp(at_start)).await.map(|()| (own, under))
    };
    doc.lend(work, move |doc, shared, (own, under)| {
        doc.clock.interrupt_tour();
        doc.graph.forget_from(start);
        doc.editor.select_part(own, under, rect, doc.world.status());
        shared.tell(format!(
            "It is now there from generation {}, and Reset keeps it.",
            grouped(start)
        ));
    });
    Ok(())
}

/// Selects the next copy of the selection's cells, in reading order and in any orientation.
pub fn find_next(doc: &mut Document) -> Result<()> {
    let rect = doc.selection()?;
    let carried = doc.editor.carried_in(rect, doc.status());
    doc.clock.trigger(Trigger::Hold);
    let work = async move |timeline: &mut Timeline| {
        let (own, _under) = lift(timeline.universe(), rect, carried).await?;
        if own.is_empty() {
            return Err(Error::invalid("the selection has no cells"));
        }
        let world = timeline.universe().to_pattern().await?;
        in_background(move || {
            // The marks of History are no part of a copy, and do not spoil one.
            let unmarked = world.unmarked();
            let live = unmarked.as_ref().map_or(&world, |(live, _)| live);
            let selected = Pattern { cells: own, ..world.cleared() };
            let part = selected.unmarked().map_or(selected, |(live, _)| live);
            let turned = true;
            let mut copies = live.matches(&part, HALO, turned)?;
            if copies.is_empty() {
                return Err(Error::invalid(
                    "these cells are nowhere with dead cells all round them",
                ));
            }
            let present = copies.iter().position(|copy| copy.cells == part.cells);
            let next = present.map_or(0, |index| (index + 1) % copies.len());
            let count = copies.len();
            let copy = copies.swap_remove(next).cells;
            let frame = copy.bounds().unwrap_or(rect);
            // Other live cells may reach into the copy's box, and they stay when it is moved.
            let others = live.cells.cropped(frame).blended(&copy, Blend::Xor)?;
            let in_frame = world.cells.cropped(frame);
            let under: Cells = others.iter().map(|(cell, _)| (cell, in_frame.get(cell))).collect();
            let own = in_frame.blended(&under, Blend::Xor)?;
            Ok((
                own,
                under,
                frame,
                format!("Copy {} of {}", grouped(next as u64 + 1), grouped(count as u64)),
            ))
        })
        .await
    };
    doc.lend(work, |doc, shared, (own, under, frame, which)| {
        // The view stays as it is if the copy is in it, and large enough to be seen.
        if !doc.view.camera.visible().encloses(frame) || doc.view.camera.at.zoom < 1.0 {
            studying::find(&mut doc.editor, &mut doc.view, doc.world.status().grid(), frame);
        }
        doc.editor.select_part(own, under, frame, doc.world.status());
        doc.editor.carried_labels = None;
        shared.tell(which);
    });
    Ok(())
}
