//! Takes apart a world that holds machines: oscillators and ships of long period or of many pieces,
//! such as a glider that bounces between two pentadecathlons.
//!
//! The world is run on while every cell that it uses is marked. Each connected patch of marks holds
//! something that runs by itself, and is tried as one object.
//!
//! A *group* is cells that repeat when they are alone, at some place and time. Its *course* is a
//! box that glides along with it. An *allowance* is the limits of one look, in generations, cells
//! and *effort*, which is work as the stepper counts it.

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::small_world::{Envelope, SmallWorld};
use emberlife_life::sets::Sets;
use emberlife_life::{Cell, Point, Rect, Shape};

use super::budgets::{Allowance, most_cells};
use super::courses::{Course, Traffic};
use super::objects::{Group, are_independent, sort_out, take_apart_for_good};
use super::orbit::{Analyser, Sought};

/// A ship has left once it is this far from all that stays behind, and heading away.
const CLEARANCE: i64 = 64;
/// The marks that may be made, beyond so many for each cell. A fleet of ships would make them
/// without end, and each takes about 100 bytes to sort.
const SPARE_MARKS: usize = 1 << 20;
const MARKS_A_CELL: usize = 16;
/// A world has shown the room that it uses once it has made no new mark for the last three
/// quarters of the time, and has been followed for so many generations.
const LEAST_FOLLOWED: u64 = 1024;
/// The generations for which [`pieces`] follows a world.
const PIECE_GENERATIONS: u64 = 4;

/// The ships that have left and will meet nothing, and the rest of the cells.
fn without_escaping_ships(
    analyser: &mut Analyser,
    cells: &Shape,
    generation: u64,
) -> Result<(Vec<Group>, Shape)> {
    let (groups, others) = sort_out(analyser, cells, generation)?;
    let resting =
        groups.iter().filter(|group| !group.orbit.moves()).map(|group| group.course().rect);
    let box_of_staying = others.iter().filter_map(Shape::bounds).chain(resting).reduce(Rect::union);
    // The core is the box round all that is not a ship, with a margin, as a course that stands
    // still.
    let core = box_of_staying.map(|rect| Course {
        rect: rect.grown(CLEARANCE),
        shift: Point::default(),
        period: 1,
    });
    let traffic = Traffic::new(groups.iter().map(Group::course).enumerate());
    let mut escaping = Vec::new();
    let mut staying = Vec::from_iter(others.iter().flat_map(|cluster| cluster.iter().copied()));
    for (index, group) in groups.into_iter().enumerate() {
        let course = group.course();
        let has_left = core.is_none_or(|core| course.meeting(&core).is_none());
        if has_left && !traffic.meets_another(&course, index) {
            escaping.push(group);
        } else {
            staying.extend(group.cells(generation));
        }
    }
    Ok((escaping, staying.into_iter().collect()))
}

/// The sets of cells that keep out of each other's way for as long as they are followed.
pub struct Patches {
    pub cells: Vec<Shape>,
    /// Whether they were followed for less than the allowance's generations, so that some may yet
    /// meet.
    pub is_cut_short: bool,
}

/// Runs the cells on, marking each place that they use, and groups them by the patches of marks.
/// Returns `None` if they grow too much to be repeating.
pub fn patches(
    analyser: &mut Analyser,
    cells: &Shape,
    generation: u64,
    allowance: &Allowance,
) -> Result<Option<Patches>> {
    // Only the generation's parity matters, and that only under a rule that alternates.
    let mut world = SmallWorld::on_plane(&analyser.stepper.rule, generation % 2, cells);
    // The envelope holds the marks.
    let mut envelope = Envelope::default();
    let last_effort = analyser.stepper.effort.saturating_add(allowance.effort);
    let most_marks = (SPARE_MARKS + MARKS_A_CELL * cells.len())
        .min(usize::try_from(most_cells(&analyser.stepper.runtime)).unwrap_or(usize::MAX));
    let mut steps = 0;
    let mut last_new_mark = 0;
    let mut is_cut_short = false;
    while steps < allowance.generations && !world.is_asleep() {
        // The cells have shown all the room that they use once the last three quarters of the steps
        // have made no new mark.
        let is_quiet = steps >= LEAST_FOLLOWED.max(4 * last_new_mark);
        is_cut_short =
            is_quiet || analyser.stepper.effort > last_effort || envelope.count > most_marks;
        if is_cut_short {
            break;
        }
        allowance.progress.check()?;
        world.advance(&mut analyser.stepper, 1)?;
        if world.population() > allowance.most_cells {
            return Ok(None);
        }
        steps += 1;
        let marks_before = envelope.count;
        world.mark_changes(&mut envelope);
        if envelope.count > marks_before {
            last_new_mark = steps;
        }
    }
    // Cells and marks that are near each other are joined into sets. The cells come first in the
    // list, so gathering only them gives each patch's starting cells without its marks.
    let marks = Vec::from_iter(cells.iter().map(|cell| cell.at()).chain(envelope.points()));
    let mut sets = Sets::new(marks.len());
    sets.join_near(marks.into_iter().zip(0..));
    let patches: Vec<Vec<Cell>> = sets.gather(cells.iter().copied());
    Ok(Some(Patches { cells: patches.into_iter().map(Shape::from_iter).collect(), is_cut_short }))
}

/// The sets of cells that keep out of each other's way for the next few generations. Common
/// oscillators that come close in any phase are in one set.
pub fn pieces(analyser: &mut Analyser, world: &SmallWorld) -> Result<Vec<Shape>> {
    let progress = &Progress::idle();
    let allowance = &Allowance {
        generations: PIECE_GENERATIONS,
        most_cells: u64::MAX,
        effort: u64::MAX,
        progress,
    };
    let patches = patches(analyser, &world.shape(), world.generation, allowance)?;
    Ok(patches.map(|patches| patches.cells).unwrap_or_default())
}

/// The groups that the patches make, if each repeats when it is alone.
fn recognise_all(
    analyser: &mut Analyser,
    patches: &[Shape],
    generation: u64,
    allowance: &Allowance,
) -> Result<Sought<Vec<Group>>> {
    let mut groups = Vec::new();
    for patch in patches {
        if let Some(simple) = take_apart_for_good(analyser, patch, generation)? {
            groups.extend(simple);
            continue;
        }
        match analyser.long_orbit(patch, generation, allowance)? {
            Sought::Found(orbit) => groups.push(Group::new(orbit, generation)),
            Sought::TooLarge { period } => return Ok(Sought::TooLarge { period }),
            Sought::Missing => return Ok(Sought::Missing),
        }
    }
    Ok(Sought::Found(groups))
}

/// The groups, if every cell belongs to one and no two of them will ever meet.
pub fn take_apart_thoroughly(
    analyser: &mut Analyser,
    cells: &Shape,
    generation: u64,
    allowance: &Allowance,
) -> Result<Sought<Vec<Group>>> {
    if let Some(groups) = take_apart_for_good(analyser, cells, generation)? {
        return Ok(Sought::Found(groups));
    }
    let (escaping, staying) = without_escaping_ships(analyser, cells, generation)?;
    let Some(patches) = patches(analyser, &staying, generation, allowance)? else {
        return Ok(Sought::Missing);
    };
    // The patches may be parts of one machine, if they were not followed for long enough or if they
    // come too close to be told apart. Then they are tried together.
    let apart = &patches.cells[..];
    let together = &[staying][..];
    for parts in [apart, together] {
        match recognise_all(analyser, parts, generation, allowance)? {
            Sought::Found(mut groups) => {
                groups.extend_from_slice(&escaping);
                if are_independent(&groups) {
                    return Ok(Sought::Found(groups));
                }
            }
            // The patches were not followed to the end, so they may still repeat together.
            Sought::Missing if patches.is_cut_short => {}
            failure => return Ok(failure),
        }
        // A single patch is all the cells already, so a second try would be the same.
        if parts.len() == 1 {
            break;
        }
    }
    Ok(Sought::Missing)
}
