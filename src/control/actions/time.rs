//! Running, going to other moments, and the first half of a frame.
//!
//! A *jump* is the world's run towards a *goal* generation, and the world is *settled* once it is
//! there. It is *running on* if the jump is due only because it is playing, and *seeking* if the
//! jump was asked for. It *runs ahead* when its steps do not wait for the GPU's reports, and its
//! population is then `lag` generations old.
//!
//! The *tour* plays a list of patterns, its *stops*. A *show* is a pattern's script, ready to play.
//! The triggers Halt and Hold both pause, but Hold leaves a world that has not yet run as it is.

use std::time::Duration;

use emberlife_base::error::{Error, Result};
use emberlife_base::wording::grouped;
use emberlife_engine::{EngineChoice, Reports, Universe};
use emberlife_life::{Rect, Viewpoint};

use super::editing::mention_edits_set_aside;
use super::{forecasting, labelling, lanes, looking, touring};
use crate::control::command::Command;
use crate::control::document::{
    Clock, Document, File, FrameSamples, Graph, Phase, Pixels, Queue, Reached, Status, Trigger,
    View, WorldSlot,
};
use crate::control::shared::SharedState;
use crate::device::Gpu;
use crate::gpu::OnGpu;
use crate::script::Show;

/// After an idle spell a glide starts from its beginning, not as far on as the time would take it.
const LONGEST_GLIDE_STEP: Duration = Duration::from_millis(40);

/// How often an autosave that is being written is looked in on.
const AUTOSAVE_POLL: Duration = Duration::from_millis(100);

/// How often an outcome or a sweep that is being worked out is looked in on.
const FORECAST_POLL: Duration = Duration::from_millis(10);

/// A way to another moment.
#[derive(Clone)]
pub enum Trip {
    To(u64),
    Reset,
    Undo,
    Redo,
    Snapshot(String),
}

/// Pauses and sets out for another moment.
pub fn travel(doc: &mut Document, trip: Trip) {
    let destination = trip.clone();
    let last_edit_before = doc.status().last_edit;
    let edits_before = doc.status().edits.clone();
    doc.editor.remember_selection(last_edit_before);
    doc.lend(
        async move |timeline| {
            let old_line = timeline.line();
            match destination {
                Trip::To(generation) => timeline.seek(generation).await?,
                Trip::Reset => timeline.reset().await?,
                Trip::Undo => timeline.undo().await?,
                Trip::Redo => timeline.redo().await?,
                Trip::Snapshot(name) => timeline.return_to(&name).await?,
            }
            Ok(timeline.parting_from(old_line))
        },
        move |doc, shared, branched_at| {
            // On another branch of the history, the populations differ from the fork onwards.
            if let Some(generation) = branched_at {
                doc.graph.forget_from(generation);
            }
            doc.editor.release();
            labelling::follow_history(doc, shared);
            doc.clock.set_out_from(doc.status().generation);
            doc.clock.trigger(match trip {
                Trip::Reset => Trigger::Restart,
                // A world that has not yet run stays so if the trip ends at its start.
                _ if doc.status().goal == doc.status().start => Trigger::Hold,
                _ => Trigger::Halt,
            });
            match &trip {
                Trip::Reset => doc.script_state.restart(doc.status().goal, &mut doc.clock.playback),
                Trip::Undo | Trip::Redo if doc.status().last_edit != last_edit_before => {
                    doc.editor.restore_selection(doc.status().last_edit);
                }
                Trip::Snapshot(name) => {
                    let snapshot = doc.status().snapshots.iter().find(|it| it.name == *name);
                    if let Some(at) = snapshot.and_then(|snapshot| snapshot.view) {
                        doc.view.jump_to(at);
                    }
                }
                _ => {}
            }
            if matches!(trip, Trip::Reset | Trip::Snapshot(_)) {
                mention_edits_set_aside(doc.status(), shared, &edits_before);
            }
        },
    );
}

/// Stops a running world at the generation on screen, or if going back would take long, soon after
/// it.
pub fn pause(world: &mut WorldSlot, clock: &mut Clock, queue: &mut Queue, samples: &FrameSamples) {
    let status = world.status();
    // The world may have run past the picture on screen, whose generation is in `figures`. If so, a
    // GoTo is queued to bring it back.
    let is_ahead_of_screen = world.is_lent() || !status.is_settled;
    if let Some(shown) = samples.figures
        && is_ahead_of_screen
        && status.is_quick_to_go_back
    {
        let is_after_picture = |&edit: &u64| shown.generation < edit && edit <= status.goal;
        let would_pass_an_edit = status.edits.iter().any(is_after_picture);
        // Going back past an edit would take it out of the world that the user is left with.
        if !would_pass_an_edit {
            queue.push(Command::GoTo(shown.generation));
        }
    }
    world.stop_soon();
    clock.trigger(Trigger::Halt);
}

/// Takes a snapshot. A blank name stands for the generation, and one that is taken gets a number.
pub fn mark(doc: &mut Document, name: &str, view: Option<Viewpoint>) {
    let default = format!("Generation {}", grouped(doc.status().goal));
    let stem = if name.trim().is_empty() { &default } else { name.trim() };
    let mut name = stem.to_owned();
    let mut number = 1;
    while doc.status().snapshots.iter().any(|snapshot| snapshot.name == name) {
        number += 1;
        name = format!("{stem} ({number})");
    }
    doc.lend(
        async move |timeline| timeline.mark(&name, view).await.map(|()| name),
        |doc, shared, name| {
            doc.file.marks += 1;
            doc.clock.interrupt_tour();
            shared.tell(format!("Took the snapshot \"{name}\""));
        },
    );
}

pub fn unmark(world: &mut WorldSlot, file: &mut File, name: String) {
    world.change(|timeline| timeline.unmark(&name));
    file.marks += 1;
}

pub fn failed_recovery(cause: &str, error: Error) -> Error {
    Error::DeviceLost(format!("{cause}, and then {error}"))
}

/// Moves the world to another device, after its own was lost for `cause`.
pub fn rebuild(doc: &mut Document, gpu: Option<Gpu>, cause: String) {
    let runtime = doc.status().runtime.clone();
    let runtime = match gpu {
        Some(gpu) => runtime.with_gpu(gpu),
        None => runtime.without_adapter(),
    };
    doc.samples = FrameSamples::default();
    doc.world.is_restoring = true;
    doc.lend(
        async move |timeline| Ok(timeline.rebuild(&runtime).await),
        move |doc, shared, rebuilt| match rebuilt {
            Ok(()) => {
                doc.clock.set_out_from(doc.status().generation);
                shared.tell("The GPU was reset. The world has been restored.");
            }
            Err(error) => shared.health.fatal = Some(failed_recovery(&cause, error)),
        },
    );
}

/// Whether time is passing. A stroke of the pen holds it, so that the line comes out as drawn.
fn is_playing(doc: &Document, shared: &SharedState) -> bool {
    let is_seen = doc.is_in_front && !shared.is_out_of_sight;
    let is_watched = is_seen && shared.health.is_attended && !shared.is_asking();
    doc.clock.phase == Phase::Run && is_watched && !doc.editor.is_drawing() && !doc.is_behind()
}

/// Moves the document's clock and camera on to `now`, and makes a frame due.
pub fn tick(doc: &mut Document, shared: &SharedState, now: Duration) {
    let elapsed = doc.clock.tick(now);
    // With reduced motion, a glide of the camera ends at once.
    let glide =
        if shared.reduces_motion() { Duration::MAX } else { elapsed.min(LONGEST_GLIDE_STEP) };
    doc.view.glide(glide);
    // A view that a script chose is not one for the user to come back to.
    if !doc.script_state.steers {
        doc.view.note_rest(now);
    }
    doc.editor.note_rest(now);
    doc.forecast.poll();
    lanes::take_findings(doc);
    doc.queue.tick();
}

/// The first half of a frame: a slice of work on the jump that is under way or due.
///
/// A playing world that has finished its last jump gets a new goal. One whose jump is taking far
/// longer than a frame should has it cut short.
pub fn advance(doc: &mut Document, shared: &mut SharedState) -> Result<()> {
    let elapsed = doc.clock.begin_frame();
    // A step of so large a world would hold up the frames of the zoom.
    if doc.is_zooming_over_giant() {
        return Ok(());
    }
    let mut goal = doc.status().goal;
    // A pattern's script may hold a playing world still for a while at some generation.
    let is_running = is_playing(doc, shared)
        && !doc.script_state.wait_out_pause(goal, elapsed, &mut doc.clock.playback);
    if is_running {
        doc.clock.playback.elapse(elapsed);
        if doc.status().is_settled {
            if end_tour_stop(doc, shared) {
                return Ok(());
            }
            // The graph's line begins here, even if no frame has shown this generation yet.
            plot(&mut doc.graph, &doc.clock, doc.world.status());
            goal = next_goal(&mut doc.clock, &doc.script_state.show, doc.world.status())?;
        } else if doc.clock.is_running_on
            && doc.clock.playback.is_overdue(doc.status().leap_time, doc.status().skips_time)
        {
            doc.world.stop_soon();
        }
    }
    run_slice(doc, goal, elapsed);
    Ok(())
}

/// Goes on to the tour's next stop if this one is over, or with reduced motion pauses at its end.
/// Returns whether it did either. A stop that waits is paused by `next_goal` instead.
fn end_tour_stop(doc: &mut Document, shared: &mut SharedState) -> bool {
    let generation = doc.status().goal;
    let Some(tour) = &mut doc.clock.tour else { return false };
    if tour.stop().waits() {
        return false;
    }
    if generation >= tour.last && shared.reduces_motion() {
        doc.clock.trigger(Trigger::Halt);
        return true;
    }
    if tour.is_time_to_leave(generation, doc.clock.now) {
        touring::go(doc, shared, 1);
        return true;
    }
    false
}

/// Whether the camera moves with the pattern, and so needs the box round its cells.
fn camera_needs_bounds(doc: &Document) -> bool {
    let tour_widens_view = doc.clock.tour.is_some() && doc.view.pixels() == Pixels::Coarse;
    let script_fits_view = doc.script_state.steers && doc.script_state.show.fits();
    (doc.view.follow || tour_widens_view || script_fits_view) && !doc.editor.is_drawing()
}

/// Works towards the generation `goal` for one frame's slice of time, and then brings the graph and
/// the camera up to date. `since_frame` is the time since the last frame.
fn run_slice(doc: &mut Document, goal: u64, since_frame: Duration) {
    let is_new_goal = goal != doc.status().goal;
    let was_seeking = doc.is_seeking();
    let wants_bounds = camera_needs_bounds(doc);
    let since_sample = doc.clock.now.saturating_sub(doc.samples.taken_at);
    // These pictures are read back from the GPU, so running ahead would save no waiting.
    let waits_anyway = doc.view.explain || doc.view.heat || doc.view.pixels() == Pixels::Coarse;
    let may_run_ahead = doc.clock.phase == Phase::Run && !waits_anyway;
    let reports = if may_run_ahead { Reports::MayBeLate } else { Reports::Awaited };
    doc.lend(
        async move |timeline| {
            if is_new_goal {
                timeline.seek(goal).await?;
            }
            timeline.work_with(Universe::FRAME_SLICE, reports).await?;
            let universe = timeline.universe();
            let has_bounds = timeline.is_settled() && universe.lag() == 0;
            if wants_bounds && has_bounds { universe.bounds().await } else { Ok(None) }
        },
        move |doc, shared, mut bounds| {
            // The end of one jump is shown before a waiting command starts the next.
            doc.queue.is_held = was_seeking && doc.is_behind();
            measure(&mut doc.clock, &mut doc.graph, doc.world.status());
            // A world that has run ahead has no exact bounds, so those of a recent survey are used.
            if doc.status().lag > 0 {
                let Document { samples, world, view, editor, clock, .. } = doc;
                if let Err(error) =
                    looking::glance(samples, world, view, editor.selection, clock.now)
                {
                    shared.report(error);
                }
                bounds = if wants_bounds { doc.samples.glanced_bounds } else { None };
            }
            if let Some(bounds) = bounds {
                doc.script_state.cells = Some(bounds);
                keep_in_view(&mut doc.view, &doc.clock, bounds, since_sample.max(since_frame));
            }
        },
    );
}

/// Waits for the reports of a world that has run ahead, so that its figures are exact.
pub fn catch_up(doc: &mut Document) {
    doc.lend(
        async |timeline| timeline.catch_up().await,
        |doc, _, ()| {
            doc.queue.has_news = true;
            measure(&mut doc.clock, &mut doc.graph, doc.world.status());
        },
    );
}

/// The generation that a running world goes to next, which is the present one if no jump is due
/// yet. A script may stop the world there, or send it back to the start.
fn next_goal(clock: &mut Clock, show: &Show, status: &Status) -> Result<u64> {
    let from = status.goal;
    if from == u64::MAX {
        return Err(Error::invalid("generations are counted up to 2^64 - 1"));
    }
    // A stop that waits pauses at its end. If the user then runs it on, it is like any other world.
    let waits = !clock.is_touring_unattended();
    let stop_end = match &clock.tour {
        Some(touring) if waits && (from >= touring.last || touring.last == u64::MAX) => None,
        Some(touring) => Some(touring.last.max(from)),
        None => None,
    };
    // A jump may not pass the end of the tour's stop, or a generation at which the script acts.
    let furthest = stop_end.or_else(|| show.next_halt(from)).unwrap_or(u64::MAX);

    clock.playback.check_world(status.head, status.generation);
    // The time that the last jump took sets the limit on this one.
    clock.playback.learn(clock.now, status.generation, status.leap_time, status.skips_time);
    let due = clock.playback.take_due(clock.now, status.generation, status.skips_time);
    let jump = due.min(furthest - from);
    if jump == 0 {
        return Ok(from);
    }
    clock.run_on(from);
    // A stop with an end of its own ignores a script's loops and stops.
    if stop_end.is_none() && show.loops_at(from) && status.start < from {
        return Ok(status.start);
    }
    let must_halt = match stop_end {
        Some(end) => waits && from + jump == end,
        None => show.stops_at(from + jump),
    };
    if must_halt {
        clock.trigger(Trigger::Halt);
    }
    Ok(from + jump)
}

pub fn choose_engine(doc: &mut Document, choice: EngineChoice) {
    doc.lend(
        async move |timeline| timeline.choose_engine(choice).await,
        |doc, _, ()| doc.clock.playback.reset(),
    );
}

pub fn make_start(doc: &mut Document) {
    doc.lend(
        async |timeline| timeline.make_start().await,
        |doc, shared, ()| {
            doc.file.marks += 1;
            doc.clock.interrupt_tour();
            doc.clock.trigger(Trigger::Restart);
            shared.tell(format!("Reset now returns to generation {}", grouped(doc.status().start)));
        },
    );
}

fn measure(clock: &mut Clock, graph: &mut Graph, status: &Status) {
    // HashLife's generations come all at once, so its speed shows only over whole jumps.
    if clock.phase == Phase::Run && (status.is_settled || !status.skips_time) {
        clock.playback.measure(clock.now, status.generation);
    }
    plot(graph, clock, status);
}

/// Adds the present population to the graph. The end of a jump is always plotted. The middle is
/// plotted only while the world is running on, and only where the graph has no points yet.
fn plot(graph: &mut Graph, clock: &Clock, status: &Status) {
    let is_running_on = clock.is_running_on;
    // A replay passes through generations that the graph already has in more detail.
    let is_new_ground = status.is_readable && !graph.covers(status.generation);
    if status.is_settled || (is_running_on && is_new_ground) {
        let reached = if is_running_on { Reached::ByRunning } else { Reached::ByJumping };
        // The population of a world that has run ahead is that of `lag` generations ago.
        graph.record(status.generation - status.lag, status.population, reached);
    }
}

/// Moves the camera after the box round the `cells`, if it follows them or the tour's stop names a
/// box to widen into.
fn keep_in_view(view: &mut View, clock: &Clock, cells: Rect, elapsed: Duration) {
    if view.follow {
        // A world at rest has no more frames to drift in, so the view goes all the way.
        view.chase(cells, if clock.phase == Phase::Run { elapsed } else { Duration::MAX });
    } else if let Some(stage) = clock.tour.as_ref().and_then(|touring| touring.stop().view()) {
        view.widen(cells, stage);
    }
}

/// How long after the last tick the document needs another. `None` means that it needs none until
/// the user does something.
pub fn until_next_tick(doc: &Document, shared: &SharedState) -> Option<Duration> {
    if needs_tick_at_once(doc, shared) {
        return Some(Duration::ZERO);
    }
    let until = |time: Duration| time.saturating_sub(doc.clock.now);
    let until_step = if is_playing(doc, shared) {
        // A tour lingers on a pattern's last generation, and then no step is due.
        let tour = doc.clock.tour.as_ref();
        match tour.and_then(|touring| touring.next_stop_at(doc.status().goal)) {
            Some(next_stop_at) => Some(until(next_stop_at)),
            None => Some(doc.clock.playback.until_due()),
        }
    } else {
        None
    };
    let until_autosave = doc.autosave.next_check.map(|time| until(time).max(AUTOSAVE_POLL));
    let until_forecast = if doc.forecast.is_working() { Some(FORECAST_POLL) } else { None };
    let until_rest = doc.editor.rest_due().map(until);
    [until_step, until_autosave, until_forecast, until_rest].into_iter().flatten().min()
}

/// Whether the screen is out of date, work is unfinished, or something is in smooth motion.
fn needs_tick_at_once(doc: &Document, shared: &SharedState) -> bool {
    let has_stale_samples = doc.is_in_front && doc.samples.asked != Some(doc.sample_key());
    let is_stale = doc.queue.has_news || has_stale_samples;
    let script = &doc.script_state;
    let script_needs_frames = (script.steers && script.show.is_animated()) || script.is_holding();
    let is_moving = doc.view.is_gliding() || (script_needs_frames && is_playing(doc, shared));
    let is_unfinished = !doc.status().is_settled || doc.is_behind();
    is_stale
        || is_unfinished
        || is_moving
        || forecasting::is_stale(doc, shared)
        || lanes::is_stale(doc)
}
