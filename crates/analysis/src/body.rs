//! The main body of a pattern: the box round it, without the few ships that have flown far from it.

use emberlife_life::{Cells, Point, Rect};
use rustc_hash::FxHashMap;

/// The pattern is weighed in about this many blocks each way.
const BLOCKS: i64 = 64;
/// Blocks this near to each other are of one cluster. No cluster is split at a gap of under 32
/// cells.
const GAP: i64 = 2;
const LEAST_LEVEL: u32 = 4;

fn longer_side(rect: Rect) -> i64 {
    rect.width().max(rect.height())
}

/// Leaves out the lightest blocks, so that a thin halo of gliders does not count as a cluster.
/// `masses` has the population of each square block of the plane, by its column and row.
fn thinned(masses: FxHashMap<Point, u128>) -> FxHashMap<Point, u128> {
    let mut sorted = Vec::from_iter(masses.values().copied());
    sorted.sort_unstable();
    let total = sorted.iter().sum::<u128>();
    let heaviest = sorted.last().copied().unwrap_or(0);
    let mut dropped = 0;
    let mut lightest_kept = 0;
    // At most an eighth of the cells go, and no block with over an eighth of the greatest mass.
    for mass in sorted {
        dropped += mass;
        if dropped > total / 8 || mass > heaviest / 8 {
            lightest_kept = mass;
            break;
        }
    }
    masses.into_iter().filter(|&(_, mass)| mass >= lightest_kept).collect()
}

/// Blocks that lie near each other.
struct Cluster {
    /// The box round them, counted in blocks.
    blocks: Rect,
    mass: u128,
}

/// Finds the clusters by flood fills, each of which takes its blocks out of `masses`.
fn clusters(mut masses: FxHashMap<Point, u128>) -> Vec<Cluster> {
    let mut found = Vec::new();
    for first in Vec::from_iter(masses.keys().copied()) {
        if !masses.contains_key(&first) {
            continue;
        }
        let mut cluster = Cluster { blocks: Rect::spanning(first, first), mass: 0 };
        let mut to_visit = vec![first];
        while let Some(block) = to_visit.pop() {
            let Some(mass) = masses.remove(&block) else { continue };
            cluster.blocks = cluster.blocks.union(Rect::spanning(block, block));
            cluster.mass += mass;
            to_visit.extend(Rect::spanning(block, block).grown(GAP).points());
        }
        found.push(cluster);
    }
    found
}

/// The cells in and near the box round the heavy clusters, which are those with over a third of the
/// heaviest one's mass. Returns `None` if there are no cells.
///
/// `bounds` is the box round `cells`. It is cut into square blocks, whose masses are their
/// populations. A cluster is blocks that lie within `GAP` blocks of each other.
fn trimmed(cells: &Cells, bounds: Rect) -> Option<Cells> {
    // A block's side is 2^level cells.
    let level = (longer_side(bounds) / BLOCKS).max(1).ilog2().max(LEAST_LEVEL);
    let clusters = clusters(thinned(cells.masses(level)));
    let heaviest = clusters.iter().map(|cluster| cluster.mass).max()?;
    let heavy = clusters.into_iter().filter(|cluster| cluster.mass > heaviest / 3);
    let Rect { min, max } = heavy.map(|cluster| cluster.blocks).reduce(Rect::union)?.grown(GAP);
    let corner = |block: Point| Point::new(block.x << level, block.y << level);
    Some(cells.cropped(Rect::spanning(corner(min), corner(max.offset(1, 1)))))
}

/// The box round the main body. It holds at least half of the cells.
pub fn body(cells: &Cells) -> Option<Rect> {
    let mut bounds = cells.bounds()?;
    let mut kept = None;
    // Each trim weighs a smaller box than the last, so its blocks may be finer.
    while let Some(smaller) = trimmed(kept.as_ref().unwrap_or(cells), bounds) {
        let Some(smaller_bounds) = smaller.bounds() else { break };
        let keeps_half = 2 * smaller.population() >= cells.population();
        let is_a_third_shorter = longer_side(smaller_bounds) <= longer_side(bounds) * 2 / 3;
        if !keeps_half || !is_a_third_shorter {
            break;
        }
        bounds = smaller_bounds;
        kept = Some(smaller);
    }
    Some(bounds)
}

#[cfg(test)]
mod tests {
    use emberlife_base::executor::Blocking;
    use emberlife_engine::{Ages, EngineChoice, Runtime, Universe};
    use emberlife_formats::parse;

    use super::*;

    #[test]
    fn the_r_pentominos_body_is_its_ash_however_far_its_gliders_have_flown() {
        let runtime = Runtime::without_gpu(EngineChoice::Hash, Ages::Off);
        let mut universe = Universe::of(&runtime, &parse("b2o$2o$bo!").unwrap()).block().unwrap();
        for jump in [3000, 1 << 40] {
            universe.advance(jump).unwrap();
            let tree = universe.pattern().unwrap().cells;
            for cells in [tree.flattened(Rect::PLANE), tree] {
                assert_eq!(cells.cropped(body(&cells).unwrap()).population(), 116 - 6 * 5);
            }
        }
    }

    #[test]
    fn two_equal_parts_far_apart_are_both_the_body() {
        let cells: Cells =
            [Point::new(0, 0), Point::new(9000, 5)].into_iter().map(|cell| (cell, 1)).collect();
        assert_eq!(body(&cells), cells.bounds());
    }
}
