//! Splits something periodic into the objects that would each do the same alone.
//!
//! Cells that touch belong together, and so does a cell with those that it comes from. Parts are
//! then joined only where one holds back a birth beside another. So a bi-block is two blocks, and a
//! table on a table is one object.

use rustc_hash::FxHashMap;

use super::sets::Sets;
use crate::life::{Point, Rect, Rule, Shape, Table};

/// Each object's cells in each of the `phases`, of which the first is at generation `first` and
/// comes round again moved by `shift`.
pub fn separate(rule: &Rule, phases: &[Shape], first: u64, shift: Point) -> Vec<Vec<Shape>> {
    let mask = rule.neighbourhood().mask() | Table::SELF;
    let around = Vec::from_iter(
        Rect::centred(3, 3).points().filter(|near| mask & Table::weight(near.x, near.y) != 0),
    );
    // Each cell of each phase gets a number.
    let mut count = 0..;
    let numbered: Vec<FxHashMap<Point, (usize, u8)>> = phases
        .iter()
        .map(|phase| {
            phase
                .iter()
                .zip(&mut count)
                .map(|(cell, number)| (cell.at(), (number, cell.state)))
                .collect()
        })
        .collect();
    let next = |phase: usize, at: Point| match numbered.get(phase + 1) {
        Some(next) => next.get(&at),
        None => numbered[0].get(&at.offset(-shift.x, -shift.y)),
    };

    let mut sets = Sets::new(phases.iter().map(|phase| phase.len()).sum());
    // The empty cells that stay so, with the number and the weight of each live neighbour.
    let mut gaps: Vec<(Table, Vec<(usize, usize)>)> = Vec::new();
    for (phase, cells) in numbered.iter().enumerate() {
        let mut empty: FxHashMap<Point, Vec<(usize, usize)>> = FxHashMap::default();
        for (cell, &(number, state)) in cells {
            for near in &around {
                let at = cell.offset(-near.x, -near.y);
                // Only state 1 counts as a neighbour, so a dying cell is the parent of no birth.
                match cells.get(&at).or(next(phase, at).filter(|_| state == 1)) {
                    Some(other) => sets.join(number, other.0),
                    None if state == 1 => {
                        empty.entry(at).or_default().push((number, Table::weight(near.x, near.y)))
                    }
                    None => {}
                }
            }
            if let Some(later) = next(phase, *cell) {
                sets.join(number, later.0);
            }
        }
        let Some(table) = rule.table().map(|table| table.stored(first % 2 + phase as u64)) else {
            continue;
        };
        gaps.extend(
            empty
                .into_values()
                .filter(|neighbours| neighbours.len() > 1)
                .map(|neighbours| (table, neighbours)),
        );
    }
    // A join changes the parts round other gaps, so the sweep repeats until it joins nothing.
    // Unlike `any`, `count` visits every gap in a sweep.
    while gaps
        .iter()
        .filter(|(table, neighbours)| hold_back_birth(&mut sets, *table, neighbours))
        .count()
        > 0
    {}

    let cells = phases
        .iter()
        .enumerate()
        .flat_map(|(phase, cells)| cells.iter().map(move |&cell| (phase, cell)));
    let by_phase = |cells: Vec<(usize, _)>| {
        let mut own = vec![Shape::default(); phases.len()];
        for run in cells.chunk_by(|a, b| a.0 == b.0) {
            own[run[0].0] = run.iter().map(|cell| cell.1).collect();
        }
        own
    };
    sets.gather(cells).into_iter().map(by_phase).collect()
}

/// If one part alone would give birth in a gap, joins it to what prevents that. Returns whether it
/// did.
fn hold_back_birth(sets: &mut Sets, table: Table, neighbours: &[(usize, usize)]) -> bool {
    let mut parts: Vec<(usize, usize)> = Vec::new();
    for &(number, weight) in neighbours {
        let root = sets.root(number);
        match parts.iter_mut().find(|part| part.0 == root) {
            Some(part) => part.1 |= weight,
            None => parts.push((root, weight)),
        }
    }
    parts.sort_unstable();
    let Some(&(parent, index)) = parts.iter().find(|part| table.get(part.1)) else { return false };
    // A neighbouring part that prevents the birth by itself is preferred. Failing that, any is
    // joined, and the next sweep adds another.
    let others = parts.iter().filter(|other| other.0 != parent);
    let Some(other) = others.min_by_key(|other| table.get(index | other.1)) else { return false };
    sets.join(parent, other.0);
    true
}
