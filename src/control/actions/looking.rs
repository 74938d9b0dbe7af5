//! Finding the pattern, and the second half of a frame.
//!
//! *Samples* are what the picture is drawn from. A *survey* counts what is shown beside it: the
//! selection's population, the minimap and the way to cells that are out of view. A world *runs
//! ahead* when its steps do not wait for the GPU's reports, and a *glance* is a rougher survey that
//! does not wait for them either.
//!
//! A *jump* is the world's run towards a goal generation, and the world is *settled* once it is
//! there. A *glide* is a smooth zoom.

use std::time::Duration;

use emberlife_analysis::body::body;
use emberlife_base::error::{Error, Result};
use emberlife_base::executor::{Task, in_background};
use emberlife_engine::{Ages, Glance};
use emberlife_life::{Grid, Point, Rect, Viewpoint};

use crate::control::document::{
    Document, EXPLAIN_ZOOM, Editor, Figures, FrameSamples, Minimap, Phase, Pixels, Survey, View,
    WorldSlot,
};
use crate::control::shared::SharedState;
use crate::history::Timeline;
use crate::render::Camera;

/// How often the middle of a long jump is looked at, and a running world surveyed. Each takes the
/// adapter from it.
const SELDOM: Duration = Duration::from_millis(300);
/// A world of more bytes than this is not copied just to find its body.
const LARGEST_WEIGHED: u64 = 64 << 20;

/// Carries out the Fit command. Each use fits the view to the next of a list of boxes. On a bounded
/// grid they are the grid and then all the cells. On the plane they are the main body, which leaves
/// out strays such as escaped gliders, and then all the cells.
pub fn fit(doc: &mut Document) {
    doc.lend(
        async |timeline| {
            let universe = timeline.universe();
            let mut boxes = Vec::new();
            boxes.extend(universe.spec().grid.finite_rect());
            if boxes.is_empty() && universe.snapshot_bytes(Ages::Off) <= LARGEST_WEIGHED {
                let cells = universe.cells_in(Rect::PLANE).await?;
                boxes.extend(in_background(move || body(&cells)).await);
            }
            boxes.extend(universe.bounds().await?);
            Ok(boxes)
        },
        |doc, _, boxes| doc.view.fit_next(&boxes),
    );
}

/// The view of a cell from which Explain is easily read.
fn close_to(view: &View, cell: Point) -> Viewpoint {
    let zoom = (2.0 * EXPLAIN_ZOOM * view.density).min(Camera::MAX_ZOOM);
    Viewpoint { centre: cell, fraction: [0.5; 2], zoom }
}

/// Chooses the cell that Explain speaks of, and goes in to it if the view is too distant for that.
pub fn point_at(view: &mut View, cell: Point) {
    view.pointed_at = Some(cell);
    if view.camera.at.zoom < EXPLAIN_ZOOM {
        view.jump_to(close_to(view, cell));
    }
}

/// Goes in to the most crowded place in view, unless Explain is easily read already.
pub fn look_closely(doc: &mut Document) {
    /// The cells are counted in blocks of side 2^`LEVEL`, up to `REACH` from the view's middle.
    const LEVEL: u32 = 2;
    const REACH: i64 = 256;
    let Viewpoint { centre, zoom, .. } = doc.view.camera.at;
    if zoom >= close_to(&doc.view, centre).zoom {
        return;
    }
    let near = Rect::spanning(centre, centre).grown(REACH);
    let read = async move |timeline: &mut Timeline| timeline.universe().cells_in(near).await;
    doc.lend(read, move |doc, _, cells| {
        let blocks = cells.flattened(doc.view.camera.visible()).masses(LEVEL).into_iter();
        let fullest = blocks.max_by_key(|&(block, mass)| (mass, block.y, block.x));
        let half = 1 << (LEVEL - 1);
        let middle = |(block, _): (Point, _)| {
            Point::new(block.x << LEVEL, block.y << LEVEL).offset(half, half)
        };
        doc.view.jump_to(close_to(&doc.view, fullest.map_or(centre, middle)));
    });
}

pub fn fit_selection(view: &mut View, selection: Rect) {
    view.fit(selection);
    view.hold_zoom();
}

pub fn go_back(view: &mut View, shared: &mut SharedState) {
    if !view.go_back() {
        shared.tell("There is no earlier view");
    }
}

/// Centres the view on a cell. The cell cursor goes there too, if it is out.
pub fn look_at(view: &mut View, editor: &mut Editor, grid: &Grid, cell: Point) -> Result<()> {
    if !grid.rect().contains(cell) {
        let Point { x, y } = cell;
        return Err(Error::invalid(format!("{x}, {y} is outside the {}", grid.describe())));
    }
    view.jump_to(Viewpoint { centre: cell, fraction: [0.5; 2], ..view.camera.at });
    if editor.cursor.is_some() {
        editor.cursor = Some(cell);
    }
    Ok(())
}

/// Surveys a world that runs ahead of its reports: takes in the last glance if it has arrived, and
/// begins another if one is due.
pub fn glance(
    samples: &mut FrameSamples,
    world: &WorldSlot,
    view: &View,
    selection: Option<Rect>,
    now: Duration,
) -> Result<()> {
    if let Some(answer) = samples.glance.as_mut().and_then(Task::poll) {
        samples.glance = None;
        let Glance { bounds, has_cells_in_view, selected } = answer?;
        // The minimap appears once no cell is in view. A glance cannot tell what share of the cells
        // is in view, so a minimap that is showing stays until their whole box is.
        let is_lost = |bounds: &Rect| {
            !has_cells_in_view
                || samples.survey.minimap.is_some() && !view.camera.visible().encloses(*bounds)
        };
        let minimap = bounds.filter(is_lost).map(Minimap::of_bounds);
        let elsewhere = if has_cells_in_view { None } else { bounds };
        samples.survey = Survey { selected, elsewhere, minimap };
        samples.surveyed_at = now;
        samples.glanced_bounds = bounds;
    }
    // A camera that follows the cells, or an arrow that points to them, needs their box in every
    // frame.
    let is_steering = view.follow || samples.survey.elsewhere.is_some();
    let is_due = is_steering || now >= samples.surveyed_at + SELDOM;
    if is_due
        && samples.glance.is_none()
        && let Some(timeline) = world.timeline()
        && let Some(tiles) = timeline.universe().tiles()
    {
        let glance = Glance::begin(tiles, view.camera.visible(), selection);
        samples.glance = Some(Task::new(glance));
    }
    Ok(())
}

/// Whether the samples in hand should serve for this frame, even if they are out of date.
fn can_keep_samples(doc: &Document) -> bool {
    let status = doc.status();
    if doc.is_zooming_over_giant() {
        let in_view = doc.view.camera.visible().intersection(status.spec.grid.rect());
        let leave_no_gap = in_view.is_none_or(|cells| doc.samples.cover(cells));
        // During such a zoom the old samples are stretched, unless they leave part of the view bare
        // or new ones are quick to take.
        return leave_no_gap && (doc.keeps_last_picture() || !doc.sample_key().is_quick());
    }
    // In the middle of a jump, samples are taken at most once in `SELDOM`, unless the view is
    // zooming.
    let is_too_soon = !status.is_settled && doc.clock.now < doc.samples.taken_at + SELDOM;
    doc.keeps_last_picture() || is_too_soon && !doc.view.is_gliding()
}

/// Takes new samples and a new survey of the view, if what it shows has changed. The pattern's
/// script is first brought up to date, since it may move the camera.
pub fn look(doc: &mut Document, shared: &SharedState) {
    let status = doc.world.status();
    let now = doc.clock.now;
    if !doc.is_in_front || can_keep_samples(doc) {
        return;
    }
    doc.view.suit(&status.spec);
    // `owed` is the generations that are due but not yet run, or `None` if the world is not
    // running.
    let owed = if doc.clock.phase == Phase::Run { Some(doc.clock.playback.owed()) } else { None };
    let palette = shared.preferences.palette();
    doc.script_state.show.moves.clone_from(&status.moves);
    doc.script_state.follow(status.generation, owed, palette, &status.spec.rule);
    doc.script_state.aim(&mut doc.view, now, owed.is_some());
    // The key holds all that decides what is seen, so an unchanged key means nothing to do. While
    // zooming over a huge world, a draft with one sample for each tile keeps the frames quick.
    let mut sample_key = doc.sample_key();
    if doc.is_zooming_over_giant() && !sample_key.is_quick() {
        sample_key = sample_key.draft();
    }
    let before = doc.samples.asked.replace(sample_key);
    if before == Some(sample_key) {
        return;
    }
    // A change of selection or phase needs only a new survey.
    let has_picture = before.is_some_and(|before| sample_key.has_picture_of(before));
    let wants_picture = !has_picture;
    // A running world is surveyed only once in `SELDOM`. The exception is while an arrow points to
    // cells that are `elsewhere`, since it must go as soon as they come into view.
    let is_due = doc.clock.phase != Phase::Run
        || doc.samples.survey.elsewhere.is_some()
        || now >= doc.samples.surveyed_at + SELDOM;
    // A survey is taken only at the end of a jump, with every report in. Coarse pixels mean a
    // terminal, which gets none.
    let is_exact = doc.status().is_settled && doc.status().lag == 0;
    let may_survey = doc.view.pixels() == Pixels::Fine && !doc.is_zooming_over_giant();
    let wants_survey = is_due && is_exact && may_survey;
    let minimap = doc.samples.survey.minimap.clone();
    doc.lend(
        async move |timeline| {
            let seen =
                if wants_picture { Some(sample_key.see(timeline.universe()).await?) } else { None };
            Ok((
                seen,
                if wants_survey {
                    Some(sample_key.survey(timeline.universe(), minimap).await?)
                } else {
                    None
                },
            ))
        },
        move |doc, _, (seen, survey)| {
            if let Some((sampled, verdicts)) = seen {
                doc.samples.take_in(sampled, sample_key, doc.world.status().generation);
                doc.samples.figures = Some(Figures::of(doc.status()));
                doc.samples.taken_at = doc.clock.now;
                if let Some(verdicts) = verdicts {
                    doc.samples.verdicts = verdicts;
                }
            }
            if let Some(survey) = survey {
                // An exact survey supersedes any glance.
                doc.samples.glance = None;
                doc.samples.glanced_bounds = None;
                doc.samples.survey = survey;
                doc.samples.surveyed_at = doc.clock.now;
            }
        },
    );
}
