//! The clipboard: copying to it, and pasting from it in each mode.
//!
//! A paste *floats* over the world until it is placed. *Marks* are the extra states of a rule such
//! as LifeHistory, and its *base rule* is the rule without them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use emberlife_analysis::lanes::Part;
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::in_background;
use emberlife_base::wording::grouped;
use emberlife_engine::{Change, Universe};
use emberlife_formats::Loaded;
use emberlife_life::{Blend, Cells, Grid, Notes, Pattern, Point, Rect, Rule};

use super::editing::{edit, selected_cells};
use super::files::read_clipboard;
use crate::control::address::{self, Address};
use crate::control::command::{Command, PasteMode};
use crate::control::document::{
    Clock, Document, Editor, Floating, Phase, Pixels, Snapping, Status, View,
};
use crate::control::effect::{Effect, Request, Stamping};
use crate::control::shared::{Copied, SharedState};

/// Hashes the text without its line ends, which a clipboard may change.
fn hash_of(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.trim().lines().for_each(|line| line.hash(&mut hasher));
    hasher.finish()
}

/// Copies the selection to the clipboard, and then gives its box to `then`, which Cut uses to erase
/// it.
pub fn copy(doc: &mut Document, then: fn(&mut Document, Rect)) -> Result<()> {
    let rect = doc.selection()?;
    doc.lend(
        async move |timeline| {
            let spec = timeline.universe().spec().on(Grid::default());
            let pattern = Pattern {
                cells: selected_cells(timeline.universe(), rect).await?,
                spec,
                ..Pattern::default()
            };
            in_background(move || {
                let text = emberlife_formats::clipboard_text(&pattern)?;
                // The text has no position, so the corner is remembered for pasting in place.
                let bounds = pattern.cells.bounds();
                let copied =
                    bounds.map(|bounds| Copied { hash: hash_of(&text), corner: bounds.min });
                Ok((text, copied, pattern.population()))
            })
            .await
        },
        move |doc, shared, (text, copied, population)| {
            shared.tell(format!("Copied {} cells", grouped(population)));
            shared.copied = copied;
            shared.effects.push(Effect::Copy(text));
            then(doc, rect);
        },
    );
    Ok(())
}

/// Copies a link that opens the present cells in the browser's viewer.
pub fn copy_link(doc: &mut Document) {
    let notes = doc.file.notes.clone();
    // The link of a paused world opens paused, even if its script would start it.
    let would_run_on = doc.script_state.show.script.autostart && doc.clock.phase != Phase::Run;
    let ending = if would_run_on { "&pause" } else { "" };
    doc.lend(
        async move |timeline| address::fragment(&timeline.pattern(&notes).await?),
        move |_, shared, fragment| shared.effects.push(Effect::CopyLink(fragment + ending)),
    );
}

/// A rule without its History or Super marks.
fn base_rule(rule: &Rule) -> Rule {
    rule.unmarked().unwrap_or(rule.clone())
}

/// Fits a pasted pattern to `ours`, the world's rule, and returns the warnings to show, a line
/// each. For example, a LifeHistory pattern that is pasted into plain Life loses its trails and
/// marks, and keeps its live cells.
fn adapt(Loaded { pattern, warnings, .. }: &mut Loaded, ours: &Rule) -> Vec<String> {
    let theirs = &pattern.spec.rule;
    let mut lines = warnings.clone();
    if theirs.unmarked().is_some() && !ours.keeps_states_of(theirs) {
        let kept = pattern.cells.restated(&ours.inherited_from(theirs));
        if kept != pattern.cells {
            lines.push(format!("Left out the marks that {ours} lacks."));
        }
        pattern.cells = kept;
    }
    if base_rule(theirs) != base_rule(ours) {
        lines.push(format!("This pattern is for {theirs}, and the world runs {ours}."));
    }
    lines
}

/// Whether a paste should replace the world rather than float over it. It does during the tour, and
/// in an empty world if it has a rule or comments that its cells alone would lose.
fn opens_whole(pattern: &Pattern, status: &Status, clock: &Clock) -> bool {
    let ours = &status.spec;
    // A pattern that names no rule is read as Life, so Life never counts as another rule.
    let theirs = base_rule(&pattern.spec.rule);
    let has_other_rule = theirs != base_rule(&ours.rule) && theirs != Rule::default();
    // A grid that the user has made is where they want the pattern.
    let has_notes = pattern.notes != Notes::default() && ours.grid.is_plane();
    let is_empty = status.population == 0;
    clock.is_touring_unattended() || (is_empty && (has_other_rule || has_notes))
}

/// Floats the clipboard's pattern, or opens it if it is a link or there is no world for it to join.
pub fn paste(doc: &mut Document, shared: &mut SharedState, text: String) -> Result<()> {
    let mut loaded = read_clipboard(doc, shared, &text)?;
    if Address::in_link(&text).is_some() || opens_whole(&loaded.pattern, doc.status(), &doc.clock) {
        doc.world.stop_soon();
        // Going through the queue lets the command ask about unsaved edits.
        doc.queue.waiting.push_front(Command::OpenText(text));
        return Ok(());
    }
    if loaded.pattern.notes != Notes::default() {
        loaded
            .warnings
            .push("Only its cells are pasted. Paste into a new tab to keep its comments.".into());
    }
    float(&mut doc.editor, &doc.view, doc.world.status(), shared, loaded)
}

/// Makes a pattern the floating paste, at the cell cursor, the pointer or the middle of the view.
pub fn float(
    editor: &mut Editor,
    view: &View,
    status: &Status,
    shared: &mut SharedState,
    mut loaded: Loaded,
) -> Result<()> {
    let at = editor.cursor.or(view.hovered()).unwrap_or(view.camera.at.centre);
    let mut lines = adapt(&mut loaded, &status.spec.rule);
    editor.release();
    editor.float(Floating::new(loaded.pattern.cells, at)?);
    // Coarse pixels mean a terminal. The window has a line of its own for such hints.
    if view.pixels() == Pixels::Coarse {
        lines.push("Arrows move it and Enter places it. < > X Y turn it, and Esc cancels.".into());
    }
    shared.notice = None;
    if !lines.is_empty() {
        shared.tell(lines.join("\n"));
    }
    Ok(())
}

pub fn request_stamp(doc: &mut Document, shared: &mut SharedState, stamping: Stamping) {
    let budget = doc.status().runtime.budget;
    doc.await_reply(shared, Request::ReadEntry { stamping, budget });
}

/// Floats a library pattern. A part that has an input either brings that along, or snaps to the
/// lanes of the world's own ships.
pub fn stamp(
    doc: &mut Document,
    shared: &mut SharedState,
    stamping: Stamping,
    mut loaded: Loaded,
) -> Result<()> {
    let circuit = shared.library.find(&stamping.id).and_then(|entry| entry.circuit.as_ref());
    let part = circuit.map(|circuit| Part {
        cells: loaded.pattern.cells.clone(),
        input: circuit.input.cells(),
        outputs: circuit.outputs.iter().map(|output| (output.cells(), output.generation)).collect(),
    });
    if let Some(part) = &part
        && stamping.with_input
    {
        loaded.pattern.cells = part.cells.blended(&part.input, Blend::Or)?;
    }
    float(&mut doc.editor, &doc.view, doc.world.status(), shared, loaded)?;
    if let Some(floating) = &mut doc.editor.floating
        && !stamping.with_input
    {
        floating.snapping =
            part.map(|part| Snapping::new(part, floating.at, doc.view.camera.at.zoom));
    }
    Ok(())
}

/// The cells that result from pasting `cells`, whose box is `frame`, on the cells `under` them.
/// Outside the box nothing changes. Inside it, Or keeps the cells of both, Xor those of just one,
/// Copy only the pasted ones, and And only those that are in both.
pub(super) fn laid_on(under: &Cells, cells: &Cells, frame: Rect, mode: PasteMode) -> Result<Cells> {
    let outside = || under.without(frame);
    match mode {
        PasteMode::Or => under.blended(cells, Blend::Or),
        PasteMode::Xor => under.blended(cells, Blend::Xor),
        PasteMode::Copy => outside()?.blended(cells, Blend::Or),
        PasteMode::And => outside()?.blended(&under.blended(cells, Blend::And)?, Blend::Or),
    }
}

/// Pastes `cells` in the given `mode` as one edit, and then calls `then`. They are first moved by
/// the offset `by`. `frame` is their box after that move, and becomes the selection.
fn lay(
    doc: &mut Document,
    mode: PasteMode,
    cells: Arc<Cells>,
    by: Point,
    frame: Rect,
    then: impl FnOnce(&mut Document, &mut SharedState) + 'static,
) {
    let plan = async move |universe: &Universe| {
        let under = universe.cells_in(frame).await?;
        in_background(move || {
            let own = cells.moved(by.x, by.y);
            // With Or, the pasted cells and those under them are remembered apart, so that moving
            // the selection later uncovers the old cells. The other modes destroy some, so they
            // remember nothing.
            if mode == PasteMode::Or {
                return Ok((Change::stamp(own.clone()), Some((own, under))));
            }
            let cells = laid_on(&under, &own, frame, mode)?.into();
            Ok((Change::Stamp { clear: Some(frame), cells }, None))
        })
        .await
    };
    edit(doc, plan, move |doc, shared, part| {
        doc.editor.floating = None;
        doc.editor.selection = Some(frame);
        if let Some((own, under)) = part {
            doc.editor.select_part(own, under, frame, doc.world.status());
        }
        then(doc, shared);
    });
}

/// Puts the floating paste down. A selection that is being dragged floats too, but that is put down
/// only when the button is let go.
pub fn place(doc: &mut Document, shared: &SharedState) {
    place_then(doc, shared, None);
}

/// The same, and if that succeeds `next` is the next command.
pub fn place_then(doc: &mut Document, shared: &SharedState, next: Option<Command>) {
    if doc.editor.is_moving() {
        return;
    }
    let Some(floating) = &doc.editor.floating else { return };
    let cells = floating.cells.clone();
    let head = doc.status().head;
    lay(doc, shared.paste_mode, cells, floating.at, floating.rect(), move |doc, shared| {
        shared.notice = None;
        doc.forecast.note_placed(head, doc.world.status().head);
        if let Some(command) = next {
            doc.queue.waiting.push_front(command);
        }
    });
}

/// Pastes cells back where they were copied from. Text that was copied in another program lands
/// where its own file would put it.
pub fn paste_in_place(doc: &mut Document, shared: &mut SharedState, text: &str) -> Result<()> {
    let mut loaded = read_clipboard(doc, shared, text)?;
    let bounds =
        loaded.pattern.cells.bounds().ok_or_else(|| Error::invalid("that pattern has no cells"))?;
    let corner = match &shared.copied {
        Some(copied) if copied.hash == hash_of(text) => copied.corner,
        _ => bounds.min,
    };
    let by = corner.offset(-bounds.min.x, -bounds.min.y);
    let mut lines = adapt(&mut loaded, &doc.status().spec.rule);
    let frame = bounds.offset(by.x, by.y);
    lines.push(format!("Pasted at {}, {}", corner.x, corner.y));
    lay(doc, shared.paste_mode, loaded.pattern.cells.into(), by, frame, move |_, shared| {
        shared.tell(lines.join("\n"));
    });
    Ok(())
}

pub fn set_mode(shared: &mut SharedState, mode: PasteMode) {
    let (name, meaning) = mode.words();
    shared.paste_mode = mode;
    shared.tell(format!("Paste mode {name}: a paste {meaning}."));
}
